//! Tests of flows, queues and densities.

use anyhow::Result;

use crate::runs::{Runs, fall, listed, rise};
use crate::{Finding, Test};

pub const TESTS: [Test; 14] = [
    Test {
        name: "counterflow",
        numbers: ["6", "8", ""],
        expected: "100 people take ever longer against 0, 10, 50 and 100",
        deviation: "",
        run: counterflow,
    },
    Test {
        name: "queue at stairs",
        numbers: ["10", "11", ""],
        expected: "150 people queue at the door and at the stairs: 1.3 times the density between",
        deviation: "the room is 10 m square, and the stairs only go up",
        run: queue_at_stairs,
    },
    Test {
        name: "greatest flow",
        numbers: ["11", "4", ""],
        expected: "100 people pass a 1 m door at no more than 1.33 a second",
        deviation: "the door has that limit; the model alone lets more through",
        run: greatest_flow,
    },
    Test {
        name: "flow on stairs",
        numbers: ["12", "", "13"],
        expected: "it rises with the width, and down is faster than up",
        deviation: "three widths; the speeds are not compared with RiMEA's measured band",
        run: flow_on_stairs,
    },
    Test {
        name: "speed and density",
        numbers: ["13", "12", "4"],
        expected: "the speed falls from 0.5 to 6 persons/m²",
        deviation: "the corridor is 160 by 4 m, measured for 25 s; bodies have a radius of 0.18 m",
        run: speed_and_density,
    },
    Test {
        name: "parameter study",
        numbers: ["", "", "8"],
        expected: "the time falls with the speed, and rises with the delay and, from 300 people on, with their number",
        deviation: "the plan is our own, and not RiMEA's; up to 300 people, the longest walk sets the time",
        run: parameter_study,
    },
    Test {
        name: "four exits, then two",
        numbers: ["", "9", "9"],
        expected: "1,000 people take 1.7 to 2.3 times as long",
        deviation: "",
        run: four_exits,
    },
    Test {
        name: "place of the goal",
        numbers: ["", "", "12a"],
        expected: "of goals 0.2, 1, 4 and 9.8 m past a bottleneck, the nearest is quickest, and the last two are within 5%",
        deviation: "",
        run: place_of_the_goal,
    },
    Test {
        name: "length of a bottleneck",
        numbers: ["", "", "12b"],
        expected: "one of 5 m is slower than one of 0.2 m",
        deviation: "",
        run: length_of_a_bottleneck,
    },
    Test {
        name: "two bottlenecks",
        numbers: ["", "", "12c"],
        expected: "a queue forms at the first (over 1.5 persons/m²), and not at the second (under 1)",
        deviation: "the first is 5 m long, and the second 2 m",
        run: two_bottlenecks,
    },
    Test {
        name: "width of a bottleneck",
        numbers: ["", "", "12d"],
        expected: "the flow rises from 0.8 to 1 to 1.2 m",
        deviation: "",
        run: width_of_a_bottleneck,
    },
    Test {
        name: "crowd at a corner",
        numbers: ["", "", "15"],
        expected: "the corner's time lies between those of the two straights",
        deviation: "",
        run: crowd_at_a_corner,
    },
    Test {
        name: "single file",
        numbers: ["", "", "16"],
        expected: "for 5 to 45 people on a ring, the speed is within 0.25 m/s of the measured one",
        deviation: "the reference is Seyfried's line of 2005 (a headway of 0.36 m + 1.06 s × speed), and not RiMEA's band. The default model is fitted to wide crowds, and follows too closely in a file of about one person a metre",
        run: single_file,
    },
    Test {
        name: "single file, with a longer gap",
        numbers: ["", "", "16"],
        expected: "the same",
        deviation: "the scenario sets `time_gap = 1.06`, `leader_share = 0` and `standing_gap = 0`",
        run: single_file_with_a_longer_gap,
    },
];

fn counterflow(runs: &Runs) -> Result<Finding> {
    let times =
        runs.means("counterflow", "population.against.count", &["0", "10", "50", "100"], "population.first.last")?;
    Ok(Finding { measured: format!("{} s", listed(&times, 0)), holds: rise(&times) })
}

