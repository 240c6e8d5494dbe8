//! The social force, one pair at a time.

use std::ops::Range;

use glam::Vec2;

use super::{
    FALL_OFF, Field, STIFFNESS, STRENGTH, Snapshot, Surroundings, TINY, UNSEEN_WEIGHT, USUAL_RADII, VIEW_COSINE, decay,
};
use crate::float::larger;

pub fn forces(around: Surroundings, agents: Range<usize>, headings: &Field, forces: &mut Field) {
    let mut scan = around.grid.scan_from(agents.start);
    for (lane, agent) in agents.enumerate() {
        let mut total = Vec2::ZERO;
        for stretch in scan.candidates(agent..agent + 1) {
            for other in stretch {
                if let Some(force) = pair_force(around.snapshot, agent, headings.get(lane), other) {
                    total += force;
                }
            }
        }
        forces.set(lane, total);
    }
}

/// The force of `other` on `agent`, if they are neighbours.
#[inline]
pub fn pair_force(all: &Snapshot, agent: usize, heading: Vec2, other: usize) -> Option<Vec2> {
    let from_other = Vec2::new(all.x[agent] - all.x[other], all.y[agent] - all.y[other]);
    if from_other.length_squared() == 0.0
        || from_other.length_squared() >= larger(all.reach_squared[agent], all.reach_squared[other])
    {
        return None;
    }

    // The ellipse passes through the agent. Its foci are the other, now and a step from now.
    let (step, radii) = (Vec2::new(all.step_x[other], all.step_y[other]), all.radius[agent] + all.radius[other]);
    let from_next = from_other - step;
    let (to_other, to_next) = ((from_other.length_squared() + TINY).sqrt(), (from_next.length_squared() + TINY).sqrt());
    let major = to_other + to_next;
    let minor = larger(major * major - step.length_squared(), TINY).sqrt();
    let potential = decay(larger(minor - (radii - USUAL_RADII) * 2.0, 0.0), 2.0 * FALL_OFF);
    let in_view = heading.dot(from_other) <= to_other * -VIEW_COSINE;
    let weight = if in_view { 0.5 * STRENGTH / FALL_OFF } else { 0.5 * STRENGTH / FALL_OFF * UNSEEN_WEIGHT };

    // The semi-minor axis has the gradient major / (2 minor) times the sum of the two unit vectors.
    let divisor = 1.0 / (minor * to_other * to_next);
    let social = potential * weight * major * divisor;
    let contact = larger(radii - to_other, 0.0) * STIFFNESS * minor * divisor;
    Some(from_other * ((social + contact) * to_next) + from_next * (social * to_other))
}
