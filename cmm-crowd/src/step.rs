//! One substep: sort into cells, steer, avoid, keep apart, keep inside the walls.

use cmm_map::CorridorMap;
use glam::{DVec2, Vec2};

use crate::avoidance::{self, CHUNK, Encounter, Field, Outcome, Real, Snapshot, Surroundings, Wishes, reach};
use crate::columns::{Chunk, Columns, Picked};
use crate::contact::{self, Contacts};
use crate::courtesy::{self, Mode, Press};
use crate::doors::ClosedDoors;
use crate::guide::{Aim, Signal, Steering};
use crate::neighbours::NeighbourGrid;
use crate::options::{CrowdOptions, Kernel};
use crate::roster::Roster;
use crate::workers::Team;

/// An agent gives way at this share of its preferred speed.
const RETREAT_SPEED: f32 = 0.75;

/// The host's force on the agent in a slot, given its position and velocity.
pub type HostForce<'a> = &'a (dyn Fn(u32, DVec2, Vec2) -> Vec2 + Sync);

/// What one chunk leaves for the next stage.
#[derive(Default)]
struct Ledger {
    encounters: Vec<Encounter>,
    contacts: Contacts,
    /// By slot.
    signals: Vec<(u32, Signal)>,
}

impl AsMut<Contacts> for Ledger {
    fn as_mut(&mut self) -> &mut Contacts {
        &mut self.contacts
    }
}

/// The memory that a step works in.
#[derive(Default)]
pub struct Stepper {
    grid: NeighbourGrid,
    snapshot: Snapshot,
    presses: Vec<Press>,
    moves: Vec<Vec2>,
    spare: Columns,
    ledgers: Vec<Ledger>,
}

impl Stepper {
    pub fn sort(
        &mut self,
        map: &CorridorMap,
        options: &CrowdOptions,
        columns: &mut Columns,
        roster: &mut Roster,
        team: Team,
    ) {
        self.survey(map, options, columns, team);
        std::mem::swap(columns, &mut self.spare);
        team.join(
            || self.snapshot.take(columns, &self.grid, options.neighbour_range as f32),
            || {
                columns.bodies.iter().enumerate().for_each(|(index, body)| roster.set_index(body.slot, index));
                self.presses.clear();
                self.presses.extend(columns.efforts.iter().map(|effort| effort.press));
            },
        );
    }

    /// Leaves a sorted copy of the columns in `spare`.
    fn survey(&mut self, map: &CorridorMap, options: &CrowdOptions, columns: &Columns, team: Team) {
        // Positive floats order as their bits do, and integers let the loop use vectors.
        let largest = f32::from_bits(columns.bodies.iter().map(|body| body.radius.to_bits()).max().unwrap_or(0));
        let range = reach(options.neighbour_range as f32, largest);
        self.grid.sort(map.bounds(), f64::from(range), &columns.positions, &columns.bodies);
        self.spare.gather(columns, &self.grid.order, team);
    }

