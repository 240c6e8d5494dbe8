//! Finds the walkable surface of a scene with `rerecast`. Nothing is eroded, so it serves every radius.

use glam::{DVec3, Vec3Swizzles};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, Heightfield, HeightfieldBuilder, PolygonNavmesh};

use super::Triangle;
use crate::error::LevelError;
use crate::options::ReadOptions;

/// In metres, across. The first is used unless the scene would have more than `MOST_COLUMNS`.
const CELLS: [f64; 6] = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5];
const MOST_COLUMNS: f64 = 3e6;
const CELL_HEIGHT: f64 = 0.05;
/// In cells, how far a simplified wall may stray. Each is tried until no outline crosses itself.
const WALL_ERRORS: [f32; 5] = [1.0, 0.8, 1.3, 0.6, 0.3];
/// In square metres. Smaller islands, such as the top of a post, are left out.
const LEAST_ISLAND: f64 = 1.0;

/// The triangles have z up, and so has the result.
pub fn walkable(
    triangles: &[Triangle],
    options: &ReadOptions,
    notes: &mut Vec<String>,
) -> Result<Vec<Triangle>, LevelError> {
    let [min, max] =
        triangles.iter().flatten().fold([DVec3::MAX, DVec3::MIN], |[min, max], &at| [min.min(at), max.max(at)]);
    let fits = |cell: &f64| {
        let counts = (max - min).truncate() / cell + 5.0;
        counts.element_product() <= MOST_COLUMNS && counts.max_element() < 60_000.0 && (max - min).z < 3000.0
    };
    let cell = CELLS.into_iter().find(fits).ok_or_else(|| {
        LevelError::new(format!("the scene measures {:.0}, which is past the limit of about 850 by 850 m; give --scale if its unit is not the metre", max - min))
    })?;
    notes.push(format!("the surface was found with voxels of {cell} m"));
    let origin = (min.truncate() / cell - 2.0).floor().extend(0.0) * cell
        + DVec3::Z * ((min.z / CELL_HEIGHT).floor() - 0.999) * CELL_HEIGHT;
    let [step, headroom] = [options.step.unwrap_or(0.4), options.headroom.unwrap_or(1.8)]
        .map(|height| (height / CELL_HEIGHT + 1e-6) as u16);
    let field = rasterise(triangles, [origin, max + 2.0 * cell], cell, options, step, notes)?;
    let mesh = polygons(field, cell, step, headroom.max(3))?;

    // A span's top is rounded up. The origin lies so that a floor at a round height keeps it.
    let corner = |index: u16| {
        origin
            + DVec3::from(mesh.vertices[usize::from(index)].to_array().map(f64::from)).xzy()
                * DVec3::new(cell, cell, CELL_HEIGHT)
            - DVec3::Z * CELL_HEIGHT * 0.001
    };
    Ok(mesh
        .polygons()
        .map(|polygon| Vec::from_iter(polygon.map(corner)))
        .filter_map(|corners| corners.try_into().ok())
        .collect())
}

fn rasterise(
    triangles: &[Triangle],
    [origin, max]: [DVec3; 2],
    cell: f64,
    options: &ReadOptions,
    step: u16,
    notes: &mut Vec<String>,
) -> Result<Heightfield, LevelError> {
    let local = |at: DVec3| (at - origin).xzy().as_vec3().to_array();
    let aabb = Aabb3d { min: [0.0; 3].into(), max: local(max + DVec3::Z).into() };
    let mut field = HeightfieldBuilder { aabb, cell_size: cell as f32, cell_height: CELL_HEIGHT as f32 }
        .build()
        .map_err(LevelError::new)?;
    let least_rise = libm::cos(options.slope.unwrap_or(45.0).to_radians()) - 1e-9;
    let rise = |[a, b, c]: &Triangle| (*b - *a).cross(*c - *a).normalize_or_zero().z;
    // The underside of a slab is covered by its top, so a face that looks down may as well count.
    // That is what makes a flipped floor walkable.
    if triangles.iter().all(|corners| rise(corners) < least_rise)
        && triangles.iter().any(|corners| -rise(corners) >= least_rise)
    {
        notes.push("no face looks up, so the scene is taken to be flipped".into());
    }
    for corners in triangles {
        let area = if rise(corners).abs() >= least_rise { AreaType::DEFAULT_WALKABLE } else { AreaType::NOT_WALKABLE };
        field.rasterize_triangle(corners.map(|at| local(at).into()), area, step).map_err(LevelError::new)?;
    }
    Ok(field)
}

fn polygons(mut field: Heightfield, cell: f64, step: u16, headroom: u16) -> Result<PolygonNavmesh, LevelError> {
    /// In metres. Short walls and small regions keep the triangles near to uneven ground.
    const LONGEST_WALL: f64 = 4.0;
    field.filter_low_hanging_walkable_obstacles(step);
    field.filter_ledge_spans(headroom, step);
    field.filter_walkable_low_height_spans(headroom);
    let mut compact = field.into_compact(headroom, step).map_err(LevelError::new)?;
    compact.build_distance_field();
    compact
        .build_regions(0, (LEAST_ISLAND / (cell * cell)) as u16, (4.0 / (cell * cell)) as u16)
        .map_err(LevelError::new)?;
    let simplified = |error: f32| {
        let flags = BuildContoursFlags::TESSELLATE_SOLID_WALL_EDGES;
        compact.build_contours(error, (LONGEST_WALL / cell) as u16, flags).into_polygon_mesh(3).ok()
    };
    WALL_ERRORS.into_iter().find_map(simplified).ok_or_else(|| {
        LevelError::new(
            "the outline of the walkable surface crosses itself; try a slightly different --slope or --step",
        )
    })
}
