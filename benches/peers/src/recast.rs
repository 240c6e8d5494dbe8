//! Recast's bake of flat ground. It leaves out the steps that such ground does not need: the
//! ledge and height filters, and the detail mesh.

use std::ptr::null_mut;

use cmm_build::NavMesh;
use cmm_map::DVec2;
use recastnavigation_sys::*;

const CELL_HEIGHT: f32 = 0.2;
const HEIGHT_CELLS: i32 = 10;
const CLIMB_CELLS: i32 = 2;
const WALKABLE: u8 = 63;

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub radius: f32,
    /// In cells. `None` makes one tile of the whole level.
    pub tile: Option<i32>,
    /// Watershed regions take longer than monotone ones, and give better polygons.
    pub watershed: bool,
}

impl Settings {
    pub fn all(radius: f32) -> impl Iterator<Item = Self> {
        let tiles = [Some(128), Some(256), Some(512), None].into_iter();
        tiles.flat_map(move |tile| [false, true].map(|watershed| Self { radius, tile, watershed }))
    }

    fn cell(&self) -> f32 {
        self.radius / 2.0
    }
}

impl std::fmt::Display for Settings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tiles = self.tile.map_or("one tile".into(), |side| format!("tiles of {side}"));
        write!(f, "{}, {tiles}", if self.watershed { "watershed" } else { "monotone" })
    }
}

pub struct Baked {
    /// Each as Detour stores it.
    pub tiles: Vec<Vec<u8>>,
    pub origin: [f32; 3],
    pub tile_size: f32,
    pub area: f64,
    /// Of all tiles, clockwise.
    pub polygons: Vec<Vec<[f32; 2]>>,
}

pub fn lifted(point: DVec2) -> [f32; 3] {
    [point.x as f32, 0.0, point.y as f32]
}

/// There is no result if the level is too large for these settings.
pub fn bake(ground: &NavMesh, [min, max]: [DVec2; 2], settings: Settings) -> Option<Baked> {
    /// Recast counts a tile's regions and vertices in 16 bits, and crashes when they overflow.
    const MOST_CELLS: i32 = 4096;
    let vertices: Vec<[f32; 3]> = ground.vertices.iter().map(|&at| lifted(at)).collect();
    let cells = ((max - min) / f64::from(settings.cell())).ceil().as_ivec2();
    let side = Some(settings.tile.unwrap_or(cells.max_element())).filter(|&side| side <= MOST_CELLS)?;
    let (counts, tile_size) = ((cells + side - 1) / side, side as f32 * settings.cell());

    let mut by_tile = vec![Vec::new(); (counts.x * counts.y) as usize];
    for triangle in &ground.triangles {
        let [a, b, c] = triangle.map(|index| ground.vertices[index as usize] - min);
        let reach = 3.0 * f64::from(settings.radius);
        let tile_of = |at: DVec2| (at / f64::from(tile_size)).as_ivec2().min(counts - 1);
        let (low, high) = (tile_of((a.min(b).min(c) - reach).max(DVec2::ZERO)), tile_of(a.max(b).max(c) + reach));
        for tile in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| y * counts.x + x)) {
            by_tile[tile as usize].push(triangle.map(|index| index as i32));
        }
    }
    let mut baked = Baked { tiles: Vec::new(), origin: lifted(min), tile_size, area: 0.0, polygons: Vec::new() };
    for (triangles, index) in by_tile.iter().zip(0..).filter(|entry| !entry.0.is_empty()) {
        let place = [index % counts.x, index / counts.x];
        bake_tile(&mut baked, &vertices, triangles, place, [side.min(cells.x), side.min(cells.y)], settings)?;
    }
    Some(baked)
}

