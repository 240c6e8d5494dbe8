//! The social force, for a vector of agents at a time. `plain` says what each line means.
//!
//! Each lane is an agent, and each candidate is broadcast to all of them. A lane thus adds up its
//! neighbours in their own order, whatever the width of the vector.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{
    FALL_OFF, Field, PERSONAL_GAP, STIFFNESS, STRENGTH, Surroundings, TINY, UNSEEN_WEIGHT, USUAL_RADII, VIEW_COSINE,
};

pub fn forces(level: Level, around: Surroundings, agents: Range<usize>, headings: &Field, forces: &mut Field) {
    dispatch!(level, simd => forces_with(simd, around, agents, headings, forces));
}

#[inline(always)]
fn decay<S: Simd>(simd: S, x: S::f32s) -> S::f32s {
    let one = S::f32s::splat(simd, 1.0);
    let y = (x * (1.0 / 16.0)).min(one);
    let root = one - y * (one - y * (S::f32s::splat(simd, 0.5) - y * (1.0 / 6.0)));
    let square = root * root;
    let fourth = square * square;
    let eighth = fourth * fourth;
    eighth * eighth
}

#[inline(always)]
fn load<S: Simd>(simd: S, field: &[f32], first: usize) -> S::f32s {
    S::f32s::from_slice(simd, &field[first..first + S::f32s::LEN])
}

// No closures here: one that is not inlined loses the target's instructions.
#[inline(always)]
fn forces_with<S: Simd>(simd: S, around: Surroundings, agents: Range<usize>, headings: &Field, forces: &mut Field) {
    let (all, width) = (around.snapshot, S::f32s::LEN);
    let (zero, one) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0));
    let (seen_weight, unseen_weight) = (S::f32s::splat(simd, 0.5), S::f32s::splat(simd, 0.5 * UNSEEN_WEIGHT));
    let mut scan = around.grid.scan_from(agents.start);
    for first in agents.clone().step_by(width) {
        let lane = first - agents.start;
        let (x, y, radius) = (load(simd, &all.x, first), load(simd, &all.y, first), load(simd, &all.radius, first));
        let (heading_x, heading_y) = (load(simd, &headings.x, lane), load(simd, &headings.y, lane));
        let (mut total_x, mut total_y) = (zero, zero);
        for stretch in scan.candidates(first..agents.end.min(first + width)) {
            let places = all.x[stretch.clone()].iter().zip(&all.y[stretch.clone()]);
            let steps = all.step_x[stretch.clone()].iter().zip(&all.step_y[stretch.clone()]);
            for (((&other_x, &other_y), (&step_x, &step_y)), &other_radius) in
                places.zip(steps).zip(&all.radius[stretch])
            {
                let (from_x, from_y) = (x - other_x, y - other_y);
                let apart_squared = from_x * from_x + from_y * from_y;
                let radii = radius + other_radius;
                let reach = (radii + PERSONAL_GAP).max(around.range);
                let is_neighbour = apart_squared.simd_gt(zero) & apart_squared.simd_lt(reach * reach);

                let (next_x, next_y) = (from_x - step_x, from_y - step_y);
                let (to_other, to_next) =
                    ((apart_squared + TINY).sqrt(), (next_x * next_x + next_y * next_y + TINY).sqrt());
                let major = to_other + to_next;
                let minor = (major * major - (step_x * step_x + step_y * step_y)).max(TINY).sqrt();
                let slope = decay(simd, (minor * 0.5 - radii + USUAL_RADII).max(zero) * (1.0 / FALL_OFF))
                    * (STRENGTH / FALL_OFF);
                let in_view = (heading_x * from_x + heading_y * from_y).simd_le(to_other * -VIEW_COSINE);
                let weight = in_view.select(seen_weight, unseen_weight);

                let divisor = is_neighbour.select(one / (minor * to_other * to_next), zero);
                let social = slope * weight * major * divisor;
                let contact = (radii - to_other).max(zero) * STIFFNESS * minor * divisor;
                let (along_from, along_next) = ((social + contact) * to_next, social * to_other);
                total_x += from_x * along_from + next_x * along_next;
                total_y += from_y * along_from + next_y * along_next;
            }
        }
        total_x.store_slice(&mut forces.x[lane..lane + width]);
        total_y.store_slice(&mut forces.y[lane..lane + width]);
    }
}
