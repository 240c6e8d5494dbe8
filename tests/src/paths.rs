//! The three paths through a corridor.

use cmm_map::{CorridorMap, DVec2};
use cmm_query::{Corridor, Path, Planner, Query, Route, Variation};
use rand::Rng;

use crate::oracle::{Walls, distance_to_segment};
use crate::scenes::{Clutter, city, free_point, map_of, two_rooms};
use crate::seeds::{Cases, Random, for_seeds};

/// Some corridors on a map, with their ends. A radius of 0.5 exactly fits many gaps of a lattice.
fn trips(map: &CorridorMap, random: &mut Random) -> Vec<(Corridor, [DVec2; 2])> {
    let mut planner = Planner::new(map);
    let trip = |_| {
        let radius =
            [0.0, 0.5, random.random_range(0.0..0.2), random.random_range(0.0..1.5)][random.random_range(0..4)];
        let ends = [free_point(map, radius, random)?, free_point(map, radius, random)?];
        let corridor = planner.corridor(ends[0], ends[1], Query::new(radius).route(Route::Optimal));
        let is_reachable = planner.is_reachable(ends[0], ends[1], radius).unwrap();
        assert_eq!(corridor.is_ok(), is_reachable, "{ends:?} {radius}: {:?}", corridor.err());
        Some((corridor.ok()?, ends))
    };
    (0..12).filter_map(trip).collect()
}

pub fn sharpest_turn(path: &Path) -> f64 {
    let turn = |points: &[DVec2]| {
        let (before, after) = (points[1] - points[0], points[2] - points[1]);
        libm::atan2(before.perp_dot(after).abs(), before.dot(after)).to_degrees()
    };
    path.points().windows(3).map(turn).fold(0.0, f64::max)
}

pub fn distance_to(path: &Path, point: DVec2) -> f64 {
    path.points().windows(2).map(|pair| distance_to_segment(point, [pair[0], pair[1]])).fold(f64::INFINITY, f64::min)
}

#[test]
fn every_path_joins_its_ends_and_keeps_the_radius_clear() {
    let checked = Cases::default();
    let seeds = for_seeds(150, |random| {
        let map = Clutter::new(random).map();
        let (walls, mut planner) = (Walls::of(&map), Planner::new(&map));
        for (corridor, ends) in trips(&map, random) {
            let shove = DVec2::new(random.random_range(-50.0..50.0), random.random_range(-50.0..50.0));
            let paths = [
                ("shortest", corridor.shortest_path()),
                ("backbone", corridor.backbone_path()),
                ("smooth", corridor.smooth_path(&Variation::NONE)),
                ("varied", corridor.smooth_path(&Variation::perlin(random.random()))),
                ("shoved", corridor.smooth_path_with(&Variation::NONE, |_| shove)),
                ("lane", corridor.smooth_path(&Variation::NONE.lane(-1.0).turn_radius(2.0).heading(shove))),
                ("shortcut", corridor.smooth_path(&Variation::NONE.shortcut(1.0))),
                (
                    "roomy",
                    planner.path(ends[0], ends[1], Query::new(corridor.radius()).clearance(0.6)).unwrap().clone(),
                ),
            ];
            for (name, path) in &paths {
                let (points, radius) = (path.points(), corridor.radius());
                let case = format!("{name} {ends:?} {radius}");
                assert!(
                    points[0].distance(ends[0]) < 1e-6 && points[points.len() - 1].distance(ends[1]) < 1e-6,
                    "{case}"
                );
                assert!(walls.clearance_of(points) > radius - 1e-3, "{case}: {}", walls.clearance_of(points));
            }
            assert!(paths[0].1.length() < paths[1].1.length() + 1e-3, "{ends:?}");
            checked.add();
        }
    });
    checked.assert_at_least(8 * seeds);
}

/// The range of a path's bearings, in degrees, where a loop adds 360. It is taken over steps of a twentieth.
fn widest_sweep(path: &Path) -> f64 {
    let (mut bearing, mut least, mut most) = (0.0_f64, 0.0_f64, 0.0_f64);
    let steps = Vec::from_iter((0..=(path.length() * 20.0) as u32).map(|step| path.point_at(f64::from(step) / 20.0)));
    for points in steps.windows(3) {
        let (before, after) = (points[1] - points[0], points[2] - points[1]);
        bearing += libm::atan2(before.perp_dot(after), before.dot(after)).to_degrees();
        (least, most) = (least.min(bearing), most.max(bearing));
    }
    most - least
}

