//! Takes each agent through the stages of its goal.

mod orders;
mod placement;
mod remap;

use cmm_map::Location;
use cmm_query::internal::{check_way, locate_disc, scramble};
use cmm_query::{Endpoint, QueryError};

use crate::api::agent::Event;
use crate::api::error::{CrowdError, in_range};
use crate::api::goal::{Goal, Stage, Target};
use crate::routing::point_in;
use crate::store::columns::Columns;
use crate::store::guide::Progress;
use crate::store::intent::{Aim, Effort, Mode, Press, Signal};
use crate::store::roster::{Onward, Roster, Slot, Status};
use crate::store::walls::WallSense;
use crate::workers::Team;
use crate::world::World;

/// A follower has caught up when the gap is this, in metres, and sets off again at twice it.
const FOLLOWING_GAP: f64 = 0.4;
/// An agent in a queue thinks of another way about once in this many seconds: if it has been sent
/// somewhere, and if it only roams.
const RETHINK_PERIODS: [u64; 2] = [6, 18];

impl Target {
    /// Agents with the same mark are going to the same place. It is never 0.
    pub(crate) fn mark(&self) -> u16 {
        let (points, height) = match self {
            Self::Point(point) => (std::slice::from_ref(&**point), point.height()),
            Self::Area(ring, height) => (&ring[..], *height),
        };
        (points
            .iter()
            .fold(height.map_or(0, f64::to_bits), |hash, at| scramble(scramble(hash ^ at.x.to_bits()) ^ at.y.to_bits()))
            as u16)
            .max(1)
    }
}

pub(crate) fn halt(columns: &mut Columns, index: usize, mark: u16) {
    (columns.aims[index], columns.efforts[index]) = (Aim::STAND, Effort::default());
    columns.presses[index] = Press::begin(Mode::Standing, mark);
}

/// Sets an agent off on its slot's route, which it enters at `start_t`.
fn set_off(columns: &mut Columns, index: usize, slot: &mut Slot, start_t: f64) {
    let (is_final, mark) = match slot.stage() {
        Some(Stage::Reach(targets)) => {
            (slot.is_last_stage(), targets.get(slot.target as usize).map_or(0, Target::mark))
        }
        stage => (stage != Some(&Stage::Wander), 0),
    };
    let is_last_leg = slot.later_legs().is_empty() && slot.link().is_none();
    slot.ending.is_passed = slot.link().is_none() && !(is_final && is_last_leg);
    slot.ending.has_area = is_last_leg && slot.area().is_some();
    let (first, guide) = (slot.runs[0], slot.guide_mut());
    guide.start(first, start_t, &columns.bodies[index]);
    if columns.presses[index].mode != Mode::Walking {
        guide.progress = Progress::FRESH;
    }
    columns.aims[index].valid_for = 0.0;
    columns.presses[index].walk_to(mark);
}

