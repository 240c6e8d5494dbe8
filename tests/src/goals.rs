//! Each kind of goal, and what an agent minds on its way.

use cmm_build::{Level, Role, bake};
use cmm_crowd::{Agent, AgentId, Crowd, CrowdOptions, Event, Goal, Metric, Selection};
use cmm_map::{CorridorMap, DVec2, TaggedArea};
use cmm_query::{InfluenceMap, Planner, Query, Source};

use crate::scenes::{keep, map_of, rectangle, two_rooms};

fn crowd_on(map: &CorridorMap, change: impl FnOnce(&mut CrowdOptions)) -> Crowd {
    let mut options = CrowdOptions::default();
    options.variation = 0.0;
    change(&mut options);
    Crowd::new(map, options).unwrap()
}

/// One agent's positions, and all events.
fn watch(crowd: &mut Crowd, id: AgentId, seconds: u32) -> (Vec<DVec2>, Vec<Event>) {
    let mut events = Vec::new();
    let mut step = |_| {
        crowd.step(0.1).unwrap();
        events.extend(crowd.events());
        crowd.agent(id).unwrap().position
    };
    ((0..seconds * 10).map(&mut step).collect(), events)
}

#[test]
fn waypoints_are_passed_in_order_and_an_area_ends_the_walk() {
    let mut crowd = crowd_on(&two_rooms(), |_| {});
    let goal = Goal::point([8.0, 8.0]).then([2.0, 8.0]).then(Goal::area(rectangle([15.0, 0.0], [20.0, 10.0])));
    let id = crowd.add(Agent::at([2.0, 2.0]).speed(1.3).go_to(goal)).unwrap();
    let (track, events) = watch(&mut crowd, id, 40);
    assert_eq!(events, [Event::Passed(id, 0), Event::Passed(id, 1), Event::Arrived(id)]);
    assert!((15.0..15.6).contains(&track[399].x));
}

#[test]
fn a_chaser_given_a_new_target_at_every_step_keeps_its_speed() {
    for seed in 0..20 {
        let mut crowd = crowd_on(&two_rooms(), |options| options.seed = seed);
        let id = crowd.add(Agent::at([1.0, 1.0]).speed(1.5)).unwrap();
        let caught = (0..200).any(|step| {
            let target = DVec2::new(16.0, 5.0 + 4.0 * libm::sin(f64::from(step) / 60.0));
            crowd.go_to(id, target).and_then(|()| crowd.step(0.1)).unwrap();
            crowd.agent(id).unwrap().position.distance(target) < 0.5
        });
        assert!(caught, "seed {seed}");
    }
}

#[test]
fn a_wanderer_turns_back_only_in_a_dead_end() {
    // A ring of streets with one blind alley.
    let map = map_of("POLYGON ((0 0, 40 0, 40 18, 70 18, 70 22, 40 22, 40 40, 0 40), (4 4, 36 4, 36 36, 4 36))");
    let mut crowd = crowd_on(&map, |_| {});
    let id = crowd.add(Agent::at([2.0, 20.0]).speed(1.5).go_to(Goal::wander())).unwrap();
    let track = Vec::from_iter(watch(&mut crowd, id, 1500).0.into_iter().step_by(20));
    let turns = Vec::from_iter(
        track
            .windows(4)
            .filter(|at| (at[1] - at[0]).normalize().dot((at[3] - at[2]).normalize()) < -0.7)
            .map(|at| at[1]),
    );
    assert!(!turns.is_empty() && turns.iter().all(|at| at.x > 62.0), "{turns:?}");
    assert!(track.windows(2).filter(|at| at[0].distance(at[1]) > 2.5).count() > 680);
}

#[test]
fn one_who_stands_steps_aside_and_the_lower_priority_backs_out() {
    let mut crowd = crowd_on(&two_rooms(), |_| {});
    let (stander, walker) = (
        crowd.add(Agent::at([10.0, 5.0])).unwrap(),
        crowd.add(Agent::at([5.0, 5.0]).speed(1.3).go_to([15.0, 5.0])).unwrap(),
    );
    assert_eq!(watch(&mut crowd, walker, 15).1, [Event::Arrived(walker)]);
    assert_eq!(crowd.agent(stander).unwrap().velocity, DVec2::ZERO);

    for priority in [1.0, -1.0] {
        let mut crowd = crowd_on(
            &map_of("MULTIPOLYGON (((0 0, 4 0, 4 4, 0 4)), ((4 2, 14 2, 14 2.7, 4 2.7)), ((14 0, 18 0, 18 4, 14 4)))"),
            |_| {},
        );
        let one = crowd.add(Agent::at([7.0, 2.35]).speed(1.3).priority(priority).go_to([17.0, 1.0])).unwrap();
        let other = crowd.add(Agent::at([11.0, 2.35]).speed(1.3).go_to([1.0, 1.0])).unwrap();
        let order = if priority > 0.0 { [one, other] } else { [other, one] };
        assert_eq!(watch(&mut crowd, one, 60).1, order.map(Event::Arrived));
    }
}

