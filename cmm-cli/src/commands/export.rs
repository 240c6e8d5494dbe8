//! `cmm export`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cmm_build::{FillRule, Level, NavMesh, Role, nav_mesh};
use cmm_map::internal::AtomicFile;
use cmm_map::{CorridorMap, Outline, WalkablePolygon};
use glam::DVec2;
use serde_json::{Value, json};

use crate::arguments::distance;
use crate::coordinates::{Coordinates, Lonlat};
use crate::destinations::Destinations;
use crate::output::extension;

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT.geojson|obj")]
    output: PathBuf,
    /// The radius that an OBJ navigation mesh is for [default: 0]
    #[arg(long, value_name = "R", value_parser = distance, allow_negative_numbers = true)]
    radius: Option<f64>,
    #[command(flatten)]
    lonlat: Lonlat,
}

impl Args {
    pub fn run(self) -> Result<()> {
        Destinations::check([&self.output])?.protect([&self.map])?;
        let name = self.output.display();
        let map = CorridorMap::load(&self.map)?;
        let coordinates = self.lonlat.of(&map)?;
        let written = match extension(&self.output).as_str() {
            "geojson" | "json" | "" => {
                ensure!(self.radius.is_none(), "{name}: --radius is for an .obj file");
                write_geojson(&self.output, features(&map, coordinates))
            }
            "obj" => {
                ensure!(coordinates.projection.is_none(), "{name}: a mesh is in metres, so --lonlat does not apply");
                ensure!(map.layers().is_empty(), "{name}: a mesh can be made only of a map without floors");
                let radius = self.radius.unwrap_or(0.0);
                let mesh = nav_mesh(&map, radius);
                ensure!(!mesh.triangles.is_empty(), "{}: a radius of {radius} fits nowhere", self.map.display());
                write_obj(&self.output, &mesh)
            }
            _ => bail!("{name}: an export is a .geojson or .obj file"),
        };
        written.with_context(|| name.to_string())
    }
}

/// The level's x and y are the mesh's x and z, and its faces look up the y axis.
fn write_obj(path: &Path, mesh: &NavMesh) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    mesh.vertices.iter().try_for_each(|at| writeln!(file, "v {} 0 {}", at.x, at.y))?;
    mesh.triangles.iter().try_for_each(|[a, b, c]| writeln!(file, "f {} {} {}", a + 1, c + 1, b + 1))?;
    file.commit()
}

fn write_geojson(path: &Path, features: impl Iterator<Item = Value>) -> io::Result<()> {
    let mut file = AtomicFile::create(path)?;
    write!(file, r#"{{"type":"FeatureCollection","features":["#)?;
    for (index, feature) in features.enumerate() {
        write!(file, "{}\n{feature}", if index == 0 { "" } else { "," })?;
    }
    writeln!(file, "\n]}}")?;
    file.commit()
}

/// The walkable polygons, with each wall of zero width cut out as a slit a few grid steps wide. A
/// program that reads only the polygons would otherwise walk through it.
fn with_slits(map: &CorridorMap, outline: &Outline) -> Vec<WalkablePolygon> {
    let (mut level, half_width) = (Level::new(), 2.0 * map.summary().grid_step);
    for polygon in &outline.polygons {
        let rings = [&polygon.exterior].into_iter().chain(&polygon.holes);
        level.add_rings(Role::Walkable, FillRule::NonZero, rings.map(|ring| ring.iter().map(DVec2::to_array)));
    }
    for &[a, b] in &outline.thin_walls {
        let along = (b - a).normalize() * half_width;
        let (a, b, aside) = (a - along, b + along, along.perp());
        level.add_ring(Role::Obstacle, [a - aside, b - aside, b + aside, a + aside].map(<[f64; 2]>::from));
    }
    let slit =
        (!outline.thin_walls.is_empty() && map.layers().is_empty()).then(|| cmm_build::bake(&level).ok()).flatten();
    slit.map_or_else(|| outline.polygons.clone(), |map| map.outline().polygons)
}

fn features(map: &CorridorMap, coordinates: Coordinates) -> impl Iterator<Item = Value> {
    let feature = |kind: &str, coordinates: Value, properties: Value| json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}});
    let closed = move |ring: &Vec<DVec2>| -> Vec<[f64; 2]> {
        ring.iter().chain(ring.first()).map(|&at| coordinates.write_in_plan(at)).collect()
    };
    let outline = map.outline();
    let areas = with_slits(map, &outline).into_iter().map(move |polygon| {
        let rings: Vec<_> = [&polygon.exterior].into_iter().chain(&polygon.holes).map(closed).collect();
        let Some((layer, floors)) = map.layers().get(polygon.layer).zip(map.floors()) else {
            return feature("Polygon", json!(rings), json!({"kind": "walkable"}));
        };
        let raised = |(ring, written): (&Vec<DVec2>, Vec<[f64; 2]>)| {
            Vec::from_iter(
                ring.iter().cycle().zip(written).map(|(&at, [x, y])| [x, y, floors.ground(polygon.layer as u32, at).0]),
            )
        };
        let rings = Vec::from_iter([&polygon.exterior].into_iter().chain(&polygon.holes).zip(rings).map(raised));
        feature(
            "Polygon",
            json!(rings),
            json!({"kind": "walkable", "floor": layer.name, "pace_up": layer.pace[0], "pace_down": layer.pace[1]}),
        )
    });
    let walls = outline.thin_walls.into_iter().filter(|_| map.layers().is_empty()).map(move |ends| {
        feature("LineString", json!(ends.map(|at| coordinates.write_in_plan(at))), json!({"kind": "wall"}))
    });
    let axis = map.axis_lines().into_iter().map(move |line| {
        let (points, clearance): (Vec<_>, Vec<_>) =
            line.iter().map(|at| (coordinates.write_in_plan(at.point), at.clearance)).unzip();
        feature("LineString", json!(points), json!({"kind": "axis", "clearance": clearance}))
    });
    let line = move |ends: [DVec2; 2], properties| {
        feature("LineString", json!(ends.map(|at| coordinates.write_in_plan(at))), properties)
    };
    let tagged = map.areas().iter().map(move |area| {
        feature(
            "Polygon",
            json!(Vec::from_iter(area.rings.iter().map(closed))),
            json!({"kind": "area", "tag": area.tag}),
        )
    });
    let links = map.links().iter().map(move |link| {
        line(link.ends, json!({"kind": "link", "tag": link.tag, "one_way": link.is_one_way, "cost": link.cost}))
    });
    let doors = map
        .doors()
        .iter()
        .map(move |door| line(door.ends, json!({"kind": "door", "name": door.name, "open": door.is_open})));
    let heights = map.heights().iter().map(move |block| {
        feature(
            "Polygon",
            json!(Vec::from_iter(block.rings.iter().map(closed))),
            json!({"kind": "height", "height": block.height}),
        )
    });
    areas.chain(walls).chain(tagged).chain(heights).chain(links).chain(doors).chain(axis)
}
