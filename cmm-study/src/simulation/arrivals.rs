//! Brings a scenario's people, groups and flights in, and sends them off.

use cmm_crowd::{Agent, AgentId, CrowdError, Goal, Position};
use cmm_levels::internal::quote;
use cmm_map::Location;

use super::Simulation;
use crate::distribution::Distribution;
use crate::error::StudyError;
use crate::journeys::JourneyId;
use crate::reach::Reach;
use crate::scenario::demand::{Demand, Trip};
use crate::scenario::file::Layout;
use crate::scenario::groups::{Cast, Grouping};
use crate::scenario::timetable::Subject;
use crate::scenario::{Ending, Start};
use crate::shape::{Region, bounds_of, ring_of};
use crate::spawn::{Discs, Ground, lattice};

/// How many random places are tried for one who can come later, and for one who cannot.
const TRIES: [u32; 2] = [30, 20_000];

/// A person who is about to be added.
#[derive(Clone, Copy)]
struct Newcomer {
    population: usize,
    place: Position,
    radius: f64,
    /// With the seconds until it is due to set off.
    trip: Option<(Trip, f64)>,
}

fn no_room(placed: u64, count: u64) -> String {
    if placed == 0 {
        return "the area has no room for an agent, or no place from which it could reach its goal".into();
    }
    format!("there is room for only about {placed} of {count} agents; try a larger area, or `layout = \"lattice\"`")
}

impl Simulation {
    /// Makes the edits, follows the timetable, adds who is due, and sends off those whose wait is over.
    pub(super) fn prepare_step(&mut self) -> Result<(), StudyError> {
        let (plan, time) = (self.scenario.0.clone(), self.time() + 1e-9);
        self.make_edits(|due, _| due <= time)?;
        self.follow_timetable(time)?;
        for (index, population) in plan.populations.iter().enumerate() {
            let flowed =
                |(rate, period): &(f64, std::ops::Range<f64>)| (rate * (time.min(period.end) - period.start)) as u64;
            let due = population.rate.as_ref().map_or(u64::MAX, flowed).min(population.count);
            let due = due.saturating_sub(self.state.added[index].0);
            let outcome = match &population.start {
                _ if due == 0 => Ok(()),
                Start::Demand(demand) => self.add_demand(index, demand, time),
                Start::Anywhere if population.rate.is_none() => self.scatter(index, due),
                _ => self.add_people(index, due),
            };
            outcome.map_err(|cause| plan.source.error(Some(population.span.clone()), cause))?;
        }
        while let Some(&(_, id)) = self.state.waiting.first().filter(|entry| entry.0 <= self.state.step) {
            self.state.waiting.pop_first();
            if self.crowd.glance(id).is_some() && self.state.people[id.index()].times.start.is_none() {
                let population = &plan.populations[self.state.people[id.index()].population];
                self.set_off(id).map_err(|error| plan.source.error(Some(population.span.clone()), error))?;
            }
        }
        Ok(())
    }

    fn follow_timetable(&mut self, time: f64) -> Result<(), StudyError> {
        let plan = self.scenario.0.clone();
        while let Some(change) = plan.timetable.get(self.state.changes_made).filter(|change| change.time <= time) {
            self.state.changes_made += 1;
            match change.subject {
                Subject::Door => self.set_door(&change.name, change.is_on, false)?,
                Subject::Exit => self.set_exit(&change.name, change.is_on)?,
                Subject::Signal => self.set_signal(&change.name, change.is_on)?,
            }
        }
        Ok(())
    }

    /// The doors that the timetable has yet to open.
    pub(super) fn doors_to_open(&self) -> Vec<String> {
        let changes = self.scenario.0.timetable.iter().skip(self.state.changes_made);
        changes
            .filter(|change| change.subject == Subject::Door && change.is_on)
            .map(|change| change.name.clone())
            .collect()
    }

    pub(super) fn expect_doors(&mut self) {
        self.doors_to_open().iter().for_each(|name| self.journeys.expect_door(name, true));
    }

