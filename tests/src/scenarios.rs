//! Runs of the scenarios in data/scenarios.

use cmm_study::{Quality, Report, Scenario, Simulation};

/// A scenario by its file's name, with some keys set.
pub fn scenario(name: &str, changes: &[(&str, &str)]) -> Scenario {
    let scenario = Scenario::load(format!("{}/../data/scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap();
    changes.iter().fold(scenario, |scenario, (key, value)| scenario.with(key, value).unwrap())
}

/// What a whole run of it measures.
pub fn report(name: &str, changes: &[(&str, &str)]) -> Report {
    Simulation::new(&scenario(name, changes)).unwrap().run().unwrap()
}

/// A run that did not measure its quality fails here, and does not pass unchecked.
#[track_caller]
pub fn quality_of(report: &Report) -> &Quality {
    report.quality.as_ref().expect("the scenario needs `quality = true`")
}
