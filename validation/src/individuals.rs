//! Tests of how single people move.

use anyhow::{Context, Result};
use cmm_crowd::Status;
use cmm_study::Simulation;

use crate::runs::{Changes, Runs, Values};
use crate::{Finding, Test};

pub const TESTS: [Test; 9] = [
    Test {
        name: "start delay",
        numbers: ["1", "5", "5"],
        expected: "each of ten starts within 0.2 s of its time",
        deviation: "the delays are 10, 20 and so on to 100 s, and are not drawn",
        run: start_delay,
    },
    Test {
        name: "corridor",
        numbers: ["2", "1", "1"],
        expected: "40 m take 40 s at 1 m/s, within 1%, and 26 to 34 s at 1.33 m/s",
        deviation: "",
        run: corridor,
    },
    Test {
        name: "stairs, up and down",
        numbers: ["3", "2, 3", "2, 3"],
        expected: "10 m along the incline take 16.7 s up and 13.7 s down, within 2%",
        deviation: "the set speed is a share of the walker's own: 0.6 m/s up and 0.73 down",
        run: stairs,
    },
    Test {
        name: "corner",
        numbers: ["4", "6", "6"],
        expected: "twenty get round, and no body enters a wall by 1% of its radius",
        deviation: "",
        run: corner,
    },
    Test {
        name: "demographics",
        numbers: ["5", "7", "7"],
        expected: "the speeds of fifty follow their distribution, by the Kolmogorov–Smirnov test at 1%",
        deviation: "RiMEA's speeds are the preset's three age groups, and not its curve by age",
        run: demographics,
    },
    Test {
        name: "wheelchair",
        numbers: ["7", "", ""],
        expected: "24 people behind a wide, slow one are later",
        deviation: "the passage is level, and the wheelchair is a disc of 0.4 m at 0.4 m/s",
        run: wheelchair,
    },
    Test {
        name: "group",
        numbers: ["14", "", ""],
        expected: "four fast and one slow arrive within 10 s of each other",
        deviation: "there is no second group in the room",
        run: group,
    },
    Test {
        name: "lift",
        numbers: ["20", "", ""],
        expected: "a ride takes its 8.5 s, and no more than four ride at once",
        deviation: "riders have no place in the car",
        run: lift,
    },
    Test {
        name: "escalator",
        numbers: ["21", "", ""],
        expected: "7 m take 14 s standing at 0.5 m/s, and 4.7 s walking at 1 m/s on top",
        deviation: "riders have no place on it, and do not block each other",
        run: escalator,
    },
];

fn start_delay(runs: &Runs) -> Result<Finding> {
    let errors = Values(runs.each("start-delay", &[], |mut simulation| {
        let mut starts = [f64::INFINITY; 10];
        while !simulation.is_over() {
            simulation.step()?;
            for (number, _) in
                simulation.agents().filter(|(_, agent)| agent.goal.is_some() && agent.velocity.length() > 0.0)
            {
                starts[number as usize] = starts[number as usize].min(simulation.time());
            }
        }
        Ok(starts.iter().zip(1..).map(|(start, turn)| (start - 10.0 * f64::from(turn)).abs()).fold(0.0, f64::max))
    })?);
    Ok(Finding { measured: format!("at most {:.1} s off", errors.max()), holds: errors.max() < 0.2 })
}

fn time_between(runs: &Runs, name: &str, changes: Changes, lines: [&str; 2]) -> Result<Values> {
    let [one, other] = runs.figures(name, changes, lines)?;
    Ok(one.with(&other, |one, other| (one - other).abs()))
}

fn corridor(runs: &Runs) -> Result<Finding> {
    let time_at =
        |speed| time_between(runs, "corridor", &[("population.0.speed", speed)], ["start.first", "finish.first"]);
    let (slow, fast) = (time_at("1")?, time_at("1.33")?);
    let holds = slow.are_within(39.6, 40.4) && fast.are_within(26.0, 34.0);
    Ok(Finding { measured: format!("{} s and {} s", slow.show(1), fast.show(1)), holds })
}

fn stairs(runs: &Runs) -> Result<Finding> {
    let time_on = |name| time_between(runs, name, &[], ["foot.first", "head.first"]);
    let (up, down) = (time_on("stairs-up")?, time_on("stairs-down")?);
    let keeps = |times: &Values, pace: f64| times.are_within(9.8 / (1.33 * pace), 10.2 / (1.33 * pace));
    Ok(Finding {
        measured: format!("{} s and {} s", up.show(1), down.show(1)),
        holds: keeps(&up, 0.45) && keeps(&down, 0.55),
    })
}

