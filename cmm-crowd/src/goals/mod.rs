//! Takes each agent through the stages of its goal.

mod chase;
mod control;
mod eviction;
mod links;
mod navigation;
mod orders;
mod placement;
mod remap;
mod surround;
mod watch;

use glam::Vec2;

use crate::api::agent::Event;
use crate::api::goal::{Goal, Stage, Target};
use crate::routing::{Plan, Scene, gather_companions};
use crate::store::columns::Columns;
use crate::store::guide::Progress;
use crate::store::intent::{Aim, Effort, Mode, Press, Signal};
use crate::store::itinerary::Milestone;
use crate::store::roster::{Activity, Need, Slot};
use crate::store::route::{ARRIVAL_DISTANCE, Shortfall, origin};
use crate::workers::Team;
use crate::world::World;

/// An agent in a queue thinks of another way about once in this many seconds: if it has been sent
/// somewhere, and if it only roams.
const RETHINK_PERIODS: [u64; 2] = [6, 18];
/// So many times, one who is kept from its place walks back and asks for the way. After that it stays where it is, as two
/// may have the same place.
const MOST_HOMECOMINGS: u8 = 3;
/// Routes that are planned before any is handed out, which bounds their memory.
const BATCH: usize = 4096;
/// In seconds: about how long an agent goes on for, once it means to stop.
const STOPPING_TIME: f32 = 0.15;

/// Stops an agent, wherever that leaves it.
pub(crate) fn halt(columns: &mut Columns, index: usize, mark: u16) {
    (columns.aims[index], columns.efforts[index]) = (Aim::STAND, Effort::default());
    columns.presses[index] = Press::begin(Mode::Standing, mark);
}

/// Stops an agent at a place that it then keeps to.
pub(crate) fn settle(columns: &mut Columns, index: usize, mark: u16) {
    halt(columns, index, mark);
    columns.aims[index] = resting_aim(columns, index);
}

/// For the place at which an agent comes to rest, if it brakes now.
fn resting_aim(columns: &Columns, index: usize) -> Aim {
    let (velocity, acceleration) = (columns.velocities[index], columns.bodies[index].acceleration);
    Aim { offset: velocity * STOPPING_TIME.max(velocity.length() / (6.0 * acceleration)), ..Aim::STAY }
}

fn set_walking(columns: &mut Columns, index: usize, slot: &mut Slot, mark: u16) {
    if columns.presses[index].mode != Mode::Walking {
        (slot.guide_mut().progress, columns.efforts[index]) = (Progress::FRESH, Effort::default());
    }
    columns.aims[index].valid_for = 0.0;
    columns.presses[index] =
        Press { mode: Mode::Walking, mark, stands_firm: false, keeps_close: false, ..columns.presses[index] };
}

impl World {
    pub(crate) fn assign(&mut self, slot: u32, index: usize, goal: Goal) {
        let state = &mut self.roster.slots[slot as usize];
        state.itinerary.begin(goal);
        state.homecomings = 0;
        self.enter_stage(slot, index);
    }

    pub(crate) fn request(&mut self, slot: u32, need: Need) {
        self.planning.requests.add(&mut self.roster, slot, need);
    }

    /// A walker keeps its aim until it has its new route, so a new goal at every step does not stop it.
    pub(crate) fn enter_stage(&mut self, slot: u32, index: usize) {
        let (state, columns) = (&mut self.roster.slots[slot as usize], &mut self.columns);
        (state.has_destination, state.has_arrived, state.stopped_at) = (false, false, 0);
        if state.activity == Activity::AtLink {
            // It enters the stage when it is across.
            return;
        }
        (state.activity, state.crossing) = (Activity::Idle, None);
        (state.route.cost, state.route.setbacks, state.route.shortfall) = (f32::INFINITY, 0, None);
        let was_walking = columns.presses[index].mode == Mode::Walking;
        match state.stage() {
            None => {
                state.note_heading(columns.velocities[index]);
                return settle(columns, index, 0);
            }
            Some(Stage::Drive(velocity)) => {
                (columns.aims[index], columns.efforts[index]) = (Aim::driven(velocity.as_vec2()), Effort::default());
                columns.presses[index] = Press::begin(Mode::Driven, 0);
                return;
            }
            Some(Stage::Roam) => {
                if !was_walking {
                    let key = columns.bodies[index].key;
                    columns.aims[index].offset = Vec2::new(f32::from(key as i8) + 0.5, f32::from((key >> 24) as i8));
                }
                state.activity = Activity::Strolling;
                set_walking(columns, index, state, 0);
                return self.request(slot, Need::Whim);
            }
            Some(Stage::Follow(_)) => drop(self.watched.insert(slot)),
            Some(Stage::Reach(_) | Stage::Wander) => self.planning.requests.add(&mut self.roster, slot, Need::Order),
        }
        self.roster.slots[slot as usize].activity = Activity::Waiting;
        if was_walking { columns.aims[index].valid_for = f32::INFINITY } else { halt(columns, index, 0) }
    }

