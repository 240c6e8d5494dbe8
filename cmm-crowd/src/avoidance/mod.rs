//! From the velocity that an agent wants to one that avoids its neighbours.
//!
//! A kernel pairs agents with their neighbours, one agent or one vector of them at a time, and hands
//! the pairs to a model. The models are written once for both. Each lane sees its pairs in the same
//! order, and an empty lane adds nothing, so every kernel gives the same bits.

mod anticipation;
mod orca;
mod plain;
mod real;
mod selection;
mod social;
mod vector;

use std::ops::Range;

use fearless_simd::Level;
use glam::Vec2;

use crate::columns::Columns;
use crate::neighbours::NeighbourGrid;
use crate::options::{CrowdOptions, Kernel, Model};
pub use plain::neighbours_of;
pub use real::Real;
use real::{LANES, Planar};

/// How many agents a kernel takes at once. A multiple of `LANES`.
pub const CHUNK: usize = 256;
/// Bodies with a gap of less than this, in metres, are near: they may touch, or have to give way.
pub const NEAR: f32 = 0.35;
/// The most that an agent can be hurried, as a multiple of its preferred speed.
const TOP_SPEED: f32 = 1.3;
/// In m/s. An agent that wants to stand and is slower than this stops dead.
const REST_SPEED: f32 = 0.02;
/// Braking may be this many times as hard as an agent's acceleration.
const BRAKING: f32 = 3.0;
/// Added under each root, to keep the divisions finite.
const TINY: f32 = 1e-8;

/// How far an agent sees and is seen: the crowd's range, or more for a large body.
#[inline]
pub fn reach(range: f32, radius: f32) -> f32 {
    range.most(2.0 * radius + 1.0)
}

/// Every agent as the others see it, before any of them moves. Padded by two vectors.
#[derive(Default)]
pub struct Snapshot {
    x: Vec<f32>,
    y: Vec<f32>,
    velocity_x: Vec<f32>,
    velocity_y: Vec<f32>,
    radius: Vec<f32>,
    reach_squared: Vec<f32>,
}

impl Snapshot {
    pub fn take(&mut self, columns: &Columns, grid: &NeighbourGrid, range: f32) {
        let count = columns.len();
        let Self { x, y, velocity_x, velocity_y, radius, reach_squared } = self;
        let [x, y, velocity_x, velocity_y, radius, reach_squared] =
            [x, y, velocity_x, velocity_y, radius, reach_squared].map(|field| {
                field.resize(count + 2 * LANES, 0.0);
                &mut field[..count]
            });
        let (bodies, positions, velocities) =
            (&columns.bodies[..count], &columns.positions[..count], &columns.velocities[..count]);
        for index in 0..count {
            (x[index], y[index]) = grid.apparent(positions[index], &bodies[index]).into();
            radius[index] = bodies[index].radius;
        }
        for index in 0..count {
            (velocity_x[index], velocity_y[index]) = velocities[index].into();
        }
        for index in 0..count {
            reach_squared[index] = reach(range, radius[index]) * reach(range, radius[index]);
        }
    }

    #[inline]
    pub fn position(&self, agent: usize) -> Vec2 {
        Vec2::new(self.x[agent], self.y[agent])
    }

    #[inline]
    pub fn radius(&self, agent: usize) -> f32 {
        self.radius[agent]
    }
}

/// A vector for each agent of a chunk.
#[derive(Clone, PartialEq, Debug)]
pub struct Field {
    x: [f32; CHUNK],
    y: [f32; CHUNK],
}

impl Default for Field {
    fn default() -> Self {
        Self { x: [0.0; CHUNK], y: [0.0; CHUNK] }
    }
}

impl Field {
    #[inline]
    pub fn get(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index], self.y[index])
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Vec2) {
        (self.x[index], self.y[index]) = value.into();
    }

    #[inline(always)]
    fn load<R: Real>(&self, like: R, lane: usize) -> Planar<R> {
        Planar(like.load(&self.x[lane..]), like.load(&self.y[lane..]))
    }
}

