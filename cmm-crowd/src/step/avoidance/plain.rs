//! The kernel that takes one agent at a time.

use std::ops::Range;

use super::walker::{Pair, Walker};
use super::{Outcome, Surroundings, Wishes, selection};

pub fn avoid(around: Surroundings, agents: Range<usize>, wishes: &mut Wishes, outcome: &mut Outcome) {
    let mut scan = around.grid.scan_from(agents.start, around.range_for(agents.clone(), wishes));
    let mut pairs = smallvec::SmallVec::<[Pair<f32>; 128]>::new();
    for (lane, agent) in agents.enumerate() {
        let walker = around.walker((&around.view.all().seen(agent)).into(), wishes, lane);
        pairs.clear();
        for stretch in scan.candidates(agent..agent + 1) {
            pairs.extend(stretch.filter_map(|other| pair(around, &walker, [agent, other])));
        }
        around.respond(walker, &mut pairs, lane..lane + 1, wishes, outcome);
    }
}

/// The agents that one takes account of. Its wishes are in lane 0.
pub fn neighbours_of(around: Surroundings, agent: usize, wishes: &Wishes) -> Vec<usize> {
    let walker = around.walker((&around.view.all().seen(agent)).into(), wishes, 0);
    let mut scan = around.grid.scan_from(agent, around.range_for(agent..agent + 1, wishes));
    let candidates = scan.candidates(agent..agent + 1).into_iter().flatten();
    let mut pairs: Vec<_> = candidates.filter_map(|other| pair(around, &walker, [agent, other])).collect();
    around.options.selection.into_iter().for_each(|choice| selection::narrow(choice, &walker, &mut pairs));
    pairs.iter().filter(|pair| pair.weight > 0.0).map(|pair| pair.notes[1] as usize).collect()
}

#[inline]
pub(super) fn pair(around: Surroundings, walker: &Walker<f32>, [own, other]: [usize; 2]) -> Option<Pair<f32>> {
    let seen = &around.view.all().seen(other);
    (walker.notices(seen, around.gaze) > 0.0 && around.view.storeys.are_level(own, other))
        .then(|| walker.meet(seen.into(), other as f32, 1.0))
}
