//! How short routes are, and the queries that have many ends.

use cmm_build::{Level, OffMapLink, Role, bake};
use cmm_map::DVec2;
use cmm_query::{Endpoint, Planner, Query, QueryError, Route, Variation};
use rand::Rng;

use crate::oracle::Roadmap;
use crate::scenes::{Clutter, city, free_point, map_of, point_near, rectangle, two_rooms};
use crate::seeds::{Cases, for_seeds};

fn optimal(radius: f64) -> Query {
    Query::new(radius).route(Route::Optimal)
}

#[test]
fn the_optimal_route_is_as_short_as_a_visibility_graph_finds() {
    let checked = Cases::default();
    let seeds = for_seeds(80, |random| {
        let map = Clutter::new(random).map();
        let radius = [0.0, random.random_range(0.05..0.45), random.random_range(0.55..0.95)][random.random_range(0..3)];
        // A gap that only just fits may be open on one roadmap and not on the other.
        let (roadmap, mut planner) = (Roadmap::new(&map, radius), Planner::new(&map));
        for _ in 0..3 {
            let [Some(start), Some(goal)] = [(); 2].map(|()| free_point(&map, radius + 0.01, random)) else { return };
            let expected = roadmap.length(start, goal);
            let path = match planner.path(start, goal, optimal(radius)) {
                Ok(path) => path,
                Err(error) => {
                    let is_cut_off = matches!(error, QueryError::TooWide { .. } | QueryError::Unreachable);
                    assert!(
                        is_cut_off && expected == f64::INFINITY,
                        "{start} {goal} {radius}: {error}, not {expected}"
                    );
                    continue;
                }
            };
            let found = path.length();
            assert!((path.cost() - found).abs() < 1e-3 * found + 1e-3, "{start} {goal} {radius}");
            assert!(found <= expected * 1.0001 + 1e-6, "{start} {goal} {radius}: {found}, not {expected}");
            match planner.path(start, goal, optimal(radius * 1.002)).map(|path| path.length()) {
                Ok(wider) => {
                    assert!(wider >= expected * 0.999 - 1e-3, "{start} {goal} {radius}: {wider}, not {expected}");
                    checked.add();
                }
                Err(QueryError::TooWide { widest, .. }) => assert!(widest < radius * 1.002, "{start} {goal} {radius}"),
                Err(error) => panic!("{start} {goal} {radius}: {error}"),
            }
        }
    });
    checked.assert_at_least(2 * seeds);
}

#[test]
fn landmarks_change_no_optimal_length_and_fast_routes_stay_close() {
    let checked = Cases::default();
    let seeds = for_seeds(150, |random| {
        let (map, radius) =
            (Clutter::new(random).map(), [0.0, 0.5, random.random_range(0.0..1.0)][random.random_range(0..3)]);
        let (mut plain, mut prepared) = (Planner::new(&map), Planner::new(&map));
        prepared.prepare(radius).unwrap();
        for _ in 0..30 {
            let [Some(start), Some(goal)] = [(); 2].map(|()| free_point(&map, radius, random)) else { return };
            let best = match plain.path(start, goal, optimal(radius)) {
                Ok(path) => path.cost(),
                Err(error) => {
                    assert!(!plain.is_reachable(start, goal, radius).unwrap(), "{start} {goal} {radius}: {error}");
                    for route in [Route::Optimal, Route::Fast] {
                        assert_eq!(prepared.path(start, goal, optimal(radius).route(route)).err(), Some(error));
                    }
                    continue;
                }
            };
            checked.add();
            let [exact, fast] = [Route::Optimal, Route::Fast]
                .map(|route| prepared.path(start, goal, optimal(radius).route(route)).unwrap().cost());
            assert!((exact - best).abs() <= 1e-4 * best + 1e-4, "{start} {goal} {radius}: {exact}, not {best}");
            assert!(fast <= 1.07 * best + 1e-4, "{start} {goal} {radius}: {fast} against {best}");
        }
    });
    checked.assert_at_least(20 * seeds);
}

#[test]
fn one_search_for_many_ends_agrees_with_one_search_each() {
    let checked = Cases::default();
    let seeds = for_seeds(60, |random| {
        let (map, radius) = (Clutter::new(random).map(), random.random_range(0.0..0.6));
        let Some(hub) = free_point(&map, radius, random) else { return };
        let others: Vec<DVec2> = (0..random.random_range(1..50)).map(|_| point_near(&map, random)).collect();
        let mut planner = Planner::new(&map);
        let trips: Vec<_> = others.iter().map(|&other| [other, hub]).collect();
        let singly = planner.paths(&trips, optimal(radius));
        let together = planner.corridors_to(others.clone(), hub, radius).unwrap();
        assert_eq!([singly.len(), together.len()], [others.len(); 2]);
        for ((one, other), start) in singly.iter().zip(together).zip(&others) {
            let other = other.map(|corridor| corridor.shortest_path());
            assert_eq!(one.as_ref().err(), other.as_ref().err());
            if let (Ok(one), Ok(other)) = (one, other) {
                assert!((one.length() - other.length()).abs() < 2e-3 && other.points()[0].distance(*start) < 1e-3);
                checked.add();
            }
        }
        let least = singly.iter().flatten().map(|path| path.length()).reduce(f64::min);
        match planner.nearest(hub, others, optimal(radius)) {
            Ok((index, _)) => assert!((singly[index].as_ref().unwrap().length() - least.unwrap()).abs() < 2e-3),
            Err(error) => assert!(error.is_no_path() && least.is_none(), "{hub} {radius}: {error}"),
        }
    });
    checked.assert_at_least(8 * seeds);
}