/// What the agents of a chunk want.
#[derive(Default)]
pub struct Wishes {
    /// A unit vector, or zero for one who stands.
    pub heading: Field,
    /// The speed that it wants now, and its preferred speed.
    pub speeds: Field,
    /// Its acceleration, and the least speed that it is to walk at.
    pub limits: Field,
    /// From the walls and the host, in m/s².
    pub push: Field,
    /// Its two nearest walls. An agent whose offset has a dot product above 1 with one is behind it.
    pub screens: [Field; 2],
}

/// One agent, or one in each lane.
#[derive(Clone, Copy)]
struct Walker<R> {
    position: Planar<R>,
    velocity: Planar<R>,
    radius: R,
    heading: Planar<R>,
    speed: R,
    preferred_speed: R,
    acceleration: R,
    least_speed: R,
    push: Planar<R>,
    screens: [Planar<R>; 2],
}

impl<R: Real> Walker<R> {
    #[inline(always)]
    fn load(like: R, all: &Snapshot, agent: usize, wishes: &Wishes, lane: usize) -> Self {
        let Planar(speed, preferred_speed) = wishes.speeds.load(like, lane);
        let Planar(acceleration, least_speed) = wishes.limits.load(like, lane);
        Self {
            acceleration,
            least_speed,
            position: Planar(like.load(&all.x[agent..]), like.load(&all.y[agent..])),
            velocity: Planar(like.load(&all.velocity_x[agent..]), like.load(&all.velocity_y[agent..])),
            radius: like.load(&all.radius[agent..]),
            heading: wishes.heading.load(like, lane),
            speed,
            preferred_speed,
            push: wishes.push.load(like, lane),
            screens: [wishes.screens[0].load(like, lane), wishes.screens[1].load(like, lane)],
        }
    }

    /// The nearest to a velocity that the walker can have after `dt`.
    #[inline(always)]
    fn limit(&self, wanted: Planar<R>, dt: f32) -> Planar<R> {
        let zero = self.speed.like(0.0);
        let wanted =
            wanted + self.heading * self.least_speed.gate((self.least_speed - wanted.dot(self.heading)).at_least(0.0));
        let rate = wanted.square().below(self.velocity.square(), self.acceleration * BRAKING, self.acceleration);
        let velocity =
            (self.velocity + (wanted - self.velocity).capped(rate * dt)).capped(self.preferred_speed * TOP_SPEED);
        let stir = velocity.square() + self.speed + (self.push.square() * 1e6);
        Planar::zero(zero).where_below(stir, zero.like(REST_SPEED * REST_SPEED), velocity)
    }

    /// `weight` is 0 in a lane whose agent has no more neighbours.
    #[inline(always)]
    fn meet(&self, position: Planar<R>, velocity: Planar<R>, radius: R, index: R, weight: R) -> Pair<R> {
        let (toward, radii) = (position - self.position, self.radius + radius);
        let distance = (toward.square() + TINY).root();
        // Bodies that touch round a corner are in sight, whatever the line of its wall says.
        let depth = self.screens[0].dot(toward).most(self.screens[1].dot(toward));
        let seen = depth.short_of(1.0).most(radii - distance).gate(weight);
        Pair { toward, velocity, radii, distance, index, weight: seen, notes: [weight; 3] }
    }
}

/// A walker with one of its neighbours.
#[derive(Clone, Copy)]
struct Pair<R> {
    /// From the walker to the neighbour.
    toward: Planar<R>,
    /// The neighbour's.
    velocity: Planar<R>,
    radii: R,
    distance: R,
    index: R,
    /// 1, or 0 if the neighbour does not count.
    weight: R,
    /// Room to keep something between passes. The first starts as 0 in an empty lane, and 1 elsewhere.
    notes: [R; 3],
}

