//! From the velocity that an agent wants to one that avoids its neighbours.
//!
//! The kernel is written once, for one agent or a vector of them. It holds each candidate against all lanes at once.
//! Each lane meets its neighbours in the same order, and one that does not count adds nothing, so every width gives
//! the same bits.

mod anticipation;
mod candidates;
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
use crate::store::storeys::APART;
use crate::store::view::View;
use anticipation::{Decided, Look};
use candidates::{Candidates, Lanes};
use walker::{Pair, Walker};
pub use wishes::{Field, Wishes};

/// Added under each root, to keep the divisions finite.
const TINY: f32 = 1e-8;

/// Bodies whose present velocities leave less of a gap than this after a step may touch in it.
pub fn touching_gap(dt: f32) -> f32 {
    0.03 + 0.9 * dt
}

/// All that the kernel reads.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub view: &'a View,
    pub options: &'a CrowdOptions,
    pub model: Coefficients,
    pub turn: Turn,
}

/// What the kernel gives for a chunk. In each list, an agent's encounters come in the order of the
/// others, but those of different agents are interleaved.
#[derive(Default)]
pub struct Outcome {
    pub velocities: Field,
    /// At a decision: the drift and the dodge of each, and its restraint.
    turns: Field,
    restraints: Field,
    /// Those who may touch in this step.
    pub touches: Vec<Encounter>,
    /// At a decision: those who are near and in sight.
    pub meetings: Vec<Encounter>,
    /// Those in range of a vector's lanes, and those near them.
    candidates: [Candidates; 2],
}

