//! Moves the agents: sort into cells, steer, avoid, keep apart, keep inside the walls.

use std::ops::Range;

use cmm_map::{CorridorMap, Position};
use glam::{DVec2, Vec2};

use crate::api::options::{CrowdOptions, Kernel};
use crate::passages::right_of_way::{self};
use crate::routing::doors::ClosedDoors;
use crate::step::avoidance::{self, GLANCE_PERIOD, Gaze, Outcome, Surroundings, Wishes};
use crate::step::contact;
use crate::step::contact::Contacts;
use crate::step::steer::Steering;
use crate::store::chunk::Chunk;
use crate::store::columns::{Body, CHUNK, Columns, Fence, Picked, SortBuffers};
use crate::store::intent::{Aim, Effort, Glance, Mode, Press, Signal};
use crate::store::neighbours::NeighbourGrid;
use crate::store::view::{View, reach};
use crate::store::walls::WallSense;
use crate::workers::Team;

/// An agent gives way at this share of its preferred speed.
const RETREAT_SPEED: f32 = 0.75;
/// The crowd is cut into this many parts for each thread, so that none waits long for the last.
const PARTS_PER_THREAD: usize = 8;

/// The host's force on the agent in a slot, given its position and velocity.
pub type HostForce<'a> = &'a (dyn Fn(u32, DVec2, Vec2) -> Vec2 + Sync);

/// What one part of the crowd works in, and leaves for the next stage.
#[derive(Default)]
struct PartOutput {
    wishes: Wishes,
    outcome: Outcome,
    contacts: Contacts,
    /// By index.
    presses: Vec<(u32, Press)>,
    /// By slot.
    signals: Vec<(u32, Signal)>,
}

impl AsMut<Contacts> for PartOutput {
    fn as_mut(&mut self) -> &mut Contacts {
        &mut self.contacts
    }
}

/// The memory that a step works in.
#[derive(Default)]
pub struct Stepper {
    pub grid: NeighbourGrid,
    pub view: View,
    moves: Vec<Vec2>,
    buffers: SortBuffers,
    outputs: Vec<PartOutput>,
}

/// What a substep reads besides the agents.
pub struct Setting<'a> {
    pub steering: Steering<'a>,
    pub options: &'a CrowdOptions,
    pub doors: &'a ClosedDoors,
    pub force: Option<HostForce<'a>>,
}

impl Stepper {
    pub fn sort(&mut self, map: &CorridorMap, options: &CrowdOptions, columns: &mut Columns, dt: f32, team: Team) {
        // Positive floats order as their bits do.
        let largest = f32::from_bits(columns.bodies.iter().map(|body| body.radius.to_bits()).max().unwrap_or(0));
        let range = reach(options.neighbour_range as f32, largest);
        self.grid.sort(map.bounds(), f64::from(range), &columns.positions, &columns.bodies, team);
        columns.reorder(&self.grid.reordering, &mut self.buffers, team);
        self.view.take(columns, &self.grid, options.neighbour_range as f32, dt, team);
        self.view.storeys.survey(map, columns, self.view.padded_len(), team);
    }

    /// Every agent reads only the view of the others, so the order of the parts is free.
    /// Returns the signals in the order of the columns.
    pub fn advance(
        &mut self,
        setting: &Setting,
        columns: &mut Columns,
        team: Team,
    ) -> impl Iterator<Item = (u32, Signal)> + use<'_> {
        let parts = if team.size == 1 { 1 } else { team.size * PARTS_PER_THREAD };
        let share = columns.len().div_ceil(parts).next_multiple_of(CHUNK).max(CHUNK);
        self.outputs.resize_with(columns.len().div_ceil(share), PartOutput::default);
        self.moves.resize(columns.len(), Vec2::ZERO);
        self.choose_moves(setting, columns, share, team);
        contact::resolve(&mut self.outputs, &mut self.moves, columns, team);

