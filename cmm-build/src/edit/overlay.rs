//! The walls of an edited level. They always come from the first map and the shapes that are there
//! now, so no number of edits can make them drift.

use std::collections::BTreeMap;
use std::ops::Range;

use cmm_map::CorridorMap;
use cmm_map::internal::{Grid, GridPoint, Walls};
use glam::DVec2;

use super::{Shape, ShapeId};
use crate::box_tree::Bounds;
use crate::error::BuildError;
use crate::exact::real;
use crate::level::{FillRule, Level, Role};
use crate::walkable::{choose_grid, clean, normalise};

/// The map that an editor started from.
#[derive(Clone)]
pub struct Ground {
    map: CorridorMap,
    /// The corners of each ring, and a box a little larger than it.
    rings: Vec<(Range<usize>, Bounds)>,
}

impl Ground {
    pub fn new(map: &CorridorMap) -> Self {
        let (grid, walls) = (map.parts().grid, &map.parts().walls);
        let bounds_of = |ring: &[GridPoint]| {
            let [min, max] =
                ring.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &at| [min.min(real(at)), max.max(real(at))]);
            Bounds::around([min, max].map(|corner| grid.to_level(corner))).grown(2.0 * grid.snap_distance())
        };
        Self {
            map: map.clone(),
            rings: walls.rings().map(|ring| (ring.clone(), bounds_of(&walls.corners[ring]))).collect(),
        }
    }

    /// The shapes, over those of its rings whose index is wanted.
    pub(super) fn level<'a>(
        &self,
        shapes: impl Iterator<Item = &'a Shape>,
        is_wanted: impl Fn(usize) -> bool,
    ) -> Level {
        let (mut level, parts) = (Level::new(), self.map.parts());
        let rings = self
            .rings
            .iter()
            .enumerate()
            .filter(|entry| is_wanted(entry.0))
            .map(|(_, (ring, _))| &parts.walls.corners[ring.clone()]);
        level.add_rings(
            Role::Walkable,
            FillRule::NonZero,
            rings.map(|ring| ring.iter().map(|&at| parts.grid.to_level(real(at)).to_array())),
        );
        shapes.for_each(|shape| level.add_ring(shape.role, shape.ring.iter().map(DVec2::to_array)));
        level
    }

    /// Only the rings whose box meets a shape's are overlaid. Those include every ring round them, so
    /// what is walkable comes out as it would among all. There is no answer if another grid is needed.
    pub(super) fn overlay(&self, shapes: &BTreeMap<ShapeId, Shape>) -> Result<Option<(Walls, Grid)>, BuildError> {
        let boxes = Vec::from_iter(
            shapes.values().filter(|shape| !shape.ring.is_empty()).map(|shape| Bounds::around(shape.bounds())),
        );
        let is_near = Vec::from_iter(self.rings.iter().map(|ring| boxes.iter().any(|bounds| bounds.meets(&ring.1))));
        let (local, mut frame, old) =
            (self.level(shapes.values(), |ring| is_near[ring]), Level::new(), self.map.parts());
        frame.add_wall(self.map.bounds().map(<[f64; 2]>::from));
        let grid = choose_grid(&[&local, &frame])?;
        if grid.exponent != old.grid.exponent {
            return Ok(None);
        }
        let mut rings = match clean(&local, grid) {
            Err(BuildError::NoWalkableArea | BuildError::AllCovered) if is_near.contains(&false) => Vec::new(),
            cleaned => cleaned?.0,
        };
        let shift = [0, 1].map(|axis| (old.grid.origin[axis] - grid.origin[axis]) as i32);
        let untouched = self
            .rings
            .iter()
            .zip(&is_near)
            .filter(|entry| !entry.1)
            .map(|((ring, _), _)| &old.walls.corners[ring.clone()]);
        rings.extend(untouched.map(|ring| ring.iter().map(|&[x, y]| [x + shift[0], y + shift[1]]).collect()));
        Ok(Some(normalise(rings, grid)))
    }
}
