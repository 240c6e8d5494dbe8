//! What a run measures in each step, and twice a second.

use cmm_crowd::Position;
use cmm_crowd::internal::are_level;
use rayon::prelude::*;

use super::Simulation;
use crate::report::{QueueReport, Sample};
use crate::scenario::Plan;
use crate::shape::bounds_of;
use crate::squares::BoxGrid;

/// When there are this many samples, every other one is dropped.
const MOST_SAMPLES: usize = 2000;

/// Finds those who are near a line or a zone, so that the others cost next to nothing.
pub struct Instruments {
    /// The lines, and then the zones.
    grid: BoxGrid,
    /// In metres. Nobody walks further in a step.
    longest_step: f64,
}

impl Instruments {
    pub fn new(plan: &Plan) -> Self {
        let fastest = plan.populations.iter().map(|population| population.top_speed).fold(0.0, f64::max);
        let longest_step = 1.0 + 3.0 * fastest * plan.dt;
        let lines = plan.lines.iter().map(|line| bounds_of(&line.ends));
        let lines = lines.map(|[min, max]| [min - longest_step, max + longest_step]);
        let zones = plan.zones.iter().map(|zone| bounds_of(&zone.region.ring));
        Self { grid: BoxGrid::new(lines.chain(zones), 0.0), longest_step }
    }
}

impl Simulation {
    /// The steps in about half a second.
    pub(super) fn steps_per_look(&self) -> u64 {
        (0.5 / self.scenario.dt()).ceil() as u64
    }

    pub(super) fn measure(&mut self) {
        if !self.instruments.grid.is_empty() {
            self.measure_lines_and_zones();
        }
        if self.scenario.0.measures_quality {
            self.measure_quality();
        }
        if self.state.step.is_multiple_of(self.steps_per_look()) {
            self.measure_walks();
        }
    }

    fn measure_lines_and_zones(&mut self) {
        let (time, plan, state) = (self.time(), &self.scenario.0, &mut self.state);
        let mut presences = vec![(0, 0.0); plan.zones.len()];
        let grid = &self.instruments.grid;
        let in_reach: Vec<_> =
            self.crowd.par_glances().filter(|agent| !grid.near(agent.position()).is_empty()).collect();
        for agent in in_reach {
            let near = grid.near(agent.position());
            let (lines, zones) = near.split_at(near.partition_point(|&item| (item as usize) < plan.lines.len()));
            let place = agent.place();
            for zone in zones.iter().map(|&item| item as usize - plan.lines.len()) {
                if plan.zones[zone].region.holds(place) && !agent.is_on_link() {
                    presences[zone] = (presences[zone].0 + 1, presences[zone].1 + agent.velocity().as_dvec2().length());
                }
            }
            if lines.is_empty() {
                continue;
            }
            let person = &mut state.people[agent.index()];
            let step = [*std::mem::replace(&mut person.position, place), *place];
            for &number in lines.iter().filter(|_| step[0].distance(step[1]) <= self.instruments.longest_step) {
                let line = &plan.lines[number as usize];
                if are_level(place, Position::new(*place, line.height)) {
                    state.lines[number as usize].record((number, line), &mut person.crossed, step, [time, plan.dt]);
                }
            }
        }
        for ((tally, zone), presence) in state.zones.iter_mut().zip(&plan.zones).zip(presences) {
            tally.record(zone, presence, time);
        }
    }

    fn measure_quality(&mut self) {
        let (state, mut bodies) = (&mut self.state, Vec::from_iter(self.crowd.agents()));
        if let Some(elapsed) = state.quality.look(self.scenario.dt()) {
            for agent in &bodies {
                state.quality.record_heading(&mut state.people[agent.id.index()].bearing, agent.velocity, elapsed);
            }
        }
        // Those on a link are all shown at its near end.
        bodies.retain(|body| self.crowd.glance(body.id).is_some_and(|agent| !agent.is_on_link()));
        state.quality.record_bodies(self.crowd.map(), &bodies);
    }

    pub(super) fn sample(&mut self) {
        let (time, is_look, state) =
            (self.time(), self.state.step.is_multiple_of(self.steps_per_look()), &mut self.state);
        if !is_look {
            return;
        }
        state.heat.add(&self.crowd);
        let queues = Vec::from_iter(self.journeys.queue_figures().into_iter().map(|figures| figures.1 as u64));
        state.longest_queues.iter_mut().zip(&queues).for_each(|(longest, &now)| *longest = now.max(*longest));
        if state.step.is_multiple_of(state.steps_per_sample) {
            state.samples.push(Sample {
                time,
                agents: self.crowd.len(),
                arrivals: state.arrivals,
                crossings: state.lines.iter().map(|line| line.count).collect(),
                zones: state.zones.iter().map(|zone| zone.now).collect(),
                directions: state.lines.iter().map(|line| line.directions).collect(),
                exits: state.by_exit.iter().take(Sample::MOST_EXITS).map(|outcomes| outcomes.count).collect(),
                queues,
            });
        }
        if state.samples.len() >= MOST_SAMPLES {
            state.samples = state.samples.iter().step_by(2).cloned().collect();
            state.steps_per_sample *= 2;
        }
    }

    pub(super) fn queue_reports(&self) -> Vec<QueueReport> {
        let facilities = &self.scenario.0.facilities;
        let counters = facilities.counters.iter().enumerate().map(|(index, counter)| {
            let count_in = |all: &[crate::Counter]| all.iter().filter(|other| other.name == counter.name).count();
            match count_in(&facilities.counters) {
                1 => counter.name.clone(),
                _ => format!("{} {}", counter.name, count_in(&facilities.counters[..=index])),
            }
        });
        let gates = facilities.gates.iter().map(|gate| gate.name.clone());
        let names = gates.chain(counters).chain(facilities.lifts.iter().map(|lift| lift.name.clone()));
        let figures = self.journeys.queue_figures().into_iter().zip(&self.state.longest_queues);
        names.zip(figures).map(|(name, ((served, _), &longest))| QueueReport { name, served, longest }).collect()
    }
}
