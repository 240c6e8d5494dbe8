//! The builder's input.

use cmm_map::internal::Annotations;
use cmm_map::{Door, ObstacleHeight, OffMapLink, Projection, TaggedArea};
use geo::{Coord, Geometry, Polygon};
use glam::DVec2;

use crate::error::BuildError;
use crate::floors::LevelLayer;

/// What an area is to a character.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// Characters may be there, unless an obstacle covers it.
    Walkable,
    /// They may not.
    Obstacle,
}

/// Which points a set of rings encloses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum FillRule {
    /// Those that the rings wind round, on balance. A hole must run the other way.
    NonZero,
    /// Those inside an odd number of rings.
    EvenOdd,
}

/// Walkable areas, obstacles and walls, as they come. They may overlap, cross themselves and run
/// either way round, and a ring need not repeat its first point.
///
/// What can be walked on is the union of the walkable areas, less every obstacle, cut by the walls.
/// A level with floors has [layers](Self::add_layer) in their place.
#[derive(Clone, Debug, PartialEq)]
pub struct Level {
    pub(crate) points: Vec<DVec2>,
    pub(crate) strokes: Vec<Stroke>,
    pub(crate) fills: Vec<Fill>,
    /// A shape is its first fill, less its others.
    pub(crate) shapes: Vec<Role>,
    pub(crate) annotations: Annotations,
    pub(crate) layers: Vec<LevelLayer>,
    pub(crate) step: f64,
    pub(crate) headroom: f64,
    pub(crate) y_up: bool,
    /// Its layers join only along their seams.
    pub(crate) has_seams: bool,
    /// Why it could not be made, for the bake to report.
    pub(crate) fault: Option<BuildError>,
}

impl Default for Level {
    fn default() -> Self {
        let (points, strokes, fills, shapes, annotations, layers) = Default::default();
        Self {
            points,
            strokes,
            fills,
            shapes,
            annotations,
            layers,
            step: 0.3,
            headroom: 1.8,
            y_up: false,
            has_seams: false,
            fault: None,
        }
    }
}

/// A run of `Level::points`.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Stroke {
    pub points: std::ops::Range<usize>,
    /// The fill that this ring bounds. An open wall has none.
    pub fill: Option<usize>,
    /// It is no wall, but marks where its layer may join another.
    pub is_seam: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Fill {
    pub shape: usize,
    pub rule: FillRule,
    pub effect: Effect,
}

/// What a fill does to its shape.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Effect {
    Body,
    /// Where it touches the body's edge or another hole, a wall of zero width is left.
    Hole,
    /// Leaves nothing behind.
    Erasure,
}

impl Level {
    /// The most points that a level may have.
    pub const MAX_POINTS: usize = 20_000_000;
    /// The greatest size of a coordinate.
    pub const MAX_COORDINATE: f64 = 1e9;

    /// An empty level.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds the area inside one ring.
    pub fn add_ring(&mut self, role: Role, ring: impl IntoIterator<Item = impl Into<Coord>>) {
        self.add_rings(role, FillRule::NonZero, [ring]);
    }

    /// Adds the area inside a polygon's exterior and outside all of its holes.
    pub fn add_polygon(&mut self, role: Role, polygon: &Polygon) {
        self.add_ring(role, polygon.exterior().coords().copied());
        for hole in polygon.interiors() {
            self.add_fill(FillRule::NonZero, Effect::Hole, [hole.coords().copied()]);
        }
    }

    /// Adds the area that several rings enclose together.
    pub fn add_rings(
        &mut self,
        role: Role,
        rule: FillRule,
        rings: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Coord>>>,
    ) {
        self.shapes.push(role);
        self.add_fill(rule, Effect::Body, rings);
    }

    /// Erases what the rings enclose from the last area that was added.
    #[doc(hidden)]
    pub fn erase_from_last(
        &mut self,
        rule: FillRule,
        rings: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Coord>>>,
    ) {
        self.add_fill(rule, Effect::Erasure, rings);
    }

    /// Adds any `geo` geometry. Its areas get the role, its lines are walls, and its points are
    /// left out.
    pub fn add_geometry(&mut self, role: Role, geometry: &Geometry) {
        match geometry {
            Geometry::Point(_) | Geometry::MultiPoint(_) => {}
            Geometry::Line(line) => self.add_wall([line.start, line.end]),
            Geometry::LineString(line) => self.add_wall(line.coords().copied()),
            Geometry::MultiLineString(lines) => lines.iter().for_each(|line| self.add_wall(line.coords().copied())),
            Geometry::Polygon(polygon) => self.add_polygon(role, polygon),
            Geometry::MultiPolygon(polygons) => polygons.iter().for_each(|polygon| self.add_polygon(role, polygon)),
            Geometry::Rect(rectangle) => self.add_polygon(role, &rectangle.to_polygon()),
            Geometry::Triangle(triangle) => self.add_ring(role, triangle.to_array()),
            Geometry::GeometryCollection(parts) => parts.iter().for_each(|part| self.add_geometry(role, part)),
        }
    }

