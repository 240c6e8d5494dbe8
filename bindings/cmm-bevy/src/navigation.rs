//! The crowd and the planner of the active map.

use std::collections::BTreeMap;

use bevy::prelude::*;
use cmm_crowd::{AgentId, Crowd};
use cmm_map::CorridorMap;
use cmm_query::Planner;

use crate::agents::Enrolled;
use crate::asset::{ActiveMap, MapAsset};
use crate::plane::Plane;
use crate::plugin::Settings;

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
    pub(crate) obstacles: crate::obstacles::Obstacles,
}

impl Navigation {
    /// The map, with its obstacles.
    pub fn map(&self) -> &CorridorMap {
        self.crowd.map()
    }

    /// Converts points for the planner and the crowd.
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
}

pub fn follow_active_map(
    mut commands: Commands,
    settings: Res<Settings>,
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
            plane: settings.plane,
            base: map.clone(),
            crowd: Crowd::new(map, settings.options.clone())?,
            planner: Planner::new(map),
            agents: BTreeMap::new(),
            entities: BTreeMap::new(),
            #[cfg(feature = "obstacles")]
            obstacles: default(),
        });
    }
    Ok(())
}