/// A level, hubs and ends. From a hub, the two ways round the block are about as long, and meet the wall's tip on
/// either side of an end.
fn block_and_tip() -> (Level, Vec<DVec2>, Vec<DVec2>) {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, -10.0], [30.0, 20.0]));
    level.add_ring(Role::Obstacle, rectangle([9.0, 0.0], [15.0, 6.0]));
    level.add_wall([[10.0, 10.0], [20.0, 10.0]]);
    let hubs = (0..100).map(|along| DVec2::new(13.5 + f64::from(along) / 100.0, -2.0));
    let ends = (0..8).map(|round| DVec2::splat(10.0) + 1.001 * DVec2::from_angle(3.2 + 0.15 * f64::from(round)));
    (level, hubs.collect(), ends.collect())
}

#[test]
fn a_link_that_touches_a_corner_is_reached_the_shorter_way() {
    const LANDING: [f64; 2] = [110.0, 10.0];
    let (mut level, hubs, ends) = block_and_tip();
    level.add_ring(Role::Walkable, rectangle([100.0, 0.0], [120.0, 20.0]));
    let mut on_foot = Planner::new(&bake(&level).unwrap());
    for (end, is_prepared) in ends.into_iter().flat_map(|end| [(end, false), (end, true)]) {
        let mut linked = level.clone();
        linked.add_link(OffMapLink::new("lift", end.to_array(), LANDING).cost(1.0));
        let mut planner = Planner::new(&bake(&linked).unwrap());
        if is_prepared {
            planner.prepare(1.0).unwrap();
        }
        for &hub in &hubs {
            let found = planner.path(hub, LANDING, optimal(1.0)).unwrap().cost() - 1.0;
            let least = on_foot.path(end, hub, optimal(1.0)).unwrap().cost();
            assert!((found - least).abs() < 1e-3, "{hub} {end}: {found}, not {least}");
        }
    }
}

#[test]
fn an_end_that_touches_a_corner_is_reached_the_shorter_way() {
    let (level, hubs, ends) = block_and_tip();
    let mut planner = Planner::new(&bake(&level).unwrap());
    for (hub, end) in hubs.iter().flat_map(|&hub| ends.iter().map(move |&end| (hub, end))) {
        let together = planner.corridors_to([end, DVec2::new(20.0, 18.0)], hub, 1.0).unwrap();
        let found = together[0].as_ref().unwrap().shortest_path().length();
        let least = planner.path(end, hub, optimal(1.0)).unwrap().length();
        assert!((found - least).abs() < 1e-3, "{hub} {end}: {found}, not {least}");
    }
}

#[test]
fn alternatives_pass_the_obstacles_in_every_way_shortest_first() {
    let map = map_of("POLYGON ((0 0, 40 0, 40 20, 0 20), (10 7, 12 7, 12 12, 10 12), (28 9, 30 9, 30 14, 28 14))");
    let mut planner = Planner::new(&map);
    let paths: Vec<_> = planner
        .alternatives([2.0, 10.0], [38.0, 10.0], 0.4, 4)
        .unwrap()
        .iter()
        .map(|way| way.shortest_path())
        .collect();
    let mut sides: Vec<_> = paths
        .iter()
        .map(|path| [11.0, 29.0].map(|x| path.points().iter().find(|at| (at.x - x).abs() < 1.5).unwrap().y > 10.0))
        .collect();
    assert!(paths.is_sorted_by(|a, b| a.length() <= b.length()));
    sides.sort_unstable();
    assert_eq!(sides, [[false, false], [false, true], [true, false], [true, true]]);
    assert_eq!(Planner::new(&two_rooms()).alternatives([2.0, 2.0], [18.0, 2.0], 0.3, 5).unwrap().len(), 1);
}

#[test]
fn a_search_on_a_budget_gives_the_same_path() {
    let mut planner = Planner::new(&city(300.0));
    let [start, goal] = [[0.0; 2], [300.0; 2]];
    let query = optimal(0.4).snap(50.0);
    let whole = planner.path(start, goal, &query).unwrap().clone();
    assert_eq!(planner.resume(1).unwrap_err(), QueryError::NotBegun);
    planner.begin(start, goal, &query).unwrap();
    let (frames, corridor) = (1..).find_map(|frame| Some((frame, planner.resume(5).unwrap()?))).unwrap();
    assert!(frames > 3 && corridor.shortest_path() == whole);
}

