use cmm_build::{Level, ObstacleHeight, Role};
use cmm_crowd::{Combination, DVec3, Flight, Group, Urge};
use cmm_query::{InfluenceMap, Planner, Query, Source};
use cmm_tests::scenes::rectangle;

use super::*;

fn alignment(velocities: impl ExactSizeIterator<Item = DVec3>) -> f64 {
    let count = velocities.len() as f64;
    velocities.map(DVec3::normalize_or_zero).sum::<DVec3>().length() / count
}

#[test]
fn a_flock_aligns_from_a_random_start() {
    let map = map_of("POLYGON ((0 0, 600 0, 600 600, 0 600))");
    for seed in 0..4 {
        let mut crowd = crowd_on(&map, seed);
        let members = block(&mut crowd, [300.0, 300.0], 100, |agent| agent.speed(1.3));
        crowd.add_group(Group::flock(), members.clone()).unwrap();
        crowd.add_flight(Flight::of(100).over([285.0, 285.0], [315.0, 315.0])).unwrap();
        let [first, last] = [0.3, 30.0].map(|seconds| {
            run(&mut crowd, seconds);
            let walkers = alignment(members.iter().map(|&id| crowd.agent(id).unwrap().velocity.extend(0.0)));
            [walkers, alignment(crowd.flights().next().unwrap().1.iter().map(|flyer| flyer.velocity))]
        });
        println!("seed {seed}: from {first:.2?} to {last:.3?}");
        assert!(
            first.iter().all(|&value| value < 0.4) && last.iter().all(|&value| value > 0.9),
            "{first:?} to {last:?}"
        );
        assert!(extent(&places(&crowd, &members)).max_element() < 30.0);
    }
}

/// Where a flock is after a minute, with a lure at (80, 30) and a wolf at (70, 30).
fn settles(flock: impl Fn(AgentId, cmm_crowd::Profile) -> Group) -> (DVec2, f64) {
    let map = map_of(FIELD);
    let mut crowd = crowd_on(&map, 1);
    let lure = InfluenceMap::new(&Planner::new(&map), 1.0, &[Source::new([80.0, 30.0], 1.0, 120.0)]).unwrap();
    let profile = crowd.add_profile(Query::default().influence(&lure, 1.0)).unwrap();
    let wolf = crowd.add(Agent::at([70.0, 30.0]).go_to(cmm_crowd::Goal::drive([0.0, 0.0]))).unwrap();
    let members = block(&mut crowd, [40.0, 30.0], 25, |agent| agent.speed(1.5));
    crowd.add_group(flock(wolf, profile), members.clone()).unwrap();
    let nearest = (0..120).flat_map(|_| {
        run(&mut crowd, 0.5);
        places(&crowd, &members)
    });
    let nearest = nearest.map(|at| at.distance([70.0, 30.0].into())).fold(f64::MAX, f64::min);
    (mean(&places(&crowd, &members)), nearest)
}

#[test]
fn a_flock_follows_influence_and_a_pipeline_puts_fleeing_first() {
    let lured = settles(|_, lure| Group::flock().urge(Urge::Influence(lure), 1.0));
    assert!(lured.0.distance([80.0, 30.0].into()) < 8.0 && lured.1 < 2.0, "{lured:?}");
    let [blend, pipeline] = [Combination::Blend, Combination::Pipeline].map(|combination| {
        settles(|wolf, lure| {
            Group::flock().urge(Urge::Influence(lure), 20.0).urge(Urge::Flee(wolf, 8.0), 2.0).combine(combination)
        })
        .1
    });
    assert!(blend < 2.0 && pipeline > 4.0, "{blend} and {pipeline}");
}

#[test]
fn no_flyer_enters_an_obstacle_and_low_ones_are_flown_over() {
    let mut level = Level::new();
    let square = |[x, y]: [f64; 2], side: f64| rectangle([x, y], [x + side, y + side]);
    level.add_ring(Role::Walkable, square([0.0; 2], 100.0));
    let mut blocks = Vec::new();
    for index in 0..16 {
        let (corner, height) = (
            [8.0 + f64::from(index % 4) * 23.0, 8.0 + f64::from(index / 4) * 23.0],
            [4.0, 40.0, 12.0][index as usize % 3],
        );
        level.add_ring(Role::Obstacle, square(corner, 14.0));
        if height != 12.0 {
            level.add_height(ObstacleHeight::new(height, square(corner, 14.0)));
        }
        blocks.push([DVec2::from(corner).extend(-1.0), (DVec2::from(corner) + 14.0).extend(height)]);
    }
    let map = CorridorMap::from_bytes(&cmm_build::bake(&level).unwrap().to_bytes()).unwrap();
    let mut crowd = crowd_on(&map, 1);
    crowd.add_flight(Flight::of(150).obstacle_height(12.0).ceiling(20.0)).unwrap();
    crowd.add_flight(Flight::of(20).obstacle_height(12.0).ceiling(8.0).speed(25.0)).unwrap();
    let (mut over, mut grazing, mut flown, mut last) = (0, 0, 0.0, Vec::new());
    for _ in 0..600 {
        crowd.step(DT).unwrap();
        let now = Vec::from_iter(crowd.flights().flat_map(|flight| flight.1).map(|flyer| flyer.position));
        for &at in &now {
            let gap = blocks.iter().map(|[min, max]| at.distance(at.clamp(*min, *max))).fold(at.z, f64::min);
            assert!(
                gap > 0.299 && at.z < 20.0 && at.truncate().max_element() < 100.0 && at.min_element() > 0.0,
                "{at}"
            );
            (over, grazing) =
                (over + usize::from(map.locate(at.truncate()).is_none()), grazing + usize::from(gap < 0.5));
        }
        flown += now.iter().zip(&last).take(150).map(|(now, last): (&DVec3, &DVec3)| now.distance(*last)).sum::<f64>();
        last = now;
    }
    assert!(over > 1000 && grazing < 1000 && flown > 0.98 * 150.0 * 6.0 * 60.0, "{over} {grazing} {flown}");
}

#[test]
fn a_flight_is_removed_once() {
    let mut crowd = crowd_on(&map_of(HALLS), 0);
    let flight = crowd.add_flight(cmm_crowd::Flight::of(5)).unwrap();
    assert_eq!(
        [(); 2].map(|()| crowd.remove_flight(flight)),
        [Ok(()), Err(cmm_crowd::CrowdError::NoSuchFlight(flight))]
    );
    assert_eq!(crowd.flights().count(), 0);
}
