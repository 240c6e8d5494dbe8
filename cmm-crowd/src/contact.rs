//! Keeps bodies apart, by correcting their moves before they are made.

use glam::Vec2;

use crate::avoidance::{CHUNK, Encounter, Snapshot};
use crate::courtesy::{Mode, Press};
use crate::walls::Fence;
use crate::workers::Team;

/// An overlap of less than this share of the radii is left alone.
const SLACK: f32 = 0.01;
/// Rounds in which bodies push each other apart, and then rounds in which those that would still
/// overlap by more than `DEEPEST` stay where they are.
const ROUNDS: [u32; 2] = [6, 8];
const DEEPEST: f32 = 0.07;
/// In m/s. Bodies that start inside each other part no faster than this.
const PARTING_SPEED: f32 = 3.0;

struct Touch {
    lane: u32,
    other: u32,
    /// From the other to this agent, before the moves.
    offset: Vec2,
    /// The distance to keep.
    apart: f32,
    /// How much of a correction falls to this agent.
    share: f32,
    is_seen: bool,
}

/// The contacts of one chunk.
#[derive(Default)]
pub struct Contacts {
    touches: Vec<Touch>,
    /// Each agent that has a touch, and its two nearest walls.
    fences: Vec<(u32, [Fence; 2])>,
    /// New moves, by lane.
    corrections: Vec<(u32, Vec2)>,
    is_settled: bool,
}

impl Contacts {
    pub fn collect(
        &mut self,
        first: usize,
        encounters: &[Encounter],
        snapshot: &Snapshot,
        presses: &[Press],
        dt: f32,
        fences_of: impl Fn(usize) -> [Fence; 2],
    ) {
        let mut is_touched = [false; CHUNK];
        self.touches.clear();
        self.touches.extend(encounters.iter().map(|&Encounter { lane, other, is_seen }| {
            let [own, theirs] = [first + lane as usize, other as usize];
            let (offset, radii) =
                (snapshot.position(own) - snapshot.position(theirs), snapshot.radius(own) + snapshot.radius(theirs));
            let mass =
                |agent: usize| snapshot.radius(agent) * if presses[agent].mode == Mode::Driven { 1e4 } else { 1.0 };
            is_touched[lane as usize % CHUNK] = true;
            Touch {
                lane,
                other,
                is_seen,
                offset,
                apart: radii.min(offset.length() + PARTING_SPEED * dt),
                share: mass(theirs) / (mass(own) + mass(theirs)),
            }
        }));
        self.fences.clear();
        self.fences.extend((0..CHUNK).filter(|&lane| is_touched[lane]).map(|lane| (lane as u32, fences_of(lane))));
        self.is_settled = self.touches.is_empty();
    }

    fn relax(&mut self, first: usize, moves: &[Vec2], is_first_round: bool) {
        let mut pushes = [(Vec2::ZERO, 0.0); CHUNK];
        for touch in &self.touches {
            let offset = touch.offset + moves[first + touch.lane as usize] - moves[touch.other as usize];
            let least = touch.apart * (1.0 - SLACK);
            // Until the walls have had their say, two bodies may seem to meet through one.
            if offset.length_squared() < least * least && (touch.is_seen || !is_first_round) {
                // Bodies that would pass through each other go back the way they came.
                let normal = if offset.dot(touch.offset) > 0.0 { offset } else { touch.offset }.normalize_or_zero();
                let push = &mut pushes[touch.lane as usize % CHUNK];
                *push = (push.0 + normal * ((touch.apart - normal.dot(offset)) * touch.share), push.1 + 1.0);
            }
        }
        self.corrections.clear();
        for &(lane, fences) in &self.fences {
            let ((push, count), old) = (pushes[lane as usize % CHUNK], moves[first + lane as usize]);
            if count > 0.0 || is_first_round {
                // Pushes from several sides overshoot if each is taken in full.
                let new = fences.iter().fold(old + push * (3.0 / (2.0 + count)), |step, fence| fence.hold(step));
                self.corrections.extend((new != old).then_some((lane, new)));
            }
        }
        self.is_settled = self.corrections.is_empty() && !is_first_round;
    }

    fn veto(&mut self, first: usize, moves: &[Vec2]) {
        for touch in &self.touches {
            let (own, before) = (moves[first + touch.lane as usize], touch.offset.length());
            let after = (touch.offset + own - moves[touch.other as usize]).length();
            // Bodies that start deep inside each other must be free to part, and a driven one never stops.
            let is_bound = before > touch.apart * (1.0 - 2.0 * DEEPEST) && touch.share > 1e-3;
            if is_bound && after < before.min(touch.apart * (1.0 - DEEPEST)) && own.dot(touch.offset) < 0.0 {
                self.corrections.push((touch.lane, Vec2::ZERO));
            }
        }
        self.is_settled = self.corrections.is_empty();
    }
}

/// Each round reads only the moves of the round before, so the order of the chunks is free.
pub fn resolve<T: AsMut<Contacts> + Send>(chunks: &mut [T], moves: &mut [Vec2], team: Team) {
    for round in 0..ROUNDS[0] + ROUNDS[1] {
        let mut unsettled = chunks.iter_mut().map(T::as_mut).filter(|contacts| !contacts.is_settled);
        let work: usize = unsettled.by_ref().map(|contacts| contacts.touches.len()).sum();
        /// Fewer touches than this are not worth waking a thread for.
        const WORTH_SHARING: usize = 8000;
        let busy = chunks.iter_mut().map(T::as_mut).enumerate().filter(|entry| !entry.1.is_settled);
        let team = if work < WORTH_SHARING { Team::ALONE } else { team };
        team.for_each(busy, |(index, contacts)| {
            if round < ROUNDS[0] {
                contacts.relax(index * CHUNK, moves, round == 0)
            } else {
                contacts.veto(index * CHUNK, moves)
            }
        });
        for (index, contacts) in chunks.iter_mut().map(T::as_mut).enumerate() {
            contacts.corrections.drain(..).for_each(|(lane, step)| moves[index * CHUNK + lane as usize] = step);
        }
        if work == 0 {
            break;
        }
    }
}
