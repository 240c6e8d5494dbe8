//! The crowd, as its host sees it. It hands each call on.

use cmm_map::{CorridorMap, DoorId, Position, Tag};
use cmm_query::internal::scramble;
use cmm_query::{Planner, Query};
use glam::DVec2;

use crate::api::agent::{Agent, AgentState, Event, Profile};
use crate::api::error::{CrowdError, in_range};
use crate::api::goal::Goal;
use crate::api::ids::{AgentId, FlightId, GroupId};
use crate::api::navigation::Navigation;
use crate::api::options::{CrowdOptions, Model};
use crate::flight::{Flight, Flights, Flyer};
use crate::groups::{Group, GroupState, Groups};
use crate::routing::prepared::PreparedMap;
use crate::snapshot::{self, Provenance, Restored};
use crate::step::{Force, SortedCopy, Stepper, substep};
use crate::store::columns::MAX_AGENTS;
use crate::store::control::Layers;
use crate::store::focus::Focus;
use crate::store::intent::Mode;
use crate::workers::Workers;
use crate::world::World;

/// In seconds. Agents would react too late in a longer step, so one is cut into equal parts.
const LONGEST_SUBSTEP: f64 = 0.125;

/// Agents that walk to their goals on one map, and avoid each other and the walls.
pub struct Crowd {
    pub(crate) world: World,
    pub(crate) groups: Groups,
    pub(crate) flights: Flights,
    stepper: Stepper,
    workers: Workers,
}

impl Crowd {
    /// The most agents that a crowd may have.
    pub const MAX_AGENTS: usize = MAX_AGENTS;

    /// An empty crowd.
    pub fn new(map: &CorridorMap, options: CrowdOptions) -> Result<Self, CrowdError> {
        options.check()?;
        let workers = Workers::new(options.threads)?;
        let world = World::new(Planner::for_crowds(map), options);
        Ok(Self { world, groups: Groups::default(), flights: Flights::default(), stepper: Stepper::default(), workers })
    }

    /// The map that it walks on.
    #[expect(clippy::misnamed_getters, reason = "the host knows only the map that it gave")]
    pub fn map(&self) -> &CorridorMap {
        &self.world.given_map
    }

    /// Adds an agent. It may overlap others, and they will push apart.
    pub fn add(&mut self, agent: Agent) -> Result<AgentId, CrowdError> {
        self.world.add(agent)
    }

    /// Random places at which `count` more agents of `radius` fit without touching each other, the
    /// agents already there, or a wall.
    pub fn free_places(&mut self, count: usize, radius: f64) -> Result<Vec<Position>, CrowdError> {
        self.free_clusters(count, 1, radius)
    }

    /// [`free_places`](Self::free_places), where each `size` places in a row lie together, for a group.
    pub fn free_clusters(&mut self, count: usize, size: usize, radius: f64) -> Result<Vec<Position>, CrowdError> {
        self.world.free_clusters(count, size, radius)
    }

    /// Removes an agent, from its group too.
    pub fn remove(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.leave(id)?;
        self.world.remove(id)
    }

    /// Gives an agent a new goal: a point, or any [`Goal`]. It may be called at every step, and one who is on a link
    /// gets across first.
    pub fn go_to(&mut self, id: AgentId, goal: impl Into<Goal>) -> Result<(), CrowdError> {
        self.world.go_to(id, goal.into())
    }

    /// Changes an agent's preferred speed.
    pub fn set_speed(&mut self, id: AgentId, speed: f64) -> Result<(), CrowdError> {
        self.world.set_speed(id, speed)
    }

    /// Changes an agent's radius. It must fit where it is.
    pub fn set_radius(&mut self, id: AgentId, radius: f64) -> Result<(), CrowdError> {
        let radius = self.world.check_radius(id, radius)?;
        self.groups.resize(&self.world, id, radius)?;
        self.world.set_radius(id, radius)
    }

    /// Changes an agent's [acceleration](Agent::acceleration).
    pub fn set_acceleration(&mut self, id: AgentId, acceleration: f64) -> Result<(), CrowdError> {
        let body = &mut self.world.columns.bodies[self.world.roster.find(id)?];
        body.acceleration = in_range("acceleration", acceleration, 0.01..=1000.0)? as f32;
        Ok(())
    }

    /// Changes an agent's [priority](Agent::priority).
    pub fn set_priority(&mut self, id: AgentId, priority: f64) -> Result<(), CrowdError> {
        let body = &mut self.world.columns.bodies[self.world.roster.find(id)?];
        body.priority = in_range("priority", priority, -100.0..=100.0)? as f32;
        Ok(())
    }

