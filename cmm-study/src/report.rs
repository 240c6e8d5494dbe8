//! What a run measured.

use serde::{Deserialize, Serialize};

/// What a run has measured so far. Lengths are metres and times are seconds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// How many agents have been added.
    pub agents: u64,
    /// The steps taken.
    pub steps: u64,
    /// The length of a step.
    pub dt: f64,
    /// The mean time that the crowd took for a step, planning included, in milliseconds.
    pub step_ms: f64,
    /// How often an agent has arrived.
    pub arrivals: u64,
    /// When one last did.
    pub last_arrival: Option<f64>,
    /// The agents that are still in the crowd.
    pub remaining: usize,
    /// Those of them that are stuck.
    pub stuck: usize,
    /// How often an agent has found no route.
    pub no_route: u64,
    /// When the last of the agents that have exits left, if they all have.
    pub evacuation_time: Option<f64>,
    /// One for each measuring line.
    pub lines: Vec<LineReport>,
    /// One for each measuring zone.
    pub zones: Vec<ZoneReport>,
    /// If the scenario asks for it.
    pub quality: Option<Quality>,
    /// A hash of the agents that remain, and of the arrivals and crossings over time. In hexadecimal.
    pub state_hash: String,
}

/// Who crossed a line. Each agent counts once.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineReport {
    /// From the scenario.
    pub name: String,
    /// How many agents.
    pub count: u64,
    /// When the first did.
    pub first: Option<f64>,
    /// When the last did.
    pub last: Option<f64>,
    /// Agents a second, from the first to the last.
    pub flow: Option<f64>,
    /// That, for each metre of the line.
    pub specific_flow: Option<f64>,
}

/// Who was in a zone during its period.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct ZoneReport {
    /// From the scenario.
    pub name: String,
    /// The mean, in agents a square metre.
    pub density: Option<f64>,
    /// The greatest at any step.
    pub peak_density: f64,
    /// The mean over the agents and steps.
    pub speed: Option<f64>,
}

/// How well the agents kept apart and steady.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Quality {
    /// Pairs of bodies that touched, summed over the steps.
    pub contacts: u64,
    /// The share of those that overlapped by a tenth of their radii's sum or more.
    pub deep_share: f64,
    /// The most that a body entered a wall, as a share of its radius.
    pub wall_depth: f64,
    /// How often a walker's heading turned by over 5° one way and, in the next tenth of a second,
    /// the other, for each second of walking.
    pub reversals_per_second: f64,
}

/// The state of a run at one time.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Sample {
    /// In seconds.
    pub time: f64,
    /// The agents in the crowd.
    pub agents: usize,
    /// So far.
    pub arrivals: u64,
    /// So far, for each line.
    pub crossings: Vec<u64>,
    /// The density and the mean speed in each zone.
    pub zones: Vec<[f64; 2]>,
}

impl Report {
    /// Each figure that has a value, with a name such as `arrivals` or `door.flow`.
    pub fn figures(&self) -> Vec<(String, f64)> {
        let counts =
            [("arrivals", self.arrivals as f64), ("remaining", self.remaining as f64), ("stuck", self.stuck as f64)];
        let times = [("last_arrival", self.last_arrival), ("evacuation_time", self.evacuation_time)];
        let quality = self
            .quality
            .iter()
            .flat_map(|of| [("deep_share", of.deep_share), ("reversals_per_second", of.reversals_per_second)]);
        let whole = counts.into_iter().chain(quality).map(|(name, value)| (name, Some(value))).chain(times);
        let lines = self.lines.iter().flat_map(|line| {
            [("count", Some(line.count as f64)), ("flow", line.flow), ("specific_flow", line.specific_flow)]
                .map(|figure| (&line.name, figure))
        });
        let zones = self
            .zones
            .iter()
            .flat_map(|zone| [("density", zone.density), ("speed", zone.speed)].map(|figure| (&zone.name, figure)));
        let parts = lines.chain(zones).map(|(owner, (name, value))| (format!("{owner}.{name}"), value));
        whole
            .map(|(name, value)| (name.to_owned(), value))
            .chain(parts)
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }
}
