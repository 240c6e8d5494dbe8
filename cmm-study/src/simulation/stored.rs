//! The stored form of a run, by version. These types never change once released:
//! the encoding has no names, so the order of fields is the format.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::journeys;
use crate::outcomes::Outcomes;

type Point = [f64; 2];
/// A slot, and its generation.
pub type AgentId = [u32; 2];

#[derive(Serialize, Deserialize)]
pub struct Version1 {
    pub dt: f64,
    pub run: Run,
    /// The crowd's own snapshot.
    pub crowd: Vec<u8>,
}

#[derive(Serialize, Deserialize)]
pub struct Version2 {
    /// A checksum of the level that the map was baked from, if that is known.
    pub level: Option<u32>,
    pub contents: Version1,
}

#[derive(Serialize, Deserialize)]
pub struct Version3 {
    pub base: Version2,
    /// By square, and then by layer.
    pub heat_by_layer: BTreeMap<u32, BTreeMap<u32, f32>>,
}

/// Its last three fields are live types. The stored file of this version guards them.
#[derive(Serialize, Deserialize)]
pub struct Version4 {
    pub base: Version3,
    /// These three go with the run's people, lines and samples.
    pub trips: Vec<Trip>,
    pub directions: Vec<[u64; 2]>,
    pub samples: Vec<MoreOfSample>,
    pub backlogs: Vec<BTreeMap<u32, u64>>,
    pub longest_queues: Vec<u64>,
    pub by_population: Vec<Outcomes>,
    pub by_exit: Vec<Outcomes>,
    pub journeys: journeys::state::State,
}

#[derive(Serialize, Deserialize)]
pub struct Trip {
    pub origin: Option<u32>,
    pub appeared: f64,
    pub start: Option<f64>,
    pub end: Option<f64>,
    pub sides_crossed: Vec<(u32, bool)>,
    pub position: Point,
    pub distance: f64,
    pub queuing: f32,
    pub was_riding: bool,
    pub has_ended: bool,
    pub is_starting: bool,
}

#[derive(Serialize, Deserialize)]
pub struct MoreOfSample {
    pub directions: Vec<[u64; 2]>,
    pub exits: Vec<u64>,
    pub queues: Vec<u64>,
}

#[derive(Serialize, Deserialize)]
pub struct Run {
    pub step: u64,
    /// The state of a PCG 64 MCG.
    pub random: u128,
    pub people: Vec<Person>,
    pub added: Vec<(u64, Option<AgentId>)>,
    pub forming: Vec<Vec<AgentId>>,
    pub waiting: Vec<(u64, AgentId)>,
    pub door_changes_made: u64,
    pub edits_made: u64,
    pub leavers: u64,
    pub last_exit: Option<f64>,
    pub arrivals: u64,
    pub last_arrival: Option<f64>,
    pub no_route: u64,
    pub lines: Vec<Line>,
    pub zones: Vec<Zone>,
    pub quality: Quality,
    pub heat: Heat,
    pub samples: Vec<Sample>,
    pub steps_per_sample: u64,
}

#[derive(Serialize, Deserialize)]
pub struct Person {
    pub number: u64,
    pub population: u64,
    pub position: Point,
    pub height: Option<f64>,
    pub lines_crossed: Vec<u32>,
    pub heading: Point,
    pub turn: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Line {
    pub count: u64,
    pub times: Option<[f64; 2]>,
}

#[derive(Serialize, Deserialize)]
pub struct Zone {
    pub now: [f64; 2],
    pub steps: u64,
    pub presences: u64,
    pub speeds: f64,
    pub peak: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Quality {
    pub contacts: u64,
    pub deep: u64,
    pub wall_depth: f64,
    pub reversals: u64,
    pub walked: f64,
    pub since_look: f64,
}

#[derive(Serialize, Deserialize)]
pub struct Heat {
    pub min: Point,
    pub side: f64,
    pub size: [u32; 2],
    pub sums: Vec<f32>,
    pub frames: u32,
}

#[derive(Serialize, Deserialize)]
pub struct Sample {
    pub time: f64,
    pub agents: u64,
    pub arrivals: u64,
    pub crossings: Vec<u64>,
    pub zones: Vec<[f64; 2]>,
}