#[test]
fn a_driven_agent_holds_its_course_and_the_others_avoid_it() {
    let mut crowd = crowd_on(&map_of("POLYGON ((0 0, 40 0, 40 10, 0 10))"), |_| {});
    let player = crowd.add(Agent::at([2.0, 5.0]).go_to(Goal::drive([1.5, 0.0]))).unwrap();
    crowd.add(Agent::at([20.0, 5.0]).go_to([1.0, 5.0])).unwrap();
    crowd.add(Agent::at([25.0, 5.05])).unwrap();
    for _ in 0..200 {
        crowd.step(0.1).unwrap();
        let at = crowd.agent(player).unwrap().position;
        assert!(crowd.agents().all(|other| other.id == player || other.position.distance(at) > 0.47));
    }
    assert!(crowd.agent(player).unwrap().position.distance(DVec2::new(32.0, 5.0)) < 0.01);
}

#[test]
fn lanes_accelerations_and_the_hosts_force_take_effect() {
    let map = map_of("POLYGON ((0 0, 90 0, 90 8, 0 8))");
    let walker = || Agent::at([2.0, 4.0]).speed(1.5).go_to([88.0, 4.0]);
    let track = |agent: Agent| {
        let mut crowd = crowd_on(&map, |_| {});
        let id = crowd.add(agent).unwrap();
        watch(&mut crowd, id, 30).0
    };
    assert!(track(walker().lane(1.0))[299].y > 6.0 && track(walker().lane(-1.0))[299].y < 2.0);
    assert!((track(walker().acceleration(0.2))[49].x - 4.55).abs() < 0.05);

    let mut crowd = crowd_on(&map, |_| {});
    let id = crowd.add(Agent::at([2.0, 4.0])).unwrap();
    (0..100).for_each(|_| crowd.step_with(0.1, |_, _, _| DVec2::new(0.0, f64::INFINITY)).unwrap());
    assert!((crowd.agent(id).unwrap().position.y - 7.75).abs() < 1e-3);
}

#[test]
fn agents_on_two_sides_of_a_thin_wall_ignore_each_other() {
    let map = map_of("POLYGON ((0 0, 30 0, 30 8, 0 8)) LINESTRING (0 4, 30 4)");
    let [alone, beside] = [0, 8].map(|others| {
        let mut crowd = crowd_on(&map, |_| {});
        let id = crowd.add(Agent::at([2.0, 3.7]).go_to([28.0, 3.7])).unwrap();
        for k in 0..others {
            crowd.add(Agent::at([28.0 - 3.0 * f64::from(k), 4.3]).go_to([1.0, 4.3])).unwrap();
        }
        watch(&mut crowd, id, 30).0
    });
    assert_eq!(alone, beside);
}

#[test]
fn agents_mind_costs_and_influence() {
    let map = keep();
    let mut crowd = crowd_on(&map, |_| {});
    let dry = crowd.add_profile(Query::default().exclude(map.tag("water").unwrap())).unwrap();
    let id = crowd.add(Agent::at([20.0, 3.0]).speed(1.5).profile(dry).go_to([35.0, 3.0])).unwrap();
    let (track, events) = watch(&mut crowd, id, 60);
    assert!(events == [Event::Arrived(id)] && track.iter().all(|at| !(24.5..27.5).contains(&at.x) || at.y > 25.5));

    let danger = InfluenceMap::new(&Planner::new(&map), 0.5, &[Source::new([35.0, 15.0], -1.0, 4.0)]).unwrap();
    crowd
        .set_profile(dry, Query::default().influence(&danger, 10.0))
        .and_then(|()| crowd.go_to(id, [35.0, 27.0]))
        .unwrap();
    let (track, events) = watch(&mut crowd, id, 30);
    assert!(events == [Event::Arrived(id)] && track.iter().all(|at| at.distance(DVec2::new(35.0, 15.0)) > 2.5));
}

