//! What a path is asked to be.

use std::sync::Arc;

use cmm_map::internal::NameId;
use cmm_map::{CorridorMap, DoorId, Tag};

use crate::atlas::Features;
use crate::error::QueryError;
use crate::influence::InfluenceMap;
use crate::rules::{Obstructions, Rules};

/// How hard a search tries.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Route {
    /// Nearly always the shortest, and never more than 7% longer.
    #[default]
    Fast,
    /// The true shortest path.
    Optimal,
}

/// The character, and what it asks of a path. A bare radius will do wherever a query is taken.
/// Build one for each kind of character and reuse it: a clone allocates nothing.
#[derive(Clone, Debug, Default)]
pub struct Query {
    pub(crate) radius: f64,
    pub(crate) route: Route,
    pub(crate) clearance: f64,
    pub(crate) snap: f64,
    pub(crate) is_partial: bool,
    pub(crate) rules: Option<Arc<Rules>>,
}

impl From<f64> for Query {
    fn from(radius: f64) -> Self {
        Self::new(radius)
    }
}

impl From<&Query> for Query {
    fn from(query: &Query) -> Self {
        query.clone()
    }
}

pub(crate) fn check_distance(name: &'static str, value: f64) -> Result<(), QueryError> {
    if value.is_finite() && value >= 0.0 { Ok(()) } else { Err(QueryError::BadDistance { name, value }) }
}

pub(crate) fn check_radius(radius: f64) -> Result<(), QueryError> {
    check_distance("radius", radius).map_err(|_| QueryError::BadRadius(radius))
}

impl Query {
    /// For a character of this radius.
    pub fn new(radius: f64) -> Self {
        Self { radius, ..Self::default() }
    }

    /// The same for another radius.
    #[must_use]
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// Sets how hard the search tries.
    #[must_use]
    pub fn route(self, route: Route) -> Self {
        Self { route, ..self }
    }

    /// Keeps this much more than the radius from the walls, wherever there is room.
    #[must_use]
    pub fn clearance(self, clearance: f64) -> Self {
        Self { clearance, ..self }
    }

    /// Moves a start or goal that is in or too near a wall to the nearest valid point, if there is
    /// one within `distance`.
    #[must_use]
    pub fn snap(self, distance: f64) -> Self {
        Self { snap: distance, ..self }
    }

    /// Accepts a path to the nearest reachable point when the goal is cut off.
    #[must_use]
    pub fn partial(self) -> Self {
        Self { is_partial: true, ..self }
    }

    /// Multiplies the cost of the areas and links that have a tag. It is 1 otherwise.
    #[must_use]
    pub fn cost(mut self, tag: Tag, factor: f64) -> Self {
        let costs = &mut self.rules_mut().costs;
        costs.retain(|entry| entry.0 != tag);
        costs.push((tag, factor));
        self
    }

    /// Keeps the character's centre off the areas that have a tag, and off such links.
    #[must_use]
    pub fn exclude(self, tag: Tag) -> Self {
        self.cost(tag, f64::INFINITY)
    }

    /// Opens or closes a door, whichever way the level has it.
    #[must_use]
    pub fn door(mut self, door: DoorId, is_open: bool) -> Self {
        self.set_door(door, is_open);
        self
    }

    /// [`door`](Self::door), on a query that is kept.
    pub fn set_door(&mut self, door: DoorId, is_open: bool) {
        let doors = &mut self.rules_mut().doors;
        doors.retain(|entry| entry.0 != door);
        doors.insert(doors.partition_point(|entry| entry.0.0.index < door.0.index), (door, is_open));
    }

    /// Multiplies the cost of the ground by 1 − `weight` × its influence, but by no less than 0.1.
    #[must_use]
    pub fn influence(mut self, map: &InfluenceMap, weight: f64) -> Self {
        self.rules_mut().influence = Some((map.clone(), weight));
        self
    }

    fn rules_mut(&mut self) -> &mut Rules {
        Arc::make_mut(self.rules.get_or_insert_default())
    }

    #[doc(hidden)]
    pub fn influence_map(&self) -> Option<&(InfluenceMap, f64)> {
        self.rules.as_ref()?.influence.as_ref()
    }

    #[doc(hidden)]
    pub fn excludes_any(&self) -> bool {
        self.rules.iter().flat_map(|rules| &rules.costs).any(|entry| entry.1.is_infinite())
    }

    /// Sets a door, unless the query has its own setting for that.
    #[doc(hidden)]
    pub fn default_door(&mut self, door: DoorId, is_open: bool) {
        if self.rules.iter().flat_map(|rules| &rules.doors).all(|entry| entry.0 != door) {
            self.set_door(door, is_open);
        }
    }

    #[doc(hidden)]
    #[must_use]
    pub fn obstructed_by(mut self, obstructions: &Obstructions, map: &CorridorMap) -> Self {
        self.rules_mut().obstructions = Some(obstructions.clone());
        self.exclude(Tag(NameId { map: map.identity(), index: Features::OBSTRUCTION }))
    }

    #[doc(hidden)]
    pub fn check(&self, map: &CorridorMap) -> Result<(), QueryError> {
        check_radius(self.radius)?;
        check_distance("clearance", self.clearance)?;
        check_distance("snap distance", self.snap)?;
        self.rules.as_ref().map_or(Ok(()), |rules| rules.check(map))
    }
}
