use cmm_crowd::{Formation, Group, Profile};
use cmm_query::{Planner, Query};
use cmm_tests::scenes::{city, free_point, keep, two_rooms};

use super::*;

#[test]
fn a_teleported_agent_keeps_its_goal_its_group_and_its_chasers() {
    let map = bake(&walled(&[[5.0, 9.0]])).unwrap();
    for_seeds(12, |random| {
        let mut crowd = crowd_on(&map, random.random());
        let [walker, stander] = [5.0, 10.0].map(|y| crowd.add(Agent::at([5.0, y]).speed(1.5)).unwrap());
        let chaser = crowd.add(Agent::at([3.0, 10.0]).speed(2.0).go_to(Goal::follow(stander))).unwrap();
        let members = block(&mut crowd, [5.0, 20.0], (9, 1.0), |agent| agent.speed(1.5));
        let kind =
            [Group::formation(Formation::square()), Group::coherent(4.0, 20.0)][random.random_range(0..2)].clone();
        let group = crowd.add_group(kind.go_to([20.0, 35.0]), members.clone()).unwrap();
        crowd.go_to(walker, [25.0, 5.0]).unwrap();
        run(&mut crowd, random.random_range(0.0..4.0));
        let far = [10.0, 20.0, 30.0].map(|y| DVec2::new(random.random_range(35.0..55.0), y));
        for (id, to) in [walker, stander, members[4]].into_iter().zip(far) {
            crowd.teleport(id, to).unwrap();
            assert_eq!(crowd.agent(id).map(|agent| (agent.position, agent.velocity)), Ok((to, DVec2::ZERO)));
        }
        let events = run(&mut crowd, 100.0);
        assert!(events.contains(&Event::Arrived(walker)) && events.contains(&Event::GroupArrived(group)), "{events:?}");
        assert!(place(&crowd, stander).distance(far[1]) < 0.15 && place(&crowd, chaser).distance(far[1]) < 1.0);
        assert!(place(&crowd, members[4]).distance([20.0, 35.0].into()) < 2.5);
    });
}

#[test]
fn a_host_that_owns_the_position_is_led_round_walls_and_others() {
    let map = city(100.0);
    for_seeds(20, |random| {
        let (mut crowd, dt, lag) = (crowd_on(&map, random.random()), any_step(random), random.random_range(0.6..1.2));
        let [start, goal] = [(); 2].map(|()| free_point(&map, 0.4, random).unwrap());
        let Ok(id) = crowd.add(Agent::at(start).radius(0.3).speed(3.0).go_to(goal)) else { return };
        crowd.set_manual(id, true).unwrap();
        watch(&mut crowd, [2.0, dt], |crowd| assert_eq!(place(crowd, id), start));
        assert!(crowd.navigation(id).unwrap().desired_velocity.length() > 1.0 || start.distance(goal) < 2.0);
        for other in crowd.free_places(100, 0.25).unwrap() {
            crowd.add(Agent::at(other).roam()).unwrap();
        }
        let mut own = start;
        let events = watch(&mut crowd, [120.0, dt], |crowd| {
            assert_eq!(place(crowd, id), own);
            own = *crowd.move_to(id, own + crowd.navigation(id).unwrap().desired_velocity * dt * lag).unwrap();
            assert!(map.locate(own).unwrap().clearance() > 0.299);
        });
        assert!(events.contains(&Event::Arrived(id)) && own.distance(goal) < 0.5, "{own} {goal}");
    });
}

