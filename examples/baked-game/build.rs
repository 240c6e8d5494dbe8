//! Bakes the level whenever it, or a file that it names, changes.

use std::error::Error;
use std::path::{Path, PathBuf};

use cmm_levels::{ReadOptions, read_level_with};

fn main() -> Result<(), Box<dyn Error>> {
    let level = Path::new("../../data/courtyard.wkt");
    let imported = read_level_with(level, &ReadOptions::default()).map_err(|error| error.to_string())?;
    for file in imported.files.iter().map(PathBuf::as_path).chain([level]) {
        println!("cargo::rerun-if-changed={}", file.display());
    }
    cmm_build::bake(&imported.level)?.save(Path::new(&std::env::var("OUT_DIR")?).join("level.cmm"))?;
    Ok(())
}
