//! One importer for each format, and the choice between them.

mod geojson;
mod grid;
mod mesh;
mod wkt;

use std::path::Path;

use cmm_build::Level;

use crate::error::LevelError;
use crate::text;

/// A kind of level file. docs/levels.md says how each is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// GeoJSON: `.geojson` or `.json`.
    GeoJson,
    /// Well-known text: `.wkt`.
    Wkt,
    /// A Moving AI grid: `.map`.
    Grid,
    /// A Polyanya navigation mesh of version 2 or 3: `.mesh`.
    Mesh,
}

impl Format {
    fn from_extension(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "geojson" | "json" => Some(Self::GeoJson),
            "wkt" => Some(Self::Wkt),
            "map" => Some(Self::Grid),
            "mesh" => Some(Self::Mesh),
            _ => None,
        }
    }

    fn from_content(bytes: &[u8]) -> Option<Self> {
        let start = text::decode(&bytes[..bytes.len().min(4096)]).trim_start().to_ascii_lowercase();
        let starts_with = |words: &[&str]| words.iter().any(|word| start.starts_with(word));
        [
            (Self::GeoJson, &["{"][..]),
            (Self::Wkt, &["polygon", "multipolygon", "geometrycollection", "srid"]),
            (Self::Grid, &["type"]),
            (Self::Mesh, &["mesh"]),
        ]
        .into_iter()
        .find_map(|(format, words)| starts_with(words).then_some(format))
    }
}

/// Reads a level file. The format comes from the content or, failing that, the extension.
pub fn read_level(path: impl AsRef<Path>) -> Result<Level, LevelError> {
    let path = path.as_ref();
    let read = || {
        let bytes = text::read_limited(path).map_err(LevelError::new)?;
        let unknown = || LevelError::new("not a level in a known format (GeoJSON, WKT, .map or .mesh)");
        parse_level(&bytes, Format::from_content(&bytes).or_else(|| Format::from_extension(path)).ok_or_else(unknown)?)
    };
    read().map_err(|error| error.in_file(path))
}

/// Reads the contents of a level file.
pub fn parse_level(bytes: &[u8], format: Format) -> Result<Level, LevelError> {
    let text = text::decode(bytes);
    if text.trim().is_empty() {
        return Err(LevelError::new("the file is empty"));
    }
    match format {
        Format::GeoJson => geojson::parse(&text),
        Format::Wkt => wkt::parse(&text),
        Format::Grid => grid::parse(&text),
        Format::Mesh => mesh::parse(&text),
    }
}
