//! An influence map whose sources change.

use std::sync::Arc;

use super::grid::Grid;
use super::{InfluenceMap, Source};
use crate::error::QueryError;
use crate::planner::Planner;
use crate::query::check_distance;

/// When a layer's map catches up with its sources.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Refresh {
    /// Only when [`InfluenceLayer::refresh`] is called.
    Static,
    /// In [`InfluenceLayer::tick`], at most once in this many seconds.
    Every(f64),
    /// When it is next read.
    Lazy,
}

/// Sources that change, and the map that they last gave.
pub struct InfluenceLayer {
    sources: Vec<Source>,
    map: InfluenceMap,
    policy: Refresh,
    is_stale: bool,
    age: f64,
}

impl InfluenceLayer {
    /// A layer whose map starts up to date.
    pub fn new(planner: &Planner, spacing: f64, sources: &[Source], refresh: Refresh) -> Result<Self, QueryError> {
        if let Refresh::Every(period) = refresh {
            check_distance("period", period)?;
        }
        let map = InfluenceMap::of_sources(&Arc::new(Grid::new(&planner.index.atlas.basis, spacing)?), sources)?;
        Ok(Self { sources: sources.to_vec(), map, policy: refresh, is_stale: false, age: 0.0 })
    }

    /// Replaces the sources.
    pub fn set_sources(&mut self, sources: &[Source]) -> Result<(), QueryError> {
        sources.iter().try_for_each(Source::check)?;
        self.is_stale |= self.sources != sources;
        sources.clone_into(&mut self.sources);
        Ok(())
    }

    /// Lets time pass.
    pub fn tick(&mut self, seconds: f64) {
        self.age += seconds.max(0.0);
        if matches!(self.policy, Refresh::Every(period) if self.age >= period) {
            self.refresh();
        }
    }

    /// Brings the map up to date now.
    pub fn refresh(&mut self) {
        if std::mem::take(&mut self.is_stale) {
            self.map = InfluenceMap::of_values(&self.map.grid, super::spread::sum(&self.map.grid, &self.sources));
        }
        self.age = 0.0;
    }

    /// The map, which is as fresh as the layer's policy makes it.
    pub fn map(&mut self) -> &InfluenceMap {
        if self.policy == Refresh::Lazy {
            self.refresh();
        }
        &self.map
    }
}
