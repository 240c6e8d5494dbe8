//! The border of where the centre of a disc can be.

use std::f64::consts::FRAC_PI_8;

use cmm_map::CorridorMap;
use cmm_map::internal::{Cell, HalfId};
use glam::DVec2;

/// The lines at `radius` from the walls. Each follows the halves along its wall, and turns back on
/// the other side wherever the axis gets too narrow. Each point comes with its layer. The map must be in order.
pub fn contours(map: &CorridorMap, radius: f64) -> Vec<Vec<(DVec2, u32)>> {
    let axis = map.axis();
    let fits = |clearance: f64| radius == 0.0 || clearance > radius + map.tolerance();
    let mut done = vec![false; axis.halves.len()];
    let mut rings = Vec::new();
    for first in (0..axis.halves.len() as u32).map(HalfId).filter(|&id| fits(axis.origin(id).clearance)) {
        let (mut id, mut ring, mut points) = (first, Vec::new(), Vec::new());
        while !std::mem::replace(&mut done[id.0 as usize], true) {
            let cell = axis.cell(id);
            let end = |clearance, t| if fits(clearance) { t } else { cell.where_clearance_is(radius) };
            trace(&cell, [end(cell.from.clearance, 0.0), end(cell.to.clearance, 1.0)], radius, &mut points);
            ring.extend(points.drain(..).map(|point| (point, map.layer_at(id, point))));
            id = if fits(cell.to.clearance) { cell.right.next } else { id.twin() };
        }
        rings.extend((!ring.is_empty()).then_some(ring));
    }
    rings
}

/// Appends the start of the contour in the cell's right half, and its corners.
fn trace(cell: &Cell, span: [f64; 2], radius: f64, ring: &mut Vec<DVec2>) {
    let [start, end] = span.map(|t| cell.sample(t));
    let [first, last] = [start, end].map(|at| cell.right.distance_and_normal(at.point).1);
    ring.push(start.right + first * radius);
    let sweep = libm::atan2(first.perp_dot(last).abs(), first.dot(last));
    let sides = if cell.right.site.is_corner() { (sweep / FRAC_PI_8).ceil() } else { 0.0 };
    for side in 0..sides as u32 {
        let (sin, cos) = libm::sincos(-sweep * (f64::from(side) + 0.5) / sides);
        let spoke = DVec2::new(cos, sin).rotate(first);
        // Staying short of the axis keeps two contours apart in a gap that only just fits.
        let room = cell.disc(cell.retract(start.right + spoke)).clearance;
        ring.push(start.right + spoke * (radius / libm::cos(sweep / sides / 2.0)).min(radius.midpoint(room)));
    }
}

pub fn without_straight_points(ring: &[(DVec2, u32)], tolerance: f64) -> Vec<DVec2> {
    let is_bend = |a: DVec2, b: DVec2, c: DVec2| (b - a).perp_dot(c - a).abs() > tolerance * a.distance(c);
    let mut kept: Vec<DVec2> = Vec::new();
    for &(point, _) in ring {
        if matches!(kept[..], [.., a, b] if !is_bend(a, b, point)) {
            kept.pop();
        }
        kept.push(point);
    }
    while matches!(kept[..], [c, .., a, b] if !is_bend(a, b, c)) {
        kept.pop();
    }
    if matches!(kept[..], [b, c, .., a] if !is_bend(a, b, c)) {
        kept.remove(0);
    }
    kept
}
