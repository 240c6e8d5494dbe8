//! The free space round a route.

use cmm_map::internal::Cell;
use cmm_map::{AxisPoint, CorridorMap, Location};
use glam::DVec2;

use crate::paths::{self, Path, PathStep};
use crate::route::Route;
use crate::variation::Variation;

/// The free space along a route: the union of the largest free discs round its backbone. Every
/// path through it keeps the radius clear of the walls, to within a thousandth of a unit.
#[derive(Clone, Debug)]
pub struct Corridor {
    pub(crate) map: CorridorMap,
    pub(crate) route: Route,
    pub(crate) start: Location,
    pub(crate) goal: Location,
    pub(crate) radius: f64,
}

/// The part of one cell that a route travels.
#[derive(Clone, Copy)]
pub(crate) struct Leg<'a> {
    pub cell: Cell<'a>,
    pub from: f64,
    pub to: f64,
}

impl Corridor {
    /// The radius that the corridor was planned for.
    pub fn radius(&self) -> f64 {
        self.radius
    }

    /// The axis from the start's image on it to the goal's. Each point has its clearance and the
    /// corridor's border on the left and on the right.
    pub fn backbone(&self) -> Vec<AxisPoint> {
        let sag = self.sag();
        let tolerance = |clearance: f64| ((clearance - self.radius) / 4.0).min(clearance / 100.0).max(sag);
        let mut samples = Vec::new();
        for leg in self.legs() {
            // At a fork the border leaps across the mouth of the other branch.
            let entry = leg.cell.sample(leg.from);
            if samples
                .last()
                .is_none_or(|last: &AxisPoint| last.left.distance(entry.left) + last.right.distance(entry.right) > sag)
            {
                samples.push(entry);
            }
            leg.cell.flatten(leg.from, leg.to, &tolerance, &mut samples);
        }
        samples
    }

    /// The path with the most clearance: from the start to the axis, along it, and off to the goal.
    pub fn backbone_path(&self) -> Path {
        let mut path = Path::starting_at(self.start.point());
        if self.start.point() != self.goal.point() {
            self.backbone().iter().for_each(|sample| path.push(sample.point));
        }
        path.ending_at(self.goal.point())
    }

    /// The shortest path through the corridor: straight lines, and arcs round the corners.
    pub fn shortest_path(&self) -> Path {
        paths::shortest(self)
    }

    /// A path without kinks, made by following an attraction point that runs along the backbone.
    pub fn smooth_path(&self, variation: &Variation) -> Path {
        self.smooth_path_with(variation, |_| DVec2::ZERO)
    }

    /// [`smooth_path`](Self::smooth_path), bent by the caller's own force. The pull of the
    /// attraction point has size 1. Only the part of a force that is across that pull acts, and it
    /// fades towards the corridor's edge, so no force can stop the path or push it out.
    pub fn smooth_path_with(&self, variation: &Variation, force: impl FnMut(&PathStep) -> DVec2) -> Path {
        paths::smooth(self, variation, force)
    }

    /// How far a chord may cut inside the curve that it stands for.
    pub(crate) fn sag(&self) -> f64 {
        (400.0 * self.map.tolerance()).min(4e-4)
    }

    pub(crate) fn legs(&self) -> Vec<Leg<'_>> {
        let mut legs: Vec<Leg> =
            self.route.halves().map(|half| Leg { cell: self.map.axis().cell(half), from: 0.0, to: 1.0 }).collect();
        let last = legs.len() - 1;
        (legs[0].from, legs[last].to) = (self.route.start_t, self.route.end_t);
        legs
    }
}
