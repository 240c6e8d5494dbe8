//! The hashes of a few runs, so that behaviour changes only on purpose. A change of the model or
//! of the routes records them anew, and says so in its commit.

use cmm_crowd::Kernel;
use cmm_study::{Scenario, Simulation};

/// A scenario, its model, and its `state_hash` after 20 s.
const GOLDEN: [(&str, &str, &str); 8] = [
    ("bottleneck", "anticipation", "35b88e838b962c11"),
    ("counterflow", "social-force", "6c62c4d1cf78c09d"),
    ("crossing", "orca", "05e1e562dac4ba50"),
    ("mixed-sizes", "anticipation", "357106ecfc582734"),
    ("closing-door", "anticipation", "7894a4d0f13f9f72"),
    ("five-storeys", "anticipation", "8a1bb5a0e57f5a6f"),
    ("group-wedge", "anticipation", "46eb4257b19d182e"),
    ("group-flight", "anticipation", "39513773bfe9a8f9"),
];

#[test]
fn every_kernel_gives_the_golden_hashes() {
    for kernel in [Kernel::Plain, Kernel::Vector128, Kernel::Vector256, Kernel::Vector] {
        let hashes = GOLDEN.map(|(name, model, _)| {
            let scenario = Scenario::load(format!("{}/../data/scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR")));
            let scenario = scenario.unwrap().with("model", model).unwrap().with("seconds", "20").unwrap();
            (name, Simulation::with_kernel(&scenario, kernel).unwrap().run().unwrap().state_hash)
        });
        assert_eq!(hashes, GOLDEN.map(|(name, _, hash)| (name, hash.to_owned())), "{kernel:?}");
    }
}
