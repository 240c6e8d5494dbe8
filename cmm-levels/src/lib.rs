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

mod boundary;
mod error;
mod formats;
pub mod generate;
mod text;

pub use cmm_build::Level;
pub use error::LevelError;
pub use formats::{Format, parse_level, read_level};

/// What the `cmm` command shares with this crate. It may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::text::{decode, quote, read_limited};
}