    /// Makes an agent plan by another profile, or by none.
    pub fn assign_profile(&mut self, id: AgentId, profile: Option<Profile>) -> Result<(), CrowdError> {
        if self.world.assign_profile(id, profile)? {
            self.groups.replan_for(&self.world, id);
        }
        Ok(())
    }

    /// Puts an agent at a place where it fits, at rest. It keeps its goal, its group and its chasers.
    #[doc(alias = "warp")]
    pub fn teleport(&mut self, id: AgentId, to: impl Into<Position>) -> Result<(), CrowdError> {
        self.world.teleport(id, to.into())
    }

    /// Gives the host an agent's position, for root motion or physics, or takes it back. A step then only works out its
    /// [`desired_velocity`](Navigation::desired_velocity), and the host calls [`move_to`](Self::move_to).
    pub fn set_manual(&mut self, id: AgentId, is_manual: bool) -> Result<(), CrowdError> {
        self.world.control_of(id).map(|control| control.is_manual = is_manual)
    }

    /// Moves an agent straight towards a point nearby, sliding along the walls and its closed doors and excluded
    /// ground. Returns where it ends. It keeps its route.
    pub fn move_to(&mut self, id: AgentId, to: impl Into<Position>) -> Result<Position, CrowdError> {
        self.world.move_to(id, to.into())
    }

    /// Knocks an agent back with a velocity of up to 1,000 m/s, which fades. In the open that carries it a quarter of
    /// a metre for each m/s, and it does not walk meanwhile. One who is held, or on a link, is not moved.
    pub fn add_impulse(&mut self, id: AgentId, velocity: impl Into<DVec2>) -> Result<(), CrowdError> {
        self.world.add_impulse(id, velocity.into())
    }

    /// Stops an agent, or lets it go on. While it is paused it keeps its goal, and steps aside like one who stands.
    pub fn pause(&mut self, id: AgentId, is_paused: bool) -> Result<(), CrowdError> {
        self.world.pause(id, is_paused)
    }

    /// Makes an agent immovable, or lets it go on. It keeps its goal, and others plan round a wall of such agents.
    pub fn hold(&mut self, id: AgentId, is_held: bool) -> Result<(), CrowdError> {
        self.world.hold(id, is_held)
    }

    /// Makes an agent arrive so many metres from a point, or from the centre of one that it follows, once that is in
    /// sight. The default is 0.
    pub fn set_stopping_distance(&mut self, id: AgentId, distance: f64) -> Result<(), CrowdError> {
        self.world.set_stopping_distance(id, distance)
    }

    /// Makes an agent turn to [face](Navigation::facing) a direction. With none, the default, it faces the way that it
    /// walks, or that its slot in a formation does. The facing has no effect on how it moves.
    pub fn face(&mut self, id: AgentId, direction: Option<DVec2>) -> Result<(), CrowdError> {
        self.world.face(id, direction)
    }

    /// Limits how fast an agent's facing turns, in radians a second. The default is infinity.
    pub fn set_turn_rate(&mut self, id: AgentId, rate: f64) -> Result<(), CrowdError> {
        let rate = in_range("turn rate", rate, 0.0..=f64::INFINITY)? as f32;
        self.world.control_of(id).map(|control| control.turn_rate = rate)
    }

    /// Puts an agent on the layers whose bits are set. It avoids, and is pushed by, only those who are on a layer in its
    /// `mask`. By default it is on layer 1 alone, and its mask has every bit.
    pub fn set_avoidance_layers(&mut self, id: AgentId, layers: u32, mask: u32) -> Result<(), CrowdError> {
        self.world.set_layers(id, Layers { own: layers, mask })
    }

    /// How an agent is getting on.
    pub fn navigation(&self, id: AgentId) -> Result<Navigation, CrowdError> {
        let index = self.world.roster.find(id)?;
        Ok(self.groups.navigation(&self.world, index, self.world.navigation_at(index)))
    }

    /// An agent's place, the corners of its route, and its end. It is empty without a route. It may take a search.
    pub fn route(&self, id: AgentId) -> Result<Vec<Position>, CrowdError> {
        let index = self.world.roster.find(id)?;
        Ok(self.groups.route(&self.world, index, self.world.route_at(index)))
    }

