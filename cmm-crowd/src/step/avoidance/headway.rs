//! The gaps that walkers keep under the models that have none of their own.

use super::walker::{Pair, Walker};
use crate::simd::Real;

/// In seconds, and as a share of the two radii.
const TIME_GAP: f32 = 0.5;
const STANDING_GAP: f32 = 0.3;
/// In m/s.
const CREEPING_SPEED: f32 = 0.1;
/// In seconds, kept to one ahead who makes for the same goal.
const QUEUE_TIME_GAP: f32 = 0.3;

/// The speed that a walker may wish for.
#[inline(always)]
pub fn speed<R: Real>(walker: &Walker<R>, pairs: &[Pair<R>]) -> R {
    speed_in_queue(walker, pairs).least(speed_in_file(walker, pairs))
}

/// At full drive, a queue would squeeze out its own front, or form an arch over its door.
#[inline(always)]
fn speed_in_queue<R: Real>(walker: &Walker<R>, pairs: &[Pair<R>]) -> R {
    let (heading, mark, mut speed) = (walker.heading(), walker.own_mark(), walker.speed());
    for pair in pairs {
        let along = heading.dot(pair.toward);
        let in_line =
            (pair.radii - heading.cross(pair.toward).magnitude()).least(along + pair.heading.dot(pair.toward));
        let queues = in_line.least(along).least((mark - pair.mark).magnitude().short_of(0.5)).least(pair.weight);
        let allowed = (pair.distance - pair.radii).at_least(0.0) * (1.0 / QUEUE_TIME_GAP);
        speed = walker.zero.below(queues, speed.least(allowed), speed);
    }
    speed
}

/// One who keeps to the right of a narrow passage overtakes nobody, and leaves room for others to fall in. A queue
/// that stood two abreast would shut the passage to oncomers.
#[inline(always)]
fn speed_in_file<R: Real>(walker: &Walker<R>, pairs: &[Pair<R>]) -> R {
    let (heading, is_in_file, mut speed) = (walker.heading(), walker.leftmost().short_of(f32::MAX), walker.speed());
    if !walker.zero.is_ever_below(is_in_file) {
        return speed;
    }
    for pair in pairs {
        let along = heading.dot(pair.toward);
        let is_beside = pair.radii * 2.0 - heading.cross(pair.toward).magnitude();
        let leads = (along + pair.heading.dot(pair.toward)).least(heading.dot(pair.heading) - 0.5).least(is_beside);
        let allowed = ((along - pair.radii * (1.0 + STANDING_GAP)) * (1.0 / TIME_GAP)).at_least(CREEPING_SPEED);
        speed = walker.zero.below(leads.least(pair.weight).least(is_in_file), speed.least(allowed), speed);
    }
    speed
}
