//! Maps never change, and their tables are flat, so each patch needs a copy to write to. An earlier map
//! that no one holds any more is such a copy, once it is given what the edits since have rewritten.

use std::sync::{Arc, OnceLock};

use super::{Patched, put};
use crate::annotations::Annotations;
use crate::axis::{Axis, HalfCell, HalfId};
use crate::map::{CorridorMap, Form, MapData};
use crate::parts::Wall;
use crate::reuse::{MOST_FREE, room_for, take_spare};

/// Earlier maps of one editor, the oldest first. Those that are held cost nothing to keep, and will be free some time.
#[derive(Clone, Default)]
pub struct Spares(Vec<CorridorMap>);

/// A copy that can grow a little without being moved.
fn roomy<T: Copy>(table: &[T]) -> Vec<T> {
    let mut copy = Vec::with_capacity(room_for(table.len()));
    copy.extend_from_slice(table);
    copy
}

fn annotations_of(map: &CorridorMap) -> Arc<Annotations> {
    match map.form() {
        Form::Patched(patched) => patched.annotations.clone(),
        Form::Ordered { parts, .. } => Arc::new(parts.annotations.clone()),
    }
}

fn fresh_copy(map: &CorridorMap) -> MapData {
    let (data, annotations) = (map.data(), annotations_of(map));
    MapData {
        lineage: data.lineage.clone(),
        axis: Axis { nodes: roomy(&data.axis.nodes), halves: roomy(&data.axis.halves), ..data.axis },
        buckets: data.buckets.clone(),
        regions: OnceLock::new(),
        floors: data.floors.clone(),
        form: Form::Patched(Patched { annotations, walls: roomy(&map.walls()), ordered: OnceLock::new() }),
        ..*data
    }
}

fn caught_up(spare: CorridorMap, map: &CorridorMap) -> Option<MapData> {
    let (edits, mut data, new) = (map.patches_since(&spare)?, spare.into_data()?, map.data());
    let Form::Patched(patched) = &mut data.form else { return None };
    (patched.ordered, data.regions) = (OnceLock::new(), OnceLock::new());
    if edits.iter().any(|edit| edit.change.alters_features) {
        patched.annotations = annotations_of(map);
    }
    (data.bounds, data.axis.rounding) = (new.bounds, new.axis.rounding);
    data.floors.clone_from(&new.floors);
    let keeps_layout = edits.iter().all(|edit| edit.rewritten.buckets.is_some());
    for rewritten in edits.iter().map(|edit| &edit.rewritten) {
        let walls = map.walls();
        rewritten.walls.iter().for_each(|&id| put(&mut patched.walls, id, walls[id as usize], Wall::GONE));
        for (&id, &node) in rewritten.nodes.iter().map(|id| (id, &new.axis.nodes[*id as usize])) {
            put(&mut data.axis.nodes, id, node, node);
        }
        let halves = rewritten.cells.iter().flat_map(|&cell| HalfId::both(cell));
        for id in halves.chain(rewritten.halves.iter().copied().map(HalfId)) {
            put(&mut data.axis.halves, id.0, *new.axis.half(id), HalfCell::GONE);
        }
        for span in rewritten.buckets.iter().flatten().filter(|_| keeps_layout) {
            data.buckets.cells.copy_row(&new.buckets.cells, span.row);
        }
    }
    if !keeps_layout {
        data.buckets = new.buckets.clone();
    }
    Some(data)
}

impl Spares {
    /// Two copies, since the map itself is never written to.
    pub fn new(map: &CorridorMap) -> Self {
        Self((0..MOST_FREE).map(|_| fresh_copy(map).into_map()).collect())
    }

    pub(super) fn copy_of(&mut self, map: &CorridorMap) -> MapData {
        self.0.retain(|spare| map.patches_since(spare).is_some());
        let free = take_spare(&mut self.0, CorridorMap::has_one_holder);
        free.and_then(|spare| caught_up(spare, map)).unwrap_or_else(|| fresh_copy(map))
    }

    pub(super) fn keep(&mut self, map: &CorridorMap) {
        self.0.extend(map.is_patched().then(|| map.clone()));
    }
}
