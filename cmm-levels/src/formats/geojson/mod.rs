//! GeoJSON: one document, or a sequence of them.

mod feature;
mod floors;
mod markings;

use std::borrow::Cow;
use std::collections::BTreeMap;

use cmm_build::Role;
use geojson::{Feature, GeoJson, GeometryValue, Position};

use super::Source;
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::names::usual_role;
use crate::omissions::Omission;
use crate::streets::{self, Geometry, Tags, Verdict};
use crate::systems::System;
use crate::text::counted;
use feature::{line, property, rings};
use floors::add_to_floor;
use markings::{add_height, add_marking};

/// Comes before each document of a sequence, by RFC 8142.
pub const SEPARATOR: char = '\x1e';
const SCENERY: Omission = Omission { noun: "feature", why: "such as roads and parks", remedy: "--where" };

/// What the `crs` member of GeoJSON before 2016 names.
fn system_in(members: Option<&geojson::JsonObject>) -> Option<System> {
    let system = members?.get("crs").filter(|system| !system.is_null())?;
    let name = [&system["properties"]["name"], &system["properties"]["code"]]
        .into_iter()
        .find(|name| !name.is_null())
        .unwrap_or(system);
    Some(System::named(&name.as_str().map_or_else(|| name.to_string(), String::from)))
}

fn read_features(text: &str, drawing: &mut Drawing) -> Result<Vec<Feature>, LevelError> {
    let mut features = Vec::new();
    let text: Cow<str> = if text.contains(SEPARATOR) { text.replace(SEPARATOR, " ").into() } else { text.into() };
    for document in serde_json::Deserializer::from_str(&text).into_iter() {
        match document.map_err(LevelError::new)? {
            GeoJson::FeatureCollection(collection) => {
                drawing.system = drawing.system.or(system_in(collection.foreign_members.as_ref()));
                if let Some(export) = collection.foreign_members.as_ref().and_then(|members| members.get("cmm")) {
                    [drawing.y_down, drawing.y_up, drawing.has_seams] =
                        ["y_down", "y_up", "joins"].map(|key| export[key] == true);
                    drawing.lonlat = export["lonlat"].as_bool().or(drawing.lonlat);
                }
                features.extend(collection.features);
            }
            GeoJson::Feature(feature) => features.push(feature),
            GeoJson::Geometry(geometry) => features.push(geometry.into()),
        }
    }
    let own = |feature: &Feature| {
        system_in(feature.foreign_members.as_ref())
            .or_else(|| system_in(feature.geometry.as_ref()?.foreign_members.as_ref()))
    };
    drawing.system = drawing.system.or_else(|| features.iter().find_map(own));
    Ok(features)
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let (options, mut drawing) = (source.options, Drawing::default());
    let features = read_features(&source.text(), &mut drawing)?;
    let kept = |feature: &Feature| options.keeps(|key| property(feature, key));
    if !options.filter.is_empty() && !features.iter().any(kept) {
        return Err(LevelError::new(format!("the filter keeps none of the {}", counted(features.len(), "feature"))));
    }
    let any_kept = |is_so: &dyn Fn(Tags) -> bool| {
        features.iter().any(|feature| is_so(Tags(&|key| property(feature, key))) && kept(feature))
    };
    let names_floors = any_kept(&|tags| tags.0("floor").is_some());
    let picks_streets = options.picks_features() && !names_floors && any_kept(&|tags| tags.are_of_a_street_map());
    let is_street_map = options.preset.is_some()
        || options.polygons.is_none() && (picks_streets || any_kept(&|tags| tags.are_of_a_building()));
    let has_floors = names_floors && !is_street_map;
    let mut floors = BTreeMap::new();
    for (feature, number) in features.iter().zip(1..) {
        let (kind, value_of) = (property(feature, "kind").unwrap_or_default(), |key: &str| property(feature, key));
        let (role, tags) = (usual_role(&kind), Tags(&value_of));
        let Some(geometry) = feature.geometry.as_ref().filter(|_| kind != "axis").map(|geometry| &geometry.value)
        else {
            continue;
        };
        let within = |error: LevelError| error.within(format!("feature {number}"));
        if kept(feature) && add_marking(&mut drawing, &kind.to_ascii_lowercase(), feature, geometry).map_err(within)? {
            continue;
        }
        let blocks = if is_street_map && role.is_none() && tags.are_of_a_street_map() {
            let verdict = tags.verdict(options);
            streets::count(&mut drawing, verdict);
            drawing.omissions.add(SCENERY, "", usize::from(verdict.is_scenery() && kept(feature)));
            add_to_streets(&mut drawing, verdict, tags.gate_width(options), geometry).map_err(within)?;
            verdict.blocks()
        } else if kept(feature) && has_floors {
            add_to_floor(&mut drawing, &mut floors, role, feature, geometry).map_err(within)?;
            false
        } else if kept(feature) {
            add(&mut drawing, role, geometry).map_err(within)?;
            role != Some(Role::Walkable)
        } else {
            false
        };
        if blocks {
            add_height(&mut drawing, feature, geometry).map_err(within)?;
        }
    }
    if let buildings @ 1.. = drawing.streets.building_count() {
        drawing.notes.push(format!("{} taken as obstacles (--polygons)", counted(buildings, "building")));
    }
    Ok(drawing)
}

