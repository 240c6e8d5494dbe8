//! A crowd, as a saved game holds it. The layout is frozen: see docs/format.md.

use cmm_map::CorridorMap;
use cmm_query::Planner;
use cmm_query::internal::SavedQuery;
use serde::{Deserialize, Serialize};

use crate::api::error::CrowdError;
use crate::api::options::CrowdOptions;
use crate::crowd::Crowd;
use crate::routing::Repairs;
use crate::snapshot::envelope::refusal;
use crate::snapshot::{self, Provenance, Tables};

/// A snapshot, with what a snapshot leaves to the host.
#[derive(Serialize, Deserialize)]
pub struct SavedCrowd {
    snapshot: Vec<u8>,
    profiles: Vec<SavedQuery>,
    /// Among the maps that loading makes: the one that the crowd's tables were made for, and those that they were
    /// repaired for. If there are none, the snapshot makes them.
    history: Vec<u64>,
}

impl SavedCrowd {
    /// Loading will make the last `exact_maps` of the maps that have led to the crowd's, with the same numbers.
    pub fn of(Crowd { world, groups, flights, .. }: &Crowd, exact_maps: usize) -> Self {
        let repairs = &world.planning.repairs;
        let has_given_numbers = world.map.patches_since(&world.given_map).is_some();
        let places = repairs.history().into_iter().map(|ago| Some(exact_maps.checked_sub(ago + 1)? as u64));
        let history = places.collect::<Option<Vec<_>>>().filter(|_| has_given_numbers).unwrap_or_default();
        Self {
            snapshot: snapshot::take(world, groups, flights, history.is_empty().then(|| repairs.store()).flatten()),
            profiles: world.planning.profiles.iter().map(SavedQuery::of).collect(),
            history,
        }
    }

    /// To be shown each of those maps in turn.
    pub fn replay(&self) -> Replay<'_> {
        Replay { saved: self, seen: 0, tables: None }
    }
}

/// Makes a saved crowd's tables as they were made.
pub struct Replay<'a> {
    saved: &'a SavedCrowd,
    seen: u64,
    tables: Option<(Planner, Repairs)>,
}

impl Replay<'_> {
    /// The next map.
    pub fn see(&mut self, map: &CorridorMap) {
        if self.saved.history.binary_search(&self.seen).is_ok() {
            match &mut self.tables {
                Some((planner, repairs)) => _ = repairs.follow(planner, map),
                None => self.tables = Some((Planner::for_crowds(map), Repairs::none(map))),
            }
        }
        self.seen += 1;
    }

    /// On the last of them.
    pub fn finish(self, map: &CorridorMap, threads: usize) -> Result<Crowd, CrowdError> {
        let mut crowd = Crowd::new(map, CrowdOptions { threads, ..CrowdOptions::default() })?;
        for profile in &self.saved.profiles {
            crowd.add_profile(profile.load(map).ok_or_else(|| refusal("a profile is malformed"))?)?;
        }
        let tables = self.tables.filter(|tables| tables.0.map().is_same(map)).map(Tables);
        crowd.restore_with(
            &self.saved.snapshot,
            Provenance { is_same_level: true, heights: &[], tables: tables.as_ref() },
        )?;
        Ok(crowd)
    }
}
