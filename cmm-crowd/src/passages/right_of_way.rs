//! Who gives way when there is no room to pass.
//!
//! An agent's *claim* grows for as long as it is held up, and presses on whoever is in its way. One
//! with a weaker claim takes that claim on, and backs away if it was going the other way. So the
//! strongest claim in a jam clears a lane through it, however many agents deep that is.

use glam::Vec2;

use crate::store::chunk::{Chunk, Encounter};
use crate::store::columns::{Body, CHUNK, Picked};
use crate::store::intent::{Effort, Mode, Press, Signal};
use crate::store::view::Window;

/// A claim loses this much with each agent that it passes through, so that it cannot feed itself.
const HANDOVER: f32 = 0.02;
/// The most agents who are going one way that an urgent claim from that way sends back.
const DEEPEST_RETREAT: u8 = 3;
/// One step of priority outweighs this many seconds of waiting.
const PRIORITY_WORTH: f32 = 1000.0;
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

impl Effort {
    /// Whether even neighbours who press no claim matter to it.
    #[inline]
    pub fn is_attentive(&self, press: &Press) -> bool {
        (self.waited > 0.0) | (press.mode == Mode::Standing)
    }

    /// The least speed that it walks at, whoever is in its way.
    #[inline]
    pub fn shove(&self, press: &Press) -> f32 {
        SHOVE_SPEED * f32::from(press.is_pressing() & (self.waited > SHOVES_AFTER))
    }

    #[inline]
    fn own_claim(&self, body: &Body, mode: Mode) -> f32 {
        // Each agent loses patience at its own rate, so no two stay level.
        let impatience = 0.75 + (body.key >> 20) as f32 * (0.5 / 4096.0);
        let base = [-0.5 * PRIORITY_WORTH, self.waited * impatience, 1e3 * PRIORITY_WORTH][mode as usize];
        base + (body.priority + 0.4 * body.boldness) * PRIORITY_WORTH + (body.key >> 8 & 0xFF) as f32 * (0.5 / 256.0)
    }
}

/// Whether a body is in the way of one that moves from the origin.
#[inline]
fn is_in_lane(way: Vec2, offset: Vec2, radii: f32) -> bool {
    (way.dot(offset) > 0.0) & (way.perp_dot(offset).abs() < radii)
}

/// What an agent makes of those whom it meets.
#[derive(Clone, Copy)]
struct Company {
    /// The strongest claim on it, and whose that is.
    claim: f32,
    claimant: u32,
    /// Someone ahead gives way to it.
    is_let_through: bool,
    /// It has come up against others who have arrived at its own goal.
    has_settled: bool,
}

fn way_of(chunk: &Chunk, agent: usize) -> Vec2 {
    let press = &chunk.presses[agent];
    if press.is_at_ease { chunk.view.velocity(agent).normalize_or_zero() } else { press.way }
}

/// The offset to an agent from another, and the sum of their radii.
#[inline]
fn bearing(all: &Window, own: usize, other: usize) -> (Vec2, f32) {
    let [own, theirs] = [all.seen(own), all.seen(other)];
    (own.position - theirs.position, own.radius.abs() + theirs.radius.abs())
}

