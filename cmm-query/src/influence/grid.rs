//! The points at which influence is kept.

use std::ops::Range;

use cmm_map::Location;
use glam::{DVec2, IVec2};
use rayon::prelude::*;

use crate::atlas::{Basis, Girth};
use crate::error::QueryError;
use crate::fit::nearest_fit;
use crate::query::check_distance;

pub struct Grid {
    pub basis: Basis,
    pub spacing: f64,
    min: DVec2,
    size: IVec2,
    /// Each square's centre or, if that is in a wall, a walkable point of it; and the clearance there.
    /// With floors, a square has one for each layer.
    pub points: Vec<Option<(DVec2, f32)>>,
    /// With floors: the square and the layer of each point, and where the points of each square start.
    footings: Vec<[u32; 2]>,
    starts: Vec<u32>,
}

/// A point, and its layer.
pub type Spot = (DVec2, u32);

fn cell_in(size: IVec2, square: usize) -> IVec2 {
    IVec2::new(square as i32 % size.x, square as i32 / size.x)
}

impl Grid {
    pub fn new(basis: &Basis, spacing: f64) -> Result<Self, QueryError> {
        const MOST_POINTS: f64 = 16e6;
        check_distance("spacing", spacing)?;
        let [min, max] = basis.map.bounds();
        let size = ((max - min) / spacing).ceil();
        if size.element_product() > MOST_POINTS {
            return Err(QueryError::TooFine(spacing));
        }
        let (points, footings, starts) = Default::default();
        let mut grid = Self { basis: basis.clone(), spacing, min, size: size.as_ivec2(), points, footings, starts };
        let (map, squares) = (&basis.map, (0..size.element_product() as usize).into_par_iter());
        let centre = |square: usize| min + (cell_in(size.as_ivec2(), square).as_dvec2() + 0.5) * spacing;
        let least = (spacing / 20.0).max(10.0 * map.tolerance());
        let entry = |place: &Location| (place.point(), place.clearance() as f32);
        if map.floors().is_none() {
            grid.points = squares
                .map(|square| nearest_fit(map, centre(square), least, spacing * 0.6, None).as_ref().map(entry))
                .collect();
            return Ok(grid);
        }
        let places_in = |square: usize| {
            let tries = [[0.0, 0.0], [0.3, 0.3], [-0.3, 0.3], [-0.3, -0.3], [0.3, -0.3]]
                .map(|offset| centre(square) + DVec2::from(offset) * spacing);
            let places = tries
                .into_iter()
                .flat_map(|point| map.locate_on_each_floor(point))
                .filter(|place| place.clearance() >= least);
            let mut places = Vec::from_iter(
                places.map(|place| (Some(entry(&place)), [square, map.layer_of(&place)].map(|number| number as u32))),
            );
            places.sort_by_key(|place| place.1);
            places.dedup_by_key(|place| place.1);
            places
        };
        (grid.points, grid.footings) = squares.flat_map_iter(places_in).unzip();
        grid.starts = (0..=size.element_product() as u32)
            .map(|square| grid.footings.partition_point(|own| own[0] < square) as u32)
            .collect();
        Ok(grid)
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    pub fn cell_of(&self, index: usize) -> IVec2 {
        cell_in(self.size, self.footings.get(index).map_or(index, |own| own[0] as usize))
    }

    #[inline]
    fn indices_in(&self, cell: IVec2) -> Range<usize> {
        if cell.cmplt(IVec2::ZERO).any() || cell.cmpge(self.size).any() {
            return 0..0;
        }
        let square = (cell.y * self.size.x + cell.x) as usize;
        if self.starts.is_empty() {
            square..square + 1
        } else {
            self.starts[square] as usize..self.starts[square + 1] as usize
        }
    }

    /// The square whose centre is the next below and to the left, and the offset from that centre.
    fn split(&self, point: DVec2) -> (IVec2, DVec2) {
        let at = ((point - self.min) / self.spacing - 0.5).max(DVec2::splat(-2.0)).min(self.size.as_dvec2());
        (at.floor().as_ivec2(), at - at.floor())
    }

    pub fn spot(&self, index: usize) -> Option<Spot> {
        self.points[index].map(|entry| (entry.0, self.footings.get(index).map_or(0, |own| own[1])))
    }

    pub fn neighbours(&self, index: usize, stride: i32) -> impl Iterator<Item = usize> {
        let offsets = (0..9).filter(|&k| k != 4).map(move |k| IVec2::new(k % 3 - 1, k / 3 - 1) * stride);
        offsets.flat_map(move |offset| self.indices_in(self.cell_of(index) + offset))
    }

    /// The four squares round a point, with their bilinear weights, none of which is quite 0.
    pub fn around(&self, point: DVec2) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (cell, offset) = self.split(point);
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().flat_map(move |corner| {
            let weight = (1.0 - (corner.as_dvec2() - offset).abs()).element_product() + 1e-9;
            self.indices_in(cell + corner).map(move |index| (index, weight))
        })
    }

    /// The grid points within a distance at which a disc fits.
    pub fn within(&self, centre: DVec2, distance: f64, radius: f64) -> impl Iterator<Item = (usize, Spot)> {
        let (low, high) = (self.split(centre - distance).0, self.split(centre + distance).0 + 1);
        let indices =
            (low.y..=high.y).flat_map(move |y| (low.x..=high.x).flat_map(move |x| self.indices_in(IVec2::new(x, y))));
        let suits =
            move |&(at, clearance): &(DVec2, f32)| f64::from(clearance) >= radius && at.distance(centre) <= distance;
        indices.filter_map(move |index| Some((index, self.points[index].filter(suits).and(self.spot(index))?)))
    }

    pub fn sees(&self, index: usize, (point, layer): Spot) -> bool {
        let Some(((at, clearance), (_, own))) = self.points[index].zip(self.spot(index)) else { return false };
        // Stopping a hair short lets a point on a wall be seen.
        let (Basis { map, walls, .. }, solid) = (&self.basis, Girth::new(&self.basis.map, 0.0).solid);
        let (is_near, end) = (at.distance(point) <= f64::from(clearance), || point.move_towards(at, 100.0 * solid));
        match map.floors() {
            None => is_near || walls.is_clear(at, end(), solid),
            Some(floors) => {
                floors.layer_after(own, at, point) == layer
                    && (is_near || walls.first_hit_on(floors, own, at, end(), solid).is_none())
            }
        }
    }
}
