//! `films RUNS.json` replays filmed experiments, as a server for the scripts beside it.
//!
//! It first prints the model's parameters. Then each line of input is a list of trials, in JSON, and is answered by a
//! line with the measures of each.

use std::collections::BTreeMap;

use anyhow::Context;
use cmm_crowd::Parameters;
use cmm_map::DVec2;
use cmm_study::{Scenario, Simulation};
use rayon::prelude::*;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// In seconds. A replay that takes longer has jammed.
const LONGEST: f64 = 250.0;

#[derive(Deserialize)]
struct Experiment {
    name: String,
    urgency: f64,
    /// The flow is counted at this y, and the rest is measured in the box.
    line: f64,
    r#box: [f64; 4],
    floor: Vec<[f64; 4]>,
    streams: Vec<BTreeMap<String, Value>>,
}

#[derive(Deserialize)]
struct Trial {
    /// The name of an experiment, or the path of a scenario.
    name: String,
    /// Keys of a scenario, with their values.
    settings: BTreeMap<String, Value>,
    #[serde(default)]
    with_tracks: bool,
}

#[derive(Default, Serialize)]
struct Measures {
    flow: f64,
    density: f64,
    speed: f64,
    backwards: f64,
    left_behind: usize,
    tracks: Vec<Vec<[f64; 2]>>,
}

impl Experiment {
    fn scenario(&self) -> String {
        let boxes =
            self.floor.iter().map(|[x0, y0, x1, y1]| format!("POLYGON (({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}))"));
        let mut text = format!("wkt = '{}'\nseconds = {LONGEST}\n", Vec::from_iter(boxes).join(" "));
        for stream in &self.streams {
            text += "[[population]]\nradius = 0.18\nspeed = { mean = 1.55, deviation = 0.18 }\nlayout = 'lattice'\n";
            text += &format!("urgency = {}\n", self.urgency);
            text.extend(stream.iter().map(|(key, value)| format!("{key} = {value}\n")));
        }
        text
    }

    /// Over the time in which the middle four fifths of the people cross the line. All tracks start together.
    fn measure(&self, tracks: &[Vec<DVec2>], dt: f64) -> Measures {
        let crossing = |track: &Vec<DVec2>| {
            let is_beyond = |at: &DVec2| (at.y > self.line) != (track[0].y > self.line);
            track.iter().position(is_beyond).filter(|_| track.last().is_some_and(is_beyond))
        };
        let mut crossings = Vec::from_iter(tracks.iter().filter_map(crossing));
        crossings.sort_unstable();
        let left_behind = tracks.len() - crossings.len();
        let [start, end] = [1, 9].map(|tenths| crossings.get(crossings.len() * tenths / 10).copied().unwrap_or(0));
        let ([x0, y0, x1, y1], half_second) = (self.r#box, (0.5 / dt).round() as usize);
        let (mut count, mut speeds, mut backwards) = (0.0, 0.0, 0.0);
        for track in tracks {
            let way = (track[track.len() - 1] - track[0]).normalize_or_zero();
            for step in start.max(half_second)..end.min(track.len().saturating_sub(half_second)) {
                if (x0..=x1).contains(&track[step].x) && (y0..=y1).contains(&track[step].y) {
                    let velocity =
                        (track[step + half_second] - track[step - half_second]) / (2.0 * half_second as f64 * dt);
                    (count, speeds) = (count + 1.0, speeds + velocity.length());
                    backwards += f64::from(velocity.dot(way) < -0.1);
                }
            }
        }
        let (steps, samples) = ((end - start).max(1) as f64, f64::max(count, 1.0));
        Measures {
            flow: 0.8 * crossings.len().saturating_sub(1) as f64 / (steps * dt),
            density: count / steps / ((x1 - x0) * (y1 - y0)),
            speed: speeds / samples,
            backwards: backwards / samples,
            left_behind,
            tracks: Vec::new(),
        }
    }
}

fn run(experiments: &[Experiment], trial: &Trial) -> anyhow::Result<Value> {
    let experiment = experiments.iter().find(|experiment| experiment.name == trial.name);
    let mut scenario =
        experiment.map_or_else(|| Scenario::load(&trial.name), |own| Scenario::parse(&own.scenario()))?;
    for (key, value) in &trial.settings {
        // JSON is TOML here, but for the sign between a key and its value.
        scenario = scenario.with(key, &value.to_string().replace(':', "="))?;
    }
    let mut simulation = Simulation::new(&scenario)?;
    let Some(experiment) = experiment else { return Ok(serde_json::to_value(simulation.run()?)?) };
    let mut tracks: Vec<Vec<DVec2>> = Vec::new();
    while !simulation.is_over() {
        for (number, agent) in simulation.agents() {
            tracks.resize(tracks.len().max(number as usize + 1), Vec::new());
            tracks[number as usize].push(agent.position);
        }
        simulation.step()?;
    }
    let mut measures = experiment.measure(&tracks, simulation.time() / simulation.steps() as f64);
    if trial.with_tracks {
        measures.tracks = tracks.iter().map(|track| track.iter().map(|at| at.to_array()).collect()).collect();
    }
    Ok(serde_json::to_value(measures)?)
}

fn main() -> anyhow::Result<()> {
    let path = std::env::args().nth(1).context("give the path of runs.json")?;
    let experiments: Vec<Experiment> = serde_json::from_str(&std::fs::read_to_string(&path).context(path)?)?;
    println!("{}", serde_json::to_string(&Parameters::default().entries())?);
    for line in std::io::stdin().lines() {
        let trials: Vec<Trial> = serde_json::from_str(&line?)?;
        let answers = trials.par_iter().with_max_len(1).map(|trial| run(&experiments, trial));
        println!("{}", Value::Array(answers.collect::<anyhow::Result<_>>()?));
    }
    Ok(())
}
