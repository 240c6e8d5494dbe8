//! Version 3 is version 2, and then what the host could not yet set in that.

use serde::{Deserialize, Serialize};

use super::v2;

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
}
