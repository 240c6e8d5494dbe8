//! The lines that a disc of one radius can take from corner to corner.
//!
//! A *node* is an arc, travelled with its corner on the left (even) or on the right (odd). An
//! *angle* on it is measured from the corner's normal, and grows in the direction of travel.

use std::sync::OnceLock;

use glam::DVec2;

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
    if node & 1 == 0 { 1.0 } else { -1.0 }
}

impl Touch {
    /// Where a line with this heading touches a corner on one side, if the corner's walls let it.
    #[inline]
    fn new(atlas: &Atlas, girth: Girth, index: u32, side: u32, heading: DVec2) -> Option<Self> {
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

    pub fn point(self, corner: &Corner, girth: Girth) -> DVec2 {
        let (sin, cos) = libm::sincos(f64::from(self.angle) * turn_of(self.node));
        corner.point + corner.normal.rotate(DVec2::new(cos, sin)) * girth.bend
    }
}

/// Visits each tangent from a point to the corners of a look, with its length. They may be blocked.
#[inline]
pub fn from_point(atlas: &Atlas, girth: Girth, point: DVec2, look: &Look, mut visit: impl FnMut(Touch, f64)) {
    for &index in &look.corners {
        let corner = &atlas.corners.list[index as usize];
        let apart = corner.point - point;
        let square = apart.length_squared().max(girth.bend * girth.bend);
        let length = (square - girth.bend * girth.bend).sqrt();
        // The two headings, times `square`. Most corners are touched by neither.
        let (ahead, aside) = (apart * length, apart.perp() * girth.bend);
        for (side, heading) in [(0, ahead - aside), (1, ahead + aside)] {
            if corner.normal.perp_dot(heading) * turn_of(side) >= corner.least_cosine * square
                && let Some(touch) = Touch::new(atlas, girth, index, side, heading * (1.0 / square))
            {
                visit(touch, length);
            }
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

/// The tangents for one radius. Each corner's are found when they are first needed.
pub struct Tangents {
    pub girth: Girth,
    by_corner: Box<[OnceLock<Box<[Tangent]>>]>,
    pub landmarks: Option<Landmarks>,
}

impl Tangents {
    pub fn new(atlas: &Atlas, girth: Girth) -> Self {
        Self { girth, by_corner: atlas.corners.list.iter().map(|_| OnceLock::new()).collect(), landmarks: None }
    }

    /// Sorted by the node that they leave, and then by angle.
    #[inline]
    pub fn of(&self, atlas: &Atlas, corner: u32, look: &mut Look) -> &[Tangent] {
        self.by_corner[corner as usize].get_or_init(|| find(atlas, self.girth, corner, look))
    }

    pub fn bytes(&self) -> usize {
        let lists = self.by_corner.iter().filter_map(OnceLock::get).map(|list| size_of_val(&**list));
        size_of_val(&*self.by_corner) + lists.sum::<usize>() + self.landmarks.as_ref().map_or(0, Landmarks::bytes)
    }
}

#[cold]
fn find(atlas: &Atlas, girth: Girth, index: u32, look: &mut Look) -> Box<[Tangent]> {
    let own = &atlas.corners.list[index as usize];
    // The line between two corners lies in the band that the disc sweeps, so they see each other.
    atlas.portals.look(&atlas.map, &atlas.corners, own.point, own.half, Twigs::All, look);
    let mut found = Vec::new();
    for &other_index in &look.corners {
        let other = &atlas.corners.list[other_index as usize];
        for [own_side, other_side] in [[0, 0], [0, 1], [1, 0], [1, 1]] {
            let tangent = || {
                let from = Pulley { centre: own.point, radius: girth.bend * turn_of(own_side) };
                let to = Pulley { centre: other.point, radius: girth.bend * turn_of(other_side) };
                let (heading, length) = from.tangent_to(to).filter(|line| line.1 > 0.0)?;
                let departure = Touch::new(atlas, girth, index, own_side, heading)?;
                let arrival = Touch::new(atlas, girth, other_index, other_side, heading)?;
                let start = from.touch(heading);
                let is_clear = atlas.walls.is_clear(start, to.touch(heading), girth.solid)
                    && atlas.map.locate_near(own.half, start).is_some_and(|here| here.clearance() >= girth.solid);
                is_clear.then_some(Tangent {
                    from: departure.node,
                    departure: departure.angle,
                    to: arrival,
                    length: length as f32,
                    tree: other.tree,
                })
            };
            found.extend(tangent());
        }
    }
    found.sort_by(|a, b| a.from.cmp(&b.from).then(a.departure.total_cmp(&b.departure)));
    found.into()
}
