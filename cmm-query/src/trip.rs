//! One query's way, from the gates and, where those cannot vouch for it, from the exact search.

use cmm_map::Location;

use crate::budget::Budget;
use crate::fast::{Delays, Horizon, Router, Tolls, Way};
use crate::gates::Network;
use crate::pulley::{Bend, Pulley};
use crate::query::Route;
use crate::search::{Context, Progress, Relaxation, Search, Task};
use crate::stations::Sampling;
use crate::terrain::Terrain;

/// What [`Route::Fast`] promises.
const FAST_BOUND: f64 = 1.07;
/// Under costs, part of that is kept for the spacing of the stations.
const WEIGHTED_BOUND: f64 = 1.04;
/// A way that only needs a few detours round dear ground is found soonest by a search that hardly looks back.
const GREEDY_WEIGHT: f64 = 1.3;
/// The two searches round their lengths differently, by less than this share.
const ROUNDING: f64 = 1e-4;

/// What a trip is planned under. It must be the same from its beginning to its end.
#[derive(Clone, Copy)]
pub struct Conditions<'a> {
    pub context: Context<'a>,
    pub route: Route,
    pub delays: Delays<'a>,
}

impl<'a> Conditions<'a> {
    pub fn tolls(&self) -> Tolls<'a> {
        let Context { net, terrain, .. } = self.context;
        Tolls::new(net.atlas, net.girth, terrain.map(|terrain| terrain.rules), self.delays)
    }

    fn is_weighted(&self) -> bool {
        self.context.terrain.is_some_and(|terrain| terrain.is_weighted())
    }

    /// The least by which a link's cost is scaled.
    fn link_factor(&self) -> f64 {
        self.context.terrain.map_or(1.0, |terrain| terrain.least_link_factor())
    }

    /// The least cost of a unit of straight distance, given that of the ground.
    fn rate_with_links(&self, of_ground: f64) -> f64 {
        let Network { atlas, graph, girth } = self.context.net;
        if graph.link_edges == 0 {
            return of_ground;
        }
        // A disc that does not fit at a link's ends takes it from further apart.
        let (span, stretch) =
            (atlas.features.shortest_link, 4.0 * (girth.needed - graph.least_link_clearance).max(0.0));
        let share = if stretch > 0.0 { span / (span + stretch) } else { 1.0 };
        of_ground.min(atlas.features.least_link_rate * self.link_factor() * share)
    }

    /// The least cost of a unit of straight distance, anywhere.
    pub fn least_straight_rate(&self) -> f64 {
        self.rate_with_links(self.context.terrain.map_or(1.0, |terrain| terrain.least_rate(None, f64::INFINITY)))
    }

    /// A search of every way, with nothing known in advance. `trip` is about the length of the shortest.
    pub fn task<'b>(&self, start: Location, goals: &'b [Location], trip: f64) -> Task<'b> {
        let least_rate = self.context.terrain.map_or(1.0, |terrain| terrain.least_rate(None, f64::INFINITY));
        let (share, ring_share) = if self.route == Route::Fast { (1.0 / 16.0, 0.25) } else { (1.0 / 48.0, 1.0 / 16.0) };
        Task {
            start,
            goals,
            weight: 1.0,
            limit: f64::INFINITY,
            ways: 1,
            backwards: false,
            least_rate,
            least_rate_with_links: self.rate_with_links(least_rate),
            sampling: Sampling { origin: start.point(), share, trip, ring_share },
            gate_bounds: None,
            is_rough: false,
            seeks_nearest: false,
        }
    }

    /// Moves the stations of a way to where it is cheapest. Returns its cost, which was `cost`.
    pub fn relax(&self, bends: &mut Vec<Bend>, cost: f64, budget: &mut Budget) -> f64 {
        let Some(terrain) = self.context.terrain else { return cost };
        let mut relaxation = Relaxation { net: self.context.net, terrain, bends, work: 0 };
        if self.route == Route::Optimal && terrain.is_weighted() {
            let length: f64 =
                relaxation.bends.windows(2).map(|pair| pair[0].pulley.centre.distance(pair[1].pulley.centre)).sum();
            relaxation.refract(length / 32.0);
        } else {
            relaxation.straighten();
        }
        budget.spent += relaxation.work;
        terrain.price(relaxation.bends)
    }
}

pub enum Answer {
    Found {
        goal: usize,
        cost: f64,
    },
    /// `is_searched` says whether the exact search has been everywhere.
    NoWay {
        is_searched: bool,
    },
    Paused,
}

/// Counts for tests and benchmarks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Statistics {
    pub trips: u64,
    /// Those of [`Route::Fast`] that the gates could not vouch for.
    pub exact_searches: u64,
    /// Those on which one of the two searches missed a way that only lengths stood in the way of.
    pub fallbacks: u64,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Stage {
    #[default]
    Gates,
    /// Nothing is in the way.
    Straight,
    /// The exact search with a large weight, which improves the way and proves nothing.
    Greedy,
    Exact,
}

