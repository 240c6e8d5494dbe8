//! The walls of an edited level. They always come from the first map and the shapes that are there
//! now, so no number of edits can make them drift.

use std::collections::BTreeMap;

use cmm_map::CorridorMap;
use cmm_map::internal::{Grid, GridPoint, Walls};
use glam::DVec2;
use petgraph::unionfind::UnionFind;
use rustc_hash::FxHashMap;

use super::{Shape, ShapeId};
use crate::box_tree::Bounds;
use crate::error::BuildError;
use crate::exact::real;
use crate::level::{FillRule, Level, Role};
use crate::walkable::{choose_grid, clean, normalise};

type Ring = Vec<GridPoint>;

/// The walls of the map that an editor started from.
pub struct Ground {
    grid: Grid,
    bounds: [DVec2; 2],
    rings: Vec<Ring>,
    /// For each ring, a box a little larger than it and the rings that it touches.
    boxes: Vec<Bounds>,
}

fn level_of<'a>(rings: impl Iterator<Item = &'a Ring>, grid: Grid) -> Level {
    let mut level = Level::new();
    level.add_rings(
        Role::Walkable,
        FillRule::NonZero,
        rings.map(|ring| ring.iter().map(|&at| grid.to_level(real(at)).to_array())),
    );
    level
}

/// Rings that touch give each other corners, so they are overlaid together or not at all.
fn boxes_of(rings: &[Ring], grid: Grid) -> Vec<Bounds> {
    let (mut clusters, mut owners) = (UnionFind::new(rings.len()), FxHashMap::default());
    for (index, ring) in rings.iter().enumerate() {
        for corner in ring {
            clusters.union(index, *owners.entry(corner).or_insert(index));
        }
    }
    let (clusters, mut extents) = (clusters.into_labeling(), vec![[DVec2::MAX, DVec2::MIN]; rings.len()]);
    for (ring, &cluster) in rings.iter().zip(&clusters) {
        extents[cluster] = ring.iter().fold(extents[cluster], |[min, max], &at| [min.min(real(at)), max.max(real(at))]);
    }
    let box_of =
        |cluster: usize| Bounds::around(extents[cluster].map(|at| grid.to_level(at))).grown(2.0 * grid.snap_distance());
    clusters.into_iter().map(box_of).collect()
}

impl Ground {
    pub fn new(map: &CorridorMap) -> Result<Self, BuildError> {
        const MOST_ROUNDS: usize = 4;
        let (mut walls, mut grid) = (map.parts().walls.clone(), map.parts().grid);
        let rings_of = |walls: &Walls| Vec::from_iter(walls.rings().map(|ring| walls.corners[ring].to_vec()));
        // Cleaning again welds corners that rounding has left a step apart. Doing that now keeps
        // each ring the same whether it is overlaid later or not.
        for _ in 0..MOST_ROUNDS {
            let cleaned = normalise(clean(&level_of(rings_of(&walls).iter(), grid), grid)?.0, grid);
            let is_settled = cleaned.0 == walls;
            (walls, grid) = cleaned;
            if is_settled {
                break;
            }
        }
        let rings = rings_of(&walls);
        Ok(Self { grid, bounds: map.bounds(), boxes: boxes_of(&rings, grid), rings })
    }

    /// The shapes, over those of its rings whose index is wanted.
    pub(super) fn level<'a>(
        &self,
        shapes: impl Iterator<Item = &'a Shape>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Level {
        let mut level =
            level_of(self.rings.iter().enumerate().filter(|entry| is_wanted(entry.0)).map(|entry| entry.1), self.grid);
        shapes.for_each(|shape| level.add_ring(shape.role, shape.ring.iter().map(DVec2::to_array)));
        level
    }

    /// Only the rings whose box meets a shape's are overlaid. Those include every ring round them, so
    /// what is walkable comes out as it would among all. There is no answer if another grid is needed.
    pub(super) fn overlay(&self, shapes: &BTreeMap<ShapeId, Shape>) -> Result<Option<(Walls, Grid)>, BuildError> {
        let boxes = Vec::from_iter(
            shapes.values().filter(|shape| !shape.ring.is_empty()).map(|shape| Bounds::around(shape.bounds())),
        );
        let is_near = Vec::from_iter(self.boxes.iter().map(|ring| boxes.iter().any(|bounds| bounds.meets(ring))));
        let (local, mut frame) = (self.level(shapes.values(), |ring| is_near[ring]), Level::new());
        frame.add_wall(self.bounds.map(<[f64; 2]>::from));
        let grid = choose_grid(&[&local, &frame])?;
        if grid.exponent != self.grid.exponent {
            return Ok(None);
        }
        let mut rings = match clean(&local, grid) {
            Err(BuildError::NoWalkableArea | BuildError::AllCovered) if is_near.contains(&false) => Vec::new(),
            cleaned => cleaned?.0,
        };
        let shift = [0, 1].map(|axis| (self.grid.origin[axis] - grid.origin[axis]) as i32);
        let untouched = self.rings.iter().zip(&is_near).filter(|entry| !entry.1);
        rings.extend(untouched.map(|(ring, _)| ring.iter().map(|&[x, y]| [x + shift[0], y + shift[1]]).collect()));
        Ok(Some(normalise(rings, grid)))
    }
}
