//! One search backwards from some goals, which serves everyone who makes for them.

use cmm_map::Location;

use super::search::GateSearch;
use super::tolls::Tolls;
use super::weights::Crossing;
use super::{Router, Way, costs_of, links_near};
use crate::budget::Budget;
use crate::gates::{Network, RoomId};

struct FieldGoal {
    place: Location,
    room: RoomId,
    own_cost: f64,
}

/// The cost from every gate to the nearest of some goals.
#[derive(Default)]
pub struct GoalField {
    search: GateSearch,
    goals: Vec<FieldGoal>,
    is_complete: bool,
}

impl GoalField {
    /// Whether its search has ended.
    pub fn is_complete(&self) -> bool {
        self.is_complete
    }

    pub(crate) fn goal(&self, index: usize) -> Location {
        self.goals[index].place
    }
}

impl Router {
    /// Each goal comes with a cost of its own. `tolls` must be for a search backwards.
    pub fn begin_field(&mut self, net: Network, tolls: &Tolls, goals: &[(Location, f32)], field: &mut GoalField) {
        field.search.reset(net.graph);
        field.goals.clear();
        field.is_complete = false;
        for ((goal, own_cost), tag) in goals.iter().zip(0..) {
            self.explore_at_cost(net, tolls, 1, goal);
            let reach = &self.reaches[1];
            let ways = reach.gates.iter().map(|way| (way.edge, costs_of(way, tolls)));
            for (edge, costs) in ways.chain(links_near(net.graph, reach, goal)) {
                field.search.add_source(net.graph, tolls, edge, costs + *own_cost, tag);
            }
            field.goals.push(FieldGoal { place: *goal, room: reach.rooms[0], own_cost: (*own_cost).into() });
        }
    }

    /// `tolls` must be those with which it was begun.
    pub fn run_field(&mut self, net: Network, tolls: &Tolls, field: &mut GoalField, budget: &mut Budget) {
        budget.spent += std::mem::take(&mut self.work);
        field.is_complete =
            field.search.run(net.graph, &mut self.weights.passages(net, tolls.terrain()), tolls, budget);
    }

    /// The way to the goal of a complete field that is cheapest from a point, and what the gates make its cost.
    pub fn follow_field(
        &mut self,
        net: Network,
        tolls: &Tolls,
        field: &GoalField,
        start: &Location,
    ) -> Option<(Way, f64)> {
        self.explore_at_cost(net, tolls, 0, start);
        let ways = self.reaches[0].gates.iter().map(|way| (way.edge, costs_of(way, tolls)));
        let totals = ways
            .chain(links_near(net.graph, &self.reaches[0], start))
            .map(|(edge, costs)| (edge ^ 1, costs + field.search.costs_at(edge ^ 1)));
        let through_gates = totals
            .filter(|(_, costs)| costs.min_element().is_finite())
            .min_by_key(|(_, costs)| costs.min_element().to_bits());

        let (mut least, mut best) =
            (through_gates.map_or(f64::INFINITY, |(_, costs)| costs.min_element().into()), None);
        for (index, FieldGoal { place: goal, room, own_cost }) in field.goals.iter().enumerate() {
            let limit = least - own_cost;
            if self.reaches[0].rooms.contains(room) && start.point().distance(goal.point()) < limit {
                self.explore(net, tolls, 1, goal);
                self.candidate.clear();
                if let Some(length) = self.walk_directly(net, tolls, [start, goal], limit) {
                    (least, best) = (length + own_cost, Some(Way { goal: index, length }));
                    std::mem::swap(&mut self.bends, &mut self.candidate);
                }
            }
        }
        let way = best.or_else(|| {
            let first = through_gates.map(|(edge, costs)| Crossing { edge, point: costs.min_position() })?;
            let goal = field.search.trace(
                &mut self.weights.passages(net, tolls.terrain()),
                tolls.radius,
                first,
                &mut self.crossings,
            )? as usize;
            self.crossings.iter_mut().for_each(|crossing| crossing.edge ^= 1);
            let length = self.walk(net, tolls, [*start, field.goal(goal)], false);
            std::mem::swap(&mut self.bends, &mut self.candidate);
            Some(Way { goal, length: length? })
        })?;
        Some((way, least - field.goals[way.goal].own_cost))
    }
}
