//! Arcs as polylines.

use std::f64::consts::TAU;

use glam::DVec2;

/// A chord then strays from its arc by at most 0.12% of the radius.
const CHORDS_PER_TURN: f64 = 64.0;

/// Points of the unit circle from the angle `start` through `sweep`, with both ends.
pub fn unit_arc(start: f64, sweep: f64) -> impl Iterator<Item = DVec2> {
    let chords = (sweep.abs() / TAU * CHORDS_PER_TURN - 1e-9).ceil().clamp(1.0, CHORDS_PER_TURN);
    (0..=chords as u32).map(move |index| direction(start + sweep * f64::from(index) / chords))
}

pub fn direction(angle: f64) -> DVec2 {
    let (sin, cos) = libm::sincos(angle);
    DVec2::new(cos, sin)
}

/// A rotation about the origin, followed by a move.
#[cfg(any(feature = "dxf", feature = "image", feature = "tiled"))]
pub fn pose(position: DVec2, angle: f64) -> glam::DAffine2 {
    let x_axis = direction(angle);
    glam::DAffine2::from_cols(x_axis, x_axis.perp(), position)
}

/// The centre of the circle through the origin and two points. It is not finite if the three are in line.
pub fn circle_centre(near: DVec2, far: DVec2) -> DVec2 {
    (near.perp() * far.length_squared() - far.perp() * near.length_squared()) / (2.0 * near.perp_dot(far))
}
