//! Why a level could not be baked.

use glam::DVec2;

use crate::level::Level;

/// Why a level could not be baked.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError {
    /// The level has no walkable polygon, or none with any area.
    #[error("the level has no walkable area")]
    NoWalkableArea,
    /// There are walkable polygons, but nothing is left of them.
    #[error("the obstacles cover all of the walkable area")]
    AllCovered,
    /// A coordinate is not a number, infinite, or beyond [`Level::MAX_COORDINATE`].
    #[error(
        "point {point} of ring or line {ring} is {at}, but a coordinate must be a number within ±{:e}",
        Level::MAX_COORDINATE
    )]
    #[non_exhaustive]
    BadCoordinate {
        /// Counted from 1, in the order in which rings and walls were added.
        ring: usize,
        /// Counted from 1.
        point: usize,
        /// The point.
        at: DVec2,
    },
    /// Something other than a wall makes no sense, such as a link's cost or a layer's pace.
    #[error("{0}")]
    BadFeature(String),
    /// The shape, area, link or door was removed, or is another editor's.
    #[error("the editor has no such shape")]
    NoSuchShape,
    /// The level is past a stated limit.
    #[error("the level is too complex: {0}")]
    TooComplex(String),
    /// No attempt gave a map that passed verification. This is a fault in cmm.
    #[error("no verified map could be computed ({0}); please report this level")]
    Unverified(String),
}
