//! The agents and what they walk on: all of a crowd but its groups, its flights and a step's memory.

use std::collections::BTreeSet;

use cmm_map::CorridorMap;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::api::agent::Event;
use crate::api::options::CrowdOptions;
use crate::routing::Planning;
use crate::routing::doors::ClosedDoors;
use crate::routing::prepared::PreparedMap;
use crate::store::columns::Columns;
use crate::store::intent::Signal;
use crate::store::roster::Roster;

pub struct World {
    /// With its cells in order, as routes need.
    pub map: CorridorMap,
    pub prepared: PreparedMap,
    pub options: CrowdOptions,
    pub random: Pcg64Mcg,
    /// In simulated seconds.
    pub clock: f64,
    pub roster: Roster,
    pub columns: Columns,
    pub planning: Planning,
    pub doors: ClosedDoors,
    /// The slots of the agents that follow another or wait at a link, and perhaps some more.
    pub watched: BTreeSet<u32>,
    pub events: Vec<Event>,
    pub signals: Vec<(u32, Signal)>,
}

impl World {
    pub fn new(prepared: PreparedMap, options: CrowdOptions) -> Self {
        let map = prepared.map().in_order().clone();
        Self {
            doors: ClosedDoors::new(&map, map.doors().iter().map(|door| door.is_open).collect()),
            map,
            prepared,
            random: Pcg64Mcg::seed_from_u64(options.seed),
            options,
            clock: 0.0,
            roster: Roster::default(),
            columns: Columns::default(),
            planning: Planning::default(),
            watched: BTreeSet::new(),
            events: Vec::new(),
            signals: Vec::new(),
        }
    }

    /// One with the same map and profiles, and no agents.
    pub fn emptied(&self) -> Self {
        let mut empty = Self::new(self.prepared.clone(), self.options.clone());
        empty.planning.profiles = self.planning.profiles.clone();
        empty
    }
}
