//! One layer of a level with floors, and its height at each point.

use glam::{DVec2, DVec3};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// A part of a level that does not overlap itself: a floor, a flight of stairs, a bridge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// As the level calls it.
    pub name: String,
    /// The share of its speed at which an agent walks up it, and down it.
    pub pace: [f64; 2],
    /// Its borders, with the layer on their left. They are walls, or joins to other layers.
    pub rings: Vec<Vec<DVec2>>,
    #[doc(hidden)]
    pub surface: Vec<[DVec3; 3]>,
}

impl Layer {
    #[doc(hidden)]
    pub fn new(name: String, pace: [f64; 2], rings: Vec<Vec<DVec2>>, surface: Vec<[DVec3; 3]>) -> Self {
        Self { name, pace, rings, surface }
    }

    /// Its least and greatest height.
    pub fn heights(&self) -> [f64; 2] {
        self.surface.iter().flatten().fold([f64::MAX, f64::MIN], |[least, most], at| [least.min(at.z), most.max(at.z)])
    }
}

/// The plane of a triangle.
#[derive(Clone, Copy)]
pub struct Facet {
    corners: [DVec3; 3],
    /// How fast it rises along x and y.
    pub slope: DVec2,
}

impl Facet {
    /// There is none for a triangle that stands upright, or has no area.
    pub fn new(corners: [DVec3; 3]) -> Option<Self> {
        let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
        let corners = if normal.z < 0.0 { [corners[0], corners[2], corners[1]] } else { corners };
        Some(Self { corners, slope: -normal.truncate() / normal.z }).filter(|facet| facet.slope.length() < 1e3)
    }

    /// Anticlockwise.
    pub fn corners(&self) -> [DVec3; 3] {
        self.corners
    }

    /// Of its plane, also beyond its edges.
    pub fn height_at(&self, point: DVec2) -> f64 {
        self.corners[0].z + self.slope.dot(point - self.corners[0].truncate())
    }

    pub fn nearest(&self, point: DVec2) -> DVec2 {
        let edges = [0, 1, 2].map(|k| [self.corners[k].truncate(), self.corners[(k + 1) % 3].truncate()]);
        if edges.iter().all(|&[a, b]| (b - a).perp_dot(point - a) >= 0.0) {
            return point;
        }
        let feet = edges.map(|[a, b]| a.lerp(b, crate::axis::fraction_along(a, b, point)));
        feet.into_iter().min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point))).unwrap_or(point)
    }

    pub fn bounds(&self) -> AABB<[f64; 2]> {
        AABB::from_points(&self.corners.map(|at| [at.x, at.y]))
    }
}

/// Triangles, by where they lie.
pub struct Surface {
    facets: Vec<Facet>,
    index: RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>,
    /// The one height of a level surface.
    level: Option<f64>,
}

impl Surface {
    pub fn new(triangles: &[[DVec3; 3]]) -> Self {
        let facets = Vec::from_iter(triangles.iter().copied().filter_map(Facet::new));
        let boxes = facets
            .iter()
            .enumerate()
            .map(|(index, facet)| GeomWithData::new(Rectangle::from_aabb(facet.bounds()), index));
        let first = triangles.first().map_or(0.0, |corners| corners[0].z);
        let level = (facets.is_empty() || triangles.iter().flatten().all(|at| at.z == first)).then_some(first);
        Self { index: RTree::bulk_load(boxes.collect()), facets, level }
    }

    pub fn facets(&self) -> &[Facet] {
        &self.facets
    }

    pub fn facets_near(&self, bounds: AABB<[f64; 2]>) -> impl Iterator<Item = &Facet> {
        self.index.locate_in_envelope_intersecting(bounds).map(|entry| &self.facets[entry.data])
    }

    /// The height and the slope of its nearest point.
    pub fn at(&self, point: DVec2) -> (f64, DVec2) {
        let mut best = (f64::INFINITY, self.level.unwrap_or(0.0), DVec2::ZERO);
        if self.level.is_none() {
            for (entry, least) in self.index.nearest_neighbor_iter_with_distance_2(point.to_array()) {
                let (facet, nearest) = (&self.facets[entry.data], self.facets[entry.data].nearest(point));
                if nearest.distance_squared(point) < best.0 {
                    best = (nearest.distance_squared(point), facet.height_at(nearest), facet.slope);
                }
                if least >= best.0 {
                    break;
                }
            }
        }
        (best.1, best.2)
    }
}
