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

fn gap([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> f64 {
    let straddles = |p: DVec2, q: DVec2, u: DVec2, v: DVec2| (q - p).perp_dot(u - p) * (q - p).perp_dot(v - p) < 0.0;
    let ends = [(a, [c, d]), (b, [c, d]), (c, [a, b]), (d, [a, b])].map(|(end, other)| distance_to_segment(end, other));
    let nearest = ends.into_iter().fold(f64::INFINITY, f64::min);
    let (depth_a, depth_b) = ((d - c).normalize().perp_dot(a - c), (d - c).normalize().perp_dot(b - c));
    if straddles(a, b, c, d) && straddles(c, d, a, b) {
        -nearest.min(depth_a.abs()).min(depth_b.abs())
    } else {
        nearest
    }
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

    pub fn all(&self) -> &[[DVec2; 2]] {
        &self.0
    }

    pub fn distance(&self, point: DVec2) -> f64 {
        self.0.iter().map(|&wall| distance_to_segment(point, wall)).fold(f64::INFINITY, f64::min)
    }

    /// The least distance from a polyline to a wall. If it crosses one, minus how far.
    pub fn clearance_of(&self, points: &[DVec2]) -> f64 {
        points
            .windows(2)
            .flat_map(|pair| self.0.iter().map(move |&wall| gap([pair[0], pair[1]], wall)))
            .fold(f64::INFINITY, f64::min)
    }

    pub fn is_clear(&self, [a, b]: [DVec2; 2], radius: f64) -> bool {
        let is_near =
            |&&[c, d]: &&[DVec2; 2]| c.min(d).cmple(a.max(b) + radius).all() && c.max(d).cmpge(a.min(b) - radius).all();
        self.0.iter().filter(is_near).all(|&wall| gap([a, b], wall) >= radius)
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

/// The shortest way for a disc, on a visibility graph of points round every corner.
pub struct Roadmap {
    walls: Walls,
    radius: f64,
    points: Vec<DVec2>,
}

impl Roadmap {
    /// A way on it is free, and longer than the shortest by a share of about 5e-4 of its arcs.
    pub fn new(map: &CorridorMap, radius: f64) -> Self {
        let (walls, radius) = (Walls::of(map), radius.max(1e-5));
        let sides = if radius < 0.01 { 12 } else { 96 };
        let half_step = std::f64::consts::PI / f64::from(sides);
        let reach = if radius < 0.01 { radius * 4.0 } else { radius / libm::cos(half_step) };
        let mut corners: Vec<[f64; 2]> = walls.0.iter().flatten().map(DVec2::to_array).collect();
        corners.sort_by(|a, b| a.partial_cmp(b).unwrap());
        corners.dedup();
        let spokes = (0..sides)
            .map(|side| f64::from(2 * side + 1) * half_step)
            .map(|angle| DVec2::new(libm::cos(angle), libm::sin(angle)));
        let points =
            corners.iter().flat_map(|&corner| spokes.clone().map(move |spoke| DVec2::from(corner) + spoke * reach));
        let points = points.filter(|&at| map.locate(at).is_some() && walls.distance(at) >= radius).collect();
        Self { walls, radius, points }
    }

    pub fn length(&self, start: DVec2, goal: DVec2) -> f64 {
        let mut open: Vec<(DVec2, f64)> = self.points.iter().chain([&goal]).map(|&at| (at, f64::INFINITY)).collect();
        let mut here = (start, 0.0);
        while here.0 != goal && here.1 < f64::INFINITY {
            for (at, length) in &mut open {
                if here.1 + here.0.distance(*at) < *length && self.walls.is_clear([here.0, *at], self.radius - 1e-7) {
                    *length = here.1 + here.0.distance(*at);
                }
            }
            let estimate = |index: usize| open[index].1 + open[index].0.distance(goal);
            here = open.swap_remove((0..open.len()).min_by(|&a, &b| estimate(a).total_cmp(&estimate(b))).unwrap());
        }
        here.1
    }
}
