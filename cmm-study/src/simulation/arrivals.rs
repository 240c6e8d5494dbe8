//! Brings a scenario's people, groups and flights in, and sends them off.

use cmm_crowd::{Agent, AgentId, CrowdError, Goal, Position};
use glam::DVec2;

use super::{Person, Simulation};
use crate::error::StudyError;
use crate::scenario::file::Layout;
use crate::scenario::groups::{Cast, Grouping};
use crate::scenario::values::{Distribution, Region, bounds_of};
use crate::scenario::{Ending, Start};
use crate::spawn::{Discs, lattice, random_place};

impl Simulation {
    /// Makes the edits, works the doors, adds who is due, and sends off those whose wait is over.
    pub(super) fn prepare_step(&mut self) -> Result<(), StudyError> {
        let (plan, time) = (self.scenario.0.clone(), self.time() + 1e-9);
        self.make_edits(|due, _| due <= time)?;
        while let Some(&(_, door, is_open)) =
            plan.door_changes.get(self.state.door_changes_made).filter(|change| change.0 <= time)
        {
            self.crowd.set_door(door, is_open).map_err(StudyError::new)?;
            self.state.door_changes_made += 1;
        }
        for (index, population) in plan.populations.iter().enumerate() {
            let flowed =
                |(rate, period): &(f64, std::ops::Range<f64>)| (rate * (time.min(period.end) - period.start)) as u64;
            let due = population
                .rate
                .as_ref()
                .map_or(u64::MAX, flowed)
                .min(population.count)
                .saturating_sub(self.state.added[index].0);
            if due > 0 {
                self.add_people(index, due).map_err(|cause| plan.source.error(Some(population.span.clone()), cause))?;
            }
        }
        while let Some(&(_, id)) = self.state.waiting.first().filter(|entry| entry.0 <= self.state.step) {
            self.state.waiting.pop_first();
            let Person { population, position, .. } = self.state.people[id.index()];
            let fail = |error| plan.source.error(Some(plan.populations[population].span.clone()), error);
            self.send(id, self.goal_of(population, position)).map_err(fail)?;
        }
        Ok(())
    }

    fn goal_of(&self, population: usize, position: Position) -> Goal {
        let population = &self.scenario.0.populations[population];
        let last = match &population.ending {
            Ending::Goal(goal) | Ending::Exit(goal) => goal.clone(),
            Ending::Cross(centre) => Goal::point(*centre * 2.0 - *position),
            Ending::Follow(leaders) => self.state.added[*leaders]
                .1
                .filter(|&id| self.crowd.agent(id).is_ok())
                .map_or(Goal::stand(), Goal::follow),
        };
        let goal = if population.waypoints == Goal::stand() { last } else { population.waypoints.clone().then(last) };
        if population.repeats { goal.repeat() } else { goal }
    }

