//! Who gives way when there is no room to pass.
//!
//! An agent's *claim* grows while it is held up, and with each metre that it walks in single file. Of two who block
//! each other, the one with the weaker claim gives way, and passes the stronger claim on to those behind it. So a
//! passage belongs to the side that is deeper in it, until the other has waited long enough to take its turn. Those
//! who go the same way only lend each other their claims, so a queue never backs away from its door.

use std::hint::select_unpredictable;

use cmm_map::CorridorMap;
use glam::Vec2;

use super::retreat;
use crate::store::chunk::{Chunk, Encounter};
use crate::store::columns::{Body, CHUNK, Picked};
use crate::store::intent::{Aim, Effort, Mode, Plight, Press, Signal};

/// One step of priority outweighs this many seconds of waiting.
const PRIORITY_WORTH: f32 = 1000.0;
/// Above any priority: the claim of one who is cornered, and that of one whom the host drives.
const ESCAPING: f32 = 110.0 * PRIORITY_WORTH;
const DRIVEN: f32 = 1000.0 * PRIORITY_WORTH;
/// A metre in single file is worth this many, and so many metres count.
const DEPTH_WORTH: f32 = 6.0;
const DEEPEST: f32 = 10.0;
/// In metres of walking in the open, over which a claim is forgotten.
const MEMORY: f32 = 2.0;
/// An agent is held up below this share of the speed that it wants...
const HELD_UP: f32 = 0.08;
/// ...and presses its claim after this many seconds of that.
const PATIENCE: f32 = 2.0;
/// In seconds. Two who stall for so long in the door of their own queue are wedged.
const WEDGED: f32 = 0.6;
/// The most agents that a claim passes through, which also keeps it from feeding itself.
const LONGEST_REACH: u8 = 30;
/// How many who stand may pass a walker's request on, when that presses no claim.
const COURTESIES: u8 = 2;
/// In seconds: how long it gives way for after it was last asked to.
const GIVING_WAY: f32 = 0.5;
/// In seconds. One who cannot give way for so long, because of the walls or of anything, is cornered, and takes the
/// right of way itself.
const CORNERED: [f32; 2] = [1.5, 5.0];
/// In seconds. One who stands, and cannot get back to its place for about so long, is kept from it.
const HOMESICK: f32 = 6.0;
/// In seconds: how long an agent keeps to the right for, after it has brushed past an oncomer.
const KEEPING_RIGHT: f32 = 60.0;
/// The share of two radii within which one is in the other's way.
const LANE: f32 = 0.95;

impl Effort {
    #[inline]
    fn claim(&self, body: &Body, mode: Mode) -> f32 {
        let walkers = self.waited + self.depth * DEPTH_WORTH;
        let earned = [if self.escape > 0.0 { walkers } else { -0.5 * PRIORITY_WORTH }, walkers, DRIVEN];
        let rank = if self.escape > 0.0 { ESCAPING } else { (body.priority + 0.4 * body.boldness) * PRIORITY_WORTH };
        earned[mode as usize] + rank + luck(body)
    }
}

/// From 0 to 1. It keeps any two from being level.
#[inline]
fn luck(body: &Body) -> f32 {
    (body.key >> 20) as f32 / 4096.0
}

/// Whether a body is in the way of one that moves from the origin.
#[inline]
pub(super) fn is_in_lane(way: Vec2, offset: Vec2, radii: f32) -> bool {
    (way.dot(offset) > 0.0) & (way.perp_dot(offset).abs() < radii * LANE)
}

/// Another's claim on an agent.
#[derive(Clone, Copy)]
struct Demand {
    claim: f32,
    by: u32,
    /// How many agents further it may pass.
    reach: u8,
    courtesies: u8,
}

const NO_DEMAND: Demand = Demand { claim: f32::MIN, by: 0, reach: 0, courtesies: 0 };

