//! Stages, gates, counters, limits, exits and lifts.

use std::collections::BTreeMap;

use cmm_study::{Report, Scenario, Simulation};
use rayon::prelude::*;

use crate::scenarios::{Row, boxes, quality_of, watch};

fn parsed(corners: &[[f64; 4]], rest: &str) -> Scenario {
    Scenario::parse(&format!("{}quality = true\n{rest}", boxes(corners))).unwrap()
}

fn run(corners: &[[f64; 4]], rest: &str) -> (Report, Vec<Row>) {
    let (report, rows) = watch(&parsed(corners, rest), |_| {});
    assert_eq!((report.remaining, report.no_route), (0, 0), "{rest}");
    (report, rows)
}

fn ends(rows: &[Row]) -> Vec<f64> {
    rows.iter().map(|row| row.times[2]).collect()
}

/// The time of every crossing of x = 20, either way.
fn crossings(scenario: &Scenario) -> (Report, Vec<f64>) {
    let (mut before, mut times) = (BTreeMap::new(), Vec::new());
    let (report, _) = watch(scenario, |simulation| {
        for (number, agent) in simulation.agents() {
            let (from, to) = (before.insert(number, agent.position.x).unwrap_or(agent.position.x), agent.position.x);
            if (from < 20.0) != (to < 20.0) {
                times.push(simulation.time() - simulation.scenario().dt() * (to - 20.0) / (to - from));
            }
        }
    });
    times.sort_by(f64::total_cmp);
    (report, times)
}

#[test]
fn a_gate_lets_one_through_in_each_service_time_whatever_its_surroundings() {
    let lane = [[0.0, 0.0, 19.5, 10.0], [19.5, 4.65, 20.5, 5.35], [20.5, 0.0, 30.0, 10.0]];
    let bend = [[0.0, 20.0, 19.0, 30.0], [17.0, 4.0, 19.0, 20.0], [17.0, 4.0, 30.0, 6.0]];
    let places: [(&[[f64; 4]], &str); 5] = [
        (&lane, "[1, 0, 19, 10]"),
        (&[[0.0, 0.0, 30.0, 10.0]], "[10, 0, 19.5, 10]"),
        (&[[0.0, 4.0, 30.0, 6.0]], "[0, 4, 19, 6]"),
        (&[[-30.0, 4.65, 30.0, 5.35]], "[-30, 4, 19, 6]"),
        (&bend, "[0, 20, 19, 30]"),
    ];
    let cases = places.into_iter().flat_map(|place| [0.8, 1.5, 4.0].map(|service| (place, service)));
    let cases = cases.flat_map(|case| ["anticipation", "social-force", "orca"].map(|model| (case, model)));
    let failures = Vec::from_iter(cases).into_par_iter().filter_map(|(((corners, area), service), model)| {
        let rest = format!(
            "seconds = 400\nmodel = '{model}'\n[[population]]\ncount = 40\narea = {area}\nexits = [[29, 0, 30, 10]]
            [[gate]]\nname = 'g'\nline = [[20, 0], [20, 10]]\nservice = {service}"
        );
        let (report, times) = crossings(&parsed(corners, &rest));
        let least = times.windows(2).map(|pair| pair[1] - pair[0]).fold(f64::MAX, f64::min);
        let mean = (times[times.len() - 1] - times[0]) / 39.0;
        // Walkers in a corridor come no faster than the gate could take them.
        let holds = (report.remaining, times.len(), report.queues[0].served) == (0, 40, 40)
            && least > service - 0.21
            && (service..(1.08 * service).max(1.6)).contains(&mean)
            && quality_of(&report).wall_depth < 0.01;
        (!holds).then(|| {
            format!("{area} {model} {service}: {} in {least:.2}, {mean:.2}; {}", times.len(), report.remaining)
        })
    });
    let failures: Vec<String> = failures.collect();
    assert!(failures.is_empty(), "{failures:#?}");
}

