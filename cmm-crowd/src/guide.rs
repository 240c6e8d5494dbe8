//! An agent's attraction point, which runs along its route ahead of it.
//!
//! The attraction point is the furthest point of the backbone that the agent can walk straight to.
//! From x, that holds for an axis point B of clearance R if |x − B|² ≤ R² − r².

use cmm_map::CorridorMap;
use cmm_map::internal::{Cell, HalfId, Node};
use cmm_query::internal::{Route, bias};
use glam::{DVec2, Vec2};

use crate::columns::Body;
use crate::roster::Slot;

/// The attraction point is looked up again after this share of the way to it.
const REFRESH_SHARE: f32 = 0.3;
/// In seconds.
const LONGEST_REFRESH: f32 = 1.0;
/// In a gap that it only just fits, an agent still looks this many radii ahead.
const LEAST_LOOKAHEAD: f64 = 0.75;
/// An agent that has been out of reach of its attraction point for so many seconds is lost.
const PATIENCE: f32 = 2.0;
/// An agent arrives within its radius of the goal, or this if it is more.
const ARRIVAL_DISTANCE: f32 = 0.3;
/// It slows down over the last so many seconds, so as not to orbit the goal.
const BRAKING_TIME: f32 = 0.5;
/// The share of the spare clearance that the full bias takes.
const BIAS_REACH: f64 = 0.8;
/// The bias changes sides about once in this many metres.
const BIAS_WAVELENGTH: f32 = 60.0;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    /// It has no goal, or no route to it yet.
    #[default]
    Standing,
    Following,
    /// The goal is within reach, and has become the target.
    Homing,
    Arrived,
    Lost,
}

#[derive(Clone, Copy, Default)]
pub struct Guide {
    /// The attraction point, moved sideways by the bias.
    target: DVec2,
    /// Where the attraction point is: the run of the route, the half, and how far along it.
    run: u32,
    half: HalfId,
    t: f32,
    /// In seconds.
    until_refresh: f32,
    out_of_reach_for: f32,
    phase: f32,
    pub stage: Stage,
}

/// What steering needs besides the agent.
pub struct Steering<'a> {
    pub map: &'a CorridorMap,
    pub slots: &'a [Slot],
    pub variation: f64,
    pub dt: f32,
}

impl Guide {
    pub fn start(&mut self, route: &Route) {
        *self = Self {
            half: route.runs[0].first,
            t: route.start_t as f32,
            phase: self.phase,
            stage: Stage::Following,
            ..Self::default()
        };
    }

    /// The direction that the agent wants to go in, and the speed.
    #[inline]
    pub fn steer(&mut self, steering: &Steering, body: &Body, position: DVec2) -> (Vec2, f32) {
        if !matches!(self.stage, Stage::Following | Stage::Homing) {
            return (Vec2::ZERO, 0.0);
        }
        self.until_refresh -= steering.dt;
        if self.until_refresh <= 0.0 {
            self.refresh(steering, body, position);
        }
        let ahead = (self.target - position).as_vec2();
        let distance = ahead.length();
        let mut time_to_target = steering.dt;
        if self.stage == Stage::Homing {
            time_to_target = BRAKING_TIME;
            if distance <= body.radius.max(ARRIVAL_DISTANCE) {
                self.stage = Stage::Arrived;
            }
        }
        (ahead * (1.0 / distance.max(f32::MIN_POSITIVE)), body.speed.min(distance / time_to_target))
    }

