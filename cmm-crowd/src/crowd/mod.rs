//! The crowd, as its host sees it.

pub(crate) mod placement;
pub(crate) mod remap;

use std::collections::BTreeSet;

use cmm_map::{CorridorMap, DoorId, Position};
use cmm_query::internal::{locate_disc, scramble};
use cmm_query::{Endpoint, Query, QueryError};
use glam::{DVec2, Vec2};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::api::agent::{Agent, AgentId, AgentState, Event, Profile};
use crate::api::error::{CrowdError, in_range};
use crate::api::goal::Goal;
use crate::api::options::{CrowdOptions, Kernel};
use crate::flight::Flights;
use crate::groups::Groups;
use crate::passages::right_of_way::Mode;
use crate::routing::Planning;
use crate::routing::doors::ClosedDoors;
use crate::routing::prepared::PreparedMap;
use crate::step::steer::{Aim, Signal, Steering};
use crate::step::{HostForce, Onlooker, Setting, Stepper};
use crate::store::columns::{Body, Columns, Row};
use crate::store::roster::{Roster, Status};
use crate::store::walls::WallSense;
use crate::workers::{Team, Workers};

/// In seconds. Agents would react too late in a longer step, so one is cut into equal parts.
const LONGEST_SUBSTEP: f64 = 0.125;

type Force<'a> = &'a (dyn Fn(AgentId, DVec2, DVec2) -> DVec2 + Sync);

/// Agents that walk to their goals on one map, and avoid each other and the walls.
pub struct Crowd {
    /// With its cells in order, as routes need.
    pub(crate) map: CorridorMap,
    pub(crate) prepared: PreparedMap,
    pub(crate) options: CrowdOptions,
    pub(crate) random: Pcg64Mcg,
    /// In simulated seconds.
    pub(crate) clock: f64,
    pub(crate) roster: Roster,
    pub(crate) columns: Columns,
    pub(crate) planning: Planning,
    pub(crate) doors: ClosedDoors,
    /// The slots of the agents that follow another or wait at a link, and perhaps some more.
    pub(crate) watched: BTreeSet<u32>,
    pub(crate) events: Vec<Event>,
    pub(crate) signals: Vec<(u32, Signal)>,
    pub(crate) groups: Groups,
    pub(crate) flights: Flights,
    pub(crate) stepper: Stepper,
    workers: Workers,
}

impl Crowd {
    /// The most agents that a crowd may have.
    pub const MAX_AGENTS: usize = 10_000_000;

    /// An empty crowd.
    pub fn new(map: &CorridorMap, options: CrowdOptions) -> Result<Self, CrowdError> {
        options.check()?;
        let workers = Workers::new(options.threads)?;
        Ok(Self::on(PreparedMap::from(map), options, workers))
    }

    /// One with the same map, profiles and threads, and no agents.
    pub(crate) fn emptied(&self) -> Self {
        let mut empty = Self::on(self.prepared.clone(), self.options.clone(), self.workers.clone());
        empty.planning.profiles = self.planning.profiles.clone();
        empty
    }

    fn on(prepared: PreparedMap, options: CrowdOptions, workers: Workers) -> Self {
        let map = prepared.map().in_order();
        Self {
            prepared: prepared.clone(),
            map: map.clone(),
            random: Pcg64Mcg::seed_from_u64(options.seed),
            clock: 0.0,
            roster: Roster::default(),
            columns: Columns::default(),
            planning: Planning::default(),
            doors: ClosedDoors::new(map, map.doors().iter().map(|door| door.is_open).collect()),
            watched: BTreeSet::new(),
            events: Vec::new(),
            signals: Vec::new(),
            groups: Groups::default(),
            flights: Flights::default(),
            stepper: Stepper::default(),
            workers,
            options,
        }
    }

    /// The map that it walks on.
    pub fn map(&self) -> &CorridorMap {
        self.prepared.map()
    }

