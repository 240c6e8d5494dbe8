//! Gives agents their routes, a bounded number in each step.

mod areas;
pub(crate) mod barriers;
pub(crate) mod blockade;
pub(crate) mod boxes;
mod companions;
mod congestion;
mod corners;
pub(crate) mod doors;
mod exclusion;
mod finder;
pub(crate) mod nearest;
pub(crate) mod prepared;
mod repairs;
mod requests;
mod wander;

use std::sync::Mutex;

use cmm_map::CorridorMap;
use cmm_query::{Planner, Query};

use crate::routing::blockade::Blockade;
use crate::routing::doors::Doors;
use crate::routing::prepared::PreparedMap;
use crate::store::columns::Columns;
use crate::store::control::Controls;
use crate::store::roster::Roster;
use crate::workers::Team;
pub use areas::point_in;
pub use companions::gather as gather_companions;
pub use congestion::Congestion;
use finder::Network;
pub use finder::Plan;
pub use repairs::{Repairs, StoredRepairs};
pub use requests::Requests;
pub use wander::random_place;

/// Routes that a thread takes at a time.
const SHARE: usize = 8;

/// A slot, and its route once that is found.
pub type Job = (u32, Option<Plan>);

/// What planning reads of the rest of the crowd.
#[derive(Clone, Copy)]
pub struct Scene<'a> {
    pub map: &'a CorridorMap,
    pub doors: &'a Doors,
    pub roster: &'a Roster,
    pub columns: &'a Columns,
    pub controls: &'a Controls,
}

impl<'a> Scene<'a> {
    fn with(self, congestion: &'a Congestion, profiles: &'a [Query], blockade: &'a Blockade) -> Network<'a> {
        let Self { map, doors, roster, columns, controls } = self;
        Network { map, columns, roster, congestion, profiles, doors, blockade, controls }
    }
}

pub struct Planning {
    pub planner: Planner,
    pub repairs: Repairs,
    /// Clones of it, for the other threads.
    helpers: Vec<Planner>,
    pub requests: Requests,
    pub congestion: Congestion,
    pub blockade: Blockade,
    /// As the host gave them.
    pub profiles: Vec<Query>,
    /// Kept for their memory.
    pub due: Vec<u32>,
    pub jobs: Vec<Job>,
    /// Pairs of slots, by the order of the first in `due`: one who gets a route, and one who may share it.
    pub companions: Vec<[u32; 2]>,
}

impl Planning {
    pub fn new(planner: Planner) -> Self {
        let (helpers, requests, congestion, profiles, due, jobs, companions) = Default::default();
        Self {
            repairs: Repairs::none(planner.map()),
            blockade: Blockade::default(),
            planner,
            helpers,
            requests,
            congestion,
            profiles,
            due,
            jobs,
            companions,
        }
    }

    pub fn set_map(&mut self, prepared: PreparedMap) {
        // Tables that a clone shares would have to be copied.
        self.helpers.clear();
        let map = prepared.map().clone();
        match prepared.into_planner() {
            Some(planner) => (self.planner, self.repairs) = (planner, Repairs::none(&map)),
            None if self.repairs.follow(&mut self.planner, &map) => return,
            None => {}
        }
        self.congestion.clear();
    }

    /// A plan for the second of two slots, from that of the first.
    pub fn share(&self, plan: &Plan, slots: [u32; 2], scene: Scene) -> Option<Plan> {
        companions::adapt(&self.planner, &scene.with(&self.congestion, &self.profiles, &self.blockade), plan, slots)
    }

    /// Finds the route of each job. No route depends on another, so the threads may share them in any way.
    pub fn find_routes(&mut self, jobs: &mut [Job], scene: Scene, team: Team) {
        let Self { planner, helpers, congestion, profiles, blockade, .. } = self;
        let team = Team { size: team.size.min(jobs.len() / (2 * SHARE)).max(1) };
        while helpers.len() + 1 < team.size {
            helpers.push(planner.clone());
        }
        let network = scene.with(congestion, profiles, blockade);
        let shares = Mutex::new(jobs.chunks_mut(SHARE));
        let next_share = || shares.lock().ok()?.next();
        team.for_each([planner].into_iter().chain(helpers).take(team.size), |planner| {
            for (slot, plan) in std::iter::from_fn(next_share).flatten() {
                *plan = finder::find(planner, &network, *slot);
            }
        });
    }
}
