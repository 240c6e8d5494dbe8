//! The agents that need looking after in every step: those who follow another, or wait at a link.

use super::{halt, settle};
use crate::api::agent::Event;
use crate::api::goal::{Goal, Stage};
use crate::store::roster::{Activity, Need};
use crate::store::walls::WallSense;
use crate::world::World;

/// A follower has caught up when the gap is this, in metres, and sets off again at twice it.
const FOLLOWING_GAP: f64 = 0.4;

impl World {
    pub(crate) fn watch(&mut self) {
        let mut watched = std::mem::take(&mut self.watched);
        watched.retain(|&slot| {
            let (Some(index), state) = (self.roster.index(slot), &self.roster.slots[slot as usize]) else {
                return false;
            };
            match (state.activity, state.stage()) {
                (Activity::AtLink, _) if state.crossing.as_ref().is_some_and(|own| own.across_at > self.clock) => {}
                (Activity::AtLink, _) => self.cross_link(slot, index),
                (_, Some(&Stage::Follow(leader))) => match self.roster.find(leader) {
                    Ok(leader) => self.chase(slot, index, leader),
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

    fn chase(&mut self, slot: u32, index: usize, leader: usize) {
        let ([here, there], bodies) =
            ([index, leader].map(|agent| self.columns.position(&self.map, agent)), &self.columns.bodies);
        let state = &mut self.roster.slots[slot as usize];
        let gap = here.distance(*there) + here.rise_to(there) - f64::from(bodies[index].radius + bodies[leader].radius);
        let is_beside = state.activity == Activity::Beside;
        if gap <= FOLLOWING_GAP * if is_beside { 2.0 } else { 1.0 } {
            if !is_beside {
                (state.activity, state.has_destination) = (Activity::Beside, false);
                halt(&mut self.columns, index, 0);
                self.events.push(Event::Arrived(self.roster.id(slot)));
            }
        } else if state.destination().is_none_or(|aimed| aimed.distance(*there) > 0.1 * gap + 0.1) {
            state.set_goal(there);
            (state.has_destination, state.route.cost) = (true, f32::INFINITY);
            state.activity = if is_beside { Activity::Waiting } else { state.activity };
            self.request(slot, Need::Order);
        }
    }

    pub(super) fn wait_at_link(&mut self, slot: u32, index: usize) {
        let (id, state) = (self.roster.id(slot), &mut self.roster.slots[slot as usize]);
        let Some(crossing) = &mut state.crossing else { return };
        let time = self.map.links()[crossing.link as usize].cost / f64::from(self.columns.bodies[index].speed);
        crossing.across_at = if self.options.manual_links { f64::MAX } else { self.clock + time };
        self.events.push(Event::AtLink(id, crossing.link as usize));
        state.activity = Activity::AtLink;
        settle(&mut self.columns, index, 0);
        self.watched.insert(slot);
    }

    pub(crate) fn cross_link(&mut self, slot: u32, index: usize) {
        let state = &mut self.roster.slots[slot as usize];
        if let Some(there) = state.crossing.take().and_then(|crossing| self.map.locate(crossing.far_end)) {
            self.columns.positions[index] = there.point();
            self.columns.walls[index] = WallSense::at(&self.map, &there);
            self.grid.upset();
        }
        state.activity = Activity::Waiting;
        halt(&mut self.columns, index, 0);
        self.request(slot, Need::Order);
    }
}
