//! The hashes of a few runs, so that behaviour changes only on purpose. A change of the model or
//! of the routes records them anew, and says so in its commit.

use cmm_crowd::Kernel;
use cmm_study::{Scenario, Simulation};

/// A scenario, its model, and its `state_hash` after 20 s.
const GOLDEN: [(&str, &str, &str); 8] = [
    ("bottleneck", "anticipation", "6ab289fd281e8604"),
    ("counterflow", "social-force", "4e796734bba097b9"),
    ("crossing", "orca", "70033b37be4b386e"),
    ("mixed-sizes", "anticipation", "83f17ff257dc5b8a"),
    ("closing-door", "anticipation", "b966f7cbe8e5b62b"),
    ("five-storeys", "anticipation", "59cc23bd5c9d50c0"),
    ("group-wedge", "anticipation", "817099b428097c37"),
    ("group-flight", "anticipation", "bff7caf57b185e6f"),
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
