//! Every agent as the others see it, before any of them moves.

use glam::Vec2;

use crate::api::options::{CrowdOptions, Model};
use crate::simd::{LANES, Real};
use crate::store::storeys::Storeys;
use crate::store::visitors::Visitors;

/// In metres: the widest gap across which the default model minds a walker.
pub const SIGHT: f32 = 1.6;

/// The gap at which two like bodies that meet head-on must begin to dodge, beyond what a walker's sight allows for.
#[inline(always)]
fn swerving_gap(radius: f32, speed: f32, acceleration: f32) -> f32 {
    const REACTION_TIME: f32 = 0.6;
    const ALLOWED_FOR: f32 = 2.9;
    2.0 * speed * ((3.5 * radius / acceleration).sqrt() + REACTION_TIME) - ALLOWED_FOR
}

/// How far agents see and are seen, from centre to centre.
#[derive(Clone, Copy)]
pub struct Reach {
    range: f32,
    sight: f32,
}

impl Reach {
    pub fn of(options: &CrowdOptions) -> Self {
        let sees_all = options.model != Model::Anticipation || options.selection.is_some();
        Self { range: options.neighbour_range as f32, sight: if sees_all { f32::MAX } else { SIGHT } }
    }

    #[inline(always)]
    pub fn for_body(self, radius: f32, speed: f32, acceleration: f32) -> f32 {
        let diameter = radius * 2.0;
        let needed = swerving_gap(radius, speed, acceleration).most(3.0 * radius).at_least(1.0);
        (diameter + needed).most((diameter + self.sight).at_most(self.range))
    }
}

/// A vector's worth of consecutive agents.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Block {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub reach: [f32; LANES],
    /// Within this of its centre it may touch another in a step, or ask for the way. Two whose bulks overlap are *near*.
    pub bulk: [f32; LANES],
    pub radius: [f32; LANES],
    /// That of its goal.
    pub mark: [f32; LANES],
    pub velocity: [[f32; LANES]; 2],
    /// Where it wants to go: a unit vector, or zero.
    pub heading: [[f32; LANES]; 2],
}

#[derive(Clone, Copy)]
pub struct Seen {
    pub position: Vec2,
    pub velocity: Vec2,
    pub heading: Vec2,
    pub radius: f32,
    pub reach: f32,
    pub bulk: f32,
    pub mark: f32,
}

#[derive(Default)]
pub struct View {
    pub blocks: Vec<Block>,
    /// Of an ordinary agent.
    pub greatest_bulk: f32,
    pub storeys: Storeys,
    pub visitors: Visitors,
}

impl Block {
    #[inline(always)]
    pub fn seen(&self, lane: usize) -> Seen {
        Seen {
            position: Vec2::new(self.x[lane], self.y[lane]),
            velocity: Vec2::new(self.velocity[0][lane], self.velocity[1][lane]),
            heading: Vec2::new(self.heading[0][lane], self.heading[1][lane]),
            radius: self.radius[lane],
            reach: self.reach[lane],
            bulk: self.bulk[lane],
            mark: self.mark[lane],
        }
    }
}

impl View {
    #[inline(always)]
    pub fn seen(&self, agent: usize) -> Seen {
        self.blocks[agent / LANES].seen(agent % LANES)
    }
}
