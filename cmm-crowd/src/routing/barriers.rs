//! What stops an agent beside the walls: the doors that are closed to it, and the ground that it excludes.

use cmm_map::internal::HalfId;
use cmm_query::{Planner, Query};
use glam::{DVec2, Vec2};

use super::doors::{ClosedDoors, Doors};
use crate::api::agent::Profile;

/// Those of a whole crowd.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub planner: &'a Planner,
    pub doors: &'a Doors,
    pub profiles: &'a [Query],
}

impl<'a> Ground<'a> {
    pub fn has_barriers(self) -> bool {
        self.doors.are_any_closed() || self.profiles.iter().any(Query::excludes_any)
    }

    /// On the floor of a point that is in or near a half.
    #[inline]
    pub fn barriers_of(self, profile: Option<Profile>, footing: (DVec2, HalfId)) -> Barriers<'a> {
        let exclusions = profile.and_then(|own| self.profiles.get(own.index())).filter(|query| query.excludes_any());
        Barriers { planner: self.planner, doors: self.doors.of(profile), exclusions, footing }
    }
}

/// Those of one profile, on one floor.
#[derive(Clone, Copy)]
pub struct Barriers<'a> {
    pub planner: &'a Planner,
    doors: &'a ClosedDoors,
    exclusions: Option<&'a Query>,
    footing: (DVec2, HalfId),
}

impl Barriers<'_> {
    /// On another floor.
    pub fn near(self, footing: (DVec2, HalfId)) -> Self {
        Self { footing, ..self }
    }

    /// Whether a closed door lies across a line.
    #[inline]
    pub fn is_shut(self, line: [DVec2; 2]) -> bool {
        self.doors.bar(line, self.planner, self.footing)
    }

    pub fn excludes(self, point: DVec2) -> bool {
        self.exclusions.is_some_and(|query| self.planner.is_excluded(self.footing, point, query))
    }

    /// Whether a line leads from allowed ground onto excluded ground.
    #[inline]
    pub fn is_trespass(self, line: [DVec2; 2]) -> bool {
        self.exclusions.is_some_and(|query| self.planner.first_exclusion(self.footing, line, query).is_some())
    }

    pub fn bar(self, line: [DVec2; 2]) -> bool {
        self.is_shut(line) || self.is_trespass(line)
    }

    /// Whether a disc gets straight from a point of a half to another point.
    pub fn admit(self, from: (DVec2, HalfId), to: DVec2, radius: f64) -> bool {
        self.planner.is_free(from, to, radius) && !self.near(from).bar([from.0, to])
    }

    /// Turns a move along what is in its way. Says whether it must be checked again if a wall turns it too.
    pub fn hold(self, position: DVec2, radius: f32, step: &mut Vec2) -> bool {
        /// In metres, kept from a border so that rounding cannot cross it.
        const MARGIN: f32 = 0.01;
        /// In a corner, a move along one border may cross the next.
        const MOST_BORDERS: u32 = 3;
        let is_near_door = self.doors.hold(position, radius, step, self.planner, self.footing);
        let Some(query) = self.exclusions else { return is_near_door };
        for _ in 0..MOST_BORDERS {
            let line = [position, position + step.as_dvec2()];
            let Some((share, border)) = self.planner.first_exclusion(self.footing, line, query) else { return true };
            let across = step.reject_from_normalized(border.as_vec2());
            *step += across.clamp_length_max((across.length() * share as f32 - MARGIN).max(0.0)) - across;
        }
        *step = Vec2::ZERO;
        false
    }
}
