//! The three paths through a corridor.

use cmm_map::{CorridorMap, DVec2};
use cmm_query::{Corridor, Path, Planner, Variation};
use rand::Rng;

use crate::oracle::{Walls, distance_to_segment, taut_length};
use crate::scenes::{Clutter, Random, city, for_seeds, free_point, map_of, two_rooms};

/// Some corridors on a map, with their ends. A radius of 0.5 exactly fits many gaps of a lattice.
fn trips(map: &CorridorMap, random: &mut Random) -> Vec<(Corridor, [DVec2; 2])> {
    let mut planner = Planner::new(map);
    let trip = |_| {
        let radius =
            [0.0, 0.5, random.random_range(0.0..0.2), random.random_range(0.0..1.5)][random.random_range(0..4)];
        let ends = [free_point(map, radius, random)?, free_point(map, radius, random)?];
        Some((planner.corridor(ends[0], ends[1], radius).ok()?, ends))
    };
    (0..12).filter_map(trip).collect()
}

fn sharpest_turn(path: &Path) -> f64 {
    let turn = |points: &[DVec2]| {
        let (before, after) = (points[1] - points[0], points[2] - points[1]);
        libm::atan2(before.perp_dot(after).abs(), before.dot(after)).to_degrees()
    };
    path.points().windows(3).map(turn).fold(0.0, f64::max)
}

fn distance_to(path: &Path, point: DVec2) -> f64 {
    path.points().windows(2).map(|pair| distance_to_segment(point, [pair[0], pair[1]])).fold(f64::INFINITY, f64::min)
}

#[test]
fn every_path_joins_its_ends_and_keeps_the_radius_clear() {
    for_seeds(150, |random| {
        let map = Clutter::new(random).map();
        let walls = Walls::of(&map);
        for (corridor, ends) in trips(&map, random) {
            let shove = DVec2::new(random.random_range(-50.0..50.0), random.random_range(-50.0..50.0));
            let paths = [
                ("shortest", corridor.shortest_path()),
                ("backbone", corridor.backbone_path()),
                ("smooth", corridor.smooth_path(&Variation::NONE)),
                ("varied", corridor.smooth_path(&Variation::perlin(random.random()))),
                ("shoved", corridor.smooth_path_with(&Variation::NONE, |_| shove)),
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
        }
    });
}

#[test]
fn the_shortest_path_agrees_with_a_plain_search_through_many_gates() {
    for_seeds(100, |random| {
        let map = Clutter::new(random).map();
        for (corridor, [start, goal]) in trips(&map, random) {
            // The plain twin cuts each arc into chords by putting ten gates between each two.
            let (backbone, radius) = (corridor.backbone(), corridor.radius());
            let between = backbone.windows(2).flat_map(|pair| {
                let count = if pair[0].point.distance(pair[1].point) < 1e-6 { 1 } else { 10 };
                (1..=count).map(move |k| (pair[0], pair[1], f64::from(k) / f64::from(count)))
            });
            let gate = |(a, b, t): (cmm_map::AxisPoint, cmm_map::AxisPoint, f64)| {
                [a.left.lerp(b.left, t), a.right.lerp(b.right, t)]
                    .map(|foot| foot + (a.point.lerp(b.point, t) - foot).normalize_or_zero() * radius * 0.999)
            };
            let gates: Vec<_> = between.map(gate).collect();
            let ahead = |[left, right]: &[DVec2; 2], point: DVec2| (right - left).perp_dot(point - *left);
            let first = gates.iter().position(|gate| ahead(gate, start) < -1e-7).unwrap_or(gates.len());
            let last = gates.iter().rposition(|gate| ahead(gate, goal) > 1e-7).map_or(0, |index| index + 1);
            let (expected, found) =
                (taut_length(start, &gates[first..last.max(first)], goal), corridor.shortest_path().length());
            assert!(
                (found - expected).abs() < 0.003 * expected + 0.02 * radius + 1e-5,
                "{start} {goal} {radius}: {found}, not {expected}"
            );
        }
    });
}

#[test]
fn round_a_thin_wall_the_shortest_path_is_two_tangents_and_an_arc() {
    let map = map_of("POLYGON ((0 0, 20 0, 20 20, 0 20)) LINESTRING (10 0, 10 10)");
    let path = Planner::new(&map).corridor([9.0, 2.0], [11.0, 2.0], 1.0).unwrap().shortest_path();
    assert!((path.length() - (16.0 + std::f64::consts::PI)).abs() < 1e-3, "{}", path.length());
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
    for_seeds(40, |random| {
        for (corridor, ends) in trips(&map, random) {
            let backbone = corridor.backbone();
            // The narrowest gaps leave no room to turn in.
            if backbone.iter().any(|at| at.clearance < corridor.radius() + 0.05) {
                continue;
            }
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