    /// Adds an agent. It may overlap others, and they will push apart.
    pub fn add(&mut self, agent: Agent) -> Result<AgentId, CrowdError> {
        self.check_room_for(1)?;
        let radius = stored_radius(agent.radius)?;
        let speed = agent.speed.map(|speed| in_range("speed", speed, 0.01..=100.0)).transpose()?;
        let acceleration = in_range("acceleration", agent.acceleration, 0.01..=1000.0)? as f32;
        let lane = in_range("lane", agent.lane, -1.0..=1.0)? as f32;
        let variation = in_range("variation", agent.variation.unwrap_or(self.options.variation), 0.0..=1.0)? as f32;
        let priority = in_range("priority", agent.priority, -100.0..=100.0)? as f32;
        let boldness = in_range("boldness", agent.boldness, 0.0..=1.0)? as f32;
        agent.profile.map(|profile| self.profile_mut(profile)).transpose()?;
        let start = locate_disc(&self.map, agent.position, f64::from(radius), Endpoint::Start)?;
        self.check_goal(&agent.goal, &start, radius.into())?;

        // A sum of three uniform numbers is near enough to normal, and has no wild tails.
        let speed =
            speed.unwrap_or_else(|| 1.34 + 0.26 * (0..3).map(|_| self.random.random_range(-1.0..1.0)).sum::<f64>());
        let id = self.roster.enrol(self.columns.len());
        let bodies = Body {
            slot: id.slot,
            key: self.random.random(),
            radius,
            speed: speed as f32,
            acceleration,
            priority,
            boldness,
            ..Body::default()
        };
        let walls = WallSense::at(&self.map, &start);
        self.columns.push(Row { bodies, positions: start.point(), walls, aims: Aim::STAND, ..Row::default() });
        let slot = &mut self.roster.slots[id.index()];
        (slot.profile, slot.lane, slot.variation) = (agent.profile, lane, variation);
        self.assign(id.slot, self.columns.len() - 1, agent.goal);
        Ok(id)
    }

    /// Random places at which `count` more agents of `radius` fit without touching each other, the
    /// agents already there, or a wall.
    pub fn free_places(&mut self, count: usize, radius: f64) -> Result<Vec<Position>, CrowdError> {
        self.free_clusters(count, 1, radius)
    }

    /// [`free_places`](Self::free_places), where each `size` places in a row lie together, for a group.
    pub fn free_clusters(&mut self, count: usize, size: usize, radius: f64) -> Result<Vec<Position>, CrowdError> {
        self.check_room_for(count).and(in_range("number of members", size as f64, 1.0..=Self::MAX_AGENTS as f64))?;
        stored_radius(radius)?;
        let floor =
            placement::Floor { map: &self.map, sampler: self.prepared.sampler(), present: &self.columns, radius };
        let places = floor.free_places(count, size, &mut || self.random.random())?;
        if count > self.len() {
            self.columns.reserve(count);
            self.roster.slots.reserve_exact(count);
        }
        Ok(places)
    }

    /// Removes an agent, from its group too.
    pub fn remove(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.leave(id)?;
        let index = self.roster.find(id)?;
        self.columns.swap_remove(index);
        if let Some(moved) = self.columns.bodies.get(index) {
            self.roster.set_index(moved.slot, index);
        }
        self.roster.dismiss(id.slot);
        Ok(())
    }

    /// Gives an agent a new goal: a point, or any [`Goal`]. It may be called at every step.
    pub fn go_to(&mut self, id: AgentId, goal: impl Into<Goal>) -> Result<(), CrowdError> {
        let (index, goal) = (self.roster.find(id)?, goal.into());
        if self.columns.bodies[index].group().is_some() {
            return Err(CrowdError::InAGroup(id));
        }
        let here = self
            .map
            .locate_near(self.columns.walls[index].half, self.columns.positions[index])
            .ok_or(QueryError::Unreachable)?;
        self.check_goal(&goal, &here, self.columns.bodies[index].radius.into())?;
        self.assign(id.slot, index, goal);
        Ok(())
    }

    /// Changes an agent's preferred speed.
    pub fn set_speed(&mut self, id: AgentId, speed: f64) -> Result<(), CrowdError> {
        self.columns.bodies[self.roster.find(id)?].speed = in_range("speed", speed, 0.01..=100.0)? as f32;
        Ok(())
    }

    /// The options, as they are now.
    pub fn options(&self) -> &CrowdOptions {
        &self.options
    }

    /// Changes how the agents avoid each other, from the next step on.
    pub fn set_model(&mut self, model: crate::Model) {
        self.options.model = model;
    }