    /// For an ending that differs from person to person.
    pub(super) fn own_goal(&self, id: AgentId) -> Option<Goal> {
        match self.scenario.0.populations[self.state.people[id.index()].population].route.ending {
            Ending::Cross(centre) => Some(Goal::point(centre * 2.0 - self.crowd.glance(id)?.position())),
            Ending::Follow(leaders) => {
                let leader = self.state.added[leaders].1.filter(|&id| self.crowd.agent(id).is_ok());
                Some(leader.map_or(Goal::stand(), Goal::follow))
            }
            _ => None,
        }
    }

    fn set_off(&mut self, id: AgentId) -> Result<(), CrowdError> {
        self.note_start(id);
        let own_goal = self.own_goal(id);
        self.journeys.set_off(&mut self.crowd, id, own_goal)
    }

    pub(super) fn note_start(&mut self, id: AgentId) {
        let time = self.time();
        for member in crate::journeys::party(&self.crowd, id) {
            self.state.people[member.index()].times.start.get_or_insert(time);
            self.state.walks[member.index()].is_starting = true;
        }
    }

    /// Says whether a population's people can go on from a place. `exit` is that of a trip of its demand.
    fn admission(&mut self, index: usize, exit: Option<u32>) -> impl Fn(&Location, f64) -> bool + use<> {
        let (plan, map) = (&self.scenario.0, self.crowd.map().clone());
        if !self.reaches.0.is_same(&map) {
            self.reaches = (map.clone(), Default::default());
        }
        let population = &plan.populations[index];
        let destination = exit.map(|exit| std::slice::from_ref(&plan.facilities.exits[exit as usize].place));
        let goals = population.route.legs.first().map(|leg| &leg.places[..]).or(destination).unwrap_or_default();
        let reach =
            self.reaches.1.entry((index, exit)).or_insert_with(|| Reach::to(&map, goals, population.radius.range()));
        let reach = reach.clone();
        // A goal that has no ground is refused with its own cause.
        move |place, radius| reach.places().is_empty() || reach.admits(&map, place, radius)
    }

    /// Over all the ground from which they can go on.
    fn scatter(&mut self, index: usize, count: u64) -> Result<(), String> {
        /// After so many rounds in a row that place nobody, the ground counts as full.
        const MOST_IDLE_ROUNDS: u32 = 200;
        let (plan, admits) = (self.scenario.0.clone(), self.admission(index, None));
        let population = &plan.populations[index];
        let (widest, size) = (population.radius.range()[1], population.group_size());
        let (mut placed, mut idle_rounds) = (0, 0);
        while placed < count {
            let places =
                self.crowd.free_clusters((count - placed) as usize, size, widest).map_err(|error| error.to_string())?;
            idle_rounds += 1;
            for cluster in places.chunks(size.max(1)) {
                let mut radius = population.radius.draw(self.state.added[index].0, &mut self.state.random);
                if !self.crowd.map().locate(cluster[0]).is_some_and(|first| admits(&first, radius)) {
                    continue;
                }
                for (member, &place) in cluster.iter().enumerate() {
                    if member > 0 {
                        radius = population.radius.draw(self.state.added[index].0, &mut self.state.random);
                    }
                    self.add_person(Newcomer { population: index, place, radius, trip: None })?;
                    (placed, idle_rounds) = (placed + 1, 0);
                }
            }
            if idle_rounds > MOST_IDLE_ROUNDS.max(TRIES[1] / places.len().max(1) as u32) {
                return Err(format!(
                    "only about {placed} of {count} agents find room from which they can reach their goal"
                ));
            }
        }
        Ok(())
    }

