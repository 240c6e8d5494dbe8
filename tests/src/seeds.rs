//! Properties that are tried on many seeds. `CMM_SEEDS=N` runs each on N seeds in place of its usual few.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};

use rand::SeedableRng;
use rayon::prelude::*;

/// The generator that a property draws from.
pub type Random = rand_pcg::Pcg64Mcg;

/// Runs a property on each seed, and names the seed that fails. Gives the number of seeds.
pub fn for_seeds(usual: u64, property: impl Fn(&mut Random) + Sync) -> u64 {
    for_numbered_seeds(usual, |_, random| property(random))
}

/// As [`for_seeds`], for a property that varies its set-up with the seed.
pub fn for_numbered_seeds(usual: u64, property: impl Fn(u64, &mut Random) + Sync) -> u64 {
    let count = std::env::var("CMM_SEEDS").map_or(usual, |count| count.parse().expect("CMM_SEEDS is a number"));
    assert!(count > 0, "no seeds would test nothing");
    let fails =
        |&seed: &u64| catch_unwind(AssertUnwindSafe(|| property(seed, &mut Random::seed_from_u64(seed)))).is_err();
    if let Some(seed) = (0..count).into_par_iter().find_first(fails) {
        // Again on this thread, so that the message is shown with this test.
        fails(&seed);
        panic!("seed {seed} is the first that fails");
    }
    count
}

/// Counts the random cases that reach a check, so that a test cannot pass by skipping them all.
#[derive(Default)]
pub struct Cases(AtomicU64);

impl Cases {
    /// One more has reached the check.
    pub fn add(&self) {
        self.0.fetch_add(1, Ordering::Relaxed);
    }

    /// Fails if too few have.
    #[track_caller]
    pub fn assert_at_least(&self, least: u64) {
        let count = self.0.load(Ordering::Relaxed);
        println!("{count} cases were checked, and {least} must be");
        assert!(count >= least, "only {count} cases were checked, not {least}");
    }
}
