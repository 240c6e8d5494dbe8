//! One agent, or one in each lane of a vector, and its neighbours.

use super::{TINY, Wishes};
use crate::simd::{LANES, Planar, Real};
use crate::store::view::{SeenInLanes, View};
use crate::store::walls;

/// The most that an agent can be hurried, as a multiple of its preferred speed.
pub const TOP_SPEED: f32 = 1.3;
/// In m/s. An agent that wants to stand and is slower than this stops dead.
const REST_SPEED: f32 = 0.02;
/// Braking may be this many times as hard as an agent's acceleration.
pub const BRAKING: f32 = 3.0;

/// Consecutive agents, whose wishes are in the lanes of their chunk from `wish` on.
/// Each of those is loaded where it is used, so that a step which needs few of them pays for no more.
#[derive(Clone, Copy)]
pub struct Walker<'a, R> {
    pub zero: R,
    pub seen: SeenInLanes<R>,
    pub wishes: &'a Wishes,
    pub wish: usize,
}

macro_rules! wished {
    ($($name:ident),*) => {$(
        #[inline(always)]
        pub fn $name(&self) -> R {
            self.zero.load(&self.wishes.$name[self.wish..])
        }
    )*};
}

impl<'a, R: Real> Walker<'a, R> {
    wished!(
        speed,
        preferred_speed,
        least_speed,
        nudging_speed,
        acceleration,
        distance,
        urgency,
        leftmost,
        caution,
        composure,
        edges,
        drift,
        dodge,
        restraint
    );

    /// From agent `first` on.
    #[inline(always)]
    pub fn new(zero: R, view: &View, first: usize, wishes: &'a Wishes, wish: usize) -> Self {
        const LANE_NUMBERS: [u32; LANES] = [0, 1, 2, 3, 4, 5, 6, 7];
        Self { zero, seen: view.gather(zero, zero.offset(&LANE_NUMBERS, first as u32)), wishes, wish }
    }

    #[inline(always)]
    pub fn radius(&self) -> R {
        self.seen.radius
    }

    #[inline(always)]
    pub fn velocity(&self) -> Planar<R> {
        self.seen.velocity
    }

    /// A unit vector, or zero for one who stands.
    #[inline(always)]
    pub fn heading(&self) -> Planar<R> {
        self.seen.heading
    }

    /// That of its goal, or one that nobody has.
    #[inline(always)]
    pub fn own_mark(&self) -> R {
        self.seen.mark.below(self.zero.like(0.5), self.zero.like(-1.0), self.seen.mark)
    }

    /// The host's, in m/s².
    #[inline(always)]
    pub fn push(&self) -> Planar<R> {
        self.wishes.push.load(self.zero, self.wish)
    }

    /// The direction away from one of its two nearest walls, and the distance, which is negative for a corner.
    #[inline(always)]
    pub fn wall(&self, side: usize) -> (Planar<R>, R) {
        (
            self.wishes.normals[side].load(self.zero, self.wish),
            self.zero.load(&self.wishes.distances[side][self.wish..]),
        )
    }

    /// With that of the walls, for the models that work by forces.
    #[inline(always)]
    pub fn whole_push(&self) -> Planar<R> {
        let ([one, other], radius, heading) = ([self.wall(0), self.wall(1)], self.radius(), self.heading());
        // With the nearest wall alone, the force would flip on the axis and shake the agent.
        let from_walls =
            one.0 * walls::push(one.1.magnitude() - radius) + other.0 * walls::push(other.1.magnitude() - radius);
        // A wall steers a walker, but never holds one back from a door, or moves one who stands.
        heading.perp() * heading.cross(from_walls) + self.push()
    }

    /// The nearest to a velocity that the walker can have after `dt`.
    #[inline(always)]
    pub fn limit(&self, wanted: Planar<R>, dt: f32) -> Planar<R> {
        let (zero, velocity, acceleration) = (self.zero, self.velocity(), self.acceleration());
        let rate = wanted.square().below(velocity.square(), acceleration * BRAKING, acceleration);
        let velocity = (velocity + (wanted - velocity).capped(rate * dt)).capped(self.preferred_speed() * TOP_SPEED);
        let stir = velocity.square() + self.speed() + self.push().square() * 1e6;
        Planar::zero(zero).where_below(stir, zero.like(REST_SPEED * REST_SPEED), velocity)
    }

    #[inline(always)]
    pub fn eyes(&self) -> Eyes<R> {
        let [one, other] = [self.wall(0), self.wall(1)];
        let screens = [screen(one.0, one.1), screen(other.0, other.1)];
        Eyes { position: self.seen.position, radius: self.radius(), screens }
    }
}

/// A corner hides nobody.
#[inline(always)]
fn screen<R: Real>(normal: Planar<R>, distance: R) -> Planar<R> {
    normal * distance.gate(distance.like(-1.0) / distance.at_least(1e-3))
}

/// What tells whether a walker sees another.
#[derive(Clone, Copy)]
pub struct Eyes<R> {
    position: Planar<R>,
    radius: R,
    /// An agent whose offset has a dot product above 1 with one of these is behind a wall.
    screens: [Planar<R>; 2],
}

impl<R: Real> Eyes<R> {
    /// A walker who meets itself sees nobody.
    #[inline(always)]
    pub fn meet(&self, other: &SeenInLanes<R>) -> Pair<R> {
        let (toward, radii) = (other.position - self.position, self.radius + other.radius);
        let distance = (toward.square() + TINY).root();
        // Bodies that touch round a corner are in sight, whatever the line of its wall says.
        let is_in_sight =
            self.screens[0].dot(toward).most(self.screens[1].dot(toward)).short_of(1.0).most(radii - distance);
        Pair {
            toward,
            velocity: other.velocity,
            heading: other.heading,
            mark: other.mark,
            radii,
            distance,
            weight: toward.square().least(is_in_sight).gate(radii.like(1.0)),
            notes: [radii; 3],
        }
    }
}

/// A walker with one of its neighbours.
#[derive(Clone, Copy)]
pub struct Pair<R> {
    /// From the walker to the neighbour.
    pub toward: Planar<R>,
    /// The neighbour's.
    pub velocity: Planar<R>,
    pub heading: Planar<R>,
    pub mark: R,
    pub radii: R,
    pub distance: R,
    /// 1, or 0 if the neighbour does not count.
    pub weight: R,
    /// Room to keep something between passes.
    pub notes: [R; 3],
}

impl<R: Real> Pair<R> {
    /// From 0, if the neighbour is going a walker's way, to 1.
    #[inline(always)]
    pub fn unlikeness(&self, heading: Planar<R>) -> R {
        (heading.dot(self.heading) * 0.5).short_of(0.5)
    }

    /// The same, but one who makes for the same goal is no oncomer, even from the other side of a door.
    #[inline(always)]
    pub fn opposition(&self, heading: Planar<R>, mark: R) -> R {
        self.unlikeness(heading).least((mark - self.mark).magnitude())
    }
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
