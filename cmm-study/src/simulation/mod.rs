//! Runs a scenario.

mod arrivals;
mod interventions;
mod measuring;
mod people;
mod snapshot;
mod stored;

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use cmm_crowd::{AgentId, AgentState, Crowd, Kernel, Profile};
use cmm_map::CorridorMap;
use cmm_query::internal::scramble;
use rand::SeedableRng;
use rand_pcg::Pcg64Mcg;

use crate::error::StudyError;
use crate::heat::HeatMap;
use crate::journeys::Journeys;
use crate::measures::{LineTally, ZoneTally};
use crate::outcomes::Outcomes;
use crate::quality::QualityTally;
use crate::reach::Reach;
use crate::report::{Report, Sample};
use crate::scenario::Scenario;
use crate::scenario::edits::Works;
use crate::trajectories::TrajectoryRow;
use measuring::Instruments;
use people::{Departure, Person, Walk};

#[derive(Clone)]
struct State {
    step: u64,
    random: Pcg64Mcg,
    /// These three are by index in the crowd. A number is never reused.
    people: Vec<Person>,
    numbers: Vec<u64>,
    walks: Vec<Walk>,
    /// For each population: how many it has added, and its first.
    added: Vec<(u64, Option<AgentId>)>,
    /// For each population, the members so far of its next group.
    forming: Vec<Vec<AgentId>>,
    /// For each population, by trip of its demand: how many are due and have found no room.
    backlogs: Vec<BTreeMap<u32, u64>>,
    /// The step at which each one who waits sets off.
    waiting: BTreeSet<(u64, AgentId)>,
    /// Of the timetable.
    changes_made: usize,
    edits_made: usize,
    /// How many are in the crowd and have an exit to go to.
    leavers: u64,
    last_exit: Option<f64>,
    arrivals: u64,
    last_arrival: Option<f64>,
    no_route: u64,
    lines: Vec<LineTally>,
    zones: Vec<ZoneTally>,
    by_population: Vec<Outcomes>,
    by_exit: Vec<Outcomes>,
    longest_queues: Vec<u64>,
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
    journeys: Journeys,
    /// By population and, with a demand, by exit: from where people can go on, on the map that is given.
    reaches: (CorridorMap, BTreeMap<(usize, Option<u32>), Reach>),
    instruments: Instruments,
    /// Those who left in the last step.
    departures: Vec<Departure>,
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
        let mut crowd = Crowd::new(scenario.map(), options).map_err(StudyError::new)?;
        let profiles = plan
            .populations
            .iter()
            .map(|population| population.profile.clone().map(|query| crowd.add_profile(query)).transpose());
        let profiles = profiles.collect::<Result<_, _>>().map_err(StudyError::new)?;
        let mut journeys = Journeys::new(&mut crowd, plan.facilities.clone())?;
        for population in &plan.populations {
            journeys.add(population.route.journey.clone())?;
        }
        let state = State {
            step: 0,
            random: Pcg64Mcg::seed_from_u64(!plan.options.seed),
            people: Vec::new(),
            numbers: Vec::new(),
            walks: Vec::new(),
            backlogs: vec![BTreeMap::new(); plan.populations.len()],
            by_population: vec![Outcomes::default(); plan.populations.len()],
            by_exit: vec![Outcomes::default(); plan.facilities.exits.len()],
            longest_queues: vec![0; journeys.queue_figures().len()],
            added: vec![(0, None); plan.populations.len()],
            forming: vec![Vec::new(); plan.populations.len()],
            waiting: BTreeSet::new(),
            changes_made: 0,
            edits_made: 0,
            leavers: 0,
            last_exit: None,
            arrivals: 0,
            last_arrival: None,
            no_route: 0,
            lines: vec![LineTally::default(); plan.lines.len()],
            zones: vec![ZoneTally::default(); plan.zones.len()],
            quality: QualityTally::default(),
            heat: HeatMap::new(scenario.map()),
            samples: Vec::new(),
            steps_per_sample: (0.5 / plan.dt).ceil() as u64,
        };
        let mut simulation = Self {
            scenario: scenario.clone(),
            crowd,
            kernel,
            profiles,
            journeys,
            reaches: (scenario.map().clone(), BTreeMap::new()),
            instruments: Instruments::new(plan),
            departures: Vec::new(),
            works: None,
            state,
            timing: Default::default(),
        };
        simulation.expect_doors();
        simulation.prepare_step()?;
        simulation.add_flights()?;
        simulation.measure();
        simulation.sample();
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
        // Bare WebAssembly has no clock.
        let start = (!cfg!(target_family = "wasm")).then(Instant::now);
        self.crowd.step(self.scenario.dt()).map_err(StudyError::new)?;
        self.timing =
            (self.timing.0 + start.map_or(Duration::ZERO, |start| start.elapsed()), self.timing.1.saturating_add(1));
        self.state.step += 1;
        let time = self.time();
        let events = self.journeys.advance_to(&mut self.crowd, time);
        self.measure();
        self.departures.clear();
        events.into_iter().for_each(|event| self.heed(event));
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
        self.crowd.agents().map(|agent| (self.state.numbers[agent.id.index()], agent))
    }

    /// Where every agent is, and then every flyer. It is quicker than [`agents`](Self::agents).
    pub fn trajectory_rows(&self) -> impl Iterator<Item = TrajectoryRow> + '_ {
        let walkers = self.crowd.glances_by_index();
        let walkers = walkers.map(|agent| TrajectoryRow::at_a_glance(self.state.numbers[agent.index()], agent));
        let flyers = self.crowd.flights().flat_map(|flight| flight.1).zip(TrajectoryRow::FIRST_FLYER..);
        walkers.chain(flyers.map(|(flyer, id)| TrajectoryRow {
            id,
            position: flyer.position.truncate(),
            height: flyer.position.z,
            group: None,
        }))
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
            zones: state.zones.iter().zip(&plan.zones).map(|(tally, zone)| tally.report(zone)).collect(),
            populations: (state.by_population.iter().zip(&plan.populations).zip(&state.added))
                .map(|((outcomes, population), added)| outcomes.report(&population.name, added.0))
                .collect(),
            exits: (state.by_exit.iter().zip(&plan.facilities.exits))
                .map(|(outcomes, exit)| outcomes.report(&exit.name, outcomes.count))
                .collect(),
            queues: self.queue_reports(),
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
                none => none.insert(Works::new(&plan.level.map).map_err(|error| fail(&error))?),
            };
            self.crowd
                .set_map(works.make_next(&plan.edits).map_err(|error| fail(&error))?)
                .map_err(|error| fail(&error))?;
            self.state.edits_made = works.made();
        }
        Ok(())
    }
}
