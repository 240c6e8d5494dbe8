//! The default model. A walker turns away from the collisions that it sees coming, by the power law
//! of Karamouzas, Skinner and Guy (2014). It slows for the crowd in front of it, and keeps a time
//! gap to whoever is in its way, as in Tordeux's collision-free speed model.

use super::real::{Planar, Real};
use super::{Pair, TINY, Walker, time_to_collision};
use crate::tune::p;

#[inline(always)]
pub fn velocity<R: Real>(walker: &Walker<R>, pairs: &mut [Pair<R>], dt: f32) -> Planar<R> {
    let (zero, heading) = (walker.speed.like(0.0), walker.heading);
    let is_walking = heading.square();
    // Half of the wish counts, or a walker who has been stopped would see nothing coming.
    let intent = (walker.velocity + heading * walker.speed) * zero.like(0.5);
    let (mut urge, mut crowding) = (Planar::zero(zero), zero);
    for pair in &*pairs {
        let (closing, per_distance) = (intent - pair.velocity, pair.weight / pair.distance);
        let padded = (pair.radii + p(0)).least(pair.distance);
        let (time, squareness) = time_to_collision(pair, closing, padded);
        let horizon = (time * (1.0 / p(1))).short_of(1.0).at_least(0.0);
        let alarm =
            (squareness * p(2)).at_most(1.0) * horizon * pair.weight * p(3) / ((time + p(4)) * (time + p(4)) * padded);
        let closeness = ((pair.distance - pair.radii) * (1.0 / p(5))).short_of(1.0).at_least(0.0).at_most(1.0);
        let ahead = heading.dot(pair.toward) * per_distance;
        let unease = closeness * closeness * per_distance * is_walking * (ahead * p(15) + 1.0) * p(6);
        urge = urge + (closing * time - pair.toward) * alarm - pair.toward * unease;
        let share = (pair.distance * (1.0 / p(7))).short_of(1.0).at_least(0.0);
        crowding = crowding + share * (ahead + p(8) * 1.0).at_least(0.0) * pair.weight;
    }

    // Turning right when held back gives two who meet head-on the same idea.
    let aside = heading.cross(urge + walker.push * zero.like(p(9))) + heading.dot(urge).at_most(0.0) * p(10);
    let turned = heading + heading.perp() * aside.at_least(-p(11)).at_most(p(11));
    let way = turned * (zero.like(1.0) / (turned.square() + TINY).root());
    let mut gap = zero.like(1e3);
    for pair in &*pairs {
        let (ahead, across) = (way.dot(pair.toward), way.cross(pair.toward));
        let blocking = pair.radii * pair.radii * p(16) - across * across;
        let own_gap = ahead - blocking.at_least(0.0).root() + way.dot(pair.velocity).at_least(0.0) * p(17);
        gap = zero.below(ahead.least(blocking) * pair.weight, gap.least(own_gap), gap);
    }

    let density = crowding * (p(12) / (p(7) * p(7)));
    let ease = zero.like(1.0) / (density * density * (density * p(18) + p(13)) + 1.0);
    let speed = walker.speed.least(walker.preferred_speed * ease).least(gap.at_least(0.0) * (1.0 / p(14)));
    let dodge = (urge * (is_walking.short_of(1.0) * p(19))).capped(walker.preferred_speed);
    let wanted = way * speed + dodge;
    // Braking is quicker than setting off.
    let time = wanted.square().below(
        walker.velocity.square(),
        zero.like((dt / p(20)).min(1.0)),
        zero.like((dt / p(21)).min(1.0)),
    );
    let along = heading * heading.dot(walker.push) + walker.push * is_walking.short_of(1.0);
    walker.velocity + (wanted - walker.velocity) * time + along * zero.like(dt)
}
