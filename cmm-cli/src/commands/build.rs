//! `cmm build`

use std::path::PathBuf;

use anyhow::{Context, Result};
use cmm_build::{Baked, BuildError, Level, bake_with_report};
use serde::Serialize;

use super::info::Info;
use crate::arguments::Threads;
use crate::output::{milliseconds, print, print_json, progress, refuse_to_overwrite, timed};

#[derive(clap::Args)]
pub struct Args {
    /// GeoJSON, WKT, a Moving AI .map or a .mesh
    level: PathBuf,
    /// The map to write
    #[arg(short, long, value_name = "MAP.cmm")]
    output: PathBuf,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Report {
    #[serde(flatten)]
    info: Info,
    build_ms: f64,
}

impl Args {
    pub fn run(self) -> Result<()> {
        refuse_to_overwrite(&self.level, &self.output)?;
        rayon::ThreadPoolBuilder::new().num_threads(self.threads.count()).build_global()?;
        let level = cmm_levels::read_level(&self.level)?;
        let (baked, time) = timed(|| bake_with_bar(&level));
        let map = baked.with_context(|| self.level.display().to_string())?.map;
        map.save(&self.output)?;
        let report = Report { info: Info::of(&map), build_ms: milliseconds(time) };
        if self.json {
            print_json(&report)
        } else {
            print(format_args!("{}\nbaked in       {:.1} ms", report.info, report.build_ms))
        }
    }
}

pub fn bake_with_bar(level: &Level) -> Result<Baked, BuildError> {
    const TICKS: u64 = 1000;
    let bar = progress("baking", TICKS);
    bake_with_report(level, |share| bar.set_position((share * TICKS as f64) as u64))
}