/// Updates the chunk's efforts from its meetings, and lists the presses that change, by index.
#[inline(never)]
pub fn negotiate(
    chunk: &mut Chunk,
    meetings: &[Encounter],
    dt: f32,
    changes: &mut Vec<(u32, Press)>,
    signals: &mut Vec<(u32, Signal)>,
) {
    let (presses, first, all) = (chunk.presses, chunk.agents.start, chunk.view.all());
    let mut companies = [Company { claim: f32::MIN, claimant: 0, is_let_through: false, has_settled: false }; CHUNK];
    for &Encounter { lane, other } in meetings {
        let (lane, company) = (lane as usize, &mut companies[lane as usize % CHUNK]);
        let (own, press, (offset, radii)) =
            (&presses[first + lane], &presses[other as usize], bearing(&all, first + lane, other as usize));
        let is_kin = (press.mark == own.mark) & (press.mark != 0);
        let is_heeded = if own.mode == Mode::Standing { !is_kin } else { press.is_pressing() };
        if is_heeded && (press.claim > company.claim) & is_in_lane(way_of(chunk, other as usize), offset, radii) {
            (company.claim, company.claimant) = (press.claim, other);
        }
        let is_ahead = is_in_lane(own.way, -offset, radii * 1.5);
        company.is_let_through |=
            is_ahead & (press.way.dot(own.way) > 0.0) & press.is_borrowed & (press.claim < own.claim);
        company.has_settled |= is_ahead & is_kin & (press.mode == Mode::Standing) & (chunk.efforts[lane].waited > 0.5);
    }

    // Most agents walk freely, and have nothing to update.
    let agents = chunk.agents.clone().map(|agent| all.seen(agent)).zip(&*chunk.aims).zip(&presses[first..]);
    let involved = Picked::those(agents.zip(&companies).map(|(((seen, aim), press), company)| {
        let (progress, least) = (seen.velocity.dot(aim.offset), HELD_UP * aim.speed);
        let is_held_up = progress * progress.abs() < least * least * aim.offset.length_squared();
        !press.is_at_ease | is_held_up | (company.claim > f32::MIN)
    }));
    for lane in involved.iter() {
        changes.push(((first + lane) as u32, update(chunk, lane, companies[lane], dt)));
        signals.extend(companies[lane].has_settled.then_some((chunk.bodies[lane].slot, Signal::Crowded)));
    }
}

#[inline]
fn update(chunk: &mut Chunk, lane: usize, company: Company, dt: f32) -> Press {
    let (mut press, mut effort) = (chunk.presses[chunk.agents.start + lane], chunk.efforts[lane]);
    let (aim, is_walking) = (chunk.aims[lane], press.mode == Mode::Walking);
    let heading = aim.offset.normalize_or_zero();
    let progress = chunk.view.velocity(chunk.agents.start + lane).dot(heading);
    effort.giving_way_for = (effort.giving_way_for - dt).max(0.0);
    if is_walking & !effort.is_giving_way() {
        let eased = if company.is_let_through {
            effort.waited
        } else {
            (effort.waited * (1.0 - dt * progress) - dt * progress).max(0.0)
        };
        effort.waited = if progress < HELD_UP * aim.speed { effort.waited + dt } else { eased };
    }
    let own_claim = effort.own_claim(&chunk.bodies[lane], press.mode);
    if !effort.is_giving_way() {
        let reach = if press.mode == Mode::Driven {
            DEEPEST_RETREAT
        } else {
            (effort.waited * effort.waited * REACH_GROWTH) as u8
        };
        press = Press { claim: own_claim, way: heading, reach, is_urgent: effort.waited > URGENT_AFTER, ..press };
    }

    let (claim, other) = (company.claim - HANDOVER, company.claimant as usize);
    if claim > own_claim {
        let (theirs, way, (offset, radii)) =
            (&chunk.presses[other], way_of(chunk, other), bearing(&chunk.view.all(), chunk.agents.start + lane, other));
        let blocks_back = is_in_lane(heading, -offset, radii);
        let reach = theirs.reach.saturating_sub(1).max(press.reach * u8::from(!effort.is_giving_way()));
        press = Press { claim, reach, is_urgent: false, ..press };
        if !is_walking || blocks_back || way.dot(heading) < 0.0 {
            let aside = way.perp() * way.perp_dot(offset).signum();
            // Two who are wedged in a door part only if one backs out of it.
            let back = if blocks_back { -heading } else { way };
            effort.retreat = (back + aside * if is_walking { RETREAT_SLANT } else { 2.0 }).normalize_or(aside);
            // Only as a last resort does that send those behind it backwards too.
            (press.way, effort.giving_way_for) = (way, RETREAT_TIME);
            if theirs.is_urgent && way.dot(heading) > -0.5 {
                (press.way, press.reach) = (back, DEEPEST_RETREAT);
            }
        }
    }
    press.is_borrowed = press.claim > own_claim;
    press.is_at_ease = is_walking & (effort.waited == 0.0) & !effort.is_giving_way() & !press.is_borrowed;
    chunk.efforts[lane] = effort;
    press
}
