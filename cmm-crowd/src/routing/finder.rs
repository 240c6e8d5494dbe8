//! Finds one agent's route.

use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::{Route, Router, Traffic, check_way, nearest_fit};
use cmm_query::{Planner, Query};
use glam::DVec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::Congestion;
use crate::api::goal::{Stage, Target, distance_outside, nearest_on_edge};
use crate::routing::doors::ClosedDoors;
use crate::routing::prepared::PreparedMap;
use crate::store::roster::{KNOWN_RUNS, Onward, Slot};

/// A route costs this much work besides the junctions that it searches.
const WORK_PER_ROUTE: u64 = 20;
/// What a search under costs, doors or links counts as.
const WORK_WITH_RULES: u64 = 300;
/// In metres of detour. Without it, everyone takes each short cut that they can squeeze through,
/// and jams it.
pub const SHYNESS: f64 = 10.0;

/// An agent aims for a point of an area that is up to this share of its distance from the nearest,
/// and up to this many metres.
const SCATTER: f64 = 0.5;
const MOST_SCATTER: f64 = 15.0;

pub struct Job {
    pub slot: u32,
    pub index: usize,
    pub start: Location,
    pub radius: f64,
    pub seed: u64,
    /// Borrowed from the roster for the time.
    pub state: Slot,
    /// Where the slot's route is entered, if one was found.
    pub start_t: Option<f64>,
    pub work: u64,
}

pub struct Network<'a> {
    pub map: &'a CorridorMap,
    pub prepared: &'a PreparedMap,
    pub congestion: &'a Congestion,
    pub profiles: &'a [Query],
    pub doors: &'a ClosedDoors,
}

pub struct RouteFinder {
    router: Router,
    /// Made when some agent first needs more than the axis.
    planner: Option<Planner>,
    candidate: Route,
}

/// A point of an area at which a disc fits, near to `from`.
pub fn point_in(
    map: &CorridorMap,
    (ring, height): (&[DVec2], Option<f64>),
    from: DVec2,
    radius: f64,
) -> Option<Location> {
    const SIDE: u32 = 12;
    let fits = |point: DVec2| {
        nearest_fit(map, Position::new(point, height), radius, 2.0 * radius, None)
            .filter(|place| distance_outside(ring, place.point()) == 0.0)
    };
    let nearer = |a: &DVec2, b: &DVec2| a.distance_squared(from).total_cmp(&b.distance_squared(from));
    let on_edge =
        ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| nearest_on_edge([a, b], from)).min_by(nearer)?;
    let [min, max] = ring.iter().fold([on_edge; 2], |[min, max], &at| [min.min(at), max.max(at)]);
    let just_inside = if distance_outside(ring, from) == 0.0 {
        from
    } else {
        on_edge + (on_edge - from).normalize_or_zero() * radius
    };
    let lattice = (0..SIDE * SIDE).map(|index| {
        min + (max - min) * (DVec2::new((index % SIDE).into(), (index / SIDE).into()) + 0.5) / f64::from(SIDE)
    });
    let first_choices = [just_inside, on_edge.move_towards(min.midpoint(max), 2.0 * radius)];
    first_choices
        .into_iter()
        .find_map(fits)
        .or_else(|| lattice.filter_map(fits).min_by(|a, b| nearer(&a.point(), &b.point())))
}

impl RouteFinder {
    pub fn new(map: &CorridorMap) -> Self {
        Self { router: Router::new(map, SHYNESS), planner: None, candidate: Route::default() }
    }

