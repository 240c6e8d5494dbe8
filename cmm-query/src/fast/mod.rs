//! The everyday router: a search over gates, and then a funnel with the radius.
//!
//! It knows of lengths, doors, links and dear ground. What it finds comes with a bound on every other way, so its
//! caller can tell whether that is good enough under the query's costs.

mod itinerary;
mod search;
mod sketch;
mod taut;
mod tolls;
mod walk;
mod weights;

use cmm_map::Location;
use glam::Vec4;

use crate::budget::Budget;
use crate::gates::{GateGraph, GateWay, GoalBounds, Network, Reach, RoomId};
use crate::pulley::Bend;
use itinerary::Itinerary;
use search::GateSearch;
pub use sketch::Horizon;
use taut::Tightener;
pub use tolls::{Delays, Tolls};
use weights::{Crossing, Weights};

/// The most by which the graph overstates a whole way, for crossing each gate at one of four points.
const MOST_STRETCH: f64 = 1.03;
/// The weight of the estimate in A*. The way that it finds is within this factor of the graph's best.
const WEIGHT: f64 = 1.02;

/// The way in [`Router::bends`].
#[derive(Clone, Copy)]
pub struct Way {
    pub goal: usize,
    /// What is walked. For a way that needed no search, with its delays.
    pub length: f64,
}

#[derive(Default)]
pub struct Router {
    pub bends: Vec<Bend>,
    /// What it has done besides its search, as a [`Budget`] counts it.
    pub work: u64,
    search: GateSearch,
    /// Of the start and of a goal, or of the ends of a walk between links.
    reaches: [Reach; 2],
    /// The goal that the second of those is of.
    explored_goal: Option<usize>,
    has_explored_start: bool,
    start: Option<Location>,
    goals: Vec<Location>,
    goal_rooms: Vec<RoomId>,
    doors_by_ends: Vec<u32>,
    best: Option<Way>,
    /// The search's way has a link, and is far longer than the search took it to be.
    pub has_misjudged_a_link: bool,
    /// How much the gates' points can overstate the way from the ends.
    end_errors: [f32; 2],
    weights: Weights,
    /// The gates and links of a way, and its stations, each with how many of those come before it.
    crossings: Vec<Crossing>,
    stations: Vec<(usize, Location)>,
    itinerary: Itinerary,
    tightener: Tightener,
    candidate: Vec<Bend>,
}

fn costs_of(way: &GateWay, tolls: &Tolls) -> Vec4 {
    (way.lengths + way.growths * tolls.radius).max(Vec4::ZERO)
}

/// The links that start in the rooms round a point, each with the straight distance to it.
fn links_near<'a>(graph: &'a GateGraph, reach: &'a Reach, from: &'a Location) -> impl Iterator<Item = (u32, Vec4)> {
    let rooms = reach.rooms.iter().filter(|_| graph.link_edges > 0);
    rooms.filter_map(|room| graph.links_from.get(room)).flatten().filter_map(|&link| {
        Some((link, Vec4::splat(graph.link_starts[link as usize]?.0.point().distance(from.point()) as f32)))
    })
}

/// The most by which a way from a point is made longer, for crossing its first gate at one of four points.
fn end_error(graph: &GateGraph, reach: &Reach) -> f32 {
    let error = |way: &GateWay| {
        let half_spacing = graph.edge(way.edge).gate.width() as f32 / 6.0;
        let distance = way.lengths.min_element();
        (distance * distance + half_spacing * half_spacing).sqrt() - distance
    };
    reach.gates.iter().map(error).fold(0.0, f32::max)
}

impl Router {
    /// Spares the first search the making of its table.
    pub fn make_room(&mut self, graph: &GateGraph) {
        self.search.reset(graph);
    }

    /// To be told of the rooms that an edit has changed.
    pub fn forget(&mut self, rooms: &[u32]) {
        self.weights.forget(rooms);
    }

    /// To be called when an edit has changed the areas.
    pub fn forget_weights(&mut self) {
        self.weights = Weights::default();
    }

    /// `least_rate` is the least by which the query scales the cost of a link.
    pub fn begin(&mut self, net: Network, tolls: &Tolls, start: &Location, goals: &[Location], least_rate: f64) {
        let graph = net.graph;
        (self.start, self.best, self.end_errors) = (Some(*start), None, [0.0; 2]);
        self.has_misjudged_a_link = false;
        self.goals.clear();
        self.goals.extend(goals);
        self.goal_rooms.clear();
        self.find_doors_by_ends(net, tolls);
        let doors = std::mem::take(&mut self.doors_by_ends);
        let tolls = &tolls.opening(&doors);
        self.search.reset(graph);
        self.end_errors[0] = self.explore_at_cost(net, tolls, 0, start);
        for (index, goal) in goals.iter().enumerate() {
            self.end_errors[1] = self.end_errors[1].max(self.explore_at_cost(net, tolls, 1, goal));
            let reach = &self.reaches[1];
            self.goal_rooms.extend(&reach.rooms);
            for way in &reach.gates {
                self.search.add_exit(graph, way.edge ^ 1, costs_of(way, tolls), index as u32);
            }
            for (link, costs) in links_near(graph, reach, goal) {
                self.search.add_exit(graph, link ^ 1, costs, index as u32);
            }
            if self.best.is_none_or(|best| start.point().distance(goal.point()) < best.length) {
                let shortest = self.best.map_or(f64::INFINITY, |best| best.length);
                self.candidate.clear();
                if let Some(length) = self.walk_directly(net, tolls, [start, goal], shortest) {
                    self.best = Some(Way { goal: index, length: length + self.delay_of_candidate(net, tolls) });
                    std::mem::swap(&mut self.bends, &mut self.candidate);
                }
            }
        }
        (self.explored_goal, self.has_explored_start) = (goals.len().checked_sub(1), true);
        self.search.aim(
            (least_rate * WEIGHT) as f32,
            ((self.direct_length() * MOST_STRETCH + self.end_error()) * WEIGHT) as f32,
        );
        for (way, tag) in self.reaches[0].gates.iter().zip(0..) {
            self.search.add_source(graph, tolls, way.edge, costs_of(way, tolls), tag);
        }
        for (link, costs) in links_near(graph, &self.reaches[0], start) {
            self.search.add_source(graph, tolls, link, costs, 0);
        }
        self.doors_by_ends = doors;
    }

