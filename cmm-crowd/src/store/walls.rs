//! Keeps agents off the walls: a force at a distance, and a constraint that no force can beat.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location};
use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::simd::Real;

/// The push of a wall that the body touches, in m/s². Helbing and Molnár's would be 14 for a
/// radius of 0.25 m, which bars a door of ordinary width.
const STRENGTH: f32 = 4.0;
/// The push falls by a factor of e over this many metres.
const FALL_OFF: f32 = 0.2;
/// Further than this from the body, a wall is ignored.
const RANGE: f32 = 0.6;

/// An agent looks at the walls again before one can be nearer to its body than this.
const CLOSE: f32 = 0.1;

/// What an agent knows of the walls.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct WallSense {
    /// Where it was when it last looked.
    pub half: HalfId,
    /// No wall is nearer than this to its centre.
    pub clearance: f32,
    /// Away from the walls on both sides, which are taken to be straight until it looks again.
    pub normals: [Vec2; 2],
    /// To those walls, and negative for a corner.
    pub distances: Vec2,
}

/// The push of a wall that is this far from the body.
#[inline(always)]
pub fn push<R: Real>(gap: R) -> R {
    gap.short_of(RANGE).gate(gap.at_least(0.0).decay(FALL_OFF) * STRENGTH)
}

impl WallSense {
    #[inline]
    pub fn may_stop(&self, radius: f32, step: Vec2) -> bool {
        step.length_squared() > (self.clearance - radius) * (self.clearance - radius)
    }

    /// Whether two bodies of this radius could not pass here.
    #[inline]
    pub fn is_single_file(&self, radius: f32) -> bool {
        (self.distances.abs().element_sum() < 4.1 * radius) & (self.normals[0].dot(self.normals[1]) < -0.3)
    }

    /// Whether a few bodies of this radius could form an arch here.
    #[inline]
    pub fn is_in_door(&self, radius: f32) -> bool {
        self.distances.abs().element_sum() < 8.0 * radius
    }

    /// Whether a place at this offset is behind the line of either wall. A corner hides nothing.
    #[inline]
    pub fn hides(&self, offset: Vec2) -> bool {
        let is_behind = |normal: Vec2, distance: f32| (distance > 0.0) & (normal.dot(offset) <= -distance);
        is_behind(self.normals[0], self.distances.x) | is_behind(self.normals[1], self.distances.y)
    }

    /// The gaps from a body to the walls on its left and right, if it is going along between two.
    #[inline]
    pub fn gaps_beside(&self, way: Vec2, radius: f32) -> Option<[f32; 2]> {
        let (sides, gaps) = (self.normals.map(|normal| -way.perp_dot(normal)), self.distances.abs() - radius);
        let left = usize::from(sides[0] < 0.0);
        (sides[0] * sides[1] < -0.4).then(|| [gaps[left], gaps[1 - left]])
    }

    /// How far a body is to the left of the right-hand lanes, in a passage that has few lanes but more than one.
    #[inline]
    pub fn out_of_right_half(&self, way: Vec2, radius: f32) -> Option<f32> {
        let [left, right] = self.gaps_beside(way, radius)?;
        (2.1 * radius..10.0 * radius).contains(&(left + right)).then_some(0.5 * (right - left) + 1.05 * radius)
    }

    /// A move, less what of it goes through the two walls.
    #[inline]
    pub fn hold(&self, radius: f32, step: Vec2) -> Vec2 {
        self.hold_within(self.distances.abs() - radius, step)
    }

    /// The same, but it keeps off the walls and only touches corners. A file that was pushed into the outside of a bend
    /// would wedge there.
    #[inline]
    pub fn hold_off(&self, radius: f32, step: Vec2) -> Vec2 {
        const STANDOFF: f32 = 1.3;
        self.hold_within(self.distances.map(|to| if to > 0.0 { to - STANDOFF * radius } else { -to - radius }), step)
    }

    #[inline]
    fn hold_within(&self, gaps: Vec2, step: Vec2) -> Vec2 {
        let hold = |step: Vec2, normal: Vec2, gap: f32| step - normal * (gap.most(0.0) + normal.dot(step)).least(0.0);
        hold(hold(step, self.normals[0], gaps.x), self.normals[1], gaps.y)
    }