#[test]
fn smooth_paths_neither_loop_nor_curl() {
    let checked = Cases::default();
    let seeds = for_seeds(300, |random| {
        let mut clutter = Clutter::new(random);
        clutter.obstacles.truncate(random.random_range(0..40));
        for (corridor, ends) in trips(&clutter.map(), random) {
            let needed = widest_sweep(&corridor.shortest_path());
            for (variation, spare) in [
                (Variation::NONE, 180.0),
                (Variation::perlin(random.random()), 225.0),
                (Variation::NONE.lane(if random.random() { 1.0 } else { -1.0 }), 225.0),
            ] {
                let sweep = widest_sweep(&corridor.smooth_path(&variation));
                assert!(sweep < needed + spare, "{ends:?} {} {variation:?}: {sweep}, {needed}", corridor.radius());
            }
            checked.add();
        }
    });
    checked.assert_at_least(8 * seeds);
}

#[test]
fn a_short_smooth_path_along_a_wall_does_not_swing_out() {
    let mut planner = Planner::new(&map_of("POLYGON ((0 0, 200 0, 200 40, 0 40))"));
    for length in [0.05, 0.5, 5.0] {
        let path = planner.smooth_path([90.0, 0.3], [90.0 + length, 0.3], 0.3, &Variation::perlin(3)).unwrap();
        assert!(path.length() < 1.1 * length, "{} for {length}", path.length());
    }
}

#[test]
fn paths_across_one_room_vary_too() {
    let corridor =
        Planner::new(&map_of("POLYGON ((0 0, 20 0, 20 10, 0 10))")).corridor([2.0, 5.0], [18.0, 5.0], 0.5).unwrap();
    let paths = Vec::from_iter((0..20).map(|seed| corridor.smooth_path(&Variation::perlin(seed))));
    let middles = || paths.iter().map(|path| path.point_at(8.0).y);
    let spread = middles().fold(0.0, f64::max) - middles().fold(10.0, f64::min);
    assert!(spread > 2.0 && paths.iter().all(|path| path.length() < 17.6), "{spread}");
}

#[test]
fn round_a_thin_wall_the_shortest_path_is_two_tangents_and_an_arc() {
    let map = map_of("POLYGON ((0 0, 20 0, 20 20, 0 20)) LINESTRING (10 0, 10 10)");
    let path = Planner::new(&map).corridor([9.0, 2.0], [11.0, 2.0], 1.0).unwrap().shortest_path();
    assert!((path.length() - (16.0 + std::f64::consts::PI)).abs() < 2e-3, "{}", path.length());
}

#[test]
fn a_start_at_its_goal_gives_a_path_of_no_length() {
    let corridor = Planner::new(&two_rooms()).corridor([3.0, 4.0], [3.0, 4.0], 0.3).unwrap();
    for path in [corridor.shortest_path(), corridor.smooth_path(&Variation::perlin(1)), corridor.backbone_path()] {
        assert_eq!(path.points(), [DVec2::new(3.0, 4.0); 2]);
    }
}

#[test]
fn the_borders_are_on_their_own_sides() {
    let map = map_of("POLYGON ((0 0, 30 0, 30 4, 0 4))");
    let backbone = Planner::new(&map).corridor([5.0, 1.0], [25.0, 3.0], 0.5).unwrap().backbone();
    let row =
        |at: &cmm_map::AxisPoint| (((at.point * 1e9).round() / 1e9).to_array(), at.clearance, at.left.y, at.right.y);
    assert_eq!(
        backbone.iter().map(row).collect::<Vec<_>>(),
        [([5.0, 2.0], 2.0, 4.0, 0.0), ([25.0, 2.0], 2.0, 4.0, 0.0)]
    );
}

#[test]
fn smooth_paths_have_no_kinks_and_stay_in_the_corridor() {
    let map = city(300.0);
    let checked = Cases::default();
    let seeds = for_seeds(40, |random| {
        for (corridor, ends) in trips(&map, random) {
            let backbone = corridor.backbone();
            // The narrowest gaps leave no room to turn in.
            if backbone.iter().any(|at| at.clearance < corridor.radius() + 0.05) {
                continue;
            }
            checked.add();
            for variation in [Variation::NONE, Variation::perlin(random.random())] {
                let path = corridor.smooth_path(&variation);
                assert!(
                    sharpest_turn(&path) < 10.0,
                    "{ends:?} {} {variation:?}: {}",
                    corridor.radius(),
                    sharpest_turn(&path)
                );
                for &point in path.points().iter().step_by(7) {
                    let inside = |pair: &[cmm_map::AxisPoint]| {
                        distance_to_segment(point, [pair[0].point, pair[1].point])
                            <= pair[0].clearance.max(pair[1].clearance) * 1.01 - corridor.radius() + 1e-3
                    };
                    assert!(backbone.windows(2).any(inside), "{ends:?}: {point}");
                }
            }
        }
    });
    checked.assert_at_least(6 * seeds);
}

