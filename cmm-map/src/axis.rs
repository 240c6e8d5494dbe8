//! The medial axis as a half-edge structure, and the walk from cell to cell.

use glam::{DVec2, IVec2};
use rayon::prelude::*;

use crate::cell::Cell;
use crate::parts::{HalfRecord, MapParts, NONE, Site, Wall};

/// One half of a cell: the area between a piece of the axis and the site on one side of it.
/// It also stands for that piece travelled with the site on the right.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, serde::Serialize, serde::Deserialize)]
pub struct HalfId(pub u32);

impl HalfId {
    /// The half that travels `cell` in its stored direction.
    #[inline]
    pub fn along(cell: u32) -> Self {
        Self(2 * cell)
    }

    #[inline]
    pub fn both(cell: u32) -> [Self; 2] {
        [Self::along(cell), Self::along(cell).twin()]
    }

    /// What this half is in another numbering, in which its cell is travelled by `along`.
    #[inline]
    pub fn through(self, along: Self) -> Self {
        if self.is_along() { along } else { along.twin() }
    }

    #[inline]
    pub fn twin(self) -> Self {
        Self(self.0 ^ 1)
    }

    #[inline]
    pub fn cell(self) -> u32 {
        self.0 / 2
    }

    #[inline]
    pub fn is_along(self) -> bool {
        self.0 & 1 == 0
    }
}

/// An event point of the axis.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub point: DVec2,
    pub clearance: f64,
}

/// The geometry of a half, in one cache line. A *spoke* runs from a *foot* on the site to the
/// point of the axis that the foot is nearest to; two spokes bound the half.
#[derive(Clone, Copy, Debug)]
#[repr(align(64))]
pub struct HalfCell {
    pub foot: DVec2,
    /// The first spoke's direction. On a wall, every spoke's.
    pub spoke: DVec2,
    /// On a wall, the last foot; on a corner, the last spoke's direction.
    end: DVec2,
    pub site: Site,
    pub origin: u32,
    pub next: HalfId,
    pub previous: HalfId,
}

impl HalfCell {
    /// Fills a number that is not in use.
    pub(crate) const GONE: Self = Self {
        foot: DVec2::ZERO,
        spoke: DVec2::ZERO,
        end: DVec2::ZERO,
        site: Site(NONE),
        origin: NONE,
        next: HalfId(NONE),
        previous: HalfId(NONE),
    };

    /// The half from one point of the axis to another. `corner` gives where a wall starts. Its
    /// `previous` is still to be set.
    #[inline]
    pub(crate) fn new(
        record: HalfRecord,
        [from, to]: [DVec2; 2],
        walls: &[Wall],
        corner: impl Fn(usize) -> DVec2,
        step: f64,
    ) -> Self {
        let (start, a) = (record.site.index(), corner(record.site.index()));
        let (foot, spoke, end) = if record.site.is_corner() {
            (a, (from - a).normalize_or_zero(), (to - a).normalize_or_zero())
        } else {
            // Far from the origin, the rounded ends of a short wall would give it the wrong direction.
            let end = walls[start].next as usize;
            let along = (IVec2::from(walls[end].start) - IVec2::from(walls[start].start)).as_dvec2() * step;
            let foot_of = |point| a + (corner(end) - a) * fraction_along(DVec2::ZERO, along, point - a);
            (foot_of(from), along.perp().normalize_or_zero(), foot_of(to))
        };
        let (site, origin, next) = (record.site, record.origin, HalfId(record.next));
        Self { foot, spoke, end, site, origin, next, previous: next }
    }

    #[inline]
    pub fn last_foot(&self) -> DVec2 {
        if self.site.is_corner() { self.foot } else { self.end }
    }

    #[inline]
    pub fn last_spoke(&self) -> DVec2 {
        if self.site.is_corner() { self.end } else { self.spoke }
    }

    /// The distance to the corner, or to the wall's line; negative behind the wall.
    #[inline]
    pub fn distance(&self, point: DVec2) -> f64 {
        let offset = point - self.foot;
        if self.site.is_corner() { offset.length() } else { offset.dot(self.spoke) }
    }

    /// [`distance`](Self::distance), and the direction in which it grows.
    #[inline]
    pub fn distance_and_normal(&self, point: DVec2) -> (f64, DVec2) {
        let distance = self.distance(point);
        if self.site.is_corner() && distance > 0.0 {
            (distance, (point - self.foot) * (1.0 / distance))
        } else {
            (distance, self.spoke)
        }
    }

    /// The point of the corner, or of the wall between the two feet, that is nearest to `point`.
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        self.foot.lerp_monotonic(self.last_foot(), fraction_along(self.foot, self.last_foot(), point))
    }
}

/// How far along `a`–`b` the nearest point to `point` lies, from 0 to 1.
#[inline]
pub(crate) fn fraction_along(a: DVec2, b: DVec2, point: DVec2) -> f64 {
    unit_ratio((point - a).dot(b - a), a.distance_squared(b))
}

/// A quotient clamped to 0..=1, and 0 where it is undefined.
#[inline]
pub(crate) fn unit_ratio(numerator: f64, denominator: f64) -> f64 {
    let ratio = numerator / denominator;
    if ratio > 0.0 { ratio.min(1.0) } else { 0.0 }
}

enum Verdict {
    Inside,
    Toward(HalfId),
    BehindWall,
}

/// The nodes and cells of the axis. Edits leave numbers that are not in use among both.
pub struct Axis {
    pub nodes: Vec<Node>,
    pub halves: Vec<HalfCell>,
    /// The rounding error of a coordinate, with a margin: neighbouring halves overlap by this.
    pub(crate) rounding: f64,
}

