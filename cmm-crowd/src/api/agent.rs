//! What callers say about an agent, and hear back.

use cmm_map::Position;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::api::goal::Goal;
use crate::api::ids::{AgentId, GroupId};

/// A handle to the costs, exclusions and influence that some agents of one crowd plan by.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Profile(pub(crate) u16);

impl Profile {
    /// Profiles are numbered from 0 as they are added.
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The handle that has an [`index`](Self::index). A crowd refuses one that it has no profile for.
    pub fn from_index(index: u16) -> Self {
        Self(index)
    }
}

/// An agent to be added. Without a goal it stands, steps aside for others, and returns to its place.
#[derive(Clone, Debug, PartialEq)]
#[must_use]
pub struct Agent {
    pub(crate) position: Position,
    pub(crate) radius: f64,
    pub(crate) speed: Option<f64>,
    pub(crate) acceleration: f64,
    pub(crate) lane: f64,
    pub(crate) variation: Option<f64>,
    pub(crate) priority: f64,
    pub(crate) boldness: f64,
    pub(crate) urgency: f64,
    pub(crate) profile: Option<Profile>,
    pub(crate) goal: Goal,
}

impl Agent {
    /// An agent at a place where it fits.
    pub fn at(position: impl Into<Position>) -> Self {
        let (position, goal) = (position.into(), Goal::stand());
        Self {
            position,
            radius: 0.25,
            speed: None,
            acceleration: 4.0,
            lane: 0.0,
            variation: None,
            priority: 0.0,
            boldness: 0.0,
            urgency: 0.0,
            profile: None,
            goal,
        }
    }

    /// In metres, from 0.01 to 1,000. The default is 0.25.
    pub fn radius(self, radius: f64) -> Self {
        Self { radius, ..self }
    }

    /// The preferred speed in m/s, from 0.01 to 100. The default is drawn from the crowd's seed,
    /// with a mean of 1.34 and a deviation of 0.26.
    pub fn speed(self, speed: f64) -> Self {
        Self { speed: Some(speed), ..self }
    }

    /// The most that it speeds up or turns by, in m/s², from 0.01 to 1,000. It brakes three times
    /// as hard. The default is 4.
    pub fn acceleration(self, acceleration: f64) -> Self {
        Self { acceleration, ..self }
    }

    /// The side that it keeps to: from 1, far left, to −1, far right. The default is 0.
    pub fn lane(self, lane: f64) -> Self {
        Self { lane, ..self }
    }

    /// How far it strays from its route, from 0 to 1. The default is the crowd's.
    pub fn variation(self, variation: f64) -> Self {
        Self { variation: Some(variation), ..self }
    }

    /// From −100 to 100. Where there is no room to pass, the lower gives way. The default is 0.
    pub fn priority(self, priority: f64) -> Self {
        Self { priority, ..self }
    }

    /// From 0 to 1. A bold agent leaves most of the swerving to others, and among agents of one
    /// priority the less bold gives way. The default is 0.
    pub fn boldness(self, boldness: f64) -> Self {
        Self { boldness, ..self }
    }

    /// From 0, ordinary walking and the default, to 1, a crowd that presses towards a door. An urgent
    /// agent keeps a shorter time gap, and slows less for the crowd ahead.
    pub fn urgency(self, urgency: f64) -> Self {
        Self { urgency, ..self }
    }

    /// Makes it plan by a profile of its crowd.
    pub fn profile(self, profile: Profile) -> Self {
        Self { profile: Some(profile), ..self }
    }

    /// Gives it a goal: a point, or any [`Goal`].
    pub fn go_to(self, goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), ..self }
    }

    /// Short for `go_to(Goal::roam())`.
    pub fn roam(self) -> Self {
        self.go_to(Goal::roam())
    }
}

/// An agent as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AgentState {
    /// Its handle.
    pub id: AgentId,
    /// The centre of its disc.
    pub position: DVec2,
    /// Of the ground under it, on a map with floors.
    pub height: Option<f64>,
    /// In m/s.
    pub velocity: DVec2,
    /// In metres.
    pub radius: f64,
    /// The point that it is walking to, if any.
    pub goal: Option<Position>,
    /// It has a goal, and has not got a metre, or its diameter if that is more, from one spot in 30 seconds.
    pub is_stuck: bool,
    /// The group that it is a member of.
    pub group: Option<GroupId>,
}

impl AgentState {
    /// Its position with its height.
    pub fn place(&self) -> Position {
        Position::new(self.position, self.height)
    }
}

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The agent got to its goal: inside the area, or within 0.3 m or its stopping distance of the point. If others
    /// who were sent there fill the place, it got to their edge.
    Arrived(AgentId),
    /// It got to a part of its goal that is not the last, with this index.
    Passed(AgentId, usize),
    /// It has become [stuck](AgentState::is_stuck). It keeps trying.
    Stuck(AgentId),
    /// It stands at the off-map link that has this index among the map's.
    AtLink(AgentId, usize),
    /// There is no way to its goal. It stands, and tries again when the map, a door, a hold or its profile changes.
    NoRoute(AgentId),
    /// Every member of a group has arrived.
    GroupArrived(GroupId),
}
