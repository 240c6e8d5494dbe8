//! Lays a formation's slots out where it is to stand.

use cmm_map::{Location, Position};
use glam::{DVec2, Vec2};

use super::extent::Extent;
use super::layout::FormationSlot;
use super::member::Member;
use super::surroundings::Surround;

/// The directions in which a place is looked for beside another.
const DIRECTIONS: u32 = 12;
/// In radii: the least distance of such a place from any other.
const APART: f64 = 2.6;

/// A place for each slot. Those that a wall or a barrier is in the way of are moved to the nearest free ground.
pub fn places(
    around: &Surround,
    first: &Member,
    (centre, facing): (Position, Vec2),
    slots: &[FormationSlot],
    extent: Extent,
) -> Vec<Position> {
    let (map, barriers, radius) = (around.map, around.barriers_of(first), f64::from(extent.radius));
    let Some(middle) = map.locate(centre) else { return vec![centre; slots.len()] };
    let reach = |from: &Location, to: DVec2| {
        let is_free = barriers.admit((from.point(), from.half()), to, 0.9 * radius)
            && !around.is_held_at(first, map.position_at(from.half(), to));
        is_free.then(|| map.locate_near(from.half(), to)).flatten().filter(|place| place.clearance() >= 0.99 * radius)
    };
    let mut order = Vec::from_iter(0..slots.len());
    order.sort_by(|&a, &b| slots[a].offset.length().total_cmp(&slots[b].offset.length()));
    let (mut places, mut taken, mut misfits) = (vec![centre; slots.len()], Vec::<Location>::new(), Vec::new());
    for slot in order {
        let wanted = *centre + facing.rotate(slots[slot].offset).as_dvec2();
        // A pillar may hide it from the middle, and not from its neighbours.
        let neighbours = taken.iter().filter(|other| other.point().distance(wanted) < 1.5 * f64::from(extent.spacing));
        let place = [&middle].into_iter().chain(neighbours).find_map(|from| reach(from, wanted));
        match place {
            Some(place) => {
                places[slot] = map.position_of(&place);
                taken.push(place);
            }
            None => misfits.push(slot),
        }
    }

    let (apart, mut misfits) = (APART * radius, misfits.into_iter().peekable());
    for seed in 0.. {
        let Some(&from) = [&middle].into_iter().chain(&taken).nth(seed).filter(|_| misfits.peek().is_some()) else {
            break;
        };
        // In a narrow place, only the way along the wall is free.
        let along = from.wall_normal().perp();
        for (turn, distance) in
            [1.01, 2.0].into_iter().flat_map(|distance| (0..DIRECTIONS).map(move |turn| (turn, distance)))
        {
            let (sine, cosine) = libm::sincos(std::f64::consts::TAU * f64::from(turn) / f64::from(DIRECTIONS));
            let point = from.point() + DVec2::new(cosine, sine).rotate(along) * distance * apart;
            if taken.iter().all(|other| other.point().distance(point) >= apart)
                && let Some(place) = reach(&from, point)
                && let Some(slot) = misfits.next()
            {
                places[slot] = map.position_of(&place);
                taken.push(place);
            }
        }
    }
    places
}
