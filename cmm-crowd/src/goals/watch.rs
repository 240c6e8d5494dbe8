//! The agents that need looking after in every step: those who follow another, or are on a link.

use crate::api::agent::Event;
use crate::api::goal::{Goal, Stage};
use crate::store::roster::Activity;
use crate::world::World;

impl World {
    pub(crate) fn watch(&mut self) {
        self.drop_old_spots();
        let mut watched = std::mem::take(&mut self.watched);
        watched.retain(|&slot| {
            let (Some(index), state) = (self.roster.index(slot), &self.roster.slots[slot as usize]) else {
                return false;
            };
            match (state.activity, state.stage()) {
                (Activity::AtLink, _) if state.crossing.as_ref().is_some_and(|own| own.across_at > self.clock) => {}
                (Activity::AtLink, _) => self.cross_link(slot, index),
                (_, Some(&Stage::Follow(leader))) => match self.roster.find(leader) {
                    Ok(leader) => self.chase(index, leader),
                    Err(_) => {
                        self.events.push(Event::NoRoute(self.roster.id(slot)));
                        self.assign(slot, index, Goal::stand());
                    }
                },
                _ => return false,
            }
            true
        });
        watched.append(&mut self.watched);
        self.watched = watched;
    }
}
