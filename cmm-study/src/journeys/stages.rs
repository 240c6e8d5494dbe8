//! Sends each person to the next stage of its journey, and to its end.

use cmm_crowd::{AgentId, Crowd, CrowdError, Goal, GroupId, Position};
use cmm_query::internal::check_way;
use rand::Rng;

use super::journey::{ExitChoice, Stage, Wait};
use super::state::{Activity, Traveller};
use super::{JourneyEvent, JourneyId, Journeys};
use crate::shape::{Region, Shape};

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

    /// The exits of the next person on a journey. Empty if it has them all.
    pub(crate) fn choose_exits(&mut self, journey: JourneyId) -> Vec<u32> {
        let itinerary = &self.itineraries[journey.0 as usize];
        match &itinerary.journey.choice {
            ExitChoice::Quickest => Vec::new(),
            ExitChoice::Shares(shares) => {
                // Sainte-Laguë's rule keeps the counts as near to the shares as whole numbers can be.
                let given = &mut self.state.exits_given[journey.0 as usize];
                let claim = |exit: usize| shares[exit] / (given[exit] as f64 + 0.5);
                let next = (0..shares.len()).rev().max_by(|&a, &b| claim(a).total_cmp(&claim(b))).unwrap_or(0);
                given[next] += 1;
                vec![itinerary.exits[next]]
            }
            ExitChoice::Familiarity(chances) => {
                let known = itinerary.exits.iter().zip(chances).filter(|entry| self.random.random_bool(*entry.1));
                known.map(|entry| *entry.0).collect()
            }
        }
    }

    pub(super) fn any_of(&self, exits: &[u32]) -> Goal {
        Goal::any_of(exits.iter().map(|&exit| self.facilities.exits[exit as usize].place.goal()))
    }

    /// Its own that are open, or else its journey's that are, or else its own.
    pub(super) fn exits_of(&self, traveller: &Traveller) -> Vec<u32> {
        let all = &self.itineraries[traveller.journey as usize].exits;
        let own = if traveller.exits.is_empty() { all } else { &traveller.exits };
        let open =
            |exits: &Vec<u32>| Vec::from_iter(exits.iter().copied().filter(|&exit| self.is_exit_open(exit as usize)));
        [own, all].into_iter().map(open).find(|exits| !exits.is_empty()).unwrap_or_else(|| own.clone())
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
                return if sent.is_err() && self.learn_all_exits(crowd, id) {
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
            Some(Stage::Wait(Some(ref place @ Shape::Area(ref region)), _)) => {
                let spot = traveller.spot.or_else(|| self.spot_in(crowd, region, &traveller));
                self.traveller_mut(id).into_iter().for_each(|traveller| traveller.spot = spot);
                spot.map_or_else(|| place.goal(), Goal::point)
            }
            Some(Stage::Wait(Some(place), _)) => place.goal(),
        };
        self.send(crowd, id, goal)
    }

    /// Makes the exit that it is walking to its own, so that it does not choose one behind it after a queue.
    pub(super) fn keep_exit(&mut self, crowd: &Crowd, id: AgentId) {
        let Some((traveller, goal)) = self.traveller(id).zip(crowd.agent(id).ok().and_then(|agent| agent.goal)) else {
            return;
        };
        let is_its_goal = |&exit: &u32| self.facilities.exits[exit as usize].place.distance_from(goal) < 1e-6;
        let exit =
            self.exits_of(traveller).into_iter().find(is_its_goal).filter(|_| self.stage_of(traveller).is_none());
        if let Some((traveller, exit)) = self.traveller_mut(id).zip(exit) {
            traveller.exits = vec![exit];
        }
    }

    /// For one who cannot get to its own exits. Says whether its journey has any others.
    pub(super) fn learn_all_exits(&mut self, crowd: &Crowd, id: AgentId) -> bool {
        let has_others = self.traveller(id).is_some_and(|own| {
            self.stage_of(own).is_none()
                && !own.exits.is_empty()
                && !self.itineraries[own.journey as usize].exits.is_empty()
        });
        for member in party(crowd, id).into_iter().filter(|_| has_others) {
            self.traveller_mut(member).into_iter().for_each(|traveller| traveller.exits.clear());
        }
        has_others
    }

    /// Drops its stages and waypoints, and sends it to an exit, or else to a goal.
    pub(crate) fn redirect(&mut self, crowd: &mut Crowd, id: AgentId, to: Result<u32, Goal>) -> Result<(), CrowdError> {
        // A goal that is refused changes nothing.
        self.send(crowd, id, to.clone().map_or_else(|goal| goal, |exit| self.any_of(&[exit])))?;
        for member in party(crowd, id) {
            self.leave_queue(crowd, member);
            let Some(own) = self.traveller(member) else { continue };
            let journey = &self.itineraries[own.journey as usize].journey;
            let (stage, passed) = (journey.stages.len() as u32, [journey.waypoints.len() as u32; 2]);
            let exits = to.as_ref().map_or(Vec::new(), |&exit| vec![exit]);
            let traveller = Traveller { stage, passed, exits, own_goal: to.clone().err(), spot: None, ..own.clone() };
            self.state.travellers[member.index()] = Some(traveller);
        }
        self.try_to_resume(crowd, id)
    }

    /// People spread over a waiting area. Otherwise the first would stop at its edge, and bar it.
    fn spot_in(&mut self, crowd: &Crowd, region: &Region, traveller: &Traveller) -> Option<Position> {
        const TRIES: usize = 200;
        let (map, agent) = (crowd.map(), crowd.glance(traveller.id)?);
        let here = map.locate(agent.place())?;
        let given = &mut self.state.spots_given[traveller.journey as usize][traveller.stage as usize];
        // Journeys that share an area start at different points of the row.
        let first = u64::from(traveller.journey) * 1009 + u64::from(traveller.stage) * 101;
        (0..TRIES).find_map(|_| {
            *given += 1;
            let spot = region.fit(map, region.spread_point(first + *given), 1.01 * agent.radius())?;
            let may_reach = !map.links().is_empty() || check_way(map, &here, &spot, agent.radius()).is_ok();
            may_reach.then(|| map.position_of(&spot))
        })
    }

    pub(super) fn next_stage(&mut self, crowd: &mut Crowd, id: AgentId) {
        for member in party(crowd, id) {
            if let Some(traveller) = self.traveller_mut(member) {
                (traveller.stage, traveller.spot) = (traveller.stage + 1, None);
            }
        }
        let has_end = self.traveller(id).is_some_and(|own| self.stage_of(own).is_some())
            || self.last_leg(id, None) != Goal::stand();
        if !has_end {
            self.events.extend(party(crowd, id).into_iter().map(JourneyEvent::Arrived));
        }
        self.resume(crowd, id);
    }

    fn begin_wait(&mut self, crowd: &mut Crowd, id: AgentId) {
        let Some(Stage::Wait(_, wait)) = self.traveller(id).and_then(|own| self.stage_of(own)).cloned() else { return };
        let end = match wait {
            Wait::For(seconds) => Some(self.state.time + seconds.draw(self.count_wait(id), &mut self.random)),
            Wait::Until(time) => Some(time),
            Wait::Signal(name) => self.state.signals.contains(&name).then_some(0.0),
        };
        if end.is_some_and(|end| end <= self.state.time) {
            return self.next_stage(crowd, id);
        }
        if crowd.agent(id).is_ok_and(|agent| agent.goal.is_some()) {
            drop(self.send(crowd, id, Goal::stand()));
        }
        self.set_party_activity(crowd, id, Activity::Waiting);
        end.into_iter().for_each(|end| self.set_timer(id, end));
    }

    /// How many have begun this wait before.
    fn count_wait(&mut self, id: AgentId) -> u64 {
        let Some(&Traveller { journey, stage, .. }) = self.traveller(id) else { return 0 };
        let begun = &mut self.state.waits_begun[journey as usize][stage as usize];
        std::mem::replace(begun, *begun + 1)
    }

    pub(super) fn end_waits_for(&mut self, crowd: &mut Crowd, signal: &str) {
        for id in self.travellers_where(crowd, |activity| activity == Activity::Waiting) {
            let stage = self.traveller(id).and_then(|own| self.stage_of(own));
            let is_its_signal = matches!(stage, Some(Stage::Wait(_, Wait::Signal(name))) if name == signal);
            // Its group may have gone on with an earlier member.
            if is_its_signal && self.activity(id) == Activity::Waiting {
                self.next_stage(crowd, id);
            }
        }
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

    /// One who cannot get to its spot in a full waiting area waits where it is.
    pub(super) fn give_up_spot(&mut self, crowd: &mut Crowd, id: AgentId) {
        /// In metres.
        const NEAR: f64 = 2.0;
        let stage = self.traveller(id).and_then(|own| self.stage_of(own));
        if let (Some(Stage::Wait(Some(place), _)), Some(agent)) = (stage, crowd.glance(id))
            && self.activity(id) == Activity::Walking
            && place.distance_from(agent.place()) < NEAR
        {
            self.begin_wait(crowd, id);
        }
    }
}
