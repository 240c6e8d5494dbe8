//! All that a crowd derives from its map alone.

use std::fmt;
use std::sync::Arc;

use cmm_map::CorridorMap;
use cmm_query::Planner;

/// A map with the tables that a crowd needs of it.
///
/// [`Crowd::set_map`](crate::Crowd::set_map) repairs the crowd's own tables round an edit. After an edit of
/// much of a large map, make the tables on the thread that commits it instead. A clone shares them.
#[derive(Clone)]
pub struct PreparedMap {
    map: CorridorMap,
    planner: Option<Arc<Planner>>,
}

impl PreparedMap {
    /// Makes the tables for every kind of agent and group.
    pub fn new(map: &CorridorMap) -> Self {
        Self { map: map.clone(), planner: Some(Arc::new(Planner::for_crowds(map))) }
    }

    /// The map that it was made of.
    pub fn map(&self) -> &CorridorMap {
        &self.map
    }

    pub(crate) fn into_planner(self) -> Option<Planner> {
        self.planner.map(Arc::unwrap_or_clone)
    }
}

/// Leaves the tables to the crowd.
impl From<&CorridorMap> for PreparedMap {
    fn from(map: &CorridorMap) -> Self {
        Self { map: map.clone(), planner: None }
    }
}

impl fmt::Debug for PreparedMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PreparedMap").field(self.map()).finish()
    }
}
