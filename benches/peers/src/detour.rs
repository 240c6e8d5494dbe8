//! Detour's path query.

use std::ptr::null_mut;

use cmm_map::{DVec2, Position};
use recastnavigation_sys::*;

use crate::recast::Baked;

const MOST_NODES: i32 = 65_535;
const MOST_POLYGONS: usize = 8192;

pub struct Detour {
    pub mesh: *mut dtNavMesh,
    query: *mut dtNavMeshQuery,
    filter: dtQueryFilter,
    polygons: Vec<dtPolyRef>,
    corners: Vec<[f32; 3]>,
    /// The mesh points into its tiles.
    _baked: Baked,
}

impl Detour {
    pub fn new(mut baked: Baked) -> Self {
        let parameters = dtNavMeshParams {
            orig: baked.origin,
            tileWidth: baked.tile_size,
            tileHeight: baked.tile_size,
            maxTiles: baked.tiles.len() as i32,
            maxPolys: 1 << 16,
        };
        // SAFETY: the tiles are kept for as long as the mesh, which is freed once.
        unsafe {
            let (mesh, query) = (dtAllocNavMesh(), dtAllocNavMeshQuery());
            assert_eq!((*mesh).init(&parameters), DT_SUCCESS);
            for tile in &mut baked.tiles {
                assert_eq!((*mesh).addTile(tile.as_mut_ptr(), tile.len() as i32, 0, 0, null_mut()), DT_SUCCESS);
            }
            assert_eq!((*query).init(mesh, MOST_NODES), DT_SUCCESS);
            let (polygons, corners) = (vec![0; MOST_POLYGONS], vec![[0.0; 3]; MOST_POLYGONS]);
            Self { mesh, query, filter: dtQueryFilter::new(), polygons, corners, _baked: baked }
        }
    }

    /// The polygon nearest to a point, and the point on it.
    pub fn nearest(&self, point: impl Into<Position>) -> (dtPolyRef, [f32; 3]) {
        let point = point.into();
        let point = [point.x, point.height().unwrap_or(0.0), point.y].map(|coordinate| coordinate as f32);
        let (mut polygon, mut on_mesh) = (0, [0.0; 3]);
        // SAFETY: each pointer is to three floats or one reference.
        unsafe {
            (*self.query).findNearestPoly(
                point.as_ptr(),
                [0.5, 1.0, 0.5].as_ptr(),
                &self.filter,
                &mut polygon,
                on_mesh.as_mut_ptr(),
            )
        };
        (polygon, on_mesh)
    }

    /// The length of the straight path, if it gets all the way.
    pub fn path_length(&mut self, start: impl Into<Position>, goal: impl Into<Position>) -> Option<f64> {
        let ((first, start), (last, goal)) = (self.nearest(start), self.nearest(goal));
        let (mut polygons, mut corners, most) = (0, 0, MOST_POLYGONS as i32);
        // SAFETY: both buffers hold `most` entries.
        unsafe {
            let (query, route) = (&*self.query, self.polygons.as_mut_ptr());
            if query.findPath(first, last, start.as_ptr(), goal.as_ptr(), &self.filter, route, &mut polygons, most)
                != DT_SUCCESS
            {
                return None;
            }
            let out = self.corners.as_mut_ptr().cast();
            query.findStraightPath(
                start.as_ptr(),
                goal.as_ptr(),
                route,
                polygons,
                out,
                null_mut(),
                null_mut(),
                &mut corners,
                most,
                0,
            );
        }
        let step =
            |pair: &[[f32; 3]]| DVec2::new((pair[1][0] - pair[0][0]).into(), (pair[1][2] - pair[0][2]).into()).length();
        Some(self.corners[..corners as usize].windows(2).map(step).sum())
    }
}

impl Drop for Detour {
    fn drop(&mut self) {
        // SAFETY: both came from Detour's allocator.
        unsafe {
            dtFreeNavMeshQuery(self.query);
            dtFreeNavMesh(self.mesh);
        }
    }
}
