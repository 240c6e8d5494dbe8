//! Where an agent aims.
//!
//! Its *attraction point* is the furthest point of its route's backbone that it can walk straight
//! to. From there it looks on through the corridor's gates, and aims as far as it can see.

use cmm_map::{CorridorMap, Position};
use glam::{DVec2, Vec2};

use crate::api::goal::distance_outside;
use crate::routing::backbone::{Backbone, Gate};
use crate::store::columns::Body;
use crate::store::guide::{Guide, noise_at, stored};
use crate::store::intent::{Aim, Signal};
use crate::store::roster::Slot;
use crate::store::storeys::are_level;

/// The aim is looked up again after this share of the way to it.
const REFRESH_SHARE: f32 = 0.5;
/// In seconds.
const LONGEST_REFRESH: f32 = 2.0;
/// An agent that has been out of reach of its attraction point for so many seconds is lost.
const PATIENCE: f32 = 1.0;
/// An agent arrives within its radius of the goal, or this if it is more.
const ARRIVAL_DISTANCE: f32 = 0.3;
/// It passes a waypoint within this.
const PASSING_DISTANCE: f32 = 1.0;
/// It slows down over the last so many seconds, so as not to orbit the goal.
const BRAKING_TIME: f32 = 0.5;
/// The share of a gate's width that the full bias closes, and the most metres that noise does.
const BIAS_REACH: f32 = 0.85;
const NOISE_REACH: f32 = 4.0;
/// The bias changes sides about once in this many metres.
const BIAS_WAVELENGTH: f32 = 60.0;
/// The noise is sampled once in this share of a wavelength.
const BIAS_STEP: f32 = 1.0 / 10.0;
/// In metres, beyond any disc.
const FAR_AWAY: f64 = 1e7;
const MOST_GATES: u32 = 8;
/// In metres, kept from corners where there is room.
const CORNER_MARGIN: f32 = 0.2;
/// Below this share of its speed an agent starts to spread out.
const SLOWED: f32 = 0.75;
/// How fast it stops doing so, for each second.
const SPREAD_DECAY: f32 = 0.02;
/// The most of a gate that spreading closes.
const SPREAD_REACH: f32 = 0.75;

/// What steering needs besides the agent.
pub struct Steering<'a> {
    pub map: &'a CorridorMap,
    pub backbone: &'a Backbone,
    pub slots: &'a [Slot],
    pub clock: f64,
    pub dt: f32,
}

impl Guide {
    /// Moves the attraction point on, and says how to walk until the next time.
    #[inline]
    pub fn refresh(
        &mut self,
        steering: &Steering,
        slot: &Slot,
        body: &Body,
        here: Position,
        speed_now: f32,
    ) -> Result<Aim, Signal> {
        // Seen from above, a goal on another floor may be right here.
        let (radius, position, is_level) =
            (f64::from(body.radius), *here, here.height().is_none() || are_level(here, slot.goal()));
        let to_area = (slot.ending.has_area && is_level)
            .then(|| slot.area())
            .flatten()
            .map(|ring| distance_outside(ring, position) as f32);
        if to_area == Some(0.0) {
            return Err(Signal::InArea);
        }
        let sees_goal = self.advance(
            steering.backbone,
            slot,
            radius,
            [position, if is_level { slot.goal_point } else { position + FAR_AWAY }],
        );
        let stretch = steering.backbone.stretch(self.cursor.half);
        // Being on the rim is normal, as the attraction point stops exactly there.
        let in_reach = stretch.reach(position, radius).at(f64::from(self.t)) >= -0.1 * radius * radius;
        if slot.ending.is_far && in_reach && self.cursor.next_run as usize >= slot.runs.len() {
            return Err(Signal::RunningOut);
        }
        if self.progress.note(steering.map, position, steering.clock) {
            return Err(Signal::Stuck);
        }
        let to_goal = (slot.goal_point - position).as_vec2();
        let to_centre = (stretch.disc(f64::from(self.t)).0 - position).as_vec2();
        let mut speed = body.speed;
        let offset = if sees_goal && in_reach {
            let near_enough = if slot.ending.is_passed { PASSING_DISTANCE } else { ARRIVAL_DISTANCE };
            if to_area.is_none() && to_goal.length() <= body.radius.max(near_enough) {
                return Err(Signal::EndOfRoute);
            }
            if !slot.ending.is_passed && to_area.is_none() {
                speed = speed.min(to_goal.length() / BRAKING_TIME);
            }
            to_goal
        } else if in_reach {
            let lane = if steering.map.y_down() { -slot.lane } else { slot.lane };
            let bias = Bias {
                lane,
                noise: self.noise * slot.variation,
                spread: self.spread * SPREAD_REACH,
                place: f32::from((body.key >> 4) as u8) / 255.0,
            };
            self.look_ahead(steering.backbone, slot, body.radius, bias, position).unwrap_or(to_centre)
        } else {
            to_centre
        };

        let distance = offset.length().min(to_area.unwrap_or(f32::MAX));
        let valid_for = (REFRESH_SHARE * distance / body.speed).min(LONGEST_REFRESH).max(steering.dt);
        let slowness = SLOWED - speed_now / body.speed;
        self.spread = (self.spread + slowness.max(-SPREAD_DECAY) * valid_for).clamp(0.0, 1.0);
        self.stray(body, valid_for * body.speed);
        self.out_of_reach_for = if in_reach { 0.0 } else { self.out_of_reach_for + valid_for };
        if self.out_of_reach_for > PATIENCE { Err(Signal::Lost) } else { Ok(Aim { offset, speed, valid_for }) }
    }

