//! The crowd, as its host sees it.

use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::{check_way, locate_disc, scramble};
use cmm_query::{Endpoint, QueryError};
use glam::DVec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use crate::agent::{Agent, AgentId, AgentState, Event};
use crate::backbone::Backbone;
use crate::columns::{Body, Columns};
use crate::error::{CrowdError, in_range};
use crate::guide::{Aim, RouteEnd, Steering};
use crate::options::CrowdOptions;
use crate::placement;
use crate::planning::Planning;
use crate::roster::Roster;
use crate::step::Stepper;
use crate::walls::WallSense;
use crate::workers::{Team, Workers};

/// In seconds. The forces are too stiff for a longer step, so one is cut into equal parts.
const LONGEST_SUBSTEP: f64 = 0.125;

/// Agents that walk to their goals on one map, and avoid each other and the walls.
pub struct Crowd {
    map: CorridorMap,
    backbone: Backbone,
    options: CrowdOptions,
    random: Pcg64Mcg,
    roster: Roster,
    columns: Columns,
    planning: Planning,
    pub(crate) stepper: Stepper,
    workers: Workers,
    events: Vec<Event>,
}

impl Crowd {
    /// The most agents that a crowd may have.
    pub const MAX_AGENTS: usize = 10_000_000;

    /// An empty crowd.
    pub fn new(map: &CorridorMap, options: CrowdOptions) -> Result<Self, CrowdError> {
        in_range("variation", options.variation, 0.0..=1.0)?;
        in_range("neighbour range", options.neighbour_range, 0.1..=1000.0)?;
        in_range("number of threads", options.threads as f64, 0.0..=1024.0)?;
        Ok(Self {
            map: map.clone(),
            backbone: Backbone::new(map),
            random: Pcg64Mcg::seed_from_u64(options.seed),
            roster: Roster::default(),
            columns: Columns::default(),
            planning: Planning::new(map),
            stepper: Stepper::default(),
            workers: Workers::new(options.threads)?,
            events: Vec::new(),
            options,
        })
    }

    /// Adds an agent. It may overlap others, and they will push apart.
    pub fn add(&mut self, agent: Agent) -> Result<AgentId, CrowdError> {
        self.check_room_for(1)?;
        let radius = stored_radius(agent.radius)?;
        let speed = agent.speed.map(|speed| in_range("speed", speed, 0.01..=100.0)).transpose()?;
        let start = locate_disc(&self.map, agent.position, f64::from(radius), Endpoint::Start)?;
        let goal = agent.goal.map(|goal| self.reachable_goal(&start, goal, radius)).transpose()?;

        // A sum of three uniform numbers is near enough to normal, and has no wild tails.
        let speed =
            speed.unwrap_or_else(|| 1.34 + 0.26 * (0..3).map(|_| self.random.random_range(-1.0..1.0)).sum::<f64>());
        let id = self.roster.enrol(self.columns.len());
        let body = Body { slot: id.slot, key: self.random.random(), radius, speed: speed as f32 };
        self.columns.push(body, start.point(), WallSense::at(&self.map, &start, radius));
        self.set_orders(id.slot, self.columns.len() - 1, goal, agent.roams);
        Ok(id)
    }

    /// Random places at which `count` more agents of `radius` fit without touching each other, the
    /// agents already there, or a wall.
    pub fn free_places(&mut self, count: usize, radius: f64) -> Result<Vec<DVec2>, CrowdError> {
        self.check_room_for(count)?;
        stored_radius(radius)?;
        placement::free_places(&self.planning.sampler, &self.columns, count, radius, &mut || self.random.random())
    }