    /// A source whose area is full adds fewer, and catches up later.
    fn add_people(&mut self, index: usize, count: u64) -> Result<(), String> {
        let (plan, admits) = (self.scenario.0.clone(), &self.admission(index, None));
        let (population, map) = (&plan.populations[index], &self.crowd.map().clone());
        let (widest, is_source) = (population.radius.range()[1], population.rate.is_some());
        let region = &match &population.start {
            Start::Points(points) => Region { ring: points.iter().map(|at| at.xy()).collect(), height: None },
            Start::Area(region, _) => region.clone(),
            _ => Region { ring: ring_of(map.bounds()), height: None },
        };
        let (ground, bounds) = (Ground { map, region, admits }, bounds_of(&region.ring));
        let listed = match &population.start {
            Start::Points(points) => Some(points.clone()),
            Start::Area(_, Layout::Lattice) if !is_source => {
                let places = lattice(ground, count as usize, widest, &mut self.state.random);
                Some(places.ok_or(format!("{count} agents do not fit the area"))?)
            }
            _ => None,
        };
        let mut discs = (is_source || listed.is_none()).then(|| Discs::of(&self.crowd, [bounds], widest));
        for placed in 0..count {
            let (turn, random) = (self.state.added[index].0, &mut self.state.random);
            let radius = population.radius.draw(turn, random);
            let place = match (&listed, &discs) {
                (Some(points), _) => Some(points[turn as usize % points.len()])
                    .filter(|&at| discs.as_ref().is_none_or(|discs| discs.is_free(at, radius))),
                (None, discs) => discs.as_ref().and_then(|discs| {
                    // The members of a group start near its first, where there is room.
                    let first = self.state.forming[index].first().and_then(|&id| self.crowd.glance(id));
                    let spread = 2.2 * widest * (population.group_size() as f64).sqrt();
                    let near = first.map(|first| [first.position() - spread, first.position() + spread]);
                    let near = near.and_then(|near| ground.random_place(near, discs, radius, 300, random));
                    near.or_else(|| ground.random_place(bounds, discs, radius, TRIES[usize::from(!is_source)], random))
                }),
            };
            let Some(place) = place else { return if is_source { Ok(()) } else { Err(no_room(placed, count)) } };
            discs.iter_mut().for_each(|discs| discs.insert(place, radius));
            self.add_person(Newcomer { population: index, place, radius, trip: None })?;
        }
        Ok(())
    }

    /// Twice a second. Those whose origin is full come later.
    fn add_demand(&mut self, index: usize, demand: &Demand, time: f64) -> Result<(), String> {
        if !self.state.step.is_multiple_of(self.steps_per_look()) {
            return Ok(());
        }
        let (plan, map) = (self.scenario.0.clone(), &self.crowd.map().clone());
        let mut backlog = std::mem::take(&mut self.state.backlogs[index]);
        let to_come = &demand.departures[(self.state.added[index].0 + backlog.values().sum::<u64>()) as usize..];
        let due = &to_come[..to_come.partition_point(|departure| demand.is_present || departure.0 <= time)];
        let region_of = |trip: u32| &demand.origins[demand.trips[trip as usize].origin as usize].region;
        let trips = std::collections::BTreeSet::from_iter(
            due.iter().map(|departure| departure.1).chain(backlog.keys().copied()),
        );
        if trips.is_empty() {
            return Ok(());
        }
        let radii = &plan.populations[index].radius;
        let origins =
            std::collections::BTreeSet::from_iter(trips.iter().map(|&trip| demand.trips[trip as usize].origin));
        let boxes = origins.iter().map(|&origin| bounds_of(&demand.origins[origin as usize].region.ring));
        let mut discs = Discs::of(&self.crowd, boxes, radii.range()[1]);
        let mut add = |simulation: &mut Self, trip: u32, wait: f64| {
            let (region, trip) = (region_of(trip), demand.trips[trip as usize]);
            let ground = Ground { map, region, admits: &simulation.admission(index, Some(trip.exit)) };
            let (turn, random) = (simulation.state.added[index].0, &mut simulation.state.random);
            let (radius, tries) = (radii.draw(turn, random), TRIES[usize::from(demand.is_present)]);
            let Some(place) = ground.random_place(bounds_of(&region.ring), &discs, radius, tries, random) else {
                return Ok(false);
            };
            discs.insert(place, radius);
            simulation
                .add_person(Newcomer { population: index, place, radius, trip: Some((trip, wait)) })
                .map(|()| true)
        };
        for &(due_at, trip) in due {
            if !demand.is_present {
                *backlog.entry(trip).or_default() += 1;
            } else if !add(self, trip, due_at)? {
                let origin = &demand.origins[demand.trips[trip as usize].origin as usize];
                return Err(format!("{} has no room for all who are `present` there", quote(&origin.name)));
            }
        }
        // One of each trip at a time, so that those from one origin take turns.
        let mut with_room = Vec::from_iter(backlog.keys().copied());
        while !with_room.is_empty() {
            for trip in std::mem::take(&mut with_room) {
                if add(self, trip, 0.0)? {
                    let left = backlog[&trip] - 1;
                    with_room.extend((left > 0).then_some(trip));
                    if left > 0 {
                        backlog.insert(trip, left)
                    } else {
                        backlog.remove(&trip)
                    };
                }
            }
        }
        self.state.backlogs[index] = backlog;
        Ok(())
    }