    fn refresh(&mut self, steering: &Steering, body: &Body, position: DVec2) {
        let slot = &steering.slots[body.slot as usize];
        let Some(goal) = slot.goal.map(|goal| goal.point()) else { return };
        let radius = f64::from(body.radius);
        let ended = self.stage == Stage::Following && self.advance(steering.map, &slot.route, radius, position, goal);
        let cell = steering.map.axis().cell(self.half);
        let disc = cell.disc(f64::from(self.t));
        let reach = Reach::in_cell(&cell, radius);

        // Touching the rim is normal, as the attraction point stops exactly there.
        let in_reach = reach.of(&disc, position) >= -0.1 * radius * radius;
        if in_reach && (ended || reach.of(&disc, goal) >= 0.0) {
            self.stage = Stage::Homing;
        } else if !in_reach {
            self.stage = Stage::Following;
        }
        self.target = if self.stage == Stage::Homing {
            goal
        } else {
            let aside = (cell.right.distance_and_normal(disc.point).1 - cell.left.distance_and_normal(disc.point).1)
                .normalize_or_zero();
            let spare = (disc.clearance - radius).max(0.0) * BIAS_REACH * steering.variation;
            disc.point + aside * (spare * bias(u64::from(body.key), f64::from(self.phase)))
        };

        let interval = (REFRESH_SHARE * (self.target - position).as_vec2().length() / body.speed)
            .clamp(steering.dt, LONGEST_REFRESH);
        self.until_refresh = interval;
        // The noise repeats after 256, and an `f32` would stop growing in the end.
        self.phase += interval * body.speed * (1.0 / BIAS_WAVELENGTH) - if self.phase > 256.0 { 256.0 } else { 0.0 };
        self.out_of_reach_for = if in_reach { 0.0 } else { self.out_of_reach_for + interval };
        if self.out_of_reach_for > PATIENCE {
            self.stage = Stage::Lost;
        }
    }

    /// Moves the attraction point as far as the agent can reach, or until the goal is within reach
    /// of it. Says whether it came to the end of the route.
    fn advance(&mut self, map: &CorridorMap, route: &Route, radius: f64, position: DVec2, goal: DVec2) -> bool {
        loop {
            let cell = map.axis().cell(self.half);
            let reach = Reach::in_cell(&cell, radius);
            let next = route.runs[self.run as usize].after(self.half).map(|half| (self.run, half));
            let next = next.or_else(|| route.runs.get(self.run as usize + 1).map(|run| (self.run + 1, run.first)));
            let (end, end_disc) = if next.is_some() { (1.0, *cell.to) } else { (route.end_t, cell.disc(route.end_t)) };
            let at_end = reach.of(&end_disc, position);
            if at_end < 0.0 {
                let from = f64::from(self.t);
                let [at_start, at_middle] = [from, (from + end) / 2.0].map(|t| reach.of(&cell.disc(t), position));
                self.t = (from + (end - from) * last_root(at_start, at_middle, at_end)) as f32;
                return false;
            }
            match next.filter(|_| reach.of(&end_disc, goal) < 0.0) {
                Some((run, half)) => (self.run, self.half, self.t) = (run, half, 0.0),
                None => {
                    self.t = end as f32;
                    return true;
                }
            }
        }
    }
}

/// Says how well a point can reach a point of the axis: R² − r² − |x − B|², with r made smaller in
/// a tight cell. Along a cell that is a quadratic in t.
struct Reach {
    radius_squared: f64,
}

impl Reach {
    #[inline]
    fn in_cell(cell: &Cell, radius: f64) -> Self {
        let (narrowest, lookahead) = (cell.narrowest().max(radius), LEAST_LOOKAHEAD * radius);
        Self { radius_squared: (radius * radius).min(narrowest * narrowest - lookahead * lookahead) }
    }

    #[inline]
    fn of(&self, disc: &Node, point: DVec2) -> f64 {
        disc.clearance * disc.clearance - self.radius_squared - disc.point.distance_squared(point)
    }
}

/// Where a quadratic with these values at 0, ½ and 1 last falls through zero; 0 if it does not.
#[inline]
fn last_root(at_start: f64, at_middle: f64, at_end: f64) -> f64 {
    let (a, c) = (2.0 * (at_start + at_end) - 4.0 * at_middle, at_start);
    let b = at_end - at_start - a;
    let root_of_discriminant = (b * b - 4.0 * a * c).sqrt();
    // Two forms of one root, each free of cancellation where it is used.
    let root = if b < 0.0 { 2.0 * c / (root_of_discriminant - b) } else { (b + root_of_discriminant) / (-2.0 * a) };
    if (0.0..=1.0).contains(&root) { root } else { 0.0 }
}
