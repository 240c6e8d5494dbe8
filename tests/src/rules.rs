//! Costs, doors and links.

use cmm_build::{Door, OffMapLink, TaggedArea, bake};
use cmm_map::{CorridorMap, DVec2};
use cmm_query::{Path, Planner, Query, QueryError, Route, Variation};
use rand::Rng;

use crate::oracle::Walls;
use crate::scenes::{self, Clutter, free_point, rectangle};
use crate::seeds::{Cases, for_seeds};

/// Through its file, so that the section of features is tested too.
fn keep() -> CorridorMap {
    CorridorMap::from_bytes(&scenes::keep().to_bytes()).unwrap()
}

fn length_in(path: &Path, min: [f64; 2], max: [f64; 2]) -> f64 {
    let points = (0..(path.length() * 100.0) as u32).map(|step| path.point_at(f64::from(step) / 100.0));
    points.filter(|at| at.cmpgt(min.into()).all() && at.cmplt(max.into()).all()).count() as f64 / 100.0
}

#[test]
fn dear_ground_is_crossed_only_while_that_is_cheaper() {
    let map = keep();
    let mut planner = Planner::new(&map);
    let mut through_mud = |factor| {
        let query = Query::new(0.4).route(Route::Optimal).cost(map.tag("mud").unwrap(), factor);
        let path = planner.path([4.0, 15.0], [20.0, 15.0], query).unwrap();
        ((length_in(path, [8.0, 10.0], [16.0, 20.0]) * 10.0).round() / 10.0, (path.cost() * 10.0).round() / 10.0)
    };
    // The way round is 8 + 2√41.
    assert_eq!([1.5, 2.0].map(&mut through_mud), [(8.0, 20.0), (0.0, 20.8)]);
}

#[test]
fn excluded_water_is_crossed_by_its_bridge() {
    let map = keep();
    let dry = Query::new(0.4).exclude(map.tag("water").unwrap());
    let corridor = Planner::new(&map).corridor([20.0, 3.0], [35.0, 3.0], &dry).unwrap();
    for path in [corridor.shortest_path(), corridor.smooth_path(&Variation::perlin(3)), corridor.backbone_path()] {
        assert!(
            length_in(&path, [24.0, 0.0], [28.0, 26.0]) == 0.0 && length_in(&path, [24.0, 26.0], [28.0, 28.0]) > 3.9
        );
    }
    let blocked = Planner::new(&map).corridor([20.0, 3.0], [35.0, 3.0], dry.exclude(map.tag("road").unwrap()));
    assert_eq!(blocked.unwrap_err(), QueryError::Blocked);
}

#[test]
fn doors_open_and_close_with_no_rebake() {
    let map = keep();
    let (mut planner, [north, south]) = (Planner::new(&map), ["north", "south"].map(|name| map.door(name).unwrap()));
    let mut plan = |query: Query| planner.path([35.0, 25.0], [45.0, 25.0], query).cloned();
    assert!(plan(0.4.into()).unwrap().length() > 39.0);
    assert_eq!(plan(Query::new(0.4).door(north, true)).unwrap().length(), 10.0);
    assert_eq!(plan(Query::new(0.4).door(south, false)), Err(QueryError::Blocked));
    let partial = plan(Query::new(0.4).door(south, false).partial()).unwrap();
    assert!(partial.is_partial() && partial.point_at(99.0).distance(DVec2::new(40.1, 25.0)) < 0.01);
}

#[test]
fn a_link_is_a_step_of_its_own_and_may_go_one_way() {
    let map = keep();
    let mut planner = Planner::new(&map);
    let corridor = planner.corridor([50.0, 15.0], [75.0, 15.0], 0.5).unwrap();
    for path in [corridor.shortest_path(), corridor.smooth_path(&Variation::NONE)] {
        let [step] = path.links()[..] else { panic!("{path:?}") };
        assert_eq!([0, 1].map(|end| (path.points()[step.point + end].x * 10.0).round()), [595.0, 705.0]);
        assert!(
            map.links()[step.link].tag == "jump"
                && (path.cost() - 17.0).abs() < 1e-3
                && (path.length() - 14.0).abs() < 0.01
        );
    }
    assert!(planner.path([75.0, 15.0], [50.0, 15.0], 0.5).is_err());
    assert!(planner.path([50.0, 15.0], [75.0, 15.0], Query::new(0.5).exclude(map.tag("jump").unwrap())).is_err());
    let from_many = planner.corridors_to([[50.0, 15.0]], [75.0, 15.0], 0.5).unwrap().remove(0).unwrap().shortest_path();
    assert_eq!(from_many.links(), corridor.shortest_path().links());
}

