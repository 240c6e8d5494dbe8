//! Runs a scenario on several seeds.

use anyhow::{Context, Result, ensure};
use cmm_study::{Report, Scenario, Simulation};
use rayon::prelude::*;

/// Keys of a scenario, and their values.
pub type Changes<'a> = &'a [(&'a str, &'a str)];

/// How many seeds each scenario is run on, from 0.
pub struct Runs {
    /// At least 1.
    pub seeds: u64,
}

/// One number for each seed.
pub struct Values(pub Vec<f64>);

impl Runs {
    pub(crate) fn each<T: Send>(
        &self,
        name: &str,
        changes: Changes,
        measure: impl Fn(Simulation) -> Result<T> + Sync,
    ) -> Result<Vec<T>> {
        let scenario = Scenario::load(format!("{}/../data/verification/{name}.toml", env!("CARGO_MANIFEST_DIR")))?;
        let scenario = changes.iter().try_fold(scenario, |scenario, (key, value)| scenario.with(key, value))?;
        let run = |seed: u64| measure(Simulation::new(&scenario.with("seed", &seed.to_string())?)?);
        (0..self.seeds)
            .into_par_iter()
            .map(run)
            .collect::<Result<_>>()
            .with_context(|| format!("{name} with {changes:?}"))
    }

    /// Some of the [figures](Report::figures) of runs to their ends. Everyone who has an exit must have left.
    pub(crate) fn figures<const N: usize>(&self, name: &str, changes: Changes, keys: [&str; N]) -> Result<[Values; N]> {
        let runs = self.each(name, changes, |mut simulation| {
            let report = simulation.run()?;
            let is_cut_short = keys.iter().all(|key| key.ends_with(".speed") || key.ends_with(".density"));
            ensure!(is_cut_short || report.exits.is_empty() || report.remaining == 0, "{} remain", report.remaining);
            keys.iter().map(|key| figure(&report, key)).collect::<Result<Vec<f64>>>()
        })?;
        Ok(std::array::from_fn(|key| Values(runs.iter().map(|run| run[key]).collect())))
    }

    /// The mean of a figure for each value of a key.
    pub(crate) fn means(&self, name: &str, key: &str, values: &[&str], figure: &str) -> Result<Vec<f64>> {
        values.iter().map(|value| Ok(self.figures(name, &[(key, value)], [figure])?[0].mean())).collect()
    }
}

/// A line's `first` and `last`, and `wall_depth`, count as figures too.
fn figure(report: &Report, key: &str) -> Result<f64> {
    let times = report.lines.iter().flat_map(|line| {
        [("first", line.first), ("last", line.last)].map(|(end, time)| (format!("{}.{end}", line.name), time))
    });
    let others = times.chain([("wall_depth".into(), report.quality.as_ref().map(|quality| quality.wall_depth))]);
    let mut all = report.figures().into_iter().chain(others.filter_map(|(name, value)| Some((name, value?))));
    all.find(|figure| figure.0 == key).map(|figure| figure.1).with_context(|| format!("there is no figure {key}"))
}

impl Values {
    pub fn mean(&self) -> f64 {
        self.0.iter().sum::<f64>() / self.0.len() as f64
    }

    pub fn min(&self) -> f64 {
        self.0.iter().copied().fold(f64::INFINITY, f64::min)
    }

    pub fn max(&self) -> f64 {
        self.0.iter().copied().fold(f64::NEG_INFINITY, f64::max)
    }

    /// Seed by seed.
    pub fn with(&self, other: &Self, combine: fn(f64, f64) -> f64) -> Self {
        Self(self.0.iter().zip(&other.0).map(|(&own, &other)| combine(own, other)).collect())
    }

    pub fn are_within(&self, least: f64, most: f64) -> bool {
        least <= self.min() && self.max() <= most
    }

    /// Their range, to so many digits.
    pub fn show(&self, digits: usize) -> String {
        let [least, most] = [self.min(), self.max()].map(|value| format!("{value:.digits$}"));
        if least == most { least } else { format!("{least} to {most}") }
    }
}

pub fn listed(values: &[f64], digits: usize) -> String {
    Vec::from_iter(values.iter().map(|value| format!("{value:.digits$}"))).join(", ")
}

pub fn rise(values: &[f64]) -> bool {
    values.windows(2).all(|pair| pair[0] < pair[1])
}

pub fn fall(values: &[f64]) -> bool {
    values.windows(2).all(|pair| pair[0] > pair[1])
}