    pub(crate) fn plan(&mut self, dt: f64, team: Team) {
        if self.options.rerouting && self.clock.floor() != (self.clock + dt).floor() {
            self.rethink();
        }
        let (mut due, mut jobs) = (std::mem::take(&mut self.planning.due), std::mem::take(&mut self.planning.jobs));
        let (mut companions, times) = (std::mem::take(&mut self.planning.companions), [self.clock, dt]);
        let Self { planning, roster, columns, grid, .. } = self;
        // Some may have been stopped while they waited.
        let has_use_for_one = |state: &Slot| {
            !matches!(state.activity, Activity::Idle | Activity::Closing | Activity::Beside | Activity::AtLink)
        };
        let is_crowded = planning.requests.is_crowded();
        planning.requests.take_due(roster, times, |roster, slot| {
            let before = companions.len();
            if has_use_for_one(&roster.slots[slot as usize]) {
                due.push(slot);
                if is_crowded {
                    gather_companions(roster, columns, grid, slot, |companion| companions.push([slot, companion]));
                }
            }
            1 + companions.len() - before
        });
        let mut pairs = companions.drain(..).peekable();
        for batch in due.chunks(BATCH) {
            jobs.extend(batch.iter().map(|&slot| (slot, None)));
            let Self { map, doors, roster, columns, controls, planning, .. } = self;
            planning.find_routes(&mut jobs, Scene { map, doors, roster, columns, controls }, team);
            for (slot, plan) in jobs.drain(..) {
                while let Some(pair) = pairs.next_if(|pair| pair[0] == slot) {
                    self.share(plan.as_ref(), pair);
                }
                self.hand_out(slot, plan);
            }
        }
        drop(pairs);
        due.clear();
        (self.planning.due, self.planning.jobs, self.planning.companions) = (due, jobs, companions);
    }

    fn share(&mut self, plan: Option<&Plan>, pair @ [_, companion]: [u32; 2]) {
        let Self { map, doors, roster, columns, controls, planning, .. } = &*self;
        let scene = Scene { map, doors, roster, columns, controls };
        if let Some(plan) = plan.and_then(|plan| planning.share(plan, pair, scene)) {
            self.hand_out(companion, Some(plan));
        } else {
            self.roster.slots[companion as usize].route.refusals += 1;
            self.request(companion, Need::Order);
        }
    }

    fn hand_out(&mut self, slot: u32, plan: Option<Plan>) {
        let (id, index) = (self.roster.id(slot), self.roster.indices[slot as usize] as usize);
        let (state, columns) = (&mut self.roster.slots[slot as usize], &mut self.columns);
        let has_goal = state.stage().is_some();
        state.route.refusals = 0;
        let Some(plan) = plan else {
            if state.activity != Activity::Barred {
                self.events.extend(has_goal.then_some(Event::NoRoute(id)));
                state.activity = if has_goal { Activity::Barred } else { Activity::Idle };
                settle(columns, index, 0);
            }
            return;
        };
        let route = &mut state.route;
        route.setbacks = if plan.cost < route.cost.into() { 0 } else { route.setbacks.saturating_add(1) };
        (route.corners, route.ending, route.cost) = (plan.corners, plan.ending, route.cost.min(plan.cost as f32));
        (route.beyond, route.path_start, route.shortfall) = (plan.beyond, plan.path_start, plan.shortfall);
        (state.crossing, state.target, state.has_destination) = (plan.crossing.map(Box::new), plan.target, has_goal);
        state.activity = if has_goal { Activity::Walking } else { Activity::Returning };
        // A chaser remembers where the other was, to tell when that has moved.
        if plan.shortfall.is_none() || !matches!(state.stage(), Some(Stage::Follow(_))) {
            state.set_goal(plan.destination);
        } else {
            state.route.end_at(*plan.destination, origin(&self.map));
        }
        state.guide_mut().start(&columns.bodies[index]);
        let mark = state.target().map_or(state.stopped_at as u16, Target::mark);
        // Those who will wait at a barrier are no kin of those who may pass it, and so make way for them.
        let mark = if plan.shortfall == Some(Shortfall::Barred) && mark != 0 { (!mark).max(1) } else { mark };
        set_walking(columns, index, state, mark);
    }

