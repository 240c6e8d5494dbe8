//! The ways that agents take, and how the default model moves them.

use cmm_build::{Editor, Role, bake};
use cmm_crowd::{Agent, Crowd, CrowdError, CrowdOptions, Event, Goal, Kernel};
use cmm_map::{CorridorMap, DVec2};
use cmm_query::{Planner, Query, Route};
use rand::{Rng, SeedableRng};

use crate::awkward::{Furniture, forest, rooms};
use crate::crowds::crowd_on;
use crate::scenarios::report;
use crate::scenes::{city, free_point, map_of, rectangle};
use crate::seeds::{Random, for_seeds};

/// How far a lone agent walks to a goal.
fn distance_walked(crowd: &mut Crowd, goal: DVec2) -> f64 {
    let place = |crowd: &Crowd| crowd.agents().next().unwrap().position;
    let mut walked = 0.0;
    for _ in 0..20_000 {
        let before = place(crowd);
        crowd.step(0.1).unwrap();
        walked += before.distance(place(crowd));
        if matches!(crowd.events(), [Event::Arrived(_)]) {
            return walked + place(crowd).distance(goal);
        }
    }
    panic!("it is at {}, and not at {goal}", place(crowd));
}

#[test]
fn alone_and_without_variation_agents_walk_nearly_the_shortest_way() {
    let random = &mut Random::seed_from_u64(0);
    let village = cmm_levels::generate::village(100.0, 2).unwrap().level();
    let levels = [village, forest(8, random), rooms(6, Furniture::Bare, random)];
    for map in levels.iter().map(|level| bake(level).unwrap()).chain([city(150.0)]) {
        let (mut planner, mut ratios) = (Planner::new(&map), Vec::new());
        for _ in 0..30 {
            let radius = random.random_range(0.15..0.45);
            let [start, goal] = [(); 2].map(|()| free_point(&map, radius, random).unwrap());
            let Ok(path) = planner.path(start, goal, Query::new(radius).route(Route::Optimal)) else { continue };
            let mut crowd = crowd_on(&map, 0);
            crowd.add(Agent::at(start).radius(radius).variation(0.0).go_to(goal)).unwrap();
            ratios.push(distance_walked(&mut crowd, goal) / path.length());
        }
        let mean = ratios.iter().sum::<f64>() / ratios.len() as f64;
        assert!(ratios.len() > 15 && (0.999..1.03).contains(&mean), "{mean} of {ratios:?}");
    }
}

#[test]
fn everyone_sets_off_within_a_second_whatever_the_time_step() {
    let map = city(200.0);
    for dt in [1.0 / 60.0, 0.1, 0.125, 1.0] {
        let mut crowd = crowd_on(&map, 0);
        let places = crowd.free_places(4010, 0.25).unwrap();
        let exits = Goal::any_of(places[4000..].iter().map(|&place| Goal::point(place)));
        let count = places[..4000].iter().filter(|&&at| crowd.add(Agent::at(at).go_to(exits.clone())).is_ok()).count();
        let mut has_moved = vec![false; count];
        for _ in 0..(1.0_f64 / dt).round() as u32 {
            crowd.step(dt).unwrap();
            crowd.agents().for_each(|agent| has_moved[agent.id.index()] |= agent.velocity != DVec2::ZERO);
            crowd.events().iter().for_each(|event| match event {
                Event::Arrived(id) => has_moved[id.index()] = true,
                other => panic!("{other:?}"),
            });
        }
        assert!(count > 3900 && has_moved.iter().all(|&has_moved| has_moved), "{dt}");
    }
}

#[test]
fn an_agent_takes_a_shorter_way_that_an_edit_has_opened() {
    let mut editor = Editor::new(&map_of("POLYGON ((0 0, 60 0, 60 60, 0 60))")).unwrap();
    let wall = editor.insert(Role::Obstacle, rectangle([29.0, -1.0], [31.0, 55.0]));
    let (mut crowd, goal) = (crowd_on(editor.commit().unwrap(), 0), DVec2::new(50.0, 5.0));
    crowd.add(Agent::at([10.0, 5.0]).variation(0.0).go_to(goal)).unwrap();
    crowd.step(2.0).unwrap();
    editor.remove(wall).unwrap();
    crowd.set_map(editor.commit().unwrap()).unwrap();
    let walked = distance_walked(&mut crowd, goal);
    assert!(walked < 41.0, "{walked}");
}