    #[inline(always)]
    pub fn at(map: &CorridorMap, location: &Location) -> Self {
        let [own, twin] = [location.half(), location.half().twin()].map(|half| map.axis().half(half));
        let (distance, normal) = twin.distance_and_normal(location.point());
        let distances = DVec2::new(location.clearance(), distance.max(location.clearance())).as_vec2();
        let sign = |is_corner: bool| f32::from_bits(1.0_f32.to_bits() | u32::from(is_corner) << 31);
        Self {
            half: location.half(),
            clearance: distances.x,
            normals: [location.wall_normal().as_vec2(), normal.as_vec2()],
            distances: distances * Vec2::new(sign(own.site.is_corner()), sign(twin.site.is_corner())),
        }
    }

    /// Whether a move is sure to keep the agent clear of every wall. If so, the move is taken as made.
    #[inline]
    pub fn stays_in_the_open(&mut self, radius: f32, step: Vec2) -> bool {
        let in_the_open = self.clearance - step.length() > radius + CLOSE;
        let share = f32::from(in_the_open);
        self.clearance -= step.length() * share;
        let gains = Vec2::new(self.normals[0].dot(step), self.normals[1].dot(step)) * share;
        self.distances = (self.distances.abs() + gains).copysign(self.distances);
        in_the_open
    }

    /// Moves an agent by `step`, sliding along any wall in the way. Returns the move that it made.
    #[inline]
    pub fn travel(&mut self, map: &CorridorMap, position: &mut DVec2, radius: f32, step: Vec2) -> Vec2 {
        let (length, to) = (step.length(), *position + step.as_dvec2());
        // Mostly the whole way is clear, even if there is a wall nearby.
        if self.clearance - length >= radius
            && let Some(location) = map.locate_near(self.half, to)
        {
            (*position, *self) = (to, Self::at(map, &location));
            return step;
        }
        let start = *position;
        self.slide(map, position, radius, step, length);
        (*position - start).as_vec2()
    }

    #[inline(never)]
    fn slide(&mut self, map: &CorridorMap, position: &mut DVec2, radius: f32, step: Vec2, length: f32) {
        const MOST_PIECES: u32 = 32;
        let (mut left, mut longest) = (length, length);
        for _ in 0..MOST_PIECES {
            // A piece that ends within the free disc cannot have crossed a wall.
            let piece = left.min(longest).min(0.9 * self.clearance);
            if piece <= length * 0.01 {
                break;
            }
            match self.settle(map, *position, *position + (step * (piece / length)).as_dvec2(), radius) {
                Some(location) => {
                    (*position, *self) = (location.point(), Self::at(map, &location));
                    left -= piece;
                }
                None => longest = piece / 4.0,
            }
        }
    }

    /// A place near `to` where the disc fits, and to which it can go straight from `from`.
    #[inline]
    fn settle(&self, map: &CorridorMap, from: DVec2, mut to: DVec2, radius: f32) -> Option<Location> {
        /// In a corner, each push off one wall moves the disc a little into the other.
        const PUSHES: u32 = 4;
        let (radius, mut half) = (f64::from(radius), self.half);
        for _ in 0..PUSHES {
            let location = map.locate_near(half, to)?;
            if location.clearance() >= map.clearance_needed(radius) {
                return self.can_reach(map, from, &location, radius).then_some(location);
            }
            (half, to) = (location.half(), location.point() + location.wall_normal() * (radius - location.clearance()));
        }
        None
    }

    /// Whether a straight move between two places where the disc fits stays on this side of every
    /// wall, and of every gap that is a little too narrow.
    #[inline]
    fn can_reach(&self, map: &CorridorMap, from: DVec2, to: &Location, radius: f64) -> bool {
        let (clearances, length_squared) =
            ([f64::from(self.clearance), to.clearance()], from.distance_squared(to.point()));
        let (sum, least) = (clearances[0] + clearances[1], clearances[0].min(clearances[1]));
        let may_squeeze =
            least * least - length_squared / 4.0 < radius * radius && self.half.cell() != to.half().cell();
        let region =
            |half: HalfId| map.regions().region(map.axis().cell(half).wider_node(), map.clearance_needed(radius));
        length_squared < sum * sum && (!may_squeeze || region(self.half) == region(to.half()))
    }
}