#[test]
fn an_impulse_carries_an_agent_as_far_at_any_time_step_and_through_no_wall() {
    for_seeds(40, |random| {
        let (dt, impulse) = (any_step(random), any_direction(random) * random.random_range(5.0..100.0));
        let (mut open, mut room) = (crowd_on(&map_of(FIELD), 0), crowd_on(&two_rooms(), 0));
        let start = DVec2::new(50.0, 30.0);
        let ids = [open.add(Agent::at(start)).unwrap(), room.add(Agent::at([8.0, 1.0]).radius(0.6)).unwrap()];
        for (crowd, id) in [&mut open, &mut room].into_iter().zip(ids) {
            crowd.add_impulse(id, impulse).unwrap();
            watch(crowd, [6.0, dt], |_| {});
        }
        assert!(place(&open, ids[0]).distance(start + impulse / 4.0) < 0.2, "{impulse}: {}", place(&open, ids[0]));
        assert!(place(&room, ids[1]).x < 10.0 && room.map().locate(place(&room, ids[1])).unwrap().clearance() > 0.599);

        open.go_to(ids[0], start).unwrap();
        run(&mut open, 0.5);
        open.add_impulse(ids[0], impulse.perp() / 4.0).unwrap();
        assert_eq!(run(&mut open, 60.0), [Event::Arrived(ids[0])]);
    });
}

#[test]
fn a_new_radius_acceleration_priority_or_profile_takes_effect_under_way() {
    let map = bake(&walled(&[[4.0, 5.0], [30.0, 36.0]])).unwrap();
    let mut crowd = crowd_on(&map, 0);
    let id = crowd.add(Agent::at([10.0, 4.5]).speed(2.0).go_to([50.0, 4.5])).unwrap();
    run(&mut crowd, 2.0);
    crowd.set_radius(id, 0.8).and(crowd.set_acceleration(id, 9.0)).and(crowd.set_priority(id, 3.0)).unwrap();
    let mut highest = 0.0_f64;
    assert_eq!(watch(&mut crowd, [50.0, 0.1], |crowd| highest = highest.max(place(crowd, id).y)), [Event::Arrived(id)]);
    let navigation = crowd.navigation(id).unwrap();
    assert!(highest > 30.0 && (navigation.acceleration, navigation.priority) == (9.0, 3.0));

    let mut crowd = crowd_on(&keep(), 0);
    let dry = crowd.add_profile(Query::default().exclude(crowd.map().tag("water").unwrap())).unwrap();
    let id = crowd.add(Agent::at([15.0, 3.0]).speed(1.5).go_to([35.0, 3.0])).unwrap();
    run(&mut crowd, 1.0);
    let wet = crowd.navigation(id).unwrap().remaining_distance;
    crowd.assign_profile(id, Some(dry)).unwrap();
    run(&mut crowd, 0.5);
    assert!(wet < 20.0 && crowd.navigation(id).unwrap().remaining_distance > 45.0, "{:.1?}", crowd.route(id));
}

#[test]
fn a_paused_agent_stays_and_then_goes_on() {
    for_seeds(10, |random| {
        let mut crowd = crowd_on(&map_of(FIELD), random.random());
        let id = crowd.add(Agent::at([10.0, 30.0]).speed(2.0).go_to([60.0, 30.0])).unwrap();
        run(&mut crowd, 5.0);
        crowd.pause(id, true).unwrap();
        run(&mut crowd, 2.0);
        let spot = place(&crowd, id);
        block(&mut crowd, [5.0, spot.y - 1.0], (9, 1.0), |agent| agent.go_to([40.0, spot.y]));
        let events =
            watch(&mut crowd, [60.0, any_step(random)], |crowd| assert!(place(crowd, id).distance(spot) < 1.5));
        assert!(!events.contains(&Event::Stuck(id)) && place(&crowd, id).distance(spot) < 0.3);
        crowd.pause(id, false).unwrap();
        assert_eq!(run(&mut crowd, 40.0), [Event::Arrived(id)]);
    });
}

#[test]
fn an_agent_stops_at_its_stopping_distance_and_only_in_sight() {
    let map = bake(&walled(&[[5.0, 9.0]])).unwrap();
    for_seeds(30, |random| {
        let (distance, goal) = (random.random_range(1.0..9.0), DVec2::new(32.0, 30.0));
        let mut crowd = crowd_on(&map, random.random());
        let id = crowd.add(Agent::at([28.0, 30.0]).speed(random.random_range(1.0..6.0)).go_to(goal)).unwrap();
        crowd.set_stopping_distance(id, distance).unwrap();
        assert_eq!(watch(&mut crowd, [70.0, any_step(random)], |_| {}), [Event::Arrived(id)]);
        let end = place(&crowd, id);
        assert!(end.x > 30.0 && (distance - 0.7..=distance).contains(&end.distance(goal)), "{distance}: {end}");
    });
}

