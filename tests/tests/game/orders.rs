use cmm_crowd::{Formation, Group};
use cmm_query::{Planner, Query};
use cmm_tests::scenes::{Clutter, free_point, point_near};
use cmm_tests::seeds::Cases;
use rand::seq::SliceRandom;

use super::*;

#[test]
fn a_click_anywhere_leads_to_the_nearest_reachable_place() {
    let checked = Cases::default();
    let seeds = for_numbered_seeds(200, |seed, random| {
        let (map, radius) = (Clutter::new(random).map(), random.random_range(0.2..0.9));
        let Some(start) = free_point(&map, radius + 0.01, random) else { return };
        let click = point_near(&map, random) + any_direction(random) * 3.0;
        let mut crowd = crowd_on(&map, seed);
        let id = crowd.add(Agent::at(start).radius(radius).speed(2.0).go_to(Goal::near(click))).unwrap();
        if seed % 4 == 0 {
            crowd.add_group(Group::formation(Formation::line()).go_to(Goal::near(click)), [id]).unwrap();
        }
        let mut planner = Planner::new(&map);
        let best = *planner.path(start, click, Query::new(radius).partial()).unwrap().points().last().unwrap();
        assert!(run(&mut crowd, 80.0).contains(&Event::Arrived(id)), "{:?}", crowd.navigation(id));
        assert!(place(&crowd, id).distance(click) < best.distance(click) + 0.3, "{} for {best}", place(&crowd, id));
        checked.add();
    });
    checked.assert_at_least(9 * seeds / 10);
}

#[test]
fn a_goal_that_is_cut_off_makes_a_partial_route() {
    let mut crowd = crowd_on(&bake(&walled(&[])).unwrap(), 0);
    let id = crowd.add(Agent::at([5.0, 20.0]).speed(2.0).go_to(Goal::near([50.0, 30.0]))).unwrap();
    run(&mut crowd, 1.0);
    assert_eq!(status(&crowd, id), Status::Partial);
    assert!(run(&mut crowd, 30.0) == [Event::Arrived(id)] && place(&crowd, id).distance([29.25, 30.0].into()) < 0.15);
}

#[test]
fn at_a_point_arrived_means_that_it_is_there() {
    let map = map_of(FIELD);
    for_seeds(100, |random| {
        let (mut crowd, start) = (crowd_on(&map, random.random()), DVec2::new(50.0, 30.0));
        let (radius, speed) = (random.random_range(0.25..2.5), random.random_range(1.0..12.0));
        let goal = start + any_direction(random) * [2.4, 0.5, 25.0][random.random_range(0..3)];
        let tank = Agent::at(start).radius(radius).speed(speed).acceleration(random.random_range(1.0..10.0));
        let (id, mut overshoot) = (crowd.add(tank.go_to(goal)).unwrap(), 0.0_f64);
        let events = watch(&mut crowd, [32.0, any_step(random)], |crowd| {
            assert!(crowd.events().is_empty() || place(crowd, id).distance(goal) < 0.4, "{}", place(crowd, id) - goal);
            overshoot = overshoot.max((place(crowd, id) - goal).dot((goal - start).normalize()));
        });
        assert!(
            events == [Event::Arrived(id)] && place(&crowd, id).distance(goal) < 0.11 && overshoot < 0.3,
            "{overshoot}"
        );
    });
}

#[test]
fn a_hundred_units_end_on_their_slots_in_whatever_order_they_come() {
    let map = map_of(FIELD);
    for_numbered_seeds(20, |seed, random| {
        let (mut crowd, radius) = (crowd_on(&map, seed), random.random_range(0.25..0.6));
        let apart = radius * [2.4, 3.0, 4.0][seed as usize % 3];
        let mut slots =
            Vec::from_iter((0..100).map(|index| {
                DVec2::new(f64::from(index % 10), f64::from(index / 10)) * apart + DVec2::new(60.0, 20.0)
            }));
        slots.shuffle(random);
        let ids = block(&mut crowd, [20.0, 15.0], (100, 2.0), |agent| agent.radius(radius));
        ids.iter().zip(&slots).for_each(|(&id, &slot)| crowd.go_to(id, slot).unwrap());
        let events = run(&mut crowd, 240.0);
        let errors = Vec::from_iter(
            ids.iter().zip(&slots).map(|(&id, slot)| place(&crowd, id).distance(*slot)).filter(|&error| error > 0.3),
        );
        let arrivals = events.iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        assert!(
            errors.is_empty() && arrivals == 100,
            "radius {radius}, {apart} apart: {arrivals} arrived, {errors:.1?}"
        );
    });
}

#[test]
fn a_unit_under_a_new_building_comes_out_on_its_own_side() {
    // A thin wall at x = 20, and a room with a bent way out.
    let map = map_of(
        "POLYGON ((0 0, 40 0, 40 40, 0 40)) LINESTRING (20 0, 20 40) LINESTRING (24 2, 30 2, 30 8, 24 8, 24 3.5)",
    );
    for_seeds(40, |random| {
        let (mut editor, mut crowd) = (Editor::new(&map).unwrap(), crowd_on(&map, 0));
        let y = random.random_range(15.0..30.0);
        let beside = crowd.add(Agent::at([random.random_range(18.5..19.7), y])).unwrap();
        let inside = crowd.add(Agent::at([random.random_range(28.0..29.7), random.random_range(6.0..7.7)])).unwrap();
        editor.insert(Role::Obstacle, rectangle([12.0, y - 6.0], [20.0, y + 6.0]));
        editor.insert(Role::Obstacle, rectangle([24.0, 3.5], [30.0, 8.0]));
        crowd.set_map(editor.commit().unwrap()).unwrap();
        let ends = [beside, inside].map(|id| place(&crowd, id));
        assert!(ends[0].x < 20.0 && ends[1].x < 30.0 && (2.0..3.5).contains(&ends[1].y), "{ends:?}");
        run(&mut crowd, 5.0);
        assert_eq!([beside, inside].map(|id| place(&crowd, id)), ends);
    });
}
