//! The part of an axis that a change to the walls does away with.

use cmm_map::CorridorMap;
use cmm_map::internal::{Axis, Bounds, HalfId};
use glam::DVec2;
use rustc_hash::FxHashSet;

use super::live_walls::{LiveWalls, Rebuilding};

/// In steps. A new wall this near to a node's disc may change the node.
const GRAZING: f64 = 1.0;

pub struct Gap {
    /// Sorted.
    pub cells: Vec<u32>,
    pub nodes: Vec<u32>,
    /// The halves of those cells that start at a node that stays, sorted by that node.
    pub rim: Vec<HalfId>,
}

struct Finder<'a> {
    axis: &'a Axis,
    cells: FxHashSet<u32>,
    nodes: FxHashSet<u32>,
    gap: Gap,
}

impl Finder<'_> {
    fn drop_node(&mut self, first: HalfId) {
        let (axis, node) = (self.axis, self.axis.half(first).origin);
        if self.nodes.insert(node) {
            self.gap.nodes.push(node);
            axis.ways_out(first).for_each(|way| self.drop_cell(way.cell()));
        }
    }

    fn drop_cell(&mut self, cell: u32) {
        if self.cells.insert(cell) {
            self.gap.cells.push(cell);
        }
    }

    /// The discs that hold a point lie together on the axis, so they are found from the point's cell.
    fn drop_discs_on(&mut self, map: &CorridorMap, [a, b]: [DVec2; 2], layer: u32, seen: &mut FxHashSet<u32>) {
        let (axis, margin, (along, length)) = (self.axis, GRAZING * map.grid().step(), (b - a).normalize_and_length());
        let is_met = |&way: &HalfId| {
            let (node, offset) = (axis.origin(way), axis.origin(way).point - a);
            let reach = node.clearance + margin;
            let foot = along * offset.dot(along).clamp(0.0, length);
            offset.distance_squared(foot) < reach * reach && may_reach(map, way, a + foot, layer)
        };
        let mut pending = Vec::from_iter(map.buckets().cells_along([a, b]).flat_map(HalfId::both).filter(is_met));
        seen.clear();
        while let Some(first) = pending.pop() {
            if seen.insert(axis.half(first).origin) {
                self.drop_node(first);
                pending.extend(axis.ways_out(first).map(HalfId::twin).filter(is_met));
            }
        }
    }
}

/// Whether a point that is in sight of the start of a half may be on a layer. At a join it is on both.
fn may_reach(map: &CorridorMap, half: HalfId, point: DVec2, layer: u32) -> bool {
    let Some(floors) = map.floors() else { return true };
    let (from, mut is_at_join) = (map.axis().origin(half).point, false);
    let near = Bounds::around([map.grid().to_steps(point)]).grown(3.0 * GRAZING);
    floors.sheets.for_each_join(layer, |bounds| bounds.meets(&near), |_| is_at_join = true);
    is_at_join || floors.layer_after(map.layer_at(half, from), from, point) == layer
}

/// Whether a half starts at a node that the tracer does not stop at: a convex corner, or the narrowest point between two sites.
fn starts_untraced(axis: &Axis, half: HalfId) -> bool {
    let (other, site) = (axis.half(half.twin()).next, |half| axis.half(half).site);
    other == half
        || (axis.half(other.twin()).next == half
            && site(other) == site(half.twin())
            && site(other.twin()) == site(half))
}

impl Gap {
    /// `walls` are those after the rebuilding, and `map` is the one before.
    pub fn find(map: &CorridorMap, walls: &LiveWalls, rebuilding: &Rebuilding) -> Self {
        let (axis, grid) = (map.axis(), map.grid());
        let set = || FxHashSet::with_capacity_and_hasher(100, Default::default());
        let gap = Self { cells: Vec::new(), nodes: Vec::new(), rim: Vec::new() };
        let (mut finder, mut seen) = (Finder { axis, cells: set(), nodes: set(), gap }, set());

        let turned = rebuilding.turned.iter().map(|&wall| [walls.ends(wall)[0]; 2]);
        for ends in rebuilding.gone.iter().map(|entry| entry.1).chain(turned) {
            for cell in map.buckets().cells_along(ends.map(|end| grid.corner(end))) {
                if HalfId::both(cell).into_iter().any(|half| walls.has_changed(axis.half(half).site, rebuilding)) {
                    HalfId::both(cell).into_iter().for_each(|half| finder.drop_node(half));
                }
            }
        }
        for &wall in &rebuilding.added {
            let (ends, layer) = (walls.ends(wall).map(|end| grid.corner(end)), walls.layer(wall));
            finder.drop_discs_on(map, ends, layer, &mut seen);
            // A short wall may lie inside a cell, clear of the discs at both ends.
            let places = map.locate_on_each_floor(ends[0]).filter(|place| may_reach(map, place.half(), ends[0], layer));
            places.for_each(|place| finder.drop_cell(place.half().cell()));
        }

        let mut next = 0;
        while let Some(&cell) = finder.gap.cells.get(next) {
            next += 1;
            for half in HalfId::both(cell) {
                if starts_untraced(axis, half) {
                    finder.drop_node(half);
                } else if !finder.nodes.contains(&axis.half(half).origin) {
                    finder.gap.rim.push(half);
                }
            }
        }
        finder.gap.cells.sort_unstable();
        finder.gap.rim.sort_unstable_by_key(|&half| (axis.half(half).origin, half));
        finder.gap
    }
}