    /// Every agent reads only the snapshot of the others, so the order of the chunks is free.
    /// Returns the signals in the order of the columns.
    pub fn advance(
        &mut self,
        steering: &Steering,
        options: &CrowdOptions,
        doors: &ClosedDoors,
        force: Option<HostForce>,
        columns: &mut Columns,
        team: Team,
    ) -> impl Iterator<Item = (u32, Signal)> + use<'_> {
        let Self { grid, snapshot, presses, moves, ledgers, .. } = self;
        let (map, dt) = (steering.map, steering.dt);
        ledgers.resize_with(columns.len().div_ceil(CHUNK), Ledger::default);
        moves.resize(columns.len(), Vec2::ZERO);
        let around = Surroundings { snapshot, grid, options, dt };
        team.for_each(
            columns.chunks(CHUNK).zip(&mut *ledgers).zip(moves.chunks_mut(CHUNK)),
            |((mut chunk, ledger), moves)| {
                let Ledger { encounters, contacts, signals } = ledger;
                refresh_aims(&mut chunk, steering, signals);
                let (mut wishes, mut velocities, mut headings) =
                    (Wishes::default(), Field::default(), [Vec2::ZERO; CHUNK]);
                make_wishes(&chunk, map, force, dt, &mut wishes, &mut headings);
                around.avoid(
                    options.kernel,
                    chunk.first..chunk.first + moves.len(),
                    &wishes,
                    Outcome { velocities: &mut velocities, encounters },
                );
                intend(&chunk, &velocities, dt, moves);
                let fences =
                    |lane: usize| chunk.walls[lane].fences(map, chunk.positions[lane], chunk.bodies[lane].radius);
                contacts.collect(chunk.first, encounters, snapshot, presses, dt, fences);
                let before = signals.len();
                courtesy::negotiate(&mut chunk, &headings, encounters, (snapshot, presses), dt, |lane| {
                    signals.push((lane as u32, Signal::Crowded))
                });
                signals[before..].iter_mut().for_each(|signal| signal.0 = chunk.bodies[signal.0 as usize].slot);
            },
        );
        contact::resolve(ledgers, moves, team);
        team.for_each(
            columns.chunks(CHUNK).zip(&mut *ledgers).zip(moves.chunks_mut(CHUNK)),
            |((mut chunk, ledger), moves)| {
                doors.hold(&chunk, moves);
                travel(&mut chunk, moves, map, dt, &mut ledger.signals);
            },
        );
        ledgers.iter_mut().flat_map(|ledger| ledger.signals.drain(..))
    }

    /// A stepper that has looked at a crowd, and moved nobody.
    pub fn onlooker(map: &CorridorMap, options: &CrowdOptions, columns: &Columns) -> Self {
        let mut stepper = Self::default();
        stepper.survey(map, options, columns, Team::ALONE);
        stepper.snapshot.take(&stepper.spare, &stepper.grid, options.neighbour_range as f32);
        stepper
    }

    /// For an onlooker: each agent's slot, and the slots of those that it takes account of.
    pub fn neighbours(&mut self, map: &CorridorMap, options: &CrowdOptions) -> Vec<(u32, Vec<u32>)> {
        let around = Surroundings { snapshot: &self.snapshot, grid: &self.grid, options, dt: 0.1 };
        let (slots, mut wishes) = (Vec::from_iter(self.spare.bodies.iter().map(|body| body.slot)), Wishes::default());
        let of_agent = |chunk: Chunk| {
            make_wishes(&chunk, map, None, around.dt, &mut wishes, &mut [Vec2::ZERO]);
            (
                slots[chunk.first],
                avoidance::neighbours_of(around, chunk.first, &wishes).into_iter().map(|other| slots[other]).collect(),
            )
        };
        self.spare.chunks(1).map(of_agent).collect()
    }

    /// For an onlooker: replaces `out` with the velocities that a kernel gives.
    pub fn run_kernel(&mut self, map: &CorridorMap, options: &CrowdOptions, kernel: Kernel, out: &mut Vec<Vec2>) {
        let around = Surroundings { snapshot: &self.snapshot, grid: &self.grid, options, dt: 0.1 };
        let (mut wishes, mut velocities, mut encounters) = (Wishes::default(), Field::default(), Vec::new());
        out.clear();
        for chunk in self.spare.chunks(CHUNK) {
            make_wishes(&chunk, map, None, around.dt, &mut wishes, &mut [Vec2::ZERO; CHUNK]);
            let outcome = Outcome { velocities: &mut velocities, encounters: &mut encounters };
            around.avoid(kernel, chunk.first..chunk.first + chunk.bodies.len(), &wishes, outcome);
            out.extend((0..chunk.bodies.len()).map(|lane| velocities.get(lane)));
        }
    }
}

