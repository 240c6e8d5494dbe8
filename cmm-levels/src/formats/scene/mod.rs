//! 3D scenes: a soup of triangles, from which the walkable surface is taken.

mod facing;
mod gltf;
mod obj;
mod regions;
mod voxels;

use cmm_build::Level;
use glam::DVec3;

use super::Source;
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::options::Up;
use crate::text::counted;

/// In the file's own axes, anticlockwise as seen from the front.
type Triangle = [DVec3; 3];

const MOST_TRIANGLES: usize = 20_000_000;

/// Triangles are counted before they are made, because a small file can stand for very many.
fn check_count(triangles: usize) -> Result<(), LevelError> {
    let too_many = || LevelError::new(format!("there are more than the limit of {MOST_TRIANGLES} triangles"));
    if triangles > MOST_TRIANGLES { Err(too_many()) } else { Ok(()) }
}

pub fn parse_obj(source: Source) -> Result<Drawing, LevelError> {
    drawing_of(obj::triangles(&source.text())?, source)
}

pub fn parse_gltf(source: Source) -> Result<Drawing, LevelError> {
    drawing_of(gltf::triangles(source)?, source)
}

fn drawing_of(mut triangles: Vec<Triangle>, Source { options, .. }: Source) -> Result<Drawing, LevelError> {
    let (is_y_up, count) = (options.up != Some(Up::Z), triangles.len());
    for corners in &mut triangles {
        *corners = corners.map(|at| at * options.scale.unwrap_or(1.0));
        if is_y_up {
            // Swapping two axes mirrors it, so the corners are swapped too.
            *corners = [0, 2, 1].map(|corner| DVec3::new(corners[corner].x, corners[corner].z, corners[corner].y));
        }
    }
    if let Some(bad) =
        triangles.iter().flatten().find(|at| !(at.is_finite() && at.abs().max_element() <= Level::MAX_COORDINATE))
    {
        return Err(LevelError::new(format!("the corner {bad} is not within ±{:e}", Level::MAX_COORDINATE)));
    }
    triangles.retain(|[a, b, c]| (*b - *a).cross(*c - *a) != DVec3::ZERO);
    let mut drawing = Drawing::planar(is_y_up);
    if triangles.is_empty() {
        return Err(LevelError::new("there is no triangle with any area; export the scene with its faces"));
    } else if triangles.len() < count {
        drawing.notes.push(format!("{} with no area left out", counted(count - triangles.len(), "triangle")));
    }
    let ground = if options.nav_mesh { triangles } else { voxels::walkable(&triangles, options, &mut drawing.notes)? };
    let mut level = Level::from_mesh(ground);
    if level.bounds().is_none() {
        return Err(LevelError::new(
            "nothing can be walked on; try another --up, a greater --slope, a lower --headroom, or --scale if the unit is not the metre",
        ));
    }
    level.set_y_up(is_y_up);
    level.set_y_down(is_y_up);
    drawing.notes.push(format!("{} taken as up (--up)", if is_y_up { "y" } else { "z" }));
    drawing.finished = Some(level);
    Ok(drawing)
}
