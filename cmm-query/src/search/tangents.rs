//! The lines that a disc of one radius can take from corner to corner.
//!
//! A *node* is an arc, travelled with its corner on the left (even) or on the right (odd). An
//! *angle* on it is measured from the corner's normal, and grows in the direction of travel.

use std::sync::OnceLock;

use cmm_map::internal::{HalfId, lengthen};
use glam::DVec2;
use rayon::prelude::*;

use super::GRAZE;
use super::landmarks::Landmarks;
use crate::atlas::{Atlas, Corner, Girth, Look, Twigs, angle_of};
use crate::pulley::Pulley;

/// Where a line meets a corner.
#[derive(Clone, Copy, Debug)]
pub struct Touch {
    pub corner: u32,
    pub node: u32,
    pub angle: f32,
}

/// The sign of a node's pulley.
#[inline]
pub fn turn_of(node: u32) -> f64 {
    1.0 - f64::from(2 * (node & 1))
}

impl Touch {
    /// Where a line with this heading touches a corner on one side, if the corner's walls let it.
    #[inline]
    pub fn new(atlas: &Atlas, girth: Girth, index: u32, side: u32, heading: DVec2) -> Option<Self> {
        let corner = &atlas.corners.list[index as usize];
        let cosine = corner.normal.perp_dot(heading) * turn_of(side);
        (cosine >= corner.least_cosine).then(|| {
            let angle = angle_of(cosine, -corner.normal.dot(heading));
            let arc = atlas.corners.arc(index, angle * turn_of(side) as f32, girth.needed);
            Self { corner: index, node: 2 * arc + side, angle }
        })
    }

    /// The same place, passed the other way.
    #[inline]
    pub fn reversed(self) -> Self {
        Self { node: self.node ^ 1, angle: -self.angle, ..self }
    }

    fn normal(self, corner: &Corner) -> DVec2 {
        let (sin, cos) = libm::sincos(f64::from(self.angle) * turn_of(self.node));
        corner.normal.rotate(DVec2::new(cos, sin))
    }

    pub fn point(self, corner: &Corner, girth: Girth) -> DVec2 {
        corner.point + self.normal(corner) * girth.bend
    }

    pub fn heading(self, corner: &Corner) -> DVec2 {
        self.normal(corner).perp() * turn_of(self.node)
    }
}

/// Visits each tangent from a point to the corners of a look, with its length. They may be blocked.
#[inline]
pub fn from_point(atlas: &Atlas, girth: Girth, point: DVec2, look: &Look, mut visit: impl FnMut(Touch, f64)) {
    const BATCH: usize = 32;
    // Each corner is written down for both sides and kept for those that touch it, with no branch.
    let mut touching = [(0, 0, DVec2::ZERO, 0.0); 2 * BATCH];
    for batch in look.corners.chunks(BATCH) {
        let mut count = 0;
        for &index in batch {
            let corner = &atlas.corners.list[index as usize];
            let apart = corner.point - point;
            let square = apart.length_squared().max(girth.bend * girth.bend);
            let (length, scale) = ((square - girth.bend * girth.bend).sqrt(), 1.0 / square);
            let (ahead, aside) = (apart * (length * scale), apart.perp() * (girth.bend * scale));
            for (side, heading) in [(0, ahead - aside), (1, ahead + aside)] {
                touching[count % (2 * BATCH)] = (index, side, heading, length);
                count += usize::from(corner.normal.perp_dot(heading) * turn_of(side) >= corner.least_cosine);
            }
        }
        for &(index, side, heading, length) in &touching[..count] {
            Touch::new(atlas, girth, index, side, heading).into_iter().for_each(|touch| visit(touch, length));
        }
    }
}

/// A clear line from one node to another.
#[derive(Clone, Copy)]
pub struct Tangent {
    pub from: u32,
    pub departure: f32,
    pub to: Touch,
    pub length: f32,
    /// Of the corner that it leads to.
    pub tree: u32,
}

