use super::*;

#[test]
fn a_chaser_catches_a_slower_target() {
    let map = map_of("POLYGON ((0 0, 900 0, 900 60, 0 60))");
    for_seeds(40, |random| {
        let (mut crowd, speed) = (crowd_on(&map, random.random()), random.random_range(0.5..8.0));
        let [own, theirs] = [(); 2].map(|()| random.random_range(0.25..1.5));
        let target = crowd.add(Agent::at([20.0, 30.0]).radius(theirs).speed(speed).go_to([890.0, 30.0])).unwrap();
        let chaser =
            crowd.add(Agent::at([10.0, 28.0]).radius(own).speed(1.2 * speed).go_to(Goal::follow(target))).unwrap();
        let events = watch(&mut crowd, [10.0 + 1.5 * 10.0 / (0.2 * speed), any_step(random)], |crowd| {
            let gap = place(crowd, chaser).distance(place(crowd, target)) - own - theirs;
            assert!(gap < 1.0 || !crowd.events().contains(&Event::Arrived(chaser)), "{gap}");
        });
        assert!(events.contains(&Event::Arrived(chaser)), "speed {speed}, radii {own} and {theirs}");
    });
}

#[test]
fn chasers_surround_one_who_stands_and_settle() {
    let map = map_of(FIELD);
    for_numbered_seeds(30, |seed, random| {
        let (mut crowd, centre) = (crowd_on(&map, seed), DVec2::new(50.0, 30.0));
        let (radius, size, count) =
            (random.random_range(0.25..0.6), random.random_range(0.3..1.5), random.random_range(16..40));
        let target = crowd.add(Agent::at(centre).radius(size)).unwrap();
        crowd.hold(target, seed % 2 == 0).unwrap();
        let ids = block(&mut crowd, [25.0, 27.0], (count, 1.4), |agent| {
            agent.radius(radius).speed(2.5).go_to(Goal::follow(target))
        });
        watch(&mut crowd, [50.0, any_step(random)], |_| {});
        let places = Vec::from_iter(ids.iter().map(|&id| place(&crowd, id)));
        let events = run(&mut crowd, 10.0);
        assert!(events.is_empty() && place(&crowd, target).distance(centre) < 0.6, "{events:?}");
        assert!(
            ids.iter()
                .zip(&places)
                .all(|(&id, &at)| status(&crowd, id) == Status::Arrived && place(&crowd, id).distance(at) < 0.15)
        );
        let inner =
            Vec::from_iter(places.iter().map(|at| at - centre).filter(|offset| offset.length() < size + radius + 0.5));
        let covers = |way: DVec2| inner.iter().any(|offset| offset.normalize().dot(way) > 0.5);
        assert!([DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].into_iter().all(covers), "{inner:.1?}");
    });
}

#[test]
fn a_chaser_never_arrives_through_a_wall() {
    let map = map_of("POLYGON ((0 0, 40 0, 40 40, 0 40)) LINESTRING (20 5, 20 40)");
    for_seeds(20, |random| {
        let mut crowd = crowd_on(&map, random.random());
        let target = crowd.add(Agent::at([20.26, random.random_range(10.0..30.0)])).unwrap();
        let corner = [19.7, place(&crowd, target).y - 1.0];
        let ids = Vec::from_iter((0..4).map(|index| {
            crowd
                .add(Agent::at([corner[0], corner[1] + 0.6 * f64::from(index)]).speed(2.0).go_to(Goal::follow(target)))
                .unwrap()
        }));
        crowd.set_stopping_distance(ids[0], 5.0).unwrap();
        watch(&mut crowd, [60.0, 0.1], |crowd| {
            assert!(ids.iter().all(|&id| place(crowd, id).x > 20.0 || status(crowd, id) != Status::Arrived));
        });
        assert!(ids.iter().all(|&id| status(&crowd, id) == Status::Arrived));
    });
}

#[test]
fn a_chaser_keeps_pace_with_a_slower_target_and_arrives_once() {
    for_numbered_seeds(20, |seed, random| {
        let (mut crowd, pace) = (crowd_on(&map_of(FIELD), seed), random.random_range(0.5..2.0));
        let target = crowd.add(Agent::at([10.0, 30.0]).go_to(Goal::drive([pace, 0.0]))).unwrap();
        let chaser = crowd.add(Agent::at([5.0, 31.0]).speed(3.0).go_to(Goal::follow(target))).unwrap();
        let mut events = run(&mut crowd, 20.0);
        events.extend(watch(&mut crowd, [20.0, any_step(random)], |crowd| {
            let speed = crowd.agent(chaser).unwrap().velocity.length();
            assert!((speed - pace).abs() < 0.2 && status(crowd, chaser) == Status::Arrived, "{speed} for {pace}");
        }));
        assert_eq!(events, [Event::Arrived(chaser)]);
    });
}
