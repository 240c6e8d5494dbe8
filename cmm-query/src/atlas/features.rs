//! Finds the areas and doors along a line.

use std::collections::HashMap;
use std::ops::ControlFlow;

use cmm_map::CorridorMap;
use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// Shapes, by their boxes.
pub struct BoxTree(RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>);

impl BoxTree {
    /// Each shape is given by its points.
    pub fn new<P: IntoIterator<Item = DVec2>>(shapes: impl Iterator<Item = P>) -> Self {
        let boxed = |(index, points): (usize, P)| {
            let [min, max] =
                points.into_iter().map(|at| [at; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)])?;
            Some(GeomWithData::new(Rectangle::from_corners(min.to_array(), max.to_array()), index))
        };
        Self(RTree::bulk_load(shapes.enumerate().filter_map(boxed).collect()))
    }

    /// Visits each shape whose box meets that of a line.
    pub fn near(&self, [a, b]: [DVec2; 2], mut visit: impl FnMut(usize)) {
        let _ = self.0.locate_in_envelope_intersecting_int(AABB::from_corners(a.to_array(), b.to_array()), |entry| {
            visit(entry.data);
            ControlFlow::<()>::Continue(())
        });
    }
}

pub struct Features {
    pub areas: BoxTree,
    pub doors: BoxTree,
    /// The index of each area's tag, and then of each link's.
    pub tags: Vec<u32>,
    /// The index of each door's name.
    pub door_names: Vec<u32>,
    pub has_closed_door: bool,
}

fn first_uses<'a>(names: impl Iterator<Item = &'a str>) -> Vec<u32> {
    let mut first = HashMap::new();
    names.zip(0..).map(|(name, index)| *first.entry(name).or_insert(index)).collect()
}

impl Features {
    pub fn new(map: &CorridorMap) -> Self {
        Self {
            areas: BoxTree::new(map.areas().iter().map(|area| area.rings.iter().flatten().copied())),
            doors: BoxTree::new(map.doors().iter().map(|door| door.ends)),
            tags: first_uses(map.annotations().tags()),
            door_names: first_uses(map.doors().iter().map(|door| door.name.as_str())),
            has_closed_door: map.doors().iter().any(|door| !door.is_open),
        }
    }
}

/// The share of `line` at which it crosses `edge`. A point exactly on either counts as on its
/// left, so that a polyline cannot slip through at one of its joints.
pub fn crosses([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<f64> {
    let (before, after) = ((d - c).perp_dot(a - c), (d - c).perp_dot(b - c));
    let straddles = ((b - a).perp_dot(c - a) >= 0.0) != ((b - a).perp_dot(d - a) >= 0.0);
    (straddles && (before >= 0.0) != (after >= 0.0)).then(|| before / (before - after))
}