    fn add_person(&mut self, newcomer: Newcomer) -> Result<(), String> {
        self.try_to_add(newcomer).map_err(|error| error.to_string())
    }

    fn try_to_add(&mut self, Newcomer { population: index, place, radius, trip }: Newcomer) -> Result<(), CrowdError> {
        type Setter = fn(Agent, f64) -> Agent;
        let plan = self.scenario.0.clone();
        let (population, turn) = (&plan.populations[index], self.state.added[index].0);
        let traits: [(&Option<Distribution>, Setter); 7] = [
            (&population.speed, Agent::speed),
            (&population.acceleration, Agent::acceleration),
            (&population.lane, Agent::lane),
            (&population.variation, Agent::variation),
            (&population.priority, Agent::priority),
            (&population.boldness, Agent::boldness),
            (&population.urgency, Agent::urgency),
        ];
        let mut agent = self.profiles[index].into_iter().fold(Agent::at(place).radius(radius), Agent::profile);
        for (distribution, set) in
            traits.into_iter().filter_map(|(distribution, set)| Some((distribution.as_ref()?, set)))
        {
            agent = set(agent, distribution.draw(turn, &mut self.state.random));
        }
        let id = self.crowd.add(agent)?;
        self.register(id, self.state.added.iter().map(|added| added.0).sum(), index, trip.map(|trip| trip.0.origin));
        let state = &mut self.state;
        state.added[index] = (turn + 1, state.added[index].1.or(Some(id)));
        state.leavers += u64::from(population.route.ending == Ending::Exit);
        if let Some(grouping) = &population.grouping {
            state.forming[index].push(id);
            let is_last = turn + 1 >= population.total();
            if !is_last && grouping.size.is_none_or(|size| state.forming[index].len() < size) {
                return Ok(());
            }
            self.form_group(index, grouping)?;
        }
        let journey = JourneyId(index as u32);
        let exits = trip.map_or_else(|| self.journeys.choose_exits(journey), |trip| vec![trip.0.exit]);
        for member in crate::journeys::party(&self.crowd, id) {
            self.journeys.enrol(member, journey, exits.clone());
        }
        let delay = population.delay.draw(turn, &mut self.state.random) + trip.map_or(0.0, |trip| trip.1);
        let wait = (delay / plan.dt).round() as u64;
        if wait == 0 {
            return self.set_off(id);
        }
        if population.route.journey.stages.is_empty() && trip.is_none() {
            // It is given its goal at once even though it waits, so that a bad one is refused now.
            let goal = self.journeys.last_leg(id, self.own_goal(id).as_ref());
            self.journeys.send(&mut self.crowd, id, goal)?;
            self.journeys.send(&mut self.crowd, id, Goal::stand())?;
        }
        self.state.waiting.insert((self.state.step + wait, id));
        Ok(())
    }

    fn form_group(&mut self, index: usize, grouping: &Grouping) -> Result<(), CrowdError> {
        let members = std::mem::take(&mut self.state.forming[index]);
        let cast = Cast {
            crowd: &self.crowd,
            profile: self.profiles[index],
            firsts: &|population| self.state.added[population].1,
        };
        let group = grouping.group(members.iter().filter_map(|&id| Some(self.crowd.agent(id).ok()?.radius)), &cast);
        self.crowd.add_group(group, members.iter().copied())?;
        members.iter().zip(grouping.roles.iter().cycle()).try_for_each(|(&id, &role)| self.crowd.set_role(id, role))
    }

    pub(super) fn add_flights(&mut self) -> Result<(), StudyError> {
        let plan = self.scenario.0.clone();
        for own in &plan.flights {
            let fail = |error| plan.source.error(Some(own.span.clone()), error);
            let profile = own.profile.clone().map(|query| self.crowd.add_profile(query)).transpose().map_err(fail)?;
            let flight =
                own.flight(&Cast { crowd: &self.crowd, profile, firsts: &|population| self.state.added[population].1 });
            self.crowd.add_flight(flight).map_err(fail)?;
        }
        Ok(())
    }
}
