//! Crowds.

use cmm_crowd::{Agent, AgentId, Crowd, CrowdError, CrowdOptions, Event, Goal, Kernel};
use cmm_map::DVec2;
use cmm_query::{Planner, QueryError};
use rand::Rng;

use crate::crowds::crowd_on;
use crate::oracle::Walls;
use crate::scenes::{Clutter, city, free_point, map_of, two_rooms};
use crate::seeds::{Cases, for_seeds};

fn add_roamers(crowd: &mut Crowd, count: usize, radius: f64) -> Result<Vec<AgentId>, CrowdError> {
    crowd
        .free_places(count, radius)?
        .into_iter()
        .map(|place| crowd.add(Agent::at(place).radius(radius).roam()))
        .collect()
}

/// The seconds that an agent takes to arrive, if it does within `limit`.
fn time_to_arrive(crowd: &mut Crowd, id: AgentId, limit: f64) -> Option<f64> {
    (1..=(limit * 10.0) as u32).map(|step| f64::from(step) / 10.0).find(|_| {
        crowd.step(0.1).unwrap();
        crowd.events().contains(&Event::Arrived(id))
    })
}

#[test]
fn the_state_is_the_same_on_any_threads_and_either_kernel() {
    let map = city(150.0);
    let hash = |seed, threads, kernel| {
        let mut options = CrowdOptions::default();
        (options.seed, options.threads, options.kernel) = (seed, threads, kernel);
        let mut crowd = Crowd::new(&map, options).unwrap();
        let ids = add_roamers(&mut crowd, 2000, 0.25).unwrap();
        add_roamers(&mut crowd, 20, 1.2).unwrap();
        for id in &ids[..200] {
            crowd.step(0.1).unwrap();
            crowd.remove(*id).unwrap();
        }
        crowd.state_hash()
    };
    let expected = hash(1, 1, Kernel::Vector);
    for (threads, kernel) in
        [(0, Kernel::Vector), (2, Kernel::Vector), (7, Kernel::Vector), (1, Kernel::Plain), (7, Kernel::Plain)]
    {
        assert_eq!(hash(1, threads, kernel), expected, "{threads} threads, {kernel:?}");
    }
    assert_ne!(hash(2, 1, Kernel::Vector), expected);
}

#[test]
fn no_crush_and_no_time_step_puts_an_agent_into_a_wall() {
    let checked = Cases::default();
    let seeds = for_seeds(30, |random| {
        let map = Clutter::new(random).map();
        let (walls, mut crowd) = (Walls::of(&map), crowd_on(&map, random.random()));
        for _ in 0..8 {
            let radius = random.random_range(0.02..0.7);
            let Some(place) = free_point(&map, radius, random) else { continue };
            for _ in 0..8 {
                crowd.add(Agent::at(place).radius(radius).speed(random.random_range(0.5..8.0)).roam()).unwrap();
                checked.add();
            }
        }
        let dt = [1.0 / 120.0, 0.1, 0.125][random.random_range(0..3)];
        for _ in 0..100 {
            let before: Vec<DVec2> = crowd.agents().map(|agent| agent.position).collect();
            crowd.step(dt).unwrap();
            for (agent, before) in crowd.agents().zip(before) {
                assert!(walls.distance(agent.position) > agent.radius - 1e-5, "{agent:?}");
                // A fast agent may round a corner within one step, but it never changes sides.
                let slow = before.distance(agent.position) < agent.radius;
                assert!(!slow || walls.clearance_of(&[before, agent.position]) > 0.0, "{agent:?}");
                assert!(slow || Planner::new(&map).corridor(before, agent.position, agent.radius).is_ok(), "{agent:?}");
            }
        }
    });
    checked.assert_at_least(56 * seeds);
}

#[test]
fn a_lone_agent_reaches_any_goal_that_has_a_corridor() {
    let checked = Cases::default();
    let seeds = for_seeds(300, |random| {
        let map = Clutter::new(random).map();
        let radius = [0.25, 0.5, random.random_range(0.1..1.0)][random.random_range(0..3)];
        let [Some(start), Some(goal)] = [(); 2].map(|()| free_point(&map, radius, random)) else { return };
        let mut crowd = crowd_on(&map, random.random());
        let added = crowd.add(Agent::at(start).radius(radius).speed(1.3).go_to(goal));
        let corridor = Planner::new(&map).corridor(start, goal, radius);
        assert_eq!(added.is_ok(), corridor.is_ok());
        assert_eq!(corridor.is_ok(), Planner::new(&map).is_reachable(start, goal, radius).unwrap());
        if let Ok((id, corridor)) = added.and_then(|id| Ok((id, corridor?))) {
            // An agent may go a long way round to avoid a tight gap.
            let limit = 60.0 + corridor.backbone_path().length();
            assert!(time_to_arrive(&mut crowd, id, limit).is_some(), "{start} {goal} {radius}: {:?}", crowd.agent(id));
            assert!(crowd.agent(id).unwrap().position.distance(goal) < radius.max(0.3) + 0.2);
            checked.add();
        }
    });
    checked.assert_at_least(2 * seeds / 3);
}

#[test]
fn two_agents_exactly_head_on_pass_without_touching() {
    let map = map_of("POLYGON ((0 0, 30 0, 30 6, 0 6))");
    for seed in 0..20 {
        let mut options = CrowdOptions::default();
        (options.seed, options.variation) = (seed, 0.0);
        let mut crowd = Crowd::new(&map, options).unwrap();
        let ids = [[5.0, 25.0], [25.0, 5.0]]
            .map(|[from, to]| crowd.add(Agent::at([from, 3.0]).speed(1.3).go_to([to, 3.0])).unwrap());
        for _ in 0..300 {
            crowd.step(0.1).unwrap();
            let [a, b] = ids.map(|id| crowd.agent(id).unwrap().position);
            assert!(a.distance(b) > 0.5, "seed {seed}: {a} {b}");
        }
        assert!(crowd.agents().all(|agent| agent.goal.is_none()), "seed {seed}");
    }
}

