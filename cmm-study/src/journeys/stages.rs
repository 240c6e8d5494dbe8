//! Sends each person to the next stage of its journey, and to its end.

use cmm_crowd::{AgentId, Crowd, CrowdError, Goal, GroupId};

use super::journey::Stage;
use super::state::{Activity, Traveller};
use super::{JourneyEvent, Journeys};
use crate::shape::Shape;

/// An agent, or all of the group that it is in.
pub fn party(crowd: &Crowd, id: AgentId) -> Vec<AgentId> {
    let group = crowd.glance(id).and_then(|agent| agent.group()).and_then(|group| crowd.group(group).ok());
    group.map_or(vec![id], |group| group.members.iter().map(|member| member.id).collect())
}

pub fn is_in_group(crowd: &Crowd, id: AgentId) -> bool {
    crowd.glance(id).is_some_and(|agent| agent.group().is_some())
}

impl Journeys {
    pub(super) fn stage_of(&self, traveller: &Traveller) -> Option<&Stage> {
        self.itineraries[traveller.journey as usize].journey.stages.get(traveller.stage as usize)
    }

    /// The waypoints that it has yet to pass, and its end.
    pub(crate) fn last_leg(&self, id: AgentId, own_goal: Option<&Goal>) -> Goal {
        let Some(traveller) = self.traveller(id) else { return Goal::stand() };
        let itinerary = &self.itineraries[traveller.journey as usize];
        let (journey, exits) = (&itinerary.journey, self.exits_of(traveller));
        let end = match (own_goal.or(traveller.own_goal.as_ref()), &journey.goal) {
            (Some(goal), _) => goal.clone(),
            (_, Some(place)) if exits.is_empty() => place.goal(),
            _ if exits.is_empty() => journey.behaviour.clone(),
            _ if exits == itinerary.exits => itinerary.any_exit.clone(),
            _ => self.any_of(&exits),
        };
        let mut parts = Vec::from_iter(journey.waypoints.iter().map(Shape::goal));
        parts.extend((end != Goal::stand()).then_some(end));
        let (passed, count) = (traveller.passed[0] as usize, parts.len());
        if journey.repeats {
            parts.rotate_left(passed % count.max(1));
        } else {
            parts.drain(..passed.min(count.saturating_sub(1)));
        }
        let goal = parts.into_iter().reduce(Goal::then).unwrap_or_default();
        if journey.repeats { goal.repeat() } else { goal }
    }

    /// The places, any of which will do, that it is making for now.
    pub(super) fn targets_of(&self, traveller: &Traveller) -> Vec<Shape> {
        let journey = &self.itineraries[traveller.journey as usize].journey;
        let exits = self.exits_of(traveller);
        let parts = journey.waypoints.len() + usize::from(journey.goal.is_some() || !exits.is_empty());
        let next = traveller.passed[0] as usize % if journey.repeats { parts.max(1) } else { usize::MAX };
        match self.stage_of(traveller) {
            Some(Stage::Wait(place, _)) => place.iter().cloned().collect(),
            Some(Stage::Counter(name)) => {
                let counters = self.facilities.counters.iter().filter(|counter| counter.name == *name);
                counters.map(|counter| counter.place.into()).collect()
            }
            None => match journey.waypoints.get(next).or(journey.goal.as_ref().filter(|_| exits.is_empty())) {
                Some(place) => vec![place.clone()],
                None => exits.iter().map(|&exit| self.facilities.exits[exit as usize].place.clone()).collect(),
            },
        }
    }

    /// Gives a goal to an agent, or to its group.
    pub(crate) fn send(&self, crowd: &mut Crowd, id: AgentId, goal: Goal) -> Result<(), CrowdError> {
        let facing = self.traveller(id).and_then(|own| self.itineraries[own.journey as usize].journey.facing);
        match crowd.agent(id)?.group {
            Some(group) => crowd.send_group(group, goal, facing),
            None => crowd.go_to(id, goal),
        }
    }

    pub(super) fn set_party_activity(&mut self, crowd: &Crowd, id: AgentId, activity: Activity) {
        for member in party(crowd, id) {
            if !matches!(self.activity(member), Activity::Riding | Activity::Leaving) {
                self.set_activity(member, activity);
            }
        }
    }

    /// Sends it on from where it is in its journey.
    pub(super) fn resume(&mut self, crowd: &mut Crowd, id: AgentId) {
        if self.try_to_resume(crowd, id).is_err() {
            // The goal was refused, as after an edit that cuts it off.
            drop(self.send(crowd, id, Goal::stand()));
            self.set_party_activity(crowd, id, Activity::Blocked);
            self.events.push(JourneyEvent::NoRoute(id));
        }
    }