    /// Adds a wall of zero width along a line.
    pub fn add_wall(&mut self, line: impl IntoIterator<Item = impl Into<Coord>>) {
        self.add_stroke(None, line);
    }

    /// Adds a floor, stairs, a ramp or a bridge.
    pub fn add_layer(&mut self, layer: LevelLayer) {
        self.layers.push(layer);
    }

    /// Layers are joined where their heights differ by no more than this. The default is 0.3.
    pub fn set_step(&mut self, step: f64) {
        self.step = step;
    }

    /// A layer is closed wherever another is less than this above it. The default is 1.8.
    pub fn set_headroom(&mut self, headroom: f64) {
        self.headroom = headroom;
    }

    /// Takes the layers as a map has had them: they join along their seams alone, and none closes another.
    #[doc(hidden)]
    pub fn join_at_seams(&mut self) {
        (self.has_seams, self.step, self.headroom) = (true, cmm_map::CorridorMap::HEIGHT_TOLERANCE, 0.0);
    }

    /// Records that the layers come from a scene whose y axis is up, for the map to keep.
    pub fn set_y_up(&mut self, y_up: bool) {
        self.y_up = y_up;
    }

    /// Adds ground of one kind, whose cost each query can set. It changes no wall.
    pub fn add_area(&mut self, area: TaggedArea) {
        self.annotations.areas.push(area);
    }

    /// Adds a jump, a ladder or a teleport.
    pub fn add_link(&mut self, link: OffMapLink) {
        self.annotations.links.push(link);
    }

    /// Adds a door that each query can open or close.
    pub fn add_door(&mut self, door: Door) {
        self.annotations.doors.push(door);
    }

    /// Gives the obstacles within an area a height, for flocks that fly. It changes no wall.
    pub fn add_height(&mut self, height: ObstacleHeight) {
        self.annotations.heights.push(height);
    }

    /// Says that the y axis points down, as on a grid or in an image. Only pictures care.
    pub fn set_y_down(&mut self, y_down: bool) {
        self.annotations.y_down = y_down;
    }

    /// Records the projection that gave the level's coordinates, for the map to keep.
    pub fn set_projection(&mut self, projection: Projection) {
        self.annotations.projection = Some(projection);
    }

    /// The one that was [recorded](Self::set_projection), if any.
    pub fn projection(&self) -> Option<&Projection> {
        self.annotations.projection.as_ref()
    }

    /// Whether any area with this role has been added.
    pub fn has(&self, role: Role) -> bool {
        self.shapes.contains(&role)
    }

    /// The least and greatest corner of the box around every point, if there is a point.
    pub fn bounds(&self) -> Option<[DVec2; 2]> {
        let points = self.points.iter().chain(self.layers.iter().flat_map(|layer| &layer.plan.points));
        points.map(|&point| [point; 2]).reduce(|[min, max], [point, _]| [min.min(point), max.max(point)])
    }

    pub(crate) fn add_seam(&mut self, line: impl IntoIterator<Item = impl Into<Coord>>) {
        self.add_wall(line);
        self.strokes.last_mut().expect("one has just been added").is_seam = true;
    }

    /// Adds the areas and walls of another.
    pub(crate) fn append(&mut self, other: &Self) {
        let (points, fills, shapes) = (self.points.len(), self.fills.len(), self.shapes.len());
        self.points.extend(&other.points);
        self.shapes.extend(&other.shapes);
        self.fills.extend(other.fills.iter().map(|&fill| Fill { shape: fill.shape + shapes, ..fill }));
        self.strokes.extend(other.strokes.iter().map(|stroke| Stroke {
            points: stroke.points.start + points..stroke.points.end + points,
            fill: stroke.fill.map(|fill| fill + fills),
            ..*stroke
        }));
    }

    /// The shape that a stroke bounds.
    pub(crate) fn shape_of(&self, stroke: u32) -> Option<usize> {
        self.strokes[stroke as usize].fill.map(|fill| self.fills[fill].shape)
    }

    pub(crate) fn is_erasure(&self, stroke: u32) -> bool {
        self.strokes[stroke as usize].fill.is_some_and(|fill| self.fills[fill].effect == Effect::Erasure)
    }

    fn add_fill(
        &mut self,
        rule: FillRule,
        effect: Effect,
        rings: impl IntoIterator<Item = impl IntoIterator<Item = impl Into<Coord>>>,
    ) {
        self.fills.push(Fill { shape: self.shapes.len() - 1, rule, effect });
        for ring in rings {
            self.add_stroke(Some(self.fills.len() - 1), ring);
        }
    }

    fn add_stroke(&mut self, fill: Option<usize>, points: impl IntoIterator<Item = impl Into<Coord>>) {
        let start = self.points.len();
        self.points.extend(points.into_iter().map(|point| DVec2::from(point.into().x_y())));
        self.strokes.push(Stroke { points: start..self.points.len(), fill, is_seam: false });
    }
}
