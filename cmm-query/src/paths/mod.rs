//! Paths through a corridor.

mod attraction;
mod relief;
mod roomy;
mod smooth;
mod walk;

use cmm_map::Position;
use cmm_map::internal::Surface;
use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::ends::Outcome;
use crate::error::Endpoint;
pub(crate) use roomy::append_roomy;
pub use smooth::PathStep;
pub(crate) use smooth::append_smooth;
pub(crate) use walk::{Scratch, Walk};

/// A polyline from a start to a goal. One that a query returns has at least those two points.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Path {
    points: Vec<DVec2>,
    heights: Vec<f64>,
    links: Vec<LinkStep>,
    outcome: Outcome,
}

/// A step of a path that is not walked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinkStep {
    /// The link leads from this point of the path to the next.
    pub point: usize,
    /// Its place among the map's links.
    pub link: usize,
}

impl Path {
    /// The points, from the start to the goal.
    pub fn points(&self) -> &[DVec2] {
        &self.points
    }

    /// The height of each point, on a map with floors. It then has so many points that the straight lines between
    /// them keep within 2 cm of the ground, and one wherever it changes layer.
    pub fn heights(&self) -> &[f64] {
        &self.heights
    }

    /// The points, each with its height if it has one.
    pub fn positions(&self) -> impl Iterator<Item = Position> {
        self.points.iter().enumerate().map(|(index, &point)| Position::new(point, self.heights.get(index).copied()))
    }

    /// The off-map links that it takes, in order.
    pub fn links(&self) -> &[LinkStep] {
        &self.links
    }

    /// The length that is walked, as seen from above. Links have none.
    pub fn length(&self) -> f64 {
        self.walked_lines().map(|[a, b]| a.distance(b)).sum()
    }

    /// The length that is walked, up and down with the ground. A step counts with its height.
    pub fn length_along_slope(&self) -> f64 {
        let lines = self.positions().zip(self.positions().skip(1)).enumerate();
        let walked = lines.filter(|line| !self.links.iter().any(|step| step.point == line.0));
        walked.map(|(_, (from, to))| (*to - *from).extend(from.rise_to(to)).length()).sum()
    }

    /// What the search made of the route: its shortest path's length, weighed by the query's costs,
    /// and the cost of its links.
    pub fn cost(&self) -> f64 {
        self.outcome.cost
    }

    /// Whether it ends short of a goal that is cut off.
    pub fn is_partial(&self) -> bool {
        self.outcome.is_partial
    }

    /// How far the start or the goal was moved to get it out of a wall.
    pub fn moved(&self, end: Endpoint) -> f64 {
        self.outcome.moved[usize::from(end == Endpoint::Goal)]
    }

    /// The point after walking a distance along it, or the nearer end.
    pub fn point_at(&self, distance: f64) -> DVec2 {
        let mut left = distance.max(0.0);
        for [a, b] in self.walked_lines() {
            if left < a.distance(b) {
                return a.move_towards(b, left);
            }
            left -= a.distance(b);
        }
        self.points.last().copied().unwrap_or_default()
    }

    fn walked_lines(&self) -> impl Iterator<Item = [DVec2; 2]> {
        let lines =
            self.points.windows(2).enumerate().filter(|line| !self.links.iter().any(|step| step.point == line.0));
        lines.map(|(_, line)| [line[0], line[1]])
    }

    pub(crate) fn restart(&mut self, outcome: Outcome) {
        self.points.clear();
        self.heights.clear();
        self.links.clear();
        self.points.push(outcome.points[0]);
        self.outcome = outcome;
    }

    #[inline]
    pub(crate) fn push(&mut self, point: DVec2) {
        if self.points.last() != Some(&point) {
            self.points.push(point);
        }
    }

    pub(crate) fn take_link(&mut self, link: usize, to: DVec2) {
        self.links.push(LinkStep { point: self.points.len() - 1, link });
        self.points.push(to);
    }

    /// Gives heights to the points that have none yet, which are those of a walk.
    pub(crate) fn drape(&mut self, walk: Walk) {
        let Some(floors) = walk.basis.map.floors() else { return };
        let (line, step) = (self.points.split_off(self.heights.len()), walk.basis.map.grid().step());
        let ((mut from, mut layer), mut bend) = (walk.footing(0), 1);
        for (index, &point) in line.iter().enumerate() {
            // A line through a corner may pass a join on either side, so it is followed from just beside the corner.
            bend = if index + 1 == line.len() { walk.bends.len() - 1 } else { bend };
            let is_at_bend =
                index > 0 && walk.bends.get(bend).is_some_and(|bend| bend.pulley.centre.distance(point) < step);
            let footing = is_at_bend.then(|| walk.footing(bend));
            let (to, last) = (footing.map_or(point, |footing| footing.0), line[index.saturating_sub(1)]);
            let mut before = layer;
            layer = floors.follow(layer, from, to, |share, next| {
                let join = last.lerp(point, share);
                if join.distance(last).min(join.distance(point)) > step {
                    self.walk_to(floors.surface(before), join.extend(floors.ground(next, join).0));
                }
                // What is left of the line is no longer than a step of the grid.
                before = if join.distance(point) > step { next } else { before };
            });
            (from, layer, bend) = (to, footing.map_or(layer, |footing| footing.1), bend + usize::from(is_at_bend));
            let end = point.extend(floors.ground(layer, point).0);
            if index == 0 { self.push_raised(end) } else { self.walk_to(floors.surface(before), end) }
        }
    }

    fn push_raised(&mut self, point: DVec3) {
        self.points.push(point.truncate());
        self.heights.push(point.z);
    }

    /// Goes straight on to a point, by way of as many more as keep it on the ground.
    fn walk_to(&mut self, surface: &Surface, to: DVec3) {
        let from = self.points[self.points.len() - 1].extend(self.heights[self.heights.len() - 1]);
        if surface.heights() != [from.z, to.z] || from.z != to.z {
            let ground = SmallVec::<[DVec3; 32]>::from_iter(surface.profile([from, to].map(DVec3::truncate)));
            relief::simplify([from, to], &ground, &mut |point| self.push_raised(point));
        }
        self.push_raised(to);
    }

    /// Goes back to the start of a walk, which is the last of so many points.
    pub(crate) fn truncate(&mut self, count: usize) {
        self.points.truncate(count);
        self.heights.truncate(count - 1);
    }

    /// Ends it at the goal itself, where the search ended a hair off a wall.
    pub(crate) fn finish(&mut self, tolerance: f64) {
        let (goal, last) = (self.outcome.points[1], self.points.len() - 1);
        if last > 0 && self.points[last].distance(goal) <= 100.0 * tolerance {
            self.points[last] = goal;
        } else if last == 0 || !self.outcome.is_partial {
            self.points.push(if self.outcome.is_partial { self.points[0] } else { goal });
            self.heights.extend(self.heights.last().copied());
        }
    }
}