/// What an agent makes of those whom it meets.
#[derive(Clone, Copy)]
struct Company {
    /// The strongest of those who want it out of the way, and of those who want it to get on.
    opposed: Demand,
    backed: Demand,
    has_walkers: bool,
    has_standers: bool,
    /// Someone is not going its way.
    is_crossed: bool,
    /// The slot of one whom it has come up against, and who has arrived at its own goal.
    settled_by: Option<u32>,
    settled_kin: u16,
    /// Its way back is blocked by one to whom it has passed the claim on, and who has yet to get going.
    waits_for_file: bool,
}

impl Company {
    const NONE: Self = Self {
        opposed: NO_DEMAND,
        backed: NO_DEMAND,
        has_walkers: false,
        has_standers: false,
        is_crossed: false,
        settled_by: None,
        settled_kin: 0,
        waits_for_file: false,
    };
}

/// Updates the chunk's efforts from its meetings, and lists the presses that change, by index.
#[inline(never)]
pub fn negotiate(
    chunk: &mut Chunk,
    map: &CorridorMap,
    meetings: &[Encounter],
    changes: &mut Vec<(u32, Press)>,
    signals: &mut Vec<(u32, Signal)>,
) {
    let (presses, first) = (chunk.presses, chunk.agents.start);
    let mut companies = [Company::NONE; CHUNK];
    for effort in chunk.efforts.iter_mut() {
        // A long wait in a queue must not make it forget.
        effort.keeps_right_for -= chunk.turn.decides_for * f32::from(effort.stalled == 0.0);
    }
    for &encounter @ Encounter { lane, other } in meetings {
        let (agent, theirs) = (first + lane as usize, &presses[other as usize]);
        let likeness = chunk.view.seen(agent).heading.dot(chunk.view.seen(other as usize).heading);
        let effort = &mut chunk.efforts[lane as usize];
        companies[lane as usize % CHUNK].is_crossed |= likeness < 0.5;
        let are_walking =
            (theirs.mode == Mode::Walking) & (theirs.plight != Plight::GivingWay) & !effort.is_giving_way();
        effort.keeps_right_for = select_unpredictable(
            are_walking & (likeness < -0.8) & ((theirs.mark != presses[agent].mark) | (theirs.mark == 0)),
            KEEPING_RIGHT,
            effort.keeps_right_for,
        );
        if (effort.stalled > WEDGED)
            | theirs.is_pressing()
            | (theirs.mode == Mode::Standing)
            | (presses[agent].mode == Mode::Standing)
        {
            meet(chunk, encounter, &mut companies[lane as usize % CHUNK]);
        }
    }
    // Most agents walk freely, and have nothing to update.
    let count = chunk.bodies.len().min(CHUNK);
    let involved = Picked::those((0..count).map(|lane| {
        let (seen, effort, company) = (chunk.view.seen(first + lane), &chunk.efforts[lane], &companies[lane]);
        (seen.velocity.dot(seen.heading) < HELD_UP * chunk.aims[lane].speed)
            | (effort.stalled + effort.waited + effort.depth + effort.escape + effort.giving_way_for > 0.0)
            | (company.opposed.claim.max(company.backed.claim) > f32::MIN)
            | chunk.walls[lane].is_single_file(seen.radius)
            | presses[first + lane].is_pressing()
            | (presses[first + lane].is_among_standers != company.has_standers)
            | ((presses[first + lane].mode != Mode::Walking) & (chunk.aims[lane].speed > 0.0))
            | (presses[first + lane].mode == Mode::Driven)
    }));
    for lane in involved.iter() {
        changes.push(((first + lane) as u32, update(chunk, map, meetings, lane, &companies[lane])));
        let (body, is_standing) = (&chunk.bodies[lane], presses[first + lane].mode == Mode::Standing);
        let patience = HOMESICK * (0.5 + luck(body)) + 3.0 * chunk.aims[lane].offset.length() / body.speed;
        let is_kept_away = is_standing && !chunk.efforts[lane].is_giving_way() && chunk.efforts[lane].waited > patience;
        signals.extend(is_kept_away.then_some((body.slot, Signal::KeptAway)));
        signals.extend(companies[lane].settled_by.map(|other| (chunk.bodies[lane].slot, Signal::Crowded(other))));
    }
}

