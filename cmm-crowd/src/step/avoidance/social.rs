//! Social forces, after Helbing and Molnár (1995).
//!
//! Each agent carries a potential that falls off with the semi-minor axis of an ellipse stretched
//! along its next step.

use super::TINY;
use super::walker::{Pair, Walker};
use crate::simd::{Planar, Real};

/// Of the potential, in m²/s².
const STRENGTH: f32 = 2.1;
/// The potential falls by a factor of e over this many metres.
const FALL_OFF: f32 = 0.3;
/// The paper's people are points. They are taken to stand for two bodies of this total radius.
const USUAL_RADII: f32 = 0.5;
/// The ellipse stretches as far as its agent walks in this many seconds.
const STEP_TIME: f32 = 1.0;
/// The cosine of half of the 200° field of view.
const VIEW_COSINE: f32 = -0.173_648_18;
/// The weight of what is outside it.
const UNSEEN_WEIGHT: f32 = 0.5;
/// Attraction falls by a factor of e over this many metres.
const ATTRACTION_FALL_OFF: f32 = 2.0;
/// An agent takes about this many seconds to reach the velocity that it wants.
const RELAXATION_TIME: f32 = 0.5;
/// An agent that oncomers hold back steps to its right, by this share of their push. The force alone
/// has no side to prefer when two meet head-on.
const SIDESTEP: f32 = 0.4;

#[inline(always)]
pub fn velocity<R: Real>(walker: &Walker<R>, speed: R, pairs: &[Pair<R>], attraction: f32, dt: f32) -> Planar<R> {
    let (zero, heading) = (walker.zero, walker.heading());
    let (mut others, mut hindrance, mark) = (Planar::zero(zero), zero, walker.own_mark());
    for pair in pairs {
        // Two who stand would keep pushing each other off their places.
        let either_walks = (heading.square() + pair.heading.square()).gate(zero.like(1.0));
        let force = force(heading, pair, attraction) * either_walks;
        others = others + force;
        hindrance = hindrance + heading.dot(force).at_most(0.0) * pair.opposition(heading, mark);
    }
    let others = others * walker.caution();
    let sidestep = heading.perp() * (hindrance * walker.caution() * SIDESTEP);
    let drive = (heading * speed - walker.velocity()) * zero.like(1.0 / RELAXATION_TIME);
    walker.velocity() + (drive + others + sidestep + walker.whole_push()) * zero.like(dt)
}

#[inline(always)]
pub(super) fn force<R: Real>(heading: Planar<R>, pair: &Pair<R>, attraction: f32) -> Planar<R> {
    // The ellipse passes through the walker. Its foci are the other, now and a step from now.
    let one = pair.weight.like(1.0);
    let step = pair.velocity * one.like(STEP_TIME);
    let next = pair.toward + step;
    let to_next = (next.square() + TINY).root();
    let major = pair.distance + to_next;
    let minor = (major * major - step.square()).at_least(TINY).root();
    let potential = (minor - (pair.radii - USUAL_RADII) * 2.0).at_least(0.0).decay(2.0 * FALL_OFF);
    let weight =
        heading.dot(pair.toward).below(pair.distance * VIEW_COSINE, one.like(UNSEEN_WEIGHT), one) * pair.weight;

    // The semi-minor axis has the gradient major / (2 minor) times the sum of the two unit vectors.
    let divisor = weight / (minor * pair.distance * to_next);
    let repulsion = potential * major * divisor * (-0.5 * STRENGTH / FALL_OFF);
    let pull = if attraction > 0.0 {
        pair.distance.decay(ATTRACTION_FALL_OFF) * minor * divisor * attraction
    } else {
        one.like(0.0)
    };
    pair.toward * ((repulsion + pull) * to_next) + next * (repulsion * pair.distance)
}
