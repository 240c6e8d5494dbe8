//! Finds the neighbours of a block's agents, by holding each against whole blocks of others.

use std::ops::Range;

use crate::simd::{LANES, Planar, Real};
use crate::store::chunk::Encounter;
use crate::store::control::Layers;
use crate::store::storeys::APART;
use crate::store::view::View;

/// For each byte, the places of its set bits.
static SET_BITS: [[u32; LANES]; 1 << LANES] = {
    let (mut table, mut byte) = ([[0; LANES]; 1 << LANES], 0);
    while byte < table.len() {
        let (mut rest, mut found) = (byte, 0);
        while rest != 0 {
            table[byte][found] = rest.trailing_zeros();
            (rest, found) = (rest & (rest - 1), found + 1);
        }
        byte += 1;
    }
    table
};

/// Lists are padded this many entries at a time, which is seldom more than once.
const PADDING: usize = 4 * LANES;
/// Enough blocks for a dense crowd, so that a steady step allocates nothing.
const USUAL_BLOCKS: usize = 128;

#[derive(Default)]
pub struct Candidates {
    /// Rising. Only the first `block_count` are in use.
    blocks: Vec<u32>,
    block_count: usize,
    /// For each lane, `stride` entries: those in its range, rising, and then itself.
    lists: Vec<u32>,
    stride: usize,
    counts: [usize; LANES],
}

impl Candidates {
    /// Keeps the blocks whose bounds are close to those of block `own`.
    #[inline(always)]
    pub fn choose_blocks(&mut self, view: &View, own: usize, stretches: &[Range<usize>; 3], looks: bool) {
        let most = stretches.iter().map(|stretch| stretch.len() / LANES + 2).sum::<usize>();
        self.blocks.resize(self.blocks.len().max(most).max(USUAL_BLOCKS), 0);
        let (bounds, mut count, mut done) = (view.blocks[own].bounds, 0, 0);
        for stretch in stretches {
            let (first, end) = (done.max(stretch.start / LANES), done.max(stretch.end.div_ceil(LANES)));
            for (block, other) in view.blocks[first..end].iter().zip(first as u32..) {
                let range = if looks { bounds.reach.most(block.bounds.reach) } else { bounds.bulk + block.bounds.bulk };
                self.blocks[count] = other;
                count += usize::from(bounds.gap_to(&block.bounds) < range);
            }
            done = end;
        }
        self.block_count = count;
        view.visitors.of_block(own).for_each(|other| self.insert_block(other));
    }

    #[cfg(test)]
    pub fn choose_every_block(&mut self, view: &View) {
        (self.blocks, self.block_count) = ((0..view.blocks.len() as u32).collect(), view.blocks.len());
    }

    fn insert_block(&mut self, block: u32) {
        if let Err(place) = self.blocks[..self.block_count].binary_search(&block) {
            self.blocks.truncate(self.block_count);
            self.blocks.insert(place, block);
            self.block_count += 1;
        }
    }

