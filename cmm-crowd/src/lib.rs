//! Crowds of goal-oriented agents on a [`CorridorMap`].
//!
//! ```
//! use cmm_crowd::{Agent, Crowd, CrowdOptions, Event};
//!
//! # let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
//! let mut crowd = Crowd::new(&map, CrowdOptions::default())?;
//! let guard = crowd.add(Agent::at([1.0, 1.0]).radius(0.4).go_to([99.0, 1.0]))?;
//! for place in crowd.free_places(200, 0.25)? {
//!     crowd.add(Agent::at(place).roam())?;
//! }
//! while !crowd.events().contains(&Event::Arrived(guard)) {
//!     crowd.step(0.1)?;
//! }
//! assert!(crowd.agent(guard)?.position.x > 98.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Lengths are metres and times are seconds. The same calls with the same seed give the same
//! bytes, on any number of threads and with any vector instructions.

mod api;
mod bench;
mod boids;
mod crowd;
mod flight;
mod goals;
mod groups;
mod observation;
mod passages;
mod routing;
mod saved;
mod simd;
mod snapshot;
mod step;
mod store;
mod urges;
mod workers;
mod world;

pub use api::agent::{Agent, AgentState, Event, Profile};
pub use api::error::CrowdError;
pub use api::goal::Goal;
pub use api::ids::{AgentId, FlightId, GroupId};
pub use api::navigation::{Navigation, Status};
pub use api::options::{CrowdOptions, Kernel, Metric, Model, Selection};
pub use api::parameters::Parameters;
pub use cmm_map::{CorridorMap, DVec2, Position};
pub use crowd::Crowd;
pub use flight::{Flight, Flyer};
pub use glam::DVec3;
pub use groups::{Assignment, Formation, FormationSlot, Group, GroupState, MemberState};
pub use routing::prepared::PreparedMap;
pub use urges::{Combination, Urge};

/// What the other cmm crates and the benchmarks use. It may change in any release.
#[doc(hidden)]
pub mod internal {
    /// What the columns hold for each agent.
    pub const ROW_BYTES: usize = size_of::<crate::store::columns::Row>();
    pub use crate::api::goal::distance_outside;
    pub use crate::bench::KernelBench;
    pub use crate::observation::Glance;
    pub use crate::saved::{Replay, SavedCrowd};
    pub use crate::snapshot::Provenance;
    pub use crate::snapshot::envelope::{decode, generator_state, seal, unseal};
    pub use crate::store::storeys::are_level;
}
