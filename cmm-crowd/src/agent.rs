//! What callers say about an agent, and hear back.

use cmm_map::Position;
use glam::DVec2;

/// A handle to an agent of one crowd. It stays valid until the agent is removed; using it after
/// that is an error, even if a new agent has taken its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct AgentId {
    pub(crate) slot: u32,
    pub(crate) generation: u32,
}

impl AgentId {
    /// A small number that no other agent now in the crowd has, for indexing your own arrays.
    /// Agents are numbered from 0 as they are added, and the numbers of removed ones are reused.
    pub fn index(self) -> usize {
        self.slot as usize
    }
}

/// An agent to be added. Without a goal it stands, and gives way when pushed.
#[derive(Clone, Copy, Debug, PartialEq)]
#[must_use]
pub struct Agent {
    pub(crate) position: Position,
    pub(crate) radius: f64,
    pub(crate) speed: Option<f64>,
    pub(crate) goal: Option<Position>,
    pub(crate) roams: bool,
}

impl Agent {
    /// An agent at a place where it fits.
    pub fn at(position: impl Into<Position>) -> Self {
        Self { position: position.into(), radius: 0.25, speed: None, goal: None, roams: false }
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

    /// Sends it to a goal that it can reach.
    pub fn go_to(self, goal: impl Into<Position>) -> Self {
        Self { goal: Some(goal.into()), ..self }
    }

    /// Whenever it has no goal, it picks a random one among those that it can reach.
    pub fn roam(self) -> Self {
        Self { roams: true, ..self }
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
    /// In m/s.
    pub velocity: DVec2,
    /// In metres.
    pub radius: f64,
    /// Where it is going, if anywhere.
    pub goal: Option<DVec2>,
}

/// Something that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Event {
    /// The agent came within its radius, or 0.3 m, of its goal.
    Arrived(AgentId),
}