        let Columns { bodies, positions, velocities, aims, walls, presses, .. } = columns;
        let states = positions.chunks_mut(share).zip(velocities.chunks_mut(share)).zip(walls.chunks_mut(share));
        let rest = aims.chunks_mut(share).zip(presses.chunks_mut(share)).zip(self.moves.chunks_mut(share));
        team.for_each(states.zip(rest).zip(self.outputs.iter_mut().enumerate()), |((states, rest), (part, output))| {
            let (((positions, velocities), walls), ((aims, presses), moves)) = (states, rest);
            output.presses.drain(..).for_each(|(index, press)| presses[index as usize - part * share] = press);
            for first in (0..moves.len()).step_by(CHUNK) {
                let own = first..moves.len().min(first + CHUNK);
                let (bodies, moves) = (&bodies[part * share..][own.clone()], &mut moves[own.clone()]);
                setting.doors.hold(bodies, &positions[own.clone()], moves);
                travel(setting.steering.map, bodies, &mut walls[own.clone()], &mut positions[own.clone()], moves);
                for ((velocity, aim), &step) in velocities[own.clone()].iter_mut().zip(&mut aims[own]).zip(&*moves) {
                    *velocity = step * (1.0 / setting.steering.dt);
                    // One who stands has no place to go back to, and one who is driven has only a direction.
                    aim.offset -= step * f32::from(aim.is_for_a_place());
                }
            }
        });
        self.outputs.iter_mut().flat_map(|output| output.signals.drain(..))
    }

    fn choose_moves(&mut self, setting: &Setting, columns: &mut Columns, share: usize, team: Team) {
        let Self { grid, view, moves, outputs, .. } = self;
        let (count, Setting { steering, options, .. }, dt) = (columns.len(), setting, setting.steering.dt);
        let Columns { bodies, positions, aims, walls, presses, efforts, glances, .. } = columns;
        let states = aims.chunks_mut(share).zip(efforts.chunks_mut(share)).zip(glances.chunks_mut(share));
        team.for_each(
            states.zip(moves.chunks_mut(share)).zip(outputs.iter_mut().enumerate()),
            |(states, (part, output))| {
                let (((aims, efforts), glances), moves) = states;
                let PartOutput { wishes, outcome, contacts, presses: new_presses, signals } = output;
                contacts.begin(moves.len());
                new_presses.reserve(moves.len() / 2);
                signals.reserve(CHUNK + moves.len() / 32);
                for first in (0..moves.len()).step_by(CHUNK) {
                    let own = first..moves.len().min(first + CHUNK);
                    let agents = part * share + own.start..part * share + own.end;
                    let gaze = Gaze::of(options, is_glancing(agents.start, count, steering.clock, dt.into()));
                    let mut chunk = Chunk {
                        view,
                        presses,
                        everyone: bodies,
                        bodies: &bodies[agents.clone()],
                        positions: &positions[agents.clone()],
                        walls: &walls[agents.clone()],
                        aims: &mut aims[own.clone()],
                        efforts: &mut efforts[own.clone()],
                        glances: &mut glances[own.clone()],
                        agents: agents.clone(),
                    };
                    refresh_aims(&mut chunk, steering, signals);
                    make_wishes(&chunk, setting.force, wishes);
                    Surroundings { view, grid, options, gaze, dt }.avoid(options.kernel, agents, wishes, outcome);
                    if gaze != Gaze::Near {
                        for (lane, glance) in chunk.glances.iter_mut().enumerate() {
                            *glance = Glance { urge: wishes.urge.get(lane), crowding: wishes.crowding.get(lane).x };
                        }
                    }
                    intend(&chunk, outcome, dt, &mut moves[own.clone()]);
                    contacts.collect(&chunk, &outcome.touches, dt, &mut moves[own]);
                    right_of_way::negotiate(&mut chunk, &outcome.meetings, dt, new_presses, signals);
                }
            },
        );
    }
}

