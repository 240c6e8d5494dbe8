//! `cmm path`

use std::path::PathBuf;

use anyhow::Result;
use cmm_map::CorridorMap;
use cmm_query::{Path, Planner, QueryError, Variation};
use glam::DVec2;
use serde::Serialize;

use crate::arguments::{point, share};
use crate::coordinates::{Coordinates, Lonlat};
use crate::output::{print, print_json, progress, timed};
use crate::queries::{self, Query};

#[derive(Clone, Copy, clap::ValueEnum)]
enum Style {
    /// The shortest through the corridor that keeps the radius clear
    Shortest,
    /// Without kinks, and away from the walls
    Smooth,
    /// Along the axis, with the most clearance
    Backbone,
}

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The start
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, requires = "to", required_unless_present = "queries")]
    from: Option<DVec2>,
    /// The goal
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<DVec2>,
    /// A file with `x0 y0 x1 y1 [radius]` on each line, or a Moving AI .scen; prints a JSON line for each
    #[arg(long, value_name = "FILE", conflicts_with_all = ["from", "to"])]
    queries: Option<PathBuf>,
    /// The character's radius
    #[arg(long, value_name = "R", default_value_t = 0.0, allow_negative_numbers = true)]
    radius: f64,
    /// The kind of path [default: shortest, or smooth with --variation]
    #[arg(long)]
    style: Option<Style>,
    /// How far a smooth path strays, from 0 to 1
    #[arg(long, value_name = "V", value_parser = share)]
    variation: Option<f64>,
    /// Picks the variation
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
struct Answer {
    status: &'static str,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    length: Option<f64>,
    points: Vec<[f64; 2]>,
    micros: f64,
}

/// The status of a sound query that has no path. Any other error is bad input.
pub fn status_of(error: &QueryError) -> Option<&'static str> {
    match error {
        QueryError::Outside { .. } | QueryError::TooNearWall { .. } => Some("outside"),
        QueryError::TooWide { .. } | QueryError::Unreachable => Some("unreachable"),
        _ => None,
    }
}

impl Args {
    pub fn run(self) -> Result<()> {
        let map = CorridorMap::load(&self.map)?;
        let (mut planner, coordinates) = (Planner::new(&map), self.lonlat.of(&map)?);
        if let Some(file) = &self.queries {
            let queries = queries::read(file)?;
            let bar = progress("planning", queries.len() as u64);
            for query in bar.wrap_iter(queries.iter()) {
                let (answer, _) = self.answer(&mut planner, query, coordinates)?;
                if std::io::IsTerminal::is_terminal(&std::io::stdout()) {
                    bar.suspend(|| print_json(&answer))
                } else {
                    print_json(&answer)
                }?;
            }
            return Ok(());
        }

        let query = Query { start: self.from.unwrap_or_default(), goal: self.to.unwrap_or_default(), radius: None };
        let (answer, path) = self.answer(&mut planner, &query, coordinates)?;
        match &path {
            _ if self.json => print_json(&answer)?,
            Ok(path) => {
                let points = path.points().iter().map(|&at| format!("\n{}", coordinates.show(at)));
                print(format_args!("found, length {:.4}{}", path.length(), points.collect::<String>()))?;
            }
            Err(_) => print(answer.status)?,
        }
        Ok(path.map(drop)?)
    }

    fn answer(
        &self,
        planner: &mut Planner,
        query: &Query,
        coordinates: Coordinates,
    ) -> Result<(Answer, Result<Path, QueryError>)> {
        let query = &Query { start: coordinates.read(query.start)?, goal: coordinates.read(query.goal)?, ..*query };
        let (path, time) = timed(|| self.plan(planner, query));
        let micros = time.as_nanos() as f64 / 1000.0;
        let answer = match &path {
            Ok(path) => Answer {
                status: "found",
                reason: None,
                length: Some(path.length()),
                points: path.points().iter().map(|&at| coordinates.write(at)).collect(),
                micros,
            },
            Err(error) => Answer {
                status: status_of(error).ok_or(*error)?,
                reason: Some(error.to_string()),
                length: None,
                points: Vec::new(),
                micros,
            },
        };
        Ok((answer, path))
    }

    fn plan(&self, planner: &mut Planner, query: &Query) -> Result<Path, QueryError> {
        let corridor = planner.corridor(query.start, query.goal, query.radius.unwrap_or(self.radius))?;
        Ok(match self.style.or(self.variation.map(|_| Style::Smooth)).unwrap_or(Style::Shortest) {
            Style::Shortest => corridor.shortest_path(),
            Style::Smooth => corridor.smooth_path(&Variation::perlin(self.seed).amount(self.variation.unwrap_or(0.0))),
            Style::Backbone => corridor.backbone_path(),
        })
    }
}
