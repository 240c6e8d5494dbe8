//! A triangle mesh of where the centre of a disc can be, for engines that want one.

use std::f64::consts::FRAC_PI_8;

use cmm_map::CorridorMap;
use cmm_map::internal::{Cell, HalfId};
use glam::DVec2;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

/// Triangles that cover where the centre of a disc can be.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavMesh {
    /// In the level's coordinates.
    pub vertices: Vec<DVec2>,
    /// Counter-clockwise, with the y axis up.
    pub triangles: Vec<[u32; 3]>,
}

/// The mesh for a radius. It rounds each corner from outside, within 2% of the radius.
pub fn nav_mesh(map: &CorridorMap, radius: f64) -> NavMesh {
    // A wall of zero width needs some, or the triangles on its two sides would be neighbours.
    let least = if map.outline().thin_walls.is_empty() { 0.0 } else { map.tolerance() * 10.0 };
    let mut triangulation = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut edges = Vec::new();
    for ring in contours(map, radius.max(least)) {
        let corners = ring.iter().map(|at| spade::mitigate_underflow(Point2::new(at.x, at.y)));
        let corners: Vec<_> = corners.filter_map(|at| triangulation.insert(at).ok()).collect();
        edges.extend(corners.iter().copied().zip(corners.iter().copied().cycle().skip(1)));
    }
    let mut pending = Vec::new();
    for (from, to) in edges {
        let pieces = triangulation.add_constraint_and_split(from, to, |point| point);
        pending.extend(pieces.first().copied());
    }

    // The room is on the left of each contour, and spreads until it meets another.
    let mut is_inside = vec![false; triangulation.num_all_faces()];
    let mut triangles = Vec::new();
    while let Some(edge) = pending.pop() {
        let Some(face) = triangulation.directed_edge(edge).face().as_inner() else { continue };
        if !std::mem::replace(&mut is_inside[face.index()], true) {
            triangles.push(face.vertices().map(|vertex| vertex.index() as u32));
            let open = face.adjacent_edges().into_iter().filter(|side| !side.is_constraint_edge());
            pending.extend(open.map(|side| side.rev().fix()));
        }
    }
    NavMesh {
        vertices: triangulation.vertices().map(|at| DVec2::new(at.position().x, at.position().y)).collect(),
        triangles,
    }
}

/// The lines at `radius` from the walls. Each follows the halves along its wall, and turns back on
/// the other side wherever the axis gets too narrow.
fn contours(map: &CorridorMap, radius: f64) -> Vec<Vec<DVec2>> {
    let axis = map.in_order().axis();
    let fits = |clearance: f64| radius == 0.0 || clearance > radius + map.tolerance();
    let mut done = vec![false; axis.halves.len()];
    let mut rings = Vec::new();
    for first in (0..axis.halves.len() as u32).map(HalfId).filter(|&id| fits(axis.origin(id).clearance)) {
        let (mut id, mut ring) = (first, Vec::new());
        while !std::mem::replace(&mut done[id.0 as usize], true) {
            let cell = axis.cell(id);
            let end = |clearance, t| if fits(clearance) { t } else { cell.where_clearance_is(radius) };
            trace(&cell, [end(cell.from.clearance, 0.0), end(cell.to.clearance, 1.0)], radius, &mut ring);
            id = if fits(cell.to.clearance) { cell.right.next } else { id.twin() };
        }
        let corners = without_straight_points(&ring, map.tolerance());
        rings.extend((corners.len() > 2).then_some(corners));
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

fn without_straight_points(ring: &[DVec2], tolerance: f64) -> Vec<DVec2> {
    let is_bend = |a: DVec2, b: DVec2, c: DVec2| (b - a).perp_dot(c - a).abs() > tolerance * a.distance(c);
    let mut kept: Vec<DVec2> = Vec::new();
    for &point in ring {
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
