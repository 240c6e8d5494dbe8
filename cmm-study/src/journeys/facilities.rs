//! The exits, gates, counters, lifts and escalators of a place.

use std::ops::RangeInclusive;

use cmm_crowd::Position;
use cmm_levels::internal::quote;
use cmm_map::CorridorMap;
use glam::DVec2;

use crate::distribution::Distribution;
use crate::error::{StudyError, suggestion};
use crate::shape::Shape;

/// In persons a second.
pub const FLOWS: RangeInclusive<f64> = 0.001..=1000.0;
/// In seconds.
pub const DURATIONS: RangeInclusive<f64> = 0.0..=1e7;
/// In m/s.
pub const SPEEDS: RangeInclusive<f64> = 0.01..=100.0;

/// What [`Journeys`](crate::Journeys) pass through. Start from the default, which has nothing, and add to the lists.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Facilities {
    /// Journeys name those that they may end at.
    pub exits: Vec<Exit>,
    /// Whoever crosses one waits for its turn.
    pub gates: Vec<Gate>,
    /// Journeys name those that they stop at.
    pub counters: Vec<Counter>,
    /// The name of a door of the map, and the most persons a second that pass each of its lines.
    pub door_flows: Vec<(String, f64)>,
    /// Whoever's route takes one rides it.
    pub lifts: Vec<Lift>,
    /// Whoever's route takes one rides it.
    pub escalators: Vec<Escalator>,
}

/// Where people leave the crowd.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Exit {
    /// No other exit has it.
    pub name: String,
    /// They leave as they get there.
    pub place: Shape,
    /// The most persons a second. The default is no limit.
    pub flow: Option<f64>,
}

/// A line that one person crosses at a time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Gate {
    /// For the results.
    pub name: String,
    /// From wall to wall.
    pub line: [DVec2; 2],
    /// Of its floor.
    pub height: Option<f64>,
    /// The seconds that each person takes.
    pub service: Distribution,
    /// The line that the queue stands on, from its head to its tail. By default it runs straight back.
    pub queue: Vec<DVec2>,
}

/// A place at which one person is served at a time.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Counter {
    /// Of the counters with one name, people take the quickest.
    pub name: String,
    /// Where the one who is served stands.
    pub place: Position,
    /// The seconds that each person takes.
    pub service: Distribution,
    /// The line that the queue stands on, from its head to its tail. By default it runs away from the nearest wall.
    pub queue: Vec<DVec2>,
}

/// A car that serves the map's links with one tag. Their ends are its stops.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Lift {
    /// The tag.
    pub name: String,
    /// In persons.
    pub capacity: u32,
    /// The seconds from one stop to the next.
    pub travel: f64,
    /// The seconds that its doors take to close and to open, on each trip. The default is 0.
    pub dwell: f64,
}

/// A moving stair or walkway, on each of the map's links with one tag.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Escalator {
    /// The tag.
    pub name: String,
    /// In m/s, along the slope.
    pub speed: f64,
    /// The share of their own speed at which people walk on it. The default is 0.
    pub walking: Distribution,
    /// The most persons a second that step on. The default is 1.25.
    pub flow: f64,
}

impl Exit {
    /// An exit with no limit.
    pub fn new(name: impl Into<String>, place: impl Into<Shape>) -> Self {
        Self { name: name.into(), place: place.into(), flow: None }
    }
}

impl Gate {
    /// A gate on the lowest floor.
    pub fn new(name: impl Into<String>, line: [impl Into<DVec2>; 2], service: impl Into<Distribution>) -> Self {
        Self { name: name.into(), line: line.map(Into::into), height: None, service: service.into(), queue: Vec::new() }
    }
}

impl Counter {
    /// A counter with a straight queue.
    pub fn new(name: impl Into<String>, place: impl Into<Position>, service: impl Into<Distribution>) -> Self {
        Self { name: name.into(), place: place.into(), service: service.into(), queue: Vec::new() }
    }
}

impl Lift {
    /// A lift whose doors take no time.
    pub fn new(name: impl Into<String>, capacity: u32, travel: f64) -> Self {
        Self { name: name.into(), capacity, travel, dwell: 0.0 }
    }
}

impl Escalator {
    /// An escalator on which everyone stands.
    pub fn new(name: impl Into<String>, speed: f64) -> Self {
        Self { name: name.into(), speed, walking: 0.0.into(), flow: 1.25 }
    }
}

fn within(key: &str, value: f64, allowed: RangeInclusive<f64>) -> Result<(), String> {
    Distribution::from(value).check(key, allowed)
}

fn require(holds: bool, cause: &str) -> Result<(), String> {
    if holds { Ok(()) } else { Err(cause.into()) }
}

/// Fails unless the map has a link with the tag.
pub fn check_tag(map: &CorridorMap, tag: &str) -> Result<(), String> {
    let tags = || map.links().iter().map(|link| link.tag.as_str());
    require(tags().any(|own| own == tag), &format!("the map has no link with that tag; {}", suggestion(tag, tags())))
}

fn check_queue(queue: &[DVec2]) -> Result<(), String> {
    require(queue.iter().all(|point| point.is_finite()), "its queue needs finite points")
}

impl Facilities {
    pub(crate) fn check(&self, map: &CorridorMap) -> Result<(), StudyError> {
        let named = |kind: &str, name: &str, outcome: Result<(), String>| {
            outcome.map_err(|cause| StudyError::new(format!("the {kind} {}: {cause}", quote(name))))
        };
        for Exit { name, place, flow } in &self.exits {
            named("exit", name, require(place.is_sound(), "it needs a finite point, or an area with some size"))?;
            named("exit", name, within("flow", flow.unwrap_or(1.0), FLOWS))?;
        }
        for Gate { name, line, service, queue, .. } in &self.gates {
            named("gate", name, require(line[0].distance(line[1]).is_normal(), "it needs two different, finite ends"))?;
            named("gate", name, service.check("service", DURATIONS).and(check_queue(queue)))?;
        }
        for Counter { name, place, service, queue } in &self.counters {
            named("counter", name, require(map.locate(*place).is_some(), "it is not on walkable ground"))?;
            named("counter", name, service.check("service", DURATIONS).and(check_queue(queue)))?;
        }
        for (name, flow) in &self.door_flows {
            named("door", name, require(map.door(name).is_some(), "the map has none of that name"))?;
            named("door", name, within("flow", *flow, FLOWS))?;
        }
        for &Lift { ref name, capacity, travel, dwell } in &self.lifts {
            named("lift", name, check_tag(map, name).and(require(capacity > 0, "it needs a capacity of at least 1")))?;
            named("lift", name, within("travel", travel, DURATIONS).and(within("dwell", dwell, DURATIONS)))?;
        }
        for Escalator { name, speed, walking, flow } in &self.escalators {
            named("escalator", name, check_tag(map, name).and(walking.check("walking", 0.0..=1.0)))?;
            named("escalator", name, within("speed", *speed, SPEEDS).and(within("flow", *flow, FLOWS)))?;
        }
        Ok(())
    }
}
