//! Every agent as the others see it, before any of them moves.

use glam::Vec2;

use crate::api::options::{CrowdOptions, Model};
use crate::simd::{LANES, Planar, Real, Record};
use crate::store::control::Layers;
use crate::store::storeys::Storeys;
use crate::store::visitors::Visitors;

/// In metres: the widest gap across which the default model minds a walker.
pub const SIGHT: f32 = 1.6;

/// The gap at which two like bodies that meet head-on must begin to dodge, beyond what a walker's sight allows for.
#[inline(always)]
fn swerving_gap(radius: f32, speed: f32, acceleration: f32) -> f32 {
    const REACTION_TIME: f32 = 0.9;
    const ALLOWED_FOR: f32 = 3.6;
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

/// What it takes to find the neighbours among a vector's worth of consecutive agents.
#[derive(Clone, Copy, Default)]
#[repr(C, align(32))]
pub struct Block {
    pub x: [f32; LANES],
    pub y: [f32; LANES],
    pub reach: [f32; LANES],
    /// Within this of its centre it may touch another in a step, or ask for the way. Two whose bulks overlap are *near*.
    pub bulk: [f32; LANES],
    pub bounds: Bounds,
}

/// Of the agents of a block.
#[derive(Clone, Copy, Default)]
pub struct Bounds {
    pub low: Vec2,
    pub high: Vec2,
    /// The greatest.
    pub reach: f32,
    pub bulk: f32,
    pub count: u32,
}

impl Bounds {
    /// No two of their agents are nearer than this.
    #[inline(always)]
    pub fn gap_to(&self, other: &Self) -> f32 {
        let (before, after) = (self.low - other.high, other.low - self.high);
        before.x.most(after.x).most(before.y.most(after.y))
    }
}

/// One agent, or one in each lane of a vector.
#[derive(Clone, Copy)]
pub struct Seen<Vector = Vec2, Number = f32> {
    pub position: Vector,
    pub velocity: Vector,
    /// Where it wants to go: a unit vector, or zero.
    pub heading: Vector,
    pub radius: Number,
    /// That of its goal.
    pub mark: Number,
}

pub type SeenInLanes<R> = Seen<Planar<R>, R>;

impl Seen {
    #[inline(always)]
    pub fn to_record(self) -> Record {
        let Self { position, velocity, heading, radius, mark } = self;
        Record([position.x, position.y, velocity.x, velocity.y, heading.x, heading.y, radius, mark])
    }
}

impl<R: Real> SeenInLanes<R> {
    #[inline(always)]
    pub fn from_fields([x, y, velocity_x, velocity_y, heading_x, heading_y, radius, mark]: [R; LANES]) -> Self {
        let (velocity, heading) = (Planar(velocity_x, velocity_y), Planar(heading_x, heading_y));
        Self { position: Planar(x, y), velocity, heading, radius, mark }
    }
}

#[derive(Default)]
pub struct View {
    pub blocks: Vec<Block>,
    /// One for each lane of the blocks.
    pub records: Vec<Record>,
    /// Of an ordinary agent.
    pub greatest_bulk: f32,
    pub storeys: Storeys,
    /// One for each lane of the blocks. Empty if everyone minds everyone.
    pub layers: Vec<Layers>,
    pub visitors: Visitors,
}

impl View {
    pub fn resize(&mut self, agents: usize) {
        self.blocks.resize(agents.div_ceil(LANES), Block::default());
        self.records.resize(agents.next_multiple_of(LANES), Record::default());
    }

    #[inline(always)]
    pub fn seen(&self, agent: usize) -> Seen {
        let Seen { position, velocity, heading, radius, mark } = Seen::from_fields(self.records[agent].0);
        let vector = |Planar(x, y)| Vec2::new(x, y);
        let (position, velocity, heading) = (vector(position), vector(velocity), vector(heading));
        Seen { position, velocity, heading, radius, mark }
    }

    /// The agent that each lane names.
    #[inline(always)]
    pub fn gather<R: Real>(&self, like: R, agents: [u32; LANES]) -> SeenInLanes<R> {
        Seen::from_fields(like.gather(&self.records, agents))
    }
}