    pub fn plan(&mut self, network: &Network, job: &mut Job) {
        const ROAMING_TRIES: usize = 8;
        let (map, goal, radius) = (network.map, job.state.goal.clone(), job.radius);
        let mut random = Pcg64Mcg::seed_from_u64(job.seed);
        let mut least = f64::INFINITY;
        let (old_destination, old_target) = (job.state.destination(), job.state.target);
        let kept = old_destination.and_then(|point| nearest_fit(map, point, radius, 4.0 * radius + 2.0, None));
        job.work = WORK_PER_ROUTE;
        match &goal.stages[job.state.stage as usize] {
            Stage::Reach(targets) => {
                // A choice needs true costs.
                job.state.is_near |= targets.len() > 1;
                for (target, index) in targets.iter().zip(0..) {
                    let place = match target {
                        Target::Point(point) => map.locate(*point),
                        Target::Area(ring, height) => {
                            // If everyone made for its nearest point, a wide exit would be a narrow one.
                            let corner = |random: &mut Pcg64Mcg| ring[random.random_range(0..ring.len())];
                            let anywhere = corner(&mut random).lerp(corner(&mut random), random.random());
                            let stray = (SCATTER * distance_outside(ring, job.start.point())).min(MOST_SCATTER)
                                * f64::from(job.state.variation);
                            point_in(map, (ring, *height), job.start.point(), radius).map(|place| {
                                point_in(map, (ring, *height), place.point().move_towards(anywhere, stray), radius)
                                    .filter(|other| check_way(map, &place, other, radius).is_ok())
                                    .unwrap_or(place)
                            })
                        }
                    };
                    let Some(place) = place else { continue };
                    let is_own = old_destination.is_some() && index == old_target;
                    let queue =
                        network.congestion.queue_at(target.mark(), is_own, job.start.point().distance(place.point()));
                    if self.try_for(network, job, place, queue, &mut least) {
                        job.state.target = index;
                    }
                }
            }
            Stage::Roam => {
                let start = job.start;
                let fresh = (0..ROAMING_TRIES)
                    .map(|_| network.prepared.sampler().reachable_from(&start, radius, &mut || random.random()));
                kept.into_iter().chain(fresh).any(|place| self.try_for(network, job, place, 0.0, &mut least));
            }
            Stage::Wander if kept.is_some_and(|place| self.try_for(network, job, place, 0.0, &mut least)) => {}
            Stage::Wander => {
                let end = job.state.runs.last().map(|run| (run.last, f64::from(job.state.end_t)));
                let goal =
                    network.prepared.twigs().wander(network, &job.start, end, radius, &mut random, &mut self.candidate);
                job.start_t = Some(job.state.take_route(
                    &self.candidate,
                    usize::MAX,
                    map.position_at(self.candidate.runs[self.candidate.runs.len() - 1].last, goal),
                ));
                (job.state.has_destination, job.state.onward) = (true, None);
            }
            Stage::Follow(_) => drop(kept.map(|place| self.try_for(network, job, place, 0.0, &mut least))),
            Stage::Drive(_) => {}
        }
    }

    /// Makes the way to a place the job's route, if it costs less than `least` with `extra` added.
    fn try_for(&mut self, network: &Network, job: &mut Job, place: Location, extra: f64, least: &mut f64) -> bool {
        let (mut legs, mut goes_on) = (Vec::new(), false);
        let is_plain = job.state.profile.is_none() && network.map.links().is_empty();
        let signposts = Some(network.prepared.signposts())
            .filter(|_| !job.state.is_near && !network.doors.are_any() && network.map.floors().is_none());
        let traffic = Traffic { delays: &network.congestion.delays, signposts };
        let on_axis =
            is_plain.then(|| self.router.route_through(&job.start, &place, job.radius, traffic, &mut self.candidate));
        let cost = match on_axis {
            Some(Err(_)) => return false,
            Some(Ok(found)) if !network.doors.cut(&self.candidate.runs) => {
                (job.work, goes_on) = (job.work + u64::from(found.work), found.stops_short);
                found.cost
            }
            _ => {
                job.work += WORK_WITH_RULES;
                let profile = job.state.profile.and_then(|profile| network.profiles.get(usize::from(profile.0)));
                let query = network.doors.apply(profile.cloned().unwrap_or_default().radius(job.radius));
                let planner = self.planner.get_or_insert_with(|| network.prepared.planner().clone());
                let Ok(cost) = planner.legs(
                    network.map.position_of(&job.start),
                    network.map.position_of(&place),
                    query,
                    &mut legs,
                ) else {
                    return false;
                };
                cost
            }
        };
        if cost + extra >= *least {
            return false;
        }
        legs.reverse();
        let (first, state) = (legs.pop(), &mut job.state);
        job.start_t = Some(match &first {
            Some(leg) => state.take_route(&leg.route, usize::MAX, leg.goal),
            None => state.take_route(&self.candidate, KNOWN_RUNS, network.map.position_of(&place)),
        });
        let link = first.and_then(|leg| leg.link);
        state.onward =
            (link.is_some() || !legs.is_empty()).then(|| Box::new(Onward { link, legs, ..Onward::default() }));
        (state.has_destination, state.is_near, state.ending.is_far) = (true, !goes_on, state.ending.is_far || goes_on);
        *least = cost + extra;
        true
    }
}
