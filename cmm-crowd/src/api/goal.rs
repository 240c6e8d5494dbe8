//! What an agent is to do.

use std::sync::Arc;

use cmm_map::Position;
use cmm_query::internal::scramble;
use glam::DVec2;
use serde::{Deserialize, Serialize};

use crate::api::ids::AgentId;

/// What an agent is to do. A point will do wherever a goal is taken. A clone is cheap, so many
/// agents can share one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Goal {
    pub(crate) stages: Arc<[Stage]>,
    pub(crate) repeats: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// Whichever of these is quickest to reach.
    Reach(Vec<Target>),
    Roam,
    Wander,
    Follow(AgentId),
    Drive(DVec2),
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Target {
    Point(Position),
    /// With the height of its floor.
    Area(Vec<DVec2>, Option<f64>),
    /// The nearest place to it that can be reached.
    Near(Position),
    /// By way of these points, to the last.
    Path(Vec<Position>),
}

impl Target {
    /// Agents with the same mark are going to the same place, but for one pair of places in 65,000. It is never 0.
    pub(crate) fn mark(&self) -> u16 {
        self.fingerprint() as u16
    }

    /// A longer mark, which begins with that.
    pub(crate) fn fingerprint(&self) -> u32 {
        let (points, height) = match self {
            Self::Point(point) | Self::Near(point) => (std::slice::from_ref(&**point), point.height()),
            Self::Path(points) => return points.last().map_or(1, |&end| Self::Point(end).fingerprint()),
            Self::Area(ring, height) => (&ring[..], *height),
        };
        let stir = |hash: u64, at: &DVec2| scramble(scramble(hash ^ at.x.to_bits()) ^ at.y.to_bits());
        let hash = points.iter().fold(height.map_or(0, f64::to_bits), stir) as u32;
        hash + u32::from(hash as u16 == 0)
    }

    /// In a straight line.
    pub(crate) fn distance_from(&self, from: DVec2) -> f64 {
        match self {
            Self::Point(point) | Self::Near(point) => point.distance(from),
            Self::Path(points) => points.last().map_or(0.0, |end| end.distance(from)),
            Self::Area(ring, _) => distance_outside(ring, from),
        }
    }
}

impl Default for Goal {
    /// [`Goal::stand`].
    fn default() -> Self {
        Self::stand()
    }
}

impl<P: Into<Position>> From<P> for Goal {
    fn from(point: P) -> Self {
        Self::point(point)
    }
}

impl Goal {
    pub(crate) fn of(stages: impl IntoIterator<Item = Stage>) -> Self {
        Self { stages: stages.into_iter().collect(), repeats: false }
    }

    /// Stand, step aside for others, and return to the place.
    pub fn stand() -> Self {
        Self { stages: Arc::default(), repeats: false }
    }

    /// Walk to a point. If others who were sent there fill it, stop at their edge.
    pub fn point(point: impl Into<Position>) -> Self {
        Self::of([Stage::Reach(vec![Target::Point(point.into())])])
    }

    /// Walk to the reachable place that is nearest to a point, as a player means by a click. The point may be in
    /// an obstacle, off the map, or cut off. One whom a door, excluded ground or held agents stop walks up to
    /// that, reports [`NoRoute`](crate::Event::NoRoute) there, and goes on when the way opens.
    pub fn near(point: impl Into<Position>) -> Self {
        Self::of([Stage::Reach(vec![Target::Near(point.into())])])
    }

    /// Walk a path of your own, straight from point to point. The crowd plans only the way to a point that is out of
    /// sight. A group makes for the last point by its own way.
    pub fn path(points: impl IntoIterator<Item = impl Into<Position>>) -> Self {
        Self::of([Stage::Reach(vec![Target::Path(points.into_iter().map(Into::into).collect())])])
    }

    /// Walk until inside a ring. Its first point's height tells its floor.
    pub fn area(ring: impl IntoIterator<Item = impl Into<Position>>) -> Self {
        let ring = Vec::from_iter(ring.into_iter().map(Into::into));
        Self::of([Stage::Reach(vec![Target::Area(
            ring.iter().map(|at| at.xy()).collect(),
            ring.first().and_then(|at| at.height()),
        )])])
    }

    /// Walk to whichever of the points and areas in these goals is quickest to reach, queues
    /// included. Their other parts are left out.
    pub fn any_of(goals: impl IntoIterator<Item = Self>) -> Self {
        let stages = goals.into_iter().flat_map(|goal| goal.stages.to_vec());
        Self::of([Stage::Reach(
            stages.flat_map(|stage| if let Stage::Reach(targets) = stage { targets } else { Vec::new() }).collect(),
        )])
    }

    /// Walk to one random point after another.
    pub fn roam() -> Self {
        ROAM.clone()
    }

    /// Pick a way at each junction, and turn back only in a dead end.
    pub fn wander() -> Self {
        Self::of([Stage::Wander])
    }

    /// Keep walking to another agent, for as long as that is in the crowd. Several surround one that stands.
    pub fn follow(leader: AgentId) -> Self {
        Self::of([Stage::Follow(leader)])
    }

    /// Move at this velocity, sliding along walls, as a player does. The others avoid it.
    pub fn drive(velocity: impl Into<DVec2>) -> Self {
        Self::of([Stage::Drive(velocity.into())])
    }

    /// This, and then another. A point that is not the last is only passed, within a metre.
    pub fn then(self, next: impl Into<Self>) -> Self {
        Self::of(self.stages.iter().chain(&*next.into().stages).cloned())
    }

    /// Start over after the last part.
    pub fn repeat(self) -> Self {
        Self { repeats: true, ..self }
    }
}

/// Shared, so that a million roamers cost one allocation.
static ROAM: std::sync::LazyLock<Goal> = std::sync::LazyLock::new(|| Goal::of([Stage::Roam]));

/// How far a point is outside a ring: 0 inside it.
pub fn distance_outside(ring: &[DVec2], point: DVec2) -> f64 {
    let (mut is_inside, mut nearest) = (false, f64::INFINITY);
    for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        is_inside ^= (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y);
        nearest = nearest.min(nearest_on_edge([a, b], point).distance_squared(point));
    }
    if is_inside { 0.0 } else { nearest.sqrt() }
}

pub(crate) fn nearest_on_edge([a, b]: [DVec2; 2], point: DVec2) -> DVec2 {
    a + (b - a) * ((point - a).dot(b - a) / a.distance_squared(b).max(f64::MIN_POSITIVE)).clamp(0.0, 1.0)
}

pub(crate) fn nearest_on_ring(ring: &[DVec2], point: DVec2) -> Option<DVec2> {
    let on_edges = ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| nearest_on_edge([a, b], point));
    on_edges.min_by(|a, b| a.distance_squared(point).total_cmp(&b.distance_squared(point)))
}
