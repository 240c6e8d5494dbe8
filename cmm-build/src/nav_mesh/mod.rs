//! A triangle mesh of where the centre of a disc can be, for engines that want one.

mod contours;
mod floors;

use cmm_map::{CorridorMap, Position};
use glam::DVec2;
use spade::{ConstrainedDelaunayTriangulation, Point2, Triangulation};

use contours::{contours, without_straight_points};

/// Triangles that cover where the centre of a disc can be.
#[derive(Clone, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct NavMesh {
    /// In the level's coordinates.
    pub vertices: Vec<DVec2>,
    /// Of each vertex, on a map with floors.
    pub heights: Vec<f64>,
    /// Counter-clockwise, with the y axis up.
    pub triangles: Vec<[u32; 3]>,
}

impl NavMesh {
    /// A vertex, with its height if it has one.
    pub fn position(&self, vertex: u32) -> Position {
        Position::new(self.vertices[vertex as usize], self.heights.get(vertex as usize).copied())
    }
}

/// The mesh for a radius. It rounds each corner from outside, within 2% of the radius.
pub fn nav_mesh(map: &CorridorMap, radius: f64) -> NavMesh {
    let map = map.in_order();
    if let Some(floors) = map.floors() {
        return floors::mesh(map, floors, radius);
    }
    // A wall of zero width needs some, or the triangles on its two sides would be neighbours.
    let least = if map.outline().thin_walls.is_empty() { 0.0 } else { map.tolerance() * 10.0 };
    let mut triangulation = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut edges = Vec::new();
    let rings =
        contours(map, radius.max(least)).into_iter().map(|ring| without_straight_points(&ring, map.tolerance()));
    for ring in rings.filter(|ring| ring.len() > 2) {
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
        heights: Vec::new(),
        triangles,
    }
}
