//! The gaps that walkers keep under the models that have none of their own.

use super::walker::{Pair, Walker};
use crate::simd::Real;

/// In seconds, and as a share of the two radii.
const TIME_GAP: f32 = 0.5;
const STANDING_GAP: f32 = 0.3;
/// In m/s.
const CREEPING_SPEED: f32 = 0.1;

/// One who keeps to the right of a narrow passage overtakes nobody, and leaves room for others to fall in. A queue
/// that stood two abreast would shut the passage to oncomers.
#[inline(always)]
pub fn speed_in_file<R: Real>(walker: &Walker<R>, pairs: &[Pair<R>]) -> R {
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
