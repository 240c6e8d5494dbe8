//! Where an agent is on its route.

use cmm_query::internal::bias;
use glam::Vec2;
use serde::{Deserialize, Serialize};

use crate::store::columns::Body;

/// An agent that has not got this many metres, or its diameter, from one spot...
const STUCK_DISTANCE: f32 = 1.0;
/// ...in this many seconds is stuck.
const STUCK_TIME: f32 = 30.0;
/// The bias changes sides about once in this many metres.
const BIAS_WAVELENGTH: f32 = 60.0;
/// The noise is sampled once in this share of a wavelength.
const BIAS_STEP: f32 = 0.1;

#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Guide {
    /// The index of the corner that it makes for. Past the last, it makes for the goal.
    pub next: u32,
    /// It has not looked at its route yet.
    pub is_fresh: bool,
    phase: f32,
    /// From −1, to the right, to 1.
    pub noise: f32,
    /// From 0 to 1. It rises while the agent is slowed, and then spreads the crowd over the room that there is.
    pub spread: f32,
    pub progress: Progress,
}

impl Guide {
    pub fn start(&mut self, body: &Body) {
        (self.next, self.is_fresh, self.noise) = (0, true, noise_at(body, self.phase));
    }

    /// Moves the noise on, for a distance that is walked.
    #[inline]
    pub fn stray(&mut self, body: &Body, distance: f32) {
        let before = self.phase;
        self.phase += distance * (1.0 / BIAS_WAVELENGTH);
        if (self.phase * (1.0 / BIAS_STEP)) as i32 != (before * (1.0 / BIAS_STEP)) as i32 {
            // The noise repeats after 256, and an `f32` would stop growing in the end.
            self.phase -= if self.phase > 256.0 { 256.0 } else { 0.0 };
            self.noise = noise_at(body, self.phase);
        }
    }
}

fn noise_at(body: &Body, phase: f32) -> f32 {
    bias(u64::from(body.key), f64::from(phase)) as f32
}

/// The last spot at which an agent counted as getting on, from the map's origin, and when that was.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    spot: Vec2,
    /// Infinite once it is stuck.
    time: f32,
}

impl Progress {
    pub const FRESH: Self = Self { spot: Vec2::MIN, time: 0.0 };

    pub fn stuck_at(spot: Vec2) -> Self {
        Self { spot, time: f32::INFINITY }
    }

    /// Says whether the agent has just become stuck.
    #[inline]
    pub fn note(&mut self, spot: Vec2, radius: f32, clock: f64) -> bool {
        let least = STUCK_DISTANCE.max(2.0 * radius);
        let here = Self { spot, time: clock as f32 };
        let has_moved = here.spot.distance_squared(self.spot) >= least * least;
        *self = std::hint::select_unpredictable(has_moved, here, *self);
        let is_stuck = here.time - self.time >= STUCK_TIME;
        self.time = if is_stuck { f32::INFINITY } else { self.time };
        is_stuck
    }

    pub fn is_stuck(&self) -> bool {
        self.time.is_infinite()
    }
}
