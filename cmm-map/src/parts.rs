//! What a map stores. Everything else is derived from it when the map is opened.

use std::ops::Range;

use glam::{DVec2, IVec2};

use crate::annotations::Annotations;
use crate::axis::HalfId;
use crate::floors::Join;
use crate::grid::{Grid, GridPoint};

/// Stands for no index.
pub const NONE: u32 = u32::MAX;

/// A corner, or the wall that starts at it: something that can be nearest to a point.
/// A bake numbers them in the order in which a walk along the walls meets them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct Site(pub u32);

impl Site {
    pub fn corner(index: usize) -> Self {
        Self(2 * index as u32)
    }

    pub fn wall(index: usize) -> Self {
        Self(2 * index as u32 + 1)
    }

    #[inline]
    pub fn is_corner(self) -> bool {
        self.0 & 1 == 0
    }

    /// The corner itself, or the corner at which the wall starts.
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize / 2
    }
}

/// The boundary of the walkable area, as closed rings with the walkable side on their left.
/// A wall of zero width is walked twice, once on each side.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Walls {
    pub corners: Vec<GridPoint>,
    /// One past the last corner of each ring.
    pub ring_ends: Vec<u32>,
}

/// One wall of a ring, in the form that an edit can change.
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Wall {
    pub start: GridPoint,
    /// The wall that starts where this one ends.
    pub next: u32,
}

impl Wall {
    /// Fills a number that is not in use.
    pub const GONE: Self = Self { start: [0; 2], next: NONE };

    pub fn is_live(self) -> bool {
        self.next != NONE
    }
}

impl Walls {
    /// Orders the rings and moves the grid's origin to their box, so that the same walls give the same
    /// bytes however they were drawn.
    pub fn normalised<T>(rings: &mut [Vec<T>], at: impl Fn(&T) -> GridPoint, grid: Grid) -> (Self, Grid) {
        for ring in &mut *rings {
            let least = (0..ring.len()).min_by_key(|&k| [at(&ring[k]), at(&ring[(k + 1) % ring.len()])]);
            ring.rotate_left(least.unwrap_or(0));
        }
        rings.sort_unstable_by(|one, other| one.iter().map(&at).cmp(other.iter().map(&at)));
        let min = rings.iter().flatten().fold(IVec2::MAX, |min, corner| min.min(at(corner).into()));
        let mut walls = Self::default();
        for ring in rings {
            walls.corners.extend(ring.iter().map(|corner| (IVec2::from(at(corner)) - min).to_array()));
            walls.ring_ends.push(walls.corners.len() as u32);
        }
        (walls, Grid { origin: [0, 1].map(|k| grid.origin[k] + i64::from(min[k])), ..grid })
    }

    pub fn linked(&self) -> Vec<Wall> {
        self.corners.iter().zip(self.successors()).map(|(&start, next)| Wall { start, next }).collect()
    }

    pub fn rings(&self) -> impl Iterator<Item = Range<usize>> + '_ {
        consecutive_ranges(&self.ring_ends)
    }

    /// For each corner, the corner at which its wall ends.
    pub fn successors(&self) -> Vec<u32> {
        self.rings().flat_map(|ring| (ring.start + 1..ring.end).chain([ring.start])).map(|i| i as u32).collect()
    }

    /// Twice the walkable area, in square steps.
    pub fn double_area(&self) -> i128 {
        self.rings().map(|ring| double_area(&self.corners[ring])).sum()
    }
}

/// Twice the area of a ring; negative if it runs clockwise.
pub fn double_area(ring: &[GridPoint]) -> i128 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| area_term([a, b])).sum()
}

/// What one wall adds to twice the area.
pub(crate) fn area_term([a, b]: [GridPoint; 2]) -> i128 {
    i128::from(a[0]) * i128::from(b[1]) - i128::from(a[1]) * i128::from(b[0])
}

pub(crate) fn consecutive_ranges(ends: &[u32]) -> impl Iterator<Item = Range<usize>> + '_ {
    [0].iter().chain(ends).zip(ends).map(|(&start, &end)| start as usize..end as usize)
}

/// One half of a cell, as stored. See [`HalfId`].
#[derive(Clone, Copy, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct HalfRecord {
    pub site: Site,
    /// The node at which it starts.
    pub origin: u32,
    /// The half that follows it along the walls.
    pub next: u32,
}

/// A map before validation.
#[derive(Clone, Debug, PartialEq)]
pub struct MapParts {
    pub grid: Grid,
    pub annotations: Annotations,
    pub walls: Walls,
    /// The event points of the axis, in the level's coordinates.
    pub nodes: Vec<DVec2>,
    /// Two to a cell. The cells of the core come first, link by link. Each later cell is on a
    /// twig, points towards the core, and comes after the cell that it leads into.
    pub halves: Vec<HalfRecord>,
    /// One past the last cell of each link.
    pub link_ends: Vec<u32>,
}

/// New contents for some numbers. A number past the last makes the map longer.
#[derive(Clone, Default, serde::Serialize, serde::Deserialize)]
pub struct Patch {
    pub walls: Vec<(u32, Wall)>,
    pub nodes: Vec<(u32, DVec2)>,
    /// Sorted.
    pub gone_cells: Vec<u32>,
    pub cells: Vec<(u32, [HalfRecord; 2])>,
    /// Halves that stay, each with the new one that follows it.
    pub seams: Vec<[HalfId; 2]>,
    /// With floors: each of the walls that is in use, and its layer.
    pub wall_layers: Vec<(u32, u32)>,
    /// Each layer whose joins have changed, and all that it now has.
    pub joins: Vec<(u32, Vec<Join>)>,
}
