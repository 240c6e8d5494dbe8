//! What an agent means to do, from one step to the next.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// What every step needs of the guide.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Aim {
    /// From the agent to the point that it aims at.
    pub offset: Vec2,
    /// The fastest that the agent wants to go.
    pub speed: f32,
    /// Seconds until it is looked up again.
    pub valid_for: f32,
}

impl Aim {
    pub const STAND: Self = Self { offset: Vec2::ZERO, speed: 0.0, valid_for: f32::MAX };

    pub fn driven(velocity: Vec2) -> Self {
        Self { offset: velocity.normalize_or_zero(), speed: velocity.length(), ..Self::STAND }
    }

    #[inline]
    pub fn is_for_a_place(&self) -> bool {
        self.valid_for != f32::MAX
    }
}

/// What a step has to tell the crowd about an agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    EndOfRoute,
    /// It has only the last run left of the part of its route that it knows.
    RunningOut,
    InArea,
    /// Others fill its goal.
    Crowded,
    Lost,
    Stuck,
}

/// What an agent made of the others when it last looked ahead.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Glance {
    pub urge: Vec2,
    pub crowding: f32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Standing,
    Walking,
    /// By the host. It avoids nobody, and nobody can push it.
    Driven,
}

/// What an agent's neighbours feel of it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Press {
    pub claim: f32,
    /// The direction that the claim is for.
    pub way: Vec2,
    /// Stands for the place that it is going to, or has settled at. 0 if that is none.
    pub mark: u16,
    pub mode: Mode,
    /// How many agents deep it makes others back away. At 0, only those who stand step aside.
    pub reach: u8,
    /// It has waited so long that even those who are going its way must make room.
    pub is_urgent: bool,
    /// The claim is another's.
    pub is_borrowed: bool,
    /// It walks freely, so its way is that of its velocity, and nothing here needs updating.
    pub is_at_ease: bool,
}

impl Press {
    pub fn begin(mode: Mode, mark: u16) -> Self {
        Self { mode, mark, ..Self::default() }
    }

    /// Keeps the claim, for one who gets a new route.
    pub fn walk_to(&mut self, mark: u16) {
        (self.mode, self.mark, self.is_at_ease) = (Mode::Walking, mark, false);
    }

    #[inline]
    pub fn is_pressing(&self) -> bool {
        self.reach > 0
    }
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Effort {
    /// In seconds.
    pub waited: f32,
    /// How long it will go on backing away, and where to.
    pub giving_way_for: f32,
    pub retreat: Vec2,
}

impl Effort {
    #[inline]
    pub fn is_giving_way(&self) -> bool {
        self.giving_way_for > 0.0
    }
}
