//! GeoJSON: one document, or one on each line.

use std::borrow::Cow;
use std::collections::BTreeMap;

use cmm_build::{Door, ObstacleHeight, OffMapLink, Role, TaggedArea};
use geojson::{Feature, GeoJson, GeometryValue, Position};
use glam::DVec2;
use serde_json::Value;

use super::Source;
use crate::drawing::{Drawing, Ring};
use crate::error::LevelError;
use crate::floors::Floor;
use crate::layers::usual_role;
use crate::options::is_yes;
use crate::text::counted;

/// Features of a street map that neither block nor bound anything.
const SCENERY_KEYS: [&str; 12] = [
    "highway", "railway", "waterway", "landuse", "natural", "leisure", "amenity", "boundary", "route", "place",
    "power", "barrier",
];

fn property<'a>(feature: &'a Feature, key: &str) -> Option<Cow<'a, str>> {
    let properties = feature.properties.as_ref()?;
    let in_any_case = || properties.iter().find(|entry| entry.0.eq_ignore_ascii_case(key)).map(|entry| entry.1);
    match properties.get(key).or_else(in_any_case).or_else(|| properties.get("tags")?.get(key))? {
        Value::Null => None,
        Value::String(text) => Some(text.trim().into()),
        other => Some(other.to_string().into()),
    }
}

