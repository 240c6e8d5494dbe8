//! Queries with many goals, many starts, or many answers.

use cmm_map::Position;
use rayon::prelude::*;

use crate::budget::Budget;
use crate::corridor::Corridor;
use crate::ends::{End, Ends, Outcome};
use crate::error::{Endpoint, QueryError};
use crate::fast::Delays;
use crate::paths::Path;
use crate::planner::Planner;
use crate::query::{Query, Route, check_radius};
use crate::search::{Progress, Task};
use crate::trip::Answer;

impl Planner {
    /// The most routes that [`alternatives`](Self::alternatives) gives.
    pub const MAX_ALTERNATIVES: usize = 64;

    /// Up to `count` corridors, shortest first, no two of which pass every obstacle on the same
    /// side. None loops back on itself. All but the first are routes of the plain map, so they
    /// take no links, and the query's costs and doors only rank them or rule them out.
    pub fn alternatives(
        &mut self,
        start: impl Into<Position>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
        count: usize,
    ) -> Result<Vec<Corridor>, QueryError> {
        let (start, goal, count) = (start.into(), goal.into(), count.min(Self::MAX_ALTERNATIVES));
        let query = self.adopt(query.into().route(Route::Optimal))?;
        let mut found = vec![self.corridor(start, goal, &query)?];
        let mut routes = vec![found[0].cells(&mut self.scratch)];
        let ends = Ends::settle(&self.index.atlas, start, goal, &query)?;
        let plain = Query { rules: None, ..query.clone() };
        let conditions = self.index.conditions(&plain, Delays::default());
        // Loops and near-repeats take up some of the ways that are followed.
        let goals = [ends.goal];
        let task = Task { ways: 4 * count as u32 + 4, ..conditions.task(ends.start, &goals, 0.0) };
        self.trip.search.begin(conditions.context, task);
        while found.len() < count
            && let Progress::Reached(_, label) = self.trip.search.run(conditions.context, &mut { Budget::UNLIMITED })
        {
            let cost = self.trip.search.way_to(&self.index.atlas, label, &mut self.corridor.bends);
            self.corridor.outcome = Outcome { cost, ..ends.outcome };
            let cells = self.corridor.cells(&mut self.scratch);
            if cells.windows(2).all(|pair| pair[0] != pair[1]) && !routes.contains(&cells) && self.corridor.reprice() {
                found.push(self.corridor.clone());
                routes.push(cells);
            }
        }
        found.truncate(count);
        found.sort_by(|a, b| a.outcome.cost.total_cmp(&b.outcome.cost));
        Ok(found)
    }

    /// The index of the goal that is cheapest to reach, and the corridor to it, from one search.
    /// Goals that cannot be reached are passed over.
    pub fn nearest<P: Into<Position>>(
        &mut self,
        start: impl Into<Position>,
        goals: impl IntoIterator<Item = P>,
        query: impl Into<Query>,
    ) -> Result<(usize, Corridor), QueryError> {
        let query = self.adopt(query.into())?;
        let all = self.settle_each(start.into(), goals.into_iter().map(Into::into), &query, Endpoint::Goal)?;
        let open =
            Vec::from_iter(all.iter().enumerate().filter_map(|(index, ends)| Some((index, *ends.as_ref().ok()?))));
        let errors = || all.iter().filter_map(|ends| ends.as_ref().err().copied());
        if let Some(error) = errors().find(|error| matches!(error, QueryError::NotFinite(_))) {
            return Err(error);
        }
        let Some((_, first)) = open.first() else { return Err(errors().next().unwrap_or(QueryError::Unreachable)) };
        self.select_table(&query);
        let conditions = self.index.conditions(&query, Delays::default());
        self.trip.begin(conditions, first.start, open.iter().map(|(_, ends)| ends.goal));
        let Answer::Found { goal, cost } =
            self.trip.advance(conditions, &mut { Budget::UNLIMITED }, &mut self.corridor.bends)
        else {
            return Err(QueryError::Unreachable);
        };
        (self.corridor.outcome, self.corridor.query) = (Outcome { cost, ..open[goal].1.outcome }, query);
        Ok((open[goal].0, self.corridor.clone()))
    }

