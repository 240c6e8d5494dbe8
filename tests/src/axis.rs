//! The baked axis against brute force.

use cmm_build::bake;
use cmm_levels::generate;
use geo::Area;

use crate::oracle::{FreeSpace, Walls};
use crate::scenes::{Clutter, city, map_of, point_near};
use crate::seeds::{Cases, for_seeds};

#[test]
fn every_axis_point_is_as_far_from_both_its_walls_as_from_the_nearest() {
    let checked = Cases::default();
    let seeds = for_seeds(300, |random| {
        let map = Clutter::new(random).map();
        let walls = Walls::of(&map);
        for at in map.axis_lines().concat() {
            let distances = [walls.distance(at.point), at.point.distance(at.left), at.point.distance(at.right)];
            assert!(distances.iter().all(|distance| (distance - at.clearance).abs() < 1e-5), "{at:?}: {distances:?}");
            assert!(walls.distance(at.left).max(walls.distance(at.right)) < 1e-5, "{at:?}");
            checked.add();
        }
    });
    checked.assert_at_least(100 * seeds);
}

#[test]
fn the_map_has_the_levels_area_and_a_cycle_for_each_hole() {
    for_seeds(300, |random| {
        let level = Clutter::new(random);
        let summary = level.map().summary();
        let area = FreeSpace::of(&level, 0.0).area.unsigned_area();
        assert!((summary.walkable_area - area).abs() < 0.01, "{summary:?}, not {area}");
        assert_eq!(summary.cycles, summary.holes);
    });
}

#[test]
fn locating_finds_the_nearest_wall_of_exactly_the_walkable_points() {
    let checked = Cases::default();
    let seeds = for_seeds(200, |random| {
        let level = Clutter::new(random);
        let (map, free) = (level.map(), FreeSpace::of(&level, 0.0));
        let walls = Walls::of(&map);
        for point in (0..200).map(|_| point_near(&map, random)).filter(|&point| walls.distance(point) > 1e-3) {
            let location = map.locate(point);
            assert_eq!(location.is_some(), free.piece(point).is_some(), "{point}");
            if let Some(location) = location {
                assert!((location.clearance() - walls.distance(point)).abs() < 1e-6, "{point}");
                assert!(walls.distance(location.nearest_wall()) < 1e-6, "{point}");
                checked.add();
            }
        }
    });
    checked.assert_at_least(100 * seeds);
}

#[test]
fn corners_and_points_of_the_axis_are_on_the_map() {
    let checked = Cases::default();
    let seeds = for_seeds(100, |random| {
        let map = Clutter::new(random).map();
        for at in map.axis_lines().concat() {
            checked.add();
            for (point, clearance) in
                [(at.point, at.clearance), (at.left, 0.0), (at.point.midpoint(at.right), at.clearance / 2.0)]
            {
                assert!(
                    map.locate(point).is_some_and(|found| (found.clearance() - clearance).abs() < 1e-5),
                    "{point} of {at:?}"
                );
            }
        }
    });
    checked.assert_at_least(100 * seeds);
}

#[test]
fn a_level_of_many_windows_has_no_seams() {
    let map = city(1200.0);
    let (summary, walls) = (map.summary(), Walls::of(&map));
    assert!(summary.walls > 10_000 && summary.cycles == summary.holes, "{summary:?}");
    for at in map.axis_lines().concat().iter().step_by(29) {
        assert!((walls.distance(at.point) - at.clearance).abs() < 1e-5, "{at:?}");
    }
}

#[test]
fn the_bytes_do_not_depend_on_the_thread_count() {
    let level = generate::city(900.0, 5).unwrap().level();
    let on = |threads| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| bake(&level).unwrap().to_bytes())
    };
    assert!(on(1) == on(2) && on(1) == on(7));
}

/// A family on which a sweep in one direction goes wrong.
#[test]
fn corners_that_are_almost_level_bake_right() {
    for (side, rise) in [1e2, 1e3, 1e4, 2.6e4].into_iter().flat_map(|side| [1e-4, 3e-4, 1e-3].map(|rise| (side, rise)))
    {
        let [a, b, c] = [0.13, 0.81, 0.87].map(|share| share * side);
        let map = map_of(&format!("POLYGON ((0 {side}, {a} {rise}, {a} {b}, {c} {b}, {c} 0, {side} {side}))"));
        let walls = Walls::of(&map);
        assert!(!map.axis_lines().is_empty());
        for at in map.axis_lines().concat() {
            assert!((walls.distance(at.point) - at.clearance).abs() < 1e-5, "side {side}, rise {rise}: {at:?}");
        }
    }
}

#[test]
fn generated_levels_are_all_one_piece_and_differ_by_seed() {
    for seed in 0..12 {
        for generated in [generate::village(100.0, seed), generate::city(300.0, seed)] {
            let summary = bake(&generated.unwrap().level()).unwrap().summary();
            assert!(summary.components == 1 && summary.cycles > 15, "seed {seed}: {summary:?}");
        }
    }
    assert_eq!(generate::city(200.0, 1).unwrap(), generate::city(200.0, 1).unwrap());
    assert_ne!(generate::city(200.0, 1).unwrap(), generate::city(200.0, 2).unwrap());
    assert!(generate::city(f64::NAN, 1).is_err() && generate::village(1e9, 1).is_err());
}

#[test]
fn the_tracer_and_the_voronoi_diagram_agree() {
    let checked = Cases::default();
    let seeds = for_seeds(300, |random| {
        let level = Clutter::new(random).level();
        let maps = [bake(&level).unwrap(), cmm_build::internal::bake_by_voronoi(&level).unwrap()];
        assert_eq!(maps[0].outline(), maps[1].outline());
        assert_eq!(maps[0].summary().cycles, maps[1].summary().cycles);
        // Between walls that are nearly in line, a node may slide along the axis. It stays on it.
        for [one, other] in [[0, 1], [1, 0]] {
            for node in maps[one].axis().nodes.iter().filter(|node| node.clearance > 1e-3) {
                let here = maps[other].locate(node.point).unwrap();
                let across = maps[other].axis().half(here.half().twin()).distance(node.point);
                assert!((here.clearance() - node.clearance).abs() < 1e-5, "{node:?} of map {one}");
                assert!((across - node.clearance).abs() < 1e-4, "{node:?} of map {one} is off the other axis");
                checked.add();
            }
        }
    });
    checked.assert_at_least(100 * seeds);
}
