//! The points at which influence is kept.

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
    pub points: Vec<Option<(DVec2, f32)>>,
}

impl Grid {
    pub fn new(basis: &Basis, spacing: f64) -> Result<Self, QueryError> {
        const MOST_POINTS: f64 = 16e6;
        check_distance("spacing", spacing)?;
        if basis.map.floors().is_some() {
            return Err(QueryError::HasFloors("an influence map"));
        }
        let [min, max] = basis.map.bounds();
        let size = ((max - min) / spacing).ceil();
        if size.element_product() > MOST_POINTS {
            return Err(QueryError::TooFine(spacing));
        }
        let mut grid = Self { basis: basis.clone(), spacing, min, size: size.as_ivec2(), points: Vec::new() };
        let point = |index| {
            let centre = min + (grid.cell_of(index).as_dvec2() + 0.5) * spacing;
            let place = nearest_fit(
                &basis.map,
                centre,
                (spacing / 20.0).max(10.0 * basis.map.tolerance()),
                spacing * 0.6,
                None,
            )?;
            Some((place.point(), place.clearance() as f32))
        };
        grid.points = (0..size.element_product() as usize).into_par_iter().map(point).collect();
        Ok(grid)
    }

    pub fn count(&self) -> usize {
        self.points.len()
    }

    pub fn cell_of(&self, index: usize) -> IVec2 {
        IVec2::new(index as i32 % self.size.x, index as i32 / self.size.x)
    }

    fn index_of(&self, cell: IVec2) -> Option<usize> {
        (cell.cmpge(IVec2::ZERO).all() && cell.cmplt(self.size).all()).then(|| (cell.y * self.size.x + cell.x) as usize)
    }

    /// The square whose centre is the next below and to the left, and the offset from that centre.
    fn split(&self, point: DVec2) -> (IVec2, DVec2) {
        let at = ((point - self.min) / self.spacing - 0.5).max(DVec2::splat(-2.0)).min(self.size.as_dvec2());
        (at.floor().as_ivec2(), at - at.floor())
    }

    pub fn point(&self, index: usize) -> Option<DVec2> {
        self.points[index].map(|entry| entry.0)
    }

    pub fn neighbours(&self, index: usize, stride: i32) -> impl Iterator<Item = usize> {
        let offsets = (0..9).filter(|&k| k != 4).map(move |k| IVec2::new(k % 3 - 1, k / 3 - 1) * stride);
        offsets.filter_map(move |offset| self.index_of(self.cell_of(index) + offset))
    }

    /// The four squares round a point, with their bilinear weights, none of which is quite 0.
    pub fn around(&self, point: DVec2) -> impl Iterator<Item = (usize, f64)> + Clone {
        let (cell, offset) = self.split(point);
        [IVec2::ZERO, IVec2::X, IVec2::Y, IVec2::ONE].into_iter().filter_map(move |corner| {
            Some((self.index_of(cell + corner)?, (1.0 - (corner.as_dvec2() - offset).abs()).element_product() + 1e-9))
        })
    }

    /// The grid points within a distance at which a disc fits.
    pub fn within(&self, centre: DVec2, distance: f64, radius: f64) -> impl Iterator<Item = (usize, DVec2)> {
        let (low, high) = (self.split(centre - distance).0, self.split(centre + distance).0 + 1);
        let indices =
            (low.y..=high.y).flat_map(move |y| (low.x..=high.x).filter_map(move |x| self.index_of(IVec2::new(x, y))));
        let suits =
            move |&(at, clearance): &(DVec2, f32)| f64::from(clearance) >= radius && at.distance(centre) <= distance;
        indices.filter_map(move |index| Some((index, self.points[index].filter(suits)?.0)))
    }

    pub fn sees(&self, index: usize, point: DVec2) -> bool {
        self.points[index].is_some_and(|(at, clearance)| {
            // Stopping a hair short lets a point on a wall be seen.
            let solid = Girth::new(&self.basis.map, 0.0).solid;
            at.distance(point) <= f64::from(clearance)
                || self.basis.walls.is_clear(at, point.move_towards(at, 100.0 * solid), solid)
        })
    }
}