fn add_to_streets(
    drawing: &mut Drawing,
    verdict: Verdict,
    gate_width: Option<f64>,
    geometry: &GeometryValue,
) -> Result<(), LevelError> {
    let as_lines =
        |lines: &[Vec<Position>]| Ok::<_, LevelError>(Vec::from_iter(rings(lines)?.into_iter().map(Geometry::Line)));
    let as_area = |polygon: &Vec<Vec<Position>>| match verdict.is_line_as_polygon {
        true => as_lines(polygon),
        false => Ok(vec![Geometry::Rings(rings(polygon)?)]),
    };
    let parts = match geometry {
        GeometryValue::Point { coordinates } => {
            let at = line(std::slice::from_ref(coordinates))?[0];
            gate_width.into_iter().for_each(|width| drawing.streets.add_gate(at, width));
            Vec::new()
        }
        GeometryValue::GeometryCollection { geometries } => {
            return geometries.iter().try_for_each(|part| add_to_streets(drawing, verdict, gate_width, &part.value));
        }
        _ if !verdict.needs_geometry() => Vec::new(),
        GeometryValue::MultiPoint { .. } => Vec::new(),
        GeometryValue::LineString { coordinates } => as_lines(std::slice::from_ref(coordinates))?,
        GeometryValue::MultiLineString { coordinates } => as_lines(coordinates)?,
        GeometryValue::Polygon { coordinates } => as_area(coordinates)?,
        GeometryValue::MultiPolygon { coordinates } => {
            coordinates.iter().map(as_area).collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect()
        }
    };
    parts.into_iter().try_for_each(|part| streets::add(drawing, verdict, Some(Role::Obstacle), part))
}

fn add(drawing: &mut Drawing, role: Option<Role>, geometry: &GeometryValue) -> Result<(), LevelError> {
    match geometry {
        GeometryValue::Point { .. } | GeometryValue::MultiPoint { .. } => Ok(()),
        GeometryValue::LineString { coordinates } => drawing.add_wall(line(coordinates)?),
        GeometryValue::MultiLineString { coordinates } => {
            coordinates.iter().try_for_each(|part| drawing.add_wall(line(part)?))
        }
        GeometryValue::Polygon { coordinates } => drawing.add_polygon(role, rings(coordinates)?),
        GeometryValue::MultiPolygon { coordinates } => {
            coordinates.iter().try_for_each(|part| drawing.add_polygon(role, rings(part)?))
        }
        GeometryValue::GeometryCollection { geometries } => {
            geometries.iter().try_for_each(|part| add(drawing, role, &part.value))
        }
    }
}
