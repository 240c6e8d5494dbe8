//! What a run measures, against figures that are worked out by hand or from its trajectories.

use std::collections::BTreeMap;

use cmm_map::DVec2;
use cmm_study::{DensityMap, Fruin, Scenario, Simulation, Street, StreetFlows, TrajectoryRow, sweep};

use crate::scenarios::{boxes, scenario, watch};

#[test]
fn each_persons_row_and_the_percentiles_agree_with_the_trajectories() {
    let mut tracks = BTreeMap::<u64, (DVec2, f64, f64)>::new();
    let (report, rows) =
        watch(&scenario("bottleneck", &[("population.0.delay", "{ min = 0, max = 9 }")]), |simulation| {
            for (number, agent) in simulation.agents() {
                let (position, walked, slow) = tracks.entry(number).or_insert((agent.position, 0.0, 0.0));
                *walked += std::mem::replace(position, agent.position).distance(agent.position);
                *slow += if agent.goal.is_some() && agent.velocity.length() < 0.3 { 0.1 } else { 0.0 };
            }
        });
    let sum = |part: fn(&(DVec2, f64, f64)) -> f64| tracks.values().map(part).sum::<f64>() / rows.len() as f64;
    let cohort = &report.exits[0];
    assert!((cohort.distance.unwrap().mean / sum(|track| track.1) - 1.0).abs() < 0.05, "{cohort:?}");
    assert!((cohort.queuing.unwrap().mean / sum(|track| track.2) - 1.0).abs() < 0.05, "{cohort:?}");
    let mut times = Vec::from_iter(rows.iter().map(|row| row.times[2] - row.times[1]));
    times.sort_by(f64::total_cmp);
    let (time, rank) = (cohort.time.unwrap(), |percent: usize| times[(times.len() * percent).div_ceil(100) - 1]);
    assert!([(time.p5, rank(5)), (time.p50, rank(50)), (time.p95, rank(95))].iter().all(|(a, b)| (a - b).abs() < 1e-6));
    assert_eq!((cohort.name.as_str(), cohort.end.map(|end| end.max)), ("exit 1", report.evacuation_time));
}

/// Ten go east along the street south of a block, and four west.
fn two_ways() -> Scenario {
    let level =
        boxes(&[[0.0, 0.0, 60.0, 6.0], [0.0, 30.0, 60.0, 36.0], [10.0, 0.0, 16.0, 36.0], [44.0, 0.0, 50.0, 36.0]]);
    let rest = "seconds = 99
        [[population]]\ncount = 10\narea = [2, 0, 8, 6]\nexits = [[59, 0, 60, 6]]
        [[population]]\ncount = 4\narea = [52, 0, 58, 6]\nexits = [[0, 0, 1, 6]]
        [[line]]\nname = 'both'\nline = [[30, 0], [30, 6]]
        [[line]]\nname = 'west'\nline = [[30, 0], [30, 6]]\ndirection = [-1, 0]";
    Scenario::parse(&(level + rest)).unwrap()
}

#[test]
fn lines_and_streets_count_by_direction() {
    let mut flows = StreetFlows::new(two_ways().map());
    let (report, _) = watch(&two_ways(), |simulation| {
        if simulation.steps() % 10 == 0 {
            flows.add(simulation.crowd(), simulation.time());
        }
    });
    let counts = Vec::from_iter(report.lines.iter().map(|line| [line.count, line.forward, line.backward]));
    assert_eq!(counts, [[14, 10, 4], [4, 4, 10]]);
    let passes = |street: &&Street| street.line.iter().any(|point| point.distance(DVec2::new(30.0, 3.0)) < 4.0);
    let street = flows.streets().find(passes).unwrap();
    let runs_east = street.line[0].x < street.line[street.line.len() - 1].x;
    assert!(
        street.counts == if runs_east { [10, 4] } else { [4, 10] } && (street.width - 6.0).abs() < 1e-3,
        "{street:?}"
    );
    assert!(flows.streets().all(|street| street.line.iter().any(|point| point.y < 6.0)));
}

