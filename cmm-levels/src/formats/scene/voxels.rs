//! Finds the walkable surface of a scene with `rerecast`. Nothing is eroded, so it serves every radius.

use std::collections::BTreeMap;

use glam::{DVec3, Vec3Swizzles};
use rerecast::{Aabb3d, AreaType, BuildContoursFlags, Heightfield, HeightfieldBuilder};

use super::Triangle;
use super::facing::{Facing, facings};
use super::regions::{Outline, triangulate};
use crate::error::LevelError;
use crate::options::ReadOptions;

/// In metres, across. The first is used unless the scene would have more than `MOST_COLUMNS`.
const CELLS: [f64; 6] = [0.05, 0.1, 0.15, 0.2, 0.3, 0.5];
const MOST_COLUMNS: f64 = 3e6;
const CELL_HEIGHT: f64 = 0.05;
/// In cells, how far a simplified wall may stray.
const WALL_ERROR: f32 = 1.0;
/// In square metres. Smaller islands, such as the top of a post, are left out.
const LEAST_ISLAND: f64 = 1.0;

const LOOKS_DOWN: AreaType = AreaType(1);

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
    let field = rasterise(triangles, [origin, max + 2.0 * cell], cell, options, step)?;
    let regions = regions(field, cell, step, headroom.max(3))?;

    // A span's top is rounded up. The origin lies so that a floor at a round height keeps it.
    let corner = |at: DVec3| origin + (at - DVec3::Z * 0.001) * DVec3::new(cell, cell, CELL_HEIGHT);
    Ok(triangulate(&regions).into_iter().map(|corners| corners.map(corner)).collect())
}

fn rasterise(
    triangles: &[Triangle],
    [origin, max]: [DVec3; 2],
    cell: f64,
    options: &ReadOptions,
    step: u16,
) -> Result<Heightfield, LevelError> {
    let local = |at: DVec3| (at - origin).xzy().as_vec3().to_array();
    let aabb = Aabb3d { min: [0.0; 3].into(), max: local(max + DVec3::Z).into() };
    let mut field = HeightfieldBuilder { aabb, cell_size: cell as f32, cell_height: CELL_HEIGHT as f32 }
        .build()
        .map_err(LevelError::new)?;
    let least_rise = libm::cos(options.slope.unwrap_or(45.0).to_radians()) - 1e-9;
    for (corners, facing) in triangles.iter().zip(facings(triangles, least_rise)) {
        let area = match facing {
            Facing::Up => AreaType::DEFAULT_WALKABLE,
            Facing::Down => LOOKS_DOWN,
            Facing::Aside => AreaType::NOT_WALKABLE,
        };
        field.rasterize_triangle(corners.map(|at| local(at).into()), area, step).map_err(LevelError::new)?;
    }
    Ok(field)
}

/// A face that looks down is a ceiling if there is room to stand below it, and otherwise flipped ground.
fn settle_ceilings(field: &mut Heightfield, headroom: u16) {
    for column in 0..field.spans.len() {
        let (mut key, mut below) = (field.spans[column], None);
        while let Some(span) = key.map(|key| field.span_mut(key)) {
            let looks_down = span.area == LOOKS_DOWN;
            if looks_down {
                let is_ceiling = below.is_some_and(|top: u16| span.min.saturating_sub(top) >= headroom);
                span.area = if is_ceiling { AreaType::NOT_WALKABLE } else { AreaType::DEFAULT_WALKABLE };
            }
            // Over flipped ground, the next floor is likely to be flipped too.
            (key, below) = (span.next, Some(span.max).filter(|_| !(looks_down && span.area.is_walkable())));
        }
    }
}

fn regions(mut field: Heightfield, cell: f64, step: u16, headroom: u16) -> Result<Vec<Vec<Outline>>, LevelError> {
    /// In metres. Short walls and small regions keep the triangles near to uneven ground.
    const LONGEST_WALL: f64 = 4.0;
    settle_ceilings(&mut field, headroom);
    field.filter_low_hanging_walkable_obstacles(step);
    field.filter_ledge_spans(headroom, step);
    field.filter_walkable_low_height_spans(headroom);
    let mut compact = field.into_compact(headroom, step).map_err(LevelError::new)?;
    compact.build_distance_field();
    compact
        .build_regions(0, (LEAST_ISLAND / (cell * cell)) as u16, (4.0 / (cell * cell)) as u16)
        .map_err(LevelError::new)?;
    let flags = BuildContoursFlags::TESSELLATE_SOLID_WALL_EDGES;
    let mut regions = BTreeMap::<u16, Vec<Outline>>::new();
    for contour in compact.build_contours(WALL_ERROR, (LONGEST_WALL / cell) as u16, flags).contours {
        regions
            .entry(contour.region.bits())
            .or_default()
            .push(contour.vertices.iter().map(|vertex| [vertex.0.x, vertex.0.z, vertex.0.y]).collect());
    }
    Ok(regions.into_values().collect())
}