#[derive(Default)]
pub struct Trip {
    pub router: Router,
    pub search: Search,
    pub statistics: Statistics,
    stage: Stage,
    is_proof_waived: bool,
    seeks_nearest: bool,
    /// The goal and the cost of the best way so far.
    best: Option<(usize, f64)>,
    /// What the gates' way walks, and the least that any can.
    length: f64,
    least_length: f64,
    /// The goals, and then the start.
    ends: Vec<Location>,
}

impl Trip {
    pub fn begin(&mut self, conditions: Conditions, start: Location, goals: impl Iterator<Item = Location>) {
        (self.is_proof_waived, self.seeks_nearest) = (false, false);
        self.ends.clear();
        self.ends.extend(goals.chain([start]));
        (self.stage, self.statistics.trips) = (Stage::Gates, self.statistics.trips + 1);
        let goals = &self.ends[..self.ends.len() - 1];
        let Context { net, terrain, .. } = conditions.context;
        let is_in_sight =
            |goal: &Location| net.atlas.is_clear([&start, goal].map(|end| (end.point(), end.half())), net.girth.solid);
        if terrain.is_none() && !conditions.delays.are_any() && matches!(goals, [goal] if is_in_sight(goal)) {
            self.stage = Stage::Straight;
            return;
        }
        self.router.begin(conditions.context.net, &conditions.tolls(), &start, goals, conditions.link_factor());
    }

    /// A way that is found is left in `bends`.
    pub fn advance(&mut self, conditions: Conditions, budget: &mut Budget, bends: &mut Vec<Bend>) -> Answer {
        let Context { net, terrain, .. } = conditions.context;
        loop {
            let has_ended = match self.stage {
                Stage::Straight => return self.go_straight(bends),
                Stage::Gates => self.search_gates(conditions, budget, bends),
                Stage::Greedy | Stage::Exact => self.search_exactly(conditions, budget, bends),
            };
            if !has_ended {
                return Answer::Paused;
            }
            // A link's end may be on the other side of a gate for a wide disc, and excluded ground may
            // leave a gap between two stations. Without those, the gates are sure.
            let fits_at_links = net.girth.needed <= net.graph.least_link_clearance;
            let is_cut_off = self.least_length.is_infinite() && fits_at_links && !conditions.is_weighted();
            let is_last = self.stage == Stage::Exact || self.stage == Stage::Greedy && self.is_proof_waived;
            match self.best {
                Some((goal, cost)) if is_last || self.is_vouched_for(conditions, cost) => {
                    return Answer::Found { goal, cost };
                }
                None if self.stage != Stage::Gates || is_cut_off => {
                    return Answer::NoWay { is_searched: self.stage != Stage::Gates };
                }
                best => self.statistics.fallbacks += u64::from(best.is_none() && terrain.is_none()),
            }
            let is_fast = conditions.route == Route::Fast && self.stage == Stage::Gates;
            self.statistics.exact_searches += u64::from(is_fast);
            self.begin_stage(
                conditions,
                if is_fast && conditions.is_weighted() { Stage::Greedy } else { Stage::Exact },
            );
        }
    }

    /// After [`begin`](Self::begin): the estimate for the whole way, if a few steps of search give its first part.
    /// That is left in `bends`. Otherwise the search can go on.
    pub fn sketch(&mut self, conditions: Conditions, horizon: Horizon, bends: &mut Vec<Bend>) -> Option<f64> {
        let (Context { net, terrain, .. }, tolls) = (conditions.context, conditions.tolls());
        (self.stage == Stage::Gates && !conditions.is_weighted()).then_some(())?;
        let estimate = self.router.sketch(net, &tolls, horizon)?;
        std::mem::swap(bends, &mut self.router.bends);
        terrain.is_none_or(|terrain| !terrain.has_barriers() || terrain.price(bends).is_finite()).then_some(estimate)
    }

    /// After [`begin`](Self::begin): a way under costs will do without the proof that none is much cheaper.
    pub fn waive_proof(&mut self) {
        self.is_proof_waived = true;
    }

    /// The same, for a search that may have to end as near to its goal as it can.
    pub fn seek_nearest_roughly(&mut self) {
        (self.is_proof_waived, self.seeks_nearest) = (true, true);
    }

    /// What queues add to the way that was found.
    pub fn delay(&self, conditions: Conditions) -> f64 {
        if self.stage == Stage::Straight { 0.0 } else { self.router.delay(conditions.context.net, &conditions.tolls()) }
    }

    /// Searches everywhere that the start leads to, for a way that ends as near as it can.
    pub fn search_everywhere(&mut self, conditions: Conditions) {
        self.begin_stage(conditions, Stage::Exact);
    }

    fn go_straight(&self, bends: &mut Vec<Bend>) -> Answer {
        let bend_at = |end: &Location| Bend { half: end.half(), pulley: Pulley::point(end.point()), link: None };
        bends.clear();
        bends.extend(self.ends.iter().rev().map(bend_at));
        Answer::Found { goal: 0, cost: self.straight_distance() }
    }

