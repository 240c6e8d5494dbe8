//! The entry point for queries.

use cmm_map::{CorridorMap, Location, Position};

use crate::corridor::Corridor;
use crate::error::{Endpoint, QueryError};
use crate::route::{Route, Router};

/// Answers queries on one map. It owns the memory that a search needs, so keep one for each
/// thread and reuse it.
pub struct Planner {
    map: CorridorMap,
    router: Router,
}

impl Planner {
    /// A planner for `map`.
    pub fn new(map: &CorridorMap) -> Self {
        Self { map: map.clone(), router: Router::new(map, 0.0) }
    }

    /// The corridor that takes a disc of `radius` from `start` to `goal` by the shortest way along
    /// the axis. It is found whenever the disc can get there at all.
    pub fn corridor(
        &mut self,
        start: impl Into<Position>,
        goal: impl Into<Position>,
        radius: f64,
    ) -> Result<Corridor, QueryError> {
        let (start, goal) = (start.into(), goal.into());
        check_radius(radius)?;
        // A malformed goal outranks a start that is merely in a wall.
        check_finite(start, Endpoint::Start).and(check_finite(goal, Endpoint::Goal))?;
        let start = locate_disc(&self.map, start, radius, Endpoint::Start)?;
        let goal = locate_disc(&self.map, goal, radius, Endpoint::Goal)?;
        let mut route = Route::default();
        self.router.route(&start, &goal, radius, &mut route)?;
        Ok(Corridor { map: self.map.clone(), route, start, goal, radius })
    }
}

fn check_radius(radius: f64) -> Result<(), QueryError> {
    if radius.is_finite() && radius >= 0.0 { Ok(()) } else { Err(QueryError::BadRadius(radius)) }
}

fn check_finite(position: Position, end: Endpoint) -> Result<(), QueryError> {
    if position.xy().is_finite() { Ok(()) } else { Err(QueryError::NotFinite(end)) }
}

/// Locates a point at which a disc of `radius` must fit.
pub fn locate_disc(map: &CorridorMap, position: Position, radius: f64, end: Endpoint) -> Result<Location, QueryError> {
    check_finite(position, end)?;
    let location = map.locate(position).ok_or(QueryError::Outside { end, at: position.xy() })?;
    if location.clearance() < map.clearance_needed(radius) {
        return Err(QueryError::TooNearWall { end, clearance: location.clearance(), radius });
    }
    Ok(location)
}
