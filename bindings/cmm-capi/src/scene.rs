//! Levels from triangles.

use std::mem::MaybeUninit;

use cmm_build::{DVec3, Scene};

use crate::map::{CmmLevel, LEVELS};
use crate::pointers::{CmmPoint, give, list};
use crate::status::{CmmStatus, Failure, guard};

/// What can be walked on in a 3D scene, in metres and degrees.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmSceneOptions {
    /// The steepest ground.
    pub slope: f64,
    /// The highest step.
    pub step: f64,
    /// The lowest ceiling.
    pub headroom: f64,
    /// The widest gap that a foot steps across.
    pub gap: f64,
    /// The vertices and the seeds have y up. Their x, z and y are then the x, y and z of every other call.
    pub y_up: bool,
    /// Every triangle is ground, as in a ready-made navigation mesh.
    pub is_nav_mesh: bool,
}

/// Gives the usual settings, with z up.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_scene_options_default(options: Option<&mut MaybeUninit<CmmSceneOptions>>) -> CmmStatus {
    let Scene { slope, step, headroom, gap, y_up, is_nav_mesh, .. } = Scene::new();
    guard(|| give(options, "options", || Ok(CmmSceneOptions { slope, step, headroom, gap, y_up, is_nav_mesh })))
}

/// Finds the walkable surface of some triangles, three indices each, anticlockwise as seen from outside. If there are
/// seeds, only the ground that they reach is kept.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_level_from_triangles(
    vertices: *const CmmPoint,
    vertex_count: usize,
    indices: *const u32,
    index_count: usize,
    seeds: *const CmmPoint,
    seed_count: usize,
    options: CmmSceneOptions,
    level: Option<&mut MaybeUninit<CmmLevel>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let (vertices, indices, seeds) = unsafe {
            (
                list(vertices, vertex_count, "vertices")?,
                list(indices, index_count, "indices")?,
                list(seeds, seed_count, "seeds")?,
            )
        };
        let (triangles, []) = indices.as_chunks::<3>() else {
            return Err(Failure::argument("the indices must come in threes"));
        };
        if let Some(index) = indices.iter().find(|&&index| index as usize >= vertex_count) {
            return Err(Failure::argument(format!("the index {index} is beyond the {vertex_count} vertices")));
        }
        let (mut scene, in_space) = (Scene::new(), |&CmmPoint { x, y, z }: &CmmPoint| DVec3::new(x, y, z));
        (scene.slope, scene.step, scene.headroom, scene.gap) =
            (options.slope, options.step, options.headroom, options.gap);
        (scene.y_up, scene.is_nav_mesh, scene.seeds) =
            (options.y_up, options.is_nav_mesh, seeds.iter().map(in_space).collect());
        scene.add_triangles(triangles.iter().map(|corners| corners.map(|index| in_space(&vertices[index as usize]))));
        give(level, "level", || Ok(CmmLevel { id: LEVELS.insert(scene.level()?) }))
    })
}
