//! What searches and casts read, derived from a map and repaired when that is edited. None of it depends on a radius.

mod beam;
mod corners;
mod features;
mod pool;
mod portals;
mod sight;
mod trees;
mod walls;

use std::sync::{Arc, OnceLock};

use cmm_map::CorridorMap;
pub use cmm_map::internal::NONE;
use cmm_map::internal::{Axis, Edit, HalfId};
use glam::DVec2;

pub use beam::{Disc, Headings};
pub use corners::{Alteration, Corner, Corners, angle_of};
pub use features::{BoxTree, Features, crosses};
pub use pool::lengthen;
use portals::{Portals, Sources};
pub use sight::{Look, Twigs};
use trees::Trees;
pub use walls::WallGrid;

use crate::sampler::PointSampler;

#[derive(Clone)]
pub struct Atlas {
    pub map: CorridorMap,
    pub walls: WallGrid,
    pub corners: Corners,
    pub portals: Portals,
    pub features: Arc<Features>,
    pub trees: Trees,
    sampler: Arc<OnceLock<PointSampler>>,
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
    pub fn new(map: &CorridorMap) -> Self {
        let (axis, walls, mut trees) = (map.axis(), WallGrid::new(map), Trees::default());
        let mut ways = vec![HalfId(NONE); axis.nodes.len()];
        axis.cell_ids().flat_map(HalfId::both).for_each(|half| ways[axis.half(half).origin as usize] = half);
        ways.retain(|way| way.0 != NONE);
        trees.repair(axis, ways);
        let corners = Corners::new(axis, walls.wall_count(), &trees);
        let portals = Portals::new(Sources { axis, corners: &corners, trees: &trees });
        let features = Arc::new(Features::new(map));
        Self { map: map.clone(), walls, corners, portals, features, trees, sampler: Arc::default() }
    }

    /// Goes on to the map that some patches have made of its own.
    pub fn repair(&mut self, map: &CorridorMap, edits: &[Arc<Edit>]) -> Vec<Alteration> {
        let (old, axis) = (std::mem::replace(&mut self.map, map.clone()), map.axis());
        self.sampler = Arc::default();
        match edits
            .iter()
            .map(|edit| Some((&edit.rewritten.walls, edit.rewritten.buckets.as_ref()?)))
            .collect::<Option<Vec<_>>>()
        {
            Some(patches) => patches.into_iter().for_each(|(walls, spans)| self.walls.repair(map, walls, spans)),
            None => self.walls = WallGrid::new(map),
        }
        let mut cells = Vec::from_iter(edits.iter().flat_map(|edit| &edit.rewritten.cells).copied());
        cells.extend(self.trees.repair(axis, nodes_of(axis, &cells)));
        cells.sort_unstable();
        cells.dedup();
        let alterations = self.corners.repair([old.axis(), axis], &cells, &self.trees);
        self.portals.repair(
            Sources { axis, corners: &self.corners, trees: &self.trees },
            &cells,
            &nodes_of(axis, &cells),
        );
        alterations
    }

    /// Whether a disc that fits at the first point gets straight to the second. Each comes with a
    /// half that it is in or near, which tells its floor.
    #[inline]
    pub fn is_clear(&self, ends: [(DVec2, HalfId); 2], radius: f64) -> bool {
        match self.map.floors() {
            None => self.walls.is_clear(ends[0].0, ends[1].0, radius),
            Some(floors) => self.walls.is_clear_on(
                floors,
                ends.map(|(point, half)| (point, self.map.layer_at(half, point))),
                radius,
            ),
        }
    }

    pub fn sampler(&self) -> &PointSampler {
        self.sampler.get_or_init(|| PointSampler::new(&self.map))
    }
}

/// A character's radius, as the geometry uses it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Girth {
    /// How far a path keeps from a corner. It is a hair under the radius, so that a gap of exactly
    /// the diameter is open, and never 0, so that no line passes exactly through a wall's end.
    pub bend: f64,
    /// A line is blocked by a wall nearer than this.
    pub solid: f64,
    /// The least clearance that the axis must have.
    pub needed: f64,
}

impl Girth {
    pub fn new(map: &CorridorMap, radius: f64) -> Self {
        let tolerance = map.tolerance();
        let bend = (radius - 2.0 * tolerance).max(3.0 * tolerance);
        Self { bend, solid: bend - tolerance, needed: bend + tolerance }
    }
}
