//! The border of one layer of the map that an editor started from. A flat map is one layer.

use cmm_map::internal::{Bounds, BoxTree, Grid, GridPoint, NearSegment, Search, double_area};
use glam::{DVec2, I64Vec2, IVec2};
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::shapes::Shape;
use crate::error::BuildError;
use crate::exact::real;
use crate::level::{FillRule, Level, Role};
use crate::walkable::{Corner, Ring, clean, edges_of};

pub struct Ground {
    pub grid: Grid,
    /// Rings that touch give each other corners, so they make a *cluster* and are overlaid together.
    clusters: Vec<Vec<Ring>>,
    /// Each with its cluster.
    walls: Vec<([GridPoint; 2], u32)>,
    tree: BoxTree,
}

pub fn level_of<'a, 'b>(
    rings: impl Iterator<Item = &'a Ring> + Clone,
    grid: Grid,
    shapes: impl Iterator<Item = &'b Shape>,
) -> Level {
    let mut level = Level::new();
    let point = move |at: GridPoint| grid.corner(at).to_array();
    level.add_rings(
        Role::Walkable,
        FillRule::NonZero,
        rings.clone().map(|ring| ring.iter().map(|corner| point(corner.at))),
    );
    let edges = rings.flat_map(|ring| edges_of(ring).zip(ring));
    edges.filter(|entry| entry.1.is_open).for_each(|(ends, _)| level.add_seam(ends.map(point)));
    shapes.for_each(|shape| shape.add_to(&mut level));
    level
}

fn clusters_of(rings: Vec<Ring>) -> Vec<Vec<Ring>> {
    let (mut sets, mut owners) = (UnionFind::new(rings.len()), FxHashMap::default());
    for (index, ring) in rings.iter().enumerate() {
        for corner in ring {
            sets.union(index, *owners.entry(corner.at).or_insert(index));
        }
    }
    let mut clusters = vec![Vec::new(); rings.len()];
    rings.into_iter().zip(sets.into_labeling()).for_each(|(ring, set)| clusters[set].push(ring));
    clusters.retain(|cluster| !cluster.is_empty());
    clusters
}

/// Moves corners between two grids of the same step.
fn regrid(rings: &mut [Ring], from: Grid, to: Grid) {
    let shift = (I64Vec2::from(from.origin) - I64Vec2::from(to.origin)).as_ivec2();
    rings.iter_mut().flatten().for_each(|corner| corner.at = (IVec2::from(corner.at) + shift).into());
}

impl Ground {
    pub fn new(rings: Vec<Ring>, grid: Grid) -> Self {
        let clusters = clusters_of(rings);
        let numbered = clusters.iter().zip(0..);
        let walls = Vec::from_iter(
            numbered.flat_map(|(rings, index)| rings.iter().flat_map(edges_of).map(move |ends| (ends, index))),
        );
        let tree = BoxTree::new(walls.len(), |wall| walls[wall as usize].0.map(real));
        Self { grid, clusters, walls, tree }
    }

    pub fn bounds(&self) -> Option<Bounds> {
        let Bounds { min, max } = self.tree.bounds();
        (!self.walls.is_empty()).then(|| Bounds::around([min, max].map(|corner| self.grid.to_level(corner))))
    }

    pub fn cluster_count(&self) -> u32 {
        self.clusters.len() as u32
    }

