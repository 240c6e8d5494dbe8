//! Recast's bake. On flat ground it leaves out the steps that such ground does not need: the ledge
//! and height filters, and the detail mesh.

use std::ptr::null_mut;

use cmm_build::NavMesh;
use cmm_map::DVec2;
use glam::Vec3;
use recastnavigation_sys::*;

const WALKABLE: u8 = 63;

/// Triangles with y up, and how Recast is to take them.
struct Soup<'a> {
    vertices: &'a [[f32; 3]],
    triangles: &'a [[i32; 3]],
    /// Given unless the ground is flat.
    relief: Option<Relief>,
}

/// What can be walked on in a 3D scene, in metres and degrees.
#[derive(Clone, Copy)]
pub struct Relief {
    pub slope: f32,
    pub step: f32,
    pub headroom: f32,
}

/// The height of a cell, and the cells that a character needs above it and can climb.
#[derive(Clone, Copy)]
struct Storey {
    cell: f32,
    headroom: i32,
    climb: i32,
}

impl Storey {
    fn of(relief: Option<Relief>) -> Self {
        relief.map_or(Self { cell: 0.2, headroom: 10, climb: 2 }, |relief| {
            let [headroom, climb] = [relief.headroom, relief.step].map(|height| (height * 20.0).round() as i32);
            Self { cell: 0.05, headroom, climb }
        })
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Settings {
    pub radius: f32,
    /// In cells. `None` makes one tile of the whole level.
    pub tile: Option<i32>,
    /// Watershed regions take longer than monotone ones, and give better polygons.
    pub watershed: bool,
    /// How many cells make the radius.
    pub erosion: i32,
}

impl Settings {
    pub fn all(radius: f32) -> impl Iterator<Item = Self> {
        let tiles = [Some(128), Some(256), Some(512), None].into_iter();
        tiles.flat_map(move |tile| [false, true].map(|watershed| Self { radius, tile, watershed, erosion: 2 }))
    }

    fn cell(&self) -> f32 {
        self.radius / self.erosion as f32
    }
}

impl std::fmt::Display for Settings {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let tiles = self.tile.map_or("one tile".into(), |side| format!("tiles of {side}"));
        write!(f, "{}, {tiles}", if self.watershed { "watershed" } else { "monotone" })
    }
}

#[derive(Default)]
pub struct Baked {
    /// Each as Detour stores it.
    pub tiles: Vec<Vec<u8>>,
    pub origin: [f32; 3],
    pub tile_size: f32,
    pub area: f64,
    /// Of all tiles, clockwise.
    pub polygons: Vec<Vec<[f32; 2]>>,
    /// What the tiles took, without sorting the triangles into them.
    pub seconds: f64,
}

pub fn lifted(point: DVec2) -> [f32; 3] {
    [point.x as f32, 0.0, point.y as f32]
}

/// There is no result if the level is too large for these settings.
pub fn bake(ground: &NavMesh, bounds: [DVec2; 2], settings: Settings) -> Option<Baked> {
    bake_touched(ground, bounds, bounds, settings)
}

/// Bakes only the tiles that a change within a box would touch.
pub fn bake_touched(ground: &NavMesh, [min, max]: [DVec2; 2], change: [DVec2; 2], settings: Settings) -> Option<Baked> {
    /// Recast counts a tile's regions and vertices in 16 bits, and crashes when they overflow.
    const MOST_CELLS: i32 = 4096;
    let vertices: Vec<[f32; 3]> = ground.vertices.iter().map(|&at| lifted(at)).collect();
    let cells = ((max - min) / f64::from(settings.cell())).ceil().as_ivec2();
    let side = Some(settings.tile.unwrap_or(cells.max_element())).filter(|&side| side <= MOST_CELLS)?;
    let (counts, tile_size) = ((cells + side - 1) / side, side as f32 * settings.cell());

    let reach = 3.0 * f64::from(settings.radius);
    let tile_of = |at: DVec2| (at.max(DVec2::ZERO) / f64::from(tile_size)).as_ivec2().min(counts - 1);
    let (first, last) = (tile_of(change[0] - min - reach / 3.0), tile_of(change[1] - min + reach / 3.0));
    let mut by_tile = vec![Vec::new(); (counts.x * counts.y) as usize];
    for triangle in &ground.triangles {
        let [a, b, c] = triangle.map(|index| ground.vertices[index as usize] - min);
        let (low, high) = (tile_of(a.min(b).min(c) - reach).max(first), tile_of(a.max(b).max(c) + reach).min(last));
        for tile in (low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| y * counts.x + x)) {
            by_tile[tile as usize].push(triangle.map(|index| index as i32));
        }
    }
    let mut baked = Baked { origin: lifted(min), tile_size, ..Baked::default() };
    for (triangles, index) in by_tile.iter().zip(0..).filter(|entry| !entry.0.is_empty()) {
        let (place, soup) =
            ([index % counts.x, index / counts.x], Soup { vertices: &vertices, triangles, relief: None });
        let (outcome, seconds) =
            crate::timed(|| bake_tile(&mut baked, &soup, place, [side.min(cells.x), side.min(cells.y)], settings));
        baked.seconds += outcome.map(|()| seconds)?;
    }
    Some(baked)
}