fn bake_tile(
    baked: &mut Baked,
    vertices: &[[f32; 3]],
    triangles: &[[i32; 3]],
    place: [i32; 2],
    size: [i32; 2],
    settings: Settings,
) -> Option<()> {
    let (cell, erosion) = (settings.cell(), 2);
    let border = erosion + 3;
    let corner = |axis: usize| baked.origin[2 * axis] + place[axis] as f32 * baked.tile_size - border as f32 * cell;
    let [width, depth] = size.map(|cells| cells + 2 * border);
    let low = [corner(0), -1.0, corner(1)];
    let high = [low[0] + width as f32 * cell, 1.0, low[2] + depth as f32 * cell];
    let areas = vec![WALKABLE; triangles.len()];
    // SAFETY: each object comes from Recast's allocator and is freed once, and each slice outlives its call.
    unsafe {
        let context = CreateContext(false);
        let (field, compact) = (rcAllocHeightfield(), rcAllocCompactHeightfield());
        let (contours, mesh) = (rcAllocContourSet(), rcAllocPolyMesh());
        let built = rcCreateHeightfield(context, field, width, depth, low.as_ptr(), high.as_ptr(), cell, CELL_HEIGHT)
            && rcRasterizeTriangles(
                context,
                vertices.as_ptr().cast(),
                vertices.len() as i32,
                triangles.as_ptr().cast(),
                areas.as_ptr(),
                triangles.len() as i32,
                field,
                CLIMB_CELLS,
            )
            && rcBuildCompactHeightfield(context, HEIGHT_CELLS, CLIMB_CELLS, field, compact)
            && rcErodeWalkableArea(context, erosion, compact)
            && if settings.watershed {
                rcBuildDistanceField(context, compact) && rcBuildRegions(context, compact, border, 64, 400)
            } else {
                rcBuildRegionsMonotone(context, compact, border, 64, 400)
            }
            && rcBuildContours(context, compact, 1.3, 0, contours, 1)
            && rcBuildPolyMesh(context, contours, 6, mesh);
        let stored = built && ((*mesh).npolys == 0 || store(baked, &*mesh, place, settings));
        rcFreeHeightField(field);
        rcFreeCompactHeightfield(compact);
        rcFreeContourSet(contours);
        rcFreePolyMesh(mesh);
        DeleteContext(context);
        stored.then_some(())
    }
}

/// # Safety
/// Recast must have built `mesh`.
unsafe fn store(baked: &mut Baked, mesh: &rcPolyMesh, [x, y]: [i32; 2], settings: Settings) -> bool {
    let flags = vec![1_u16; mesh.npolys as usize];
    // SAFETY: the parameters are plain numbers and pointers, and the counts are the mesh's own.
    unsafe {
        let vertices = std::slice::from_raw_parts(mesh.verts.cast::<[u16; 3]>(), mesh.nverts as usize);
        for polygon in std::slice::from_raw_parts(mesh.polys.cast::<[u16; 12]>(), flags.len()) {
            let corners = polygon[..6].iter().filter_map(|&index| vertices.get(usize::from(index)));
            let corners = corners.map(|at| DVec2::new(at[0].into(), at[2].into()) * f64::from(mesh.cs));
            baked.polygons.push(corners.clone().map(|at| [at.x as f32 + mesh.bmin[0], at.y as f32 + mesh.bmin[2]]).collect());
            baked.area +=
                corners.clone().zip(corners.cycle().skip(1)).map(|(a, b)| a.perp_dot(b)).sum::<f64>().abs() / 2.0;
        }
        let mut parameters = dtNavMeshCreateParams {
            verts: mesh.verts,
            vertCount: mesh.nverts,
            polys: mesh.polys,
            polyAreas: mesh.areas,
            polyFlags: flags.as_ptr(),
            polyCount: mesh.npolys,
            nvp: mesh.nvp,
            tileX: x,
            tileY: y,
            bmin: mesh.bmin,
            bmax: mesh.bmax,
            walkableHeight: HEIGHT_CELLS as f32 * CELL_HEIGHT,
            walkableRadius: settings.radius,
            walkableClimb: CLIMB_CELLS as f32 * CELL_HEIGHT,
            cs: mesh.cs,
            ch: mesh.ch,
            buildBvTree: true,
            ..std::mem::zeroed()
        };
        let (mut data, mut size) = (null_mut(), 0);
        let stored = dtCreateNavMeshData(&mut parameters, &mut data, &mut size);
        if stored {
            baked.tiles.push(std::slice::from_raw_parts(data, size as usize).to_vec());
            dtFree(data.cast());
        }
        stored
    }
}
