//! `cmm export`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cmm_map::CorridorMap;
use cmm_map::internal::AtomicFile;
use glam::DVec2;
use serde_json::{Value, json};

use crate::output::{extension, refuse_to_overwrite};

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The file to write
    #[arg(short, long, value_name = "OUT.geojson")]
    output: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        refuse_to_overwrite(&self.map, &self.output)?;
        let name = self.output.display();
        ensure!(
            ["geojson", "json", ""].contains(&extension(&self.output).as_str()),
            "{name}: an export is a .geojson file"
        );
        let map = CorridorMap::load(&self.map)?;
        let write = || {
            let mut file = AtomicFile::create(&self.output)?;
            write!(file, r#"{{"type":"FeatureCollection","features":["#)?;
            for (index, feature) in features(&map).enumerate() {
                write!(file, "{}\n{feature}", if index == 0 { "" } else { "," })?;
            }
            writeln!(file, "\n]}}")?;
            file.commit()
        };
        write().with_context(|| name.to_string())
    }
}

fn features(map: &CorridorMap) -> impl Iterator<Item = Value> {
    let feature = |kind: &str, coordinates: Value, properties: Value| json!({"type": "Feature", "properties": properties, "geometry": {"type": kind, "coordinates": coordinates}});
    let closed =
        |ring: &Vec<DVec2>| -> Vec<[f64; 2]> { ring.iter().chain(ring.first()).map(DVec2::to_array).collect() };
    let outline = map.outline();
    let areas = outline.polygons.into_iter().map(move |polygon| {
        let rings: Vec<_> = [&polygon.exterior].into_iter().chain(&polygon.holes).map(closed).collect();
        feature("Polygon", json!(rings), json!({"kind": "walkable"}))
    });
    let walls = outline
        .thin_walls
        .into_iter()
        .map(move |ends| feature("LineString", json!(ends.map(<[f64; 2]>::from)), json!({"kind": "wall"})));
    let axis = map.axis_lines().into_iter().map(move |line| {
        let (points, clearance): (Vec<_>, Vec<_>) = line.iter().map(|at| (at.point.to_array(), at.clearance)).unzip();
        feature("LineString", json!(points), json!({"kind": "axis", "clearance": clearance}))
    });
    areas.chain(walls).chain(axis)
}
