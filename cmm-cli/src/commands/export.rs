//! `cmm export`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cmm_build::{NavMesh, nav_mesh};
use cmm_map::CorridorMap;
use cmm_map::internal::AtomicFile;

use crate::arguments::distance;
use crate::coordinates::Lonlat;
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
                crate::geojson::write(&self.output, &map, coordinates)
            }
            "obj" => {
                ensure!(coordinates.projection.is_none(), "{name}: a mesh is in metres, so --lonlat does not apply");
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
    let mut vertices = (0..mesh.vertices.len() as u32).map(|vertex| mesh.position(vertex));
    vertices.try_for_each(|at| writeln!(file, "v {} {} {}", at.x, at.height().unwrap_or(0.0), at.y))?;
    mesh.triangles.iter().try_for_each(|[a, b, c]| writeln!(file, "f {} {} {}", a + 1, c + 1, b + 1))?;
    file.commit()
}
