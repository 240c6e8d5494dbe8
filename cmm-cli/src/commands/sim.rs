//! `cmm sim`

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use cmm_crowd::{CrowdOptions, Goal, Kernel, Model};
use cmm_map::CorridorMap;
use cmm_study::{HeatMap, Report, Scenario, Simulation, TrajectoryRow};
use serde_json::json;

use crate::arguments::{Threads, assignment};
use crate::coordinates::Lonlat;
use crate::interrupt;
use crate::output::{extension, print, print_json, progress, refuse_to_overwrite, write_file};
use crate::recording::Outputs;
use crate::trajectories::Run;
use crate::walking::{DEFAULT_DT, DEFAULT_RADIUS, Tally, count_steps, grouped_crowd, scattered_crowd, simulate};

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
    /// Go on from a snapshot of this scenario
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
}

impl Args {
    pub fn run(self) -> Result<()> {
        self.threads.install()?;
        self.outputs
            .paths()
            .chain(&self.snapshot)
            .chain(&self.plot)
            .try_for_each(|output| refuse_to_overwrite(&self.input, output))?;
        interrupt::catch();
        if extension(&self.input) == "toml" { self.run_scenario() } else { self.run_on_map() }?;
        interrupt::check()
    }

    fn kernel(&self) -> Kernel {
        if self.no_simd { Kernel::Plain } else { Kernel::Vector }
    }

    fn run_on_map(&self) -> Result<()> {
        let is_plain =
            self.set.is_empty() && [&self.resume, &self.snapshot, &self.plot].iter().all(|path| path.is_none());
        ensure!(is_plain, "--set, --resume, --snapshot and --plot are for a scenario");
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

        let run = Run { coordinates: self.lonlat.of(&map)?, dt, steps, has_groups: self.group_size.is_some() };
        let (mut recorder, mut heat) = (self.outputs.open(&map, run)?, HeatMap::new(&map));
        let Tally { steps, step_ms, arrivals } = simulate(&mut crowd, steps, dt, |crowd, step| {
            if recorder.wants_heat() && step.is_multiple_of((0.5 / dt).ceil() as u64) {
                heat.add(crowd);
            }
            recorder.frame(step, crowd, crowd.agents().map(|agent| TrajectoryRow::new(agent.id.index() as u64, &agent)))
        })?;
        recorder.finish(&heat)?;
        let (stuck, state_hash) =
            (crowd.agents().filter(|agent| agent.is_stuck).count(), format!("{:016x}", crowd.state_hash()));
        if self.json {
            return print_json(
                &json!({"agents": agents, "steps": steps, "dt": dt, "step_ms": step_ms, "arrivals": arrivals, "stuck": stuck, "state_hash": state_hash}),
            );
        }
        print(format_args!(
            "agents      {agents}\nsteps       {steps} of {dt} s\nmean step   {step_ms:.3} ms\narrivals    {arrivals}\nstuck       {stuck}\nstate hash  {state_hash}"
        ))
    }

    fn run_scenario(&self) -> Result<()> {
        if self.agents.is_some() || self.radius.is_some() || self.group_size.is_some() || self.wander {
            bail!(
                "--agents, --radius, --group-size and --wander are for a map; change a scenario with --set, as in population.0.count=200"
            );
        }
        ensure!(self.plot.as_ref().is_none_or(|path| extension(path) == "svg"), "a plot is a .svg file");
        let model = self.model.map(|name| ["anticipation", "social-force", "orca"][name as usize].to_owned());
        let [seconds, dt] = [self.seconds, self.dt].map(|value| value.map(|value| format!("{value:?}").to_lowercase()));
        let flags =
            [("seconds", seconds), ("dt", dt), ("seed", self.seed.map(|seed| seed.to_string())), ("model", model)];
        let flags = flags.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?)));
        let scenario = flags
            .chain(self.set.iter().cloned())
            .try_fold(Scenario::load(&self.input)?, |scenario, (key, value)| scenario.with(&key, &value))?;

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
        };
        let mut recorder = self.outputs.open(map, run)?;
        let bar = progress("walking", scenario.steps());
        loop {
            recorder.frame(
                simulation.steps(),
                simulation.crowd(),
                simulation.agents().map(|(number, agent)| TrajectoryRow::new(number, &agent)),
            )?;
            if simulation.is_over() || interrupt::has_come() {
                break;
            }
            simulation.step()?;
            bar.set_position(simulation.steps());
        }
        drop(bar);
        recorder.finish(simulation.heat_map())?;
        self.snapshot.iter().try_for_each(|path| write_file(path, &simulation.snapshot()))?;
        let report = simulation.report();
        self.plot
            .iter()
            .try_for_each(|path| write_file(path, crate::plot::of_run(&report, simulation.samples()).as_bytes()))?;
        if self.json { print_json(&report) } else { print(in_words(&report)) }
    }
}

fn in_words(report: &Report) -> String {
    let figures = report
        .figures()
        .into_iter()
        .map(|(name, value)| format!("{:<24} {}\n", name.escape_debug().to_string(), (value * 1e4).round() / 1e4));
    let Report { agents, steps, dt, step_ms, state_hash, .. } = report;
    format!(
        "{:<24} {agents}\n{:<24} {steps} of {dt} s, at {step_ms:.3} ms\n{}{:<24} {state_hash}",
        "agents",
        "steps",
        figures.collect::<String>(),
        "state_hash"
    )
}