    /// Adds to `near` who is near each agent of block `own`, whose lanes in the chunk start at `first_lane`.
    /// If they look, it also lists those in range.
    #[inline(always)]
    pub fn sift<R: Real, const LOOKS: bool>(
        &mut self,
        zero: R,
        view: &View,
        [own, first_lane]: [usize; 2],
        near: &mut Vec<Encounter>,
    ) {
        let stride = (self.block_count + 1) * LANES + PADDING;
        if LOOKS {
            self.lists.resize(self.lists.len().max(stride.max(USUAL_BLOCKS * LANES) * LANES), 0);
        }
        let (mut counts, lists) = ([0; LANES], &mut self.lists[..]);
        for &other in &self.blocks[..self.block_count] {
            let (block, others) = (&view.blocks[own], &view.blocks[other as usize]);
            let (possible, first) = (possible_pairs(zero, view, own, other as usize), other * LANES as u32);
            let mut are_near = 0;
            for lane in 0..LANES {
                let (mut in_range, mut is_near) = (0, 0);
                for part in 0..LANES / R::WIDTH {
                    let at = part * R::WIDTH;
                    let (x, y) = (zero.load(&others.x[at..]), zero.load(&others.y[at..]));
                    let square = Planar(x - block.x[lane], y - block.y[lane]).square();
                    let reach = zero.load(&others.reach[at..]).at_least(block.reach[lane]);
                    let bulk = zero.load(&others.bulk[at..]) + block.bulk[lane];
                    in_range |= square.lanes_below(reach * reach) << at;
                    is_near |= square.lanes_below(bulk * bulk) << at;
                }
                are_near |= u64::from(is_near) << (lane * LANES);
                if LOOKS {
                    let in_range = in_range as u8 & (possible >> (lane * LANES)) as u8;
                    let found = zero.offset(&SET_BITS[usize::from(in_range)], first);
                    lists[lane * stride + counts[lane]..][..LANES].copy_from_slice(&found);
                    counts[lane] += in_range.count_ones() as usize;
                }
            }
            are_near &= possible;
            while are_near != 0 {
                let (bit, lanes) = (are_near.trailing_zeros(), LANES as u32);
                near.push(Encounter { lane: first_lane as u32 + bit / lanes, other: first + bit % lanes });
                are_near &= are_near - 1;
            }
        }
        if LOOKS {
            (self.stride, self.counts) = (stride, counts);
            self.pad(own);
        }
    }

    #[inline(always)]
    fn pad(&mut self, own: usize) {
        let longest = self.longest(0..LANES);
        for (lane, &count) in self.counts.iter().enumerate() {
            let mut filled = count;
            loop {
                self.lists[lane * self.stride + filled..][..PADDING].fill((own * LANES + lane) as u32);
                filled += PADDING;
                if filled >= longest {
                    break;
                }
            }
        }
    }

    /// The length of the longest list of some lanes.
    #[inline(always)]
    pub fn longest(&self, lanes: Range<usize>) -> usize {
        self.counts[lanes].iter().fold(0, |longest, &count| longest.max(count))
    }

    /// The lists of the lanes of a vector, padded to one length. Any further ones repeat those.
    #[inline(always)]
    pub fn lists<R: Real>(&self, first: usize) -> [&[u32]; LANES] {
        let length = self.longest(first..first + R::WIDTH);
        let mut lists = [&self.lists[..0]; LANES];
        for (lane, list) in lists.iter_mut().enumerate() {
            *list = &self.lists[(first + lane % R::WIDTH) * self.stride..][..length];
        }
        lists
    }
}

/// A byte for each lane of one block, with a bit for each lane of another: set if they are two agents on one floor.
#[inline(always)]
fn possible_pairs<R: Real>(zero: R, view: &View, own: usize, other: usize) -> u64 {
    const FIRST_BITS: u64 = 0x0101_0101_0101_0101;
    const DIAGONAL: u64 = 0x8040_2010_0804_0201;
    let (rows, columns) = (view.blocks[own].bounds.count, view.blocks[other].bounds.count);
    let pairs = (FIRST_BITS >> (64 - LANES as u32 * rows)) * ((1 << columns) - 1);
    let mut pairs = pairs & !(DIAGONAL * u64::from(own == other));
    if !view.layers.is_empty() {
        pairs &= minded_pairs(view, own, other);
    }
    let (heights, mut are_level) = (&view.storeys.heights, 0);
    if heights.is_empty() {
        return pairs;
    }
    for lane in 0..LANES {
        for at in (0..LANES).step_by(R::WIDTH) {
            let rise = (zero.load(&heights[other * LANES + at..]) - heights[own * LANES + lane]).magnitude();
            are_level |= u64::from(rise.lanes_below(zero.like(APART))) << (lane * LANES + at);
        }
    }
    pairs & are_level
}

/// The same, for those who mind the other's layers.
fn minded_pairs(view: &View, own: usize, other: usize) -> u64 {
    let [rows, columns] = [own, other].map(|block| &view.layers[block * LANES..][..LANES]);
    if rows.iter().chain(columns).all(|&layers| layers == Layers::USUAL) {
        return u64::MAX;
    }
    let minds = |bit: usize| u64::from(rows[bit / LANES].minds(columns[bit % LANES])) << bit;
    (0..LANES * LANES).map(minds).sum()
}