fn corner(runs: &Runs) -> Result<Finding> {
    let [arrivals, depth] = runs.figures("corner", &[], ["arrivals", "wall_depth"])?;
    let measured = format!("{} arrive; at most {:.2}% of a radius", arrivals.show(0), 100.0 * depth.max());
    Ok(Finding { measured, holds: arrivals.min() == 20.0 && depth.max() < 0.01 })
}

fn demographics(runs: &Runs) -> Result<Finding> {
    // Each part is a share, and the least and the greatest speed.
    const IMO_MEN: &[[f64; 3]] = &[[1.0, 0.97, 1.62]];
    const RIMEA: &[[f64; 3]] = &[[0.145, 0.58, 1.61], [0.364, 1.41, 1.54], [0.491, 0.68, 1.41]];
    let (mut measured, mut holds) = (Vec::new(), true);
    for (name, speed, parts) in [("IMO", "{ min = 0.97, max = 1.62 }", IMO_MEN), ("RiMEA", "rimea", RIMEA)] {
        let all = runs.each("demographics", &[("population.0.speed", speed)], |mut simulation| {
            simulation.run()?;
            Ok(Vec::from_iter(simulation.agents().map(|(_, agent)| agent.velocity.length())))
        })?;
        let mut speeds = all.concat();
        speeds.sort_by(f64::total_cmp);
        let share_below = |speed: f64| -> f64 {
            parts.iter().map(|[share, least, most]| share * ((speed - least) / (most - least)).clamp(0.0, 1.0)).sum()
        };
        let count = speeds.len() as f64;
        let gaps =
            speeds.iter().zip(0..).map(|(&speed, rank)| (share_below(speed) - (f64::from(rank) + 0.5) / count).abs());
        let (distance, limit) = (gaps.fold(0.0, f64::max) + 0.5 / count, 1.63 / count.sqrt());
        holds &= distance < limit;
        measured.push(format!("{name}: D = {distance:.3}, limit {limit:.3}"));
    }
    Ok(Finding { measured: measured.join("; "), holds })
}

fn wheelchair(runs: &Runs) -> Result<Finding> {
    let walker = [("population.wheelchair.radius", "0.2"), ("population.wheelchair.speed", "1.25")];
    let [with] = runs.figures("wheelchair", &[], ["population.walkers.time_p50"])?;
    let [without] = runs.figures("wheelchair", &walker, ["population.walkers.time_p50"])?;
    let measured = format!("a median of {} s, against {} s", with.show(1), without.show(1));
    Ok(Finding { measured, holds: with.with(&without, |with, without| with - without).min() > 0.0 })
}

fn group(runs: &Runs) -> Result<Finding> {
    let spans = Values(runs.each("group", &[], |mut simulation| {
        let report = simulation.run()?;
        let end = report.populations[0].end.filter(|_| report.remaining == 0).context("some remain")?;
        Ok(end.max - end.min)
    })?);
    Ok(Finding { measured: format!("within {} s", spans.show(1)), holds: spans.max() <= 10.0 })
}

/// The shortest time from the last who stepped on a link to the first who stepped off, and the most on links at once.
fn watch_rides(mut simulation: Simulation) -> Result<[f64; 2]> {
    let (mut riders, mut boarded, mut shortest, mut most) = (0, 0.0, f64::INFINITY, 0);
    while !simulation.is_over() {
        simulation.step()?;
        let statuses = simulation.agents().filter_map(|(_, agent)| simulation.crowd().navigation(agent.id).ok());
        let now = statuses.filter(|now| matches!(now.status, Status::OnLink { .. })).count();
        if now > riders {
            boarded = simulation.time();
        } else if now < riders {
            shortest = shortest.min(simulation.time() - boarded);
        }
        (riders, most) = (now, most.max(now));
    }
    simulation.report().evacuation_time.context("some remain")?;
    Ok([shortest, most as f64])
}

fn rides(runs: &Runs, name: &str, changes: Changes) -> Result<[Values; 2]> {
    let all = runs.each(name, changes, watch_rides)?;
    Ok([0, 1].map(|part| Values(all.iter().map(|run| run[part]).collect())))
}

fn lift(runs: &Runs) -> Result<Finding> {
    let [time, riders] = rides(runs, "lift", &[])?;
    let holds = time.are_within(8.45, 8.65) && riders.are_within(4.0, 4.0);
    Ok(Finding { measured: format!("{} s; {} at once", time.show(1), riders.show(0)), holds })
}

fn escalator(runs: &Runs) -> Result<Finding> {
    let ([standing, _], [walking, _]) =
        (rides(runs, "escalator", &[])?, rides(runs, "escalator", &[("escalator.0.walking", "1")])?);
    let holds = standing.are_within(13.95, 14.15) && walking.are_within(4.6, 4.8);
    Ok(Finding { measured: format!("{} s and {} s", standing.show(1), walking.show(1)), holds })
}
