//! From the velocity that an agent wants to one that avoids its neighbours.
//!
//! A kernel pairs agents with their neighbours, one agent or one vector of them at a time, and hands
//! the pairs to a model. The models are written once for both. Each lane sees its pairs in the same
//! order, and an empty lane adds nothing, so every kernel gives the same bits.

mod anticipation;
mod orca;
mod plain;
mod selection;
mod social;
mod vector;
mod walker;
mod wishes;

use std::ops::Range;

use crate::api::options::{CrowdOptions, Kernel, Model};
use crate::simd::{LANES, Planar, Real};
use crate::store::chunk::Encounter;
use crate::store::columns::CHUNK;
use crate::store::neighbours::NeighbourGrid;
use crate::store::view::{Seen, View, Window};
pub use anticipation::GLANCE_PERIOD;
pub use plain::neighbours_of;
use walker::{Other, Pair, Walker};
pub use wishes::{Field, Wishes};

/// Bodies with a gap of less than this, in metres, are near: one may have to give way.
const NEAR: f32 = 0.35;
/// Bodies whose present velocities leave less of a gap than this after a step may touch in it.
const TOUCHING: f32 = 0.12;
/// Added under each root, to keep the divisions finite.
const TINY: f32 = 1e-8;

/// Whom the agents of a chunk look at.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Gaze {
    /// Those who are near.
    Near,
    /// Those too who matter to a glance.
    Ahead,
    /// Everyone in range.
    All,
}

impl Gaze {
    pub fn of(options: &CrowdOptions, is_glancing: bool) -> Self {
        match (options.model, is_glancing) {
            (Model::Anticipation, false) => Self::Near,
            (Model::Anticipation, true) if options.selection.is_none() => Self::Ahead,
            _ => Self::All,
        }
    }
}

/// All that the kernels read.
#[derive(Clone, Copy)]
pub struct Surroundings<'a> {
    pub view: &'a View,
    pub grid: &'a NeighbourGrid,
    pub options: &'a CrowdOptions,
    pub gaze: Gaze,
    pub dt: f32,
}

/// What a kernel gives for a chunk. In each list, an agent's encounters come in the order of the
/// others, but those of different agents are interleaved.
#[derive(Default)]
pub struct Outcome {
    pub velocities: Field,
    /// Those who may touch in this step.
    pub touches: Vec<Encounter>,
    /// Those who are near and in sight, where the one is attentive or the other presses.
    pub meetings: Vec<Encounter>,
}

impl Surroundings<'_> {
    /// The new velocity of each of at most `CHUNK` agents, and who is near each.
    pub fn avoid(self, kernel: Kernel, agents: Range<usize>, wishes: &mut Wishes, outcome: &mut Outcome) {
        for list in [&mut outcome.touches, &mut outcome.meetings] {
            list.clear();
            list.reserve(16 * CHUNK);
        }
        match kernel.level() {
            Some(level) => vector::avoid(level, self, agents, wishes, outcome),
            None => plain::avoid(self, agents, wishes, outcome),
        }
    }

    #[inline(always)]
    fn walker<R: Real>(self, own: Other<R>, wishes: &Wishes, lane: usize) -> Walker<R> {
        Walker::load(own, wishes, lane, self.options.neighbour_range as f32, self.dt)
    }

    /// No neighbour of these agents is further from them than this.
    fn range_for(self, agents: Range<usize>, wishes: &Wishes) -> f32 {
        if self.gaze != Gaze::Near {
            return 1e6;
        }
        let fastest =
            (0..agents.len()).map(|lane| wishes.speeds.get(lane).x.to_bits()).max().map_or(0.0, f32::from_bits);
        2.0 * self.view.greatest_bulk + (fastest * anticipation::TIME_GAP).max(NEAR)
    }

    /// Finishes the walkers in `lanes`.
    #[inline(always)]
    fn respond<R: Real>(
        self,
        mut walker: Walker<R>,
        pairs: &mut [Pair<R>],
        lanes: Range<usize>,
        wishes: &mut Wishes,
        outcome: &mut Outcome,
    ) {
        let (zero, filled) = (walker.radius.like(0.0), (1_u32 << lanes.len()) - 1);
        for pair in &*pairs {
            let ([is_there, index, signed_radius], gap) = (pair.notes, pair.distance - pair.radii);
            let closing = ((walker.velocity - pair.velocity).dot(pair.toward) * self.dt).at_least(0.0);
            let touches = zero.lanes_below((gap.short_of(TOUCHING) * pair.distance + closing) * is_there) & filled;
            let matters = zero.lanes_below(walker.is_attentive) | signed_radius.lanes_below(zero);
            let meetings = zero.lanes_below(gap.short_of(NEAR) * pair.weight) & matters & filled;
            if touches | meetings != 0 {
                let mut others = [0.0; LANES];
                index.store(&mut others);
                list(touches, lanes.start, &others, &mut outcome.touches);
                list(meetings, lanes.start, &others, &mut outcome.meetings);
            }
        }
        if let Some(selection) = self.options.selection {
            selection::narrow(selection, &walker, pairs);
        }
        let velocity = match self.options.model {
            Model::Anticipation => {
                if self.gaze != Gaze::Near {
                    anticipation::glance(&mut walker, pairs);
                    wishes.urge.store(lanes.start, walker.urge);
                    wishes.crowding.store(lanes.start, Planar(walker.crowding, zero));
                }
                anticipation::velocity(&walker, pairs, self.dt)
            }
            Model::SocialForce => social::velocity(&walker, pairs, self.options.attraction as f32, self.dt),
            Model::Orca => orca::velocity(&walker, pairs, self.dt),
        };
        outcome.velocities.store(lanes.start, walker.limit(velocity, self.dt));
    }
}

#[inline(always)]
fn list(mut bits: u32, first_lane: usize, others: &[f32; LANES], encounters: &mut Vec<Encounter>) {
    while bits != 0 {
        let lane = bits.trailing_zeros() as usize % LANES;
        encounters.push(Encounter { lane: (first_lane + lane) as u32, other: others[lane] as i32 as u32 });
        bits &= bits - 1;
    }
}

#[cfg(test)]
mod tests;
