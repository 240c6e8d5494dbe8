//! Random places for new agents, apart from each other and from those already there.

use std::collections::HashMap;

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::{PointSampler, check_way};
use glam::DVec2;

use crate::api::error::CrowdError;
use crate::store::columns::Columns;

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

/// Where agents of one radius are to be placed.
pub struct Floor<'a> {
    pub map: &'a CorridorMap,
    pub sampler: &'a PointSampler,
    pub present: &'a Columns,
    pub radius: f64,
}

impl Floor<'_> {
    /// Where a point would be if the layers lay side by side.
    fn unstacked(&self, half: HalfId, point: DVec2) -> DVec2 {
        let [min, max] = self.map.bounds();
        point + DVec2::X * (max.x - min.x + 4000.0) * f64::from(self.map.layer_at(half, point))
    }

    pub fn free_places(
        &self,
        wanted: usize,
        cluster_size: usize,
        random: &mut impl FnMut() -> f64,
    ) -> Result<Vec<Position>, CrowdError> {
        /// After so many clusters in a row that had no room to grow, the map counts as full.
        const MOST_FAILURES: u32 = 200;
        let Self { sampler, present, radius, .. } = *self;
        let room = (sampler.area() * JAMMING_COVERAGE / (std::f64::consts::PI * radius * radius)) as usize;
        if wanted > room.max(1) {
            return Err(CrowdError::NoRoom { wanted, radius, room });
        }
        let largest = present.bodies.iter().map(|body| f64::from(body.radius)).fold(0.0, f64::max);
        let mut occupancy =
            Occupancy { radius, side: (8.0 * radius).max(largest), newest: HashMap::new(), entries: Vec::new() };
        for (index, body) in present.bodies.iter().enumerate() {
            occupancy
                .insert(self.unstacked(present.walls[index].half, present.positions[index]), f64::from(body.radius));
        }

        let (mut places, mut cluster, mut failures) = (Vec::with_capacity(wanted), Vec::new(), 0);
        while places.len() < wanted {
            let mut throws = (0..MOST_MISSES).filter_map(|_| sampler.try_anywhere(radius, random));
            let mut next = throws.find(|place| occupancy.is_free(self.unstacked(place.half(), place.point())));
            if next.is_none() || failures > MOST_FAILURES {
                return Err(CrowdError::NoRoom { wanted, radius, room: places.len() });
            }
            let size = cluster_size.min(wanted - places.len());
            cluster.clear();
            while let Some(place) = next {
                occupancy.insert(self.unstacked(place.half(), place.point()), radius);
                cluster.push(place);
                next = (cluster.len() < size).then(|| self.place_beside(&cluster, &occupancy, random)).flatten();
            }
            failures = if cluster.len() == size { 0 } else { failures + 1 };
            places.extend(cluster.iter().map(|place| self.map.position_of(place)).filter(|_| failures == 0));
        }
        Ok(places)
    }

    /// A free place in sight of a member of a cluster. The earlier members are tried more, which keeps it round.
    fn place_beside(
        &self,
        cluster: &[Location],
        occupancy: &Occupancy,
        random: &mut impl FnMut() -> f64,
    ) -> Option<Location> {
        const TRIES: usize = 300;
        (0..TRIES).find_map(|attempt| {
            let share = random() * (0.3 + attempt as f64 / 30.0).min(1.0);
            let near = &cluster[(share * cluster.len() as f64) as usize % cluster.len()];
            let offset =
                (DVec2::new(random(), random()) - 0.5).normalize_or(DVec2::X) * self.radius * (2.4 + 1.6 * random());
            self.map.locate_near(near.half(), near.point() + offset).filter(|place| {
                place.clearance() >= self.radius
                    && offset.length() < place.clearance() + near.clearance()
                    && occupancy.is_free(self.unstacked(place.half(), place.point()))
                    && check_way(self.map, near, place, self.radius).is_ok()
            })
        })
    }
}
