//! A lower bound on the cost that is still to come.

use glam::DVec2;

use super::Task;
use super::landmarks::Bearings;
use super::stations::Stations;
use super::tangents::{Tangents, Touch};
use crate::atlas::NONE;
use crate::rules::Terrain;

/// With more goals or links than this, looking at each would cost more than it saves.
const MOST_TARGETS: usize = 32;

#[derive(Default)]
pub struct Estimate {
    /// Points that every way must pass one of, each with the least cost from there on.
    targets: Vec<(DVec2, f64)>,
    least_rate: f64,
    haste: f64,
    bearings: Option<Bearings>,
}

impl Estimate {
    pub fn reset(&mut self, task: &Task, terrain: Option<&Terrain>, stations: &Stations) {
        (self.haste, self.least_rate) = (task.haste, terrain.map_or(1.0, Terrain::least_rate));
        self.bearings = terrain.is_none().then_some(Bearings::NONE);
        self.targets.clear();
        let hops = if terrain.is_some() { &stations.hops[..] } else { &[] };
        if task.goals.len() + hops.len() > MOST_TARGETS {
            return;
        }
        self.targets.extend(task.goals.iter().map(|goal| (goal.point(), 0.0)));
        let Some(terrain) = terrain else { return };
        let point = |station: u32| stations.places[station as usize].point();
        self.targets.extend(hops.iter().map(|hop| (point(hop.from), f64::INFINITY)));
        // Each round allows for one more link in a row.
        for _ in hops {
            for (hop, target) in hops.iter().zip(task.goals.len()..) {
                self.targets[target].1 = terrain.cost_of_link(hop.link) + self.as_the_crow_flies(point(hop.to), 0.0);
            }
        }
    }

    #[inline]
    pub fn add_exit(&mut self, tangents: &Tangents, touch: Touch, length: f64) {
        if let Some((landmarks, bearings)) = tangents.landmarks.as_ref().zip(self.bearings.as_mut()) {
            landmarks.add_exit(bearings, touch, length);
        }
    }

    #[inline]
    fn as_the_crow_flies(&self, centre: DVec2, radius: f64) -> f64 {
        let through =
            |&(target, onward): &(DVec2, f64)| (target.distance(centre) - radius).max(0.0) * self.least_rate + onward;
        self.targets.iter().map(through).reduce(f64::min).unwrap_or(0.0)
    }

    /// `centre` is the corner's or the station's.
    #[inline]
    pub fn of(&self, tangents: &Tangents, at: Touch, centre: DVec2) -> f64 {
        let straight = self.as_the_crow_flies(centre, if at.corner == NONE { 0.0 } else { tangents.girth.bend });
        let bound = match tangents.landmarks.as_ref().zip(self.bearings.as_ref()) {
            Some((landmarks, bearings)) if at.corner != NONE => f64::from(landmarks.bound(bearings, at)),
            _ => 0.0,
        };
        self.haste * if bound > straight { bound } else { straight }
    }
}
