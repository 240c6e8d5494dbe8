//! Mean density and speed by square, and Fruin's levels of service.

use cmm_crowd::Crowd;
use cmm_map::{CorridorMap, Location};
use glam::{DVec2, UVec2};
use rayon::prelude::*;

use crate::error::StudyError;

/// The kinds of ground for which Fruin (1971) gives levels of service.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Fruin {
    /// Level ground that people walk over.
    #[default]
    Walkway,
    /// Stairs.
    Stairs,
    /// Where people stand and wait.
    Queue,
}

impl Fruin {
    /// The densities, in persons a square metre, at which the levels B to F begin.
    pub fn thresholds(self) -> [f64; 5] {
        const SQUARE_FOOT: f64 = 0.3048 * 0.3048;
        let square_feet_each = match self {
            Self::Walkway => [35.0, 25.0, 15.0, 10.0, 5.0],
            Self::Stairs => [20.0, 15.0, 10.0, 7.0, 4.0],
            Self::Queue => [13.0, 10.0, 7.0, 3.0, 2.0],
        };
        square_feet_each.map(|area| 1.0 / (area * SQUARE_FOOT))
    }

    /// From `A`, free flow, to `F`, a crush.
    pub fn level(self, density: f64) -> char {
        char::from(b'A' + self.thresholds().iter().filter(|&&threshold| density > threshold).count() as u8)
    }
}

#[derive(Clone, Copy, Default)]
struct Sums {
    presences: u32,
    speeds: f64,
}

/// The mean density and speed on a grid, over the times at which it is shown a crowd.
#[derive(Clone)]
pub struct DensityMap {
    map: CorridorMap,
    side: f64,
    size: UVec2,
    /// By layer and square. A layer that nobody has been on is empty.
    layers: Vec<Patch>,
    frames: u32,
}

/// The squares under one layer.
#[derive(Clone)]
struct Patch {
    first: UVec2,
    size: UVec2,
    sums: Vec<Sums>,
}

/// One square of a [`DensityMap`].
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct DensitySquare {
    /// The least and the greatest.
    pub corners: [DVec2; 2],
    /// Its index among the map's, and 0 on a flat map.
    pub layer: usize,
    /// In persons for each square metre of its walkable ground.
    pub density: f64,
    /// In m/s.
    pub speed: f64,
}

impl DensityMap {
    /// `side` is in metres. By default it is 1, or more if the map would be over 400 squares wide. The limit is 2,000.
    pub fn new(map: &CorridorMap, side: Option<f64>) -> Result<Self, StudyError> {
        let [min, max] = map.bounds();
        let width = (max - min).max_element();
        let side = side.unwrap_or((width / 400.0).ceil().max(1.0));
        if !(width / 2000.0..f64::INFINITY).contains(&side) {
            return Err(StudyError::new(format!(
                "a square's side must be at least {:.3} m on this map",
                width / 2000.0
            )));
        }
        let size = ((max - min) / side).as_uvec2() + 1;
        let patch = |[low, high]: [DVec2; 2]| {
            let [first, last] = [low, high].map(|corner| ((corner - min) / side).as_uvec2().min(size - 1));
            Patch { first, size: last.max(first) - first + 1, sums: Vec::new() }
        };
        let mut bounds = vec![[DVec2::MAX, DVec2::MIN]; map.layers().len()];
        for polygon in map.floors().map(|_| map.outline().polygons).unwrap_or_default() {
            let ([low, high], own) = (crate::shape::bounds_of(&polygon.exterior), &mut bounds[polygon.layer]);
            *own = [own[0].min(low), own[1].max(high)];
        }
        bounds.extend(bounds.is_empty().then_some([min, max]));
        Ok(Self { map: map.clone(), side, size, layers: bounds.into_iter().map(patch).collect(), frames: 0 })
    }

    /// In metres.
    pub fn side(&self) -> f64 {
        self.side
    }

    /// Adds the crowd as it stands. Those in a lift or on a link do not count.
    pub fn add(&mut self, crowd: &Crowd) {
        let (min, squares_per_metre) = (self.map.bounds()[0], 1.0 / self.side);
        for agent in crowd.glances().filter(|agent| !agent.is_on_link()) {
            let Some(patch) = self.layers.get_mut(agent.layer()) else { continue };
            let square = ((agent.position() - min) * squares_per_metre).as_uvec2().min(self.size - 1);
            let square = square.saturating_sub(patch.first).min(patch.size - 1);
            if patch.sums.is_empty() {
                patch.sums = vec![Sums::default(); patch.size.element_product() as usize];
            }
            let sums = &mut patch.sums[(square.y * patch.size.x + square.x) as usize];
            sums.presences = sums.presences.saturating_add(1);
            sums.speeds += f64::from(agent.velocity().length());
        }
        self.frames += 1;
    }

    /// How crowded it has been: the sum of the squares of the mean counts.
    #[doc(hidden)]
    pub fn crowding(&self) -> f64 {
        let counts = self.layers.iter().flat_map(|patch| &patch.sums).map(|sums| f64::from(sums.presences));
        counts.map(|count| count * count).sum::<f64>() / u64::from(self.frames.max(1)).pow(2) as f64
    }

    /// Each square that anyone has been in.
    pub fn squares(&self) -> impl Iterator<Item = DensitySquare> + '_ {
        let of_layer = move |(layer, patch): (usize, &Patch)| {
            let used = patch.sums.par_iter().enumerate().filter(|entry| entry.1.presences > 0);
            let squares = used.map(|(index, sums)| {
                let square = patch.first + UVec2::new(index as u32 % patch.size.x, index as u32 / patch.size.x);
                let corner = self.map.bounds()[0] + square.as_dvec2() * self.side;
                let presences = f64::from(sums.presences);
                DensitySquare {
                    corners: [corner, corner + self.side],
                    layer,
                    density: presences / f64::from(self.frames) / self.walkable_area(corner, layer),
                    speed: sums.speeds / presences,
                }
            });
            squares.collect::<Vec<_>>()
        };
        self.layers.iter().enumerate().flat_map(of_layer)
    }

    /// Of a square. It is taken to be at least a quarter, as a sliver would show a density that no crowd has.
    fn walkable_area(&self, corner: DVec2, layer: usize) -> f64 {
        const SAMPLES: u32 = 8;
        let (middle, is_flat) = (corner + self.side / 2.0, self.map.floors().is_none());
        // On a flat map, all within a point's clearance is walkable, and needs no look.
        let mut known = Vec::from_iter(self.map.locate(middle).filter(|_| is_flat));
        if known.first().is_some_and(|place| place.clearance() > 0.71 * self.side) {
            return self.side * self.side;
        }
        let mut is_walkable = |point: DVec2| {
            if !is_flat {
                return self.map.locate_on_each_floor(point).any(|place| self.map.layer_of(&place) == layer);
            }
            let covers =
                |place: &Location| place.point().distance_squared(point) < place.clearance() * place.clearance();
            known.iter().any(covers) || self.map.locate(point).inspect(|&place| known.push(place)).is_some()
        };
        let offsets = (0..SAMPLES * SAMPLES).map(|index| UVec2::new(index % SAMPLES, index / SAMPLES).as_dvec2() + 0.5);
        let on_ground = offsets.filter(|offset| is_walkable(corner + offset * self.side / f64::from(SAMPLES))).count();
        (on_ground as f64 / f64::from(SAMPLES * SAMPLES)).max(0.25) * self.side * self.side
    }
}
