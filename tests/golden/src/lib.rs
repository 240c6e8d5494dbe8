//! The hashes of a few runs, so that behaviour changes only on purpose, and is the same on every machine. A change of
//! the model or of the routes records them anew, and says so in its commit. No file is read, so it runs in WebAssembly.

use std::error::Error;

use cmm_crowd::Kernel;
use cmm_levels::{Format, parse_level};
use cmm_study::{Scenario, Simulation};

macro_rules! golden {
    ($name:literal, $model:literal, $hash:literal) => {
        Golden {
            name: $name,
            text: include_str!(concat!("../../../data/scenarios/", $name, ".toml")),
            model: $model,
            hash: $hash,
        }
    };
}

struct Golden {
    name: &'static str,
    text: &'static str,
    model: &'static str,
    /// Its `state_hash` after 20 s.
    hash: &'static str,
}

const GOLDEN: [Golden; 8] = [
    golden!("bottleneck", "anticipation", "6ab289fd281e8604"),
    golden!("counterflow", "social-force", "4e796734bba097b9"),
    golden!("crossing", "orca", "70033b37be4b386e"),
    golden!("mixed-sizes", "anticipation", "83f17ff257dc5b8a"),
    golden!("closing-door", "anticipation", "b966f7cbe8e5b62b"),
    golden!("five-storeys", "anticipation", "59cc23bd5c9d50c0"),
    golden!("group-wedge", "anticipation", "817099b428097c37"),
    golden!("group-flight", "anticipation", "bff7caf57b185e6f"),
];

/// The levels that those scenarios name.
const LEVELS: [(&str, &[u8]); 2] = [
    ("towers.geojson", include_bytes!("../../../data/towers.geojson")),
    ("five-storeys.geojson", include_bytes!("../../../data/five-storeys.geojson")),
];

impl Golden {
    fn run(&self, kernel: Kernel) -> Result<String, Box<dyn Error>> {
        let scenario = match LEVELS.iter().find(|level| self.text.contains(level.0)) {
            Some((_, level)) => Scenario::on_map(&cmm_build::bake(&parse_level(level, Format::GeoJson)?)?, self.text)?,
            None => Scenario::parse(self.text)?,
        };
        let scenario = scenario.with("model", self.model)?.with("seconds", "20")?;
        Ok(Simulation::with_kernel(&scenario, kernel)?.run()?.state_hash)
    }
}

/// Each scenario that does not give its hash with a kernel, and what it gives.
pub fn mismatches(kernel: Kernel) -> Vec<(&'static str, String)> {
    let outcomes = GOLDEN.iter().map(|golden| (golden, golden.run(kernel).unwrap_or_else(|error| error.to_string())));
    outcomes.filter(|(golden, found)| golden.hash != found).map(|(golden, found)| (golden.name, found)).collect()
}
