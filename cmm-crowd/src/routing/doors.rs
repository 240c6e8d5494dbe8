//! The doors that are closed to a crowd, and to each of its profiles.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, DoorId};
use cmm_query::internal::{BoxTree, crosses};
use cmm_query::{Planner, Query};
use glam::{DVec2, Vec2};

use crate::api::agent::Profile;
use crate::api::goal::nearest_on_edge;

pub struct Doors {
    /// For each of the map's doors, unless a profile says otherwise.
    pub is_open: Vec<bool>,
    /// Those that are not as the map has them.
    changed: Vec<(DoorId, bool)>,
    common: ClosedDoors,
    /// For each profile that has other doors closed.
    by_profile: Vec<Option<ClosedDoors>>,
}

impl Doors {
    pub fn new(planner: &Planner, is_open: Vec<bool>, profiles: &[Query]) -> Self {
        let map = planner.map();
        let differing = map.doors().iter().zip(&is_open).filter(|entry| entry.0.is_open != *entry.1);
        let changed = differing.filter_map(|(door, &is_open)| Some((map.door(&door.name)?, is_open))).collect();
        let mut doors = Self { common: ClosedDoors::new(map, &is_open), is_open, changed, by_profile: Vec::new() };
        profiles.iter().for_each(|profile| doors.add_profile(planner, profile));
        doors
    }

    pub fn add_profile(&mut self, planner: &Planner, profile: &Query) {
        let is_open = planner.open_doors(&self.apply(profile.clone()));
        self.by_profile.push((is_open != self.is_open).then(|| ClosedDoors::new(planner.map(), &is_open)));
    }

    /// How the doors of an edited map stand.
    pub fn states_on(&self, planner: &Planner) -> Vec<bool> {
        planner.open_doors(&self.apply(Query::default()))
    }

    #[inline]
    pub fn of(&self, profile: Option<Profile>) -> &ClosedDoors {
        profile.and_then(|profile| self.by_profile.get(profile.index())?.as_ref()).unwrap_or(&self.common)
    }

    pub fn are_any_closed(&self) -> bool {
        self.by_profile.iter().flatten().chain([&self.common]).any(ClosedDoors::are_any)
    }

    /// What one with a profile, or with none, plans by.
    pub fn query_of(&self, profiles: &[Query], profile: Option<Profile>) -> Query {
        self.apply(profile.and_then(|own| profiles.get(own.index())).cloned().unwrap_or_default())
    }

    /// Gives a query the doors that it has no setting for, as they stand.
    pub fn apply(&self, mut query: Query) -> Query {
        self.changed.iter().for_each(|&(door, is_open)| query.default_door(door, is_open));
        query
    }
}

pub struct ClosedDoors {
    /// Each with its index in the map.
    lines: Vec<([DVec2; 2], usize)>,
    index: BoxTree,
}

impl ClosedDoors {
    fn new(map: &CorridorMap, is_open: &[bool]) -> Self {
        let lines = Vec::from_iter(map.doors().iter().map(|door| door.ends).zip(0..).filter(|line| !is_open[line.1]));
        Self { index: BoxTree::new(lines.iter().map(|line| line.0)), lines }
    }

    fn are_any(&self) -> bool {
        !self.lines.is_empty()
    }

    /// Whether a closed door lies across a line. Only those count that are on the floor of `footing`.
    #[inline]
    pub fn bar(&self, [from, to]: [DVec2; 2], planner: &Planner, footing: (DVec2, HalfId)) -> bool {
        let mut is_barred = false;
        if self.are_any() {
            // A door often runs through a node of the axis, so the line is taken to be a little longer.
            let more = (to - from) * 1e-4;
            self.index.near([from.min(to), from.max(to)], |door| {
                let (ends, door) = self.lines[door];
                is_barred |= crosses([from, to + more], ends)
                    .is_some_and(|share| planner.is_door_near(footing, door, from.lerp(to, share)));
            });
        }
        is_barred
    }

    /// Shortens a move that would take a body into a closed door, and says whether one is near.
    pub fn hold(
        &self,
        position: DVec2,
        radius: f32,
        step: &mut Vec2,
        planner: &Planner,
        footing: (DVec2, HalfId),
    ) -> bool {
        let (reach, mut is_near) = (f64::from(radius + step.length()), false);
        self.index.near([position - reach, position + reach], |door| {
            let (ends, door) = self.lines[door];
            let nearest = nearest_on_edge(ends, position);
            if !planner.is_door_near(footing, door, nearest) {
                return;
            }
            let (normal, distance) = (position - nearest).as_vec2().normalize_and_length();
            // One who was in the doorway when it closed is let out, and no further in.
            *step += normal * ((radius - distance).min(0.0) - normal.dot(*step)).max(0.0);
            is_near = true;
        });
        is_near
    }
}
