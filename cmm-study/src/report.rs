//! What a run measured.

use cmm_map::Position;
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
    /// One for each population.
    pub populations: Vec<Cohort>,
    /// One for each exit.
    pub exits: Vec<Cohort>,
    /// One for each gate, counter and lift, in that order.
    pub queues: Vec<QueueReport>,
    /// If the scenario asks for it.
    pub quality: Option<Quality>,
    /// A hash of the agents that remain, and of the arrivals and crossings over time. In hexadecimal.
    pub state_hash: String,
}

/// One person's trip. Times are on the run's clock.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct PersonRecord<'a> {
    /// Its number, as in trajectories.
    pub id: u64,
    /// Its index in the crowd, which another may get once it has left.
    #[doc(hidden)]
    pub index: usize,
    /// The population's name, or else its index.
    pub population: &'a str,
    /// Its origin in a table of demand.
    pub origin: Option<&'a str>,
    /// When it was added.
    pub appeared: f64,
    /// When it set off, after any delay.
    pub start: Option<f64>,
    /// When it left, or got to its goal.
    pub end: Option<f64>,
    /// The exit that it left by.
    pub exit: Option<&'a str>,
    /// Where it is, or where it left.
    pub place: Position,
    /// The metres that it walked, in plan.
    pub distance: f64,
    /// The seconds that it spent in a queue, or held below 0.3 m/s on its way.
    pub queuing: f64,
}

impl PersonRecord<'_> {
    /// The seconds from its start to its end.
    pub fn time(&self) -> Option<f64> {
        Some(self.end? - self.start?)
    }
}

/// The people of one population, or those who left by one exit. The spreads are of those who have finished.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Cohort {
    /// The population's or the exit's.
    pub name: String,
    /// How many have been added, or have left there.
    pub people: u64,
    /// How many have left, or got to their goal.
    pub finished: u64,
    /// When they did.
    pub end: Option<Spread>,
    /// The seconds from setting off until then.
    pub time: Option<Spread>,
    /// In metres.
    pub distance: Option<Spread>,
    /// In seconds.
    pub queuing: Option<Spread>,
}

/// How a number is spread over some people. The least and the percentiles are to a tenth, and to four digits.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
#[allow(missing_docs)]
pub struct Spread {
    pub mean: f64,
    pub min: f64,
    pub p5: f64,
    pub p50: f64,
    pub p95: f64,
    pub max: f64,
}

/// A gate, a counter or a lift.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct QueueReport {
    /// From the scenario. Counters that share one get a number after it.
    pub name: String,
    /// How many people.
    pub served: u64,
    /// The most who stood in its queues at one time.
    pub longest: u64,
}

/// Who crossed a line. Each agent counts once.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct LineReport {
    /// From the scenario.
    pub name: String,
    /// How many agents. With a `direction`, only those who went that way.
    pub count: u64,
    /// How many went in its `direction` or, without one, from its left to its right with y up.
    pub forward: u64,
    /// How many went the other way.
    pub backward: u64,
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
    /// Fruin's for a walkway, from `A` to `F`, at the mean density.
    pub level_of_service: Option<char>,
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
    /// So far, for each line: forward and backward.
    #[serde(default)]
    pub directions: Vec<[u64; 2]>,
    /// So far, for each of the first 100 exits.
    #[serde(default)]
    pub exits: Vec<u64>,
    /// How many stand in each of the report's queues.
    #[serde(default)]
    pub queues: Vec<u64>,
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
            let counts = [("count", line.count), ("forward", line.forward), ("backward", line.backward)];
            let flows = [("flow", line.flow), ("specific_flow", line.specific_flow)];
            counts
                .map(|(name, count)| (name, Some(count as f64)))
                .into_iter()
                .chain(flows)
                .map(|figure| (&line.name, figure))
        });
        let zones = self
            .zones
            .iter()
            .flat_map(|zone| [("density", zone.density), ("speed", zone.speed)].map(|figure| (&zone.name, figure)));
        let parts = lines.chain(zones).map(|(owner, (name, value))| (format!("{owner}.{name}"), value));
        let cohorts = [("population", &self.populations), ("exit", &self.exits)].into_iter().flat_map(|(kind, all)| {
            let ended = all.iter().filter(move |cohort| cohort.finished > 0 || kind == "exit");
            ended.flat_map(move |own| own.figures().map(|(name, value)| (format!("{kind}.{}.{name}", own.name), value)))
        });
        let queues = self.queues.iter().flat_map(|queue| {
            [("served", queue.served), ("longest", queue.longest)]
                .map(|(name, count)| (format!("queue.{}.{name}", queue.name), Some(count as f64)))
        });
        whole
            .map(|(name, value)| (name.to_owned(), value))
            .chain(parts)
            .chain(cohorts)
            .chain(queues)
            .filter_map(|(name, value)| Some((name, value?)))
            .collect()
    }

    /// Samples as a table: the name and the values of each column, with the time first.
    pub fn series(&self, samples: &[Sample]) -> Vec<(String, Vec<f64>)> {
        let mut columns = Vec::new();
        let mut add = |name: String, value: &dyn Fn(&Sample) -> Option<f64>| {
            // A sample from an older snapshot lacks some.
            columns.push((name, samples.iter().map(|sample| value(sample).unwrap_or(f64::NAN)).collect()));
        };
        add("time".into(), &|sample| Some(sample.time));
        add("agents".into(), &|sample| Some(sample.agents as f64));
        add("arrivals".into(), &|sample| Some(sample.arrivals as f64));
        for (index, line) in self.lines.iter().enumerate() {
            add(format!("{}.count", line.name), &|sample| Some(*sample.crossings.get(index)? as f64));
            add(format!("{}.forward", line.name), &|sample| Some(sample.directions.get(index)?[0] as f64));
            add(format!("{}.backward", line.name), &|sample| Some(sample.directions.get(index)?[1] as f64));
        }
        for (index, zone) in self.zones.iter().enumerate() {
            add(format!("{}.density", zone.name), &|sample| Some(sample.zones.get(index)?[0]));
            add(format!("{}.speed", zone.name), &|sample| {
                sample.zones.get(index).filter(|now| now[0] > 0.0).map(|now| now[1])
            });
        }
        for (index, exit) in self.exits.iter().take(Sample::MOST_EXITS).enumerate() {
            add(format!("exit.{}.count", exit.name), &|sample| Some(*sample.exits.get(index)? as f64));
        }
        for (index, queue) in self.queues.iter().enumerate() {
            add(format!("queue.{}.length", queue.name), &|sample| Some(*sample.queues.get(index)? as f64));
        }
        columns
    }
}

impl Sample {
    pub(crate) const MOST_EXITS: usize = 100;
}

impl Cohort {
    fn figures(&self) -> [(&'static str, Option<f64>); 6] {
        [
            ("count", Some(self.finished as f64)),
            ("last", self.end.map(|end| end.max)),
            ("time_p50", self.time.map(|time| time.p50)),
            ("time_p95", self.time.map(|time| time.p95)),
            ("distance_mean", self.distance.map(|distance| distance.mean)),
            ("queuing_mean", self.queuing.map(|queuing| queuing.mean)),
        ]
    }
}
