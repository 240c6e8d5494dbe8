//! Grids of how alluring or repelling each place is.

mod grid;
mod layer;
mod saved;
mod spread;

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use cmm_map::Position;
use glam::DVec2;

use crate::error::QueryError;
use crate::planner::Planner;
use crate::query::{Query, check_distance};
use grid::Grid;
pub use layer::{InfluenceLayer, Refresh};
pub use saved::SavedInfluence;
pub use spread::{Falloff, Source};

/// A value for each place: above 0 allures, and below 0 repels. It never changes, and a clone is
/// another handle to the same values.
#[derive(Clone)]
pub struct InfluenceMap {
    grid: Arc<Grid>,
    values: Arc<[f32]>,
    range: [f64; 2],
    identity: u64,
}

impl fmt::Debug for InfluenceMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InfluenceMap")
            .field("spacing", &self.spacing())
            .field("range", &self.range)
            .finish_non_exhaustive()
    }
}

impl InfluenceMap {
    /// The sum of the sources' influence, on a grid with this spacing. Influence spreads round
    /// walls and not through them; a gap narrower than the spacing may stop it.
    pub fn new(planner: &Planner, spacing: f64, sources: &[Source]) -> Result<Self, QueryError> {
        Self::of_sources(&Arc::new(Grid::new(&planner.index.atlas.basis, spacing)?), sources)
    }

    fn of_sources(grid: &Arc<Grid>, sources: &[Source]) -> Result<Self, QueryError> {
        sources.iter().try_for_each(Source::check)?;
        Ok(Self::of_values(grid, spread::sum(grid, sources)))
    }

    fn of_values(grid: &Arc<Grid>, values: Vec<f32>) -> Self {
        static COUNT: AtomicU64 = AtomicU64::new(1);
        let range = values
            .iter()
            .fold([0.0; 2], |[least, most]: [f64; 2], &value| [least.min(value.into()), most.max(value.into())]);
        Self { grid: grid.clone(), values: values.into(), range, identity: COUNT.fetch_add(1, Ordering::Relaxed) }
    }

    /// The sum of maps, each times its weight.
    pub fn weighted_sum(maps: &[(&Self, f64)]) -> Result<Self, QueryError> {
        if let Some(&(_, weight)) = maps.iter().find(|entry| !entry.1.is_finite()) {
            return Err(QueryError::BadCost(weight));
        }
        Self::combine(maps.iter().map(|entry| entry.0), |index| {
            maps.iter().map(|(map, weight)| map.values[index] * *weight as f32).sum()
        })
    }

    /// The product of maps, which is large only where all of them are.
    pub fn product(maps: &[&Self]) -> Result<Self, QueryError> {
        Self::combine(maps.iter().copied(), |index| maps.iter().map(|map| map.values[index]).product())
    }

