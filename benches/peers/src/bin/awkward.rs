//! Queries on levels that are no city, against those among plain rooms, on one core.
//!
//! The argument is a folder in which each `NAME.geojson` has its `NAME.trips`, with `rooms-0` among them.

use std::path::Path;

use cmm_levels::{ReadOptions, read_level_with};
use cmm_map::DVec2;
use cmm_peers::{mean, quantile, timed};
use cmm_query::{Planner, Query, Route};

const ROUNDS: usize = 5;
/// So many trips are checked against the optimum.
const CHECKED: usize = 40;
const MUD: f64 = 5.0;

/// The microseconds of a query on a new planner, and once it is warm, and the rest of the level's row.
fn measure(path: &Path) -> ([f64; 2], String) {
    let mut options = ReadOptions::default();
    options.lonlat = Some(false);
    let level = read_level_with(path, &options).unwrap_or_else(|error| panic!("{error}")).level;
    let map = cmm_build::bake(&level).expect("the level bakes");
    let text = std::fs::read_to_string(path.with_extension("trips")).expect("the level has trips");
    let numbers =
        Vec::from_iter(text.split_whitespace().map(|word| word.parse::<f64>().expect("a trip is four numbers")));
    // No wider disc fits between the rows of seats.
    let widest = if path.to_string_lossy().contains("stadium") { 0.25 } else { 0.5 };
    let trip = |(ends, index): (&[f64], u32)| {
        let query = Query::new(widest * (1.0 - f64::from(index) * 0.4 / numbers.len() as f64));
        let query = map.tag("mud").into_iter().fold(query, |query, mud| query.cost(mud, MUD));
        (DVec2::from_slice(ends), DVec2::from_slice(&ends[2..]), query)
    };
    let trips = Vec::from_iter(numbers.chunks(4).zip(0..).map(trip));
    let costs = |planner: &mut Planner, route: Route, count: usize| {
        let cost = |(start, goal, query): &(DVec2, DVec2, Query)| {
            planner.path(*start, *goal, query.clone().route(route)).ok().map(|path| path.cost())
        };
        let (costs, seconds) = timed(|| Vec::from_iter(trips.iter().take(count).map(cost)));
        (seconds * 1e6 / costs.len() as f64, costs)
    };
    let rounds = [(); ROUNDS].map(|()| {
        let (mut planner, setup) = timed(|| Planner::new(&map));
        [costs(&mut planner, Route::Fast, usize::MAX).0, costs(&mut planner, Route::Fast, usize::MAX).0, setup * 1e3]
    });
    let [cold, warm, setup] = [0, 1, 2].map(|column| quantile(&rounds.map(|round| round[column]), 0.0));
    let mut planner = Planner::new(&map);
    let [(_, fast), (exact_time, exact)] =
        [Route::Fast, Route::Optimal].map(|route| costs(&mut planner, route, CHECKED));
    assert!(fast.iter().zip(&exact).all(|(fast, exact)| fast.is_some() == exact.is_some()), "{}", path.display());
    let ratios = Vec::from_iter(fast.iter().flatten().zip(exact.iter().flatten()).map(|(fast, exact)| fast / exact));
    assert!(quantile(&ratios, 1.0) <= 1.07, "{}", path.display());
    (
        [cold, warm],
        format!("{setup:.0} ms | {:.4}, {:.3} | {:.1} ms", mean(&ratios), quantile(&ratios, 1.0), exact_time / 1e3),
    )
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is one pool");
    let folder = std::env::args().nth(1).expect("the argument is a folder of levels");
    let files =
        std::fs::read_dir(&folder).expect("the folder can be read").map(|entry| entry.expect("it stays").path());
    let mut levels = Vec::from_iter(files.filter(|path| path.extension().is_some_and(|it| it == "geojson")));
    levels.sort();
    let plain = measure(&Path::new(&folder).join("rooms-0.geojson")).0;
    println!(
        "| level | `fast`, µs | ÷ rooms | asked again, µs | ÷ rooms | `Planner::new` | cost ÷ optimum: mean, worst | `optimal` |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for path in levels {
        let (([cold, warm], rest), name) = (measure(&path), path.file_stem().unwrap_or_default().display());
        println!("| {name} | {cold:.0} | {:.1} | {warm:.0} | {:.1} | {rest} |", cold / plain[0], warm / plain[1]);
    }
}