#[test]
fn a_seed_gives_one_path_and_other_seeds_visibly_others() {
    let map = map_of("POLYGON ((0 0, 200 0, 200 10, 0 10))");
    let corridor = Planner::new(&map).corridor([5.0, 5.0], [195.0, 5.0], 0.3).unwrap();
    let paths: Vec<Path> = (0..20).map(|seed| corridor.smooth_path(&Variation::perlin(seed))).collect();
    for (seed, path) in paths.iter().enumerate() {
        assert_eq!(*path, corridor.smooth_path(&Variation::perlin(seed as u64)));
        for other in &paths[..seed] {
            assert!(path.points().iter().any(|&point| distance_to(other, point) > 1.0), "seed {seed}");
        }
    }
    assert_eq!(corridor.smooth_path(&Variation::perlin(4).amount(0.0)), corridor.smooth_path(&Variation::NONE));
}

#[test]
fn a_callers_force_bends_the_path_and_cannot_break_it() {
    let map = map_of("POLYGON ((0 0, 60 0, 60 10, 0 10))");
    let corridor = Planner::new(&map).corridor([5.0, 5.0], [55.0, 5.0], 0.3).unwrap();
    let (plain, hazard) = (corridor.smooth_path(&Variation::NONE), DVec2::new(30.0, 4.8));
    let shy = corridor.smooth_path_with(&Variation::NONE, |step| {
        (step.position - hazard).normalize() * 30.0 / step.position.distance_squared(hazard)
    });
    assert!(distance_to(&plain, hazard) < 0.3 && distance_to(&shy, hazard) > 1.3, "{}", distance_to(&shy, hazard));
    assert_eq!(corridor.smooth_path_with(&Variation::NONE, |_| DVec2::NAN), plain);
    assert!(corridor.smooth_path_with(&Variation::NONE, |step| step.heading * -1e300).length() < 200.0);
}

#[test]
fn a_lane_keeps_to_its_side_and_a_shortcut_is_shorter() {
    let mut planner = Planner::new(&map_of("POLYGON ((0 0, 100 0, 100 100, 90 100, 90 10, 0 10))"));
    let corridor = planner.corridor([5.0, 5.0], [95.0, 95.0], 0.3).unwrap();
    let middle_y = |lane| corridor.smooth_path(&Variation::NONE.lane(lane)).point_at(45.0).y;
    assert!(middle_y(1.0) > 8.0 && middle_y(-1.0) < 2.0 && (5.5..middle_y(1.0)).contains(&middle_y(0.3)));
    let [plain, cut] = [0.0, 1.0].map(|share| corridor.smooth_path(&Variation::NONE.shortcut(share)).length());
    let shortest = corridor.shortest_path().length();
    assert!(cut - shortest < (plain - shortest) / 2.0, "{shortest} {cut} {plain}");
}

#[test]
fn a_turning_limit_holds_where_there_is_room() {
    let mut planner = Planner::new(&map_of("POLYGON ((0 0, 100 0, 100 60, 0 60))"));
    let mut tightest = |limit| {
        let path = planner
            .smooth_path([40.0, 30.0], [80.0, 30.0], 0.3, &Variation::NONE.heading([-1.0, 0.0]).turn_radius(limit))
            .unwrap();
        let radius = |at: &[DVec2]| {
            at[0].distance(at[1]) * at[1].distance(at[2]) * at[2].distance(at[0])
                / (at[1] - at[0]).perp_dot(at[2] - at[0]).abs()
                / 2.0
        };
        let even = |at: &&[DVec2]| (at[0].distance(at[1]) / at[1].distance(at[2]) - 1.0).abs() < 0.1;
        path.points().windows(3).filter(even).map(radius).reduce(f64::min).unwrap()
    };
    assert!(tightest(0.0) < 5.0 && tightest(10.0) > 9.5, "{} {}", tightest(0.0), tightest(10.0));
}

#[test]
fn a_smooth_path_passes_a_doorway_once() {
    let mut planner = Planner::new(&two_rooms());
    for seed in 0..200 {
        let radius = [0.2, 0.45, 0.499, 0.5][seed as usize % 4];
        let path = planner.smooth_path([2.0, 1.0], [18.0, 2.0], radius, &Variation::perlin(seed)).unwrap();
        let in_door = Vec::from_iter(
            path.points().windows(2).filter(|pair| pair[0].x.min(pair[1].x) < 10.5 && pair[0].x.max(pair[1].x) > 9.5),
        );
        assert!(!in_door.is_empty() && in_door.iter().all(|pair| pair[1].x > pair[0].x), "seed {seed}");
    }
}

#[test]
fn a_preferred_clearance_is_kept_where_there_is_room() {
    let map = map_of("POLYGON ((0 0, 40 0, 40 20, 0 20), (10 0, 12 0, 12 10, 10 10), (25 1, 26 1, 26 20, 25 20))");
    let path = Planner::new(&map).path([3.0, 3.0], [37.0, 10.0], Query::new(0.3).clearance(1.7)).unwrap().clone();
    assert!((distance_to(&path, DVec2::new(10.0, 10.0)) - 2.0).abs() < 0.01);
    assert!((Walls::of(&map).clearance_of(path.points()) - 0.5).abs() < 0.01);
}