impl World {
    /// Refuses a goal that can never be reached, as far as that can be told without a search.
    pub(crate) fn check_goal(&self, goal: &Goal, start: &Location, radius: f64) -> Result<(), CrowdError> {
        let reach = |target: &Target| -> Result<(), CrowdError> {
            let place = match target {
                Target::Point(point) => locate_disc(&self.map, *point, radius, Endpoint::Goal)?,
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

    pub(crate) fn assign(&mut self, slot: u32, index: usize, goal: Goal) {
        let state = &mut self.roster.slots[slot as usize];
        (state.goal, state.stage) = (goal, 0);
        self.enter_stage(slot, index);
    }

    /// A walker keeps its aim until it has its new route, so a new goal at every step does not stop it.
    pub(crate) fn enter_stage(&mut self, slot: u32, index: usize) {
        let state = &mut self.roster.slots[slot as usize];
        (state.has_destination, state.is_near, state.status, state.onward) = (false, false, Status::Active, None);
        let was_driven = self.columns.presses[index].mode == Mode::Driven;
        match state.stage() {
            None => return halt(&mut self.columns, index, 0),
            Some(Stage::Drive(velocity)) => {
                (self.columns.aims[index], self.columns.efforts[index]) =
                    (Aim::driven(velocity.as_vec2()), Effort::default());
                self.columns.presses[index] = Press::begin(Mode::Driven, 0);
                return;
            }
            Some(Stage::Follow(_)) => {
                self.watched.insert(slot);
            }
            Some(_) => self.planning.request(&mut self.roster, slot),
        }
        if was_driven || !self.columns.aims[index].is_for_a_place() {
            halt(&mut self.columns, index, 0);
        } else {
            self.columns.aims[index].valid_for = f32::INFINITY;
        }
    }

    pub(crate) fn plan(&mut self, dt: f64, team: Team) {
        self.watch();
        if self.options.rerouting && self.clock.floor() != (self.clock + dt).floor() {
            self.rethink();
        }
        let Self { planning, prepared, roster, columns, doors, events, .. } = self;
        planning.serve(roster, columns, (prepared, doors), dt, team, |roster: &mut Roster, columns, job| {
            let (id, slot) = (roster.id(job.slot), &mut roster.slots[job.slot as usize]);
            let was = std::mem::replace(&mut slot.status, job.start_t.map_or(Status::Barred, |_| Status::Active));
            match job.start_t {
                Some(start_t) => set_off(columns, job.index, slot, start_t),
                None => {
                    halt(columns, job.index, 0);
                    events.extend((was != Status::Barred).then_some(Event::NoRoute(id)));
                }
            }
        });
    }

    /// Some of the agents that are queuing plan again.
    fn rethink(&mut self) {
        let (second, Self { map, planning, columns, roster, signals, .. }) = (self.clock as u64, self);
        planning.congestion.measure(map, columns, &roster.slots, |index| {
            let (body, period) =
                (&columns.bodies[index], RETHINK_PERIODS[usize::from(columns.presses[index].mark == 0)]);
            if second > 0 && (u64::from(body.key) + second).is_multiple_of(period) {
                signals.push((body.slot, Signal::Lost));
            }
        });
        signals.drain(..).for_each(|(slot, _)| planning.request(roster, slot));
    }

    /// Looks after the agents that follow another, or wait at a link.
    fn watch(&mut self) {
        let mut watched = std::mem::take(&mut self.watched);
        watched.retain(|&slot| {
            let (Some(index), state) = (self.roster.index(slot), &self.roster.slots[slot as usize]) else {
                return false;
            };
            match (state.status, state.stage()) {
                (Status::AtLink, _) if state.onward.as_ref().is_some_and(|onward| onward.across_at > self.clock) => {}
                (Status::AtLink, _) => self.cross_link(slot, index),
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
        let is_beside = state.status == Status::Beside;
        if gap <= FOLLOWING_GAP * if is_beside { 2.0 } else { 1.0 } {
            if !is_beside {
                (state.status, state.has_destination) = (Status::Beside, false);
                halt(&mut self.columns, index, 0);
                self.events.push(Event::Arrived(self.roster.id(slot)));
            }
        } else if state.destination().is_none_or(|aimed| aimed.distance(*there) > 0.1 * gap + 0.1) {
            state.set_goal(there);
            (state.has_destination, state.onward) = (true, None);
            self.planning.request(&mut self.roster, slot);
        }
    }

    pub(crate) fn cross_link(&mut self, slot: u32, index: usize) {
        let state = &mut self.roster.slots[slot as usize];
        state.status = Status::Active;
        if let Some(there) = state.onward.as_mut().and_then(|onward| self.map.locate(onward.link.take()?.1)) {
            self.columns.positions[index] = there.point();
            self.columns.walls[index] = WallSense::at(&self.map, &there);
        }
        if state.onward.take_if(|onward| onward.is_cut).is_some() {
            return self.planning.request(&mut self.roster, slot);
        }
        self.next_leg(slot, index);
    }

    fn next_leg(&mut self, slot: u32, index: usize) {
        let state = &mut self.roster.slots[slot as usize];
        let take_leg = |onward: &mut Box<Onward>| onward.legs.pop().inspect(|leg| onward.link = leg.link);
        match state.onward.as_mut().and_then(take_leg) {
            Some(leg) => {
                let start_t = state.take_route(&leg.route, usize::MAX, leg.goal);
                set_off(&mut self.columns, index, state, start_t);
            }
            None => self.finish_stage(slot, index),
        }
    }

    fn finish_stage(&mut self, slot: u32, index: usize) {
        let (id, state) = (self.roster.id(slot), &mut self.roster.slots[slot as usize]);
        state.trips = state.trips.wrapping_add(1);
        match state.stage() {
            Some(Stage::Reach(_)) if state.is_last_stage() => {
                let mark = self.columns.presses[index].mark;
                (state.goal, state.has_destination) = (Goal::stand(), false);
                self.events.push(Event::Arrived(id));
                return halt(&mut self.columns, index, mark);
            }
            Some(Stage::Reach(_)) => {
                self.events.push(Event::Passed(id, state.stage as usize));
                state.stage = (state.stage + 1) % state.goal.stages.len() as u32;
            }
            Some(Stage::Roam) => self.events.push(Event::Arrived(id)),
            _ => {}
        }
        self.enter_stage(slot, index);
    }

    pub(crate) fn heed(&mut self, slot: u32, signal: Signal) {
        let Some(index) = self.roster.index(slot) else { return };
        let (id, state) = (self.roster.id(slot), &mut self.roster.slots[slot as usize]);
        match (signal, state.link()) {
            (Signal::EndOfRoute, Some((link, _))) => {
                let time = self.map.links()[link as usize].cost / f64::from(self.columns.bodies[index].speed);
                state.status = Status::AtLink;
                state.onward.get_or_insert_default().across_at =
                    if self.options.manual_links { f64::MAX } else { self.clock + time };
                halt(&mut self.columns, index, 0);
                self.watched.insert(slot);
                self.events.push(Event::AtLink(id, link as usize));
            }
            (Signal::EndOfRoute, None) => self.next_leg(slot, index),
            (Signal::InArea, _) => self.finish_stage(slot, index),
            (Signal::Crowded, _) if state.is_last_stage() && state.has_destination => self.finish_stage(slot, index),
            (Signal::Crowded, _) => {}
            (Signal::RunningOut, _) => self.planning.extend(&mut self.roster, slot),
            (Signal::Lost, _) => self.planning.request(&mut self.roster, slot),
            (Signal::Stuck, _) => {
                self.events.push(Event::Stuck(id));
                self.planning.request(&mut self.roster, slot);
            }
        }
    }

    /// Drops an agent's own route, and leaves it walking, for its group to steer.
    pub(crate) fn take_charge(&mut self, slot: u32) {
        let (index, state) = (self.roster.indices[slot as usize] as usize, &mut self.roster.slots[slot as usize]);
        (state.goal, state.has_destination, state.onward, state.status) = (Goal::stand(), false, None, Status::Active);
        let aim = &mut self.columns.aims[index];
        aim.valid_for = if aim.is_for_a_place() { f32::INFINITY } else { aim.valid_for };
    }

    /// Every agent that `is_affected` picks, and that has somewhere to go, plans again.
    pub(crate) fn replan(&mut self, is_affected: impl Fn(&Self, &Slot) -> bool) {
        for slot in 0..self.roster.slots.len() as u32 {
            let state = &self.roster.slots[slot as usize];
            if state.stage().is_some() && state.status != Status::Beside && is_affected(self, state) {
                self.planning.request(&mut self.roster, slot);
            }
        }
    }
}
