//! `cmm info`

use std::fmt;
use std::path::PathBuf;

use anyhow::Result;
use cmm_map::{CorridorMap, Summary};
use serde::Serialize;

use crate::output::{print, print_json};

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let info = Info::of(&CorridorMap::load(&self.map)?);
        if self.json { print_json(&info) } else { print(info) }
    }
}

#[derive(Serialize)]
pub struct Info {
    walkable_area: f64,
    components: usize,
    holes: usize,
    cycles: usize,
    bounds: [f64; 4],
    max_clearance: f64,
    walls: usize,
    cells: usize,
    junctions: usize,
    grid_step: f64,
}

impl Info {
    pub fn of(map: &CorridorMap) -> Self {
        let Summary {
            walkable_area, components, holes, cycles, max_clearance, walls, cells, junctions, grid_step, ..
        } = map.summary();
        let [min, max] = map.bounds();
        Self {
            walkable_area,
            components,
            holes,
            cycles,
            bounds: [min.x, min.y, max.x, max.y],
            max_clearance,
            walls,
            cells,
            junctions,
            grid_step,
        }
    }
}

impl fmt::Display for Info {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [x0, y0, x1, y1] = self.bounds;
        writeln!(f, "walkable area  {:.2}", self.walkable_area)?;
        writeln!(f, "bounds         {x0},{y0} to {x1},{y1}")?;
        writeln!(f, "components     {}", self.components)?;
        writeln!(f, "holes          {}", self.holes)?;
        writeln!(f, "max clearance  {:.3}", self.max_clearance)?;
        writeln!(f, "walls          {}, on a grid of {}", self.walls, self.grid_step)?;
        write!(f, "axis           cells {}, cycles {}, junctions {}", self.cells, self.cycles, self.junctions)
    }
}
