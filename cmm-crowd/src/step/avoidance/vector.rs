//! The kernel that takes a vector of agents at a time.
//!
//! Each lane is an agent, which marks its neighbours among the candidates and then fetches them one
//! by one. A lane thus meets them in their own order, whatever the width of the vector, and few
//! lanes are wasted on pairs that do not matter.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::walker::{Other, Pair, Walker};
use super::{Gaze, Outcome, Surroundings, View, Window, Wishes};
use crate::simd::{LANES, Planar, Wide};
use crate::store::storeys::APART;

/// The marks for up to 32 candidates fill a word, and this many words are worked off together.
const WORDS: usize = 3;

type Pairs<S> = smallvec::SmallVec<[Pair<Wide<S>>; 128]>;

/// An [`Other`] from the arrays of a window. A closure would lose the target's vector instructions.
macro_rules! each_field {
    (|$field:ident| $value:expr) => { each_field!($field, $value, 0 1 2 3 4) };
    ($field:ident, $value:expr, $($index:literal)*) => {{
        let [x, y, vx, vy, radius] = [$({ let $field = $index; Wide::<S>($value) }),*];
        Other { position: Planar(x, y), velocity: Planar(vx, vy), radius }
    }};
}

pub fn avoid(level: Level, around: Surroundings, agents: Range<usize>, wishes: &mut Wishes, outcome: &mut Outcome) {
    dispatch!(level, simd => avoid_with(simd, around, agents, wishes, outcome));
}

#[inline(always)]
fn avoid_with<S: Simd>(
    simd: S,
    around: Surroundings,
    agents: Range<usize>,
    wishes: &mut Wishes,
    outcome: &mut Outcome,
) {
    let (view, width, none) = (around.view, S::f32s::LEN, S::i32s::splat(simd, 0));
    let mut pairs = Pairs::<S>::new();
    let mut scan = around.grid.scan_from(agents.start, around.range_for(agents.clone(), wishes));
    for first in agents.clone().step_by(width) {
        let (lane, block) = (first - agents.start, first..agents.end.min(first + width));
        let own = view.window(first..first + width);
        let walker = around.walker(each_field!(|field| S::f32s::from_slice(simd, own.0[field])), wishes, lane);
        let mut stretches = scan.candidates(block.clone());
        pairs.clear();
        let mut stretch = 0;
        while stretch < stretches.len() {
            let mut words = [(none, 0); WORDS];
            for word in &mut words {
                let Some(rest) = stretches.get_mut(stretch) else { break };
                let window = rest.start..rest.end.min(rest.start + 32).max(rest.start);
                rest.start = window.end;
                stretch += usize::from(window.end >= rest.end);
                let candidates = view.window(window.clone());
                // Each arm is a loop of its own.
                let marks = match around.gaze {
                    Gaze::Near => mark(simd, &walker, &candidates, Gaze::Near),
                    Gaze::Ahead => mark(simd, &walker, &candidates, Gaze::Ahead),
                    Gaze::All => mark(simd, &walker, &candidates, Gaze::All),
                };
                let heights = &around.view.storeys.heights;
                let marks = if heights.is_empty() {
                    marks
                } else {
                    marks & mark_level(simd, &heights[first..], &heights[window.clone()])
                };
                *word = (marks, window.start as i32);
            }
            pair_up(simd, view, &walker, words, &mut pairs);
        }
        around.respond(walker, &mut pairs, lane..lane + block.len(), wishes, outcome);
    }
}

/// A bit for each candidate that is a neighbour of the lane's agent.
#[inline(always)]
fn mark<S: Simd>(simd: S, walker: &Walker<Wide<S>>, candidates: &Window, gaze: Gaze) -> S::i32s {
    let (mut marks, zero, one) = (S::i32s::splat(simd, 0), S::f32s::splat(simd, 0.0), S::i32s::splat(simd, 1));
    for other in (0..candidates.len()).rev() {
        let (holds, doubled) = (walker.notices(&candidates.seen(other), gaze).0.simd_gt(zero), marks + marks);
        // The widest vectors have masks of their own. Elsewhere a mask's lanes are −1 where it holds.
        marks = if S::f32s::LEN == LANES { holds.select(doubled | one, doubled) } else { doubled - holds.to_vector() };
    }
    marks
}

/// A bit for each candidate that is on the floor of the lane's agent.
#[inline(always)]
fn mark_level<S: Simd>(simd: S, own: &[f32], candidates: &[f32]) -> S::i32s {
    let (mut marks, own) = (S::i32s::splat(simd, 0), S::f32s::from_fn(simd, |lane| own[lane]));
    for &other in candidates.iter().rev() {
        marks =
            marks + marks - (own - S::f32s::splat(simd, other)).abs().simd_lt(S::f32s::splat(simd, APART)).to_vector();
    }
    marks
}

/// Pairs each agent with its first marked neighbour, then with its second, and so on. Each word
/// comes with the index of its first candidate.
#[inline(always)]
fn pair_up<S: Simd>(
    simd: S,
    view: &View,
    walker: &Walker<Wide<S>>,
    mut words: [(S::i32s, i32); WORDS],
    pairs: &mut Pairs<S>,
) {
    let (zero, one, none) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0), S::i32s::splat(simd, 0));
    let firsts = [S::i32s::splat(simd, words[0].1), S::i32s::splat(simd, words[1].1), S::i32s::splat(simd, words[2].1)];
    let all = view.all();
    let tables = [table(view, words[0].1), table(view, words[1].1), table(view, words[2].1)];
    while (words[0].0 | words[1].0 | words[2].0).simd_eq(none).any_false() {
        let (mut lowest, mut first) = (none, firsts[0]);
        for (word, &own_first) in words.iter_mut().zip(&firsts) {
            let is_free = lowest.simd_eq(none);
            let bit = word.0 & (none - word.0) & is_free.to_vector();
            first = bit.simd_eq(none).select(first, own_first);
            word.0 ^= bit;
            lowest |= bit;
        }
        // As a float, a power of two has its bit's index, plus 127, for its exponent.
        let bit = ((lowest.to_float::<S::f32s>().to_bits() >> 23) + 1) & 31;
        let index = bit + first.cast_unsigned();
        let other = if S::f32s::LEN == LANES {
            // A word's candidates fill two vectors, so one shuffle does for sixteen loads.
            let bytes = (bit * 0x0404_0404 + 0x0302_0100).to_bytes();
            let in_word = [first.simd_eq(firsts[0]), first.simd_eq(firsts[1])];
            each_field!(|field| in_word[0].select(
                shuffle(simd, tables[0].0[field], bytes),
                in_word[1].select(shuffle(simd, tables[1].0[field], bytes), shuffle(simd, tables[2].0[field], bytes))
            ))
        } else {
            let indices = index.as_slice();
            each_field!(|field| S::f32s::from_fn(simd, |lane| all.0[field][indices[lane] as usize]))
        };
        let weight = lowest.simd_eq(none).select(zero, one);
        pairs.push(walker.meet(other, Wide(index.cast_signed().to_float::<S::f32s>()), Wide(weight)));
    }
}

#[inline(always)]
fn table(view: &View, first: i32) -> Window<'_> {
    view.window(first as usize..first as usize + 2 * LANES)
}

#[inline(always)]
fn shuffle<S: Simd>(simd: S, table: &[f32], bytes: S::u8s) -> S::f32s {
    let (low, high) = table.split_at(S::f32s::LEN);
    S::f32s::from_slice(simd, low).concat_swizzle_dyn(S::f32s::from_slice(simd, &high[..S::f32s::LEN]), bytes)
}
