//! Between the world's axes and the map's.

use bevy::prelude::*;
use cmm_map::{CorridorMap, Position};

/// The two axes of the world that a map's x and y lie along. The third is the height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plane {
    /// For a 2D game. A map whose y points down is the right way up, below the world's x axis.
    XY,
    /// For a 3D game, and a map that was baked from a scene with y up.
    XZ,
    /// What [`XY`](Self::XY) becomes on a map whose y points down: the map's y is the world's −y.
    XYDown,
}

impl Plane {
    /// It is its own inverse.
    fn swap(self, point: Vec3) -> Vec3 {
        match self {
            Self::XY => point,
            Self::XZ => point.xzy(),
            Self::XYDown => point.with_y(-point.y),
        }
    }

    pub(crate) fn for_map(self, map: &CorridorMap) -> Self {
        if self == Self::XY && map.y_down() { Self::XYDown } else { self }
    }

    /// A point of the world, on the map.
    pub fn to_map(self, point: Vec3) -> Position {
        self.swap(point).as_dvec3().to_array().into()
    }

    /// A point of the map, in the world. Its height is 0 if it has none.
    pub fn to_world(self, point: impl Into<Position>) -> Vec3 {
        let point = point.into();
        self.swap(Vec3::new(point.x as f32, point.y as f32, point.height().unwrap_or(0.0) as f32))
    }
}
