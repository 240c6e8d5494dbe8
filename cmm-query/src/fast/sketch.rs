//! The first part of a way, from a search that need not have ended.

use super::Router;
use super::tolls::Tolls;
use crate::atlas::crosses;
use crate::budget::Budget;
use crate::gates::Network;
use crate::pulley::{step_for, trace};

/// How far a sketch looks: the steps that its search takes at a time, and the gates that it passes.
#[derive(Clone, Copy)]
pub struct Horizon {
    pub steps: u64,
    pub gates: usize,
    /// What the estimates are multiplied by. At 1.1, ways across a city are about 1% longer than at 1.
    pub haste: f32,
}

impl Router {
    /// Searches for some steps, makes the way to about the horizon's gate, and returns the estimate for the whole way.
    /// There is none if the whole way is hardly longer, or may need no gate.
    pub fn sketch(&mut self, net: Network, tolls: &Tolls, Horizon { steps, gates, haste }: Horizon) -> Option<f64> {
        /// With no more gates than these beyond the horizon, the rest is not worth another search.
        const FEW: usize = 3;
        (self.best.is_none() && self.doors_by_ends.is_empty()).then_some(())?;
        self.search.hasten(haste);
        // Where queues or walls mislead the estimates, it takes more steps to get any distance.
        let cost = loop {
            let has_ended = self.run(net, tolls, &mut Budget::of_steps(steps));
            let arrival = self.search.best.map(|arrival| (arrival.last, arrival.cost));
            let (last, cost) = arrival.or_else(|| self.search.most_promising(haste))?;
            let passages = &mut self.weights.passages(net, tolls.terrain());
            self.search.trace(passages, tolls.radius, last, &mut self.crossings)?;
            if self.crossings.len() > FEW + if arrival.is_some() { gates } else { 0 } {
                break cost;
            } else if has_ended || arrival.is_some() {
                return None;
            }
        };
        self.crossings.reverse();
        let (count, graph) = (self.crossings.len(), net.graph);
        let end = (gates.min(count - 1)..count).find(|&index| !graph.is_link(self.crossings[index].edge))?;
        let edge = graph.edge(self.crossings[end].edge);
        let portal = edge.portal(edge.gate_portal);
        let middle = net.atlas.map.locate_near(portal.half(), portal.node(net.atlas.map.axis()).point)?;
        self.crossings.truncate(end);
        let length = self.walk(net, tolls, [self.start?, middle], [true, false]);
        // The walk has explored other points in place of the two ends.
        (self.explored_goal, self.has_explored_start) = (None, false);
        length?;
        std::mem::swap(&mut self.bends, &mut self.candidate);
        Some(cost.into())
    }

    /// A way that needs no search can still cross a gate, if both its ends are beside that gate.
    pub(super) fn delay_of_candidate(&self, net: Network, tolls: &Tolls) -> f64 {
        let is_crossed = |edge: u32| {
            let (gate, mut last, mut crossings) = (net.graph.edge(edge).gate.ends, None, 0);
            trace(&self.candidate, step_for(1.0, 1.0), |point| {
                crossings += u32::from(last.replace(point).is_some_and(|last| crosses([last, point], gate).is_some()));
            });
            crossings > 0
        };
        let delays = self.reaches[0].gates.iter().map(|way| (way.edge, tolls.of(net.graph, way.edge)));
        delays
            .filter(|&(edge, delay)| delay > 0.0 && is_crossed(edge))
            .map(|entry| f64::from(entry.1))
            .fold(0.0, f64::max)
    }

    /// What the gates of the search's way add for queues.
    pub fn delay(&self, net: Network, tolls: &Tolls) -> f64 {
        let gates =
            self.crossings.iter().filter(|crossing| self.search.best.is_some() && !net.graph.is_link(crossing.edge));
        gates.map(|crossing| f64::from(tolls.of(net.graph, crossing.edge))).sum()
    }
}