#[test]
fn many_who_get_one_order_set_off_at_once_and_each_keeps_out_of_the_mud() {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [200.0, 60.0]));
    level.add_wall([[12.0, 22.0], [12.0, 38.0]]);
    let patches = [[[24.0, 15.0], [34.0, 45.0]], [[50.0, 35.0], [60.0, 55.0]]];
    patches.iter().for_each(|&[low, high]| level.add_area(TaggedArea::new("mud", rectangle(low, high))));
    let map = bake(&level).unwrap();
    let mut crowd = crowd_on(&map, |_| {});
    let wary = crowd.add_profile(Query::default().cost(map.tag("mud").unwrap(), 10.0)).unwrap();
    for index in 0..96 {
        let place = [2.5 + 2.0 * f64::from(index % 8), 19.0 + 2.0 * f64::from(index / 8)];
        crowd.add(Agent::at(place).profile(wary).go_to(Goal::area(rectangle([195.0, 20.0], [200.0, 40.0])))).unwrap();
    }
    (0..15).for_each(|_| crowd.step(1.0 / 60.0).unwrap());
    assert!(crowd.agents().all(|agent| agent.goal.is_some()));
    for _ in 0..400 {
        crowd.step(1.0).unwrap();
        for agent in Vec::from_iter(crowd.agents()) {
            let depth = |[low, high]: [[f64; 2]; 2]| {
                (agent.position - DVec2::from(low)).min(DVec2::from(high) - agent.position)
            };
            assert!(patches.iter().all(|&patch| depth(patch).min_element() < 2.0), "{agent:?}");
            if agent.goal.is_none() {
                crowd.remove(agent.id).unwrap();
            }
        }
    }
    assert!(crowd.is_empty());
}

#[test]
fn one_who_is_on_its_excluded_ground_walks_off_it_and_goes_on() {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [40.0, 20.0]));
    level.add_area(TaggedArea::new("water", rectangle([15.0, 4.0], [25.0, 16.0])));
    let map = bake(&level).unwrap();
    for depth in [0.1, 1.0, 2.5] {
        let mut crowd = crowd_on(&map, |_| {});
        let dry = crowd.add_profile(Query::default().exclude(map.tag("water").unwrap())).unwrap();
        let id = crowd.add(Agent::at([19.0, 16.0 - depth]).speed(1.5).profile(dry).go_to([35.0, 10.0])).unwrap();
        let (track, events) = watch(&mut crowd, id, 30);
        assert!(events == [Event::Arrived(id)] && track.iter().all(|at| !(21.0..24.5).contains(&at.x) || at.y > 15.7));
    }
}

#[test]
fn the_host_hears_of_links_closed_doors_and_stuck_agents() {
    let map = keep();
    let mut crowd = crowd_on(&map, |options| options.manual_links = true);
    let (south, id) =
        (map.door("south").unwrap(), crowd.add(Agent::at([35.0, 5.0]).speed(1.5).go_to([75.0, 15.0])).unwrap());
    crowd.set_door(south, false).unwrap();
    assert_eq!(watch(&mut crowd, id, 5).1, [Event::NoRoute(id)]);
    crowd.set_door(south, true).unwrap();
    assert!(crowd.finish_link(id).is_err());
    assert_eq!(watch(&mut crowd, id, 40).1, [Event::AtLink(id, 0)]);
    crowd.finish_link(id).unwrap();
    assert_eq!(watch(&mut crowd, id, 10).1, [Event::Arrived(id)]);

    let mut crowd = crowd_on(&two_rooms(), |_| {});
    crowd.add(Agent::at([10.0, 5.0]).radius(0.45).go_to(Goal::drive([0.0, 0.0]))).unwrap();
    let id = crowd.add(Agent::at([8.0, 5.0]).go_to([15.0, 5.0])).unwrap();
    assert!(watch(&mut crowd, id, 60).1.contains(&Event::Stuck(id)));
}

#[test]
fn a_metric_that_looks_at_velocity_notices_a_runner_beyond_the_bystanders() {
    let metrics =
        [Metric::Distance, Metric::TimeToCollision, Metric::SweptSegment, Metric::RelativeVelocity, Metric::Clusters];
    let notices = metrics.map(|metric| {
        let set = |options: &mut CrowdOptions| {
            (options.selection, options.neighbour_range) = (Some(Selection::new(metric, 2)), 20.0)
        };
        let mut crowd = crowd_on(&map_of("POLYGON ((0 0, 40 0, 40 20, 0 20))"), set);
        let [own, ..] =
            [[10.0, 10.0], [10.0, 11.0], [9.2, 11.0], [10.8, 11.0]].map(|at| crowd.add(Agent::at(at)).unwrap());
        let runner = crowd.add(Agent::at([22.0, 10.0]).go_to(Goal::drive([-6.0, 0.0]))).unwrap();
        crowd.step(0.1).unwrap();
        let (_, neighbours) = crowd.neighbours().into_iter().find(|entry| entry.0 == own).unwrap();
        assert_eq!(neighbours.len(), 2);
        neighbours.contains(&runner)
    });
    assert_eq!(notices, [false, true, true, true, true]);
}
