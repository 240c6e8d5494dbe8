use cmm_build::{LevelLayer, OffMapLink};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Event, Formation, Goal, Group};
use cmm_map::DVec3;
use cmm_query::{Planner, Query, Route, Scope, Variation};

use super::*;

fn ramp(name: &str, [x0, y0, x1, y1]: [f64; 4], [z0, z1]: [f64; 2]) -> LevelLayer {
    let mut layer = LevelLayer::new(name);
    layer.add_ground([[[x0, y0, z0], [x1, y0, z1], [x1, y1, z1], [x0, y1, z0]]]);
    layer
}

/// A yard, with a bridge at a height of 3 from x = 10 to 30, and a ramp at either end.
fn bridge() -> Level {
    let mut level = Level::new();
    level.add_layer(ramp("yard", [0.0, 0.0, 40.0, 20.0], [0.0; 2]));
    level.add_layer(ramp("up", [4.0, 8.0, 10.0, 12.0], [0.0, 3.0]));
    level.add_layer(ramp("deck", [10.0, 8.0, 30.0, 12.0], [3.0; 2]));
    level.add_layer(ramp("down", [30.0, 8.0, 36.0, 12.0], [3.0, 0.0]));
    level
}

/// A cluttered room that is cut into tiles, each a layer of its own, gives the flat room's map. So it
/// does under and over other rooms.
#[test]
fn joins_leave_no_seam_and_other_floors_make_no_difference() {
    let checked = Cases::default();
    let seeds = for_numbered_seeds(40, |seed, random| {
        let (mut stacked, mut flats) = (Level::new(), Vec::new());
        for height in [0.0, 3.0] {
            let obstacles = Vec::from_iter((0..14).map(|_| any_shape(random, 24.0, seed % 2 == 0)));
            let cuts = [0.0, f64::from(random.random_range(5..19)), 24.0];
            let plan_of = |[x0, y0, x1, y1]: [f64; 4]| {
                let mut plan = Level::new();
                plan.add_ring(Role::Walkable, rectangle([x0, y0], [x1, y1]));
                obstacles.iter().for_each(|ring| plan.add_ring(Role::Obstacle, ring.clone()));
                plan
            };
            for [column, row] in [[0, 0], [1, 0], [0, 1], [1, 1]] {
                stacked.add_layer(LevelLayer::flat(
                    "tile",
                    height,
                    plan_of([cuts[column], cuts[row], cuts[column + 1], cuts[row + 1]]),
                ));
            }
            flats.push((height, bake(&plan_of([0.0, 0.0, 24.0, 24.0])).unwrap()));
        }
        let map =
            CorridorMap::from_bytes(&bake(&stacked).unwrap_or_else(|error| panic!("seed {seed}: {error}")).to_bytes())
                .unwrap();
        let mut planner = Planner::new(&map);
        for (height, flat) in &flats {
            let mut expected = Planner::new(flat);
            for trip in 0..40 {
                let radius = [0.0, 0.3, 0.7][trip as usize % 3];
                let [from, to] = [0, 100].map(|offset| {
                    expected.random_point(radius + 0.01, Scope::ANYWHERE, trip + offset).unwrap().unwrap().xy()
                });
                let (query, [start, goal]) =
                    (Query::new(radius).route(Route::Optimal), [from, to].map(|at| at.extend(height + 0.4)));
                assert!(
                    (map.locate(start).unwrap().clearance() - flat.locate(from).unwrap().clearance()).abs() < 1e-3,
                    "seed {seed}: {start}"
                );
                let lengths = [planner.path(start, goal, &query), expected.path(from, to, &query)]
                    .map(|path| path.map(|path| path.length()));
                let agree = match lengths {
                    [Ok(own), Ok(flat)] => {
                        checked.add();
                        (own - flat).abs() < 5e-3
                    }
                    [Err(own), Err(flat)] => own.is_no_path() && flat.is_no_path(),
                    _ => false,
                };
                assert!(agree, "seed {seed}: {start} {goal} {radius}: {lengths:?}");
                let hits = [planner.cast(start, to, radius), expected.cast(from, to, radius)]
                    .map(|hit| hit.unwrap().map_or(-1.0, |hit| hit.distance));
                assert!((hits[0] - hits[1]).abs() < 0.02, "seed {seed}: {start} {goal} {radius}: {hits:?}");
            }
        }
        assert!(planner.path([1.0, 1.0, 0.0], [1.0, 1.0, 3.0], Query::new(0.0).snap(9.0)).is_err());
    });
    checked.assert_at_least(60 * seeds);
}

