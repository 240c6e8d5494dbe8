//! From where a goal can be reached, as far as the walls and the links tell.

use cmm_map::{CorridorMap, Location};
use cmm_query::internal::{check_way, nearest_fit, region_of};

use crate::shape::Shape;

/// Places from which some goal can be reached, one for each piece of ground.
#[derive(Clone)]
pub struct Reach(Vec<Location>);

impl Reach {
    /// `radii` are the least and the greatest of those who are going.
    pub fn to<'a>(map: &CorridorMap, goals: impl IntoIterator<Item = &'a Shape>, [least, most]: [f64; 2]) -> Self {
        let mut places = Vec::from_iter(goals.into_iter().flat_map(|goal| goal.samples(map, least)));
        places.sort_by_cached_key(|place| region_of(map, place.half(), most));
        places.dedup_by_key(|place| region_of(map, place.half(), most));
        let (mut reach, mut links) = (Self(places), Vec::new());
        for link in map.links() {
            if let [Some(from), Some(to)] = link.positions().map(|end| nearest_fit(map, end, least, 4.0 * most, None)) {
                links.extend([[from, to], [to, from]].into_iter().take(if link.is_one_way { 1 } else { 2 }));
            }
        }
        loop {
            let known = reach.0.len();
            for [from, to] in &links {
                if reach.admits(map, to, least) && !reach.admits(map, from, least) {
                    reach.0.push(*from);
                }
            }
            if reach.0.len() == known {
                return reach;
            }
        }
    }

    pub fn admits(&self, map: &CorridorMap, from: &Location, radius: f64) -> bool {
        self.0.iter().any(|goal| check_way(map, from, goal, radius).is_ok())
    }

    /// One place of each piece of ground.
    pub fn places(&self) -> &[Location] {
        &self.0
    }
}
