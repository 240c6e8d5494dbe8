//! Moves a crowd to an edited map, and finds those to whom a change matters.

use cmm_map::Location;
use glam::DVec2;

use super::eviction;
use crate::api::error::CrowdError;
use crate::routing::boxes::{Bounds, distance_to, passes};
use crate::routing::prepared::PreparedMap;
use crate::store::roster::{Activity, Need, Slot};
use crate::store::route::{Ending, origin};
use crate::store::walls::WallSense;
use crate::world::World;

impl World {
    /// Returns how many agents must plan again.
    pub fn set_map(&mut self, prepared: PreparedMap) -> Result<usize, CrowdError> {
        let map = prepared.map().clone();
        if map.identity() != self.map.identity() {
            return Err(CrowdError::OtherMap);
        }
        // A wall can only have changed for those whose cell has.
        let rewritten = map.patches_since(&self.map).map(|edits| {
            let mut cells = Vec::from_iter(edits.iter().flat_map(|edit| &edit.rewritten.cells).copied());
            cells.sort_unstable();
            cells
        });
        let is_touched = |&index: &usize| {
            rewritten.as_ref().is_none_or(|cells| cells.binary_search(&self.columns.walls[index].half.cell()).is_ok())
        };
        let place_of = |index: usize| {
            let (body, from) =
                (&self.columns.bodies[index], (self.columns.positions[index], self.columns.walls[index].half));
            let radius = f64::from(body.radius);
            let place = eviction::new_place(&map, self.barriers_of(body.slot), from, radius);
            place.map(|place| (index, place)).ok_or(CrowdError::NoRoom { wanted: 1, radius, room: 0 })
        };
        let places: Vec<_> = (0..self.columns.len()).filter(is_touched).map(place_of).collect::<Result<_, _>>()?;

        let everything = || vec![[DVec2::splat(-1e30), DVec2::splat(1e30)]];
        let boxes = map.changes_since(&self.given_map).map_or_else(everything, Iterator::collect);
        let opens_ground = map.patches_since(&self.given_map).is_none_or(|edits| {
            edits.iter().any(|edit| edit.change.opens_from < u64::MAX || edit.change.alters_features)
        });
        self.planning.set_map(prepared);
        self.given_map = map.clone();
        let old = std::mem::replace(&mut self.map, map);
        if old.doors() != self.map.doors() {
            self.reset_doors(self.doors.states_on(&self.planning.planner));
        }
        for (index, mut place) in places {
            if place.point() != self.columns.positions[index] {
                place = self.apart_from_held(index, place);
            }
            let shift = place.point().distance(self.columns.positions[index]);
            self.columns.walls[index] = WallSense::at(&self.map, &place);
            if shift > 0.0 {
                self.put(index, &place);
            }
            if shift > f64::from(self.columns.bodies[index].radius) {
                self.forget_place(index);
            }
        }
        if old.links() != self.map.links() {
            self.renumber_links(&old);
        }
        self.is_blockade_stale |= !self.planning.blockade.is_empty();
        Ok(self.review_routes(&boxes, opens_ground))
    }

    /// Held agents are never pushed apart, so one that is moved must not land on another.
    fn apart_from_held(&self, index: usize, place: Location) -> Location {
        let body = self.columns.bodies[index];
        if !self.controls.get(&body.slot).is_some_and(|control| control.is_held) {
            return place;
        }
        let held = self.controls.iter().filter(|&(&slot, control)| control.is_held && slot != body.slot);
        let others = held.filter_map(|(&slot, _)| self.roster.index(slot));
        let discs = Vec::from_iter(
            others.map(|other| (self.columns.positions[other], self.columns.bodies[other].radius.into())),
        );
        eviction::free_place_beside(self.barriers_of(body.slot), place, body.radius.into(), &discs).unwrap_or(place)
    }

    /// After a change within some boxes. Those whose routes it touches plan again, and so do those who had none;
    /// their number is returned. If it may have opened a way, those whom that could serve follow them.
    pub(super) fn review_routes(&mut self, boxes: &[Bounds], may_open: bool) -> usize {
        let (mut touched, mut hopeful) = (Vec::new(), Vec::new());
        for (index, body) in self.columns.bodies.iter().enumerate() {
            let (slot, here) = (&self.roster.slots[body.slot as usize], self.columns.positions[index]);
            let could_serve = |&bounds: &Bounds| {
                !self.map.links().is_empty()
                    || distance_to(bounds, here) + distance_to(bounds, slot.goal_point) < slot.route.cost.into()
            };
            if slot.activity == Activity::Barred {
                touched.push((body.slot, Need::Order));
            } else if slot.has_route() && self.is_way_touched(slot, here, boxes, 2.0 * f64::from(body.radius)) {
                // One who is about to walk into the change finds that out for itself, and then goes first.
                touched.push((body.slot, Need::Whim));
            } else if may_open && slot.has_route() && boxes.iter().any(could_serve) {
                hopeful.push((body.slot, Need::Review));
            }
        }
        for &(slot, need) in touched.iter().chain(&hopeful) {
            self.roster.slots[slot as usize].route.cost = f32::INFINITY;
            self.request(slot, need);
        }
        touched.len()
    }

    fn is_way_touched(&self, slot: &Slot, here: DVec2, boxes: &[Bounds], margin: f64) -> bool {
        let (origin, mut from) = (origin(&self.map), here);
        let corners = slot.route.corners.iter().skip(slot.guide().next as usize).map(|corner| corner.point(origin));
        corners.chain((slot.route.ending == Ending::Goal).then_some(slot.goal_point)).any(|to| {
            let line = [std::mem::replace(&mut from, to), to];
            boxes.iter().any(|&bounds| passes(line, bounds, margin))
        })
    }
}
