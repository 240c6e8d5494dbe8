//! Slow, plain geometry that shares no code with the product.

use std::collections::HashSet;

use cmm_map::{CorridorMap, DVec2};
use geo::{BooleanOps, Buffer, Contains, LineString, MultiPolygon, Point, Polygon};
use spade::{ConstrainedDelaunayTriangulation, Point2, PositionInTriangulation, Triangulation};

use crate::scenes::Clutter;

pub fn distance_to_segment(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    let t = if a == b { 0.0 } else { ((point - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0) };
    (point - a).distance((b - a) * t)
}

/// The walls of a map, as a bare list.
pub struct Walls(Vec<[DVec2; 2]>);

impl Walls {
    pub fn of(map: &CorridorMap) -> Self {
        let outline = map.outline();
        let rings = outline.polygons.iter().flat_map(|polygon| [&polygon.exterior].into_iter().chain(&polygon.holes));
        let edges = rings.flat_map(|ring| (0..ring.len()).map(|k| [ring[k], ring[(k + 1) % ring.len()]]));
        Self(edges.chain(outline.thin_walls.iter().copied()).collect())
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        self.0.iter().map(|&wall| distance_to_segment(point, wall)).fold(f64::INFINITY, f64::min)
    }

    /// The least distance from a polyline to a wall. If it crosses one, minus how far.
    pub fn clearance_of(&self, points: &[DVec2]) -> f64 {
        let gap = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| {
            let straddles =
                |p: DVec2, q: DVec2, u: DVec2, v: DVec2| (q - p).perp_dot(u - p) * (q - p).perp_dot(v - p) < 0.0;
            let ends = [(a, [c, d]), (b, [c, d]), (c, [a, b]), (d, [a, b])]
                .map(|(end, other)| distance_to_segment(end, other));
            let nearest = ends.into_iter().fold(f64::INFINITY, f64::min);
            let (depth_a, depth_b) = ((d - c).normalize().perp_dot(a - c), (d - c).normalize().perp_dot(b - c));
            if straddles(a, b, c, d) && straddles(c, d, a, b) {
                -nearest.min(depth_a.abs()).min(depth_b.abs())
            } else {
                nearest
            }
        };
        points
            .windows(2)
            .flat_map(|pair| self.0.iter().map(move |&wall| gap([pair[0], pair[1]], wall)))
            .fold(f64::INFINITY, f64::min)
    }

    /// Whether a point can get from `a` to `b`, by flooding a triangulation of the walls.
    pub fn connect(&self, a: DVec2, b: DVec2) -> Option<bool> {
        let mut triangles = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
        for &[from, to] in &self.0 {
            triangles.add_constraint_edge(from.to_array().into(), to.to_array().into()).unwrap();
        }
        let [PositionInTriangulation::OnFace(first), PositionInTriangulation::OnFace(last)] =
            [a, b].map(|at| triangles.locate(at.to_array().into()))
        else {
            return None;
        };
        let (mut reached, mut pending) = (HashSet::from([first]), vec![first]);
        while let Some(face) = pending.pop() {
            let open = triangles.face(face).adjacent_edges().into_iter().filter(|edge| !edge.is_constraint_edge());
            pending.extend(
                open.filter_map(|edge| edge.rev().face().as_inner())
                    .map(|next| next.fix())
                    .filter(|&next| reached.insert(next)),
            );
        }
        Some(reached.contains(&last))
    }
}

/// Where the centre of a disc can be, by `geo`'s booleans and offsets on the raw level.
pub struct FreeSpace {
    origin: DVec2,
    pub area: MultiPolygon,
}

impl FreeSpace {
    pub fn of(level: &Clutter, radius: f64) -> Self {
        let origin = level.room[0];
        let line = |points: &Vec<DVec2>| -> LineString { points.iter().map(|&at| (at - origin).to_array()).collect() };
        let polygon = |ring| Polygon::new(line(ring), Vec::new());
        let room = MultiPolygon::from(polygon(&level.room));
        let mut area = level.obstacles.iter().fold(room, |area, obstacle| area.difference(&polygon(obstacle)));
        if radius > 0.0 {
            // Cutting each edge's own surroundings away is sturdier than one inward offset.
            let rings = level.obstacles.iter().chain([&level.room]).map(|ring| polygon(ring).exterior().clone());
            let edges: Vec<geo::Line> =
                rings.chain(level.walls.iter().map(line)).flat_map(|line| line.lines().collect::<Vec<_>>()).collect();
            area = area
                .difference(&geo::unary_union(&edges.iter().flat_map(|edge| edge.buffer(radius)).collect::<Vec<_>>()));
        }
        Self { origin, area }
    }

    /// The piece that holds a point.
    pub fn piece(&self, point: DVec2) -> Option<usize> {
        self.area.iter().position(|piece| piece.contains(&Point::from((point - self.origin).to_array())))
    }
}

/// The length of the shortest way through gates that are given by their left and right ends.
pub fn taut_length(start: DVec2, gates: &[[DVec2; 2]], goal: DVec2) -> f64 {
    // The shortest way bends only at the ends of gates: relax each one over all that it can see.
    let stops: Vec<[DVec2; 2]> = [[start; 2]].into_iter().chain(gates.iter().copied()).chain([[goal; 2]]).collect();
    let mut best = vec![[f64::INFINITY; 2]; stops.len()];
    best[0][0] = 0.0;
    for (from, side) in (0..stops.len()).flat_map(|from| [(from, 0), (from, 1)]) {
        let (origin, so_far) = (stops[from][side], best[from][side]);
        let mut cone: [Option<DVec2>; 2] = [None; 2];
        let past =
            |limit: Option<DVec2>, way: DVec2, sign: f64| limit.is_some_and(|limit| limit.perp_dot(way) * sign > 1e-9);
        for to in from + 1..stops.len() {
            let ways = stops[to].map(|end| end - origin);
            if past(cone[0], ways[1], 1.0) || past(cone[1], ways[0], -1.0) {
                break;
            }
            for (end, sign) in [(0, 1.0), (1, -1.0)] {
                if !past(cone[end], ways[end], sign) {
                    best[to][end] = best[to][end].min(so_far + ways[end].length());
                    cone[end] = ways[end].try_normalize().filter(|_| ways[end].length() > 1e-7).or(cone[end]);
                }
            }
        }
    }
    best[stops.len() - 1][0]
}
