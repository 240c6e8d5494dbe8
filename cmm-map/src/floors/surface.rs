//! The height of a layer at each point.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

use crate::box_tree::{Bounds, BoxTree, NearSegment, Search};

/// In metres. A line along a wall may run this far outside the triangles.
const BESIDE: f64 = 3e-4;
/// In metres. Each side of a step is sampled this far from it.
const INSET: f64 = 1e-3;

/// The plane of a triangle.
#[derive(Clone, Copy)]
pub struct Facet {
    corners: [DVec3; 3],
    /// How fast it rises along x and y.
    pub slope: DVec2,
}

impl Facet {
    /// There is none for a triangle that stands upright, or has no area.
    #[inline]
    pub fn new(corners: [DVec3; 3]) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let corners = if normal.z < 0.0 { [corners[0], corners[2], corners[1]] } else { corners };
        Some(Self { corners, slope: -normal.truncate() / normal.z }).filter(|facet| facet.slope.length_squared() < 1e6)
    }

    /// Anticlockwise.
    pub fn corners(&self) -> [DVec3; 3] {
        self.corners
    }

    /// Of its plane, also beyond its edges.
    pub fn height_at(&self, point: DVec2) -> f64 {
        self.corners[0].z + self.slope.dot(point - self.corners[0].truncate())
    }

    fn edges(&self) -> [[DVec2; 2]; 3] {
        let [a, b, c] = self.corners.map(DVec3::truncate);
        [[a, b], [b, c], [c, a]]
    }

    pub fn nearest(&self, point: DVec2) -> DVec2 {
        if self.edges().iter().all(|&[a, b]| (b - a).perp_dot(point - a) >= 0.0) {
            return point;
        }
        let feet = self.edges().map(|[a, b]| a.lerp(b, crate::axis::fraction_along(a, b, point)));
        feet.into_iter().min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    /// Whether a point is outside one of its edges by at least the root of a number.
    fn is_beyond(&self, point: DVec2, square: f64) -> bool {
        self.edges().iter().any(|&[a, b]| {
            let depth = (b - a).perp_dot(point - a);
            depth < 0.0 && depth * depth >= square * a.distance_squared(b)
        })
    }

    pub fn bounds(&self) -> Bounds {
        bounds_of(&self.corners)
    }

    /// The shares of a line between which it is over the triangle, or just beside it.
    fn span_of(&self, [from, to]: [DVec2; 2]) -> Option<[f64; 2]> {
        let [mut first, mut last] = [0.0_f64, 1.0];
        for [a, b] in self.edges() {
            let along = (b - a).normalize();
            let [before, after] = [from, to].map(|end| along.perp_dot(end - a) + BESIDE);
            match (before < 0.0, after < 0.0) {
                (true, true) => return None,
                (true, false) => first = first.max(before / (before - after)),
                (false, true) => last = last.min(before / (before - after)),
                (false, false) => {}
            }
        }
        (first < last).then_some([first, last])
    }
}

fn bounds_of(corners: &[DVec3; 3]) -> Bounds {
    Bounds::around(corners.iter().map(|at| at.truncate()))
}

/// Triangles, by where they lie. A clone shares them.
#[derive(Clone)]
pub struct Surface {
    triangles: Arc<Vec<[DVec3; 3]>>,
    tree: Arc<BoxTree>,
    heights: [f64; 2],
}

impl PartialEq for Surface {
    fn eq(&self, other: &Self) -> bool {
        self.triangles == other.triangles
    }
}

impl fmt::Debug for Surface {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} triangles", self.triangles.len())
    }
}

struct Nearest<'a> {
    triangles: &'a [[DVec3; 3]],
    point: DVec2,
    distance_squared: f64,
    ground: (f64, DVec2),
}

impl Search for Nearest<'_> {
    fn wants(&self, bounds: &Bounds) -> bool {
        self.rank(bounds) < self.distance_squared
    }

    fn rank(&self, bounds: &Bounds) -> f64 {
        bounds.distance_squared(self.point)
    }

    fn visit(&mut self, triangle: u32) {
        let corners = &self.triangles[triangle as usize];
        if let Some(facet) = self.wants(&bounds_of(corners)).then(|| Facet::new(*corners)).flatten() {
            if facet.is_beyond(self.point, self.distance_squared) {
                return;
            }
            let nearest = facet.nearest(self.point);
            if nearest.distance_squared(self.point) < self.distance_squared {
                self.distance_squared = nearest.distance_squared(self.point);
                self.ground = (facet.height_at(nearest), facet.slope);
            }
        }
    }
}

