//! Runs of the scenarios in data/scenarios.

use cmm_study::{PersonRecord, Quality, Report, Scenario, Simulation};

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

/// One person's row of the results.
#[derive(Clone, Debug, PartialEq)]
pub struct Row {
    /// Its number.
    pub id: u64,
    /// The names of its population and its exit.
    pub names: [String; 2],
    /// When it appeared, set off and finished. Not a number if it never did.
    pub times: [f64; 3],
    /// In metres.
    pub distance: f64,
    /// In seconds.
    pub queuing: f64,
}

/// Runs a scenario to its end, with a look at it after each step. The rows are in the order of leaving.
pub fn watch(scenario: &Scenario, mut look: impl FnMut(&mut Simulation)) -> (Report, Vec<Row>) {
    let row = |person: PersonRecord| Row {
        id: person.id,
        names: [person.population, person.exit.unwrap_or_default()].map(str::to_owned),
        times: [Some(person.appeared), person.start, person.end].map(|time| time.unwrap_or(f64::NAN)),
        distance: person.distance,
        queuing: person.queuing,
    };
    let (mut simulation, mut rows) = (Simulation::new(scenario).unwrap(), Vec::new());
    while !simulation.is_over() {
        simulation.step().unwrap();
        rows.extend(simulation.departures().map(row));
        look(&mut simulation);
    }
    rows.extend(simulation.people().map(row));
    (simulation.report(), rows)
}

/// WKT for some walkable boxes, as a line of a scenario.
pub fn boxes(corners: &[[f64; 4]]) -> String {
    let polygon = |[x0, y0, x1, y1]: &[f64; 4]| format!("POLYGON (({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}))");
    format!("wkt = '{}'\n", Vec::from_iter(corners.iter().map(polygon)).join(" "))
}
