//! Where agents go who have no place to go to.

use cmm_map::internal::{Axis, HalfId};
use cmm_map::{CorridorMap, Location};
use cmm_query::Planner;
use cmm_query::internal::check_way;
use glam::DVec2;
use rand::Rng;

use super::doors::ClosedDoors;

/// In metres. The way to a point further on could be shorter than the one that was picked.
const LENGTH: f64 = 15.0;

/// A uniformly random place at which a disc fits, and which it can most likely walk to.
pub fn random_place(
    planner: &Planner,
    start: &Location,
    radius: f64,
    is_sure: bool,
    random: &mut impl Rng,
) -> Location {
    const THROWS: usize = 200;
    let map = planner.map();
    // Throwing points at the map needs no table, which an edit would outdate.
    let throws = if is_sure || map.floors().is_some() { 0 } else { THROWS };
    let [min, max] = map.bounds();
    (0..throws)
        .filter_map(|_| map.locate(min + (max - min) * DVec2::new(random.random(), random.random())))
        .find(|place| place.clearance() >= map.clearance_needed(radius))
        .unwrap_or_else(|| planner.sampler().reachable_from(start, radius, &mut || random.random()))
}

/// Whether a search for a way is worth making. On an edited map, telling would take longer than the search.
pub fn may_reach(map: &CorridorMap, [start, goal]: [&Location; 2], radius: f64) -> bool {
    map.is_patched() || !map.links().is_empty() || check_way(map, start, goal, radius).is_ok()
}

/// Whether the walls reach further than `depth` along a half and beyond it, as they do not in a room's corner.
fn is_deeper(axis: &Axis, half: HalfId, depth: f64) -> bool {
    let cell = axis.cell(half);
    // The last term ends the search round a ring of tiny cells.
    let rest = depth - cell.length() - 0.01 * cell.from.clearance;
    cell.to.clearance > rest || axis.ways_on(half).any(|way| is_deeper(axis, way, rest))
}

/// Picks a way at each junction, from the `end` of the last walk if the agent is there. Returns the last half.
pub fn wander(
    (planner, doors): (&Planner, &ClosedDoors),
    start: &Location,
    end: Option<HalfId>,
    radius: f64,
    random: &mut impl Rng,
) -> HalfId {
    let (axis, needed) = (planner.map().axis(), planner.map().clearance_needed(radius));
    let is_at_end = |half: &HalfId| {
        axis.is_live(half.cell()) && axis.cell(*half).to.point.distance(start.point()) < 2.0 * (radius + 1.0)
    };
    let is_open = |&way: &HalfId| {
        let cell = axis.cell(way);
        cell.to.clearance >= needed
            && !doors.bar([cell.from.point, cell.to.point], planner, (cell.from.point, way))
            && is_deeper(axis, way, 2.0 * cell.from.clearance)
    };
    let ways_on = |half: HalfId| axis.ways_on(half).filter(is_open);
    let own = axis.cell(start.half());
    let mut half = match end.filter(is_at_end) {
        Some(end) if ways_on(end).next().is_none() => end.twin(),
        Some(end) => end,
        None if own.to.clearance >= own.from.clearance => start.half(),
        None => start.half().twin(),
    };
    let mut length = 0.0;
    while length < LENGTH
        && let Some(way) = ways_on(half).nth(random.random_range(0..ways_on(half).count().max(1)))
    {
        (half, length) = (way, length + axis.cell(way).length() + 0.01);
    }
    half
}
