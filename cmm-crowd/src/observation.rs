//! Quick looks at a crowd, for the study crate's journeys and measurements.

use cmm_map::Position;
use cmm_query::{Planner, Query};
use glam::{DVec2, Vec2};

use crate::api::ids::{AgentId, GroupId};
use crate::crowd::Crowd;
use crate::store::columns::Columns;
use crate::store::intent::Mode;
use crate::store::roster::Activity;

/// One agent, by its row in the crowd's columns. Nothing is read until it is asked for.
#[derive(Clone, Copy)]
pub struct Glance<'a> {
    crowd: &'a Crowd,
    row: usize,
}

#[allow(missing_docs)]
impl Glance<'_> {
    #[inline]
    fn columns(&self) -> &Columns {
        &self.crowd.world.columns
    }

    /// As [`AgentId::index`].
    #[inline]
    pub fn index(self) -> usize {
        self.columns().bodies[self.row].slot as usize
    }

    #[inline]
    pub fn id(self) -> AgentId {
        self.crowd.world.roster.id(self.index() as u32)
    }

    #[inline]
    pub fn position(self) -> DVec2 {
        self.columns().positions[self.row]
    }

    #[inline]
    pub fn place(self) -> Position {
        match self.crowd.world.map.floors() {
            Some(_) => self.columns().position(&self.crowd.world.map, self.row),
            None => self.position().into(),
        }
    }

    #[inline]
    pub fn layer(self) -> usize {
        let map = &self.crowd.world.map;
        map.floors().map_or(0, |_| map.layer_at(self.columns().walls[self.row].half, self.position()) as usize)
    }

    #[inline]
    pub fn velocity(self) -> Vec2 {
        self.columns().velocities[self.row]
    }

    #[inline]
    pub fn radius(self) -> f64 {
        self.columns().bodies[self.row].radius.into()
    }

    /// The preferred one.
    #[inline]
    pub fn speed(self) -> f64 {
        self.columns().bodies[self.row].speed.into()
    }

    #[inline]
    pub fn group(self) -> Option<GroupId> {
        self.columns().bodies[self.row].group()
    }

    /// Whether it is on its way somewhere.
    #[inline]
    pub fn is_walking(self) -> bool {
        self.columns().presses[self.row].mode == Mode::Walking
    }

    /// It has a goal, and no way to it.
    pub fn is_cut_off(self) -> bool {
        self.crowd.world.roster.slots[self.index()].activity == Activity::Barred
    }

    #[inline]
    pub fn is_on_link(self) -> bool {
        let world = &self.crowd.world;
        !world.map.links().is_empty() && world.crossing_of(self.index() as u32).is_some()
    }

    /// Its place and the corners that it knows of, without a search. Returns the link that it takes at their end.
    pub fn way_ahead(self, way: &mut Vec<Position>) -> Option<usize> {
        /// In metres. One who has no route of its own, as in a group, is taken to go straight on.
        const STRAIGHT_ON: f64 = 3.0;
        let (world, here) = (&self.crowd.world, self.place());
        way.clear();
        way.push(here);
        way.extend(world.known_way(self.row));
        let awaits_a_route = world.roster.slots[self.index()].activity == Activity::Waiting;
        if way.len() == 1 && world.columns.presses[self.row].mode != Mode::Standing && !awaits_a_route {
            let heading = world.columns.aims[self.row].heading().as_dvec2();
            way.push(Position::new(*here + heading * STRAIGHT_ON, here.height()));
        }
        world.roster.slots[self.index()].crossing.as_ref().map(|crossing| crossing.link as usize)
    }
}

#[doc(hidden)]
impl Crowd {
    /// Every agent, in the order that is quickest. That order is the same in every run.
    #[inline]
    pub fn glances(&self) -> impl Iterator<Item = Glance<'_>> {
        (0..self.len()).map(|row| Glance { crowd: self, row })
    }

    /// Every agent, in the order of [`AgentId::index`].
    #[inline]
    pub fn glances_by_index(&self) -> impl Iterator<Item = Glance<'_>> {
        let roster = &self.world.roster;
        (0..roster.slots.len() as u32).filter_map(|slot| roster.index(slot)).map(|row| Glance { crowd: self, row })
    }

    pub fn glance(&self, id: AgentId) -> Option<Glance<'_>> {
        self.world.roster.find(id).ok().map(|row| Glance { crowd: self, row })
    }

    /// The planner of its routes, which has its tables ready.
    pub fn planner(&mut self) -> &mut Planner {
        &mut self.world.planning.planner
    }

    /// What an agent plans by, with the doors as they stand.
    pub fn query_of(&self, agent: Glance) -> Query {
        let profile = self.world.roster.slots[agent.index()].profile;
        self.world.doors.query_of(&self.world.planning.profiles, profile).radius(agent.radius())
    }

    /// Names all the agents whom no queue is to turn from the shortest way. A snapshot does not hold them.
    pub fn set_committed(&mut self, agents: impl IntoIterator<Item = AgentId>) {
        let committed = &mut self.world.planning.congestion.committed;
        committed.clear();
        committed.extend(agents.into_iter().map(|id| id.slot));
        committed.sort_unstable();
    }

    /// For each of the map's doors, whether it is open.
    pub fn open_doors(&self) -> &[bool] {
        &self.world.doors.is_open
    }
}