fn has(feature: &Feature, key: &str) -> bool {
    property(feature, key).is_some_and(|value| is_yes(&value))
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let (options, mut drawing) = (source.options, Drawing::default());
    let mut features = Vec::new();
    for document in serde_json::Deserializer::from_str(&source.text()).into_iter() {
        match document.map_err(LevelError::new)? {
            GeoJson::FeatureCollection(collection) => {
                let system = collection.foreign_members.as_ref().and_then(|members| members.get("crs"));
                if system.is_some_and(|system| is_projected(&system.to_string())) {
                    drawing.lonlat = Some(false);
                }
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

    let kept = |feature: &Feature| options.keeps(|key| property(feature, key));
    if !options.filter.is_empty() && !features.iter().any(kept) {
        return Err(LevelError::new(format!("the filter keeps none of the {}", counted(features.len(), "feature"))));
    }
    let is_street_map =
        options.polygons.is_none() && features.iter().any(|feature| has(feature, "building") && kept(feature));
    let has_floors =
        !is_street_map && features.iter().any(|feature| property(feature, "floor").is_some() && kept(feature));
    let (mut buildings, mut scenery, mut floors) = (0, 0, BTreeMap::new());
    for (feature, number) in features.iter().zip(1..).filter(|entry| kept(entry.0)) {
        let kind = property(feature, "kind").unwrap_or_default();
        let mut role = usual_role(&kind);
        let Some(geometry) = feature.geometry.as_ref().filter(|_| kind != "axis") else { continue };
        let within = |error: LevelError| error.within(format!("feature {number}"));
        if add_marking(&mut drawing, &kind.to_ascii_lowercase(), feature, &geometry.value).map_err(within)? {
            continue;
        }
        if has_floors {
            add_to_floor(&mut drawing, &mut floors, role, feature, &geometry.value).map_err(within)?;
            continue;
        }
        if role.is_none() && is_street_map {
            if has(feature, "building") {
                (role, buildings) = (Some(Role::Obstacle), buildings + 1);
            } else if !options.picks_features() && SCENERY_KEYS.iter().any(|key| has(feature, key)) {
                scenery += 1;
                continue;
            }
        }
        add(&mut drawing, role, &geometry.value).map_err(within)?;
        if role != Some(Role::Walkable) {
            add_height(&mut drawing, feature, &geometry.value).map_err(within)?;
        }
    }
    if buildings > 0 {
        drawing.notes.push(format!("{} taken as obstacles (--polygons)", counted(buildings, "building")));
    }
    if scenery > 0 {
        drawing.notes.push(format!("{} such as roads and parks left out (--where)", counted(scenery, "feature")));
    }
    Ok(drawing)
}

/// Adds a feature that is an area, a link, a door or a height, and says whether it was one.
fn add_marking(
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

/// A polygon is walkable unless it says otherwise. Its height is its positions' third number, or else its `elevation`.
fn add_to_floor(
    drawing: &mut Drawing,
    floors: &mut BTreeMap<(String, Option<String>), usize>,
    role: Option<Role>,
    feature: &Feature,
    geometry: &GeometryValue,
) -> Result<(), LevelError> {
    let name = property(feature, "floor")
        .ok_or_else(|| LevelError::new("other features have a `floor`, so this one needs it too"))?;
    let number = |key: &str| {
        property(feature, key)
            .map(|text| text.parse::<f64>().map_err(|_| LevelError::new(format!("`{key}` is not a number"))))
            .transpose()
    };
    let (polygons, lines) = match geometry {
        GeometryValue::Polygon { coordinates } => (std::slice::from_ref(coordinates), &[][..]),
        GeometryValue::MultiPolygon { coordinates } => (&coordinates[..], &[][..]),
        GeometryValue::LineString { coordinates } => (&[][..], std::slice::from_ref(coordinates)),
        GeometryValue::MultiLineString { coordinates } => (&[][..], &coordinates[..]),
        GeometryValue::GeometryCollection { geometries } => {
            return geometries.iter().try_for_each(|part| add_to_floor(drawing, floors, role, feature, &part.value));
        }
        _ => return Ok(()),
    };
    let (mut own, elevation, kind) =
        (Floor::default(), number("elevation")?, property(feature, "kind").unwrap_or_default());
    *if kind == "join" { &mut own.joins } else { &mut own.walls } = rings(lines)?;
    for polygon in polygons {
        let height = |position: &Position| {
            position.as_slice().get(2).copied().or(elevation).ok_or_else(|| {
                LevelError::new("walkable ground on a `floor` needs positions with a height, or an `elevation`")
            })
        };
        match role {
            _ if kind == "surface" => {
                let corners = polygon
                    .first()
                    .and_then(|ring| ring.get(..3))
                    .ok_or_else(|| LevelError::new("a surface is made of triangles"))?;
                let points = line(corners)?;
                own.surface.push((
                    [points[0], points[1], points[2]],
                    [height(&corners[0])?, height(&corners[1])?, height(&corners[2])?],
                ));
            }
            Some(Role::Obstacle) => own.obstacles.push(rings(polygon)?),
            _ => own.ground.push((
                rings(polygon)?,
                polygon.iter().map(|ring| ring.iter().map(height).collect()).collect::<Result<_, _>>()?,
            )),
        }
    }
    drawing.admit(own.lines())?;
    // An export numbers its layers, as several may have one name.
    let index =
        *floors.entry((name.to_string(), property(feature, "floor_index").map(Cow::into_owned))).or_insert_with(|| {
            drawing.floors.push(Floor { name: name.into(), ..Floor::default() });
            drawing.floors.len() - 1
        });
    let floor = &mut drawing.floors[index];
    floor.pace = [
        number("pace_up")?.or(number("pace")?).or(floor.pace[0]),
        number("pace_down")?.or(number("pace")?).or(floor.pace[1]),
    ];
    floor.ground.extend(own.ground);
    floor.obstacles.extend(own.obstacles);
    floor.walls.extend(own.walls);
    floor.joins.extend(own.joins);
    floor.surface.extend(own.surface);
    Ok(())
}

/// Street maps give heights in many ways. One that is not in metres or storeys is passed over.
fn add_height(drawing: &mut Drawing, feature: &Feature, geometry: &GeometryValue) -> Result<(), LevelError> {
    const STOREY: f64 = 3.0;
    let number = |key| property(feature, key)?.trim_end_matches(['m', ' ']).replace(',', ".").parse::<f64>().ok();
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

fn is_projected(system: &str) -> bool {
    system != "null" && !["CRS84", "4326", "4258", "4269"].iter().any(|name| system.contains(name))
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

fn line(positions: &[Position]) -> Result<Ring, LevelError> {
    let point = |position: &Position| match *position.as_slice() {
        [x, y, ..] => Ok(DVec2::new(x, y)),
        _ => Err(LevelError::new("a position has fewer than two numbers")),
    };
    positions.iter().map(point).collect()
}

fn rings(rings: &[Vec<Position>]) -> Result<Vec<Ring>, LevelError> {
    rings.iter().map(|ring| line(ring)).collect()
}