    /// Lets only so many agents at a time be on each link with a tag, or any number, which is the default.
    pub fn set_link_capacity(&mut self, tag: Tag, capacity: Option<usize>) -> Result<(), CrowdError> {
        self.world.set_link_capacity(tag, capacity)
    }

    /// The options, as they are now.
    pub fn options(&self) -> &CrowdOptions {
        &self.world.options
    }

    /// Changes how the agents avoid each other, from the next step on.
    pub fn set_model(&mut self, model: Model) {
        self.world.options.model = model;
        self.world.grid.upset();
    }

    /// Gives full attention only to the agents within `radius` metres of some points, such as the players. Most
    /// others then move once in `period` seconds, up to 0.5, by as much as they would have in that time. The walls
    /// still hold them, but they pass each other less neatly. With a period of 0, the default, all move in every step.
    pub fn set_focus(
        &mut self,
        points: impl IntoIterator<Item = impl Into<DVec2>>,
        radius: f64,
        period: f64,
    ) -> Result<(), CrowdError> {
        self.world.focus = Focus::new(points.into_iter().map(Into::into).collect(), radius, period)?;
        Ok(())
    }

    /// Moves an agent that waits at an off-map link to its far end, from where it walks on.
    pub fn finish_link(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.world.finish_link(id)
    }

    /// Registers costs, exclusions, influence and doors for agents to plan and move by. The query's radius is replaced
    /// by the agent's. A door that it opens or closes is so for its agents, whatever [`set_door`](Self::set_door) says.
    pub fn add_profile(&mut self, query: Query) -> Result<Profile, CrowdError> {
        self.world.add_profile(query)
    }

    /// Replaces a profile, as when its influence map has changed. Its agents plan again.
    pub fn set_profile(&mut self, profile: Profile, query: Query) -> Result<(), CrowdError> {
        self.world.set_profile(profile, query)?;
        self.groups.replan();
        Ok(())
    }

    /// Opens or closes a door. The agents that it may matter to plan again.
    pub fn set_door(&mut self, door: DoorId, is_open: bool) -> Result<(), CrowdError> {
        if self.world.set_door(door, is_open)? {
            self.groups.replan();
        }
        Ok(())
    }

    /// Moves every agent on by `dt` seconds, from 0 to 60. Routes are planned first, within a
    /// budget, so after many new goals at once some agents wait for theirs, for up to a second.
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

    /// Each agent, with those that its model takes account of now. It looks at the whole crowd, so
    /// it is for tools, and not for every frame.
    pub fn neighbours(&self) -> Vec<(AgentId, Vec<AgentId>)> {
        let lists = SortedCopy::new(&self.world).neighbours(&self.world.options);
        lists
            .into_iter()
            .map(|(own, others)| {
                (self.world.roster.id(own), others.into_iter().map(|slot| self.world.roster.id(slot)).collect())
            })
            .collect()
    }

    /// What happened in the last step.
    pub fn events(&self) -> &[Event] {
        &self.world.events
    }

    /// One agent.
    pub fn agent(&self, id: AgentId) -> Result<AgentState, CrowdError> {
        self.world.roster.find(id).map(|index| self.state_at(index))
    }

