//! Quick looks at a crowd, for the study crate's journeys and measurements.

use cmm_map::Position;
use cmm_query::{Planner, Query};
use glam::{DVec2, Vec2};
use rayon::prelude::*;

use crate::api::agent::Profile;
use crate::api::ids::{AgentId, GroupId};
use crate::crowd::Crowd;
use crate::store::columns::Columns;
use crate::store::intent::Mode;
use crate::store::roster::Activity;

/// A thread is not woken for fewer agents.
const LEAST_SHARE: usize = 4096;

/// One agent, by its row in the crowd's columns. Nothing is read until it is asked for.
#[derive(Clone, Copy)]
pub struct Glance<'a> {
    crowd: &'a Crowd,
    row: usize,
    slot: u32,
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
        self.slot as usize
    }

    #[inline]
    pub fn id(self) -> AgentId {
        self.crowd.world.roster.id(self.slot)
    }

    #[inline]
    pub fn position(self) -> DVec2 {
        self.columns().positions[self.row]
    }

    #[inline]
    pub fn place(self) -> Position {
        if self.crowd.world.map.floors().is_some() { self.place_on_floors() } else { self.position().into() }
    }

    /// Apart, so that `place` is small enough to inline.
    #[inline(never)]
    fn place_on_floors(self) -> Position {
        self.columns().position(&self.crowd.world.map, self.row)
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
        // Most crowds have no groups, and then a walk by index is spared a cache miss.
        if self.crowd.groups.squads.is_empty() { None } else { self.columns().bodies[self.row].group() }
    }

    pub fn profile(self) -> Option<Profile> {
        self.crowd.world.roster.slots[self.index()].profile
    }

    /// The link that its route takes next, and where it will step off that.
    pub fn next_link(self) -> Option<(usize, Position)> {
        let crossing = self.crowd.world.roster.slots[self.index()].crossing.as_ref()?;
        Some((crossing.link as usize, crossing.far_end))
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
        !world.map.links().is_empty() && world.crossing_of(self.slot).is_some()
    }

    /// Its place and the corners that it knows of, without a search. Returns the link that it takes at their end.
    pub fn way_ahead(self, way: &mut Vec<Position>) -> Option<usize> {
        /// In metres. One who has no route of its own, as in a group, is taken to go straight on.
        const STRAIGHT_ON: f64 = 3.0;
        let (world, here) = (&self.crowd.world, self.place());
        way.clear();
        way.push(here);
        way.extend(world.known_way(self.row));
        // One who awaits a route, or only steps back to where it stood, is not making for what lies ahead of it.
        let is_aimless = matches!(world.roster.slots[self.index()].activity, Activity::Waiting | Activity::Returning);
        if way.len() == 1 && world.columns.presses[self.row].mode != Mode::Standing && !is_aimless {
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
        self.world.columns.bodies.iter().enumerate().map(|(row, body)| Glance { crowd: self, row, slot: body.slot })
    }

    /// The same, on the current `rayon` pool.
    #[inline]
    pub fn par_glances(&self) -> impl IndexedParallelIterator<Item = Glance<'_>> {
        let bodies = self.world.columns.bodies.par_iter().enumerate().with_min_len(LEAST_SHARE);
        bodies.map(|(row, body)| Glance { crowd: self, row, slot: body.slot })
    }

    /// Every agent, in the order of [`AgentId::index`].
    #[inline]
    pub fn glances_by_index(&self) -> impl Iterator<Item = Glance<'_>> {
        (0..self.index_limit()).filter_map(|index| self.glance_at(index))
    }

    /// Every [`AgentId::index`] is below this.
    pub fn index_limit(&self) -> usize {
        self.world.roster.slots.len()
    }

    /// By [`AgentId::index`].
    #[inline]
    fn glance_at(&self, index: usize) -> Option<Glance<'_>> {
        let slot = index as u32;
        self.world.roster.index(slot).map(|row| Glance { crowd: self, row, slot })
    }

    /// Calls `work` on the current `rayon` pool for each agent, with what `read` gives for it and with its entry in a
    /// table by [`AgentId::index`]. Returns what it adds to its list, in that order.
    pub fn update_by_index<'a, Entry: Send, Reading, Output: Send>(
        &'a self,
        table: &mut [Entry],
        read: impl Fn(Glance<'a>) -> Reading + Sync,
        work: impl Fn(Glance<'a>, Reading, &mut Entry, &mut Vec<Output>) + Sync,
    ) -> Vec<Output> {
        const BATCH: usize = 512;
        let batches = table.par_chunks_mut(BATCH).enumerate().with_min_len(LEAST_SHARE / BATCH);
        let outputs = batches.flat_map_iter(|(batch, entries)| {
            let (first, mut outputs) = (batch * BATCH, Vec::new());
            // These reads miss the cache. In a loop of their own, many of them are under way at once.
            let mut readings = Vec::with_capacity(entries.len());
            let agents = (first..first + entries.len()).filter_map(|index| self.glance_at(index));
            readings.extend(agents.map(|agent| (agent, read(agent))));
            for (agent, reading) in readings {
                work(agent, reading, &mut entries[agent.index() - first], &mut outputs);
            }
            outputs
        });
        outputs.collect()
    }

    pub fn glance(&self, id: AgentId) -> Option<Glance<'_>> {
        self.world.roster.find(id).ok().map(|row| Glance { crowd: self, row, slot: id.slot })
    }

    /// The planner of its routes, which has its tables ready.
    pub fn planner(&mut self) -> &mut Planner {
        &mut self.world.planning.planner
    }

    /// What an agent plans by, with the doors as they stand.
    pub fn query_of(&self, agent: Glance) -> Query {
        self.query_with(agent.profile()).radius(agent.radius())
    }

    /// A profile's query, with the doors as they stand.
    pub fn query_with(&self, profile: Option<Profile>) -> Query {
        self.world.doors.query_of(&self.world.planning.profiles, profile)
    }

    /// Each with its query as it was given.
    pub fn profiles(&self) -> impl Iterator<Item = (Profile, &Query)> {
        self.world.planning.profiles.iter().enumerate().map(|(index, query)| (Profile(index as u16), query))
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
