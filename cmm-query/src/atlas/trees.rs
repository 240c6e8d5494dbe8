//! The dead ends of the axis. The twigs that hang from one node of the core make a *tree*, which has that node's number.

use cmm_map::internal::{Axis, HalfId, lengthen};

use super::NONE;

#[derive(Clone, Default)]
pub struct Trees {
    /// For each half that leads away from the core, its tree.
    entered: Vec<u32>,
    /// For each half, whether it leads away from the core and to no corner.
    is_blind: Vec<bool>,
    /// For each node of a twig, the half that leads towards the core.
    upward: Vec<u32>,
}

impl Trees {
    #[inline]
    pub fn of_cell(&self, cell: u32) -> u32 {
        let [one, other] = HalfId::both(cell).map(|half| self.entered_by(half));
        one.min(other)
    }

    #[inline]
    pub fn entered_by(&self, half: HalfId) -> u32 {
        self.entered[half.0 as usize]
    }

    /// The half that leads from a node towards the core, if the node is on a twig.
    #[inline]
    pub fn way_up(&self, node: u32) -> Option<HalfId> {
        Some(HalfId(self.upward[node as usize])).filter(|half| half.0 != NONE)
    }

    #[inline]
    pub fn is_blind(&self, half: HalfId) -> bool {
        self.is_blind[half.0 as usize]
    }

    #[inline]
    fn leads_up(&self, axis: &Axis, half: HalfId) -> bool {
        self.upward[axis.half(half).origin as usize] == half.0
    }

    /// Takes one way out of each node at which a cell is new. Returns the cells whose place among the trees has changed.
    pub fn repair(&mut self, axis: &Axis, mut ways: Vec<HalfId>) -> Vec<u32> {
        lengthen(&mut self.entered, axis.halves.len(), NONE);
        lengthen(&mut self.is_blind, axis.halves.len(), false);
        lengthen(&mut self.upward, axis.nodes.len(), NONE);
        let node_of = |half: HalfId| axis.half(half).origin;
        // A new cycle makes core of the way to it. So the way up from each node counts as core, until it is peeled again.
        let mut next = 0;
        while let Some(&way) = ways.get(next) {
            let up = HalfId(std::mem::replace(&mut self.upward[node_of(way) as usize], NONE));
            ways.extend((axis.is_live(up.cell()) && node_of(up) == node_of(way)).then(|| up.twin()));
            next += 1;
        }
        let mut bases = Vec::new();
        for mut way in ways {
            while self.upward[node_of(way) as usize] == NONE {
                let mut core = axis.ways_out(way).filter(|way| !self.leads_up(axis, way.twin()));
                let (Some(only), None) = (core.next(), core.next()) else {
                    bases.push((node_of(way), way));
                    break;
                };
                (self.upward[node_of(way) as usize], way) = (only.0, only.twin());
            }
        }
        bases.retain(|base| self.upward[base.0 as usize] == NONE);
        bases.sort_unstable_by_key(|base| base.0);
        bases.dedup_by_key(|base| base.0);
        let (mut changed, mut downward) = (Vec::new(), Vec::new());
        bases.into_iter().for_each(|(_, way)| self.label(axis, way, &mut downward, &mut changed));
        changed
    }

    /// Labels the cells round a node of the core, and all of its tree.
    fn label(&mut self, axis: &Axis, first: HalfId, downward: &mut Vec<HalfId>, changed: &mut Vec<u32>) {
        let mut set = |this: &mut Self, way: HalfId, tree: u32, is_blind: bool| {
            let differs = [(way, tree, is_blind), (way.twin(), NONE, false)].map(|(half, tree, is_blind)| {
                (std::mem::replace(&mut this.entered[half.0 as usize], tree) != tree)
                    | (std::mem::replace(&mut this.is_blind[half.0 as usize], is_blind) != is_blind)
            });
            changed.extend(differs.contains(&true).then_some(way.cell()));
        };
        for way in axis.ways_out(first) {
            if self.leads_up(axis, way.twin()) { downward.push(way) } else { set(self, way, NONE, false) }
        }
        let mut next = 0;
        while let Some(&way) = downward.get(next) {
            downward.extend(axis.ways_on(way));
            next += 1;
        }
        while let Some(way) = downward.pop() {
            let has_corner = axis.half(way).site.is_corner() || axis.half(way.twin()).site.is_corner();
            let is_blind = !has_corner && axis.ways_on(way).all(|further| self.is_blind(further));
            set(self, way, axis.half(first).origin, is_blind);
        }
    }
}