    /// Every agent, in the order of [`AgentId::index`].
    pub fn agents(&self) -> impl Iterator<Item = AgentState> + '_ {
        (0..self.world.roster.slots.len() as u32)
            .filter_map(|slot| self.world.roster.index(slot))
            .map(|index| self.state_at(index))
    }

    /// The number of agents.
    pub fn len(&self) -> usize {
        self.world.columns.len()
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

    /// Goes on with a map that was edited from the crowd's, and returns how many agents and groups
    /// must plan again: those whose routes it touches, and those who had none. An agent under a new
    /// obstacle is moved to the nearest place at which it fits, on its own side of the walls.
    ///
    /// The crowd's tables are repaired round the changes, and agents take a shorter way that has opened.
    pub fn set_map(&mut self, map: impl Into<PreparedMap>) -> Result<usize, CrowdError> {
        let old = self.world.given_map.clone();
        let agents = self.world.set_map(map.into())?;
        self.flights.forget_airspace();
        Ok(agents + self.groups.move_to(&old, &self.world.map))
    }

    /// Makes agents a group, which gives up their own goals. The group plans by its first member's profile.
    pub fn add_group(
        &mut self,
        group: Group,
        members: impl IntoIterator<Item = AgentId>,
    ) -> Result<GroupId, CrowdError> {
        self.groups.add(&mut self.world, group, members)
    }

    /// Adds an agent to a group. It finds its own way to the others, who wait for it.
    pub fn join(&mut self, id: GroupId, agent: AgentId) -> Result<(), CrowdError> {
        self.groups.join(&mut self.world, id, agent)
    }

    /// Takes an agent out of its group, if it has one. It then stands. A group ends with its last member.
    pub fn leave(&mut self, agent: AgentId) -> Result<(), CrowdError> {
        self.groups.leave(&mut self.world, agent)
    }

    /// Ends a group. Its members stand.
    pub fn disband(&mut self, id: GroupId) -> Result<(), CrowdError> {
        self.groups.disband(&mut self.world, id)
    }

    /// Gives a group a new goal, and a formation the way to face there.
    pub fn send_group(&mut self, id: GroupId, goal: impl Into<Goal>, facing: Option<DVec2>) -> Result<(), CrowdError> {
        self.groups.send(&self.world, id, goal.into(), facing)
    }

    /// Sets the role by which a member gets its slot of a formation. The default is 0.
    pub fn set_role(&mut self, agent: AgentId, role: u32) -> Result<(), CrowdError> {
        self.groups.set_role(&self.world, agent, role)
    }

    /// One group.
    pub fn group(&self, id: GroupId) -> Result<GroupState, CrowdError> {
        self.groups.state(id)
    }

    /// Every group, in the order in which they were added.
    pub fn groups(&self) -> impl Iterator<Item = GroupId> + '_ {
        self.groups.ids()
    }

    /// Lets a flock fly. Walkers take no notice of it.
    pub fn add_flight(&mut self, flight: Flight) -> Result<FlightId, CrowdError> {
        self.flights.add(&mut self.world, &self.groups, flight)
    }

    /// Removes a flight.
    pub fn remove_flight(&mut self, id: FlightId) -> Result<(), CrowdError> {
        self.flights.remove(id)
    }

    /// Every flight and its flyers, in the order in which they were added.
    pub fn flights(&self) -> impl Iterator<Item = (FlightId, &[Flyer])> {
        self.flights.iter()
    }

    /// Everything that the crowd's future depends on, except its map and its profiles.
    pub fn snapshot(&self) -> Vec<u8> {
        snapshot::take(&self.world, &self.groups, &self.flights, self.world.planning.repairs.store())
    }

    /// Replaces the crowd's state with a snapshot's. The crowd must be on a map of the same level,
    /// with the same profiles added. It keeps its threads and kernel.
    ///
    /// With the release and the bake that the snapshot was taken on, it goes on to the same bytes.
    /// With a later one, every agent, goal, group and door is kept, and the routes are planned again.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), CrowdError> {
        self.restore_with(snapshot, Provenance::default())
    }

    #[doc(hidden)]
    pub fn restore_with(&mut self, snapshot: &[u8], provenance: Provenance) -> Result<(), CrowdError> {
        let Restored { world, groups, flights } = snapshot::open(&self.world, snapshot, provenance)?;
        (self.world, self.groups, self.flights, self.stepper) = (world, groups, flights, Stepper::default());
        Ok(())
    }

    fn advance(&mut self, dt: f64, force: Option<Force>) -> Result<(), CrowdError> {
        /// A shorter step would move nobody, and dividing by it could overflow.
        const SHORTEST: f64 = 1e-9;
        in_range("time step", dt, 0.0..=60.0)?;
        self.world.events.clear();
        if dt >= SHORTEST {
            let substeps = (dt / LONGEST_SUBSTEP).ceil();
            let Self { world, groups, flights, stepper, workers } = self;
            workers.enter(world.columns.len(), |team| {
                (0..substeps as u32).for_each(|_| substep(world, groups, flights, stepper, dt / substeps, force, team))
            });
        }
        Ok(())
    }

    fn state_at(&self, index: usize) -> AgentState {
        let body = self.world.columns.bodies[index];
        let slot = &self.world.roster.slots[body.slot as usize];
        AgentState {
            id: self.world.roster.id(body.slot),
            position: self.world.columns.positions[index],
            height: self.world.columns.position(&self.world.map, index).height(),
            velocity: self.world.columns.velocities[index].into(),
            radius: f64::from(body.radius),
            goal: body.group().map_or_else(|| slot.destination(), |group| self.groups.destination(group)),
            group: body.group(),
            is_stuck: self.world.columns.presses[index].mode == Mode::Walking && slot.guide().progress.is_stuck(),
        }
    }
}
