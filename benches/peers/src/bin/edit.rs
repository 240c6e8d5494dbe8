//! An edit against a full bake, and against baking the Recast tiles that it touches, on one core.

use cmm_benches::places;
use cmm_build::{Editor, Role, bake, nav_mesh};
use cmm_map::{CorridorMap, DVec2};
use cmm_peers::recast::{Settings, bake_touched};
use cmm_peers::{mean, quantile, timed};
use cmm_query::{Planner, Query};

const EDITS: usize = 30;
const TRIPS: usize = 300;
const RADIUS: f64 = 0.5;

/// The mean time of a trip in microseconds, and the sum of their lengths.
fn trips(planner: &mut Planner, ends: &[DVec2]) -> (f64, f64) {
    let lengths = ends
        .chunks(2)
        .filter_map(|ends| planner.path(ends[0], ends[1], Query::new(RADIUS)).ok().map(|path| path.length()));
    let (length, seconds) = timed(|| lengths.sum());
    (seconds * 1e6 / TRIPS as f64, length)
}

fn prepared(map: &CorridorMap) -> Planner {
    let mut planner = Planner::new(map);
    planner.prepare(RADIUS).expect("the radius is valid");
    planner
}

fn compare(size: f64) {
    let level = cmm_levels::generate::city(size, 0).expect("the size is allowed").level();
    let map = bake(&level).expect("the level bakes");
    let (mut editor, ends) = (Editor::new(&map).expect("it is flat"), places(&map, 2 * TRIPS, RADIUS));
    let settings = Vec::from_iter([32, 64, 128].into_iter().flat_map(|side| {
        [false, true].map(|watershed| Settings { radius: 0.25, tile: Some(side), watershed, erosion: 2 })
    }));
    let (mut edits, mut tiles, mut changes) = (Vec::new(), Vec::new(), Vec::new());
    for centre in places(&map, EDITS, 1.5) {
        editor.insert(Role::Obstacle, [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|corner| centre + corner * 1.4));
        edits.push(timed(|| editor.commit().map(drop).expect("the edit is sound")).1 * 1e3);
        changes.push([centre - 1.4, centre + 1.4]);
    }
    let ground = nav_mesh(editor.map(), 0.0);
    for settings in settings {
        let time =
            |&change| bake_touched(&ground, map.bounds(), change, settings).expect("a tile is small").seconds * 1e3;
        tiles.push(mean(&Vec::from_iter(changes.iter().map(time))));
    }
    let bakes = Vec::from_iter((0..3).map(|_| timed(|| bake(&level)).1 * 1e3));
    let full = bake(&editor.level()).expect("the level bakes");
    assert!(full.outline() == editor.map().outline() && full.summary().cells == editor.map().summary().cells);

    let mut before = prepared(&full);
    let (usual, expected) = [(); 2].map(|()| trips(&mut before, &ends))[1];
    let (mut after, planning) = timed(|| Planner::new(editor.map()));
    let [(cold, length), (warm, _)] = [(); 2].map(|()| trips(&mut after, &ends));
    assert!((0.97..1.005).contains(&(length / expected)), "routes are {} times as long", length / expected);
    let (edit, tiles, bake) = (mean(&edits), quantile(&tiles, 0.0), quantile(&bakes, 0.0));
    println!(
        "| {size} m | {edit:.2} ms | {bake:.1} ms | {:.1} | {tiles:.2} ms | {:.2} | {:.1} ms | {:.1}, {:.1} |",
        bake / edit,
        tiles / edit,
        planning * 1e3,
        cold / usual,
        warm / usual
    );
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is one pool");
    println!(
        "| city | an edit | a full bake | bake ÷ edit | Recast's tiles | Recast ÷ edit | a new planner | a route ÷ before: at first, later |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    [250.0, 500.0, 2000.0].into_iter().for_each(compare);
}
