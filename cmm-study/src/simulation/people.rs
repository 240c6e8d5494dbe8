//! What a run knows of each person.

use cmm_crowd::internal::Glance;
use cmm_crowd::{AgentId, Position};
use glam::DVec2;

use super::Simulation;
use crate::journeys::state::Activity;
use crate::journeys::{JourneyEvent, Journeys};
use crate::measures::Crossed;
use crate::quality::Bearing;
use crate::report::PersonRecord;
use crate::scenario::{Ending, Plan, Start};

/// In m/s. One who is on its way, and slower, is queuing.
const HELD_UP: f32 = 0.3;

#[derive(Clone, Default)]
pub struct Person {
    pub population: usize,
    /// Where it was added, or was last near a line.
    pub position: Position,
    pub crossed: Crossed,
    pub bearing: Bearing,
    pub times: Times,
}

#[derive(Clone, Copy, Default)]
pub struct Times {
    /// In its population's demand.
    pub origin: Option<u32>,
    pub appeared: f64,
    pub start: Option<f64>,
    pub end: Option<f64>,
}

/// It is brought up to date twice a second, and so is small.
#[derive(Clone, Copy, Default)]
pub struct Walk {
    pub position: DVec2,
    pub distance: f64,
    pub queuing: f32,
    /// It was on a link, so its next move is no walk.
    pub was_riding: bool,
    pub has_ended: bool,
    /// It has set off since the last look, and may be slow for that alone.
    pub is_starting: bool,
}

pub struct Departure {
    number: u64,
    index: usize,
    place: Position,
    population: usize,
    times: Times,
    walk: Walk,
    exit: Option<usize>,
}

impl Departure {
    fn record<'a>(&self, plan: &'a Plan) -> PersonRecord<'a> {
        let population = plan.populations.get(self.population);
        let origin = population.zip(self.times.origin).and_then(|(population, origin)| match &population.start {
            Start::Demand(demand) => demand.origins.get(origin as usize),
            _ => None,
        });
        PersonRecord {
            id: self.number,
            index: self.index,
            population: population.map_or("", |population| &population.name),
            origin: origin.map(|origin| origin.name.as_str()),
            appeared: self.times.appeared,
            start: self.times.start,
            end: self.times.end,
            exit: self.exit.map(|exit| plan.facilities.exits[exit].name.as_str()),
            place: self.place,
            distance: self.walk.distance,
            queuing: self.walk.queuing.into(),
        }
    }
}

/// What a walk is brought up to date with.
#[derive(Clone, Copy)]
struct Motion {
    position: DVec2,
    is_slow: bool,
    is_walking: bool,
}

impl Walk {
    #[inline]
    fn move_to(&mut self, position: DVec2, is_on_link: bool) {
        let from = std::mem::replace(&mut self.position, position);
        let was_riding = std::mem::replace(&mut self.was_riding, is_on_link);
        self.distance += if was_riding { 0.0 } else { from.distance(position) };
    }

    fn update(&mut self, agent: Glance, motion: Motion, journeys: &Journeys, elapsed: f32) {
        self.move_to(motion.position, agent.is_on_link());
        let activity = journeys.activity_at(agent.index());
        let was_under_way =
            !std::mem::replace(&mut self.is_starting, matches!(activity, Activity::Idle | Activity::Waiting));
        let is_queuing = match activity {
            Activity::Queuing(_) | Activity::Leaving => true,
            Activity::Idle | Activity::Waiting => false,
            Activity::Riding => journeys.is_waiting_for_a_car(agent.id()),
            Activity::Called(_) | Activity::Joining(_) | Activity::Blocked => motion.is_slow,
            Activity::Walking => motion.is_slow & was_under_way & motion.is_walking,
        };
        self.queuing += if is_queuing { elapsed } else { 0.0 };
    }
}

impl Simulation {
    /// Those who left in the last step. The run keeps no record of them after the next.
    pub fn departures(&self) -> impl Iterator<Item = PersonRecord<'_>> {
        self.departures.iter().map(|departure| departure.record(&self.scenario.0))
    }

    /// Those who are still there, in the order of [`agents`](Self::agents).
    pub fn people(&self) -> impl Iterator<Item = PersonRecord<'_>> {
        self.crowd.glances_by_index().map(|agent| self.departure_of(agent, None).record(&self.scenario.0))
    }

    fn departure_of(&self, agent: Glance, exit: Option<usize>) -> Departure {
        let (state, index) = (&self.state, agent.index());
        let Person { population, times, .. } = state.people[index];
        Departure {
            number: state.numbers[index],
            index,
            place: agent.place(),
            population,
            times,
            walk: state.walks[index],
            exit,
        }
    }

    pub(super) fn register(&mut self, id: AgentId, number: u64, population: usize, origin: Option<u32>) {
        let position = self.crowd.glance(id).map(|agent| agent.place()).unwrap_or_default();
        let times = Times { origin, appeared: self.time(), start: None, end: None };
        let (state, length) = (&mut self.state, id.index() + 1);
        if state.people.len() < length {
            state.people.resize_with(length, Person::default);
            state.numbers.resize(length, 0);
            state.walks.resize(length, Walk::default());
        }
        state.people[id.index()] = Person { population, position, times, ..Person::default() };
        state.numbers[id.index()] = number;
        state.walks[id.index()] = Walk { position: *position, ..Walk::default() };
    }

    pub(super) fn measure_walks(&mut self) {
        let (elapsed, journeys) = ((self.steps_per_look() as f64 * self.scenario.dt()) as f32, &self.journeys);
        let motion_of = |agent: Glance| Motion {
            position: agent.position(),
            is_slow: agent.velocity().length_squared() < HELD_UP * HELD_UP,
            is_walking: agent.is_walking(),
        };
        self.crowd.update_by_index(&mut self.state.walks, motion_of, |agent, motion, walk, _: &mut Vec<()>| {
            if !walk.has_ended {
                walk.update(agent, motion, journeys, elapsed);
            }
        });
    }

    pub(super) fn heed(&mut self, event: JourneyEvent) {
        let (id, exit) = match event {
            JourneyEvent::Arrived(id) => (id, None),
            JourneyEvent::Left(id, exit) => (id, Some(exit)),
            JourneyEvent::NoRoute(_) => return self.state.no_route += 1,
        };
        let (time, plan, state) = (self.time(), self.scenario.0.clone(), &mut self.state);
        let Some(agent) = self.crowd.glance(id) else { return };
        (state.arrivals, state.last_arrival) = (state.arrivals + 1, Some(time));
        let (person, walk) = (&mut state.people[id.index()], &mut state.walks[id.index()]);
        let ending = plan.populations.get(person.population).map(|population| population.route.ending);
        let is_its_end = matches!(ending, Some(Ending::Goal | Ending::Cross(_))) && !walk.has_ended;
        if exit.is_none() && !is_its_end {
            return;
        }
        walk.move_to(agent.position(), agent.is_on_link());
        person.times.end = Some(time);
        let is_its_first_end = !std::mem::replace(&mut walk.has_ended, true);
        let departure = self.departure_of(agent, exit);
        let (record, state) = (departure.record(&plan), &mut self.state);
        if let Some(outcomes) = state.by_population.get_mut(departure.population).filter(|_| is_its_first_end) {
            outcomes.add(&record);
        }
        if let Some(exit) = exit {
            state.by_exit[exit].add(&record);
            state.leavers -= u64::from(ending == Some(Ending::Exit));
            state.last_exit = Some(time);
            self.departures.push(departure);
            drop(self.crowd.remove(id));
        }
    }
}
