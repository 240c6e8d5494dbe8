//! The 2D grid that neighbours come from.
//!
//! Agents are sorted by the number of their cell, row by row. The neighbours of a few consecutive
//! agents are then three stretches of that same order, so no table of cells is needed, and a huge
//! map costs no more than a small one. The cells are larger than the range by a skin, so the order
//! serves until the agents have drifted through that.

use std::ops::Range;

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::store::columns::Body;
use crate::store::reorder::Reordering;
use crate::workers::Team;

/// So many cells side by side are as wide as one is high.
const CELLS_PER_RANGE: u32 = 8;
/// In metres: how far an ordinary agent may walk between two sorts.
const MOST_DRIFT: f32 = 0.5;

/// A block's stretches seldom move further than this, and bisecting it takes no branch.
const LEAP: usize = 32;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct NeighbourGrid {
    /// Of the map. Offsets from it are small enough for an `f32`.
    centre: DVec2,
    cells_per_row: u32,
    /// The cell of each agent, rising, and then one `LEAP` of padding.
    cells: Vec<u32>,
    /// Cells for each metre, across and up, and the cell at the centre.
    per_unit: DVec2,
    middle: DVec2,
    /// An agent that reaches further than this is *outsized*, and is found in another way.
    pub ordinary_reach: f32,
    /// The furthest that an ordinary agent can have walked since the sort, and that any can.
    drifts: [f32; 2],
    is_in_order: bool,
    #[serde(skip)]
    pub reordering: Reordering,
    /// A cell above an old index: for every agent, and for those that have left their place in the order.
    #[serde(skip)]
    entries: Vec<u64>,
    #[serde(skip)]
    strays: Vec<u64>,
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

    /// To be called when an agent has come, gone or jumped.
    pub fn upset(&mut self) {
        self.is_in_order = false;
    }

    pub fn add_drift(&mut self, [ordinary, any]: [f32; 2]) {
        self.drifts = [self.drifts[0] + ordinary, self.drifts[1] + any];
    }

    pub fn needs_sorting(&self) -> bool {
        !self.is_in_order || self.drifts[0] > MOST_DRIFT || self.drifts[1] > 20.0 * MOST_DRIFT
    }

    /// Whether a grid from a snapshot is safe to scan with so many agents.
    pub fn fits(&self, count: usize) -> bool {
        let (row, cells) = (self.cells_per_row, &self.cells);
        let is_inside = |cell: &u32| (row.saturating_add(CELLS_PER_RANGE)..1 << 31).contains(cell);
        !self.is_in_order
            || row < 1 << 20
                && cells.get(count..) == Some(&[u32::MAX; LEAP])
                && cells[..count].iter().all(is_inside)
                && cells.is_sorted()
                && self.middle.cmpge(DVec2::ONE).all()
                && self.middle.y < 1e5
    }

    /// Finds the order of the agents, of whom the ordinary ones see each other from at most `reach` away.
    pub fn sort(&mut self, bounds: [DVec2; 2], reach: f32, positions: &[DVec2], bodies: &[Body], team: Team) {
        /// Keeps cell numbers within 31 bits.
        const MOST_ROWS: f64 = 15_000.0;
        let size = bounds[1] - bounds[0];
        // A little over, so that rounding cannot put a neighbour two rows away.
        let height = (f64::from(reach + 2.0 * MOST_DRIFT) * 1.001).max(size.max_element() / MOST_ROWS);
        let per_unit = DVec2::new(f64::from(CELLS_PER_RANGE), 1.0) / height;
        // An empty border keeps the stretches of one row clear of the next.
        let first_cell = size / 2.0 * per_unit + DVec2::new(f64::from(CELLS_PER_RANGE), 1.0) * 2.0;
        let counts = (first_cell * 2.0).as_uvec2() + 1;
        (self.centre, self.cells_per_row) = (bounds[0].midpoint(bounds[1]), counts.x);

        (self.per_unit, self.middle) = (per_unit, first_cell);
        (self.ordinary_reach, self.drifts, self.is_in_order) = (reach, [0.0; 2], true);

        /// Agents that one thread takes at a time.
        const SHARE: usize = 4096;
        let mut entries = std::mem::take(&mut self.entries);
        entries.resize(positions.len(), 0);
        team.for_each(entries.chunks_mut(SHARE).zip((0..).step_by(SHARE)), |(entries, first)| {
            let agents = positions[first..].iter().zip(&bodies[first..]);
            for ((entry, (&position, body)), index) in entries.iter_mut().zip(agents).zip(first as u64..) {
                *entry = u64::from(self.cell_at(self.apparent(position, body))) << 32 | index;
            }
        });
        self.entries = entries;
        let kept = self.set_strays_aside();
        self.merge_strays(kept);
        self.reordering.prepare();
    }

    #[inline]
    fn cell_at(&self, apparent: Vec2) -> u32 {
        let at = apparent.as_dvec2() * self.per_unit + self.middle;
        nearest_whole(at.y) * self.cells_per_row + nearest_whole(at.x)
    }

    /// Agents that are still near the cell that their index had after the last sort are almost in
    /// order. Sorts those to the front of `entries`, and returns their number.
    fn set_strays_aside(&mut self) -> usize {
        let Self { entries, strays, cells, .. } = self;
        cells.resize(entries.len(), u32::MAX);
        strays.clear();
        // A whole sort is rare, and in a large crowd its memory is not worth keeping.
        strays.shrink_to((entries.len() / 2).max(1 << 16));
        strays.reserve(entries.len() / 4);
        let (mut kept, mut greatest) = (0, 0);
        for (index, &old_cell) in cells.iter().enumerate() {
            let entry = entries[index];
            if ((entry >> 32) as u32).abs_diff(old_cell) > CELLS_PER_RANGE {
                strays.push(entry);
                continue;
            }
            // Swapping with the last without a branch settles nearly all of them.
            let (mut place, lesser) = (kept, entry.min(greatest));
            greatest = entry.max(greatest);
            entries[place] = greatest;
            kept += 1;
            if place > 0 {
                place -= 1;
                while place > 0 && entries[place - 1] > lesser {
                    entries[place] = entries[place - 1];
                    place -= 1;
                }
                entries[place] = lesser;
            }
        }
        strays.sort_unstable();
        kept
    }

    fn merge_strays(&mut self, kept: usize) {
        let Self { entries, strays, cells, reordering, .. } = self;
        reordering.order.resize(entries.len(), 0);
        let (mut stayer, mut stray) = (0, 0);
        for (cell, old) in cells.iter_mut().zip(&mut reordering.order) {
            let [one, other] =
                [entries[..kept].get(stayer), strays.get(stray)].map(|entry| *entry.unwrap_or(&u64::MAX));
            let entry = if other < one {
                stray += 1;
                other
            } else {
                stayer += 1;
                one
            };
            (*cell, *old) = ((entry >> 32) as u32, entry as u32);
        }
        cells.extend([u32::MAX; LEAP]);
    }

    /// Stretches of the sorted agents that hold everyone within `reach` of a point.
    pub fn within(&self, point: DVec2, reach: f32) -> impl Iterator<Item = Range<usize>> + '_ {
        let (last, reach) = (self.middle * 2.0 - 1.0, reach + self.drifts[1] + 0.01);
        let [low, high] = [-reach, reach].map(|shift| {
            ((point - self.centre + f64::from(shift)) * self.per_unit + self.middle)
                .round()
                .clamp(DVec2::ZERO, last)
                .as_uvec2()
        });
        let mut from = 0;
        (low.y..=high.y).map(move |row| {
            let (first, last) = (row * self.cells_per_row + low.x, row * self.cells_per_row + high.x);
            let start = from + self.cells[from..].partition_point(|&cell| cell < first);
            from = start + self.cells[start..].iter().take_while(|&&cell| cell <= last).count();
            start..from
        })
    }

    /// Starts a scan at agent `first`, for ordinary neighbours within `range`.
    pub fn scan_from(&self, first: usize, range: f32) -> Scan<'_> {
        let range = range.min(self.ordinary_reach) + 2.0 * self.drifts[0];
        let margin = ((f64::from(range) * 1.0005 * self.per_unit.x) as u32 + 1).min(CELLS_PER_RANGE);
        let mut scan = Scan { grid: self, margin, marks: Default::default() };
        let find = |limit: u32| self.cells.partition_point(|&cell| cell < limit);
        scan.marks = scan.limits(&(first..first + 1)).map(|limits| limits.map(find));
        scan
    }
}

/// Finds candidates for one block of agents after another. The stretches only move forwards.
pub struct Scan<'a> {
    grid: &'a NeighbourGrid,
    /// In cells, to either side.
    margin: u32,
    marks: [[usize; 2]; 3],
}

impl Scan<'_> {
    /// The least cell of each stretch, and the first cell past it.
    #[inline]
    fn limits(&self, agents: &Range<usize>) -> [[u32; 2]; 3] {
        let (cells, row) = (&self.grid.cells, self.grid.cells_per_row);
        let (low, high) = (cells[agents.start] - self.margin, cells[agents.end - 1] + self.margin + 1);
        [[low - row, high - row], [low, high], [low + row, high + row]]
    }

    /// Three rising, separate stretches that hold every neighbour of `agents`, and `agents` too.
    #[inline(always)]
    pub fn candidates(&mut self, agents: Range<usize>) -> [Range<usize>; 3] {
        let (cells, limits) = (&self.grid.cells, self.limits(&agents));
        for (mark, limit) in self.marks.as_flattened_mut().iter_mut().zip(limits.as_flattened()) {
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
