//! Ways under costs for a crowd, which needs many, and no proof that they are the cheapest.
//!
//! A search under costs that meets a barrier floods all the ground before that, with every area's stations. So the way is
//! first found through the doors, then round excluded ground, and only then, leg by leg, round dear ground.

use std::sync::Arc;

use cmm_map::{Location, Position};
use glam::DVec2;

use crate::atlas::crosses;
use crate::budget::Budget;
use crate::ends::Ends;
use crate::error::QueryError;
use crate::fast::Delays;
use crate::paths::Path;
use crate::planner::Planner;
use crate::pulley::Bend;
use crate::query::Query;
use crate::rules::Rules;
use crate::terrain::Terrain;
use crate::trip::Answer;

/// A way that costs at most so many times what it would without dear ground is kept. A leg of it is not searched again
/// below the first, and the whole of it below the second.
const GOOD_ENOUGH: [f64; 2] = [1.01, 1.25];

#[doc(hidden)]
impl Planner {
    fn terrain<'a>(&'a self, query: &'a Query) -> Option<Terrain<'a>> {
        self.index.conditions(query, Delays::default()).context.terrain
    }

    pub(crate) fn is_weighted(&self, query: &Query) -> bool {
        self.terrain(query).is_some_and(|terrain| terrain.is_weighted())
    }

    /// A query without influence, and with only some of its costs of areas.
    fn keeping(&self, query: &Query, keeps: impl Fn(f64) -> bool) -> Query {
        let rules = self.terrain(query).map(|terrain| {
            let is_of_areas = |tag: u32| terrain.features().area_tags.binary_search(&tag).is_ok();
            let mut rules = Rules { influence: None, ..terrain.rules.clone() };
            rules.costs.retain(|&(tag, cost)| keeps(cost) || !is_of_areas(tag.0.index));
            Arc::new(rules)
        });
        let mut query = query.clone();
        query.rules = rules;
        query
    }

    /// One that reaches the same places as a query, and is far quicker to search with.
    pub fn barriers_of(&self, query: &Query) -> Query {
        self.keeping(query, f64::is_infinite)
    }

    fn price(&self, bends: &[Bend], query: &Query) -> f64 {
        self.terrain(query).map_or(f64::INFINITY, |terrain| terrain.price(bends))
    }

    /// One search. The way is left in the corridor's bends, and this gives its cost and its delay.
    fn unproved_way(&mut self, [start, goal]: [Location; 2], query: &Query, delays: Delays) -> Option<[f64; 2]> {
        let conditions = self.index.conditions(query, delays);
        self.trip.begin(conditions, start, [goal].into_iter());
        self.trip.waive_proof();
        match self.trip.advance(conditions, &mut { Budget::UNLIMITED }, &mut self.corridor.bends) {
            Answer::Found { cost, .. } => Some([cost, self.trip.delay(conditions)]),
            _ => None,
        }
    }

    /// The same, for a query without costs of areas. A goal that doors shut in is found out from its own side.
    fn way_through_doors(&mut self, [start, goal]: [Location; 2], query: &Query, delays: Delays) -> Option<[f64; 2]> {
        const STEPS_ROUND_A_YARD: u64 = 400;
        let conditions = self.index.conditions(query, Delays::default());
        let has_doors = conditions.context.terrain.is_some_and(|terrain| terrain.has_barriers());
        if has_doors && self.map().links().iter().all(|link| !link.is_one_way) {
            self.trip.begin(conditions, goal, [start].into_iter());
            let answer =
                self.trip.advance(conditions, &mut Budget::of_steps(STEPS_ROUND_A_YARD), &mut self.corridor.bends);
            (!matches!(answer, Answer::NoWay { .. })).then_some(())?;
        }
        self.unproved_way([start, goal], query, delays)
    }

