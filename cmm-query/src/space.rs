//! Questions about space that need no search.

use cmm_map::internal::Anchor;
use cmm_map::{Location, Position};
use glam::DVec2;

use crate::ends::{End, check_finite, locate_disc};
use crate::error::{Endpoint, QueryError};
use crate::fit::{nearest_fit, region_of};
use crate::planner::Planner;
use crate::query::{Query, check_distance, check_radius};
use crate::variation::scramble;

/// Where a cast met a wall.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Hit {
    /// Where the disc's centre stops.
    pub point: Position,
    /// How far it got.
    pub distance: f64,
    /// The unit vector that points away from the wall.
    pub normal: DVec2,
}

/// Where a random point is to be.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Scope {
    circle: Option<(Position, f64)>,
    origin: Option<Position>,
}

impl Scope {
    /// Anywhere on the map.
    pub const ANYWHERE: Self = Self { circle: None, origin: None };

    /// Only within a straight-line distance of a point.
    #[must_use]
    pub fn within(self, centre: impl Into<Position>, distance: f64) -> Self {
        Self { circle: Some((centre.into(), distance)), ..self }
    }

    /// Only where the disc can walk to from a point.
    #[must_use]
    pub fn reachable_from(self, origin: impl Into<Position>) -> Self {
        Self { origin: Some(origin.into()), ..self }
    }
}

impl Planner {
    /// The nearest point within `distance` at which a disc fits, if there is one.
    pub fn nearest_valid(
        &self,
        point: impl Into<Position>,
        radius: f64,
        distance: f64,
    ) -> Result<Option<Location>, QueryError> {
        let point = point.into();
        check_radius(radius).and(check_finite(point, Endpoint::Start))?;
        check_distance("distance", if distance == f64::INFINITY { 0.0 } else { distance })?;
        Ok(nearest_fit(self.map(), point, radius, distance, None))
    }

    /// Moves a disc in a straight line, and says where it first meets a wall. Radius 0 casts a ray.
    pub fn cast(
        &self,
        from: impl Into<Position>,
        to: impl Into<Position>,
        radius: f64,
    ) -> Result<Option<Hit>, QueryError> {
        let (from, to) = self.line(from.into(), to.into(), radius)?;
        Ok(self.hit(from, to, radius))
    }

    /// Moves a disc towards a point, sliding along the walls that it meets, and says where it ends.
    pub fn slide(
        &self,
        from: impl Into<Position>,
        to: impl Into<Position>,
        radius: f64,
    ) -> Result<Position, QueryError> {
        const MOST_WALLS: usize = 8;
        let (mut at, mut to) = self.line(from.into(), to.into(), radius)?;
        let wish = to - at.0;
        for _ in 0..MOST_WALLS {
            let Some(hit) = self.hit(at, to, radius) else { return Ok(self.lifted(self.moved(at, to))) };
            let onward = (to - *hit.point).reject_from_normalized(hit.normal);
            if onward.dot(wish) <= 0.0 {
                return Ok(hit.point);
            }
            (at, to) = (self.moved(at, *hit.point), *hit.point + onward);
        }
        Ok(self.lifted(at))
    }

    /// A point and its layer, after a straight move.
    fn moved(&self, (from, layer): Anchor, to: DVec2) -> Anchor {
        (to, self.map().floors().map_or(0, |floors| floors.layer_after(layer, from, to)))
    }

    fn lifted(&self, (point, layer): Anchor) -> Position {
        Position::new(point, self.map().floors().map(|floors| floors.ground(layer, point).0))
    }

    /// A line from where a disc fits, cut off once it has surely left the map.
    fn line(&self, from: Position, to: Position, radius: f64) -> Result<(Anchor, DVec2), QueryError> {
        check_radius(radius).and(check_finite(to, Endpoint::Goal))?;
        let start = End::settle(&self.index.atlas, from, &Query::new(radius), Endpoint::Start)?.place;
        let (reach, offset) = (2.0 * self.map().bounds()[0].distance(self.map().bounds()[1]), *to - start.point());
        let far = offset.abs().max_element();
        let end = if far > reach { start.point() + offset / far * reach } else { *to };
        Ok(((start.point(), self.map().layer_of(&start) as u32), end))
    }

