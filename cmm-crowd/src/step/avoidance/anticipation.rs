//! The default model, after the anticipation velocity model of Xu, Chraibi and Seyfried (2021).
//!
//! A walker turns from where the others are about to be, and towards its own stream. It slows for the crowd
//! ahead, and keeps a time gap to whoever is in its way. docs/crowds.md has the formulas.

use super::TINY;
use super::walker::{BRAKING, Pair, Walker};
use crate::api::parameters::Coefficients;
use crate::simd::{Planar, Real};
use crate::store::view::{SIGHT, swerving_gap};

/// In metres. Two agents who reach no further than this are neither large nor fast.
pub const WALKERS_REACH: f32 = 2.7;
/// In metres to the side. Within about this of a dead-on course, it is not yet sure on which side to pass.
const DOUBT: f32 = 0.05;
/// One has the full lead over another at the inverse of this difference between the cosines of their bearings.
const LEAD_SHARPNESS: f32 = 8.0;
/// The tangent of the most that it turns away by.
const SHARPEST: f32 = 3.0;
/// In seconds.
const BRAKING_TIME: f32 = 0.1;

/// The share of a difference that is made up in `dt`, whatever `dt` is.
#[inline(always)]
fn easing(dt: f32, time: f32) -> f32 {
    (dt / (time + 0.5 * dt)).min(1.0)
}

#[inline(always)]
fn way<R: Real>(walker: &Walker<R>, turn: R) -> Planar<R> {
    (walker.heading() + walker.heading().perp() * turn) * (turn.like(1.0) / (turn * turn + 1.0).root())
}

/// A walker's look at the others, which ends in a decision.
pub struct Look<R> {
    model: Coefficients,
    heading: Planar<R>,
    /// The direction that it walks in.
    way: Planar<R>,
    velocity: Planar<R>,
    acceleration: R,
    /// That of its goal, or one that nobody has.
    mark: R,
    per_time_gap: R,
    standing_gap: R,
    turn: R,
    crowding: R,
    top_speed: R,
}

impl<R: Real> Look<R> {
    #[inline(always)]
    pub fn begin(walker: &Walker<R>, model: Coefficients) -> Self {
        let (zero, acceleration) = (walker.zero, walker.acceleration());
        let time_gap = walker.urgency() * (model.urgent_time_gap - model.time_gap) + model.time_gap;
        // Keeping a time gap takes a deceleration of the speed over that time.
        let time_gap = time_gap.most(walker.preferred_speed() / (acceleration * (0.5 * BRAKING)));
        Self {
            model,
            heading: walker.heading(),
            way: way(walker, walker.turn()),
            velocity: walker.velocity(),
            acceleration,
            mark: walker.mark().below(zero.like(0.5), zero.like(-1.0), walker.mark()),
            per_time_gap: zero.like(1.0) / time_gap,
            standing_gap: walker.urgency() * (model.urgent_standing_gap - model.standing_gap) + model.standing_gap,
            turn: zero,
            crowding: zero,
            top_speed: walker.preferred_speed(),
        }
    }

    /// Large and fast bodies must turn sooner than walkers. So the way between them is shrunk, along the
    /// line on which they close, to what it would be for walkers. Returns the offset and the closing velocity.
    #[inline(always)]
    fn foreshorten(&self, pair: &Pair<R>, closing: Planar<R>) -> (Planar<R>, Planar<R>) {
        let (one, speed) = (pair.radii.like(1.0), (closing.square() + TINY).root());
        let needed = swerving_gap(speed, pair.radii, self.acceleration).least(pair.reach - pair.radii);
        let scale = (pair.reach - WALKERS_REACH).gate(one - one / (needed * (1.0 / SIGHT)).at_least(1.0));
        let line = closing * (one / speed);
        let spare = (line.dot(pair.toward) - pair.radii).at_least(0.0);
        (pair.toward - line * (spare * scale), closing * (one - scale))
    }

