//! What an agent knows of its way: the next corners of the taut path.

use cmm_map::CorridorMap;
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

/// How many corners of a plain route an agent knows at a time. They fit in its slot, so a new route
/// allocates nothing.
pub const KNOWN_CORNERS: usize = 6;

pub type Corners = SmallVec<[Corner; KNOWN_CORNERS]>;

#[derive(Clone, Copy, Serialize, Deserialize)]
pub struct Corner {
    /// From the origin of the map's grid, which no edit moves.
    point: Vec2,
    /// In parts of the agent's radius: what the path keeps from it, and how much more it could.
    radius: i16,
    room: u16,
}

impl Corner {
    const PARTS: f32 = 256.0;

    /// `radius` is positive if the corner is on the left, and 0 if the path goes through it. `unit` is the agent's radius.
    pub fn new(point: Vec2, [radius, room]: [f32; 2], unit: f32) -> Self {
        let parts = |length: f32| length / unit * Self::PARTS;
        Self { point, radius: parts(radius).round() as i16, room: parts(room) as u16 }
    }

    /// Its radius and its room.
    #[inline]
    pub fn lengths(self, unit: f32) -> [f32; 2] {
        [f32::from(self.radius), f32::from(self.room)].map(|parts| parts * unit * (1.0 / Self::PARTS))
    }

    #[inline]
    pub fn point(self, origin: DVec2) -> DVec2 {
        origin + self.point.as_dvec2()
    }
}

pub fn origin(map: &CorridorMap) -> DVec2 {
    map.grid().corner([0, 0])
}

/// What comes after the corners.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub enum Ending {
    #[default]
    Goal,
    /// The last corner is the start of an off-map link.
    Link,
    /// More of the way, which is planned when the agent makes for the last corner.
    Horizon,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Route {
    pub corners: Corners,
    /// The least that the whole way has been found to cost, on this stage.
    pub cost: f32,
    /// How many routes in a row have cost no less than that.
    pub setbacks: u8,
    /// How many routes of companions have not suited it, since it last got one.
    pub refusals: u8,
    pub ending: Ending,
}
