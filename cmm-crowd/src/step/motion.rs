//! The stages that move the agents. Each reads only what the one before has finished, so threads may share it freely.

use cmm_map::{CorridorMap, Position};
use glam::{DVec2, Vec2};

use super::Force;
use super::avoidance::{Outcome, Scans, Surroundings, Wishes};
use super::contact::{self, Contacts};
use super::overrides::Overrides;
use super::schedule::Schedule;
use super::steer::{Steered, Steering};
use super::survey::{self, Findings, Surveyed};
use crate::api::options::Model;
use crate::passages::right_of_way;
use crate::routing::barriers::Ground;
use crate::simd::LANES;
use crate::store::chunk::{Chunk, Encounter, Turn};
use crate::store::columns::{Body, CHUNK, Columns, Fence, Picked, SortBuffers};
use crate::store::intent::{Aim, Mode, Press, Signal};
use crate::store::roster::Roster;
use crate::store::view::{Reach, View};
use crate::store::walls::WallSense;
use crate::workers::Team;
use crate::world::World;

/// The crowd is cut into this many parts for each thread, so that none waits long for the last.
const PARTS_PER_THREAD: usize = 8;

/// What one part of the crowd works in, and leaves for the next stage.
#[derive(Default)]
struct Part {
    turns: Vec<Turn>,
    findings: Findings,
    wishes: Wishes,
    outcome: Outcome,
    /// A chunk's touches, and then its meetings.
    encounters: Vec<Encounter>,
    contacts: Contacts,
    /// By index.
    presses: Vec<(u32, Press)>,
    /// By slot: from steering, and from giving way.
    signals: [Vec<(u32, Signal)>; 2],
}

impl AsMut<Contacts> for Part {
    fn as_mut(&mut self) -> &mut Contacts {
        &mut self.contacts
    }
}

/// The memory that a step works in.
#[derive(Default)]
pub struct Stepper {
    view: View,
    moves: Vec<Vec2>,
    overrides: Overrides,
    buffers: SortBuffers,
    parts: Vec<Part>,
    /// The agents in a part.
    share: usize,
    dt: f32,
}

/// The chunks of a part that has `count` agents, with their turns.
fn chunks(turns: &[Turn], count: usize) -> impl Iterator<Item = (std::ops::Range<usize>, Turn)> + '_ {
    turns.iter().zip((0..).step_by(CHUNK)).map(move |(&turn, first)| (first..count.min(first + CHUNK), turn))
}

/// The seconds by which the agent at an index moves on in this substep.
fn dt_of(parts: &[Part], share: usize) -> impl Fn(usize) -> f32 {
    move |index| parts[index / share].turns[index % share / CHUNK].dt
}

impl Stepper {
    pub fn sort(&mut self, World { map, options, grid, columns, roster, .. }: &mut World, team: Team) {
        survey::sort(map, Reach::of(options), grid, columns, &mut self.buffers, team);
        columns.bodies.iter().enumerate().for_each(|(index, body)| roster.set_index(body.slot, index));
    }

    pub fn begin(&mut self, world: &mut World, dt: f64, team: Team) {
        self.overrides.suspend(world, &mut self.view.layers);
        let World { map, columns, options, .. } = world;
        let (count, parts) = (columns.len(), if team.size == 1 { 1 } else { team.size * PARTS_PER_THREAD });
        (self.share, self.dt) = (count.div_ceil(parts).next_multiple_of(CHUNK).max(CHUNK), dt as f32);
        self.parts.resize_with(count.div_ceil(self.share), Part::default);
        self.moves.resize(count, Vec2::ZERO);
        self.view.resize(count);
        self.view.storeys.survey((map, options.along_slope), columns, count.next_multiple_of(LANES), team);
    }