#[test]
fn the_facing_turns_at_its_rate_to_the_way_or_to_what_is_wanted() {
    let mut crowd = crowd_on(&map_of(FIELD), 0);
    let id = crowd.add(Agent::at([50.0, 30.0])).unwrap();
    crowd.face(id, Some(DVec2::X)).and(crowd.set_turn_rate(id, 0.5)).and(crowd.face(id, None)).unwrap();
    crowd.go_to(id, [50.0, 40.0]).unwrap();
    let mut last = DVec2::X;
    let mut turn_for = |crowd: &mut Crowd, seconds| {
        watch(crowd, [seconds, 0.05], |crowd| {
            let facing = crowd.navigation(id).unwrap().facing;
            assert!(facing.distance(std::mem::replace(&mut last, facing)) < 0.0251);
        });
        last
    };
    assert!(turn_for(&mut crowd, 20.0).distance(DVec2::Y) < 0.3);
    crowd.face(id, Some(DVec2::new(-3.0, 0.0))).unwrap();
    assert!(turn_for(&mut crowd, 1.0).x > -0.8 && turn_for(&mut crowd, 4.0) == DVec2::NEG_X);
}

#[test]
fn an_agent_minds_only_the_layers_in_its_mask() {
    let map = map_of(FIELD);
    let [both, one, neither] = [[3, 3], [1, 3], [1, 2]].map(|masks| {
        let mut crowd = crowd_on(&map, 0);
        let ids = [[40.0, 60.0], [60.0, 40.0]]
            .map(|[from, to]| crowd.add(Agent::at([from, 30.0]).speed(1.3).variation(0.0).go_to([to, 30.0])).unwrap());
        (0..2).for_each(|own| crowd.set_avoidance_layers(ids[own], 1 << own, masks[own]).unwrap());
        let mut swerves = [false; 2];
        watch(&mut crowd, [25.0, 0.1], |crowd| {
            (0..2).for_each(|own| swerves[own] |= (place(crowd, ids[own]).y - 30.0).abs() > 0.05)
        });
        swerves
    });
    assert_eq!([both, one, neither], [[true, true], [false, true], [false, false]]);
}

#[test]
fn an_agent_walks_a_path_of_the_hosts_even_after_a_push() {
    let points =
        [[10.0, 10.0], [20.0, 10.0], [20.0, 20.0], [10.0, 20.0], [15.0, 10.2], [25.0, 7.0], [40.0, 7.0], [10.0, 10.5]];
    let map = bake(&walled(&[[5.0, 9.0]])).unwrap();
    for_seeds(10, |random| {
        let mut crowd = crowd_on(&map, random.random());
        let id = crowd.add(Agent::at([5.0, 5.0]).speed(2.0).go_to(Goal::path(points))).unwrap();
        let (mut passed, mut steps, push_at) = (0, 0, random.random_range(20..300));
        let events = watch(&mut crowd, [100.0, 0.1], |crowd| {
            passed += usize::from(points.get(passed).is_some_and(|&at| place(crowd, id).distance(at.into()) < 0.6));
            steps += 1;
            if steps == push_at {
                crowd.teleport(id, [45.0, 30.0]).unwrap();
            }
        });
        assert!(events == [Event::Arrived(id)] && passed == points.len(), "{passed}: {events:?}");
    });
}

