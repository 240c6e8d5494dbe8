//! Detour's tile cache, which cuts obstacles out of stored tiles. They are not compressed, which is its quickest.

use std::ffi::c_void;
use std::ptr::null_mut;

use cmm_map::{CorridorMap, DVec2};
use glam::IVec2;
use recastnavigation_sys::*;

use crate::recast::lifted;

pub struct TileCache {
    cache: *mut dtTileCache,
    mesh: *mut dtNavMesh,
    radius: f32,
}

extern "C" fn same_size(_: *mut c_void, size: i32) -> i32 {
    size
}

unsafe extern "C" fn copy(_: *mut c_void, from: *const u8, size: i32, to: *mut u8, _: i32, written: *mut i32) -> u32 {
    // SAFETY: Detour gives buffers of at least `size` bytes.
    unsafe {
        to.copy_from_nonoverlapping(from, size as usize);
        *written = size;
    }
    DT_SUCCESS
}

unsafe extern "C" fn open_all(_: *mut c_void, mesh: *mut dtNavMeshCreateParams, _: *mut u8, flags: *mut u16) {
    // SAFETY: there is a flag for each polygon.
    unsafe { std::slice::from_raw_parts_mut(flags, (*mesh).polyCount as usize).fill(1) }
}

/// For each cell of a tile, whether it is walkable, and its links: four bits within the tile, and four that leave it.
fn cells(is_free: impl Fn(IVec2) -> bool, first: IVec2, side: i32) -> (Vec<u8>, Vec<u8>) {
    let cell = |offset: IVec2| {
        let link = |(step, bit): (IVec2, u8)| {
            let is_within = (offset + step).min_element() >= 0 && (offset + step).max_element() < side;
            u8::from(is_free(first + offset + step)) << if is_within { bit } else { bit + 4 }
        };
        let links = [IVec2::NEG_X, IVec2::Y, IVec2::X, IVec2::NEG_Y].into_iter().zip(0..).map(link);
        if is_free(first + offset) { (DT_TILECACHE_WALKABLE_AREA, links.sum()) } else { (0, 0) }
    };
    (0..side * side).map(|index| cell(IVec2::new(index % side, index / side))).unzip()
}

