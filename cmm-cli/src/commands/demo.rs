//! `cmm demo`

use std::path::PathBuf;

use anyhow::{Context, Result};
use cmm_crowd::{CrowdOptions, Goal};
use cmm_levels::generate::{CITY_SIZE, city};
use cmm_map::CorridorMap;
use cmm_query::{Corridor, Planner, Variation};
use glam::DVec2;

use super::build::bake_with_bar;
use crate::destinations::Destinations;
use crate::output::{milliseconds, print, timed, write_file};
use crate::picture::{Encoding, Picture};
use crate::walking::{DEFAULT_DT, DEFAULT_RADIUS, count_steps, scattered_crowd, simulate};

const AGENTS: usize = 10_000;
const SECONDS: f64 = 60.0;
const QUERIES: usize = 1000;
const PATH_RADIUS: f64 = 0.5;
const PIXELS: u32 = 1400;
const FILES: [&str; 5] = ["city.geojson", "city.cmm", "axis.png", "corridor.png", "crowd.png"];

#[derive(clap::Args)]
pub struct Args {
    /// The folder for the level, the map and the pictures
    #[arg(long, value_name = "DIR", default_value = "cmm-demo")]
    out: PathBuf,
}

impl Args {
    pub fn run(self) -> Result<()> {
        std::fs::create_dir_all(&self.out).with_context(|| self.out.display().to_string())?;
        Destinations::check(&FILES.map(|name| self.out.join(name)))?;
        let map = self.bake_city()?;
        self.plan_paths(&map)?;
        self.walk_crowd(&map)?;
        print(format_args!(
            "wrote  city.geojson, city.cmm, axis.png, corridor.png and crowd.png in {}",
            self.out.display()
        ))
    }

    fn draw(&self, name: &str, map: &CorridorMap, view: [DVec2; 2], add: impl FnOnce(&mut Picture)) -> Result<()> {
        let mut picture = Picture::of_level(map, view, PIXELS)?;
        add(&mut picture);
        picture.save(&self.out.join(name), Encoding::Png)
    }

    fn bake_city(&self) -> Result<CorridorMap> {
        let generated = city(CITY_SIZE, 0)?;
        write_file(&self.out.join("city.geojson"), generated.to_geojson().as_bytes())?;
        let level = generated.level();
        let (baked, time) = timed(|| bake_with_bar(&level));
        let map = baked?.map;
        map.save(self.out.join("city.cmm"))?;
        print(format_args!(
            "bake   a city of {CITY_SIZE} m with {} walls, for every radius: {:.1} ms",
            map.summary().walls,
            milliseconds(time)
        ))?;
        self.draw("axis.png", &map, map.bounds(), |picture| picture.add_axis(&map))?;
        Ok(map)
    }

    fn plan_paths(&self, map: &CorridorMap) -> Result<()> {
        let places = cmm_crowd::Crowd::new(map, CrowdOptions::default())?.free_places(2 * QUERIES, PATH_RADIUS)?;
        let mut planner = Planner::new(map);
        let (corridors, routing) = timed(|| -> Vec<Corridor> {
            places.chunks(2).filter_map(|pair| planner.corridor(pair[0], pair[1], PATH_RADIUS).ok()).collect()
        });
        let (shortest, pulling) =
            timed(|| -> Vec<f64> { corridors.iter().map(|corridor| corridor.shortest_path().length()).collect() });
        let (_, smoothing) = timed(|| {
            corridors
                .iter()
                .for_each(|corridor| drop(std::hint::black_box(corridor.smooth_path(&Variation::perlin(1)))))
        });
        let [routing, pulling, smoothing] =
            [routing, pulling, smoothing].map(|time| time.as_secs_f64() * 1e6 / corridors.len() as f64);
        print(format_args!(
            "query  {} random trips of {:.0} m on average: corridor {routing:.1} µs, shortest path {pulling:.1} µs, smooth path {smoothing:.1} µs",
            corridors.len(),
            shortest.iter().sum::<f64>() / corridors.len() as f64,
        ))?;

        /// A trip of about this many metres shows both its route and its detail.
        const SHOWN_LENGTH: f64 = 220.0;
        let shown = corridors
            .iter()
            .zip(&shortest)
            .min_by_key(|(_, length)| (**length - SHOWN_LENGTH).abs() as u32)
            .context("no trip was found")?
            .0;
        let view = shown
            .backbone()
            .iter()
            .fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at.point - 20.0), max.max(at.point + 20.0)]);
        let varied = (0..20).map(|seed| (shown.smooth_path(&Variation::perlin(seed)), false));
        self.draw("corridor.png", map, view, |picture| {
            picture.add_corridor(shown, &shown.smooth_path(&Variation::NONE), varied)
        })
    }

    fn walk_crowd(&self, map: &CorridorMap) -> Result<()> {
        let mut crowd = scattered_crowd(map, CrowdOptions::default(), AGENTS, DEFAULT_RADIUS, &Goal::roam())?;
        let report = simulate(&mut crowd, count_steps(SECONDS, DEFAULT_DT)?, DEFAULT_DT, |_, _| Ok(()))?;
        print(format_args!(
            "crowd  {AGENTS} agents for {SECONDS} s: {:.2} ms a step, {:.0} times real time, {} arrivals",
            report.step_ms,
            DEFAULT_DT * 1000.0 / report.step_ms,
            report.arrivals
        ))?;
        self.draw("crowd.png", map, map.bounds(), |picture| picture.add_crowd(&crowd))
    }
}
