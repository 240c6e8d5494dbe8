//! From two points to a corridor, and on to each finished path. One iteration is one query.

use std::hint::black_box;

use cmm_query::{Corridor, Planner, Variation};
use criterion::Criterion;

const RADIUS: f64 = 0.5;
const PAIRS: usize = 2000;

fn main() {
    let mut criterion = Criterion::default().sample_size(30).configure_from_args();
    for (name, map) in cmm_benches::maps(&["city", "iron-harvest", "berlin", "helsinki", "aurora"]) {
        let mut planner = Planner::new(&map);
        let places = cmm_benches::places(&map, 2 * PAIRS, RADIUS);
        let connected: Vec<_> =
            places.chunks(2).filter(|pair| planner.corridor(pair[0], pair[1], RADIUS).is_ok()).collect();
        for pair in &connected {
            let path = planner.corridor(pair[0], pair[1], RADIUS).unwrap().shortest_path();
            assert!(
                path.points().iter().all(|&point| map.locate(point).is_some_and(|at| at.clearance() > RADIUS - 1e-3))
            );
        }

        let mut measure = |kind: &str, finish: &dyn Fn(&Corridor)| {
            let mut pairs = connected.iter().cycle();
            let mut query = || pairs.next().map(|pair| finish(&planner.corridor(pair[0], pair[1], RADIUS).unwrap()));
            criterion.bench_function(&format!("{kind}/{name}"), |bencher| bencher.iter(&mut query));
        };
        measure("corridor", &|corridor| _ = black_box(corridor));
        measure("shortest", &|corridor| _ = black_box(corridor.shortest_path()));
        measure("smooth", &|corridor| _ = black_box(corridor.smooth_path(&Variation::perlin(1))));
    }
    criterion.final_summary();
}
