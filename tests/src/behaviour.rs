//! The scenarios in data/scenarios, with the default model.

use cmm_map::DVec2;
use cmm_study::{Quality, Report, Scenario, Simulation, overlapping_share};
use rayon::prelude::*;

use crate::scenarios::{quality_of, report, scenario};

fn finished(scenario: &Scenario, seeds: u32) -> Vec<(Report, Simulation)> {
    let run = |seed: u32| {
        let mut simulation = Simulation::new(&scenario.with("seed", &seed.to_string()).unwrap()).unwrap();
        (simulation.run().unwrap(), simulation)
    };
    (0..seeds).into_par_iter().map(run).collect()
}

fn deep_contacts(quality: &Quality) -> f64 {
    (quality.contacts as f64 * quality.deep_share).round()
}

/// Everyone arrives on every seed, and the bodies stay apart, out of the walls, and steady.
fn assert_sound(name: &str, changes: &[(&str, &str)], seeds: u32) -> Vec<(Report, Simulation)> {
    let runs = assert_steady_arrival(name, changes, seeds);
    let contacts: u64 = runs.iter().map(|(run, _)| quality_of(run).contacts).sum();
    let deep: f64 = runs.iter().map(|(run, _)| deep_contacts(quality_of(run))).sum();
    assert!(deep <= contacts as f64 / 1000.0, "{name}: {deep} of {contacts} contacts are deep");
    runs
}

/// Everyone arrives on every seed, and the bodies stay out of the walls and steady.
fn assert_steady_arrival(name: &str, changes: &[(&str, &str)], seeds: u32) -> Vec<(Report, Simulation)> {
    let runs = finished(&scenario(name, changes), seeds);
    for (seed, (report, _)) in runs.iter().enumerate() {
        assert!(
            report.agents > 0 && report.arrivals >= report.agents && report.no_route == 0,
            "{name}, seed {seed}: {report:?}"
        );
        let quality = quality_of(report);
        assert!(quality.wall_depth <= 0.01 && quality.reversals_per_second < 0.3, "{name}, seed {seed}: {quality:?}");
    }
    runs
}

#[test]
fn everyone_arrives() {
    for name in ["circle", "head-on", "door-swap", "crossing", "mixed-sizes", "two-at-a-door", "chase", "alley"] {
        assert_sound(name, &[], 20);
    }
}

/// They start inside each other, so only the contacts after the first five seconds can be held to the usual bound.
#[test]
fn agents_who_start_on_one_spot_part_and_then_stay_apart() {
    let whole_runs = assert_steady_arrival("one-spot", &[], 20);
    let beginnings = finished(&scenario("one-spot", &[("seconds", "5")]), 20);
    let (mut contacts, mut deep) = (0, 0.0);
    for ((whole, _), (beginning, parted)) in whole_runs.iter().zip(&beginnings) {
        let [whole, beginning] = [whole, beginning].map(quality_of);
        assert!(deep_contacts(beginning) >= 50.0 * 49.0 / 2.0, "{beginning:?}");
        assert_eq!((parted.crowd().len(), overlapping_share(parted.crowd())), (50, 0.0));
        contacts += whole.contacts - beginning.contacts;
        deep += deep_contacts(whole) - deep_contacts(beginning);
    }
    assert!(deep <= contacts as f64 / 1000.0, "{deep} of {contacts} contacts are deep");
}

#[test]
fn every_time_step_is_sound() {
    for dt in ["0.008333333", "0.033", "0.25", "0.5"] {
        assert_sound("door-swap", &[("dt", dt)], 3);
    }
}

#[test]
fn the_other_models_get_everyone_across() {
    for model in ["social-force", "orca"] {
        assert!(
            ["head-on", "circle"]
                .iter()
                .map(|name| report(name, &[("model", model)]))
                .all(|run| run.agents > 0 && run.arrivals == run.agents),
            "{model}"
        );
    }
}

