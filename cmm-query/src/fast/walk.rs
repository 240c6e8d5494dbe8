//! From the gates that a way crosses to its bends.

use cmm_map::Location;

use super::tolls::Tolls;
use super::weights::Crossing;
use super::{Router, costs_of};
use crate::ends::link_end;
use crate::gates::{Network, Reach};
use crate::pulley::{Bend, Pulley};

impl Router {
    /// Makes the candidate the way through the crossings, and returns the length that is walked.
    /// The reaches may be those of the start and of the goal already.
    pub(super) fn walk(
        &mut self,
        net: Network,
        tolls: &Tolls,
        [start, goal]: [Location; 2],
        [knows_start, knows_goal]: [bool; 2],
    ) -> Option<f64> {
        self.list_stations(net, tolls, [&start, &goal]);
        let (crossings, mut is_known) =
            (std::mem::take(&mut self.crossings), [knows_start, knows_goal && self.stations.len() == 1]);
        let (mut from, mut passed, mut length) = (start, 0, Some(0.0));
        self.candidate.clear();
        for index in 0..self.stations.len() {
            let (count, to) = self.stations[index];
            let ends = [&from, &to].map(|end| (end.point(), end.half()));
            self.candidate.pop();
            let leg = if count == passed && net.atlas.is_clear(ends, net.girth.solid) {
                self.candidate.extend(ends.map(|(point, half)| Bend {
                    half,
                    pulley: Pulley::point(point),
                    link: None,
                }));
                is_known = [false; 2];
                Some(from.point().distance(to.point()))
            } else {
                let known = std::mem::replace(&mut is_known, [true, false]);
                let leg = self.walk_through(net, tolls, [from, to], &crossings[passed..count], known);
                self.reaches.swap(0, 1);
                leg
            };
            (from, passed, length) = (to, count, length.zip(leg).map(|(length, leg)| length + leg));
            if length.is_none() {
                break;
            }
        }
        self.crossings = crossings;
        length
    }

    /// The last is the goal. Those at which the disc does not fit are left out.
    fn list_stations(&mut self, net: Network, tolls: &Tolls, [start, goal]: [&Location; 2]) {
        let (stations, count, mut passages) =
            (&mut self.stations, self.crossings.len(), self.weights.passages(net, tolls.terrain()));
        let reversed = |crossing: Crossing| Crossing { edge: crossing.edge ^ 1, ..crossing };
        stations.clear();
        if let Some((&first, &last)) =
            self.crossings.first().zip(self.crossings.last()).filter(|_| passages.are_weighed())
        {
            passages.stations_from(start, first, |place| stations.push((0, place)));
            for (pair, before) in self.crossings.windows(2).zip(1..) {
                passages.stations_between(reversed(pair[0]), pair[1], |place| stations.push((before, place)));
            }
            let in_last_room = stations.len();
            passages.stations_from(goal, reversed(last), |place| stations.push((count, place)));
            stations[in_last_room..].reverse();
            stations.retain(|(_, place)| place.clearance() >= net.girth.needed);
        }
        stations.push((count, *goal));
    }

    fn pull(&mut self, net: Network, ends: [&Location; 2]) -> Option<f64> {
        let length = self.tightener.pull((net.atlas, net.graph), &self.itinerary, ends, net.girth, &mut self.candidate);
        self.work += self.tightener.work() as u64;
        length
    }

    /// Appends to the candidate the best way between the two reaches that needs no search, if one is shorter than `limit`.
    pub(super) fn walk_directly(
        &mut self,
        net: Network,
        tolls: &Tolls,
        ends: [&Location; 2],
        limit: f64,
    ) -> Option<f64> {
        let (first, mut best) = (self.candidate.len(), None);
        let mut consider = |this: &mut Self| {
            let end = this.candidate.len();
            match this.pull(net, ends).filter(|&length| length < best.unwrap_or(limit)) {
                Some(length) => (best, _) = (Some(length), this.candidate.drain(first..end)),
                None => this.candidate.truncate(end),
            }
        };
        let [from, to] = ends.map(|end| end.half().cell());
        let tree = net.atlas.trees.of_cell(from);
        if from == to || !self.reaches[0].climb.is_empty() && tree == net.atlas.trees.of_cell(to) {
            self.itinerary.within_tree(self.reaches.each_ref());
            consider(self);
            return best;
        }
        let mut has_found = false;
        for (own, other) in [(0, 1), (1, 0)] {
            for visit in 0..self.reaches[own].visits.len() as u32 {
                if self.itinerary.along_visit(net.graph, (&self.reaches[own], visit), &self.reaches[other]) {
                    if own == 1 {
                        self.itinerary.reverse(net.graph);
                    }
                    if !self.itinerary.is_shut(net.graph, |door| tolls.is_closed(door)) {
                        consider(self);
                    }
                    has_found = true;
                }
            }
            if has_found {
                break;
            }
        }
        best
    }

    /// Appends the way through some gates and links. `is_known` says of each end whether its reach is at hand.
    fn walk_through(
        &mut self,
        net: Network,
        tolls: &Tolls,
        ends: [Location; 2],
        crossings: &[Crossing],
        is_known: [bool; 2],
    ) -> Option<f64> {
        let (mut from, mut length, mut arrived_by) = (ends[0], 0.0, None);
        let mut links = crossings.iter().map(|crossing| crossing.edge).filter(|&edge| net.graph.is_link(edge));
        for gates in crossings.split(|crossing| net.graph.is_link(crossing.edge)) {
            let (link, first) = (links.next(), self.candidate.len());
            let to = link.map_or(Some(ends[1]), |link| link_end(&net.atlas.map, link, net.girth))?;
            if arrived_by.is_some() || !is_known[0] {
                self.explore(net, tolls, 0, &from);
            }
            if arrived_by.is_some() || link.is_some() || !is_known[1] {
                self.explore(net, tolls, 1, &to);
            }
            length += self.walk_between(net, tolls, [&from, &to], gates)?;
            self.candidate[first].link = arrived_by;
            if let Some(link) = link {
                (from, arrived_by) = (link_end(&net.atlas.map, link ^ 1, net.girth)?, Some(link / 2));
            }
        }
        Some(length)
    }

    fn walk_between(&mut self, net: Network, tolls: &Tolls, ends: [&Location; 2], gates: &[Crossing]) -> Option<f64> {
        let (Some(first), Some(last)) = (gates.first(), gates.last()) else {
            return self.walk_directly(net, tolls, ends, f64::INFINITY);
        };
        let visit_of = |reach: &Reach, edge: u32| {
            let ways = reach.gates.iter().filter(|way| way.edge == edge);
            ways.min_by_key(|way| costs_of(way, tolls).min_element().to_bits()).map(|way| way.visit)
        };
        let [start, goal] = &self.reaches;
        self.itinerary.through_gates(
            net.graph,
            [(start, visit_of(start, first.edge)?), (goal, visit_of(goal, last.edge ^ 1)?)],
            gates,
        );
        self.pull(net, ends)
    }
}