    /// Removes an agent.
    pub fn remove(&mut self, id: AgentId) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        self.columns.swap_remove(index);
        if let Some(moved) = self.columns.bodies.get(index) {
            self.roster.set_index(moved.slot, index);
        }
        self.roster.dismiss(id.slot);
        Ok(())
    }

    /// Sends an agent to a new goal, where it will stand.
    pub fn go_to(&mut self, id: AgentId, goal: impl Into<Position>) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        let here = self
            .map
            .locate_near(self.columns.walls[index].half, self.columns.positions[index])
            .ok_or(QueryError::Unreachable)?;
        let goal = self.reachable_goal(&here, goal.into(), self.columns.bodies[index].radius)?;
        self.set_orders(id.slot, index, Some(goal), false);
        Ok(())
    }

    /// Sends an agent to one random goal after another.
    pub fn roam(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.roster.find(id).map(|index| self.set_orders(id.slot, index, None, true))
    }

    /// Takes an agent's goal away, so that it stands.
    pub fn stop(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.roster.find(id).map(|index| self.set_orders(id.slot, index, None, false))
    }

    /// Moves every agent on by `dt` seconds, from 0 to 60. Routes are planned first, within a
    /// budget, so after many new goals at once some agents wait a few steps for theirs.
    pub fn step(&mut self, dt: f64) -> Result<(), CrowdError> {
        /// A shorter step would move nobody, and dividing by it could overflow.
        const SHORTEST: f64 = 1e-9;
        in_range("time step", dt, 0.0..=60.0)?;
        self.events.clear();
        if dt >= SHORTEST {
            let substeps = (dt / LONGEST_SUBSTEP).ceil();
            self.workers
                .clone()
                .enter(self.len(), |team| (0..substeps as u32).for_each(|_| self.substep(dt / substeps, team)));
        }
        Ok(())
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
        numbers.fold(0, |hash, number| scramble(hash ^ number.to_bits()))
    }

    fn substep(&mut self, dt: f64, team: Team) {
        let Self { map, backbone, options, roster, columns, planning, stepper, events, .. } = self;
        planning.serve(roster, columns, dt, team);
        stepper.sort(map, options, columns, roster, team);
        let steering =
            Steering { map, backbone, slots: &roster.slots, variation: options.variation as f32, dt: dt as f32 };
        for (slot, end) in stepper.advance(&steering, options, columns, team) {
            if end == RouteEnd::Arrived {
                roster.slots[slot as usize].goal = None;
                events.push(Event::Arrived(roster.id(slot)));
            }
            planning.request(roster, slot);
        }
    }

    fn check_room_for(&self, more: usize) -> Result<f64, CrowdError> {
        in_range("number of agents", self.len() as f64 + more as f64, 0.0..=Self::MAX_AGENTS as f64)
    }

    fn reachable_goal(&self, start: &Location, goal: Position, radius: f32) -> Result<Location, QueryError> {
        let goal = locate_disc(&self.map, goal, f64::from(radius), Endpoint::Goal)?;
        check_way(&self.map, start, &goal, f64::from(radius)).map(|()| goal)
    }

    fn set_orders(&mut self, slot: u32, index: usize, goal: Option<Location>, roams: bool) {
        let state = &mut self.roster.slots[slot as usize];
        (state.goal, state.roams) = (goal, roams);
        self.columns.aims[index] = Aim::STAND;
        self.planning.request(&mut self.roster, slot);
    }

    fn state_at(&self, index: usize) -> AgentState {
        let body = self.columns.bodies[index];
        AgentState {
            id: self.roster.id(body.slot),
            position: self.columns.positions[index],
            velocity: self.columns.velocities[index].into(),
            radius: f64::from(body.radius),
            goal: self.roster.slots[body.slot as usize].goal.map(|goal| goal.point()),
        }
    }
}

/// Rounded down, so that an agent still fits a gap of exactly its diameter.
fn stored_radius(radius: f64) -> Result<f32, CrowdError> {
    let rounded = in_range("radius", radius, 0.01..=1000.0)? as f32;
    Ok(if f64::from(rounded) > radius { rounded.next_down() } else { rounded })
}
