//! Edits against a full bake, against baking the Recast tiles that they touch, and against Detour's tile cache, on one core.

use cmm_benches::places;
use cmm_build::{Editor, Role, bake, nav_mesh};
use cmm_crowd::{Agent, Crowd, CrowdOptions, PreparedMap};
use cmm_map::{CorridorMap, DVec2};
use cmm_peers::recast::{Settings, bake_touched};
use cmm_peers::tile_cache::TileCache;
use cmm_peers::{mean, quantile, timed};
use cmm_query::{Planner, Query, Route};

/// Each is inserted and moved, and every other one is then removed.
const OBSTACLES: usize = 40;
const SIZE: f64 = 1.4;
const MOVE: DVec2 = DVec2::new(0.8, 0.6);
const TRIPS: usize = 300;
const RADIUS: f64 = 0.5;
/// Each time is the median of so many runs.
const RUNS: usize = 7;

fn median(run: impl FnMut(usize) -> f64) -> f64 {
    quantile(&Vec::from_iter((0..RUNS).map(run)), 0.5)
}

/// The time of the trips, and the sum of their lengths.
fn trips(planner: &mut Planner, ends: &[DVec2], route: Route) -> (f64, f64) {
    let query = Query::new(RADIUS).route(route);
    let lengths =
        ends.chunks(2).filter_map(|ends| planner.path(ends[0], ends[1], &query).ok().map(|path| path.length()));
    let (length, seconds) = timed(|| lengths.sum());
    (seconds, length)
}

fn prepared(map: &CorridorMap) -> Planner {
    let mut planner = Planner::new(map);
    planner.prepare(RADIUS).expect("the radius is valid");
    planner
}

/// The mean times of a commit and of what `follow` does with its map, and the boxes that were changed.
fn edit(
    editor: &mut Editor,
    centres: &[DVec2],
    role: Role,
    mut follow: impl FnMut(&CorridorMap),
) -> ([f64; 2], Vec<[DVec2; 2]>) {
    let (mut times, mut boxes) = ([Vec::new(), Vec::new()], Vec::new());
    let mut commit = |editor: &mut Editor, [from, to]: [DVec2; 2]| {
        times[0].push(timed(|| editor.commit().map(drop).expect("the edit is sound")).1);
        times[1].push(timed(|| follow(editor.map())).1);
        boxes.push([from - SIZE, to + SIZE]);
    };
    let mut shapes = Vec::new();
    for &centre in centres {
        shapes
            .push(editor.insert(role, [DVec2::X, DVec2::Y, -DVec2::X, -DVec2::Y].map(|corner| centre + corner * SIZE)));
        commit(editor, [centre; 2]);
    }
    for (&shape, &centre) in shapes.iter().zip(centres) {
        editor.translate(shape, MOVE).expect("it is there");
        commit(editor, [centre, centre + MOVE]);
    }
    for (&shape, &centre) in shapes.iter().zip(centres).step_by(2) {
        editor.remove(shape).expect("it is there");
        commit(editor, [centre + MOVE; 2]);
    }
    (times.map(|times| mean(&times)), boxes)
}

/// The time of the first trips after the edits, over that of a new planner on a full bake.
fn slowdown(editor: &Editor, planner: &mut Planner, ends: &[DVec2]) -> f64 {
    let (seconds, length) = trips(planner, ends, Route::Fast);
    let full = bake(&editor.level()).expect("the level bakes");
    assert!(full.outline() == editor.map().outline() && full.summary().cells == editor.map().summary().cells);
    let mut fresh = Planner::new(&full);
    let (usual, expected) = trips(&mut fresh, ends, Route::Fast);
    let [own, best] = [planner, &mut fresh].map(|planner| trips(planner, ends, Route::Optimal).1);
    assert!((own / best - 1.0).abs() < 1e-6 && length / expected < 1.005, "{own} {best} {length} {expected}");
    seconds / usual
}

/// Times the tiles that the boxes touch, with the settings on which Recast is quickest.
fn recast(map: &CorridorMap, boxes: Vec<[DVec2; 2]>) -> impl Fn() -> f64 + use<> {
    let (ground, bounds) = (nav_mesh(map, 0.0), map.bounds());
    let time = move |settings: Settings| {
        let each = boxes.iter().map(|&change| bake_touched(&ground, bounds, change, settings));
        mean(&Vec::from_iter(each.map(|baked| baked.expect("a tile is small").seconds)))
    };
    let settings = [32, 64, 128].into_iter().flat_map(|side| {
        [false, true].map(|watershed| Settings { radius: RADIUS as f32, tile: Some(side), watershed, erosion: 2 })
    });
    let best = settings.map(|settings| (time(settings), settings)).min_by(|a, b| a.0.total_cmp(&b.0));
    move || time(best.expect("there are settings").1)
}

/// The mean time of the same changes in the tile cache, with the size of tile on which it is quickest.
fn tile_cache(map: &CorridorMap, centres: &[DVec2]) -> f64 {
    let time = |side: i32| {
        let (mut cache, mut times) = (TileCache::new(map, RADIUS as f32, side, centres), Vec::new());
        let mut change = |cache: &mut TileCache, old: Option<u32>, new: Option<DVec2>| {
            let (obstacle, seconds) = timed(|| {
                old.into_iter().for_each(|obstacle| cache.remove(obstacle));
                let obstacle = new.map(|centre| cache.insert(centre, SIZE));
                cache.commit();
                obstacle
            });
            times.push(seconds);
            obstacle
        };
        assert!(centres.iter().all(|&centre| cache.is_walkable(centre)));
        let placed = Vec::from_iter(centres.iter().map(|&centre| change(&mut cache, None, Some(centre))));
        assert!(!centres.iter().any(|&centre| cache.is_walkable(centre)));
        let moved =
            Vec::from_iter(placed.into_iter().zip(centres).map(|(old, &at)| change(&mut cache, old, Some(at + MOVE))));
        for old in moved.into_iter().step_by(2) {
            change(&mut cache, old, None);
        }
        mean(&times)
    };
    quantile(&[32, 48, 64].map(time), 0.0)
}

