//! The default model. A walker turns away from the collisions that it sees coming, by the power law
//! of Karamouzas, Skinner and Guy (2014). It slows for the crowd in front of it, and keeps a time
//! gap to whoever is in its way, as in Tordeux's collision-free speed model.
//!
//! It looks ahead in glances, and acts on the last one until the next. Only those who are near
//! matter at every step.

use super::walker::{Pair, Walker, time_to_collision};
use super::{Seen, TINY};
use crate::simd::{Planar, Real};

// The values were fitted together, to the measures of docs/validation.md.

/// In seconds, from one glance to the next.
pub const GLANCE_PERIOD: f64 = 0.3;
/// In metres, added to the radii when looking for collisions.
const MARGIN: f32 = 0.05;
/// In seconds. A later collision is ignored.
const HORIZON: f32 = 3.0;
/// The urge fades as a collision becomes a graze, over the inverse of this share.
const GRAZING: f32 = 3.0;
/// The urge to turn is this over the square of the time to collision...
const ALARM: f32 = 0.3;
/// ...with this many seconds added, which bounds it.
const SOFTENING: f32 = 0.5;
/// A walker also turns from anyone within this gap, in metres...
const PERSONAL_SPACE: f32 = 0.25;
/// ...this strongly...
const UNEASE: f32 = 0.6;
/// ...and more by this share if they are ahead.
const UNEASE_AHEAD: f32 = 0.5;
/// How far a push of 1 m/s² turns it.
const PUSH_WEIGHT: f32 = 0.17;
/// The share of an urge backwards that becomes one to the right.
const SIDESTEP: f32 = 0.55;
/// The tangent of the most that it turns away by.
const SHARPEST: f32 = 3.0;
/// In metres. Neighbours within it make the crowd in front...
const CROWD_RANGE: f32 = 1.6;
/// ...if the cosine of their bearing plus this is above 0.
const CROWD_BEHIND: f32 = -0.1;
/// From their weighted count to about persons a square metre.
const DENSITY_GAIN: f32 = 2.75;
/// Speed is divided by 1 plus these times the square and the cube of that.
const SLOWING_SQUARE: f32 = 0.29;
const SLOWING_CUBE: f32 = 0.025;
/// Someone is in the way within this share of the squared radii to either side.
const LANE_SHARE: f32 = 0.64;
/// In seconds, kept to them...
pub const TIME_GAP: f32 = 0.25;
/// ...as they will be after this long.
const LEAD_TIME: f32 = 0.1;
/// In m/s: how fast an urge of 1 moves one who stands.
const DODGE: f32 = 0.5;
/// In seconds.
const BRAKING_TIME: f32 = 0.12;
const RELAXATION_TIME: f32 = 0.25;
/// The share of its real velocity, against its wish, in what it foresees. With all of it, a walker who
/// has been stopped would see nothing coming.
const INERTIA: f32 = 0.15;

#[inline(always)]
fn intent<R: Real>(walker: &Walker<R>) -> Planar<R> {
    walker.velocity * walker.speed.like(INERTIA) + walker.heading * (walker.speed * (1.0 - INERTIA))
}

/// Above 0 if a glance may find that another agent matters: it is in the crowd in front, or in the way.
#[inline(always)]
pub fn catches_the_eye<R: Real>(walker: &Walker<R>, other: &Seen, toward: Planar<R>, apart_squared: R) -> R {
    let like = walker.speed;
    let closing = intent(walker) - Planar(like.like(other.velocity.x), like.like(other.velocity.y));
    let (padded, miss) = (walker.radius + MARGIN + like.like(other.radius).magnitude(), closing.cross(toward));
    let collides = closing.dot(toward).least(closing.square() * (padded * padded) - miss * miss);
    collides.most(apart_squared.short_of(CROWD_RANGE * CROWD_RANGE).least(walker.heading.dot(toward)))
}

