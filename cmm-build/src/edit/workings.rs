//! What an editor keeps from commit to commit, so that each does only local work.

use std::collections::BTreeMap;

use cmm_map::CorridorMap;
use cmm_map::internal::{Annotations, Change, Patch, Spares};

use super::ground::Ground;
use super::overlay::Overlay;
use super::shapes::{Shape, ShapeId};
use crate::axis::Patcher;

#[derive(Clone)]
pub struct Workings {
    overlay: Overlay,
    patcher: Patcher,
    spares: Spares,
}

impl Workings {
    /// For the map of the shapes on the ground. There are none if it has a grid of another step.
    pub(super) fn new(ground: &Ground, shapes: &BTreeMap<ShapeId, Shape>, map: &CorridorMap) -> Option<Self> {
        let patcher = (map.grid().exponent == ground.grid.exponent).then(|| Patcher::new(map))?;
        let walls = Vec::from_iter(patcher.walls.ids().map(|wall| (patcher.walls.ends(wall), wall)));
        let overlay = Overlay::new(ground, shapes, map.grid(), &walls).ok()?;
        Some(Self { overlay, patcher, spares: Spares::new(map) })
    }

    /// The map after some shapes have changed from what they were `before`. If there is none, the
    /// workings are of no more use.
    pub(super) fn patch(
        &mut self,
        (ground, map): (&Ground, &CorridorMap),
        shapes: &BTreeMap<ShapeId, Shape>,
        before: &BTreeMap<ShapeId, Option<Shape>>,
        (annotations, change): (Option<Annotations>, Change),
    ) -> Option<CorridorMap> {
        let patch = if before.is_empty() { Patch::default() } else { self.rebuild((ground, map), shapes, before)? };
        map.patched(&patch, annotations, change, &mut self.spares).ok()
    }

    fn rebuild(
        &mut self,
        (ground, map): (&Ground, &CorridorMap),
        shapes: &BTreeMap<ShapeId, Shape>,
        before: &BTreeMap<ShapeId, Option<Shape>>,
    ) -> Option<Patch> {
        for (&id, old) in before {
            old.iter().for_each(|shape| self.overlay.remove(ground, id, shape));
            shapes.get(&id).into_iter().for_each(|shape| self.overlay.add(ground, id, shape));
        }
        let pieces = self.overlay.changed_pieces(ground, shapes, map.grid()).ok()?;
        let (walls, rebuilding) = self.patcher.walls.replace(&pieces.old_walls, &pieces.rings);
        self.overlay.settle(pieces.names, walls);
        self.patcher.patch(map, &rebuilding)
    }
}
