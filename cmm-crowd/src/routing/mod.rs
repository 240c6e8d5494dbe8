//! Gives agents their routes, a bounded amount of work in each step.

pub(crate) mod backbone;
pub(crate) mod doors;
pub(crate) mod prepared;

mod congestion;
mod finder;
mod wander;

use std::collections::VecDeque;

use cmm_map::CorridorMap;
use cmm_query::Query;
use cmm_query::internal::scramble;

use crate::api::goal::Stage;
use crate::routing::doors::ClosedDoors;
use crate::routing::prepared::PreparedMap;
use crate::store::columns::Columns;
use crate::store::roster::{Roster, Status};
use crate::workers::Team;
pub use congestion::Congestion;
pub use finder::{Job, SHYNESS, point_in};
use finder::{Network, RouteFinder};
pub use wander::Twigs;

/// Routes planned side by side. It must not depend on the number of threads, or the result would.
const BATCH: usize = 32;
/// The budget for a simulated second, in junctions searched: so much, and so much more for each agent.
const BASE_WORK: f64 = 40_000.0;
const WORK_PER_AGENT: f64 = 30.0;

#[derive(Default)]
pub struct Planning {
    pub queue: VecDeque<u32>,
    pub congestion: Congestion,
    /// As the host gave them.
    pub profiles: Vec<Query>,
    finders: Vec<RouteFinder>,
    jobs: Vec<Job>,
}

impl Planning {
    pub fn forget_map(&mut self) {
        (self.congestion, self.finders) = Default::default();
    }

    /// Queues the agent in `slot` for a route.
    pub fn request(&mut self, roster: &mut Roster, slot: u32) {
        let state = &mut roster.slots[slot as usize];
        state.is_extending = false;
        if !std::mem::replace(&mut state.queued, true) {
            self.queue.push_back(slot);
        }
    }

    /// Queues it for the next part of its route, ahead of those who have none.
    pub fn extend(&mut self, roster: &mut Roster, slot: u32) {
        let state = &mut roster.slots[slot as usize];
        if !std::mem::replace(&mut state.queued, true) {
            state.is_extending = true;
            self.queue.push_front(slot);
        }
    }

    /// Serves the queue in order, until the budget for `dt` seconds is spent. `deliver` gets each job
    /// once its slot is up to date.
    pub fn serve(
        &mut self,
        roster: &mut Roster,
        columns: &mut Columns,
        (prepared, doors): (&PreparedMap, &ClosedDoors),
        dt: f64,
        team: Team,
        mut deliver: impl FnMut(&mut Roster, &mut Columns, &Job),
    ) {
        let mut budget = ((BASE_WORK + WORK_PER_AGENT * columns.len() as f64) * dt) as u64 + 1;
        while budget > 0 && !self.queue.is_empty() {
            self.take_batch(prepared.map().in_order(), roster, columns);
            self.plan_batch(prepared, doors, team);
            for mut job in self.jobs.drain(..) {
                budget = budget.saturating_sub(job.work);
                roster.slots[job.slot as usize] = std::mem::take(&mut job.state);
                deliver(roster, columns, &job);
            }
        }
    }

    fn take_batch(&mut self, map: &CorridorMap, roster: &mut Roster, columns: &Columns) {
        for slot in self.queue.drain(..BATCH.min(self.queue.len())) {
            roster.slots[slot as usize].queued = false;
            let state = &roster.slots[slot as usize];
            // It may have been removed or stopped while it waited.
            let wants_route = !matches!(state.stage(), None | Some(Stage::Drive(_))) && state.status != Status::AtLink;
            let Some(index) = roster.index(slot).filter(|_| wants_route) else { continue };
            // More of a route starts from the attraction point, which may have run far ahead.
            let guide = *state.guide();
            let ahead = state.is_extending.then(|| map.locate_near(guide.cursor.half, guide.attraction_point(map)));
            let here = || map.locate_near(columns.walls[index].half, columns.positions[index]);
            let Some(start) = ahead.flatten().or_else(here) else { continue };
            let body = columns.bodies[index];
            let seed = scramble(u64::from(body.key) << 32 | u64::from(state.trips));
            self.jobs.push(Job {
                slot,
                index,
                start,
                radius: body.radius.into(),
                seed,
                state: Default::default(),
                start_t: None,
                work: 0,
            });
        }
        for job in &mut self.jobs {
            job.state = std::mem::take(&mut roster.slots[job.slot as usize]);
        }
    }

    fn plan_batch(&mut self, prepared: &PreparedMap, doors: &ClosedDoors, team: Team) {
        /// Fewer routes than this are not worth waking a thread for.
        const LEAST_SHARE: usize = 4;
        let share = self.jobs.len().div_ceil(team.size).max(LEAST_SHARE);
        let team = Team { size: self.jobs.len().div_ceil(share) };
        let map = prepared.map().in_order();
        while self.finders.len() < team.size {
            self.finders.push(RouteFinder::new(map));
        }
        let network = Network { map, prepared, congestion: &self.congestion, profiles: &self.profiles, doors };
        team.for_each(self.jobs.chunks_mut(share).zip(&mut self.finders), |(jobs, finder)| {
            jobs.iter_mut().for_each(|job| finder.plan(&network, job))
        });
    }
}
