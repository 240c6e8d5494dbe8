//! Makes a map that differs from another in a few walls and cells, in time that depends on those alone.

mod spares;

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Arc, OnceLock};

use glam::IVec2;

use crate::annotations::Annotations;
use crate::axis::{Axis, HalfCell, HalfId, Node};
use crate::buckets::Buckets;
use crate::floors::Floors;
use crate::grid::Grid;
use crate::invariants::Frame;
use crate::lineage::{Change, Rewritten};
use crate::map::{CorridorMap, Form, MapData, bounds_of};
use crate::order::Ordered;
use crate::parts::{HalfRecord, Patch, Wall, area_term};
pub use spares::Spares;

/// What a patched map has in place of its stored parts and its skeleton.
pub struct Patched {
    pub annotations: Arc<Annotations>,
    pub walls: Vec<Wall>,
    pub ordered: OnceLock<Ordered>,
}

fn put<T: Copy>(table: &mut Vec<T>, index: u32, value: T, gap: T) {
    table.resize(table.len().max(index as usize + 1), gap);
    table[index as usize] = value;
}

/// What some walls add to twice the area, and the box round their starts.
fn measure(walls: &[Wall], ids: &[u32]) -> (i128, [IVec2; 2]) {
    let live = ids.iter().filter_map(|&id| walls.get(id as usize)).filter(|wall| wall.is_live());
    live.fold((0, [IVec2::MAX, IVec2::MIN]), |(area, [min, max]), &Wall { start, next }| {
        (area + area_term([start, walls[next as usize].start]), [min.min(start.into()), max.max(start.into())])
    })
}

impl Patch {
    /// Returns the halves of other cells that it has joined to the new ones.
    fn write_cells(&self, axis: &mut Axis, walls: &[Wall], grid: Grid) -> Vec<u32> {
        for &(id, point) in &self.nodes {
            let node = Node { point, clearance: f64::INFINITY };
            put(&mut axis.nodes, id, node, Node { clearance: 0.0, ..node });
        }
        for half in self.gone_cells.iter().flat_map(|&cell| HalfId::both(cell)) {
            axis.halves[half.0 as usize] = HalfCell::GONE;
        }
        let (step, mut joined) = (grid.step(), Vec::with_capacity(2 * self.seams.len()));
        for &(cell, records) in &self.cells {
            let [from, to] = records.map(|record| axis.nodes[record.origin as usize].point);
            for ((id, record), ends) in HalfId::both(cell).into_iter().zip(records).zip([[from, to], [to, from]]) {
                let half = HalfCell::new(record, ends, walls, |wall| grid.corner(walls[wall].start), step);
                put(&mut axis.halves, id.0, half, HalfCell::GONE);
            }
        }
        let is_new = |node: &Node| node.clearance == f64::INFINITY;
        let mut clearances = Vec::with_capacity(2 * self.cells.len());
        for id in self.cells.iter().flat_map(|entry| HalfId::both(entry.0)) {
            let (half, node) = (*axis.half(id), *axis.origin(id));
            clearances.extend(is_new(&node).then(|| (half.origin, node.point.distance(half.foot))));
            joined.extend((!is_new(axis.origin(id.twin()))).then_some(half.next.0));
            axis.halves[half.next.0 as usize].previous = id;
        }
        for (node, clearance) in clearances {
            axis.nodes[node as usize].clearance = axis.nodes[node as usize].clearance.min(clearance);
        }
        for &[kept, next] in &self.seams {
            (axis.halves[kept.0 as usize].next, axis.halves[next.0 as usize].previous) = (next, kept);
            joined.push(kept.0);
        }
        joined
    }
}

