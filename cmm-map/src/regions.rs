//! Which nodes a disc of any radius can move between, without a search.

use rayon::prelude::*;

use crate::axis::Axis;

/// A union-find forest, built from the widest cell down and never compressed. Each node records
/// the clearance at which it was joined to its parent, and that only falls towards the root, so
/// stopping the climb early gives the regions for a larger radius.
pub struct Regions {
    joins: Vec<Join>,
}

#[derive(Clone, Copy)]
struct Join {
    parent: u32,
    /// Minus infinity at a root.
    clearance: f64,
}

impl Regions {
    pub(crate) fn new(axis: &Axis) -> Self {
        let joins = (0..axis.nodes.len() as u32).map(|parent| Join { parent, clearance: f64::NEG_INFINITY }).collect();
        let mut regions = Self { joins };
        // A clearance is never negative, so its bits sort as it does.
        let mut cells: Vec<(u64, u32, u32)> =
            axis.cells().map(|cell| (!cell.narrowest().to_bits(), cell.right.origin, cell.left.origin)).collect();
        cells.par_sort_unstable_by_key(|&(key, a, b)| u128::from(key) << 64 | u128::from(a) << 32 | u128::from(b));
        let mut sizes = vec![1_u32; axis.nodes.len()];
        for (key, a, b) in cells {
            let clearance = f64::from_bits(!key);
            let (a, b) = (regions.region(a, 0.0), regions.region(b, 0.0));
            if a != b {
                let (child, parent) = if sizes[a as usize] < sizes[b as usize] { (a, b) } else { (b, a) };
                sizes[parent as usize] += sizes[child as usize];
                regions.joins[child as usize] = Join { parent, clearance };
            }
        }
        regions
    }

    /// The node's parent, and the clearance at which it was joined to it.
    #[inline]
    pub fn parent(&self, node: u32) -> Option<(u32, f64)> {
        let join = self.joins[node as usize];
        (join.parent != node).then_some((join.parent, join.clearance))
    }

    /// One node that stands for all those joined to `node` with at least `clearance` all the way.
    #[inline]
    pub fn region(&self, mut node: u32, clearance: f64) -> u32 {
        while self.joins[node as usize].clearance >= clearance {
            node = self.joins[node as usize].parent;
        }
        node
    }

    /// The least clearance on the widest way between two nodes, if there is any way.
    pub fn widest_between(&self, mut a: u32, mut b: u32) -> Option<f64> {
        let mut widest = f64::INFINITY;
        while a != b {
            if self.joins[a as usize].clearance < self.joins[b as usize].clearance {
                (a, b) = (b, a);
            }
            (a, widest) = self.parent(a)?;
        }
        Some(widest)
    }

    /// The number of connected components.
    pub fn count(&self) -> usize {
        (0..self.joins.len() as u32).filter(|&node| self.parent(node).is_none()).count()
    }
}
