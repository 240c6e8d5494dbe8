//! The default model, after the anticipation velocity model of Xu, Chraibi and Seyfried (2021).
//!
//! A walker *dodges* those whom it would run into, and more slowly *drifts* to the right of oncomers, after its own
//! stream, and away from walls and bodies. It slows for the crowd ahead, and keeps a time gap to whoever is in its way.

use super::TINY;
use super::walker::{BRAKING, Pair, Walker};
use crate::api::parameters::Coefficients;
use crate::simd::{Planar, Real};
use crate::store::view::SIGHT;

/// In m²/s: the radii of two, times the speed at which they close. Walkers stay below the first, and make the model's
/// share of a dodge in a crowd. From the second on, they are so large or fast that each makes a whole one.
const SEVERE: [f32; 2] = [1.2, 2.4];
/// In metres to the side. Within about this of a dead-on course, it is not yet sure on which side to pass.
const DOUBT: f32 = 0.05;
/// One has the full lead over another at the inverse of this difference between the cosines of their bearings.
const LEAD_SHARPNESS: f32 = 8.0;
/// It follows its stream in full with the inverse of this much counterflow ahead.
const LANE_SHARPNESS: f32 = 8.0;
/// In metres. So it does in a passage of the first width, and from the second on the ground is open.
const PASSAGE_WIDTHS: [f32; 2] = [4.0, 7.0];
/// The tangent of the most that it drifts by, and of the most that it dodges by.
const SHARPEST: [f32; 2] = [2.5, 1.5];
/// In seconds: how long it takes to brake, or to make a dodge that is the inverse of `DODGING_HASTE` or more at 1 m/s.
const REFLEX_TIME: f32 = 0.1;
const DODGING_HASTE: f32 = 4.0;

/// The drift, the dodge and the restraint of a [`Decision`](crate::store::intent::Decision).
pub type Decided<R> = [R; 3];

/// The share of a difference that is made up in `dt`, whatever `dt` is.
#[inline(always)]
fn easing(dt: f32, time: f32) -> f32 {
    (dt / (time + 0.5 * dt)).min(1.0)
}

#[inline(always)]
fn way<R: Real>(walker: &Walker<R>, turn: R) -> Planar<R> {
    (walker.heading() + walker.heading().perp() * turn) * (turn.like(1.0) / (turn * turn + 1.0).root())
}

#[inline(always)]
fn by_urgency<R: Real>(walker: &Walker<R>, calm: f32, urgent: f32) -> R {
    walker.urgency() * (urgent - calm) + calm
}

/// A walker's look at the others, which ends in a decision.
pub struct Look<R> {
    model: Coefficients,
    heading: Planar<R>,
    /// The direction that it walks in.
    way: Planar<R>,
    /// The speed at which it expects to go on.
    pace: R,
    mark: R,
    per_time_gap: R,
    leader_share: R,
    standing_gap: R,
    edging_speed: R,
    least_speed: R,
    drift: R,
    /// The change of velocity that would clear everyone.
    dodge: Planar<R>,
    /// The greatest, of those whom it dodges.
    severity: R,
    /// The turn towards its own stream, and how much there is of others.
    following: R,
    counterflow: R,
    crowding: R,
    top_speed: R,
}

impl<R: Real> Look<R> {
    #[inline(always)]
    pub fn begin(walker: &Walker<R>, model: Coefficients) -> Self {
        let (zero, preferred) = (walker.zero, walker.preferred_speed());
        let time_gap = by_urgency(walker, model.time_gap, model.urgent_time_gap) * walker.composure();
        // Keeping a time gap takes a deceleration of the speed over that time.
        let time_gap = time_gap.most(preferred / (walker.acceleration() * (0.5 * BRAKING)));
        Self {
            model,
            heading: walker.heading(),
            way: way(walker, walker.drift() + walker.dodge()),
            // One who has been stopped would see nothing coming.
            pace: (walker.velocity().square().root() + preferred * 0.25).least(preferred).at_least(1e-3),
            mark: walker.own_mark(),
            per_time_gap: zero.like(1.0) / time_gap,
            leader_share: (walker.composure() * (1.0 - model.leader_share)).short_of(1.0),
            standing_gap: by_urgency(walker, model.standing_gap, model.urgent_standing_gap) * walker.composure(),
            edging_speed: walker.edges() * model.edging_speed,
            least_speed: walker.edges() * model.least_speed,
            drift: zero,
            dodge: Planar::zero(zero),
            severity: zero,
            following: zero,
            counterflow: zero,
            crowding: zero,
            top_speed: preferred,
        }
    }

    /// Adds the least change of velocity, across the line on which two close, with which they pass clear of each other.
    #[inline(always)]
    fn add_dodge(&mut self, pair: &Pair<R>, closing: Planar<R>) {
        // Each length here is multiplied by the closing speed.
        let (speed, ahead) = ((closing.square() + TINY).root(), closing.dot(pair.toward));
        let (severity, doubt) = (pair.radii * speed, speed * DOUBT);
        let (clear, aside) = (severity * (1.0 + self.model.margin), closing.cross(pair.toward) + doubt);
        let lack = (clear - aside.magnitude()).least(ahead).at_least(0.0) * pair.weight;
        self.severity = self.severity.most(lack.gate(severity));
        self.dodge = self.dodge - closing.perp() * (lack * aside / ((aside.magnitude() + doubt) * ahead.most(clear)));
    }