fn queue_at_stairs(runs: &Runs) -> Result<Finding> {
    let keys = ["before the door.density", "mid corridor.density", "before the stairs.density", "evacuation_time"];
    let [door, between, stairs, _] = runs.figures("queue-at-stairs", &[], keys)?.map(|values| values.mean());
    let measured = format!("{door:.1} and {stairs:.1} persons/m², with {between:.1} between");
    Ok(Finding { measured, holds: door.min(stairs) > 1.3 * between })
}

fn greatest_flow(runs: &Runs) -> Result<Finding> {
    let [limited] = runs.figures("greatest-flow", &[], ["flow.flow"])?;
    let [free] = runs.figures("greatest-flow", &[("door.0.flow", "1000")], ["flow.flow"])?;
    let measured = format!("{} a second; {} with no limit", limited.show(2), free.show(2));
    Ok(Finding { measured, holds: limited.are_within(1.2, 1.33) })
}

fn flow_on_stairs(runs: &Runs) -> Result<Finding> {
    let keys = ["1 m.flow", "1.5 m.flow", "2 m.flow", "widest.speed"];
    let [up, down] = [runs.figures("flow-up-stairs", &[], keys)?, runs.figures("flow-down-stairs", &[], keys)?];
    let [up, down] = [up, down].map(|figures| figures.map(|values| values.mean()));
    let holds = rise(&up[..3]) && rise(&down[..3]) && up.iter().zip(down).all(|(&up, down)| up < down);
    Ok(Finding { measured: format!("up {} a second; down {}", listed(&up[..3], 2), listed(&down[..3], 2)), holds })
}

fn speed_and_density(runs: &Runs) -> Result<Finding> {
    let densities = ["0.5", "1", "2", "3", "4", "5", "6"];
    let speeds = runs.means("speed-and-density", "population.0.density", &densities, "middle.speed")?;
    Ok(Finding { measured: format!("{} m/s at {}", listed(&speeds, 2), densities.join(", ")), holds: fall(&speeds) })
}

fn parameter_study(runs: &Runs) -> Result<Finding> {
    let times = |key, values| runs.means("three-storeys", key, values, "evacuation_time");
    let by_speed = times("population.*.speed", &["0.75", "1", "1.25"])?;
    let by_number = times("population.*.count", &["50", "100", "200", "400"])?;
    let by_delay = times("population.*.delay", &["0", "{ min = 0, max = 120 }", "{ min = 0, max = 240 }"])?;
    let [speed, number, delay] = [&by_speed, &by_number, &by_delay].map(|times| listed(times, 0));
    let measured = format!(
        "{speed} s at 0.75, 1, 1.25 m/s; {number} s for 150, 300, 600, 1,200; {delay} s with up to 0, 120, 240 s"
    );
    Ok(Finding { measured, holds: fall(&by_speed) && rise(&by_number[1..]) && rise(&by_delay) })
}

fn four_exits(runs: &Runs) -> Result<Finding> {
    let [four] = runs.figures("four-exits", &[], ["evacuation_time"])?;
    let [two] = runs.figures("four-exits", &[("door.north.open", "false")], ["evacuation_time"])?;
    let ratio = two.with(&four, |two, four| two / four);
    let measured = format!("{:.0} s and {:.0} s: {} times", four.mean(), two.mean(), ratio.show(2));
    Ok(Finding { measured, holds: ratio.are_within(1.7, 2.3) })
}

fn place_of_the_goal(runs: &Runs) -> Result<Finding> {
    let goals =
        [0.2, 1.0, 4.0, 9.8].map(|past: f64| format!("[[{}, 0, {}, 10]]", 10.2 + past - 0.2, 10.2 + past + 0.2));
    let times =
        runs.means("bottleneck", "population.0.exits", &goals.each_ref().map(String::as_str), "entrance.last")?;
    Ok(Finding {
        measured: format!("{} s", listed(&times, 1)),
        holds: times[1..].iter().all(|&time| time > times[0]) && (times[3] / times[2] - 1.0).abs() < 0.05,
    })
}

