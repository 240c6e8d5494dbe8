//! Overlaps and jitter, measured from outside the crowd.

use std::collections::BTreeSet;

use cmm_crowd::internal::are_level;
use cmm_crowd::{AgentState, Crowd};
use cmm_map::CorridorMap;
use glam::DVec2;

use crate::report::Quality;

/// In seconds. Headings are compared this far apart, whatever the time step.
const HEADING_PERIOD: f64 = 0.1;
/// In m/s. A slower agent has no heading to speak of.
const WALKING: f64 = 0.3;
/// An overlap of this share of the radii is deep.
const DEEP: f64 = 0.1;
/// The sine of 5°.
const TURN: f64 = 0.087;

/// An agent's heading when it was last looked at, and the turn that led to that.
#[derive(Clone, Copy, Default)]
pub struct Bearing(pub DVec2, pub f64);

#[derive(Clone, Default)]
pub struct QualityTally {
    pub contacts: u64,
    pub deep: u64,
    pub wall_depth: f64,
    pub reversals: u64,
    pub walked: f64,
    pub since_look: f64,
}

/// Visits each pair of bodies that overlap, with the share of their radii by which they do.
fn for_each_overlap(agents: &[AgentState], mut visit: impl FnMut([&AgentState; 2], f64)) {
    let side = 2.0 * agents.iter().map(|agent| agent.radius).fold(0.01, f64::max);
    let square = |agent: &AgentState| (agent.position / side).floor().as_i64vec2().to_array();
    let mut sorted = Vec::from_iter(agents.iter().map(|agent| (square(agent), agent)));
    sorted.sort_unstable_by_key(|entry| entry.0);
    for (index, &([x, y], agent)) in sorted.iter().enumerate() {
        let same_column = sorted[index + 1..].iter().take_while(|other| other.0 <= [x, y + 1]);
        let next_column = sorted[sorted.partition_point(|other| other.0 < [x + 1, y - 1])..]
            .iter()
            .take_while(|other| other.0 <= [x + 1, y + 1]);
        for (_, other) in same_column.chain(next_column) {
            let overlap = 1.0 - agent.position.distance(other.position) / (agent.radius + other.radius);
            if overlap > 0.0 && are_level(agent.place(), other.place()) {
                visit([agent, other], overlap);
            }
        }
    }
}

/// The share of a crowd's agents that overlap another by a tenth of their radii or more.
pub fn overlapping_share(crowd: &Crowd) -> f64 {
    let mut overlapping = BTreeSet::new();
    for_each_overlap(&Vec::from_iter(crowd.agents()), |pair, overlap| {
        overlapping.extend(pair.iter().filter(|_| overlap >= DEEP).map(|agent| agent.id))
    });
    overlapping.len() as f64 / crowd.len().max(1) as f64
}

impl QualityTally {
    pub fn record_bodies(&mut self, map: &CorridorMap, agents: &[AgentState]) {
        for agent in agents {
            let clearance = map.locate(agent.place()).map_or(0.0, |here| here.clearance());
            self.wall_depth = self.wall_depth.max(1.0 - clearance / agent.radius);
        }
        for_each_overlap(agents, |_, overlap| {
            (self.contacts, self.deep) = (self.contacts + 1, self.deep + u64::from(overlap >= DEEP))
        });
    }

    /// The time since headings were last looked at, if it is time to look again.
    pub fn look(&mut self, dt: f64) -> Option<f64> {
        self.since_look += dt;
        (self.since_look > HEADING_PERIOD * 0.999).then(|| std::mem::take(&mut self.since_look))
    }

    pub fn record_heading(&mut self, bearing: &mut Bearing, velocity: DVec2, elapsed: f64) {
        let heading = if velocity.length() > WALKING { velocity.normalize() } else { DVec2::ZERO };
        let turn = bearing.0.perp_dot(heading);
        self.reversals += u64::from(turn * bearing.1 < 0.0 && turn.abs().min(bearing.1.abs()) > TURN);
        self.walked += elapsed * heading.length();
        *bearing = Bearing(heading, turn);
    }

    pub fn report(&self) -> Quality {
        Quality {
            contacts: self.contacts,
            deep_share: self.deep as f64 / self.contacts.max(1) as f64,
            wall_depth: self.wall_depth,
            reversals_per_second: self.reversals as f64 / self.walked.max(1e-9),
        }
    }
}