#[test]
fn flights_of_stairs_over_each_other_have_counts_of_their_own() {
    let level = format!("level = '{}/../data/five-storeys.geojson'\nseconds = 300\n", env!("CARGO_MANIFEST_DIR"));
    let people = |z: f64| {
        format!("[[population]]\ncount = 10\narea = {{ at = [40, 0, 58, 16], z = {z} }}\nexits = [[46, -4, 50, -3]]\n")
    };
    let scenario = Scenario::parse(&(level + &[3.2, 6.4, 9.6, 12.8].map(people).concat())).unwrap();
    let mut flows = StreetFlows::new(scenario.map());
    watch(&scenario, |simulation| {
        if simulation.steps() % 10 == 0 {
            flows.add(simulation.crowd(), simulation.time());
        }
    });
    let mut flights = Vec::from_iter(flows.streets().filter(|street| street.width < 3.0));
    let top = |flight: &Street| flight.heights.iter().copied().fold(0.0, f64::max);
    flights.sort_by(|a, b| top(b).total_cmp(&top(a)));
    assert_eq!(flights.len(), 4);
    for (flight, expected) in flights.into_iter().zip([10, 20, 30, 40]) {
        // Between two looks, one may cut the corner of a landing.
        assert!(flight.counts.iter().sum::<u64>().abs_diff(expected) <= 1, "{flight:?}");
        assert!(((flight.heights[0] - flight.heights[flight.line.len() - 1]).abs() - 3.2).abs() < 0.01, "{flight:?}");
    }
}

#[test]
fn a_density_is_of_the_walkable_part_of_its_square() {
    let text =
        boxes(&[[0.0, 0.0, 8.0, 3.0]]) + "seconds = 1\n[[population]]\npositions = [[1, 1], [1.5, 0.5], [5, 2.5]]";
    let simulation = Simulation::new(&Scenario::parse(&text).unwrap()).unwrap();
    let mut map = DensityMap::new(simulation.crowd().map(), Some(2.0)).unwrap();
    (0..3).for_each(|_| map.add(simulation.crowd()));
    assert!(map.squares().map(|square| square.density).eq([0.5, 0.5]));
    let levels = [0.3, 0.32, 0.5, 1.0, 2.1, 2.2].map(|density| Fruin::Walkway.level(density));
    assert_eq!(
        (String::from_iter(levels), Fruin::Queue.level(2.2), Fruin::Stairs.level(0.5)),
        ("ABCDEF".into(), 'D', 'A')
    );
}

#[test]
fn flyers_have_rows_and_a_sweep_keeps_each_seed() {
    let simulation = Simulation::new(&scenario("group-flight", &[])).unwrap();
    let flyers = Vec::from_iter(simulation.trajectory_rows().filter(|row| row.id >= TrajectoryRow::FIRST_FLYER));
    assert!(flyers.len() == simulation.crowd().flights().flat_map(|flight| flight.1).count() && flyers[0].height > 0.0);

    let rows = sweep(&two_ways().with("seed", "5").unwrap(), &[], 3, || true).unwrap();
    for (run, seed) in rows[0].runs.iter().zip(5..8) {
        let alone = Simulation::new(&two_ways().with("seed", &seed.to_string()).unwrap()).unwrap().run().unwrap();
        assert_eq!((run.seed, Some(run.figures["evacuation_time"])), (seed, alone.evacuation_time));
    }
    assert_eq!(rows[0].runs.len(), 3);
}

#[test]
fn the_state_of_a_long_run_stops_growing() {
    let rest = "seconds = 12000\ndt = 0.25\n[[population]]\nrate = 0.4\narea = [0, 0, 2, 4]\nstages = [{ wait = 1 }]\nexits = [[19, 0, 20, 4]]
        [[gate]]\nname = 'g'\nline = [[10, 0], [10, 4]]\nservice = 2\n[[line]]\nname = 'l'\nline = [[15, 0], [15, 4]]";
    let mut sizes = Vec::new();
    let (report, _) = watch(&Scenario::parse(&(boxes(&[[0.0, 0.0, 20.0, 4.0]]) + rest)).unwrap(), |simulation| {
        sizes.extend((simulation.steps() % 4000 == 3990).then(|| simulation.snapshot().len()));
    });
    // Only the histograms of the times of leaving still fill, at a few bytes for each of their first four digits.
    assert!(report.arrivals > 4700 && sizes[11] < sizes[0] + 8 * 4800, "{sizes:?}");
}
