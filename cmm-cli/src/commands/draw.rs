//! `cmm draw`

use std::path::PathBuf;

use anyhow::Result;
use cmm_crowd::{CrowdOptions, Goal};
use cmm_map::{CorridorMap, Position};
use cmm_query::{Path, Planner};
use glam::DVec2;

use crate::arguments::{numbers, point};
use crate::coordinates::Lonlat;
use crate::destinations::Destinations;
use crate::picture::{Encoding, Picture, Storey};
use crate::planning::{Routing, Smoothing};
use crate::walking::{DEFAULT_DT, DEFAULT_RADIUS, count_steps, scattered_crowd, simulate};

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// The picture to write
    #[arg(short, long, value_name = "OUT.svg|png")]
    output: PathBuf,
    /// The longer side of the picture
    #[arg(long, value_name = "PIXELS", default_value_t = 1600, value_parser = clap::value_parser!(u32).range(16..=16_000))]
    size: u32,
    /// Show only this box [default: the whole map]
    #[arg(long, value_name = "X0,Y0,X1,Y1", value_parser = numbers::<4>, allow_hyphen_values = true)]
    view: Option<[f64; 4]>,
    /// Show only this floor: a layer's name, or a height [default: all, from above]
    #[arg(long, value_name = "NAME|HEIGHT", allow_hyphen_values = true)]
    floor: Option<String>,
    /// Draw the axis, coloured by clearance [default: unless there is a corridor or a crowd]
    #[arg(long, value_name = "true|false", num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true)]
    axis: Option<bool>,
    /// Draw the corridor from here, with its backbone and its shortest and smooth paths
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, requires = "to")]
    from: Option<Position>,
    /// The corridor's goal
    #[arg(long, value_name = "X,Y", value_parser = point, allow_hyphen_values = true, requires = "from")]
    to: Option<Position>,
    /// The radius of the character or the agents [default: 0 for a corridor, 0.25 for agents]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// Also draw this many varied paths; with --lane, half of them go the other way
    #[arg(long, value_name = "N", default_value_t = 0, requires = "from", value_parser = clap::value_parser!(u64).range(..=10_000))]
    paths: u64,
    /// Also draw up to this many routes that go other ways
    #[arg(long, value_name = "K", default_value_t = 1, requires = "from", value_parser = clap::value_parser!(u8).range(1..=64))]
    alternatives: u8,
    /// Draw a crowd of this many, coloured by heading
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// How long the crowd walks first
    #[arg(long, value_name = "S", default_value_t = 30.0, allow_negative_numbers = true)]
    seconds: f64,
    /// Picks the paths and the crowd
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    lonlat: Lonlat,
    #[command(flatten)]
    routing: Routing,
    #[command(flatten)]
    smoothing: Smoothing,
}

impl Args {
    pub fn run(self) -> Result<()> {
        Destinations::check([&self.output])?.protect([&self.map])?;
        let encoding = Encoding::of(&self.output)?;
        let map = CorridorMap::load(&self.map)?;
        let coordinates = self.lonlat.of(&map)?;
        let view = match self.view {
            Some([x0, y0, x1, y1]) => {
                [coordinates.read_in_plan(DVec2::new(x0, y0))?, coordinates.read_in_plan(DVec2::new(x1, y1))?]
            }
            None => map.bounds(),
        };
        let mut picture = Picture::of_storey(&map, view, self.size, Storey::of(&map, self.floor.as_deref())?)?;
        if self.axis.unwrap_or(self.from.is_none() && self.agents.is_none()) {
            picture.add_axis(&map);
        }
        let mut planner = Planner::new(&map);
        let influence = self.routing.influence(&planner, coordinates)?;
        if let Some((from, to)) = self.from.zip(self.to) {
            let (from, to) = (coordinates.read(from)?, coordinates.read(to)?);
            let query = self.routing.query(&map, self.radius.unwrap_or(0.0), influence.as_ref())?;
            let (corridor, smoothing) = (planner.corridor(from, to, &query)?, &self.smoothing);
            let back = smoothing.lane.and_then(|_| planner.corridor(to, from, &query).ok());
            let varied = |index: u64| {
                let variation =
                    smoothing.variation(self.seed.wrapping_add(index)).amount(smoothing.variation.unwrap_or(1.0));
                let back = back.as_ref().filter(|_| index % 2 == 1);
                (smoothing.path(back.unwrap_or(&corridor), &variation, influence.as_ref()), back.is_some())
            };
            let variation = smoothing.variation(self.seed);
            let smooth = smoothing.path(
                &corridor,
                &if self.paths > 0 { variation.amount(0.0).lane(0.0) } else { variation },
                influence.as_ref(),
            );
            picture.add_corridor(&corridor, &smooth, (0..self.paths).map(varied));
            if self.alternatives > 1 {
                let others = planner.alternatives(from, to, &query, self.alternatives.into())?;
                picture
                    .add_alternatives(&others.iter().skip(1).map(|other| other.shortest_path()).collect::<Vec<Path>>());
            }
        }
        influence.iter().for_each(|influence| picture.add_influence(&map, influence));
        picture.add_features(&map);
        if let Some(agents) = self.agents {
            let mut options = CrowdOptions::default();
            options.seed = self.seed;
            let mut crowd =
                scattered_crowd(&map, options, agents, self.radius.unwrap_or(DEFAULT_RADIUS), &Goal::roam())?;
            simulate(&mut crowd, count_steps(self.seconds, DEFAULT_DT)?, DEFAULT_DT, |_, _| Ok(()))?;
            picture.add_crowd(&crowd);
        }
        picture.save(&self.output, encoding)
    }
}
