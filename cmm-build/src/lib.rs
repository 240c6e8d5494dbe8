//! Bakes a level's polygons into a [`CorridorMap`].
//!
//! ```
//! use cmm_build::{Level, Role, bake};
//!
//! let mut level = Level::new();
//! level.add_ring(Role::Walkable, [[0.0, 0.0], [20.0, 0.0], [20.0, 10.0], [0.0, 10.0]]);
//! level.add_ring(Role::Obstacle, [[8.0, 4.0], [12.0, 4.0], [12.0, 6.0], [8.0, 6.0]]);
//! let map = bake(&level)?;
//! assert_eq!(map.summary().walkable_area, 192.0);
//! assert_eq!(map.summary().cycles, 1);
//! # Ok::<(), cmm_build::BuildError>(())
//! ```
//!
//! A bake runs on the current `rayon` pool, and gives the same map on any number of threads.

mod axis;
mod bake;
mod convex;
mod edit;
mod error;
mod exact;
mod floors;
mod layout;
mod level;
mod nav_mesh;
mod repair;
mod scene;
mod slits;
mod walkable;

pub use bake::{Baked, bake, bake_with_report};
pub use cmm_map::{CorridorMap, DVec2, DVec3, Door, Floor, ObstacleHeight, OffMapLink, TaggedArea};
pub use edit::{Editor, ShapeId};
pub use error::BuildError;
pub use floors::LevelLayer;
pub use level::{FillRule, Level, Role};
pub use nav_mesh::{NavMesh, nav_mesh};
pub use repair::{Repair, RepairKind};
pub use scene::{Scene, SceneNote, SceneNoteKind};

/// What the tests and benchmarks use. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::bake::bake_by_voronoi;
    pub use crate::edit::SavedEditor;
    pub use crate::slits::polygons_with_slits;
}
