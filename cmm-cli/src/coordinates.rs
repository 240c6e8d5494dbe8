//! The coordinates that a command reads and writes.

use anyhow::{Context, Result, ensure};
use cmm_map::{CorridorMap, Position, Projection};

#[derive(clap::Args, Default)]
pub struct Lonlat {
    /// Read and write points as longitude and latitude; lengths stay in metres
    #[arg(long, global = true)]
    lonlat: bool,
}

impl Lonlat {
    pub fn of(&self, map: &CorridorMap) -> Result<Coordinates> {
        let projection = || map.projection().copied().context("--lonlat needs a map of a geographic level");
        Ok(Coordinates::of(map, self.lonlat.then(projection).transpose()?))
    }
}

/// The level's own axes, or longitude and latitude.
#[derive(Clone, Copy, Default)]
pub struct Coordinates {
    pub projection: Option<Projection>,
    pub has_floors: bool,
    pub y_up: bool,
}

impl Coordinates {
    pub fn of(map: &CorridorMap, projection: Option<Projection>) -> Self {
        Self { projection, has_floors: !map.layers().is_empty(), y_up: map.y_up() }
    }

    /// Takes two or three numbers in the order in which they were typed.
    pub fn read(&self, typed: impl Into<Position>) -> Result<Position> {
        let typed: Position = typed.into();
        ensure!(
            typed.height().is_some() || !self.has_floors,
            "{},{}: the map has floors, so a point is X,Y,Z",
            typed.x,
            typed.y
        );
        let point = typed.height().filter(|_| self.y_up).map_or(typed, |z| [typed.x, z, typed.y].into());
        Ok(Position::new(self.read_in_plan(*point)?, point.height()))
    }

    /// A point as seen from above.
    pub fn read_in_plan(&self, point: glam::DVec2) -> Result<glam::DVec2> {
        let projected = self.projection.map_or(Some(point), |projection| projection.to_map(point));
        projected.with_context(|| format!("{},{} is not a longitude and latitude near the map", point.x, point.y))
    }

    pub fn write_in_plan(&self, point: glam::DVec2) -> [f64; 2] {
        self.projection.map_or(point, |projection| projection.to_lonlat(point)).into()
    }

    /// Three numbers if it has a height.
    pub fn write(&self, place: impl Into<Position>) -> Vec<f64> {
        let place: Position = place.into();
        match (self.write_in_plan(*place), place.height()) {
            ([x, z], Some(y)) if self.y_up => vec![x, y, z],
            (plan, height) => plan.into_iter().chain(height).collect(),
        }
    }

    pub fn show(&self, place: impl Into<Position>) -> String {
        self.show_numbers(&self.write(place))
    }

    /// For people, to about a tenth of a millimetre.
    pub fn show_numbers(&self, numbers: &[f64]) -> String {
        let digits = if self.projection.is_some() { 9 } else { 4 };
        numbers.iter().map(|number| format!("{number:.digits$}")).collect::<Vec<_>>().join(",")
    }
}