    pub(super) fn try_to_resume(&mut self, crowd: &mut Crowd, id: AgentId) -> Result<(), CrowdError> {
        let Some(traveller) = self.traveller_mut(id) else { return Ok(()) };
        traveller.passed[1] = traveller.passed[0];
        let traveller = traveller.clone();
        self.set_party_activity(crowd, id, Activity::Walking);
        let goal = match self.stage_of(&traveller).cloned() {
            None => {
                let sent = self.send(crowd, id, self.last_leg(id, None));
                return if sent.is_err() && self.learn_more_exits(crowd, id) {
                    self.try_to_resume(crowd, id)
                } else {
                    sent
                };
            }
            Some(Stage::Counter(_)) if is_in_group(crowd, id) => {
                self.next_stage(crowd, id);
                return Ok(());
            }
            Some(Stage::Counter(_)) => {
                Goal::any_of(self.targets_of(&traveller).iter().map(|at| Goal::near(at.centre())))
            }
            Some(Stage::Wait(None, _)) => {
                self.begin_wait(crowd, id);
                return Ok(());
            }
            Some(Stage::Wait(Some(place), wait)) => self.goal_for_wait(crowd, id, &place, &wait),
        };
        self.send(crowd, id, goal)
    }

    /// Drops its stages and waypoints, and sends it to an exit, or else to a goal.
    pub(crate) fn redirect(&mut self, crowd: &mut Crowd, id: AgentId, to: Result<u32, Goal>) -> Result<(), CrowdError> {
        // A goal that is refused changes nothing.
        self.send(crowd, id, to.clone().map_or_else(|goal| goal, |exit| self.any_of(&[exit])))?;
        for member in party(crowd, id) {
            self.leave_queue(crowd, member);
            self.stop_waiting(member);
            self.ride_profiles.reset(crowd, member);
            let Some(own) = self.traveller(member) else { continue };
            let journey = &self.itineraries[own.journey as usize].journey;
            let (stage, passed) = (journey.stages.len() as u32, [journey.waypoints.len() as u32; 2]);
            let exits = to.as_ref().map_or(Vec::new(), |&exit| vec![exit]);
            let traveller =
                Traveller { stage, passed, exits, chosen_exit: None, own_goal: to.clone().err(), ..own.clone() };
            self.state.travellers[member.index()] = Some(traveller);
        }
        self.try_to_resume(crowd, id)
    }

    pub(super) fn next_stage(&mut self, crowd: &mut Crowd, id: AgentId) {
        for member in party(crowd, id) {
            self.stop_waiting(member);
            self.ride_profiles.reset(crowd, member);
            self.traveller_mut(member).into_iter().for_each(|traveller| traveller.stage += 1);
        }
        let has_end = self.traveller(id).is_some_and(|own| self.stage_of(own).is_some())
            || self.last_leg(id, None) != Goal::stand();
        if !has_end {
            self.events.extend(party(crowd, id).into_iter().map(JourneyEvent::Arrived));
        }
        self.resume(crowd, id);
    }

    pub(super) fn travellers_where(&self, crowd: &Crowd, is_wanted: impl Fn(Activity) -> bool) -> Vec<AgentId> {
        let ids = self.state.travellers.iter().flatten().map(|traveller| traveller.id);
        ids.filter(|&id| is_wanted(self.activity(id)) && crowd.glance(id).is_some()).collect()
    }

    pub(super) fn arrive(&mut self, crowd: &mut Crowd, id: AgentId, dt: f64) {
        let (Some(traveller), Some(agent)) = (self.traveller(id), crowd.glance(id)) else { return };
        match (self.activity(id), self.stage_of(traveller)) {
            (Activity::Called(_), _) => {
                // It has got round the gate, or another has taken its turn.
                self.leave_queue(crowd, id);
                self.resume(crowd, id);
            }
            (Activity::Walking, Some(Stage::Wait(..))) if agent.group().is_none() => self.begin_wait(crowd, id),
            (Activity::Walking, None) => {
                let distance = |&exit: &u32| self.facilities.exits[exit as usize].place.distance_from(agent.place());
                match self.exits_of(traveller).into_iter().min_by(|a, b| distance(a).total_cmp(&distance(b))) {
                    Some(exit) if traveller.own_goal.is_none() => self.reach_exit(crowd, id, exit, dt),
                    _ => self.events.push(JourneyEvent::Arrived(id)),
                }
            }
            _ => {}
        }
    }

    /// A group's wait begins when all of it is there.
    pub(super) fn gather(&mut self, crowd: &mut Crowd, group: GroupId) {
        let first = crowd.group(group).ok().and_then(|group| Some(group.members.first()?.id));
        if let Some(first) = first.filter(|&first| self.activity(first) == Activity::Walking) {
            self.begin_wait(crowd, first);
        }
    }

    pub(super) fn pass_waypoint(&mut self, id: AgentId, part: usize) {
        if self.activity(id) == Activity::Walking
            && let Some(traveller) = self.traveller_mut(id)
        {
            traveller.passed[0] = traveller.passed[1] + part as u32 + 1;
        }
    }
}
