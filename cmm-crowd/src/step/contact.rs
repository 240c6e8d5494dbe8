//! Keeps bodies apart, by correcting their moves before they are made.

use std::ops::Range;

use glam::Vec2;

use crate::simd::Real;
use crate::store::chunk::{Chunk, Encounter};
use crate::store::columns::{CHUNK, Columns, Fence, Picked};
use crate::store::intent::{Mode, Plight};
use crate::workers::Team;

/// An overlap of less than this share of the radii, for each second of the step, is left alone. In a short step, undoing
/// more at once would be a kick.
const SLACK: f32 = 0.1;
/// Rounds in which bodies push each other apart, and then rounds in which those that would still
/// overlap by more than `DEEPEST` stay where they are.
const ROUNDS: [u32; 2] = [4, 24];
const DEEPEST: f32 = 0.07;
/// In m/s. Bodies that start inside each other part no faster than this.
const PARTING_SPEED: f32 = 3.0;
/// How many times heavier than its size the boldest agent is in a crush.
const HEFT: f32 = 30.0;
/// How many times heavier the one with the right of way is, which lets it out of a wedge.
const PREVAILING: f32 = 3.0;

#[derive(Clone, Copy)]
struct Touch {
    own: u32,
    other: u32,
    /// From the other to this agent, before the moves.
    offset: Vec2,
    /// The distance to keep.
    apart: f32,
    /// How much of a correction falls to this agent.
    share: f32,
}

/// The contacts of some chunks.
#[derive(Default)]
pub struct Contacts {
    touches: Vec<Touch>,
    /// The touches of each chunk that has not yet had a round without a correction.
    unsettled: Vec<Range<usize>>,
    /// New moves, by index.
    corrections: Vec<(u32, Vec2)>,
    /// For each lane, the sum of the pushes and their number. All are zero between chunks.
    pushes: Vec<(Vec2, f32)>,
}

impl Contacts {
    /// Makes room for the usual contacts of so many agents, so that a steady step allocates nothing.
    pub fn begin(&mut self, agents: usize) {
        self.touches.clear();
        self.touches.reserve(agents);
        self.unsettled.clear();
        self.unsettled.reserve(agents.div_ceil(CHUNK));
        self.corrections.reserve(agents / 2);
        self.pushes.resize(CHUNK, (Vec2::ZERO, 0.0));
    }

    /// Notes a chunk's touches, and takes out of their `moves` what the walls would.
    #[inline(never)]
    pub fn collect(&mut self, chunk: &Chunk, encounters: &[Encounter], moves: &mut [Vec2]) {
        let (first, view) = (self.touches.len(), chunk.view);
        self.touches.extend(encounters.iter().map(|&Encounter { lane, other }| {
            let (lane, agents) = (lane as usize, [chunk.agents.start + lane as usize, other as usize]);
            let [own, theirs] = [view.seen(agents[0]), view.seen(agents[1])];
            let (offset, radii) = (own.position - theirs.position, [own.radius, theirs.radius]);
            let presses = [&chunk.presses[agents[0]], &chunk.presses[agents[1]]];
            let are_backing_out = (presses[0].plight == Plight::GivingWay) & (presses[1].plight == Plight::GivingWay);
            let mass = |side: usize| {
                let prevails = presses[side].is_pressing() & (presses[side].claim > presses[1 - side].claim);
                // In a file that backs out, the one in front is the one with the weaker claim.
                let leads = are_backing_out & (presses[side].claim < presses[1 - side].claim);
                let heft = (1.0 + HEFT * chunk.everyone[agents[side]].boldness)
                    * if presses[side].stands_firm | leads {
                        HEFT
                    } else if prevails & !are_backing_out {
                        PREVAILING
                    } else {
                        1.0
                    };
                radii[side] * if presses[side].mode == Mode::Driven { 1e4 } else { heft }
            };
            let are_idle = presses.iter().all(|press| press.mode == Mode::Standing);
            let least = (radii[0] + radii[1]) * if are_idle { 1.03 } else { 1.0 };
            if chunk.walls[lane].may_stop(radii[0], moves[lane]) {
                moves[lane] = chunk.walls[lane].hold(radii[0], moves[lane]);
            }
            Touch {
                own: agents[0] as u32,
                other,
                offset,
                apart: least.min(offset.length() + PARTING_SPEED * chunk.turn.dt),
                share: mass(1) / (mass(0) + mass(1)),
            }
        }));
        self.unsettled.extend((!encounters.is_empty()).then_some(first..self.touches.len()));
    }

