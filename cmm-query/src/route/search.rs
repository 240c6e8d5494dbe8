//! A* over the junctions of the core.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::CorridorMap;
use cmm_map::internal::Skeleton;

use super::Run;
use super::seat::Seat;
use crate::error::QueryError;

/// Bounds the cost of a gap that only just fits.
const LEAST_SPARE: f64 = 0.1;

/// The detour that is worth taking to avoid a link with this much clearance to spare.
#[inline]
pub fn aversion(shyness: f64, spare: f64) -> f64 {
    shyness / (spare.max(LEAST_SPARE) * spare.max(LEAST_SPARE))
}

#[derive(Clone, Copy, Default)]
struct Visit {
    /// The search that this belongs to. Counting searches saves clearing the table for each.
    search: u64,
    length: f64,
    /// None where the start's own exit leads here.
    previous: Option<u32>,
    run: Option<Run>,
    settled: bool,
}

pub struct Search {
    shyness: f64,
    visits: Vec<Visit>,
    count: u64,
    /// An estimate's bits above a junction's index, so one comparison also breaks ties.
    open: BinaryHeap<Reverse<u64>>,
}

impl Search {
    pub fn new(skeleton: &Skeleton, shyness: f64) -> Self {
        Self { shyness, visits: vec![Visit::default(); skeleton.junctions.len()], count: 0, open: BinaryHeap::new() }
    }

    /// Appends the shortest way between two seats, and returns how many junctions it searched and its cost.
    pub fn connect(
        &mut self,
        map: &CorridorMap,
        start: &Seat,
        goal: &Seat,
        needed: f64,
        delays: &[f32],
        runs: &mut Vec<Run>,
    ) -> Result<(u32, f64), QueryError> {
        let skeleton = map.skeleton();
        self.count += 1;
        self.open.clear();
        let shyness = self.shyness;
        let cost = |length: f64, narrowest: f64, run: Option<Run>| {
            let cells =
                run.filter(|_| !delays.is_empty()).map(|run| [run.first.cell() as usize, run.last.cell() as usize]);
            let delay = cells.map_or(0.0, |[a, b]| delays[a.max(b) + 1] - delays[a.min(b)]);
            length + aversion(shyness, narrowest - needed) + f64::from(delay.max(0.0))
        };
        let reach = |this: &mut Self, junction: u32, length: f64, previous, run| {
            let visit = &mut this.visits[junction as usize];
            if visit.search != this.count || (length < visit.length && !visit.settled) {
                *visit = Visit { search: this.count, length, previous, run, settled: false };
                let estimate = (length + skeleton.junctions[junction as usize].distance(goal.point)) as f32;
                this.open.push(Reverse(u64::from(estimate.to_bits()) << 32 | u64::from(junction)));
            }
        };
        for exit in start.exits.iter().filter(|exit| exit.narrowest >= needed) {
            reach(self, exit.junction, cost(exit.length, exit.narrowest, exit.run), None, exit.run);
        }

        // The best way so far: its length, its last junction, and the run from there to the goal.
        let mut best = start
            .direct_to(goal, map, needed)
            .map(|(run, length, narrowest)| (cost(length, narrowest, Some(run)), None, Some(run)));
        let mut searched = 0;
        while let Some(Reverse(entry)) = self.open.pop() {
            let (estimate, junction) = (f64::from(f32::from_bits((entry >> 32) as u32)), entry as u32);
            if best.is_some_and(|(length, ..)| length <= estimate) {
                break;
            }
            if std::mem::replace(&mut self.visits[junction as usize].settled, true) {
                continue;
            }
            searched += 1;
            let so_far = self.visits[junction as usize].length;
            for exit in goal.exits.iter().filter(|exit| exit.junction == junction && exit.narrowest >= needed) {
                let total = so_far + cost(exit.length, exit.narrowest, exit.run);
                if best.is_none_or(|(length, ..)| total < length) {
                    best = Some((total, Some(junction), exit.run.map(Run::reversed)));
                }
            }
            for branch in
                skeleton.branches[skeleton.branches_of(junction)].iter().filter(|branch| branch.narrowest >= needed)
            {
                reach(
                    self,
                    branch.to,
                    so_far
                        + cost(branch.length, branch.narrowest, Some(Run { first: branch.first, last: branch.last })),
                    Some(junction),
                    Some(Run { first: branch.first, last: branch.last }),
                );
            }
        }

        let (total, mut previous, last_run) = best.ok_or(QueryError::Unreachable)?;
        let first = runs.len();
        runs.extend(last_run);
        while let Some(visit) = previous.map(|junction| self.visits[junction as usize]) {
            runs.extend(visit.run);
            previous = visit.previous;
        }
        runs[first..].reverse();
        Ok((searched, total))
    }
}
