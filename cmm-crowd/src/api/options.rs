//! Settings for a whole crowd.

use fearless_simd::Level;
use serde::{Deserialize, Serialize};

use crate::api::error::{CrowdError, in_range};
use crate::api::parameters::Parameters;

/// Settings for a crowd. Start from the default and change what you need.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct CrowdOptions {
    /// Decides random places, goals, speeds and bias. The default is 0.
    pub seed: u64,
    /// How agents avoid each other.
    pub model: Model,
    /// Those of [`Model::Anticipation`].
    #[serde(default)]
    pub parameters: Parameters,
    /// How far agents stray from their routes, from 0 to 1, unless an agent has its own. The
    /// default is 1.
    pub variation: f64,
    /// Agents whose centres are further apart than this ignore each other. A large or fast agent
    /// has the range that it needs to steer clear, if that is more. In metres, from 0.1 to 1,000. The default is 3.
    pub neighbour_range: f64,
    /// Which of the agents in range count. The default is all of them, which is also the fastest.
    pub selection: Option<Selection>,
    /// How strongly neighbours attract each other under [`Model::SocialForce`], in m/s², from 0
    /// to 10. The default is 0.
    pub attraction: f64,
    /// Whether agents that are held up look for a quicker way. The default is yes.
    pub rerouting: bool,
    /// Whether an agent at an off-map link waits for [`Crowd::finish_link`](crate::Crowd::finish_link).
    /// By default it arrives by itself, after the time that the link's cost would take to walk.
    pub manual_links: bool,
    /// Whether speeds are measured along sloping ground, and not in plan. The default is no.
    #[serde(default)]
    pub along_slope: bool,
    /// 0, the default, uses the `rayon` pool that `step` is called in, so a host can supply its
    /// own. 1 stays on the calling thread. More, up to 1,024, starts a pool of that size.
    #[serde(skip)]
    pub threads: usize,
    /// How the model is computed. The result is the same either way.
    #[serde(skip)]
    pub kernel: Kernel,
}

impl Default for CrowdOptions {
    fn default() -> Self {
        Self {
            seed: 0,
            model: Model::default(),
            parameters: Parameters::default(),
            variation: 1.0,
            neighbour_range: 3.0,
            selection: None,
            attraction: 0.0,
            rerouting: true,
            manual_links: false,
            along_slope: false,
            threads: 0,
            kernel: Kernel::default(),
        }
    }
}

impl CrowdOptions {
    pub(crate) fn check(&self) -> Result<(), CrowdError> {
        self.parameters.check()?;
        in_range("variation", self.variation, 0.0..=1.0)?;
        in_range("neighbour range", self.neighbour_range, 0.1..=1000.0)?;
        in_range("attraction", self.attraction, 0.0..=10.0)?;
        in_range("number of threads", self.threads as f64, 0.0..=1024.0)?;
        let count = self.selection.map_or(1, |selection| selection.count);
        in_range("number of neighbours", count as f64, 1.0..=Selection::MAX_COUNT as f64).map(drop)
    }
}

/// How agents avoid each other.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Model {
    /// Turns away from where others are about to be, follows its own stream, and keeps a time gap.
    /// It is the one that is validated against people.
    #[default]
    Anticipation,
    /// Helbing and Molnár's social forces.
    SocialForce,
    /// Optimal reciprocal collision avoidance.
    Orca,
}

/// A limit on the neighbours that a model takes account of. Bodies that touch always count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Selection {
    #[serde(rename = "by")]
    pub(crate) metric: Metric,
    pub(crate) count: usize,
}

impl Selection {
    /// The most neighbours that can be asked for.
    pub const MAX_COUNT: usize = 32;

    /// The `count` neighbours that matter most by a metric.
    pub fn new(metric: Metric, count: usize) -> Self {
        Self { metric, count }
    }
}

/// What makes one neighbour matter more than another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Metric {
    /// Being nearer.
    Distance,
    /// Colliding sooner, if both go on as they are.
    TimeToCollision,
    /// The next three seconds of the two agents' ways being nearer to each other.
    SweptSegment,
    /// Being nearer, and moving more differently.
    RelativeVelocity,
    /// Being the nearest of a cluster of agents that are alike in place and velocity.
    Clusters,
}

/// How a model is computed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kernel {
    /// Eight agents at a time, with the best vector instructions that the processor has.
    #[default]
    Vector,
    /// One agent at a time.
    Plain,
    /// As on a processor whose vectors have at most 128 bits.
    #[doc(hidden)]
    Vector128,
    /// As on one whose vectors have at most 256.
    #[doc(hidden)]
    Vector256,
}

impl Kernel {
    /// The vector instructions to use, if any.
    pub(crate) fn level(self) -> Option<Level> {
        let widest = Level::new();
        #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
        let widest = match self {
            Self::Vector128 => widest.as_sse4_2().map_or(widest, Level::Sse4_2),
            Self::Vector256 => widest.as_avx2().map_or(widest, Level::Avx2),
            _ => widest,
        };
        (self != Self::Plain).then_some(widest)
    }
}