/// Bakes a 3D scene with y up, as one tile.
pub fn bake_scene(vertices: &[[f32; 3]], triangles: &[[i32; 3]], relief: Relief, settings: Settings) -> Option<Baked> {
    let [min, max] = extent(vertices);
    let cells = ((max - min) / settings.cell()).ceil().as_ivec3();
    let mut baked = Baked { origin: min.into(), tile_size: (max - min).max_element() + 1.0, ..Baked::default() };
    bake_tile(&mut baked, &Soup { vertices, triangles, relief: Some(relief) }, [0, 0], [cells.x, cells.z], settings)?;
    Some(baked)
}

fn extent(vertices: &[[f32; 3]]) -> [Vec3; 2] {
    vertices.iter().fold([Vec3::MAX, Vec3::MIN], |[min, max], &at| [min.min(at.into()), max.max(at.into())])
}

fn bake_tile(baked: &mut Baked, soup: &Soup, place: [i32; 2], size: [i32; 2], settings: Settings) -> Option<()> {
    let (&Soup { vertices, triangles, relief }, cell, erosion) = (soup, settings.cell(), settings.erosion);
    let (border, storey) = (erosion + 3, Storey::of(relief));
    let [bottom, top] = relief.map_or([0.0; 2], |_| extent(vertices).map(|corner| corner.y));
    let corner = |axis: usize| baked.origin[2 * axis] + place[axis] as f32 * baked.tile_size - border as f32 * cell;
    let [width, depth] = size.map(|cells| cells + 2 * border);
    let low = [corner(0), bottom - 1.0, corner(1)];
    let high = [low[0] + width as f32 * cell, top + 1.0, low[2] + depth as f32 * cell];
    let is_walkable = |triangle: &[i32; 3]| {
        let [a, b, c] = triangle.map(|index| Vec3::from(vertices[index as usize]));
        relief.is_none_or(|relief| (b - a).cross(c - a).angle_between(Vec3::Y).to_degrees() <= relief.slope)
    };
    let areas = Vec::from_iter(
        triangles.iter().map(|triangle| if relief.is_none() || is_walkable(triangle) { WALKABLE } else { 0 }),
    );
    // SAFETY: each object comes from Recast's allocator and is freed once, and each slice outlives its call.
    unsafe {
        let context = CreateContext(false);
        let (field, compact) = (rcAllocHeightfield(), rcAllocCompactHeightfield());
        let (contours, mesh, detail) = (rcAllocContourSet(), rcAllocPolyMesh(), rcAllocPolyMeshDetail());
        let built = rcCreateHeightfield(context, field, width, depth, low.as_ptr(), high.as_ptr(), cell, storey.cell)
            && rcRasterizeTriangles(
                context,
                vertices.as_ptr().cast(),
                vertices.len() as i32,
                triangles.as_ptr().cast(),
                areas.as_ptr(),
                triangles.len() as i32,
                field,
                storey.climb,
            )
            && {
                if relief.is_some() {
                    rcFilterLowHangingWalkableObstacles(context, storey.climb, field);
                    rcFilterLedgeSpans(context, storey.headroom, storey.climb, field);
                    rcFilterWalkableLowHeightSpans(context, storey.headroom, field);
                }
                true
            }
            && rcBuildCompactHeightfield(context, storey.headroom, storey.climb, field, compact)
            && rcErodeWalkableArea(context, erosion, compact)
            && if settings.watershed {
                rcBuildDistanceField(context, compact) && rcBuildRegions(context, compact, border, 64, 400)
            } else {
                rcBuildRegionsMonotone(context, compact, border, 64, 400)
            }
            && rcBuildContours(context, compact, 1.3, 0, contours, 1)
            && rcBuildPolyMesh(context, contours, 6, mesh)
            && (relief.is_none() || rcBuildPolyMeshDetail(context, mesh, compact, 6.0 * cell, storey.cell, detail));
        let stored = built && ((*mesh).npolys == 0 || store(baked, &*mesh, place, settings, storey));
        rcFreeHeightField(field);
        rcFreeCompactHeightfield(compact);
        rcFreeContourSet(contours);
        rcFreePolyMesh(mesh);
        rcFreePolyMeshDetail(detail);
        DeleteContext(context);
        stored.then_some(())
    }
}

/// # Safety
/// Recast must have built `mesh`.
unsafe fn store(baked: &mut Baked, mesh: &rcPolyMesh, [x, y]: [i32; 2], settings: Settings, storey: Storey) -> bool {
    let flags = vec![1_u16; mesh.npolys as usize];
    // SAFETY: the parameters are plain numbers and pointers, and the counts are the mesh's own.
    unsafe {
        let vertices = std::slice::from_raw_parts(mesh.verts.cast::<[u16; 3]>(), mesh.nverts as usize);
        for polygon in std::slice::from_raw_parts(mesh.polys.cast::<[u16; 12]>(), flags.len()) {
            let corners = polygon[..6].iter().filter_map(|&index| vertices.get(usize::from(index)));
            let corners = corners.map(|at| DVec2::new(at[0].into(), at[2].into()) * f64::from(mesh.cs));
            baked
                .polygons
                .push(corners.clone().map(|at| [at.x as f32 + mesh.bmin[0], at.y as f32 + mesh.bmin[2]]).collect());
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
            walkableHeight: storey.headroom as f32 * storey.cell,
            walkableRadius: settings.radius,
            walkableClimb: storey.climb as f32 * storey.cell,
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
