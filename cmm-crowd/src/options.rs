//! Settings for a whole crowd.

/// Settings for a crowd. Start from the default and change what you need.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct CrowdOptions {
    /// Decides random places, goals, speeds and bias. The default is 0.
    pub seed: u64,
    /// How far agents stray from the backbone, from 0 to 1. The default is 1.
    pub variation: f64,
    /// Agents whose centres are further apart than this ignore each other. For a large agent the
    /// range is at least its diameter plus 1 m. In metres, from 0.1 to 1,000. The default is 3.
    pub neighbour_range: f64,
    /// 0, the default, uses the `rayon` pool that `step` is called in, so a host can supply its
    /// own. 1 stays on the calling thread. More, up to 1,024, starts a pool of that size.
    pub threads: usize,
    /// How the forces between agents are computed. The result is the same either way.
    pub kernel: Kernel,
}

impl Default for CrowdOptions {
    fn default() -> Self {
        Self { seed: 0, variation: 1.0, neighbour_range: 3.0, threads: 0, kernel: Kernel::Vector }
    }
}

/// How the forces between agents are computed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// With the widest vector instructions that the processor has, found at run time.
    Vector,
    /// One pair at a time.
    Plain,
}