    /// Moves an agent that waits at an off-map link to its far end, from where it walks on.
    pub fn finish_link(&mut self, id: AgentId) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        if self.roster.slots[id.index()].status != Status::AtLink {
            return Err(CrowdError::NotAtLink(id));
        }
        self.cross_link(id.slot, index);
        Ok(())
    }

    /// Registers costs, exclusions and influence for agents to plan by. The query's radius and
    /// doors are replaced by the agent's and the crowd's.
    pub fn add_profile(&mut self, query: Query) -> Result<Profile, CrowdError> {
        query.check(&self.map)?;
        let index = in_range("number of profiles", self.planning.profiles.len() as f64, 0.0..=u16::MAX.into())?;
        self.planning.profiles.push(query);
        Ok(Profile(index as u16))
    }

    /// Replaces a profile, as when its influence map has changed. Its agents plan again.
    pub fn set_profile(&mut self, profile: Profile, query: Query) -> Result<(), CrowdError> {
        query.check(&self.map)?;
        *self.profile_mut(profile)? = query;
        self.replan(|_, slot| slot.profile == Some(profile));
        Ok(())
    }

    /// Opens or closes a door. The agents that it may matter to plan again.
    pub fn set_door(&mut self, door: DoorId, is_open: bool) -> Result<(), CrowdError> {
        Query::default().door(door, is_open).check(&self.map)?;
        let doors = self.map.doors().iter().zip(&self.doors.is_open);
        let name = &self.map.doors()[door.0.index as usize].name;
        let states: Vec<bool> =
            doors.map(|(other, &was_open)| if other.name == *name { is_open } else { was_open }).collect();
        if states != self.doors.is_open {
            self.doors.reset(&self.map, states);
            self.replan(|crowd, slot| {
                let is_cut =
                    crowd.doors.cut(&slot.runs) || slot.later_legs().iter().any(|leg| crowd.doors.cut(&leg.route.runs));
                is_open || is_cut || slot.ending.is_far
            });
        }
        Ok(())
    }

    /// Moves every agent on by `dt` seconds, from 0 to 60. Routes are planned first, within a
    /// budget, so after many new goals at once some agents wait a few steps for theirs.
    pub fn step(&mut self, dt: f64) -> Result<(), CrowdError> {
        self.advance(dt, None)
    }

    /// [`step`](Self::step), with a force of the caller's own on each agent, in m/s². It is given
    /// the agent, its position and its velocity, from any thread. No force can beat a wall.
    pub fn step_with(
        &mut self,
        dt: f64,
        force: impl Fn(AgentId, DVec2, DVec2) -> DVec2 + Sync,
    ) -> Result<(), CrowdError> {
        self.advance(dt, Some(&force))
    }

    fn advance(&mut self, dt: f64, force: Option<Force>) -> Result<(), CrowdError> {
        /// A shorter step would move nobody, and dividing by it could overflow.
        const SHORTEST: f64 = 1e-9;
        in_range("time step", dt, 0.0..=60.0)?;
        self.events.clear();
        if dt >= SHORTEST {
            let substeps = (dt / LONGEST_SUBSTEP).ceil();
            self.workers
                .clone()
                .enter(self.len(), |team| (0..substeps as u32).for_each(|_| self.substep(dt / substeps, force, team)));
        }
        Ok(())
    }

    /// Each agent, with those that its model takes account of now. It looks at the whole crowd, so
    /// it is for tools, and not for every frame.
    pub fn neighbours(&self) -> Vec<(AgentId, Vec<AgentId>)> {
        let lists = Onlooker::new(&self.map, &self.options, &self.columns).neighbours(&self.options);
        lists
            .into_iter()
            .map(|(own, others)| (self.roster.id(own), others.into_iter().map(|slot| self.roster.id(slot)).collect()))
            .collect()
    }

    /// What happened in the last step.
    pub fn events(&self) -> &[Event] {
        &self.events
    }

    /// One agent.
    pub fn agent(&self, id: AgentId) -> Result<AgentState, CrowdError> {
        self.roster.find(id).map(|index| self.state_at(index))
    }

    /// Every agent, in the order of [`AgentId::index`].
    pub fn agents(&self) -> impl Iterator<Item = AgentState> + '_ {
        (0..self.roster.slots.len() as u32).filter_map(|slot| self.roster.index(slot)).map(|index| self.state_at(index))
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.columns.len()
    }

    /// Whether there are no agents.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// A hash of every agent's id, position and velocity, for checking that two runs agree.
    pub fn state_hash(&self) -> u64 {
        let numbers = self.agents().flat_map(|agent| {
            [agent.id.index() as f64, agent.position.x, agent.position.y, agent.velocity.x, agent.velocity.y]
        });
        let flyers = self.flights().flat_map(|flight| flight.1).flat_map(|flyer| flyer.position.to_array());
        numbers.chain(flyers).fold(0, |hash, number| scramble(hash ^ number.to_bits()))
    }

    fn substep(&mut self, dt: f64, force: Option<Force>, team: Team) {
        const STRONGEST: f64 = 1e6;
        let first_event = self.events.len();
        self.plan(dt, team);
        self.hear_members(first_event);
        self.stepper.sort(&self.map, &self.options, &mut self.columns, dt as f32, team);
        self.columns.bodies.iter().enumerate().for_each(|(index, body)| self.roster.set_index(body.slot, index));
        self.command_groups(team);
        self.fly(dt, team);
        let first_event = self.events.len();
        let Self { map, prepared, options, roster, columns, doors, stepper, signals, .. } = self;
        let steering =
            Steering { map, backbone: prepared.backbone(), slots: &roster.slots, clock: self.clock, dt: dt as f32 };
        let by_slot = force.map(|force| {
            let roster = &*roster;
            move |slot, position, velocity: Vec2| {
                let push = force(roster.id(slot), position, velocity.into());
                if push.is_nan() {
                    Vec2::ZERO
                } else {
                    push.clamp(DVec2::splat(-STRONGEST), DVec2::splat(STRONGEST)).as_vec2()
                }
            }
        });
        let force = by_slot.as_ref().map(|force| force as HostForce);
        signals.extend(stepper.advance(&Setting { steering, options, doors, force }, columns, team));
        self.clock += dt;
        let mut signals = std::mem::take(&mut self.signals);
        signals.drain(..).for_each(|(slot, signal)| self.heed(slot, signal));
        self.signals = signals;
        self.hear_members(first_event);
    }

    fn profile_mut(&mut self, profile: Profile) -> Result<&mut Query, CrowdError> {
        self.planning.profiles.get_mut(usize::from(profile.0)).ok_or(CrowdError::NoSuchProfile)
    }

    fn check_room_for(&self, more: usize) -> Result<f64, CrowdError> {
        in_range("number of agents", self.len() as f64 + more as f64, 0.0..=Self::MAX_AGENTS as f64)
    }

    fn state_at(&self, index: usize) -> AgentState {
        let body = self.columns.bodies[index];
        let slot = &self.roster.slots[body.slot as usize];
        AgentState {
            id: self.roster.id(body.slot),
            position: self.columns.positions[index],
            height: self.columns.position(&self.map, index).height(),
            velocity: self.columns.velocities[index].into(),
            radius: f64::from(body.radius),
            goal: body.group().map_or_else(|| slot.destination(), |group| self.groups.destination(group)),
            group: body.group(),
            is_stuck: self.columns.presses[index].mode == Mode::Walking && slot.guide().progress.is_stuck(),
        }
    }
}

/// Runs a kernel alone, again and again, on a crowd as it stands.
pub struct KernelBench<'a>(&'a Crowd, Onlooker);

impl<'a> KernelBench<'a> {
    /// Sorts a copy of the crowd.
    pub fn new(crowd: &'a Crowd) -> Self {
        Self(crowd, Onlooker::new(&crowd.map, &crowd.options, &crowd.columns))
    }

    /// Replaces `out` with each agent's new velocity.
    pub fn run(&mut self, kernel: Kernel, out: &mut Vec<Vec2>) {
        self.1.run_kernel(&self.0.options, kernel, out);
    }
}

/// Rounded down, so that an agent still fits a gap of exactly its diameter.
fn stored_radius(radius: f64) -> Result<f32, CrowdError> {
    let rounded = in_range("radius", radius, 0.01..=1000.0)? as f32;
    Ok(if f64::from(rounded) > radius { rounded.next_down() } else { rounded })
}