/// An agent of a chunk, and one that is near it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Encounter {
    pub lane: u32,
    pub other: u32,
    /// One behind a wall can still be bumped into at its corner.
    pub is_seen: bool,
}

/// All that the kernels read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub snapshot: &'a Snapshot,
    pub grid: &'a NeighbourGrid,
    pub options: &'a CrowdOptions,
    pub dt: f32,
}

/// What a kernel gives for a chunk.
pub struct Outcome<'a> {
    pub velocities: &'a mut Field,
    /// Each agent's come in the order of the others, but those of different agents are interleaved.
    pub encounters: &'a mut Vec<Encounter>,
}

impl Surroundings<'_> {
    /// The new velocity of each of at most `CHUNK` agents, and who is near each.
    pub fn avoid(self, kernel: Kernel, agents: Range<usize>, wishes: &Wishes, outcome: Outcome) {
        outcome.encounters.clear();
        match kernel {
            Kernel::Vector => vector::avoid(Level::new(), self, agents, wishes, outcome),
            Kernel::Plain => plain::avoid(self, agents, wishes, outcome),
        }
    }

    /// Finishes the walkers in `lanes`.
    #[inline(always)]
    fn respond<R: Real>(self, walker: &Walker<R>, pairs: &mut [Pair<R>], lanes: Range<usize>, outcome: &mut Outcome) {
        let zero = walker.radius.like(0.0);
        for pair in &*pairs {
            // Bodies that close in fast are near from further off.
            let closing = (walker.velocity - pair.velocity).dot(pair.toward) * self.dt;
            let nearness =
                ((pair.radii + NEAR - pair.distance) * pair.distance + closing.at_least(0.0)) * pair.notes[0];
            if zero.is_ever_below(nearness) {
                let mut others = [0.0; LANES];
                zero.below(nearness, pair.index, zero.like(-1.0)).store(&mut others);
                let mut weights = [0.0; LANES];
                pair.weight.store(&mut weights);
                let mut found = [Encounter { lane: 0, other: 0, is_seen: false }; LANES];
                let mut count = 0;
                for ((lane, &other), &weight) in lanes.clone().zip(&others[..R::WIDTH]).zip(&weights) {
                    found[count % LANES] = Encounter { lane: lane as u32, other: other as u32, is_seen: weight > 0.0 };
                    count += usize::from(other >= 0.0);
                }
                // A copy of fixed length is no call.
                outcome.encounters.extend_from_slice(&found[..R::WIDTH]);
                outcome.encounters.truncate(outcome.encounters.len() - R::WIDTH + count);
            }
        }
        if let Some(selection) = self.options.selection {
            selection::narrow(selection, walker, pairs);
        }
        let velocity = match self.options.model {
            Model::Anticipation => anticipation::velocity(walker, pairs, self.dt),
            Model::SocialForce => social::velocity(walker, pairs, self.options.attraction as f32, self.dt),
            Model::Orca => orca::velocity(walker, pairs, self.dt),
        };
        let velocity = walker.limit(velocity, self.dt);
        velocity.0.store(&mut outcome.velocities.x[lanes.start..]);
        velocity.1.store(&mut outcome.velocities.y[lanes.start..]);
    }
}

/// When two discs will touch if they go on as they are, and how squarely: from 1, head on, to 0 if
/// they graze or miss. `closing` is the walker's velocity less the neighbour's.
#[inline(always)]
fn time_to_collision<R: Real>(pair: &Pair<R>, closing: Planar<R>, radii: R) -> (R, R) {
    let (a, b) = (closing.square() + TINY, closing.dot(pair.toward));
    let discriminant = b.gate(b * b - a * (pair.distance * pair.distance - radii * radii)).at_least(0.0);
    let scale = (a * radii * radii).like(1.0) / (a * radii * radii);
    (((b - discriminant.root()) * radii * radii * scale).at_least(0.0), discriminant * scale)
}

#[cfg(test)]
mod tests;
