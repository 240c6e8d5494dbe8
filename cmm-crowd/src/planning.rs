//! Gives agents their routes, a bounded amount of work in each step.

use std::collections::VecDeque;

use cmm_map::{CorridorMap, Location};
use cmm_query::internal::{PointSampler, Route, Router, scramble};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::columns::Columns;
use crate::guide::Aim;
use crate::roster::Roster;
use crate::workers::Team;

/// Routes planned side by side. It must not depend on the number of threads, or the result would.
const BATCH: usize = 16;
/// Work is counted in junctions searched. A route costs this much besides.
const WORK_PER_ROUTE: u64 = 20;
/// The budget for a simulated second: so much, and so much more for each agent.
const BASE_WORK: f64 = 100_000.0;
const WORK_PER_AGENT: f64 = 80.0;

/// In metres of detour. Without it, everyone takes each short cut that they can squeeze through,
/// and jams it.
const SHYNESS: f64 = 40.0;

struct Job {
    slot: u32,
    index: usize,
    start: Location,
    radius: f64,
    /// Drawn from `seed` if there is none.
    goal: Option<Location>,
    seed: u64,
    route: Route,
    /// None until a route is found.
    work: Option<u32>,
}

pub struct Planning {
    map: CorridorMap,
    pub sampler: PointSampler,
    queue: VecDeque<u32>,
    routers: Vec<Router>,
    jobs: Vec<Job>,
}

impl Planning {
    pub fn new(map: &CorridorMap) -> Self {
        Self {
            map: map.clone(),
            sampler: PointSampler::new(map),
            queue: VecDeque::new(),
            routers: Vec::new(),
            jobs: Vec::new(),
        }
    }

    /// Queues the agent in `slot` for a route, if it wants one.
    pub fn request(&mut self, roster: &mut Roster, slot: u32) {
        let state = &mut roster.slots[slot as usize];
        if (state.goal.is_some() || state.roams) && !std::mem::replace(&mut state.queued, true) {
            self.queue.push_back(slot);
        }
    }

    /// Serves the queue in order, until the budget for `dt` seconds is spent.
    pub fn serve(&mut self, roster: &mut Roster, columns: &mut Columns, dt: f64, team: Team) {
        let mut budget = ((BASE_WORK + WORK_PER_AGENT * columns.len() as f64) * dt) as u64;
        while !self.queue.is_empty() {
            self.take_batch(roster, columns);
            self.plan_batch(team);
            for job in self.jobs.drain(..) {
                budget = budget.saturating_sub(WORK_PER_ROUTE + u64::from(job.work.unwrap_or(0)));
                let goal = job.work.and(job.goal);
                if let Some(goal) = goal {
                    columns.guides[job.index].start(&job.route, goal.point(), &columns.bodies[job.index]);
                    columns.aims[job.index] = Aim::STALE;
                }
                let slot = &mut roster.slots[job.slot as usize];
                (slot.goal, slot.route) = (goal, job.route);
            }
            if budget == 0 {
                break;
            }
        }
    }

    fn take_batch(&mut self, roster: &mut Roster, columns: &Columns) {
        for slot in self.queue.drain(..BATCH.min(self.queue.len())) {
            let index = roster.index(slot);
            let state = &mut roster.slots[slot as usize];
            state.queued = false;
            // It may have been removed or stopped while it waited.
            let Some(index) = index.filter(|_| state.goal.is_some() || state.roams) else { continue };
            let Some(start) = self.map.locate_near(columns.walls[index].half, columns.positions[index]) else {
                continue;
            };
            let body = columns.bodies[index];
            state.trips = state.trips.wrapping_add(u32::from(state.goal.is_none()));
            let seed = scramble(u64::from(body.key) << 32 | u64::from(state.trips));
            let (radius, route) = (f64::from(body.radius), std::mem::take(&mut state.route));
            self.jobs.push(Job { slot, index, start, radius, goal: state.goal, seed, route, work: None });
        }
    }

    fn plan_batch(&mut self, team: Team) {
        /// Fewer routes than this are not worth waking a thread for.
        const LEAST_SHARE: usize = 4;
        let share = self.jobs.len().div_ceil(team.size).max(LEAST_SHARE);
        let team = Team { size: self.jobs.len().div_ceil(share) };
        while self.routers.len() < team.size {
            self.routers.push(Router::new(&self.map, SHYNESS));
        }
        let sampler = &self.sampler;
        team.for_each(self.jobs.chunks_mut(share).zip(&mut self.routers), |(jobs, router)| {
            for job in jobs {
                let mut random = Pcg64Mcg::seed_from_u64(job.seed);
                let goal = job
                    .goal
                    .get_or_insert_with(|| sampler.reachable_from(&job.start, job.radius, &mut || random.random()));
                job.work = router.route(&job.start, goal, job.radius, &mut job.route).ok();
            }
        });
    }
}
