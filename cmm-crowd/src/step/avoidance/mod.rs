//! From the velocity that an agent wants to one that avoids its neighbours.
//!
//! The kernel is written once, for one agent or a vector of them. Each lane goes through its own neighbours, in the
//! order of the columns, and one that has run out of them adds nothing. So every width gives the same bits.

mod anticipation;
mod candidates;
mod encounters;
mod headway;
mod orca;
mod selection;
mod social;
mod walker;
mod wishes;

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{dispatch, f32x8};

use crate::api::options::{CrowdOptions, Kernel, Model};
use crate::api::parameters::Coefficients;
use crate::simd::{LANES, Planar, Real, Wide};
use crate::store::chunk::{Encounter, Turn};
use crate::store::columns::CHUNK;
use crate::store::intent::Decision;
use crate::store::neighbours::{NeighbourGrid, Scan};
use crate::store::view::View;
use anticipation::{Decided, Look};
use candidates::Candidates;
pub use encounters::touching_gap;
use walker::{Pair, Walker};
pub use wishes::{Field, Wishes};

/// Added under each root, to keep the divisions finite.
const TINY: f32 = 1e-8;

/// All that the kernel reads.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub view: &'a View,
    pub options: &'a CrowdOptions,
    pub model: Coefficients,
    pub turn: Turn,
}

/// What the kernel gives for a chunk.
#[derive(Default)]
pub struct Outcome {
    pub velocities: Field,
    /// At a decision: the drift and the dodge of each, and its restraint.
    turns: Field,
    restraints: Field,
    /// Block by block. An agent's encounters come in the order of the others, but those of a block are interleaved.
    pub near: Vec<Encounter>,
    candidates: Candidates,
}

impl Outcome {
    /// Enough encounters for a dense crowd, so that a steady step allocates nothing.
    pub const USUAL_NEAR: usize = 32 * CHUNK;

    #[inline]
    pub fn decision(&self, lane: usize) -> Decision {
        let [drift, dodge] = self.turns.get(lane).into();
        Decision { drift, dodge, restraint: self.restraints.get(lane).x }
    }
}

/// Where the candidates of rising chunks come from: for those who only mind contacts, and for those who look.
pub struct Scans<'a>([Scan<'a>; 2]);

impl<'a> Scans<'a> {
    pub fn starting_at(first: usize, grid: &'a NeighbourGrid, view: &View) -> Self {
        Self([2.0 * view.greatest_bulk, f32::MAX].map(|range| grid.scan_from(first, range)))
    }
}