impl Tangent {
    /// Where it leaves a corner.
    pub fn start(&self, corner: u32) -> Touch {
        Touch { corner, node: self.from, angle: self.departure }
    }

    /// The same line from its other end.
    pub fn reversed(&self, atlas: &Atlas, corner: u32) -> Self {
        let (start, tree) = (self.to.reversed(), atlas.corners.list[corner as usize].tree);
        Self { from: start.node, departure: start.angle, to: self.start(corner).reversed(), length: self.length, tree }
    }
}

/// The tangents for one radius. Each corner's are found when they are first needed, unless they are packed.
#[derive(Clone)]
pub struct Tangents {
    pub girth: Girth,
    pub(super) by_corner: Vec<OnceLock<Box<[Tangent]>>>,
    /// All that there were when it was prepared, and where each node's start, if they still hold.
    pub(super) packed: Vec<Tangent>,
    pub(super) starts: Vec<u32>,
    pub landmarks: Option<Landmarks>,
    /// The radius, and the generation of the map, if it has been prepared.
    pub preparation: Option<(f64, u64)>,
}

impl Tangents {
    pub fn lazy(atlas: &Atlas, girth: Girth) -> Self {
        let mut by_corner = Vec::new();
        lengthen(&mut by_corner, atlas.corners.list.len(), OnceLock::new());
        Self { girth, by_corner, packed: Vec::new(), starts: Vec::new(), landmarks: None, preparation: None }
    }

    pub fn prepared(atlas: &Atlas, radius: f64) -> Self {
        let (corners, girth) = ((0..atlas.corners.list.len() as u32).into_par_iter(), Girth::new(&atlas.map, radius));
        let lists: Vec<_> = corners.map_init(Look::default, |look, corner| find(atlas, girth, corner, look)).collect();
        let (packed, mut starts) = (lists.concat(), Vec::new());
        lengthen(&mut starts, 2 * atlas.corners.arc_count(), packed.len() as u32);
        packed.iter().enumerate().rev().for_each(|(index, line)| starts[line.from as usize] = index as u32);
        let preparation = Some((radius, atlas.map.generation()));
        let mut table = Self { packed, starts, preparation, ..Self::lazy(atlas, girth) };
        table.landmarks = Some(Landmarks::new(atlas, &table, &lists));
        table
    }

    /// Those of a node, and then others.
    #[inline]
    pub(super) fn packed_from(&self, node: u32) -> Option<&[Tangent]> {
        self.packed.get(*self.starts.get(node as usize)? as usize..)
    }

    /// The lines on which a path that arrives at a touch can leave and stay taut.
    #[inline]
    pub fn after(&self, atlas: &Atlas, at: Touch, look: &mut Look) -> impl Iterator<Item = &Tangent> + use<'_> {
        let lines = self.packed_from(at.node).unwrap_or_else(|| {
            let lines = self.by_corner[at.corner as usize].get_or_init(|| find(atlas, self.girth, at.corner, look));
            &lines[lines.partition_point(|line| line.from < at.node)..]
        });
        lines.iter().take_while(move |line| (line.from == at.node) & (line.departure >= at.angle - GRAZE))
    }

    pub fn bytes(&self) -> usize {
        let lists = size_of_val(&*self.packed) + size_of_val(&*self.starts) + size_of_val(&*self.by_corner);
        lists + self.landmarks.as_ref().map_or(0, Landmarks::bytes)
    }
}

/// By the node that they leave, and then the latest first.
pub(super) fn in_order(mut lines: Vec<Tangent>) -> Box<[Tangent]> {
    lines.sort_by(|a, b| a.from.cmp(&b.from).then(b.departure.total_cmp(&a.departure)));
    lines.into()
}

