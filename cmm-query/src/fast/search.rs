//! A* over whole gates. A label holds the cost at each of a gate's four points.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::internal::{NONE, lengthen};
use glam::Vec4;

use super::tolls::Tolls;
use super::weights::{Crossing, Passages};
use crate::budget::Budget;
use crate::gates::{GateGraph, GoalBounds, Passage};

/// Marks a parent that is a source, and not an edge.
const SOURCE: u32 = 1 << 31;

#[derive(Clone, Copy)]
#[repr(align(64))]
struct Label {
    /// On the far side of the gate.
    costs: Vec4,
    estimates: Vec4,
    parents: [u32; 4],
    /// The search that this belongs to. Counting searches saves clearing the table for each.
    search: u32,
    /// The last of its exits.
    exit: u32,
    /// The key of its entry in the open list, if it has one.
    key: f32,
}

const UNSEEN: Label = Label {
    costs: Vec4::INFINITY,
    estimates: Vec4::NAN,
    parents: [NONE; 4],
    search: 0,
    exit: NONE,
    key: f32::INFINITY,
};

/// A way from a gate to a goal.
#[derive(Clone, Copy)]
struct Exit {
    costs: Vec4,
    tag: u32,
    earlier: u32,
}

/// The last gate of a way, and the point at which it is crossed.
#[derive(Clone, Copy)]
pub struct Arrival {
    pub cost: f32,
    pub last: Crossing,
    /// That of its exit.
    pub tag: u32,
}

#[derive(Default)]
pub struct GateSearch {
    labels: Vec<Label>,
    count: u32,
    /// A key's bits above an edge, so that one comparison also breaks ties.
    open: BinaryHeap<Reverse<u64>>,
    exits: Vec<Exit>,
    pub bounds: GoalBounds,
    /// What the landmarks' bounds are multiplied by. At 0, the search is Dijkstra's.
    weight: f32,
    /// Dearer ways are of no use.
    limit: f32,
    pub best: Option<Arrival>,
    /// The greatest of the passages that it has tried.
    pub roughness: f32,
}

impl GateSearch {
    /// Then add the exits, and then the sources.
    pub fn reset(&mut self, graph: &GateGraph) {
        if self.count == u32::MAX {
            *self = Self::default();
        }
        self.count += 1;
        lengthen(&mut self.labels, graph.edges.len(), UNSEEN);
        self.open.clear();
        self.exits.clear();
        self.roughness = 0.0;
        (self.bounds, self.weight, self.limit, self.best) = (GoalBounds::default(), 0.0, f32::INFINITY, None);
    }

    #[inline]
    fn label(&mut self, edge: u32) -> &mut Label {
        let label = &mut self.labels[edge as usize];
        if label.search != self.count {
            *label = Label { search: self.count, ..UNSEEN };
        }
        label
    }

    /// A goal is at these costs from the points after an edge.
    pub fn add_exit(&mut self, graph: &GateGraph, edge: u32, costs: Vec4, tag: u32) {
        let index = self.exits.len() as u32;
        let earlier = std::mem::replace(&mut self.label(edge).exit, index);
        self.exits.push(Exit { costs, tag, earlier });
        self.bounds.add(graph, edge, costs);
    }

    /// Makes it head for the exits, and look for ways that cost less than `limit`.
    pub fn aim(&mut self, weight: f32, limit: f32) {
        self.bounds.finish();
        (self.weight, self.limit) = (weight, if self.exits.is_empty() { 0.0 } else { limit });
    }

    /// Makes a search that has only its sources trust the estimates more, and so go deep before it goes wide.
    pub fn hasten(&mut self, factor: f32) {
        self.weight *= factor;
        let mut entries = std::mem::take(&mut self.open).into_vec();
        for Reverse(entry) in &mut entries {
            let (edge, label) = (*entry as u32, &mut self.labels[*entry as u32 as usize]);
            if label.key.to_bits() == (*entry >> 32) as u32 {
                label.estimates *= factor;
                label.key = (label.costs + label.estimates).min_element();
                *entry = u64::from(label.key.to_bits()) << 32 | u64::from(edge);
            }
        }
        self.open = entries.into();
    }

    /// The points before an edge are at these costs from a source.
    pub fn add_source(&mut self, graph: &GateGraph, tolls: &Tolls, edge: u32, costs: Vec4, tag: u32) {
        self.offer(graph, tolls, edge, costs + tolls.of(graph, edge), SOURCE | tag);
    }

