//! Levels and maps.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cmm_build::{Level, Role};
use cmm_map::CorridorMap;

use crate::handles::Registry;
use crate::pointers::{CmmPoint, choose, give, give_all, list, room, text};
use crate::status::{CmmStatus, Failure, Outcome, guard};

/// Geometry that is yet to be baked.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmLevel {
    pub id: u64,
}

/// A baked level. It serves every radius, and never changes.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmMap {
    pub id: u64,
}

/// The roles of a polygon.
pub const CMM_WALKABLE: u32 = 0;
pub const CMM_OBSTACLE: u32 = 1;

pub static LEVELS: Registry<Level> = Registry::new("level");
static MAPS: Registry<CorridorMap> = Registry::new("map");

impl CmmMap {
    pub fn new(map: CorridorMap) -> Self {
        Self { id: MAPS.insert(map) }
    }

    pub fn get(self) -> Outcome<CorridorMap> {
        MAPS.with(self.id, |map| Ok(map.clone()))
    }
}

pub fn role_of(role: u32) -> Outcome<Role> {
    choose([(CMM_WALKABLE, Role::Walkable), (CMM_OBSTACLE, Role::Obstacle)], role, "role")
}

/// Makes an empty level.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_level_new(level: Option<&mut MaybeUninit<CmmLevel>>) -> CmmStatus {
    guard(|| give(level, "level", || Ok(CmmLevel { id: LEVELS.insert(Level::new()) })))
}

/// Reads a level file in any format that `cmm build` takes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_read(path: *const c_char, level: Option<&mut MaybeUninit<CmmLevel>>) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let path = unsafe { text(path, "path") }?;
        give(level, "level", || Ok(CmmLevel { id: LEVELS.insert(cmm_levels::read_level(path)?) }))
    })
}

/// Adds a polygon in the role CMM_WALKABLE or CMM_OBSTACLE. Heights are ignored.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_add_polygon(
    level: CmmLevel,
    role: u32,
    ring: *const CmmPoint,
    count: usize,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let ring = unsafe { list(ring, count, "ring") }?;
        LEVELS.with(level.id, |level| role_of(role).map(|role| level.add_ring(role, ring.iter().map(CmmPoint::xy))))
    })
}

/// Adds a wall of no width along a line.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_add_wall(level: CmmLevel, line: *const CmmPoint, count: usize) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let line = unsafe { list(line, count, "line") }?;
        LEVELS.with(level.id, |level| {
            level.add_wall(line.iter().map(CmmPoint::xy));
            Ok(())
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_level_free(level: CmmLevel) -> CmmStatus {
    guard(|| LEVELS.remove(level.id))
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_map_bake(level: CmmLevel, map: Option<&mut MaybeUninit<CmmMap>>) -> CmmStatus {
    guard(|| give(map, "map", || LEVELS.with(level.id, |level| Ok(CmmMap::new(cmm_build::bake(level)?)))))
}

/// Opens a .cmm file.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_map_load(path: *const c_char, map: Option<&mut MaybeUninit<CmmMap>>) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let path = unsafe { text(path, "path") }?;
        give(map, "map", || Ok(CmmMap::new(CorridorMap::load(path)?)))
    })
}

/// Opens the contents of a .cmm file. It keeps no pointer to them.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_map_from_bytes(
    bytes: *const u8,
    count: usize,
    map: Option<&mut MaybeUninit<CmmMap>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let bytes = unsafe { list(bytes, count, "bytes") }?;
        give(map, "map", || Ok(CmmMap::new(CorridorMap::from_bytes(bytes)?)))
    })
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_map_save(map: CmmMap, path: *const c_char) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let path = unsafe { text(path, "path") }?;
        Ok(map.get()?.save(path)?)
    })
}

/// The distance from a point to the nearest wall.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_map_clearance(
    map: CmmMap,
    point: CmmPoint,
    clearance: Option<&mut MaybeUninit<f64>>,
) -> CmmStatus {
    guard(|| {
        let outside = || Failure(CmmStatus::CmmOutside, "the point is not on the walkable area".into());
        give(clearance, "clearance", || Ok(map.get()?.locate(point).ok_or_else(outside)?.clearance()))
    })
}

/// Triangles to draw, three corners each, that cover where the centre of a disc can be.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_map_mesh(
    map: CmmMap,
    radius: f64,
    corners: *mut CmmPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (corners, map) = (unsafe { room(corners, capacity, "corners") }?, map.get()?);
        cmm_query::Query::new(radius).check(&map)?;
        let mesh = cmm_build::nav_mesh(&map, radius);
        let found = mesh.triangles.as_flattened().iter().map(|&index| CmmPoint::of(mesh.position(index)));
        give_all(corners, count, found)
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_map_free(map: CmmMap) -> CmmStatus {
    guard(|| MAPS.remove(map.id))
}
