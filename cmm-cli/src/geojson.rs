//! A map as GeoJSON that bakes back to the same map.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::path::Path;

use cmm_build::{FillRule, Level, Role, bake};
use cmm_map::internal::{AtomicFile, FloorPlan};
use cmm_map::{CorridorMap, Floor, Position, WalkablePolygon};
use glam::DVec2;
use serde_json::{Value, json};

use crate::coordinates::Coordinates;

pub fn write(path: &Path, map: &CorridorMap, coordinates: Coordinates) -> io::Result<()> {
    let (mut file, writer, plan) =
        (AtomicFile::create(path)?, Writer { map, coordinates }, map.parts().annotations.floors.as_ref());
    let own = json!({"lonlat": coordinates.projection.is_some(), "y_down": map.y_down(), "y_up": map.y_up(), "joins": plan.is_some()});
    write!(file, r#"{{"type":"FeatureCollection","cmm":{own},"features":["#)?;
    let ground = plan.map_or_else(|| writer.flat_ground(), |plan| writer.floors(plan));
    let surfaces = plan.into_iter().flat_map(|plan| writer.surfaces(plan));
    for (index, feature) in ground.into_iter().chain(surfaces).chain(writer.markings()).chain(writer.axis()).enumerate()
    {
        write!(file, "{}\n{feature}", if index == 0 { "" } else { "," })?;
    }
    writeln!(file, "\n]}}")?;
    file.commit()
}

pub fn feature(kind: &str, coordinates: Value, properties: Value) -> Value {
    json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}})
}

fn placed(mut properties: Value, floor: &Floor) -> Value {
    match floor {
        Floor::At(height) => properties["elevation"] = json!(height),
        Floor::Named(name) => properties["floor"] = json!(name),
        _ => {}
    }
    properties
}

fn rings_of(polygon: &WalkablePolygon) -> impl Iterator<Item = &Vec<DVec2>> {
    [&polygon.exterior].into_iter().chain(&polygon.holes)
}

#[derive(Clone, Copy)]
struct Writer<'a> {
    map: &'a CorridorMap,
    coordinates: Coordinates,
}

impl<'a> Writer<'a> {
    fn line(self, points: impl IntoIterator<Item = impl Into<Position>>) -> Value {
        let written =
            |at: Position| Value::from_iter(self.coordinates.write_in_plan(*at).into_iter().chain(at.height()));
        points.into_iter().map(|at| written(at.into())).collect()
    }

    fn rings<'b>(self, rings: impl Iterator<Item = &'b Vec<DVec2>>, height: impl Fn(DVec2) -> Option<f64>) -> Value {
        rings.map(|ring| self.line(ring.iter().chain(ring.first()).map(|&at| Position::new(at, height(at))))).collect()
    }

    /// What an odd number of rings enclose, as valid polygons.
    fn region(self, rings: &[Vec<DVec2>], properties: Value) -> Value {
        let mut level = Level::new();
        level.add_rings(Role::Walkable, FillRule::EvenOdd, rings.iter().map(|ring| ring.iter().map(DVec2::to_array)));
        let parts = bake(&level).map(|map| map.outline().polygons).unwrap_or_default();
        let polygon = |part: &WalkablePolygon| self.rings(rings_of(part), |_| None);
        match &parts[..] {
            [part] => feature("Polygon", polygon(part), properties),
            _ => feature("MultiPolygon", parts.iter().map(polygon).collect(), properties),
        }
    }

    fn flat_ground(self) -> Vec<Value> {
        let outline = self.map.outline();
        let polygons = cmm_build::internal::polygons_with_slits(self.map).into_iter();
        let polygons = polygons
            .map(|polygon| feature("Polygon", self.rings(rings_of(&polygon), |_| None), json!({"kind": "walkable"})));
        polygons
            .chain(
                outline.thin_walls.iter().map(|&ends| feature("LineString", self.line(ends), json!({"kind": "wall"}))),
            )
            .collect()
    }

    fn on_layer(plan: &FloorPlan, layer: usize, kind: &str) -> Value {
        let (name, [up, down]) = (&plan.layers[layer].name, plan.layers[layer].pace);
        json!({"kind": kind, "floor": name, "floor_index": layer, "pace_up": up, "pace_down": down})
    }

    fn floors(self, plan: &FloorPlan) -> Vec<Value> {
        let (mut features, walls) = (Vec::new(), self.map.parts().walls.linked());
        for polygon in self.map.outline().polygons {
            let rings = self.rings(rings_of(&polygon), |at| Some(plan.layers[polygon.layer].surface.at(at).0));
            features.push(feature("Polygon", rings, Self::on_layer(plan, polygon.layer, "walkable")));
        }
        let sides = walls
            .iter()
            .zip(&plan.wall_layers)
            .map(|(wall, &layer)| (layer, [wall.start, walls[wall.next as usize].start]));
        let sides = BTreeSet::from_iter(sides);
        let thin = sides
            .iter()
            .filter(|&&(layer, [a, b])| a < b && sides.contains(&(layer, [b, a])))
            .map(|&side| ("wall", side));
        for (kind, (layer, ends)) in thin.chain(plan.joins.iter().map(|join| ("join", (join.from, join.ends)))) {
            let line = self.line(ends.map(|end| self.map.parts().grid.corner(end)));
            features.push(feature("LineString", line, Self::on_layer(plan, layer as usize, kind)));
        }
        features
    }

    fn surfaces(self, plan: &'a FloorPlan) -> impl Iterator<Item = Value> {
        /// A terrain is written a part at a time.
        const TRIANGLES: usize = 1000;
        plan.layers.iter().enumerate().filter(|entry| !entry.1.rings.is_empty()).flat_map(move |(index, layer)| {
            layer.surface.triangles().chunks(TRIANGLES).map(move |triangles| {
                let polygons = triangles.iter().map(|&[a, b, c]| json!([self.line([a, b, c, a])]));
                feature("MultiPolygon", polygons.collect(), Self::on_layer(plan, index, "surface"))
            })
        })
    }

    fn markings(self) -> impl Iterator<Item = Value> {
        let areas =
            self.map.areas().iter().map(move |area| {
                self.region(&area.rings, placed(json!({"kind": "area", "tag": area.tag}), &area.floor))
            });
        let heights = self
            .map
            .heights()
            .iter()
            .map(move |block| self.region(&block.rings, json!({"kind": "height", "height": block.height})));
        let links = self.map.links().iter().map(move |link| {
            let properties = json!({"kind": "link", "tag": link.tag, "one_way": link.is_one_way, "cost": link.cost});
            feature("LineString", self.line(link.positions()), properties)
        });
        let doors = self.map.doors().iter().map(move |door| {
            feature(
                "LineString",
                self.line(door.ends),
                placed(json!({"kind": "door", "name": door.name, "open": door.is_open}), &door.floor),
            )
        });
        areas.chain(heights).chain(links).chain(doors)
    }

    fn axis(self) -> impl Iterator<Item = Value> {
        self.map.axis_lines().into_iter().map(move |line| {
            let clearance = Vec::from_iter(line.iter().map(|at| at.clearance));
            feature(
                "LineString",
                self.line(line.iter().map(|at| at.point)),
                json!({"kind": "axis", "clearance": clearance}),
            )
        })
    }
}
