//! Lines and zones.

use cmm_crowd::AgentState;
use cmm_query::internal::crosses;
use glam::DVec2;

use crate::report::{LineReport, ZoneReport};
use crate::scenario::Plan;
use crate::scenario::values::{Region, area_of, bounds_of};

#[derive(Clone, Default)]
pub struct LineTally {
    pub count: u64,
    pub times: Option<[f64; 2]>,
}

#[derive(Clone, Default)]
pub struct ZoneTally {
    /// The density and the mean speed at the last step.
    pub now: [f64; 2],
    pub steps: u64,
    pub presences: u64,
    pub speeds: f64,
    pub peak: f64,
}

impl LineTally {
    /// Counts a move that ends at `time` if it crosses the line, and says whether it does.
    pub fn record(&mut self, line: [DVec2; 2], step: [DVec2; 2], time: f64, dt: f64) -> bool {
        let Some(share) = crosses(step, line) else { return false };
        let when = time - dt * (1.0 - share);
        self.times = Some(self.times.map_or([when; 2], |[first, last]| [first.min(when), last.max(when)]));
        self.count += 1;
        true
    }

    pub fn report(&self, (name, [a, b], _): &(String, [DVec2; 2], Option<f64>)) -> LineReport {
        let flow = self
            .times
            .filter(|[first, last]| last > first)
            .map(|[first, last]| (self.count - 1) as f64 / (last - first));
        let [first, last] = [0, 1].map(|end| self.times.map(|times| times[end]));
        LineReport {
            name: name.clone(),
            count: self.count,
            first,
            last,
            flow,
            specific_flow: flow.map(|flow| flow / a.distance(*b)),
        }
    }
}

pub fn record_zones(tallies: &mut [ZoneTally], plan: &Plan, agents: &[AgentState], time: f64) {
    for (tally, (_, region @ Region { ring, .. }, period)) in tallies.iter_mut().zip(&plan.zones) {
        let [min, max] = bounds_of(ring);
        let inside = agents
            .iter()
            .filter(|agent| agent.position.clamp(min, max) == agent.position && region.holds(agent.place()));
        let (count, speeds) =
            inside.fold((0, 0.0), |(count, speeds), agent| (count + 1, speeds + agent.velocity.length()));
        tally.now = [count as f64 / area_of(ring), speeds / count.max(1) as f64];
        if period.contains(&time) {
            (tally.steps, tally.presences, tally.speeds) =
                (tally.steps + 1, tally.presences + count, tally.speeds + speeds);
            tally.peak = tally.peak.max(tally.now[0]);
        }
    }
}

impl ZoneTally {
    pub fn report(&self, name: &str, ring: &[DVec2]) -> ZoneReport {
        ZoneReport {
            name: name.into(),
            density: (self.steps > 0).then(|| self.presences as f64 / self.steps as f64 / area_of(ring)),
            peak_density: self.peak,
            speed: (self.presences > 0).then(|| self.speeds / self.presences as f64),
        }
    }
}
