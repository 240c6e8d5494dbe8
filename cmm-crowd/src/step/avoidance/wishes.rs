//! What the agents of a chunk want, laid out for vectors to load.

use glam::Vec2;

use super::CHUNK;
use crate::simd::{Planar, Real};
use crate::store::chunk::Chunk;
use crate::store::intent::{Decision, Mode};

/// An agent gives way at this share of its preferred speed.
const RETREAT_SPEED: f32 = 0.75;
/// The share of its gaps that is kept by one who expects the others to make room, or who has a place to get to among them.
const CLOSE_GAPS: f32 = 0.15;
/// In m/s. Under the models that would let it stand for good, one who is held up walks on at this.
const SHOVE_SPEED: f32 = 0.15;

/// Two numbers for each agent of a chunk.
#[derive(Clone, PartialEq, Debug)]
#[repr(align(64))]
pub struct Field {
    x: [f32; CHUNK],
    y: [f32; CHUNK],
}

impl Default for Field {
    fn default() -> Self {
        Self { x: [0.0; CHUNK], y: [0.0; CHUNK] }
    }
}

impl Field {
    #[inline]
    pub fn get(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index % CHUNK], self.y[index % CHUNK])
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Vec2) {
        (self.x[index % CHUNK], self.y[index % CHUNK]) = value.into();
    }

    #[inline(always)]
    pub(super) fn load<R: Real>(&self, like: R, lane: usize) -> Planar<R> {
        Planar(like.load(&self.x[lane..]), like.load(&self.y[lane..]))
    }

    #[inline(always)]
    pub(super) fn store<R: Real>(&mut self, lane: usize, value: Planar<R>) {
        value.0.store(&mut self.x[lane..]);
        value.1.store(&mut self.y[lane..]);
    }
}

type Numbers = [f32; CHUNK];

#[repr(align(64))]
pub struct Wishes {
    /// The speed that it wants now, and the one that it prefers.
    pub speed: Numbers,
    pub preferred_speed: Numbers,
    pub acceleration: Numbers,
    /// Its last decision.
    pub drift: Numbers,
    pub dodge: Numbers,
    pub restraint: Numbers,
    /// From the host, in m/s².
    pub push: Field,
    /// To its attraction point.
    pub distance: Numbers,
    /// What it keeps up under the other models. This and the rest are filled in only for a chunk that looks at the others.
    pub least_speed: Numbers,
    /// The same, as far as its queue leaves it room.
    pub nudging_speed: Numbers,
    /// 1 if it edges forward when it is blocked.
    pub edges: Numbers,
    pub urgency: Numbers,
    /// The share of its gaps that it keeps.
    pub composure: Numbers,
    /// The most that it may turn to the left, without getting into the lanes of oncomers.
    pub leftmost: Numbers,
    /// The share of the usual avoidance that it does.
    pub caution: Numbers,
    /// Away from each of its two nearest walls.
    pub normals: [Field; 2],
    /// To those walls, and negative for a corner.
    pub distances: [Numbers; 2],
}

impl Default for Wishes {
    fn default() -> Self {
        let zeros = [0.0; CHUNK];
        Self {
            speed: zeros,
            preferred_speed: zeros,
            least_speed: zeros,
            nudging_speed: zeros,
            acceleration: zeros,
            drift: zeros,
            dodge: zeros,
            composure: zeros,
            restraint: zeros,
            push: Field::default(),
            distance: zeros,
            edges: zeros,
            urgency: zeros,
            leftmost: zeros,
            caution: zeros,
            normals: Default::default(),
            distances: [zeros; 2],
        }
    }
}

impl Wishes {
    /// What every step needs.
    #[inline(never)]
    pub fn fill(&mut self, chunk: &Chunk) {
        let count = chunk.bodies.len().min(CHUNK);
        let (aims, efforts, decisions) = (&chunk.aims[..count], &chunk.efforts[..count], &chunk.decisions[..count]);
        for (lane, body) in chunk.bodies[..count].iter().enumerate() {
            let (aim, effort) = (&aims[lane], &efforts[lane]);
            let retreat_speed = RETREAT_SPEED * body.speed * effort.retreat.length();
            self.speed[lane] = effort.giving_way_for.below(f32::MIN_POSITIVE, aim.speed, retreat_speed);
            self.distance[lane] = effort.giving_way_for.below(f32::MIN_POSITIVE, aim.offset.length_squared(), 1e6);
            (self.preferred_speed[lane], self.acceleration[lane]) = (body.speed, body.acceleration);
            let Decision { drift, dodge, restraint } = decisions[lane];
            // One who gives way has picked its direction with the walls and the others in mind.
            let turns = f32::from(!effort.is_giving_way());
            (self.drift[lane], self.dodge[lane], self.restraint[lane]) = (drift * turns, dodge * turns, restraint);
        }
        for (speed, distance) in self.speed.iter_mut().zip(&mut self.distance) {
            *distance = distance.sqrt();
            *speed = speed.least(*distance * (1.0 / chunk.turn.dt));
        }
        for (lane, &pace) in chunk.view.storeys.paces.get(chunk.agents.clone()).into_iter().flatten().enumerate() {
            self.speed[lane] *= pace;
            self.preferred_speed[lane] *= pace;
        }
    }

    /// What it takes to look at the others.
    #[inline(never)]
    pub fn fill_for_a_look(&mut self, chunk: &Chunk) {
        /// The boldest agent does this much less than the usual avoidance.
        const BOLDEST: f32 = 0.85;
        let count = chunk.bodies.len().min(CHUNK);
        let (efforts, walls) = (&chunk.efforts[..count], &chunk.walls[..count]);
        let presses = &chunk.presses[chunk.agents.start..][..count];
        for (lane, body) in chunk.bodies[..count].iter().enumerate() {
            self.least_speed[lane] = if efforts[lane].is_giving_way() {
                0.5 * body.speed
            } else {
                SHOVE_SPEED * f32::from(presses[lane].shoves)
            };
            self.nudging_speed[lane] =
                SHOVE_SPEED * f32::from(presses[lane].is_pressing() & (efforts[lane].stalled > 0.0));
            self.edges[lane] = f32::from((presses[lane].mode == Mode::Walking) | efforts[lane].is_giving_way());
            (self.urgency[lane], self.caution[lane]) = (body.urgency, 1.0 - BOLDEST * body.boldness);
            let heading = chunk.view.seen(chunk.agents.start + lane).heading;
            let press = &presses[lane];
            let keeps_close = efforts[lane].is_giving_way()
                | press.keeps_close
                | press.is_among_standers
                | (press.mode == Mode::Standing);
            self.composure[lane] = if keeps_close { CLOSE_GAPS } else { 1.0 };
            let keeps_right = efforts[lane].keeps_right() & !efforts[lane].is_giving_way();
            let strayed = keeps_right.then(|| walls[lane].out_of_right_half(heading, body.radius)).flatten();
            self.leftmost[lane] = strayed.map_or(f32::MAX, |strayed| (-strayed / body.radius).most(0.0));
            for side in 0..2 {
                self.normals[side].set(lane, walls[lane].normals[side]);
                self.distances[side][lane] = walls[lane].distances[side];
            }
        }
    }
}
