//! Saves a run, and goes on from where one was saved.

use cmm_crowd::internal::{Provenance, decode, generator_state, seal, unseal};
use cmm_crowd::{AgentId, CrowdError, Position};
use rand_pcg::Pcg64Mcg;

use super::{Person, Simulation, State, stored};
use crate::error::StudyError;
use crate::heat::HeatMap;
use crate::measures::{LineTally, ZoneTally};
use crate::quality::{Bearing, QualityTally};
use crate::report::Sample;

const MAGIC: &[u8; 8] = b"\x89CMS\r\n\x1a\n";
const VERSION: u32 = 3;

fn migrate(snapshot: &[u8]) -> Result<stored::Version3, CrowdError> {
    let base = match unseal(MAGIC, VERSION, snapshot)? {
        (1, payload) => stored::Version2 { level: None, contents: decode(payload)? },
        (2, payload) => decode(payload)?,
        (_, payload) => return decode(payload),
    };
    Ok(stored::Version3 { base, heat_by_layer: Default::default() })
}

impl Simulation {
    /// The whole state, measurements included.
    pub fn snapshot(&self) -> Vec<u8> {
        let contents =
            stored::Version1 { dt: self.scenario.dt(), run: store(&self.state), crowd: self.crowd.snapshot() };
        let base = stored::Version2 { level: self.scenario.0.level_checksum, contents };
        seal(MAGIC, VERSION, &stored::Version3 { base, heat_by_layer: self.state.heat.by_layer.clone() })
    }

    /// Goes back, or on, to a snapshot of a run of this scenario. Its `seconds` may have changed.
    /// See [`Crowd::restore`](cmm_crowd::Crowd::restore) for what is kept.
    pub fn restore(&mut self, snapshot: &[u8]) -> Result<(), StudyError> {
        let stored::Version3 { base: stored::Version2 { level, contents }, heat_by_layer } =
            migrate(snapshot).map_err(StudyError::new)?;
        let (plan, mut state) = (&self.scenario.0, load(contents.run));
        state.heat.by_layer = heat_by_layer;
        let another_scenario = || StudyError::new("the snapshot is of another scenario");
        let shape = |state: &State| [state.added.len(), state.forming.len(), state.lines.len(), state.zones.len()];
        if contents.dt != plan.dt
            || shape(&state) != shape(&self.state)
            || state.people.iter().any(|person| person.population >= state.added.len())
            || state.edits_made > plan.edits.len()
        {
            return Err(another_scenario());
        }
        let is_same_level = level.is_some() && level == plan.level_checksum;
        if !is_same_level && !state.heat.is_about_as_large_as(&self.state.heat) {
            return Err(StudyError::new(CrowdError::BadSnapshot("it was taken on another map".into())));
        }
        // The crowd's snapshot is of the map as it was then, which the same edits give again.
        let mut fresh = Self::with_kernel(&self.scenario, self.kernel)?;
        fresh.make_edits(|_, made| made < state.edits_made)?;
        let heights = Vec::from_iter(state.people.iter().map(|person| person.position.height()));
        // The checksum says nothing of edits, so after those the walls must agree.
        let is_same_level = is_same_level && state.edits_made == 0;
        let provenance = Provenance { is_same_level, heights: &heights, tables: None };
        fresh.crowd.restore_with(&contents.crowd, provenance).map_err(StudyError::new)?;
        if fresh.crowd.agents().any(|agent| agent.id.index() >= state.people.len()) {
            return Err(another_scenario());
        }
        *self = Self { state, timing: self.timing, ..fresh };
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
    let store_person = |person: &Person| stored::Person {
        number: person.number,
        population: person.population as u64,
        position: person.position.xy().into(),
        height: person.position.height(),
        lines_crossed: person.lines_crossed.clone(),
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
        people: state.people.iter().map(store_person).collect(),
        added: state.added.iter().map(|&(count, first)| (count, first.map(store_id))).collect(),
        forming: state.forming.iter().map(|ids| ids.iter().map(|&id| store_id(id)).collect()).collect(),
        waiting: state.waiting.iter().map(|&(step, id)| (step, store_id(id))).collect(),
        door_changes_made: state.door_changes_made as u64,
        edits_made: state.edits_made as u64,
        leavers: state.leavers,
        last_exit: state.last_exit,
        arrivals: state.arrivals,
        last_arrival: state.last_arrival,
        no_route: state.no_route,
        lines: state.lines.iter().map(|&LineTally { count, times }| stored::Line { count, times }).collect(),
        zones: state.zones.iter().map(store_zone).collect(),
        quality: stored::Quality { contacts, deep, wall_depth, reversals, walked, since_look },
        heat: stored::Heat { min: min.into(), side, size: size.into(), sums: sums.clone(), frames },
        samples: state.samples.iter().map(store_sample).collect(),
        steps_per_sample: state.steps_per_sample,
    }
}

fn load(run: stored::Run) -> State {
    let load_person = |person: stored::Person| Person {
        number: person.number,
        population: person.population as usize,
        position: Position::new(person.position, person.height),
        lines_crossed: person.lines_crossed,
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
    };
    let stored::Quality { contacts, deep, wall_depth, reversals, walked, since_look } = run.quality;
    let stored::Heat { min, side, size, sums, frames } = run.heat;
    State {
        step: run.step,
        random: Pcg64Mcg::new(run.random),
        people: run.people.into_iter().map(load_person).collect(),
        added: run.added.into_iter().map(|(count, first)| (count, first.map(load_id))).collect(),
        forming: run.forming.into_iter().map(|ids| ids.into_iter().map(load_id).collect()).collect(),
        waiting: run.waiting.into_iter().map(|(step, id)| (step, load_id(id))).collect(),
        door_changes_made: run.door_changes_made as usize,
        edits_made: run.edits_made as usize,
        leavers: run.leavers,
        last_exit: run.last_exit,
        arrivals: run.arrivals,
        last_arrival: run.last_arrival,
        no_route: run.no_route,
        lines: run.lines.into_iter().map(|stored::Line { count, times }| LineTally { count, times }).collect(),
        zones: run.zones.into_iter().map(load_zone).collect(),
        quality: QualityTally { contacts, deep, wall_depth, reversals, walked, since_look },
        heat: HeatMap { min: min.into(), side, size: size.into(), sums, by_layer: Default::default(), frames },
        samples: run.samples.into_iter().map(load_sample).collect(),
        steps_per_sample: run.steps_per_sample,
    }
}
