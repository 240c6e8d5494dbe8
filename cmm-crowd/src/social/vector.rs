//! The social force, for a vector of agents at a time. `plain` says what each line means.
//!
//! Each lane is an agent, which marks its neighbours among the candidates and then picks them out
//! of registers one by one. A lane thus adds them up in their own order, whatever the width of the
//! vector, and few lanes are wasted on pairs that are out of range.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::{
    FALL_OFF, Field, STIFFNESS, STRENGTH, Snapshot, Surroundings, TINY, UNSEEN_WEIGHT, USUAL_RADII, VIEW_COSINE,
};

pub fn forces(level: Level, around: Surroundings, agents: Range<usize>, headings: &Field, forces: &mut Field) {
    dispatch!(level, simd => forces_with(simd, around, agents, headings, forces));
}

#[inline(always)]
fn decay<S: Simd>(simd: S, distance: S::f32s, fall_off: f32) -> S::f32s {
    let one = S::f32s::splat(simd, 1.0);
    let y = (distance * (1.0 / (16.0 * fall_off))).min(one);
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

/// Pairs go through each stage in batches. One takes over a hundred cycles from start to end, and
/// the processor overlaps short loops far better than one long one.
const BATCH: usize = 16;

/// The agents of one vector.
struct Block<S: Simd> {
    simd: S,
    x: S::f32s,
    y: S::f32s,
    radius: S::f32s,
    reach_squared: S::f32s,
    heading: [S::f32s; 2],
    total: [S::f32s; 2],
}

/// Each agent of a block with one of its neighbours.
#[derive(Clone, Copy)]
struct Pairs<V> {
    from_other: [V; 2],
    from_next: [V; 2],
    step_squared: V,
    radii: V,
    /// Starts as 1, or as 0 in a lane whose agent has no more neighbours.
    divisor: V,
    to_other: V,
    to_next: V,
    minor: V,
    potential: V,
}

// No closures in this file: one that is not inlined loses the target's instructions.
#[inline(always)]
fn forces_with<S: Simd>(simd: S, around: Surroundings, agents: Range<usize>, headings: &Field, forces: &mut Field) {
    let (all, width, zero) = (around.snapshot, S::f32s::LEN, S::f32s::splat(simd, 0.0));
    let mut batch = [Pairs {
        from_other: [zero; 2],
        from_next: [zero; 2],
        step_squared: zero,
        radii: zero,
        divisor: zero,
        to_other: zero,
        to_next: zero,
        minor: zero,
        potential: zero,
    }; BATCH];
    let mut scan = around.grid.scan_from(agents.start);
    for first in agents.clone().step_by(width) {
        let lane = first - agents.start;
        let mut block = Block {
            simd,
            x: load(simd, &all.x, first),
            y: load(simd, &all.y, first),
            radius: load(simd, &all.radius, first),
            reach_squared: load(simd, &all.reach_squared, first),
            heading: [load(simd, &headings.x, lane), load(simd, &headings.y, lane)],
            total: [zero; 2],
        };
        let mut count = 0;
        for mut stretch in scan.candidates(first..agents.end.min(first + width)) {
            while !stretch.is_empty() {
                let window = stretch.start..stretch.end.min(stretch.start + 2 * width);
                stretch.start = window.end;
                count = block.pair_up(all, window, &mut batch, count);
            }
        }
        block.add_forces(&mut batch[..count]);
        block.total[0].store_slice(&mut forces.x[lane..lane + width]);
        block.total[1].store_slice(&mut forces.y[lane..lane + width]);
    }
}

/// The two vectors of a field that start at `first`.
#[inline(always)]
fn load_table<S: Simd>(simd: S, field: &[f32], first: usize) -> [S::f32s; 2] {
    [load(simd, field, first), load(simd, field, first + S::f32s::LEN)]
}

impl<S: Simd> Block<S> {
    /// Pairs each agent with its first neighbour in `window`, then with its second, and so on.
    /// `count` pairs of the batch are in use, and it returns how many are afterwards.
    #[inline(always)]
    fn pair_up(
        &mut self,
        all: &Snapshot,
        window: Range<usize>,
        batch: &mut [Pairs<S::f32s>; BATCH],
        mut count: usize,
    ) -> usize {
        let (simd, first) = (self.simd, window.start);
        let (zero, one, none) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0), S::i32s::splat(simd, 0));
        // A bit for each candidate that is a neighbour of the lane's agent.
        let (mut neighbours, mut bit) = (none, S::i32s::splat(simd, 1));
        for ((&x, &y), &reach_squared) in
            all.x[window.clone()].iter().zip(&all.y[window.clone()]).zip(&all.reach_squared[window])
        {
            let (from_x, from_y) = (self.x - x, self.y - y);
            let apart_squared = from_x * from_x + from_y * from_y;
            let is_neighbour =
                apart_squared.simd_gt(zero) & apart_squared.simd_lt(self.reach_squared.max(reach_squared));
            neighbours = is_neighbour.select(neighbours | bit, neighbours);
            bit += bit;
        }

        let (x, y, radius) =
            (load_table(simd, &all.x, first), load_table(simd, &all.y, first), load_table(simd, &all.radius, first));
        let (step_x, step_y) = (load_table(simd, &all.step_x, first), load_table(simd, &all.step_y, first));
        while neighbours.simd_eq(none).any_false() {
            if count >= BATCH {
                self.add_forces(batch);
                count = 0;
            }
            let lowest = neighbours & (none - neighbours);
            // As a float, a power of two has its bit's index, plus 127, for its exponent.
            let index = ((lowest.to_float::<S::f32s>().to_bits() >> 23) + 1) & (2 * S::f32s::LEN as u32 - 1);
            let bytes = (index * 0x0404_0404 + 0x0302_0100).to_bytes();
            let from_other =
                [self.x - x[0].concat_swizzle_dyn(x[1], bytes), self.y - y[0].concat_swizzle_dyn(y[1], bytes)];
            let step = [step_x[0].concat_swizzle_dyn(step_x[1], bytes), step_y[0].concat_swizzle_dyn(step_y[1], bytes)];
            let pairs = &mut batch[count];
            (pairs.from_other, pairs.from_next) = (from_other, [from_other[0] - step[0], from_other[1] - step[1]]);
            pairs.step_squared = dot::<S>(step, step);
            pairs.radii = self.radius + radius[0].concat_swizzle_dyn(radius[1], bytes);
            pairs.divisor = neighbours.simd_eq(none).select(zero, one);
            neighbours ^= lowest;
            count += 1;
        }
        count
    }

    #[inline(always)]
    fn add_forces(&mut self, batch: &mut [Pairs<S::f32s>]) {
        let (simd, zero) = (self.simd, S::f32s::splat(self.simd, 0.0));
        for pairs in batch.iter_mut() {
            pairs.to_other = (dot::<S>(pairs.from_other, pairs.from_other) + TINY).sqrt();
            pairs.to_next = (dot::<S>(pairs.from_next, pairs.from_next) + TINY).sqrt();
            let major = pairs.to_other + pairs.to_next;
            pairs.minor = (major * major - pairs.step_squared).max(TINY).sqrt();
        }
        for pairs in batch.iter_mut() {
            pairs.divisor /= pairs.minor * pairs.to_other * pairs.to_next;
            pairs.potential = decay(simd, (pairs.minor - (pairs.radii - USUAL_RADII) * 2.0).max(zero), 2.0 * FALL_OFF);
        }
        let seen_weight = S::f32s::splat(simd, 0.5 * STRENGTH / FALL_OFF);
        let unseen_weight = seen_weight * UNSEEN_WEIGHT;
        for &Pairs { from_other, from_next, radii, divisor, to_other, to_next, minor, potential, .. } in &*batch {
            let in_view = dot::<S>(self.heading, from_other).simd_le(to_other * -VIEW_COSINE);
            let social = potential * in_view.select(seen_weight, unseen_weight) * (to_other + to_next) * divisor;
            let contact = (radii - to_other).max(zero) * STIFFNESS * minor * divisor;
            let (along_other, along_next) = ((social + contact) * to_next, social * to_other);
            self.total[0] += from_other[0] * along_other + from_next[0] * along_next;
            self.total[1] += from_other[1] * along_other + from_next[1] * along_next;
        }
    }
}

#[inline(always)]
fn dot<S: Simd>(a: [S::f32s; 2], b: [S::f32s; 2]) -> S::f32s {
    a[0] * b[0] + a[1] * b[1]
}
