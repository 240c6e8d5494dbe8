//! Finds one agent's route.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::{Delays, Horizon, Sketch, nearest_fit, scramble};
use cmm_query::{Planner, Query};
use glam::DVec2;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use smallvec::SmallVec;

use super::areas::point_in;
use super::blockade::{Blockade, Passer};
use super::congestion::Congestion;
use super::corners::{corner, length_of};
use super::doors::Doors;
use super::exclusion::nearest_allowed;
use super::nearest;
use super::wander::{may_reach, random_place, wander};
use crate::api::goal::{Stage, Target};
use crate::store::columns::{Body, Columns};
use crate::store::control::Controls;
use crate::store::roster::{Crossing, Roster, Slot};
use crate::store::route::{Corner, Corners, Ending, KNOWN_CORNERS, Shortfall, origin};

/// In a larger crowd, a search looks only so far ahead, and trusts the planner's estimate for the rest.
const LARGE_CROWD: usize = 30_000;
const HORIZON: Horizon = Horizon { steps: 16, gates: 8, haste: 1.1 };
/// After so many parts of a route that have brought it no nearer, an agent learns the whole of it.
const MOST_SETBACKS: u8 = 3;
/// This share of agents keeps to the nearest exit, unless another saves them more than so many seconds.
const STEADFAST: (f32, f64) = (0.6, 240.0);
/// So many of a roamer's places are only likely to be reachable, and so many are tried in all.
const ROAMING_TRIES: [usize; 2] = [4, 12];

/// What a search reads besides the planner.
#[derive(Clone, Copy)]
pub struct Network<'a> {
    pub map: &'a CorridorMap,
    pub columns: &'a Columns,
    pub roster: &'a Roster,
    pub congestion: &'a Congestion,
    pub profiles: &'a [Query],
    pub doors: &'a Doors,
    pub blockade: &'a Blockade,
    pub controls: &'a Controls,
}

impl Network<'_> {
    /// Of the agent with this slot and index.
    pub fn query_of(&self, slot: u32, index: usize) -> Query {
        let query = self.doors.query_of(self.profiles, self.roster.slots[slot as usize].profile);
        query.radius(self.columns.bodies[index].radius.into())
    }

    pub fn passer(&self, index: usize) -> Passer {
        let body = &self.columns.bodies[index];
        Passer::new(self.controls, body.slot, body.radius.into())
    }
}

/// A route, as it is handed to an agent.
pub struct Plan {
    pub corners: Corners,
    pub ending: Ending,
    pub crossing: Option<Crossing>,
    pub destination: Position,
    pub target: u32,
    pub cost: f64,
    /// As in a [`Route`](crate::store::route::Route).
    pub beyond: f32,
    pub path_start: [u32; 2],
    pub shortfall: Option<Shortfall>,
}

struct Finder<'a> {
    planner: &'a mut Planner,
    network: &'a Network<'a>,
    slot: &'a Slot,
    body: &'a Body,
    start: Location,
    radius: f64,
    passer: Passer,
    query: Query,
}

pub fn find(planner: &mut Planner, network: &Network, slot: u32) -> Option<Plan> {
    let (index, columns) = (network.roster.index(slot)?, network.columns);
    let query = network.query_of(slot, index);
    let (slot, body) = (&network.roster.slots[slot as usize], &columns.bodies[index]);
    let start = network.map.locate_near(columns.walls[index].half, columns.positions[index])?;
    let radius = body.radius.into();
    // Sliding along a wall can leave a body a hair inside it.
    let start = match start.clearance() < network.map.clearance_needed(radius) {
        true => nearest_fit(network.map, network.map.position_of(&start), radius, 2.0 * radius, None)?,
        false => start,
    };
    let mut finder = Finder { planner, network, slot, body, start, radius, passer: network.passer(index), query };
    finder.plan_from_allowed_ground().unwrap_or_else(|| finder.plan())
}

