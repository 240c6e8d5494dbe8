//! The corridor map: the exact medial axis of a level's walkable area, with the nearest wall on
//! both sides of every point of it.
//!
//! `cmm-build` bakes a map; `cmm-query` and `cmm-crowd` use it. A game links this crate and never
//! the builder.
//!
//! ```no_run
//! use cmm_map::CorridorMap;
//!
//! let map = CorridorMap::load("city.cmm")?;
//! if let Some(here) = map.locate([12.0, 40.5]) {
//!     println!("the nearest wall is {} away", here.clearance());
//! }
//! # Ok::<(), cmm_map::MapError>(())
//! ```

// Their public items are reachable only through `internal`.
mod annotations;
#[allow(missing_docs)]
mod atomic_file;
#[allow(missing_docs)]
mod axis;
#[allow(missing_docs)]
mod box_tree;
#[allow(missing_docs)]
mod buckets;
#[allow(missing_docs)]
mod cell;
mod error;
mod file;
#[allow(missing_docs)]
mod floors;
#[allow(missing_docs)]
mod grid;
mod invariants;
#[allow(missing_docs)]
mod lineage;
#[allow(missing_docs)]
mod listing;
mod location;
mod map;
mod order;
mod outline;
#[allow(missing_docs)]
mod parts;
mod passages;
#[allow(missing_docs)]
mod patch;
mod projection;
#[allow(missing_docs)]
mod regions;
#[allow(missing_docs)]
mod reuse;
mod skeleton;

pub use annotations::{Door, DoorId, Floor, ObstacleHeight, OffMapLink, Tag, TaggedArea};
pub use error::{MapError, MapErrorKind};
pub use floors::Layer;
pub use glam::{DVec2, DVec3};
pub use location::{Location, Position};
pub use map::{AxisPoint, CorridorMap, Summary};
pub use outline::{Outline, WalkablePolygon};
pub use passages::{ChokePoint, Island};
pub use projection::Projection;

/// What the other cmm crates build on. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::annotations::{Annotations, NameId, Names};
    pub use crate::atomic_file::AtomicFile;
    pub use crate::axis::{Axis, HalfCell, HalfId, Node};
    pub use crate::box_tree::{Bounds, BoxTree, NearSegment, Search, Volume, WORTH_A_THREAD};
    pub use crate::buckets::{Buckets, Layout};
    pub use crate::cell::Cell;
    pub use crate::floors::{Anchor, Facet, FloorPlan, Floors, Join, Sheets, Surface, close_rings};
    pub use crate::grid::{Grid, GridPoint};
    pub use crate::lineage::{Change, Edit};
    pub use crate::listing::{Listing, Span};
    pub use crate::order::order_cells;
    pub use crate::parts::{HalfRecord, MapParts, NONE, Patch, Site, Wall, Walls, double_area};
    pub use crate::patch::Spares;
    pub use crate::regions::Regions;
    pub use crate::reuse::{Pool, lengthen, room_for, take_spare};
}
