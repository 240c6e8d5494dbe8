//! The walls as the Voronoi library sees them, and the way back from its cells to sites.

use cmm_map::internal::{Grid, GridPoint, Site, Walls};
use glam::DVec2;
use rayon::prelude::*;
use rstar::RTree;
use rstar::primitives::{GeomWithData, Line};

use crate::exact::{real, turn, vector};

/// A wall, or the two sides of a wall of zero width.
pub struct Segment {
    pub ends: [GridPoint; 2],
    /// The wall that runs along it, and the wall that runs back.
    pub walls: [Option<Site>; 2],
    /// At each end, the corner that juts into the walkable area.
    pub corners: [Option<Site>; 2],
}

pub struct WallIndex<'a> {
    pub grid: Grid,
    pub corners: &'a [GridPoint],
    successors: Vec<u32>,
    predecessors: Vec<u32>,
    pub segments: Vec<Segment>,
    pub tree: RTree<GeomWithData<Line<[f64; 2]>, u32>>,
}

impl<'a> WallIndex<'a> {
    pub fn new(walls: &'a Walls, grid: Grid) -> Self {
        let successors = walls.successors();
        let mut predecessors = vec![0; successors.len()];
        for (corner, &successor) in successors.iter().enumerate() {
            predecessors[successor as usize] = corner as u32;
        }
        let mut index =
            Self { grid, corners: &walls.corners, successors, predecessors, segments: Vec::new(), tree: RTree::new() };
        index.segments = index.list_segments();
        let entry = |(segment, id): (&Segment, u32)| {
            let [a, b] = segment.ends.map(|end| real(end).to_array());
            GeomWithData::new(Line::new(a, b), id)
        };
        index.tree = RTree::bulk_load(index.segments.iter().zip(0..).map(entry).collect());
        index
    }

    fn list_segments(&self) -> Vec<Segment> {
        let all = || (0..self.corners.len()).into_par_iter();
        // At most one wedge round a point is 180° or more.
        let mut jutting: Vec<_> = all()
            .filter(|&corner| !self.is_convex(corner))
            .map(|corner| (self.corners[corner], Site::corner(corner)))
            .collect();
        jutting.par_sort_unstable();
        let corner_at =
            |point| jutting.binary_search_by_key(&point, |entry| entry.0).ok().map(|found| jutting[found].1);

        let undirected = |wall: usize| {
            let [a, b] = self.wall_ends(wall);
            ([a.min(b), a.max(b)], a > b, Site::wall(wall))
        };
        let mut walls: Vec<_> = all().map(undirected).collect();
        walls.par_sort_unstable();
        let segment = |sides: &[([GridPoint; 2], bool, Site)]| Segment {
            ends: sides[0].0,
            walls: [false, true].map(|back| sides.iter().find(|side| side.1 == back).map(|side| side.2)),
            corners: sides[0].0.map(corner_at),
        };
        walls.par_chunk_by(|a, b| a.0 == b.0).map(segment).collect()
    }

    pub fn wall_ends(&self, wall: usize) -> [GridPoint; 2] {
        [self.corners[wall], self.corners[self.successors[wall] as usize]]
    }

    pub fn predecessor(&self, corner: usize) -> usize {
        self.predecessors[corner] as usize
    }

    /// Whether the walkable area has less than 180° at this corner.
    pub fn is_convex(&self, corner: usize) -> bool {
        let [at, after] = self.wall_ends(corner);
        turn(self.corners[self.predecessor(corner)], at, after) > 0
    }

    /// Whether two sites meet where the walls do not close in. A spoke then parts their regions,
    /// and no piece of the axis.
    pub fn meet_at_spoke(&self, a: Site, b: Site) -> bool {
        let leads_to = |a: Site, b: Site| match a.is_corner() {
            true => b == Site::wall(a.index()),
            false => b.index() == self.successors[a.index()] as usize && !self.is_convex(b.index()),
        };
        leads_to(a, b) || leads_to(b, a)
    }

    /// The start of a wall and its unit direction.
    pub fn wall_line(&self, wall: Site) -> (DVec2, DVec2) {
        let [a, b] = self.wall_ends(wall.index());
        (real(a), vector(a, b).as_dvec2().normalize())
    }

    /// The point of a site that is nearest to `point`.
    pub fn nearest(&self, site: Site, point: DVec2) -> DVec2 {
        let [a, b] = self.wall_ends(site.index()).map(real);
        if site.is_corner() {
            a
        } else {
            a + (b - a) * ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)
        }
    }

    /// A message about a point given in steps.
    pub fn fault_at(&self, point: DVec2, cause: &str) -> String {
        format!("{cause} at {:.4}", self.grid.to_level(point))
    }
}
