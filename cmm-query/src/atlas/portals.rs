//! A *portal* is the chord between the two nearest wall points where a cell starts. Portals never
//! cross, and cut the map into convex rooms, so a cone of sight only narrows from one to the next.

use std::ops::Range;

use cmm_map::internal::{Axis, HalfId, Pool, lengthen};
use glam::DVec2;
use rustc_hash::FxHashSet;

use super::{Corners, NONE, Trees};

/// A portal with no fork behind it and no new corner shows nothing, and is skipped. A ring of such cells must not be skipped for ever.
const MOST_SKIPPED: usize = 16;

#[derive(Clone, Copy)]
pub struct Portal {
    /// Left, then right.
    pub feet: [DVec2; 2],
    /// The corner that each foot is, if it is one and the portal before did not have it.
    pub corners: [u32; 2],
    pub half: HalfId,
    pub next: Fork,
}

/// The portals that follow one. Those that lead down into a twig come last.
#[derive(Clone, Copy, Default)]
pub struct Fork {
    pub first: u32,
    /// Without those, and with them.
    pub counts: [u32; 2],
    pub tree: u32,
}

impl Fork {
    pub fn all(self) -> Range<u32> {
        self.first..self.first + self.counts[1]
    }
}

#[derive(Clone, Default)]
pub struct Portals {
    pub(super) list: Vec<Portal>,
    /// For each half.
    pub(super) after: Vec<Fork>,
    places: Pool,
}

/// What portals are made from.
#[derive(Clone, Copy)]
pub struct Sources<'a> {
    pub axis: &'a Axis,
    pub corners: &'a Corners,
    pub trees: &'a Trees,
}

impl Sources<'_> {
    #[inline]
    fn branches(&self, half: HalfId) -> impl Iterator<Item = HalfId> {
        self.axis.ways_on(half).filter(|&way| !self.trees.is_blind(way))
    }

    #[inline]
    fn only_branch(&self, half: HalfId) -> Option<HalfId> {
        let mut branches = self.branches(half);
        branches.next().filter(|_| branches.next().is_none())
    }

    /// Fills `portals` with those that follow a half. The fork has no place yet.
    fn fork_after(&self, id: HalfId, portals: &mut Vec<Portal>) -> Fork {
        let corners_of = |id: HalfId| [id.twin(), id].map(|id| self.corners.of_half(self.axis, id));
        let known = corners_of(id);
        let fresh = |way| corners_of(way).map(|corner| if known.contains(&corner) { NONE } else { corner });
        let (mut along, mut tree) = (0, NONE);
        portals.clear();
        for first in self.branches(id) {
            let mut way = first;
            for _ in 0..MOST_SKIPPED {
                let Some(only) = (fresh(way) == [NONE; 2]).then(|| self.only_branch(way)).flatten() else { break };
                way = only;
            }
            let feet = [self.axis.half(way.twin()).last_foot(), self.axis.half(way).foot];
            portals.push(Portal { feet, corners: fresh(way), half: way, next: Fork::default() });
            if self.trees.entered_by(first) == NONE {
                portals[along..].rotate_right(1);
                along += 1;
            }
            tree = tree.min(self.trees.entered_by(first));
        }
        Fork { first: 0, counts: [along as u32, portals.len() as u32], tree }
    }
}

impl Portals {
    pub fn new(sources: Sources) -> Self {
        let (mut portals, mut own, count) = (Self::default(), Vec::new(), sources.axis.halves.len());
        lengthen(&mut portals.after, count, Fork::default());
        portals.list.reserve_exact(count + count / 2);
        sources.axis.cell_ids().flat_map(HalfId::both).for_each(|half| portals.make_fork(sources, half, &mut own));
        portals.list.iter_mut().for_each(|portal| portal.next = portals.after[portal.half.0 as usize]);
        portals
    }

    /// A fork that keeps its size keeps its place, so the portals that lead to it need no change.
    #[inline]
    fn make_fork(&mut self, sources: Sources, half: HalfId, own: &mut Vec<Portal>) {
        self.places.release(self.after[half.0 as usize].all());
        let fork = sources.fork_after(half, own);
        self.after[half.0 as usize] = Fork { first: self.places.store(&mut self.list, own), ..fork };
    }

    /// Takes every cell that is new, gone or in another tree, and one way out of each node at the ends of those that are there.
    pub fn repair(&mut self, sources: Sources, cells: &[u32], nodes: &[HalfId]) {
        let axis = sources.axis;
        lengthen(&mut self.after, axis.halves.len(), Fork::default());
        for half in cells.iter().filter(|&&cell| !axis.is_live(cell)).flat_map(|&cell| HalfId::both(cell)) {
            self.places.release(std::mem::take(&mut self.after[half.0 as usize]).all());
        }
        // The forks at those nodes change, and so do those that have a portal to one of them.
        let mut halves = Vec::from_iter(nodes.iter().flat_map(|&way| axis.ways_out(way)).map(HalfId::twin));
        let (mut seen, mut wave) = (FxHashSet::from_iter(halves.iter().copied()), 0..halves.len());
        for skipped in 0..=MOST_SKIPPED {
            for index in wave.clone() {
                let half = halves[index];
                if !sources.trees.is_blind(half) && (skipped == 0 || sources.only_branch(half).is_some()) {
                    halves.extend(axis.ways_on(half.twin()).map(HalfId::twin).filter(|&before| seen.insert(before)));
                }
            }
            wave = wave.end..halves.len();
        }
        let mut own = Vec::new();
        halves.iter().for_each(|&half| self.make_fork(sources, half, &mut own));
        for index in halves.into_iter().flat_map(|half| self.after[half.0 as usize].all()) {
            self.list[index as usize].next = self.after[self.list[index as usize].half.0 as usize];
        }
    }
}
