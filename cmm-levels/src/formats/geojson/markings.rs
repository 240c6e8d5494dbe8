//! Features that change no wall: areas, links, doors and heights.

use cmm_build::{Door, ObstacleHeight, OffMapLink, TaggedArea};
use geojson::{Feature, GeometryValue};

use super::feature::{line, property, rings};
use crate::drawing::{Drawing, Ring};
use crate::error::LevelError;
use crate::options::is_yes;
use crate::streets::Tags;

/// Adds a feature that is an area, a link, a door or a height, and says whether it was one.
pub fn add_marking(
    drawing: &mut Drawing,
    kind: &str,
    feature: &Feature,
    geometry: &GeometryValue,
) -> Result<bool, LevelError> {
    let name =
        |key| property(feature, key).ok_or_else(|| LevelError::new(format!("this {kind} needs the property `{key}`")));
    let flag = |key| property(feature, key).map(|value| is_yes(&value) && value != "0");
    let ends = || match geometry {
        GeometryValue::LineString { coordinates } if coordinates.len() == 2 => line(coordinates),
        _ => Err(LevelError::new(format!("a {kind} must be a LineString of two points"))),
    };
    match kind {
        "area" => {
            let mut area = TaggedArea::new(name("tag")?, Ring::new()).on(floor_of(feature, geometry));
            area.rings = match geometry {
                GeometryValue::Polygon { coordinates } => rings(coordinates)?,
                GeometryValue::MultiPolygon { coordinates } => rings(&coordinates.concat())?,
                _ => return Err(LevelError::new("an area must be a Polygon or a MultiPolygon")),
            };
            drawing.admit(&area.rings)?;
            drawing.tagged_areas.push(area);
        }
        "link" => {
            let mut link = ends()
                .map(|ends| OffMapLink::new(property(feature, "tag").unwrap_or(kind.into()), ends[0], ends[1]))?;
            if let GeometryValue::LineString { coordinates } = geometry {
                let [from, to] = [0, 1].map(|end| coordinates[end].as_slice().get(2).copied());
                link.heights = from.zip(to).map(Into::into);
            }
            link.is_one_way = flag("one_way").unwrap_or(false);
            let cost = property(feature, "cost").map(|cost| cost.parse()).transpose();
            drawing.links.push((link, cost.map_err(|_| LevelError::new("the link's cost is not a number"))?));
        }
        "door" => {
            let ends = ends()?;
            let mut door = Door::new(name("name")?, ends[0], ends[1]).on(floor_of(feature, geometry));
            door.is_open = flag("open").unwrap_or(true);
            drawing.doors.push(door);
        }
        "height" => add_height(drawing, feature, geometry)?,
        _ => return Ok(false),
    }
    Ok(true)
}

/// Of an area or a door: the layer that it names, or else its `elevation`, or else the height of its first position.
fn floor_of(feature: &Feature, geometry: &GeometryValue) -> cmm_build::Floor {
    let first = match geometry {
        GeometryValue::LineString { coordinates } => coordinates.first(),
        GeometryValue::Polygon { coordinates } => coordinates.iter().flatten().next(),
        GeometryValue::MultiPolygon { coordinates } => coordinates.iter().flatten().flatten().next(),
        _ => None,
    };
    let height =
        property(feature, "elevation").and_then(|text| text.parse().ok()).or_else(|| first?.as_slice().get(2).copied());
    let named = property(feature, "floor").map(|name| cmm_build::Floor::Named(name.into()));
    named.or(height.map(cmm_build::Floor::At)).unwrap_or_default()
}

/// Street maps give heights in many ways. One that is not in metres or storeys is passed over.
pub fn add_height(drawing: &mut Drawing, feature: &Feature, geometry: &GeometryValue) -> Result<(), LevelError> {
    const STOREY: f64 = 3.0;
    let number = |key| Tags(&|key| property(feature, key)).number(key);
    let height = number("height").or_else(|| Some(number("building:levels")? * STOREY));
    let Some(height) = height.filter(|height| (0.0..=1e6).contains(height)) else { return Ok(()) };
    let mut block = ObstacleHeight::new(height, Ring::new());
    block.rings = match geometry {
        GeometryValue::Polygon { coordinates } => rings(coordinates)?,
        GeometryValue::MultiPolygon { coordinates } => rings(&coordinates.concat())?,
        _ => return Ok(()),
    };
    drawing.admit(&block.rings)?;
    drawing.heights.push(block);
    Ok(())
}
