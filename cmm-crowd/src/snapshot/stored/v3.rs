//! Version 3 is version 2, and then what the host could not yet set in that.

use serde::{Deserialize, Serialize};

use super::v2;
use super::values::Vector;

/// It is among the parameters if the option is set.
pub const ALONG_SLOPE: &str = "along_slope";

#[derive(Serialize, Deserialize)]
pub struct Snapshot {
    pub base: v2::Snapshot,
    pub additions: Additions,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Additions {
    /// Of the default model, by name.
    pub parameters: Vec<(String, f64)>,
    /// In the order of the record's agents.
    pub urgencies: Vec<f32>,
    pub stopping_distances: Vec<f32>,
    pub have_arrived: Vec<bool>,
    /// By slot: the first point that each agent on a path of the host's has not passed.
    pub path_starts: Vec<(u32, u32)>,
    pub controls: Vec<Control>,
    /// By the links' tags.
    pub link_capacities: Vec<(String, u32)>,
}

#[derive(Serialize, Deserialize)]
pub struct Control {
    pub slot: u32,
    pub is_held: bool,
    pub is_paused: bool,
    pub is_manual: bool,
    /// In m/s: what is left of its impulses.
    pub knock: Vector,
    pub layers: u32,
    pub mask: u32,
    pub facing: Vector,
    pub turn_rate: f32,
    pub wanted_facing: Option<Vector>,
}
