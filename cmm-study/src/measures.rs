//! Lines and zones.

use cmm_query::internal::crosses;
use glam::DVec2;

use crate::density::Fruin;
use crate::report::{LineReport, ZoneReport};
use crate::scenario::measures::{Line, Zone};
use crate::shape::area_of;

#[derive(Clone, Default)]
pub struct LineTally {
    pub count: u64,
    pub times: Option<[f64; 2]>,
    /// Forward and backward.
    pub directions: [u64; 2],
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

/// The lines that one person has been counted at.
#[derive(Clone, Default)]
pub struct Crossed {
    pub lines: Vec<u32>,
    /// Each with whether that was from its left.
    pub sides: Vec<(u32, bool)>,
}

impl LineTally {
    /// Counts a move that ends at `time`, if it crosses the line with this number.
    pub fn record(
        &mut self,
        (number, line): (u32, &Line),
        crossed: &mut Crossed,
        step: [DVec2; 2],
        [time, dt]: [f64; 2],
    ) {
        let Some(share) = crosses(step, line.ends) else { return };
        let is_from_left = (line.ends[1] - line.ends[0]).perp_dot(step[0] - line.ends[0]) >= 0.0;
        if !crossed.sides.contains(&(number, is_from_left)) {
            crossed.sides.push((number, is_from_left));
            self.directions[usize::from(is_from_left != line.is_forward_from_left)] += 1;
        }
        if line.counts[usize::from(!is_from_left)] && !crossed.lines.contains(&number) {
            crossed.lines.push(number);
            let when = time - dt * (1.0 - share);
            self.times = Some(self.times.map_or([when; 2], |[first, last]| [first.min(when), last.max(when)]));
            self.count += 1;
        }
    }

    pub fn report(&self, line: &Line) -> LineReport {
        let flow = self
            .times
            .filter(|[first, last]| last > first)
            .map(|[first, last]| (self.count - 1) as f64 / (last - first));
        let [first, last] = [0, 1].map(|end| self.times.map(|times| times[end]));
        LineReport {
            name: line.name.clone(),
            count: self.count,
            forward: self.directions[0],
            backward: self.directions[1],
            first,
            last,
            flow,
            specific_flow: flow.map(|flow| flow / line.ends[0].distance(line.ends[1])),
        }
    }
}

impl ZoneTally {
    /// Takes how many are in the zone now, and the sum of their speeds.
    pub fn record(&mut self, zone: &Zone, (count, speeds): (u64, f64), time: f64) {
        self.now = [count as f64 / area_of(&zone.region.ring), speeds / count.max(1) as f64];
        if zone.period.contains(&time) {
            (self.steps, self.presences, self.speeds) = (self.steps + 1, self.presences + count, self.speeds + speeds);
            self.peak = self.peak.max(self.now[0]);
        }
    }

    pub fn report(&self, zone: &Zone) -> ZoneReport {
        let density = (self.steps > 0).then(|| self.presences as f64 / self.steps as f64 / area_of(&zone.region.ring));
        ZoneReport {
            name: zone.name.clone(),
            density,
            peak_density: self.peak,
            speed: (self.presences > 0).then(|| self.speeds / self.presences as f64),
            level_of_service: density.map(|density| Fruin::Walkway.level(density)),
        }
    }
}
