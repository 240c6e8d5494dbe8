//! `cmm sim`

use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Event, Kernel};
use cmm_map::CorridorMap;
use cmm_map::internal::AtomicFile;
use serde::Serialize;

use crate::arguments::Threads;
use crate::coordinates::{Coordinates, Lonlat};
use crate::output::{print, print_json, progress, refuse_to_overwrite, timed};

pub const DEFAULT_RADIUS: f64 = 0.25;
pub const DEFAULT_DT: f64 = 0.1;

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`
    map: PathBuf,
    /// How many agents
    #[arg(long, value_name = "N")]
    agents: usize,
    /// How long to simulate
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: f64,
    /// Each agent's radius
    #[arg(long, value_name = "R", default_value_t = DEFAULT_RADIUS, allow_negative_numbers = true)]
    radius: f64,
    /// The time step
    #[arg(long, value_name = "SECONDS", default_value_t = DEFAULT_DT, allow_negative_numbers = true)]
    dt: f64,
    /// Picks the places, goals and speeds
    #[arg(long, value_name = "K", default_value_t = 0)]
    seed: u64,
    #[command(flatten)]
    threads: Threads,
    /// Use no vector kernel; the result is the same
    #[arg(long)]
    no_simd: bool,
    /// Write `id,frame,x,y` for each agent and step; frame 0 is the start
    #[arg(long, value_name = "OUT.csv")]
    trajectories: Option<PathBuf>,
    /// Write only every Nth frame
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    every: u64,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

#[derive(Serialize)]
pub struct Report {
    agents: usize,
    steps: u64,
    dt: f64,
    pub step_ms: f64,
    pub arrivals: usize,
    state_hash: String,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let steps = count_steps(self.seconds, self.dt)?;
        let mut options = CrowdOptions::default();
        (options.seed, options.threads) = (self.seed, self.threads.count());
        options.kernel = if self.no_simd { Kernel::Plain } else { Kernel::Vector };
        let map = CorridorMap::load(&self.map)?;
        let coordinates = self.lonlat.of(&map)?;
        let mut crowd = roaming_crowd(&map, options, self.agents, self.radius)?;

        let report = match &self.trajectories {
            Some(path) => self.record(path, &mut crowd, steps, coordinates)?,
            None => simulate(&mut crowd, steps, self.dt, |_, _| Ok(()))?,
        };
        if self.json {
            return print_json(&report);
        }
        let Report { agents, steps, dt, step_ms, arrivals, state_hash } = report;
        print(format_args!(
            "agents      {agents}\nsteps       {steps} of {dt} s\nmean step   {step_ms:.3} ms\narrivals    {arrivals}\nstate hash  {state_hash}"
        ))
    }

    fn record(&self, path: &Path, crowd: &mut Crowd, steps: u64, coordinates: Coordinates) -> Result<Report> {
        refuse_to_overwrite(&self.map, path)?;
        let mut record = || -> Result<Report> {
            let mut file = AtomicFile::create(path)?;
            writeln!(file, "id,frame,x,y")?;
            let report = simulate(crowd, steps, self.dt, |crowd, frame| {
                for agent in crowd.agents().take_while(|_| frame % self.every == 0) {
                    writeln!(file, "{},{frame},{}", agent.id.index(), coordinates.show(agent.position))?;
                }
                Ok(())
            })?;
            file.commit()?;
            Ok(report)
        };
        record().with_context(|| path.display().to_string())
    }
}

pub fn count_steps(seconds: f64, dt: f64) -> Result<u64> {
    const MOST_STEPS: f64 = 1e9;
    ensure!((1e-4..=60.0).contains(&dt), "--dt must be from 0.0001 to 60, not {dt}");
    ensure!(
        (0.0..=MOST_STEPS * dt).contains(&seconds),
        "--seconds must be at least 0 and at most a billion steps, not {seconds}"
    );
    Ok((seconds / dt).round() as u64)
}

/// Agents apart from each other, each walking to one random goal after another.
pub fn roaming_crowd(map: &CorridorMap, options: CrowdOptions, agents: usize, radius: f64) -> Result<Crowd> {
    let mut crowd = Crowd::new(map, options)?;
    for place in crowd.free_places(agents, radius)? {
        crowd.add(Agent::at(place).radius(radius).roam())?;
    }
    Ok(crowd)
}

/// Calls `observe` with each frame, the start included. That is not part of the step's time.
pub fn simulate(
    crowd: &mut Crowd,
    steps: u64,
    dt: f64,
    mut observe: impl FnMut(&Crowd, u64) -> Result<()>,
) -> Result<Report> {
    let (mut total, mut arrivals) = (Duration::ZERO, 0);
    observe(crowd, 0)?;
    for frame in progress("walking", steps).wrap_iter(1..=steps) {
        let (outcome, time) = timed(|| crowd.step(dt));
        outcome?;
        total += time;
        arrivals += crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        observe(crowd, frame)?;
    }
    let step_ms = (total.as_nanos() / u128::from(steps.max(1))) as f64 / 1e6;
    Ok(Report { agents: crowd.len(), steps, dt, step_ms, arrivals, state_hash: format!("{:016x}", crowd.state_hash()) })
}