/// Whether it is the turn of the chunk that starts at `first` to glance. The crowd takes turns in
/// bands, so that every step costs the same.
fn is_glancing(first: usize, count: usize, clock: f64, dt: f64) -> bool {
    let bands = (GLANCE_PERIOD / dt).round().max(1.0);
    // The half step keeps a turn clear of the border between two steps.
    let turn = (clock + dt / 2.0) / GLANCE_PERIOD + (first as f64 / count as f64 * bands).floor() / bands;
    turn.floor() != (turn + dt / GLANCE_PERIOD).floor()
}

/// A sorted copy of a crowd, to look at without moving anybody.
pub struct SortedCopy {
    stepper: Stepper,
    columns: Columns,
}

impl SortedCopy {
    const DT: f32 = 0.1;

    pub fn new(map: &CorridorMap, options: &CrowdOptions, original: &Columns) -> Self {
        let (mut stepper, mut columns) = (Stepper::default(), Columns::default());
        (0..original.len()).for_each(|index| columns.push(original.row(index)));
        stepper.sort(map, options, &mut columns, Self::DT, Team::ALONE);
        Self { stepper, columns }
    }

    fn visit(
        &mut self,
        options: &CrowdOptions,
        gaze: Gaze,
        size: usize,
        mut visit: impl FnMut(Surroundings, Range<usize>, &mut Wishes),
    ) {
        let (Stepper { grid, view, .. }, columns, mut wishes) = (&self.stepper, &mut self.columns, Wishes::default());
        for first in (0..columns.len()).step_by(size) {
            let agents = first..columns.len().min(first + size);
            let chunk = Chunk {
                view,
                presses: &columns.presses,
                everyone: &columns.bodies,
                bodies: &columns.bodies[agents.clone()],
                positions: &columns.positions[agents.clone()],
                walls: &columns.walls[agents.clone()],
                aims: &mut columns.aims[agents.clone()],
                efforts: &mut columns.efforts[agents.clone()],
                glances: &mut columns.glances[agents.clone()],
                agents: agents.clone(),
            };
            make_wishes(&chunk, None, &mut wishes);
            visit(Surroundings { view, grid, options, gaze, dt: Self::DT }, agents, &mut wishes);
        }
    }

    /// Each agent's slot, and the slots of those that it takes account of.
    pub fn neighbours(&mut self, options: &CrowdOptions) -> Vec<(u32, Vec<u32>)> {
        let (slots, mut lists) = (Vec::from_iter(self.columns.bodies.iter().map(|body| body.slot)), Vec::new());
        self.visit(options, Gaze::All, 1, |around, agents, wishes| {
            let others = avoidance::neighbours_of(around, agents.start, wishes);
            lists.push((slots[agents.start], others.into_iter().map(|other| slots[other]).collect()));
        });
        lists
    }

    /// Replaces `out` with the velocities that a kernel gives when everyone glances.
    pub fn run_kernel(&mut self, options: &CrowdOptions, kernel: Kernel, out: &mut Vec<Vec2>) {
        let mut outcome = Outcome::default();
        out.clear();
        self.visit(options, Gaze::of(options, true), CHUNK, |around, agents, wishes| {
            around.avoid(kernel, agents.clone(), wishes, &mut outcome);
            out.extend((0..agents.len()).map(|lane| outcome.velocities.get(lane)));
        });
    }
}

// The stages are kept out of line, so that a profile tells them apart.
#[inline(never)]
fn refresh_aims(chunk: &mut Chunk, steering: &Steering, signals: &mut Vec<(u32, Signal)>) {
    let stale = Picked::those(chunk.aims.iter_mut().map(|aim| {
        aim.valid_for -= steering.dt;
        aim.valid_for <= 0.0
    }));
    // In a large crowd each slot is a cache miss, and asked for together they overlap.
    std::hint::black_box(
        stale.iter().fold(0, |sum, lane| sum ^ steering.slots[chunk.bodies[lane].slot as usize].touch()),
    );
    for lane in stale.iter() {
        let (body, aim) = (&chunk.bodies[lane], &mut chunk.aims[lane]);
        let height = chunk.view.storeys.heights.get(chunk.agents.start + lane);
        let here = Position::new(chunk.positions[lane], height.map(|&height| height.into()));
        let velocity = chunk.view.velocity(chunk.agents.start + lane);
        let (slot, progress) = (&steering.slots[body.slot as usize], velocity.dot(aim.offset.normalize_or_zero()));
        *aim = slot.guide().refresh(steering, slot, body, here, progress).unwrap_or_else(|signal| {
            signals.push((body.slot, signal));
            // It carries on as it was until it is told what next.
            Aim { valid_for: f32::INFINITY, ..*aim }
        });
    }
}

