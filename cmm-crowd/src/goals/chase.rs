//! Steers an agent that follows another: by a route from afar, and straight at it from close by.

use cmm_map::Position;
use glam::DVec2;

use super::surround::place_of;
use super::{set_walking, settle};
use crate::api::agent::Event;
use crate::routing::blockade::Passer;
use crate::store::control::Spot;
use crate::store::intent::Aim;
use crate::store::roster::{Activity, Need};
use crate::store::route::origin;
use crate::store::storeys::are_level;
use crate::world::World;

/// A follower has caught up when the gap is this, in metres, and sets off again when it has grown by as much.
const FOLLOWING_GAP: f64 = 0.4;
/// In seconds of its own walking. From so near it needs no route, if nothing is in the way.
const CLOSING_TIME: f64 = 3.0;
/// In seconds: how far it aims ahead of one who moves, at most.
const LEAD: f64 = 1.0;
/// In metres: near enough to its spot.
const ON_SPOT: f64 = 0.2;
/// In seconds. One who is held up for so long on the way to its spot takes the place that it has.
const PATIENCE: f32 = 3.0;
/// It plans again when its leader has moved by this share of the distance: without a profile, and with one, whose
/// searches are dearer.
const DRIFT: [f64; 2] = [0.1, 0.3];
/// In m/s.
const STILL: f32 = 0.1;

impl World {
    /// Of two agents, by their indices.
    pub(super) fn chase(&mut self, index: usize, leader: usize) {
        let [own, theirs] = [index, leader].map(|agent| self.columns.bodies[agent]);
        let (here, there) = (self.columns.position(&self.map, index), place_of(&self.map, &self.columns, leader));
        let state = &self.roster.slots[own.slot as usize];
        let reach = (f64::from(own.radius + theirs.radius) + FOLLOWING_GAP).max(state.stopping_distance.into());
        let (distance, key) = (here.distance(*there) + here.rise_to(there), [theirs.slot, own.slot]);
        let (is_beside, has_caught_up) = (state.activity == Activity::Beside, state.has_arrived);
        let is_near = distance < reach.max(self.outermost_spot(theirs.slot)) + CLOSING_TIME * f64::from(own.speed);
        let is_in_sight = is_near && self.sees(index, there);
        let is_still = self.columns.velocities[leader].length() < STILL || there.xy() != self.columns.positions[leader];
        let claims = is_in_sight && is_still && (!is_beside || distance < reach + FOLLOWING_GAP);
        if !self.spots.contains_key(&key) && claims {
            // One with a long reach has no need to step back.
            let ring = (reach - 0.5 * FOLLOWING_GAP).min(distance.max(f64::from(own.radius + theirs.radius) + ON_SPOT));
            self.spots.extend(self.free_spot(index, leader, ring).map(|spot| (key, spot)));
        }
        if let Some(&spot) = self.spots.get(&key) {
            if !is_beside {
                self.make_for_spot(index, key, spot, is_in_sight);
            }
        } else if is_in_sight && distance <= reach + FOLLOWING_GAP * f64::from(u8::from(has_caught_up)) {
            // It keeps pace with one who walks away.
            let away = self.columns.velocities[leader].as_dvec2().dot((*there - *here).normalize_or_zero());
            let speed = away + (distance - reach + ON_SPOT) / LEAD;
            if !is_still
                && away > STILL.into()
                && self.close_in(index, *there, speed.max(STILL.into()), Some(theirs.slot))
            {
                self.catch_up(own.slot);
            } else if !is_beside {
                self.stand_beside(index);
            }
        } else {
            self.roster.slots[own.slot as usize].has_arrived = false;
            let velocity = self.columns.velocities[leader].as_dvec2();
            let lead = velocity * LEAD.min((distance - reach).max(0.0) / f64::from(own.speed));
            let speed = velocity.length() + self.braking_speed(index, distance - reach + ON_SPOT);
            if !(is_in_sight && self.close_in(index, *there + lead, speed, Some(theirs.slot))) {
                self.route_towards(index, there);
            }
        }
    }

