//! The forces between agents, after Helbing and Molnár (1995).
//!
//! Each agent carries a potential that falls off with the semi-minor axis of an ellipse stretched
//! along its next step. Bodies that overlap also push like springs. Both kernels do the same
//! operations on each pair and add the pairs up in the same order, so they agree to the bit.

mod bench;
mod plain;
mod vector;

use fearless_simd::Level;
use glam::Vec2;

use crate::columns::Columns;
use crate::float::{larger, smaller};
use crate::neighbours::NeighbourGrid;
use crate::options::Kernel;
pub use bench::KernelBench;

/// Of the potential, in m²/s².
const STRENGTH: f32 = 2.1;
/// The potential falls by a factor of e over this many metres.
const FALL_OFF: f32 = 0.3;
/// The paper's people are points. They are taken to stand for two bodies of this total radius.
const USUAL_RADII: f32 = 0.5;
/// The ellipse stretches as far as its agent walks in this many seconds.
const STEP_TIME: f32 = 1.0;
/// The cosine of half of the 200° field of view.
const VIEW_COSINE: f32 = -0.173_648_18;
/// The weight of what is outside it.
const UNSEEN_WEIGHT: f32 = 0.5;
/// In m/s² for each metre of overlap. Stiffer would oscillate at the longest substep.
const STIFFNESS: f32 = 60.0;
/// Added under each root, to keep the divisions finite.
const TINY: f32 = 1e-8;
/// The most lanes of any vector.
pub const LANES: usize = 16;

/// How far an agent sees and is seen: the crowd's range, or more for a large body.
#[inline]
pub fn reach(range: f32, radius: f32) -> f32 {
    larger(range, 2.0 * radius + 1.0)
}

/// e to the −x, where x = distance / fall_off ≥ 0: within 1% up to x = 5, and under 0.007 beyond.
/// Plain arithmetic gives the same bits on every machine, which `f32::exp` does not.
#[inline]
pub fn decay(distance: f32, fall_off: f32) -> f32 {
    let y = smaller(distance * (1.0 / (16.0 * fall_off)), 1.0);
    let root = 1.0 - y * (1.0 - y * (0.5 - y * (1.0 / 6.0)));
    let square = root * root;
    let fourth = square * square;
    let eighth = fourth * fourth;
    eighth * eighth
}

/// Every agent as the others see it, before any of them moves. Padded by two vectors.
#[derive(Default)]
pub struct Snapshot {
    x: Vec<f32>,
    y: Vec<f32>,
    step_x: Vec<f32>,
    step_y: Vec<f32>,
    radius: Vec<f32>,
    reach_squared: Vec<f32>,
}

impl Snapshot {
    pub fn take(&mut self, columns: &Columns, grid: &NeighbourGrid, range: f32) {
        let count = columns.len();
        let fields =
            [&mut self.x, &mut self.y, &mut self.step_x, &mut self.step_y, &mut self.radius, &mut self.reach_squared];
        let [x, y, step_x, step_y, radius, reach_squared] = fields.map(|field| {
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
            (step_x[index], step_y[index]) = (velocities[index] * STEP_TIME).into();
        }
        for index in 0..count {
            reach_squared[index] = reach(range, radius[index]) * reach(range, radius[index]);
        }
    }
}

/// How many agents a kernel takes at once. A multiple of `LANES`.
pub const CHUNK: usize = 256;

/// A vector for each agent of a chunk.
#[derive(Clone, PartialEq, Debug)]
pub struct Field {
    x: [f32; CHUNK],
    y: [f32; CHUNK],
}

impl Field {
    pub const ZERO: Self = Self { x: [0.0; CHUNK], y: [0.0; CHUNK] };

    #[inline]
    pub fn get(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index], self.y[index])
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Vec2) {
        (self.x[index], self.y[index]) = value.into();
    }
}

/// All that the kernels read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub snapshot: &'a Snapshot,
    pub grid: &'a NeighbourGrid,
}

impl Surroundings<'_> {
    /// The force on each of at most `CHUNK` agents. `headings` are unit vectors, or zero for an
    /// agent that looks all round.
    pub fn forces(self, kernel: Kernel, agents: std::ops::Range<usize>, headings: &Field, forces: &mut Field) {
        match kernel {
            Kernel::Vector => vector::forces(Level::new(), self, agents, headings, forces),
            Kernel::Plain => plain::forces(self, agents, headings, forces),
        }
    }
}

#[cfg(test)]
mod tests;
