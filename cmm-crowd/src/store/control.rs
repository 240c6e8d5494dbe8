//! What the host has set on the few agents that it controls closely.

use std::collections::BTreeMap;

use cmm_map::Position;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::store::intent::{Aim, Press};

/// An agent minds those who are on one of the layers in its mask.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Layers {
    pub own: u32,
    pub mask: u32,
}

impl Layers {
    pub const USUAL: Self = Self { own: 1, mask: u32::MAX };
    pub const NONE: Self = Self { own: 0, mask: 0 };

    #[inline]
    pub fn minds(self, other: Self) -> bool {
        self.mask & other.own != 0
    }
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Control {
    pub is_held: bool,
    /// While it is paused: its place, and what the others feel of it.
    pub pause: Option<(Aim, Press)>,
    pub is_manual: bool,
    /// In metres: how far the host has moved it since the last step.
    pub moved: f32,
    /// In m/s: what is left of its impulses.
    pub knock: Vec2,
    pub layers: Layers,
    pub facing: Vec2,
    /// In radians a second.
    pub turn_rate: f32,
    /// What the host wants it to face, and what its formation does when it stands.
    pub wanted_facing: Option<Vec2>,
    pub slot_facing: Option<Vec2>,
}

impl Control {
    pub fn new(facing: Vec2) -> Self {
        Self {
            is_held: false,
            pause: None,
            is_manual: false,
            moved: 0.0,
            knock: Vec2::ZERO,
            layers: Layers::USUAL,
            facing,
            turn_rate: f32::INFINITY,
            wanted_facing: None,
            slot_facing: None,
        }
    }
}

/// By slot.
pub type Controls = BTreeMap<u32, Control>;

pub fn layers_of(controls: &Controls, slot: u32) -> Layers {
    controls.get(&slot).map_or(Layers::USUAL, |control| control.layers)
}

/// The place that a chaser has claimed beside one who stands.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Spot {
    pub place: Position,
    /// Where that one stood.
    pub centre: DVec2,
    pub radius: f64,
}
