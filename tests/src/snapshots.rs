//! The snapshots that releases have stored, in tests/maps.

use cmm_study::{Scenario, Simulation};

const STORED: [&[u8]; 3] = [
    include_bytes!("../maps/version-1-storeys.snapshot"),
    include_bytes!("../maps/version-2.snapshot"),
    include_bytes!("../maps/version-3.snapshot"),
];

fn storeys() -> Scenario {
    Scenario::load(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/storeys.toml")).unwrap()
}

fn resumed(scenario: &Scenario, snapshot: &[u8]) -> Simulation {
    let mut simulation = Simulation::new(scenario).unwrap();
    simulation.restore(snapshot).unwrap();
    simulation
}

#[test]
fn every_version_keeps_its_people_floors_and_groups() {
    // All were taken of one run.
    let all = STORED.map(|snapshot| resumed(&storeys(), snapshot));
    assert!(all.iter().all(|simulation| simulation.agents().eq(all[0].agents())));
    for mut simulation in all {
        assert_eq!((simulation.steps(), simulation.crowd().groups().count()), (300, 3));
        let highest = simulation.agents().map(|(_, agent)| agent.height.unwrap()).fold(0.0, f64::max);
        assert!(highest > 10.0, "{highest}");
        let report = simulation.run().unwrap();
        assert_eq!((report.arrivals, report.remaining, report.no_route), (42, 0, 0));
    }
}

#[test]
fn version_4_keeps_its_queues_rides_and_results() {
    let scenario = Scenario::load(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/journeys.toml")).unwrap();
    let mut simulation = resumed(&scenario, include_bytes!("../maps/version-4.snapshot"));
    let then = simulation.report();
    assert!(
        simulation.steps() == 450 && then.exits[0].time.is_some() && then.queues.iter().all(|queue| queue.served > 0)
    );
    let report = simulation.run().unwrap();
    let served = Vec::from_iter(report.queues.iter().map(|queue| queue.served));
    assert_eq!((report.remaining, report.exits[0].finished, &served[..2]), (0, 30, &[42, 12][..]));
}

#[test]
fn every_version_opens_on_another_bake_of_its_level() {
    // Its walls round to other points of the grid, as a later builder's might.
    let rebaked = storeys().with("scale", "1.000001").unwrap();
    assert!(rebaked.map().to_bytes() != storeys().map().to_bytes());
    for snapshot in STORED {
        let (then, mut now) = (resumed(&storeys(), snapshot), resumed(&rebaked, snapshot));
        assert_eq!(then.crowd().len(), now.crowd().len());
        for ((_, old), (_, new)) in then.agents().zip(now.agents()) {
            assert_eq!((old.id, old.position, old.group, old.goal), (new.id, new.position, new.group, new.goal));
            assert!((old.height.unwrap() - new.height.unwrap()).abs() < 0.01);
        }
        assert_eq!(now.run().unwrap().arrivals, 42);
    }
}

#[test]
fn no_version_opens_on_another_level() {
    let larger = storeys().with("scale", "1.03").unwrap();
    for snapshot in STORED {
        let error = Simulation::new(&larger).unwrap().restore(snapshot).unwrap_err().to_string();
        assert!(error.contains("another map"), "{error}");
    }
}

#[test]
fn version_1_does_not_open_in_a_hall_that_only_has_room_for_its_people() {
    let scenario = crate::scenarios::scenario("closing-door", &[]);
    let [min, max] = scenario.map().bounds().map(|corner| corner.to_array());
    let hall = Vec::from_iter(crate::scenes::rectangle(min, max).map(|[x, y]| format!("{x} {y}"))).join(", ");
    let mut simulation = Simulation::new(&scenario.with("wkt", &format!("'POLYGON (({hall}))'")).unwrap()).unwrap();
    let error = simulation.restore(include_bytes!("../maps/version-1.snapshot")).unwrap_err().to_string();
    assert!(error.contains("another map"), "{error}");
}