    /// Renews the aims that have run out, and then the view.
    pub fn steer(&mut self, world: &mut World, dt: f64, team: Team) {
        let World { options, columns, roster, planning, doors, grid, focus, clock, .. } = world;
        let (schedule, share) = (Schedule { focus, clock: *clock, dt, agents: columns.len() }, self.share);
        let ground = Ground { planner: &planning.planner, doors, profiles: &planning.profiles };
        let (steering, reach) = (Steering::new(ground, &roster.slots, *clock), Reach::of(options));
        let Columns { bodies, positions, velocities, aims, walls, presses, efforts, .. } = columns;
        let View { blocks, records, storeys, .. } = &mut self.view;
        let shares = aims.chunks_mut(share).zip(blocks.chunks_mut(share / LANES).zip(records.chunks_mut(share)));
        team.for_each(
            shares.zip(self.parts.iter_mut().zip((0..).step_by(share))),
            |((aims, (blocks, records)), (part, start))| {
                part.turns.clear();
                part.findings.clear();
                part.signals.iter_mut().for_each(|signals| signals.reserve(CHUNK + aims.len() / 32));
                let shares =
                    aims.chunks_mut(CHUNK).zip(blocks.chunks_mut(CHUNK / LANES).zip(records.chunks_mut(CHUNK)));
                for ((aims, view), first) in shares.zip((start..).step_by(CHUNK)) {
                    let own = first..first + aims.len();
                    let turn = schedule.turn(first, &positions[own.clone()]);
                    let stale = Picked::those(aims.iter_mut().map(|aim| {
                        aim.valid_for -= turn.dt;
                        aim.valid_for <= 0.0
                    }));
                    // In a large crowd each slot is a cache miss, and asked for together they overlap.
                    let touch = |sum, lane: usize| sum ^ roster.slots[bodies[first + lane].slot as usize].touch();
                    std::hint::black_box(stale.iter().fold(0, touch));
                    for index in stale.iter().map(|lane| first + lane) {
                        let here =
                            Position::new(positions[index], storeys.heights.get(index).map(|&height| height.into()));
                        let (body, walls, effort) = (&bodies[index], &walls[index], &efforts[index]);
                        let signal = steering.renew(
                            &Steered {
                                body,
                                here,
                                velocity: velocities[index],
                                walls,
                                effort,
                                mode: presses[index].mode,
                            },
                            &mut aims[index - first],
                        );
                        part.signals[0].extend(signal.map(|signal| (body.slot, signal)));
                    }
                    let surveyed = Surveyed {
                        first,
                        bodies: &bodies[own.clone()],
                        positions: &positions[own.clone()],
                        velocities: &velocities[own.clone()],
                        aims,
                        efforts: &efforts[own.clone()],
                        presses: &presses[own],
                    };
                    part.findings.write(view, &surveyed, grid, reach, turn.dt);
                    part.turns.push(turn);
                }
            },
        );
        let findings = || self.parts.iter().map(|part| &part.findings);
        self.view.greatest_bulk = findings().map(|own| own.greatest_bulk).fold(0.0, f32::max);
        self.view.visitors.list(findings().flat_map(|own| own.outsized.iter().copied()), grid, positions);
    }

