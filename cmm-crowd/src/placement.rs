//! Random places for new agents, apart from each other and from those already there.

use std::collections::HashMap;

use cmm_query::internal::PointSampler;
use glam::DVec2;

use crate::columns::Columns;
use crate::error::CrowdError;

/// Discs thrown at random jam when they cover this share of the floor.
const JAMMING_COVERAGE: f64 = 0.547;
/// After so many misses in a row, the map counts as full.
const MOST_MISSES: u32 = 20_000;

/// The discs placed so far, listed in each square that a new disc could hit them from.
struct Occupancy {
    radius: f64,
    side: f64,
    /// The newest entry of each square.
    newest: HashMap<[i64; 2], usize>,
    /// A centre, the least distance from it, and the entry before it in the square.
    entries: Vec<(DVec2, f64, Option<usize>)>,
}

impl Occupancy {
    fn square(&self, point: DVec2) -> [i64; 2] {
        (point / self.side).floor().as_i64vec2().to_array()
    }

    fn insert(&mut self, centre: DVec2, radius: f64) {
        let apart = radius + self.radius;
        let ([x0, y0], [x1, y1]) = (self.square(centre - apart), self.square(centre + apart));
        for square in (y0..=y1).flat_map(|y| (x0..=x1).map(move |x| [x, y])) {
            let previous = self.newest.insert(square, self.entries.len());
            self.entries.push((centre, apart, previous));
        }
    }

    fn is_free(&self, point: DVec2) -> bool {
        let mut listed =
            std::iter::successors(self.newest.get(&self.square(point)).copied(), |&entry| self.entries[entry].2);
        listed.all(|entry| self.entries[entry].0.distance(point) >= self.entries[entry].1)
    }
}

pub fn free_places(
    sampler: &PointSampler,
    present: &Columns,
    wanted: usize,
    radius: f64,
    random: &mut impl FnMut() -> f64,
) -> Result<Vec<DVec2>, CrowdError> {
    let room = (sampler.area() * JAMMING_COVERAGE / (std::f64::consts::PI * radius * radius)) as usize;
    if wanted > room.max(1) {
        return Err(CrowdError::NoRoom { wanted, radius, room });
    }
    let largest = present.bodies.iter().map(|body| f64::from(body.radius)).fold(0.0, f64::max);
    let mut occupancy =
        Occupancy { radius, side: (8.0 * radius).max(largest), newest: HashMap::new(), entries: Vec::new() };
    for (&position, body) in present.positions.iter().zip(&present.bodies) {
        occupancy.insert(position, f64::from(body.radius));
    }

    let mut places = Vec::with_capacity(wanted);
    while places.len() < wanted {
        let mut throws =
            (0..MOST_MISSES).filter_map(|_| sampler.try_anywhere(radius, random)).map(|location| location.point());
        let place = throws.find(|&place| occupancy.is_free(place)).ok_or(CrowdError::NoRoom {
            wanted,
            radius,
            room: places.len(),
        })?;
        occupancy.insert(place, radius);
        places.push(place);
    }
    Ok(places)
}