    /// `may_be_far` must be true if either of the two reaches further than walkers do.
    #[inline(always)]
    pub fn add(&mut self, pair: &Pair<R>, may_be_far: bool) {
        let (model, heading, zero) = (&self.model, self.heading, pair.radii.like(0.0));
        let (mut toward, mut closing, mut distance) = (pair.toward, self.velocity - pair.velocity, pair.distance);
        if may_be_far {
            (toward, closing) = self.foreshorten(pair, closing);
            distance = (toward.square() + TINY).root();
        }
        let (unit, gap) = (toward * (pair.weight / distance), distance - pair.radii);
        let (ahead, across) = (heading.dot(unit), heading.cross(unit));
        // Those who make for the same goal are no oncomers, even from the other side of a door.
        let unlike = (heading.dot(pair.heading) * 0.5).short_of(0.5);
        let against = unlike.least((self.mark - pair.mark).magnitude());
        // Of two whose ways merge or cross, the one who is further on goes first.
        let lead = ((pair.heading.dot(unit) + ahead) * -LEAD_SHARPNESS).at_least(0.0).at_most(1.0);
        let fade = (gap * 0.5).short_of(0.5 * SIGHT).at_least(0.0);

        let foreseen = toward - closing * zero.like(model.anticipation_time);
        let foreseen_gap = (foreseen.dot(unit) - pair.radii).at_least(0.0);
        let aside = heading.cross(foreseen) + against * model.keep_right;
        let side = aside / (aside.magnitude() + DOUBT);
        let alarm = foreseen_gap.nearness(1.0 / model.avoidance_range) * model.avoidance
            + foreseen_gap.nearness(1.0 / SIGHT) * against * model.oncoming_avoidance;
        let presence = fade * ahead.at_least(0.0);
        let following = presence * across * (against * -2.0 + 1.0) * model.following;
        let spacing = gap.at_least(0.0).nearness(1.0 / model.spacing_range) * across * model.spacing;
        // One who is abreast is no longer in the way, and the turn fades so as not to jump.
        let matters = (presence * 12.0).at_most(1.0) * (lead * against.short_of(1.0)).short_of(1.0);
        self.turn = self.turn + (following - spacing - alarm * side * matters);
        self.crowding = self.crowding + presence;

        // The free way to someone grows as they are less squarely in it.
        let (along, beside) = (self.way.dot(pair.toward), self.way.cross(pair.toward));
        let depth = pair.radii - beside.magnitude() * (1.0 / model.lane_width);
        let speed = (along - depth - self.standing_gap) * self.per_time_gap * (against * model.oncoming_haste + 1.0)
            + self.way.dot(pair.velocity) * model.leader_share;
        let speed = speed + lead * model.precedence;
        let speed = speed.most((unlike * 10.0).at_most(1.0) * model.edging_speed + model.least_speed);
        let blocks = depth.least(along).least(pair.weight);
        self.top_speed = zero.below(blocks, self.top_speed.least(speed), self.top_speed);
    }

    /// The turn and the restraint of a decision that holds for `period` seconds.
    #[inline(always)]
    pub fn decide(self, walker: &Walker<R>, period: f32) -> [R; 2] {
        let (model, one, preferred) = (&self.model, walker.zero.like(1.0), walker.preferred_speed().at_least(1e-6));
        let mut turn = self.turn * walker.caution();
        for side in 0..2 {
            let (normal, distance) = walker.wall(side);
            let nearness = (distance.magnitude() - walker.radius()).at_least(0.0).nearness(1.0 / model.wall_range);
            turn = turn + nearness * self.heading.cross(normal) * model.wall_avoidance;
        }
        // It would circle a point that it kept turning from.
        let turn = turn.at_least(-SHARPEST).at_most(SHARPEST).least(walker.leftmost()) * walker.distance().at_most(1.0);
        let unhurried = walker.urgency() * (model.urgent_crowding - model.crowding) + model.crowding;
        let ease = one / (self.crowding * self.crowding * self.crowding * unhurried + 1.0);
        [
            walker.turn() + (turn - walker.turn()) * easing(period, model.turning_time),
            one - ease.least(self.top_speed / preferred),
        ]
    }
}

#[inline(always)]
pub fn velocity<R: Real>(walker: &Walker<R>, [turn, restraint]: [R; 2], model: &Coefficients, dt: f32) -> Planar<R> {
    let (zero, way, velocity) = (walker.zero, way(walker, turn), walker.velocity());
    let speed = (walker.preferred_speed() * restraint.short_of(1.0)).least(walker.speed());
    let eased = velocity + (way * speed - velocity) * zero.like(easing(dt, model.relaxation_time));
    // Braking is quicker than turning or setting off.
    let excess = (way.dot(eased) - speed).at_least(0.0) * easing(dt, BRAKING_TIME);
    eased - way * excess + walker.push() * zero.like(dt)
}