impl Outcome {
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
        for list in [&mut outcome.touches, &mut outcome.meetings] {
            list.clear();
            list.reserve(32 * CHUNK);
        }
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
            let end = agents.end.min(first + LANES);
            let (stretches, block) = (scan.candidates(first..end), &self.view.blocks[first / LANES]);
            for agent in (first..end).step_by(R::WIDTH) {
                let walker = Walker { zero, block, lane: agent - first, wishes, wish: agent - agents.start };
                self.respond(&walker, Lanes::of(agent..end.min(agent + R::WIDTH)), &stretches, &mut pairs, outcome);
            }
        }
    }

    /// Finishes the walkers in the lanes of one vector.
    #[inline(always)]
    fn respond<R: Real>(
        &self,
        walker: &Walker<R>,
        lanes: Lanes,
        stretches: &[Range<usize>; 3],
        pairs: &mut Pairs<R>,
        outcome: &mut Outcome,
    ) {
        let (zero, dt, view) = (walker.zero, self.turn.dt, self.view);
        if self.look() {
            candidates::find::<R, true>(view, (walker, lanes), stretches, &mut outcome.candidates);
        } else {
            candidates::find::<R, false>(view, (walker, lanes), stretches, &mut outcome.candidates);
        }
        let heights = self.heights(zero, lanes.first);
        self.list_touches(walker, lanes, heights, outcome);
        if self.turn.decides() {
            self.list_meetings(walker, lanes, heights, outcome);
        }

        let others = outcome.candidates[0].as_slice();
        let mut decision = [walker.drift(), walker.dodge(), walker.restraint()];
        let velocity = if self.options.model == Model::Anticipation {
            if self.turn.decides() {
                decision = self.decide(walker, heights, others, pairs);
                outcome.turns.store(walker.wish, Planar(decision[0], decision[1]));
                outcome.restraints.store(walker.wish, Planar(decision[2], zero));
            }
            anticipation::velocity(walker, decision, &self.model, dt)
        } else {
            self.pair_up(walker, heights, others, pairs);
            let wanted = match self.options.model {
                Model::Orca => orca::velocity(walker, pairs, dt),
                _ => social::velocity(walker, pairs, self.options.attraction as f32, dt),
            };
            let (heading, least) = (walker.heading(), walker.least_speed().least(walker.speed()));
            let (onward, leftward) = (wanted.dot(heading), heading.cross(wanted));
            let too_far_left = (leftward - walker.leftmost().at_most(1e3) * walker.speed()).at_least(0.0);
            wanted + heading * (least - onward).at_least(0.0) - heading.perp() * too_far_left
        };
        outcome.velocities.store(walker.wish, walker.limit(velocity, dt));
    }

    #[inline(always)]
    fn heights<R: Real>(&self, zero: R, first: usize) -> R {
        if self.view.storeys.heights.is_empty() { zero } else { zero.load(&self.view.storeys.heights[first..]) }
    }

    /// Above 0 where another agent is on a lane's floor.
    #[inline(always)]
    fn is_level<R: Real>(&self, heights: R, other: u32) -> R {
        match self.view.storeys.heights.get(other as usize) {
            Some(&height) => (heights - height).magnitude().short_of(APART),
            None => heights.like(1.0),
        }
    }

    #[inline(always)]
    fn decide<R: Real>(&self, walker: &Walker<R>, heights: R, others: &[u32], pairs: &mut Pairs<R>) -> Decided<R> {
        let mut look = Look::begin(walker, self.model);
        if self.options.selection.is_some() {
            self.pair_up(walker, heights, others, pairs);
            for pair in &*pairs {
                look.add(pair);
            }
        } else if walker.zero.is_ever_below(walker.heading().square()) {
            let eyes = walker.eyes();
            for &other in others {
                look.add(&eyes.meet(&self.view.seen(other as usize), self.is_level(heights, other)));
            }
        }
        look.decide(walker, self.turn.decides_for)
    }

    #[inline(always)]
    fn pair_up<R: Real>(&self, walker: &Walker<R>, heights: R, others: &[u32], pairs: &mut Pairs<R>) {
        let eyes = walker.eyes();
        pairs.clear();
        for &other in others {
            pairs.push(eyes.meet(&self.view.seen(other as usize), self.is_level(heights, other)));
        }
        if let Some(selection) = self.options.selection {
            selection::narrow(selection, walker, pairs);
        }
    }

    #[inline(always)]
    fn list_touches<R: Real>(&self, walker: &Walker<R>, lanes: Lanes, heights: R, outcome: &mut Outcome) {
        let (zero, dt, position) = (walker.zero, self.turn.dt, walker.position());
        let (step, padded) = (walker.velocity() * zero.like(dt), walker.radius() + touching_gap(dt));
        for &other in outcome.candidates[1].as_slice() {
            let seen = self.view.seen(other as usize);
            let (now, apart) = (Planar::splat(zero, seen.position) - position, padded + seen.radius);
            let after = now + Planar::splat(zero, seen.velocity * dt) - step;
            // Fast bodies could pass right through each other, and the product is then negative.
            let least = now.square().least(after.square()).least(now.dot(after).gate(zero.like(f32::MAX)));
            let near = walker.bulk() + seen.bulk;
            let may_touch =
                (apart * apart - least).least(near * near - now.square()).least(self.is_level(heights, other));
            list(zero.lanes_below(may_touch) & lanes.besides(other as usize), walker.wish, other, &mut outcome.touches);
        }
    }

    #[inline(always)]
    fn list_meetings<R: Real>(&self, walker: &Walker<R>, lanes: Lanes, heights: R, outcome: &mut Outcome) {
        let (eyes, bulk) = (walker.eyes(), walker.bulk());
        for &other in outcome.candidates[1].as_slice() {
            let seen = self.view.seen(other as usize);
            let pair = eyes.meet(&seen, self.is_level(heights, other));
            let is_met = (bulk + seen.bulk - pair.distance).least(pair.weight);
            list(
                walker.zero.lanes_below(is_met) & lanes.besides(other as usize),
                walker.wish,
                other,
                &mut outcome.meetings,
            );
        }
    }

    /// The agents that one takes account of. It is in lane `wish` of the wishes.
    pub fn neighbours_of(&self, agent: usize, scans: &mut Scans, wishes: &Wishes, wish: usize) -> Vec<u32> {
        let walker = Walker { zero: 0.0, block: &self.view.blocks[agent / LANES], lane: agent % LANES, wishes, wish };
        let (mut lists, mut pairs, own) = (<[Candidates; 2]>::default(), Pairs::new(), agent..agent + 1);
        candidates::find::<_, true>(
            self.view,
            (&walker, Lanes::of(own.clone())),
            &scans.0[1].candidates(own),
            &mut lists,
        );
        let others = &lists[0];
        self.pair_up(&walker, self.heights(0.0, agent), others.as_slice(), &mut pairs);
        others.as_slice().iter().zip(pairs).filter(|entry| entry.1.weight > 0.0).map(|entry| *entry.0).collect()
    }
}

type Pairs<R> = Vec<Pair<R>>;

#[inline(always)]
fn list(mut lanes: u32, first_lane: usize, other: u32, encounters: &mut Vec<Encounter>) {
    while lanes != 0 {
        encounters.push(Encounter { lane: first_lane as u32 + lanes.trailing_zeros(), other });
        lanes &= lanes - 1;
    }
}

#[cfg(test)]
mod tests;
