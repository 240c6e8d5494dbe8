//! Where agents are queuing, as a cost in metres of walking.

use cmm_map::CorridorMap;
use serde::{Deserialize, Serialize};

use crate::store::columns::Columns;
use crate::store::intent::Mode;
use crate::store::roster::Slot;

/// An agent below this share of its preferred speed is queuing.
const SLOW: f32 = 0.5;
/// A queue is no denser than this, per square metre of the half disc in front of its exit.
const QUEUE_DENSITY: f64 = 3.0;
/// An agent counts its own queue as this much shorter, so that it does not waver.
const LOYALTY: f64 = 0.7;

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Congestion {
    /// The sum before each cell of the core, and then the total. Empty until it is first measured.
    pub delays: Vec<f32>,
    /// The goal's mark of each agent in a queue, sorted.
    queues: Vec<u16>,
}

impl Congestion {
    /// Counts the queues, and calls `report` with the index of each agent in one.
    pub fn measure(&mut self, map: &CorridorMap, columns: &Columns, slots: &[Slot], mut report: impl FnMut(usize)) {
        let skeleton = map.skeleton();
        self.delays.resize(skeleton.core.len() + 1, 0.0);
        // Half of each cell's delay is what it was, and half is what is counted now.
        (1..self.delays.len())
            .rev()
            .for_each(|cell| self.delays[cell] = (self.delays[cell] - self.delays[cell - 1]) * 0.5);
        self.queues.clear();
        self.queues.reserve(columns.len());
        for (index, press) in columns.presses.iter().enumerate() {
            let least_speed = SLOW * columns.aims[index].speed;
            if press.mode != Mode::Walking || columns.velocities[index].length_squared() >= least_speed * least_speed {
                continue;
            }
            report(index);
            self.queues.extend((press.mark != 0).then_some(press.mark));
            let at = slots[columns.bodies[index].slot as usize].guide().cursor.half.cell() as usize;
            if let Some(cell) = skeleton.core.get(at) {
                // About 1.3 people a second pass each metre of width, in which one walks 1.3 m.
                let width = 2.0 * cell.narrowest[0].min(cell.narrowest[1]);
                self.delays[at + 1] += 0.5 / width.max(0.5) as f32;
            }
        }
        self.queues.sort_unstable();
        (1..self.delays.len()).for_each(|cell| self.delays[cell] += self.delays[cell - 1]);
    }

    /// The cost of the queue at a goal, for an agent this far from it.
    pub fn queue_at(&self, mark: u16, is_own: bool, distance: f64) -> f64 {
        let count = (self.queues.partition_point(|&other| other <= mark)
            - self.queues.partition_point(|&other| other < mark)) as f64;
        count.min(QUEUE_DENSITY * std::f64::consts::FRAC_PI_2 * distance * distance)
            * if is_own { LOYALTY } else { 1.0 }
    }
}
