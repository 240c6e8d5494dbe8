//! Features that have a `floor`.

use std::borrow::Cow;
use std::collections::BTreeMap;

use cmm_build::Role;
use geojson::{Feature, GeometryValue, Position};

use super::feature::{line, property, rings};
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::floors::Floor;

/// A polygon is walkable unless it says otherwise. Its height is its positions' third number, or else its `elevation`.
pub fn add_to_floor(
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
