//! Why a query has no answer.

use std::fmt;

use glam::DVec2;

/// Which end of a query is meant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Endpoint {
    /// Where the character is.
    Start,
    /// Where it wants to be.
    Goal,
}

impl fmt::Display for Endpoint {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Start => "start",
            Self::Goal => "goal",
        })
    }
}

/// Why a query has no answer.
#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum QueryError {
    /// The radius is negative or not finite.
    #[error("the radius must be a finite number of at least 0, not {0}")]
    BadRadius(f64),
    /// Some other distance is negative or not finite.
    #[error("the {name} must be a finite number of at least 0, not {value}")]
    #[non_exhaustive]
    BadDistance {
        /// Which.
        name: &'static str,
        /// What was given.
        value: f64,
    },
    /// A cost is negative, or a cost, weight or strength is not a number.
    #[error("{0} is not a valid cost, weight or strength")]
    BadCost(f64),
    /// A tag, a door or an influence map belongs to another map.
    #[error("a tag, a door or an influence map belongs to another map")]
    OtherMap,
    /// Influence maps with different spacings were combined, or none at all.
    #[error("influence maps can be combined only if there are some, and they have the same spacing")]
    UnlikeGrids,
    /// An influence map would have more than 16 million points.
    #[error("a spacing of {0} would give the influence map more than the limit of 16 million points")]
    TooFine(f64),
    /// What was asked for works only on a flat map.
    #[error("{0} needs a map without floors")]
    HasFloors(&'static str),
    /// There is no search to resume.
    #[error("no search has been begun, or another query has replaced it")]
    NotBegun,
    /// A coordinate is infinite or not a number.
    #[error("the {0} has a coordinate that is not a finite number")]
    NotFinite(Endpoint),
    /// A point is in an obstacle or off the map.
    #[error("the {end} {},{} is inside a wall or off the map", at.x, at.y)]
    #[non_exhaustive]
    Outside {
        /// Which point.
        end: Endpoint,
        /// Where it is.
        at: DVec2,
    },
    /// A point is walkable, but the character does not fit there.
    #[error("the {end} is only {clearance:.4} from a wall, which is less than the radius {radius}")]
    #[non_exhaustive]
    TooNearWall {
        /// Which point.
        end: Endpoint,
        /// Its distance to the nearest wall.
        clearance: f64,
        /// The radius that was asked for.
        radius: f64,
    },
    /// There are ways to the goal, but all are too narrow.
    #[error("the radius {radius} is too wide: the widest way to the goal takes {widest:.4}")]
    #[non_exhaustive]
    TooWide {
        /// The greatest radius that gets through.
        widest: f64,
        /// The radius that was asked for.
        radius: f64,
    },
    /// There is no way to the goal, for any radius.
    #[error("the start and the goal are in separate parts of the map")]
    Unreachable,
    /// There are ways to the goal, but the query's rules bar them all.
    #[error("closed doors, excluded areas or one-way links cut the goal off")]
    Blocked,
}

impl QueryError {
    /// Whether the question was sound, and the answer is that there is no path.
    pub fn is_no_path(&self) -> bool {
        matches!(
            self,
            Self::Outside { .. } | Self::TooNearWall { .. } | Self::TooWide { .. } | Self::Unreachable | Self::Blocked
        )
    }
}
