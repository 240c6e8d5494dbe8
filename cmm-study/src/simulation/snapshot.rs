//! Saves a run, and goes on from where one was saved.

use cmm_crowd::internal::{Provenance, decode, generator_state, seal, unseal};
use cmm_crowd::{AgentId, CrowdError, Position};
use rand_pcg::Pcg64Mcg;

use super::people::{Person, Times, Walk};
use super::{Simulation, State, stored};
use crate::error::StudyError;
use crate::heat::HeatMap;
use crate::journeys::{self, JourneyId};
use crate::measures::{Crossed, LineTally, ZoneTally};
use crate::quality::{Bearing, QualityTally};
use crate::report::Sample;

const MAGIC: &[u8; 8] = b"\x89CMS\r\n\x1a\n";
const VERSION: u32 = 4;

/// What a snapshot of any version holds.
struct Contents {
    level: Option<u32>,
    dt: f64,
    crowd: Vec<u8>,
    state: State,
    /// From version 4.
    journeys: Option<journeys::state::State>,
}

/// What an older version lacks is taken from `fresh`.
fn open(snapshot: &[u8], fresh: &State) -> Result<Contents, CrowdError> {
    let of_version_2 = |stored::Version2 { level, contents }| Contents {
        level,
        dt: contents.dt,
        crowd: contents.crowd,
        state: load(contents.run, fresh),
        journeys: None,
    };
    let of_version_3 = |stored::Version3 { base, heat_by_layer }| {
        let mut contents = of_version_2(base);
        contents.state.heat.by_layer = heat_by_layer;
        contents
    };
    let stored: stored::Version4 = match unseal(MAGIC, VERSION, snapshot)? {
        (1, payload) => return Ok(of_version_2(stored::Version2 { level: None, contents: decode(payload)? })),
        (2, payload) => return decode(payload).map(of_version_2),
        (3, payload) => return decode(payload).map(of_version_3),
        (_, payload) => decode(payload)?,
    };
    let mut contents = Contents { journeys: Some(stored.journeys), ..of_version_3(stored.base) };
    let state = &mut contents.state;
    for ((person, walk), trip) in state.people.iter_mut().zip(&mut state.walks).zip(stored.trips) {
        let stored::Trip {
            origin, appeared, start, end, distance, queuing, was_riding, has_ended, is_starting, ..
        } = trip;
        (person.times, person.crossed.sides) = (Times { origin, appeared, start, end }, trip.sides_crossed);
        *walk = Walk { position: trip.position.into(), distance, queuing, was_riding, has_ended, is_starting };
    }
    state.lines.iter_mut().zip(stored.directions).for_each(|(line, directions)| line.directions = directions);
    for (sample, more) in state.samples.iter_mut().zip(stored.samples) {
        (sample.directions, sample.exits, sample.queues) = (more.directions, more.exits, more.queues);
    }
    (state.backlogs, state.longest_queues) = (stored.backlogs, stored.longest_queues);
    (state.by_population, state.by_exit) = (stored.by_population, stored.by_exit);
    Ok(contents)
}

impl Simulation {
    /// The whole state, measurements included.
    pub fn snapshot(&self) -> Vec<u8> {
        let mut state = self.state.clone();
        // A person's position is kept up only near the lines.
        state.people.iter_mut().for_each(|person| person.position = Position::default());
        self.crowd.glances().for_each(|agent| state.people[agent.index()].position = agent.place());
        let contents = stored::Version1 { dt: self.scenario.dt(), run: store(&state), crowd: self.crowd.snapshot() };
        let base = stored::Version2 { level: self.scenario.0.level.checksum, contents };
        let store_trip = |(person, walk): (&Person, &Walk)| {
            let Times { origin, appeared, start, end } = person.times;
            let Walk { position, distance, queuing, was_riding, has_ended, is_starting } = *walk;
            let (sides_crossed, position) = (person.crossed.sides.clone(), position.into());
            stored::Trip {
                origin,
                appeared,
                start,
                end,
                sides_crossed,
                position,
                distance,
                queuing,
                was_riding,
                has_ended,
                is_starting,
            }
        };
        let store_sample =
            |Sample { directions, exits, queues, .. }| stored::MoreOfSample { directions, exits, queues };
        let stored = stored::Version4 {
            base: stored::Version3 { base, heat_by_layer: state.heat.by_layer },
            trips: state.people.iter().zip(&state.walks).map(store_trip).collect(),
            directions: state.lines.iter().map(|line| line.directions).collect(),
            samples: state.samples.into_iter().map(store_sample).collect(),
            backlogs: state.backlogs,
            longest_queues: state.longest_queues,
            by_population: state.by_population,
            by_exit: state.by_exit,
            journeys: self.journeys.save(),
        };
        seal(MAGIC, VERSION, &stored)
    }

