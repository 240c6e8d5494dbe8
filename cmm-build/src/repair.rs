//! What the builder changed in order to make sense of a level.

use std::fmt;

use glam::DVec2;

/// One place where the level was not clean.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Repair {
    /// What was found, and done.
    pub kind: RepairKind,
    /// Where, in the level's coordinates.
    pub at: DVec2,
}

/// What the builder found, and did.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum RepairKind {
    /// A polygon crosses itself. All that it winds round counts as inside.
    SelfIntersection,
    /// The edges of two polygons or walls cross. They were merged.
    Overlap,
    /// A corner all but touches another corner or an edge. The gap was closed.
    HairlineGap,
    /// Walls meet at one point. Nothing passes between them, even at radius 0.
    PointContact,
    /// An obstacle or a hole has no width here. It was kept as a wall.
    ZeroWidthObstacle,
    /// A ring or wall is a single point at the map's precision. It was left out.
    Speck,
}

impl fmt::Display for RepairKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::SelfIntersection => "self-intersection resolved",
            Self::Overlap => "overlap merged",
            Self::HairlineGap => "hairline gap closed",
            Self::PointContact => "gap of zero width closed",
            Self::ZeroWidthObstacle => "obstacle of zero width kept as a wall",
            Self::Speck => "speck left out",
        })
    }
}
