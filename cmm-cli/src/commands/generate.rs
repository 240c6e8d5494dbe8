//! `cmm generate`

use std::path::PathBuf;

use anyhow::Result;
use cmm_levels::generate::{CITY_SIZE, VILLAGE_SIZE, city, village};

use crate::destinations::Destinations;
use crate::output::write_file;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Kind {
    /// Irregular blocks, plazas, alleys and dead ends
    City,
    /// Houses with rooms and doors
    Village,
}

#[derive(clap::Args)]
pub struct Args {
    kind: Kind,
    /// The GeoJSON file to write
    #[arg(short, long, value_name = "LEVEL.geojson")]
    output: PathBuf,
    /// The side of the level [default: 500 for a city, 100 for a village]
    #[arg(long, value_name = "METRES", allow_negative_numbers = true)]
    size: Option<f64>,
    /// The same seed gives the same level
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        Destinations::check([&self.output])?;
        let generated = match self.kind {
            Kind::City => city(self.size.unwrap_or(CITY_SIZE), self.seed),
            Kind::Village => village(self.size.unwrap_or(VILLAGE_SIZE), self.seed),
        };
        write_file(&self.output, generated?.to_geojson().as_bytes())
    }
}