    fn combine<'a>(mut maps: impl Iterator<Item = &'a Self>, value: impl Fn(usize) -> f32) -> Result<Self, QueryError> {
        let first = maps.next().ok_or(QueryError::UnlikeGrids)?;
        match maps.find(|map| (map.owner(), map.spacing()) != (first.owner(), first.spacing())) {
            Some(map) if map.owner() != first.owner() => Err(QueryError::OtherMap),
            Some(_) => Err(QueryError::UnlikeGrids),
            None => Ok(Self::of_values(&first.grid, (0..first.values.len()).map(value).collect())),
        }
    }

    /// The distance between the points of its grid.
    pub fn spacing(&self) -> f64 {
        self.grid.spacing
    }

    /// The least and the greatest value.
    pub fn range(&self) -> [f64; 2] {
        self.range
    }

    /// The influence at a walkable point, blended from the grid points that can be seen from it.
    pub fn value(&self, point: impl Into<Position>) -> f64 {
        let (point, map) = (point.into(), &self.grid.basis.map);
        match map.floors() {
            None => self.value_on(*point, || 0),
            Some(_) => map.locate(point).map_or(0.0, |place| self.value_on(*point, || map.layer_of(&place) as u32)),
        }
    }

    pub(crate) fn value_on(&self, point: DVec2, layer: impl FnOnce() -> u32) -> f64 {
        let around = self.grid.around(point);
        if around.clone().all(|(index, _)| self.values[index] == 0.0) {
            return 0.0;
        }
        let (spot, mut sum, mut weights) = ((point, layer()), 0.0, 0.0);
        for (index, weight) in around.filter(|&(index, _)| self.grid.sees(index, spot)) {
            (sum, weights) = (sum + weight * f64::from(self.values[index]), weights + weight);
        }
        if weights > 0.0 { sum / weights } else { 0.0 }
    }

    /// The direction and rate in which the influence rises. Return it, times a strength, as the
    /// force of [`Corridor::smooth_path_with`](crate::Corridor::smooth_path_with) to push a path.
    pub fn gradient(&self, point: impl Into<Position>) -> DVec2 {
        let (point, basis) = (point.into(), &self.grid.basis);
        let Some(here) = basis.map.locate(point) else { return DVec2::ZERO };
        let step = (self.spacing() / 2.0).min(here.clearance()).max(basis.map.tolerance());
        let value = |at: DVec2| self.value_on(at, || basis.map.layer_at(here.half(), at));
        DVec2::from(
            [DVec2::X, DVec2::Y].map(|axis| (value(*point + axis * step) - value(*point - axis * step)) / (2.0 * step)),
        )
    }

    /// The grid point of greatest influence at which a character fits, and which it can reach at a
    /// cost of at most `distance`. Of equals, the one nearest in a straight line wins.
    pub fn best_near(
        &self,
        planner: &mut Planner,
        from: impl Into<Position>,
        distance: f64,
        query: impl Into<Query>,
    ) -> Result<Option<DVec2>, QueryError> {
        Ok(self.best_position_near(planner, from, distance, query)?.map(Position::xy))
    }

    /// The same, with its height on a map with floors.
    pub fn best_position_near(
        &self,
        planner: &mut Planner,
        from: impl Into<Position>,
        distance: f64,
        query: impl Into<Query>,
    ) -> Result<Option<Position>, QueryError> {
        let (from, query) = (from.into(), query.into());
        check_distance("distance", distance)?;
        if planner.map().identity() != self.owner() {
            return Err(QueryError::OtherMap);
        }
        planner.path(from, from, &query)?;
        let raised =
            |(at, layer)| Position::new(at, self.grid.basis.map.floors().map(|floors| floors.ground(layer, at).0));
        let mut near: Vec<(f32, Position)> = self
            .grid
            .within(from.xy(), distance, query.radius)
            .map(|(index, at)| (self.values[index], raised(at)))
            .collect();
        near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.distance(from.xy()).total_cmp(&b.1.distance(from.xy()))));
        let mut is_in_reach = |at: Position| {
            planner.path(from, at, &query).is_ok_and(|path| !path.is_partial() && path.cost() <= distance)
        };
        Ok(near.into_iter().map(|entry| entry.1).find(|&at| is_in_reach(at)))
    }

    /// A few hundred points in and round the influence, at which a route may turn.
    pub(crate) fn waypoints(&self) -> Vec<DVec2> {
        const WANTED: f64 = 250.0;
        let grid = &self.grid;
        let touched = self.values.iter().filter(|&&value| value != 0.0).count();
        let stride = (touched as f64 / WANTED).sqrt().ceil().max(1.0) as i32;
        let is_near =
            |index: usize| grid.neighbours(index, stride).chain([index]).any(|other| self.values[other] != 0.0);
        let lattice =
            (0..self.values.len()).filter(|&index| grid.cell_of(index) % stride == glam::IVec2::ZERO && is_near(index));
        lattice.filter_map(|index| Some(grid.spot(index)?.0)).collect()
    }

    pub(crate) fn identity(&self) -> u64 {
        self.identity
    }

    pub(crate) fn owner(&self) -> u64 {
        self.grid.basis.map.identity()
    }
}