#[inline]
fn meet(chunk: &Chunk, Encounter { lane, other }: Encounter, company: &mut Company) {
    let (lane, agent) = (lane as usize, chunk.agents.start + lane as usize);
    let (own, theirs, effort) = (&chunk.presses[agent], &chunk.presses[other as usize], &chunk.efforts[lane]);
    let [own_body, their_body] = [agent, other as usize].map(|agent| chunk.view.seen(agent));
    let (offset, radii) = (own_body.position - their_body.position, own_body.radius + their_body.radius);
    let heading = if effort.is_giving_way() { chunk.aims[lane].heading() } else { own_body.heading };
    let is_in_their_way = is_in_lane(their_body.heading, offset, radii);
    let is_kin = (theirs.mark == own.mark) & (theirs.mark != 0);
    let courtesies = if theirs.mode == Mode::Standing { theirs.courtesies.saturating_sub(1) } else { COURTESIES };
    let mut demand = Demand { claim: theirs.claim, by: other, reach: theirs.reach.saturating_sub(1), courtesies };
    let is_held_up = effort.stalled > PATIENCE;
    let is_touching = offset.length_squared() < radii * radii * 1.2;
    company.waits_for_file |= effort.is_giving_way()
        && is_touching
        && their_body.velocity.dot(their_body.heading) < 0.1
        && theirs.plight == Plight::GivingWay
        && theirs.claim < own.claim
        && their_body.heading.dot(offset) < 0.0
        && is_in_lane(own_body.heading, -offset, radii);

    if own.mode == Mode::Standing {
        let is_passing = theirs.mode != Mode::Standing
            || theirs.plight == Plight::GivingWay && (theirs.courtesies > 0 || theirs.is_pressing());
        company.has_walkers |= is_passing;
        if is_passing && is_in_their_way && !(is_kin && theirs.mode == Mode::Walking) {
            demand.claim = demand.claim.max(0.0);
            company.opposed = if demand.claim > company.opposed.claim { demand } else { company.opposed };
        }
        return;
    }
    let is_ahead = is_in_lane(heading, -offset, radii * 1.5);
    company.has_standers |= is_ahead & !is_kin & (theirs.mode == Mode::Standing);
    if is_ahead & is_kin & (theirs.mode == Mode::Standing) & (effort.stalled > 0.0) {
        // One who stopped behind the first that it met would make a file, far out from the goal.
        company.settled_kin += 1;
        if company.settled_kin > 1 || is_held_up {
            company.settled_by = Some(chunk.everyone[other as usize].slot);
        }
    }
    if !(theirs.is_pressing() || is_kin && theirs.mode == Mode::Walking) {
        return;
    }
    let (likeness, is_blocked) = (heading.dot(their_body.heading), is_in_lane(heading, -offset, radii));
    // Round a bend, only one of two may have the other straight ahead.
    let is_head_on =
        (is_in_their_way && (likeness < 0.0 || is_blocked)) || (is_blocked && their_body.heading.dot(offset) > 0.0);
    let is_tight = theirs.plight != Plight::HeldUp || matches!(own.plight, Plight::Confined | Plight::GivingWay);
    let has_escaper = effort.escape > 0.0 || theirs.claim >= ESCAPING && theirs.plight != Plight::GivingWay;
    let is_opposed = if is_kin && !has_escaper {
        // In their own queue, claims do not count. Of two who are wedged in the door, the one who is further on goes
        // first, and the longer the other cannot back out, the more of those behind it make room.
        demand.claim = effort.claim(&chunk.bodies[lane], own.mode) + 1.0;
        if theirs.plight == Plight::GivingWay {
            demand.claim = demand.claim.max(theirs.claim);
            theirs.is_pressing() && is_in_their_way && is_touching
        } else {
            demand.reach =
                if effort.is_giving_way() { reach_after(2.0 * (effort.stalled - WEDGED) + PATIENCE) } else { 0 };
            let is_in_door = chunk.walls[lane].is_in_door(own_body.radius) || theirs.is_in_door && is_held_up;
            let converge = heading.dot(offset) < 0.0 && their_body.heading.dot(offset) > 0.0;
            effort.stalled > WEDGED
                && is_touching
                && is_in_door
                && converge
                && (heading + their_body.heading).dot(offset) < 0.0
        }
    } else if is_tight || has_escaper {
        is_head_on && theirs.is_pressing()
    } else {
        // Those who are wedged send back more of the others the longer that lasts.
        demand.reach = if is_head_on { demand.reach.min(reach_after(effort.stalled)) } else { demand.reach };
        is_head_on && is_held_up && is_touching
    };
    if is_opposed && demand.claim > company.opposed.claim {
        company.opposed = demand;
    } else if theirs.is_pressing() && !is_head_on && is_in_their_way && theirs.claim > company.backed.claim {
        company.backed = Demand { claim: theirs.claim, reach: theirs.reach - 1, ..demand };
    }
}

