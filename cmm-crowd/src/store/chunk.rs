//! The agents that a stage of the step works on at once.

use std::ops::Range;

use glam::DVec2;

use crate::store::columns::Body;
use crate::store::intent::{Aim, Decision, Effort, Press};
use crate::store::view::View;
use crate::store::walls::WallSense;

/// In seconds. An agent looks at the others and decides how to pass them this often, whatever the time step.
pub const DECISION_PERIOD: f32 = 0.3;

/// What a chunk does in a substep.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Turn {
    /// The seconds by which it moves on. At 0 it is left as it is.
    pub dt: f32,
    /// The seconds until its next decision, if it makes one now, and otherwise 0.
    pub decides_for: f32,
}

impl Turn {
    #[inline(always)]
    pub fn decides(self) -> bool {
        self.decides_for > 0.0
    }
}

/// Consecutive agents, as they choose their moves.
pub struct Chunk<'a> {
    pub agents: Range<usize>,
    pub turn: Turn,
    /// Of the whole crowd.
    pub view: &'a View,
    pub presses: &'a [Press],
    pub everyone: &'a [Body],
    /// Of these agents alone.
    pub bodies: &'a [Body],
    pub positions: &'a [DVec2],
    pub walls: &'a [WallSense],
    pub aims: &'a mut [Aim],
    pub efforts: &'a mut [Effort],
    pub decisions: &'a mut [Decision],
}

/// An agent of a chunk, and another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encounter {
    pub lane: u32,
    pub other: u32,
}