/// For an edit in each simulated second: making the crowd's tables, the swap, and what the second's steps take longer.
fn crowd_times(map: &CorridorMap, centres: &[DVec2]) -> [f64; 3] {
    let mut options = CrowdOptions::default();
    options.threads = 1;
    let mut crowd = Crowd::new(map, options).expect("the options are sound");
    for place in crowd.free_places(2000, 0.25).expect("there is room") {
        crowd.add(Agent::at(place).roam()).expect("it fits");
    }
    let second = |crowd: &mut Crowd| timed(|| (0..10).for_each(|_| crowd.step(0.1).expect("the step is sound"))).1;
    let usual = mean(&Vec::from_iter((0..160).map(|_| second(&mut crowd)))[60..]);
    let mut times = Vec::new();
    edit(&mut Editor::new(map).expect("it is flat"), centres, Role::Obstacle, |map| {
        let (prepared, tables) = timed(|| PreparedMap::new(map));
        let swap = timed(|| crowd.set_map(prepared).expect("the map is its own")).1;
        times.push([tables, swap, second(&mut crowd) - usual]);
    });
    [0, 1, 2].map(|column| mean(&Vec::from_iter(times.iter().map(|row| row[column]))))
}

/// A row of each table.
fn compare(size: f64) -> [String; 2] {
    let level = cmm_levels::generate::city(size, 0).expect("the size is allowed").level();
    let map = bake(&level).expect("the level bakes");
    let (centres, ends) =
        (places(&map, OBSTACLES, 1.5), places(&map, 2 * TRIPS + OBSTACLES, RADIUS).split_off(OBSTACLES));
    let start = || (Editor::new(&map).expect("it is flat"), Planner::new(&map));
    let mut editor = Editor::new(&map).expect("it is flat");
    let boxes = edit(&mut editor, &centres, Role::Obstacle, |_| {}).1;
    let time_tiles = recast(editor.map(), boxes);
    // The machine's speed wanders, so each ratio is of times that are taken together.
    let runs = [(); RUNS].map(|()| {
        let ((mut editor, mut planner), bake) = (start(), timed(|| bake(&level)).1);
        let [commit, repair] = edit(&mut editor, &centres, Role::Obstacle, |map| planner.set_map(map)).0;
        let (tiles, cache, routes) = (time_tiles(), tile_cache(&map, &centres), slowdown(&editor, &mut planner, &ends));
        let (mut editor, mut planner) = (start().0, prepared(&map));
        let with_table = edit(&mut editor, &centres, Role::Obstacle, |map| planner.set_map(map)).0[1];
        [
            commit * 1e6,
            bake / commit,
            repair * 1e6,
            with_table * 1e6,
            tiles / (commit + repair),
            cache / (commit + repair),
            routes,
        ]
    });
    let [commit, to_bake, repair, with_table, tiles, cache, routes] =
        std::array::from_fn(|column| median(|run| runs[run][column]));
    let main = format!(
        "| {size} m | {commit:.0} µs | {to_bake:.0} | {repair:.0} µs | {with_table:.0} µs | {tiles:.1} | {cache:.2} | {routes:.2} |"
    );

    let ((mut editor, mut planner), mut held) = (start(), std::collections::VecDeque::new());
    let hold = |map: &CorridorMap| {
        planner.set_map(map);
        held.push_front(planner.corridor(ends[0], ends[0], Query::new(0.0).snap(5.0)));
        held.truncate(8);
    };
    let copying: f64 = edit(&mut editor, &centres, Role::Obstacle, hold).0.iter().sum();
    let on_walls = Vec::from_iter(centres.iter().filter_map(|&at| Some(map.locate(at)?.nearest_wall())));
    let runs = [(); RUNS].map(|()| {
        let (mut editor, mut planner) = start();
        let times = edit(&mut editor, &on_walls, Role::Walkable, |map| planner.set_map(map)).0;
        [times.iter().sum(), slowdown(&editor, &mut planner, &ends)]
    });
    let [opening, opened] = [0, 1].map(|column| median(|run| runs[run][column]));
    let [tables, swap, steps] = crowd_times(&map, &centres).map(|seconds| seconds * 1e3);
    let rest = format!(
        "| {size} m | {:.0} µs | {opened:.2} | {:.1} ms | {tables:.1} ms | {swap:.2} ms | {steps:.2} ms |",
        opening * 1e6,
        copying * 1e3
    );
    [main, rest]
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is one pool");
    let sizes = Vec::from_iter(std::env::args().skip(1).map(|size| size.parse().expect("a size in metres")));
    let rows =
        Vec::from_iter(if sizes.is_empty() { vec![250.0, 500.0, 2000.0] } else { sizes }.into_iter().map(compare));
    println!(
        "| city | a commit | a bake ÷ that | the planner's repair | with a prepared radius | Recast's tiles ÷ commit and repair | the tile cache ÷ those | a route ÷ a new planner's |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    rows.iter().for_each(|row| println!("{}", row[0]));
    println!(
        "\n| city | new ground: commit and repair | a route then ÷ a new planner's | with corridors held: commit and repair | a crowd's tables | the swap, for 2,000 agents | their next second, extra |"
    );
    println!("|---|---|---|---|---|---|---|");
    rows.iter().for_each(|row| println!("{}", row[1]));
}