    #[inline(always)]
    pub fn add(&mut self, pair: &Pair<R>) {
        self.add_dodge(pair, self.heading * self.pace - pair.velocity);
        let (model, heading, zero) = (&self.model, self.heading, pair.radii.like(0.0));
        let (unit, gap) = (pair.toward * (pair.weight / pair.distance), (pair.distance - pair.radii).at_least(0.0));
        let (ahead, across) = (heading.dot(unit), heading.cross(unit));
        let (unlike, against) = (pair.unlikeness(heading), pair.opposition(heading, self.mark));
        // Of two whose ways merge or cross, the one who is further on goes first.
        let lead = ((pair.heading.dot(unit) + ahead) * -LEAD_SHARPNESS)
            .least((against * 4.0).short_of(3.6))
            .at_least(0.0)
            .at_most(1.0);

        let presence = (gap * 0.5).short_of(0.5 * SIGHT).at_least(0.0) * ahead.at_least(0.0);
        let side = (across * pair.distance + model.keep_right).at_least(-0.2).at_most(0.2);
        let oncoming = presence * against * against;
        let spacing = gap.nearness(1.0 / model.spacing_range) * across * model.spacing;
        self.drift = self.drift - (oncoming * side * (5.0 * model.oncoming_avoidance) + spacing);
        self.following = self.following + presence * across * (against * -2.0 + 1.0);
        self.counterflow = self.counterflow + oncoming;
        self.crowding = self.crowding + presence;

        // The free way to someone grows as they are less squarely in it.
        let (along, beside) = (self.way.dot(pair.toward), self.way.cross(pair.toward));
        let depth = pair.radii - beside.magnitude() * (1.0 / model.lane_width);
        let speed = (along - depth - self.standing_gap) * self.per_time_gap * (against * model.oncoming_haste + 1.0)
            + self.way.dot(pair.velocity) * self.leader_share
            + lead * model.precedence;
        let speed = speed.most((unlike * 10.0).at_most(1.0) * self.edging_speed + self.least_speed);
        self.top_speed = zero.below(depth.least(along).least(pair.weight), self.top_speed.least(speed), self.top_speed);
    }

    /// A decision that holds for `period` seconds.
    #[inline(always)]
    pub fn decide(self, walker: &Walker<R>, period: f32) -> Decided<R> {
        let (model, one, preferred) = (&self.model, walker.zero.like(1.0), walker.preferred_speed().at_least(1e-6));
        // Where all go one way across open ground, following would only gather them into clumps.
        let width = walker.wall(0).1.magnitude() + walker.wall(1).1.magnitude();
        let confinement = width.short_of(PASSAGE_WIDTHS[1]) * (1.0 / (PASSAGE_WIDTHS[1] - PASSAGE_WIDTHS[0]));
        let following =
            self.following * (self.counterflow * LANE_SHARPNESS).most(confinement).at_most(1.0) * model.following;
        let mut drift = (self.drift + following) * walker.caution() * walker.composure();
        // With nobody ahead it has nothing to swerve for, and keeps to its way.
        let wall_avoidance = (self.crowding * 4.0).at_most(1.0) * model.wall_avoidance;
        for side in 0..2 {
            let (normal, distance) = walker.wall(side);
            let nearness = (distance.magnitude() - walker.radius()).at_least(0.0).nearness(1.0 / model.wall_range);
            drift = drift + nearness * self.heading.cross(normal) * wall_avoidance;
        }
        // It would circle a point that it kept turning from.
        let freedom = walker.distance().at_most(1.0);
        let drift = drift.at_least(-SHARPEST[0]).at_most(SHARPEST[0]).least(walker.leftmost());
        let drift = (walker.drift() + (drift - walker.drift()) * easing(period, model.drifting_time)) * freedom;
        // Dodges for many would add up to too much. With only one ahead, it makes the whole of it.
        let severity = (self.severity - SEVERE[0]) * (1.0 / (SEVERE[1] - SEVERE[0]));
        let wholeness = severity.most(self.crowding.short_of(1.5)).at_least(0.0).at_most(1.0);
        let share = wholeness * (1.0 - model.avoidance).max(0.0) + model.avoidance;
        let change = self.dodge * (share * walker.caution() / self.pace);
        let dodge = self.heading.cross(change).at_least(-SHARPEST[1]).at_most(SHARPEST[1]).least(walker.leftmost());
        let dodge = (walker.dodge() + (dodge - walker.dodge()) * easing(period, model.dodging_time)) * freedom;

        let cube = self.crowding * self.crowding * self.crowding;
        let hindrance = cube * by_urgency(walker, model.crowding, model.urgent_crowding)
            - self.heading.dot(change).at_most(0.0) * 2.0;
        [drift, dodge, one - (one / (hindrance + 1.0)).least(self.top_speed / preferred)]
    }
}

#[inline(always)]
pub fn velocity<R: Real>(
    walker: &Walker<R>,
    [drift, dodge, restraint]: Decided<R>,
    model: &Coefficients,
    dt: f32,
) -> Planar<R> {
    let (zero, way, velocity) = (walker.zero, way(walker, drift + dodge), walker.velocity());
    let speed = (walker.preferred_speed() * restraint.short_of(1.0)).least(walker.speed());
    // A dodge at speed cannot wait. In a crush, the same haste would make it shake.
    let haste = (dodge.magnitude() * velocity.square() * DODGING_HASTE).at_most(1.0);
    let [calm, hasty] = [easing(dt, model.relaxation_time), easing(dt, REFLEX_TIME)];
    let eased = velocity + (way * speed - velocity) * (haste * (hasty - calm) + calm);
    // Braking is quick too.
    let excess = (way.dot(eased) - speed).at_least(0.0) * hasty;
    eased - way * excess + walker.push() * zero.like(dt)
}
