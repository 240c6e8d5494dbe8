//! Corridors and paths on a [`CorridorMap`], for a character of any radius.
//!
//! ```
//! use cmm_query::{Planner, Variation};
//!
//! # let map = cmm_build::bake(&cmm_levels::generate::village(100.0, 1)?.level())?;
//! let mut planner = Planner::new(&map);
//! let corridor = planner.corridor([1.0, 1.0], [99.0, 99.0], 0.4)?;
//! let shortest = corridor.shortest_path();
//! let stroll = corridor.smooth_path(&Variation::perlin(7));
//! assert!(shortest.length() < stroll.length());
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Where docs may be missing, the public items are reachable only through `internal`.
mod atlas;
#[allow(missing_docs)]
mod budget;
mod corridor;
mod ends;
mod error;
#[allow(missing_docs)]
mod fast;
mod fit;
mod gates;
mod influence;
mod many;
mod paths;
mod planner;
#[allow(missing_docs)]
mod pulley;
mod query;
mod rough;
mod rules;
#[allow(missing_docs)]
mod sampler;
mod saved;
mod search;
mod space;
mod stations;
mod terrain;
#[allow(missing_docs)]
mod traffic;
#[allow(missing_docs)]
mod trip;
mod variation;

pub use cmm_map::{AxisPoint, CorridorMap, DVec2, Position};
pub use corridor::Corridor;
pub use error::{Endpoint, QueryError};
pub use influence::{Falloff, InfluenceLayer, InfluenceMap, Refresh, Source};
pub use paths::{LinkStep, Path, PathStep};
pub use planner::Planner;
pub use query::{Query, Route};
pub use space::{Hit, Scope};
pub use variation::Variation;

/// What the other cmm crates build on. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::atlas::{BoxTree, crosses};
    pub use crate::budget::Budget;
    pub use crate::ends::{check_way, locate_disc};
    pub use crate::fast::Delays;
    pub use crate::fast::Horizon;
    pub use crate::fit::{nearest_admitted, nearest_fit, region_of};
    pub use crate::pulley::{Bend, Pulley};
    pub use crate::rules::Obstructions;
    pub use crate::sampler::PointSampler;
    pub use crate::saved::SavedQuery;
    pub use crate::traffic::Sketch;
    pub use crate::trip::Statistics;
    pub use crate::variation::{bias, scramble};
}
