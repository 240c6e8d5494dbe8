//! The coordinates that a command reads and writes.

use anyhow::{Context, Result};
use cmm_map::{CorridorMap, Projection};
use glam::DVec2;

#[derive(clap::Args, Default)]
pub struct Lonlat {
    /// Read and write points as longitude and latitude; lengths stay in metres
    #[arg(long, global = true)]
    lonlat: bool,
}

impl Lonlat {
    pub fn of(&self, map: &CorridorMap) -> Result<Coordinates> {
        let projection = || map.projection().copied().context("--lonlat needs a map of a geographic level");
        Ok(Coordinates(self.lonlat.then(projection).transpose()?))
    }
}

/// The map's own, or longitude and latitude.
#[derive(Clone, Copy, Default)]
pub struct Coordinates(pub Option<Projection>);

impl Coordinates {
    pub fn read(&self, point: DVec2) -> Result<DVec2> {
        let projected = self.0.map_or(Some(point), |projection| projection.to_map(point));
        projected.with_context(|| format!("{},{} is not a longitude and latitude near the map", point.x, point.y))
    }

    pub fn write(&self, point: DVec2) -> [f64; 2] {
        self.0.map_or(point, |projection| projection.to_lonlat(point)).into()
    }

    /// `X,Y` for people, to about a tenth of a millimetre.
    pub fn show(&self, point: DVec2) -> String {
        let ([x, y], digits) = (self.write(point), if self.0.is_some() { 9 } else { 4 });
        format!("{x:.digits$},{y:.digits$}")
    }
}
