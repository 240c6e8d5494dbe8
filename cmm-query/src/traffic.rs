//! What a crowd asks of a planner: delays at gates, ways as far as a horizon, and quick casts.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location};
use glam::DVec2;

use crate::budget::Budget;
use crate::corridor::Corridor;
use crate::error::QueryError;
use crate::fast::{Delays, Horizon};
use crate::gates::RoomId;
use crate::planner::Planner;
use crate::pulley::{Bend, Pulley};
use crate::query::{Query, Route};
use crate::sampler::PointSampler;
use crate::terrain::Terrain;
use crate::trip::Answer;

/// A way, or its first part.
pub struct Sketch<'a> {
    /// For questions about the ground, while the bends are borrowed from it.
    pub planner: &'a Planner,
    /// From the start on.
    pub bends: &'a [Bend],
    /// Of the whole way, with its delays.
    pub cost: f64,
    pub is_whole: bool,
}

#[doc(hidden)]
impl Planner {
    /// One that has a gate in each bottleneck, at which to count a queue.
    pub fn for_crowds(map: &CorridorMap) -> Self {
        Self::with_gates(map, true)
    }

    /// Gates are numbered below this, and keep their numbers through edits elsewhere.
    pub fn gate_limit(&self) -> usize {
        self.index.graph.edges.len() / 2
    }

    /// The ends of a gate, if the number is one's.
    pub fn gate(&self, gate: usize) -> Option<[DVec2; 2]> {
        self.index.graph.edges.get(2 * gate).filter(|edge| edge.is_gate).map(|edge| edge.gate.ends)
    }

    /// The gate of a half's room that is nearest to a point.
    pub fn gate_near(&self, half: HalfId, point: DVec2) -> Option<usize> {
        let graph = &self.index.graph;
        let RoomId::Room(room) = graph.room_of(&self.index.atlas, half) else { return None };
        let distance = |&&edge: &&u32| {
            let [left, right] = graph.edge(edge).gate.ends;
            left.midpoint(right).distance_squared(point).to_bits()
        };
        graph.rooms[room as usize].gates().iter().min_by_key(distance).map(|&edge| edge as usize / 2)
    }

    pub fn sampler(&self) -> &PointSampler {
        self.index.atlas.sampler()
    }

    /// Whether a disc gets straight from a point of a half to another point, whatever floor that is on.
    #[inline]
    pub fn is_free(&self, (from, half): (DVec2, HalfId), to: DVec2, radius: f64) -> bool {
        match self.map().floors() {
            None => self.index.atlas.walls.is_clear(from, to, radius),
            Some(_) => self.hit((from, self.map().layer_at(half, from)), to, radius).is_none(),
        }
    }

    /// No way costs less than this for each unit of straight distance.
    pub fn least_rate(&self, query: Query) -> f64 {
        let Ok(query) = self.adopt(query.route(Route::Fast)) else { return 0.0 };
        self.index.conditions(&query, Delays::default()).least_straight_rate()
    }

    /// The mean cost of a unit of a straight line, which is infinite across excluded ground.
    pub fn rate_along(&self, (from, half): (DVec2, HalfId), to: DVec2, query: Query) -> f64 {
        let Ok(query) = self.adopt(query.route(Route::Fast)) else { return f64::INFINITY };
        let Some(terrain) = self.index.conditions(&query, Delays::default()).context.terrain else { return 1.0 };
        let bends = [from, to].map(|point| Bend { half, pulley: Pulley::point(point), link: None });
        terrain.price(&bends) / from.distance(to).max(f64::MIN_POSITIVE)
    }

    /// Where a line from allowed ground first enters ground that a query excludes: the share of it, and the
    /// direction of the border.
    /// It is on the floor of `near`.
    pub fn first_exclusion(&self, near: (DVec2, HalfId), line: [DVec2; 2], query: &Query) -> Option<(f64, DVec2)> {
        Terrain::new(&self.index.atlas, query.rules.as_deref()?).near(near).first_exclusion(line)
    }

    pub fn is_excluded(&self, near: (DVec2, HalfId), point: DVec2, query: &Query) -> bool {
        let terrain = query.rules.as_deref().map(|rules| Terrain::new(&self.index.atlas, rules));
        terrain.is_some_and(|terrain| terrain.near(near).rate_at(point).is_infinite())
    }

    /// Whether a point of a door is on the floor of `near`.
    pub fn is_door_near(&self, (from, half): (DVec2, HalfId), door: usize, point: DVec2) -> bool {
        let layer = || Some(self.map().floors()?.layer_after(self.map().layer_at(half, from), from, point));
        self.index.atlas.features.is_door_on(door, layer)
    }

    /// Whether each of the map's doors is open to a query.
    pub fn open_doors(&self, query: &Query) -> Vec<bool> {
        let rules = query.rules.clone().unwrap_or_default();
        (0..self.map().doors().len()).map(|door| rules.is_open(&self.index.atlas, door)).collect()
    }

    /// The way between two places at which the disc fits: as far as the horizon, if there is one.
    pub fn sketch(
        &mut self,
        [start, goal]: [Location; 2],
        query: Query,
        delays: Delays,
        horizon: Option<Horizon>,
    ) -> Option<Sketch<'_>> {
        let query = self.adopt(query.route(Route::Fast)).ok()?;
        self.pending = None;
        if self.is_weighted(&query) {
            let [cost, delay] = self.rough_way([start, goal], &query, delays)?;
            return Some(Sketch { planner: self, bends: &self.corridor.bends, cost: cost + delay, is_whole: true });
        }
        let (conditions, bends) = (self.index.conditions(&query, delays), &mut self.corridor.bends);
        self.trip.begin(conditions, start, [goal].into_iter());
        if let Some(cost) = horizon.and_then(|horizon| self.trip.sketch(conditions, horizon, bends)) {
            return Some(Sketch { planner: self, bends: &self.corridor.bends, cost, is_whole: false });
        }
        let Answer::Found { cost, .. } = self.trip.advance(conditions, &mut { Budget::UNLIMITED }, bends) else {
            return None;
        };
        Some(Sketch {
            planner: self,
            bends: &self.corridor.bends,
            cost: cost + self.trip.delay(conditions),
            is_whole: true,
        })
    }

    /// Goes on with the search of [`begin_delayed`](Self::begin_delayed), under the same delays, until the budget is spent.
    pub fn work_on(&mut self, delays: Delays, budget: &mut Budget) -> Result<Option<&Corridor>, QueryError> {
        Ok(self.advance(delays, budget)?.then_some(&self.corridor))
    }
}
