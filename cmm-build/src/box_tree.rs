//! A tree of boxes over segments. Unlike an R-tree from a library it is built on all cores, and a
//! search may shrink as it goes.

use glam::DVec2;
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
pub trait Search {
    /// Whether anything in this box can matter. The answer may change from yes to no.
    fn wants(&self, bounds: &Bounds) -> bool;
    fn visit(&mut self, segment: u32);
    /// Of two boxes, the one with the lower rank is searched first.
    fn rank(&self, _bounds: &Bounds) -> f64 {
        0.0
    }
}

const LEAF: usize = 4;
/// Fewer points or segments than this are dealt with before another thread has woken.
pub const WORTH_A_THREAD: usize = 1024;

/// A subtree holds a run of `segments`, and its children each hold half of the run's leaves.
pub struct BoxTree {
    /// In depth-first order.
    boxes: Vec<Bounds>,
    segments: Vec<u32>,
}

/// How many of a subtree's segments its first child holds.
fn first_share(count: usize) -> usize {
    count.div_ceil(LEAF) / 2 * LEAF
}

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
        let middle = |segment| {
            let [a, b] = ends(segment);
            (a.midpoint(b).to_array().map(|at| at as i32), segment)
        };
        let mut middles: Vec<_> = segments.into_par_iter().with_min_len(WORTH_A_THREAD).map(middle).collect();
        let mut boxes = vec![Bounds::default(); box_count(middles.len())];
        build(&mut middles, &mut boxes, &ends);
        Self { boxes, segments: middles.into_iter().map(|(_, segment)| segment).collect() }
    }

    pub fn bounds(&self) -> Bounds {
        self.boxes[0]
    }

    #[inline]
    pub fn search(&self, search: &mut impl Search) {
        self.descend(0, &self.segments, search);
    }

    fn descend(&self, mut node: usize, mut segments: &[u32], search: &mut impl Search) {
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
    pub fn for_each(&self, wants: impl Fn(&Bounds) -> bool, visit: impl FnMut(u32)) {
        struct Closures<W, V>(W, V);
        impl<W: Fn(&Bounds) -> bool, V: FnMut(u32)> Search for Closures<W, V> {
            fn wants(&self, bounds: &Bounds) -> bool {
                self.0(bounds)
            }
            fn visit(&mut self, segment: u32) {
                self.1(segment);
            }
        }
        self.search(&mut Closures(wants, visit));
    }
}

fn build(middles: &mut [([i32; 2], u32)], boxes: &mut [Bounds], ends: &(impl Fn(u32) -> [DVec2; 2] + Sync)) {
    if middles.len() <= LEAF {
        let each = middles.iter().map(|&(_, segment)| Bounds::around(ends(segment)));
        boxes[0] = each.reduce(Bounds::union).unwrap_or_default();
        return;
    }
    // A sample is enough to tell the longer side.
    let sample = middles.iter().step_by(middles.len().div_ceil(32)).map(|&(at, _)| glam::IVec2::from(at));
    let (min, max) = sample.fold((glam::IVec2::MAX, glam::IVec2::MIN), |(min, max), at| (min.min(at), max.max(at)));
    let (axis, share, parallel) =
        ((max - min).max_position(), first_share(middles.len()), middles.len() > WORTH_A_THREAD);
    middles.select_nth_unstable_by_key(share, |(at, _)| at[axis]);

    let (one, other) = middles.split_at_mut(share);
    let (first, second) = boxes[1..].split_at_mut(box_count(share));
    if parallel {
        rayon::join(|| build(one, first, ends), || build(other, second, ends));
    } else {
        build(one, first, ends);
        build(other, second, ends);
    }
    boxes[0] = first[0].union(second[0]);
}
