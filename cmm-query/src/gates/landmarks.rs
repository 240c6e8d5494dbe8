//! Distances from a few far gates, which bound the distance between any two points from below.
//!
//! They are measured at radius 0 with every door open and every link taken both ways, so they stay
//! bounds for every query. All that they need is that no passage is shorter than the difference
//! across it, and an edit restores just that.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::CorridorMap;
use cmm_map::internal::lengthen;
use glam::Vec4;

use super::edge::Gate;
use super::graph::{GateGraph, LANDMARKS};

const UNKNOWN: Vec4 = Vec4::INFINITY;

/// Dijkstra's algorithm, over whole gates and both ends of links.
#[derive(Default)]
struct Spread {
    /// A distance's bits above an edge.
    open: BinaryHeap<Reverse<u64>>,
    /// The point sets that have been lowered.
    lowered: Vec<u32>,
}

impl Spread {
    fn push(&mut self, edge: u32, distance: f32) {
        self.open.push(Reverse(u64::from(distance.to_bits()) << 32 | u64::from(edge)));
    }

    /// `distances` gives those of a point set. A gain of less than `slack` gate widths is passed over.
    fn run(&mut self, graph: &GateGraph, map: &CorridorMap, distances: &mut impl Distances, slack: f32) {
        while let Some(Reverse(entry)) = self.open.pop() {
            let edge = entry as u32;
            let here = *distances.of(graph.point_set(edge));
            if !here.cmpeq(Vec4::splat(f32::from_bits((entry >> 32) as u32))).any() {
                continue;
            }
            // A passage to a link ends where that link's reverse does.
            let mut lower = |to: u32, costs: Vec4| {
                let there = distances.of(graph.point_set(to));
                let least_gain = if slack > 0.0 { slack * graph.edge(to).gate.width() as f32 } else { 0.0 };
                if (costs + least_gain).cmplt(*there).any() {
                    self.push(to, Vec4::select(costs.cmplt(*there), costs, UNKNOWN).min_element());
                    self.lowered.push(to);
                    *there = there.min(costs);
                }
            };
            if graph.is_link(edge) {
                lower(edge ^ 1, here + map.links()[edge as usize / 2].cost as f32);
                graph.links_after(edge).for_each(|(next, length)| lower(next ^ 1, here + length));
            }
            for side in [edge, edge ^ 1].into_iter().take(if graph.is_link(edge) { 1 } else { 2 }) {
                for passage in &graph.passages[side as usize] {
                    lower(passage.to ^ 1, passage.carry(here, 0.0));
                }
            }
        }
    }
}

trait Distances {
    fn of(&mut self, point_set: usize) -> &mut Vec4;
}

impl Distances for Vec<Vec4> {
    fn of(&mut self, point_set: usize) -> &mut Vec4 {
        &mut self[point_set]
    }
}

/// One landmark's, in the table of all.
impl Distances for (&mut [[Vec4; LANDMARKS]], usize) {
    fn of(&mut self, point_set: usize) -> &mut Vec4 {
        &mut self.0[point_set][self.1]
    }
}

fn point_set_count(graph: &GateGraph) -> usize {
    (graph.edges.len() + graph.link_edges as usize) / 2
}

/// Each piece of the graph gets its own landmarks, each as far as can be from those before it.
pub fn add_landmarks(graph: &mut GateGraph, map: &CorridorMap) {
    let count = point_set_count(graph);
    let (mut table, mut spread) = (Vec::new(), Spread::default());
    lengthen(&mut table, count, [Vec4::ZERO; LANDMARKS]);
    let (mut distances, mut nearest) = (vec![UNKNOWN; count], vec![f32::INFINITY; count]);
    let mut is_done = vec![false; count];
    for first in (0..graph.edges.len() as u32).filter(|&id| graph.is_link(id) || graph.edge(id).is_gate) {
        if is_done[graph.point_set(first)] {
            continue;
        }
        let mut measure_from = |source: u32, distances: &mut Vec<Vec4>| {
            spread.lowered.clear();
            spread.lowered.push(source);
            distances[graph.point_set(source)] = Vec4::ZERO;
            spread.push(source, 0.0);
            spread.run(graph, map, distances, 0.0);
            std::mem::take(&mut spread.lowered)
        };
        let mut piece = measure_from(first, &mut distances);
        piece.retain(|&id| !std::mem::replace(&mut is_done[graph.point_set(id)], true));
        piece.iter().for_each(|&id| nearest[graph.point_set(id)] = distances[graph.point_set(id)].x);
        #[expect(clippy::needless_range_loop, reason = "it picks a column, not a row")]
        for landmark in 0..LANDMARKS {
            let remoteness = |id: &&u32| nearest[graph.point_set(**id)].to_bits();
            let source = piece.iter().max_by_key(remoteness).copied().unwrap_or(first);
            piece.iter().for_each(|&id| distances[graph.point_set(id)] = UNKNOWN);
            measure_from(source, &mut distances);
            for set in piece.iter().map(|&id| graph.point_set(id)) {
                table[set][landmark] = distances[set];
                nearest[set] = if landmark == 0 { distances[set].x } else { nearest[set].min(distances[set].x) };
            }
        }
    }
    graph.landmark_distances = table;
}