    /// Goes back, or on, to a snapshot of a run of this scenario. Its `seconds` may have changed.
    /// See [`Crowd::restore`](cmm_crowd::Crowd::restore) for what is kept.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), StudyError> {
        let mut fresh = Self::with_kernel(&self.scenario, self.kernel)?;
        let Contents { level, dt, crowd, state, journeys } = open(snapshot, &fresh.state).map_err(StudyError::new)?;
        let plan = &self.scenario.0;
        let another_scenario = || StudyError::new("the snapshot is of another scenario");
        let shape = |state: &State| {
            let by_population =
                [state.added.len(), state.forming.len(), state.backlogs.len(), state.by_population.len()];
            (by_population, [state.lines.len(), state.zones.len(), state.by_exit.len(), state.longest_queues.len()])
        };
        let mut demands = plan.populations.iter().zip(&state.added).zip(&state.backlogs);
        if dt != plan.dt
            || shape(&state) != shape(&self.state)
            || state.people.iter().any(|person| person.population >= state.added.len())
            || state.edits_made > plan.edits.len()
            || !demands.all(|((population, added), backlog)| population.could_have(added.0, backlog))
        {
            return Err(another_scenario());
        }
        let is_same_level = level.is_some() && level == plan.level.checksum;
        if !is_same_level && !state.heat.is_about_as_large_as(&self.state.heat) {
            return Err(StudyError::new(CrowdError::BadSnapshot("it was taken on another map".into())));
        }
        // The crowd's snapshot is of the map as it was then, which the same edits give again.
        fresh.make_edits(|_, made| made < state.edits_made)?;
        let heights = Vec::from_iter(state.people.iter().map(|person| person.position.height()));
        // The checksum says nothing of edits, so after those the walls must agree.
        let is_same_level = is_same_level && state.edits_made == 0;
        let provenance = Provenance { is_same_level, heights: &heights, tables: None };
        fresh.crowd.restore_with(&crowd, provenance).map_err(StudyError::new)?;
        if fresh.crowd.agents().any(|agent| agent.id.index() >= state.people.len()) {
            return Err(another_scenario());
        }
        fresh.state = state;
        match journeys {
            Some(journeys) => {
                fresh.journeys.restore(&mut fresh.crowd, journeys).then_some(()).ok_or_else(another_scenario)?
            }
            None => fresh.adopt_everyone()?,
        }
        *self = Self { timing: self.timing, ..fresh };
        Ok(())
    }

    /// Puts the people of a snapshot from before journeys on theirs. Their trips count from now.
    fn adopt_everyone(&mut self) -> Result<(), StudyError> {
        let (time, plan) = (self.time(), self.scenario.0.clone());
        self.journeys = journeys::Journeys::new(&mut self.crowd, plan.facilities.clone())?;
        for population in &plan.populations {
            self.journeys.add(population.route.journey.clone())?;
        }
        self.journeys.set_time(time);
        self.expect_doors();
        let waiting = self.state.waiting.iter().flat_map(|entry| journeys::party(&self.crowd, entry.1));
        let waiting =
            std::collections::BTreeSet::from_iter(waiting.chain(self.state.forming.iter().flatten().copied()));
        for id in Vec::from_iter(self.crowd.glances_by_index().map(|agent| agent.id())) {
            let person = &mut self.state.people[id.index()];
            person.times =
                Times { appeared: time, start: (!waiting.contains(&id)).then_some(time), ..Times::default() };
            self.journeys.enrol(id, JourneyId(person.population as u32), Vec::new());
            if !waiting.contains(&id) {
                let is_personal = self.own_goal(id).is_some();
                let destination = self.crowd.agent(id).ok().and_then(|agent| agent.goal).filter(|_| is_personal);
                self.journeys.adopt(id, destination.map(Into::into));
            }
        }
        Ok(())
    }
}

fn store_id(id: AgentId) -> stored::AgentId {
    [id.to_bits() as u32, (id.to_bits() >> 32) as u32]
}

fn load_id([slot, generation]: stored::AgentId) -> AgentId {
    AgentId::from_bits(u64::from(generation) << 32 | u64::from(slot))
}

