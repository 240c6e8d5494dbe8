//! The places to try for a goal that cannot be reached.

use cmm_map::{Location, Position};
use cmm_query::internal::{Delays, nearest_fit};
use cmm_query::{Planner, Query};

/// The nearest to a goal at which a disc fits, and that only barriers could keep it from walking to from `origin`.
pub fn within_walls(planner: &Planner, goal: Position, origin: &Location, radius: f64) -> Option<Location> {
    nearest_fit(planner.map(), goal, radius, f64::INFINITY, Some(origin))
}

/// The closed door that cuts a goal off, or else the nearest to it that a search under a query gets to.
pub fn reached(planner: &mut Planner, [start, goal]: [&Location; 2], query: &Query, radius: f64) -> Option<Location> {
    let (ends, query) = ([start, goal].map(|end| planner.map().position_of(end)), &planner.barriers_of(query));
    let fit = |planner: &Planner, place: Position| nearest_fit(planner.map(), place, radius, radius, None);
    // That spares a search of everywhere, and is where the agent should wait.
    let at_door = planner.before_closed_door([*start, *goal], query).and_then(|place| fit(planner, place));
    if let Some(at_door) =
        at_door.filter(|&end| planner.sketch([*start, end], query.clone(), Delays::default(), None).is_some())
    {
        return Some(at_door);
    }
    let end = planner.rough_partial_end(ends, query)?;
    let end = fit(planner, end)?;
    Some(approach(planner, end, ends[1], query, radius))
}

/// Straight towards a goal, until a radius before what bars the way.
fn approach(planner: &Planner, from: Location, goal: Position, query: &Query, radius: f64) -> Location {
    const HALVINGS: u32 = 12;
    let (start, (way, distance)) = ((from.point(), from.half()), (*goal - from.point()).normalize_and_length());
    let is_open = |length: f64| {
        planner.is_free(start, start.0 + way * length, radius)
            && planner.rate_along(start, start.0 + way * (length + radius), query.clone()).is_finite()
    };
    let (mut open, mut shut) = (0.0, distance);
    for _ in 0..HALVINGS {
        let middle = f64::midpoint(open, shut);
        *(if is_open(middle) { &mut open } else { &mut shut }) = middle;
    }
    planner.map().locate_near(start.1, start.0 + way * open).unwrap_or(from)
}
