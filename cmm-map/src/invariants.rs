//! What must hold of every map. The builder, the editor and the loader all pass through here, so queries
//! can trust each index and each cell's shape.

use glam::DVec2;

use crate::axis::{Axis, HalfId};
use crate::grid::Grid;
use crate::parts::{MapParts, Site, Wall};

macro_rules! require {
    ($condition:expr, $($message:tt)+) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($message)+));
        }
    };
}

fn rises_to(ends: &[u32], most: usize) -> bool {
    ends.first() != Some(&0) && ends.is_sorted_by(|a, b| a < b) && ends.last().is_none_or(|&end| end as usize <= most)
}

/// Every number is in range, and the halves form closed tours.
pub(crate) fn check_indices(parts: &MapParts) -> Result<(), String> {
    let MapParts { grid, walls, nodes, halves, link_ends, .. } = parts;
    require!(Grid::EXPONENTS.contains(&grid.exponent), "the grid step is out of range");
    require!(
        grid.origin.iter().all(|at| at.unsigned_abs() <= Grid::MAX_OFFSET as u64),
        "the grid origin is out of range"
    );
    require!(
        walls.corners.as_flattened().iter().all(|at| (0..=Grid::MAX_STEPS).contains(at)),
        "a corner is off the grid"
    );
    let ends_at_last = walls.ring_ends.last().is_some_and(|&end| end as usize == walls.corners.len());
    require!(ends_at_last && rises_to(&walls.ring_ends, walls.corners.len()), "the rings do not cover the corners");
    require!(!halves.is_empty() && halves.len() % 2 == 0, "the halves do not pair up");
    require!(rises_to(link_ends, halves.len() / 2), "the links do not fit the cells");
    require!(nodes.iter().all(|node| node.is_finite()), "a node is not finite");

    let mut followed = vec![false; halves.len()];
    for (index, half) in halves.iter().enumerate() {
        let in_range = half.site.index() < walls.corners.len()
            && (half.origin as usize) < nodes.len()
            && (half.next as usize) < halves.len();
        require!(in_range, "half {index} has an index out of range");
        require!(!std::mem::replace(&mut followed[half.next as usize], true), "half {} follows two halves", half.next);
        require!(
            halves[half.next as usize].origin == halves[index ^ 1].origin,
            "half {index} does not end where the next starts"
        );
    }
    Ok(())
}

/// Each node is equally far from its sites, the halves follow the walls, and the cells tile the
/// walkable area.
pub(crate) fn check_geometry(parts: &MapParts, axis: &Axis, walls: &[Wall], bounds: [DVec2; 2]) -> Result<(), String> {
    let (frame, area) = (Frame::new(axis, walls, bounds, parts.grid), parts.walls.double_area());
    require!(area > 0, "the walls enclose no area");
    (0..axis.halves.len() as u32).try_for_each(|half| frame.check_half(HalfId(half)))?;
    frame.check_cells(0..axis.cell_count(), area, 0.0)
}

/// What cells are checked against.
pub(crate) struct Frame<'a> {
    axis: &'a Axis,
    walls: &'a [Wall],
    bounds: [DVec2; 2],
    grid: Grid,
    slack: f64,
}

impl<'a> Frame<'a> {
    pub fn new(axis: &'a Axis, walls: &'a [Wall], bounds: [DVec2; 2], grid: Grid) -> Self {
        Self { axis, walls, bounds, grid, slack: grid.step() / 4.0 }
    }

    #[inline]
    pub fn check_half(&self, id: HalfId) -> Result<(), String> {
        let (half, node, slack) = (self.axis.half(id), self.axis.origin(id), self.slack);
        let at = node.point;
        let inside = at.cmpge(self.bounds[0] - slack).all() && at.cmple(self.bounds[1] + slack).all();
        require!(inside, "the axis leaves the level at {at}");
        let spoke_end = half.foot + half.spoke * node.clearance;
        require!(
            half.spoke != DVec2::ZERO && spoke_end.distance_squared(at) <= slack * slack,
            "the axis at {at} is not equally far from its walls"
        );

        let (site, next) = (half.site, self.axis.half(half.next).site);
        let follows = if site.is_corner() {
            next == Site::wall(site.index())
        } else {
            next.index() == self.walls[site.index()].next as usize
        };
        require!(next == site || follows, "the cells at {at} do not follow the walls");
        Ok(())
    }

    /// Together they must cover half of `double_area`, in square steps, and the area that they replace.
    pub fn check_cells(
        &self,
        cells: impl Iterator<Item = u32>,
        double_area: i128,
        replaced: f64,
    ) -> Result<(), String> {
        let (slack, step, mut covered) = (self.slack, self.grid.step(), 0.0);
        for cell in cells.map(|cell| self.axis.cell(HalfId::along(cell))) {
            let at = cell.from.point;
            let [right, left] = cell.areas();
            let perimeter = (cell.to.point - at).abs().element_sum() + cell.from.clearance + cell.to.clearance;
            require!(right.min(left) >= -slack * perimeter, "the cell at {at} is inside out");
            let middle = cell.disc(0.5).clearance;
            let between =
                middle >= cell.narrowest() - slack && middle <= cell.from.clearance.max(cell.to.clearance) + slack;
            require!(cell.bow().is_finite() && between, "the cell at {at} is narrowest in its middle");
            covered += right + left;
        }
        let area = double_area as f64 / 2.0 * step * step + replaced;
        let allowed = self.grid.tolerance() * (self.bounds[1] - self.bounds[0]).element_sum() + area * 1e-9;
        require!((covered - area).abs() <= allowed, "the cells cover {covered}, but the walkable area is {area}");
        Ok(())
    }
}
