//! Keeps the crowd in step with the entities.

use bevy::prelude::*;
use cmm_crowd::{Agent, AgentId, CrowdError, Event, Goal};
use cmm_map::{CorridorMap, Position};

use crate::navigation::Navigation;
use crate::plane::Plane;

/// An entity that the crowd moves by its `Transform`, which is taken to be in world space. Writing
/// to the translation teleports it. Inside a wall, it is put at the nearest place where it fits.
#[derive(Component, Clone, Copy, Debug, PartialEq)]
#[require(Transform, NavGoal, NavVelocity)]
#[non_exhaustive]
pub struct NavAgent {
    /// In metres.
    pub radius: f32,
    /// The one that it prefers, in metres a second.
    pub speed: f32,
}

impl NavAgent {
    /// At a person's walking speed.
    pub fn new(radius: f32) -> Self {
        Self { radius, speed: 1.34 }
    }

    /// Sets the speed.
    #[must_use]
    pub fn speed(self, speed: f32) -> Self {
        Self { speed, ..self }
    }
}

/// What an agent does. Change it at any time.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub enum NavGoal {
    /// Stays put, and steps aside for others.
    #[default]
    Stand,
    /// Walks to a point of the world.
    Point(Vec3),
    /// Takes a new random goal on each arrival.
    Roam,
    /// Picks a way at each junction.
    Wander,
    /// Keeps up with another agent, and stands while there is none.
    Follow(Entity),
    /// Moves at a velocity, like a player. The others avoid it.
    Drive(Vec3),
}

/// An agent's velocity in the last step, for facing and animation.
#[derive(Component, Clone, Copy, Debug, Default, PartialEq, Deref)]
pub struct NavVelocity(Vec3);

/// What befell an agent or an obstacle. Read these with a `MessageReader`.
#[derive(Message, Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct NavEvent {
    /// Whom.
    pub entity: Entity,
    /// What.
    pub kind: NavEventKind,
}

/// The kinds of [`NavEvent`].
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum NavEventKind {
    /// It has reached its goal.
    Arrived,
    /// It has made no progress for a while.
    Stuck,
    /// It is at the map's link of this index.
    AtLink(usize),
    /// There is no way to its goal. It tries again when the map changes.
    NoRoute,
    /// Its components were refused, for this reason. They are tried again when they change.
    Refused(String),
}

impl NavEvent {
    pub(crate) fn refusal(entity: Entity, cause: impl ToString) -> Self {
        warn!("{entity}: {}", cause.to_string());
        Self { entity, kind: NavEventKind::Refused(cause.to_string()) }
    }
}

/// What the crowd was last told of an entity.
pub struct Enrolled {
    /// There is none if it was refused.
    pub id: Option<AgentId>,
    agent: NavAgent,
    translation: Vec3,
    /// With the agent that it follows.
    goal: Option<(NavGoal, Option<AgentId>)>,
    /// The crowd did not take the goal, as there was no way to it.
    is_barred: bool,
}

impl Enrolled {
    #[cfg(feature = "obstacles")]
    pub fn retry_if_barred(&mut self) {
        self.goal.take_if(|_| self.is_barred);
    }

    /// By bits, so that a NaN is refused only once.
    fn is_as_left(&self, plane: Plane, agent: &NavAgent, translation: Vec3) -> bool {
        let bits = |agent: &NavAgent, at: Vec3| {
            let at = plane.to_map(at);
            [agent.radius.into(), at.x, at.y].map(f64::to_bits)
        };
        // A change of height is a teleport only if it may be to another floor.
        let rise = plane.to_map(translation).rise_to(plane.to_map(self.translation));
        rise < CorridorMap::HEIGHT_TOLERANCE
            && bits(&self.agent, self.translation) == bits(agent, translation)
            && (self.id.is_some() || self.agent.speed.to_bits() == agent.speed.to_bits())
    }
}

impl Navigation {
    fn admit(&mut self, agent: &NavAgent, translation: Vec3) -> Result<AgentId, CrowdError> {
        let (wanted, radius) = (self.plane.to_map(translation), agent.radius.into());
        let place = self
            .planner
            .nearest_valid(wanted, radius, f64::INFINITY)?
            .map_or(wanted, |place| self.map().position_of(&place));
        self.crowd.add(Agent::at(place).radius(radius).speed(agent.speed.into()))
    }

    fn dismiss(&mut self, entity: Entity) {
        if let Some(id) = self.agents.remove(&entity).and_then(|enrolled| enrolled.id) {
            self.entities.remove(&id);
            // The game may have removed it from the crowd itself.
            self.crowd.remove(id).ok();
        }
    }
}