fn reach_after(stalled: f32) -> u8 {
    ((stalled - PATIENCE).ceil() as u8).min(LONGEST_REACH)
}

/// Counts the time since the last decision into an agent's effort.
fn count_effort(
    effort: &mut Effort,
    aim: &Aim,
    velocity: Vec2,
    [is_confined, is_among_standers]: [bool; 2],
    period: f32,
) {
    /// In seconds. A longer stall would take too long to undo.
    const LONGEST_STALL: f32 = 20.0;
    let way = if effort.is_giving_way() { effort.retreat } else { aim.heading() };
    let wish = if effort.is_giving_way() { aim.speed.max(0.5) } else { aim.speed };
    // The progress is summed with its sign, so that being jostled does not count.
    let shortfall = if way == Vec2::ZERO { -1.0 } else { 1.0 - velocity.dot(way) / (HELD_UP * wish) };
    effort.stalled = (effort.stalled + period * shortfall.min(1.0)).clamp(0.0, LONGEST_STALL);
    let walked = velocity.dot(aim.heading()) * period;
    if effort.stalled > 0.0 || effort.is_giving_way() {
        effort.waited += period;
    }
    if is_confined {
        effort.depth = (effort.depth + walked).clamp(0.0, DEEPEST);
    } else {
        let forget = |value: f32, way: f32| (value - (value + 0.5) * (way / MEMORY).clamp(0.0, 1.0)).max(0.0);
        // Those who stand return to their places, and push it back by as much as it has gained.
        let onward = if effort.is_giving_way() || is_among_standers { 0.0 } else { walked };
        effort.escape = (effort.escape - onward).clamp(0.0, MEMORY * f32::from(effort.escape > 0.0));
        (effort.waited, effort.depth) = (forget(effort.waited, onward), forget(effort.depth, walked.abs()));
    }
}

