//! The few shapes that the generators build with.

use geo::{BooleanOps, MultiPolygon, Polygon};
use glam::DVec2;

pub fn polygon(ring: impl IntoIterator<Item = DVec2>) -> Polygon {
    Polygon::new(ring.into_iter().map(|at| at.to_array()).collect(), Vec::new())
}

pub fn direction(radians: f64) -> DVec2 {
    DVec2::new(libm::cos(radians), libm::sin(radians))
}

/// A rectangle along a line.
pub fn strip(from: DVec2, to: DVec2, width: f64) -> Polygon {
    let aside = (to - from).normalize().perp() * (width / 2.0);
    polygon([from - aside, to - aside, to + aside, from + aside])
}

pub fn regular(centre: DVec2, radius: f64, sides: u32) -> Polygon {
    polygon((0..sides).map(|k| centre + direction(std::f64::consts::TAU * f64::from(k) / f64::from(sides)) * radius))
}

/// What is left of `solid` once each of `cuts` is taken out.
pub fn carve(solid: Polygon, cuts: &[Polygon]) -> MultiPolygon {
    solid.difference(&geo::unary_union(cuts))
}

/// The part of a convex ring that lies behind the line through `point` with this normal.
pub fn clip(ring: &[DVec2], point: DVec2, normal: DVec2) -> Vec<DVec2> {
    let mut kept = Vec::new();
    for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let (depth_a, depth_b) = ((a - point).dot(normal), (b - point).dot(normal));
        if depth_a < 0.0 {
            kept.push(a);
        }
        if (depth_a < 0.0) != (depth_b < 0.0) {
            kept.push(a.lerp(b, depth_a / (depth_a - depth_b)));
        }
    }
    kept
}
