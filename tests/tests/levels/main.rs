//! Levels that change, levels with floors, and 3D scenes.

mod edits;
mod floors;
mod scenes;

use cmm_build::{Level, Role, bake};
use cmm_map::{CorridorMap, DVec2};
use cmm_study::{Report, Scenario, Simulation};
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg as Random;
use rayon::prelude::*;

/// `CMM_SEEDS=N` runs N seeds in place of the usual few.
fn for_seeds(usual: u64, property: impl Fn(u64, &mut Random) + Sync) {
    let count = std::env::var("CMM_SEEDS").map_or(usual, |count| count.parse().unwrap());
    (0..count).into_par_iter().for_each(|seed| property(seed, &mut Random::seed_from_u64(seed)));
}

fn rectangle([x0, y0, x1, y1]: [f64; 4]) -> [[f64; 2]; 4] {
    [[x0, y0], [x1, y0], [x1, y1], [x0, y1]]
}

/// A box on a lattice, or a triangle anywhere, within a square.
fn any_shape(random: &mut Random, side: f64, on_lattice: bool) -> Vec<[f64; 2]> {
    let [x, y] = [(); 2].map(|()| random.random_range(0.0..side));
    if on_lattice {
        let [width, depth] = [(); 2].map(|()| f64::from(random.random_range(1..4)));
        return rectangle([x.floor(), y.floor(), x.floor() + width, y.floor() + depth]).into();
    }
    (0..3).map(|_| [x + random.random_range(-3.0..3.0), y + random.random_range(-3.0..3.0)]).collect()
}

fn scenario(name: &str) -> Scenario {
    Scenario::load(format!("{}/../data/scenarios/{name}.toml", env!("CARGO_MANIFEST_DIR"))).unwrap()
}

fn report(name: &str) -> Report {
    let report = Simulation::new(&scenario(name)).unwrap().run().unwrap();
    let is_sound =
        report.quality.as_ref().is_none_or(|quality| quality.wall_depth <= 0.01 && quality.deep_share < 0.002);
    assert!(report.arrivals == report.agents && report.no_route == 0 && is_sound, "{name}: {report:?}");
    report
}