#[test]
fn counterflow_forms_lanes() {
    assert_sound("counterflow", &[], 20);
    // Of two agents within half a body of one line along the corridor, how many go the same way.
    let order = |(_, simulation): &(Report, Simulation)| {
        let middle =
            Vec::from_iter(simulation.crowd().agents().filter(|agent| (15.0..35.0).contains(&agent.position.x)));
        let pairs = middle.iter().flat_map(|a| middle.iter().map(move |b| (a, b)));
        let in_line =
            pairs.filter(|(a, b)| a.id < b.id && (a.position - b.position).abs().cmplt(DVec2::new(4.0, 0.2)).all());
        let alike = Vec::from_iter(in_line.map(|(a, b)| a.goal.unwrap().distance(*b.goal.unwrap()) < 10.0));
        alike.iter().filter(|&&is_alike| is_alike).count() as f64 / alike.len() as f64
    };
    let share = finished(&scenario("counterflow", &[("seconds", "55")]), 20).iter().map(order).sum::<f64>() / 20.0;
    assert!(share > 0.8, "{share}, where no lanes would give 0.5");
}

#[test]
fn a_gathering_settles_round_its_point_and_stops() {
    for (run, simulation) in assert_sound("gathering", &[], 20) {
        assert_eq!(simulation.crowd().len() as u64, run.agents);
        assert!(
            simulation
                .crowd()
                .agents()
                .all(|agent| agent.velocity == DVec2::ZERO && agent.position.distance(DVec2::splat(30.0)) < 14.0)
        );
    }
}

#[test]
fn a_queue_takes_another_door_when_its_own_closes_or_is_slow() {
    for (run, _) in assert_sound("closing-door", &[], 20) {
        assert!(run.lines[0].last.unwrap() < 16.5 && run.lines[0].count > 5 && run.lines[1].count > 40, "{run:?}");
    }
    let [with, without] = ["true", "false"].map(|rerouting| report("two-doors", &[("rerouting", rerouting)]));
    assert!(
        with.lines[1].count > without.lines[1].count + 20
            && with.evacuation_time.unwrap() < without.evacuation_time.unwrap()
    );
}

#[test]
fn speed_follows_weidmanns_curve() {
    ["0.5", "1", "2", "3"].par_iter().for_each(|density| {
        let zone = report("speed-density", &[("population.0.density", density)]).zones.remove(0);
        let expected = 1.34 * (1.0 - libm::exp(-1.913 * (1.0 / zone.density.unwrap() - 1.0 / 5.4)));
        assert!((zone.speed.unwrap() - expected).abs() < 0.15, "{zone:?} against {expected}");
    });
}

#[test]
fn a_bottleneck_has_the_flow_of_the_laboratories() {
    for (run, _) in assert_sound("bottleneck", &[], 4) {
        assert!((1.3..2.3).contains(&run.lines[0].specific_flow.unwrap()), "{run:?}");
    }
}

#[test]
fn the_standards_tests_hold() {
    for test in cmm_validation::suite() {
        let finding = (test.run)(&cmm_validation::Runs { seeds: 4 }).unwrap();
        assert_eq!(
            finding.holds,
            !cmm_validation::SHORTFALLS.contains(&test.name),
            "{}: {}",
            test.name,
            finding.measured
        );
    }
    assert_sound("../verification/corner", &[], 3);
}

#[test]
fn runs_that_end_empty_still_differ_in_their_hash() {
    let [one, same, other] = ["1", "1", "2"].map(|seed| report("roadworks", &[("seed", seed), ("seconds", "400")]));
    assert_eq!([one.remaining, other.remaining], [0, 0]);
    assert!(one.state_hash == same.state_hash && one.state_hash != other.state_hash);
}

#[test]
fn a_snapshot_resumes_to_the_same_bytes() {
    for name in ["closing-door", "counterflow", "chase"] {
        let scenario = scenario(name, &[("seconds", "40")]);
        let [mut whole, mut resumed] = [(); 2].map(|()| Simulation::new(&scenario).unwrap());
        (0..170).for_each(|_| whole.step().unwrap());
        let snapshot = whole.snapshot();
        resumed.restore(&snapshot).unwrap();
        assert_eq!(whole.run().unwrap().state_hash, resumed.run().unwrap().state_hash);
        assert!(whole.snapshot() == resumed.snapshot(), "{name}");
        assert!((0..snapshot.len()).step_by(997).all(|length| resumed.restore(&snapshot[..length]).is_err()));
    }
    let other = Simulation::new(&scenario("head-on", &[])).unwrap().snapshot();
    assert!(
        Simulation::new(&scenario("chase", &[]))
            .unwrap()
            .restore(&other)
            .unwrap_err()
            .to_string()
            .contains("another map")
    );
}