#[test]
fn agents_on_one_spot_part_and_a_lone_one_stays_put() {
    let mut crowd = crowd_on(&two_rooms(), 0);
    let lone = crowd.add(Agent::at([19.75, 5.0])).unwrap();
    let stacked = [(); 5].map(|()| crowd.add(Agent::at([5.0, 5.0])).unwrap());
    crowd.step(5.0).unwrap();
    assert_eq!(crowd.agent(lone).unwrap().position, DVec2::new(19.75, 5.0));
    let places = stacked.map(|id| crowd.agent(id).unwrap().position);
    assert!((0..5).all(|k| places[..k].iter().all(|other| other.distance(places[k]) > 0.5)), "{places:?}");
}

#[test]
fn roamers_start_apart_and_keep_getting_goals_that_they_can_reach() {
    // A hall, a closed yard, and a closet behind a door that is too narrow.
    let map = map_of("POLYGON ((0 0, 30 0, 30 20, 0 20)) LINESTRING (20 0, 20 20) LINESTRING (0 6, 6 6, 6 0.4)");
    let (mut crowd, mut planner) = (crowd_on(&map, 4), Planner::new(&map));
    let ids = add_roamers(&mut crowd, 120, 0.25).unwrap();
    let places: Vec<DVec2> = crowd.agents().map(|agent| agent.position).collect();
    assert!((0..places.len()).all(|k| places[..k].iter().all(|other| other.distance(places[k]) >= 0.5)));

    let mut arrivals = vec![0; ids.len()];
    for _ in 0..150 {
        crowd.step(1.0).unwrap();
        for event in crowd.events() {
            let Event::Arrived(id) = event else { continue };
            arrivals[id.index()] += 1;
        }
        assert!(
            crowd
                .agents()
                .all(|agent| agent.goal.is_none_or(|goal| planner.corridor(agent.position, goal, 0.25).is_ok()))
        );
    }
    assert!(arrivals.iter().all(|&count| count >= 2), "{arrivals:?}");
}

#[test]
fn free_places_are_spread_evenly() {
    let map = map_of("POLYGON ((0 0, 300 0, 300 100, 100 100, 100 200, 0 200))");
    let mut counts = [0; 6];
    for place in crowd_on(&map, 0).free_places(8000, 0.05).unwrap() {
        counts[(place.x / 100.0) as usize + 3 * (place.y / 100.0) as usize] += 1;
    }
    assert!(counts[..4].iter().all(|count| (1850..2150).contains(count)), "{counts:?}");
}

#[test]
fn agents_can_be_redirected_stopped_and_removed() {
    let mut crowd = crowd_on(&two_rooms(), 0);
    let [first, second] = [2.0, 8.0].map(|y| crowd.add(Agent::at([2.0, y]).go_to([18.0, y])).unwrap());
    crowd.step(3.0).unwrap();
    crowd.remove(first).unwrap();
    crowd.go_to(second, [1.0, 1.0]).unwrap();
    assert!(time_to_arrive(&mut crowd, second, 20.0).is_some());
    assert!(crowd.agent(second).unwrap().position.distance(DVec2::ONE) < 0.4);

    let third = crowd.add(Agent::at([15.0, 5.0]).roam()).unwrap();
    assert_eq!(third.index(), first.index());
    assert_eq!(crowd.agent(first), Err(CrowdError::NoSuchAgent(first)));
    assert!(crowd.remove(first).is_err() && crowd.go_to(first, [1.0, 1.0]).is_err() && crowd.len() == 2);

    crowd.step(1.0).unwrap();
    crowd.go_to(third, Goal::stand()).unwrap();
    crowd.step(6.0).unwrap();
    assert_eq!(crowd.agent(third).map(|agent| (agent.velocity, agent.goal)), Ok((DVec2::ZERO, None)));
    crowd.go_to(third, Goal::roam()).unwrap();
    assert!(time_to_arrive(&mut crowd, third, 60.0).is_some());
}

#[test]
fn bad_calls_are_errors_and_change_nothing() {
    let mut crowd = crowd_on(&two_rooms(), 0);
    let here = Agent::at([5.0, 5.0]);
    for agent in [here.clone().radius(f64::NAN), here.clone().radius(0.0), here.clone().speed(-1.0)] {
        assert!(matches!(crowd.add(agent.clone()), Err(CrowdError::OutOfRange { .. })), "{agent:?}");
    }
    assert!(matches!(crowd.add(Agent::at([10.0, 1.0])), Err(CrowdError::Query(QueryError::Outside { .. }))));
    assert!(matches!(
        crowd.add(here.radius(0.6).go_to([15.0, 5.0])),
        Err(CrowdError::Query(QueryError::TooWide { .. }))
    ));
    for (count, radius) in [(1_000_000, 0.25), (540, 0.25), (1, 6.0)] {
        assert!(matches!(crowd.free_places(count, radius), Err(CrowdError::NoRoom { .. })), "{count} of {radius}");
    }
    assert!([f64::NAN, -0.1, 1e9].iter().all(|&dt| crowd.step(dt).is_err()));
    assert!(crowd.is_empty() && crowd.step(0.1).is_ok());
}
