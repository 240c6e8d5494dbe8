//! Where a search really starts and ends.

use cmm_map::{CorridorMap, Location, Position};
use glam::DVec2;

use crate::atlas::{Basis, Girth};
use crate::error::{Endpoint, QueryError};
use crate::fit::{nearest_fit, nearest_fit_in_sight};
use crate::query::Query;

/// What a path tells of its query, beside its points.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Outcome {
    /// The start and the goal, after any snapping.
    pub points: [DVec2; 2],
    /// How far each was snapped.
    pub moved: [f64; 2],
    pub is_partial: bool,
    pub cost: f64,
}

/// A start or a goal at which the disc fits.
#[derive(Clone, Copy)]
pub struct End {
    point: DVec2,
    moved: f64,
    /// The point or, if that is on a wall, a hair away from it.
    pub place: Location,
}

#[derive(Clone, Copy)]
pub struct Ends {
    pub start: Location,
    pub goal: Location,
    pub outcome: Outcome,
}

pub fn check_finite(position: Position, end: Endpoint) -> Result<(), QueryError> {
    if position.is_finite() { Ok(()) } else { Err(QueryError::NotFinite(end)) }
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

/// Says, without a search, whether a disc that fits at both ends can get from one to the other.
pub fn check_way(map: &CorridorMap, start: &Location, goal: &Location, radius: f64) -> Result<(), QueryError> {
    let [from, to] = [start, goal].map(|end| map.axis().cell(end.half()).wider_node());
    let widest = map.regions().widest_between(from, to).ok_or(QueryError::Unreachable)?;
    if widest < map.clearance_needed(radius) { Err(QueryError::TooWide { widest, radius }) } else { Ok(()) }
}

/// Where a disc takes a link, by the edge that stands for it. A ladder stands against its wall, so
/// its ends are moved out to where the disc fits.
pub fn link_end(map: &CorridorMap, edge: u32, girth: Girth) -> Option<Location> {
    nearest_fit(
        map,
        map.links()[edge as usize / 2].positions()[edge as usize & 1],
        girth.needed,
        2.0 * girth.needed,
        None,
    )
}

impl End {
    pub fn settle(basis: &Basis, position: Position, query: &Query, end: Endpoint) -> Result<Self, QueryError> {
        let map = &basis.map;
        match locate_disc(map, position, query.radius, end) {
            Ok(place) => Ok(Self::at(map, place, query.radius, 0.0)),
            Err(error @ QueryError::NotFinite(_)) => Err(error),
            Err(error) => {
                let place = nearest_fit_in_sight(basis, position, query.radius, query.snap).ok_or(error)?;
                Ok(Self::at(map, place, query.radius, place.point().distance(position.xy())))
            }
        }
    }

    fn at(map: &CorridorMap, place: Location, radius: f64, moved: f64) -> Self {
        let (girth, point) = (Girth::new(map, radius), place.point());
        if place.clearance() >= girth.bend {
            return Self { point, moved, place };
        }
        // Out along the spoke or, in the tip of a wedge, along the axis.
        let cell = map.axis().cell(place.half());
        let off_wall = match cell.disc(cell.retract(point)).clearance >= girth.needed {
            true => place.nearest_wall() + place.wall_normal() * girth.needed,
            false => cell.point(cell.where_clearance_is(girth.needed)),
        };
        Self { point, moved, place: map.locate_near(place.half(), off_wall).unwrap_or(place) }
    }
}

impl Ends {
    pub fn new(start: End, goal: End) -> Self {
        let outcome =
            Outcome { points: [start.point, goal.point], moved: [start.moved, goal.moved], ..Outcome::default() };
        Self { start: start.place, goal: goal.place, outcome }
    }

    /// Whether the goal may be reachable. With links on the map, only a search can tell.
    pub fn check(&self, map: &CorridorMap, radius: f64) -> Result<(), QueryError> {
        if map.links().is_empty() { check_way(map, &self.start, &self.goal, radius) } else { Ok(()) }
    }

    /// Says nothing of whether there is a way between them.
    pub fn unchecked(basis: &Basis, start: Position, goal: Position, query: &Query) -> Result<Self, QueryError> {
        Ok(Self::new(
            End::settle(basis, start, query, Endpoint::Start)?,
            End::settle(basis, goal, query, Endpoint::Goal)?,
        ))
    }

    pub fn settle(basis: &Basis, start: Position, goal: Position, query: &Query) -> Result<Self, QueryError> {
        let map = &basis.map;
        // A malformed goal outranks a start that is merely in a wall.
        check_finite(start, Endpoint::Start).and(check_finite(goal, Endpoint::Goal))?;
        let start = End::settle(basis, start, query, Endpoint::Start)?;
        let whole = End::settle(basis, goal, query, Endpoint::Goal).map(|goal| Self::new(start, goal));
        whole.and_then(|ends| ends.check(map, query.radius).map(|()| ends)).or_else(|error| {
            let nearest = || nearest_fit(map, goal, query.radius, f64::INFINITY, Some(&start.place));
            let place = query.is_partial.then(nearest).ok_or(error)?.unwrap_or(start.place);
            let mut ends = Self::new(start, End::at(map, place, query.radius, 0.0));
            ends.outcome.is_partial = true;
            Ok(ends)
        })
    }
}
