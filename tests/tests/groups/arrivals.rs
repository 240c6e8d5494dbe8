//! Formations arrive wherever their members could, and hardly later.

use std::collections::BTreeSet;

use cmm_build::{Level, Role, TaggedArea};
use cmm_crowd::{Formation, Goal, Group};
use cmm_query::{Planner, Query, Scope};
use cmm_tests::awkward::{Furniture, forest, rooms};
use cmm_tests::scenes::city;
use cmm_tests::seeds::{Random, for_numbered_seeds};
use rand::Rng;

use super::*;

/// Some units, and where they are sent.
struct Order {
    starts: Vec<DVec2>,
    goal: DVec2,
}

/// So many orders for so many units each, over a way at least so long.
fn orders(
    map: &CorridorMap,
    [count, size]: [usize; 2],
    radius: f64,
    least_way: f64,
    random: &mut Random,
) -> Vec<Order> {
    let (mut crowd, mut planner, mut orders) = (crowd_on(map, random.random()), Planner::new(map), Vec::new());
    for _ in 0..10_000 {
        let starts = Vec::from_iter(crowd.free_clusters(size, size, radius).unwrap().into_iter().map(|at| *at));
        let goal = *planner.random_point(radius, Scope::ANYWHERE, random.random()).unwrap().unwrap();
        if goal.distance(starts[0]) > least_way && planner.path(starts[0], goal, radius).is_ok() {
            starts.iter().for_each(|&start| _ = crowd.add(Agent::at(start).radius(radius)).unwrap());
            orders.push(Order { starts, goal });
        }
        if orders.len() == count {
            return orders;
        }
    }
    panic!("the map has no such trips");
}

/// The seconds until every unit has arrived, in formations or loose.
fn time_for(
    map: &CorridorMap,
    orders: &[Order],
    unit: impl Fn(Agent) -> Agent,
    formation: Option<&Formation>,
    most: f64,
) -> f64 {
    let (mut crowd, mut waiting) = (crowd_on(map, 0), BTreeSet::new());
    let on_land = map.tag("water").map(|water| crowd.add_profile(Query::default().exclude(water)).unwrap());
    let unit = |agent| on_land.into_iter().fold(unit(agent), Agent::profile);
    for Order { starts, goal } in orders {
        let ids = Vec::from_iter(starts.iter().map(|&at| crowd.add(unit(Agent::at(at)).go_to(*goal)).unwrap()));
        waiting.extend(ids.iter().copied());
        if let Some(formation) = formation {
            crowd.add_group(Group::formation(formation.clone()).go_to(*goal), ids).unwrap();
        }
    }
    let arrives = |_: &u32| {
        crowd.step(DT).unwrap();
        for event in crowd.events() {
            if let Event::Arrived(id) = event {
                waiting.remove(id);
            }
        }
        waiting.is_empty()
    };
    (1..(most / DT) as u32).find(arrives).map_or(f64::INFINITY, |step| f64::from(step) * DT)
}

fn assert_hardly_later(map: &CorridorMap, orders: &[Order], [radius, speed]: [f64; 2], formation: &Formation) {
    let unit = |agent: Agent| agent.radius(radius).speed(speed);
    let loose = time_for(map, orders, unit, None, 4000.0);
    let formed = time_for(map, orders, unit, Some(formation), 3.0 * loose.min(2000.0));
    assert!(
        formed.is_finite() && formed <= 1.5 * loose,
        "{formed} s, and {loose} s loose: radius {radius}, {formation:?}"
    );
}

fn radius_for(seed: u64) -> f64 {
    0.3 + 2.2 * (seed % 20) as f64 / 19.0
}

#[test]
fn any_formation_arrives_on_any_level_within_one_and_a_half_times_the_loose_time() {
    for_numbered_seeds(80, |seed, random| {
        let (level, radius) = match seed / 20 % 4 {
            0 => (cmm_levels::generate::city(300.0, seed).unwrap().level(), radius_for(seed)),
            1 => (cmm_levels::generate::village(300.0, seed).unwrap().level(), radius_for(seed)),
            2 => (forest(25, random), radius_for(seed)),
            _ => (rooms(20, Furniture::Bare, random), random.random_range(0.3..0.6)),
        };
        let map = cmm_build::bake(&level).unwrap();
        let shapes =
            [Formation::square(), Formation::wedge(), Formation::line(), Formation::column(), Formation::circle()];
        let (shape, size) = (random.random_range(0..shapes.len()), random.random_range(2..41));
        // One that is longer than its way would spend the time on forming up.
        let size = if shape < 2 { size } else { size.min((20.0 / radius) as usize).min(16) };
        let orders = orders(&map, [1, size], radius, 150.0, random);
        assert_hardly_later(&map, &orders, [radius, random.random_range(1.2..5.0)], &shapes[shape]);
    });
}

