//! `Route::Fast` against the exact search, on far and near trips at any radius.

use cmm_build::{Editor, Level, Role, bake};
use cmm_map::CorridorMap;
use cmm_query::{Planner, Query, Route, Scope};
use rand::{Rng, SeedableRng};
use rayon::prelude::*;

use crate::awkward::{self, Furniture};
use crate::oracle::Walls;
use crate::scenes::{Clutter, map_of, point_near, rectangle};
use crate::seeds::{Cases, Random, for_numbered_seeds, for_seeds};

/// The costs of some fast routes, each over the least.
#[derive(Clone, Copy, Debug, Default)]
struct Ratios {
    count: u32,
    sum: f64,
    worst: f64,
}

impl Ratios {
    fn join(self, other: Self) -> Self {
        Self { count: self.count + other.count, sum: self.sum + other.sum, worst: self.worst.max(other.worst) }
    }

    #[track_caller]
    fn check(self, name: &str, least_count: u32) -> Self {
        let mean = self.sum / f64::from(self.count);
        println!("{name}: {} trips, mean {mean:.5}, worst {:.4}", self.count, self.worst);
        assert!(self.count >= least_count && mean <= 1.003, "{name}: {self:?}");
        self
    }
}

/// For a radius and a cost of mud. A third of the trips are within `reach`, and a third within a fifth of that.
fn compare(
    fast: &mut Planner,
    exact: &mut Planner,
    (radius, mud): (f64, f64),
    reach: f64,
    trips: u32,
    random: &mut Random,
) -> Ratios {
    let query = exact.map().tag("mud").into_iter().fold(Query::new(radius), |query, tag| query.cost(tag, mud));
    let mut ratios = Ratios::default();
    for reach in [1e9, reach, reach / 5.0].into_iter().cycle().take(trips as usize) {
        let mut point = |scope| exact.random_point(radius, scope, random.random()).unwrap();
        let Some(start) = point(Scope::ANYWHERE) else { break };
        let goal = point(Scope::ANYWHERE.within(start, reach)).unwrap_or(start);
        let cost = |planner: &mut Planner, route| {
            planner.path(start, goal, query.clone().route(route)).map(|path| path.cost())
        };
        match (cost(fast, Route::Fast), cost(exact, Route::Optimal)) {
            (Ok(found), Ok(least)) => {
                let ratio = (found + 1e-4) / (least + 1e-4);
                assert!((0.99..=1.07).contains(&ratio), "{start:?} {goal:?} {radius}: {found} against {least}");
                ratios = ratios.join(Ratios { count: 1, sum: ratio, worst: ratio });
            }
            (found, least) => assert_eq!(found.is_ok(), least.is_ok(), "{start:?} {goal:?} {radius}"),
        }
    }
    assert_eq!([fast, exact].map(|planner| planner.statistics().fallbacks), [0, 0], "{radius}");
    ratios
}

/// Each batch has a radius of its own.
fn in_batches(map: &CorridorMap, widest: f64, batches: u64, trips: u32) -> Ratios {
    let planner = Planner::new(map);
    let batch = |seed| {
        let random = &mut Random::seed_from_u64(seed);
        let (mut exact, radius) =
            (planner.clone(), if seed % 16 == 15 { 0.0 } else { random.random_range(0.0..widest) });
        if trips >= 1000 {
            exact.prepare(radius).unwrap();
        }
        compare(&mut planner.clone(), &mut exact, (radius, random.random_range(1.0..6.0)), 35.0, trips, random)
    };
    Vec::from_par_iter((0..batches).into_par_iter().map(batch)).into_iter().fold(Ratios::default(), Ratios::join)
}

fn in_clutter(seeds: impl IntoParallelIterator<Item = u64>, trips: u32) -> Ratios {
    let level = |seed| {
        let random = &mut Random::seed_from_u64(seed);
        let (planner, radius) =
            (Planner::new(&Clutter::new(random).map()), random.random_range(-0.1..0.8_f64).max(0.0));
        compare(&mut planner.clone(), &mut planner.clone(), (radius, 1.0), 10.0, trips, random)
    };
    Vec::from_par_iter(seeds.into_par_iter().map(level)).into_iter().fold(Ratios::default(), Ratios::join)
}

