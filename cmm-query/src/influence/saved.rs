//! An influence map, as a saved game holds it. The layout is frozen: see docs/format.md.

use cmm_map::CorridorMap;
use cmm_map::internal::Change;
use serde::{Deserialize, Serialize};

use super::InfluenceMap;
use super::grid::Grid;
use crate::atlas::Atlas;

#[derive(Serialize, Deserialize)]
pub struct SavedInfluence {
    /// The file of the map that it was spread on, which may be older than the game's.
    map: Vec<u8>,
    spacing: f64,
    points: Vec<Option<([f64; 2], f32)>>,
    values: Vec<f32>,
}

impl InfluenceMap {
    pub(crate) fn save(&self) -> SavedInfluence {
        SavedInfluence {
            map: self.grid.basis.map.to_bytes(),
            spacing: self.spacing(),
            points: self.grid.points.iter().map(|entry| entry.map(|(at, clearance)| (at.into(), clearance))).collect(),
            values: self.values.to_vec(),
        }
    }

    /// As one that belongs to `owner`.
    pub(crate) fn load(saved: &SavedInfluence, owner: &CorridorMap) -> Option<Self> {
        let map = owner.followed_by(CorridorMap::from_bytes(&saved.map).ok()?, Change::default());
        let mut grid = Grid::new(&Atlas::new(&map), saved.spacing).ok()?;
        (saved.points.len() == grid.count() && saved.values.len() == grid.count()).then_some(())?;
        grid.points = saved.points.iter().map(|entry| entry.map(|(at, clearance)| (at.into(), clearance))).collect();
        Some(Self::of_values(&grid.into(), saved.values.clone()))
    }
}