impl Surface {
    pub fn new(triangles: Arc<Vec<[DVec3; 3]>>) -> Self {
        let tree = BoxTree::in_metres(0..triangles.len() as u32, |triangle| bounds_of(&triangles[triangle as usize]));
        let heights = triangles.iter().flatten().map(|at| [at.z; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        Self { triangles, tree: tree.into(), heights: heights.unwrap_or_default() }
    }

    pub fn triangles(&self) -> &Arc<Vec<[DVec3; 3]>> {
        &self.triangles
    }

    /// The least and the greatest.
    pub fn heights(&self) -> [f64; 2] {
        self.heights
    }

    pub fn bounds(&self) -> Bounds {
        self.tree.bounds()
    }

    fn is_level(&self) -> bool {
        self.heights[0] == self.heights[1]
    }

    pub fn facets(&self) -> impl Iterator<Item = Facet> {
        self.triangles.iter().copied().filter_map(Facet::new)
    }

    /// Visits each facet whose box is wanted.
    pub fn for_each_facet(&self, wants: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(Facet)) {
        self.tree.for_each(&wants, |triangle| {
            let corners = self.triangles[triangle as usize];
            wants(&bounds_of(&corners)).then(|| Facet::new(corners)).flatten().into_iter().for_each(&mut visit);
        });
    }

    fn nearest(&self, point: DVec2, within: f64) -> Nearest<'_> {
        let ground = (self.heights[0], DVec2::ZERO);
        let mut nearest = Nearest { triangles: &self.triangles, point, distance_squared: within * within, ground };
        self.tree.search(&mut nearest);
        nearest
    }

    /// The height and the slope of its nearest point.
    pub fn at(&self, point: DVec2) -> (f64, DVec2) {
        if self.is_level() {
            return (self.heights[0], DVec2::ZERO);
        }
        // Most points are on it, or all but.
        let near = self.nearest(point, BESIDE);
        if near.distance_squared < BESIDE * BESIDE { near.ground } else { self.nearest(point, f64::INFINITY).ground }
    }

    /// In plan.
    pub fn distance_to(&self, point: DVec2) -> f64 {
        self.nearest(point, f64::INFINITY).distance_squared.sqrt()
    }

    /// Whether it has ground within a box whose height is in a range.
    pub fn reaches(&self, within: Bounds, [low, high]: [f64; 2]) -> bool {
        let Bounds { min, max } = within;
        let mut reaches = false;
        if self.heights[0] <= high && low <= self.heights[1] {
            let is_in_range = |facet: Facet| {
                let points = [min, min.with_x(max.x), max, max.with_x(min.x), min.midpoint(max)];
                let heights = points.map(|point| facet.height_at(facet.nearest(point)));
                heights.iter().any(|&height| height <= high) && heights.iter().any(|&height| height >= low)
            };
            self.for_each_facet(|bounds| bounds.meets(&within), |facet| reaches = reaches || is_in_range(facet));
        }
        reaches
    }

    /// Points of the ground along a line, in order, between which the height changes evenly or by a step. Its ends are left out.
    pub fn profile(&self, line @ [from, to]: [DVec2; 2]) -> impl Iterator<Item = DVec3> {
        let mut cuts = SmallVec::<[f64; 32]>::from_slice(&[0.0, 1.0]);
        if !self.is_level() {
            let near = NearSegment::new(line, BESIDE);
            self.for_each_facet(
                |bounds| near.meets(bounds),
                |facet| cuts.extend(facet.span_of(line).into_iter().flatten()),
            );
            cuts.sort_unstable_by(f64::total_cmp);
        }
        let inset = INSET / from.distance(to);
        let pieces = (1..cuts.len()).map(move |end| [cuts[end - 1] + inset, cuts[end] - inset]);
        let points = pieces.filter(|[first, last]| first < last).flatten().map(move |share| from.lerp(to, share));
        points.map(|point| point.extend(self.at(point).0))
    }
}
