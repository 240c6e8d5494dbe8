//! The kernels alone, for benchmarks.

use glam::Vec2;

use super::{CHUNK, Field};
use crate::crowd::Crowd;
use crate::options::Kernel;

/// Runs a kernel again on what a crowd's last step saw.
pub struct KernelBench<'a>(pub &'a Crowd);

impl KernelBench<'_> {
    /// Replaces `out` with the force on each agent. All of them look all round.
    pub fn run(&self, kernel: Kernel, out: &mut Vec<Vec2>) {
        let around = self.0.stepper.surroundings();
        let (count, mut forces) = (around.grid.order.len(), Field::ZERO);
        out.clear();
        for first in (0..count).step_by(CHUNK) {
            let agents = first..count.min(first + CHUNK);
            around.forces(kernel, agents.clone(), &Field::ZERO, &mut forces);
            out.extend((0..agents.len()).map(|lane| forces.get(lane)));
        }
    }
}
