//! Moves a crowd to an edited map. Cells are numbered anew by each edit, so routes are translated.

use cmm_map::CorridorMap;
use cmm_map::internal::{Cell, HalfId};
use cmm_query::internal::{Route, Run, nearest_fit};

use crate::api::error::CrowdError;
use crate::routing::prepared::PreparedMap;
use crate::store::intent::Aim;
use crate::store::roster::{Slot, Status};
use crate::store::walls::WallSense;
use crate::world::World;

/// For the halves of one map in order, the same ones of another.
struct Dictionary<'a> {
    /// As the host gave them.
    maps: [&'a CorridorMap; 2],
    /// In their own numbering, and sorted. None if they do not share one.
    rewritten: Option<Vec<u32>>,
}

impl<'a> Dictionary<'a> {
    fn new(maps @ [old, new]: [&'a CorridorMap; 2]) -> Self {
        let cells = new.patches_since(old).map(|edits| edits.iter().flat_map(|edit| &edit.rewritten.cells).copied());
        let mut rewritten = cells.map(Vec::from_iter);
        rewritten.iter_mut().for_each(|cells| cells.sort_unstable());
        Self { maps, rewritten }
    }

    fn half(&self, id: HalfId) -> Option<HalfId> {
        let own = self.maps[0].own_half(id);
        let is_kept = self.rewritten.as_ref().is_some_and(|cells| cells.binary_search(&own.cell()).is_err());
        if is_kept { Some(self.maps[1].ordered_half(own)) } else { self.half_by_shape(id) }
    }

    /// An edit may have traced a cell again, and found it as it was.
    fn half_by_shape(&self, id: HalfId) -> Option<HalfId> {
        let [old, new] = self.maps.map(CorridorMap::in_order);
        let (cell, slack) = (old.axis().cell(id), 10.0 * old.tolerance());
        let marks = |cell: Cell| [cell.from.point, cell.to.point, cell.right.foot, cell.left.foot];
        let is_same = |&half: &HalfId| {
            marks(new.axis().cell(half)).into_iter().zip(marks(cell)).all(|(one, other)| one.distance(other) <= slack)
        };
        new.buckets().cells_within(cell.point(0.5), slack).flat_map(HalfId::both).find(is_same)
    }

    fn runs(&self, runs: impl Iterator<Item = Run>) -> Option<Vec<Run>> {
        let mut route = Route::default();
        for half in runs.flat_map(|run| std::iter::successors(Some(run.first), move |&half| run.after(half))) {
            route.push(self.half(half)?);
        }
        Some(route.runs)
    }

    /// Fails if a cell of what is left of the route has changed.
    fn translate(&self, slot: &mut Slot) -> Option<()> {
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

impl World {
    /// Returns how many agents must plan again.
    pub fn set_map(&mut self, prepared: PreparedMap) -> Result<usize, CrowdError> {
        let map = prepared.map().in_order();
        if map.identity() != self.map.identity() {
            return Err(CrowdError::OtherMap);
        }
        let place_of = |index: usize| {
            let radius = f64::from(self.columns.bodies[index].radius);
            nearest_fit(map, self.columns.positions[index], radius, f64::INFINITY, None).ok_or(CrowdError::NoRoom {
                wanted: 1,
                radius,
                room: 0,
            })
        };
        let places: Vec<_> = (0..self.columns.len()).map(place_of).collect::<Result<_, _>>()?;
        let old = std::mem::replace(&mut self.prepared, prepared.clone());
        self.map = map.clone();
        self.planning.forget_map();
        self.doors.reset(map, self.doors.is_open.clone());

        let dictionary = Dictionary::new([old.map(), prepared.map()]);
        let mut replanned = 0;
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

#[cfg(test)]
mod tests {
    use cmm_build::{Editor, Role};

    use super::*;

    #[test]
    fn cells_found_by_number_are_those_found_by_shape() {
        let first = cmm_build::bake(&cmm_levels::generate::city(120.0, 1).unwrap().level()).unwrap();
        let mut editor = Editor::new(&first).unwrap();
        for at in (1..12).map(|index| f64::from(index) * 10.0) {
            let old = editor.map().clone();
            editor.insert(Role::Obstacle, [[at, at], [at + 9.0, at + 1.0], [at + 2.0, at + 8.0]]);
            let dictionary = Dictionary::new([&old, editor.commit().unwrap()]);
            assert!(dictionary.rewritten.is_some());
            for half in old.in_order().axis().cell_ids().flat_map(HalfId::both) {
                assert_eq!(dictionary.half(half), dictionary.half_by_shape(half));
            }
        }
    }
}
