//! A scenario as it is written. docs/scenarios.md describes each key.

use std::collections::BTreeMap;

use cmm_crowd::{Assignment, Combination, Model, Parameters, Selection};
use serde::Deserialize;
use serde_spanned::Spanned;

use super::values::Place;
use crate::distribution::Distribution;

pub type Given<T> = Option<Spanned<T>>;

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct File {
    pub version: Given<u32>,
    pub level: Given<String>,
    pub wkt: Given<String>,
    pub scale: Given<f64>,
    pub format: Given<String>,
    pub polygons: Option<Polygons>,
    pub layer: Option<Names>,
    #[serde(alias = "walkable-layer")]
    pub walkable_layer: Option<Names>,
    pub r#where: Given<Names>,
    pub preset: Option<Preset>,
    pub margin: Option<f64>,
    #[serde(default)]
    pub planar: bool,
    pub smooth: Option<f64>,
    pub threshold: Option<f64>,
    pub levels: Option<Names>,
    pub up: Option<Up>,
    pub slope: Option<f64>,
    pub step: Option<f64>,
    pub headroom: Option<f64>,
    #[serde(default)]
    pub navmesh: bool,
    pub gap: Option<f64>,
    #[serde(default, alias = "seed-point", alias = "seed_point")]
    pub seed_points: Vec<[f64; 3]>,

    pub title: Option<String>,
    pub lonlat: Given<bool>,
    pub clock: Given<String>,
    pub seconds: Spanned<f64>,
    pub dt: Given<f64>,
    #[serde(default)]
    pub seed: u64,
    #[serde(default)]
    pub model: Model,
    pub parameters: Given<Parameters>,
    pub neighbours: Given<Selection>,
    pub neighbour_range: Given<f64>,
    pub attraction: Given<f64>,
    pub variation: Given<f64>,
    pub rerouting: Option<bool>,
    #[serde(default)]
    pub along_slope: bool,
    #[serde(default)]
    pub quality: bool,
    #[serde(default)]
    pub places: BTreeMap<String, Spanned<Place>>,
    #[serde(default)]
    pub population: Vec<Spanned<Population>>,
    #[serde(default)]
    pub flight: Vec<Spanned<Flight>>,
    #[serde(default)]
    pub edit: Vec<Spanned<Edit>>,
    #[serde(default)]
    pub door: Vec<Door>,
    #[serde(default)]
    pub line: Vec<Line>,
    #[serde(default)]
    pub zone: Vec<Zone>,
    #[serde(default)]
    pub period: Vec<Period>,
    #[serde(default)]
    pub exit: Vec<Exit>,
    #[serde(default)]
    pub gate: Vec<Gate>,
    #[serde(default)]
    pub counter: Vec<Counter>,
    #[serde(default)]
    pub lift: Vec<Lift>,
    #[serde(default)]
    pub escalator: Vec<Escalator>,
    #[serde(default)]
    pub signal: Vec<Signal>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, expecting = "expected a text, or a list of them")]
