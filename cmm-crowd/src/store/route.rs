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

    /// About where the path from `before` to `after` passes it.
    pub fn passed_at(self, origin: DVec2, [before, after]: [DVec2; 2], unit: f32) -> DVec2 {
        let point = self.point(origin);
        let way = (point - before).normalize_or_zero() + (after - point).normalize_or_zero();
        point - way.normalize_or_zero().perp() * f64::from(self.lengths(unit)[0])
    }
}

/// An agent arrives within so many metres of the goal, or its stopping distance if that is more.
pub const ARRIVAL_DISTANCE: f32 = 0.3;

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
    /// The last corner is as near to the goal as it can get.
    Short,
    /// More of the way, which is planned when the agent makes for the last corner.
    Horizon,
}

/// Why a route ends short of its goal.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub enum Shortfall {
    /// By the walls.
    CutOff,
    /// By doors, excluded ground or held agents.
    Barred,
}

#[derive(Default, Serialize, Deserialize)]
pub struct Route {
    pub corners: Corners,
    /// In metres: what is left of the way after the last corner, if the goal does not come next.
    pub beyond: f32,
    /// On a path of the host's: the first of its points that was left at planning, and how many corners lead to that.
    pub path_start: [u32; 2],
    pub shortfall: Option<Shortfall>,
    /// The least that the whole way has been found to cost, on this stage.
    pub cost: f32,
    /// How many routes in a row have cost no less than that.
    pub setbacks: u8,
    /// How many routes of companions have not suited it, since it last got one.
    pub refusals: u8,
    pub ending: Ending,
}

impl Route {
    /// Makes a route that would end at its goal end at another point.
    pub fn end_at(&mut self, point: DVec2, origin: DVec2) {
        if self.ending == Ending::Goal {
            self.corners.push(Corner::new((point - origin).as_vec2(), [0.0; 2], 1.0));
            self.ending = Ending::Short;
        }
    }
}
