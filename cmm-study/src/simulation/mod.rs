//! Runs a scenario.

mod arrivals;
mod guests;
mod snapshot;
mod stored;

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use cmm_crowd::internal::are_level;
use cmm_crowd::{AgentId, AgentState, Crowd, Event, Kernel, Position, Profile, Status};
use cmm_query::internal::scramble;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::error::StudyError;
use crate::heat::HeatMap;
use crate::measures::{LineTally, ZoneTally, record_zones};
use crate::quality::{Bearing, QualityTally};
use crate::report::{Report, Sample};
use crate::scenario::edits::Works;
use crate::scenario::{Ending, Scenario};

/// When there are this many samples, every other one is dropped.
const MOST_SAMPLES: usize = 2000;

/// What the run knows of one agent.
#[derive(Clone, Default)]
struct Person {
    /// Unlike its index in the crowd, this is never reused.
    number: u64,
    population: usize,
    position: Position,
    lines_crossed: Vec<u32>,
    bearing: Bearing,
}

#[derive(Clone)]
struct State {
    step: u64,
    random: Pcg64Mcg,
    /// By index in the crowd.
    people: Vec<Person>,
    /// For each population: how many it has added, and its first.
    added: Vec<(u64, Option<AgentId>)>,
    /// For each population, the members so far of its next group.
    forming: Vec<Vec<AgentId>>,
    /// The step at which each one who waits sets off.
    waiting: BTreeSet<(u64, AgentId)>,
    door_changes_made: usize,
    edits_made: usize,
    /// How many are in the crowd and have an exit to go to.
    leavers: u64,
    last_exit: Option<f64>,
    arrivals: u64,
    last_arrival: Option<f64>,
    no_route: u64,
    lines: Vec<LineTally>,
    zones: Vec<ZoneTally>,
    quality: QualityTally,
    heat: HeatMap,
    samples: Vec<Sample>,
    steps_per_sample: u64,
}

/// A scenario under way.
pub struct Simulation {
    scenario: Scenario,
    crowd: Crowd,
    kernel: Kernel,
    profiles: Vec<Option<Profile>>,
    /// Made at the first edit.
    works: Option<Works>,
    state: State,
    /// Of this process's own steps.
    timing: (Duration, u32),
}

impl Simulation {
    /// Places the scenario's people. It runs on the current `rayon` pool.
    pub fn new(scenario: &Scenario) -> Result<Self, StudyError> {
        Self::with_kernel(scenario, Kernel::Vector)
    }

    /// [`new`](Self::new), with a choice of kernel. The result is the same.
    pub fn with_kernel(scenario: &Scenario, kernel: Kernel) -> Result<Self, StudyError> {
        let (plan, mut options) = (&scenario.0, scenario.0.options.clone());
        options.kernel = kernel;
        let mut crowd = Crowd::new(&plan.map, options).map_err(StudyError::new)?;
        let profiles = plan
            .populations
            .iter()
            .map(|population| population.profile.clone().map(|query| crowd.add_profile(query)).transpose());
        let profiles = profiles.collect::<Result<_, _>>().map_err(StudyError::new)?;
        let state = State {
            step: 0,
            random: Pcg64Mcg::seed_from_u64(!plan.options.seed),
            people: Vec::new(),
            added: vec![(0, None); plan.populations.len()],
            forming: vec![Vec::new(); plan.populations.len()],
            waiting: BTreeSet::new(),
            door_changes_made: 0,
            edits_made: 0,
            leavers: 0,
            last_exit: None,
            arrivals: 0,
            last_arrival: None,
            no_route: 0,
            lines: vec![LineTally::default(); plan.lines.len()],
            zones: vec![ZoneTally::default(); plan.zones.len()],
            quality: QualityTally::default(),
            heat: HeatMap::new(&plan.map),
            samples: Vec::new(),
            steps_per_sample: (0.5 / plan.dt).ceil() as u64,
        };
        let mut simulation = Self {
            scenario: scenario.clone(),
            crowd,
            kernel,
            profiles,
            works: None,
            state,
            timing: Default::default(),
        };
        simulation.prepare_step()?;
        simulation.add_flights()?;
        simulation.measure();
        Ok(simulation)
    }

    /// The simulated seconds so far.
    pub fn time(&self) -> f64 {
        self.state.step as f64 * self.scenario.dt()
    }

    /// The steps taken so far.
    pub fn steps(&self) -> u64 {
        self.state.step
    }

    /// Whether the time is up, or everyone has come and gone.
    pub fn is_over(&self) -> bool {
        self.state.step >= self.scenario.steps()
            || self.crowd.is_empty() && self.scenario.0.flights.is_empty() && !self.has_more_to_come()
    }

    fn has_more_to_come(&self) -> bool {
        self.scenario
            .0
            .populations
            .iter()
            .zip(&self.state.added)
            .any(|(population, added)| added.0 < population.total())
    }

    /// Takes one step.
    pub fn step(&mut self) -> Result<(), StudyError> {
        let start = Instant::now();
        self.crowd.step(self.scenario.dt()).map_err(StudyError::new)?;
        self.timing = (self.timing.0 + start.elapsed(), self.timing.1.saturating_add(1));
        self.state.step += 1;
        let (time, events) = (self.time(), self.crowd.events().to_vec());
        self.measure();
        for event in events {
            self.state.no_route += u64::from(matches!(event, Event::NoRoute(_)));
            let Event::Arrived(id) = event else { continue };
            (self.state.arrivals, self.state.last_arrival) = (self.state.arrivals + 1, Some(time));
            let population = self.scenario.0.populations.get(self.state.people[id.index()].population);
            if population.is_some_and(|population| matches!(population.ending, Ending::Exit(_)))
                && self.crowd.remove(id).is_ok()
            {
                (self.state.leavers, self.state.last_exit) = (self.state.leavers - 1, Some(time));
            }
        }
        self.sample();
        self.prepare_step()
    }