pub enum Names {
    One(String),
    Several(Vec<String>),
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Polygons {
    Walkable,
    Obstacles,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Preset {
    Pedestrian,
}

#[derive(Clone, Copy, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Up {
    Y,
    Z,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Population {
    pub name: Option<String>,
    pub count: Given<u32>,
    pub density: Given<f64>,
    pub rate: Given<f64>,
    pub from: Given<f64>,
    pub until: Given<f64>,
    pub demand: Given<String>,
    pub present: Given<bool>,

    pub area: Given<Place>,
    pub positions: Given<Vec<Vec<f64>>>,
    pub circle: Given<[f64; 3]>,
    #[serde(default)]
    pub layout: Layout,

    pub radius: Given<Distribution>,
    pub speed: Given<Distribution>,
    pub acceleration: Given<Distribution>,
    pub lane: Given<Distribution>,
    pub variation: Given<Distribution>,
    pub priority: Given<Distribution>,
    pub boldness: Given<Distribution>,
    pub urgency: Given<Distribution>,
    pub delay: Given<Distribution>,
    pub group: Given<Group>,

    #[serde(default)]
    pub stages: Vec<Spanned<Stage>>,
    #[serde(default)]
    pub waypoints: Vec<Spanned<Place>>,
    #[serde(default)]
    pub repeat: bool,
    pub goal: Given<Place>,
    #[serde(default)]
    pub exits: Vec<Spanned<Place>>,
    pub shares: Given<Vec<f64>>,
    pub familiarity: Given<Vec<f64>>,
    pub behaviour: Given<Behaviour>,
    pub follow: Given<String>,
    pub velocity: Given<[f64; 2]>,

    #[serde(default)]
    pub costs: BTreeMap<String, Spanned<f64>>,
    pub influence: Given<Vec<[f64; 4]>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Group {
    #[serde(default)]
    pub kind: GroupKind,
    pub size: Given<u32>,
    pub width: Given<f64>,
    pub area: Given<f64>,
    pub matrix: Given<Vec<Vec<f64>>>,
    pub slots: Given<Vec<Slot>>,
    pub sites: Given<Vec<[f64; 2]>>,
    pub spacing: Given<f64>,
    pub assignment: Given<Assignment>,
    pub rigid: Given<bool>,
    pub roles: Given<Vec<u32>>,
    pub facing: Given<[f64; 2]>,
    pub boldness: Option<f64>,
    #[serde(default)]
    pub urges: Vec<Spanned<Urge>>,
    #[serde(default)]
    pub combine: Combination,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum GroupKind {
    #[default]
    Coherent,
    Social,
    Led,
    Flock,
    Friends,
    Line,
    Column,
    Wedge,
    Circle,
    #[serde(alias = "square")]
    Box,
    Slots,
    Attached,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Slot {
    pub at: [f64; 2],
    pub facing: Option<[f64; 2]>,
    #[serde(default)]
    pub role: u32,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Urge {
    pub kind: UrgeKind,
    pub radius: Given<f64>,
    pub weight: Given<f64>,
    pub from: Given<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum UrgeKind {
    Separation,
    Alignment,
    Cohesion,
    Flee,
    Influence,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Flight {
    pub count: u32,
    pub area: Given<Place>,
    pub radius: Option<f64>,
    pub speed: Option<f64>,
    pub ceiling: Option<f64>,
    pub obstacle_height: Option<f64>,
    pub influence: Given<Vec<[f64; 4]>>,
    #[serde(default)]
    pub urges: Vec<Spanned<Urge>>,
    #[serde(default)]
    pub combine: Combination,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Layout {
    #[default]
    Random,
    /// A hexagonal lattice, which can be denser than random places.
    Lattice,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Behaviour {
    Stand,
    Roam,
    Wander,
    /// To the opposite point of its circle.
    Cross,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Door {
    pub name: Spanned<String>,
    pub line: Given<[[f64; 2]; 2]>,
    pub open: Option<bool>,
    #[serde(default)]
    pub opens: Vec<Spanned<f64>>,
    #[serde(default)]
    pub closes: Vec<Spanned<f64>>,
    pub flow: Given<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Stage {
    pub to: Given<Place>,
    pub wait: Given<Distribution>,
    pub until: Given<f64>,
    pub signal: Given<String>,
    pub counter: Given<String>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Exit {
    pub name: Spanned<String>,
    pub area: Given<Place>,
    pub flow: Given<f64>,
    pub open: Option<bool>,
    #[serde(default)]
    pub opens: Vec<Spanned<f64>>,
    #[serde(default)]
    pub closes: Vec<Spanned<f64>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Signal {
    pub name: Spanned<String>,
    #[serde(default)]
    pub on: Vec<Spanned<f64>>,
    #[serde(default)]
    pub off: Vec<Spanned<f64>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Gate {
    pub name: Spanned<String>,
    pub line: Spanned<[[f64; 2]; 2]>,
    pub z: Option<f64>,
    pub service: Spanned<Distribution>,
    pub queue: Given<Vec<[f64; 2]>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Counter {
    pub name: Spanned<String>,
    pub at: Spanned<Place>,
    pub service: Spanned<Distribution>,
    pub queue: Given<Vec<[f64; 2]>>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lift {
    pub name: Spanned<String>,
    pub stops: Given<Vec<Vec<f64>>>,
    pub capacity: Spanned<u32>,
    pub travel: Spanned<f64>,
    pub dwell: Given<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Escalator {
    pub name: Spanned<String>,
    pub line: Given<[Vec<f64>; 2]>,
    pub speed: Spanned<f64>,
    pub walking: Given<Distribution>,
    pub flow: Given<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Period {
    pub name: Spanned<String>,
    pub from: Given<f64>,
    pub until: Given<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Line {
    pub name: Spanned<String>,
    pub line: Spanned<[[f64; 2]; 2]>,
    pub z: Option<f64>,
    pub direction: Given<[f64; 2]>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Zone {
    pub name: Spanned<String>,
    pub area: Spanned<Place>,
    pub from: Given<f64>,
    pub until: Given<f64>,
}

#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Edit {
    pub time: Given<f64>,
    pub name: Given<String>,
    pub obstacle: Given<Place>,
    pub ground: Given<Place>,
    pub r#move: Given<[f64; 2]>,
    #[serde(default)]
    pub remove: bool,
}
