//! Takes agents over off-map links.

use cmm_map::{CorridorMap, Tag};
use cmm_query::internal::nearest_fit;

use super::halt;
use crate::api::agent::Event;
use crate::api::error::{CrowdError, in_range};
use crate::api::ids::AgentId;
use crate::api::navigation::Status;
use crate::store::roster::{Activity, Crossing, Need};
use crate::world::World;

/// In seconds. One who waits for a full link asks again this often.
const PATIENCE: f32 = 0.1;

impl World {
    pub fn set_link_capacity(&mut self, tag: Tag, capacity: Option<usize>) -> Result<(), CrowdError> {
        let name = self.map.annotations().tag_names().nth(tag.0.index as usize);
        let name = name.filter(|_| tag.0.map == self.given_map.identity()).ok_or(CrowdError::NoSuchTag)?.to_owned();
        match capacity {
            Some(most) => self.link_capacities.insert(name, in_range("capacity", most as f64, 1.0..=1e9)? as u32),
            None => self.link_capacities.remove(&name),
        };
        Ok(())
    }

    pub fn finish_link(&mut self, id: AgentId) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        if self.roster.slots[id.index()].activity != Activity::AtLink {
            return Err(CrowdError::NotAtLink(id));
        }
        self.cross_link(id.slot, index);
        Ok(())
    }

    /// The link that an agent is on.
    pub(crate) fn crossing_of(&self, slot: u32) -> Option<&Crossing> {
        let state = &self.roster.slots[slot as usize];
        state.crossing.as_deref().filter(|_| state.activity == Activity::AtLink)
    }

    fn is_full(&self, link: u32) -> bool {
        self.link_capacities.get(&self.map.links()[link as usize].tag).is_some_and(|&most| {
            let others = self.watched.iter().filter_map(|&slot| self.crossing_of(slot));
            others.filter(|crossing| crossing.link == link).count() >= most as usize
        })
    }

    fn crossing_time(&self, link: u32, index: usize) -> f64 {
        self.map.links()[link as usize].cost / f64::from(self.columns.bodies[index].speed)
    }

    pub(super) fn enter_link(&mut self, slot: u32, index: usize) {
        let Some(link) = self.roster.slots[slot as usize].crossing.as_ref().map(|own| own.link) else { return };
        if self.is_full(link) {
            (self.columns.aims[index].speed, self.columns.aims[index].valid_for) = (0.0, PATIENCE);
            return;
        }
        let across_at = if self.options.manual_links { f64::MAX } else { self.clock + self.crossing_time(link, index) };
        self.events.push(Event::AtLink(self.roster.id(slot), link as usize));
        let state = &mut self.roster.slots[slot as usize];
        state.crossing.iter_mut().for_each(|crossing| crossing.across_at = across_at);
        state.activity = Activity::AtLink;
        halt(&mut self.columns, index, 0);
        self.watched.insert(slot);
    }

    pub(super) fn cross_link(&mut self, slot: u32, index: usize) {
        let radius = f64::from(self.columns.bodies[index].radius);
        // An edit may have covered the far end since it set off.
        let landing = |crossing: &Crossing| nearest_fit(&self.map, crossing.far_end, radius, 4.0 * radius, None);
        if let Some(place) = self.crossing_of(slot).and_then(landing) {
            self.put(index, &place);
        }
        self.leave_link(slot, index);
    }

    pub(super) fn leave_link(&mut self, slot: u32, index: usize) {
        let state = &mut self.roster.slots[slot as usize];
        (state.activity, state.crossing) = (Activity::Waiting, None);
        halt(&mut self.columns, index, 0);
        if state.has_destination { self.request(slot, Need::Order) } else { self.enter_stage(slot, index) }
    }

    pub(super) fn link_status(&self, crossing: &Crossing, index: usize) -> Status {
        let Crossing { link, far_end, across_at } = *crossing;
        let [to_start, to_end] =
            self.map.links()[link as usize].positions().map(|end| end.distance(*far_end) + end.rise_to(far_end));
        let share = 1.0 - (across_at - self.clock) / self.crossing_time(link, index).max(f64::MIN_POSITIVE);
        Status::OnLink { link: link as usize, is_reversed: to_start < to_end, far_end, share: share.clamp(0.0, 1.0) }
    }

    /// Gives the links of routes their numbers on the present map. One whose link has moved or gone stays on the near side.
    pub(super) fn renumber_links(&mut self, old: &CorridorMap) {
        for index in 0..self.columns.len() {
            let slot = self.columns.bodies[index].slot;
            let state = &mut self.roster.slots[slot as usize];
            let Some(crossing) = &mut state.crossing else { continue };
            match self.map.links().iter().position(|link| *link == old.links()[crossing.link as usize]) {
                Some(link) => crossing.link = link as u32,
                None if state.activity == Activity::AtLink => self.leave_link(slot, index),
                None => self.drop_route(slot, index),
            }
        }
    }
}
