//! What an editor keeps from commit to commit, so that each does only local work.

use std::collections::{BTreeMap, BTreeSet};

use cmm_map::CorridorMap;
use cmm_map::internal::{Annotations, Change, Patch, Spares};

use super::base::Base;
use super::borders::{Borders, Redrawing};
use super::overlay::Overlay;
use super::shapes::{Shape, ShapeId};
use crate::axis::Patcher;
use crate::level::Role;

#[derive(Clone)]
pub struct Workings {
    /// For each layer.
    overlays: Vec<Overlay>,
    /// The layers that have pieces to overlay again.
    unsettled: BTreeSet<u32>,
    borders: Borders,
    patcher: Patcher,
    spares: Spares,
}

/// New ground on floors is a new layer, which only a bake can make.
fn is_local(base: &Base, shape: &Shape) -> bool {
    shape.role == Role::Obstacle || !base.has_floors()
}

impl Workings {
    /// For the map of the shapes on the ground. There are none if it has a grid of another step.
    pub(super) fn new(base: &Base, shapes: &BTreeMap<ShapeId, Shape>, map: &CorridorMap) -> Option<Self> {
        (map.grid().exponent == base.grid.exponent && shapes.values().all(|shape| is_local(base, shape)))
            .then_some(())?;
        let patcher = Patcher::new(map);
        let borders = Borders::new(map, &patcher.walls)?;
        let overlays =
            base.grounds.iter().zip(borders.by_layer()).map(|(ground, edges)| Overlay::new(ground, map.grid(), &edges));
        let mut overlays = overlays.collect::<Result<Vec<_>, _>>().ok()?;
        for (&id, shape) in shapes {
            base.layers_of(shape)
                .into_iter()
                .for_each(|layer| overlays[layer as usize].add(&base.grounds[layer as usize], id, shape));
        }
        Some(Self {
            unsettled: (0..overlays.len() as u32).collect(),
            overlays,
            borders,
            patcher,
            spares: Spares::new(map),
        })
    }

    /// The map after some shapes have changed from what they were `before`. If there is none, the
    /// workings are of no more use.
    pub(super) fn patch(
        &mut self,
        (base, map): (&Base, &CorridorMap),
        shapes: &BTreeMap<ShapeId, Shape>,
        before: &BTreeMap<ShapeId, Option<Shape>>,
        (annotations, change): (Option<Annotations>, Change),
    ) -> Option<CorridorMap> {
        let patch = if before.is_empty() { Patch::default() } else { self.rebuild((base, map), shapes, before)? };
        map.patched(&patch, annotations, change, &mut self.spares).ok()
    }

    fn rebuild(
        &mut self,
        (base, map): (&Base, &CorridorMap),
        shapes: &BTreeMap<ShapeId, Shape>,
        before: &BTreeMap<ShapeId, Option<Shape>>,
    ) -> Option<Patch> {
        for (&id, old) in before {
            for (shape, is_new) in
                old.iter().map(|shape| (shape, false)).chain(shapes.get(&id).map(|shape| (shape, true)))
            {
                is_local(base, shape).then_some(())?;
                for layer in base.layers_of(shape) {
                    let (overlay, ground) = (&mut self.overlays[layer as usize], &base.grounds[layer as usize]);
                    if is_new {
                        overlay.add(ground, id, shape)
                    } else {
                        overlay.remove(ground, id, shape)
                    }
                    self.unsettled.insert(layer);
                }
            }
        }
        let mut redrawing = Redrawing::default();
        for layer in std::mem::take(&mut self.unsettled) {
            let overlay = &mut self.overlays[layer as usize];
            let pieces = overlay.changed_pieces(&base.grounds[layer as usize], shapes, map.grid()).ok()?;
            self.borders.remove(&pieces.old_edges, &mut redrawing);
            overlay
                .settle(pieces.names, pieces.rings.iter().map(|rings| self.borders.add(layer, rings, &mut redrawing)));
        }
        let rebuilding = self.borders.finish(redrawing, &mut self.patcher.walls, &base.heights(map.grid()))?;
        self.patcher.patch(map, rebuilding)
    }
}