#[inline]
fn update(chunk: &mut Chunk, map: &CorridorMap, meetings: &[Encounter], lane: usize, company: &Company) -> Press {
    let (agent, body, period) = (chunk.agents.start + lane, &chunk.bodies[lane], chunk.turn.decides_for);
    let (mut press, mut effort) = (chunk.presses[agent], chunk.efforts[lane]);
    // Its claim is taken as the others last saw it, so that two come to the same answer.
    let mut claim = effort.claim(body, press.mode);
    if press.mode == Mode::Driven {
        return Press { claim, plight: Plight::Confined, reach: LONGEST_REACH, ..press };
    }
    let (is_confined, was_giving_way) = (chunk.walls[lane].is_single_file(body.radius), effort.is_giving_way());
    count_effort(
        &mut effort,
        &chunk.aims[lane],
        chunk.view.seen(agent).velocity,
        [is_confined, company.has_standers],
        period,
    );
    effort.giving_way_for = (effort.giving_way_for - period).max(0.0);
    let handover = 0.05 * (1.0 + luck(body));
    let (opposed, backed) = (company.opposed.claim - handover, company.backed.claim - handover);
    let is_kin = chunk.presses[company.opposed.by as usize].mark == press.mark && press.mark != 0;
    if company.waits_for_file && !is_kin {
        // A long file takes longer to start than it takes to feel cornered, and both sides would keep turning round.
        effort.stalled = effort.stalled.min(2.0 * CORNERED[0] + period);
    }
    let is_walled_in = || {
        let step = effort.retreat.normalize_or_zero() * body.radius;
        chunk.walls[lane].hold_off(body.radius, step).dot(step) < 0.25 * step.length_squared()
    };
    let is_cornered = was_giving_way
        && match press.mode == Mode::Walking {
            true if effort.stalled > CORNERED[1] * (1.0 + luck(body)) => true,
            false if company.opposed.reach < retreat::INSISTENCE => false,
            _ => effort.stalled > CORNERED[0] * (1.0 + luck(body)) && is_walled_in(),
        };
    if is_cornered && opposed > claim && opposed < 0.5 * DRIVEN {
        (effort.escape, effort.giving_way_for) = (MEMORY, 0.0);
        effort.waited += (opposed + DEEPEST - effort.claim(body, press.mode)).max(0.0);
        claim = effort.claim(body, press.mode);
    }

    let is_away = chunk.aims[lane].speed > 0.0 && effort.stalled < HOMESICK;
    if opposed > claim && (opposed > backed || is_kin) {
        effort.retreat = retreat::choose(chunk, map, meetings, lane, company.opposed.by as usize, &effort);
        effort.giving_way_for = GIVING_WAY;
        effort.stalled = if was_giving_way {
            effort.stalled
        } else {
            effort.stalled.min(if is_kin { WEDGED } else { PATIENCE } + period)
        };
        (press.claim, press.reach, press.plight) = (opposed, company.opposed.reach, Plight::GivingWay);
        press.courtesies = company.opposed.courtesies;
        press.stands_firm = press.mode == Mode::Standing
            && (effort.retreat == Vec2::ZERO || effort.retreat.dot(chunk.aims[lane].offset) > 0.5 * retreat::COURTESY);
    } else if effort.is_giving_way() {
        // It is no longer asked, and so asks nobody else.
        (press.reach, press.courtesies) = (0, 0);
    } else if press.mode == Mode::Walking || effort.escape > 0.0 && is_away {
        let held_up_for = effort.stalled.max(0.5 * effort.waited * f32::from(company.has_standers));
        let own_reach = if is_confined || effort.escape > 0.0 { LONGEST_REACH } else { reach_after(held_up_for) };
        press.plight = if is_confined { Plight::Confined } else { Plight::HeldUp };
        (press.claim, press.reach) = (effort.claim(body, press.mode), own_reach);
        if backed > press.claim {
            (press.claim, press.reach) = (backed, company.backed.reach);
        }
    } else {
        (press.claim, press.reach, press.plight) = (claim, 0, Plight::None);
        press.stands_firm = chunk.aims[lane].speed > 0.0 && chunk.aims[lane].offset.length() > 0.5 * retreat::COURTESY;
        let (aim, before) = (&chunk.aims[lane], chunk.efforts[lane].waited);
        let is_on_its_way = aim.speed > 0.0 && aim.is_for_a_place() && !company.has_walkers && !was_giving_way;
        effort = Effort { waited: (before + period) * f32::from(is_on_its_way), ..Effort::default() };
    }
    press.is_among_standers = company.has_standers;
    press.is_in_door = chunk.walls[lane].is_in_door(body.radius);
    press.shoves = company.is_crossed && press.is_pressing() && effort.stalled > WEDGED;
    chunk.efforts[lane] = effort;
    press
}
