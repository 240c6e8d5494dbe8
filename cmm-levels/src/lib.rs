//! Where levels come from: files, and two generators.
//!
//! ```
//! use cmm_levels::{Format, parse_level};
//!
//! let level = parse_level(b"POLYGON ((0 0, 8 0, 8 5, 0 5, 0 0))", Format::Wkt)?;
//! let map = cmm_build::bake(&level)?;
//! assert_eq!(map.summary().walkable_area, 40.0);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod bands;
mod boundary;
mod curves;
mod drawing;
mod error;
mod finish;
mod floors;
mod formats;
pub mod generate;
mod geographic;
mod layers;
mod names;
mod omissions;
mod options;
mod read;
mod roles;
mod smoothing;
mod streets;
mod systems;
mod text;
#[cfg(any(feature = "osm", feature = "svg", feature = "tiled"))]
mod xml;

pub use cmm_build::{Level, Role};
pub use error::LevelError;
pub use formats::Format;
pub use options::{Condition, Preset, ReadOptions, Up};
pub use read::{Imported, parse_level, parse_level_with, read_level, read_level_with};

/// What the `cmm` command shares with this crate. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::layers::listed;
    pub use crate::read::is_parsing;
    pub use crate::text::{counted, decode, quote, read_limited};
}