    pub(crate) fn hit(&self, start @ (from, layer): Anchor, to: DVec2, radius: f64) -> Option<Hit> {
        // A ray has a little width, so that it ends on its own side of a thin wall.
        let (walls, radius) = (&self.index.atlas.walls, radius.max(2.0 * self.map().tolerance()));
        let (distance, normal) = match self.map().floors() {
            None => walls.first_hit(from, to, radius),
            Some(floors) => walls.first_hit_on(floors, layer, from, to, radius),
        }?;
        Some(Hit {
            point: self.lifted(self.moved(start, from + (to - from).normalize_or_zero() * distance)),
            distance,
            normal,
        })
    }

    /// The radius of the widest disc that can walk from one point to another, if any can. It takes
    /// no search, and no account of doors, links or costs.
    pub fn widest_radius(&self, from: impl Into<Position>, to: impl Into<Position>) -> Result<Option<f64>, QueryError> {
        let map = self.map();
        let ends =
            [locate_disc(map, from.into(), 0.0, Endpoint::Start)?, locate_disc(map, to.into(), 0.0, Endpoint::Goal)?];
        let [a, b] = ends.map(|end| map.axis().cell(end.half()).wider_node());
        Ok(map.regions().widest_between(a, b).map(|widest| widest.min(ends[0].clearance()).min(ends[1].clearance())))
    }

    /// Whether a disc fits at two points and can walk between them, in the sense of
    /// [`widest_radius`](Self::widest_radius).
    pub fn is_reachable(
        &self,
        from: impl Into<Position>,
        to: impl Into<Position>,
        radius: f64,
    ) -> Result<bool, QueryError> {
        check_radius(radius)?;
        match self.widest_radius(from, to) {
            Err(QueryError::Outside { .. }) => Ok(false),
            widest => Ok(widest?.is_some_and(|widest| widest >= self.map().clearance_needed(radius))),
        }
    }

    /// A uniformly random point at which a disc fits. Each seed gives its own. There is none if
    /// 10,000 tries find no room.
    pub fn random_point(&self, radius: f64, scope: Scope, seed: u64) -> Result<Option<Position>, QueryError> {
        const TRIES: usize = 10_000;
        check_radius(radius)?;
        let (map, sampler) = (self.map(), self.index.atlas.sampler());
        let origin = scope.origin.map(|origin| locate_disc(map, origin, radius, Endpoint::Start)).transpose()?;
        let (centre, distance) = scope.circle.unwrap_or((DVec2::ZERO.into(), f64::MAX));
        check_finite(centre, Endpoint::Start).and(check_distance("distance", distance))?;
        let mut state = scramble(seed);
        let mut random = || {
            state = state.wrapping_add(0x9E37_79B9_7F4A_7C15);
            (scramble(state) >> 11) as f64 / (1_u64 << 53) as f64
        };
        let suits = |here: &Location| {
            here.clearance() >= map.clearance_needed(radius)
                && here.point().distance(centre.xy()) <= distance
                && origin
                    .is_none_or(|origin| region_of(map, origin.half(), radius) == region_of(map, here.half(), radius))
        };
        let mut candidate = || match &origin {
            _ if 4.0 * distance * distance < sampler.area() => map.locate(Position::new(
                *centre + (DVec2::new(random(), random()) * 2.0 - 1.0) * distance,
                centre.height(),
            )),
            Some(origin) => Some(sampler.reachable_from(origin, radius, &mut random)),
            None => sampler.try_anywhere(radius, &mut random),
        };
        Ok((0..TRIES).find_map(|_| candidate().filter(suits)).map(|here| map.position_of(&here)))
    }
}
