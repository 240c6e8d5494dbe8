//! Checks and carries out what the host asks of single agents, profiles and doors.

use cmm_map::{DoorId, Location, Position};
use cmm_query::internal::{check_way, locate_disc};
use cmm_query::{Endpoint, Query, QueryError};
use rand::Rng;

use super::placement::Floor;
use crate::api::agent::{Agent, Profile};
use crate::api::error::{CrowdError, in_range};
use crate::api::goal::{Goal, Stage, Target};
use crate::api::ids::AgentId;
use crate::routing::point_in;
use crate::store::columns::{Body, MAX_AGENTS, Row};
use crate::store::intent::Aim;
use crate::store::roster::Activity;
use crate::store::walls::WallSense;
use crate::world::World;

impl World {
    pub fn add(&mut self, agent: Agent) -> Result<AgentId, CrowdError> {
        self.check_room_for(1)?;
        let radius = stored_radius(agent.radius)?;
        let speed = agent.speed.map(|speed| in_range("speed", speed, 0.01..=100.0)).transpose()?;
        let acceleration = in_range("acceleration", agent.acceleration, 0.01..=1000.0)? as f32;
        let lane = in_range("lane", agent.lane, -1.0..=1.0)? as f32;
        let variation = in_range("variation", agent.variation.unwrap_or(self.options.variation), 0.0..=1.0)? as f32;
        let priority = in_range("priority", agent.priority, -100.0..=100.0)? as f32;
        let boldness = in_range("boldness", agent.boldness, 0.0..=1.0)? as f32;
        let urgency = in_range("urgency", agent.urgency, 0.0..=1.0)? as f32;
        agent.profile.map(|profile| self.profile_mut(profile)).transpose()?;
        let start = locate_disc(&self.map, agent.position, f64::from(radius), Endpoint::Start)?;
        self.check_goal(&agent.goal, &start, radius.into())?;

        // A sum of three uniform numbers is near enough to normal, and has no wild tails.
        let speed =
            speed.unwrap_or_else(|| 1.34 + 0.26 * (0..3).map(|_| self.random.random_range(-1.0..1.0)).sum::<f64>());
        let id = self.roster.enrol(self.columns.len());
        let bodies = Body {
            slot: id.slot,
            key: self.random.random(),
            radius,
            speed: speed as f32,
            acceleration,
            priority,
            boldness,
            urgency,
            ..Body::default()
        };
        let walls = WallSense::at(&self.map, &start);
        self.columns.push(Row { bodies, positions: start.point(), walls, aims: Aim::STAND, ..Row::default() });
        self.grid.upset();
        let slot = &mut self.roster.slots[id.index()];
        (slot.profile, slot.lane, slot.variation) = (agent.profile, lane, variation);
        self.assign(id.slot, self.columns.len() - 1, agent.goal);
        Ok(id)
    }

    pub fn free_clusters(&mut self, count: usize, size: usize, radius: f64) -> Result<Vec<Position>, CrowdError> {
        self.check_room_for(count).and(in_range("number of members", size as f64, 1.0..=MAX_AGENTS as f64))?;
        stored_radius(radius)?;
        let floor = Floor { map: &self.map, sampler: self.planning.planner.sampler(), present: &self.columns, radius };
        let places = floor.free_places(count, size, &mut || self.random.random())?;
        if count > self.columns.len() {
            self.columns.reserve(count);
            self.roster.slots.reserve_exact(count);
        }
        Ok(places)
    }

