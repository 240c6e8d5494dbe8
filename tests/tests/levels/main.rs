//! Levels that change, levels with floors, and 3D scenes.

mod edits;
mod floors;
mod scenes;
mod storeys;
mod surfaces;
mod triangles;

use cmm_build::{Level, Role, bake};
use cmm_map::{CorridorMap, DVec2};
use cmm_study::{Report, Simulation};
use cmm_tests::scenarios::{quality_of, report, scenario};
use cmm_tests::scenes::rectangle;
use cmm_tests::seeds::{Cases, Random, for_numbered_seeds};
use rand::{Rng, SeedableRng};

/// A box on a lattice, or a triangle anywhere, within a square.
fn any_shape(random: &mut Random, side: f64, on_lattice: bool) -> Vec<[f64; 2]> {
    let [x, y] = [(); 2].map(|()| random.random_range(0.0..side));
    if on_lattice {
        let [width, depth] = [(); 2].map(|()| f64::from(random.random_range(1..4)));
        return rectangle([x.floor(), y.floor()], [x.floor() + width, y.floor() + depth]).into();
    }
    (0..3).map(|_| [x + random.random_range(-3.0..3.0), y + random.random_range(-3.0..3.0)]).collect()
}

/// The report of a run in which everyone arrives, and the bodies stay apart and out of the walls.
fn sound_report(name: &str) -> Report {
    let report = report(name, &[]);
    let quality = quality_of(&report);
    assert!(report.agents > 0 && report.arrivals == report.agents && report.no_route == 0, "{name}: {report:?}");
    assert!(quality.wall_depth <= 0.01 && quality.deep_share < 0.002, "{name}: {quality:?}");
    report
}
