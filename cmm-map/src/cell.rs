//! The geometry of one cell: a line or parabola between two sites.

use glam::DVec2;

use crate::axis::{HalfCell, Node, fraction_along, unit_ratio};
use crate::map::AxisPoint;

/// A cell, travelled from `from` (t = 0) to `to` (t = 1). The clearance only rises or only falls
/// on the way, because the builder cuts each cell at its narrowest.
#[derive(Clone, Copy)]
pub struct Cell<'a> {
    pub from: &'a Node,
    pub to: &'a Node,
    /// Runs against the direction of travel.
    pub left: &'a HalfCell,
    pub right: &'a HalfCell,
}

impl<'a> Cell<'a> {
    #[inline]
    pub(crate) fn new(from: &'a Node, to: &'a Node, left: &'a HalfCell, right: &'a HalfCell) -> Self {
        Self { from, to, left, right }
    }

    /// The axis is `lerp(from, to, t) − bow·t·(1 − t)`. Zero except on a parabola.
    #[inline]
    pub fn bow(&self) -> DVec2 {
        let (corner, wall) = match (self.left.site.is_corner(), self.right.site.is_corner()) {
            (true, false) => (self.left, self.right),
            (false, true) => (self.right, self.left),
            _ => return DVec2::ZERO,
        };
        wall.spoke * (wall.foot.distance_squared(wall.last_foot()) / (2.0 * wall.distance(corner.foot)))
    }

    #[inline]
    pub fn point(&self, t: f64) -> DVec2 {
        self.from.point + (self.to.point - self.from.point) * t - self.bow() * (t * (1.0 - t))
    }

    /// The point at `t` and its clearance.
    #[inline]
    pub fn disc(&self, t: f64) -> Node {
        let point = self.point(t);
        Node { point, clearance: self.right.distance(point).max(0.0) }
    }

    /// The point at `t` with its clearance and its nearest wall on each side.
    pub fn sample(&self, t: f64) -> AxisPoint {
        let Node { point, clearance } = self.disc(t);
        let left = self.left.last_foot().lerp_monotonic(self.left.foot, t);
        let right = self.right.foot.lerp_monotonic(self.right.last_foot(), t);
        AxisPoint { point, clearance, left, right }
    }

    /// Appends samples after `t0` up to `t1`, so close that no chord strays further than
    /// `tolerance(clearance)` from the axis, or misses the clearance by more.
    pub fn flatten(&self, t0: f64, t1: f64, tolerance: &impl Fn(f64) -> f64, out: &mut Vec<AxisPoint>) {
        const FINEST: f64 = 1.0 / 4096.0;
        let middle = (t0 + t1) / 2.0;
        let (a, m, b) = (self.disc(t0), self.disc(middle), self.disc(t1));
        let stray = m.point.distance(a.point.midpoint(b.point));
        let miss = (a.clearance + b.clearance) / 2.0 - m.clearance;
        if t1 - t0 > FINEST && stray.max(miss) > tolerance(a.clearance.min(b.clearance)) {
            self.flatten(t0, middle, tolerance, out);
            self.flatten(middle, t1, tolerance, out);
        } else {
            out.push(self.sample(t1));
        }
    }

    /// The t at which the spoke through `point`, a point of the right half, meets the axis.
    pub fn retract(&self, point: DVec2) -> f64 {
        let (own, other) = (self.right, self.left);
        if !own.site.is_corner() {
            return fraction_along(own.foot, own.last_foot(), point);
        }
        let spoke = own.distance_and_normal(point).1;
        if other.site.is_corner() {
            let (a, b) = (self.from.point, self.to.point);
            return unit_ratio((a - own.foot).perp_dot(spoke), (a - b).perp_dot(spoke));
        }
        // 1 − cos θ, in the form that keeps its digits when θ is small.
        let closing = spoke.distance_squared(other.spoke) / 2.0;
        let on_axis = own.foot + spoke * (other.distance(own.foot) / closing);
        fraction_along(other.last_foot(), other.foot, on_axis)
    }

    /// The t at which the axis has a clearance, or the end that comes nearest to it.
    pub fn where_clearance_is(&self, clearance: f64) -> f64 {
        let (mut narrow, mut wide) = if self.from.clearance < self.to.clearance { (0.0, 1.0) } else { (1.0, 0.0) };
        for _ in 0..f64::MANTISSA_DIGITS {
            let middle = f64::midpoint(narrow, wide);
            *if self.disc(middle).clearance < clearance { &mut narrow } else { &mut wide } = middle;
        }
        wide
    }

    #[inline]
    pub fn narrowest(&self) -> f64 {
        self.from.clearance.min(self.to.clearance)
    }

    /// The node with more clearance. Every disc in the cell can move to it.
    pub fn wider_node(&self) -> u32 {
        if self.from.clearance >= self.to.clearance { self.right.origin } else { self.left.origin }
    }

    /// The length of the axis; a little short on a parabola.
    pub fn length(&self) -> f64 {
        let middle = self.point(0.5);
        self.from.point.distance(middle) + middle.distance(self.to.point)
    }

    /// Two convex counter-clockwise quadrilaterals that tile the cell, one on each side of the
    /// chord between its nodes.
    pub fn quads(&self) -> [[DVec2; 4]; 2] {
        let (a, b) = (self.from.point, self.to.point);
        [[self.right.foot, self.right.last_foot(), b, a], [self.left.foot, self.left.last_foot(), a, b]]
    }

    /// The signed area of each of the two [`quads`](Self::quads).
    pub fn areas(&self) -> [f64; 2] {
        self.quads().map(|[a, b, c, d]| (c - a).perp_dot(d - b) / 2.0)
    }

    pub fn area(&self) -> f64 {
        self.areas().iter().sum()
    }
}
