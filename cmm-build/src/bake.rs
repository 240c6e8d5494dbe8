//! The stages of a bake: level, walkable area, medial axis, map.

use cmm_map::CorridorMap;

use crate::axis::{MedialAxis, Method, WallIndex};
use crate::error::BuildError;
use crate::layout::lay_out;
use crate::level::Level;
use crate::repair::Repair;
use crate::walkable::Walkable;

/// A map, and what had to be repaired to make it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Baked {
    /// The verified map.
    pub map: CorridorMap,
    /// Sorted by kind, then by place.
    pub repairs: Vec<Repair>,
}

/// Bakes a level into a verified map that serves every radius.
pub fn bake(level: &Level) -> Result<CorridorMap, BuildError> {
    bake_with_report(level, |_| {}).map(|baked| baked.map)
}

/// Like [`bake`], and also lists the repairs. `progress` is called from any thread with the
/// share of the work that is done, from 0 to 1.
pub fn bake_with_report(level: &Level, progress: impl Fn(f64) + Sync) -> Result<Baked, BuildError> {
    bake_by(&[Method::Trace, Method::Voronoi, Method::Trace, Method::Voronoi, Method::Voronoi], level, progress)
}

/// The same map as [`bake`] gives, by the slow twin of its tracer.
pub fn bake_by_voronoi(level: &Level) -> Result<CorridorMap, BuildError> {
    bake_by(&[Method::Voronoi; 4], level, |_| {}).map(|baked| baked.map)
}

fn bake_by(attempts: &[Method], level: &Level, progress: impl Fn(f64) + Sync) -> Result<Baked, BuildError> {
    level.annotations.check().map_err(BuildError::BadFeature)?;
    let Walkable { grid, walls, repairs } = Walkable::new(level)?;
    progress(0.2);
    let mut fault = String::new();
    for (&method, attempt) in attempts.iter().zip(0..) {
        let axis =
            MedialAxis::new(&WallIndex::new(&walls, grid), method, attempt, &|share| progress(0.2 + 0.6 * share));
        let parts = axis.map(|axis| lay_out(axis, grid, walls.clone(), level.annotations.clone()));
        match parts.and_then(|parts| CorridorMap::from_parts(parts).map_err(|error| error.to_string())) {
            Ok(map) => {
                progress(1.0);
                return Ok(Baked { map, repairs });
            }
            Err(cause) => fault = cause,
        }
    }
    Err(BuildError::Unverified(fault))
}