fn store(state: &State) -> stored::Run {
    let store_person = |(person, &number): (&Person, &u64)| stored::Person {
        number,
        population: person.population as u64,
        position: person.position.xy().into(),
        height: person.position.height(),
        lines_crossed: person.crossed.lines.clone(),
        heading: person.bearing.0.into(),
        turn: person.bearing.1,
    };
    let store_zone = |&ZoneTally { now, steps, presences, speeds, peak }: &ZoneTally| stored::Zone {
        now,
        steps,
        presences,
        speeds,
        peak,
    };
    let store_sample = |sample: &Sample| stored::Sample {
        time: sample.time,
        agents: sample.agents as u64,
        arrivals: sample.arrivals,
        crossings: sample.crossings.clone(),
        zones: sample.zones.clone(),
    };
    let QualityTally { contacts, deep, wall_depth, reversals, walked, since_look } = state.quality;
    let HeatMap { min, side, size, ref sums, frames, .. } = state.heat;
    stored::Run {
        step: state.step,
        random: generator_state(&state.random),
        people: state.people.iter().zip(&state.numbers).map(store_person).collect(),
        added: state.added.iter().map(|&(count, first)| (count, first.map(store_id))).collect(),
        forming: state.forming.iter().map(|ids| ids.iter().map(|&id| store_id(id)).collect()).collect(),
        waiting: state.waiting.iter().map(|&(step, id)| (step, store_id(id))).collect(),
        door_changes_made: state.changes_made as u64,
        edits_made: state.edits_made as u64,
        leavers: state.leavers,
        last_exit: state.last_exit,
        arrivals: state.arrivals,
        last_arrival: state.last_arrival,
        no_route: state.no_route,
        lines: state.lines.iter().map(|&LineTally { count, times, .. }| stored::Line { count, times }).collect(),
        zones: state.zones.iter().map(store_zone).collect(),
        quality: stored::Quality { contacts, deep, wall_depth, reversals, walked, since_look },
        heat: stored::Heat { min: min.into(), side, size: size.into(), sums: sums.clone(), frames },
        samples: state.samples.iter().map(store_sample).collect(),
        steps_per_sample: state.steps_per_sample,
    }
}

fn load(run: stored::Run, fresh: &State) -> State {
    let load_person = |person: stored::Person| Person {
        times: Times::default(),
        population: person.population as usize,
        position: Position::new(person.position, person.height),
        crossed: Crossed { lines: person.lines_crossed, sides: Vec::new() },
        bearing: Bearing(person.heading.into(), person.turn),
    };
    let load_zone =
        |stored::Zone { now, steps, presences, speeds, peak }| ZoneTally { now, steps, presences, speeds, peak };
    let load_sample = |stored::Sample { time, agents, arrivals, crossings, zones }| Sample {
        time,
        agents: agents as usize,
        arrivals,
        crossings,
        zones,
        directions: Vec::new(),
        exits: Vec::new(),
        queues: Vec::new(),
    };
    let stored::Quality { contacts, deep, wall_depth, reversals, walked, since_look } = run.quality;
    let stored::Heat { min, side, size, sums, frames } = run.heat;
    State {
        step: run.step,
        random: Pcg64Mcg::new(run.random),
        numbers: run.people.iter().map(|person| person.number).collect(),
        walks: run.people.iter().map(|person| Walk { position: person.position.into(), ..Walk::default() }).collect(),
        backlogs: fresh.backlogs.clone(),
        by_population: fresh.by_population.clone(),
        by_exit: fresh.by_exit.clone(),
        longest_queues: fresh.longest_queues.clone(),
        people: run.people.into_iter().map(load_person).collect(),
        added: run.added.into_iter().map(|(count, first)| (count, first.map(load_id))).collect(),
        forming: run.forming.into_iter().map(|ids| ids.into_iter().map(load_id).collect()).collect(),
        waiting: run.waiting.into_iter().map(|(step, id)| (step, load_id(id))).collect(),
        changes_made: run.door_changes_made as usize,
        edits_made: run.edits_made as usize,
        leavers: run.leavers,
        last_exit: run.last_exit,
        arrivals: run.arrivals,
        last_arrival: run.last_arrival,
        no_route: run.no_route,
        lines: run
            .lines
            .into_iter()
            .map(|stored::Line { count, times }| LineTally { count, times, directions: [0; 2] })
            .collect(),
        zones: run.zones.into_iter().map(load_zone).collect(),
        quality: QualityTally { contacts, deep, wall_depth, reversals, walked, since_look },
        heat: HeatMap { min: min.into(), side, size: size.into(), sums, by_layer: Default::default(), frames },
        samples: run.samples.into_iter().map(load_sample).collect(),
        steps_per_sample: run.steps_per_sample,
    }
}