#[test]
fn flows_hardly_depend_on_the_time_step() {
    for name in ["bottleneck", "counterflow"] {
        let time = |dt: &str| {
            let last = |seed: u32| report(name, &[("dt", dt), ("seed", &seed.to_string())]).last_arrival.unwrap();
            (0..4).map(last).sum::<f64>()
        };
        let times = ["0.1", "0.016666667", "0.05", "0.125"].map(time);
        assert!(times.iter().all(|time| (time / times[0] - 1.0).abs() < 0.1), "{name}: {times:?}");
    }
}

#[test]
fn large_and_fast_agents_steer_apart_in_time_and_within_their_acceleration() {
    let map = map_of("POLYGON ((0 0, 400 0, 400 400, 0 400))");
    for_seeds(60, |random| {
        let (radius, speed) = (random.random_range(0.25..3.0), random.random_range(1.0..12.0));
        let (acceleration, angle) =
            (random.random_range(2.0..6.0), [0.0, random.random_range(0.0..2.0)][random.random_range(0..2)]);
        let mut crowd = crowd_on(&map, random.random());
        let ids = [DVec2::X, -DVec2::new(libm::cos(angle), libm::sin(angle))].map(|way| {
            let agent = Agent::at(200.0 - way * 15.0 * speed).radius(radius).speed(speed).acceleration(acceleration);
            crowd.add(agent.variation(0.0).go_to(200.0 + way * 15.0 * speed)).unwrap()
        });
        for _ in 0..280 {
            let before = ids.map(|id| crowd.agent(id).unwrap().velocity);
            crowd.step(0.1).unwrap();
            let [one, other] = ids.map(|id| crowd.agent(id).unwrap());
            let case = format!("radius {radius}, speed {speed}, acceleration {acceleration}, angle {angle}");
            assert!(one.position.distance(other.position) > 2.0 * radius, "{case}");
            let change = one.velocity.distance(before[0]).max(other.velocity.distance(before[1]));
            assert!(change < 0.301 * acceleration, "{case}: {change}");
        }
        assert!(crowd.agents().all(|agent| agent.position.distance(DVec2::splat(200.0)) > 5.0 * speed));
    });
}

#[test]
fn urgency_and_the_parameters_take_effect() {
    let time = |changes: &[(&str, &str)]| -> f64 {
        let last = |seed| report("bottleneck", &[changes, &[("seed", seed)]].concat()).last_arrival.unwrap();
        ["0", "1", "2", "3"].into_iter().map(last).sum()
    };
    let usual = time(&[]);
    assert!(time(&[("population.0.urgency", "1")]) < 0.95 * usual);
    assert!(time(&[("parameters.crowding", "2"), ("seconds", "900")]) > 1.2 * usual);
    let mut options = CrowdOptions::default();
    options.parameters.time_gap = 0.0;
    assert!(matches!(Crowd::new(&city(50.0), options), Err(CrowdError::OutOfRange { name: "time_gap", .. })));
}

#[test]
fn far_from_the_focus_agents_move_seldom_and_get_as_far() {
    let map: CorridorMap = city(300.0);
    let run = |period: f64, threads: usize, kernel: Kernel| {
        let mut options = CrowdOptions::default();
        (options.threads, options.kernel) = (threads, kernel);
        let mut crowd = Crowd::new(&map, options).unwrap();
        let places = crowd.free_places(2000, 0.25).unwrap();
        for &place in &places {
            crowd.add(Agent::at(place).roam()).unwrap();
        }
        crowd.set_focus([[150.0, 150.0]], 20.0, period).unwrap();
        crowd.step(10.0).unwrap();
        let before = Vec::from_iter(crowd.agents().map(|agent| agent.position));
        crowd.step(0.05).unwrap();
        let still = Vec::from_iter(crowd.agents().zip(before).filter(|(now, before)| now.position == *before));
        assert!(still.iter().all(|entry| entry.1.distance(DVec2::splat(150.0)) > 20.0));
        let distance: f64 = crowd.agents().zip(&places).map(|(now, start)| now.position.distance(start.xy())).sum();
        (distance, still.len(), crowd.state_hash())
    };
    let [full, focused] = [0.0, 0.4].map(|period| run(period, 1, Kernel::Vector));
    assert!((focused.0 / full.0 - 1.0).abs() < 0.05 && full.1 == 0 && focused.1 > 1200, "{full:?} {focused:?}");
    assert_eq!(run(0.4, 3, Kernel::Plain), focused);
    assert!(crowd_on(&map, 0).set_focus([[f64::NAN, 0.0]], 1.0, 0.1).is_err());
}
