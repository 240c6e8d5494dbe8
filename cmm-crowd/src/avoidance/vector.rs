//! The kernel that takes a vector of agents at a time.
//!
//! Each lane is an agent, which marks its neighbours among the candidates and then picks them out
//! of registers one by one. A lane thus meets them in their own order, whatever the width of the
//! vector, and few lanes are wasted on pairs that are out of range.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::real::{Planar, Real, Wide};
use super::{Outcome, Pair, Snapshot, Surroundings, Walker, Wishes};

pub fn avoid(level: Level, around: Surroundings, agents: Range<usize>, wishes: &Wishes, outcome: Outcome) {
    dispatch!(level, simd => avoid_with(simd, around, agents, wishes, outcome));
}

#[inline(always)]
fn avoid_with<S: Simd>(simd: S, around: Surroundings, agents: Range<usize>, wishes: &Wishes, mut outcome: Outcome) {
    let (all, width, zero) = (around.snapshot, S::f32s::LEN, Wide::<S>(S::f32s::splat(simd, 0.0)));
    let mut pairs = smallvec::SmallVec::<[Pair<Wide<S>>; 128]>::new();
    let mut scan = around.grid.scan_from(agents.start);
    for first in agents.clone().step_by(width) {
        let (lane, block) = (first - agents.start, first..agents.end.min(first + width));
        let walker = Walker::load(zero, all, first, wishes, lane);
        let reach_squared = zero.load(&all.reach_squared[first..]).0;
        pairs.clear();
        for mut stretch in scan.candidates(block.clone()) {
            while !stretch.is_empty() {
                let window = stretch.start..stretch.end.min(stretch.start + 2 * width);
                stretch.start = window.end;
                pair_up(simd, all, &walker, reach_squared, window, &mut pairs);
            }
        }
        around.respond(&walker, &mut pairs, lane..lane + block.len(), &mut outcome);
    }
}

/// The two vectors of a field that start at `first`.
#[inline(always)]
fn table<S: Simd>(simd: S, field: &[f32], first: usize) -> [S::f32s; 2] {
    let (one, other) = field[first..first + 2 * S::f32s::LEN].split_at(S::f32s::LEN);
    [S::f32s::from_slice(simd, one), S::f32s::from_slice(simd, other)]
}

/// Pairs each agent with its first neighbour in `window`, then with its second, and so on.
#[inline(always)]
fn pair_up<S: Simd>(
    simd: S,
    all: &Snapshot,
    walker: &Walker<Wide<S>>,
    own_reach: S::f32s,
    window: Range<usize>,
    pairs: &mut smallvec::SmallVec<[Pair<Wide<S>>; 128]>,
) {
    let first = window.start;
    let (zero, one, none) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0), S::i32s::splat(simd, 0));
    // A bit for each candidate that is a neighbour of the lane's agent.
    let (mut neighbours, mut bit) = (none, S::i32s::splat(simd, 1));
    for ((&x, &y), &reach_squared) in
        all.x[window.clone()].iter().zip(&all.y[window.clone()]).zip(&all.reach_squared[window])
    {
        let apart_squared = Planar(walker.position.0 - x, walker.position.1 - y).square().0;
        let is_neighbour = apart_squared.simd_gt(zero) & apart_squared.simd_lt(own_reach.max(reach_squared));
        neighbours = is_neighbour.select(neighbours | bit, neighbours);
        bit += bit;
    }

    let (x, y, radius) = (table(simd, &all.x, first), table(simd, &all.y, first), table(simd, &all.radius, first));
    let (velocity_x, velocity_y) = (table(simd, &all.velocity_x, first), table(simd, &all.velocity_y, first));
    while neighbours.simd_eq(none).any_false() {
        let lowest = neighbours & (none - neighbours);
        // As a float, a power of two has its bit's index, plus 127, for its exponent.
        let index = ((lowest.to_float::<S::f32s>().to_bits() >> 23) + 1) & (2 * S::f32s::LEN as u32 - 1);
        let bytes = (index * 0x0404_0404 + 0x0302_0100).to_bytes();
        macro_rules! pick {
            ($table:ident) => {
                Wide::<S>($table[0].concat_swizzle_dyn($table[1], bytes))
            };
        }
        let (other, weight) =
            (Wide(index.to_float::<S::f32s>() + first as f32), Wide(neighbours.simd_eq(none).select(zero, one)));
        pairs.push(walker.meet(
            Planar(pick!(x), pick!(y)),
            Planar(pick!(velocity_x), pick!(velocity_y)),
            pick!(radius),
            other,
            weight,
        ));
        neighbours ^= lowest;
    }
}
