//! A crowd on a bare map, with no scenario.

use std::time::Duration;

use anyhow::{Result, ensure};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Event, Goal, Group};
use cmm_map::CorridorMap;

use crate::interrupt;
use crate::output::{progress, timed};

pub const DEFAULT_RADIUS: f64 = 0.25;
pub const DEFAULT_DT: f64 = 0.1;

/// What a run on a bare map measures.
pub struct Tally {
    pub steps: u64,
    pub step_ms: f64,
    pub arrivals: usize,
}

pub fn count_steps(seconds: f64, dt: f64) -> Result<u64> {
    const MOST_STEPS: f64 = 1e9;
    ensure!((1e-4..=60.0).contains(&dt), "--dt must be from 0.0001 to 60, not {dt}");
    ensure!(
        (0.0..=MOST_STEPS * dt).contains(&seconds),
        "--seconds must be at least 0 and at most a billion steps, not {seconds}"
    );
    Ok((seconds / dt).round() as u64)
}

/// Agents apart from each other, all over the map.
pub fn scattered_crowd(
    map: &CorridorMap,
    options: CrowdOptions,
    agents: usize,
    radius: f64,
    goal: &Goal,
) -> Result<Crowd> {
    let mut crowd = Crowd::new(map, options)?;
    for place in crowd.free_places(agents, radius)? {
        crowd.add(Agent::at(place).radius(radius).go_to(goal.clone()))?;
    }
    Ok(crowd)
}

/// Coherent groups that roam, all over the map.
pub fn grouped_crowd(map: &CorridorMap, options: CrowdOptions, agents: usize, radius: f64, size: u32) -> Result<Crowd> {
    let mut crowd = Crowd::new(map, options)?;
    for places in crowd.free_clusters(agents, size as usize, radius)?.chunks(size as usize) {
        let members: Vec<_> =
            places.iter().map(|&place| crowd.add(Agent::at(place).radius(radius))).collect::<Result<_, _>>()?;
        let [width, area] = Group::usual_limits(places.iter().map(|_| radius));
        crowd.add_group(Group::coherent(width, area).go_to(Goal::roam()), members)?;
    }
    Ok(crowd)
}

/// Calls `observe` with each frame, the start included. That is not part of the step's time.
pub fn simulate(
    crowd: &mut Crowd,
    steps: u64,
    dt: f64,
    mut observe: impl FnMut(&Crowd, u64) -> Result<()>,
) -> Result<Tally> {
    let (mut total, mut arrivals, mut taken) = (Duration::ZERO, 0, 0);
    observe(crowd, 0)?;
    for frame in progress("walking", steps).wrap_iter(1..=steps).take_while(|_| !interrupt::has_come()) {
        let (outcome, time) = timed(|| crowd.step(dt));
        outcome?;
        (total, taken) = (total + time, frame);
        arrivals += crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        observe(crowd, frame)?;
    }
    Ok(Tally { steps: taken, step_ms: (total.as_nanos() / u128::from(taken.max(1))) as f64 / 1e6, arrivals })
}