    pub fn choose_moves(&mut self, world: &mut World, force: Option<Force>, team: Team) {
        let (Self { view, moves, parts, share, .. }, World { map, options, columns, roster, grid, .. }) = (self, world);
        let Columns { bodies, positions, aims, walls, presses, efforts, decisions, .. } = columns;
        let (share, model, is_default) = (*share, options.parameters.rounded(), options.model == Model::Anticipation);
        let states = aims.chunks_mut(share).zip(efforts.chunks_mut(share)).zip(decisions.chunks_mut(share));
        let shares = states.zip(moves.chunks_mut(share)).zip(parts.iter_mut().zip((0..).step_by(share)));
        team.for_each(shares, |((((aims, efforts), decisions), moves), (part, start))| {
            let Part { turns, wishes, outcome, encounters, contacts, presses: new_presses, signals, .. } = part;
            let mut scans = Scans::starting_at(start, grid, view);
            encounters.clear();
            encounters.reserve(Outcome::USUAL_NEAR);
            contacts.begin(moves.len());
            new_presses.reserve(moves.len());
            wishes.push = Default::default();
            for (own, turn) in chunks(turns, moves.len()) {
                let (agents, moves) = (start + own.start..start + own.end, &mut moves[own.clone()]);
                if turn.dt == 0.0 {
                    moves.fill(Vec2::ZERO);
                    continue;
                }
                let mut chunk = Chunk {
                    turn,
                    view,
                    presses,
                    everyone: bodies,
                    bodies: &bodies[agents.clone()],
                    positions: &positions[agents.clone()],
                    walls: &walls[agents.clone()],
                    aims: &mut aims[own.clone()],
                    efforts: &mut efforts[own.clone()],
                    decisions: &mut decisions[own],
                    agents: agents.clone(),
                };
                let around = Surroundings { view, options, model, turn };
                wishes.fill(&chunk);
                if around.look() {
                    wishes.fill_for_a_look(&chunk);
                }
                force.into_iter().for_each(|force| ask_host(&chunk, force, roster, wishes));
                around.avoid(options.kernel, agents, &mut scans, wishes, outcome);
                intend(&chunk, outcome, moves);
                around.list_touches(chunk.agents.start, &outcome.near, encounters);
                contacts.collect(&chunk, encounters, moves);
                if turn.decides() {
                    for (lane, decision) in chunk.decisions.iter_mut().enumerate().take_while(|_| is_default) {
                        *decision = outcome.decision(lane);
                    }
                    around.list_meetings(chunk.agents.start, chunk.walls, &outcome.near, encounters);
                    right_of_way::negotiate(&mut chunk, map, encounters, new_presses, &mut signals[1]);
                }
            }
        });
    }

    pub fn keep_apart(&mut self, world: &World, team: Team) {
        self.overrides.choose_moves(world, &mut self.moves, dt_of(&self.parts, self.share));
        contact::resolve(&mut self.parts, &mut self.moves, &world.columns, self.dt, team);
        self.overrides.cancel_moves(world, &mut self.moves, dt_of(&self.parts, self.share));
    }

    pub fn travel(&mut self, world: &mut World, team: Team) {
        let World { map, columns, doors, grid, roster, planning, .. } = world;
        let ground = Some(Ground { planner: &planning.planner, doors, profiles: &planning.profiles });
        let ground = ground.filter(|ground| ground.has_barriers());
        let (share, Columns { bodies, positions, velocities, aims, walls, presses, .. }) = (self.share, columns);
        let states = positions.chunks_mut(share).zip(velocities.chunks_mut(share)).zip(walls.chunks_mut(share));
        let rest = aims.chunks_mut(share).zip(presses.chunks_mut(share)).zip(self.moves.chunks_mut(share));
        let shares = states.zip(rest).zip(self.parts.iter_mut().zip((0..).step_by(share)));
        team.for_each(shares, |((states, rest), (part, start))| {
            let (((positions, velocities), walls), ((aims, presses), moves)) = (states, rest);
            part.presses.drain(..).for_each(|(index, press)| presses[index as usize - start] = press);
            for (own, turn) in chunks(&part.turns, moves.len()).filter(|entry| entry.1.dt > 0.0) {
                let (bodies, moves) = (&bodies[start..][own.clone()], &mut moves[own.clone()]);
                let (walls, positions) = (&mut walls[own.clone()], &mut positions[own.clone()]);
                match ground {
                    Some(ground) => travel_within(ground, roster, bodies, walls, positions, moves),
                    None => travel(map, bodies, walls, positions, moves),
                }
                note_moves(moves, turn.dt, &mut velocities[own.clone()], &mut aims[own]);
            }
        });
        // The speeds are a step old, so one who speeds up may be noticed a step late, at the very edge of the range.
        let top_speed = |kind: usize| self.parts.iter().map(|part| part.findings.top_speeds[kind]).fold(0.0, f32::max);
        grid.add_drift([top_speed(0), top_speed(0).max(top_speed(1))].map(|speed| speed * self.dt));
        self.overrides.resume(world, self.dt, dt_of(&self.parts, self.share));
    }

