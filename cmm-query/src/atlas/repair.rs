//! Brings an atlas up to date with some edits, and says what they mean for the tables of each radius.

use std::sync::Arc;

use cmm_map::CorridorMap;
use cmm_map::internal::{Axis, Edit, HalfId, take_spare};
use glam::DVec2;

use super::beam::Disc;
use super::corners::Alteration;
use super::portals::Sources;
use super::{Atlas, Features};

/// A place where walls have changed.
pub struct Scene {
    pub disc: Disc,
    pub gone_walls: Vec<[DVec2; 2]>,
    pub new_walls: Vec<[DVec2; 2]>,
    /// Those that can be seen from there, and some more. Sorted.
    pub corners: Vec<u32>,
}

/// What a repair has changed.
pub struct Repair {
    /// Those that are new, gone, or in another tree of twigs. Sorted.
    pub cells: Vec<u32>,
    alterations: Vec<Alteration>,
    /// Those that are gone, and those that are new.
    walls: [Vec<[DVec2; 2]>; 2],
}

pub struct Aftermath {
    pub alterations: Vec<Alteration>,
    pub scenes: Vec<Scene>,
    /// See [`Change::opens_from`](cmm_map::internal::Change::opens_from).
    pub opens_from: u64,
}

/// One way out of each node at the end of those cells that are there.
fn nodes_of(axis: &Axis, cells: &[u32]) -> Vec<HalfId> {
    let halves = cells.iter().filter(|&&cell| axis.is_live(cell)).flat_map(|&cell| HalfId::both(cell));
    let mut ways = Vec::from_iter(halves.map(|half| u64::from(axis.half(half).origin) << 32 | u64::from(half.0)));
    ways.sort_unstable();
    ways.dedup_by_key(|way| *way >> 32);
    ways.into_iter().map(|way| HalfId(way as u32)).collect()
}

impl Atlas {
    /// If a corridor holds the grid, one that corridors have let go of takes its place. That saves a copy.
    fn repair_walls(&mut self, map: &CorridorMap, mut generation: u64) {
        self.lent_walls.retain(|entry| map.edits_after(entry.0).is_some());
        if Arc::strong_count(&self.walls) > 1 {
            let free = take_spare(&mut self.lent_walls, |entry| Arc::strong_count(&entry.1) == 1);
            self.lent_walls.push((generation, self.walls.clone()));
            (generation, self.basis.walls) = free.unwrap_or((generation, self.walls.clone()));
        }
        let edits = map.edits_after(generation).expect("older grids have been dropped");
        Arc::make_mut(&mut self.basis.walls).repair(map, edits);
    }

    /// `edits` are the patches that have made `map` of its own.
    pub fn repair(&mut self, map: &CorridorMap, edits: &[Arc<Edit>]) -> Repair {
        let (old, axis) = (std::mem::replace(&mut self.basis.map, map.clone()), map.axis());
        self.sampler = Arc::default();
        if edits.iter().any(|edit| edit.change.alters_features) {
            self.basis.features = Features::new(map, &[]).into();
        }
        let walls = self.walls.changes(map, edits);
        self.repair_walls(map, old.generation());
        let mut cells = Vec::from_iter(edits.iter().flat_map(|edit| &edit.rewritten.cells).copied());
        let (mut nodes, count) = (nodes_of(axis, &cells), cells.len());
        cells.extend(self.trees.repair(axis, nodes.clone()));
        nodes.extend(nodes_of(axis, &cells[count..]));
        cells.sort_unstable();
        cells.dedup();
        let alterations = self.corners.repair([old.axis(), axis], &cells, &self.trees);
        self.portals.repair(Sources { axis, corners: &self.corners, trees: &self.trees }, &cells, &nodes);
        Repair { cells, alterations, walls }
    }

    /// What the last repair means for the tables of tangents.
    pub fn aftermath(&self, Repair { alterations, walls, .. }: Repair, edits: &[Arc<Edit>]) -> Aftermath {
        let margin = 2.0 * self.map.grid().snap_distance();
        let boxes = edits.iter().flat_map(|edit| &edit.change.boxes);
        let mut discs = Disc::covering(boxes.map(|&[min, max]| [min - 2.0 * margin, max + 2.0 * margin]));
        // The far end of a wall that a shape has cut is a new corner too.
        for point in alterations.iter().filter(|alteration| alteration.is_gone).map(|alteration| alteration.point) {
            if discs.iter().all(|disc| disc.centre.distance(point) + margin > disc.radius) {
                discs.push(Disc { centre: point, radius: 2.0 * margin });
            }
        }
        let scene = |disc: Disc| {
            let [gone_walls, new_walls] =
                walls.each_ref().map(|walls| walls.iter().copied().filter(|&wall| disc.meets(wall)).collect());
            Scene { disc, gone_walls, new_walls, corners: self.corners_seen_from(disc) }
        };
        let opens_from = edits.iter().map(|edit| edit.change.opens_from).min().unwrap_or(u64::MAX);
        Aftermath { alterations, scenes: discs.into_iter().map(scene).collect(), opens_from }
    }
}
