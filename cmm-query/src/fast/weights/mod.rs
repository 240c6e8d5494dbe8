//! The passages of rooms that hold dear ground, under one query's costs.
//!
//! A room is weighed when a search first comes to it, and kept for later searches with the same costs.
//! Any other passage keeps its length, which is a lower bound on its cost.

mod roadmap;

use cmm_map::internal::lengthen;
use cmm_map::{Location, Tag};

use crate::gates::{GateWay, Network, Passage};
use crate::rules::{Obstructions, Rules};
use crate::terrain::Terrain;
pub use roadmap::Crossing;
use roadmap::{ROUGHNESS, Roadmap};

/// So many sets of costs keep their rooms.
const MOST_TABLES: usize = 8;

#[derive(Default)]
struct Table {
    costs: Vec<(Tag, f64)>,
    obstructions: Option<Obstructions>,
    /// For each room, once it has been looked at.
    rooms: Vec<Option<Option<Box<Roadmap>>>>,
}

#[derive(Default)]
pub struct Weights {
    /// The most recently used comes first.
    tables: Vec<Table>,
}

/// The passages of a graph, for one search.
pub struct Passages<'a> {
    net: Network<'a>,
    weighed: Option<(&'a mut Table, Terrain<'a>)>,
    /// What weighing has taken, as a budget counts it.
    pub work: u64,
}

impl Weights {
    pub fn passages<'a>(&'a mut self, net: Network<'a>, terrain: Option<Terrain<'a>>) -> Passages<'a> {
        let weighed = terrain.filter(Terrain::has_area_costs).map(|terrain| {
            let Rules { costs, obstructions, .. } = terrain.rules;
            match self.tables.iter().position(|table| table.costs == *costs && table.obstructions == *obstructions) {
                Some(index) => self.tables[..=index].rotate_right(1),
                None => {
                    self.tables.truncate(MOST_TABLES - 1);
                    self.tables.insert(
                        0,
                        Table { costs: costs.clone(), obstructions: obstructions.clone(), rooms: Vec::new() },
                    );
                }
            }
            lengthen(&mut self.tables[0].rooms, net.graph.rooms.len(), None);
            (&mut self.tables[0], terrain)
        });
        Passages { net, weighed, work: 0 }
    }

    pub fn forget(&mut self, rooms: &[u32]) {
        for table in &mut self.tables {
            let known = table.rooms.len() as u32;
            rooms.iter().filter(|&&room| room < known).for_each(|&room| table.rooms[room as usize] = None);
        }
    }
}

impl Passages<'_> {
    pub fn are_weighed(&self) -> bool {
        self.weighed.is_some()
    }

    /// Of the room that an edge leaves by its gate.
    #[inline]
    fn roadmap(&mut self, gate: u32) -> Option<(&Roadmap, Terrain<'_>)> {
        let (table, terrain) = self.weighed.as_mut().filter(|_| !self.net.graph.is_link(gate))?;
        let room = self.net.graph.edge(gate).room;
        let weigh = || Roadmap::new(self.net, *terrain, room, &mut self.work).map(Box::new);
        Some((table.rooms[room as usize].get_or_insert_with(weigh).as_deref()?, *terrain))
    }

    /// Those that follow an edge, widest first.
    #[inline]
    pub fn after(&mut self, edge: u32) -> &[Passage] {
        let plain = &self.net.graph.passages[edge as usize];
        self.roadmap(edge ^ 1).map_or(plain, |(roadmap, _)| roadmap.passages_from(edge ^ 1))
    }

    /// Gives the ways from a point to the gates round it their costs. Returns the share by which those may be overstated.
    pub fn weigh(&mut self, from: &Location, ways: &mut [GateWay]) -> f32 {
        let (graph, mut roughness) = (self.net.graph, 0.0);
        for ways in ways.chunk_by_mut(|one, other| graph.edge(one.edge).room == graph.edge(other.edge).room) {
            if let Some((roadmap, terrain)) = self.roadmap(ways[0].edge) {
                self.work += roadmap.weigh(terrain, from, ways);
                roughness = ROUGHNESS;
            }
        }
        roughness
    }

    /// Visits the stations on the way through a room from one of its gates to another.
    pub fn stations_between(&mut self, from: Crossing, to: Crossing, visit: impl FnMut(Location)) {
        let graph = self.net.graph;
        if let Some((roadmap, _)) = self.roadmap(to.edge).filter(|_| !graph.is_link(from.edge)) {
            roadmap.stations_between(from, to).for_each(visit);
        }
    }

    /// Visits the stations on the way from a point to one of the gates round it.
    pub fn stations_from(&mut self, from: &Location, to: Crossing, visit: impl FnMut(Location)) {
        if let Some((roadmap, terrain)) = self.roadmap(to.edge) {
            roadmap.stations_from(terrain, from, to).for_each(visit);
        }
    }
}
