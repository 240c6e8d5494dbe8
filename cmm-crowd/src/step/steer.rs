//! Where an agent aims.
//!
//! Its *attraction point* is where the taut path from its place next touches a corner. The path keeps a *berth* from
//! the corner, which its lane and its Perlin noise decide, so a crowd spreads over the room that there is.

use cmm_map::Position;
use glam::{DVec2, Vec2};

use crate::api::goal::{Target, distance_outside, nearest_on_ring};
use crate::routing::barriers::{Barriers, Ground};
use crate::store::columns::Body;
use crate::store::guide::Guide;
use crate::store::intent::{Aim, Effort, Mode, Signal};
use crate::store::roster::{Activity, Slot};
use crate::store::route::{ARRIVAL_DISTANCE, Ending, origin};
use crate::store::storeys::are_level;
use crate::store::walls::WallSense;

/// The aim is looked up again after this share of the way to it...
const REFRESH_SHARE: f32 = 0.7;
/// ...and in so many seconds at the latest.
const LONGEST_REFRESH: f32 = 2.0;
/// It passes a waypoint within this, or its radius.
const PASSING_DISTANCE: f32 = 1.0;
/// It slows down over the last so many seconds, so as not to orbit the goal.
const BRAKING_TIME: f32 = 0.5;
/// In metres: the room beside a corner that counts, for one who walks freely, and for one who has long been slowed.
const WIDEST_BERTH: [f32; 2] = [4.0, 18.0];
/// Below this share of its speed an agent starts to spread out, and above it that fades by so much a second.
const SLOWED: f32 = 0.8;
const SPREAD_DECAY: f32 = 0.015;
/// The share of that room which an agent leaves at full variation: on average, and more or less by its noise.
const BERTH_SHARES: [f32; 2] = [0.3, 0.35];
/// The share of a way's width that the outermost lanes span.
const LANE_SPAN: f32 = 0.85;
/// The tangent of the most that noise turns it from the straight line.
const MEANDER: f32 = 0.2;
/// In metres. One who stands is at its place within this.
const AT_HOME: f32 = 0.1;

/// What steering needs besides the agent.
pub struct Steering<'a> {
    ground: Ground<'a>,
    slots: &'a [Slot],
    origin: DVec2,
    clock: f64,
}

#[derive(Clone, Copy)]
pub struct Steered<'a> {
    pub body: &'a Body,
    pub here: Position,
    pub velocity: Vec2,
    pub walls: &'a WallSense,
    pub effort: &'a Effort,
    pub mode: Mode,
}

/// A straight stretch of the way.
#[derive(Clone, Copy)]
struct Line {
    way: Vec2,
    length: f32,
    /// In metres. After so many, if it is not done with before, its direction is looked at again.
    holds_for: f32,
}

/// A corner or the goal, from the agent, and what is kept from it: positive if it is on the left.
#[derive(Clone, Copy)]
struct Waypoint {
    offset: Vec2,
    radius: f32,
    /// How much more could be kept from it.
    room: f32,
}

impl Waypoint {
    fn widened(self, berth: f32) -> Self {
        Self { radius: self.radius + berth.copysign(self.radius) * f32::from(self.radius != 0.0), ..self }
    }

    /// The line that touches it. From within its radius, that goes round it.
    #[inline]
    fn tangent(self) -> Line {
        let square = self.offset.length_squared().max(1e-12);
        let length = (square - self.radius * self.radius).max(0.0).sqrt();
        let aside = if length > 0.0 { self.radius } else { square.sqrt().copysign(self.radius) };
        Line { way: (self.offset * length - self.offset.perp() * aside) / square, length, holds_for: f32::MAX }
    }
}

impl<'a> Steering<'a> {
    pub fn new(ground: Ground<'a>, slots: &'a [Slot], clock: f64) -> Self {
        Self { ground, slots, origin: origin(ground.planner.map()), clock }
    }

