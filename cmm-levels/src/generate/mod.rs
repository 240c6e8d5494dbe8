//! Levels made from a seed, in metres. The same size and seed give the same level everywhere.
//!
//! ```
//! let village = cmm_levels::generate::village(100.0, 7)?;
//! let map = cmm_build::bake(&village.level())?;
//! assert_eq!(map.summary().components, 1);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod city;
mod shapes;
mod village;

use std::ops::RangeInclusive;

use cmm_build::{Level, Role};
use geo::{MapCoordsInPlace, Polygon, Rect};
use geojson::{Feature, Geometry, JsonObject};

use crate::error::LevelError;

/// The usual side of a city.
pub const CITY_SIZE: f64 = 500.0;
/// The usual side of a village.
pub const VILLAGE_SIZE: f64 = 100.0;

/// A square of walkable ground, and what stands on it.
#[derive(Clone, Debug, PartialEq)]
pub struct Generated {
    ground: Polygon,
    obstacles: Vec<Polygon>,
}

/// A city of irregular blocks, with avenues, plazas, alleys and dead ends. `size` is its side,
/// from 50 to 20,000.
pub fn city(size: f64, seed: u64) -> Result<Generated, LevelError> {
    Generated::new("a city", 50.0..=20_000.0, size, || city::obstacles(size, seed))
}

/// A village of houses with rooms and doors, among trees and fences. `size` is its side, from 30
/// to 5,000.
pub fn village(size: f64, seed: u64) -> Result<Generated, LevelError> {
    Generated::new("a village", 30.0..=5_000.0, size, || village::obstacles(size, seed))
}

impl Generated {
    fn new(
        name: &str,
        sizes: RangeInclusive<f64>,
        size: f64,
        obstacles: impl FnOnce() -> Vec<Polygon>,
    ) -> Result<Self, LevelError> {
        if !sizes.contains(&size) {
            return Err(LevelError::new(format!(
                "{name} is from {} to {} metres across, not {size}",
                sizes.start(),
                sizes.end()
            )));
        }
        let mut obstacles = obstacles();
        let to_millimetres = |value: f64| (value * 1000.0).round() / 1000.0;
        for obstacle in &mut obstacles {
            obstacle.map_coords_in_place(|at| (to_millimetres(at.x), to_millimetres(at.y)).into());
        }
        Ok(Self { ground: Rect::new((0.0, 0.0), (size, size)).to_polygon(), obstacles })
    }

    /// The level, ready to bake.
    pub fn level(&self) -> Level {
        let mut level = Level::new();
        level.add_polygon(Role::Walkable, &self.ground);
        self.obstacles.iter().for_each(|obstacle| level.add_polygon(Role::Obstacle, obstacle));
        level
    }

    /// The level as planar GeoJSON, one feature a line.
    pub fn to_geojson(&self) -> String {
        let feature = |kind: &str, polygon: &Polygon| {
            let rings = [polygon.exterior()].into_iter().chain(polygon.interiors());
            let geometry = Geometry::new_polygon(rings.map(|ring| ring.coords().map(|at| [at.x, at.y])));
            let properties = JsonObject::from_iter([("kind".to_owned(), kind.into())]);
            Feature { properties: Some(properties), ..geometry.into() }.to_string()
        };
        let obstacles = self.obstacles.iter().map(|obstacle| feature("obstacle", obstacle));
        let features: Vec<String> = [feature("walkable", &self.ground)].into_iter().chain(obstacles).collect();
        format!("{{\"type\":\"FeatureCollection\",\"features\":[\n{}\n]}}\n", features.join(",\n"))
    }
}
