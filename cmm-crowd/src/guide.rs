//! An agent's attraction point: the furthest point of its route that it can walk straight to.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::internal::{Route, Run, bias};
use glam::{DVec2, Vec2};

use crate::backbone::Backbone;
use crate::columns::Body;
use crate::roster::Slot;

/// The attraction point is looked up again after this share of the way to it.
const REFRESH_SHARE: f32 = 0.5;
/// In seconds.
const LONGEST_REFRESH: f32 = 1.5;
/// An agent that has been out of reach of its attraction point for so many seconds is lost.
const PATIENCE: f32 = 2.0;
/// An agent arrives within its radius of the goal, or this if it is more.
const ARRIVAL_DISTANCE: f32 = 0.3;
/// It slows down over the last so many seconds, so as not to orbit the goal.
const BRAKING_TIME: f32 = 0.5;
/// The share of the spare clearance that the full bias takes.
const BIAS_REACH: f32 = 0.9;
/// The bias changes sides about once in this many metres.
const BIAS_WAVELENGTH: f32 = 60.0;
/// The noise is sampled once in this share of a wavelength.
const BIAS_STEP: f32 = 1.0 / 10.0;

/// What every step needs of the attraction point.
#[derive(Clone, Copy)]
pub struct Aim {
    /// From the agent to the attraction point, as the bias has moved it.
    pub offset: Vec2,
    /// The fastest that the agent wants to go.
    pub speed: f32,
    /// Seconds until the attraction point is looked up again.
    pub valid_for: f32,
}

impl Aim {
    pub const STAND: Self = Self { offset: Vec2::ZERO, speed: 0.0, valid_for: f32::INFINITY };
    pub const STALE: Self = Self { valid_for: 0.0, ..Self::STAND };
}

/// Why an agent no longer follows its route.
#[derive(Clone, Copy, PartialEq)]
pub enum RouteEnd {
    Arrived,
    Lost,
}

/// Where an agent's attraction point is on its route.
#[derive(Clone, Copy, Default)]
pub struct Guide {
    goal: DVec2,
    /// In the cell's stored direction.
    t: f32,
    half: HalfId,
    /// The half that ends the present run, and the index of the next run.
    run_end: HalfId,
    next_run: u32,
    out_of_reach_for: f32,
    phase: f32,
    bias: f32,
    /// The goal is within reach, and has become the target.
    homing: bool,
}

/// What steering needs besides the agent.
pub struct Steering<'a> {
    pub map: &'a CorridorMap,
    pub backbone: &'a Backbone,
    pub slots: &'a [Slot],
    pub variation: f32,
    pub dt: f32,
}

/// A parameter along a half, as one along its cell.
fn stored(half: HalfId, t: f64) -> f64 {
    if half.is_along() { t } else { 1.0 - t }
}

impl Guide {
    pub fn start(&mut self, route: &Route, goal: DVec2, body: &Body) {
        let Run { first: half, last: run_end } = route.runs[0];
        let (t, phase) = (stored(half, route.start_t) as f32, self.phase);
        *self = Self { goal, t, half, run_end, next_run: 1, phase, bias: bias_at(body, phase), ..Self::default() };
    }

    /// Moves the attraction point on, and says how to walk until the next time.
    #[inline]
    pub fn refresh(&mut self, steering: &Steering, body: &Body, position: DVec2) -> Result<Aim, RouteEnd> {
        let radius = f64::from(body.radius);
        let sees_goal = self.homing || self.advance(steering, body, position);
        let stretch = steering.backbone.stretch(self.half);
        // Being on the rim is normal, as the attraction point stops exactly there.
        let in_reach = stretch.reach(position, radius).at(f64::from(self.t)) >= -0.1 * radius * radius;
        self.homing = sees_goal && in_reach;

        let (centre, clearance) = stretch.disc(f64::from(self.t));
        let mut offset = (if self.homing { self.goal } else { centre } - position).as_vec2();
        let distance = offset.length();
        let mut speed = body.speed;
        if !self.homing {
            let spare = (clearance as f32 - body.radius).min(distance);
            offset +=
                offset.perp() * (self.bias * steering.variation * BIAS_REACH * spare / distance.max(f32::MIN_POSITIVE));
        } else if distance > body.radius.max(ARRIVAL_DISTANCE) {
            speed = speed.min(distance / BRAKING_TIME);
        } else {
            return Err(RouteEnd::Arrived);
        }

        let valid_for = (REFRESH_SHARE * distance / body.speed).min(LONGEST_REFRESH).max(steering.dt);
        self.wander(body, valid_for * body.speed);
        self.out_of_reach_for = if in_reach { 0.0 } else { self.out_of_reach_for + valid_for };
        if self.out_of_reach_for > PATIENCE { Err(RouteEnd::Lost) } else { Ok(Aim { offset, speed, valid_for }) }
    }

    #[inline]
    fn wander(&mut self, body: &Body, distance: f32) {
        let before = self.phase;
        self.phase += distance * (1.0 / BIAS_WAVELENGTH);
        if (self.phase * (1.0 / BIAS_STEP)) as i32 != (before * (1.0 / BIAS_STEP)) as i32 {
            // The noise repeats after 256, and an `f32` would stop growing in the end.
            self.phase -= if self.phase > 256.0 { 256.0 } else { 0.0 };
            self.bias = bias_at(body, self.phase);
        }
    }

    /// Moves the attraction point as far as the agent can reach, or until the goal is within reach
    /// of it too. Says whether it is.
    #[inline]
    fn advance(&mut self, steering: &Steering, body: &Body, position: DVec2) -> bool {
        let radius = f64::from(body.radius);
        loop {
            let (stretch, along) = (steering.backbone.stretch(self.half), self.half.is_along());
            let (mut end, mut next) = (
                1.0,
                Run { first: self.half, last: self.run_end }
                    .after(self.half)
                    .map(|half| (half, self.run_end, self.next_run)),
            );
            if next.is_none() {
                let route = &steering.slots[body.slot as usize].route;
                next = route.runs.get(self.next_run as usize).map(|run| (run.first, run.last, self.next_run + 1));
                end = if next.is_some() { end } else { route.end_t };
            }
            let (from, end) = (f64::from(self.t), stored(self.half, end));
            let (reach, goals_reach) = (stretch.reach(position, radius), stretch.reach(self.goal, radius));
            if reach.at(end) < 0.0 {
                let root = reach.falls_at(along);
                let t = if (root - from) * (end - root) >= 0.0 { root } else { from };
                self.t = t as f32;
                return goals_reach.at(t) >= 0.0;
            }
            match next.filter(|_| goals_reach.at(end) < 0.0) {
                Some(next) => {
                    (self.half, self.run_end, self.next_run) = next;
                    self.t = stored(self.half, 0.0) as f32;
                }
                None => {
                    self.t = end as f32;
                    return true;
                }
            }
        }
    }
}

fn bias_at(body: &Body, phase: f32) -> f32 {
    bias(u64::from(body.key), f64::from(phase)) as f32
}