pub fn enrol(
    mut navigation: ResMut<Navigation>,
    agents: Query<(Entity, &NavAgent, &Transform)>,
    mut events: MessageWriter<NavEvent>,
) {
    let navigation = &mut *navigation;
    let is_outdated = |&(&entity, enrolled): &(&Entity, &Enrolled)| {
        agents.get(entity).map_or(true, |(_, agent, at)| !enrolled.is_as_left(navigation.plane, agent, at.translation))
    };
    for entity in Vec::from_iter(navigation.agents.iter().filter(is_outdated).map(|entry| *entry.0)) {
        navigation.dismiss(entity);
    }
    for (entity, &agent, &Transform { translation, .. }) in &agents {
        let outcome = match navigation.agents.get_mut(&entity) {
            Some(Enrolled { id: Some(id), agent: known, .. }) if known.speed.to_bits() != agent.speed.to_bits() => {
                *known = agent;
                navigation.crowd.set_speed(*id, agent.speed.into())
            }
            Some(_) => Ok(()),
            None => {
                let admitted = navigation.admit(&agent, translation);
                let id = admitted.as_ref().ok().copied();
                navigation.entities.extend(id.map(|id| (id, entity)));
                navigation.agents.insert(entity, Enrolled { id, agent, translation, goal: None, is_barred: false });
                admitted.map(drop)
            }
        };
        events.write_batch(outcome.err().map(|cause| NavEvent::refusal(entity, cause)));
    }
}

pub fn give_orders(
    mut navigation: ResMut<Navigation>,
    goals: Query<(Entity, &NavGoal)>,
    mut events: MessageWriter<NavEvent>,
) {
    let navigation = &mut *navigation;
    for (entity, &goal) in &goals {
        let leader = if let NavGoal::Follow(leader) = goal { navigation.agent(leader) } else { None };
        let Some(Enrolled { id: Some(id), goal: given, is_barred, .. }) = navigation.agents.get_mut(&entity) else {
            continue;
        };
        if given.replace((goal, leader)) == Some((goal, leader)) {
            continue;
        }
        let goal = match goal {
            NavGoal::Stand | NavGoal::Follow(_) => leader.map_or(Goal::stand(), Goal::follow),
            NavGoal::Point(point) => Goal::point(navigation.plane.to_map(point)),
            NavGoal::Roam => Goal::roam(),
            NavGoal::Wander => Goal::wander(),
            NavGoal::Drive(velocity) => Goal::drive(navigation.plane.to_map(velocity).xy()),
        };
        let outcome =
            navigation.crowd.go_to(*id, goal).inspect_err(|_| drop(navigation.crowd.go_to(*id, Goal::stand())));
        *is_barred = matches!(&outcome, Err(CrowdError::Query(cause)) if cause.is_no_path());
        events.write_batch(outcome.err().map(|cause| {
            if *is_barred { NavEvent { entity, kind: NavEventKind::NoRoute } } else { NavEvent::refusal(entity, cause) }
        }));
    }
}

pub fn step(
    mut navigation: ResMut<Navigation>,
    time: Res<Time>,
    mut bodies: Query<(Entity, &mut Transform, &mut NavVelocity)>,
    mut events: MessageWriter<NavEvent>,
) -> Result {
    let Navigation { crowd, plane, agents, entities, .. } = &mut *navigation;
    crowd.step(time.delta_secs_f64())?;
    for (entity, mut transform, mut velocity) in &mut bodies {
        let Some(enrolled) = agents.get_mut(&entity) else { continue };
        let Some(state) = enrolled.id.and_then(|id| crowd.agent(id).ok()) else { continue };
        // On a flat map the height is the game's own.
        let height = state.height.or(plane.to_map(transform.translation).height());
        enrolled.translation = plane.to_world(Position::new(state.position, height));
        transform.reborrow().map_unchanged(|transform| &mut transform.translation).set_if_neq(enrolled.translation);
        velocity.set_if_neq(NavVelocity(plane.to_world(state.velocity)));
    }
    events.write_batch(crowd.events().iter().filter_map(|event| {
        let (id, kind) = match *event {
            Event::Arrived(id) => (id, NavEventKind::Arrived),
            Event::Stuck(id) => (id, NavEventKind::Stuck),
            Event::AtLink(id, link) => (id, NavEventKind::AtLink(link)),
            Event::NoRoute(id) => (id, NavEventKind::NoRoute),
            _ => return None,
        };
        Some(NavEvent { entity: *entities.get(&id)?, kind })
    }));
    Ok(())
}