    pub fn remove(&mut self, id: AgentId) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        self.columns.swap_remove(index);
        if let Some(moved) = self.columns.bodies.get(index) {
            self.roster.set_index(moved.slot, index);
        }
        self.is_blockade_stale |= self.controls.remove(&id.slot).is_some_and(|control| control.is_held);
        self.roster.dismiss(id.slot);
        self.grid.upset();
        Ok(())
    }

    pub fn go_to(&mut self, id: AgentId, goal: Goal) -> Result<(), CrowdError> {
        let index = self.roster.find(id)?;
        if self.columns.bodies[index].group().is_some() {
            return Err(CrowdError::InAGroup(id));
        }
        let state = &self.roster.slots[id.index()];
        let is_under_way =
            matches!(state.activity, Activity::Walking | Activity::Closing | Activity::Beside | Activity::AtLink);
        if is_under_way && goal.stages.len() == 1 && state.itinerary.goal == goal && goal != Goal::roam() {
            return Ok(());
        }
        let here = self
            .map
            .locate_near(self.columns.walls[index].half, self.columns.positions[index])
            .ok_or(QueryError::Unreachable)?;
        self.check_goal(&goal, &here, self.columns.bodies[index].radius.into())?;
        self.assign(id.slot, index, goal);
        Ok(())
    }

    pub fn add_profile(&mut self, query: Query) -> Result<Profile, CrowdError> {
        query.check(&self.map)?;
        let index = in_range("number of profiles", self.planning.profiles.len() as f64, 0.0..=u16::MAX.into())?;
        self.doors.add_profile(&self.planning.planner, &query);
        self.planning.profiles.push(query);
        Ok(Profile(index as u16))
    }

    pub fn set_profile(&mut self, profile: Profile, query: Query) -> Result<(), CrowdError> {
        query.check(&self.map)?;
        *self.profile_mut(profile)? = query;
        self.reset_doors(self.doors.is_open.clone());
        self.replan(|slot| slot.profile == Some(profile));
        Ok(())
    }

    /// Says whether that is a change.
    pub fn set_door(&mut self, door: DoorId, is_open: bool) -> Result<bool, CrowdError> {
        Query::default().door(door, is_open).check(&self.map)?;
        let doors = self.map.doors().iter().zip(&self.doors.is_open);
        let name = self.map.annotations().door_names().nth(door.0.index as usize);
        let name = name.filter(|&name| self.map.doors().iter().any(|door| door.name == name));
        let name = &name.ok_or(CrowdError::NoSuchDoor)?.to_owned();
        let states: Vec<bool> =
            doors.map(|(other, &was_open)| if other.name == *name { is_open } else { was_open }).collect();
        let is_change = states != self.doors.is_open;
        if is_change {
            self.reset_doors(states);
            let named = self.map.doors().iter().filter(|other| other.name == *name);
            let boxes =
                Vec::from_iter(named.map(|door| [door.ends[0].min(door.ends[1]), door.ends[0].max(door.ends[1])]));
            self.review_routes(&boxes, is_open);
        }
        Ok(is_change)
    }

    /// Refuses a goal that can never be reached, as far as that can be told without a search.
    pub(crate) fn check_goal(&self, goal: &Goal, start: &Location, radius: f64) -> Result<(), CrowdError> {
        let reach = |target: &Target| -> Result<(), CrowdError> {
            let place = match target {
                Target::Point(point) => locate_disc(&self.map, *point, radius, Endpoint::Goal)?,
                Target::Near(point) if point.is_finite() => return Ok(()),
                Target::Near(_) => return Err(QueryError::NotFinite(Endpoint::Goal).into()),
                Target::Path(points) => {
                    // The chords of a path that is taut round a corner pass a little nearer to it than the radius.
                    let mut places =
                        points.iter().map(|&point| locate_disc(&self.map, point, 0.9 * radius, Endpoint::Goal));
                    places.try_fold(None, |_, place| place.map(Some))?.ok_or(CrowdError::EmptyGoal)?
                }
                Target::Area(ring, _) if ring.iter().any(|at| !at.is_finite()) => {
                    return Err(QueryError::NotFinite(Endpoint::Goal).into());
                }
                Target::Area(ring, height) => {
                    point_in(&self.map, (ring, *height), start.point(), radius).ok_or(CrowdError::EmptyGoal)?
                }
            };
            Ok(if self.map.links().is_empty() { check_way(&self.map, start, &place, radius) } else { Ok(()) }?)
        };
        goal.stages.iter().try_for_each(|stage| match stage {
            Stage::Reach(targets) => targets.iter().map(reach).reduce(Result::or).unwrap_or(Err(CrowdError::EmptyGoal)),
            Stage::Follow(leader) => self.roster.find(*leader).map(drop),
            Stage::Drive(velocity) => in_range("speed", velocity.length(), 0.0..=100.0).map(drop),
            Stage::Roam | Stage::Wander => Ok(()),
        })
    }

    pub(super) fn profile_mut(&mut self, profile: Profile) -> Result<&mut Query, CrowdError> {
        self.planning.profiles.get_mut(usize::from(profile.0)).ok_or(CrowdError::NoSuchProfile)
    }

    fn check_room_for(&self, more: usize) -> Result<f64, CrowdError> {
        in_range("number of agents", self.columns.len() as f64 + more as f64, 0.0..=MAX_AGENTS as f64)
    }
}

/// Rounded down, so that an agent still fits a gap of exactly its diameter.
pub(super) fn stored_radius(radius: f64) -> Result<f32, CrowdError> {
    let rounded = in_range("radius", radius, 0.01..=1000.0)? as f32;
    Ok(if f64::from(rounded) > radius { rounded.next_down() } else { rounded })
}
