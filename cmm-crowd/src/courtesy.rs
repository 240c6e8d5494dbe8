//! Who gives way when there is no room to pass.
//!
//! An agent's *claim* grows for as long as it is held up, and presses on whoever is in its way. One
//! with a weaker claim takes that claim on, and backs away if it was going the other way. So the
//! strongest claim in a jam clears a lane through it, however many agents deep that is.

use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::avoidance::{CHUNK, Encounter, Snapshot};
use crate::columns::{Body, Chunk, Picked, Temper};

/// A claim loses this much with each agent that it passes through, so that it cannot feed itself.
const HANDOVER: f32 = 0.02;
/// The most agents who are going one way that an urgent claim from that way sends back.
const DEEPEST_RETREAT: u8 = 3;
/// One step of priority outweighs this many seconds of waiting.
const PRIORITY_WORTH: f32 = 1000.0;
/// An agent that has not got this many metres from one spot...
const STUCK_DISTANCE: f32 = 1.0;
/// ...in this many seconds is stuck.
pub const STUCK_TIME: f32 = 30.0;
/// An agent is held up below this share of the speed that it wants.
const HELD_UP: f32 = 0.09;
/// A claim reaches this many agents deep for each square second of waiting.
const REACH_GROWTH: f32 = 4.0;
/// In seconds of waiting.
const URGENT_AFTER: f32 = 10.0;
const SHOVES_AFTER: f32 = 1.0;
/// In m/s.
const SHOVE_SPEED: f32 = 0.15;
/// In seconds.
const RETREAT_TIME: f32 = 0.7;
/// How far to the side a walker retreats, for each metre back.
const RETREAT_SLANT: f32 = 0.7;

#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Mode {
    #[default]
    Standing,
    Walking,
    /// By the host. It avoids nobody, and nobody can push it.
    Driven,
}

/// What an agent's neighbours feel of it.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Press {
    claim: f32,
    /// The direction that the claim is for.
    way: Vec2,
    /// Stands for the place that it is going to, or has settled at. 0 if that is none.
    pub mark: u16,
    pub mode: Mode,
    /// How many agents deep it makes others back away. At 0, only those who stand step aside.
    reach: u8,
    /// It has waited so long that even those who are going its way must make room.
    is_urgent: bool,
    /// The claim is another's.
    is_borrowed: bool,
}

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Effort {
    pub press: Press,
    /// In seconds.
    pub waited: f32,
    /// How long it will go on backing away, and where to.
    giving_way_for: f32,
    retreat: Vec2,
    /// From the last spot that counted as progress, and the seconds since.
    drift: Vec2,
    pub stalled: f32,
}

impl Effort {
    pub fn begin(mode: Mode, mark: u16) -> Self {
        Self { press: Press { mode, mark, ..Press::default() }, ..Self::default() }
    }

    /// The direction to back away in, while it gives way.
    #[inline]
    pub fn retreat(&self) -> Option<Vec2> {
        (self.giving_way_for > 0.0).then_some(self.retreat)
    }

    /// The least speed that it walks at, whoever is in its way.
    #[inline]
    pub fn shove(&self) -> f32 {
        if self.press.reach > 0 && self.waited > SHOVES_AFTER { SHOVE_SPEED } else { 0.0 }
    }

    /// Notes a move, and says whether the agent has just become stuck.
    #[inline]
    pub fn record(&mut self, step: Vec2, dt: f32) -> bool {
        let (drift, before) = (self.drift + step, self.stalled);
        let is_stalled =
            (drift.length_squared() < STUCK_DISTANCE * STUCK_DISTANCE) & (self.press.mode == Mode::Walking);
        (self.drift, self.stalled) = (drift * f32::from(is_stalled), (before + dt) * f32::from(is_stalled));
        (before < STUCK_TIME) & (self.stalled >= STUCK_TIME)
    }

    #[inline]
    fn own_claim(&self, body: &Body, temper: &Temper) -> f32 {
        // Each agent loses patience at its own rate, so no two stay level.
        let impatience = 0.75 + (body.key >> 20) as f32 * (0.5 / 4096.0);
        let base = [-0.5 * PRIORITY_WORTH, self.waited * impatience, 1e3 * PRIORITY_WORTH][self.press.mode as usize];
        base + temper.priority * PRIORITY_WORTH + (body.key >> 8 & 0xFF) as f32 * (0.5 / 256.0)
    }
}

/// Whether a body is in the way of one that moves from the origin.
#[inline]
fn is_in_lane(way: Vec2, offset: Vec2, radii: f32) -> bool {
    (way.dot(offset) > 0.0) & (way.perp_dot(offset).abs() < radii)
}

