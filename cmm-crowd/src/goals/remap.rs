//! Moves a crowd to an edited map, and finds those to whom a change matters.

use cmm_query::internal::{crosses, nearest_fit};
use glam::DVec2;

use crate::api::error::CrowdError;
use crate::api::goal::nearest_on_edge;
use crate::routing::prepared::PreparedMap;
use crate::store::roster::{Activity, Need, Slot};
use crate::store::route::{Ending, origin};
use crate::store::walls::WallSense;
use crate::world::World;

/// The lowest and the highest corner of a box.
type Bounds = [DVec2; 2];

fn distance_to([min, max]: Bounds, point: DVec2) -> f64 {
    point.distance(point.clamp(min, max))
}

/// Whether a line comes within `margin` of a box.
fn passes(line @ [from, to]: [DVec2; 2], bounds @ [min, max]: Bounds, margin: f64) -> bool {
    let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
    let is_near = |corner: &DVec2| nearest_on_edge(line, *corner).distance(*corner) <= margin;
    (from.min(to) - margin).cmple(max).all()
        && (from.max(to) + margin).cmpge(min).all()
        && (line.iter().any(|&end| distance_to(bounds, end) <= margin)
            || corners.iter().any(is_near)
            || [0, 1].iter().any(|&first| crosses(line, [corners[first], corners[first + 2]]).is_some()))
}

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
            let radius = f64::from(self.columns.bodies[index].radius);
            let place = nearest_fit(&map, self.columns.positions[index], radius, f64::INFINITY, None);
            place.map(|place| (index, place)).ok_or(CrowdError::NoRoom { wanted: 1, radius, room: 0 })
        };
        let places: Vec<_> = (0..self.columns.len()).filter(is_touched).map(place_of).collect::<Result<_, _>>()?;

        let everything = || vec![[DVec2::splat(-1e30), DVec2::splat(1e30)]];
        let boxes = map.changes_since(&self.given_map).map_or_else(everything, Iterator::collect);
        let opens_ground = map
            .patches_since(&self.given_map)
            .is_none_or(|edits| edits.iter().any(|edit| edit.change.opens_from < u64::MAX));
        self.planning.set_map(prepared);
        (self.given_map, self.map) = (map.clone(), map);
        for (index, place) in places {
            if std::mem::replace(&mut self.columns.positions[index], place.point()) != place.point() {
                self.grid.upset();
            }
            self.columns.walls[index] = WallSense::at(&self.map, &place);
        }
        Ok(self.review_routes(&boxes, opens_ground))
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
