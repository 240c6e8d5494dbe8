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

mod agent;
mod avoidance;
mod backbone;
mod columns;
mod contact;
mod courtesy;
mod crowd;
mod doors;
mod error;
mod flight;
mod goal;
mod groups;
mod guide;
mod neighbours;
mod options;
mod orders;
mod placement;
mod planning;
mod prepared;
mod remap;
mod reorder;
mod roster;
mod snapshot;
mod step;
mod storeys;
mod urges;
mod walls;
mod workers;

pub use agent::{Agent, AgentId, AgentState, Event, Profile};
pub use cmm_map::{CorridorMap, DVec2, Position};
pub use crowd::Crowd;
pub use error::CrowdError;
pub use flight::{Flight, FlightId, Flyer};
pub use glam::DVec3;
pub use goal::Goal;
pub use groups::{Assignment, Formation, FormationSlot, Group, GroupId, GroupState, MemberState};
pub use options::{CrowdOptions, Kernel, Metric, Model, Selection};
pub use prepared::PreparedMap;
pub use urges::{Combination, Urge};

/// What the other cmm crates and the benchmarks use. It may change in any release.
#[doc(hidden)]
pub mod internal {
    /// What the columns hold for each agent.
    pub const ROW_BYTES: usize = size_of::<crate::columns::Row>();
    pub use crate::crowd::KernelBench;
    pub use crate::goal::distance_outside;
    pub use crate::snapshot::Provenance;
    pub use crate::snapshot::envelope::{decode, generator_state, seal, unseal};
    pub use crate::storeys::are_level;
}
