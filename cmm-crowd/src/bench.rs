//! What the benchmarks need of a crowd's insides.

use glam::Vec2;

use crate::api::options::Kernel;
use crate::crowd::Crowd;
use crate::step::SortedCopy;

/// Runs a kernel alone, again and again, on a crowd as it stands.
pub struct KernelBench<'a>(&'a Crowd, SortedCopy);

impl<'a> KernelBench<'a> {
    /// Sorts a copy of the crowd.
    pub fn new(crowd: &'a Crowd) -> Self {
        Self(crowd, SortedCopy::new(&crowd.world))
    }

    /// Replaces `out` with each agent's new velocity.
    pub fn run(&mut self, kernel: Kernel, out: &mut Vec<Vec2>) {
        self.1.run_kernel(&self.0.world.options, kernel, out);
    }
}