#[test]
fn a_route_by_a_link_costs_its_two_walks_and_the_link() {
    let checked = Cases::default();
    let seeds = for_seeds(60, |random| {
        let (clutter, radius) = (Clutter::new(random), random.random_range(0.1..0.7));
        let (plain, mut level) = (clutter.map(), clutter.level());
        let [Some(start), Some(from), Some(to), Some(goal)] =
            [(); 4].map(|()| free_point(&plain, radius + 0.05, random))
        else {
            return;
        };
        level.add_link(OffMapLink::new("jump", from, to).cost(1.0));
        let (query, mut walker) = (Query::new(radius).route(Route::Optimal), Planner::new(&plain));
        let mut walk = |from, to| walker.path(from, to, &query).map_or(f64::INFINITY, Path::cost);
        let by_link = (walk(start, from) + walk(to, goal)).min(walk(start, to) + walk(from, goal)) + 1.0;
        let least = by_link.min(walk(start, goal));
        let cost = Planner::new(&bake(&level).unwrap()).path(start, goal, &query).map_or(f64::INFINITY, Path::cost);
        assert!(cost == least || (cost - least).abs() < 1e-3, "{start} {goal} {radius}: {cost}, not {least}");
        if least == by_link && least.is_finite() {
            checked.add();
        }
    });
    checked.assert_at_least(seeds / 10);
}

#[test]
fn a_bad_cost_or_another_maps_id_is_an_error() {
    let (map, other) = (keep(), keep());
    let mut error = |query| Planner::new(&map).corridor([2.0, 2.0], [3.0, 3.0], query).unwrap_err();
    assert_eq!(error(Query::new(0.0).cost(map.tag("mud").unwrap(), -1.0)), QueryError::BadCost(-1.0));
    assert!(matches!(error(Query::new(0.0).cost(map.tag("mud").unwrap(), f64::NAN)), QueryError::BadCost(_)));
    assert_eq!(
        [Query::new(0.0).exclude(other.tag("mud").unwrap()), Query::new(0.0).door(other.door("north").unwrap(), true)]
            .map(&mut error),
        [QueryError::OtherMap; 2]
    );
}

#[test]
fn for_a_point_excluded_ground_and_a_closed_door_are_as_good_as_walls() {
    let checked = Cases::default();
    let seeds = for_seeds(100, |random| {
        let clutter = Clutter::new(random);
        let (mut marked, mut walled) = (clutter.level(), clutter.level());
        let mut near = || clutter.room[0] + DVec2::new(random.random_range(1.0..15.0), random.random_range(3.0..15.0));
        let (corner, line) = (near(), near());
        let (pond, door) =
            (rectangle(corner.into(), (corner + 3.0).into()), [line - DVec2::X * 60.0, line + DVec2::X * 60.0]);
        marked.add_area(TaggedArea::new("pond", pond));
        marked.add_door(Door::new("gate", door[0], door[1]).closed());
        marked.add_link(OffMapLink::new("dear", corner, line).cost(1e6));
        walled.add_ring(cmm_build::Role::Obstacle, pond);
        walled.add_wall(door.map(<[f64; 2]>::from));
        let (marked, walled) = (bake(&marked).unwrap(), bake(&walled).unwrap());
        let query = Query::new(0.0).route(Route::Optimal);
        let rules = query.clone().exclude(marked.tag("pond").unwrap()).exclude(marked.tag("dear").unwrap());
        let (mut with_rules, mut with_walls, walls) =
            (Planner::new(&marked), Planner::new(&walled), Walls::of(&marked));
        for _ in 0..10 {
            let [start, goal] = [(); 2].map(|()| free_point(&walled, 0.01, random).unwrap());
            match (with_rules.path(start, goal, &rules), with_walls.path(start, goal, &query)) {
                (Ok(one), Ok(other)) => assert!((one.length() - other.length()).abs() < 0.02, "{start} {goal}"),
                (Err(one), Err(other)) => {
                    assert!(one.is_no_path() && other.is_no_path(), "{start} {goal}: {one}, {other}")
                }
                (one, other) => panic!("{start} {goal}: {one:?}, not {other:?}"),
            }
            match with_rules.path(start, goal, rules.clone().radius(0.3)) {
                Ok(path) => {
                    assert!(walls.clearance_of(path.points()) > 0.299 && (start.y > line.y) == (goal.y > line.y));
                    checked.add();
                }
                Err(error) => assert!(error.is_no_path(), "{start} {goal}: {error}"),
            }
        }
    });
    checked.assert_at_least(seeds);
}
