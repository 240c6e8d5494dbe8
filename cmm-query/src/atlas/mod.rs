//! What searches and casts read, derived from a map and repaired when that is edited. None of it depends on a radius.

mod beam;
mod corners;
mod features;
mod portals;
mod repair;
mod sight;
mod trees;
mod walls;

use std::sync::{Arc, OnceLock};

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
pub use cmm_map::internal::NONE;
use glam::DVec2;

pub use corners::{Corner, Corners, angle_of};
pub use features::{Border, BoxTree, Features, crosses};
use portals::{Portals, Sources};
pub use repair::{Aftermath, Scene};
pub use sight::{Cone, Look, Twigs};
use trees::Trees;
pub use walls::{WallGrid, is_blocked_by};

use crate::sampler::PointSampler;

/// What paths are made with. A corridor keeps this much of an atlas, so an edit need not copy the rest.
#[derive(Clone)]
pub struct Basis {
    pub map: CorridorMap,
    pub walls: Arc<WallGrid>,
    pub features: Arc<Features>,
}

#[derive(Clone)]
pub struct Atlas {
    pub basis: Basis,
    pub corners: Corners,
    pub portals: Portals,
    pub trees: Trees,
    sampler: Arc<OnceLock<PointSampler>>,
    /// Grids that corridors held at an edit, each with the generation of its map. The oldest is first.
    lent_walls: Vec<(u64, Arc<WallGrid>)>,
}

impl std::ops::Deref for Atlas {
    type Target = Basis;

    fn deref(&self) -> &Basis {
        &self.basis
    }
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
        let basis = Basis { map: map.clone(), walls: walls.into(), features: Features::new(map, &[]).into() };
        Self { basis, corners, portals, trees, sampler: Arc::default(), lent_walls: Vec::new() }
    }

    pub fn sampler(&self) -> &PointSampler {
        self.sampler.get_or_init(|| PointSampler::new(&self.map))
    }
}

impl Basis {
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
