//! Where to make for in an area.

use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::nearest_fit;
use glam::DVec2;

use crate::api::goal::{distance_outside, nearest_on_ring};

/// A point of an area at which a disc fits, near to `from`.
pub fn point_in(
    map: &CorridorMap,
    (ring, height): (&[DVec2], Option<f64>),
    from: DVec2,
    radius: f64,
) -> Option<Location> {
    const SIDE: u32 = 12;
    let fits = |point: DVec2| {
        nearest_fit(map, Position::new(point, height), radius, 2.0 * radius, None)
            .filter(|place| distance_outside(ring, place.point()) == 0.0)
    };
    let nearer = |a: &DVec2, b: &DVec2| a.distance_squared(from).total_cmp(&b.distance_squared(from));
    let on_edge = nearest_on_ring(ring, from)?;
    let [min, max] = ring.iter().fold([on_edge; 2], |[min, max], &at| [min.min(at), max.max(at)]);
    let just_inside = if distance_outside(ring, from) == 0.0 {
        from
    } else {
        on_edge + (on_edge - from).normalize_or_zero() * radius
    };
    let lattice = (0..SIDE * SIDE).map(|index| {
        min + (max - min) * (DVec2::new((index % SIDE).into(), (index / SIDE).into()) + 0.5) / f64::from(SIDE)
    });
    let first_choices = [just_inside, on_edge.move_towards(min.midpoint(max), 2.0 * radius)];
    first_choices
        .into_iter()
        .find_map(fits)
        .or_else(|| lattice.filter_map(fits).min_by(|a, b| nearer(&a.point(), &b.point())))
}
