//! Finds the symbols of doors: a thin arc for the swing, and a leaf from the arc's centre.

use std::ops::RangeInclusive;

use glam::DVec2;
use kurbo::{BezPath, ParamCurve, PathEl, PathSeg};
use rstar::primitives::GeomWithData;
use rstar::{AABB, RTree};

use super::paths::{plain, subpaths};
use crate::curves::circle_centre;
use crate::roles::{BoxIndex, envelope, index_of};

/// In radians.
const SWINGS: RangeInclusive<f64> = 0.4..=2.1;
/// These are shares of the door's width: the thickest line of its symbol, and how far the symbol strays from its sector.
const HAIRLINE: f64 = 1.0 / 15.0;
const SLACK: f64 = 0.12;

struct Swing {
    hinge: DVec2,
    ends: [DVec2; 2],
}

impl Swing {
    fn along(curves: &[PathSeg]) -> Option<Self> {
        let ends = [curves.first()?.start(), curves.last()?.end()].map(plain);
        let (near, far) = (plain(curves[curves.len() / 2].eval(0.5)) - ends[0], ends[1] - ends[0]);
        let hinge = ends[0] + circle_centre(near, far);
        let swing = Self { hinge, ends };
        let angle = 2.0 * libm::asin(far.length() / 2.0 / swing.width());
        let is_round = |curve: &PathSeg| {
            [0.25, 0.75]
                .iter()
                .all(|&t| (plain(curve.eval(t)).distance(hinge) / swing.width() - 1.0).abs() < SLACK / 2.0)
        };
        (SWINGS.contains(&angle) && near.length() < far.length() && curves.iter().all(is_round)).then_some(swing)
    }

    fn width(&self) -> f64 {
        self.hinge.distance(self.ends[0])
    }

    fn covers(&self, point: DVec2) -> bool {
        let ([one, other], offset, slack) =
            (self.ends.map(|end| (end - self.hinge) / self.width()), point - self.hinge, SLACK * self.width());
        let sense = one.perp_dot(other).signum();
        offset.length() <= self.width() + slack
            && one.perp_dot(offset) * sense >= -slack
            && offset.perp_dot(other) * sense >= -slack
    }

    fn reach(&self, share: f64) -> AABB<[f64; 2]> {
        envelope([-share, share].map(|share| self.hinge + share * self.width()))
    }
}

fn segments(elements: &[PathEl]) -> Vec<PathSeg> {
    kurbo::segments(elements.iter().copied()).collect()
}

/// Whether two curves go on from each other with no corner.
fn are_smooth(one: &PathSeg, next: &PathSeg) -> bool {
    let heading = |curve: &PathSeg, t: f64| (plain(curve.eval(t + 0.01)) - plain(curve.eval(t))).normalize_or_zero();
    ![one, next].iter().any(|segment| matches!(segment, PathSeg::Line(_)))
        && heading(one, 0.99).dot(heading(next, 0.0)) > 0.9
}

pub struct Doors {
    swings: Vec<Swing>,
    index: BoxIndex,
}

impl Doors {
    /// For strokes on the page, each with its width. A wider arc than `widest` is a curved wall.
    pub fn among(strokes: &[(BezPath, f64)], widest: f64) -> Self {
        let mut swings = Vec::new();
        for (path, width) in strokes {
            for curves in subpaths(path).map(segments) {
                let arcs = curves
                    .chunk_by(are_smooth)
                    .filter(|run| !matches!(run[0], PathSeg::Line(_)))
                    .filter_map(Swing::along);
                swings.extend(arcs.filter(|swing| (width / HAIRLINE..=widest).contains(&swing.width())));
            }
        }
        if !swings.is_empty() {
            let lines = strokes.iter().flat_map(|(path, width)| {
                path.segments().filter_map(
                    move |segment| if let PathSeg::Line(line) = segment { Some((line, *width)) } else { None },
                )
            });
            let lines = lines.flat_map(|(line, width)| {
                [[line.p0, line.p1], [line.p1, line.p0]].map(|ends| (ends.map(plain), width))
            });
            let lines = lines.filter(|([from, _], _)| from.abs().max_element() < 1e15);
            let by_start = RTree::bulk_load(
                lines.map(|([from, to], width)| GeomWithData::new(from.to_array(), (to, width))).collect(),
            );
            swings.retain(|swing| {
                let is_leaf = |(tip, width): (DVec2, f64)| {
                    width <= HAIRLINE * swing.width()
                        && swing.ends.iter().any(|end| end.distance(tip) <= SLACK * swing.width())
                };
                by_start.locate_in_envelope(swing.reach(SLACK)).any(|line| is_leaf(line.data))
            });
        }
        Self { index: index_of(swings.iter().map(|swing| swing.reach(1.0 + SLACK))), swings }
    }

    pub fn len(&self) -> usize {
        self.swings.len()
    }

    /// Whether a stroke on the page is part of a door's symbol.
    pub fn have(&self, segment: PathSeg, width: f64) -> bool {
        let points = [0.0, 0.5, 1.0].map(|t| plain(segment.eval(t)));
        let near = self.index.locate_in_envelope_intersecting(envelope(points)).map(|entry| &self.swings[entry.data]);
        near.filter(|swing| width <= HAIRLINE * swing.width()).any(|swing| points.iter().all(|&at| swing.covers(at)))
    }
}
