//! `cmm sim`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cmm_crowd::{CrowdOptions, Goal, Kernel, Model};
use cmm_map::CorridorMap;
use cmm_study::{HeatMap, Report, Scenario, Simulation, TrajectoryRow};
use serde_json::json;

use crate::arguments::{Threads, assignment};
use crate::coordinates::Lonlat;
use crate::destinations::Destinations;
use crate::interrupt;
use crate::output::{extension, note, print, print_json, progress, write_file};
use crate::recording::Outputs;
use crate::results::Results;
use crate::trajectories::Run;
use crate::walking::{DEFAULT_DT, DEFAULT_RADIUS, Tally, count_steps, grouped_crowd, scattered_crowd, simulate};

/// The keys of a scenario whose values a snapshot brings with it.
const KEPT_BY_SNAPSHOT: [&str; 8] =
    ["seed", "model", "parameters", "rerouting", "neighbours", "neighbour_range", "attraction", "variation"];

#[derive(Clone, Copy, clap::ValueEnum)]
enum ModelName {
    Anticipation,
    SocialForce,
    Orca,
}

#[derive(clap::Args)]
pub struct Args {
    /// A map from `cmm build`, or a scenario
    #[arg(value_name = "MAP|SCENARIO.toml")]
    input: PathBuf,
    /// On a map: how many agents
    #[arg(long, value_name = "N")]
    agents: Option<usize>,
    /// On a map: each agent's radius [default: 0.25]
    #[arg(long, value_name = "R", allow_negative_numbers = true)]
    radius: Option<f64>,
    /// On a map: wander, and not walk to random goals
    #[arg(long)]
    wander: bool,
    /// On a map: walk in coherent groups of this many
    #[arg(long, value_name = "G", conflicts_with = "wander", value_parser = clap::value_parser!(u32).range(1..=100_000))]
    group_size: Option<u32>,
    /// How long to simulate
    #[arg(long, value_name = "S", allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// The time step [default: 0.1]
    #[arg(long, value_name = "SECONDS", allow_negative_numbers = true)]
    dt: Option<f64>,
    /// Picks the places, goals and speeds [default: 0]
    #[arg(long, value_name = "K")]
    seed: Option<u64>,
    /// How agents avoid each other [default: anticipation]
    #[arg(long)]
    model: Option<ModelName>,
    /// Change a value of the scenario, such as population.0.count=200; may be repeated
    #[arg(long, value_name = "KEY=VALUE", value_parser = assignment)]
    set: Vec<(String, String)>,
    /// Go on from a snapshot of this scenario, with the seed and the model that it was taken with
    #[arg(long, value_name = "SNAPSHOT")]
    resume: Option<PathBuf>,
    /// Write a snapshot of the scenario when it ends or is interrupted
    #[arg(long, value_name = "OUT")]
    snapshot: Option<PathBuf>,
    /// Plot a scenario's agents, crossings, densities and speeds against time
    #[arg(long, value_name = "OUT.svg")]
    plot: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Use no vector kernel; the result is the same
    #[arg(long)]
    no_simd: bool,
    #[command(flatten)]
    lonlat: Lonlat,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    outputs: Outputs,
    #[command(flatten)]
    results: Results,
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.threads.install()?;
        let others = || self.outputs.paths().chain(self.results.paths()).chain(&self.plot);
        let outputs = Destinations::check(others().chain(&self.snapshot))?;
        outputs.protect([&self.input])?;
        // Only a new snapshot may replace the one that the run goes on from.
        Destinations::check(others())?.protect(&self.resume)?;
        if extension(&self.input) == "toml" { self.run_scenario(&outputs) } else { self.run_on_map() }
    }

    fn kernel(&self) -> Kernel {
        if self.no_simd { Kernel::Plain } else { Kernel::Vector }
    }

    fn run_on_map(&self) -> Result<()> {
        let is_plain =
            self.set.is_empty() && [&self.resume, &self.snapshot, &self.plot].iter().all(|path| path.is_none());
        ensure!(is_plain, "--set, --resume, --snapshot and --plot are for a scenario");
        ensure!(!self.results.are_wanted(), "--report, --people and the other results are for a scenario");
        let Some((agents, seconds)) = self.agents.zip(self.seconds) else {
            clap::Error::raw(clap::error::ErrorKind::MissingRequiredArgument, "a map needs --agents and --seconds\n")
                .exit()
        };
        let dt = self.dt.unwrap_or(DEFAULT_DT);
        let (steps, map) = (count_steps(seconds, dt)?, CorridorMap::load(&self.input)?);
        let mut options = CrowdOptions::default();
        (options.seed, options.kernel) = (self.seed.unwrap_or(0), self.kernel());
        options.model = self
            .model
            .map_or(options.model, |name| [Model::Anticipation, Model::SocialForce, Model::Orca][name as usize]);
        let goal = if self.wander { Goal::wander() } else { Goal::roam() };
        let radius = self.radius.unwrap_or(DEFAULT_RADIUS);
        let mut crowd = match self.group_size {
            Some(size) => grouped_crowd(&map, options, agents, radius, size)?,
            None => scattered_crowd(&map, options, agents, radius, &goal)?,
        };

        let run = Run {
            coordinates: self.lonlat.of(&map)?,
            dt,
            steps,
            has_groups: self.group_size.is_some(),
            has_flights: false,
        };
        interrupt::defer();
        let (mut recorder, mut heat) = (self.outputs.open(&map, run)?, HeatMap::new(&map));
        let Tally { steps, step_ms, arrivals } = simulate(&mut crowd, steps, dt, |crowd, step| {
            if recorder.wants_heat() && step.is_multiple_of((0.5 / dt).ceil() as u64) {
                heat.add(crowd);
            }
            recorder.frame(
                step,
                crowd,
                crowd.glances_by_index().map(|agent| TrajectoryRow::at_a_glance(agent.index() as u64, agent)),
            );
            Ok(())
        })?;
        let failures = recorder.finish(&heat);
        let (stuck, state_hash) =
            (crowd.agents().filter(|agent| agent.is_stuck).count(), format!("{:016x}", crowd.state_hash()));
        let printed = if self.json {
            print_json(
                &json!({"agents": agents, "steps": steps, "dt": dt, "step_ms": step_ms, "arrivals": arrivals, "stuck": stuck, "state_hash": state_hash}),
            )
        } else {
            print(format_args!(
                "agents      {agents}\nsteps       {steps} of {dt} s\nmean step   {step_ms:.3} ms\narrivals    {arrivals}\nstuck       {stuck}\nstate hash  {state_hash}"
            ))
        };
        failures.check().and(interrupt::check()).and(printed)
    }

    fn run_scenario(&self, outputs: &Destinations) -> Result<()> {
        if self.agents.is_some() || self.radius.is_some() || self.group_size.is_some() || self.wander {
            bail!(
                "--agents, --radius, --group-size and --wander are for a map; change a scenario with --set, as in population.0.count=200"
            );
        }
        ensure!(self.plot.as_ref().is_none_or(|path| extension(path) == "svg"), "a plot is a .svg file");
        self.results.check()?;
        let scenario = self.scenario(outputs)?;
        scenario.notes().iter().for_each(note);
        let mut simulation = Simulation::with_kernel(&scenario, self.kernel())?;
        if let Some(path) = &self.resume {
            let restored = cmm_levels::internal::read_limited(path)
                .map_err(anyhow::Error::from)
                .and_then(|bytes| Ok(simulation.restore(&bytes)?));
            restored.map_err(|error| error.context(path.display().to_string()))?;
        }
        let map = scenario.map();
        let run = Run {
            coordinates: self.lonlat.of(map)?,
            dt: scenario.dt(),
            steps: scenario.steps(),
            has_groups: scenario.has_groups(),
            has_flights: scenario.has_flights(),
        };
        interrupt::defer();
        let mut recorder = self.outputs.open(map, run)?;
        let mut collector = self.results.open(&simulation, run.coordinates, self.outputs.floor.as_deref())?;
        let bar = progress("walking", scenario.steps());
        loop {
            recorder.frame(simulation.steps(), simulation.crowd(), simulation.trajectory_rows());
            collector.frame(&simulation);
            if simulation.is_over() || interrupt::has_come() {
                break;
            }
            simulation.step()?;
            bar.set_position(simulation.steps());
        }
        drop(bar);
        let mut failures = recorder.finish(simulation.heat_map());
        if let Some(path) = &self.snapshot {
            failures.record(write_file(path, &simulation.snapshot()));
        }
        let report = simulation.report();
        failures.include(collector.finish(&simulation, &report, &self.input));
        if let Some(path) = &self.plot {
            failures.record(write_file(path, crate::plot::of_run(&report, simulation.samples()).as_bytes()));
        }
        let printed = if self.json { print_json(&report) } else { print(in_words(&report)) };
        failures.check().and(interrupt::check()).and(printed)
    }

    /// The scenario, with the values that the flags set.
    fn scenario(&self, outputs: &Destinations) -> Result<Scenario> {
        let model = self.model.map(|name| ["anticipation", "social-force", "orca"][name as usize].to_owned());
        let [seconds, dt] = [self.seconds, self.dt].map(|value| value.map(|value| format!("{value:?}").to_lowercase()));
        let flags =
            [("seconds", seconds), ("dt", dt), ("seed", self.seed.map(|seed| seed.to_string())), ("model", model)];
        let flags = flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let mut scenario = Scenario::load(&self.input)?;
        outputs.protect(scenario.files())?;
        for (key, value) in flags.chain(self.set.iter().cloned()) {
            scenario = scenario.with(&key, &value)?;
            outputs.protect(scenario.files())?;
            let name = key.split('.').next().unwrap_or_default().trim();
            if let Some(snapshot) = self.resume.as_ref().filter(|_| KEPT_BY_SNAPSHOT.contains(&name)) {
                let flag = if self.set.iter().any(|set| set.0 == key) { "--set " } else { "--" };
                note(format_args!(
                    "{}: {flag}{key} is ignored, because --resume keeps the snapshot's {name}",
                    snapshot.display()
                ));
            }
        }
        Ok(scenario)
    }
}

fn in_words(report: &Report) -> String {
    let Report { agents, steps, dt, step_ms, state_hash, .. } = report;
    let mut rows =
        vec![("agents".into(), agents.to_string()), ("steps".into(), format!("{steps} of {dt} s, at {step_ms:.3} ms"))];
    for (name, value) in report.figures() {
        rows.push((name.escape_debug().to_string(), ((value * 1e4).round() / 1e4).to_string()));
    }
    rows.extend((report.no_route > 0).then(|| ("no_route".into(), report.no_route.to_string())));
    rows.push(("state_hash".into(), state_hash.clone()));
    let width = rows.iter().map(|row: &(String, String)| row.0.chars().count()).fold(24, usize::max);
    Vec::from_iter(rows.iter().map(|(name, value)| format!("{name:<width$} {value}"))).join("\n")
}