impl Finder<'_> {
    fn plan(&mut self) -> Option<Plan> {
        let (Network { map, doors, .. }, slot, radius) = (*self.network, self.slot, self.radius);
        if let Some(Stage::Reach(targets)) = slot.stage() {
            return self.choose(targets).or_else(|| self.come_near_one_of(targets));
        }
        let known = (slot.has_destination || slot.stage().is_none()).then(|| slot.goal());
        let kept = known.and_then(|point| nearest_fit(map, point, radius, 4.0 * radius + 2.0, None));
        let mut random =
            Pcg64Mcg::seed_from_u64(scramble(u64::from(self.body.key) << 32 | u64::from(slot.itinerary.trips)));
        kept.and_then(|place| self.route_to(place, slot.target)).or_else(|| match slot.stage()? {
            Stage::Roam => (0..ROAMING_TRIES[1]).find_map(|tries| {
                let place = random_place(self.planner, &self.start, radius, tries >= ROAMING_TRIES[0], &mut random);
                self.route_to(place, 0)
            }),
            Stage::Follow(_) => self.come_near(known?, 0),
            Stage::Wander => {
                let end = wander(
                    (self.planner, doors.of(slot.profile)),
                    &self.start,
                    Some(HalfId(slot.target)),
                    radius,
                    &mut random,
                );
                self.route_to(map.locate_near(end, map.axis().cell(end).to.point)?, end.0)
            }
            _ => None,
        })
    }

    /// One who is on its excluded ground first walks straight off it. For any other, there is no answer.
    fn plan_from_allowed_ground(&mut self) -> Option<Option<Plan>> {
        let doors = self.network.doors.of(Some(self.slot.profile?));
        self.start = nearest_allowed(self.planner, doors, &self.start, self.radius, &self.query)?;
        Some(self.plan().map(|plan| self.by_way_of(self.start.point(), plan)))
    }

    fn plain_corner(&self, point: DVec2) -> Corner {
        Corner::new((point - origin(self.network.map)).as_vec2(), [0.0; 2], self.body.radius)
    }

    fn by_way_of(&self, point: DVec2, mut plan: Plan) -> Plan {
        plan.corners.insert(0, self.plain_corner(point));
        plan.path_start[1] += 1;
        plan
    }

    fn come_near_one_of(&mut self, targets: &[Target]) -> Option<Plan> {
        let plans = targets.iter().zip(0..).filter_map(|(target, index)| match target {
            Target::Near(point) => self.come_near(*point, index).map(|plan| (plan.destination.distance(**point), plan)),
            _ => None,
        });
        plans.min_by(|a, b| a.0.total_cmp(&b.0)).map(|entry| entry.1)
    }

    /// The way to the nearest place that can be reached, to a point that cannot.
    fn come_near(&mut self, point: Position, target: u32) -> Option<Plan> {
        let (Network { map, blockade, .. }, radius) = (*self.network, self.radius);
        let mut goal = nearest::within_walls(self.planner, point, &self.start, radius)?;
        let mut plan = self.route_to(goal, target);
        if plan.is_some() && map.links().is_empty() {
            return plan.map(|plan| Plan { shortfall: Some(Shortfall::CutOff), ..plan });
        }
        let query = blockade.obstruct(self.query.clone(), map, self.passer);
        let (start, wanted) = (self.clear_of_posts(self.start), nearest_fit(map, point, radius, f64::INFINITY, None)?);
        let reached = nearest::reached(self.planner, [&start, &wanted], &query, radius)?;
        // A link may have led to ground that is nearer.
        let beyond_links = nearest::within_walls(self.planner, point, &reached, radius)?;
        if beyond_links.point().distance(*point) < goal.point().distance(*point) {
            (goal, plan) = (beyond_links, self.route_to(beyond_links, target));
        }
        match plan {
            Some(plan) => Some(Plan { shortfall: Some(Shortfall::CutOff), ..plan }),
            // A click on excluded ground is as good as one on an obstacle.
            None if self.planner.is_excluded((goal.point(), goal.half()), goal.point(), &self.query) => {
                let doors = self.network.doors.of(self.slot.profile);
                let shore = nearest_allowed(self.planner, doors, &goal, radius, &self.query);
                let plan =
                    shore.and_then(|shore| self.route_to(shore, target)).or_else(|| self.route_to(reached, target));
                plan.map(|plan| Plan { shortfall: Some(Shortfall::CutOff), ..plan })
            }
            None => self.route_to(reached, target).map(|plan| Plan { shortfall: Some(Shortfall::Barred), ..plan }),
        }
    }

    /// Along the host's points, from the first that it has not passed.
    fn trace(&mut self, points: &[Position], target: u32) -> Option<Plan> {
        let (map, passed) = (self.network.map, self.slot.points_passed().min(points.len().checked_sub(1)? as u32));
        let rest = &points[passed as usize..];
        let next = nearest_fit(map, rest[0], self.radius, self.radius, None)?;
        let mut plan = self.route_to(next, target)?;
        if plan.ending != Ending::Goal {
            return Some(Plan { path_start: [passed, u32::MAX / 2], ..plan });
        }
        plan.path_start = [passed, plan.corners.len() as u32];
        plan.corners.extend(rest[..rest.len() - 1].iter().map(|point| self.plain_corner(**point)));
        plan.cost += rest.windows(2).map(|pair| pair[0].distance(*pair[1])).sum::<f64>();
        plan.destination = map.position_of(&nearest_fit(map, rest[rest.len() - 1], self.radius, self.radius, None)?);
        Some(plan)
    }

    /// The way to the target that is quickest to reach.
    fn choose(&mut self, targets: &[Target]) -> Option<Plan> {
        let (from, own) = (self.start.point(), self.slot.has_destination.then_some(self.slot.target));
        let rate = if targets.len() > 1 { self.planner.least_rate(self.query.clone()) } else { 0.0 };
        let is_steadfast = f32::from((self.body.key >> 12) as u8) < STEADFAST.0 * 256.0;
        let extra_of = |index: u32, distance: f64| {
            let queue = self.network.congestion.queue_at(targets[index as usize].mark(), own == Some(index), distance);
            match own {
                Some(own) if is_steadfast && own == index => queue - STEADFAST.1 * f64::from(self.body.speed),
                None if is_steadfast => 0.0,
                _ => queue,
            }
        };
        let bounds_of = |(target, index): (&Target, u32)| {
            let distance = target.distance_from(from);
            let extra = extra_of(index, distance);
            (distance * rate + extra, extra, index)
        };
        let mut candidates = SmallVec::<[_; 16]>::from_iter(targets.iter().zip(0..).map(bounds_of));
        candidates.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.2.cmp(&b.2)));
        let (mut best, mut least) = (None, f64::INFINITY);
        for (bound, extra, index) in candidates {
            if bound >= least {
                break;
            }
            let plan = match &targets[index as usize] {
                Target::Path(points) => self.trace(points, index),
                target => self.place_of(target).and_then(|place| self.route_to(place, index)),
            };
            if let Some(plan) = plan.filter(|plan| plan.cost + extra < least) {
                (least, best) = (plan.cost + extra, Some(plan));
            }
        }
        best
    }

    fn place_of(&self, target: &Target) -> Option<Location> {
        let map = self.network.map;
        match target {
            Target::Point(point) => map.locate(*point).filter(|at| at.clearance() >= map.clearance_needed(self.radius)),
            Target::Area(ring, height) => point_in(map, (ring, *height), self.start.point(), self.radius),
            Target::Near(point) => nearest_fit(map, *point, self.radius, f64::INFINITY, None),
            Target::Path(_) => None,
        }
    }

    fn clear_of_posts(&self, place: Location) -> Location {
        let Network { map, blockade, .. } = *self.network;
        let moved = map.position_at(place.half(), blockade.clear_of(map.position_of(&place), self.passer));
        nearest_fit(map, moved, self.radius, self.radius, None).unwrap_or(place)
    }

    fn route_to(&mut self, place: Location, target: u32) -> Option<Plan> {
        let Network { map, blockade, .. } = *self.network;
        may_reach(map, [&self.start, &place], self.radius).then_some(())?;
        let (plan, is_obstructed) = self.search([self.start, place], self.query.clone(), false)?;
        if !is_obstructed {
            return Some(Plan { target, ..plan });
        }
        let ends @ [start, goal] = [self.start, place].map(|end| self.clear_of_posts(end));
        let (mut plan, _) = self.search(ends, blockade.obstruct(self.query.clone(), map, self.passer), true)?;
        if plan.ending == Ending::Goal && goal.point() != place.point() {
            plan.corners.push(self.plain_corner(goal.point()));
        }
        let plan = Plan { target, destination: map.position_of(&place), ..plan };
        Some(if start.point() == self.start.point() { plan } else { self.by_way_of(start.point(), plan) })
    }

    /// Also says whether the way runs into held agents.
    fn search(&mut self, ends @ [start, goal]: [Location; 2], query: Query, is_dear: bool) -> Option<(Plan, bool)> {
        let Network { map, columns, congestion, blockade, .. } = *self.network;
        // A search under costs is too dear to make twice.
        let is_kept_whole = is_dear || self.slot.profile.is_some() || self.slot.route.setbacks >= MOST_SETBACKS;
        let is_short = columns.len() > LARGE_CROWD && !is_kept_whole;
        let at_gates = if congestion.sways(self.body.slot) { &congestion.delays[..] } else { &[] };
        let delays = Delays { at_gates, origin: Some(start.point()), is_paced: map.floors().is_some() };
        let Sketch { planner, bends, cost, is_whole } =
            self.planner.sketch(ends, query, delays, is_short.then_some(HORIZON))?;

        let (mut count, mut ending) = match bends.iter().position(|bend| bend.link.is_some()) {
            Some(far_end) => (far_end, Ending::Link),
            None if is_whole => (bends.len() - 1, Ending::Goal),
            None => (bends.len(), Ending::Horizon),
        };
        // The start is no corner, unless a link starts there too.
        let first = usize::from(ending == Ending::Goal || count > 1).min(count);
        if count - first > KNOWN_CORNERS && !is_kept_whole {
            (count, ending) = (first + KNOWN_CORNERS, Ending::Horizon);
        }
        let crossing = bends.get(count).filter(|_| ending == Ending::Link).and_then(|bend| {
            Some(Crossing { link: bend.link?, far_end: map.position_at(bend.half, bend.pulley.centre), across_at: 0.0 })
        });
        let beyond = match ending {
            Ending::Goal => 0.0,
            _ if is_whole => length_of(&bends[count.max(1) - 1..]),
            _ => (cost - length_of(&bends[..count])).max(0.0),
        };
        let plan = Plan {
            corners: (first..count).map(|index| corner(planner, &self.query, bends, index, self.body.radius)).collect(),
            ending,
            crossing,
            destination: map.position_of(&goal),
            target: 0,
            cost,
            beyond: beyond as f32,
            path_start: [0; 2],
            shortfall: None,
        };
        Some((plan, !blockade.is_empty() && blockade.stops(map, bends, self.passer, goal.point())))
    }
}