    /// The same, for a weighted query.
    pub(crate) fn rough_way(&mut self, ends: [Location; 2], query: &Query, delays: Delays) -> Option<[f64; 2]> {
        let terrain = self.terrain(query)?;
        let has_cheap_ground = terrain.least_rate(None, f64::INFINITY) < 1.0;
        if !terrain.has_barriers() {
            return self.unproved_way(ends, query, delays);
        }
        terrain.near((ends[1].point(), ends[1].half())).rate_at(ends[1].point()).is_finite().then_some(())?;
        let barriers = self.barriers_of(query);
        let [mut least, mut delay] = self.way_through_doors(ends, &self.keeping(query, |_| false), delays)?;
        if !self.price(&self.corridor.bends, &barriers).is_finite() {
            [least, delay] = self.unproved_way(ends, &barriers, delays)?;
        }
        if !has_cheap_ground {
            let bends = self.by_legs(self.corridor.bends.clone(), [query, &barriers]);
            let cost = self.price(&bends, query);
            if cost <= GOOD_ENOUGH[1] * least {
                self.corridor.bends = bends;
                return Some([cost, delay]);
            }
        }
        self.unproved_way(ends, query, delays)
    }

    /// Finds each stretch between two bends in the open again, if it crosses dear ground.
    fn by_legs(&mut self, bends: Vec<Bend>, [query, barriers]: [&Query; 2]) -> Vec<Bend> {
        let (mut way, mut first) = (vec![bends[0]], 0);
        for last in (1..bends.len()).filter(|&index| bends[index].pulley.radius == 0.0) {
            let leg = &bends[std::mem::replace(&mut first, last)..=last];
            let is_dear =
                bends[last].link.is_none() && self.price(leg, query) > GOOD_ENOUGH[0] * self.price(leg, barriers);
            let [start, end] = [leg[0], bends[last]].map(|end| self.map().locate_near(end.half, end.pulley.centre));
            let ends = start.zip(end).filter(|_| is_dear);
            let found = ends.and_then(|(start, end)| self.unproved_way([start, end], query, Delays::default()));
            way.extend_from_slice(if found.is_some() { &self.corridor.bends[1..] } else { &leg[1..] });
        }
        way
    }

    /// As [`path`](Self::path) with [`Route::Fast`](crate::Route::Fast), but unproved under costs.
    pub fn rough_path(&mut self, start: Position, goal: Position, query: Query) -> Result<&Path, QueryError> {
        let query = self.adopt(query)?;
        if !self.is_weighted(&query) {
            return self.path(start, goal, query);
        }
        let ends = Ends::settle(&self.index.atlas, start, goal, &query)?;
        self.pending = None;
        let [cost, _] =
            self.rough_way([ends.start, ends.goal], &query, Delays::default()).ok_or(QueryError::Blocked)?;
        (self.corridor.query, self.corridor.outcome) = (query, ends.outcome);
        self.corridor.outcome.cost = cost;
        Ok(self.shortest_path())
    }

    /// About where a [partial](Query::partial) path would end.
    pub fn rough_partial_end(&mut self, [start, goal]: [Position; 2], query: &Query) -> Option<Position> {
        self.begin(start, goal, query.clone().partial()).ok()?;
        self.trip.seek_nearest_roughly();
        self.advance(Delays::default(), &mut { Budget::UNLIMITED }).ok()?;
        self.shortest_path().positions().last()
    }

    /// If doors alone cut a goal off: the place before the first closed one on the way that would lead there.
    pub fn before_closed_door(&mut self, ends: [Location; 2], query: &Query) -> Option<Position> {
        let closed = self.keeping(&self.adopt(query.clone()).ok()?, |_| false);
        self.pending = None;
        self.way_through_doors(ends, &closed, Delays::default()).is_none().then_some(())?;
        let [start, goal] = ends.map(|end| self.map().position_of(&end));
        let (map, is_open) = (self.map().clone(), self.open_doors(&closed));
        let opened = map
            .doors()
            .iter()
            .filter_map(|door| map.door(&door.name))
            .fold(closed, |query, door| query.door(door, true));
        let points = Vec::from_iter(self.path(start, goal, opened).ok()?.positions());
        points.windows(2).find_map(|pair| {
            let line = [*pair[0], *pair[1]];
            let shut = map.doors().iter().zip(&is_open).filter(|entry| !entry.1);
            let crossings = shut.filter_map(|(door, _)| Some((crosses(line, door.ends)?, door.ends)));
            let (_, [a, b]) = crossings.min_by(|one, other| one.0.total_cmp(&other.0))?;
            let across: DVec2 = (b - a).normalize().perp();
            let back = across * across.dot(line[0] - a).signum() * 1.05 * query.radius;
            Some(Position::new(a.midpoint(b) + back, pair[0].height()))
        })
    }
}