    /// The offset to aim at, if the next gate is in front.
    #[inline]
    fn look_ahead(&self, backbone: &Backbone, slot: &Slot, radius: f32, bias: Bias, position: DVec2) -> Option<Vec2> {
        let (mut cursor, mut cone, mut aim) = (self.cursor, [Vec2::ZERO; 2], None);
        let (centre, clearance) = backbone.stretch(cursor.half).disc(self.t.into());
        let gate = backbone.gate_after(cursor.half);
        // In a long street the next gate is too far off to keep an agent in its lane.
        if bias.lane != 0.0 && gate.centre.distance(centre).min(slot.goal_point.distance(centre)) > 3.0 * clearance {
            let [left, right] = posts(Gate { centre, clearance: clearance as f32, ..gate }, radius, bias, position);
            return Some(left.midpoint(right));
        }
        for _ in 0..MOST_GATES {
            let next = cursor.next(&slot.runs);
            let [left, right] = match next {
                Some(_) => posts(backbone.gate_after(cursor.half), radius, bias, position),
                None if slot.ending.is_far => break,
                None => [(slot.goal_point - position).as_vec2(); 2],
            };
            if right.perp_dot(left) < 0.0 {
                return aim;
            }
            // Where a gate is wholly out of sight, the way bends at the post that hides it.
            if cone[0].perp_dot(right) > 0.0 {
                return Some(cone[0]);
            } else if cone[1].perp_dot(left) < 0.0 {
                return Some(cone[1]);
            }
            cone = [
                if cone[0].perp_dot(left) <= 0.0 { left } else { cone[0] },
                if cone[1].perp_dot(right) >= 0.0 { right } else { cone[1] },
            ];
            // Straight across the gate, unless that is out of sight.
            let across = right - left;
            let foot = left + across * (-left.dot(across) / across.length_squared().max(1e-6)).clamp(0.0, 1.0);
            aim = Some(if cone[0].perp_dot(foot) > 0.0 {
                cone[0]
            } else if cone[1].perp_dot(foot) < 0.0 {
                cone[1]
            } else {
                foot
            });
            let Some(next) = next else { break };
            cursor = next;
        }
        aim
    }

    #[inline]
    fn stray(&mut self, body: &Body, distance: f32) {
        let before = self.phase;
        self.phase += distance * (1.0 / BIAS_WAVELENGTH);
        if (self.phase * (1.0 / BIAS_STEP)) as i32 != (before * (1.0 / BIAS_STEP)) as i32 {
            // The noise repeats after 256, and an `f32` would stop growing in the end.
            self.phase -= if self.phase > 256.0 { 256.0 } else { 0.0 };
            self.noise = noise_at(body, self.phase);
        }
    }

    /// Moves the attraction point as far as the agent can reach, or until the goal is within reach
    /// of it too. Says whether it is.
    #[inline]
    fn advance(&mut self, backbone: &Backbone, slot: &Slot, radius: f64, [position, goal]: [DVec2; 2]) -> bool {
        loop {
            let (half, next) = (self.cursor.half, self.cursor.next(&slot.runs));
            let stretch = backbone.stretch(half);
            let (from, end) = (f64::from(self.t), stored(half, if next.is_some() { 1.0 } else { slot.end_t.into() }));
            let (reach, goals_reach) = (stretch.reach(position, radius), stretch.reach(goal, radius));
            if goals_reach.at(from) >= 0.0 && reach.at(from) >= 0.0 {
                return true;
            }
            if reach.at(end) < 0.0 {
                let root = reach.falls_at(half.is_along());
                let t = if (root - from) * (end - root) >= 0.0 { root } else { from };
                self.t = t as f32;
                return goals_reach.at(t) >= 0.0;
            }
            match next.filter(|_| goals_reach.at(end) < 0.0) {
                Some(next) => (self.cursor, self.t) = (next, stored(next.half, 0.0) as f32),
                None => {
                    self.t = end as f32;
                    return true;
                }
            }
        }
    }
}

/// What narrows a gate to the part that an agent means to use.
#[derive(Clone, Copy)]
struct Bias {
    lane: f32,
    noise: f32,
    /// How far it narrows towards `place`, a share of the way from left to right.
    spread: f32,
    place: f32,
}

/// The left and right end of the part of a gate that an agent means to use, as offsets from it.
#[inline]
fn posts(gate: Gate, radius: f32, Bias { lane, noise, spread, place }: Bias, position: DVec2) -> [Vec2; 2] {
    let inset = (gate.clearance - radius - CORNER_MARGIN).max((gate.clearance - radius) * 0.3).max(0.0);
    let centre = (gate.centre - position).as_vec2();
    let (left, right) = (centre + gate.sides[0] * inset, centre + gate.sides[1] * inset);
    let shift = (lane + noise * (NOISE_REACH / (2.0 * inset).max(NOISE_REACH))).clamp(-1.0, 1.0) * BIAS_REACH;
    let (left, right) = (left + (right - left) * (-shift).max(0.0), right + (left - right) * shift.max(0.0));
    // In a doorway, crossing over to one's own place would cost more than it gains.
    let spread = spread * (inset - 1.5).clamp(0.0, 1.0);
    let closing = (right - left) * spread;
    [left + closing * place, right - closing * (1.0 - place)]
}