    fn make_for_spot(&mut self, index: usize, key: [u32; 2], spot: Spot, is_in_sight: bool) {
        let here = self.columns.position(&self.map, index);
        let distance = here.distance(*spot.place);
        let gives_up = self.columns.efforts[index].stalled > PATIENCE;
        if is_in_sight && (distance < ON_SPOT || gives_up) {
            self.stand_beside(index);
            let place = if gives_up { here } else { spot.place };
            self.columns.aims[index].offset = (*place - *here).as_vec2();
            self.spots.insert(key, Spot { place, ..spot });
        } else {
            self.roster.slots[key[1] as usize].has_arrived = false;
            let (to, speed) = (self.way_to_spot(index, key[0], &spot), self.braking_speed(index, distance));
            if !self.close_in(index, to, speed, None) && !self.close_in(index, *spot.place, speed, None) {
                self.route_towards(index, spot.place);
            }
        }
    }

    /// The speed from which it can stop within a distance.
    fn braking_speed(&self, index: usize, distance: f64) -> f64 {
        (2.0 * f64::from(self.columns.bodies[index].acceleration) * distance.max(0.0)).sqrt().min(3.0 * distance)
    }

    /// Whether no wall or door is between an agent and a place.
    fn sees(&self, index: usize, there: Position) -> bool {
        let (here, barriers) =
            (self.columns.position(&self.map, index), self.barriers_of(self.columns.bodies[index].slot));
        are_level(here, there)
            && barriers.planner.is_free((*here, self.columns.walls[index].half), *there, 0.005)
            && !barriers.is_shut([*here, *there])
    }

    pub(super) fn passer(&self, index: usize) -> Passer {
        let body = &self.columns.bodies[index];
        Passer::new(&self.controls, body.slot, body.radius.into())
    }

    /// Aims straight at a point, and says whether the way there is free. The last of it may be the `quarry`'s place.
    fn close_in(&mut self, index: usize, to: DVec2, speed: f64, quarry: Option<u32>) -> bool {
        let (body, here) = (self.columns.bodies[index], self.columns.position(&self.map, index));
        let (radius, from) = (f64::from(body.radius), (*here, self.columns.walls[index].half));
        let end = if quarry.is_some() { to.move_towards(*here, radius) } else { to };
        let post = self.planning.blockade.first_on([here, Position::new(end, here.height())], self.passer(index));
        if post.is_some_and(|post| Some(post.slot) != quarry)
            || !self.barriers_of(body.slot).admit(from, end, 0.9 * radius)
        {
            return false;
        }
        let (id, state) = (self.roster.id(body.slot), &mut self.roster.slots[body.slot as usize]);
        (state.activity, state.has_destination, state.crossing) = (Activity::Closing, true, None);
        state.set_goal(Position::new(to, here.height()));
        set_walking(&mut self.columns, index, state, 0);
        let (offset, speed) = ((to - *here).as_vec2(), body.speed.min(speed as f32));
        self.columns.aims[index] = Aim { offset, speed, valid_for: f32::INFINITY };
        self.columns.presses[index].keeps_close = true;
        let is_stuck = state.guide_mut().progress.note((*here - origin(&self.map)).as_vec2(), body.radius, self.clock);
        self.events.extend(is_stuck.then_some(Event::Stuck(id)));
        true
    }

    fn route_towards(&mut self, index: usize, there: Position) {
        let (slot, here) = (self.columns.bodies[index].slot, self.columns.positions[index]);
        let state = &mut self.roster.slots[slot as usize];
        let has_none = matches!(state.activity, Activity::Beside | Activity::Closing);
        let drift = DRIFT[usize::from(state.profile.is_some())] * here.distance(*there) + 0.1;
        if has_none || state.destination().is_none_or(|aimed| aimed.distance(*there) > drift) {
            state.set_goal(there);
            (state.has_destination, state.route.cost) = (true, f32::INFINITY);
            state.activity = if has_none { Activity::Waiting } else { state.activity };
            self.request(slot, Need::Order);
        }
    }

    fn stand_beside(&mut self, index: usize) {
        let slot = self.columns.bodies[index].slot;
        let state = &mut self.roster.slots[slot as usize];
        (state.activity, state.has_destination, state.crossing) = (Activity::Beside, false, None);
        state.note_heading(self.columns.velocities[index]);
        settle(&mut self.columns, index, 0);
        self.catch_up(slot);
    }

    fn catch_up(&mut self, slot: u32) {
        if !std::mem::replace(&mut self.roster.slots[slot as usize].has_arrived, true) {
            self.events.push(Event::Arrived(self.roster.id(slot)));
        }
    }
}