/// Updates the chunk's efforts from its encounters. `headings` are where its agents want to go.
/// Calls `settle` with each one that has come up against others who have arrived at its own goal.
pub fn negotiate(
    chunk: &mut Chunk,
    headings: &[Vec2],
    encounters: &[Encounter],
    others: (&Snapshot, &[Press]),
    dt: f32,
    mut settle: impl FnMut(usize),
) {
    let (snapshot, presses) = others;
    // For each agent: the strongest claim on it with its owner, and whether one ahead gives way.
    let mut strongest = [(f32::MIN, 0); CHUNK];
    let mut is_let_through = [false; CHUNK];
    let mut has_company = [false; CHUNK];
    let mut has_settled = [false; CHUNK];
    for &Encounter { lane, other, .. } in encounters.iter().filter(|encounter| encounter.is_seen) {
        let (lane, other) = (lane as usize % CHUNK, other as usize);
        has_company[lane] = true;
        let (own, press) = (&chunk.efforts[lane], &presses[other]);
        let offset = snapshot.position(chunk.first + lane) - snapshot.position(other);
        let radii = chunk.bodies[lane].radius + snapshot.radius(other);
        let is_kin = (press.mark == own.press.mark) & (press.mark != 0);
        let is_settled_kin = is_kin & (own.press.mode == Mode::Standing);
        if is_in_lane(press.way, offset, radii) & !is_settled_kin & (press.claim > strongest[lane].0) {
            strongest[lane] = (press.claim, other);
        }
        let is_ahead = is_in_lane(headings[lane], -offset, radii * 1.5);
        is_let_through[lane] |=
            is_ahead & (press.way.dot(headings[lane]) > 0.0) & press.is_borrowed & (press.claim < own.press.claim);
        has_settled[lane] |= is_ahead & is_kin & (press.mode == Mode::Standing) & (own.waited > 0.5);
    }

    // Most agents walk freely with nobody near, and have nothing to update.
    let is_involved = |(lane, effort): (usize, &Effort)| {
        let is_held_up = chunk.velocities[lane].dot(headings[lane]) < HELD_UP * chunk.aims[lane].speed;
        has_company[lane % CHUNK] | is_held_up | (effort.waited > 0.0) | (effort.giving_way_for > 0.0)
    };
    for lane in Picked::those(chunk.efforts.iter().enumerate().map(is_involved)).iter() {
        let effort = &mut chunk.efforts[lane];
        let (body, heading, is_walking) = (&chunk.bodies[lane], headings[lane], effort.press.mode == Mode::Walking);
        let progress = chunk.velocities[lane].dot(heading);
        effort.giving_way_for -= dt;
        if is_walking & (effort.giving_way_for <= 0.0) {
            let eased = if is_let_through[lane] {
                effort.waited
            } else {
                (effort.waited * (1.0 - dt * progress) - dt * progress).max(0.0)
            };
            effort.waited = if progress < HELD_UP * chunk.aims[lane].speed { effort.waited + dt } else { eased };
        }
        let own_claim = effort.own_claim(body, &chunk.tempers[lane]);
        if effort.giving_way_for <= 0.0 {
            let reach = if effort.press.mode == Mode::Driven {
                DEEPEST_RETREAT
            } else {
                (effort.waited * effort.waited * REACH_GROWTH) as u8
            };
            effort.press = Press {
                claim: own_claim,
                way: heading,
                reach,
                is_urgent: effort.waited > URGENT_AFTER,
                ..effort.press
            };
        }

        let (claim, other) = (strongest[lane].0 - HANDOVER, strongest[lane].1);
        if claim > own_claim && (presses[other].reach > 0 || !is_walking) {
            let (way, offset) = (presses[other].way, snapshot.position(chunk.first + lane) - snapshot.position(other));
            let blocks_back = is_in_lane(heading, -offset, body.radius + snapshot.radius(other));
            effort.press = Press {
                claim,
                reach: presses[other]
                    .reach
                    .saturating_sub(1)
                    .max(effort.press.reach * u8::from(effort.giving_way_for <= 0.0)),
                is_urgent: false,
                ..effort.press
            };
            if !is_walking || blocks_back || way.dot(heading) < 0.0 {
                let aside = way.perp() * way.perp_dot(offset).signum();
                // Two who are wedged in a door part only if one backs out of it.
                let back = if blocks_back { -heading } else { way };
                effort.retreat = (back + aside * if is_walking { RETREAT_SLANT } else { 2.0 }).normalize_or(aside);
                // Only as a last resort does that send those behind it backwards too.
                (effort.press.way, effort.giving_way_for) = (way, RETREAT_TIME);
                if presses[other].is_urgent && way.dot(heading) > -0.5 {
                    (effort.press.way, effort.press.reach) = (back, DEEPEST_RETREAT);
                }
            }
        }
        effort.press.is_borrowed = effort.press.claim > own_claim;
        if has_settled[lane] {
            settle(lane);
        }
    }
}
