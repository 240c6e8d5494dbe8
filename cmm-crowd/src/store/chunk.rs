//! The agents that a stage of the step works on at once.

use std::ops::Range;

use glam::DVec2;

use crate::store::columns::Body;
use crate::store::intent::{Aim, Effort, Glance, Press};
use crate::store::view::View;
use crate::store::walls::WallSense;

/// Consecutive agents, as they choose their moves.
pub struct Chunk<'a> {
    pub agents: Range<usize>,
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
    pub glances: &'a mut [Glance],
}

/// An agent of a chunk, and another.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encounter {
    pub lane: u32,
    pub other: u32,
}
