//! Where agents get full attention.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::api::error::{CrowdError, in_range};

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Focus {
    points: Vec<DVec2>,
    radius: f64,
    /// In seconds, from one move of the others to the next.
    pub period: f64,
}

impl Focus {
    pub fn new(points: Vec<DVec2>, radius: f64, period: f64) -> Result<Self, CrowdError> {
        for point in &points {
            in_range("distance of a point of focus", point.length(), 0.0..=f64::MAX)?;
        }
        let radius = in_range("radius of focus", radius, 0.0..=f64::INFINITY)?;
        Ok(Self { points, radius, period: in_range("period", period, 0.0..=0.5)? })
    }

    pub fn covers_any(&self, positions: &[DVec2]) -> bool {
        let covers =
            |point: &DVec2| positions.iter().any(|at| at.distance_squared(*point) <= self.radius * self.radius);
        self.points.iter().any(covers)
    }
}
