//! Where agents are queuing, as a cost in metres of walking.

use cmm_query::Planner;
use cmm_query::internal::Delays;
use serde::{Deserialize, Serialize};

use crate::store::columns::Columns;
use crate::store::intent::Mode;

/// An agent below this share of its preferred speed is queuing.
const SLOW: f32 = 0.4;
/// An agent counts its own queue as this much shorter, so that it does not waver.
const LOYALTY: f64 = 0.7;
/// In metres. A shorter delay is forgotten.
const LEAST_DELAY: f32 = 0.05;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Congestion {
    /// For each gate. Empty while there is none at any.
    pub delays: Vec<f32>,
    /// The goal's mark of each agent in a queue, sorted.
    queues: Vec<u16>,
    /// The slots, sorted, of those whom no queue turns from the shortest way. The host sets them anew for each step.
    #[serde(skip)]
    pub committed: Vec<u32>,
}

impl Congestion {
    pub fn sways(&self, slot: u32) -> bool {
        self.committed.binary_search(&slot).is_err()
    }

    /// Forgets the queues, whose gates have new numbers.
    pub fn clear(&mut self) {
        self.delays.clear();
        self.queues.clear();
    }

    /// Counts the queues, and calls `report` with the index of each agent in one.
    pub fn measure(&mut self, planner: &Planner, columns: &Columns, mut report: impl FnMut(usize)) {
        // Half of each gate's delay is what it was, and half is what is counted now.
        self.delays.iter_mut().for_each(|delay| *delay = if *delay > LEAST_DELAY { *delay * 0.5 } else { 0.0 });
        self.delays.resize(planner.gate_limit(), 0.0);
        self.queues.clear();
        for (index, press) in columns.presses.iter().enumerate() {
            let (least_speed, effort) = (SLOW * columns.aims[index].speed, &columns.efforts[index]);
            let is_slow = columns.velocities[index].length_squared() < least_speed * least_speed;
            if press.mode != Mode::Walking || !(is_slow || effort.is_giving_way()) {
                continue;
            }
            report(index);
            self.queues.extend((press.mark != 0).then_some(press.mark));
            let gate = planner.gate_near(columns.walls[index].half, columns.positions[index]);
            if let Some((gate, [left, right])) = gate.and_then(|gate| Some((gate, planner.gate(gate)?))) {
                // About 1.3 people a second pass each metre of width, in which one walks 1.3 m. Fewer do in a jam.
                self.delays[gate] +=
                    if effort.stalled > 0.0 { 2.0 } else { 0.5 } / left.distance(right).max(0.5) as f32;
            }
        }
        self.queues.sort_unstable();
        if self.delays.iter().all(|&delay| delay == 0.0) {
            self.delays.clear();
        }
    }

    /// The cost of the queue at a goal, for an agent this far from it.
    pub fn queue_at(&self, mark: u16, is_own: bool, distance: f64) -> f64 {
        let count = (self.queues.partition_point(|&other| other <= mark)
            - self.queues.partition_point(|&other| other < mark)) as f64;
        count.min(Delays::most_ahead(distance)) * if is_own { LOYALTY } else { 1.0 }
    }
}
