//! All that a crowd derives from its map alone.

use std::fmt;
use std::sync::{Arc, OnceLock};

use cmm_map::CorridorMap;
use cmm_query::Planner;
use cmm_query::internal::{PointSampler, Signposts};

use crate::routing::backbone::Backbone;
use crate::routing::{SHYNESS, Twigs};

/// A map with the tables that a crowd needs of it.
///
/// They take time in proportion to the map. Make them on the thread that commits an edit, and
/// [`Crowd::set_map`](crate::Crowd::set_map) has only its agents left to do. A clone shares them.
#[derive(Clone)]
pub struct PreparedMap(Arc<Tables>);

struct Tables {
    map: CorridorMap,
    backbone: Backbone,
    signposts: Signposts,
    sampler: OnceLock<PointSampler>,
    twigs: OnceLock<Twigs>,
    planner: OnceLock<Planner>,
}

impl PreparedMap {
    /// Makes the tables for every kind of agent and group.
    pub fn new(map: &CorridorMap) -> Self {
        let prepared = Self::from(map);
        let _ = (prepared.sampler(), prepared.twigs(), prepared.planner());
        prepared
    }

    /// The map that it was made of.
    pub fn map(&self) -> &CorridorMap {
        &self.0.map
    }

    pub(crate) fn backbone(&self) -> &Backbone {
        &self.0.backbone
    }

    pub(crate) fn signposts(&self) -> &Signposts {
        &self.0.signposts
    }

    pub(crate) fn sampler(&self) -> &PointSampler {
        self.0.sampler.get_or_init(|| PointSampler::new(self.map().in_order()))
    }

    pub(crate) fn twigs(&self) -> &Twigs {
        self.0.twigs.get_or_init(|| Twigs::new(self.map().in_order()))
    }

    /// To be cloned.
    pub(crate) fn planner(&self) -> &Planner {
        self.0.planner.get_or_init(|| Planner::new(self.map().in_order()))
    }
}

/// Leaves the tables that only some agents need until they are needed.
impl From<&CorridorMap> for PreparedMap {
    fn from(map: &CorridorMap) -> Self {
        Self(Arc::new(Tables {
            map: map.clone(),
            backbone: Backbone::new(map.in_order()),
            signposts: Signposts::new(map.in_order(), SHYNESS),
            sampler: OnceLock::new(),
            twigs: OnceLock::new(),
            planner: OnceLock::new(),
        }))
    }
}

impl fmt::Debug for PreparedMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("PreparedMap").field(self.map()).finish()
    }
}
