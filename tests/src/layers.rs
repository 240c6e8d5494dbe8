//! The crowd's modules import each other in one direction.

use std::path::{Path, PathBuf};

/// Each may use only those before it.
const LAYERS: [&str; 18] = [
    "simd",
    "api",
    "workers",
    "store",
    "routing",
    "world",
    "goals",
    "boids",
    "urges",
    "groups",
    "flight",
    "passages",
    "step",
    "snapshot",
    "crowd",
    "observation",
    "saved",
    "bench",
];

fn sources(path: PathBuf) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| sources(entry.unwrap().path())).collect(),
        Err(_) => vec![path],
    }
}

#[test]
fn the_crowds_modules_use_only_those_below_them() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../cmm-crowd/src");
    let rank = |name: &str| LAYERS.iter().position(|layer| *layer == name);
    let mut imports = 0;
    for file in sources(root.clone()).iter().filter(|file| !file.ends_with("lib.rs") && !file.ends_with("tests.rs")) {
        let module = Path::new(file.strip_prefix(&root).unwrap().iter().next().unwrap()).file_stem().unwrap();
        let own = rank(module.to_str().unwrap()).unwrap_or_else(|| panic!("{module:?} has no layer"));
        for line in std::fs::read_to_string(file).unwrap().lines() {
            if let Some(path) = line.strip_prefix("use crate::") {
                let used = rank(path.split([':', ';']).next().unwrap());
                assert!(used.is_some_and(|used| used <= own), "{}: {line}", file.display());
                imports += 1;
            }
        }
    }
    assert!(imports > 100, "{imports}");
}