#[test]
fn ends_are_snapped_and_paths_cut_short_only_on_request() {
    let mut planner = Planner::new(&two_rooms());
    let path = planner.path([-1.0, 5.0], [5.0, 5.0], Query::new(0.5).snap(2.0)).unwrap();
    assert!(path.points()[0].distance(DVec2::new(0.5, 5.0)) < 1e-9);
    assert_eq!([Endpoint::Start, Endpoint::Goal].map(|end| (path.moved(end) * 1e6).round()), [1.5e6, 0.0]);
    assert!(matches!(
        planner.path([-1.0, 5.0], [5.0, 5.0], Query::new(0.5).snap(1.4)),
        Err(QueryError::Outside { .. })
    ));

    let path = planner.path([2.0, 2.0], [18.0, 2.0], Query::new(0.8).partial()).unwrap();
    let end = path.points()[path.points().len() - 1];
    assert!(path.is_partial() && (8.5..9.5).contains(&end.x), "{end}");
    assert!(!planner.path([2.0, 2.0], [18.0, 2.0], Query::new(0.3).partial()).unwrap().is_partial());
    assert!(matches!(
        planner.path([2.0, 2.0], [3.0, 3.0], Query::new(0.3).snap(-1.0)),
        Err(QueryError::BadDistance { .. })
    ));
}

#[test]
fn snapping_never_moves_an_end_through_a_wall() {
    // A closet that is too small for the disc, with a thin wall between it and a hall.
    let map = map_of("MULTIPOLYGON (((0 0, 1 0, 1 1, 0 1)), ((1.1 -5, 20 -5, 20 5, 1.1 5)))");
    let (mut planner, query) = (Planner::new(&map), Query::new(0.8).snap(5.0));
    let error = planner.path([0.9, 0.5], [10.0, 0.0], &query).unwrap_err();
    assert!(matches!(error, QueryError::TooNearWall { end: Endpoint::Start, .. }), "{error}");
    let path = planner.path([1.2, 0.5], [10.0, 0.0], &query).unwrap();
    assert!(path.points()[0].distance(DVec2::new(1.9, 0.5)) < 1e-6);
}

#[test]
fn smooth_paths_leave_and_arrive_directly() {
    // The axis of the hall is 9 from both ends.
    let mut planner = Planner::new(&map_of("POLYGON ((0 0, 200 0, 200 20, 0 20))"));
    let (start, goal) = (DVec2::new(30.0, 1.0), DVec2::new(170.0, 1.0));
    let corridor = planner.corridor(start, goal, 0.3).unwrap();
    for variation in (0..20).map(Variation::perlin).chain([Variation::NONE, Variation::NONE.lane(0.8)]) {
        let path = corridor.smooth_path(&variation);
        let steps = [path.point_at(2.0) - start, goal - path.point_at(path.length() - 2.0)];
        assert!(steps.iter().all(|step| step.normalize().x > 0.8), "{variation:?}: {steps:?}");
        assert!(path.points().iter().all(|at| (start.x..=goal.x).contains(&at.x)), "{variation:?}");
    }
}

#[test]
fn every_corner_of_a_level_can_be_a_start_or_a_goal() {
    let checked = Cases::default();
    let seeds = for_seeds(60, |random| {
        let map = Clutter::new(random).map();
        let (mut planner, outline) = (Planner::new(&map), map.outline());
        let corners: Vec<DVec2> = outline
            .polygons
            .iter()
            .flat_map(|polygon| polygon.holes.iter().flatten().chain(&polygon.exterior))
            .copied()
            .collect();
        for _ in 0..30 {
            let [start, goal] = [(); 2].map(|()| corners[random.random_range(0..corners.len())]);
            let is_reachable = planner.is_reachable(start, goal, 0.0).unwrap();
            let ends =
                planner.path(start, goal, 0.0).map(|path| [path.points()[0], path.points()[path.points().len() - 1]]);
            assert_eq!(ends.ok(), is_reachable.then_some([start, goal]));
            if is_reachable {
                checked.add();
            }
        }
    });
    checked.assert_at_least(15 * seeds);
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn every_published_iron_harvest_query_has_its_published_length() {
    let mesh = format!("{}/games/scene_mp_2p_01.mesh", std::env::var("CMM_CORPUS").unwrap());
    let mut planner = Planner::new(&cmm_build::bake(&cmm_levels::read_level(&mesh).unwrap()).unwrap());
    planner.prepare(0.0).unwrap();
    let mut ratios = Vec::new();
    for line in std::fs::read_to_string(mesh + ".scen").unwrap().lines().skip(1) {
        let numbers: Vec<f64> = line.split_whitespace().skip(4).map(|word| word.parse().unwrap()).collect();
        let [x0, y0, x1, y1, published] = numbers[..] else { panic!("{line}") };
        let [exact, fast] = [optimal(0.0), 0.0.into()]
            .map(|query| planner.path([x0, y0], [x1, y1], query).unwrap().length() / published);
        assert!((exact - 1.0).abs() < 1e-4, "{line}: {exact}");
        ratios.push(fast);
    }
    ratios.sort_by(f64::total_cmp);
    assert!(ratios.len() == 2000 && ratios.iter().sum::<f64>() < 2006.0 && ratios[1999] <= 1.07);
}
