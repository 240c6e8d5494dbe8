//! A layer as a caller gives it.

use std::sync::Arc;

use cmm_map::internal::Facet;
use geo::{Contains, Point, Polygon};
use glam::{DVec2, DVec3};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use crate::level::{Level, Role};

/// A part of a level with floors that does not overlap itself. z is the height.
///
/// Layers are joined wherever their edges run together at nearly one height.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelLayer {
    pub(crate) name: String,
    pub(crate) plan: Level,
    pub(crate) surface: Arc<Vec<[DVec3; 3]>>,
    pub(crate) pace: [f64; 2],
}

struct Vertex(DVec3);

impl HasPosition for Vertex {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        spade::mitigate_underflow(Point2::new(self.0.x, self.0.y))
    }
}

impl LevelLayer {
    /// An empty layer.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), plan: Level::new(), surface: Arc::default(), pace: [1.0; 2] }
    }

    /// A level floor, with the walkable areas, obstacles and walls of a plan.
    pub fn flat(name: impl Into<String>, height: f64, plan: Level) -> Self {
        let [min, max] = plan.bounds().unwrap_or_default();
        let walkable = plan
            .strokes
            .iter()
            .filter(|stroke| stroke.fill.is_some_and(|fill| plan.shapes[plan.fills[fill].shape] == Role::Walkable));
        let mut layer = Self::new(name);
        for outline in walkable
            .collect::<Vec<_>>()
            .chunk_by(|a, b| a.fill.map(|fill| plan.fills[fill].shape) == b.fill.map(|fill| plan.fills[fill].shape))
        {
            let rings = outline
                .iter()
                .map(|stroke| plan.points[stroke.points.clone()].iter().map(|at| at.extend(height)).collect());
            layer.add_surface(&rings.collect::<Vec<_>>());
        }
        if layer.surface.is_empty() {
            Arc::make_mut(&mut layer.surface).push([min, max, min].map(|at| at.extend(height)));
        }
        Self { plan, ..layer }
    }

    /// Adds walkable ground: the area inside the first ring and outside the others. Between their
    /// corners, the height follows a triangulation.
    pub fn add_ground<P: Into<DVec3>>(&mut self, rings: impl IntoIterator<Item = impl IntoIterator<Item = P>>) {
        let rings = Vec::from_iter(rings.into_iter().map(|ring| Vec::from_iter(ring.into_iter().map(Into::into))));
        if let Some(polygon) = polygon_of(&rings) {
            self.plan.add_polygon(Role::Walkable, &polygon);
            self.add_surface(&rings);
        }
    }

    /// Replaces the triangles that give its heights.
    #[doc(hidden)]
    pub fn set_surface(&mut self, triangles: Vec<[DVec3; 3]>) {
        self.surface = triangles.into();
    }

    /// Marks where it joins another layer, in a level that [has seams](Level::join_at_seams).
    #[doc(hidden)]
    pub fn add_seam(&mut self, line: &[DVec2]) {
        self.plan.add_seam(line.iter().map(DVec2::to_array));
    }

    /// Its plan, for adding obstacles and walls.
    pub fn plan_mut(&mut self) -> &mut Level {
        &mut self.plan
    }

    /// The shares of their speed, from 0.01 to 10, at which agents walk up it and down it.
    pub fn set_pace(&mut self, up: f64, down: f64) {
        self.pace = [up, down];
    }

    fn add_surface(&mut self, rings: &[Vec<DVec3>]) {
        let Some(polygon) = polygon_of(rings)
            .filter(|_| rings.iter().flatten().all(|at| at.truncate().abs().max_element() <= Level::MAX_COORDINATE))
        else {
            return;
        };
        let mut mesh = ConstrainedDelaunayTriangulation::<Vertex>::new();
        let corners = Vec::from_iter(
            rings.iter().map(|ring| Vec::from_iter(ring.iter().filter_map(|&at| mesh.insert(Vertex(at)).ok()))),
        );
        for (&from, &to) in
            corners.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1))).filter(|(from, to)| from != to)
        {
            mesh.try_add_constraint(from, to);
        }
        let triangles = mesh.inner_faces().map(|face| face.vertices().map(|vertex| vertex.data().0));
        let is_inside = |corners: &[DVec3; 3]| {
            polygon.contains(&Point::from((corners.iter().sum::<DVec3>() / 3.0).truncate().to_array()))
        };
        Arc::make_mut(&mut self.surface)
            .extend(triangles.filter(|corners| Facet::new(*corners).is_some() && is_inside(corners)));
    }
}

fn polygon_of(rings: &[Vec<DVec3>]) -> Option<Polygon> {
    let mut lines = rings.iter().map(|ring| ring.iter().map(|at| DVec2::to_array(&at.truncate())).collect());
    Some(Polygon::new(lines.next()?, lines.collect()))
}
