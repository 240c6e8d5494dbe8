//! What a game says of its agents, and hears of them.

use bevy::prelude::*;
use cmm_crowd::{Profile, Status};

/// An entity that the crowd moves by its `Transform`, which is taken to be in world space. Writing
/// to the translation teleports it, with its goal, group and chasers. Inside a wall, it is put at the nearest
/// place where it fits.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, NavGoal, NavVelocity)]
#[non_exhaustive]
pub struct NavAgent {
    /// In metres.
    pub radius: f32,
    /// The one that it prefers, in metres a second.
    pub speed: f32,
}

impl NavAgent {
    /// At a person's walking speed.
    pub fn new(radius: f32) -> Self {
        Self { radius, speed: 1.34 }
    }

    /// Sets the speed.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

/// What an agent does. Change it at any time.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum NavGoal {
    /// Stays put, and steps aside for others.
    #[default]
    Stand,
    /// Walks to a point of the world.
    Point(Vec3),
    /// Takes a new random goal on each arrival.
    Roam,
    /// Picks a way at each junction.
    Wander,
    /// Keeps up with another agent, and stands while there is none.
    Follow(Entity),
    /// Moves at a velocity, like a player. The others avoid it.
    Drive(Vec3),
    /// Walks to the reachable place that is nearest to a point, as a player means by a click.
    Near(Vec3),
    /// Walks the entity's [`NavPath`], and stands while there is none.
    Path,
}

/// The points for [`NavGoal::Path`]. An agent starts again from the first when they change.
#[derive(Component, Clone, Debug, Default, PartialEq)]
pub struct NavPath(pub Vec<Vec3>);

/// Close control of an agent. Start from the default, and change it at any time. Each field is a call of the
/// [`Crowd`](cmm_crowd::Crowd), which has the details.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavControl {
    /// In m/s².
    pub acceleration: f32,
    /// From −100 to 100. Where there is no room to pass, the lower gives way.
    pub priority: f32,
    /// The costs and doors that it goes by.
    pub profile: Option<Profile>,
    /// It arrives so many metres from its goal.
    pub stopping_distance: f32,
    /// A direction of the world. With none, it faces the way that it walks. [`NavState::facing`] has the result.
    pub facing: Option<Vec3>,
    /// In radians a second.
    pub turn_rate: f32,
    /// The bits of the layers that it is on.
    pub layers: u32,
    /// It avoids only those who are on one of these layers.
    pub mask: u32,
    /// It stops, keeps its goal, and steps aside for others.
    pub is_paused: bool,
    /// It cannot be pushed, and others plan round a wall of such agents.
    pub is_held: bool,
    /// The game moves its `Transform`, by [`NavState::desired_velocity`] if it likes. Walls still stop it.
    pub is_manual: bool,
}

impl Default for NavControl {
    fn default() -> Self {
        Self {
            acceleration: 4.0,
            priority: 0.0,
            profile: None,
            stopping_distance: 0.0,
            facing: None,
            turn_rate: f32::INFINITY,
            layers: 1,
            mask: u32::MAX,
            is_paused: false,
            is_held: false,
            is_manual: false,
        }
    }
}

/// How an agent is getting on, in the world's axes. Add it to those that you want to know about.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavState {
    /// What it is doing. A link's far end is a point of the map.
    pub status: Status,
    /// Where its route next turns, or ends.
    pub next_corner: Option<Vec3>,
    /// In metres along its route.
    pub remaining_distance: f32,
    /// Along its route. For a manual agent it also avoids the others.
    pub desired_velocity: Vec3,
    /// A unit vector, after the first step.
    pub facing: Vec3,
}

impl Default for NavState {
    fn default() -> Self {
        Self {
            status: Status::Idle,
            next_corner: None,
            remaining_distance: 0.0,
            desired_velocity: Vec3::ZERO,
            facing: Vec3::ZERO,
        }
    }
}

/// An agent's velocity in the last step, for facing and animation.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref)]
pub struct NavVelocity(pub(crate) Vec3);

/// What befell an agent or a shape. Read these with a `MessageReader`.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavEvent {
    /// Whom.
    pub entity: Entity,
    /// What.
    pub kind: NavEventKind,
}

/// The kinds of [`NavEvent`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NavEventKind {
    /// It has reached its goal.
    Arrived,
    /// It has made no progress for a while.
    Stuck,
    /// It is at the map's link of this index.
    AtLink(usize),
    /// There is no way to its goal. It tries again when the map changes.
    NoRoute,
    /// Its components were refused, for this reason. They are tried again when they change.
    Refused(String),
}

impl NavEvent {
    pub(crate) fn refusal(entity: Entity, cause: impl ToString) -> Self {
        warn!("{entity}: {}", cause.to_string());
        Self { entity, kind: NavEventKind::Refused(cause.to_string()) }
    }
}
