//! Moves a crowd to an edited map. Cells are numbered anew by each edit, so routes are translated.

use cmm_map::CorridorMap;
use cmm_map::internal::HalfId;
use cmm_query::internal::{Route, Run, nearest_fit};

use crate::backbone::Backbone;
use crate::crowd::Crowd;
use crate::error::CrowdError;
use crate::guide::Aim;
use crate::planning::Planning;
use crate::roster::{Slot, Status};
use crate::walls::WallSense;

/// For the halves of one map, the same ones of another.
struct Dictionary<'a> {
    maps: [&'a CorridorMap; 2],
    /// By cell, once it has been looked up.
    known: Vec<Option<Option<HalfId>>>,
}

impl Dictionary<'_> {
    fn half(&mut self, id: HalfId) -> Option<HalfId> {
        let [old, new] = self.maps;
        let along = *self.known[id.cell() as usize].get_or_insert_with(|| {
            let (cell, slack) = (old.axis().cell(HalfId::along(id.cell())), 10.0 * old.tolerance());
            let is_same = |&half: &HalfId| {
                let other = new.axis().cell(half);
                let pairs = [
                    (other.from.point, cell.from.point),
                    (other.to.point, cell.to.point),
                    (other.right.foot, cell.right.foot),
                    (other.left.foot, cell.left.foot),
                ];
                pairs.into_iter().all(|(one, other)| one.distance(other) <= slack)
            };
            new.buckets()
                .cells_within(cell.point(0.5), slack)
                .map(HalfId::along)
                .flat_map(|half| [half, half.twin()])
                .find(is_same)
        });
        along.map(|half| if id.is_along() { half } else { half.twin() })
    }

    fn runs(&mut self, runs: impl Iterator<Item = Run>) -> Option<Vec<Run>> {
        let mut route = Route::default();
        for half in runs.flat_map(|run| std::iter::successors(Some(run.first), move |&half| run.after(half))) {
            route.push(self.half(half)?);
        }
        Some(route.runs)
    }

    /// Fails if a cell of what is left of the route has changed.
    fn translate(&mut self, slot: &mut Slot) -> Option<()> {
        let cursor = slot.guide().cursor;
        let runs = std::mem::take(&mut slot.runs);
        slot.runs = self.runs(cursor.rest_of(&runs))?.into();
        let first = *slot.runs.first()?;
        slot.guide_mut().renumber(first);
        for leg in slot.onward.iter_mut().flat_map(|onward| &mut onward.legs) {
            leg.route.runs = self.runs(leg.route.runs.iter().copied())?;
        }
        Some(())
    }
}

impl Crowd {
    /// Goes on with a map that was edited from the crowd's, and returns how many agents and groups
    /// must plan again: those whose routes it touches, and those who had none. An agent under a new
    /// obstacle is moved to the nearest place at which it fits.
    pub fn set_map(&mut self, map: &CorridorMap) -> Result<usize, CrowdError> {
        if map.identity() != self.map.identity() {
            return Err(CrowdError::OtherMap);
        }
        let (given_map, map) = (map.clone(), map.in_order());
        let place_of = |index: usize| {
            let radius = f64::from(self.columns.bodies[index].radius);
            nearest_fit(map, self.columns.positions[index], radius, f64::INFINITY, None).ok_or(CrowdError::NoRoom {
                wanted: 1,
                radius,
                room: 0,
            })
        };
        let places: Vec<_> = (0..self.len()).map(place_of).collect::<Result<_, _>>()?;
        let old = std::mem::replace(&mut self.map, map.clone());
        self.given_map = given_map;
        let (queue, profiles) = (std::mem::take(&mut self.planning.queue), std::mem::take(&mut self.planning.profiles));
        (self.planning, self.backbone) = (Planning::new(map), Backbone::new(map));
        (self.planning.queue, self.planning.profiles) = (queue, profiles);
        self.doors.reset(map, self.doors.is_open.clone());
        self.flights.forget_airspace();

        let mut dictionary = Dictionary { maps: [&old, map], known: vec![None; old.axis().cell_count() as usize] };
        let mut replanned = self.groups.move_to(&old, map);
        for (index, place) in places.into_iter().enumerate() {
            let (number, aim) = (self.columns.bodies[index].slot, &mut self.columns.aims[index]);
            let was_moved = std::mem::replace(&mut self.columns.positions[index], place.point()) != place.point();
            self.columns.walls[index] = WallSense::at(map, &place);
            let slot = &mut self.roster.slots[number as usize];
            let is_routed = slot.has_destination && slot.status == Status::Active && !slot.runs.is_empty();
            if is_routed && !was_moved && dictionary.translate(slot).is_some() {
                continue;
            }
            slot.forget_route();
            *aim = Aim { valid_for: if aim.is_for_a_place() { f32::INFINITY } else { aim.valid_for }, ..*aim };
            if slot.stage().is_some() && (is_routed || slot.status == Status::Barred) {
                self.planning.request(&mut self.roster, number);
                replanned += 1;
            }
        }
        Ok(replanned)
    }
}
