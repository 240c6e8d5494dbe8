//! The stages of a bake: level, walkable area, medial axis, map.

use cmm_map::{CorridorMap, Floor};

use crate::axis::{MedialAxis, Method, WallIndex};
use crate::error::BuildError;
use crate::floors;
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
    level.fault.clone().map_or(Ok(()), Err)?;
    level.annotations.check().map_err(BuildError::BadFeature)?;
    let mut annotations = level.annotations.clone();
    let Walkable { grid, walls, repairs } = if level.layers.is_empty() {
        // Only a map with floors stores them.
        annotations.links.iter_mut().for_each(|link| link.heights = None);
        annotations.areas.iter_mut().for_each(|area| area.floor = Floor::Every);
        annotations.doors.iter_mut().for_each(|door| door.floor = Floor::Every);
        Walkable::new(level)?
    } else {
        let (walkable, plan) = floors::stack(level)?;
        annotations.floors = Some(plan);
        annotations.check().map_err(BuildError::BadFeature)?;
        walkable
    };
    progress(0.2);
    let (mut fault, index) = (String::new(), WallIndex::new(&walls, grid, annotations.floors.as_ref()));
    for (&method, attempt) in attempts.iter().zip(0..) {
        let axis = MedialAxis::new(&index, method, attempt, &|share| progress(0.2 + 0.6 * share));
        let parts = axis.map(|axis| lay_out(axis, grid, walls.clone(), annotations.clone()));
        match parts.and_then(|parts| CorridorMap::from_parts(parts).map_err(|error| error.to_string())) {
            Ok(map) => {
                floors::check_continuity(&map, level.step)?;
                progress(1.0);
                return Ok(Baked { map, repairs });
            }
            Err(cause) => fault = cause,
        }
    }
    Err(BuildError::Unverified(fault))
}
