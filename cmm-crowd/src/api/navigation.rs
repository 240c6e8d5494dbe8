//! How an agent is getting on.

use cmm_map::Position;
use glam::DVec2;

use crate::api::agent::Profile;

/// What an agent is doing about its goal.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Status {
    /// It has no goal, or the host drives it.
    Idle,
    /// It waits for a route.
    Planning,
    /// It is on its way.
    Walking,
    /// Its goal is cut off, and it is on its way to the nearest place that is not.
    Partial,
    /// It is crossing an off-map link. Its position is the near end until it is across.
    #[non_exhaustive]
    OnLink {
        /// The link's index among the map's.
        link: usize,
        /// It goes from the link's end to its start.
        is_reversed: bool,
        /// Where it will come off.
        far_end: Position,
        /// From 0 to 1: how far it has got. It stays 0 with [`manual_links`](crate::CrowdOptions::manual_links).
        share: f64,
    },
    /// It has got to its goal, or caught up with the one that it follows.
    Arrived,
    /// It has no way to its goal, or it is [stuck](crate::AgentState::is_stuck).
    Blocked,
}

/// How an agent is getting on, and what it has been set to.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Navigation {
    /// What it is doing.
    pub status: Status,
    /// Where its route next turns, or ends.
    pub next_corner: Option<Position>,
    /// In metres along its route. It is 0 without one.
    pub remaining_distance: f64,
    /// In m/s: along its route, as if it were alone. For one that is [manual](crate::Crowd::set_manual), it is the
    /// velocity to move it at, which also avoids the others.
    pub desired_velocity: DVec2,
    /// A unit vector.
    pub facing: DVec2,
    /// The preferred one, in m/s.
    pub speed: f64,
    /// In m/s².
    pub acceleration: f64,
    /// See [`Agent::priority`](crate::Agent::priority).
    pub priority: f64,
    /// What it plans by.
    pub profile: Option<Profile>,
    /// See [`Crowd::pause`](crate::Crowd::pause).
    pub is_paused: bool,
    /// See [`Crowd::hold`](crate::Crowd::hold).
    pub is_held: bool,
    /// See [`Crowd::set_manual`](crate::Crowd::set_manual).
    pub is_manual: bool,
}
