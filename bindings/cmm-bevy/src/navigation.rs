//! The crowd and the planner of the active map.

use std::collections::BTreeMap;

use bevy::prelude::*;
use cmm_crowd::{AgentId, Crowd, CrowdError};
use cmm_map::CorridorMap;
use cmm_query::Planner;

use crate::asset::{ActiveMap, MapAsset};
use crate::components::{NavAgent, NavControl, NavGoal};
use crate::plane::Plane;
use crate::plugin::Options;

#[derive(Clone, Copy)]
pub struct Settings {
    pub agent: NavAgent,
    pub control: NavControl,
    pub translation: Vec3,
}

/// What the crowd was last told of an entity.
pub struct Enrolled {
    /// There is none if it was refused.
    pub id: Option<AgentId>,
    /// An agent that was loaded has none at first, and its components count as told.
    pub settings: Option<Settings>,
    /// With the agent that it follows.
    pub goal: Option<(NavGoal, Option<AgentId>)>,
    /// Its next goal counts as told too.
    pub keeps_goal: bool,
    /// The crowd did not take the goal, as there was no way to it.
    pub is_barred: bool,
}

impl Enrolled {
    pub fn new(id: Option<AgentId>, settings: Option<Settings>) -> Self {
        Self { id, settings, goal: None, keeps_goal: settings.is_none(), is_barred: false }
    }
}

/// It exists once the [`ActiveMap`] has loaded, and is made anew when that changes.
#[derive(Resource)]
pub struct Navigation {
    pub(crate) plane: Plane,
    /// As it was loaded, without obstacles.
    pub(crate) base: CorridorMap,
    pub(crate) crowd: Crowd,
    pub(crate) planner: Planner,
    pub(crate) agents: BTreeMap<Entity, Enrolled>,
    pub(crate) entities: BTreeMap<AgentId, Entity>,
    #[cfg(feature = "obstacles")]
    pub(crate) edits: crate::edits::Edits,
}

impl Navigation {
    /// The map, with its obstacles.
    pub fn map(&self) -> &CorridorMap {
        self.crowd.map()
    }

    /// Converts points for the planner and the crowd. It knows which way the map's y axis points.
    pub fn plane(&self) -> Plane {
        self.plane
    }

    /// For paths, casts and other queries.
    pub fn planner(&mut self) -> &mut Planner {
        &mut self.planner
    }

    /// For groups, doors and profiles. These are lost when the active map changes.
    pub fn crowd(&mut self) -> &mut Crowd {
        &mut self.crowd
    }

    /// An entity's agent in the crowd, from the step after it was spawned.
    pub fn agent(&self, entity: Entity) -> Option<AgentId> {
        self.agents.get(&entity)?.id
    }

    /// An agent's place, the corners of its route and its end, in the world. It is empty without a route.
    pub fn route(&self, entity: Entity) -> Vec<Vec3> {
        let route = self.agent(entity).and_then(|id| self.crowd.route(id).ok());
        route.into_iter().flatten().map(|point| self.plane.to_world(point)).collect()
    }

    /// Knocks an agent back with a velocity of the world. See [`Crowd::add_impulse`].
    pub fn add_impulse(&mut self, agent: AgentId, velocity: Vec3) -> Result<(), CrowdError> {
        self.crowd.add_impulse(agent, self.plane.to_map(velocity).xy())
    }

    pub(crate) fn bind(&mut self, entity: Entity, enrolled: Enrolled) {
        self.entities.extend(enrolled.id.map(|id| (id, entity)));
        self.agents.insert(entity, enrolled);
    }
}

pub fn follow_active_map(
    mut commands: Commands,
    settings: Res<Options>,
    active: Option<Res<ActiveMap>>,
    maps: Res<Assets<MapAsset>>,
    navigation: Option<Res<Navigation>>,
) -> Result {
    let Some(active) = active else {
        commands.remove_resource::<Navigation>();
        return Ok(());
    };
    let is_new = |map: &&MapAsset| navigation.as_ref().is_none_or(|old| !map.is_same(&old.base));
    if let Some(MapAsset(map)) = maps.get(&active.0).filter(is_new) {
        commands.insert_resource(Navigation {
            plane: settings.plane.for_map(map),
            base: map.clone(),
            crowd: Crowd::new(map, settings.options.clone())?,
            planner: Planner::new(map),
            agents: BTreeMap::new(),
            entities: BTreeMap::new(),
            #[cfg(feature = "obstacles")]
            edits: default(),
        });
    }
    Ok(())
}
