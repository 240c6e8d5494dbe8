//! The ways that a search has found so far, and the order in which it takes them up.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::internal::lengthen;

use super::tangents::Touch;
use crate::atlas::NONE;

/// One way to a node or a station.
#[derive(Clone, Copy)]
pub struct Label {
    /// A lower bound, until it is checked.
    pub cost: f64,
    /// At a station, the corner is `NONE`.
    pub at: Touch,
    pub parent: u32,
    /// The angle at which it left its parent.
    pub departure: f32,
    pub link: u32,
    /// The label that was accepted at this node before it.
    pub earlier: u32,
    /// Its last line is known to be clear.
    pub is_clear: bool,
    /// Its cost is known too.
    pub is_checked: bool,
}

/// What the search knows at one node or station.
#[derive(Clone, Copy)]
pub struct Slot {
    /// The search that this belongs to. Counting searches saves clearing the table for each.
    search: u32,
    /// The last label that was accepted.
    pub label: u32,
    /// The last exit to a goal that was listed.
    pub exit: u32,
    /// That label's cost, carried round the arc to angle 0.
    pub potential: f64,
    /// What the gates say is still to come. Not a number until it is asked for.
    pub bound: f32,
    /// The rate of the ground round a corner. Not a number until it is asked for, and negative if it varies.
    pub rate: f32,
    /// The last label that has had it in sight.
    pub seen_from: u32,
}

#[derive(Default)]
pub struct Labels {
    pub list: Vec<Label>,
    slots: Vec<Slot>,
    search: u32,
    /// An estimate's bits above a label's index, so that one comparison also breaks ties.
    open: BinaryHeap<Reverse<u64>>,
}

const FRESH: Slot = Slot {
    search: 0,
    label: NONE,
    exit: NONE,
    potential: f64::INFINITY,
    bound: f32::NAN,
    rate: f32::NAN,
    seen_from: NONE,
};

impl Labels {
    pub fn reset(&mut self, slot_count: usize) {
        if self.search == u32::MAX {
            *self = Self::default();
        }
        self.search += 1;
        self.make_room(slot_count);
        self.list.clear();
        self.open.clear();
    }

    pub fn make_room(&mut self, slot_count: usize) {
        lengthen(&mut self.slots, slot_count, FRESH);
    }

    #[inline]
    pub fn slot(&mut self, node: u32) -> &mut Slot {
        let slot = &mut self.slots[node as usize];
        if slot.search != self.search {
            *slot = Slot { search: self.search, ..FRESH };
        }
        slot
    }

    #[inline]
    pub fn add(&mut self, label: Label) -> u32 {
        self.list.push(label);
        self.list.len() as u32 - 1
    }

    #[inline]
    pub fn accept(&mut self, index: u32, potential: f64) {
        let slot = self.slot(self.list[index as usize].at.node);
        slot.potential = potential;
        self.list[index as usize].earlier = std::mem::replace(&mut slot.label, index);
    }

    #[inline]
    pub fn push(&mut self, index: u32, estimate: f64) {
        self.open.push(Reverse(u64::from((estimate as f32).to_bits()) << 32 | u64::from(index)));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<u32> {
        self.open.pop().map(|entry| entry.0 as u32)
    }
}