#[test]
fn the_route_and_the_remaining_distance_are_those_of_the_planner() {
    let map = city(200.0);
    for_seeds(20, |random| {
        let (mut crowd, mut planner) = (crowd_on(&map, 0), Planner::new(&map));
        let [start, goal] = [(); 2].map(|()| free_point(&map, 0.3, random).unwrap());
        let Ok(id) = crowd.add(Agent::at(start).speed(4.0).go_to(goal)) else { return };
        assert!(status(&crowd, id) == Status::Planning && crowd.route(id).unwrap().is_empty());
        watch(&mut crowd, [150.0, 1.0], |crowd| {
            let (navigation, route, here) = (crowd.navigation(id).unwrap(), crowd.route(id).unwrap(), place(crowd, id));
            if navigation.status == Status::Arrived {
                return assert!(
                    route.is_empty() && navigation.remaining_distance == 0.0 && navigation.next_corner.is_none()
                );
            }
            let shortest = planner.path(here, goal, Query::new(0.25).snap(0.1)).unwrap().length();
            let length: f64 = route.windows(2).map(|pair| pair[0].distance(*pair[1])).sum();
            for own in [length, navigation.remaining_distance] {
                assert!((0.97 * shortest - 1.0..1.1 * shortest + 1.0).contains(&own), "{own} for {shortest}");
            }
            assert!(navigation.status == Status::Walking && navigation.desired_velocity.length() > 0.0);
            assert!(*route[0] == here && Some(route[1]) == navigation.next_corner && *route[route.len() - 1] == goal);
        });
        assert_eq!(status(&crowd, id), Status::Arrived);
    });
}

#[test]
fn bad_calls_get_clear_errors_and_change_nothing() {
    let mut crowd = crowd_on(&two_rooms(), 0);
    let [gone, id] = [3.0, 9.0].map(|y| crowd.add(Agent::at([5.0, y]).go_to([15.0, 5.0])).unwrap());
    crowd.remove(gone).unwrap();
    crowd.step(0.2).unwrap();
    let before = crowd.snapshot();
    type Call = fn(&mut Crowd, AgentId, f64) -> Result<(), CrowdError>;
    let with_a_number: [Call; 11] = [
        |crowd, id, x| crowd.teleport(id, [x, 5.0]),
        |crowd, id, x| crowd.move_to(id, [x, 5.0]).map(drop),
        |crowd, id, x| crowd.add_impulse(id, [x, 0.0]),
        |crowd, id, x| crowd.face(id, Some(DVec2::splat(x))),
        |crowd, id, x| crowd.go_to(id, Goal::near([x, 5.0])),
        |crowd, id, x| crowd.go_to(id, Goal::path([[1.0, 1.0], [x, 5.0]])),
        Crowd::set_radius,
        Crowd::set_acceleration,
        Crowd::set_priority,
        Crowd::set_stopping_distance,
        Crowd::set_turn_rate,
    ];
    let others: [Call; 7] = [
        |crowd, id, _| crowd.hold(id, true),
        |crowd, id, _| crowd.pause(id, true),
        |crowd, id, _| crowd.set_manual(id, true),
        |crowd, id, _| crowd.set_avoidance_layers(id, 1, 1),
        |crowd, id, _| crowd.assign_profile(id, None),
        |crowd, id, _| crowd.navigation(id).map(drop),
        |crowd, id, _| crowd.route(id).map(drop),
    ];
    for call in with_a_number.iter().chain(&others) {
        assert_eq!(call(&mut crowd, gone, 1.0), Err(CrowdError::NoSuchAgent(gone)));
    }
    assert!(with_a_number.iter().all(|call| call(&mut crowd, id, f64::NAN).is_err()));
    let message = |result: Result<(), CrowdError>| result.unwrap_err().to_string();
    assert_eq!(
        message(crowd.teleport(id, [10.0, 1.0])),
        "a radius of 0.25 does not fit at 10,1, which is 0.0000 from a wall"
    );
    assert!(message(crowd.set_radius(id, 2.0)).starts_with("a radius of 2 does not fit"));
    assert_eq!(crowd.assign_profile(id, Some(Profile::from_index(0))), Err(CrowdError::NoSuchProfile));
    assert_eq!(crowd.go_to(id, Goal::path([DVec2::ZERO; 0])), Err(CrowdError::EmptyGoal));
    assert!(crowd.snapshot() == before);
}
