//! Takes the agents of a crowd through their journeys.

pub(crate) mod blocked;
mod exits;
pub(crate) mod facilities;
pub(crate) mod journey;
mod meters;
pub(crate) mod queue_line;
mod queues;
mod ride_choice;
mod rides;
mod stages;
pub(crate) mod state;
mod waits;

use std::collections::BTreeMap;

use cmm_crowd::internal::{Glance, generator_state};
use cmm_crowd::{AgentId, Crowd, CrowdError, Event, Goal};
use cmm_levels::internal::quote;
use cmm_map::CorridorMap;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::error::{StudyError, suggestion};
use crate::shape::{Region, Shape};
use crate::squares::BoxGrid;
use facilities::Facilities;
use journey::{Journey, Stage, Wait};
use meters::Meter;
use queues::Queue;
use ride_choice::RideProfiles;
pub(crate) use stages::party;
use state::{Activity, State, Traveller};

/// A handle to a journey that has been [added](Journeys::add).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct JourneyId(pub(crate) u32);

/// Something that happened to a person on a journey.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum JourneyEvent {
    /// It got to the goal at the end of its journey.
    Arrived(AgentId),
    /// It left by the exit with this index. The caller removes it from the crowd.
    Left(AgentId, usize),
    /// It has no way on, and no door will open one.
    NoRoute(AgentId),
}

/// A journey, with its exits looked up.
struct Itinerary {
    journey: Journey,
    exits: Vec<u32>,
    /// Any of those exits. All who have no choice of their own share it.
    any_exit: Goal,
}

/// Takes the agents of a crowd through stages, gates, counters, lifts and exits.
///
/// ```
/// use cmm_crowd::{Agent, Crowd, CrowdOptions};
/// use cmm_study::{Exit, ExitChoice, Facilities, Gate, Journey, JourneyEvent, Journeys, Wait};
///
/// # let level = cmm_levels::parse_level(b"POLYGON ((0 0, 30 0, 30 4, 0 4))", cmm_levels::Format::Wkt)?;
/// let mut crowd = Crowd::new(&cmm_build::bake(&level)?, CrowdOptions::default())?;
/// let mut facilities = Facilities::default();
/// facilities.gates.push(Gate::new("tickets", [[20.0, 0.0], [20.0, 4.0]], 5.0));
/// facilities.exits.push(Exit::new("platform", [29.0, 2.0]));
/// let mut journeys = Journeys::new(&mut crowd, facilities)?;
/// let journey = Journey::default().wait_at([10.0, 2.0], Wait::Until(30.0));
/// let journey = journeys.add(journey.leave_by(["platform"], ExitChoice::Quickest))?;
///
/// let person = crowd.add(Agent::at([1.0, 2.0]))?;
/// journeys.start(&mut crowd, person, journey)?;
/// while !crowd.is_empty() {
///     crowd.step(0.1)?;
///     for event in journeys.update(&mut crowd, 0.1) {
///         if let JourneyEvent::Left(id, _) = event {
///             crowd.remove(id)?;
///         }
///     }
/// }
/// assert!(journeys.time() > 45.0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Journeys {
    facilities: Facilities,
    exit_indices: BTreeMap<String, u32>,
    itineraries: Vec<Itinerary>,
    /// Those in which their stages wait.
    areas: Vec<Region>,
    /// The queues' lines are laid out on this map.
    map: CorridorMap,
    queues: Vec<Queue>,
    meters: Vec<Meter>,
    meter_grid: BoxGrid,
    /// For each lift, from the lowest up.
    stops: Vec<Vec<cmm_crowd::Position>>,
    ride_profiles: RideProfiles,
    random: Pcg64Mcg,
    state: State,
    events: Vec<JourneyEvent>,
}