    /// A source whose area is full adds fewer, and catches up later.
    fn add_people(&mut self, index: usize, count: u64) -> Result<(), String> {
        let plan = self.scenario.0.clone();
        let (population, map) = (&plan.populations[index], &self.crowd.map().clone());
        let (widest, is_source) = (population.radius.range()[1], population.rate.is_some());
        let no_room = |placed| {
            format!(
                "there is room for only about {placed} of {count} agents; try a larger area, or `layout = \"lattice\"`"
            )
        };
        let size =
            population.grouping.as_ref().map_or(1, |grouping| grouping.size.unwrap_or(population.count as usize));
        let around = |ring: Vec<DVec2>| Region { ring, height: None };
        let (region, listed) = match &population.start {
            Start::Points(points) => (around(points.iter().map(|at| at.xy()).collect()), Some(points.clone())),
            Start::Anywhere if !is_source => (
                around(Vec::new()),
                Some(self.crowd.free_clusters(count as usize, size, widest).map_err(|error| error.to_string())?),
            ),
            Start::Anywhere => (
                around(
                    [[0, 0], [1, 0], [1, 1], [0, 1]]
                        .map(|[x, y]| DVec2::new(map.bounds()[x].x, map.bounds()[y].y))
                        .into(),
                ),
                None,
            ),
            Start::Area(region, Layout::Lattice) if !is_source => {
                let places = lattice(map, region, count as usize, widest, &mut self.state.random);
                (around(Vec::new()), Some(places.ok_or(format!("{count} agents do not fit the area"))?))
            }
            Start::Area(region, _) => (region.clone(), None),
        };
        let bounds = bounds_of(&region.ring);
        let mut discs = (is_source || listed.is_none()).then(|| Discs::of(&self.crowd, bounds, widest));
        for placed in 0..count {
            let (turn, random) = (self.state.added[index].0, &mut self.state.random);
            let radius = population.radius.draw(turn, random);
            let place = match (&listed, &discs) {
                (Some(points), _) => Some(points[turn as usize % points.len()])
                    .filter(|&at| discs.as_ref().is_none_or(|discs| discs.is_free(at, radius))),
                (None, discs) => discs.as_ref().and_then(|discs| {
                    // The members of a group start near its first, where there is room.
                    let first = self.state.forming[index].first().map(|id| self.state.people[id.index()].position);
                    let spread = 2.2 * widest * (size as f64).sqrt();
                    let near = first.and_then(|at| {
                        random_place(map, (&region, [*at - spread, *at + spread]), discs, radius, 300, random)
                    });
                    near.or_else(|| {
                        random_place(map, (&region, bounds), discs, radius, if is_source { 30 } else { 20_000 }, random)
                    })
                }),
            };
            let Some(place) = place else { return if is_source { Ok(()) } else { Err(no_room(placed)) } };
            discs.iter_mut().for_each(|discs| discs.insert(place, radius));
            self.add_person(index, place, radius).map_err(|error| error.to_string())?;
        }
        Ok(())
    }

    fn add_person(&mut self, index: usize, position: Position, radius: f64) -> Result<(), CrowdError> {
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
        let mut agent = self.profiles[index].into_iter().fold(Agent::at(position).radius(radius), Agent::profile);
        for (distribution, set) in
            traits.into_iter().filter_map(|(distribution, set)| Some((distribution.as_ref()?, set)))
        {
            agent = set(agent, distribution.draw(turn, &mut self.state.random));
        }
        let id = self.crowd.add(agent)?;
        let state = &mut self.state;
        state.people.resize_with(state.people.len().max(id.index() + 1), Person::default);
        state.people[id.index()] = Person {
            number: state.added.iter().map(|added| added.0).sum(),
            population: index,
            position,
            ..Person::default()
        };
        state.added[index] = (turn + 1, state.added[index].1.or(Some(id)));
        state.leavers += u64::from(matches!(population.ending, Ending::Exit(_)));
        if let Some(grouping) = &population.grouping {
            state.forming[index].push(id);
            let is_last = turn + 1 >= population.total();
            if !is_last && grouping.size.is_none_or(|size| state.forming[index].len() < size) {
                return Ok(());
            }
            self.form_group(index, grouping)?;
        }
        // It is given its goal at once even if it waits, so that a bad one is refused now.
        self.send(id, self.goal_of(index, position))?;
        let wait = (population.delay.draw(turn, &mut self.state.random) / plan.dt).round() as u64;
        if wait > 0 {
            self.send(id, Goal::stand())?;
            self.state.waiting.insert((self.state.step + wait, id));
        }
        Ok(())
    }

    /// Sends off an agent, or the group that it is in.
    fn send(&mut self, id: AgentId, goal: Goal) -> Result<(), CrowdError> {
        let grouping = &self.scenario.0.populations[self.state.people[id.index()].population].grouping;
        match self.crowd.agent(id)?.group {
            Some(group) => self.crowd.send_group(group, goal, grouping.as_ref().and_then(|grouping| grouping.facing)),
            None => self.crowd.go_to(id, goal),
        }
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
