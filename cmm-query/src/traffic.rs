//! What a crowd asks of a planner: delays at gates, searches within a budget of work, and one search for many agents.

use cmm_map::Position;
use glam::DVec2;

use crate::budget::Budget;
use crate::corridor::Corridor;
use crate::ends::{End, Ends, Outcome};
use crate::error::{Endpoint, QueryError};
use crate::fast::{Delays, GoalField};
use crate::planner::Planner;
use crate::query::Query;

#[doc(hidden)]
impl Planner {
    /// Gates are numbered below this, and keep their numbers through edits elsewhere.
    pub fn gate_limit(&self) -> usize {
        self.index.graph.edges.len() / 2
    }

    /// The ends of a gate, if the number is one's.
    pub fn gate(&self, gate: usize) -> Option<[DVec2; 2]> {
        self.index.graph.edges.get(2 * gate).filter(|edge| edge.is_gate).map(|edge| edge.gate.ends)
    }

    /// Goes on with the search of [`begin_delayed`](Self::begin_delayed), under the same delays, until the budget is spent.
    pub fn work_on(&mut self, delays: Delays, budget: &mut Budget) -> Result<Option<&Corridor>, QueryError> {
        Ok(self.advance(delays, budget)?.then_some(&self.corridor))
    }

    /// Starts one search backwards from some goals, each of which has a cost of its own.
    pub fn begin_field(
        &mut self,
        goals: &[(Position, f32)],
        query: &Query,
        delays: Delays,
        field: &mut GoalField,
    ) -> Result<(), QueryError> {
        let query = self.adopt(query.clone())?;
        let settle = |&(goal, cost): &(Position, f32)| {
            End::settle(&self.index.atlas, goal, &query, Endpoint::Goal).map(|end| (end.place, cost))
        };
        let goals = goals.iter().map(settle).collect::<Result<Vec<_>, _>>()?;
        let conditions = self.index.conditions(&query, delays);
        self.pending = None;
        self.trip.router.begin_field(conditions.context.net, &conditions.tolls(true), &goals, field);
        Ok(())
    }

    /// Goes on with a field until it is complete or the budget is spent. The query and the delays must be its own.
    pub fn work_on_field(
        &mut self,
        field: &mut GoalField,
        query: &Query,
        delays: Delays,
        budget: &mut Budget,
    ) -> Result<(), QueryError> {
        let query = self.adopt(query.clone())?;
        let conditions = self.index.conditions(&query, delays);
        self.trip.router.run_field(conditions.context.net, &conditions.tolls(true), field, budget);
        Ok(())
    }

    /// The goal of a complete field that is cheapest from a point, and the corridor to it. There is none if the
    /// field knows of no way, or if that way costs more than it seemed to. Only a search of its own can then tell.
    pub fn follow_field(
        &mut self,
        field: &GoalField,
        start: Position,
        query: &Query,
    ) -> Result<Option<(usize, &Corridor)>, QueryError> {
        let query = self.adopt(query.clone())?;
        let start = End::settle(&self.index.atlas, start, &query, Endpoint::Start)?;
        let conditions = self.index.conditions(&query, Delays::default());
        self.pending = None;
        let Some((goal, cost)) = self.trip.follow_field(conditions, field, &start.place, &mut self.corridor.bends)
        else {
            return Ok(None);
        };
        let ends = Ends::new(start, End::exactly(field.goal(goal)));
        (self.corridor.outcome, self.corridor.query) = (Outcome { cost, ..ends.outcome }, query);
        Ok(Some((goal, &self.corridor)))
    }
}
