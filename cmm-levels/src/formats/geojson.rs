//! GeoJSON in planar coordinates.

use cmm_build::{Level, Role};
use geo::{Coord, LineString, Polygon};
use geojson::{GeoJson, GeometryValue, Position};

use crate::error::LevelError;

pub fn parse(text: &str) -> Result<Level, LevelError> {
    let features = match serde_json::from_str(text).map_err(LevelError::new)? {
        GeoJson::FeatureCollection(collection) => collection.features,
        GeoJson::Feature(feature) => vec![feature],
        GeoJson::Geometry(geometry) => vec![geometry.into()],
    };
    let mut level = Level::new();
    for (index, feature) in features.iter().enumerate() {
        let role = match feature.property("kind").and_then(|kind| kind.as_str()) {
            Some("axis") => continue,
            Some("obstacle") => Role::Obstacle,
            _ => Role::Walkable,
        };
        if let Some(geometry) = &feature.geometry {
            add(&mut level, role, &geometry.value)
                .map_err(|cause| LevelError::at(format!("feature {}", index + 1), cause))?;
        }
    }
    Ok(level)
}

fn add(level: &mut Level, role: Role, geometry: &GeometryValue) -> Result<(), &'static str> {
    match geometry {
        GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => Ok(()),
        GeometryValue::LineString { coordinates } => line(coordinates).map(|wall| level.add_wall(wall)),
        GeometryValue::MultiLineString { coordinates } => {
            coordinates.iter().try_for_each(|part| line(part).map(|wall| level.add_wall(wall)))
        }
        GeometryValue::Polygon { coordinates } => polygon(coordinates).map(|area| level.add_polygon(role, &area)),
        GeometryValue::MultiPolygon { coordinates } => {
            coordinates.iter().try_for_each(|part| polygon(part).map(|area| level.add_polygon(role, &area)))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().try_for_each(|part| add(level, role, &part.value))
        }
    }
}

fn line(positions: &[Position]) -> Result<LineString, &'static str> {
    let coord = |position: &Position| match *position.as_slice() {
        [x, y, ..] => Ok(Coord { x, y }),
        _ => Err("a position has fewer than two numbers"),
    };
    positions.iter().map(coord).collect()
}

fn polygon(rings: &[Vec<Position>]) -> Result<Polygon, &'static str> {
    let mut rings = rings.iter().map(|ring| line(ring));
    Ok(Polygon::new(rings.next().transpose()?.unwrap_or_else(LineString::empty), rings.collect::<Result<_, _>>()?))
}
