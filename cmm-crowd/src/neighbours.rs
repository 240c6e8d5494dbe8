//! The 2D grid that neighbours come from.
//!
//! Agents are sorted by the number of their cell, row by row. The neighbours of a few consecutive
//! agents are then three stretches of that same order, so no table of cells is needed, and a huge
//! map costs no more than a small one.

use std::ops::Range;

use glam::{DVec2, UVec2, Vec2};

use crate::columns::Body;

/// A cell is as high as the neighbour range, and this many fit in that width.
const CELLS_PER_RANGE: u32 = 4;

/// A block's stretches seldom move further than this, and bisecting it takes no branch.
const LEAP: usize = 32;

#[derive(Default)]
pub struct NeighbourGrid {
    /// Of the map. Offsets from it are small enough for an `f32`.
    centre: DVec2,
    cells_per_row: u32,
    /// The cell of each agent, rising, and then one `LEAP` of padding.
    cells: Vec<u32>,
    /// Where each agent was before the sort.
    pub order: Vec<u32>,
    sorting: [Vec<u64>; 2],
}

impl NeighbourGrid {
    /// Where others see an agent. It is off by up to a millimetre or so, differently for each,
    /// so that two agents on one spot, or exactly head-on, still have a way to part.
    #[inline]
    pub fn apparent(&self, position: DVec2, body: &Body) -> Vec2 {
        const BLUR: f32 = 1e-3 / 32768.0;
        (position - self.centre).as_vec2()
            + Vec2::new(f32::from(body.key as i16), f32::from((body.key >> 16) as i16)) * BLUR
    }

    /// Finds the order of agents that see each other from at most `range` away.
    pub fn sort(&mut self, bounds: [DVec2; 2], range: f64, positions: &[DVec2], bodies: &[Body]) {
        /// Keeps cell numbers within 31 bits.
        const MOST_ROWS: f64 = 20_000.0;
        let size = bounds[1] - bounds[0];
        // A little over, so that rounding cannot put a neighbour two rows away.
        let height = (range * 1.001).max(size.max_element() / MOST_ROWS);
        let per_unit = DVec2::new(f64::from(CELLS_PER_RANGE), 1.0) / height;
        // An empty border keeps the stretches of one row clear of the next.
        let first_cell = size / 2.0 * per_unit + DVec2::new(f64::from(CELLS_PER_RANGE), 1.0) * 2.0;
        let counts = (first_cell * 2.0).as_uvec2() + 1;
        (self.centre, self.cells_per_row) = (bounds[0].midpoint(bounds[1]), counts.x);

        let [mut entries, mut spare] = std::mem::take(&mut self.sorting);
        entries.clear();
        entries.extend(positions.iter().zip(bodies).enumerate().map(|(index, (&position, body))| {
            let at = self.apparent(position, body).as_dvec2() * per_unit + first_cell;
            let at = UVec2::new(nearest_whole(at.x), nearest_whole(at.y));
            u64::from(at.y * counts.x + at.x) << 32 | index as u64
        }));
        radix_sort(&mut entries, &mut spare, (counts.x * counts.y).ilog2() + 1);
        self.cells.clear();
        self.cells.extend(entries.iter().map(|&entry| (entry >> 32) as u32));
        self.cells.extend([u32::MAX; LEAP]);
        self.order.clear();
        self.order.extend(entries.iter().map(|&entry| entry as u32));
        self.sorting = [entries, spare];
    }

    /// The least cell of each stretch, and the first cell past it.
    #[inline]
    fn limits(&self, agents: &Range<usize>) -> [[u32; 2]; 3] {
        let (low, high) =
            (self.cells[agents.start] - CELLS_PER_RANGE, self.cells[agents.end - 1] + CELLS_PER_RANGE + 1);
        let row = self.cells_per_row;
        [[low - row, high - row], [low, high], [low + row, high + row]]
    }

    /// Starts a scan at agent `first`.
    pub fn scan_from(&self, first: usize) -> Scan<'_> {
        let find = |limit: u32| self.cells.partition_point(|&cell| cell < limit);
        Scan { grid: self, marks: self.limits(&(first..first + 1)).map(|limits| limits.map(find)) }
    }
}

/// Finds candidates for one block of agents after another. The stretches only move forwards.
pub struct Scan<'a> {
    grid: &'a NeighbourGrid,
    marks: [[usize; 2]; 3],
}

impl Scan<'_> {
    /// Three rising, separate stretches that hold every neighbour of `agents`, and `agents` too.
    #[inline(always)]
    pub fn candidates(&mut self, agents: Range<usize>) -> [Range<usize>; 3] {
        let cells = &self.grid.cells;
        for (mark, limit) in self.marks.as_flattened_mut().iter_mut().zip(self.grid.limits(&agents).as_flattened()) {
            if agents.len() == 1 {
                *mark += cells[*mark..].iter().take_while(|&cell| cell < limit).count();
                continue;
            }
            while cells[*mark + LEAP - 1] < *limit {
                *mark += LEAP;
            }
            let leap = &cells[*mark..*mark + LEAP];
            let halvings = (0..LEAP.ilog2()).rev().map(|power| 1 << power);
            *mark += halvings.fold(0, |passed, half| {
                std::hint::select_unpredictable(leap[(passed + half - 1) % LEAP] < *limit, passed + half, passed)
            });
        }
        let [below, own, above] = self.marks;
        [below[0]..below[1], own[0].max(below[1])..own[1], above[0].max(own[1])..above[1]]
    }
}

/// Adding 2⁵² leaves the rounded number in the low bits. A cast would saturate, which is slow.
#[inline]
fn nearest_whole(positive: f64) -> u32 {
    (positive + (1_u64 << 52) as f64).to_bits() as u32
}

/// Sorts by the `bits` bits above the low 32, keeping the order of equals.
fn radix_sort(entries: &mut Vec<u64>, spare: &mut Vec<u64>, bits: u32) {
    const WIDEST_DIGIT: u32 = 11;
    let passes = bits.div_ceil(WIDEST_DIGIT);
    let width = bits.div_ceil(passes);
    spare.resize(entries.len(), 0);
    for pass in 0..passes {
        let digit =
            |entry: u64| (entry >> (32 + pass * width)) as usize & ((1 << width) - 1) & ((1 << WIDEST_DIGIT) - 1);
        let mut starts = [0_u32; 1 << WIDEST_DIGIT];
        entries.iter().for_each(|&entry| starts[digit(entry)] += 1);
        let mut total = 0;
        for start in &mut starts[..1 << width] {
            total += std::mem::replace(start, total);
        }
        for &entry in entries.iter() {
            let start = &mut starts[digit(entry)];
            spare[*start as usize] = entry;
            *start += 1;
        }
        std::mem::swap(entries, spare);
    }
}