/// Each with its name, and the widest radius that gets about in it.
fn awkward_levels() -> [(&'static str, Level, f64); 6] {
    let random = &mut Random::seed_from_u64(0);
    [
        ("forest", awkward::forest(10, random), 1.5),
        ("stadium", awkward::stadium(2), 0.4),
        ("coast", awkward::coast(1000, random), 1.5),
        ("rooms", awkward::rooms(8, Furniture::Bare, random), 0.95),
        ("links", awkward::rooms(8, Furniture::Links, random), 0.95),
        ("doors", awkward::rooms(8, Furniture::Doors, random), 0.95),
    ]
}

#[test]
fn fast_routes_keep_their_bound_in_clutter() {
    in_clutter(0..200, 60).check("clutter", 6000);
}

/// These levels have a turn of over a half circle at a gate, three corners in a line, a foot a hair from a corner,
/// or a chord in line with a node.
#[test]
fn fast_routes_keep_their_bound_in_degenerate_clutter() {
    in_clutter([2149, 2269, 2415, 2695, 2790, 11898, 13958, 21167, 23586, 26730, 32580], 120).check("clutter", 1000);
}

#[test]
fn a_start_at_the_mouth_of_a_notch_does_not_turn_round_its_far_side() {
    let map = map_of(
        "POLYGON ((0 0, 20 0, 20 20, 0 20), (3.3336 4.2351, 4.0195 4.1119, 5.1375 4.9381, 6.9605 3.5839, \
         4.7816 2.4628, 4.1918 3.1847, 3.744 3.5849, 3.7911 3.6751))",
    );
    let path = Planner::new(&map).path([3.2033, 3.3984], [1.1757, 11.6208], 0.5719).unwrap().clone();
    assert!((path.length() - 8.513).abs() < 1e-3, "{}", path.length());
}

#[test]
fn a_fast_route_turns_at_a_corner_that_a_narrow_gap_puts_in_two_rooms() {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0; 2], [20.0; 2]));
    level.add_ring(Role::Obstacle, [[5.49, 16.24], [7.57, 14.66], [9.05, 16.72]]);
    level.add_wall([[10.14, 16.95], [12.65, 15.05]]);
    let mut planner = Planner::new(&bake(&level).unwrap());
    for (x, y) in (0..12).flat_map(|x| (0..12).map(move |y| (f64::from(x), f64::from(y)))) {
        let (start, goal) = ([3.0 + x / 3.0, 8.0 + y / 4.0], [10.35, 17.74]);
        let [fast, optimal] = [Route::Fast, Route::Optimal]
            .map(|route| planner.path(start, goal, Query::new(0.81).route(route)).unwrap().length());
        assert!(fast <= 1.07 * optimal, "{start:?}: {fast}, not {optimal}");
    }
}

#[test]
fn fast_routes_between_ends_that_touch_walls_keep_clear_and_keep_their_bound() {
    let checked = Cases::default();
    let seeds = for_seeds(200, |random| {
        let mut clutter = Clutter::new(random);
        clutter.obstacles.truncate(random.random_range(4..24));
        let map = clutter.map();
        let (walls, mut planner, radius) = (Walls::of(&map), Planner::new(&map), random.random_range(0.05..1.0));
        for _ in 0..60 {
            // Snapping also leaves many ends where they touch two walls.
            let query = Query::new(radius).snap(2.0);
            let mut by_wall = || {
                let here = map.locate(point_near(&map, random))?;
                Some(here.nearest_wall() + here.wall_normal() * radius * random.random_range(0.5..1.1))
            };
            let (Some(start), Some(goal)) = (by_wall(), by_wall()) else { continue };
            let Ok(least) = planner.path(start, goal, query.clone().route(Route::Optimal)).map(|path| path.length())
            else {
                continue;
            };
            let path = planner.path(start, goal, query).unwrap();
            assert!(walls.clearance_of(path.points()) > radius - 1e-3, "{start} {goal} {radius}");
            assert!(path.length() <= 1.07 * least + 1e-3, "{start} {goal} {radius}: {}, not {least}", path.length());
            checked.add();
        }
        assert_eq!(planner.statistics().fallbacks, 0);
    });
    checked.assert_at_least(20 * seeds);
}

#[test]
fn fast_routes_keep_their_bound_on_awkward_levels() {
    for (name, level, widest) in awkward_levels() {
        in_batches(&bake(&level).unwrap(), widest, 8, 60).check(name, 400);
    }
}

#[test]
fn fast_routes_keep_their_bound_among_patches_of_mud() {
    let level = awkward::rooms(5, Furniture::Mud, &mut Random::seed_from_u64(0));
    assert_eq!(in_batches(&bake(&level).unwrap(), 0.95, 8, 30).count, 240);
}

#[test]
fn a_repaired_planner_keeps_the_bound() {
    let kinds = [Furniture::Bare, Furniture::Links, Furniture::Doors, Furniture::Mud];
    for_numbered_seeds(8, |seed, random| {
        let map = bake(&awkward::rooms(4, kinds[seed as usize % 4], random)).unwrap();
        let (mut editor, mut planner, mut shapes, mut count) =
            (Editor::new(&map).unwrap(), Planner::new(&map), Vec::new(), 0);
        for round in 0..20 {
            let corner = point_near(&map, random);
            let role = if round % 3 == 0 { Role::Walkable } else { Role::Obstacle };
            shapes.push(editor.insert(role, rectangle(corner.into(), (corner + random.random_range(0.3..3.0)).into())));
            if round % 4 == 3 {
                editor.remove(shapes.swap_remove(random.random_range(0..shapes.len()))).unwrap();
            }
            planner.set_map(editor.commit().unwrap());
            let character = (random.random_range(0.0..0.8), 3.0);
            count += compare(&mut planner, &mut Planner::new(editor.map()), character, 15.0, 9, random).count;
        }
        assert!(count > 120, "{count}");
    });
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn fast_routes_keep_their_bound_on_a_million_trips() {
    let corpus = std::env::var("CMM_CORPUS").unwrap();
    let mut all = in_clutter(0..3000, 120).check("clutter", 200_000);
    for (name, level, widest) in awkward_levels() {
        all = all.join(in_batches(&bake(&level).unwrap(), widest, 16, 1500).check(name, 20_000));
    }
    let files = [
        ("games/scene_mp_2p_01.mesh", 48),
        ("grids/Berlin_1_256.map", 48),
        ("cities/helsinki-streets.wkt", 48),
        ("games/aurora-merged.mesh", 4),
    ];
    for (file, batches) in files {
        let map = bake(&cmm_levels::read_level(format!("{corpus}/{file}")).unwrap()).unwrap();
        all = all.join(in_batches(&map, 1.5, batches, 5000).check(file, 10_000));
    }
    all.check("all", 1_000_000);
}
