//! Every agent as the others see it, before any of them moves.

use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec2;

use super::{Real, reach};
use crate::columns::Columns;
use crate::neighbours::NeighbourGrid;
use crate::storeys::Storeys;
use crate::workers::Team;

/// A lane with no agent, or with no more neighbours, reads up to this far past the last agent.
const PADDING: usize = 32;

#[derive(Clone, Copy, Default)]
pub struct Seen {
    pub position: Vec2,
    pub velocity: Vec2,
    /// Negative if the agent presses others to give way.
    pub radius: f32,
    /// Its radius, and how far it goes in a step.
    pub bulk: f32,
    pub reach_squared: f32,
}

#[derive(Default)]
pub struct Snapshot {
    pub agents: Vec<Seen>,
    pub greatest_bulk: f32,
    pub storeys: Storeys,
}

impl Snapshot {
    pub fn take(&mut self, columns: &Columns, grid: &NeighbourGrid, range: f32, dt: f32, team: Team) {
        const SHARE: usize = 2048;
        self.agents.resize(columns.len() + PADDING, Seen::default());
        // Positive floats order as their bits do.
        let greatest = AtomicU32::new(0);
        team.for_each(self.agents[..columns.len()].chunks_mut(SHARE).zip((0..).step_by(SHARE)), |(seen, first)| {
            let own = first..first + seen.len();
            let (bodies, positions) = (&columns.bodies[own.clone()], &columns.positions[own.clone()]);
            let (velocities, presses, mut most) = (&columns.velocities[own.clone()], &columns.presses[own], 0);
            for (index, seen) in seen.iter_mut().enumerate() {
                let (body, velocity) = (&bodies[index], velocities[index]);
                let reach = reach(range, body.radius);
                *seen = Seen {
                    position: grid.apparent(positions[index], body),
                    velocity,
                    radius: f32::from_bits(body.radius.to_bits() | u32::from(presses[index].is_pressing()) << 31),
                    bulk: (body.radius + velocity.length() * dt).least(reach * 0.5),
                    reach_squared: reach * reach,
                };
                most = seen.bulk.to_bits().max(most);
            }
            greatest.fetch_max(most, Ordering::Relaxed);
        });
        self.greatest_bulk = f32::from_bits(greatest.into_inner());
    }
}