#[test]
fn a_bridge_is_walked_over_and_under() {
    let map = bake(&bridge()).unwrap();
    let mut planner = Planner::new(&map);
    let clearances = [0.0, 3.0].map(|height| map.locate([20.0, 10.0, height]).unwrap().clearance());
    assert_eq!((clearances, map.locate([20.0, 2.0, 3.0]), map.locate([5.0, 10.0, -2.0])), ([10.0, 2.0], None, None));
    assert_eq!(planner.path([20.0, 1.0, 0.0], [20.0, 19.0, 0.0], 0.5).unwrap().heights(), [0.0; 2]);
    let over = planner.path([1.0, 10.0, 0.0], [39.0, 10.0, 0.0], 0.5).unwrap();
    assert!(
        over.length() == 38.0
            && over.heights().iter().zip([0.0, 0.0, 3.0, 3.0, 0.0, 0.0]).all(|(a, b)| (a - b).abs() < 1e-3),
        "{over:?}"
    );
    // Straight up is round the foot of a ramp: 16 m there and 16 back, and a little more.
    let corridor = planner.corridor([20.0, 10.0, 0.0], [20.0, 10.0, 3.0], 0.0).unwrap();
    let exact = DVec2::new(12.4, 2.0).length() + 3.6 + DVec2::new(16.0, 2.0).length();
    assert!((corridor.shortest_path().length() - exact).abs() < 1e-3, "{:?}", corridor.shortest_path());
    for path in [
        corridor.smooth_path(&Variation::perlin(1)),
        corridor.backbone_path(),
        planner.path([20.0, 10.0, 0.0], [20.0, 10.0, 3.0], Query::new(0.3).clearance(1.0)).unwrap().clone(),
    ] {
        assert!(path.heights().last() == Some(&3.0) && path.positions().all(|at| map.locate(at).is_some()), "{path:?}");
    }

    let mut level = bridge();
    level.add_link(OffMapLink::new("lift", [21.0, 10.0, 0.0], [21.0, 10.0, 3.0]));
    let map = CorridorMap::from_bytes(&bake(&level).unwrap().to_bytes()).unwrap();
    let lifted = Planner::new(&map).path([20.0, 10.0, 0.0], [20.0, 10.0, 3.0], 0.3).unwrap().clone();
    assert_eq!((lifted.length(), lifted.heights()), (2.0, &[0.0, 0.0, 3.0, 3.0][..]));
}

#[test]
fn a_spiral_is_as_long_as_its_turns() {
    let corner = |step: u32, radius: f64| {
        let (sin, cos) = libm::sincos(f64::from(step) * std::f64::consts::TAU / 12.0);
        DVec3::new(radius * cos, radius * sin, f64::from(step) / 4.0)
    };
    let quads =
        (0..48).map(|step| [corner(step, 2.0), corner(step, 5.0), corner(step + 1, 5.0), corner(step + 1, 2.0)]);
    let map = bake(&Level::from_mesh(quads.flat_map(|[a, b, c, d]| [[a, b, c], [a, d, c]]))).unwrap();
    let path = Planner::new(&map)
        .path(corner(1, 2.001), corner(47, 2.001), Query::new(0.0).route(Route::Optimal))
        .unwrap()
        .clone();
    let side = corner(0, 2.0).truncate().distance(corner(1, 2.0).truncate());
    assert!(
        (path.length() - 46.0 * side).abs() < 0.03 && path.heights().windows(2).all(|pair| pair[1] > pair[0] - 1e-3),
        "{path:?}"
    );
    assert!(map.layers().len() >= 4 && map.summary().components == 1);
}

#[test]
fn a_spiral_may_have_no_newel() {
    let rim = |step: u32| {
        DVec2::from([[4.0, 0.0], [0.0, 4.0], [-4.0, 0.0], [0.0, -4.0]][step as usize % 4]).extend(f64::from(step) / 2.0)
    };
    let map = bake(&Level::from_mesh((0..7).map(|step| [DVec3::ZERO, rim(step), rim(step + 1)]))).unwrap();
    let [low, high] = [0, 4].map(|step| (rim(step) + rim(step + 1)) * 0.45);
    let length = Planner::new(&map).path(low, high, 0.1).unwrap().length();
    assert!((length - 2.0 * low.truncate().length() - 0.1 * std::f64::consts::PI).abs() < 0.05, "{length}");
}

#[test]
fn agents_avoid_each_other_across_a_join_and_not_across_floors() {
    let map = bake(&bridge()).unwrap();
    let mut crowd = Crowd::new(&map, CrowdOptions::default()).unwrap();
    let [below, above, on_ramp, on_deck] = [[20.0, 10.0, 0.0], [20.1, 10.0, 3.0], [9.7, 10.0, 2.9], [10.4, 10.0, 3.0]]
        .map(|place| crowd.add(Agent::at(place)).unwrap());
    let seen = crowd.neighbours();
    assert!(
        seen.contains(&(below, vec![])) && seen.contains(&(above, vec![])) && seen.contains(&(on_ramp, vec![on_deck])),
        "{seen:?}"
    );
    crowd.go_to(below, Goal::area(rectangle([19.0, 9.0], [21.0, 11.0]).map(|[x, y]| [x, y, 3.0]))).unwrap();
    crowd.go_to(above, [20.0, 10.0, 0.0]).unwrap();
    let group =
        crowd.add_group(Group::formation(Formation::line()).go_to([22.0, 10.0, 0.0]), [on_ramp, on_deck]).unwrap();
    let mut arrivals = Vec::new();
    for step in 0..900 {
        crowd.step(0.1).unwrap();
        arrivals.extend(
            crowd
                .events()
                .iter()
                .filter(|event| {
                    [Event::Arrived(below), Event::Arrived(above), Event::GroupArrived(group)].contains(event)
                })
                .map(|_| step),
        );
    }
    assert!(arrivals.len() == 3 && arrivals[0] > 120, "{arrivals:?}");
    assert_eq!([below, above, on_deck].map(|id| crowd.agent(id).unwrap().height), [3.0, 0.0, 0.0].map(Some));
}

#[test]
fn two_thousand_leave_five_storeys() {
    let report = sound_report("five-storeys");
    println!("{report:?}");
    assert!(
        (600..1000).contains(&report.lines[0].count) && report.evacuation_time.is_some_and(|seconds| seconds > 150.0),
        "{report:?}"
    );
}

#[test]
fn people_keep_apart_on_the_standards_stairs() {
    for name in ["stairs-up", "stairs-down", "queue-at-stairs"] {
        assert!(sound_report(&format!("../verification/{name}")).arrivals > 0);
    }
}
