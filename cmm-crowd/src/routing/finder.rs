//! Finds one agent's route.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::{Delays, Horizon, Sketch, nearest_fit, scramble};
use cmm_query::{Planner, Query};
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;
use smallvec::SmallVec;

use super::areas::point_in;
use super::congestion::Congestion;
use super::corners::corner;
use super::doors::ClosedDoors;
use super::exclusion::nearest_allowed;
use super::wander::{may_reach, random_place, wander};
use crate::api::goal::{Stage, Target};
use crate::store::columns::{Body, Columns};
use crate::store::roster::{Crossing, Roster, Slot};
use crate::store::route::{Corner, Corners, Ending, KNOWN_CORNERS, origin};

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
    pub doors: &'a ClosedDoors,
}

impl Network<'_> {
    /// Of the agent with this slot and index.
    pub fn query_of(&self, slot: u32, index: usize) -> Query {
        let profile = self.roster.slots[slot as usize].profile.and_then(|own| self.profiles.get(usize::from(own.0)));
        self.doors.apply(profile.cloned().unwrap_or_default().radius(self.columns.bodies[index].radius.into()))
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
}

struct Finder<'a> {
    planner: &'a mut Planner,
    network: &'a Network<'a>,
    slot: &'a Slot,
    body: &'a Body,
    start: Location,
    radius: f64,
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
    let mut finder = Finder { planner, network, slot, body, start, radius, query };
    finder.plan().or_else(|| finder.plan_from_allowed_ground())
}

impl Finder<'_> {
    fn plan(&mut self) -> Option<Plan> {
        let (Network { map, doors, .. }, slot, radius) = (*self.network, self.slot, self.radius);
        if let Some(Stage::Reach(targets)) = slot.stage() {
            return self.choose(targets);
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
            Stage::Wander => {
                let end = wander((map, doors), &self.start, Some(HalfId(slot.target)), radius, &mut random);
                self.route_to(map.locate_near(end, map.axis().cell(end).to.point)?, end.0)
            }
            _ => None,
        })
    }

    /// One who has been pushed onto its excluded ground first walks straight off it.
    fn plan_from_allowed_ground(&mut self) -> Option<Plan> {
        let Network { map, doors, .. } = *self.network;
        self.slot.profile?;
        self.start = nearest_allowed(self.planner, doors, &self.start, self.radius, &self.query)?;
        let mut plan = self.plan()?;
        plan.corners.insert(0, Corner::new((self.start.point() - origin(map)).as_vec2(), [0.0; 2], self.body.radius));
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
            let plan = self.place_of(&targets[index as usize]).and_then(|place| self.route_to(place, index));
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
        }
    }

    fn route_to(&mut self, place: Location, target: u32) -> Option<Plan> {
        let (Network { map, columns, congestion, .. }, start) = (*self.network, self.start);
        may_reach(map, [&start, &place], self.radius).then_some(())?;
        // A search under costs is too dear to make twice.
        let is_kept_whole = self.slot.profile.is_some() || self.slot.route.setbacks >= MOST_SETBACKS;
        let horizon = (columns.len() > LARGE_CROWD && !is_kept_whole).then_some(HORIZON);
        let delays =
            Delays { at_gates: &congestion.delays, origin: Some(start.point()), is_paced: map.floors().is_some() };
        let Sketch { bends, cost, is_whole } =
            self.planner.sketch([start, place], self.query.clone(), delays, horizon)?;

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
        let corners = (first..count).map(|index| corner(map, bends, index, self.body.radius)).collect();
        Some(Plan { corners, ending, crossing, destination: map.position_of(&place), target, cost })
    }
}