    /// Replaces an aim that has run out.
    #[inline(never)]
    pub fn renew(&self, agent: &Steered, aim: &mut Aim) -> Option<Signal> {
        let slot = &self.slots[agent.body.slot as usize];
        if agent.mode == Mode::Standing || !slot.has_route() && slot.activity != Activity::Strolling {
            return self.keep_place(agent, aim);
        }
        let guide = &mut *slot.guide();
        let signal = match slot.activity {
            Activity::Strolling => {
                *aim = self.stroll(agent, aim.offset);
                None
            }
            _ => Follower { steering: self, agent, slot, guide }.follow(aim),
        };
        guide.stray(agent.body, aim.valid_for.min(LONGEST_REFRESH) * aim.speed);
        let slowness = SLOWED - agent.velocity.length() / aim.speed.max(1e-3);
        // One who only sets off is slow too, but unhindered.
        let slowness = if agent.velocity == Vec2::ZERO { 0.0 } else { slowness.max(-SPREAD_DECAY) };
        guide.spread = (guide.spread + slowness * aim.valid_for.min(LONGEST_REFRESH)).clamp(0.0, 1.0);
        // Its way is soon blocked or passed if it walks elsewhere, to give way.
        aim.valid_for = if agent.effort.is_giving_way() { aim.valid_for.min(0.4) } else { aim.valid_for };
        let has_ended = signal == Some(Signal::EndOfRoute);
        let is_stuck =
            !has_ended && guide.progress.note((*agent.here - self.origin).as_vec2(), agent.body.radius, self.clock);
        is_stuck.then_some(Signal::Stuck).or(signal)
    }

    /// Whether a disc with this share of the agent's radius can make a move.
    #[inline]
    fn is_free(&self, agent: &Steered, step: Vec2, share: f32) -> bool {
        let (from, radius) = (*agent.here, agent.body.radius * share);
        let to = from + step.as_dvec2();
        let barriers = self.barriers_of(agent);
        let trespasses = |to: DVec2| barriers.is_trespass([from, to]);
        // Where a wall may be grazed, so may a border.
        let only_grazes = || {
            let aside = (step.normalize_or_zero().perp() * 2.0 * agent.body.radius).as_dvec2();
            share < 0.9 && !(trespasses(to + aside) && trespasses(to - aside))
        };
        (agent.walls.clearance - radius >= step.length()
            || barriers.planner.is_free((from, agent.walls.half), to, radius.into()))
            && !barriers.is_shut([from, to])
            && (!trespasses(to) || only_grazes())
    }

    #[inline]
    fn barriers_of(&self, agent: &Steered) -> Barriers<'a> {
        self.ground.barriers_of(self.slots[agent.body.slot as usize].profile, (*agent.here, agent.walls.half))
    }

    /// One who stands goes back to its place.
    fn keep_place(&self, agent: &Steered, aim: &mut Aim) -> Option<Signal> {
        let distance = aim.offset.length();
        let is_away = distance > if aim.speed > 0.0 { 0.5 * AT_HOME } else { AT_HOME };
        let speed = (0.6 * agent.body.speed).min(distance / BRAKING_TIME) * f32::from(is_away);
        (aim.speed, aim.valid_for) = (speed, if is_away { 0.2 } else { 0.5 + (agent.body.key % 64) as f32 / 128.0 });
        (is_away && !agent.effort.is_giving_way() && !self.is_free(agent, aim.offset, 0.6)).then_some(Signal::Displaced)
    }

    /// On in about the same direction, as far as the walls allow.
    fn stroll(&self, agent: &Steered, before: Vec2) -> Aim {
        let (speed, way, half) = (agent.body.speed, before.normalize_or(Vec2::X), std::f32::consts::FRAC_1_SQRT_2);
        let turns = [[1.0, 0.0], [half, half], [half, -half], [0.0, 1.0], [0.0, -1.0], [-1.0, 0.0]];
        let mut steps = turns.into_iter().map(|turn| way.rotate(turn.into()) * (speed * LONGEST_REFRESH * 1.2));
        let offset = steps.find(|&step| self.is_free(agent, step, 0.6)).unwrap_or(way.perp());
        // Those who set off together do not look up together.
        Aim { offset, speed, valid_for: LONGEST_REFRESH * (0.5 + (agent.body.key % 64) as f32 / 128.0) }
    }
}

/// An agent on a route.
struct Follower<'a> {
    steering: &'a Steering<'a>,
    agent: &'a Steered<'a>,
    slot: &'a Slot,
    guide: &'a mut Guide,
}