impl Journeys {
    /// With lifts or escalators, the crowd needs [`manual_links`](cmm_crowd::CrowdOptions::manual_links). The journeys
    /// then take agents over its other links too. Add the crowd's [profiles](Crowd::add_profile) first: an agent with a
    /// later one stays in the queue for its ride, however long that is.
    pub fn new(crowd: &mut Crowd, facilities: Facilities) -> Result<Self, StudyError> {
        let map = crowd.map().clone();
        facilities.check(&map)?;
        let has_rides = !(facilities.lifts.is_empty() && facilities.escalators.is_empty());
        if has_rides && !crowd.options().manual_links {
            return Err(StudyError::new("lifts and escalators need a crowd with `manual_links`"));
        }
        let mut exit_indices = BTreeMap::new();
        for (exit, index) in facilities.exits.iter().zip(0..) {
            if exit_indices.insert(exit.name.clone(), index).is_some() {
                return Err(StudyError::new(format!("two exits are named {}", quote(&exit.name))));
            }
        }
        let stops = Vec::from_iter(facilities.lifts.iter().map(|lift| rides::stops_of(&map, &lift.name)));
        let (meters, queues) = (meters::of(&facilities, &map), queues::of(&facilities, &stops, crowd));
        let state = State {
            time: 0.0,
            random: 0,
            travellers: Vec::new(),
            activities: Vec::new(),
            timers: Default::default(),
            signals: Default::default(),
            closed_exits: Default::default(),
            doors_to_open: Default::default(),
            exits_given: Vec::new(),
            spots: Vec::new(),
            waits_begun: Vec::new(),
            queues: vec![Default::default(); queues.len()],
            meters: vec![Default::default(); meters.len()],
            cars: vec![Default::default(); stops.len()],
            activities_after_rides: Default::default(),
            slowed: Default::default(),
        };
        Ok(Self {
            meter_grid: meters::grid_of(&meters),
            random: Pcg64Mcg::seed_from_u64(crowd.options().seed.rotate_left(32) ^ 1),
            ride_profiles: RideProfiles::new(crowd, &facilities).map_err(StudyError::new)?,
            itineraries: Vec::new(),
            areas: Vec::new(),
            events: Vec::new(),
            facilities,
            exit_indices,
            map,
            queues,
            meters,
            stops,
            state,
        })
    }

    /// Registers a journey, which any number of agents can then start.
    pub fn add(&mut self, journey: Journey) -> Result<JourneyId, StudyError> {
        journey.check(&self.facilities)?;
        let exits: Vec<u32> = journey.exit_names.iter().map(|name| self.exit_named(name)).collect::<Result<_, _>>()?;
        self.state.exits_given.push(vec![0; exits.len()]);
        for stage in &journey.stages {
            if let Stage::Wait(Some(Shape::Area(region)), _) = stage
                && !self.areas.contains(region)
            {
                self.areas.push(region.clone());
                self.state.spots.push([0; 2]);
            }
        }
        self.state.waits_begun.push(vec![0; journey.stages.len()]);
        self.itineraries.push(Itinerary { any_exit: self.any_of(&exits), journey, exits });
        Ok(JourneyId(self.itineraries.len() as u32 - 1))
    }

    /// Sends an agent on a journey, and its group with it. It gives up any that it was on. A group cannot
    /// start a journey that has a counter.
    pub fn start(&mut self, crowd: &mut Crowd, id: AgentId, journey: JourneyId) -> Result<(), StudyError> {
        crowd.agent(id).map_err(StudyError::new)?;
        if journey.0 as usize >= self.itineraries.len() {
            return Err(StudyError::new("that journey was added to other journeys"));
        }
        let stages = &self.itineraries[journey.0 as usize].journey.stages;
        if stages::is_in_group(crowd, id) && stages.iter().any(|stage| matches!(stage, Stage::Counter(_))) {
            return Err(StudyError::new("a group cannot queue at a counter"));
        }
        let exits = self.choose_exits(journey);
        for member in party(crowd, id) {
            self.cancel(crowd, member);
            self.enrol(member, journey, exits.clone());
        }
        self.set_off(crowd, id, None).map_err(StudyError::new)
    }

    /// Ends an agent's journey, so that the caller can send it elsewhere. Gates and limits still hold it back.
    pub fn cancel(&mut self, crowd: &mut Crowd, id: AgentId) {
        if self.traveller(id).is_some() {
            self.leave_queue(crowd, id);
            self.stop_waiting(id);
            self.ride_profiles.reset(crowd, id);
            self.state.travellers[id.index()] = None;
            if self.activity(id) != Activity::Riding {
                self.set_activity(id, Activity::Idle);
            }
        }
    }

    /// Call it after each step of the crowd, with that step's length of up to a second.
    pub fn update(&mut self, crowd: &mut Crowd, dt: f64) -> Vec<JourneyEvent> {
        self.advance_to(crowd, self.state.time + dt)
    }

    /// The seconds that [`update`](Self::update) has been given.
    pub fn time(&self) -> f64 {
        self.state.time
    }

    /// Turns a signal on or off. While it is on, nobody waits for it.
    pub fn set_signal(&mut self, crowd: &mut Crowd, name: &str, is_on: bool) {
        let signals = &mut self.state.signals;
        if if is_on { signals.insert(name.into()) } else { signals.remove(name) } {
            self.review_waits(crowd, |wait| matches!(wait, Wait::Signal(own) if own == name), is_on);
        }
    }

