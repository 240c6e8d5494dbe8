//! `cmm info`

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use cmm_map::{CorridorMap, Summary};
use serde::Serialize;

use crate::coordinates::{Coordinates, Lonlat};
use crate::output::{print, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let map = CorridorMap::load(&self.map)?;
        let info = Info::of(&map, self.lonlat.of(&map)?);
        if self.json { print_json(&info) } else { print(info) }
    }
}

#[derive(Serialize)]
pub struct Info {
    walkable_area: f64,
    pub components: usize,
    holes: usize,
    cycles: usize,
    bounds: [f64; 4],
    max_clearance: f64,
    walls: usize,
    cells: usize,
    junctions: usize,
    grid_step: f64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    layers: Vec<Layer>,
    #[serde(skip_serializing_if = "Option::is_none")]
    projection_centre: Option<[f64; 2]>,
}

#[derive(Serialize)]
struct Layer {
    name: String,
    heights: [f64; 2],
}

impl Info {
    pub fn of(map: &CorridorMap, coordinates: Coordinates) -> Self {
        let Summary {
            walkable_area, components, holes, cycles, max_clearance, walls, cells, junctions, grid_step, ..
        } = map.summary();
        let [min, max] = map.bounds().map(|corner| coordinates.write_in_plan(corner));
        Self {
            walkable_area,
            components,
            holes,
            cycles,
            bounds: [min[0], min[1], max[0], max[1]],
            max_clearance,
            walls,
            cells,
            junctions,
            grid_step,
            layers: map
                .layers()
                .iter()
                .map(|layer| Layer { name: layer.name.clone(), heights: layer.heights() })
                .collect(),
            projection_centre: map.projection().map(|projection| projection.centre().into()),
        }
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x0, y0, x1, y1] = self.bounds;
        writeln!(f, "walkable area  {:.2}", self.walkable_area)?;
        writeln!(f, "bounds         {x0},{y0} to {x1},{y1}")?;
        if let Some([lon, lat]) = self.projection_centre {
            writeln!(f, "projection     metres east and north of {lon},{lat}")?;
        }
        if let Some([low, high]) =
            self.layers.iter().map(|layer| layer.heights).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
        {
            writeln!(f, "layers         {}, at heights from {low:.2} to {high:.2}", self.layers.len())?;
        }
        writeln!(f, "components     {}", self.components)?;
        writeln!(f, "holes          {}", self.holes)?;
        writeln!(f, "max clearance  {:.3}", self.max_clearance)?;
        writeln!(f, "walls          {}, on a grid of {}", self.walls, self.grid_step)?;
        write!(f, "axis           cells {}, cycles {}, junctions {}", self.cells, self.cycles, self.junctions)
    }
}