fn assert_twelve_squares_cross(map: &CorridorMap) {
    let span = (map.bounds()[1] - map.bounds()[0]).min_element();
    for_numbered_seeds(20, |seed, random| {
        // The largest would not find room in their hundreds.
        let (radius, size) = (radius_for(seed), 40.min((50.0 / (radius_for(seed) * radius_for(seed))) as usize));
        assert_hardly_later(
            map,
            &orders(map, [12, size], radius, 0.5 * span, random),
            [radius, 3.0],
            &Formation::square(),
        );
    });
}

#[test]
fn twelve_squares_cross_a_city() {
    assert_twelve_squares_cross(&city(300.0));
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn twelve_squares_cross_iron_harvest() {
    assert_twelve_squares_cross(&iron_harvest());
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn a_pair_of_tanks_carries_out_every_order_on_iron_harvest() {
    let map = iron_harvest();
    for_numbered_seeds(40, |_, random| {
        assert_hardly_later(&map, &orders(&map, [1, 2], 2.5, 50.0, random), [2.5, 3.0], &Formation::line());
    });
}

#[test]
fn a_formation_that_cannot_get_on_says_so() {
    for seed in 0..5 {
        let mut crowd = crowd_on(&map_of(HALLS), seed);
        crowd.add(Agent::at([40.0, 15.0]).radius(0.7).go_to(Goal::drive([0.0, 0.0]))).unwrap();
        let members = block(&mut crowd, [30.0, 15.0], 9, |agent| agent);
        crowd.add_group(Group::formation(Formation::square()).go_to([60.0, 15.0]), members.clone()).unwrap();
        let is_stuck =
            |_| crowd.step(1.0).is_ok() && crowd.events().iter().any(|event| matches!(event, Event::Stuck(_)));
        assert!((0..70).any(is_stuck));
    }
}

#[test]
fn no_member_settles_behind_a_wall_that_is_near_its_slot() {
    let map = map_of(
        "POLYGON ((0 0, 35 0, 35 40, 38 40, 38 0, 62 0, 62 50, 65 50, 65 0, 100 0, 100 60, 53 60, 53 20, 50 20, 50 60, 0 60))",
    );
    let shapes = [Formation::line, Formation::column, Formation::wedge, Formation::circle, Formation::square];
    for_numbered_seeds(20, |seed, _| {
        let (mut crowd, radius) = (crowd_on(&map, seed), [0.5, 1.5, 2.0, 2.5][seed as usize / 5]);
        let members = Vec::from_iter((0..6).map(|index| {
            let place = [8.0 + f64::from(index / 3) * 2.5 * radius, 24.0 + f64::from(index % 3) * 2.5 * radius];
            crowd.add(Agent::at(place).radius(radius).speed(3.0)).unwrap()
        }));
        let group = Group::formation(shapes[seed as usize % 5]()).go_to([82.0, 30.0]);
        let arrival = Event::GroupArrived(crowd.add_group(group, members).unwrap());
        assert!((0..200).any(|_| crowd.step(1.0).is_ok() && crowd.events().contains(&arrival)));
        assert!(crowd.agents().all(|agent| agent.position.x > 65.0));
    });
}

#[test]
fn a_short_trip_round_a_lake_or_through_staggered_walls_is_hardly_later() {
    let rectangle = |[x0, y0, x1, y1]: [f64; 4]| [[x0, y0], [x1, y0], [x1, y1], [x0, y1]];
    let obstacles: [&[[f64; 4]]; 3] = [
        &[[48.0, 0.0, 52.0, 27.0], [48.0, 33.0, 52.0, 60.0]],
        &[],
        &[[35.0, 0.0, 38.0, 40.0], [50.0, 20.0, 53.0, 60.0], [62.0, 0.0, 65.0, 15.0], [62.0, 17.0, 65.0, 50.0]],
    ];
    let shapes = [Formation::line, Formation::column, Formation::wedge, Formation::circle, Formation::square];
    for_numbered_seeds(45, |seed, _| {
        let mut level = Level::new();
        level.add_ring(Role::Walkable, rectangle([0.0, 0.0, 100.0, 60.0]));
        obstacles[seed as usize / 15].iter().for_each(|&corners| level.add_ring(Role::Obstacle, rectangle(corners)));
        if seed / 15 == 1 {
            level.add_area(TaggedArea::new("water", rectangle([40.0, 15.0, 60.0, 45.0])));
        }
        let (radius, count) = [(0.3, 20), (1.0, 12), (2.5, 6)][seed as usize / 5 % 3];
        let place = |index: u32| DVec2::new((index / 4).into(), f64::from(index % 4) - 1.5) * (2.4 * radius + 0.3);
        let starts = Vec::from_iter((0..count).map(|index| DVec2::new(8.0, 30.0) + place(index)));
        let order = Order { starts, goal: DVec2::new(82.0, 30.0) };
        assert_hardly_later(&cmm_build::bake(&level).unwrap(), &[order], [radius, 3.0], &shapes[seed as usize % 5]());
    });
}
