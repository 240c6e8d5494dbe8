use cmm_build::{Editor, Level, Role};
use cmm_map::{CorridorMap, Door, OffMapLink};

use super::*;
use crate::{Agent, Crowd, CrowdOptions, Event, Flight, Formation, Goal, Group, Urge};

/// Two yards with a door and a link between them. `shift` moves every corner.
fn yards(shift: f64) -> CorridorMap {
    let ring =
        |[x0, y0, x1, y1]: [f64; 4]| [[x0, y0], [x1, y0], [x1, y1], [x0, y1]].map(|[x, y]| [x + shift, y + shift]);
    let mut level = Level::new();
    level.add_ring(Role::Walkable, ring([0.0, 0.0, 60.0, 30.0]));
    level.add_ring(Role::Obstacle, ring([29.0, 4.0, 31.0, 31.0]));
    level.add_ring(Role::Obstacle, ring([10.0, 20.0, 11.0, 21.0]));
    level.add_door(Door::new("gate", [30.0, 0.0], [30.0, 4.0]));
    level.add_link(OffMapLink::new("ladder", [27.0, 27.0], [33.0, 27.0]).cost(30.0));
    cmm_build::bake(&level).unwrap()
}

/// Every kind of goal and group.
fn busy_crowd(map: &CorridorMap) -> Crowd {
    let mut crowd = Crowd::new(map, CrowdOptions::default()).unwrap();
    let mut add = |x: f64, y: f64, goal: Goal| crowd.add(Agent::at([x, y]).go_to(goal)).unwrap();
    let gone = add(1.0, 1.0, Goal::stand());
    let climber = add(25.0, 27.0, Goal::point([40.0, 27.0]));
    add(3.0, 27.0, Goal::follow(climber));
    add(5.0, 5.0, Goal::point([8.0, 5.0]).then([8.0, 15.0]).repeat());
    add(2.0, 8.0, Goal::any_of([Goal::point([20.0, 8.0]), Goal::area([[50.0, 1.0], [55.0, 1.0], [55.0, 5.0]])]));
    add(45.0, 15.0, Goal::wander());
    add(47.0, 15.0, Goal::roam());
    add(50.0, 20.0, Goal::drive([0.1, 0.0]));
    let groups = [
        Group::coherent(4.0, 16.0).go_to([20.0, 12.0]),
        Group::social().go_to([22.0, 16.0]).urge(Urge::Flee(climber, 2.0), 1.0),
        Group::formation(Formation::wedge()).go_to([20.0, 23.0]).facing([0.0, 1.0]),
        Group::flock().go_to([22.0, 2.0]),
    ];
    for (group, y) in groups.into_iter().zip([12.0, 16.0, 23.0, 2.0]) {
        let members = [2.0, 3.0, 4.0].map(|x| crowd.add(Agent::at([x, y])).unwrap());
        crowd.add_group(group, members).unwrap();
    }
    crowd.add_flight(Flight::of(5)).unwrap();
    crowd.set_door(map.door("gate").unwrap(), false).unwrap();
    crowd.remove(gone).unwrap();
    crowd
}

/// Those who arrive at a goal that ends there, as often as they do.
fn arrivals(crowd: &mut Crowd, steps: usize) -> Vec<usize> {
    let mut arrived = Vec::new();
    for _ in 0..steps {
        crowd.step(0.1).unwrap();
        let ids =
            crowd.events().iter().filter_map(|event| if let Event::Arrived(id) = event { Some(id) } else { None });
        // The chaser and the roamer arrive again and again.
        arrived.extend(ids.map(|id| id.index()).filter(|index| ![2, 6].contains(index)));
    }
    arrived
}

fn with_another_revision(snapshot: &[u8]) -> Vec<u8> {
    let mut stored: v3::Snapshot = decode(unseal(MAGIC, VERSION, snapshot).unwrap().1).unwrap();
    stored.base.working = v2::Working { revision: 0, state: vec![1, 2, 3], ..stored.base.working };
    seal(MAGIC, VERSION, &stored)
}

#[test]
fn a_record_keeps_everything_and_everyone_arrives_once() {
    let map = yards(0.0);
    for steps in (0..400).step_by(7) {
        let (mut crowd, mut rebuilt) = (busy_crowd(&map), Crowd::new(&map, CrowdOptions::default()).unwrap());
        let mut arrived = arrivals(&mut crowd, steps);
        rebuilt.restore(&with_another_revision(&crowd.snapshot())).unwrap();
        assert!(rebuilt.agents().eq(crowd.agents()), "after {steps} steps");
        assert!(rebuilt.flights().eq(crowd.flights()) && rebuilt.groups().eq(crowd.groups()));
        assert!(rebuilt.world.doors.is_open == [false] && rebuilt.world.random == crowd.world.random);
        let newcomers = [&mut crowd, &mut rebuilt].map(|crowd| crowd.add(Agent::at([58.0, 28.0])).unwrap());
        assert_eq!(newcomers[0], newcomers[1]);
        arrived.extend(arrivals(&mut rebuilt, 900 - steps));
        arrived.sort_unstable();
        assert_eq!(arrived, Vec::from_iter([1, 4].into_iter().chain(8..20)), "after {steps} steps");
    }
}

#[test]
fn a_snapshot_opens_on_another_bake_of_its_level_and_on_no_other_map() {
    let map = yards(0.0);
    let mut crowd = busy_crowd(&map);
    arrivals(&mut crowd, 50);
    let restore_on = |map: &CorridorMap| Crowd::new(map, CrowdOptions::default()).unwrap().restore(&crowd.snapshot());
    let rounded_otherwise = yards(map.summary().grid_step);
    assert_ne!(map_identity::checksum(&rounded_otherwise), map_identity::checksum(&map));
    restore_on(&rounded_otherwise).unwrap();

    let mut editor = Editor::new(&map).unwrap();
    editor.insert(Role::Obstacle, [[55.0, 10.0], [55.2, 10.0], [55.2, 10.2]]);
    for other in [editor.commit().unwrap().clone(), yards(0.05)] {
        assert!(restore_on(&other).unwrap_err().to_string().contains("another map"));
    }
}

#[test]
fn a_change_of_the_live_structs_comes_with_a_new_revision() {
    let mut crowd = busy_crowd(&yards(0.0));
    arrivals(&mut crowd, 50);
    let state = working::save(&crowd.world, &crowd.groups, &crowd.flights, None).state;
    assert_eq!(
        (working::REVISION, crc32fast::hash(&state)),
        (4, 623_677_609),
        "raise the revision, and record both here"
    );
}