    fn start_and_goals(&self) -> (&Location, &[Location]) {
        self.ends.split_last().expect("a trip has a start")
    }

    fn straight_distance(&self) -> f64 {
        let (start, goals) = self.start_and_goals();
        goals.iter().map(|goal| goal.point().distance(start.point())).fold(f64::INFINITY, f64::min)
    }

    /// The least cost of a unit of the ground that a way of some cost can touch.
    fn least_rate(&self, conditions: Conditions, cost: f64) -> f64 {
        let (start, goals) = self.start_and_goals();
        let pair = (goals.len() == 1).then(|| [start.point(), goals[0].point()]);
        conditions.context.terrain.map_or(1.0, |terrain| terrain.least_rate(pair, cost))
    }

    /// Whether a way of some cost is known to be what the query asks for.
    fn is_vouched_for(&self, conditions: Conditions, cost: f64) -> bool {
        let least_rate = self.least_rate(conditions, cost);
        let as_the_crow_flies = conditions.rate_with_links(least_rate) * self.straight_distance();
        match conditions.route {
            Route::Fast => cost <= FAST_BOUND * as_the_crow_flies.max(least_rate * self.least_length),
            Route::Optimal => cost <= as_the_crow_flies,
        }
    }

    /// Says whether the search has ended.
    fn search_gates(&mut self, conditions: Conditions, budget: &mut Budget, bends: &mut Vec<Bend>) -> bool {
        let (Context { net, terrain, .. }, tolls) = (conditions.context, conditions.tolls());
        let way = self.router.run(net, &tolls, budget).then(|| self.router.finish(net, &tolls));
        budget.spent += std::mem::take(&mut self.router.work);
        let Some(way) = way else { return false };
        (self.best, self.length, self.least_length) = (None, self.straight_distance(), self.router.least_length());
        let Some(Way { goal, length }) = way else { return true };
        std::mem::swap(bends, &mut self.router.bends);
        let cost = terrain.map_or(length, |terrain| price(terrain, bends, length, budget));
        (self.best, self.length) = (cost.is_finite().then_some((goal, cost)), length);
        if conditions.delays.are_any() && !self.router.has_misjudged_a_link {
            // It is longer than it need be on purpose.
            self.least_length = length + terrain.map_or(0.0, |terrain| cost_of_links(terrain, bends));
        }
        true
    }

    fn begin_stage(&mut self, conditions: Conditions, stage: Stage) {
        let cost = self.best.map_or(f64::INFINITY, |best| best.1);
        let (least_rate, (&start, goals)) =
            (self.least_rate(conditions, cost), self.ends.split_last().expect("a trip has a start"));
        let least_rate_with_links = conditions.rate_with_links(least_rate);
        let mut task = Task {
            least_rate,
            least_rate_with_links,
            is_rough: self.is_proof_waived,
            seeks_nearest: self.seeks_nearest,
            ..conditions.task(start, goals, self.length)
        };
        if conditions.route == Route::Fast {
            let (bounds, goal_rooms) = self.router.goal_bounds();
            let bound = if conditions.is_weighted() { WEIGHTED_BOUND } else { FAST_BOUND };
            (task.weight, task.limit) =
                if stage == Stage::Greedy { (GREEDY_WEIGHT, cost) } else { (bound, cost / bound) };
            task.gate_bounds =
                Some((bounds, least_rate * conditions.link_factor() / self.router.stretch(), goal_rooms));
        } else {
            task.limit = cost * (1.0 + ROUNDING) + 10.0 * conditions.context.net.atlas.map.tolerance();
        }
        self.search.begin(conditions.context, task);
        self.stage = stage;
    }

    /// Says whether the search has ended.
    fn search_exactly(&mut self, conditions: Conditions, budget: &mut Budget, bends: &mut Vec<Bend>) -> bool {
        let cx = conditions.context;
        match self.search.run(cx, budget) {
            Progress::Paused => return false,
            Progress::Reached(goal, label) => self.best = Some((goal, self.search.way_to(cx.net.atlas, label, bends))),
            Progress::Exhausted => {
                let should_have_found =
                    conditions.route == Route::Optimal && cx.terrain.is_none() && self.best.is_some();
                self.statistics.fallbacks += u64::from(should_have_found);
            }
        }
        if let Some((_, cost)) = &mut self.best {
            *cost = conditions.relax(bends, *cost, budget);
        }
        true
    }
}

fn cost_of_links(terrain: Terrain, bends: &[Bend]) -> f64 {
    bends.iter().filter_map(|bend| Some(terrain.rules.cost_of_link(terrain.basis, bend.link?))).sum()
}

/// The cost of a way of which `length` is walked.
fn price(terrain: Terrain, bends: &[Bend], length: f64, budget: &mut Budget) -> f64 {
    const WORK_PER_BEND: u64 = 16;
    if terrain.is_weighted() || terrain.has_barriers() {
        budget.spent += WORK_PER_BEND * bends.len() as u64;
        return terrain.price(bends);
    }
    length + cost_of_links(terrain, bends)
}
