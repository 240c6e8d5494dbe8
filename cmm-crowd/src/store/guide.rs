//! Where an agent is on its route.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::internal::{Run, bias};
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::store::columns::Body;

/// An agent that has not got this many metres from one spot...
const STUCK_DISTANCE: f32 = 1.0;
/// ...in this many seconds is stuck.
const STUCK_TIME: f32 = 30.0;

/// How a route ends.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Ending {
    /// The agent goes on from there, so it neither slows down nor needs to get all the way.
    pub is_passed: bool,
    /// The stage ends as soon as the agent is inside its area.
    pub has_area: bool,
    /// The route stops short of the goal, and more of it is planned when it runs out.
    pub is_far: bool,
}

/// A half of a route.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Cursor {
    pub half: HalfId,
    /// The half that ends the present run, and the index of the next run.
    pub run_end: HalfId,
    pub next_run: u32,
}

impl Cursor {
    /// The runs from here on.
    pub fn rest_of(self, runs: &[Run]) -> impl Iterator<Item = Run> {
        [Run { first: self.half, last: self.run_end }]
            .into_iter()
            .chain(runs.iter().skip(self.next_run as usize).copied())
    }

    #[inline]
    pub fn next(self, runs: &[Run]) -> Option<Self> {
        match (Run { first: self.half, last: self.run_end }).after(self.half) {
            Some(half) => Some(Self { half, ..self }),
            None => runs.get(self.next_run as usize).map(|run| Self {
                half: run.first,
                run_end: run.last,
                next_run: self.next_run + 1,
            }),
        }
    }
}

/// Where an agent's attraction point is on its route.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Guide {
    pub cursor: Cursor,
    /// In the cell's stored direction.
    pub t: f32,
    pub out_of_reach_for: f32,
    pub phase: f32,
    pub noise: f32,
    /// From 0 to 1. It rises while the agent is slowed, and then spreads the crowd over the way's width.
    pub spread: f32,
    pub progress: Progress,
}

/// The last spot at which an agent counted as getting on, from the map's corner, and when that was.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Progress {
    spot: Vec2,
    /// Infinite once it is stuck.
    time: f32,
}

impl Progress {
    pub const FRESH: Self = Self { spot: Vec2::MIN, time: 0.0 };

    pub fn stuck_at(map: &CorridorMap, position: DVec2) -> Self {
        Self { spot: (position - map.bounds()[0]).as_vec2(), time: f32::INFINITY }
    }

    /// Says whether the agent has just become stuck.
    #[inline]
    pub fn note(&mut self, map: &CorridorMap, position: DVec2, clock: f64) -> bool {
        let here = Self { spot: (position - map.bounds()[0]).as_vec2(), time: clock as f32 };
        let has_moved = here.spot.distance_squared(self.spot) >= STUCK_DISTANCE * STUCK_DISTANCE;
        *self = std::hint::select_unpredictable(has_moved, here, *self);
        let is_stuck = here.time - self.time >= STUCK_TIME;
        self.time = if is_stuck { f32::INFINITY } else { self.time };
        is_stuck
    }

    pub fn is_stuck(&self) -> bool {
        self.time.is_infinite()
    }
}

/// A parameter along a half, as one along its cell.
pub fn stored(half: HalfId, t: f64) -> f64 {
    if half.is_along() { t } else { 1.0 - t }
}

impl Guide {
    /// Starts on a route whose first run is entered at `t`.
    pub fn start(&mut self, Run { first: half, last: run_end }: Run, t: f64, body: &Body) {
        let (cursor, t) = (Cursor { half, run_end, next_run: 1 }, stored(half, t) as f32);
        *self = Self { cursor, t, out_of_reach_for: 0.0, noise: noise_at(body, self.phase), ..*self };
    }

    /// Goes on where it is, on a route whose first run starts with the same half under another number.
    pub fn renumber(&mut self, Run { first: half, last: run_end }: Run) {
        self.t = if half.is_along() == self.cursor.half.is_along() { self.t } else { 1.0 - self.t };
        self.cursor = Cursor { half, run_end, next_run: 1 };
    }

    pub fn attraction_point(&self, map: &CorridorMap) -> DVec2 {
        map.axis().cell(HalfId::along(self.cursor.half.cell())).point(self.t.into())
    }
}

pub fn noise_at(body: &Body, phase: f32) -> f32 {
    bias(u64::from(body.key), f64::from(phase)) as f32
}
