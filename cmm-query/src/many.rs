//! Queries with many goals, many starts, or many answers.

use cmm_map::{Location, Position};
use rayon::prelude::*;

use crate::corridor::Corridor;
use crate::ends::{End, Ends};
use crate::error::{Endpoint, QueryError};
use crate::paths::Path;
use crate::planner::Planner;
use crate::query::{Query, Route};
use crate::search::{Progress, Task};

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
        let ends = Ends::settle(self.map(), start, goal, &query)?;
        // Loops and near-repeats take up some of the ways that are followed.
        let task =
            Task { goals: &[ends.goal], rules: None, ways: 4 * count as u32 + 4, ..self.task(&query, ends.start) };
        self.start_search(&query, task);
        while found.len() < count
            && let Progress::Reached(_, label) = self.run(&mut { u64::MAX })
        {
            self.take_way(label, ends);
            let cells = self.corridor.cells(&mut self.scratch);
            if cells.windows(2).all(|pair| pair[0] != pair[1])
                && !routes.contains(&cells)
                && self.corridor.reprice(&mut self.scratch)
            {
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
        let mut answer = Err(QueryError::Unreachable);
        let ends = self.spread(
            start.into(),
            goals.into_iter().map(Into::into),
            query.into(),
            Endpoint::Goal,
            |index, corridor| {
                answer = Ok((index, corridor.clone()));
                false
            },
        )?;
        match ends[..] {
            _ if ends.contains(&Err(QueryError::NotFinite(Endpoint::Goal))) => {
                Err(QueryError::NotFinite(Endpoint::Goal))
            }
            [Err(error), ..] if ends.iter().all(Result::is_err) => Err(error),
            _ => answer,
        }
    }

    /// The corridor from each of many starts to one goal, from one search.
    pub fn corridors_to<P: Into<Position>>(
        &mut self,
        starts: impl IntoIterator<Item = P>,
        goal: impl Into<Position>,
        query: impl Into<Query>,
    ) -> Result<Vec<Result<Corridor, QueryError>>, QueryError> {
        let mut found = Vec::new();
        let query = query.into().route(Route::Optimal);
        let ends =
            self.spread(goal.into(), starts.into_iter().map(Into::into), query, Endpoint::Start, |index, corridor| {
                found.push((index, corridor.reversed()));
                true
            })?;
        let mut answers: Vec<_> = ends.into_iter().map(|end| Err(end.err().unwrap_or(QueryError::Blocked))).collect();
        found.into_iter().for_each(|(index, corridor)| answers[index] = Ok(corridor));
        Ok(answers)
    }

    /// Searches out from `hub`, and reports each of the `others` as it is reached, for as long as
    /// `report` wants more. Returns which of them were worth searching for.
    fn spread(
        &mut self,
        hub: Position,
        others: impl Iterator<Item = Position>,
        query: Query,
        their_end: Endpoint,
        mut report: impl FnMut(usize, &Corridor) -> bool,
    ) -> Result<Vec<Result<(), QueryError>>, QueryError> {
        let (query, map, backwards) = (self.adopt(query)?, self.map(), their_end == Endpoint::Start);
        let hub = End::settle(map, hub, &query, if backwards { Endpoint::Goal } else { Endpoint::Start })?;
        let settle = |other| {
            let ends = Ends::new(hub, End::settle(map, other, &query, their_end)?);
            ends.check(map, query.radius).map(|()| ends)
        };
        let all: Vec<Result<Ends, QueryError>> = others.map(settle).collect();
        let mut open: Vec<Option<(usize, Ends)>> =
            all.iter().enumerate().filter_map(|(index, ends)| Some(Some((index, *ends.as_ref().ok()?)))).collect();
        let goals: Vec<Location> = open.iter().flatten().map(|entry| entry.1.goal).collect();
        self.start_search(&query, Task { goals: &goals, backwards, ..self.task(&query, hub.place) });
        self.corridor.query = query;
        let mut left = goals.len();
        while left > 0
            && let Progress::Reached(goal, label) = self.run(&mut { u64::MAX })
        {
            let Some((index, ends)) = open[goal].take() else { continue };
            self.take_way(label, ends);
            left = if report(index, &self.corridor) { left - 1 } else { 0 };
        }
        Ok(all.into_iter().map(|ends| ends.map(drop)).collect())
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
    /// current `rayon` pool. The clones share what they learn about `radius`.
    pub fn batch<T: Sync, R: Send>(
        &mut self,
        items: &[T],
        radius: f64,
        work: impl Fn(&mut Self, &T) -> R + Sync + Send,
    ) -> Vec<R> {
        self.share_table(radius);
        let share = items.len().div_ceil(8 * rayon::current_num_threads()).max(1);
        items.par_iter().with_min_len(share).map_init(|| self.clone(), work).collect()
    }
}
