//! Between the world's axes and the map's.

use bevy::prelude::*;
use cmm_map::Position;

/// The two axes of the world that a map's x and y lie along. The third is the height.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Plane {
    /// For a 2D game.
    XY,
    /// For a 3D game, and a map that was baked from a scene with y up.
    XZ,
}

impl Plane {
    /// It is its own inverse.
    fn swap(self, point: Vec3) -> Vec3 {
        if self == Self::XZ { point.xzy() } else { point }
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
