//! Those who get one order in one place share a search under costs, which is too dear to make for each.

use cmm_query::Planner;
use glam::DVec2;

use super::finder::{Network, Plan};
use crate::api::goal::{Stage, Target};
use crate::store::columns::Columns;
use crate::store::neighbours::NeighbourGrid;
use crate::store::roster::{Activity, Need, Roster};
use crate::store::route::{Ending, origin};

/// Companions are within so many metres, and this share of the distance to go. Another way may be shorter for them by
/// twice as much.
const RANGE: (f64, f64) = (20.0, 0.06);
/// One whom so many shared routes have not suited gets its own.
const MOST_REFUSALS: u8 = 3;
/// A companion joins the route at one of its first so many corners...
const JOINING_CORNERS: usize = 8;
/// ...over ground that costs at most so many times as much as that on which the route starts.
const DEAREST: f64 = 1.03;

/// Takes the companions of one whose turn it is out of their queue, and visits their slots.
pub fn gather(roster: &mut Roster, columns: &Columns, grid: &NeighbourGrid, leader: u32, mut visit: impl FnMut(u32)) {
    let own = &roster.slots[leader as usize];
    // Of several targets, the nearest may be another for each.
    let (Some(index), Some(profile), Some(Stage::Reach(targets))) = (roster.index(leader), own.profile, own.stage())
    else {
        return;
    };
    let [target @ (Target::Point(_) | Target::Area(..) | Target::Near(_))] = &targets[..] else { return };
    let range = RANGE.0.min(RANGE.1 * target.distance_from(columns.positions[index]));
    let (place, radius, itinerary) = (columns.positions[index], columns.bodies[index].radius, own.itinerary.clone());
    for other in grid.within(place, range as f32).flatten() {
        let (body, is_near) = (&columns.bodies[other], columns.positions[other].distance(place) < range);
        let slot = &mut roster.slots[body.slot as usize];
        let is_alike = slot.need == Some(Need::Order) && slot.profile == Some(profile) && body.radius == radius;
        let has_order = matches!(slot.activity, Activity::Waiting | Activity::Walking);
        if is_near && is_alike && has_order && slot.route.refusals < MOST_REFUSALS && slot.stage() == itinerary.stage()
        {
            slot.need = None;
            visit(body.slot);
        }
    }
}

/// The leader's plan from the furthest corner that a companion can walk straight to, if there is one.
pub fn adapt(planner: &Planner, network: &Network, plan: &Plan, slots: [u32; 2]) -> Option<Plan> {
    let Network { map, columns, roster, doors, blockade, .. } = *network;
    let doors = doors.of(roster.slots[slots[1] as usize].profile);
    let [leader, companion] = [roster.index(slots[0])?, roster.index(slots[1])?];
    let [from, to] = [leader, companion].map(|index| columns.position(map, index));
    (from.rise_to(to) < 0.5).then_some(())?;
    let (query, radius) = (network.query_of(slots[1], companion), columns.bodies[companion].radius);
    let waypoint = |corner: usize, here: DVec2| {
        let Some(corner) = plan.corners.get(corner) else { return *plan.destination };
        let point = corner.point(origin(map));
        point - (point - here).normalize_or_zero().perp() * f64::from(corner.lengths(radius)[0])
    };
    let rate = |index: usize, corner: usize| {
        let (start, end) =
            ((columns.positions[index], columns.walls[index].half), waypoint(corner, columns.positions[index]));
        let is_free = planner.is_free(start, end, (0.7 * radius).into()) && !doors.bar([start.0, end], planner, start);
        let line = [start.0, end].map(|point| map.position_at(start.1, point));
        let is_free = is_free && blockade.first_on(line, network.passer(index)).is_none();
        is_free.then(|| planner.rate_along(start, end, query.clone()))
    };
    let dearest = DEAREST * rate(leader, 0).filter(|rate| rate.is_finite())?;
    let waypoints = plan.corners.len() + usize::from(plan.ending == Ending::Goal);
    let suits = |&corner: &usize| rate(companion, corner).is_some_and(|rate| rate <= dearest);
    let first = (0..waypoints.min(JOINING_CORNERS)).rev().find(suits)?;
    Some(Plan { corners: plan.corners[first..].into(), ..*plan })
}