impl Follower<'_> {
    fn follow(&mut self, aim: &mut Aim) -> Option<Signal> {
        let (Steered { body, here, .. }, route) = (*self.agent, &self.slot.route);
        let to_area = self.area().map_or(f32::MAX, |ring| distance_outside(ring, *here) as f32);
        let last = route.corners.len().saturating_sub(usize::from(route.ending != Ending::Goal)) as u32;
        let mut own = self.waypoint(self.guide.next);
        while self.guide.next < last
            && let next = self.waypoint(self.guide.next + 1)
            && self.has_passed(own.widened(self.berth(own)), next)
        {
            (own, self.guide.next) = (next, self.guide.next + 1);
        }
        let wide = own.widened(self.berth(own));
        let is_end = self.guide.next >= last && route.ending != Ending::Horizon;
        let goes_on = route.ending == Ending::Goal && self.slot.itinerary.goes_on();
        let is_area = route.ending == Ending::Goal && self.area().is_some();
        let missed_by = self.slot.missed_point().map_or(0.0, |point| point.distance(self.slot.goal_point) as f32);
        let stop_short = (self.slot.stopping_distance - missed_by).max(0.0)
            * f32::from(route.ending == Ending::Goal && !goes_on && self.stops_short());
        let near_enough = match route.ending {
            Ending::Goal if goes_on => body.radius.max(PASSING_DISTANCE),
            Ending::Goal => ARRIVAL_DISTANCE.max(stop_short),
            _ => ARRIVAL_DISTANCE.max(body.radius),
        };
        let to_end = if route.ending == Ending::Goal { (self.slot.goal_point - *here).as_vec2() } else { own.offset };
        let is_in_reach = match route.ending {
            // The goal may lie nearer to the last corner than the agent keeps from that.
            Ending::Goal => !is_area && self.is_level() && (is_end || !self.is_on_a_path()),
            _ => is_end,
        };
        if to_area == 0.0
            || is_in_reach && to_end.length() <= near_enough && self.steering.is_free(self.agent, to_end, 0.1)
        {
            // It carries on as it was until it is told what next.
            aim.valid_for = f32::INFINITY;
            return Some(Signal::EndOfRoute);
        }

        let (Line { way, length, holds_for }, is_lost) = self.way_to(own, wide);
        let stops_in = (length - (stop_short - ARRIVAL_DISTANCE).max(0.0)).max(0.0);
        let stops_in =
            if is_end && !goes_on && !is_area { stops_in.max(length.min(ARRIVAL_DISTANCE)) } else { f32::MAX };
        let speed = body.speed.min(stops_in / BRAKING_TIME).min((2.0 * body.acceleration * stops_in).sqrt()).max(0.01);
        // A quarter of the way round a corner is time to look again.
        let valid_over = (REFRESH_SHARE * length.min(to_area)).max(0.4 * wide.radius.abs().min(to_area));
        let valid_over = match stop_short > 0.0 {
            true => valid_over.min(REFRESH_SHARE * (to_end.length() - stop_short).max(ARRIVAL_DISTANCE)),
            false => valid_over,
        };
        // It looks again before it must brake, and often while it does.
        let braking_distance = (body.speed * BRAKING_TIME).max(body.speed * body.speed / (2.0 * body.acceleration));
        let valid_over = valid_over.min((stops_in - braking_distance).max(0.3 * stops_in));
        let beyond = if is_end && !is_area { 0.0 } else { 1.0 + 0.3 * body.speed + wide.radius.abs() };
        *aim = Aim {
            offset: way * (length + beyond),
            speed,
            valid_for: (valid_over.min(holds_for) / body.speed).min(LONGEST_REFRESH),
        };
        // Seen from above, a goal on another floor may be right here.
        if is_lost || is_end && length <= ARRIVAL_DISTANCE && route.ending == Ending::Goal && !self.is_level() {
            return Some(Signal::Lost);
        }
        (self.guide.next >= last && route.ending == Ending::Horizon).then_some(Signal::RunningOut)
    }

    /// A chase, and a walk back to its place, go all the way.
    fn stops_short(&self) -> bool {
        self.slot.target().is_some()
    }

    fn is_on_a_path(&self) -> bool {
        matches!(self.slot.target(), Some(Target::Path(_)))
    }

    fn is_level(&self) -> bool {
        self.agent.here.height().is_none() || are_level(self.agent.here, self.slot.goal())
    }

    /// The ring of the stage's target, if that is an area on the agent's floor.
    fn area(&self) -> Option<&[DVec2]> {
        match self.slot.target()? {
            Target::Area(ring, _) if self.is_level() => Some(ring),
            _ => None,
        }
    }

    fn waypoint(&self, index: u32) -> Waypoint {
        let (here, radius) = (*self.agent.here, self.agent.body.radius);
        if let Some(corner) = self.slot.route.corners.get(index as usize) {
            let [radius, room] = corner.lengths(radius);
            return Waypoint { offset: (corner.point(self.steering.origin) - here).as_vec2(), radius, room };
        }
        // Any point of an area will do, so it takes the nearest that it can walk straight to.
        let nearest = self.area().filter(|_| self.slot.profile.is_none()).and_then(|ring| nearest_on_ring(ring, here));
        let offset =
            nearest.map(|point| (point - here).as_vec2()).map(|way| way + way.normalize_or_zero() * 0.1 * radius);
        let offset = offset.filter(|&offset| self.steering.is_free(self.agent, offset, 0.99));
        Waypoint { offset: offset.unwrap_or((self.slot.goal_point - here).as_vec2()), radius: 0.0, room: 0.0 }
    }

    /// Whether the taut path to the next waypoint no longer bends at this one.
    fn has_passed(&self, own: Waypoint, next: Waypoint) -> bool {
        let (distance, is_beyond) = (own.offset.length(), own.offset.dot(next.offset - own.offset) < 0.0);
        if own.radius == 0.0 {
            // Before a sharp turn of the host's, it is beyond the point without having been there.
            let is_beyond = is_beyond && !(self.is_on_a_path() && self.agent.velocity.dot(own.offset) >= 0.0);
            let (barriers, here) = (self.steering.barriers_of(self.agent), *self.agent.here);
            let onward = next.offset.clamp_length_max(2.0 * distance + 1.0).as_dvec2();
            return (distance < self.agent.body.radius.max(0.4) || is_beyond && distance < 2.0)
                && (distance < 0.05 || !barriers.is_trespass([here, here + onward]));
        }
        let wide = next.widened(self.berth(next));
        let Line { way, length, .. } = wide.tangent();
        let (aside, ahead) = (way.perp_dot(own.offset) * own.radius.signum(), way.dot(own.offset));
        if aside > 0.0 {
            // No line to a waypoint can keep further from the corner than that waypoint is.
            let most = (0.7 * own.offset.distance(next.offset) + wide.radius.abs()).max(self.agent.body.radius);
            aside >= 0.99 * own.radius.abs().min(distance).min(most) || ahead <= 0.0
        } else {
            // It may have been pushed past the corner, or still be on the other side of a thin wall.
            is_beyond && ahead < 0.0 && self.steering.is_free(self.agent, way * length, 0.6)
        }
    }

    /// The agent's lane, with 1 to the left of its way as the map's numbers have it.
    fn lane(&self) -> f32 {
        if self.steering.ground.planner.map().y_down() { -self.slot.lane } else { self.slot.lane }
    }

    /// One who minds costs could stray into dear ground.
    fn variation(&self) -> f32 {
        self.slot.variation * f32::from(!self.is_on_a_path()) * if self.slot.profile.is_some() { 0.25 } else { 1.0 }
    }

    /// What one who keeps to the right leaves free between itself and a corner.
    fn lane_to_leave(&self, corner: Waypoint) -> f32 {
        let lane = 2.2 * self.agent.body.radius;
        lane * f32::from(corner.radius > 0.0 && corner.room >= lane && self.agent.effort.keeps_right())
    }

    fn berth(&self, own: Waypoint) -> f32 {
        let (side, body) = (own.radius.signum(), self.agent.body);
        // How far it keeps from the right of the part of the way that it uses, as a share.
        let (place, spread) = (f32::from((body.key >> 4) as u8) / 255.0, self.guide.spread);
        let keeps_right = self.agent.effort.keeps_right() && self.lane() == 0.0;
        let share = match (keeps_right, side > 0.0) {
            (true, true) => LANE_SPAN * (1.0 - 0.5 * place),
            (true, false) => LANE_SPAN * 0.5 * place,
            _ => {
                let free = self.variation() * (BERTH_SHARES[0] - BERTH_SHARES[1] * side * self.guide.noise);
                // In a crowd it keeps the place across the way that it has.
                let gaps = self.agent.walls.gaps_beside(own.offset.normalize_or_zero(), body.radius);
                let place = gaps.map_or(place, |gaps| gaps[usize::from(side < 0.0)] / (gaps[0] + gaps[1]).max(0.01));
                free + (LANE_SPAN * place - free) * spread - LANE_SPAN * side * self.lane()
            }
        };
        if own.radius == 0.0 || share <= 0.0 {
            return 0.0;
        }
        let room = own.room.min(WIDEST_BERTH[0] + (WIDEST_BERTH[1] - WIDEST_BERTH[0]) * spread);
        let berth = (room * share.min(LANE_SPAN)).min((own.offset.length() - own.radius.abs()).max(0.0));
        match keeps_right && room > 2.0 * body.radius {
            true if side > 0.0 => berth.max(self.lane_to_leave(own)),
            true => berth.min(0.5 * room - 1.5 * body.radius).max(0.0),
            false => berth,
        }
    }

    /// How far to the left of a direction its noise and its lane turn it, as a tangent, and over how many metres.
    fn lean(&self, Line { way, length, .. }: Line) -> (f32, f32) {
        let meander = MEANDER * self.variation() * self.guide.noise * (length * 0.1).min(1.0);
        let (Steered { body, walls, effort, .. }, lane) = (*self.agent, self.lane());
        if let Some(strayed) = walls.out_of_right_half(way, body.radius).filter(|_| effort.keeps_right() && lane == 0.0)
        {
            return (
                -(strayed / (2.0 * body.radius) + 0.1).clamp(0.0, 0.7) * (length - 0.5).clamp(0.0, 1.0),
                0.5 * body.speed,
            );
        }
        let Some([on_the_left, on_the_right]) = walls.gaps_beside(way, body.radius).filter(|_| lane != 0.0) else {
            return (meander, f32::MAX);
        };
        let width = (on_the_left + on_the_right).max(0.1);
        let off_lane = on_the_left - width * 0.5 * (1.0 - LANE_SPAN * lane);
        let steepest = 0.5 * (length / width - 1.0).clamp(0.0, 1.0);
        (meander + (off_lane / (2.0 * LONGEST_REFRESH * body.speed)).clamp(-steepest, steepest), f32::MAX)
    }

    /// The next straight line, and whether even that is blocked.
    fn way_to(&mut self, own: Waypoint, wide: Waypoint) -> (Line, bool) {
        let (steering, agent @ Steered { body, .. }) = (self.steering, self.agent);
        let foresight = 1.5 * LONGEST_REFRESH * body.speed + body.radius;
        let is_free = |line: Line, share| {
            steering.is_free(agent, line.way * line.length.min(foresight).min(1.5 * line.holds_for), share)
        };
        let brief = 0.4 * body.speed;
        let (has_berth, is_fresh) = (wide.radius != own.radius, std::mem::take(&mut self.guide.is_fresh));
        let wide = wide.tangent();
        let (lean, holds_for) = self.lean(wide);
        let leaning = Line { way: (wide.way + wide.way.perp() * lean).normalize_or_zero(), holds_for, ..wide };
        if lean != 0.0 && is_free(leaning, 0.9) {
            return (leaning, false);
        } else if has_berth && is_free(wide, 0.9) {
            return (Line { holds_for, ..wide }, false);
        }
        // A moving agent slides past what it grazes. One that is held up may be wedged in too narrow a gap.
        let (tight, share) = (own.tangent(), if agent.effort.stalled > 1.0 { 0.97 } else { 0.6 });
        if is_fresh || is_free(tight, share) {
            // It soon tries again to keep its berth.
            return (
                Line { holds_for: if has_berth { holds_for.min(2.0 * brief) } else { holds_for }, ..tight },
                false,
            );
        }
        // In a crush it may have been pushed back round the corner before.
        if let Some(index) = self.guide.next.checked_sub(1)
            && let before = self.waypoint(index)
            && before.radius != 0.0
            && !self.has_passed(before, own)
            && is_free(before.tangent(), share)
        {
            self.guide.next = index;
            return (before.tangent(), false);
        }
        (Line { holds_for: brief, ..tight }, true)
    }
}