    /// Searches on until the budget is spent, and says whether the search has ended.
    pub fn run(&mut self, net: Network, tolls: &Tolls, budget: &mut Budget) -> bool {
        let passages = &mut self.weights.passages(net, tolls.terrain());
        self.search.run(net.graph, passages, &tolls.opening(&self.doors_by_ends), budget)
    }

    /// After a search: no way is shorter than this, with the costs of its links.
    pub fn least_length(&self) -> f64 {
        let through_gates = self.search.best.map_or(f64::INFINITY, |best| best.cost.into());
        ((through_gates / WEIGHT - self.end_error()) / self.stretch()).min(self.direct_length())
    }

    /// The factor by which the graph may overstate the ways that the search has looked at.
    pub fn stretch(&self) -> f64 {
        (1.0 + f64::from(self.search.roughness)).min(MOST_STRETCH)
    }

    fn end_error(&self) -> f64 {
        (self.end_errors[0] + self.end_errors[1]).into()
    }

    /// The length of the best way that was found without the search.
    fn direct_length(&self) -> f64 {
        self.best.map_or(f64::INFINITY, |best| best.length)
    }

    /// The landmarks' bounds for a single goal, and the rooms round it.
    pub fn goal_bounds(&self) -> (&GoalBounds, &[RoomId]) {
        (&self.search.bounds, &self.goal_rooms)
    }

    /// Makes the way of a search that has ended.
    pub fn finish(&mut self, net: Network, tolls: &Tolls) -> Option<Way> {
        let Some(arrival) = self.search.best else { return self.best };
        let doors = std::mem::take(&mut self.doors_by_ends);
        let tolls = &tolls.opening(&doors);
        let goal = arrival.tag as usize;
        let traced = self.search.trace(
            &mut self.weights.passages(net, tolls.terrain()),
            tolls.radius,
            arrival.last,
            &mut self.crossings,
        );
        self.crossings.reverse();
        let ends = traced.and(self.start).map(|start| [start, self.goals[goal]]);
        let length = ends
            .and_then(|ends| self.walk(net, tolls, ends, [self.has_explored_start, self.explored_goal == Some(goal)]));
        // The graph's cost has the links and the delays, which the length has not.
        let extra: f64 = self.crossings.iter().map(|crossing| f64::from(tolls.of(net.graph, crossing.edge))).sum();
        self.doors_by_ends = doors;
        // Within a room, the search takes a link's end to be as near as it is in a straight line. It may be behind a wall,
        // or on another floor.
        let expected = f64::from(arrival.cost) * MOST_STRETCH + self.end_error();
        self.has_misjudged_a_link = self.crossings.iter().any(|crossing| net.graph.is_link(crossing.edge))
            && length.is_none_or(|length| length + extra > expected);
        match length.filter(|length| length + extra < self.direct_length()) {
            Some(length) => {
                std::mem::swap(&mut self.bends, &mut self.candidate);
                Some(Way { goal, length })
            }
            None => self.best,
        }
    }

    fn find_doors_by_ends(&mut self, Network { atlas, graph, .. }: Network, tolls: &Tolls) {
        self.doors_by_ends.clear();
        for end in self.start.iter().chain(&self.goals) {
            let bounds = || {
                self.reaches[0].begin(graph, atlas, end);
                self.reaches[0].bounds(atlas, end)
            };
            tolls.closed_doors_in(bounds, |door| self.doors_by_ends.push(door));
        }
    }

    fn explore(&mut self, net: Network, tolls: &Tolls, end: usize, from: &Location) {
        self.reaches[end].explore(net.graph, net.atlas, from, tolls.needed, |door| tolls.is_closed(door));
        self.work += self.reaches[end].work() as u64;
    }

    /// The same, with the costs of the ground. Returns the most by which its first gate overstates a way.
    fn explore_at_cost(&mut self, net: Network, tolls: &Tolls, end: usize, from: &Location) -> f32 {
        self.explore(net, tolls, end, from);
        let (error, mut passages) =
            (end_error(net.graph, &self.reaches[end]), self.weights.passages(net, tolls.terrain()));
        if passages.are_weighed() {
            self.search.roughness = self.search.roughness.max(passages.weigh(from, &mut self.reaches[end].gates));
            self.work += passages.work;
        }
        error
    }
}