impl Surroundings<'_> {
    /// Whether the agents look at all who are in range.
    #[inline(always)]
    pub fn look(&self) -> bool {
        self.turn.decides() || self.options.model != Model::Anticipation
    }

    /// The new velocity of each agent of a chunk, and who is near each.
    pub fn avoid(
        &self,
        kernel: Kernel,
        agents: Range<usize>,
        scans: &mut Scans,
        wishes: &Wishes,
        outcome: &mut Outcome,
    ) {
        outcome.near.clear();
        outcome.near.reserve(Outcome::USUAL_NEAR);
        let scan = &mut scans.0[usize::from(self.look())];
        match kernel.level() {
            Some(level) => {
                dispatch!(level, simd => self.avoid_by(Wide(f32x8::splat(simd, 0.0)), agents, scan, wishes, outcome))
            }
            None => self.avoid_by(0.0_f32, agents, scan, wishes, outcome),
        }
    }

    #[inline(always)]
    fn avoid_by<R: Real>(
        &self,
        zero: R,
        agents: Range<usize>,
        scan: &mut Scan,
        wishes: &Wishes,
        outcome: &mut Outcome,
    ) {
        let mut pairs = Pairs::new();
        for first in agents.clone().step_by(LANES) {
            let stretches = scan.candidates(first..agents.end.min(first + LANES));
            outcome.candidates.choose_blocks(self.view, first / LANES, &stretches, self.look());
            self.avoid_in_block(zero, [first / LANES, first - agents.start], wishes, &mut pairs, outcome);
        }
    }

    /// Finishes a block whose candidates have been chosen.
    #[inline(always)]
    fn avoid_in_block<R: Real>(
        &self,
        zero: R,
        place @ [block, first_lane]: [usize; 2],
        wishes: &Wishes,
        pairs: &mut Pairs<R>,
        outcome: &mut Outcome,
    ) {
        if self.look() {
            outcome.candidates.sift::<R, true>(zero, self.view, place, &mut outcome.near);
        } else {
            outcome.candidates.sift::<R, false>(zero, self.view, place, &mut outcome.near);
        }
        for lane in (0..self.view.blocks[block].bounds.count as usize).step_by(R::WIDTH) {
            let walker = Walker::new(zero, self.view, block * LANES + lane, wishes, first_lane + lane);
            self.respond(&walker, pairs, outcome);
        }
    }

    /// Finishes the walkers in the lanes of one vector.
    #[inline(always)]
    fn respond<R: Real>(&self, walker: &Walker<R>, pairs: &mut Pairs<R>, outcome: &mut Outcome) {
        let (zero, dt) = (walker.zero, self.turn.dt);
        let mut decision = [walker.drift(), walker.dodge(), walker.restraint()];
        let velocity = if self.options.model == Model::Anticipation {
            if self.turn.decides() {
                decision = self.decide(walker, &outcome.candidates, pairs);
                outcome.turns.store(walker.wish, Planar(decision[0], decision[1]));
                outcome.restraints.store(walker.wish, Planar(decision[2], zero));
            }
            anticipation::velocity(walker, decision, &self.model, dt)
        } else {
            self.pair_up(walker, &outcome.candidates, pairs);
            let speed = headway::speed(walker, pairs);
            let wanted = match self.options.model {
                Model::Orca => orca::velocity(walker, speed, pairs, dt),
                _ => social::velocity(walker, speed, pairs, self.options.attraction as f32, dt),
            };
            // Both models have standstills in which nobody touches anybody, and so nobody gives way.
            let least = walker.least_speed().least(walker.speed()).most(walker.nudging_speed().least(speed));
            let heading = walker.heading();
            let (onward, leftward) = (wanted.dot(heading), heading.cross(wanted));
            let too_far_left = (leftward - walker.leftmost().at_most(1e3) * walker.speed()).at_least(0.0);
            wanted + heading * (least - onward).at_least(0.0) - heading.perp() * too_far_left
        };
        outcome.velocities.store(walker.wish, walker.limit(velocity, dt));
    }

    #[inline(always)]
    fn decide<R: Real>(&self, walker: &Walker<R>, candidates: &Candidates, pairs: &mut Pairs<R>) -> Decided<R> {
        let mut look = Look::begin(walker, self.model);
        if self.options.selection.is_some() {
            self.pair_up(walker, candidates, pairs);
            for pair in &*pairs {
                look.add(pair);
            }
        } else if walker.zero.is_ever_below(walker.heading().square()) {
            let (eyes, lists) = (walker.eyes(), candidates.lists::<R>(walker.wish % LANES));
            for rank in 0..lists[0].len() {
                look.add(&eyes.meet(&self.view.gather(walker.zero, entries(&lists, rank))));
            }
        }
        look.decide(walker, self.turn.decides_for)
    }

    #[inline(always)]
    fn pair_up<R: Real>(&self, walker: &Walker<R>, candidates: &Candidates, pairs: &mut Pairs<R>) {
        let (eyes, lists) = (walker.eyes(), candidates.lists::<R>(walker.wish % LANES));
        pairs.clear();
        for rank in 0..lists[0].len() {
            pairs.push(eyes.meet(&self.view.gather(walker.zero, entries(&lists, rank))));
        }
        if let Some(selection) = self.options.selection {
            selection::narrow(selection, walker, pairs);
        }
    }

    /// For each agent of a chunk, those that it takes account of.
    pub fn neighbours(&self, agents: Range<usize>, scans: &mut Scans, wishes: &Wishes) -> Vec<Vec<u32>> {
        let (mut candidates, mut pairs) = (Candidates::default(), Pairs::new());
        let neighbours_of = |agent: usize| {
            if agent.is_multiple_of(LANES) {
                let stretches = scans.0[1].candidates(agent..agents.end.min(agent + LANES));
                candidates.choose_blocks(self.view, agent / LANES, &stretches, true);
                candidates.sift::<f32, true>(0.0, self.view, [agent / LANES, 0], &mut Vec::new());
            }
            self.pair_up(&Walker::new(0.0, self.view, agent, wishes, agent - agents.start), &candidates, &mut pairs);
            let others = candidates.lists::<f32>(agent % LANES)[0].iter().zip(&pairs);
            others.filter(|entry| entry.1.weight > 0.0).map(|entry| *entry.0).collect()
        };
        agents.clone().map(neighbours_of).collect()
    }
}

type Pairs<R> = Vec<Pair<R>>;

#[inline(always)]
fn entries(lists: &[&[u32]; LANES], rank: usize) -> [u32; LANES] {
    let mut entries = [0; LANES];
    for lane in 0..LANES {
        entries[lane] = lists[lane][rank];
    }
    entries
}

#[cfg(test)]
mod tests;