/// The mean of a figure for a bottleneck of some length and width.
fn through(runs: &Runs, [length, width]: [f64; 2], figure: &str) -> Result<f64> {
    let boxes = [
        [0.0, 0.0, 10.0, 10.0],
        [10.0, 5.0 - width / 2.0, 10.0 + length, 5.0 + width / 2.0],
        [10.0 + length, 0.0, 20.0 + length, 10.0],
    ];
    let level =
        boxes.map(|[x0, y0, x1, y1]| format!("POLYGON (({x0} {y0}, {x1} {y0}, {x1} {y1}, {x0} {y1}))")).join(" ");
    let exits = format!("[[{}, 0, {}, 10]]", 19.0 + length, 20.0 + length);
    Ok(runs.figures("bottleneck", &[("wkt", &level), ("population.0.exits", &exits)], [figure])?[0].mean())
}

fn length_of_a_bottleneck(runs: &Runs) -> Result<Finding> {
    let times = [through(runs, [0.2, 1.0], "entrance.last")?, through(runs, [5.0, 1.0], "entrance.last")?];
    Ok(Finding { measured: format!("{:.1} s against {:.1} s", times[1], times[0]), holds: rise(&times) })
}

fn two_bottlenecks(runs: &Runs) -> Result<Finding> {
    let [first, second, _] =
        runs.figures("two-bottlenecks", &[], ["first.density", "second.density", "evacuation_time"])?;
    let measured = format!("{} and {} persons/m²", first.show(1), second.show(1));
    Ok(Finding { measured, holds: first.min() > 1.5 && second.max() < 1.0 })
}

fn width_of_a_bottleneck(runs: &Runs) -> Result<Finding> {
    let flows: Vec<f64> =
        [0.8, 1.0, 1.2].map(|width| through(runs, [5.0, width], "entrance.flow")).into_iter().collect::<Result<_>>()?;
    Ok(Finding { measured: format!("{} a second", listed(&flows, 2)), holds: rise(&flows) })
}

fn crowd_at_a_corner(runs: &Runs) -> Result<Finding> {
    let [short, corner, long] = runs.figures("crowd-at-a-corner", &[], ["short.last", "corner.last", "long.last"])?;
    let measured = format!("{} s, between {} s and {} s", corner.show(0), short.show(0), long.show(0));
    let is_later = |one: &crate::runs::Values, other| one.with(other, |one, other| one - other).min() > 0.0;
    Ok(Finding { measured, holds: is_later(&corner, &short) && is_later(&long, &corner) })
}

/// In metres.
const RING: f64 = 26.85;

/// So many people, evenly round the ring. Each makes for the quarter ahead of it.
fn evenly_spaced(count: u32) -> String {
    const QUARTERS: [&str; 4] = ["east", "north", "west", "south"];
    let person = |turn: u32| {
        let (sin, cos) = libm::sincos(std::f64::consts::TAU * f64::from(turn) / f64::from(count));
        let position = [cos, sin].map(|part| part * RING / std::f64::consts::TAU);
        let waypoints = [1, 2, 3, 4].map(|ahead| QUARTERS[(4 * turn / count + ahead) as usize % 4]);
        format!("{{ positions = [{position:?}], speed = 1.2, waypoints = {waypoints:?}, repeat = true }}")
    };
    format!("[{}]", Vec::from_iter((0..count).map(person)).join(", "))
}

fn single_file(runs: &Runs) -> Result<Finding> {
    on_a_ring(runs, "{}")
}

fn single_file_with_a_longer_gap(runs: &Runs) -> Result<Finding> {
    on_a_ring(runs, "{ time_gap = 1.06, leader_share = 0, standing_gap = 0 }")
}

fn on_a_ring(runs: &Runs, parameters: &str) -> Result<Finding> {
    const COUNTS: [u32; 6] = [5, 10, 20, 30, 40, 45];
    let mut speeds = Vec::new();
    for count in COUNTS {
        let changes = [("population", &*evenly_spaced(count)), ("parameters", parameters)];
        speeds.push(runs.figures("single-file", &changes, ["ring.speed"])?[0].mean());
    }
    let references = COUNTS.map(|count| ((RING / f64::from(count) - 0.36) / 1.06).min(1.2));
    let holds = speeds.iter().zip(references).all(|(speed, reference)| (speed - reference).abs() <= 0.25);
    Ok(Finding { measured: format!("{} m/s, for {}", listed(&speeds, 2), listed(&references, 2)), holds })
}
