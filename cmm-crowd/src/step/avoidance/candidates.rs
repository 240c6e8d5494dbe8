//! Picks, without a branch, the agents that matter to some lane of a vector.

use std::ops::Range;

use super::walker::Walker;
use crate::simd::{LANES, Planar, Real};
use crate::store::view::{Block, View};

/// In rising order.
#[derive(Default)]
pub struct Candidates {
    agents: Vec<u32>,
    count: usize,
}

/// Which agents the lanes of a vector are.
#[derive(Clone, Copy)]
pub struct Lanes {
    pub first: usize,
    filled: u32,
}

impl Lanes {
    #[inline(always)]
    pub fn of(agents: Range<usize>) -> Self {
        Self { first: agents.start, filled: (1 << agents.len()) - 1 }
    }

    /// A bit for each lane that holds an agent, other than this one.
    #[inline(always)]
    pub fn besides(self, other: usize) -> u32 {
        self.filled & !(1 << other.wrapping_sub(self.first).min(LANES))
    }
}

/// Tells whether another agent is in range of some lane, and whether it is near one.
#[derive(Clone, Copy)]
struct Sieve<R> {
    position: Planar<R>,
    reach: R,
    bulk: R,
    lanes: Lanes,
}

impl<R: Real> Sieve<R> {
    #[inline(always)]
    fn passes(self, blocks: &[Block], other: usize) -> [bool; 2] {
        let (block, lane, Planar(x, y)) = (&blocks[other / LANES], other % LANES, self.position);
        let square = Planar(x - block.x[lane], y - block.y[lane]).square();
        let (reach, near) = (self.reach.at_least(block.reach[lane]), self.bulk + block.bulk[lane]);
        [square.is_ever_below(reach * reach), square.lanes_below(near * near) & self.lanes.besides(other) != 0]
    }
}

/// Fills the lists of those who are in range and of those who are near, or only the second.
#[inline(always)]
pub fn find<R: Real, const IN_RANGE: bool>(
    view: &View,
    (walker, lanes): (&Walker<R>, Lanes),
    stretches: &[Range<usize>; 3],
    [in_range, near]: &mut [Candidates; 2],
) {
    let sieve = Sieve { position: walker.position(), reach: walker.reach(), bulk: walker.bulk(), lanes };
    let most = stretches[0].len() + stretches[1].len() + stretches[2].len();
    let (blocks, lists, mut counts) = (&view.blocks[..], [in_range.room_for(most), near.room_for(most)], [0; 2]);
    for stretch in stretches {
        for other in stretch.clone() {
            let passes = sieve.passes(blocks, other);
            for list in usize::from(!IN_RANGE)..2 {
                lists[list][counts[list]] = other as u32;
                counts[list] += usize::from(passes[list]);
            }
        }
    }
    [in_range.count, near.count] = counts;
    for other in view.visitors.of_block(lanes.first / LANES) {
        let [is_in_range, is_near] = sieve.passes(blocks, other);
        if IN_RANGE && is_in_range {
            in_range.insert(other as u32);
        }
        if is_near {
            near.insert(other as u32);
        }
    }
}

impl Candidates {
    #[inline(always)]
    pub fn as_slice(&self) -> &[u32] {
        &self.agents[..self.count]
    }

    #[inline(always)]
    fn room_for(&mut self, count: usize) -> &mut [u32] {
        /// Enough for a dense crowd, so that a steady step allocates nothing.
        const USUAL: usize = 1024;
        if self.agents.len() < count {
            self.agents.resize(count.max(USUAL), 0);
        }
        &mut self.agents[..count]
    }

    fn insert(&mut self, other: u32) {
        if let Err(place) = self.as_slice().binary_search(&other) {
            self.count += 1;
            let moved = &mut self.room_for(self.count)[place..];
            moved.rotate_right(1);
            moved[0] = other;
        }
    }
}
