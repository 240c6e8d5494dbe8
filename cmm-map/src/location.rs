//! Points, and where they are on a map.

use glam::{DVec2, DVec3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

use crate::axis::HalfId;
use crate::map::CorridorMap;

/// A point in the plane, and perhaps its height. Calls take `impl Into<Position>`, so an array, a
/// pair or a `glam` vector will do; a third number is the height. It dereferences to the point.
///
/// A flat map ignores the height. A map with floors takes the one that is nearest in height, and
/// the lowest if there is no height.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Position {
    point: DVec2,
    height: Option<f64>,
}

impl Position {
    /// A point, at a height if there is one.
    pub fn new(point: impl Into<DVec2>, height: Option<f64>) -> Self {
        Self { point: point.into(), height }
    }

    /// The coordinates in the plane.
    pub fn xy(self) -> DVec2 {
        self.point
    }

    /// The height, if it has one.
    pub fn height(self) -> Option<f64> {
        self.height
    }

    /// Whether all of its coordinates are finite.
    pub fn is_finite(self) -> bool {
        self.point.is_finite() && self.height.is_none_or(f64::is_finite)
    }

    /// How far it is above or below another. 0 unless both have a height.
    #[doc(hidden)]
    pub fn rise_to(self, other: Self) -> f64 {
        self.height.zip(other.height).map_or(0.0, |(own, other)| (other - own).abs())
    }
}

impl std::ops::Deref for Position {
    type Target = DVec2;

    fn deref(&self) -> &DVec2 {
        &self.point
    }
}

impl std::fmt::Display for Position {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.height {
            Some(height) => self.point.extend(height).fmt(f),
            None => self.point.fmt(f),
        }
    }
}

macro_rules! positions_from {
    ($($flat:ty),*; $($raised:ty),*) => {
        $(impl From<$flat> for Position {
            fn from(point: $flat) -> Self {
                Self::new(point, None)
            }
        })*
        $(impl From<$raised> for Position {
            fn from(point: $raised) -> Self {
                let point = DVec3::from(point);
                Self::new(point.truncate(), Some(point.z))
            }
        })*
    };
}

positions_from!(DVec2, Vec2, [f64; 2], (f64, f64); DVec3, Vec3, [f64; 3], (f64, f64, f64));

/// A walkable point and its nearest wall.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Location {
    point: DVec2,
    half: HalfId,
    clearance: f64,
    normal: DVec2,
}

impl Location {
    /// The point itself.
    pub fn point(&self) -> DVec2 {
        self.point
    }

    /// The distance to the nearest wall.
    pub fn clearance(&self) -> f64 {
        self.clearance
    }

    /// The nearest point of any wall.
    pub fn nearest_wall(&self) -> DVec2 {
        self.point - self.normal * self.clearance
    }

    /// The unit vector that points away from the nearest wall.
    pub fn wall_normal(&self) -> DVec2 {
        self.normal
    }

    #[doc(hidden)]
    pub fn half(&self) -> HalfId {
        self.half
    }
}

impl CorridorMap {
    /// Finds a point on the map. There is no answer inside an obstacle, off the map, or for a
    /// coordinate that is not finite. A point on a wall is on the map, with no clearance.
    pub fn locate(&self, position: impl Into<Position>) -> Option<Location> {
        let position = position.into();
        if !position.is_finite() {
            return None;
        } else if self.floors().is_none() {
            return self.locate_among(*position, |_| true);
        }
        let misfit = |place: &Location| {
            let height = self.position_of(place).height.unwrap_or(0.0);
            position.height.map_or(height, |wanted| (height - wanted).abs())
        };
        // Most heights are those that the map has given, and then the other floors need no look.
        let is_exact = |place: &Location| position.height.is_some() && misfit(place) < 1e-6;
        let inside = self.halves_near(*position).filter(|&half| self.axis().contains(half, *position));
        let exact = inside.map(|half| self.location_in(half, *position)).find(is_exact);
        let nearest =
            exact.or_else(|| self.locate_on_each_floor(*position).min_by(|a, b| misfit(a).total_cmp(&misfit(b))));
        nearest.filter(|place| position.height.is_none() || misfit(place) <= Self::HEIGHT_TOLERANCE)
    }

    /// A point that is further above or below every floor than this is off the map.
    pub const HEIGHT_TOLERANCE: f64 = 1.5;

    /// The places at a point of the plane, one for each layer that it is on.
    pub fn locate_on_each_floor(&self, point: DVec2) -> impl Iterator<Item = Location> {
        let mut found = Vec::new();
        std::iter::from_fn(move || {
            let place = self.locate_among(point, |half| !found.contains(&self.layer_at(half, point)))?;
            found.push(self.layer_at(place.half, point));
            Some(place)
        })
    }

    fn halves_near(&self, point: DVec2) -> impl Iterator<Item = HalfId> {
        self.buckets().near(point).iter().map(|&cell| HalfId::along(cell)).flat_map(|id| [id, id.twin()])
    }

    fn locate_among(&self, point: DVec2, admits: impl Fn(HalfId) -> bool) -> Option<Location> {
        if !point.is_finite() {
            return None;
        }
        let axis = self.axis();
        let candidates = || self.halves_near(point);
        if let Some(half) = candidates().find(|&id| axis.contains(id, point) && admits(id)) {
            return Some(self.location_in(half, point));
        }
        // Rounding can leave a point on a border in neither half, and snapping can leave a point
        // that was on a wall just behind it.
        if let Some(half) = candidates().find(|&id| axis.nearly_contains(id, point, self.tolerance()) && admits(id)) {
            return Some(self.location_in(half, point));
        }
        let (half, on_wall) = candidates()
            .map(|id| (id, axis.half(id).nearest(point)))
            .filter(|&(id, on_wall)| on_wall.distance(point) <= self.grid().snap_distance() && admits(id))
            .min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)))?;
        Some(self.location_in(half, on_wall))
    }

    /// [`locate`](Self::locate), in constant time when the point is in or near the half `hint`.
    #[doc(hidden)]
    #[inline]
    pub fn locate_near(&self, hint: HalfId, point: DVec2) -> Option<Location> {
        match self.axis().walk(hint, point) {
            Some(half) => Some(self.location_in(half, point)),
            None => self.locate_on_floor_of(hint, point),
        }
    }

    #[inline(never)]
    fn locate_on_floor_of(&self, hint: HalfId, point: DVec2) -> Option<Location> {
        let layer = self.layer_at(hint, point);
        self.locate_among(point, |half| self.layer_at(half, point) == layer)
    }

    #[inline]
    fn location_in(&self, half: HalfId, point: DVec2) -> Location {
        let (distance, normal) = self.axis().half(half).distance_and_normal(point);
        Location { point, half, clearance: distance.max(0.0), normal }
    }
}