impl Axis {
    /// A walk that takes more moves than this has strayed, and the buckets are quicker.
    const MAX_MOVES: usize = 48;

    /// Derives the geometry. The indices in `parts` must have been checked.
    pub(crate) fn new(parts: &MapParts, walls: &[Wall], bounds: [DVec2; 2]) -> Self {
        let mut nodes: Vec<Node> = parts.nodes.iter().map(|&point| Node { point, clearance: f64::INFINITY }).collect();
        let (step, corners) =
            (parts.grid.step(), Vec::from_iter(walls.iter().map(|wall| parts.grid.corner(wall.start))));
        let derive = |(index, &record): (usize, &HalfRecord)| {
            let ends = [record.origin, parts.halves[index ^ 1].origin].map(|node| parts.nodes[node as usize]);
            HalfCell::new(record, ends, walls, |wall| corners[wall], step)
        };
        let mut halves: Vec<HalfCell> = parts.halves.par_iter().with_min_len(4096).enumerate().map(derive).collect();
        for (index, record) in parts.halves.iter().enumerate() {
            let node = &mut nodes[record.origin as usize];
            node.clearance = node.clearance.min(node.point.distance(halves[index].foot));
            halves[record.next as usize].previous = HalfId(index as u32);
        }
        Self { nodes, halves, rounding: Self::rounding_within(bounds) }
    }

    pub(crate) fn rounding_within([min, max]: [DVec2; 2]) -> f64 {
        min.abs().max(max.abs()).max_element() * 32.0 * f64::EPSILON
    }

    /// One more than the highest number of a cell.
    pub fn cell_count(&self) -> u32 {
        (self.halves.len() / 2) as u32
    }

    #[inline]
    pub fn is_live(&self, cell: u32) -> bool {
        self.halves.get(2 * cell as usize).is_some_and(|half| half.origin != NONE)
    }

    pub fn cell_ids(&self) -> impl Iterator<Item = u32> {
        (0..self.cell_count()).filter(|&cell| self.is_live(cell))
    }

    /// The halves that start where `first` does, counter-clockwise from it.
    #[inline]
    pub fn ways_out(&self, first: HalfId) -> impl Iterator<Item = HalfId> + Clone {
        std::iter::once(first).chain(self.ways_on(first.twin()))
    }

    /// The halves that start where `half` ends and do not turn back, from right to left.
    #[inline]
    pub fn ways_on(&self, half: HalfId) -> impl Iterator<Item = HalfId> + Clone {
        std::iter::successors(Some(self.half(half).next), |&way| Some(self.half(way.twin()).next))
            .take_while(move |&way| way != half.twin())
    }

    #[inline]
    pub fn half(&self, id: HalfId) -> &HalfCell {
        &self.halves[id.0 as usize]
    }

    /// The node at which `id` starts.
    #[inline]
    pub fn origin(&self, id: HalfId) -> &Node {
        &self.nodes[self.half(id).origin as usize]
    }

    /// The cell of `id`, travelled in the direction of `id`.
    #[inline]
    pub fn cell(&self, id: HalfId) -> Cell<'_> {
        Cell::new(self.origin(id), self.origin(id.twin()), self.half(id.twin()), self.half(id))
    }

    /// Every cell, in its stored direction.
    pub fn cells(&self) -> impl Iterator<Item = Cell<'_>> {
        self.cell_ids().map(|cell| self.cell(HalfId::along(cell)))
    }

    #[inline]
    fn judge(&self, id: HalfId, point: DVec2) -> Verdict {
        let half = self.half(id);
        if (point - half.foot).perp_dot(half.spoke) < -self.rounding {
            return Verdict::Toward(half.previous);
        }
        if (point - half.last_foot()).perp_dot(half.last_spoke()) > self.rounding {
            return Verdict::Toward(half.next);
        }
        let distance = half.distance(point);
        if distance < -self.rounding {
            Verdict::BehindWall
        } else if distance > self.half(id.twin()).distance(point) {
            Verdict::Toward(id.twin())
        } else if half.site.is_corner() && (point - half.foot).dot(half.spoke + half.end) < -self.rounding {
            // Two spokes that nearly coincide also enclose a sliver behind their corner.
            Verdict::BehindWall
        } else {
            Verdict::Inside
        }
    }

    pub(crate) fn contains(&self, id: HalfId, point: DVec2) -> bool {
        matches!(self.judge(id, point), Verdict::Inside)
    }

    /// Whether `point` is within `margin` of the half.
    pub(crate) fn nearly_contains(&self, id: HalfId, point: DVec2, margin: f64) -> bool {
        let cell = self.cell(id);
        let on_axis = cell.sample(cell.retract(point));
        let on_spoke = on_axis.right.lerp_monotonic(on_axis.point, fraction_along(on_axis.right, on_axis.point, point));
        on_spoke.distance(point) <= margin
    }

    /// Walks from `start` to the half that holds `point`. An answer is always right; there is
    /// none if the point is far off or a wall is in the way.
    #[inline]
    pub fn walk(&self, start: HalfId, point: DVec2) -> Option<HalfId> {
        let mut id = start;
        for _ in 0..Self::MAX_MOVES {
            match self.judge(id, point) {
                Verdict::Inside => return Some(id),
                Verdict::Toward(neighbour) => id = neighbour,
                Verdict::BehindWall => return None,
            }
        }
        None
    }
}
