//! The kernel that takes a vector of agents at a time.
//!
//! Each lane is an agent, which marks its neighbours among the candidates and then fetches them one
//! by one. A lane thus meets them in their own order, whatever the width of the vector, and few
//! lanes are wasted on pairs that do not matter.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::real::{LANES, Planar, Wide};
use super::walker::{Other, Pair, Walker};
use super::{Gaze, Outcome, Seen, Surroundings, Wishes};
use crate::storeys::APART;

/// The marks for up to 32 candidates fill a word, and this many words are worked off together.
const WORDS: usize = 3;

type Pairs<S> = smallvec::SmallVec<[Pair<Wide<S>>; 128]>;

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
    let (all, width, none) = (&around.snapshot.agents[..], S::f32s::LEN, S::i32s::splat(simd, 0));
    let mut pairs = Pairs::<S>::new();
    let mut scan = around.grid.scan_from(agents.start, around.range_for(agents.clone(), wishes));
    for first in agents.clone().step_by(width) {
        let (lane, block, own) =
            (first - agents.start, first..agents.end.min(first + width), &all[first..first + width]);
        let walker = around.walker(fetch(simd, |lane| &own[lane]), wishes, lane);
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
                // Each arm is a loop of its own.
                let marks = match around.gaze {
                    Gaze::Near => mark(simd, &walker, &all[window.clone()], Gaze::Near),
                    Gaze::Ahead => mark(simd, &walker, &all[window.clone()], Gaze::Ahead),
                    Gaze::All => mark(simd, &walker, &all[window.clone()], Gaze::All),
                };
                let heights = &around.snapshot.storeys.heights;
                let marks = if heights.is_empty() {
                    marks
                } else {
                    marks & mark_level(simd, &heights[first..], &heights[window.clone()])
                };
                *word = (marks, window.start as i32);
            }
            pair_up(simd, all, &walker, words, &mut pairs);
        }
        around.respond(walker, &mut pairs, lane..lane + block.len(), wishes, outcome);
    }
}

#[inline(always)]
fn fetch<'a, S: Simd>(simd: S, agent: impl Fn(usize) -> &'a Seen) -> Other<Wide<S>> {
    let mut agents = [agent(0); LANES];
    for (lane, seen) in agents.iter_mut().enumerate().take(S::f32s::LEN) {
        *seen = agent(lane);
    }
    macro_rules! field {
        ($($name:ident).*) => {
            Wide::<S>(S::f32s::from_fn(simd, |lane| agents[lane].$($name).*))
        };
    }
    Other {
        position: Planar(field!(position.x), field!(position.y)),
        velocity: Planar(field!(velocity.x), field!(velocity.y)),
        radius: field!(radius),
    }
}

/// A bit for each candidate that is a neighbour of the lane's agent.
#[inline(always)]
fn mark<S: Simd>(simd: S, walker: &Walker<Wide<S>>, candidates: &[Seen], gaze: Gaze) -> S::i32s {
    let (mut marks, zero) = (S::i32s::splat(simd, 0), S::f32s::splat(simd, 0.0));
    for other in candidates.iter().rev() {
        // A mask's lanes are −1 where it holds.
        marks = marks + marks - walker.notices(other, gaze).0.simd_gt(zero).to_vector();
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
    all: &[Seen],
    walker: &Walker<Wide<S>>,
    mut words: [(S::i32s, i32); WORDS],
    pairs: &mut Pairs<S>,
) {
    let (zero, one, none) = (S::f32s::splat(simd, 0.0), S::f32s::splat(simd, 1.0), S::i32s::splat(simd, 0));
    let firsts = [S::i32s::splat(simd, words[0].1), S::i32s::splat(simd, words[1].1), S::i32s::splat(simd, words[2].1)];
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
        let index = (((lowest.to_float::<S::f32s>().to_bits() >> 23) + 1) & 31) + first.cast_unsigned();
        let indices = index.as_slice();
        let other = fetch(simd, |lane| &all[indices[lane] as usize]);
        let weight = lowest.simd_eq(none).select(zero, one);
        pairs.push(walker.meet(other, Wide(index.cast_signed().to_float::<S::f32s>()), Wide(weight)));
    }
}