    /// Opens or closes an exit. People turn to another of theirs, or wait at it if they have no other.
    pub fn set_exit(&mut self, crowd: &mut Crowd, name: &str, is_open: bool) -> Result<(), StudyError> {
        let (exit, closed) = (self.exit_named(name)?, &mut self.state.closed_exits);
        if if is_open { closed.remove(&exit) } else { closed.insert(exit) } {
            self.reconsider_exit(crowd, exit);
        }
        Ok(())
    }

    /// Opens or closes a door. If it `will_open`, those who have no other way walk up to it and wait.
    pub fn set_door(
        &mut self,
        crowd: &mut Crowd,
        name: &str,
        is_open: bool,
        will_open: bool,
    ) -> Result<(), StudyError> {
        let names = crowd.map().doors().iter().map(|door| door.name.as_str());
        let unknown = || StudyError::new(format!("there is no door {}; {}", quote(name), suggestion(name, names)));
        let door = crowd.map().door(name).ok_or_else(unknown)?;
        crowd.set_door(door, is_open).map_err(StudyError::new)?;
        self.expect_door(name, will_open && !is_open);
        self.unblock(crowd);
        Ok(())
    }

    pub(crate) fn expect_door(&mut self, name: &str, will_open: bool) {
        if will_open {
            self.state.doors_to_open.insert(name.into());
        } else {
            self.state.doors_to_open.remove(name);
        }
    }

    pub(crate) fn advance_to(&mut self, crowd: &mut Crowd, time: f64) -> Vec<JourneyEvent> {
        let dt = time - std::mem::replace(&mut self.state.time, time);
        if !self.map.is_same(crowd.map()) {
            self.lay_out(crowd);
            self.unblock(crowd);
        }
        let moved = self.count_crossings(crowd, dt);
        for event in crowd.events().to_vec() {
            match event {
                Event::Arrived(id) if moved.contains(&id) && self.activity(id) == Activity::Walking => {
                    self.resume(crowd, id)
                }
                _ => self.heed(crowd, event, dt),
            }
        }
        self.end_waits_that_are_due(crowd, dt);
        self.balance_exits(crowd, dt);
        self.balance_rides(crowd, dt);
        self.fire_timers(crowd);
        self.let_out(crowd, dt);
        self.run_lifts(crowd);
        self.run_queues(crowd, dt);
        self.slow_for_meters(crowd, dt);
        self.commit(crowd);
        let events = std::mem::take(&mut self.events);
        for event in &events {
            if let JourneyEvent::Left(id, _) = *event {
                self.state.travellers[id.index()] = None;
                self.set_activity(id, Activity::Idle);
            }
        }
        events
    }

    /// The crowd's router knows nothing of service. It would lead those in a queue away, and those just past a gate back.
    fn commit(&self, crowd: &mut Crowd) {
        let queuing =
            self.state.queues.iter().flat_map(|queue| queue.members.iter().map(|own| &own.id).chain(&queue.called));
        let at_gates = self.state.meters[..self.facilities.gates.len()].iter().flat_map(|meter| meter.near.keys());
        crowd.set_committed(queuing.chain(at_gates).copied());
    }

    fn lay_out(&mut self, crowd: &mut Crowd) {
        self.map = crowd.map().clone();
        self.queues = queues::of(&self.facilities, &self.stops, crowd);
    }

    fn heed(&mut self, crowd: &mut Crowd, event: Event, dt: f64) {
        match event {
            Event::Arrived(id) if self.traveller(id).is_none() => self.events.push(JourneyEvent::Arrived(id)),
            Event::Arrived(id) => self.arrive(crowd, id, dt),
            Event::GroupArrived(group) => self.gather(crowd, group),
            Event::Passed(id, part) => self.pass_waypoint(id, part),
            Event::Stuck(id) => self.give_up_spot(crowd, id),
            Event::NoRoute(id) => self.find_no_route(crowd, id),
            Event::AtLink(id, link) => self.board(crowd, id, link, dt),
            _ => {}
        }
    }

    fn fire_timers(&mut self, crowd: &mut Crowd) {
        while let Some(&(_, id)) = self.state.timers.first().filter(|timer| timer.0 <= microseconds(self.state.time)) {
            self.state.timers.pop_first();
            match self.activity(id) {
                _ if crowd.glance(id).is_none() => {}
                Activity::Riding => self.alight(crowd, id),
                Activity::Waiting => self.next_stage(crowd, id),
                _ => {}
            }
        }
    }

