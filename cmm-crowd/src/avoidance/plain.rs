//! The kernel that takes one agent at a time.

use std::ops::Range;

use glam::Vec2;

use super::real::{Planar, Real};
use super::{Outcome, Pair, Snapshot, Surroundings, Walker, Wishes, selection};

pub fn avoid(around: Surroundings, agents: Range<usize>, wishes: &Wishes, mut outcome: Outcome) {
    let (mut scan, mut pairs) = (around.grid.scan_from(agents.start), Vec::new());
    for (lane, agent) in agents.enumerate() {
        let walker = Walker::load(0.0, around.snapshot, agent, wishes, lane);
        pairs.clear();
        for stretch in scan.candidates(agent..agent + 1) {
            pairs.extend(stretch.filter_map(|other| pair(around.snapshot, &walker, agent, other)));
        }
        around.respond(&walker, &mut pairs, lane..lane + 1, &mut outcome);
    }
}

/// The agents that one takes account of. Its wishes are in lane 0.
pub fn neighbours_of(around: Surroundings, agent: usize, wishes: &Wishes) -> Vec<usize> {
    let walker = Walker::load(0.0, around.snapshot, agent, wishes, 0);
    let candidates = around.grid.scan_from(agent).candidates(agent..agent + 1).into_iter().flatten();
    let mut pairs: Vec<_> = candidates.filter_map(|other| pair(around.snapshot, &walker, agent, other)).collect();
    around.options.selection.into_iter().for_each(|choice| selection::narrow(choice, &walker, &mut pairs));
    pairs.iter().filter(|pair| pair.weight > 0.0).map(|pair| pair.index as usize).collect()
}

#[inline]
pub(super) fn pair(all: &Snapshot, walker: &Walker<f32>, agent: usize, other: usize) -> Option<Pair<f32>> {
    let apart_squared = (walker.position - all.position(other).into()).square();
    (apart_squared > 0.0 && apart_squared < all.reach_squared[agent].most(all.reach_squared[other])).then(|| {
        let velocity = Planar::from(Vec2::new(all.velocity_x[other], all.velocity_y[other]));
        walker.meet(all.position(other).into(), velocity, all.radius[other], other as f32, 1.0)
    })
}
