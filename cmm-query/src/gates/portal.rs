//! The chords that a route passes.

use cmm_map::internal::{Axis, HalfId, Node};
use glam::DVec2;

/// The chord between the two nearest wall points at the start or the end of a half, as it is
/// passed along that half. Portals never cross, and cut the map into convex pieces.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Portal(u32);

impl Portal {
    #[inline]
    pub fn new(half: HalfId, is_end: bool) -> Self {
        Self(2 * half.0 + u32::from(is_end))
    }

    #[inline]
    pub fn half(self) -> HalfId {
        HalfId(self.0 / 2)
    }

    #[inline]
    pub fn is_end(self) -> bool {
        self.0 & 1 == 1
    }

    /// The same chord, passed the other way.
    #[inline]
    pub fn reversed(self) -> Self {
        Self::new(self.half().twin(), !self.is_end())
    }

    #[inline]
    pub fn node(self, axis: &Axis) -> &Node {
        axis.origin(if self.is_end() { self.half().twin() } else { self.half() })
    }

    /// The halves whose sites are on its left and on its right.
    #[inline]
    pub fn sides(self) -> [HalfId; 2] {
        [self.half().twin(), self.half()]
    }

    /// Its left and its right end.
    #[inline]
    pub fn feet(self, axis: &Axis) -> [DVec2; 2] {
        let [left, right] = self.sides().map(|half| axis.half(half));
        if self.is_end() { [left.foot, right.last_foot()] } else { [left.last_foot(), right.foot] }
    }

    /// Positive if a point is beyond its line, and negative if it is before it.
    #[inline]
    pub fn side_of(self, axis: &Axis, point: DVec2) -> f64 {
        let [left, right] = self.feet(axis);
        (right - left).perp_dot(point - left)
    }

    /// The start of its cell, if this is the end and a point that is yet to pass it lies beyond its line.
    /// A funnel from there must begin with that start, for the way turns round a corner first.
    #[inline]
    pub fn approach_from(self, axis: &Axis, point: DVec2) -> Option<Self> {
        let start = Self::new(self.half(), false);
        (self.is_end() && self.side_of(axis, point) > 0.0 && start.side_of(axis, point) < 0.0).then_some(start)
    }

    /// Whether the free disc at its node, grown by `slack`, holds a point, which may then be on either side of it.
    #[inline]
    pub fn disc_holds(self, axis: &Axis, point: DVec2, slack: f64) -> bool {
        let node = self.node(axis);
        let reach = node.clearance + slack;
        node.point.distance_squared(point) <= reach * reach.abs()
    }
}
