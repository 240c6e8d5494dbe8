//! A baked map, and the rules of a query on it.

use cmm_map::CorridorMap;
use cmm_query::Query;
use wasm_bindgen::prelude::wasm_bindgen;

use crate::{Result, invalid, place};

#[wasm_bindgen]
pub struct NavMap(pub(crate) CorridorMap);

/// Costs and doors.
#[wasm_bindgen]
pub struct Rules {
    map: CorridorMap,
    pub(crate) query: Query,
}

pub(crate) fn door(map: &CorridorMap, name: &str) -> Result<cmm_map::DoorId> {
    map.door(name).ok_or_else(|| invalid(format!("the map has no door {name:?}")))
}

#[wasm_bindgen]
impl NavMap {
    pub fn load(bytes: &[u8]) -> Result<NavMap> {
        CorridorMap::from_bytes(bytes).map(Self).map_err(invalid)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        self.0.to_bytes()
    }

    /// The least corner, and the greatest.
    pub fn bounds(&self) -> Vec<f64> {
        let heights = self.0.layers().iter().map(|layer| layer.heights());
        let [low, high] = heights.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]).unwrap_or_default();
        let [min, max] = self.0.bounds();
        vec![min.x, low, min.y, max.x, high, max.y]
    }

    pub fn area(&self) -> f64 {
        self.0.summary().walkable_area
    }

    pub fn clearance(&self, x: f64, y: f64, z: f64) -> Option<f64> {
        self.0.locate(place(&self.0, [x, y, z])).map(|place| place.clearance())
    }

    pub fn planner(&self) -> crate::planner::Planner {
        crate::planner::Planner::new(&self.0)
    }

    pub fn crowd(&self, seed: f64, model: &str) -> Result<crate::crowd::Crowd> {
        crate::crowd::Crowd::new(&self.0, seed as u64, model)
    }
}

impl Rules {
    pub(crate) fn new(map: &CorridorMap) -> Self {
        Self { map: map.clone(), query: Query::default() }
    }
}

#[wasm_bindgen]
impl Rules {
    pub fn cost(&mut self, tag: &str, factor: f64) -> Result<()> {
        let tag = self.map.tag(tag).ok_or_else(|| invalid(format!("the map has no tag {tag:?}")))?;
        self.query = self.query.clone().cost(tag, factor);
        Ok(())
    }

    pub fn door(&mut self, name: &str, is_open: bool) -> Result<()> {
        self.query = self.query.clone().door(door(&self.map, name)?, is_open);
        Ok(())
    }
}