    #[inline(never)]
    fn relax(&mut self, moves: &[Vec2], dt: f32, Columns { walls, bodies, presses, .. }: &Columns) {
        let Self { touches, unsettled, corrections, pushes } = self;
        let offset_after = |touch: &Touch| touch.offset + moves[touch.own as usize] - moves[touch.other as usize];
        let overlaps = |touch: &Touch| {
            let least = touch.apart * (1.0 - SLACK * dt);
            offset_after(touch).length_squared() < least * least
        };
        unsettled.retain(|span| {
            // A bit for each lane that is pushed.
            let mut pushed_lanes = 0_u64;
            for touches in touches[span.clone()].chunks(CHUNK) {
                for touch in Picked::those(touches.iter().map(overlaps)).iter().map(|index| &touches[index]) {
                    let (offset, lane) = (offset_after(touch), touch.own as usize % CHUNK);
                    // Bodies that would pass through each other go back the way they came.
                    let normal = if offset.dot(touch.offset) > 0.0 { offset } else { touch.offset }.normalize_or_zero();
                    let (push, count) = pushes[lane];
                    pushes[lane] = (push + normal * ((touch.apart - normal.dot(offset)) * touch.share), count + 1.0);
                    pushed_lanes |= 1 << lane;
                }
            }
            let (first, is_unsettled) = (touches[span.start].own as usize / CHUNK * CHUNK, pushed_lanes != 0);
            while pushed_lanes != 0 {
                let agent = first + pushed_lanes.trailing_zeros() as usize;
                let (push, count) = std::mem::take(&mut pushes[agent % CHUNK]);
                // Pushes from several sides overshoot if each is taken in full.
                let (body, push) = (&bodies[agent], push * (3.0 / (2.0 + count)));
                let is_in_file = matches!(presses[agent].plight, Plight::Confined | Plight::GivingWay);
                let pushed = moves[agent] + if is_in_file { walls[agent].hold_off(body.radius, push) } else { push };
                let pushed = if body.fence == Fence::default() { pushed } else { body.fence.sideways().hold(pushed) };
                corrections.push((agent as u32, walls[agent].hold(body.radius, pushed)));
                pushed_lanes &= pushed_lanes - 1;
            }
            is_unsettled
        });
    }

    /// Keeps only the touches that are too deep, or would be if the other agent stopped.
    #[inline(never)]
    fn narrow(&mut self, moves: &[Vec2]) {
        // Without a branch, which would often be guessed wrongly.
        let (touches, mut kept) = (&mut self.touches[..], 0);
        for index in 0..touches.len() {
            let touch = touches[index];
            let (own, other) = (moves[touch.own as usize], moves[touch.other as usize]);
            let nearest = (touch.offset + (own - other)).length_squared().least((touch.offset + own).length_squared());
            let least = touch.apart * (1.0 - DEEPEST);
            touches[kept] = touch;
            kept += usize::from((nearest - least * least).most(own.dot(touch.offset)) < 0.0);
        }
        self.touches.truncate(kept);
    }

    /// Replaces each move that would make an overlap too deep with what `instead` makes of it.
    #[inline(never)]
    fn veto(&mut self, moves: &[Vec2], instead: impl Fn(&Touch, Vec2) -> Vec2) {
        for touch in &self.touches {
            let (own, least) = (moves[touch.own as usize], touch.apart * (1.0 - DEEPEST));
            let after = (touch.offset + own - moves[touch.other as usize]).length_squared();
            if after < least * least {
                let before = touch.offset.length();
                // Bodies that start deep inside each other must be free to part, and a driven one never stops.
                let is_bound = before > touch.apart * (1.0 - 2.0 * DEEPEST) && touch.share > 1e-3;
                if is_bound && after < before * before && own != Vec2::ZERO {
                    self.corrections.push((touch.own, instead(touch, own)));
                }
            }
        }
    }
}

/// What is left of a move that goes round the other body. Two who are wedged abreast would otherwise stop each other
/// for good, with a free way ahead.
fn slide(touch: &Touch, step: Vec2, Columns { walls, bodies, presses, .. }: &Columns) -> Vec2 {
    let (agent, normal) = (touch.own as usize, touch.offset.normalize_or_zero());
    if !presses[agent].is_pressing() {
        return Vec2::ZERO;
    }
    let step = bodies[agent].fence.sideways().hold(step - normal * normal.dot(step).min(0.0));
    walls[agent].hold(bodies[agent].radius, step)
}

/// Each round reads only the moves of the round before, so the order of the chunks is free.
pub fn resolve<T: AsMut<Contacts> + Send>(parts: &mut [T], moves: &mut [Vec2], columns: &Columns, dt: f32, team: Team) {
    /// Fewer touches than this are not worth waking a thread for.
    const WORTH_SHARING: usize = 4000;
    let mut round = |work: fn(&Contacts) -> usize, correct: &(dyn Fn(&mut Contacts, &[Vec2]) + Sync)| {
        let is_much = parts.iter_mut().map(|part| work(part.as_mut())).sum::<usize>() >= WORTH_SHARING;
        let (team, mut has_corrected) = (if is_much { team } else { Team::ALONE }, false);
        team.for_each(parts.iter_mut().map(T::as_mut), |contacts| correct(contacts, moves));
        for (agent, step) in parts.iter_mut().flat_map(|part| part.as_mut().corrections.drain(..)) {
            (moves[agent as usize], has_corrected) = (step, true);
        }
        has_corrected
    };
    (0..ROUNDS[0])
        .all(|_| round(|own| own.unsettled.iter().map(Range::len).sum(), &|own, moves| own.relax(moves, dt, columns)));
    let touches = |own: &Contacts| own.touches.len();
    round(touches, &Contacts::narrow);
    if round(touches, &|own, moves| own.veto(moves, |touch, step| slide(touch, step, columns))) {
        (0..ROUNDS[1]).all(|_| round(touches, &|own, moves| own.veto(moves, |_, _| Vec2::ZERO)));
    }
}
