//! Points, and where they are on a map.

use glam::{DVec2, Vec2};

use crate::axis::HalfId;
use crate::map::CorridorMap;

/// A place in the level's own coordinates. Calls take `impl Into<Position>`, so an array, a pair
/// or a `glam` vector will do.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Position(DVec2);

impl Position {
    /// The coordinates in the plane.
    pub fn xy(self) -> DVec2 {
        self.0
    }
}

impl From<DVec2> for Position {
    fn from(point: DVec2) -> Self {
        Self(point)
    }
}

impl From<Vec2> for Position {
    fn from(point: Vec2) -> Self {
        Self(point.into())
    }
}

impl From<[f64; 2]> for Position {
    fn from(point: [f64; 2]) -> Self {
        Self(point.into())
    }
}

impl From<(f64, f64)> for Position {
    fn from(point: (f64, f64)) -> Self {
        Self(point.into())
    }
}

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
        let point = position.into().xy();
        if !point.is_finite() {
            return None;
        }
        let axis = self.axis();
        let candidates =
            || self.buckets().near(point).iter().map(|&cell| HalfId::along(cell)).flat_map(|id| [id, id.twin()]);
        if let Some(half) = candidates().find(|&id| axis.contains(id, point)) {
            return Some(self.location_in(half, point));
        }
        // Rounding can leave a point on a border in neither half, and snapping can leave a point
        // that was on a wall just behind it.
        if let Some(half) = candidates().find(|&id| axis.nearly_contains(id, point, self.tolerance())) {
            return Some(self.location_in(half, point));
        }
        let (half, on_wall) = candidates()
            .map(|id| (id, axis.half(id).nearest(point)))
            .min_by(|a, b| a.1.distance_squared(point).total_cmp(&b.1.distance_squared(point)))?;
        (on_wall.distance(point) <= self.parts().grid.snap_distance()).then(|| self.location_in(half, on_wall))
    }

    /// [`locate`](Self::locate), in constant time when the point is in or near the half `hint`.
    #[doc(hidden)]
    #[inline]
    pub fn locate_near(&self, hint: HalfId, point: DVec2) -> Option<Location> {
        match self.axis().walk(hint, point) {
            Some(half) => Some(self.location_in(half, point)),
            None => self.locate(point),
        }
    }

    #[inline]
    fn location_in(&self, half: HalfId, point: DVec2) -> Location {
        let (distance, normal) = self.axis().half(half).distance_and_normal(point);
        Location { point, half, clearance: distance.max(0.0), normal }
    }
}