    /// The corridor from each of many starts to one goal, from one search.
    pub fn corridors_to<P: Into<Position>>(
        &mut self,
        starts: impl IntoIterator<Item = P>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
    ) -> Result<Vec<Result<Corridor, QueryError>>, QueryError> {
        let query = self.adopt(query.into().route(Route::Optimal))?;
        let all = self.settle_each(goal.into(), starts.into_iter().map(Into::into), &query, Endpoint::Start)?;
        let mut answers = Vec::from_iter(all.iter().map(|ends| Err(ends.err().unwrap_or(QueryError::Blocked))));
        let open = Vec::from_iter(all.into_iter().enumerate().filter_map(|(index, ends)| Some((index, ends.ok()?))));
        let Some(hub) = open.first().map(|(_, ends)| ends.start) else { return Ok(answers) };
        let others = Vec::from_iter(open.iter().map(|(_, ends)| ends.goal));
        let nearest = others.iter().map(|other| other.point().distance(hub.point())).fold(f64::INFINITY, f64::min);
        self.select_table(&query);
        self.corridor.query = query.clone();
        let conditions = self.index.conditions(&query, Delays::default());
        self.trip.search.begin(conditions.context, Task { backwards: true, ..conditions.task(hub, &others, nearest) });
        let mut left = others.len();
        while left > 0
            && let Progress::Reached(other, label) =
                self.trip.search.run(conditions.context, &mut { Budget::UNLIMITED })
        {
            let (index, ends) = open[other];
            if answers[index].is_err() {
                let cost = self.trip.search.way_to(&self.index.atlas, label, &mut self.corridor.bends);
                self.corridor.outcome = Outcome {
                    cost: conditions.relax(&mut self.corridor.bends, cost, &mut { Budget::UNLIMITED }),
                    ..ends.outcome
                };
                (answers[index], left) = (Ok(self.corridor.reversed()), left - 1);
            }
        }
        Ok(answers)
    }

    /// The ends of the trip from a hub to each of some other points, which are the trips' `their_end`.
    fn settle_each(
        &self,
        hub: Position,
        others: impl Iterator<Item = Position>,
        query: &Query,
        their_end: Endpoint,
    ) -> Result<Vec<Result<Ends, QueryError>>, QueryError> {
        let own_end = if their_end == Endpoint::Start { Endpoint::Goal } else { Endpoint::Start };
        let hub = End::settle(&self.index.atlas, hub, query, own_end)?;
        let settle = |other| {
            let ends = Ends::new(hub, End::settle(&self.index.atlas, other, query, their_end)?);
            ends.check(self.map(), query.radius).map(|()| ends)
        };
        Ok(others.map(settle).collect())
    }

    /// The shortest path for each start and goal, in order, planned on the current `rayon` pool.
    pub fn paths<P: Into<Position> + Copy + Sync>(
        &mut self,
        trips: &[[P; 2]],
        query: impl Into<Query>,
    ) -> Vec<Result<Path, QueryError>> {
        let query = query.into();
        self.batch(trips, query.radius, |planner, &[start, goal]| planner.path(start, goal, &query).cloned())
    }

    /// Runs any work for each item, in order, with one clone of the planner for each thread of the
    /// current `rayon` pool. The clones share what [`Route::Optimal`] learns about `radius`.
    pub fn batch<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        radius: f64,
        work: impl Fn(&mut Self, &T) -> R + Sync + Send,
    ) -> Vec<R> {
        if check_radius(radius).is_ok() {
            self.select_table(&Query::new(radius).route(Route::Optimal));
        }
        let share = items.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        items.par_iter().with_min_len(share).map_init(|| self.clone(), work).collect()
    }
}