// The stages are kept out of line, so that a profile tells them apart.
#[inline(never)]
fn refresh_aims(chunk: &mut Chunk, steering: &Steering, signals: &mut Vec<(u32, Signal)>) {
    let stale = Picked::those(chunk.aims.iter_mut().map(|aim| {
        aim.valid_for -= steering.dt;
        aim.valid_for <= 0.0
    }));
    for index in stale.iter() {
        let body = &chunk.bodies[index];
        let aim = chunk.guides[index].refresh(
            steering,
            body,
            &chunk.tempers[index],
            chunk.positions[index],
            chunk.velocities[index].dot(chunk.aims[index].offset.normalize_or_zero()),
        );
        chunk.aims[index] = aim.unwrap_or_else(|signal| {
            signals.push((body.slot, signal));
            // It carries on as it was until it is told what next.
            Aim { valid_for: f32::INFINITY, ..chunk.aims[index] }
        });
    }
}

/// `headings` gets where each agent wants to go, even while it gives way.
#[inline(never)]
fn make_wishes(
    chunk: &Chunk,
    map: &CorridorMap,
    force: Option<HostForce>,
    dt: f32,
    wishes: &mut Wishes,
    headings: &mut [Vec2],
) {
    for (lane, own_heading) in headings.iter_mut().enumerate().take(chunk.bodies.len()) {
        let (aim, body, wall) = (&chunk.aims[lane], &chunk.bodies[lane], &chunk.walls[lane]);
        let distance = aim.offset.length();
        *own_heading = aim.offset * (1.0 / distance.most(f32::MIN_POSITIVE));
        let (heading, speed) = match chunk.efforts[lane].retreat() {
            Some(retreat) => (retreat, body.speed * RETREAT_SPEED),
            None => (*own_heading, aim.speed.least(distance * (1.0 / dt))),
        };
        wishes.heading.set(lane, heading);
        wishes.speeds.set(lane, Vec2::new(speed, body.speed));
        wishes.limits.set(lane, Vec2::new(chunk.tempers[lane].acceleration, chunk.efforts[lane].shove()));
        // A wall steers a walker, but never holds one back from a door, or moves one who stands.
        let mut push = (wall.push - heading * heading.dot(wall.push)) * heading.length_squared();
        if let Some(force) = force {
            push += force(body.slot, chunk.positions[lane], chunk.velocities[lane]);
        }
        wishes.push.set(lane, push);
        let screens = wall.screens(map, chunk.positions[lane]);
        (0..2).for_each(|side| wishes.screens[side].set(lane, screens[side]));
    }
}

/// The moves that the agents mean to make.
#[inline(never)]
fn intend(chunk: &Chunk, velocities: &Field, dt: f32, moves: &mut [Vec2]) {
    for (lane, (step, (effort, aim))) in moves.iter_mut().zip(chunk.efforts.iter().zip(&*chunk.aims)).enumerate() {
        *step = if effort.press.mode == Mode::Driven { aim.offset * aim.speed } else { velocities.get(lane) } * dt;
    }
}

#[inline(never)]
fn travel(chunk: &mut Chunk, moves: &mut [Vec2], map: &CorridorMap, dt: f32, signals: &mut Vec<(u32, Signal)>) {
    let count = moves.len().min(CHUNK);
    let (bodies, walls, positions) = (&chunk.bodies[..count], &mut chunk.walls[..count], &mut chunk.positions[..count]);
    let near_walls = Picked::those((0..count).map(|index| {
        let in_the_open = walls[index].stays_in_the_open(bodies[index].radius, moves[index].length());
        positions[index] += (moves[index] * f32::from(in_the_open)).as_dvec2();
        !in_the_open
    }));
    for index in near_walls.iter() {
        moves[index] = walls[index].travel(map, &mut positions[index], bodies[index].radius, moves[index]);
    }
    for (index, &step) in moves.iter().enumerate() {
        chunk.velocities[index] = step * (1.0 / dt);
        // One who stands has no place to go back to, and one who is driven has only a direction.
        chunk.aims[index].offset -= step * f32::from(chunk.aims[index].is_for_a_place());
        if chunk.efforts[index].record(step, dt) {
            signals.push((bodies[index].slot, Signal::Stuck));
        }
    }
}
