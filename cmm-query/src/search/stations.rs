//! Points other than corners at which a path may turn: where its cost changes, and at links.

use cmm_map::Location;
use glam::DVec2;

use super::tangents::{Touch, from_point};
use crate::atlas::{Atlas, Girth, Look, Twigs};
use crate::rules::Rules;
use crate::space::nearest_fit;

/// A line from a node to a station. It may be blocked.
#[derive(Clone, Copy)]
pub struct Exit {
    pub from: Touch,
    pub station: u32,
    pub length: f64,
}

/// An off-map link in one direction, between two stations.
#[derive(Clone, Copy)]
pub struct Hop {
    pub from: u32,
    pub to: u32,
    pub link: u32,
}

/// What the stations depend on.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Purpose {
    girth: Girth,
    has_costs: bool,
    influence: u64,
    backwards: bool,
}

impl Purpose {
    pub fn new(girth: Girth, rules: &Rules, backwards: bool) -> Self {
        Self {
            girth,
            has_costs: !rules.costs.is_empty(),
            influence: rules.influence.as_ref().map_or(0, |entry| entry.0.identity()),
            backwards,
        }
    }
}

#[derive(Default)]
pub struct Stations {
    pub purpose: Option<Purpose>,
    pub places: Vec<Location>,
    /// Sorted by node.
    pub exits: Vec<Exit>,
    /// Sorted by the station that they leave.
    pub hops: Vec<Hop>,
}

impl Stations {
    pub fn new(atlas: &Atlas, rules: &Rules, purpose: Purpose, look: &mut Look) -> Self {
        let (map, girth) = (&atlas.map, purpose.girth);
        let mut stations = Self { purpose: Some(purpose), ..Self::default() };
        for (link, index) in map.links().iter().zip(0..) {
            // A ladder stands against its wall, so its ends are moved out to where the disc fits.
            let [Some(from), Some(to)] =
                link.positions().map(|end| nearest_fit(map, end, girth.needed, 2.0 * girth.needed, None))
            else {
                continue;
            };
            let first = stations.places.len() as u32;
            stations.places.extend([from, to]);
            let allowed = [!link.is_one_way || !purpose.backwards, !link.is_one_way || purpose.backwards];
            stations.hops.extend((0..2).filter(|&way| allowed[way as usize]).map(|way| Hop {
                from: first + way,
                to: first + 1 - way,
                link: index,
            }));
        }

        let hair = 1000.0 * map.tolerance();
        let mut points = Vec::new();
        for [a, b] in map.doors().iter().map(|door| door.ends) {
            points.extend(
                [-1.0, 1.0]
                    .map(|side| a.midpoint(b) + (b - a).perp().normalize_or_zero() * (side * (girth.bend + hair))),
            );
        }
        for ring in map.areas().iter().filter(|_| purpose.has_costs).flat_map(|area| &area.rings) {
            beside_ring(ring, hair, &mut points);
        }
        points.extend(rules.influence.iter().flat_map(|entry| entry.0.waypoints()));
        let places = points.into_iter().flat_map(|point| map.locate_on_each_floor(point));
        stations.places.extend(places.filter(|place| place.clearance() >= girth.needed));

        for (place, station) in stations.places.iter().zip(0..) {
            atlas.portals.look(map, &atlas.corners, place.point(), place.half(), Twigs::All, look);
            from_point(atlas, girth, place.point(), look, |touch, length| {
                stations.exits.push(Exit { from: touch.reversed(), station, length })
            });
        }
        stations.exits.sort_by_key(|exit| exit.from.node);
        stations
    }
}

/// Points just inside and just outside a ring, at its corners and spread along its edges.
fn beside_ring(ring: &[DVec2], hair: f64, points: &mut Vec<DVec2>) {
    const SAMPLES: f64 = 24.0;
    let mut ring = ring.to_vec();
    ring.dedup();
    if ring.first() == ring.last() {
        ring.pop();
    }
    let edge = |index: usize| ring[(index + 1) % ring.len()] - ring[index % ring.len()];
    let spacing = (0..ring.len()).map(|index| edge(index).length()).sum::<f64>() / SAMPLES;
    for (index, &corner) in ring.iter().enumerate() {
        let [before, after] = [index + ring.len() - 1, index].map(|index| edge(index).perp().normalize_or_zero());
        let pieces = (edge(index).length() / spacing).ceil();
        for piece in 0..pieces as u32 {
            let aside = if piece == 0 { (before + after).normalize_or(after) } else { after };
            points.extend(
                [-hair, hair].map(|offset| corner + edge(index) * (f64::from(piece) / pieces) + aside * offset),
            );
        }
    }
}
