use cmm_crowd::{Formation, Group};
use cmm_map::{Door, TaggedArea};
use cmm_query::Query;

use super::*;

/// Held agents side by side from one point to another, with gaps of less than `most_gap`.
fn rank(crowd: &mut Crowd, [from, to]: [[f64; 2]; 2], radius: f64, most_gap: f64) -> Vec<AgentId> {
    let [from, to] = [from, to].map(DVec2::from);
    let count = (from.distance(to) / (2.0 * radius + most_gap)).ceil();
    let places = (0..count as u32).map(|index| from.lerp(to, (f64::from(index) + 0.5) / count));
    let ids = Vec::from_iter(places.map(|at| crowd.add(Agent::at(at).radius(radius)).unwrap()));
    ids.iter().for_each(|&id| crowd.hold(id, true).unwrap());
    ids
}

fn add_some(crowd: &mut Crowd, random: &mut Random, radius: f64, goal: Goal) -> Vec<AgentId> {
    let ids = block(crowd, [10.0, 5.0], (random.random_range(1..13), 1.5), |agent| agent.radius(radius).speed(2.0));
    match random.random_range(0..4) {
        0 => _ = crowd.add_group(Group::formation(Formation::square()).go_to(goal), ids.clone()).unwrap(),
        _ => ids.iter().for_each(|&id| crowd.go_to(id, goal.clone()).unwrap()),
    }
    ids
}

#[test]
fn others_go_round_a_wall_of_held_agents_and_never_move_it() {
    let map = bake(&walled(&[[4.0, 10.0], [30.0, 34.0]])).unwrap();
    for_numbered_seeds(40, |seed, random| {
        let (mut crowd, radius) = (crowd_on(&map, seed), random.random_range(0.25..0.6));
        let ids = add_some(&mut crowd, random, radius, Goal::point([50.0, 7.0]));
        run(&mut crowd, random.random_range(0.0..2.0));
        // In the gate, across the field up to a wall, and in a cup in the open.
        let lines = [
            vec![[[30.0, 4.0], [30.0, 10.0]]],
            vec![[[24.0, 0.0], [24.0, 25.0]]],
            vec![[[38.0, 3.0], [44.0, 3.0]], [[44.0, 3.5], [44.0, 13.0]], [[44.0, 13.5], [38.0, 13.5]]],
        ];
        let size = random.random_range(0.25..0.4);
        let held =
            Vec::from_iter(lines[seed as usize % 3].iter().flat_map(|&line| rank(&mut crowd, line, size, radius)));
        let (posts, mut highest) = (Vec::from_iter(held.iter().map(|&id| place(&crowd, id))), vec![0.0_f64; ids.len()]);
        let events = watch(&mut crowd, [110.0, any_step(random)], |crowd| {
            assert!(held.iter().zip(&posts).all(|(&id, &post)| place(crowd, id) == post));
            ids.iter().zip(&mut highest).for_each(|(&id, highest)| *highest = highest.max(place(crowd, id).y));
        });
        assert!(
            ids.iter().all(|&id| events.contains(&Event::Arrived(id))),
            "{:.1?}",
            Vec::from_iter(ids.iter().map(|&id| place(&crowd, id)))
        );
        assert!(highest.iter().all(|&y| y > [30.0, 24.5, 0.0][seed as usize % 3]), "{highest:?}");
    });
}

#[test]
fn a_gate_that_held_agents_fill_is_shut_until_one_lets_go() {
    let map = bake(&walled(&[[4.0, 10.0]])).unwrap();
    for_numbered_seeds(20, |seed, random| {
        let mut crowd = crowd_on(&map, seed);
        let held = rank(&mut crowd, [[30.0, 4.0], [30.0, 10.0]], 0.4, 0.2);
        let goal = [Goal::point([50.0, 7.0]), Goal::near([50.0, 7.0])][seed as usize % 2].clone();
        let ids = add_some(&mut crowd, random, 0.4, goal);
        let events = run(&mut crowd, 60.0);
        for &id in &ids {
            assert!(
                events.contains(&Event::NoRoute(id)) && status(&crowd, id) == Status::Blocked,
                "{:?}",
                crowd.navigation(id)
            );
            assert!([5.0..20.0, 22.0..30.0][seed as usize % 2].contains(&place(&crowd, id).x), "{}", place(&crowd, id));
        }
        held[2..4].iter().for_each(|&id| crowd.hold(id, false).unwrap());
        let events = run(&mut crowd, 90.0);
        assert!(ids.iter().all(|&id| events.contains(&Event::Arrived(id))), "{events:?}");
    });
}