    /// All of it, under the shapes.
    pub(super) fn level<'a>(&self, shapes: impl Iterator<Item = &'a Shape>) -> Level {
        level_of(self.clusters.iter().flatten(), self.grid, shapes)
    }

    /// Those with a wall that meets a box, some more than once.
    pub fn clusters_meeting(&self, bounds: Bounds) -> Vec<u32> {
        let (own, mut found) = (Bounds::around([bounds.min, bounds.max].map(|at| self.grid.to_steps(at))), Vec::new());
        let visit = |wall: u32| {
            let (ends, cluster) = self.walls[wall as usize];
            found.extend(NearSegment::new(ends.map(real), 0.0).meets(&own).then_some(cluster));
        };
        self.tree.for_each(|other| other.meets(&own), visit);
        found
    }

    /// For a point that is clear of the walls: whether the first one to its left faces it.
    fn is_walkable(&self, point: DVec2) -> bool {
        struct Ray<'a> {
            walls: &'a [([GridPoint; 2], u32)],
            from: DVec2,
            /// Of the nearest wall so far, the x and whether it faces the point.
            hit: (f64, bool),
        }
        impl Search for Ray<'_> {
            fn wants(&self, bounds: &Bounds) -> bool {
                bounds.meets(&Bounds { min: self.from.with_x(self.hit.0 - 1.0), max: self.from })
            }
            fn rank(&self, bounds: &Bounds) -> f64 {
                -bounds.max.x
            }
            fn visit(&mut self, wall: u32) {
                let [start, end] = self.walls[wall as usize].0.map(real);
                // From its lower end, so that both sides of a thin wall give the same x.
                let (low, high) = if start.y < end.y { (start, end) } else { (end, start) };
                let hit = (low.x + (high.x - low.x) * (self.from.y - low.y) / (high.y - low.y), start.y > end.y);
                if (low.y..high.y).contains(&self.from.y) && hit.0 < self.from.x && hit > self.hit {
                    self.hit = hit;
                }
            }
        }
        // Between grid lines, so that it passes through no corner.
        let mut ray = Ray { walls: &self.walls, from: self.grid.to_steps(point).floor() + 0.5, hit: (f64::MIN, false) };
        self.tree.search(&mut ray);
        ray.hit.1
    }

    /// The walls that some clusters and shapes make, on a grid of the same step. They must be joined
    /// to each other by the shapes' boxes, and no other wall may meet those.
    pub(super) fn overlay(&self, clusters: &[u32], shapes: &[&Shape], grid: Grid) -> Result<Vec<Ring>, BuildError> {
        /// In steps.
        const FRAME_MARGIN: i32 = 32;
        let own = || clusters.iter().flat_map(|&cluster| &self.clusters[cluster as usize]);
        let Some(shape) = shapes.first() else {
            let mut rings = Vec::from_iter(own().cloned());
            regrid(&mut rings, self.grid, grid);
            return Ok(rings);
        };
        let shape_corners = shapes.iter().flat_map(|shape| &shape.ring).map(|&at| self.grid.to_steps(at));
        let extent = Bounds::around(own().flatten().map(|corner| real(corner.at)).chain(shape_corners))
            .grown(FRAME_MARGIN.into());
        let [min, max] = [extent.min, extent.max].map(|corner| corner.as_ivec2());

        // The rings that are left out make all of this walkable or none of it, so a frame can stand for them.
        let outermost = own()
            .map(|ring| double_area(&Vec::from_iter(ring.iter().map(|corner| corner.at))))
            .max_by_key(|&area| (area.abs(), area < 0));
        let is_framed = outermost.map_or_else(|| self.is_walkable(shape.ring[0]), |area| area <= 0);
        let frame = Vec::from(
            [min, min.with_x(max.x), max, min.with_y(max.y)].map(|at| Corner { at: at.into(), is_open: false }),
        );
        let level = level_of(own().chain(is_framed.then_some(&frame)), self.grid, shapes.iter().copied());
        let local = Grid { origin: (I64Vec2::from(self.grid.origin) + min.as_i64vec2()).into(), ..self.grid };
        let mut rings = match clean(&level, local) {
            Err(BuildError::NoWalkableArea | BuildError::AllCovered) => Vec::new(),
            cleaned => cleaned?.0,
        };
        rings.retain(|ring| ring[0].at.iter().all(|&at| at > 0) && ring[0].at != (max - min).to_array());
        regrid(&mut rings, local, grid);
        Ok(rings)
    }
}
