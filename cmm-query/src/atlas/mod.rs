//! What searches and casts read, derived once from a map. None of it depends on a radius.

mod corners;
mod features;
mod sight;
mod walls;

use std::sync::OnceLock;

use cmm_map::CorridorMap;
use cmm_map::internal::{HalfId, NodeRole};
use glam::DVec2;

pub use corners::{Corner, Corners, angle_of};
pub use features::{BoxTree, Features, crosses};
pub use sight::{Look, Portals, Twigs};
pub use walls::WallGrid;

use crate::sampler::PointSampler;

/// Stands for no index.
pub const NONE: u32 = u32::MAX;

pub struct Atlas {
    pub map: CorridorMap,
    pub walls: WallGrid,
    pub corners: Corners,
    pub portals: Portals,
    pub features: Features,
    /// For each cell of a twig, the node of the core that its tree hangs from.
    pub trees: Vec<u32>,
    sampler: OnceLock<PointSampler>,
}

impl Atlas {
    pub fn new(map: &CorridorMap) -> Self {
        let mut trees = vec![NONE; map.axis().cell_count() as usize];
        for cell in map.skeleton().core.len()..trees.len() {
            let base = map.axis().half(HalfId::along(cell as u32).twin()).origin;
            trees[cell] = match map.skeleton().roles[base as usize] {
                NodeRole::Twig { cell } => trees[cell as usize],
                _ => base,
            };
        }
        let corners = Corners::new(map, &trees);
        let portals = Portals::new(map, &corners, &trees);
        let (walls, features) = (WallGrid::new(map), Features::new(map));
        Self { map: map.clone(), walls, corners, portals, features, trees, sampler: OnceLock::new() }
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
#[derive(Clone, Copy, Debug, PartialEq)]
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