    /// Takes the remaining steps.
    pub fn run(&mut self) -> Result<Report, StudyError> {
        while !self.is_over() {
            self.step()?;
        }
        Ok(self.report())
    }

    /// The crowd.
    pub fn crowd(&self) -> &Crowd {
        &self.crowd
    }

    /// Each agent with its number, which counts from 0 in the order in which they were added.
    pub fn agents(&self) -> impl Iterator<Item = (u64, AgentState)> + '_ {
        self.crowd.agents().map(|agent| (self.state.people[agent.id.index()].number, agent))
    }

    /// The mean density at each place so far.
    pub fn heat_map(&self) -> &HeatMap {
        &self.state.heat
    }

    /// The run so far, at even times: twice a second, or less often to keep to 2,000.
    pub fn samples(&self) -> &[Sample] {
        &self.state.samples
    }

    /// What has been measured so far.
    pub fn report(&self) -> Report {
        let (plan, state) = (&self.scenario.0, &self.state);
        Report {
            agents: state.added.iter().map(|added| added.0).sum(),
            steps: state.step,
            dt: plan.dt,
            step_ms: (self.timing.0 / self.timing.1.max(1)).as_nanos() as f64 / 1e6,
            arrivals: state.arrivals,
            last_arrival: state.last_arrival,
            remaining: self.crowd.len(),
            stuck: self.crowd.agents().filter(|agent| agent.is_stuck).count(),
            no_route: state.no_route,
            evacuation_time: state.last_exit.filter(|_| state.leavers == 0 && !self.has_more_to_come()),
            lines: state.lines.iter().zip(&plan.lines).map(|(tally, line)| tally.report(line)).collect(),
            zones: state
                .zones
                .iter()
                .zip(&plan.zones)
                .map(|(tally, zone)| tally.report(&zone.0, &zone.1.ring))
                .collect(),
            quality: plan.measures_quality.then(|| state.quality.report()),
            state_hash: format!("{:016x}", self.state_hash()),
        }
    }

    /// The crowd's own hash would be the same for every run that ends empty.
    fn state_hash(&self) -> u64 {
        let counts = self.state.samples.iter().flat_map(|sample| sample.crossings.iter().chain([&sample.arrivals]));
        counts.chain([&self.state.step]).fold(self.crowd.state_hash(), |hash, count| scramble(hash ^ count))
    }

    /// Makes the edits that are due, by their time and the number before them.
    fn make_edits(&mut self, is_due: impl Fn(f64, usize) -> bool) -> Result<(), StudyError> {
        let plan = self.scenario.0.clone();
        while let Some(edit) =
            plan.edits.get(self.state.edits_made).filter(|edit| is_due(edit.time, self.state.edits_made))
        {
            let fail = |error: &dyn std::fmt::Display| plan.source.error(Some(edit.span.clone()), error);
            let works = match &mut self.works {
                Some(works) => works,
                none => none.insert(Works::new(&plan.map).map_err(|error| fail(&error))?),
            };
            self.crowd
                .set_map(works.make_next(&plan.edits).map_err(|error| fail(&error))?)
                .map_err(|error| fail(&error))?;
            self.state.edits_made = works.made();
        }
        Ok(())
    }

    fn measure(&mut self) {
        let (time, plan, state) = (self.time(), &self.scenario.0, &mut self.state);
        let agents: Vec<AgentState> = self.crowd.agents().collect();
        let elapsed = state.quality.look(plan.dt).filter(|_| plan.measures_quality);
        for agent in &agents {
            let person = &mut state.people[agent.id.index()];
            for ((tally, line), number) in state.lines.iter_mut().zip(&plan.lines).zip(0..) {
                if !person.lines_crossed.contains(&number)
                    && are_level(agent.place(), Position::new(agent.position, line.2))
                    && tally.record(line.1, [*person.position, agent.position], time, plan.dt)
                {
                    person.lines_crossed.push(number);
                }
            }
            person.position = agent.place();
            elapsed
                .into_iter()
                .for_each(|elapsed| state.quality.record_heading(&mut person.bearing, agent.velocity, elapsed));
        }
        record_zones(&mut state.zones, plan, &agents, time);
        if plan.measures_quality {
            // Those on a link are all shown at its near end.
            let is_on_link = |id| matches!(self.crowd.navigation(id).map(|now| now.status), Ok(Status::OnLink { .. }));
            let has_links = !self.crowd.map().links().is_empty();
            let bodies = Vec::from_iter(agents.iter().filter(|agent| !(has_links && is_on_link(agent.id))).copied());
            state.quality.record_bodies(self.crowd.map(), &bodies);
        }
        if state.step == 0 {
            self.sample();
        }
    }

    fn sample(&mut self) {
        let (time, state) = (self.time(), &mut self.state);
        if state.step.is_multiple_of((0.5 / self.scenario.dt()).ceil() as u64) {
            state.heat.add(&self.crowd);
        }
        if state.step.is_multiple_of(state.steps_per_sample) {
            let (crossings, zones) = (
                state.lines.iter().map(|line| line.count).collect(),
                state.zones.iter().map(|zone| zone.now).collect(),
            );
            state.samples.push(Sample { time, agents: self.crowd.len(), arrivals: state.arrivals, crossings, zones });
        }
        if state.samples.len() >= MOST_SAMPLES {
            state.samples = state.samples.iter().step_by(2).cloned().collect();
            state.steps_per_sample *= 2;
        }
    }
}
