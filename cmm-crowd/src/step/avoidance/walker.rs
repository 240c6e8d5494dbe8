//! One agent, or one in each lane of a vector, and its neighbours.

use super::anticipation::{self, TIME_GAP};
use super::{Gaze, NEAR, Seen, TINY, TOUCHING, Wishes};
use crate::simd::{Planar, Real};
use crate::store::walls;

/// The most that an agent can be hurried, as a multiple of its preferred speed.
pub const TOP_SPEED: f32 = 1.3;
/// In m/s. An agent that wants to stand and is slower than this stops dead.
const REST_SPEED: f32 = 0.02;
/// Braking may be this many times as hard as an agent's acceleration.
const BRAKING: f32 = 3.0;

/// The fields of a [`Seen`], for each lane.
#[derive(Clone, Copy)]
pub struct Other<R> {
    pub position: Planar<R>,
    pub velocity: Planar<R>,
    pub radius: R,
}

impl From<&Seen> for Other<f32> {
    #[inline(always)]
    fn from(seen: &Seen) -> Self {
        Self { position: seen.position.into(), velocity: seen.velocity.into(), radius: seen.radius }
    }
}

#[derive(Clone, Copy)]
pub struct Walker<R> {
    pub position: Planar<R>,
    pub velocity: Planar<R>,
    pub radius: R,
    reach_squared: R,
    /// Another agent is near if its bulk comes within this.
    pub elbow_room: R,
    /// A unit vector, or zero for one who stands.
    pub heading: Planar<R>,
    pub speed: R,
    pub preferred_speed: R,
    acceleration: R,
    least_speed: R,
    /// The share of the usual avoidance that it does.
    pub caution: R,
    pub is_attentive: R,
    pub push: Planar<R>,
    /// An agent whose offset has a dot product above 1 with one of these is behind a wall.
    screens: [Planar<R>; 2],
    pub urge: Planar<R>,
    pub crowding: R,
}

impl<R: Real> Walker<R> {
    #[inline(always)]
    pub fn load(own: Other<R>, wishes: &Wishes, lane: usize, range: f32, dt: f32) -> Self {
        /// The boldest agent does this much less than the usual avoidance.
        const BOLDEST: f32 = 0.85;
        let (radius, zero) = (own.radius.magnitude(), own.radius.like(0.0));
        let (offset, Planar(speed, preferred_speed)) = (wishes.offset.load(zero, lane), wishes.speeds.load(zero, lane));
        let Planar(acceleration, least_speed) = wishes.limits.load(zero, lane);
        let Planar(boldness, is_attentive) = wishes.manner.load(zero, lane);
        let distance = offset.square().root();
        let heading = offset * (zero.like(1.0) / distance.at_least(1e-12));
        let speed = speed.least(distance * (1.0 / dt));

        let Planar(one, other) = wishes.distances.load(zero, lane);
        let normals = [wishes.normals[0].load(zero, lane), wishes.normals[1].load(zero, lane)];
        // With the nearest wall alone, the force would flip on the axis and shake the agent.
        let from_walls =
            normals[0] * walls::push(one.magnitude() - radius) + normals[1] * walls::push(other.magnitude() - radius);
        // A wall steers a walker, but never holds one back from a door, or moves one who stands.
        let push = heading.perp() * heading.cross(from_walls) + wishes.push.load(zero, lane);

        let reach = (radius * 2.0 + 1.0).at_least(range);
        let room = (speed * TIME_GAP).at_least(NEAR).most(own.velocity.square().root() * dt + TOUCHING);
        Self {
            position: own.position,
            velocity: own.velocity,
            radius,
            reach_squared: reach * reach,
            elbow_room: (radius + room).least(reach * 0.5),
            heading,
            speed,
            preferred_speed,
            acceleration,
            least_speed,
            caution: (boldness * BOLDEST).short_of(1.0),
            is_attentive,
            push,
            screens: [
                normals[0] * one.gate(zero.like(-1.0) / one.at_least(1e-3)),
                normals[1] * other.gate(zero.like(-1.0) / other.at_least(1e-3)),
            ],
            urge: wishes.urge.load(zero, lane),
            crowding: wishes.crowding.load(zero, lane).0,
        }
    }

    /// Above 0 where another agent counts as a neighbour.
    #[inline(always)]
    pub fn notices(&self, other: &Seen, gaze: Gaze) -> R {
        let like = self.radius;
        let toward = Planar(like.like(other.position.x), like.like(other.position.y)) - self.position;
        let (apart_squared, near) = (toward.square(), self.elbow_room + other.bulk);
        let (is_near, in_range) =
            (near * near - apart_squared, self.reach_squared.at_least(other.reach_squared) - apart_squared);
        apart_squared.least(match gaze {
            Gaze::Near => is_near,
            Gaze::Ahead => {
                is_near.most(in_range.least(anticipation::catches_the_eye(self, other, toward, apart_squared)))
            }
            Gaze::All => in_range,
        })
    }

    /// The nearest to a velocity that the walker can have after `dt`.
    #[inline(always)]
    pub fn limit(&self, wanted: Planar<R>, dt: f32) -> Planar<R> {
        let zero = self.speed.like(0.0);
        let wanted =
            wanted + self.heading * self.least_speed.gate((self.least_speed - wanted.dot(self.heading)).at_least(0.0));
        let rate = wanted.square().below(self.velocity.square(), self.acceleration * BRAKING, self.acceleration);
        let velocity =
            (self.velocity + (wanted - self.velocity).capped(rate * dt)).capped(self.preferred_speed * TOP_SPEED);
        let stir = velocity.square() + self.speed + (self.push.square() * 1e6);
        Planar::zero(zero).where_below(stir, zero.like(REST_SPEED * REST_SPEED), velocity)
    }

    /// `weight` is 0 in a lane whose agent has no more neighbours.
    #[inline(always)]
    pub fn meet(&self, other: Other<R>, index: R, weight: R) -> Pair<R> {
        let (toward, radii) = (other.position - self.position, self.radius + other.radius.magnitude());
        let distance = (toward.square() + TINY).root();
        // Bodies that touch round a corner are in sight, whatever the line of its wall says.
        let depth = self.screens[0].dot(toward).most(self.screens[1].dot(toward));
        let seen = depth.short_of(1.0).most(radii - distance).gate(weight);
        Pair { toward, velocity: other.velocity, radii, distance, weight: seen, notes: [weight, index, other.radius] }
    }
}

/// A walker with one of its neighbours.
#[derive(Clone, Copy)]
pub struct Pair<R> {
    /// From the walker to the neighbour.
    pub toward: Planar<R>,
    /// The neighbour's.
    pub velocity: Planar<R>,
    pub radii: R,
    pub distance: R,
    /// 1, or 0 if the neighbour does not count.
    pub weight: R,
    /// Room to keep something between passes. They start as 0 in an empty lane and 1 elsewhere,
    /// the neighbour's index, and its signed radius.
    pub notes: [R; 3],
}

/// When two discs will touch if they go on as they are, and how squarely: from 1, head on, to 0 if
/// they graze or miss. `closing` is the walker's velocity less the neighbour's.
#[inline(always)]
pub fn time_to_collision<R: Real>(pair: &Pair<R>, closing: Planar<R>, radii: R) -> (R, R) {
    let (a, b) = (closing.square() + TINY, closing.dot(pair.toward));
    let discriminant = b.gate(b * b - a * (pair.distance * pair.distance - radii * radii)).at_least(0.0);
    let scale = (a * radii * radii).like(1.0) / (a * radii * radii);
    (((b - discriminant.root()) * radii * radii * scale).at_least(0.0), discriminant * scale)
}