    #[inline(always)]
    fn offer(&mut self, graph: &GateGraph, tolls: &Tolls, edge: u32, costs: Vec4, parent: u32) {
        let is_better = costs.cmplt(self.label(edge).costs);
        if !is_better.any() {
            return;
        }
        let label = &mut self.labels[edge as usize];
        if label.estimates.x.is_nan() {
            label.estimates =
                if self.weight > 0.0 { self.bounds.at(graph, edge, tolls.radius) * self.weight } else { Vec4::ZERO };
        }
        label.costs = label.costs.min(costs);
        for point in 0..4 {
            label.parents[point] = std::hint::select_unpredictable(is_better.test(point), parent, label.parents[point]);
        }
        let key = Vec4::select(is_better, costs + label.estimates, Vec4::INFINITY).min_element();
        if key < label.key.min(self.limit) {
            label.key = key;
            self.open.push(Reverse(u64::from(key.to_bits()) << 32 | u64::from(edge)));
        }
        if label.exit != NONE {
            self.try_exits(edge);
        }
    }

    fn try_exits(&mut self, edge: u32) {
        let label = &self.labels[edge as usize];
        for exit in
            std::iter::successors(self.exits.get(label.exit as usize), |exit| self.exits.get(exit.earlier as usize))
        {
            let totals = label.costs + exit.costs;
            if totals.min_element() < self.limit {
                self.limit = totals.min_element();
                self.best = Some(Arrival {
                    cost: self.limit,
                    last: Crossing { edge, point: totals.min_position() },
                    tag: exit.tag,
                });
            }
        }
    }

    /// Goes on until the best way is known, or the budget is spent, and says whether it is known.
    pub fn run(&mut self, graph: &GateGraph, passages: &mut Passages, tolls: &Tolls, budget: &mut Budget) -> bool {
        while !budget.is_spent() {
            let Some(Reverse(entry)) = self.open.pop() else { return true };
            let (key, edge) = (f32::from_bits((entry >> 32) as u32), entry as u32);
            if key >= self.limit {
                self.open.clear();
                return true;
            }
            let label = &mut self.labels[edge as usize];
            if label.key != key {
                continue;
            }
            label.key = f32::INFINITY;
            let (costs, mut work) = (label.costs, 1);
            if tolls.is_shut_after(graph, edge) {
                continue;
            }
            for passage in passages.after(edge).iter().take_while(|passage| passage.narrowest >= tolls.needed) {
                let onward = passage.carry(costs, tolls.radius) + tolls.of_passage(graph, passage);
                self.offer(graph, tolls, passage.to, onward, edge);
                self.roughness = self.roughness.max(passage.roughness);
                work += 1;
            }
            if graph.is_link(edge) {
                for (next, length) in graph.links_after(edge) {
                    self.offer(graph, tolls, next, costs + length + tolls.of(graph, next), edge);
                    work += 1;
                }
            }
            budget.take_step(work + std::mem::take(&mut passages.work));
        }
        false
    }

    /// Of a search that has not ended: the crossing that it would go on from, with the estimate for the whole way.
    pub fn most_promising(&mut self, haste: f32) -> Option<(Crossing, f32)> {
        loop {
            let &Reverse(entry) = self.open.peek()?;
            let (edge, label) = (entry as u32, &self.labels[entry as u32 as usize]);
            if label.key.to_bits() == (entry >> 32) as u32 {
                let totals = label.costs + label.estimates / haste;
                return Some((Crossing { edge, point: totals.min_position() }, totals.min_element()));
            }
            self.open.pop();
        }
    }

    /// Fills `way` with the crossings from one back to a source, and returns that source's tag.
    pub fn trace(
        &self,
        passages: &mut Passages,
        radius: f32,
        mut at: Crossing,
        way: &mut Vec<Crossing>,
    ) -> Option<u32> {
        way.clear();
        // Ways of no length could make a ring of parents.
        for _ in 0..4 * self.labels.len() {
            way.push(at);
            let parent = self.labels[at.edge as usize].parents[at.point];
            if parent & SOURCE != 0 {
                return Some(parent & !SOURCE);
            }
            let through = |passage: &Passage| {
                // Not `Vec4::from(array.map(..))`: rustc 1.95 can make an aligned load of that from an unaligned place.
                let length = |row| passage.row(row, radius)[at.point];
                Vec4::new(length(0), length(1), length(2), length(3))
            };
            let lengths = passages.after(parent).iter().filter(|passage| passage.to == at.edge).map(through);
            let costs = self.labels[parent as usize].costs + lengths.reduce(Vec4::min).unwrap_or(Vec4::ZERO);
            at = Crossing { edge: parent, point: costs.min_position() };
        }
        None
    }
}