#[test]
fn a_queue_is_a_file_that_is_served_in_order_of_coming() {
    let rest = "seconds = 300\n[[population]]\ncount = 30\nrate = 0.5\nspeed = 1.3\narea = [0, 0, 1, 10]\nexits = [[29, 0, 30, 10]]
        [[gate]]\nname = 'g'\nline = [[20, 0], [20, 10]]\nservice = 4";
    let mut widest: f64 = 0.0;
    let (report, rows) = watch(&parsed(&[[0.0, 0.0, 30.0, 10.0]], rest), |simulation| {
        let queuing = simulation
            .agents()
            .filter(|(_, agent)| (17.0..20.0).contains(&agent.position.x) && simulation.time() > 40.0);
        widest = queuing.map(|(_, agent)| (agent.position.y - 5.0).abs()).fold(widest, f64::max);
    });
    assert!(rows.iter().map(|row| row.id).eq(0..30) && widest < 0.3, "{widest}");
    assert!(quality_of(&report).deep_share < 0.01 && (15..=19).contains(&report.queues[0].longest), "{report:?}");
    // Each comes 2 s after the one before, and is served 4 s after it. The last also joins a file 11 m from the gate.
    assert!((rows[29].queuing - rows[0].queuing - 58.0 - 11.0 / 1.3).abs() < 4.0 && rows[0].queuing > 3.0, "{rows:?}");
}

#[test]
fn gates_side_by_side_share_a_crowd_and_nobody_turns_back() {
    let lanes = [8.0, 9.2, 10.4, 11.6];
    let mut corners = vec![[0.0, 0.0, 19.0, 20.0], [21.0, 0.0, 30.0, 20.0]];
    corners.extend(lanes.map(|y| [19.0, y, 21.0, y + 0.7]));
    for service in [1.0, 3.0] {
        let gate =
            |y: f64| format!("[[gate]]\nname = '{y}'\nline = [[20, {y}], [20, {}]]\nservice = {service}\n", y + 0.7);
        let rest = "seconds = 400\n[[population]]\ncount = 240\narea = [0, 0, 12, 12]\nexits = [[29, 0, 30, 20]]\n";
        let (report, times) = crossings(&parsed(&corners, &(rest.to_owned() + &lanes.map(gate).concat())));
        assert_eq!((report.remaining, times.len()), (0, 240));
        assert!(
            times[239] - times[0] < 60.0 * service + 25.0,
            "{service}: {} {:?}",
            times[239] - times[0],
            report.queues
        );
    }
}

#[test]
fn a_gate_serves_both_sides_and_groups() {
    let gate = "[[gate]]\nname = 'g'\nline = [[20, 0], [20, 4]]\nservice = 2";
    let west = "seconds = 300\n[[population]]\ncount = 15\narea = [1, 0, 10, 4]\nexits = [[39, 0, 40, 4]]\n";
    for more in ["[[population]]\ncount = 15\narea = [30, 0, 38, 4]\nexits = [[0, 0, 1, 4]]", "group = { size = 3 }"] {
        let (report, times) = crossings(&parsed(&[[0.0, 0.0, 40.0, 4.0]], &format!("{west}{more}\n{gate}")));
        assert_eq!((report.remaining, times.len() as u64), (0, report.agents), "{more}");
        assert!(times.windows(2).all(|pair| pair[1] - pair[0] > 1.79), "{times:?}");
    }
}

#[test]
fn each_is_served_once_when_the_ground_past_a_gate_is_full() {
    let people = "seconds = 600\n[[population]]\ncount = 40\narea = [0, 0, 15, 4]\nexits = [[39, 0, 40, 4]]\n";
    let gate = |name: &str, x: u32, service: f64| {
        format!("[[gate]]\nname = '{name}'\nline = [[{x}, 0], [{x}, 4]]\nservice = {service}\n")
    };
    let beyond = [
        gate("next", 21, 5.0),
        gate("next", 23, 5.0),
        gate("next", 30, 5.0),
        "[[door]]\nname = 'd'\nline = [[22, 0], [22, 4]]\nopen = false\nopens = [150]\n".into(),
        "stages = [{ to = [21, 0, 23, 4], until = 150 }]\n".into(),
        "stages = [{ counter = 'c' }]\n[[counter]]\nname = 'c'\nat = [23, 0.3]\nservice = 6\n".into(),
    ];
    for (beyond, service) in beyond.iter().flat_map(|beyond| [(beyond, 1.0), (beyond, 1.5)]) {
        let text = [people, beyond, &gate("first", 20, service)].concat();
        let (report, times) = crossings(&parsed(&[[0.0, 0.0, 40.0, 4.0]], &text));
        let are_all_served = report.queues.iter().all(|queue| queue.served == 40);
        assert!(
            (report.remaining, times.len()) == (0, 40) && are_all_served,
            "{beyond} {service}: {:?}",
            report.queues
        );
    }
}

