//! What an agent means to do, from one step to the next.

use glam::Vec2;
use serde::{Deserialize, Serialize};

/// What every step needs of the guide.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Aim {
    /// From the agent to its attraction point or, if it stands, to its place.
    pub offset: Vec2,
    /// The fastest that the agent wants to go.
    pub speed: f32,
    /// Seconds until it is looked up again.
    pub valid_for: f32,
}

impl Aim {
    /// Wherever it is pushed to.
    pub const STAND: Self = Self { offset: Vec2::ZERO, speed: 0.0, valid_for: f32::MAX };
    /// Where it is now.
    pub const STAY: Self = Self { valid_for: 0.0, ..Self::STAND };

    pub fn driven(velocity: Vec2) -> Self {
        Self { offset: velocity.normalize_or_zero(), speed: velocity.length(), ..Self::STAND }
    }

    #[inline]
    pub fn is_for_a_place(&self) -> bool {
        self.valid_for != f32::MAX
    }

    /// A unit vector, or zero for one who is at rest.
    #[inline]
    pub fn heading(&self) -> Vec2 {
        self.offset * (f32::from(self.speed > 0.0) / (self.offset.length() + 1e-12))
    }
}

/// What a step has to tell the crowd about an agent.
#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    EndOfRoute,
    /// It is making for the last corner that it knows of.
    RunningOut,
    /// Others fill its goal, among them the one with this slot.
    Crowded(u32),
    /// Something is between it and its attraction point.
    Lost,
    /// It stands, and has been pushed out of sight of its place.
    Displaced,
    /// It stands, and others keep it from its place.
    KeptAway,
    Stuck,
}

/// What the default model made of the others when it last looked at them.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Decision {
    /// Their sum is the tangent of the angle to the left of its heading.
    pub drift: f32,
    pub dodge: f32,
    /// The share of its preferred speed that it forgoes.
    pub restraint: f32,
}

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Standing,
    Walking,
    /// By the host. It avoids nobody, and nobody can push it.
    Driven,
}

/// Why an agent presses on those in its way.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Plight {
    #[default]
    None,
    HeldUp,
    /// There is no room to pass it.
    Confined,
    GivingWay,
}

/// What an agent's neighbours feel of it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Press {
    /// Its own, or a stronger one that it passes on.
    pub claim: f32,
    /// Stands for the place that it is going to, or has settled at. 0 if that is none.
    pub mark: u16,
    pub mode: Mode,
    pub plight: Plight,
    /// Through how many more agents the claim may pass. At 0, only those who stand step aside.
    pub reach: u8,
    /// It steps aside, and so many more who stand will step aside for it in turn. Without an end, a ring of them would
    /// keep each other moving.
    pub courtesies: u8,
    /// It stands, and will not be pushed further from its place.
    pub stands_firm: bool,
    /// It is held up by someone who is not going its way.
    pub shoves: bool,
    pub is_in_door: bool,
    /// It closes in on another, or holds a slot, and so keeps hardly any gap.
    pub keeps_close: bool,
    /// It makes its way through some who stand.
    pub is_among_standers: bool,
}

impl Press {
    pub fn begin(mode: Mode, mark: u16) -> Self {
        Self { mode, mark, ..Self::default() }
    }

    /// The gap, in metres, across which the agent asks others for the way, or hears them ask.
    #[inline]
    pub fn margin(&self, effort: &Effort) -> f32 {
        let asks = self.is_pressing() & (self.plight == Plight::Confined);
        let listens =
            (self.mode == Mode::Standing) | effort.is_giving_way() | (effort.stalled > 0.0) & (self.mark != 0);
        0.6 * f32::from(asks) + 0.25 * f32::from(listens & !asks)
    }

    #[inline]
    pub fn is_pressing(&self) -> bool {
        self.reach > 0
    }
}

/// What an agent's claim to the right of way grows from, and how it gives way.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Effort {
    /// The seconds for which it has hardly got on. Any progress soon undoes them.
    pub stalled: f32,
    /// The seconds that it has lost. They are forgotten only as it walks on in the open.
    pub waited: f32,
    /// The metres that it has come in single file.
    pub depth: f32,
    /// It has been cornered, and outranks every priority until it has walked so many metres in the open.
    pub escape: f32,
    /// How long it will go on keeping to the right, for having brushed past an oncomer.
    pub keeps_right_for: f32,
    /// How long it will go on giving way, and in which direction. Without one, it only waits.
    pub giving_way_for: f32,
    pub retreat: Vec2,
}

impl Effort {
    #[inline]
    pub fn is_giving_way(&self) -> bool {
        self.giving_way_for > 0.0
    }

    #[inline]
    pub fn keeps_right(&self) -> bool {
        self.keeps_right_for > 0.0
    }
}
