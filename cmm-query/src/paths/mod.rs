//! Paths through a corridor.

mod attraction;
mod funnel;
mod gates;
mod shortest;
mod smooth;

use glam::DVec2;

pub(crate) use shortest::shortest;
pub use smooth::PathStep;
pub(crate) use smooth::smooth;

/// A polyline from a start to a goal. It has at least those two points.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    points: Vec<DVec2>,
}

impl Path {
    /// The points, from the start to the goal.
    pub fn points(&self) -> &[DVec2] {
        &self.points
    }

    /// The length of the polyline.
    pub fn length(&self) -> f64 {
        self.points.windows(2).map(|pair| pair[0].distance(pair[1])).sum()
    }

    pub(crate) fn starting_at(start: DVec2) -> Self {
        Self { points: vec![start] }
    }

    pub(crate) fn push(&mut self, point: DVec2) {
        if self.points.last() != Some(&point) {
            self.points.push(point);
        }
    }

    pub(crate) fn ending_at(mut self, goal: DVec2) -> Self {
        self.push(goal);
        if self.points.len() == 1 {
            self.points.push(goal);
        }
        self
    }
}
