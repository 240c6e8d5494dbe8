//! Where an agent goes when an edit has left it no room: to its own side of the walls that were there.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location};
use cmm_query::internal::{nearest_admitted, nearest_fit};
use glam::DVec2;

use crate::routing::barriers::Barriers;

/// In metres. Further off, a place round a corner may well be nearer than one in sight.
const SIGHT: f64 = 30.0;

/// `old` are its barriers on the map before the edit, and `from` is where it was on that.
pub fn new_place(map: &CorridorMap, old: Barriers, from: (DVec2, HalfId), radius: f64) -> Option<Location> {
    let in_sight_of = |eye: (DVec2, HalfId), limit: f64| {
        nearest_admitted(map, eye.0.into(), radius, limit, |_, to| to == eye.0 || old.admit(eye, to, 0.7 * radius))
    };
    in_sight_of(from, SIGHT)
        .or_else(|| nearest_along_axis(old, from, radius, |eye| in_sight_of(eye, 2.0 * radius)))
        .or_else(|| nearest_fit(map, from.0, radius, f64::INFINITY, None))
}

/// The place itself, or about the nearest in sight of it, at which a disc touches none of some others.
pub fn free_place_beside(barriers: Barriers, place: Location, radius: f64, discs: &[(DVec2, f64)]) -> Option<Location> {
    /// In radii.
    const FURTHEST: i32 = 32;
    let (map, from, outward) = (barriers.planner.map(), (place.point(), place.half()), place.wall_normal());
    let ring = |size: i32| (-size..=size).map(move |along| DVec2::new((size - along.abs()).into(), along.into()));
    let mut points = (0..FURTHEST).flat_map(ring).map(|offset| from.0 + outward.rotate(offset) * radius);
    let is_free = |point: &DVec2| {
        discs.iter().all(|&(centre, size)| centre.distance(*point) >= size + radius)
            && barriers.admit(from, *point, 0.99 * radius)
    };
    map.locate_near(from.1, points.find(is_free)?)
}

/// The first answer of `place_near`, for the nodes of the old axis in the order of the walk to them.
fn nearest_along_axis(
    old: Barriers,
    (point, half): (DVec2, HalfId),
    radius: f64,
    place_near: impl Fn((DVec2, HalfId)) -> Option<Location>,
) -> Option<Location> {
    let (axis, needed) = (old.planner.map().axis(), old.planner.map().clearance_needed(radius));
    let (mut open, mut seen) = (BinaryHeap::new(), BTreeSet::new());
    let step = |from: DVec2, walked: f64, half: HalfId| {
        let to = axis.cell(half).to;
        let is_open = to.clearance >= needed && !old.near((from, half)).is_shut([from, to.point]);
        is_open.then(|| Reverse(((walked + from.distance(to.point)).to_bits(), half.0)))
    };
    open.extend([half, half.twin()].into_iter().filter_map(|half| step(point, 0.0, half)));
    while let Some(Reverse((walked, half))) = open.pop() {
        let (half, node) = (HalfId(half), axis.cell(HalfId(half)).to.point);
        if seen.insert(axis.half(half.twin()).origin) {
            if let Some(place) = place_near((node, half)) {
                return Some(place);
            }
            open.extend(axis.ways_on(half).filter_map(|way| step(node, f64::from_bits(walked), way)));
        }
    }
    None
}
