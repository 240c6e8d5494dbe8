//! Finds room for new agents.

use cmm_crowd::internal::are_level;
use cmm_crowd::{Crowd, Position};
use cmm_map::{CorridorMap, Location};
use glam::DVec2;
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use rustc_hash::FxHashMap;

use crate::shape::{Region, area_of, bounds_of};
use crate::squares::BoxGrid;

/// Whether a body of a radius may start at a place.
pub type Admits<'a> = &'a dyn Fn(&Location, f64) -> bool;

/// Discs, listed in each square that they reach into.
pub struct Discs {
    side: f64,
    squares: FxHashMap<[i64; 2], Vec<(Position, f64)>>,
}

impl Discs {
    /// The agents that reach into some boxes. `radius` is about that of the discs to come.
    pub fn of(crowd: &Crowd, boxes: impl IntoIterator<Item = [DVec2; 2]>, radius: f64) -> Self {
        let largest = crowd.glances().map(|agent| agent.radius()).fold(0.0, f64::max);
        let boxes = BoxGrid::new(boxes, largest + radius);
        let mut discs = Self { side: largest.max(4.0 * radius), squares: FxHashMap::default() };
        for agent in crowd.glances().filter(|agent| !boxes.near(agent.position()).is_empty()) {
            discs.insert(agent.place(), agent.radius());
        }
        discs
    }

    fn squares(&self, centre: Position, radius: f64) -> impl Iterator<Item = [i64; 2]> + use<> {
        let [low, high] = [*centre - radius, *centre + radius].map(|corner| (corner / self.side).floor().as_i64vec2());
        (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| [x, y]))
    }

    pub fn insert(&mut self, centre: Position, radius: f64) {
        self.squares(centre, radius).for_each(|square| self.squares.entry(square).or_default().push((centre, radius)));
    }

    pub fn is_free(&self, centre: Position, radius: f64) -> bool {
        self.squares(centre, radius)
            .filter_map(|square| self.squares.get(&square))
            .flatten()
            .all(|other| other.0.distance(*centre) >= other.1 + radius || !are_level(other.0, centre))
    }
}

/// Where people may start.
#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub map: &'a CorridorMap,
    pub region: &'a Region,
    pub admits: Admits<'a>,
}

impl Ground<'_> {
    fn fit(&self, point: DVec2, radius: f64) -> Option<Position> {
        let place = self.region.fit(self.map, point, radius).filter(|place| (self.admits)(place, radius))?;
        Some(self.map.position_of(&place))
    }

    /// A random place in a box that is clear of walls and discs, if so many tries find one.
    pub fn random_place(
        &self,
        [min, max]: [DVec2; 2],
        discs: &Discs,
        radius: f64,
        tries: u32,
        random: &mut Pcg64Mcg,
    ) -> Option<Position> {
        let (min, max) = (min.max(self.map.bounds()[0]), max.min(self.map.bounds()[1]));
        let mut points = (0..tries).map(|_| min + (max - min) * DVec2::new(random.random(), random.random()));
        points.find_map(|point| self.fit(point, radius).filter(|&place| discs.is_free(place, radius)))
    }
}

/// `count` places of the loosest hexagonal lattice that has so many, each shaken within its room.
pub fn lattice(ground: Ground, count: usize, radius: f64, random: &mut Pcg64Mcg) -> Option<Vec<Position>> {
    let (map, ring) = (ground.map, &ground.region.ring);
    let [min, max] = bounds_of(ring);
    let (min, max) = (min.max(map.bounds()[0]), max.min(map.bounds()[1]));
    let row_share = 0.75_f64.sqrt();
    let loosest = (area_of(ring).min((max - min).element_product().abs()) / (count.max(1) as f64 * row_share)).sqrt();
    let spacings = std::iter::successors(Some(loosest), |spacing| Some(spacing * 0.99))
        .take_while(|&spacing| spacing >= 2.0 * radius);
    let (spacing, mut places) = spacings.take(200).find_map(|spacing| {
        let step = DVec2::new(spacing, spacing * row_share);
        let counts = ((max - min) / step).ceil().as_uvec2();
        let cells = (0..counts.y).flat_map(|row| {
            (0..counts.x).map(move |column| DVec2::new(f64::from(column) + f64::from(row % 2) / 2.0, row.into()))
        });
        let places = Vec::from_iter(
            cells.map(|cell| min + radius + cell * step).filter_map(|point| ground.fit(point, radius * 0.999_999)),
        );
        (places.len() >= count).then_some((spacing, places))
    })?;
    while places.len() > count {
        places.swap_remove(random.random_range(0..places.len()));
    }
    for place in &mut places {
        let shaken = **place + (DVec2::new(random.random(), random.random()) - 0.5) * (spacing - 2.0 * radius) * 0.7;
        *place = [shaken, **place + 1e-6].into_iter().find_map(|point| ground.fit(point, radius)).unwrap_or(*place);
    }
    Some(places)
}
