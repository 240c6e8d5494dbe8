//! A query's rules, as a saved game holds them. The layout is frozen: see docs/format.md.

use cmm_map::internal::NameId;
use cmm_map::{CorridorMap, DoorId, Tag};
use serde::{Deserialize, Serialize};

use crate::influence::{InfluenceMap, SavedInfluence};
use crate::query::Query;

/// All that a crowd's profile uses of a query. Tags and doors are by their numbers.
#[derive(Serialize, Deserialize)]
pub struct SavedQuery {
    costs: Vec<(u32, f64)>,
    doors: Vec<(u32, bool)>,
    influence: Option<(SavedInfluence, f64)>,
}

impl SavedQuery {
    /// Saves one.
    pub fn of(query: &Query) -> Self {
        let rules = query.rules.clone().unwrap_or_default();
        Self {
            costs: rules.costs.iter().map(|&(tag, cost)| (tag.0.index, cost)).collect(),
            doors: rules.doors.iter().map(|&(door, is_open)| (door.0.index, is_open)).collect(),
            influence: rules.influence.as_ref().map(|(map, weight)| (map.save(), *weight)),
        }
    }

    /// For a map that has the names of the one that it was saved with. There is none if it is damaged.
    pub fn load(&self, map: &CorridorMap) -> Option<Query> {
        let name = |index| NameId { map: map.identity(), index };
        let mut query =
            self.costs.iter().fold(Query::default(), |query, &(tag, cost)| query.cost(Tag(name(tag)), cost));
        self.doors.iter().for_each(|&(door, is_open)| query.set_door(DoorId(name(door)), is_open));
        if let Some((influence, weight)) = &self.influence {
            query = query.influence(&InfluenceMap::load(influence, map)?, *weight);
        }
        Some(query)
    }
}
