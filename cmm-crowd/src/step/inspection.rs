//! A sorted copy of a crowd, to look at without moving anybody.

use std::ops::Range;

use glam::Vec2;

use super::avoidance::{Outcome, Scans, Surroundings, Wishes};
use super::survey::{self, Findings, Surveyed};
use crate::api::options::{CrowdOptions, Kernel};
use crate::simd::LANES;
use crate::store::chunk::{Chunk, DECISION_PERIOD, Turn};
use crate::store::columns::{CHUNK, Columns, SortBuffers};
use crate::store::neighbours::NeighbourGrid;
use crate::store::view::{Reach, View};
use crate::workers::Team;
use crate::world::World;

const TURN: Turn = Turn { dt: 0.1, decides_for: DECISION_PERIOD };

#[derive(Default)]
pub struct SortedCopy {
    pub(super) columns: Columns,
    pub(super) grid: NeighbourGrid,
    pub(super) view: View,
}

impl SortedCopy {
    pub fn new(World { map, options, columns: original, .. }: &World) -> Self {
        let (mut copy, mut findings, reach) = (Self::default(), Findings::default(), Reach::of(options));
        let Self { columns, grid, view } = &mut copy;
        (0..original.len()).for_each(|index| columns.push(original.row(index)));
        survey::sort(map, reach, grid, columns, &mut SortBuffers::default(), Team::ALONE);
        view.resize(columns.len());
        view.storeys.survey((map, options.along_slope), columns, columns.len().next_multiple_of(LANES), Team::ALONE);
        let Columns { bodies, positions, velocities, aims, efforts, presses, .. } = columns;
        let everyone = Surveyed { first: 0, bodies, positions, velocities, aims, efforts, presses };
        findings.write((&mut view.blocks, &mut view.records), &everyone, grid, reach, TURN.dt);
        view.greatest_bulk = findings.greatest_bulk;
        view.visitors.list(findings.outsized.into_iter(), grid, positions);
        copy
    }

    pub(super) fn visit(
        &mut self,
        options: &CrowdOptions,
        mut visit: impl FnMut(Surroundings, Range<usize>, &mut Scans, &Wishes),
    ) {
        let (Self { columns, grid, view }, mut wishes) = (self, Wishes::default());
        for first in (0..columns.len()).step_by(CHUNK) {
            let agents = first..columns.len().min(first + CHUNK);
            let chunk = Chunk {
                turn: TURN,
                view,
                presses: &columns.presses,
                everyone: &columns.bodies,
                bodies: &columns.bodies[agents.clone()],
                positions: &columns.positions[agents.clone()],
                walls: &columns.walls[agents.clone()],
                aims: &mut columns.aims[agents.clone()],
                efforts: &mut columns.efforts[agents.clone()],
                decisions: &mut columns.decisions[agents.clone()],
                agents: agents.clone(),
            };
            wishes.fill(&chunk);
            wishes.fill_for_a_look(&chunk);
            let around = Surroundings { view, options, model: options.parameters.rounded(), turn: TURN };
            visit(around, agents, &mut Scans::starting_at(first, grid, view), &wishes);
        }
    }

    /// Each agent's slot, and the slots of those that it takes account of.
    pub fn neighbours(&mut self, options: &CrowdOptions) -> Vec<(u32, Vec<u32>)> {
        let (slots, mut lists) = (Vec::from_iter(self.columns.bodies.iter().map(|body| body.slot)), Vec::new());
        self.visit(options, |around, agents, scans, wishes| {
            for (agent, others) in agents.clone().zip(around.neighbours(agents, scans, wishes)) {
                lists.push((slots[agent], others.into_iter().map(|other| slots[other as usize]).collect()));
            }
        });
        lists
    }

    /// Replaces `out` with the velocities that a kernel gives when everyone decides.
    pub fn run_kernel(&mut self, options: &CrowdOptions, kernel: Kernel, out: &mut Vec<Vec2>) {
        let mut outcome = Outcome::default();
        out.clear();
        self.visit(options, |around, agents, scans, wishes| {
            around.avoid(kernel, agents.clone(), scans, wishes, &mut outcome);
            out.extend((0..agents.len()).map(|lane| outcome.velocities.get(lane)));
        });
    }
}
