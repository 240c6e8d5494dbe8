//! A map's ground for programs that know only polygons.

use cmm_map::{CorridorMap, WalkablePolygon};
use glam::DVec2;

use crate::bake::bake;
use crate::level::{FillRule, Level, Role};

/// The walkable polygons. On a flat map, each wall of zero width is cut out as a slit a few grid steps wide, as it
/// would otherwise be walked through.
pub fn polygons_with_slits(map: &CorridorMap) -> Vec<WalkablePolygon> {
    let outline = map.outline();
    if outline.thin_walls.is_empty() || !map.layers().is_empty() {
        return outline.polygons;
    }
    let (mut level, half_width) = (Level::new(), 2.0 * map.summary().grid_step);
    for polygon in &outline.polygons {
        let rings = [&polygon.exterior].into_iter().chain(&polygon.holes);
        level.add_rings(Role::Walkable, FillRule::NonZero, rings.map(|ring| ring.iter().map(DVec2::to_array)));
    }
    for &[a, b] in &outline.thin_walls {
        let along = (b - a).normalize() * half_width;
        let (a, b, aside) = (a - along, b + along, along.perp());
        level.add_ring(Role::Obstacle, [a - aside, b - aside, b + aside, a + aside].map(<[f64; 2]>::from));
    }
    bake(&level).map_or(outline.polygons, |map| map.outline().polygons)
}
