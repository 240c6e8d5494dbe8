//! The agents and what they walk on: all of a crowd but its groups, its flights and a step's memory.

use std::collections::{BTreeMap, BTreeSet};

use cmm_map::CorridorMap;
use cmm_query::Planner;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::api::agent::Event;
use crate::api::options::CrowdOptions;
use crate::routing::barriers::{Barriers, Ground};
use crate::routing::doors::Doors;
use crate::routing::{Planning, Repairs, StoredRepairs};
use crate::store::columns::Columns;
use crate::store::control::{Controls, Spot};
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
    pub doors: Doors,
    pub controls: Controls,
    /// A held agent has come, gone or changed since the planning's blockade was made.
    pub is_blockade_stale: bool,
    /// By the slots of the one who stands and of its chaser.
    pub spots: BTreeMap<[u32; 2], Spot>,
    /// How many may be on each link with a tag.
    pub link_capacities: BTreeMap<String, u32>,
    /// The slots of the agents that follow another or wait at a link, and perhaps some more.
    pub watched: BTreeSet<u32>,
    pub events: Vec<Event>,
}

impl World {
    pub fn new(planner: Planner, options: CrowdOptions) -> Self {
        let map = planner.map().clone();
        Self {
            doors: Doors::new(&planner, map.doors().iter().map(|door| door.is_open).collect(), &[]),
            controls: Controls::new(),
            is_blockade_stale: false,
            spots: BTreeMap::new(),
            link_capacities: BTreeMap::new(),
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

    pub fn ground(&self) -> Ground<'_> {
        Ground { planner: &self.planning.planner, doors: &self.doors, profiles: &self.planning.profiles }
    }

    pub fn barriers_of(&self, slot: u32) -> Barriers<'_> {
        let index = self.roster.indices[slot as usize] as usize;
        self.ground().barriers_of(
            self.roster.slots[slot as usize].profile,
            (self.columns.positions[index], self.columns.walls[index].half),
        )
    }

    /// To be called when the doors or the profiles have changed.
    pub fn reset_doors(&mut self, is_open: Vec<bool>) {
        self.doors = Doors::new(&self.planning.planner, is_open, &self.planning.profiles);
    }

    /// One with the same map and profiles, and no agents. Its tables are fresh, or have had these repairs.
    pub fn emptied(&self, repairs: Option<&StoredRepairs>) -> Option<Self> {
        let in_order = self.given_map.in_order();
        let is_fresh = !self.map.is_patched() && in_order.is_same(&self.map);
        Some(self.emptied_with(match repairs {
            Some(repairs) => repairs.replay(in_order)?,
            None if is_fresh => (self.planning.planner.clone(), Repairs::none(in_order)),
            None => (Planner::for_crowds(in_order), Repairs::none(in_order)),
        }))
    }

    /// The same, with given tables.
    pub fn emptied_with(&self, (planner, repairs): (Planner, Repairs)) -> Self {
        let mut empty = Self { given_map: self.given_map.clone(), ..Self::new(planner, self.options.clone()) };
        (empty.planning.profiles, empty.planning.repairs) = (self.planning.profiles.clone(), repairs);
        empty
    }
}
