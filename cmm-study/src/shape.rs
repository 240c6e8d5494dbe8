//! Points and areas on a map.

use cmm_crowd::internal::{are_level, distance_outside};
use cmm_crowd::{Goal, Position};
use cmm_map::{CorridorMap, Floor, Location};
use cmm_query::internal::nearest_fit;
use glam::DVec2;

/// A place to go to. A point converts into one.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Shape {
    /// One spot.
    Point(Position),
    /// Anywhere inside a ring.
    Area(Region),
}

/// A ring, and the height of its floor. [`Shape::area`] makes one.
#[derive(Clone, Debug, PartialEq)]
pub struct Region {
    pub(crate) ring: Vec<DVec2>,
    pub(crate) height: Option<f64>,
}

impl<P: Into<Position>> From<P> for Shape {
    fn from(point: P) -> Self {
        Self::Point(point.into())
    }
}

pub fn area_of(ring: &[DVec2]) -> f64 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| (a - ring[0]).perp_dot(b - ring[0])).sum::<f64>().abs()
        / 2.0
}

/// The height of a floor, or the lowest of a layer that it names. There is none for every floor.
pub fn height_of(map: &CorridorMap, floor: &Floor) -> Option<f64> {
    match floor {
        Floor::At(height) => Some(*height),
        Floor::Named(name) => map.layers().iter().find(|layer| layer.name == *name).map(|layer| layer.heights()[0]),
        _ => None,
    }
}

pub fn bounds_of(ring: &[DVec2]) -> [DVec2; 2] {
    ring.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &at| [min.min(at), max.max(at)])
}

pub fn ring_of([min, max]: [DVec2; 2]) -> Vec<DVec2> {
    vec![min, min.with_x(max.x), max, min.with_y(max.y)]
}

pub fn nearest_on([a, b]: [DVec2; 2], point: DVec2) -> DVec2 {
    a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0))
}

impl Region {
    pub(crate) fn holds(&self, place: Position) -> bool {
        are_level(place, Position::new(*place, self.height)) && distance_outside(&self.ring, *place) == 0.0
    }

    /// The point on its floor, if a disc fits there.
    pub(crate) fn fit(&self, map: &CorridorMap, point: DVec2, radius: f64) -> Option<Location> {
        let place = Some(Position::new(point, self.height)).filter(|&place| self.holds(place))?;
        map.locate(place).filter(|here| here.clearance() >= radius)
    }

    /// One of an endless row of points in its box. Any stretch of the row is evenly spread.
    pub(crate) fn spread_point(&self, number: u64) -> DVec2 {
        /// The inverses of the plastic number and of its square.
        const STRIDE: DVec2 = DVec2::new(0.754_877_666_246_692_7, 0.569_840_290_998_053_2);
        let [min, max] = bounds_of(&self.ring);
        min + (max - min) * (0.5 + STRIDE * number as f64).fract_gl()
    }
}

impl Shape {
    /// The inside of a ring. Its first point's height tells its floor.
    pub fn area(ring: impl IntoIterator<Item = impl Into<Position>>) -> Self {
        let ring = Vec::from_iter(ring.into_iter().map(Into::into));
        let height = ring.first().and_then(|first| first.height());
        Self::Area(Region { ring: ring.iter().map(|at| at.xy()).collect(), height })
    }

    /// An area's corners, or the one point.
    pub fn points(&self) -> &[DVec2] {
        match self {
            Self::Point(point) => std::slice::from_ref(&**point),
            Self::Area(region) => &region.ring,
        }
    }

    /// The middle of its box, at its height.
    pub fn centre(&self) -> Position {
        let [min, max] = bounds_of(self.points());
        match self {
            Self::Point(point) => *point,
            Self::Area(region) => Position::new(min.midpoint(max), region.height),
        }
    }

    pub(crate) fn is_sound(&self) -> bool {
        match self {
            Self::Point(point) => point.is_finite(),
            Self::Area(region) => area_of(&region.ring).is_normal(),
        }
    }

    pub(crate) fn goal(&self) -> Goal {
        match self {
            Self::Point(point) => Goal::point(*point),
            Self::Area(region) => Goal::area(region.ring.iter().map(|&at| Position::new(at, region.height))),
        }
    }

    /// In a straight line. It is 0 inside, and infinite from another floor.
    pub(crate) fn distance_from(&self, place: Position) -> f64 {
        match self {
            _ if !are_level(place, self.centre()) => f64::INFINITY,
            Self::Point(point) => point.distance(*place),
            Self::Area(region) => distance_outside(&region.ring, *place),
        }
    }

    /// Some places all over it at which a disc fits.
    pub(crate) fn samples(&self, map: &CorridorMap, radius: f64) -> impl Iterator<Item = Location> {
        const SAMPLES: u64 = 300;
        let count = if matches!(self, Self::Point(_)) { 1 } else { SAMPLES };
        (0..count).filter_map(move |number| match self {
            Self::Point(point) => map.locate(*point).filter(|here| here.clearance() >= map.clearance_needed(radius)),
            Self::Area(region) => {
                let point = Position::new(region.spread_point(number), region.height);
                let place = nearest_fit(map, point, radius, 2.0 * radius, None)?;
                (distance_outside(&region.ring, place.point()) == 0.0).then_some(place)
            }
        })
    }
}
