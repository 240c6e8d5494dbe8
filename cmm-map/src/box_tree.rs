//! A tree of boxes over segments or triangles. Unlike an R-tree from a library it is built on all cores, and a
//! search may shrink as it goes.

use std::ops::Range;

use glam::{DVec2, DVec3, IVec3};
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, Default)]
pub struct Bounds {
    pub min: DVec2,
    pub max: DVec2,
}

impl Bounds {
    /// Round no points, it meets nothing.
    #[inline]
    pub fn around(points: impl IntoIterator<Item = DVec2>) -> Self {
        let each = points.into_iter().map(|at| Self { min: at, max: at });
        each.reduce(Self::union).unwrap_or(Self { min: DVec2::MAX, max: DVec2::MIN })
    }

    #[inline]
    pub fn union(self, other: Self) -> Self {
        Self { min: self.min.min(other.min), max: self.max.max(other.max) }
    }

    #[inline]
    pub fn grown(self, margin: f64) -> Self {
        Self { min: self.min - margin, max: self.max + margin }
    }

    #[inline]
    pub fn meets(&self, other: &Self) -> bool {
        (self.min.cmple(other.max) & other.min.cmple(self.max)).all()
    }

    #[inline]
    pub fn distance_squared(&self, point: DVec2) -> f64 {
        (self.min - point).max(point - self.max).max(DVec2::ZERO).length_squared()
    }
}

/// A box in the plane, or in space.
pub trait Volume: Copy + Default + Send + Sync {
    fn union(self, other: Self) -> Self;
    fn middle(&self) -> DVec3;
}

impl Volume for Bounds {
    #[inline]
    fn union(self, other: Self) -> Self {
        self.union(other)
    }

    #[inline]
    fn middle(&self) -> DVec3 {
        self.min.midpoint(self.max).extend(0.0)
    }
}

/// Selects the boxes that come within a margin of a segment, which for a long diagonal one are far
/// fewer than those that meet its own box.
pub struct NearSegment {
    middle: DVec2,
    half: DVec2,
    margin: f64,
}

impl NearSegment {
    #[inline]
    pub fn new([a, b]: [DVec2; 2], margin: f64) -> Self {
        Self { middle: a.midpoint(b), half: (b - a) / 2.0, margin }
    }

    #[inline]
    pub fn meets(&self, bounds: &Bounds) -> bool {
        let offset = bounds.min.midpoint(bounds.max) - self.middle;
        let extent = (bounds.max - bounds.min) / 2.0 + self.margin;
        offset.abs().cmple(extent + self.half.abs()).all()
            && self.half.perp_dot(offset).abs() <= extent.dot(self.half.perp().abs())
    }
}

/// What a search asks of the tree, and hears back.
pub trait Search<B = Bounds> {
    /// Whether anything in this box can matter. The answer may change from yes to no.
    fn wants(&self, bounds: &B) -> bool;
    fn visit(&mut self, segment: u32);
    /// Of two boxes, the one with the lower rank is searched first.
    fn rank(&self, _bounds: &B) -> f64 {
        0.0
    }
}

const LEAF: usize = 4;
/// Fewer points or segments than this are dealt with before another thread has woken.
pub const WORTH_A_THREAD: usize = 1024;

/// A subtree holds a run of `segments`, and its children each hold half of the run's leaves.
pub struct BoxTree<B = Bounds> {
    /// In depth-first order.
    boxes: Vec<B>,
    segments: Vec<u32>,
}

/// How many of a subtree's segments its first child holds.
#[inline]
fn first_share(count: usize) -> usize {
    count.div_ceil(LEAF) / 2 * LEAF
}

#[inline]
fn box_count(segments: usize) -> usize {
    2 * segments.div_ceil(LEAF).max(1) - 1
}

impl BoxTree {
    pub fn new(count: usize, ends: impl Fn(u32) -> [DVec2; 2] + Sync) -> Self {
        Self::over(0..count as u32, ends)
    }

    pub fn over(
        segments: impl IntoParallelIterator<Item = u32, Iter: IndexedParallelIterator>,
        ends: impl Fn(u32) -> [DVec2; 2] + Sync,
    ) -> Self {
        Self::round(segments, |middle| middle, |segment| Bounds::around(ends(segment)))
    }
}