#[test]
fn a_lone_held_agent_of_any_size_is_walked_round() {
    let map = map_of(FIELD);
    for_seeds(40, |random| {
        let (mut crowd, [size, radius]) = (crowd_on(&map, 0), [(); 2].map(|()| random.random_range(0.25..2.5)));
        let post = crowd.add(Agent::at([40.0, 30.0]).radius(size)).unwrap();
        let id =
            crowd.add(Agent::at([30.0, 30.0]).radius(radius).speed(2.0).variation(0.0).go_to([50.0, 30.0])).unwrap();
        crowd.hold(post, true).and(crowd.add_impulse(post, [9.0, 0.0])).unwrap();
        assert_eq!(run(&mut crowd, 22.0), [Event::Arrived(id)], "{size} {radius}");
        assert_eq!(place(&crowd, post), DVec2::new(40.0, 30.0));
    });
}

#[test]
fn a_gate_is_open_for_one_team_only_however_it_was_baked() {
    for_numbered_seeds(12, |seed, random| {
        let (mut level, door) = (walled(&[[18.0, 22.0]]), Door::new("gate", [30.0, 18.0], [30.0, 22.0]));
        level.add_door(if seed % 2 == 0 { door } else { door.closed() });
        let mut crowd = crowd_on(&bake(&level).unwrap(), seed);
        let gate = crowd.map().door("gate").unwrap();
        let friend = crowd.add_profile(Query::default().door(gate, true)).unwrap();
        let shut = crowd.add_profile(Query::default().door(gate, false)).unwrap();
        let enemies = block(&mut crowd, [23.0, 17.0], (40, 0.9), |agent| agent.radius(0.3));
        for &id in &enemies {
            // Either their own profile shuts it, or the crowd does for all who have no say.
            crowd
                .assign_profile(id, (seed % 4 < 2).then_some(shut))
                .and(crowd.go_to(id, Goal::near([50.0, 20.0])))
                .unwrap();
        }
        crowd.set_door(gate, seed % 4 < 2).unwrap();
        let exit = Goal::area(rectangle([50.0, 0.0], [60.0, 40.0]));
        let friends =
            block(&mut crowd, [10.0, 17.0], (40, 0.9), |agent| agent.profile(friend).priority(1.0).go_to(exit.clone()));
        watch(&mut crowd, [200.0, 0.1], |crowd| {
            assert!(enemies.iter().all(|&id| place(crowd, id).x < 30.0));
            if random.random_bool(0.01) {
                crowd.add_impulse(enemies[random.random_range(0..40)], [50.0, 0.0]).unwrap();
            }
        });
        assert_eq!(friends.iter().filter(|&&id| place(&crowd, id).x > 45.0).count(), 40);
    });
}

#[test]
fn no_push_puts_an_agent_on_its_excluded_ground() {
    let mut level = walled(&[[0.0, 40.0]]);
    let ponds = [[[26.0, -1.0], [34.0, 18.5]], [[26.0, 21.5], [34.0, 41.0]], [[12.0, 17.0], [16.0, 21.0]]];
    ponds.iter().for_each(|&[low, high]| level.add_area(TaggedArea::new("water", rectangle(low, high))));
    let map = bake(&level).unwrap();
    for_numbered_seeds(8, |seed, random| {
        let mut crowd = crowd_on(&map, seed);
        let dry = crowd.add_profile(Query::default().exclude(map.tag("water").unwrap())).unwrap();
        let exit = Goal::area(rectangle([45.0, 0.0], [60.0, 40.0]));
        let ids = block(&mut crowd, [2.0, 15.0], (64, 0.9), |agent| agent.profile(dry).speed(2.0).go_to(exit.clone()));
        crowd.add(Agent::at([22.0, 2.0]).radius(1.5).go_to(Goal::drive([0.1, 1.0]))).unwrap();
        let mut time = 0.0;
        watch(&mut crowd, [150.0, 0.1], |crowd| {
            time += 0.1;
            let victim = ids[random.random_range(0..64)];
            if time < 30.0 {
                crowd.add_impulse(victim, any_direction(random) * 20.0).unwrap();
                crowd.move_to(victim, place(crowd, victim) + any_direction(random)).unwrap();
            }
            for at in ids.iter().map(|&id| place(crowd, id)) {
                assert!(
                    ponds.iter().all(|&[low, high]| !(at.cmpgt(low.into()).all() && at.cmplt(high.into()).all())),
                    "{at}"
                );
            }
        });
        assert!(
            ids.iter().all(|&id| status(&crowd, id) == Status::Arrived),
            "{:.1?}",
            Vec::from_iter(ids.iter().map(|&id| place(&crowd, id)))
        );
    });
}