/// Renews the walker's urge to turn, and its sense of the crowd in front.
#[inline(always)]
pub fn glance<R: Real>(walker: &mut Walker<R>, pairs: &[Pair<R>]) {
    let (zero, intent) = (walker.speed.like(0.0), intent(walker));
    let (mut urge, mut crowding) = (Planar::zero(zero), zero);
    for pair in pairs {
        let (closing, padded) = (intent - pair.velocity, (pair.radii + MARGIN).least(pair.distance));
        let (time, squareness) = time_to_collision(pair, closing, padded);
        let horizon = (time * (1.0 / HORIZON)).short_of(1.0).at_least(0.0);
        let alarm = (squareness * GRAZING).at_most(1.0) * horizon * pair.weight
            / ((time + SOFTENING) * (time + SOFTENING) * padded);
        urge = urge + (closing * time - pair.toward) * alarm;
        let share = (pair.distance * (1.0 / CROWD_RANGE)).short_of(1.0).at_least(0.0);
        let ahead = walker.heading.dot(pair.toward) / pair.distance;
        crowding = crowding + share * (ahead + CROWD_BEHIND).at_least(0.0) * pair.weight;
    }
    (walker.urge, walker.crowding) = (urge * (walker.caution * ALARM), crowding);
}

#[inline(always)]
pub fn velocity<R: Real>(walker: &Walker<R>, pairs: &[Pair<R>], dt: f32) -> Planar<R> {
    let (zero, heading) = (walker.speed.like(0.0), walker.heading);
    let (is_walking, mut nearness) = (heading.square(), Planar::zero(zero));
    for pair in pairs {
        let per_distance = pair.weight / pair.distance;
        let closeness =
            ((pair.distance - pair.radii) * (1.0 / PERSONAL_SPACE)).short_of(1.0).at_least(0.0).at_most(1.0);
        let ahead = heading.dot(pair.toward) * per_distance;
        nearness = nearness + pair.toward * (closeness * closeness * per_distance * (ahead * UNEASE_AHEAD + 1.0));
    }
    let (urge, crowding) = (walker.urge - nearness * (is_walking * UNEASE), walker.crowding);

    // Turning right when held back gives two who meet head-on the same idea.
    let aside = heading.cross(urge + walker.push * zero.like(PUSH_WEIGHT)) + heading.dot(urge).at_most(0.0) * SIDESTEP;
    let turned = heading + heading.perp() * aside.at_least(-SHARPEST).at_most(SHARPEST);
    let way = turned * (zero.like(1.0) / (turned.square() + TINY).root());
    let mut gap = zero.like(1e3);
    for pair in pairs {
        let (ahead, across) = (way.dot(pair.toward), way.cross(pair.toward));
        let blocking = pair.radii * pair.radii * LANE_SHARE - across * across;
        let own_gap = ahead - blocking.at_least(0.0).root() + way.dot(pair.velocity).at_least(0.0) * LEAD_TIME;
        gap = zero.below(ahead.least(blocking) * pair.weight, gap.least(own_gap), gap);
    }

    let density = crowding * (DENSITY_GAIN / (CROWD_RANGE * CROWD_RANGE));
    let ease = zero.like(1.0) / (density * density * (density * SLOWING_CUBE + SLOWING_SQUARE) + 1.0);
    let speed = walker.speed.least(walker.preferred_speed * ease).least(gap.at_least(0.0) * (1.0 / TIME_GAP));
    let dodge = (urge * (is_walking.short_of(1.0) * DODGE)).capped(walker.preferred_speed);
    let wanted = way * speed + dodge;
    let eased = walker.velocity + (wanted - walker.velocity) * zero.like((dt / RELAXATION_TIME).min(1.0));
    // Braking is quicker than turning or setting off.
    let excess = (way.dot(eased) - speed).at_least(0.0) * (dt / BRAKING_TIME).min(1.0);
    let along = heading * heading.dot(walker.push) + walker.push * is_walking.short_of(1.0);
    eased - way * excess + along * zero.like(dt)
}
