//! Why a call on a crowd was refused.

use std::ops::RangeInclusive;

use cmm_query::QueryError;
use glam::DVec2;

use crate::api::ids::{AgentId, FlightId, GroupId};

/// Why a call on a crowd was refused. The crowd's agents are as they were before it.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum CrowdError {
    /// A number is out of its range, or not a number.
    #[error("the {name} must be from {} to {}, not {value}", range.start(), range.end())]
    #[non_exhaustive]
    OutOfRange {
        /// What the number stands for.
        name: &'static str,
        /// What was given.
        value: f64,
        /// What is allowed.
        range: RangeInclusive<f64>,
    },
    /// The agent does not fit at its place or its goal, or cannot get from one to the other.
    #[error(transparent)]
    Query(#[from] QueryError),
    /// The agent was removed.
    #[error("agent {} is not in this crowd", .0.index())]
    NoSuchAgent(AgentId),
    /// The group was disbanded, or its last member left.
    #[error("group {} is not in this crowd", .0.index())]
    NoSuchGroup(GroupId),
    /// The agent is a member of a group, so it can neither join another nor have a goal of its own.
    #[error("agent {} is already in a group", .0.index())]
    InAGroup(AgentId),
    /// A coherent group's members cannot walk within its limits.
    #[error(
        "the group's limits are too small: these members need a width of at least {least_width} and an area of at least {least_area}"
    )]
    #[non_exhaustive]
    TightLimits {
        /// In metres.
        least_width: f64,
        /// In square metres.
        least_area: f64,
    },
    /// The flight has been removed, or is of another crowd.
    #[error("there is no such flight in this crowd")]
    NoSuchFlight(FlightId),
    /// Something else about a group or a flight makes no sense.
    #[error("the group is refused: {0}")]
    BadGroup(&'static str),
    /// A goal has no point or area, or only areas in which the agent does not fit.
    #[error("the goal has no place at which the agent fits")]
    EmptyGoal,
    /// The map was not edited from the crowd's.
    #[error("the map is not an edit of the crowd's own")]
    OtherMap,
    /// The profile is another crowd's.
    #[error("the profile is not one of this crowd's")]
    NoSuchProfile,
    /// The crowd's map has no door of that name.
    #[error("the crowd's map has no such door")]
    NoSuchDoor,
    /// The crowd's map has never had an area or a link with that tag.
    #[error("the crowd's map has no such tag")]
    NoSuchTag,
    /// The agent would not fit at its place.
    #[error("a radius of {radius} does not fit at {},{}, which is {clearance:.4} from a wall", at.x, at.y)]
    #[non_exhaustive]
    DoesNotFit {
        /// The agent's.
        radius: f64,
        /// The place.
        at: DVec2,
        /// Its distance to the nearest wall: 0 if it is inside one, or off the map.
        clearance: f64,
    },
    /// The agent is not waiting at an off-map link.
    #[error("agent {} is not at a link", .0.index())]
    NotAtLink(AgentId),
    /// A snapshot is damaged, or does not belong to this crowd's map.
    #[error("the snapshot cannot be restored: {0}")]
    BadSnapshot(String),
    /// The map cannot hold that many agents apart from each other.
    #[error("there is no room for {wanted} agents of radius {radius}: at most about {room} fit when placed at random")]
    #[non_exhaustive]
    NoRoom {
        /// How many were asked for.
        wanted: usize,
        /// Their radius.
        radius: f64,
        /// An estimate of how many would fit.
        room: usize,
    },
    /// The system refused to start the threads.
    #[error("could not start the threads: {0}")]
    Threads(String),
}

pub(crate) fn in_range(name: &'static str, value: f64, range: RangeInclusive<f64>) -> Result<f64, CrowdError> {
    if range.contains(&value) { Ok(value) } else { Err(CrowdError::OutOfRange { name, value, range }) }
}