#[test]
fn a_team_passes_its_gate_through_enemies_who_wait_there_with_the_same_goal() {
    let mut level = walled(&[[17.0, 23.0]]);
    level.add_door(cmm_build::Door::new("gate", [30.0, 17.0], [30.0, 23.0]).closed());
    let map = bake(&level).unwrap();
    for_numbered_seeds(10, |seed, _| {
        let (mut crowd, gate) = (crowd_on(&map, seed), map.door("gate").unwrap());
        let team = crowd.add_profile(Query::default().door(gate, true)).unwrap();
        let ids = block(&mut crowd, [4.0, 12.0], (40, 2.0), |agent| {
            agent.radius(0.5).speed(3.0).go_to(Goal::near([50.0, 20.0]))
        });
        ids.iter().step_by(2).for_each(|&id| crowd.assign_profile(id, Some(team)).unwrap());
        run(&mut crowd, 120.0);
        for (index, &id) in ids.iter().enumerate() {
            let is_through = place(&crowd, id).x > 40.0 && status(&crowd, id) == Status::Arrived;
            assert_eq!(is_through, index % 2 == 0, "{index} at {}", place(&crowd, id));
        }
        crowd.set_door(gate, true).unwrap();
        run(&mut crowd, 60.0);
        assert!(ids.iter().all(|&id| place(&crowd, id).x > 40.0));
    });
}

#[test]
fn a_stopping_distance_counts_from_the_click_and_not_from_what_cuts_it_off() {
    let mut level = walled(&[[0.0, 40.0]]);
    level.add_area(TaggedArea::new("water", rectangle([29.0, -1.0], [31.0, 41.0])));
    let mut door = walled(&[[17.0, 23.0]]);
    door.add_door(cmm_build::Door::new("gate", [30.0, 17.0], [30.0, 23.0]).closed());
    for map in [level, door, walled(&[])].map(|level| bake(&level).unwrap()) {
        let mut crowd = crowd_on(&map, 0);
        let dry = crowd.add_profile(map.tag("water").into_iter().fold(Query::default(), Query::exclude)).unwrap();
        let gun = crowd.add(Agent::at([5.0, 20.0]).speed(3.0).profile(dry).go_to(Goal::near([33.0, 20.0]))).unwrap();
        crowd.set_stopping_distance(gun, 8.0).unwrap();
        assert_eq!(run(&mut crowd, 30.0), [Event::Arrived(gun)]);
        assert!((24.7..26.5).contains(&place(&crowd, gun).x), "{}", place(&crowd, gun));
    }
}

#[test]
fn held_agents_under_a_new_building_end_apart() {
    let mut editor = Editor::new(&map_of(FIELD)).unwrap();
    let mut crowd = crowd_on(editor.map(), 0);
    let ids = block(&mut crowd, [37.0, 20.0], (9, 1.3), |agent| agent.radius(0.5));
    ids.iter().for_each(|&id| crowd.hold(id, true).unwrap());
    editor.insert(Role::Obstacle, rectangle([36.0, 12.0], [50.0, 30.0]));
    crowd.set_map(editor.commit().unwrap()).unwrap();
    for (index, &id) in ids.iter().enumerate() {
        let at = place(&crowd, id);
        assert!(
            (32.0..35.51).contains(&at.x) && ids[..index].iter().all(|&other| place(&crowd, other).distance(at) > 0.99)
        );
    }
}

#[test]
fn groups_go_round_mud() {
    use cmm_crowd::{Formation, Group};
    let mut level = walled(&[[0.0, 40.0]]);
    level.add_area(TaggedArea::new("mud", rectangle([24.0, 10.0], [36.0, 30.0])));
    let map = bake(&level).unwrap();
    for group in
        [Group::coherent(5.0, 50.0), Group::formation(Formation::square()), Group::formation(Formation::wedge())]
    {
        let mut crowd = crowd_on(&map, 0);
        let wary = crowd.add_profile(Query::default().cost(map.tag("mud").unwrap(), 5.0)).unwrap();
        let ids = block(&mut crowd, [4.0, 19.0], (9, 1.0), |agent| agent.speed(3.0).profile(wary));
        let group = crowd.add_group(group.go_to([55.0, 20.0]), ids).unwrap();
        let events = watch(&mut crowd, [60.0, 0.1], |crowd| {
            let depth = |at: DVec2| (DVec2::new(6.0, 10.0) - (at - DVec2::new(30.0, 20.0)).abs()).min_element();
            assert!(crowd.agents().all(|agent| depth(agent.position) < 1.0));
        });
        assert!(events.contains(&Event::GroupArrived(group)));
    }
}
