//! `cmm bench`

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use cmm_crowd::{Crowd, CrowdOptions, Event, Goal};
use cmm_map::CorridorMap;
use cmm_query::{Planner, Scope};
use cmm_study::overlapping_share;
use serde_json::{Value, json};

use crate::arguments::Threads;
use crate::output::{extension, milliseconds, print, print_json, progress, timed};
use crate::reading::Reading;
use crate::walking::{DEFAULT_DT, DEFAULT_RADIUS, count_steps, scattered_crowd};

const QUERIES: u64 = 1000;

#[derive(clap::Args)]
pub struct Args {
    /// A level, or a map from `cmm build`
    #[arg(value_name = "LEVEL|MAP")]
    input: PathBuf,
    /// How many agents
    #[arg(long, value_name = "N", conflicts_with = "density")]
    agents: Option<usize>,
    /// Agents for each square metre of walkable area
    #[arg(long, value_name = "D", default_value_t = 0.1, allow_negative_numbers = true)]
    density: f64,
    /// The radius of the queries and the agents
    #[arg(long, value_name = "R", default_value_t = DEFAULT_RADIUS, allow_negative_numbers = true)]
    radius: f64,
    /// How long the crowd mixes before it is timed
    #[arg(long, value_name = "S", default_value_t = 60.0, allow_negative_numbers = true)]
    mix: f64,
    /// How long it is timed for
    #[arg(long, value_name = "S", default_value_t = 30.0, allow_negative_numbers = true)]
    seconds: f64,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

/// The mean, and the value that 99% do not exceed.
fn mean_and_p99(mut values: Vec<f64>) -> [f64; 2] {
    values.sort_by(f64::total_cmp);
    let p99 = values.get((values.len() * 99).div_ceil(100).saturating_sub(1)).copied().unwrap_or(0.0);
    [values.iter().sum::<f64>() / values.len().max(1) as f64, p99]
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.threads.install()?;
        ensure!((0.0..=100.0).contains(&self.density), "--density must be from 0 to 100, not {}", self.density);
        let steps = [count_steps(self.mix, DEFAULT_DT).context("--mix")?, count_steps(self.seconds, DEFAULT_DT)?];
        let (map, mut figures) = self.map()?;
        let agents = self.agents.unwrap_or((self.density * map.summary().walkable_area).round() as usize);
        let (crowd, spawning) =
            timed(|| scattered_crowd(&map, CrowdOptions::default(), agents, self.radius, &Goal::roam()));
        let mut crowd = crowd?;
        figures.extend(self.time_queries(&map)?);
        figures.extend([("agents", agents as f64), ("spawn_ms", milliseconds(spawning))]);
        figures.extend(time_crowd(&mut crowd, steps)?);
        if self.json {
            return print_json(&Value::from_iter(figures.into_iter().map(|(name, value)| (name, json!(value)))));
        }
        figures
            .into_iter()
            .try_for_each(|(name, value)| print(format_args!("{name:<20} {}", (value * 1e3).round() / 1e3)))
    }

    fn map(&self) -> Result<(CorridorMap, Vec<(&'static str, f64)>)> {
        if extension(&self.input) == "cmm" {
            let (map, time) = timed(|| CorridorMap::load(&self.input));
            return Ok((map?, vec![("load_ms", milliseconds(time))]));
        }
        let level = cmm_levels::read_level_with(&self.input, &self.reading.options())?.level;
        let (map, time) = timed(|| cmm_build::bake(&level));
        Ok((map.with_context(|| self.input.display().to_string())?, vec![("build_ms", milliseconds(time))]))
    }

    fn time_queries(&self, map: &CorridorMap) -> Result<[(&'static str, f64); 2]> {
        let (mut planner, mut times) = (Planner::new(map), Vec::new());
        for seed in 0..QUERIES {
            let Some(start) = planner.random_point(self.radius, Scope::ANYWHERE, 2 * seed)? else { break };
            let goal = planner
                .random_point(self.radius, Scope::ANYWHERE.reachable_from(start), 2 * seed + 1)?
                .unwrap_or(start);
            let (is_found, time) = timed(|| planner.path(start, goal, self.radius).is_ok());
            times.extend(is_found.then_some(time.as_secs_f64() * 1e6));
        }
        let [mean, p99] = mean_and_p99(times);
        Ok([("query_us", mean), ("query_p99_us", p99)])
    }
}

fn time_crowd(crowd: &mut Crowd, [mixing, timing]: [u64; 2]) -> Result<[(&'static str, f64); 6]> {
    let (mut times, mut arrivals) = (Vec::new(), 0);
    for step in progress("walking", mixing + timing).wrap_iter(0..mixing + timing) {
        let (outcome, time) = timed(|| crowd.step(DEFAULT_DT));
        outcome?;
        if step >= mixing {
            times.push(time.as_secs_f64() * 1e3);
            arrivals += crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        }
    }
    let ([mean, p99], count) = (mean_and_p99(times), crowd.len().max(1) as f64);
    Ok([
        ("step_ms", mean),
        ("step_p99_ms", p99),
        ("ns_per_agent", mean * 1e6 / count),
        ("arrivals", arrivals as f64),
        ("mean_speed", crowd.agents().map(|agent| agent.velocity.length()).sum::<f64>() / count),
        ("overlapping_share", overlapping_share(crowd)),
    ])
}
