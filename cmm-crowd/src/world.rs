//! The agents and what they walk on: all of a crowd but its groups, its flights and a step's memory.

use std::collections::BTreeSet;

use cmm_map::CorridorMap;
use cmm_query::Planner;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::api::agent::Event;
use crate::api::options::CrowdOptions;
use crate::routing::doors::ClosedDoors;
use crate::routing::{Planning, Repairs, StoredRepairs};
use crate::store::columns::Columns;
use crate::store::focus::Focus;
use crate::store::neighbours::NeighbourGrid;
use crate::store::roster::Roster;

pub struct World {
    pub map: CorridorMap,
    /// As the host gave it. After a restore, `map` may number its cells otherwise.
    pub given_map: CorridorMap,
    pub options: CrowdOptions,
    pub random: Pcg64Mcg,
    /// In simulated seconds.
    pub clock: f64,
    pub roster: Roster,
    pub columns: Columns,
    pub grid: NeighbourGrid,
    pub focus: Focus,
    pub planning: Planning,
    pub doors: ClosedDoors,
    /// The slots of the agents that follow another or wait at a link, and perhaps some more.
    pub watched: BTreeSet<u32>,
    pub events: Vec<Event>,
}

impl World {
    pub fn new(planner: Planner, options: CrowdOptions) -> Self {
        let map = planner.map().clone();
        Self {
            doors: ClosedDoors::new(&map, map.doors().iter().map(|door| door.is_open).collect()),
            given_map: map.clone(),
            map,
            random: Pcg64Mcg::seed_from_u64(options.seed),
            options,
            clock: 0.0,
            roster: Roster::default(),
            columns: Columns::default(),
            grid: NeighbourGrid::default(),
            focus: Focus::default(),
            planning: Planning::new(planner),
            watched: BTreeSet::new(),
            events: Vec::new(),
        }
    }

    /// One with the same map and profiles, and no agents. Its tables are fresh, or have had these repairs.
    pub fn emptied(&self, repairs: Option<&StoredRepairs>) -> Option<Self> {
        let in_order = self.given_map.in_order();
        let (planner, repairs) = match repairs {
            Some(repairs) => repairs.replay(in_order)?,
            None if in_order.is_same(&self.map) => (self.planning.planner.clone(), Repairs::none(in_order)),
            None => (Planner::for_crowds(in_order), Repairs::none(in_order)),
        };
        let mut empty = Self { given_map: self.given_map.clone(), ..Self::new(planner, self.options.clone()) };
        (empty.planning.profiles, empty.planning.repairs) = (self.planning.profiles.clone(), repairs);
        Some(empty)
    }
}
