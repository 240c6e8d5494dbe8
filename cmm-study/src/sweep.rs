//! Runs a scenario for every combination of some values, on several seeds each.

use std::collections::BTreeMap;

use rayon::prelude::*;
use serde::Serialize;

use crate::error::StudyError;
use crate::scenario::Scenario;
use crate::simulation::Simulation;

const MOST_RUNS: usize = 1_000_000;

type Figures = Vec<(String, f64)>;

/// The results for one combination of values.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepRow {
    /// One for each parameter.
    pub values: Vec<String>,
    /// One for each of [`Report::figures`](crate::Report::figures) that any run had.
    pub figures: Vec<Estimate>,
    /// In the order of their seeds.
    pub runs: Vec<SweepRun>,
}

/// One run of a sweep.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct SweepRun {
    /// The scenario's `seed` in it.
    pub seed: u64,
    /// Its [`Report::figures`](crate::Report::figures), by name.
    pub figures: BTreeMap<String, f64>,
}

/// A figure over several seeds.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Estimate {
    /// The figure's.
    pub name: String,
    /// How many runs had a value for it.
    pub runs: usize,
    /// Of those.
    pub mean: f64,
    /// Half of the width of the mean's 95% confidence interval, by Student's t, given two runs.
    pub margin: Option<f64>,
}

/// The 97.5% quantile of Student's t.
fn student(freedom: usize) -> f64 {
    const FIRST: [f64; 4] = [12.706, 4.303, 3.182, 2.776];
    // Fisher's expansion about the normal quantile.
    let expansion =
        || [1.596, 2.556, 2.8226, 2.3723, 1.96].into_iter().fold(0.0, |sum, term| sum / freedom as f64 + term);
    FIRST.get(freedom - 1).copied().unwrap_or_else(expansion)
}

impl Estimate {
    /// One for each name among the [figures](crate::Report::figures) of some runs, for a sweep that is run elsewhere.
    pub fn of_runs<'a>(runs: impl IntoIterator<Item = &'a (String, f64)>) -> Vec<Self> {
        let mut figures: Vec<(&str, Vec<f64>)> = Vec::new();
        for (name, value) in runs {
            match figures.iter_mut().find(|figure| figure.0 == name) {
                Some(figure) => figure.1.push(*value),
                None => figures.push((name, vec![*value])),
            }
        }
        figures.iter().map(|(name, values)| Self::new(name, values)).collect()
    }

    fn new(name: &str, values: &[f64]) -> Self {
        let (runs, mean) = (values.len(), values.iter().sum::<f64>() / values.len() as f64);
        let squares: f64 = values.iter().map(|value| (value - mean) * (value - mean)).sum();
        Self {
            name: name.into(),
            runs,
            mean,
            margin: (runs > 1).then(|| student(runs - 1) * (squares / (runs * (runs - 1)) as f64).sqrt()),
        }
    }
}

/// Each parameter is a key of [`Scenario::with`] and its values. The seeds count up from the
/// scenario's. Runs share the current `rayon` pool, and `go_on` is called after each, from any
/// thread. Once it returns false, the rows that are complete are returned.
pub fn sweep(
    scenario: &Scenario,
    parameters: &[(String, Vec<String>)],
    seeds: u32,
    go_on: impl Fn() -> bool + Sync,
) -> Result<Vec<SweepRow>, StudyError> {
    let runs = parameters.iter().fold(seeds as usize, |runs, parameter| runs.saturating_mul(parameter.1.len()));
    if !(1..=MOST_RUNS).contains(&runs) {
        return Err(StudyError::new(format!("a sweep has from 1 to {MOST_RUNS} runs, and this has {runs}")));
    }
    // Every combination is checked before any is run.
    let mut cases = vec![(Vec::new(), scenario.clone())];
    for (key, values) in parameters {
        let pairs = cases.iter().flat_map(|case| values.iter().map(move |value| (case, value)));
        cases = pairs
            .map(|(case, value)| Ok(([&case.0[..], std::slice::from_ref(value)].concat(), case.1.with(key, value)?)))
            .collect::<Result<_, _>>()?;
    }

    let is_stopped = std::sync::atomic::AtomicBool::new(false);
    let order = std::sync::atomic::Ordering::Relaxed;
    let run = |index: usize| -> Result<_, StudyError> {
        if is_stopped.load(order) {
            return Ok(None);
        }
        let case = &cases[index / seeds as usize].1;
        let seed = case.0.options.seed + (index % seeds as usize) as u64;
        let report = Simulation::new(&case.with("seed", &seed.to_string())?)?.run()?;
        is_stopped.fetch_or(!go_on(), order);
        Ok(Some(report.figures()))
    };
    let results: Vec<_> =
        (0..runs).into_par_iter().with_max_len(1).map(run).collect::<Vec<_>>().into_iter().collect::<Result<_, _>>()?;

    let complete =
        cases.into_iter().zip(results.chunks(seeds as usize)).filter(|(_, runs)| runs.iter().all(Option::is_some));
    let row = |((values, case), runs): ((Vec<String>, Scenario), &[Option<Figures>])| SweepRow {
        values,
        figures: Estimate::of_runs(runs.iter().flatten().flatten()),
        runs: (runs.iter().flatten().zip(case.seed()..))
            .map(|(figures, seed)| SweepRun { seed, figures: figures.iter().cloned().collect() })
            .collect(),
    };
    Ok(complete.map(row).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_margin_is_that_of_the_tables() {
        for (freedom, tabled) in [(2, 4.303), (5, 2.571), (9, 2.262), (30, 2.042), (1000, 1.962)] {
            assert!((student(freedom) - tabled).abs() < 2e-3, "{freedom}");
        }
        assert!((Estimate::new("", &[1.0, 2.0, 3.0]).margin.unwrap() - 4.303 / 3.0_f64.sqrt()).abs() < 1e-9);
    }
}