#[test]
fn a_snapshot_of_version_1_opens() {
    let mut simulation = Simulation::new(&scenario("closing-door", &[])).unwrap();
    simulation.restore(include_bytes!("../maps/version-1.snapshot")).unwrap();
    assert_eq!((simulation.steps(), simulation.run().unwrap().arrivals), (170, 80));
}

#[test]
fn a_bad_scenario_gets_its_line_and_a_suggestion() {
    for (lines, expected) in [
        ("cuont = 3", "line 4: unknown key `cuont`; did you mean `count`?"),
        ("count = 3\nbehaviour = \"wonder\"", "line 5: unknown value `wonder`; did you mean `wander`?"),
        (
            "count = 3\nexits = [\"dor\"]\n[places]\ndoor = [0, 0, 1, 1]",
            "line 5: there is no place `dor`; did you mean `door`?",
        ),
        ("count = 3\nspeed = { min = 2, max = 1 }", "line 5: `speed` needs a `min` below its `max`"),
        ("count = 3\nspeed = { min = 2, max = 101 }", "line 5: `speed` must stay from 0.01 to 100"),
        ("count = 3\nradius = nan", "line 5: `radius` must stay"),
        ("count = 3\nspeed = \"fast\"", "line 5: `speed` has no preset `fast`"),
        ("count = 3\nspeed = true", "line 5: expected a number"),
        ("count = -3", "line 4: "),
        ("count = 3\ndensity = 1", "line 5: `count` and `density` exclude each other"),
        ("count = 900\narea = [0, 0, 3, 3]", "line 3: there is room for only about"),
        ("positions = [[50, 50]]", "line 4: 50.00, 50.00 is outside the level"),
    ] {
        let text = format!("wkt = \"POLYGON ((0 0, 9 0, 9 9, 0 9))\"\nseconds = 1\n[[population]]\n{lines}");
        let message = Scenario::parse(&text).and_then(|scenario| Simulation::new(&scenario)).err().unwrap().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn the_group_scenarios_arrive_and_resume() {
    for name in ["group-coherent", "group-friends", "group-wedge"] {
        assert_sound(name, &[("seconds", "150"), ("quality", "true")], 2);
    }
    for name in ["group-wedge", "group-flock", "group-flight"] {
        let [mut whole, mut resumed] =
            [(); 2].map(|()| Simulation::new(&scenario(name, &[("seconds", "20")])).unwrap());
        (0..70).for_each(|_| whole.step().unwrap());
        let hash_so_far = whole.report().state_hash;
        resumed.restore(&whole.snapshot()).unwrap();
        let hashes = [whole, resumed].map(|mut simulation| simulation.run().unwrap().state_hash);
        assert!(hashes[0] == hashes[1] && hashes[0] != hash_so_far, "{name}");
    }
}

#[test]
fn a_source_sends_whole_groups_to_their_exit() {
    let text = "wkt = 'POLYGON ((0 0, 40 0, 40 8, 0 8))'\nseconds = 200\n[[population]]\nrate = 1\ncount = 11\narea = [0, 0, 8, 8]\n\
                delay = 2\nexits = [[36, 0, 40, 8]]\ngroup = { kind = 'social', size = 3 }";
    let report = Simulation::new(&Scenario::parse(text).unwrap()).unwrap().run().unwrap();
    assert!(report.arrivals == 11 && report.evacuation_time.is_some_and(|seconds| seconds > 30.0), "{report:?}");
    for (group, expected) in [
        ("kind = 'social', size = 3, width = 2", "line 9: `width` is for a `coherent` group"),
        ("kind = 'wegde'", "line 9: unknown value `wegde`; did you mean `wedge`?"),
        ("size = 1, width = 0.1", "line 3: the group's limits are too small"),
    ] {
        let outcome = Scenario::parse(&text.replace("kind = 'social', size = 3", group))
            .and_then(|scenario| Simulation::new(&scenario)?.run());
        assert!(outcome.as_ref().is_err_and(|error| error.to_string().contains(expected)), "{outcome:?}");
    }
}
