//! Checks and carries out the host's close control of an agent.

use cmm_map::{Location, Position};
use glam::{DVec2, Vec2};

use super::orders::stored_radius;
use crate::api::agent::Profile;
use crate::api::error::{CrowdError, in_range};
use crate::api::ids::AgentId;
use crate::routing::blockade::Blockade;
use crate::store::control::{Control, Layers};
use crate::store::guide::Progress;
use crate::store::intent::{Aim, Effort, Mode, Press};
use crate::store::roster::Activity;
use crate::store::walls::WallSense;
use crate::world::World;

/// In m/s.
const STRONGEST_IMPULSE: f64 = 1000.0;

fn check_point(name: &'static str, position: Position) -> Result<(), CrowdError> {
    let coordinates = [position.x, position.y, position.height().unwrap_or(0.0)];
    coordinates.into_iter().try_for_each(|value| in_range(name, value, -1e12..=1e12).map(drop))
}

impl World {
    pub fn teleport(&mut self, id: AgentId, to: Position) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        check_point("position's coordinates", to)?;
        let place = self.check_fit(self.map.locate(to), *to, self.columns.bodies[index].radius)?;
        self.put(index, &place);
        self.columns.velocities[index] = Vec2::ZERO;
        if let Some(control) = self.controls.get_mut(&id.slot) {
            control.knock = Vec2::ZERO;
        }
        if self.roster.slots[id.index()].activity == Activity::AtLink {
            self.leave_link(id.slot, index);
        }
        self.forget_place(index);
        Ok(())
    }

    pub fn move_to(&mut self, id: AgentId, to: Position) -> Result<Position, CrowdError> {
        /// In metres. Sliding stops long before.
        const LONGEST: f64 = 1e4;
        let index = self.roster.find(id)?;
        check_point("position's coordinates", to)?;
        let (from, radius) = (self.columns.positions[index], self.columns.bodies[index].radius);
        let (mut position, mut walls) = (from, self.columns.walls[index]);
        let (barriers, mut step) = (self.barriers_of(id.slot), (*to - from).clamp_length_max(LONGEST).as_vec2());
        barriers.hold(from, radius, &mut step);
        let step = walls.travel(&self.map, &mut position, radius, step);
        if step != Vec2::ZERO && !barriers.bar([from, position]) {
            (self.columns.positions[index], self.columns.walls[index]) = (position, walls);
            // One who was never sent anywhere stands wherever it is moved to.
            let keeps_aim =
                self.columns.presses[index].mode == Mode::Walking || self.roster.slots[id.index()].has_arrived;
            if keeps_aim && self.columns.aims[index].is_for_a_place() {
                self.columns.aims[index].offset -= step;
            }
            let control = self.control_at(index);
            control.moved += step.length();
            self.is_blockade_stale |= control.is_held;
        }
        Ok(self.columns.position(&self.map, index))
    }

    pub fn add_impulse(&mut self, id: AgentId, velocity: DVec2) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        in_range("impulse", velocity.length(), 0.0..=STRONGEST_IMPULSE)?;
        if self.crossing_of(id.slot).is_none() && !self.control_at(index).is_held {
            let control = self.control_at(index);
            control.knock = (control.knock + velocity.as_vec2()).clamp_length_max(STRONGEST_IMPULSE as f32);
        }
        Ok(())
    }

    pub fn set_speed(&mut self, id: AgentId, speed: f64) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        self.columns.bodies[index].speed = in_range("speed", speed, 0.01..=100.0)? as f32;
        if self.roster.slots[id.index()].activity == Activity::Walking {
            // Its aim holds the old speed.
            self.columns.aims[index].valid_for = 0.0;
        }
        Ok(())
    }

    /// The radius as it will be stored, if the agent fits with that.
    pub fn check_radius(&self, id: AgentId, radius: f64) -> Result<f32, CrowdError> {
        let (index, radius) = (self.roster.find(id)?, stored_radius(radius)?);
        let point = self.columns.positions[index];
        if radius > self.columns.bodies[index].radius {
            self.check_fit(self.map.locate_near(self.columns.walls[index].half, point), point, radius)?;
        }
        Ok(radius)
    }

    pub fn set_radius(&mut self, id: AgentId, radius: f32) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        if std::mem::replace(&mut self.columns.bodies[index].radius, radius) != radius {
            if let Some(place) = self.map.locate_near(self.columns.walls[index].half, self.columns.positions[index]) {
                self.put(index, &place);
            }
            self.drop_route(id.slot, index);
        }
        Ok(())
    }

    /// Says whether that is a change.
    pub fn assign_profile(&mut self, id: AgentId, profile: Option<Profile>) -> Result<bool, CrowdError> {
        let index = self.roster.find(id)?;
        profile.map(|profile| self.profile_mut(profile)).transpose()?;
        let is_change = std::mem::replace(&mut self.roster.slots[id.index()].profile, profile) != profile;
        if is_change {
            self.drop_route(id.slot, index);
        }
        Ok(is_change)
    }

    pub fn pause(&mut self, id: AgentId, is_paused: bool) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        if self.control_at(index).pause.is_some() != is_paused {
            let aim = super::resting_aim(&self.columns, index);
            self.control_at(index).pause = is_paused.then_some((aim, Press::default()));
            self.start_afresh(index);
        }
        Ok(())
    }

    pub fn hold(&mut self, id: AgentId, is_held: bool) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        let control = self.control_at(index);
        if std::mem::replace(&mut control.is_held, is_held) != is_held {
            control.knock = Vec2::ZERO;
            (self.columns.velocities[index], self.is_blockade_stale) = (Vec2::ZERO, true);
            self.start_afresh(index);
        }
        Ok(())
    }

    pub fn set_stopping_distance(&mut self, id: AgentId, distance: f64) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        let state = &mut self.roster.slots[id.index()];
        state.stopping_distance = in_range("stopping distance", distance, 0.0..=1e6)? as f32;
        if state.has_route() {
            self.columns.aims[index].valid_for = 0.0;
        }
        Ok(())
    }

    pub fn face(&mut self, id: AgentId, direction: Option<DVec2>) -> Result<(), CrowdError> {
        let length = |way: DVec2| in_range("length of a facing", way.length(), 1e-12..=1e12);
        let wanted = direction.map(|way| length(way).map(|length| (way / length).as_vec2())).transpose()?;
        let control = self.control_of(id)?;
        control.wanted_facing = wanted;
        if let Some(wanted) = wanted.filter(|_| control.turn_rate.is_infinite()) {
            control.facing = wanted;
        }
        Ok(())
    }

    pub fn set_layers(&mut self, id: AgentId, layers: Layers) -> Result<(), CrowdError> {
        let control = self.control_of(id)?;
        self.is_blockade_stale |= (std::mem::replace(&mut control.layers, layers) != layers) & control.is_held;
        Ok(())
    }

    pub fn control_of(&mut self, id: AgentId) -> Result<&mut Control, CrowdError> {
        self.roster.find(id).map(|index| self.control_at(index))
    }

    fn control_at(&mut self, index: usize) -> &mut Control {
        let facing = self.facing_at(index);
        self.controls.entry(self.columns.bodies[index].slot).or_insert(Control::new(facing))
    }

    fn check_fit(&self, place: Option<Location>, at: DVec2, radius: f32) -> Result<Location, CrowdError> {
        let (radius, clearance) = (f64::from(radius), place.map_or(0.0, |place| place.clearance()));
        let shown = (radius * 1e6).round() / 1e6;
        place.filter(|_| clearance >= self.map.clearance_needed(radius)).ok_or(CrowdError::DoesNotFit {
            radius: shown,
            at,
            clearance,
        })
    }

    /// Moves an agent without walking.
    pub(super) fn put(&mut self, index: usize, place: &Location) {
        (self.columns.positions[index], self.columns.walls[index]) = (place.point(), WallSense::at(&self.map, place));
        self.is_blockade_stale |= self.controls.get(&self.columns.bodies[index].slot).is_some_and(|own| own.is_held);
        self.grid.upset();
    }

    /// For one who has been moved far. If it stood, it stands where it is now, and otherwise it plans again.
    pub(crate) fn forget_place(&mut self, index: usize) {
        let slot = self.columns.bodies[index].slot;
        let state = &mut self.roster.slots[slot as usize];
        if state.stage().is_none() && matches!(state.activity, Activity::Returning | Activity::Waiting) {
            self.stand_again(slot, index);
        }
        if self.columns.presses[index].mode == Mode::Standing {
            // It may be far from the goal that it had, so nobody who is sent there is to stop at it.
            (self.columns.aims[index], self.columns.presses[index].mark) = (Aim::STAY, 0);
        }
        if let Some((aim, _)) = self.controls.get_mut(&slot).and_then(|control| control.pause.as_mut()) {
            *aim = Aim::STAY;
        }
        self.start_afresh(index);
        self.drop_route(slot, index);
    }

    /// The time for which it has not moved is not held against it.
    fn start_afresh(&mut self, index: usize) {
        let state = &mut self.roster.slots[self.columns.bodies[index].slot as usize];
        (state.guide_mut().progress, self.columns.efforts[index]) = (Progress::FRESH, Effort::default());
        if state.has_route() {
            self.columns.aims[index].valid_for = 0.0;
        }
    }

    /// Those whom a change among the held agents may matter to plan again. Returns the boxes round the changes.
    pub(crate) fn renew_blockade(&mut self) -> Vec<[DVec2; 2]> {
        let blockade = Blockade::new(&self.map, &self.controls, &self.roster, &self.columns);
        let old = std::mem::replace(&mut self.planning.blockade, blockade);
        let [gone, new] = [old.boxes_not_in(&self.planning.blockade), self.planning.blockade.boxes_not_in(&old)];
        let (may_open, boxes) = (!gone.is_empty(), [gone, new].concat());
        self.is_blockade_stale = false;
        if !boxes.is_empty() {
            self.review_routes(&boxes, may_open);
        }
        boxes
    }
}
