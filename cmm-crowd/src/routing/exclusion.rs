//! The way off excluded ground.

use cmm_map::Location;
use cmm_query::{Planner, Query};
use glam::DVec2;

use super::doors::ClosedDoors;

/// In metres: the rings on which it looks.
const DISTANCES: [f64; 14] = [0.5, 1.0, 1.5, 2.0, 3.0, 4.0, 6.0, 8.0, 12.0, 16.0, 24.0, 32.0, 48.0, 64.0];
const DIRECTIONS: u32 = 16;

/// About the nearest place that a disc may be on and can walk straight to. None if it may be where it is.
pub fn nearest_allowed(
    planner: &Planner,
    doors: &ClosedDoors,
    start: &Location,
    radius: f64,
    query: &Query,
) -> Option<Location> {
    let from = (start.point(), start.half());
    planner.is_excluded(from, from.0, query).then_some(())?;
    let is_allowed =
        |point: DVec2, way: DVec2| planner.rate_along((point, from.1), point + way, query.clone()).is_finite();
    let ways = (0..DIRECTIONS).map(|turn| {
        let (sine, cosine) = libm::sincos(std::f64::consts::TAU * f64::from(turn) / f64::from(DIRECTIONS));
        DVec2::new(cosine, sine)
    });
    let rays = DISTANCES.into_iter().flat_map(|distance| ways.clone().map(move |way| (from.0 + way * distance, way)));
    rays.filter(|&(to, way)| is_allowed(to, -way * radius.min(0.4)))
        .filter(|&(to, _)| planner.is_free(from, to, 0.9 * radius) && !doors.bar([from.0, to], planner, from))
        .filter_map(|(to, _)| planner.map().locate_near(from.1, to))
        .find(|place| place.clearance() >= planner.map().clearance_needed(radius))
}
