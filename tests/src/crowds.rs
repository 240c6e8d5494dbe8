//! Crowds for the tests.

use cmm_crowd::{Crowd, CrowdOptions};
use cmm_map::CorridorMap;

/// An empty crowd on one thread, as the tests themselves run in parallel.
pub fn crowd_on(map: &CorridorMap, seed: u64) -> Crowd {
    let mut options = CrowdOptions::default();
    (options.seed, options.threads) = (seed, 1);
    Crowd::new(map, options).unwrap()
}