    /// Whether the last step has passed a multiple of some seconds.
    fn has_ticked(&self, period: f64, dt: f64) -> bool {
        let time = self.state.time + 1e-9;
        (time / period).floor() != ((time - dt) / period).floor()
    }

    /// Its preferred speed, as it would be if no meter slowed it.
    fn own_speed(&self, agent: Glance) -> f64 {
        self.state.slowed.get(&agent.id()).copied().unwrap_or(agent.speed())
    }

    fn set_timer(&mut self, id: AgentId, time: f64) {
        self.state.timers.insert((microseconds(time), id));
    }

    /// Gives an agent a journey that it has yet to set off on.
    pub(crate) fn enrol(&mut self, id: AgentId, journey: JourneyId, exits: Vec<u32>) {
        let travellers = &mut self.state.travellers;
        travellers.resize(travellers.len().max(id.index() + 1), None);
        travellers[id.index()] = Some(Traveller {
            id,
            journey: journey.0,
            stage: 0,
            passed: [0; 2],
            exits,
            chosen_exit: None,
            own_goal: None,
            spot: None,
            wait_ends: None,
        });
        self.set_activity(id, Activity::Idle);
    }

    /// For one from an older snapshot, which has its goal already.
    pub(crate) fn adopt(&mut self, id: AgentId, own_goal: Option<Goal>) {
        self.traveller_mut(id).into_iter().for_each(|traveller| traveller.own_goal = own_goal.clone());
        self.set_activity(id, Activity::Walking);
    }

    /// `own_goal` takes the place of the journey's ending.
    pub(crate) fn set_off(&mut self, crowd: &mut Crowd, id: AgentId, own_goal: Option<Goal>) -> Result<(), CrowdError> {
        for member in party(crowd, id) {
            self.traveller_mut(member).into_iter().for_each(|traveller| traveller.own_goal = own_goal.clone());
        }
        self.try_to_resume(crowd, id)
    }

    fn traveller(&self, id: AgentId) -> Option<&Traveller> {
        self.state.travellers.get(id.index())?.as_ref().filter(|traveller| traveller.id == id)
    }

    fn traveller_mut(&mut self, id: AgentId) -> Option<&mut Traveller> {
        self.state.travellers.get_mut(id.index())?.as_mut().filter(|traveller| traveller.id == id)
    }

    fn activity(&self, id: AgentId) -> Activity {
        self.activity_at(id.index())
    }

    /// By index in the crowd.
    #[inline]
    pub(crate) fn activity_at(&self, index: usize) -> Activity {
        self.state.activities.get(index).copied().unwrap_or_default()
    }

    fn set_activity(&mut self, id: AgentId, activity: Activity) {
        let activities = &mut self.state.activities;
        activities.resize(activities.len().max(id.index() + 1), Activity::Idle);
        activities[id.index()] = activity;
    }

    pub(crate) fn exit_named(&self, name: &str) -> Result<u32, StudyError> {
        let names = self.exit_indices.keys().map(String::as_str);
        let unknown = || StudyError::new(format!("there is no exit {}; {}", quote(name), suggestion(name, names)));
        self.exit_indices.get(name).copied().ok_or_else(unknown)
    }

    pub(crate) fn is_exit_open(&self, exit: usize) -> bool {
        !self.state.closed_exits.contains(&(exit as u32))
    }

    pub(crate) fn save(&self) -> State {
        State { random: generator_state(&self.random), ..self.state.clone() }
    }

    /// Says whether the state is one of these journeys. The crowd has been restored already.
    pub(crate) fn restore(&mut self, crowd: &mut Crowd, state: State) -> bool {
        let mut exits = state.travellers.iter().flatten().flat_map(|traveller| &traveller.exits);
        let mut cars = state.cars.iter().zip(&self.stops);
        let fits = self.state.is_like(&state)
            && exits.all(|&exit| (exit as usize) < self.facilities.exits.len())
            && cars.all(|(car, stops)| (car.stop as usize) < stops.len());
        if fits {
            self.random = Pcg64Mcg::new(state.random);
            self.state = state;
            self.lay_out(crowd);
            self.commit(crowd);
        }
        fits
    }

    pub(crate) fn set_time(&mut self, time: f64) {
        self.state.time = time;
    }
}

fn microseconds(time: f64) -> u64 {
    (time * 1e6).round() as u64
}
