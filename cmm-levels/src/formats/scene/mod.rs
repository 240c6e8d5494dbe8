//! 3D scenes: a soup of triangles, from which the walkable surface is taken.

mod gltf;
mod marking;
mod obj;
mod parts;

use cmm_build::{BuildError, SceneNote, SceneNoteKind};

use super::Source;
use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::options::{ReadOptions, Up};
use crate::text::counted;
use parts::Parts;

/// In metres. The gaps of a ready-made mesh are its walls, so only its cracks are closed.
const NAV_MESH_GAP: f64 = 0.01;
/// In metres. A scene that is wider was probably made in another unit.
const WIDEST_LIKELY: f64 = 20_000.0;

pub fn parse_obj(source: Source) -> Result<Drawing, LevelError> {
    drawing_of(source.options, |parts| obj::read(&source.text(), parts))
}

pub fn parse_gltf(source: Source) -> Result<Drawing, LevelError> {
    drawing_of(source.options, |parts| gltf::read(source, parts))
}

fn drawing_of(
    options: &ReadOptions,
    read: impl FnOnce(&mut Parts) -> Result<(), LevelError>,
) -> Result<Drawing, LevelError> {
    let (mut parts, is_y_up) = (Parts::default(), options.up != Some(Up::Z));
    let scene = &mut parts.scene;
    (parts.scale, scene.y_up, scene.is_nav_mesh) = (options.scale.unwrap_or(1.0), is_y_up, options.nav_mesh);
    scene.slope = options.slope.unwrap_or(scene.slope);
    scene.step = options.step.unwrap_or(scene.step);
    scene.headroom = options.headroom.unwrap_or(scene.headroom);
    scene.gap = options.gap.unwrap_or(if options.nav_mesh { NAV_MESH_GAP } else { scene.gap });
    scene.seeds.clone_from(&options.seeds);
    read(&mut parts)?;
    let doors = parts.finish_lines()?;
    if parts.taken == 0 {
        return Err(LevelError::new("there is no triangle with any area; export the scene with its faces"));
    }

    let (mut level, found) = parts.scene.level_with_notes().map_err(|error| match error {
        BuildError::NoWalkableArea => LevelError::new(
            "nothing can be walked on; try another --up, a greater --slope, a lower --headroom, or --scale if the unit is not the metre",
        ),
        error => LevelError::new(error),
    })?;
    doors.into_iter().for_each(|door| level.add_door(door));
    let mut drawing = Drawing::planar(is_y_up);
    let left_out = [(parts.without_area, "with no area"), (parts.ignored, "that are hidden or marked to be ignored")];
    let left_out = left_out.into_iter().filter(|entry| entry.0 > 0);
    drawing.notes.extend(left_out.map(|(count, why)| format!("{} {why} left out", counted(count, "triangle"))));
    drawing.notes.push(format!("{} taken as up (--up)", if is_y_up { "y" } else { "z" }));
    drawing.notes.extend(found.chunk_by(|one, other| one.kind == other.kind).map(in_words));
    if let Some(width) =
        level.bounds().map(|[min, max]| (max - min).max_element()).filter(|&width| width > WIDEST_LIKELY)
    {
        drawing
            .notes
            .push(format!("the ground is {:.0} km across; give --scale if its unit is not the metre", width / 1e3));
    }
    drawing.finished = Some(level);
    Ok(drawing)
}

/// For the notes of one kind.
fn in_words(notes: &[SceneNote]) -> String {
    const PLACES_SHOWN: usize = 3;
    let shown =
        notes.iter().take(PLACES_SHOWN).map(|note| format!("{:.2},{:.2},{:.2}", note.at.x, note.at.y, note.at.z));
    let more =
        if notes.len() > PLACES_SHOWN { format!(" and {} more", notes.len() - PLACES_SHOWN) } else { String::new() };
    let (places, area) = (Vec::from_iter(shown).join(" ") + &more, notes.iter().map(|note| note.area).sum::<f64>());
    match notes[0].kind {
        SceneNoteKind::Steep => {
            format!("steep ground parts the map at {places} (--slope, or --navmesh if all of it can be walked on)")
        }
        SceneNoteKind::Low => format!("a low ceiling parts the map at {places} (--headroom)"),
        SceneNoteKind::Enclosed => {
            format!("{area:.0} m² of ground inside solids left out, at {places} (--seed-point keeps it)")
        }
        _ => format!("{area:.0} m² of ground that no seed reaches left out, at {places} (--seed-point)"),
    }
}
