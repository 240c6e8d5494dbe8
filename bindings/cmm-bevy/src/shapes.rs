//! What entities lay over the map.

use bevy::prelude::*;
use cmm_build::{Door, Editor, Floor, OffMapLink, Role, ShapeId, TaggedArea};
use cmm_map::DVec2;

use crate::plane::Plane;

/// An obstacle that is cut out of the map, where its `Transform` puts it in the world and on the floor at that height. Each
/// step in which any has changed moves the crowd to a new map, so it suits a crate or a building, and not a moving car.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavObstacle {
    ring: Vec<Vec2>,
}

impl NavObstacle {
    /// Its corners, along the two axes of the [`Plane`](crate::Plane).
    pub fn polygon(ring: impl IntoIterator<Item = Vec2>) -> Self {
        Self { ring: ring.into_iter().collect() }
    }

    /// Centred on the entity.
    pub fn rectangle(width: f32, depth: f32) -> Self {
        Self::polygon(
            [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|[x, y]| Vec2::new(x * width, y * depth)),
        )
    }
}

/// Ground of one kind, such as mud, that profiles can give a cost. It is placed as a [`NavObstacle`] is.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavArea {
    tag: String,
    ring: Vec<Vec2>,
}

impl NavArea {
    /// With its corners.
    pub fn new(tag: impl Into<String>, ring: impl IntoIterator<Item = Vec2>) -> Self {
        Self { tag: tag.into(), ring: ring.into_iter().collect() }
    }
}

/// A way that is not walked, such as a jump. It is placed as a [`NavObstacle`] is.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavLink {
    tag: String,
    ends: [Vec2; 2],
    is_one_way: bool,
    cost: Option<f32>,
}

impl NavLink {
    /// It leads both ways, and costs its length.
    pub fn new(tag: impl Into<String>, from: Vec2, to: Vec2) -> Self {
        Self { tag: tag.into(), ends: [from, to], is_one_way: false, cost: None }
    }

    /// Makes it lead only from its start to its end.
    #[must_use]
    pub fn one_way(self) -> Self {
        Self { is_one_way: true, ..self }
    }

    /// As so many metres of walking.
    #[must_use]
    pub fn cost(self, cost: f32) -> Self {
        Self { cost: Some(cost), ..self }
    }
}

/// A line from wall to wall that the crowd or a profile can close. It is placed as a [`NavObstacle`] is.
#[derive(Component, Clone, Debug, PartialEq)]
#[require(Transform)]
pub struct NavDoor {
    name: String,
    ends: [Vec2; 2],
    is_open: bool,
}

impl NavDoor {
    /// It is open at first.
    pub fn new(name: impl Into<String>, from: Vec2, to: Vec2) -> Self {
        Self { name: name.into(), ends: [from, to], is_open: true }
    }

    /// Makes it closed at first.
    #[must_use]
    pub fn closed(self) -> Self {
        Self { is_open: false, ..self }
    }
}

/// All but the points of a shape.
#[derive(Clone, Debug, PartialEq)]
enum Kind {
    Obstacle,
    Area { tag: String },
    Link { tag: String, is_one_way: bool, cost_bits: Option<u32> },
    Door { name: String, is_open: bool },
}

/// One of these components, on the map.
#[derive(Clone, Debug)]
pub struct Shape {
    kind: Kind,
    height: f64,
    pub points: Vec<DVec2>,
}

/// By bits, so that a NaN is refused only once.
impl PartialEq for Shape {
    fn eq(&self, other: &Self) -> bool {
        let bits = |point: &DVec2| point.to_array().map(f64::to_bits);
        self.is_like(other) && self.points.iter().map(bits).eq(other.points.iter().map(bits))
    }
}

pub type ShapeComponents<'a> = AnyOf<(&'a NavObstacle, &'a NavArea, &'a NavLink, &'a NavDoor)>;

impl Shape {
    /// Each that an entity has, in the order of [`ShapeComponents`].
    pub fn all_of(
        (obstacle, area, link, door): (Option<&NavObstacle>, Option<&NavArea>, Option<&NavLink>, Option<&NavDoor>),
        transform: &Transform,
        plane: Plane,
    ) -> [Option<Self>; 4] {
        let local = |point: &Vec2| if plane == Plane::XZ { point.extend(0.0).xzy() } else { point.extend(0.0) };
        let placed = |kind: Kind, points: &[Vec2]| Self {
            kind,
            height: plane.to_map(transform.translation).height().unwrap_or(0.0),
            points: points.iter().map(|point| plane.to_map(transform.transform_point(local(point))).xy()).collect(),
        };
        [
            obstacle
                .filter(|obstacle| !obstacle.ring.is_empty())
                .map(|obstacle| placed(Kind::Obstacle, &obstacle.ring)),
            area.map(|area| placed(Kind::Area { tag: area.tag.clone() }, &area.ring)),
            link.map(|NavLink { tag, ends, is_one_way, cost }| {
                placed(
                    Kind::Link { tag: tag.clone(), is_one_way: *is_one_way, cost_bits: cost.map(f32::to_bits) },
                    ends,
                )
            }),
            door.map(|door| placed(Kind::Door { name: door.name.clone(), is_open: door.is_open }, &door.ends)),
        ]
    }

    fn is_like(&self, other: &Self) -> bool {
        self.kind == other.kind && self.height.to_bits() == other.height.to_bits()
    }

    /// Whether the editor can make this of another by giving it new points. A link's cost may depend on them.
    pub fn is_reshaped(&self, other: &Self) -> bool {
        self.is_like(other) && !matches!(self.kind, Kind::Link { .. })
    }

    pub fn insert_into(&self, editor: &mut Editor) -> ShapeId {
        let (points, floor) = (self.points.clone(), Floor::At(self.height));
        match &self.kind {
            Kind::Obstacle => editor.insert_on(floor, Role::Obstacle, points),
            Kind::Area { tag } => editor.insert_area(TaggedArea::new(tag, points).on(floor)),
            Kind::Link { tag, is_one_way, cost_bits } => {
                let mut link = OffMapLink::new(tag, points[0].extend(self.height), points[1].extend(self.height));
                link.is_one_way = *is_one_way;
                link.cost = cost_bits.map_or(link.cost, |bits| f32::from_bits(bits).into());
                editor.insert_link(link)
            }
            Kind::Door { name, is_open } => {
                let mut door = Door::new(name, points[0], points[1]).on(floor);
                door.is_open = *is_open;
                editor.insert_door(door)
            }
        }
    }
}