    /// Some of the agents that are queuing plan again.
    fn rethink(&mut self) {
        let (second, Self { planning, columns, roster, .. }) = (self.clock as u64, self);
        let requests = &mut planning.requests;
        let committed = std::mem::take(&mut planning.congestion.committed);
        planning.congestion.measure(&planning.planner, columns, |index| {
            let (body, period) =
                (&columns.bodies[index], RETHINK_PERIODS[usize::from(columns.presses[index].mark == 0)]);
            let is_due = second > 0 && (u64::from(body.key) + second).is_multiple_of(period);
            let is_due = is_due && committed.binary_search(&body.slot).is_err();
            if is_due && requests.has_room_for_reviews(columns.len()) && roster.slots[body.slot as usize].has_route() {
                // A queue that grows is no sign that its route goes in circles.
                roster.slots[body.slot as usize].route.cost = f32::INFINITY;
                requests.add(roster, body.slot, Need::Review);
            }
        });
        planning.congestion.committed = committed;
    }

    /// `is_there` says that it is at the very place, and not at the edge of others who fill that.
    fn finish_stage(&mut self, slot: u32, index: usize, is_there: bool) {
        let (id, state) = (self.roster.id(slot), &mut self.roster.slots[slot as usize]);
        let (mark, fingerprint) = (self.columns.presses[index].mark, state.target().map_or(0, Target::fingerprint));
        let range = f64::from(state.stopping_distance);
        let is_in_range = range > 0.0
            && state.missed_point().is_some_and(|point| {
                point.distance(self.columns.positions[index]) <= range + f64::from(ARRIVAL_DISTANCE)
            });
        if state.route.shortfall == Some(Shortfall::Barred) && !is_in_range
            || matches!(state.stage(), Some(Stage::Follow(_)))
        {
            // A chaser that has got to where the other was is told what next by its chase.
            let is_barred = state.route.shortfall.is_some();
            self.events.extend(is_barred.then_some(Event::NoRoute(id)));
            (state.activity, state.has_destination) =
                if is_barred { (Activity::Barred, true) } else { (Activity::Waiting, false) };
            if is_barred {
                // It has no place to keep to, and so does not close the way again for those who may pass.
                halt(&mut self.columns, index, mark);
                state.stopped_at = fingerprint;
            }
            return;
        }
        let is_exact = is_there && state.stopping_distance == 0.0 && !matches!(state.target(), Some(Target::Area(..)));
        let (milestone, to_goal) = (state.itinerary.finish_stage(), state.goal_point - self.columns.positions[index]);
        self.events.extend(milestone.event(id));
        let effort = &mut self.columns.efforts[index];
        *effort = Effort { keeps_right_for: effort.keeps_right_for, ..Effort::default() };
        self.enter_stage(slot, index);
        if milestone == Milestone::End {
            let state = &mut self.roster.slots[slot as usize];
            (state.has_arrived, state.stopped_at, self.columns.presses[index].mark) = (true, fingerprint, mark);
            if is_exact {
                self.columns.aims[index].offset = to_goal.as_vec2();
            }
        }
    }

    /// Whether one who has stopped was sent to an agent's own goal. Their marks may be equal by chance.
    fn shares_goal(&self, slot: u32, other: u32) -> bool {
        let [own, theirs] = [slot, other].map(|slot| &self.roster.slots[slot as usize]);
        // A snapshot's record has only the mark.
        theirs.stopped_at == 0 || own.target().map_or(own.stopped_at, Target::fingerprint) == theirs.stopped_at
    }

