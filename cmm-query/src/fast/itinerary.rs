//! A route as the portals that it passes, and how one is put together from its two ends.

use std::ops::Range;

use super::weights::Crossing;
use crate::gates::{GateGraph, Portal, Reach};

#[derive(Clone)]
pub enum Stretch {
    Twig(Portal),
    /// Some portals of an edge.
    Core(u32, Range<u32>),
}

#[derive(Default)]
pub struct Itinerary {
    pub stretches: Vec<Stretch>,
    edges: Vec<u32>,
}

impl Itinerary {
    /// From one point to another, by way of some gates. The first is that of the start's visit, and
    /// the last is that of the goal's.
    pub fn through_gates(&mut self, graph: &GateGraph, [start, goal]: [(&Reach, u32); 2], gates: &[Crossing]) {
        let first_portal = self.begin_with(start);
        for pair in gates.windows(2) {
            graph.append_edges_between(pair[0].edge, pair[1].edge, &mut self.edges);
            self.edges.push(pair[1].edge);
        }
        self.edges.extend(goal.0.visits_to(goal.1).skip(1).map(|visit| visit.edge ^ 1));
        let last_visit = goal.0.visits_to(goal.1).last();
        self.finish(graph, [start.0, goal.0], [first_portal, last_visit.map_or(0, |visit| visit.first_portal)]);
    }

    /// Along a visit of the start's, whose edge the goal joins. Says whether the goal is ahead on it.
    pub fn along_visit(&mut self, graph: &GateGraph, start: (&Reach, u32), goal: &Reach) -> bool {
        let visit = start.0.visits[start.1 as usize];
        let is_ahead = |portals_left: u32| visit.first_portal + portals_left < graph.edge(visit.edge).portal_count();
        let Some(joint) = goal.joints().find(|joint| joint.edge == visit.edge ^ 1 && is_ahead(joint.first_portal))
        else {
            return false;
        };
        let first_portal = self.begin_with(start);
        self.finish(graph, [start.0, goal], [first_portal, joint.first_portal]);
        true
    }

    /// Between two points of one cell, or of one tree of twigs.
    pub fn within_tree(&mut self, [start, goal]: [&Reach; 2]) {
        let shared = start.climb.iter().rev().zip(goal.climb.iter().rev()).take_while(|(a, b)| a == b).count();
        let [up, down] = [start, goal].map(|end| &end.climb[..end.climb.len() - shared]);
        self.stretches.clear();
        self.stretches.extend(up.iter().copied().chain(down.iter().rev().map(|it| it.reversed())).map(Stretch::Twig));
    }

    /// Whether a door that `is_closed` picks bars it.
    pub fn is_shut(&self, graph: &GateGraph, is_closed: impl Fn(u32) -> bool) -> bool {
        self.stretches.iter().any(|stretch| match stretch {
            Stretch::Twig(_) => false,
            Stretch::Core(edge, portals) => graph.edge(*edge).is_shut(portals.start..portals.end - 1, &is_closed),
        })
    }

    pub fn reverse(&mut self, graph: &GateGraph) {
        self.stretches.reverse();
        for stretch in &mut self.stretches {
            *stretch = match stretch {
                Stretch::Twig(portal) => Stretch::Twig(portal.reversed()),
                Stretch::Core(edge, portals) => {
                    let count = graph.edge(*edge).portal_count();
                    Stretch::Core(*edge ^ 1, count - portals.end..count - portals.start)
                }
            };
        }
    }

    /// Lists the edges up to a visit's, and returns where the first is joined.
    fn begin_with(&mut self, (reach, visit): (&Reach, u32)) -> u32 {
        self.edges.clear();
        self.edges.extend(reach.visits_to(visit).map(|visit| visit.edge));
        self.edges.reverse();
        reach.visits_to(visit).last().map_or(0, |visit| visit.first_portal)
    }

    /// `skipped` are the portals of the first edge before the start, and of the last after the goal.
    fn finish(&mut self, graph: &GateGraph, [start, goal]: [&Reach; 2], skipped: [u32; 2]) {
        self.stretches.clear();
        self.stretches.extend(start.climb.iter().copied().map(Stretch::Twig));
        for (index, &edge) in self.edges.iter().enumerate() {
            let first = if index == 0 { skipped[0] } else { 0 };
            let end = graph.edge(edge).portal_count() - if index + 1 == self.edges.len() { skipped[1] } else { 0 };
            self.stretches.push(Stretch::Core(edge, first..end));
        }
        self.stretches.extend(goal.climb.iter().rev().map(|portal| Stretch::Twig(portal.reversed())));
    }
}

impl Stretch {
    #[inline]
    pub fn portals<'a>(&self, graph: &'a GateGraph) -> impl DoubleEndedIterator<Item = Portal> + use<'a> {
        let (twig, edge, range) = match self {
            Self::Twig(portal) => (Some(*portal), 0, 0..0),
            Self::Core(edge, range) => (None, *edge, range.clone()),
        };
        twig.into_iter().chain(range.map(move |index| graph.edge(edge).portal(index)))
    }

    #[inline]
    pub fn portal_count(&self) -> usize {
        match self {
            Self::Twig(_) => 1,
            Self::Core(_, portals) => portals.len(),
        }
    }
}