impl<B: Volume> BoxTree<B> {
    /// For things whose coordinates are in metres, and not in steps.
    pub fn in_metres(things: Range<u32>, bounds: impl Fn(u32) -> B + Sync) -> Self {
        let origin = things.clone().next().map_or(DVec3::ZERO, |first| bounds(first).middle());
        Self::round(things, |middle| (middle - origin) * 1e3, bounds)
    }

    /// `key` gives a middle in a unit whose fractions do not matter.
    fn round(
        segments: impl IntoParallelIterator<Item = u32, Iter: IndexedParallelIterator>,
        key: impl Fn(DVec3) -> DVec3 + Sync,
        bounds: impl Fn(u32) -> B + Sync,
    ) -> Self {
        let middle = |segment| (key(bounds(segment).middle()).as_ivec3(), segment);
        let mut middles: Vec<_> = segments.into_par_iter().with_min_len(WORTH_A_THREAD).map(middle).collect();
        let mut boxes = vec![B::default(); box_count(middles.len())];
        build(&mut middles, &mut boxes, &bounds);
        Self { boxes, segments: middles.into_iter().map(|(_, segment)| segment).collect() }
    }

    pub fn bounds(&self) -> B {
        self.boxes[0]
    }

    /// All that it holds. Those that lie together come together.
    pub fn order(&self) -> &[u32] {
        &self.segments
    }

    #[inline]
    pub fn search(&self, search: &mut impl Search<B>) {
        self.descend(0, &self.segments, search);
    }

    fn descend(&self, mut node: usize, mut segments: &[u32], search: &mut impl Search<B>) {
        while segments.len() > LEAF {
            let (one, other) = segments.split_at(first_share(segments.len()));
            let mut children = [(node + 1, one), (node + 1 + box_count(one.len()), other)];
            let [first, second] = children.map(|(child, _)| &self.boxes[child]);
            (node, segments) = match (search.wants(first), search.wants(second)) {
                (false, false) => return,
                (true, false) => children[0],
                (false, true) => children[1],
                (true, true) => {
                    if search.rank(second) < search.rank(first) {
                        children.swap(0, 1);
                    }
                    self.descend(children[0].0, children[0].1, search);
                    if !search.wants(&self.boxes[children[1].0]) {
                        return;
                    }
                    children[1]
                }
            };
        }
        segments.iter().for_each(|&segment| search.visit(segment));
    }

    /// Visits the segments in every leaf that `wants` accepts, along with the boxes above it.
    #[inline]
    pub fn for_each(&self, wants: impl Fn(&B) -> bool, visit: impl FnMut(u32)) {
        struct Closures<W, V>(W, V);
        impl<B, W: Fn(&B) -> bool, V: FnMut(u32)> Search<B> for Closures<W, V> {
            fn wants(&self, bounds: &B) -> bool {
                self.0(bounds)
            }
            fn visit(&mut self, segment: u32) {
                self.1(segment);
            }
        }
        self.search(&mut Closures(wants, visit));
    }
}

fn build<B: Volume>(middles: &mut [(IVec3, u32)], boxes: &mut [B], bounds: &(impl Fn(u32) -> B + Sync)) {
    if middles.len() <= LEAF {
        boxes[0] = middles.iter().map(|&(_, segment)| bounds(segment)).reduce(B::union).unwrap_or_default();
        return;
    }
    // A sample is enough to tell the longest side.
    let sample = middles.iter().step_by(middles.len().div_ceil(32)).map(|&(at, _)| at);
    let (min, max) = sample.fold((IVec3::MAX, IVec3::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let (axis, share, parallel) =
        (max.saturating_sub(min).max_position(), first_share(middles.len()), middles.len() > WORTH_A_THREAD);
    middles.select_nth_unstable_by_key(share, |(at, _)| at[axis]);

    let (one, other) = middles.split_at_mut(share);
    let (first, second) = boxes[1..].split_at_mut(box_count(share));
    if parallel {
        rayon::join(|| build(one, first, bounds), || build(other, second, bounds));
    } else {
        build(one, first, bounds);
        build(other, second, bounds);
    }
    boxes[0] = first[0].union(second[0]);
}