/// A corner's tangents, in order.
#[cold]
pub(super) fn find(atlas: &Atlas, girth: Girth, index: u32, look: &mut Look) -> Box<[Tangent]> {
    let (own, mut found) = (&atlas.corners.list[index as usize], Vec::new());
    if own.is_live() {
        // The line between two corners lies in the band that the disc sweeps, so they see each other.
        atlas.look(own.point, own.half, Twigs::All, look, |_| true);
        look.corners.iter().for_each(|&other| add_between(atlas, girth, [index, other], |_| true, &mut found));
    }
    in_order(found)
}

/// Adds the tangents from one corner to another, of those whose ends are wanted.
#[inline]
pub(super) fn add_between(
    atlas: &Atlas,
    girth: Girth,
    indices: [u32; 2],
    is_wanted: impl Fn([DVec2; 2]) -> bool,
    found: &mut Vec<Tangent>,
) {
    let halves = indices.map(|index| atlas.corners.list[index as usize].half);
    for side in 0..2 {
        for_each_between(atlas, girth, indices, side, |line, [start, end]| {
            let is_clear =
                is_wanted([start, end]) && is_tangent_clear(atlas, girth, [(start, halves[0]), (end, halves[1])]);
            found.extend(is_clear.then_some(line));
        });
    }
}

/// Whether the disc fits at the start of a line, and gets to its end.
#[inline]
pub(super) fn is_tangent_clear(atlas: &Atlas, girth: Girth, ends @ [(start, half), _]: [(DVec2, HalfId); 2]) -> bool {
    atlas.is_clear(ends, girth.solid)
        && atlas.map.locate_near(half, start).is_some_and(|here| here.clearance() >= girth.solid)
}

/// Visits the tangents from one side of a corner to another corner, with their ends. They may be blocked.
#[inline]
pub(super) fn for_each_between(
    atlas: &Atlas,
    girth: Girth,
    indices: [u32; 2],
    own_side: u32,
    mut visit: impl FnMut(Tangent, [DVec2; 2]),
) {
    let [own, other] = indices.map(|index| &atlas.corners.list[index as usize]);
    let (apart, distance) = (other.point - own.point, other.point.distance(own.point));
    // A tangent that changes sides is turned from the line between the corners by no more than this allows for.
    let may_touch = |corner: &Corner, side: u32| {
        (corner.normal.perp_dot(apart) * turn_of(side)).max(0.0) + 2.0 * girth.bend
            >= (corner.least_cosine - 1e-9) * distance
    };
    for other_side in (0..2).filter(|&side| may_touch(own, own_side) & may_touch(other, side)) {
        let from = Pulley { centre: own.point, radius: girth.bend * turn_of(own_side) };
        let to = Pulley { centre: other.point, radius: girth.bend * turn_of(other_side) };
        if let Some((heading, length)) = from.tangent_to(to).filter(|line| line.1 > 0.0)
            && let Some(departure) = Touch::new(atlas, girth, indices[0], own_side, heading)
            && let Some(arrival) = Touch::new(atlas, girth, indices[1], other_side, heading)
        {
            let line = Tangent {
                from: departure.node,
                departure: departure.angle,
                to: arrival,
                length: length as f32,
                tree: other.tree,
            };
            visit(line, [from, to].map(|pulley| pulley.touch(heading)));
        }
    }
}

/// Whether so many corners see each other that a table of their tangents would outgrow the map.
pub fn has_long_views(atlas: &Atlas) -> bool {
    const SAMPLES: usize = 16;
    const MOST_IN_SIGHT: usize = 1000;
    let (corners, mut look) = (&atlas.corners.list, Look::default());
    let in_sight = |corner: &Corner| {
        atlas.look(corner.point, corner.half, Twigs::All, &mut look, |_| true);
        look.corners.len()
    };
    let sampled = corners.iter().step_by(corners.len() / SAMPLES + 1).filter(|corner| corner.is_live());
    corners.len() > MOST_IN_SIGHT && sampled.map(in_sight).sum::<usize>() > SAMPLES * MOST_IN_SIGHT
}
