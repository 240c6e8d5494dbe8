//! The Rust side of the crowd comparison, which benches/crowd/compare.py drives.
//!
//! `engine cmm FOLDER KIND AGENTS DENSITY` runs cmm on a scene, and leaves the scene in the folder.
//! `engine detour|dodgy|mesh FOLDER` then runs a peer on it, or bakes the mesh that landmass needs.

mod detour_crowd;
mod dodgy;
mod ours;
mod scenes;

use std::path::Path;

use cmm_benches::trial::{self, Scene};

fn main() {
    let words = Vec::from_iter(std::env::args().skip(1));
    let (engine, folder) = (words[0].as_str(), Path::new(&words[1]));
    if engine == "cmm" {
        let (agents, density) = (words[3].parse().expect("a count"), words[4].parse().expect("a density"));
        return ours::run(folder, &scenes::Setting::new(&words[2], agents, density));
    }
    let scene: Scene = trial::read(&folder.join("scene.json"));
    match engine {
        "dodgy" => dodgy::run(folder, &scene),
        "detour" => detour_crowd::run(folder, &scene),
        "mesh" => detour_crowd::write_mesh(folder),
        other => panic!("there is no engine {other}"),
    }
}