impl MapData {
    /// Turns a copy of `old` into the patched map. If the new cells fail their checks, it is left in pieces.
    fn patch(&mut self, old: &MapData, patch: &Patch) -> Result<Rewritten, String> {
        /// The buckets are laid out anew once they hold this many times the cells that they were meant for.
        const MOST_CROWDING: u32 = 3;
        let Self { axis, grid, bounds, buckets, floors, form: Form::Patched(Patched { walls, .. }), .. } = self else {
            return Err("only a copy can be patched".into());
        };
        let wall_ids = Vec::from_iter(patch.walls.iter().map(|entry| entry.0));
        let (area_before, box_before) = measure(walls, &wall_ids);
        patch.walls.iter().for_each(|&(id, wall)| put(walls, id, wall, Wall::GONE));
        floors.iter_mut().for_each(|floors| floors.sheets.patch(patch, |wall| walls[wall as usize]));
        let (area_after, box_after) = measure(walls, &wall_ids);
        // Only walls that reach the border of the map, or did, can move it.
        let reach = |[min, max]: [IVec2; 2]| {
            let [min, max] = [min, max].map(|corner| grid.corner(corner.into()));
            [min.cmple(old.bounds[0]), min.cmplt(old.bounds[0]), max.cmpge(old.bounds[1]), max.cmpgt(old.bounds[1])]
        };
        if reach(box_before) != reach(box_after) {
            *bounds = bounds_of(walls, *grid).ok_or("no wall is left")?;
            axis.rounding = Axis::rounding_within(*bounds);
        }

        let halves = patch.write_cells(axis, walls, *grid);
        let (frame, mut cells) =
            (Frame::new(axis, walls, *bounds, *grid), Vec::from_iter(patch.cells.iter().map(|entry| entry.0)));
        let seams = patch.seams.iter().map(|seam| seam[0]);
        cells.iter().flat_map(|&cell| HalfId::both(cell)).chain(seams).try_for_each(|half| frame.check_half(half))?;
        let replaced = patch.gone_cells.iter().map(|&cell| old.axis.cell(HalfId::along(cell)).area()).sum();
        frame.check_cells(cells.iter().copied(), area_after - area_before, replaced)?;

        let keeps_layout = *bounds == old.bounds && axis.cell_count() / MOST_CROWDING <= buckets.layout.cell_count;
        let spans = keeps_layout.then(|| buckets.replace((&old.axis, &patch.gone_cells), (axis, &cells)));
        if !keeps_layout {
            *buckets = Buckets::new(axis, *bounds, grid.snap_distance());
        }
        cells.retain(|cell| patch.gone_cells.binary_search(cell).is_err());
        cells.extend(&patch.gone_cells);
        let nodes = patch.nodes.iter().map(|entry| entry.0).collect();
        Ok(Rewritten { walls: wall_ids, cells, nodes, halves, buckets: spans })
    }
}

#[doc(hidden)]
impl CorridorMap {
    /// This map with a patch, whose cells are checked as those of a bake are, and perhaps other annotations.
    pub fn patched(
        &self,
        patch: &Patch,
        annotations: Option<Annotations>,
        change: Change,
        spares: &mut Spares,
    ) -> Result<Self, String> {
        let mut data = spares.copy_of(self);
        if let (Some(annotations), Form::Patched(patched)) = (annotations, &mut data.form) {
            patched.annotations = annotations.into();
        }
        let rewritten = data.patch(self.data(), patch)?;
        data.lineage = self.lineage().after(change, patch.clone(), rewritten);
        spares.keep(self);
        Ok(data.into_map())
    }

    /// The walls and cells of this map under their numbers, for [`replaced_by`](Self::replaced_by).
    pub fn as_patch(&self) -> Patch {
        let axis = self.axis();
        let record = |id| {
            let half = axis.half(id);
            HalfRecord { site: half.site, origin: half.origin, next: half.next.0 }
        };
        let cells = Vec::from_iter(axis.cell_ids().map(|cell| (cell, HalfId::both(cell).map(record))));
        let nodes = BTreeSet::from_iter(cells.iter().flat_map(|cell| cell.1.map(|record| record.origin)));
        let walls = Vec::from_iter((0..).zip(self.walls().iter().copied()).filter(|entry| entry.1.is_live()));
        let (mut wall_layers, mut joins) = (Vec::new(), Vec::new());
        if let Some(Floors { sheets, .. }) = self.floors() {
            wall_layers.extend(walls.iter().map(|&(wall, _)| (wall, sheets.layer_of_wall(wall as usize))));
            joins.extend((0..sheets.layer_count() as u32).map(|layer| (layer, sheets.joins_of(layer).to_vec())));
        }
        Patch {
            walls,
            wall_layers,
            joins,
            nodes: nodes.into_iter().map(|node| (node, axis.nodes[node as usize].point)).collect(),
            cells,
            ..Patch::default()
        }
    }

    /// A map on this one's grid and with its annotations, and with the walls and cells of another.
    pub fn replaced_by(&self, whole: &Patch) -> Result<Self, String> {
        let mut walls = BTreeMap::from_iter((0..self.walls().len() as u32).map(|wall| (wall, Wall::GONE)));
        walls.extend(whole.walls.iter().copied());
        let patch =
            Patch { walls: walls.into_iter().collect(), gone_cells: self.axis().cell_ids().collect(), ..whole.clone() };
        self.patched(&patch, None, Change::default(), &mut Spares::default())
    }

    /// A map that has just been baked, as an edit of this one.
    pub fn followed_by(&self, baked: Self, change: Change) -> Self {
        let mut data = baked.into_data().expect("nothing else holds a map that has just been baked");
        data.lineage = self.lineage().after(change, Patch::default(), Rewritten::default()).renumbered();
        data.into_map()
    }
}