#[test]
fn nobody_who_is_pushed_about_between_two_gates_goes_back_through_the_first() {
    let people = "seconds = 400\n[[population]]\ncount = 30\narea = [0, 0, 19, 1]\nexits = [[39, 0, 40, 1]]\n";
    let gate =
        |x: f64, service: f64| format!("[[gate]]\nname = '{x}'\nline = [[{x}, 0], [{x}, 1]]\nservice = {service}\n");
    for (second, service) in [20.8, 21.2, 21.6].into_iter().flat_map(|x| [1.0, 1.5, 3.0].map(|service| (x, service))) {
        for model in ["anticipation", "social-force", "orca"] {
            let text = format!("model = '{model}'\n{people}{}{}", gate(20.0, service), gate(second, 5.0));
            let (report, times) = crossings(&parsed(&[[0.0, 0.0, 40.0, 1.0]], &text));
            assert_eq!((report.remaining, times.len(), report.queues[0].served), (0, 30, 30), "{text}");
        }
    }
}

#[test]
fn people_leave_the_queue_of_a_limited_exit_for_a_quicker_one() {
    for more in ["", "group = { size = 2 }"] {
        let rest = format!("seconds = 900\n[[population]]\ncount = 100\narea = [2, 0, 12, 10]\nexits = ['near', [39, 0, 40, 10]]\n{more}
            [[exit]]\nname = 'near'\narea = [0, 4, 1, 6]\nflow = 0.1");
        let (report, _) = run(&[[0.0, 0.0, 40.0, 10.0]], &rest);
        assert!(report.evacuation_time.unwrap() < 120.0 && report.exits[0].finished > 2, "{more} {:?}", report.exits);
    }
}

#[test]
fn those_whom_a_waiting_area_cannot_hold_stand_round_it() {
    let rest = "seconds = 300\n[[population]]\ncount = 100\narea = [0, 0, 10, 20]\nexits = [[39, 0, 40, 20]]
        stages = [{ to = [19, 9, 21, 11], until = 100 }]";
    let mut speeds = Vec::new();
    let (report, _) = watch(&parsed(&[[0.0, 0.0, 40.0, 20.0]], rest), |simulation| {
        if simulation.steps() == 990 {
            assert!(simulation.agents().all(|(_, agent)| agent.position.distance([20.0, 10.0].into()) < 7.0));
            speeds.extend(simulation.agents().map(|(_, agent)| agent.velocity.length()));
        }
    });
    assert!(
        speeds.len() == 100 && speeds.iter().sum::<f64>() < 5.0 && report.evacuation_time.unwrap() < 145.0,
        "{speeds:?}"
    );
}

#[test]
fn a_door_or_an_exit_passes_its_limit_and_no_more() {
    for (width, flow, count) in [(1.0, 0.5, 40), (2.0, 1.5, 150), (10.0, 8.0, 900)] {
        let corners = [[0.0, 0.0, 20.0, 20.0], [20.0, 5.0, 24.0, 5.0 + width]];
        let people = format!(
            "seconds = 400\n[[population]]\ncount = {count}\narea = [0, 0, 19, 20]\nexits = ['out']
            [[exit]]\nname = 'out'\narea = [23, 0, 24, 20]\n"
        );
        let door = format!("[[door]]\nname = 'd'\nline = [[20.2, 5], [20.2, {}]]\n", 5.0 + width);
        for limited in ["", &door] {
            let (_, rows) = run(&corners, &format!("{people}{limited}flow = {flow}"));
            let (times, tenth) = (ends(&rows), count / 10);
            let found = (count - 2 * tenth) as f64 / (times[count - tenth] - times[tenth]);
            assert!((0.93..1.03).contains(&(found / flow)), "{limited} {flow}: {found}");
        }
    }
}

#[test]
fn stages_wait_for_a_time_until_a_time_and_for_a_signal() {
    let rest = "seconds = 200
        [[population]]\nname = 'for'\npositions = [[1, 1]]\nspeed = 1\nstages = [{ to = [11, 1], wait = 7 }, { wait = 3 }]\nexits = [[21, 1]]
        [[population]]\nname = 'until'\npositions = [[1, 4]]\nspeed = 1\nstages = [{ to = [11, 4], until = 40 }]\nexits = [[21, 4]]
        [[population]]\nname = 'signal'\npositions = [[1, 7], [1, 9]]\ndelay = [0, 55]\nspeed = 1\nstages = [{ to = [11, 8], signal = 'go' }]\nexits = [[21, 8]]
        [[population]]\nname = 'party'\ncount = 4\narea = [1, 14, 4, 17]\nspeed = 1\ngroup = {}\nstages = [{ to = [11, 16], until = 120 }]\nexits = [[21, 12, 22, 20]]
        [[signal]]\nname = 'go'\non = [50, 90]\noff = [60]";
    let (report, rows) = run(&[[0.0, 0.0, 22.0, 20.0]], rest);
    for (end, expected) in ends(&rows).into_iter().zip([30.0, 50.0, 60.0, 100.0, 130.0, 130.0, 130.0, 130.0]) {
        assert!((end - expected).abs() < if expected < 110.0 { 0.7 } else { 3.0 }, "{rows:?}");
    }
    assert!(report.arrivals == 8 && rows[..4].iter().all(|row| row.queuing == 0.0), "{rows:?}");
}

#[test]
fn people_fill_a_waiting_area_from_end_to_end() {
    let rest = "seconds = 100\n[[population]]\ncount = 200\narea = [0, 0, 12, 10]\nstages = [{ to = [20, 0, 30, 10], until = 500 }]";
    let mut simulation = Simulation::new(&parsed(&[[0.0, 0.0, 30.0, 10.0]], rest)).unwrap();
    simulation.run().unwrap();
    let count_from = |x: f64| simulation.agents().filter(|(_, agent)| agent.position.x > x).count();
    assert!(count_from(19.5) == 200 && (85..=115).contains(&count_from(25.0)), "{}", count_from(25.0));
}

#[test]
fn counters_of_one_name_share_their_people() {
    let rest = "seconds = 400\n[[population]]\ncount = 30\narea = [0, 8, 20, 12]\nstages = [{ counter = 'bar' }]\nexits = [[19, 0, 20, 12]]
        [[counter]]\nname = 'bar'\nat = [4, 0.4]\nservice = 10\n[[counter]]\nname = 'bar'\nat = [7, 0.4]\nservice = 10";
    let (report, _) = run(&[[0.0, 0.0, 20.0, 12.0]], rest);
    assert!(report.queues.iter().all(|queue| (14..=16).contains(&queue.served)), "{:?}", report.queues);
    assert!((160.0..200.0).contains(&report.evacuation_time.unwrap()), "{report:?}");
}

#[test]
fn exits_are_taken_by_share_and_by_their_hours() {
    let people = "seconds = 200\n[[population]]\ncount = 50\narea = [2, 0, 12, 10]\nexits = ['west', 'east']\n";
    let exits = "[[exit]]\nname = 'east'\narea = [39, 0, 40, 10]\n[[exit]]\nname = 'west'\narea = [0, 0, 1, 10]\n";
    for (choice, hours, expected) in [
        ("", "", [50, 0]),
        ("shares = [30, 70]", "", [15, 35]),
        ("familiarity = [0, 1]", "", [0, 50]),
        ("shares = [1, 0]", "open = false", [0, 50]),
        ("", "open = false\nopens = [2]", [50, 0]),
    ] {
        let (report, _) = run(&[[0.0, 0.0, 40.0, 10.0]], &format!("{people}{choice}\n{exits}{hours}"));
        assert_eq!([0, 1].map(|exit| report.exits[exit].finished), expected, "{choice} {hours}");
    }
    let only = "seconds = 200\n[[population]]\ncount = 50\narea = [20, 0, 30, 10]\nexits = ['west']\n";
    let (_, rows) = run(&[[0.0, 0.0, 40.0, 10.0]], &format!("{only}{exits}open = false\nopens = [60]"));
    assert!(ends(&rows).iter().all(|end| (60.0..70.0).contains(end)), "{:?}", ends(&rows));
}

#[test]
fn people_walk_up_to_a_door_that_will_open_and_only_to_such_a_one() {
    let rest = "seconds = 150\n[[population]]\ncount = 30\narea = [0, 0, 6, 10]\nwaypoints = [[10, 5]]\nexits = [[39, 0, 40, 10]]
        [[door]]\nname = 'first'\nline = [[20, 4], [20, 6]]\nopen = false\nopens = [50]
        [[door]]\nname = 'second'\nline = [[30, 4], [30, 6]]\nopen = false\nopens = [100]";
    let scenario = parsed(&[[0.0, 0.0, 19.0, 10.0], [19.0, 4.0, 31.0, 6.0], [31.0, 0.0, 40.0, 10.0]], rest);
    let mut spans = Vec::new();
    let (report, rows) = watch(&scenario, |simulation| {
        let along = || simulation.agents().map(|(_, agent)| agent.position.x);
        if [490, 990].contains(&simulation.steps()) {
            spans.push([along().fold(f64::MAX, f64::min), along().fold(0.0, f64::max)]);
        }
    });
    assert!(spans[0][0] > 15.0 && spans[0][1] < 20.0 && spans[1][0] > 24.0 && spans[1][1] < 30.0, "{spans:?}");
    assert!((report.remaining, report.no_route) == (0, 0) && rows.iter().all(|row| row.distance < 50.0), "{rows:?}");
    let (never, _) = watch(&scenario.with("door.second.opens", "[]").unwrap(), |_| {});
    assert!(never.remaining == 30 && never.no_route >= 30);
}

#[test]
fn a_lift_serves_every_floor_and_an_escalator_keeps_its_flow() {
    let level =
        format!("level = '{}/../data/verification/two-floors.geojson'\nseconds = 600\n", env!("CARGO_MANIFEST_DIR"));
    let people = |count: u32, [from, to]: [f64; 2]| {
        format!(
            "[[population]]\ncount = {count}\narea = {{ at = [1, 0, 7, 8], z = {from} }}\nexits = [{{ at = [0, 0, 0.5, 8], z = {to} }}]\n"
        )
    };
    let lift = "[[lift]]\nname = 'l'\nstops = [[11.5, 4, 0], [11.5, 4, 3.5]]\ncapacity = 8\ntravel = 10";
    let text =
        [&level, &people(40, [0.0, 3.5]), &people(20, [3.5, 0.0]), lift].map(|part: &str| part.to_owned()).concat();
    let (report, _) = watch(&Scenario::parse(&text).unwrap(), |_| {});
    // Five trips up, and four down between them.
    assert!(report.queues[0].served == 60 && (90.0..230.0).contains(&report.evacuation_time.unwrap()), "{report:?}");

    let escalator = "[[escalator]]\nname = 'e'\nline = [[9, 4, 0], [11, 4, 3.5]]\nspeed = 0.5\nflow = 1";
    let (report, rows) = watch(&Scenario::parse(&(level + &people(60, [0.0, 3.5]) + escalator)).unwrap(), |_| {});
    let times = ends(&rows);
    assert!(report.remaining == 0 && (46.0..54.0).contains(&(times[55] - times[5])), "{times:?}");
}

/// Two floors with stairs between them, and people who go up.
fn beside_stairs(count: u32, rest: &str) -> Scenario {
    let level = format!("{}/../data/verification/three-stairs.geojson", env!("CARGO_MANIFEST_DIR"));
    let people = "area = { at = [0, 0, 8, 10], z = 0 }\nexits = [{ at = [22, 0, 23, 10], z = 5 }]";
    Scenario::parse(&format!("level = '{level}'\nseconds = 900\n[[population]]\ncount = {count}\n{people}\n{rest}"))
        .unwrap()
}

#[test]
fn people_leave_the_queue_for_a_ride_when_another_way_is_quicker() {
    let lift = |name: &str, y: f64| {
        format!(
            "[[lift]]\nname = '{name}'\nstops = [[9.5, {y}, 0], [20, {y}, 5]]\ncapacity = 4\ntravel = 1\ndwell = 0.5\n"
        )
    };
    let finish = |scenario: &Scenario| {
        let (report, _) = watch(scenario, |_| {});
        assert_eq!((report.remaining, report.no_route), (0, 0));
        (report.evacuation_time.unwrap(), Vec::from_iter(report.queues.iter().map(|queue| queue.served)))
    };
    let (by_stairs, _) = finish(&beside_stairs(80, ""));
    assert_eq!(finish(&beside_stairs(3, &lift("a", 3.0))).1, [3]);

    let one_lift = beside_stairs(80, &lift("a", 3.0));
    let (time, served) = finish(&one_lift);
    assert!(time < by_stairs && (8..50).contains(&served[0]), "{time} {by_stairs} {served:?}");
    let (without_choice, served) = finish(&one_lift.with("rerouting", "false").unwrap());
    assert!(without_choice > 1.5 * time && served == [80], "{without_choice} {served:?}");

    let (_, served) = finish(&beside_stairs(80, &[lift("a", 0.6), lift("b", 2.2), lift("c", 3.8)].concat()));
    assert!(served.iter().all(|&count| count >= 8), "{served:?}");

    let escalator = "[[escalator]]\nname = 'e'\nline = [[9, 3, 0], [20, 3, 5]]\nspeed = 2\nflow = 0.3";
    let (time, _) = finish(&beside_stairs(80, escalator));
    assert!(time < by_stairs, "{time} {by_stairs}");
}

#[test]
fn a_lift_is_taken_from_the_right_end_when_one_room_holds_both() {
    // Two open floors and a stair that turns back: the medial axis has no fork, and so no gate, between them.
    let layer = |name: &str, [x0, y0, x1, y1]: [f64; 4], [z0, z1]: [f64; 2]| {
        let ring = [[x0, y0, z0], [x1, y0, z1], [x1, y1, z1], [x0, y1, z0], [x0, y0, z0]];
        serde_json::json!({"type": "Feature", "properties": {"floor": name}, "geometry": {"type": "Polygon", "coordinates": [ring]}})
    };
    let features = [
        layer("below", [0.0, 0.0, 24.0, 14.0], [0.0; 2]),
        layer("up", [24.0, 5.0, 27.0, 6.6], [0.0, 1.6]),
        layer("landing", [27.0, 5.0, 29.0, 8.4], [1.6; 2]),
        layer("back", [24.0, 6.8, 27.0, 8.4], [3.2, 1.6]),
        layer("above", [0.0, 0.0, 24.0, 14.0], [3.2; 2]),
    ];
    let level = serde_json::json!({"type": "FeatureCollection", "features": features}).to_string();
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tower.geojson");
    std::fs::write(&path, level).unwrap();
    let scenario = |text: &str| Scenario::parse(&format!("level = '{}'\n{text}", path.display())).unwrap();
    for ([from, to], upper_x) in [[0.0, 3.2], [3.2, 0.0]].into_iter().flat_map(|ends| [4, 5, 6].map(|x| (ends, x))) {
        let text = format!(
            "seconds = 60\n[[population]]\npositions = [[2, 2, {from}]]\nspeed = 1.3\nexits = [{{ at = [8, 0, 9, 4], z = {to} }}]
            [[lift]]\nname = 'l'\nstops = [[5, 2, 0], [{upper_x}, 2, 3.2]]\ncapacity = 4\ntravel = 2"
        );
        let (report, _) = watch(&scenario(&text), |_| {});
        assert!(report.queues[0].served == 1 && report.evacuation_time.unwrap() < 15.0, "{text}");
    }

    // The queue for the nearest of three reaches past the others, which are nearer to those at its back.
    let lift =
        |y: u32| format!("[[lift]]\nname = '{y}'\nstops = [[12, {y}, 0], [12, {y}, 3.2]]\ncapacity = 4\ntravel = 5\n");
    let people = "seconds = 400\n[[population]]\ncount = 150\narea = { at = [1, 1, 11, 13], z = 3.2 }\nexits = [[10, 0, 13, 1]]\n";
    let (report, _) = watch(&scenario(&(people.to_owned() + &[2, 5, 8].map(lift).concat())), |_| {});
    assert!(
        report.remaining == 0 && report.queues.iter().all(|queue| (4..40).contains(&queue.served)),
        "{:?}",
        report.queues
    );
}

#[test]
fn a_study_resumes_from_any_step_to_the_same_bytes() {
    for (path, steps) in [("../data/studies/venue.toml", [700, 1900]), ("maps/journeys.toml", [120, 400])] {
        let scenario =
            Scenario::load(format!("{}/{path}", env!("CARGO_MANIFEST_DIR"))).unwrap().with("seconds", "230").unwrap();
        let (mut snapshots, mut last) = (Vec::new(), Vec::new());
        watch(&scenario, |simulation| {
            snapshots.extend(steps.contains(&simulation.steps()).then(|| simulation.snapshot()));
            last = if simulation.is_over() { simulation.snapshot() } else { Vec::new() };
        });
        assert_eq!(snapshots.len(), 2);
        for snapshot in snapshots {
            let mut resumed = Simulation::new(&scenario).unwrap();
            resumed.restore(&snapshot).unwrap();
            resumed.run().unwrap();
            assert!(resumed.snapshot() == last, "{path}");
        }
    }
}

#[test]
fn a_bad_stage_or_facility_gets_its_line_and_its_cause() {
    let start = "wkt = 'POLYGON ((0 0, 9 0, 9 9, 0 9)) POLYGON ((20 0, 29 0, 29 9, 20 9))'\nseconds = 9\n[[population]]\ncount = 1\narea = [0, 0, 5, 5]\n";
    for (rest, cause) in [
        ("stages = [{ to = [2, 2], wait = 1, until = 2 }]", "line 6: `wait` and `until` exclude"),
        ("stages = [{}]", "line 6: a stage needs"),
        ("stages = [{ signal = 'og' }]\n[[signal]]\nname = 'go'", "line 6: there is no [[signal]] `og`"),
        ("stages = [{ counter = 'bar' }]", "line 6: there is no counter `bar`"),
        ("stages = [{ wait = -1 }]", "line 6: `wait` must stay"),
        ("stages = [{ to = [2, 2] },\n{ to = [22, 2] }]", "line 7: no way leads from 2.00, 2.00 to 22.00, 2.00"),
        ("goal = [50, 2]", "line 6: 50.00, 2.00 is outside the level"),
        ("exits = [[8, 8]]\nshares = [1, 2]", "line 7: `shares` needs one number for each"),
        ("[[gate]]\nname = 'g'\nline = [[12, 0], [12, 9]]\nservice = 1", "line 8: the line crosses no walkable"),
        ("[[exit]]\nname = 'e'\narea = [1, 1]\nflow = 0", "line 9: `flow` must be from"),
        ("[[lift]]\nname = 'l'\ncapacity = 1\ntravel = 1", "line 7: `l`: without `stops`"),
        ("[[escalator]]\nname = 'e'\nline = [[1, 1], [15, 1]]\nspeed = 1", "15.00, 1.00 is not on walkable"),
    ] {
        let error = Scenario::parse(&format!("{start}{rest}")).err().map(|error| error.to_string());
        assert!(error.as_ref().is_some_and(|error| error.contains(cause)), "{rest}: {error:?}");
    }
}
