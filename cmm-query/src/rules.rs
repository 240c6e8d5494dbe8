//! What makes one way dearer than another of the same length.

use std::fmt;
use std::sync::Arc;

use cmm_map::{CorridorMap, DoorId, Tag};
use glam::DVec2;

use crate::atlas::{Basis, Features};
use crate::error::QueryError;
use crate::influence::InfluenceMap;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Infinity excludes.
    pub costs: Vec<(Tag, f64)>,
    /// Whether each is open. Sorted by their indices.
    pub doors: Vec<(DoorId, bool)>,
    /// With its weight.
    pub influence: Option<(InfluenceMap, f64)>,
    pub obstructions: Option<Obstructions>,
}

/// Ground that is barred for some queries, beside what the map has. It holds for the map that it was made for.
#[derive(Clone)]
pub struct Obstructions(pub(crate) Arc<Features>);

impl Obstructions {
    /// The ground inside some rings, each on its floor.
    pub fn new(map: &CorridorMap, rings: &[(Vec<DVec2>, cmm_map::Floor)]) -> Self {
        Self(Features::new(map, rings).into())
    }
}

impl PartialEq for Obstructions {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Debug for Obstructions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Obstructions").finish_non_exhaustive()
    }
}

impl Rules {
    pub fn check(&self, map: &CorridorMap) -> Result<(), QueryError> {
        let names = self.costs.iter().map(|entry| entry.0.0).chain(self.doors.iter().map(|entry| entry.0.0));
        let mut owners = names.map(|name| name.map).chain(self.influence.iter().map(|entry| entry.0.owner()));
        if owners.any(|owner| owner != map.identity()) {
            return Err(QueryError::OtherMap);
        }
        let costs = self.costs.iter().map(|entry| entry.1).find(|&cost| cost.is_nan() || cost < 0.0);
        let weight = self.influence.as_ref().map(|entry| entry.1).filter(|weight| !weight.is_finite());
        costs.or(weight).map_or(Ok(()), |cost| Err(QueryError::BadCost(cost)))
    }

    pub fn cost_of(&self, tag: u32) -> f64 {
        self.costs.iter().find(|entry| entry.0.0.index == tag).map_or(1.0, |entry| entry.1)
    }

    pub fn is_open(&self, basis: &Basis, door: usize) -> bool {
        let own = self.doors.binary_search_by_key(&basis.features.door_names[door], |entry| entry.0.0.index);
        own.map_or(basis.map.doors()[door].is_open, |index| self.doors[index].1)
    }

    pub fn cost_of_link(&self, basis: &Basis, link: u32) -> f64 {
        let rate = self.cost_of(basis.features.tag_of_link[link as usize]);
        cost_at(rate, basis.map.links()[link as usize].cost)
    }
}

/// What a stretch of ground or a link costs at a rate. A barred one is barred however short it is.
#[inline]
pub fn cost_at(rate: f64, length: f64) -> f64 {
    if rate.is_finite() { rate * length } else { rate }
}
