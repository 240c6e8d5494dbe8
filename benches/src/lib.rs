//! The scenes of every benchmark. Public levels are read from the folder in `CMM_CORPUS`.

pub mod trial;

use std::path::Path;

use cmm_build::Level;
use cmm_crowd::{Agent, Crowd, CrowdOptions};
use cmm_levels::generate;
use cmm_map::{CorridorMap, DVec2};

/// The size of the benchmark crowd.
pub const AGENTS: usize = 10_000;
/// Their radius.
pub const RADIUS: f64 = 0.25;
/// The time step.
pub const DT: f64 = 0.1;

const CORPUS: [(&str, &str); 6] = [
    ("maze", "grids/maze-128-128-2.map"),
    ("blocks", "grids/random-64-64-20.map"),
    ("iron-harvest", "games/scene_mp_2p_01.mesh"),
    ("berlin", "grids/Berlin_1_256.map"),
    ("helsinki", "cities/helsinki-streets.wkt"),
    ("aurora", "games/aurora-merged.mesh"),
];

/// The named levels, less those of the corpus if it is not there.
pub fn levels<'a>(names: &[&'a str]) -> Vec<(&'a str, Level)> {
    let level = |name: &str| match name {
        "village" => Some(generate::village(generate::VILLAGE_SIZE, 0).expect("the usual size is allowed").level()),
        "city" => Some(generate::city(generate::CITY_SIZE, 0).expect("the usual size is allowed").level()),
        "large-city" => Some(generate::city(10.0 * generate::CITY_SIZE, 0).expect("the size is allowed").level()),
        _ => {
            let (_, file) = CORPUS.iter().find(|entry| entry.0 == name).expect("the level has an entry");
            let Some(corpus) = std::env::var_os("CMM_CORPUS") else {
                eprintln!("skipping {name}: CMM_CORPUS is not set");
                return None;
            };
            Some(cmm_levels::read_level(Path::new(&corpus).join(file)).unwrap_or_else(|error| panic!("{error}")))
        }
    };
    names.iter().filter_map(|&name| Some((name, level(name)?))).collect()
}

/// The named levels, baked.
pub fn maps<'a>(names: &[&'a str]) -> Vec<(&'a str, CorridorMap)> {
    levels(names).into_iter().map(|(name, level)| (name, cmm_build::bake(&level).expect("the level bakes"))).collect()
}

/// Uniformly random places at which a disc fits.
pub fn places(map: &CorridorMap, count: usize, radius: f64) -> Vec<DVec2> {
    Crowd::new(map, CrowdOptions::default())
        .and_then(|mut crowd| crowd.free_places(count, radius))
        .expect("there is room")
        .into_iter()
        .map(|place| place.xy())
        .collect()
}

/// Roaming agents that have walked for two minutes, so that they have left their even start and
/// gathered where their routes meet.
pub fn mixed_crowd(map: &CorridorMap, threads: usize) -> Crowd {
    let mut options = CrowdOptions::default();
    options.threads = threads;
    let mut crowd = Crowd::new(map, options).expect("the options are valid");
    for place in places(map, AGENTS, RADIUS) {
        crowd.add(Agent::at(place).radius(RADIUS).roam()).expect("the place is free");
    }
    (0..(120.0 / DT) as u32).for_each(|_| crowd.step(DT).expect("the time step is valid"));
    crowd
}