impl TileCache {
    /// With cells of half the radius, `side` of which make a tile. Only the tiles near some points are made.
    pub fn new(map: &CorridorMap, radius: f32, side: i32, near: &[DVec2]) -> Self {
        const NEAR: f64 = 4.0;
        let (origin, cell) = (map.bounds()[0], f64::from(radius) / 2.0);
        let tile_of = |at: DVec2| IVec2::from(((at - origin) / (cell * f64::from(side))).as_ivec2().to_array());
        let round = |&at: &DVec2| {
            let [low, high] = [at - NEAR, at + NEAR].map(tile_of);
            (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| [x, y]))
        };
        let tiles = std::collections::BTreeSet::from_iter(near.iter().flat_map(round));
        let corner = |index: IVec2| origin + DVec2::new(index.x.into(), index.y.into()) * cell;
        let is_free = |index| map.locate(corner(index) + cell / 2.0).is_some_and(|at| at.clearance() >= radius.into());
        let (orig, width, count) = (lifted(origin), cell as f32 * side as f32, tiles.len() as i32);
        let settings = dtTileCacheParams {
            orig,
            cs: cell as f32,
            ch: 0.2,
            width: side,
            height: side,
            walkableHeight: 2.0,
            walkableRadius: radius,
            walkableClimb: 0.4,
            maxSimplificationError: 1.3,
            maxTiles: count,
            maxObstacles: 128,
        };
        let layout = dtNavMeshParams { orig, tileWidth: width, tileHeight: width, maxTiles: count, maxPolys: 1 << 10 };
        // SAFETY: each slice has a byte for each cell, and the cache takes over each tile's data.
        unsafe {
            let this = Self { cache: dtAllocTileCache(), mesh: dtAllocNavMesh(), radius };
            let compressor = CreateForwardedTileCacheCompressor(null_mut(), Some(same_size), Some(copy), Some(copy));
            let process = CreateForwardedTileCacheMeshProcess(null_mut(), Some(open_all));
            assert_eq!((*this.cache).init(&settings, CreateDefaultTileCacheAlloc(), compressor, process), DT_SUCCESS);
            assert_eq!((*this.mesh).init(&layout), DT_SUCCESS);
            for [tx, ty] in tiles {
                let (first, last) = (IVec2::new(tx, ty) * side, side as u8 - 1);
                let ((areas, links), heights) = (cells(is_free, first, side), vec![0; (side * side) as usize]);
                let mut header = dtTileCacheLayerHeader {
                    magic: DT_TILECACHE_MAGIC,
                    version: DT_TILECACHE_VERSION,
                    tx,
                    ty,
                    bmin: lifted(corner(first)),
                    bmax: lifted(corner(first + side)),
                    width: side as u8,
                    height: side as u8,
                    maxx: last,
                    maxy: last,
                    ..std::mem::zeroed()
                };
                let (mut data, mut size) = (null_mut(), 0);
                let [heights, areas, links] = [&heights, &areas, &links].map(|bytes| bytes.as_ptr());
                assert_eq!(
                    dtBuildTileCacheLayer(compressor, &mut header, heights, areas, links, &mut data, &mut size),
                    DT_SUCCESS
                );
                assert_eq!(
                    (*this.cache).addTile(data, size, dtTileFlags_DT_TILE_FREE_DATA as u8, null_mut()),
                    DT_SUCCESS
                );
                assert_eq!((*this.cache).buildNavMeshTilesAt(tx, ty, this.mesh), DT_SUCCESS);
            }
            this
        }
    }

    /// A square that stands on a corner, `reach` from its centre.
    pub fn insert(&mut self, centre: DVec2, reach: f64) -> dtObstacleRef {
        let (half, mut obstacle) = ((reach / 2.0_f64.sqrt()) as f32 + self.radius, 0);
        let (centre, halves) = (lifted(centre), [half, 1.0, half]);
        // SAFETY: each pointer is to three floats or one reference.
        let status = unsafe {
            (*self.cache).addBoxObstacle1(centre.as_ptr(), halves.as_ptr(), std::f32::consts::FRAC_PI_4, &mut obstacle)
        };
        assert_eq!(status, DT_SUCCESS);
        obstacle
    }

    pub fn remove(&mut self, obstacle: dtObstacleRef) {
        // SAFETY: the cache is alive, and checks the reference.
        assert_eq!(unsafe { (*self.cache).removeObstacle(obstacle) }, DT_SUCCESS);
    }

    /// Builds every tile that has changed.
    pub fn commit(&mut self) {
        let mut is_done = false;
        while !is_done {
            // SAFETY: both are alive.
            assert_eq!(unsafe { (*self.cache).update(0.0, self.mesh, &mut is_done) }, DT_SUCCESS);
        }
    }

    pub fn is_walkable(&self, point: DVec2) -> bool {
        let (point, mut polygon, mut nearest) = (lifted(point), 0, [0.0; 3]);
        // SAFETY: each pointer is to three floats or one reference, and the query is freed once.
        unsafe {
            let query = dtAllocNavMeshQuery();
            assert_eq!((*query).init(self.mesh, 16), DT_SUCCESS);
            (*query).findNearestPoly(
                point.as_ptr(),
                [0.1, 1.0, 0.1].as_ptr(),
                &dtQueryFilter::new(),
                &mut polygon,
                nearest.as_mut_ptr(),
            );
            dtFreeNavMeshQuery(query);
        }
        polygon != 0 && (nearest[0] - point[0]).abs().max((nearest[2] - point[2]).abs()) < 0.1
    }
}

impl Drop for TileCache {
    fn drop(&mut self) {
        // SAFETY: both came from Detour's allocator.
        unsafe {
            dtFreeTileCache(self.cache);
            dtFreeNavMesh(self.mesh);
        }
    }
}