/// `fresh` are the gates and links whose points are new, and `around` all whose passages are.
pub fn repair_landmarks(graph: &mut GateGraph, map: &CorridorMap, fresh: &[u32], around: &[u32]) {
    /// Other points on a gate give other distances. That is no short cut, and must not spread over the map.
    const SLACK: f32 = 0.25;
    let (mut table, mut spread) = (std::mem::take(&mut graph.landmark_distances), Spread::default());
    lengthen(&mut table, point_set_count(graph), [UNKNOWN; LANDMARKS]);
    fresh.iter().for_each(|&id| table[graph.point_set(id)] = [UNKNOWN; LANDMARKS]);
    let mut around = around.to_vec();
    around.sort_unstable();
    around.dedup_by_key(|id| graph.point_set(*id));
    for landmark in 0..LANDMARKS {
        for &id in &around {
            let least = table[graph.point_set(id)][landmark].min_element();
            if least.is_finite() {
                spread.push(id, least);
            }
        }
        spread.run(graph, map, &mut (&mut table[..], landmark), SLACK);
        // A new piece of the graph measures from any of its gates.
        for &id in fresh {
            if !table[graph.point_set(id)][landmark].is_finite() {
                table[graph.point_set(id)][landmark] = Vec4::ZERO;
                spread.push(id, 0.0);
                spread.run(graph, map, &mut (&mut table[..], landmark), SLACK);
            }
        }
    }
    graph.landmark_distances = table;
}

/// What the landmarks know of some goals.
#[derive(Clone, Copy)]
pub struct GoalBounds {
    /// For each landmark, the least distance from it to a goal, and the most by which it is further from a gate than a goal is.
    nearest: [Vec4; LANDMARKS],
    furthest: [Vec4; LANDMARKS],
}

impl Default for GoalBounds {
    fn default() -> Self {
        Self { nearest: [Vec4::INFINITY; LANDMARKS], furthest: [Vec4::NEG_INFINITY; LANDMARKS] }
    }
}

impl GoalBounds {
    /// Notes that a goal is at these costs from the points after an edge.
    #[inline]
    pub fn add(&mut self, graph: &GateGraph, edge: u32, costs: Vec4) {
        for (landmark, &distances) in graph.landmark_distances[graph.point_set(edge)].iter().enumerate() {
            self.nearest[landmark] = self.nearest[landmark].min(distances + costs);
            self.furthest[landmark] = self.furthest[landmark].max(distances - costs);
        }
    }

    /// To be called after the last [`add`](Self::add).
    #[inline]
    pub fn finish(&mut self) {
        self.nearest = self.nearest.map(|costs| Vec4::splat(costs.min_element()));
        self.furthest = self.furthest.map(|costs| Vec4::splat(costs.max_element()));
    }

    /// A lower bound on the distance to go from each point after an edge.
    #[inline]
    pub fn at(&self, graph: &GateGraph, edge: u32, radius: f32) -> Vec4 {
        let (mut ahead, mut behind) = (Vec4::ZERO, Vec4::ZERO);
        for (landmark, &distances) in graph.landmark_distances[graph.point_set(edge)].iter().enumerate() {
            ahead = ahead.max(self.nearest[landmark] - distances);
            behind = behind.max(distances - self.furthest[landmark]);
        }
        (ahead.max(behind) - Gate::DRIFTS * radius).max(Vec4::ZERO)
    }
}