#[inline(never)]
fn make_wishes(chunk: &Chunk, force: Option<HostForce>, wishes: &mut Wishes) {
    let count = chunk.bodies.len().min(CHUNK);
    let (aims, walls, efforts, glances) =
        (&chunk.aims[..count], &chunk.walls[..count], &chunk.efforts[..count], &chunk.glances[..count]);
    let presses = &chunk.presses[chunk.agents.start..][..count];
    for (lane, body) in chunk.bodies[..count].iter().enumerate() {
        let (effort, press) = (&efforts[lane], &presses[lane]);
        wishes.offset.set(lane, aims[lane].offset);
        wishes.speeds.set(lane, Vec2::new(aims[lane].speed, body.speed));
        wishes.limits.set(lane, Vec2::new(body.acceleration, effort.shove(press)));
        wishes.manner.set(lane, Vec2::new(body.boldness, f32::from(effort.is_attentive(press))));
        wishes.push.set(lane, Vec2::ZERO);
        (0..2).for_each(|side| wishes.normals[side].set(lane, walls[lane].normals[side]));
        wishes.distances.set(lane, walls[lane].distances);
        wishes.urge.set(lane, glances[lane].urge);
        wishes.crowding.set(lane, Vec2::new(glances[lane].crowding, 0.0));
    }
    for lane in Picked::those(efforts.iter().map(Effort::is_giving_way)).iter() {
        wishes.offset.set(lane, efforts[lane].retreat * 1e3);
        wishes.speeds.set(lane, Vec2::new(RETREAT_SPEED, 1.0) * chunk.bodies[lane].speed);
    }
    for (lane, &pace) in chunk.view.storeys.paces.get(chunk.agents.clone()).into_iter().flatten().enumerate() {
        wishes.speeds.set(lane, wishes.speeds.get(lane) * pace);
    }
    if let Some(force) = force {
        for (lane, agent) in chunk.agents.clone().enumerate() {
            wishes.push.set(lane, force(chunk.bodies[lane].slot, chunk.positions[lane], chunk.view.velocity(agent)));
        }
    }
}

/// The moves that the agents mean to make.
#[inline(never)]
fn intend(chunk: &Chunk, outcome: &Outcome, dt: f32, moves: &mut [Vec2]) {
    let wills = chunk.presses[chunk.agents.clone()].iter().zip(&*chunk.aims);
    for (lane, (step, (press, aim))) in moves.iter_mut().zip(wills).enumerate() {
        *step = if press.mode == Mode::Driven { aim.offset * aim.speed } else { outcome.velocities.get(lane) } * dt;
    }
    for lane in Picked::those(chunk.bodies.iter().map(|body| body.fence != Fence::default())).iter() {
        moves[lane] = chunk.bodies[lane].fence.hold(moves[lane]);
    }
}

/// Makes the moves, and replaces each with what the walls leave of it.
#[inline(never)]
fn travel(map: &CorridorMap, bodies: &[Body], walls: &mut [WallSense], positions: &mut [DVec2], moves: &mut [Vec2]) {
    let count = moves.len().min(CHUNK);
    let (bodies, walls, positions) = (&bodies[..count], &mut walls[..count], &mut positions[..count]);
    let near_walls = Picked::those((0..count).map(|index| {
        let in_the_open = walls[index].stays_in_the_open(bodies[index].radius, moves[index]);
        positions[index] += (moves[index] * f32::from(in_the_open)).as_dvec2();
        !in_the_open
    }));
    for index in near_walls.iter() {
        moves[index] = walls[index].travel(map, &mut positions[index], bodies[index].radius, moves[index]);
    }
}