    /// In an order that does not depend on the number of parts.
    pub fn signals(&mut self, mut visit: impl FnMut(u32, Signal)) {
        for source in 0..2 {
            let signals = self.parts.iter_mut().flat_map(|part| part.signals[source].drain(..));
            signals.for_each(|(slot, signal)| visit(slot, signal));
        }
    }
}

fn ask_host(chunk: &Chunk, force: Force, roster: &Roster, wishes: &mut Wishes) {
    const STRONGEST: DVec2 = DVec2::splat(1e6);
    for (lane, agent) in chunk.agents.clone().enumerate() {
        let push =
            force(roster.id(chunk.bodies[lane].slot), chunk.positions[lane], chunk.view.seen(agent).velocity.into());
        wishes.push.set(lane, if push.is_nan() { Vec2::ZERO } else { push.clamp(-STRONGEST, STRONGEST).as_vec2() });
    }
}

/// The moves that the agents mean to make.
// The stages are kept out of line, so that a profile tells them apart.
#[inline(never)]
fn intend(chunk: &Chunk, outcome: &Outcome, moves: &mut [Vec2]) {
    let presses = &chunk.presses[chunk.agents.clone()];
    moves.iter_mut().enumerate().for_each(|(lane, step)| *step = outcome.velocities.get(lane) * chunk.turn.dt);
    let is_bound = |(body, press): (&Body, &Press)| (body.fence != Fence::default()) | (press.mode == Mode::Driven);
    for lane in Picked::those(chunk.bodies.iter().zip(presses).map(is_bound)).iter() {
        let (aim, fence) = (&chunk.aims[lane], chunk.bodies[lane].fence);
        if presses[lane].mode == Mode::Driven {
            moves[lane] = aim.offset * aim.speed * chunk.turn.dt;
        }
        moves[lane] = if chunk.efforts[lane].is_giving_way() { fence.sideways() } else { fence }.hold(moves[lane]);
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
        !in_the_open & (moves[index] != Vec2::ZERO)
    }));
    for index in near_walls.iter() {
        moves[index] = walls[index].travel(map, &mut positions[index], bodies[index].radius, moves[index]);
    }
}

/// The same, where there are closed doors or excluded ground.
#[inline(never)]
fn travel_within(
    ground: Ground,
    roster: &Roster,
    bodies: &[Body],
    walls: &mut [WallSense],
    positions: &mut [DVec2],
    moves: &mut [Vec2],
) {
    for (lane, body) in bodies.iter().enumerate() {
        if moves[lane] == Vec2::ZERO {
            continue;
        }
        let barriers =
            ground.barriers_of(roster.slots[body.slot as usize].profile, (positions[lane], walls[lane].half));
        let (before, one) = ((positions[lane], walls[lane]), lane..lane + 1);
        let is_near = barriers.hold(before.0, body.radius, &mut moves[lane]);
        let held = moves[lane];
        travel(
            ground.planner.map(),
            &bodies[one.clone()],
            &mut walls[one.clone()],
            &mut positions[one.clone()],
            &mut moves[one],
        );
        let line = [before.0, positions[lane]];
        if is_near && (barriers.is_shut(line) || moves[lane] != held && barriers.is_trespass(line)) {
            (positions[lane], walls[lane], moves[lane]) = (before.0, before.1, Vec2::ZERO);
        }
    }
}

#[inline(never)]
fn note_moves(moves: &[Vec2], dt: f32, velocities: &mut [Vec2], aims: &mut [Aim]) {
    for ((velocity, aim), &step) in velocities.iter_mut().zip(aims).zip(moves) {
        *velocity = step * (1.0 / dt);
        // One who is driven has only a direction.
        aim.offset -= step * f32::from(aim.is_for_a_place());
    }
}