    pub(crate) fn heed(&mut self, slot: u32, signal: Signal) {
        let Some(index) = self.roster.index(slot) else { return };
        if matches!(signal, Signal::Crowded(other) if !self.shares_goal(slot, other)) {
            return;
        }
        let (id, state) = (self.roster.id(slot), &mut self.roster.slots[slot as usize]);
        match (signal, state.activity) {
            (Signal::EndOfRoute, Activity::Walking | Activity::Returning) if state.crossing.is_some() => {
                self.enter_link(slot, index);
            }
            (Signal::EndOfRoute, Activity::Walking) => self.finish_stage(slot, index, true),
            (Signal::Crowded(_), Activity::Walking) if state.itinerary.is_last_stage() => {
                self.finish_stage(slot, index, false)
            }
            (Signal::EndOfRoute, Activity::Returning) => {
                let home = state.goal_point;
                self.stand_again(slot, index);
                self.columns.aims[index].offset = (home - self.columns.positions[index]).as_vec2();
            }
            (Signal::Stuck | Signal::Crowded(_), Activity::Returning) => self.stand_again(slot, index),
            (Signal::RunningOut | Signal::Lost, Activity::Walking | Activity::Returning) => {
                self.request(slot, Need::Order)
            }
            (Signal::Stuck, Activity::Walking | Activity::Strolling) => {
                self.events.push(Event::Stuck(id));
                self.request(slot, Need::Order);
            }
            (Signal::KeptAway, Activity::Idle)
                if state.homecomings < MOST_HOMECOMINGS
                    && self.columns.aims[index].offset.length() > self.columns.bodies[index].radius.min(0.25)
                    && self.columns.bodies[index].group().is_none() =>
            {
                state.homecomings += 1;
                self.heed(slot, Signal::Displaced);
            }
            (Signal::Displaced, Activity::Idle) if self.columns.bodies[index].group().is_none() => {
                let (here, offset) = (self.columns.position(&self.map, index), self.columns.aims[index].offset);
                state.set_goal(cmm_map::Position::new(*here + offset.as_dvec2(), here.height()));
                state.activity = Activity::Waiting;
                self.request(slot, Need::Order);
            }
            (Signal::Displaced | Signal::KeptAway, _) if self.columns.presses[index].mode == Mode::Standing => {
                self.columns.aims[index] = Aim::STAY
            }
            _ => {}
        }
    }

    /// Ends a walk back to its place.
    fn stand_again(&mut self, slot: u32, index: usize) {
        let Slot { has_arrived, stopped_at, .. } = self.roster.slots[slot as usize];
        self.enter_stage(slot, index);
        let state = &mut self.roster.slots[slot as usize];
        (state.has_arrived, state.stopped_at, self.columns.presses[index].mark) =
            (has_arrived, stopped_at, stopped_at as u16);
    }

    /// For one who is no longer where its route leads from, or has changed its size or its profile.
    pub(crate) fn drop_route(&mut self, slot: u32, index: usize) {
        let state = &mut self.roster.slots[slot as usize];
        match state.activity {
            Activity::Idle | Activity::Strolling | Activity::Closing | Activity::Beside | Activity::AtLink => return,
            Activity::Barred => {}
            Activity::Waiting | Activity::Walking | Activity::Returning => {
                (state.activity, state.crossing, state.route.cost) = (Activity::Waiting, None, f32::INFINITY);
                let is_walking = self.columns.presses[index].mode == Mode::Walking;
                self.columns.aims[index].valid_for = if is_walking { f32::INFINITY } else { f32::MAX };
            }
        }
        if state.has_destination || !matches!(state.stage(), Some(Stage::Follow(_))) {
            self.request(slot, Need::Order);
        }
    }

    /// Drops an agent's own route, and leaves it walking, for its group to steer.
    pub(crate) fn take_charge(&mut self, slot: u32) {
        let (index, state) = (self.roster.indices[slot as usize] as usize, &mut self.roster.slots[slot as usize]);
        state.itinerary.begin(Goal::stand());
        state.has_destination = false;
        if state.activity == Activity::AtLink {
            return;
        }
        (state.crossing, state.activity) = (None, Activity::Idle);
        match self.columns.presses[index].mode {
            Mode::Walking => self.columns.aims[index].valid_for = f32::INFINITY,
            Mode::Standing => self.columns.aims[index] = Aim::STAND,
            Mode::Driven => {}
        }
    }

    /// Every agent that `is_affected` picks, and that has somewhere to go, plans again.
    pub(crate) fn replan(&mut self, is_affected: impl Fn(&Slot) -> bool) {
        for slot in 0..self.roster.slots.len() as u32 {
            let state = &self.roster.slots[slot as usize];
            if (state.has_route() || state.activity == Activity::Barred) && is_affected(state) {
                self.request(slot, Need::Order);
            }
        }
    }
}
