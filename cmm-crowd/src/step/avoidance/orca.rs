//! Optimal reciprocal collision avoidance, after van den Berg, Guy, Lin and Manocha (2011).
//!
//! Each neighbour allows a half-plane of velocities, and the walker takes the allowed velocity that
//! is nearest to its wish. A half-plane that leaves no velocity at all is passed over, and the
//! contact pass deals with what comes of that.

use super::TINY;
use super::walker::{Pair, TOP_SPEED, Walker};
use crate::simd::{Planar, Real};

/// In seconds.
const HORIZON: f32 = 1.5;
/// In metres, added to the radii.
const MARGIN: f32 = 0.03;
/// In seconds: how long a push takes effect for, and how soon an overlap is to be undone.
const RESPONSE_TIME: f32 = 0.3;
/// The wish leans this far to the right, which parts two who meet exactly head-on.
const LEAN: f32 = 0.03;

#[inline(always)]
pub fn velocity<R: Real>(walker: &Walker<R>, speed: R, pairs: &mut [Pair<R>], dt: f32) -> Planar<R> {
    let zero = walker.zero;
    let lean = walker.heading() - walker.heading().perp() * zero.like(LEAN);
    let top_speed = walker.preferred_speed() * TOP_SPEED;
    let wish = (lean * speed + walker.whole_push() * zero.like(RESPONSE_TIME)).capped(top_speed);
    for pair in pairs.iter_mut() {
        let (normal, least) = half_plane(walker, pair, dt.max(RESPONSE_TIME));
        // One who does not count allows everything.
        pair.notes = [normal.0 * pair.weight, normal.1 * pair.weight, zero.below(pair.weight, least, zero.like(-1.0))];
    }

    let mut best = wish;
    for index in 0..pairs.len() {
        let [x, y, least] = pairs[index].notes;
        let normal = Planar(x, y);
        if !normal.dot(best).is_ever_below(least) {
            continue;
        }
        // The best velocity is now on this half-plane's edge, within the stretch that the others allow.
        let (foot, along, spare) = (normal * least, normal.perp(), top_speed * top_speed - least * least);
        let mut high = spare.at_least(0.0).root();
        let mut low = zero.below(spare, high * -1.0, zero.like(1.0));
        for earlier in &pairs[..index] {
            let [x, y, least] = earlier.notes;
            let (rate, lack) = (Planar(x, y).dot(along), least - Planar(x, y).dot(foot));
            let bound = lack / rate.below(zero, rate.at_most(-1e-6), rate.at_least(1e-6));
            (low, high) = (rate.below(zero, low, low.most(bound)), rate.below(zero, high.least(bound), high));
        }
        let on_edge = foot + along * along.dot(wish).most(low).least(high);
        best = best.where_below(high, low, on_edge).where_below(normal.dot(best), least, best);
    }
    best
}

/// The velocities whose dot product with the normal is at least the number are allowed.
#[inline(always)]
fn half_plane<R: Real>(walker: &Walker<R>, pair: &Pair<R>, response_time: f32) -> (Planar<R>, R) {
    let (zero, toward) = (pair.weight.like(0.0), pair.toward);
    let (closing, radii) = (walker.velocity() - pair.velocity, pair.radii + MARGIN);
    let rate = radii.below(pair.distance, zero.like(1.0 / HORIZON), zero.like(1.0 / response_time));
    // The obstacle is a cone with a round tip. First the nearest way out through the tip.
    let from_tip = closing - toward * rate;
    let tip_distance = (from_tip.square() + TINY).root();
    let by_tip = from_tip * (zero.like(1.0) / tip_distance);
    // Then through the nearer side.
    let leg = (pair.distance * pair.distance - radii * radii).at_least(0.0).root();
    let signed_leg = zero.below(toward.cross(from_tip), leg, leg * -1.0);
    let by_side = (toward.perp() * signed_leg - toward * radii) * (zero.like(1.0) / (pair.distance * pair.distance));

    let tip_is_nearer = (from_tip.dot(toward) + radii * tip_distance).least(pair.distance - radii);
    let normal = by_tip.where_below(tip_is_nearer, zero, by_side);
    let depth = tip_is_nearer.below(zero, radii * rate - tip_distance, by_side.dot(closing) * -1.0);
    (normal, normal.dot(walker.velocity()) + depth * walker.caution() * 0.5)
}
