//! Saved games.

use bevy::prelude::*;
use cmm_build::ShapeId;
use cmm_crowd::AgentId;
use cmm_query::Planner;

use crate::edits::Edits;
use crate::navigation::{Enrolled, Navigation};

/// Which agent or shape of a saved game an entity is. Store its numbers with the entity, as they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NavKey(pub [u64; 2]);

/// The first number of an agent's key. That of a shape is one more than its component's place.
const AGENT: u64 = 0;

impl Navigation {
    /// The map with its shapes, and the crowd with its groups and profiles. The map must have no floors.
    pub fn save(&mut self) -> Result<Vec<u8>> {
        Ok(cmm_game::save(self.edits.editor(&self.base)?, &self.crowd)?)
    }

    /// A key for each agent, obstacle, area, link and door of an entity.
    pub fn keys(&self) -> impl Iterator<Item = (Entity, NavKey)> {
        let agents = self.entities.iter().map(|(id, &entity)| (entity, NavKey([AGENT, id.to_bits()])));
        agents.chain(self.edits.ids().map(|((entity, index), id)| (entity, NavKey([index as u64 + 1, id.to_bits()]))))
    }

    /// Goes on with a saved game. Before the next step, spawn its entities with the components that they had, and
    /// name them here with their [keys](Self::keys). Any other entities join the game as new.
    pub fn load(&mut self, bytes: &[u8], keys: impl IntoIterator<Item = (Entity, NavKey)>) -> Result {
        let (editor, crowd) = cmm_game::load(bytes, self.crowd.options().threads)?;
        (self.planner, self.crowd, self.edits) = (Planner::new(crowd.map()), crowd, Edits::of_loaded(editor));
        (self.agents, self.entities) = default();
        for (entity, NavKey([kind, bits])) in keys {
            if kind == AGENT {
                self.bind(entity, Enrolled::new(Some(AgentId::from_bits(bits)), None));
            } else {
                self.edits.loaded.insert((entity, kind as usize - 1), ShapeId::from_bits(bits));
            }
        }
        Ok(())
    }
}
