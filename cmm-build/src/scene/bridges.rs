//! Lays ground over the gaps that a foot steps across.

use cmm_map::internal::BoxTree;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use super::soup::{Block, Face, Kind};
use super::walker::{SLACK, Walker};
use crate::convex::{ON_LINE, sides, span_within};

/// The cosine of the angle between two edges that face each other across a gap. A blunter wedge is a corner.
const FACING: f64 = -0.9;
/// In metres. A bridge goes this far under the ground at both ends, which then cuts it to fit.
const OVERLAP: f64 = 1e-3;

/// An edge of the ground with no neighbour. The ground is on its left.
struct Rim {
    ends: [DVec3; 2],
    tag: Option<u16>,
}

/// A stretch of one rim that another faces.
struct Span {
    /// The distances along the rim of its ends, and the width of the gap at each.
    along: [f64; 2],
    widths: [f64; 2],
    /// The bridge is level with the lower rim.
    is_own: bool,
}

pub fn bridges(faces: &[Face], neighbours: &[[Option<u32>; 3]], walker: &Walker) -> Vec<Face> {
    let mut rims = Vec::new();
    for (face, neighbours) in faces.iter().zip(neighbours).filter(|entry| entry.0.is_ground()) {
        let free = sides(&face.corners).zip(neighbours).filter(|entry| entry.1.is_none());
        rims.extend(free.map(|(ends, _)| Rim { ends, tag: face.tag }));
    }
    let tree = BoxTree::in_metres(0..rims.len() as u32, |rim| Block::around(rims[rim as usize].ends));
    let from_rim = |(index, own): (usize, &Rim)| {
        let (reach, mut spans) = (Block::around(own.ends).grown(walker.gap + OVERLAP, [walker.step; 2]), Vec::new());
        tree.for_each(
            |block| block.meets(&reach),
            |other| spans.extend(own.span_facing(&rims[other as usize], index < other as usize, walker)),
        );
        nearest_spans(spans).into_iter().flat_map(|span| own.bridge(&span)).collect::<Vec<_>>()
    };
    rims.par_iter().enumerate().flat_map_iter(from_rim).collect()
}

/// Those that need a bridge from this side, and are not behind nearer ones.
fn nearest_spans(mut spans: Vec<Span>) -> Vec<Span> {
    let width = |span: &Span| span.widths[0].max(span.widths[1]);
    spans.sort_by(|one, other| width(one).total_cmp(&width(other)));
    // Apart from each other, and in order.
    let mut covered: Vec<[f64; 2]> = Vec::new();
    spans.retain(|span @ &Span { along: [from, to], is_own, .. }| {
        let first = covered.partition_point(|stretch| stretch[1] + OVERLAP < from);
        let end = covered.partition_point(|stretch| stretch[0] - OVERLAP <= to);
        let is_behind =
            covered[first..end].iter().any(|stretch| stretch[0] - OVERLAP <= from && to <= stretch[1] + OVERLAP);
        let joined =
            covered.drain(first..end).fold([from, to], |all, stretch| [all[0].min(stretch[0]), all[1].max(stretch[1])]);
        covered.insert(first, joined);
        is_own && !is_behind && width(span) > ON_LINE
    });
    spans
}

impl Rim {
    fn heading(&self) -> (DVec2, f64) {
        (self.ends[1] - self.ends[0]).truncate().normalize_and_length()
    }

    fn point(&self, along: f64) -> DVec3 {
        self.ends[0].lerp(self.ends[1], along / self.heading().1)
    }

    fn span_facing(&self, other: &Self, wins_ties: bool, walker: &Walker) -> Option<Span> {
        let (way, length) = self.heading();
        let [last, first] = other.ends.map(|end| (end - self.ends[0]).truncate());
        (way.dot(first - last) < FACING * first.distance(last)).then_some(())?;
        let (along, widths) = ([first, last].map(|end| way.dot(end)), [first, last].map(|end| end.perp_dot(way)));
        let rises = [other.ends[1].z - self.point(along[0]).z, other.ends[0].z - self.point(along[1]).z];
        let shares = span_within([0.0, 1.0], along, [0.0, length])?;
        let shares = span_within(shares, widths, [-OVERLAP, walker.gap + ON_LINE])?;
        let shares = span_within(shares, rises, [-walker.step, walker.step])?;
        let at_ends = |[first, last]: [f64; 2]| shares.map(|share| first + (last - first) * share);
        let rise = at_ends(rises).into_iter().sum::<f64>();
        // The two rims measure it a little differently, and it is better that both build than that neither does.
        let is_own = rise > if wins_ties { -20.0 * SLACK } else { 10.0 * SLACK };
        Some(Span { along: at_ends(along), widths: at_ends(widths), is_own })
            .filter(|span| span.along[1] - span.along[0] > OVERLAP)
    }

    fn bridge(&self, span: &Span) -> [Face; 2] {
        let outwards = -self.heading().0.perp().extend(0.0);
        let [a, d] = span.along.map(|along| self.point(along) - outwards * OVERLAP);
        let [b, c] = [0, 1].map(|end| self.point(span.along[end]) + outwards * (span.widths[end].max(0.0) + OVERLAP));
        [[a, b, c], [a, c, d]].map(|corners| Face { corners, kind: Kind::Bridge, tag: self.tag })
    }
}
