//! One substep: sort into cells, steer, avoid, integrate, keep inside the walls.

use cmm_map::CorridorMap;
use glam::Vec2;

use crate::columns::{Chunk, Columns};
use crate::guide::Steering;
use crate::neighbours::NeighbourGrid;
use crate::options::{CrowdOptions, Kernel};
use crate::roster::Roster;
use crate::social::{CHUNK, Field, PERSONAL_GAP, Snapshot, Surroundings};
use crate::workers::Team;

/// An agent takes about this many seconds to reach the velocity that it wants.
const RELAXATION_TIME: f32 = 0.5;
/// The most that it can be hurried, as a multiple of its preferred speed.
const TOP_SPEED: f32 = 1.3;
/// An agent that others hold back steps to its right, by this share of their push. The social force
/// alone has no side to prefer when two meet head-on.
const SIDESTEP: f32 = 0.4;
/// In m/s. An agent that wants to stand and is slower than this stops dead.
const REST_SPEED: f32 = 1e-3;

/// The memory that a step works in.
#[derive(Default)]
pub struct Stepper {
    grid: NeighbourGrid,
    snapshot: Snapshot,
    spare: Columns,
}

impl Stepper {
    pub fn surroundings(&self, options: &CrowdOptions) -> Surroundings<'_> {
        Surroundings { snapshot: &self.snapshot, grid: &self.grid, range: options.neighbour_range as f32 }
    }

    pub fn sort(
        &mut self,
        map: &CorridorMap,
        options: &CrowdOptions,
        columns: &mut Columns,
        roster: &mut Roster,
        team: Team,
    ) {
        // Positive floats order as their bits do, and integers let the loop use vectors.
        let largest = f32::from_bits(columns.bodies.iter().map(|body| body.radius.to_bits()).max().unwrap_or(0));
        let range = options.neighbour_range.max(f64::from(2.0 * largest + PERSONAL_GAP));
        self.grid.sort(map.bounds(), range, &columns.positions, &columns.bodies);
        self.spare.gather(columns, &self.grid.order, team);
        std::mem::swap(columns, &mut self.spare);
        team.join(
            || self.snapshot.take(columns, &self.grid),
            || columns.bodies.iter().enumerate().for_each(|(index, body)| roster.set_index(body.slot, index)),
        );
    }

    /// Every agent reads only the snapshot of the others, so the order of the chunks is free.
    pub fn advance(&self, steering: &Steering, options: &CrowdOptions, columns: &mut Columns, team: Team) {
        let around = self.surroundings(options);
        team.for_each(columns.chunks(CHUNK), |chunk| advance_chunk(chunk, steering, around, options.kernel));
    }
}

fn advance_chunk(chunk: Chunk, steering: &Steering, around: Surroundings, kernel: Kernel) {
    let Chunk { first, bodies, positions, velocities, guides, walls } = chunk;
    let (count, dt) = (bodies.len().min(CHUNK), steering.dt);
    let (mut headings, mut speeds, mut forces) = (Field::ZERO, [0.0; CHUNK], Field::ZERO);
    for index in 0..count {
        let heading;
        (heading, speeds[index]) = guides[index].steer(steering, &bodies[index], positions[index]);
        headings.set(index, heading);
    }

    around.forces(kernel, first..first + count, &headings, &mut forces);

    for index in 0..count {
        let (heading, old) = (headings.get(index), velocities[index]);
        // A wall steers a walker, but never holds one back from a door, or moves one who stands.
        let wall = (walls[index].push - heading * heading.dot(walls[index].push).min(0.0)) * heading.length_squared();
        let sidestep = heading.perp() * (SIDESTEP * heading.dot(forces.get(index)).min(0.0));
        let new = old
            + ((heading * speeds[index] - old) * (1.0 / RELAXATION_TIME) + forces.get(index) + sidestep + wall) * dt;
        let (speed, top_speed) = (new.length(), TOP_SPEED * bodies[index].speed);
        let at_rest = speed + speeds[index] < REST_SPEED;
        velocities[index] = new * if at_rest { 0.0 } else { top_speed / speed.max(top_speed) };
    }
    for index in 0..count {
        let step =
            walls[index].travel(steering.map, &mut positions[index], bodies[index].radius, velocities[index] * dt);
        velocities[index] = step * Vec2::splat(1.0 / dt);
    }
}
