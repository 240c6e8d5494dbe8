//! One substep: sort into cells, steer, avoid, integrate, keep inside the walls.

use cmm_map::CorridorMap;

use crate::columns::{Chunk, Columns};
use crate::float::{larger, smaller};
use crate::guide::{Aim, RouteEnd, Steering};
use crate::neighbours::NeighbourGrid;
use crate::options::{CrowdOptions, Kernel};
use crate::roster::Roster;
use crate::social::{CHUNK, Field, Snapshot, Surroundings, reach};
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
    /// One list for each chunk.
    ends: Vec<Vec<(u32, RouteEnd)>>,
}

impl Stepper {
    pub fn surroundings(&self) -> Surroundings<'_> {
        Surroundings { snapshot: &self.snapshot, grid: &self.grid }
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
        let range = options.neighbour_range as f32;
        self.grid.sort(map.bounds(), f64::from(reach(range, largest)), &columns.positions, &columns.bodies);
        self.spare.gather(columns, &self.grid.order, team);
        std::mem::swap(columns, &mut self.spare);
        team.join(
            || self.snapshot.take(columns, &self.grid, range),
            || columns.bodies.iter().enumerate().for_each(|(index, body)| roster.set_index(body.slot, index)),
        );
    }

    /// Every agent reads only the snapshot of the others, so the order of the chunks is free.
    /// Returns the slots of the agents whose routes ended, in the order of the columns.
    pub fn advance(
        &mut self,
        steering: &Steering,
        options: &CrowdOptions,
        columns: &mut Columns,
        team: Team,
    ) -> impl Iterator<Item = (u32, RouteEnd)> + use<'_> {
        let mut ends = std::mem::take(&mut self.ends);
        ends.resize_with(columns.len().div_ceil(CHUNK), Vec::new);
        let around = self.surroundings();
        team.for_each(columns.chunks(CHUNK).zip(&mut ends), |(mut chunk, ends)| {
            refresh_aims(&mut chunk, steering, ends);
            accelerate(&mut chunk, around, options.kernel, steering.dt);
            travel(&mut chunk, steering.map, steering.dt);
        });
        self.ends = ends;
        self.ends.iter_mut().flat_map(|ends| ends.drain(..))
    }
}

/// Some agents of a chunk. Listing them first, without a branch, is cheaper than guessing wrongly
/// which ones need the slow path.
struct Picked {
    indices: [u8; CHUNK],
    count: usize,
}

impl Picked {
    #[inline]
    fn those(picks: impl Iterator<Item = bool>) -> Self {
        let (mut indices, mut count) = ([0; CHUNK], 0);
        for (index, picked) in picks.enumerate() {
            indices[count % CHUNK] = index as u8;
            count += usize::from(picked);
        }
        Self { indices, count }
    }

    fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.indices[..self.count].iter().map(|&index| usize::from(index))
    }
}

// The stages are kept out of line, so that a profile tells them apart.
#[inline(never)]
fn refresh_aims(chunk: &mut Chunk, steering: &Steering, ends: &mut Vec<(u32, RouteEnd)>) {
    let stale = Picked::those(chunk.aims.iter_mut().map(|aim| {
        aim.valid_for -= steering.dt;
        aim.valid_for <= 0.0
    }));
    for index in stale.iter() {
        let body = &chunk.bodies[index];
        chunk.aims[index] = chunk.guides[index].refresh(steering, body, chunk.positions[index]).unwrap_or_else(|end| {
            ends.push((body.slot, end));
            Aim::STAND
        });
    }
}

#[inline(never)]
fn accelerate(chunk: &mut Chunk, around: Surroundings, kernel: Kernel, dt: f32) {
    let count = chunk.bodies.len().min(CHUNK);
    let (bodies, aims, walls, velocities) =
        (&chunk.bodies[..count], &chunk.aims[..count], &chunk.walls[..count], &mut chunk.velocities[..count]);
    let (mut headings, mut speeds, mut forces) = (Field::ZERO, [0.0; CHUNK], Field::ZERO);
    for index in 0..count {
        let distance = aims[index].offset.length();
        headings.set(index, aims[index].offset * (1.0 / larger(distance, f32::MIN_POSITIVE)));
        speeds[index] = smaller(aims[index].speed, distance * (1.0 / dt));
    }

    around.forces(kernel, chunk.first..chunk.first + count, &headings, &mut forces);

    for index in 0..count {
        let (heading, old, others, wall) =
            (headings.get(index), velocities[index], forces.get(index), walls[index].push);
        // A wall steers a walker, but never holds one back from a door, or moves one who stands.
        let wall = (wall - heading * smaller(heading.dot(wall), 0.0)) * heading.length_squared();
        let sidestep = heading.perp() * (SIDESTEP * smaller(heading.dot(others), 0.0));
        let new = old + ((heading * speeds[index] - old) * (1.0 / RELAXATION_TIME) + others + sidestep + wall) * dt;
        let (speed, top_speed) = (new.length(), TOP_SPEED * bodies[index].speed);
        let at_rest = speed + speeds[index] < REST_SPEED;
        velocities[index] = new * (if at_rest { 0.0 } else { top_speed } / larger(speed, top_speed));
    }
}

#[inline(never)]
fn travel(chunk: &mut Chunk, map: &CorridorMap, dt: f32) {
    let count = chunk.bodies.len().min(CHUNK);
    let (bodies, aims, walls) = (&chunk.bodies[..count], &mut chunk.aims[..count], &mut chunk.walls[..count]);
    let (positions, velocities) = (&mut chunk.positions[..count], &mut chunk.velocities[..count]);
    let near_walls = Picked::those((0..count).map(|index| {
        let step = velocities[index] * dt;
        let in_the_open = walls[index].stays_in_the_open(bodies[index].radius, step.length());
        let step = step * f32::from(in_the_open);
        positions[index] += step.as_dvec2();
        aims[index].offset -= step;
        !in_the_open
    }));
    for index in near_walls.iter() {
        let step = walls[index].travel(map, &mut positions[index], bodies[index].radius, velocities[index] * dt);
        velocities[index] = step * (1.0 / dt);
        aims[index].offset -= step;
    }
}
