//! One importer for each format, and the choice between them.

#[cfg(feature = "dxf")]
mod dxf;
mod geojson;
mod grid;
#[cfg(feature = "image")]
mod image;
mod ldtk;
mod mesh;
#[cfg(feature = "osm")]
mod osm;
#[cfg(feature = "scene")]
mod scene;
#[cfg(feature = "svg")]
mod svg;
#[cfg(feature = "tiled")]
mod tiled;
mod wkt;

use std::borrow::Cow;
use std::cell::RefCell;
use std::fmt;
use std::path::{Path, PathBuf};

use crate::drawing::Drawing;
use crate::error::LevelError;
use crate::options::ReadOptions;
use crate::text::{self, quote};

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
    /// An LDtk project: `.ldtk`.
    Ldtk,
    /// A Tiled map: `.tmx` or `.tmj`. It needs the cargo feature `tiled`.
    Tiled,
    /// An OpenStreetMap extract: `.osm`, `.pbf` or Overpass's JSON. It needs the cargo feature `osm`.
    Osm,
    /// A floor plan: `.svg`. It needs the cargo feature `svg`.
    Svg,
    /// A CAD drawing: `.dxf`. It needs the cargo feature `dxf`.
    Dxf,
    /// An occupancy image: `.png`, `.pgm`, `.pbm` or `.ppm`. It needs the cargo feature `image`.
    Image,
    /// A ROS map: a `.yaml` file that names an image. It needs the cargo feature `image`.
    RosMap,
    /// A 3D scene: `.obj`. It needs the cargo feature `scene`.
    Obj,
    /// A 3D scene: `.gltf` or `.glb`. It needs the cargo feature `scene`.
    Gltf,
}

const FORMATS: [(Format, &str, &[&str]); 13] = [
    (Format::GeoJson, "GeoJSON", &["geojson", "json", "geojsonl", "ndjson", "geojsons", "geojsonseq", "jsonl"]),
    (Format::Wkt, "WKT", &["wkt", "ewkt"]),
    (Format::Grid, "Moving AI grid", &["map"]),
    (Format::Mesh, "Polyanya mesh", &["mesh"]),
    (Format::Ldtk, "LDtk", &["ldtk"]),
    (Format::Tiled, "Tiled", &["tmx", "tmj"]),
    (Format::Osm, "OpenStreetMap", &["osm", "pbf"]),
    (Format::Svg, "SVG", &["svg"]),
    (Format::Dxf, "DXF", &["dxf"]),
    (Format::Image, "occupancy image", &["png", "pgm", "pbm", "ppm", "pnm"]),
    (Format::RosMap, "ROS map", &["yaml", "yml"]),
    (Format::Obj, "OBJ", &["obj"]),
    (Format::Gltf, "glTF", &["gltf", "glb"]),
];

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(FORMATS[*self as usize].1)
    }
}

impl Format {
    /// The format that an extension such as `tmx` stands for, in any case.
    pub fn from_extension(extension: &str) -> Option<Self> {
        let extension = extension.trim_start_matches('.').to_ascii_lowercase();
        FORMATS.iter().find(|entry| entry.2.contains(&extension.as_str())).map(|entry| entry.0)
    }

    fn from_content(bytes: &[u8]) -> Option<Self> {
        match bytes {
            [0x89, b'P', b'N', b'G', ..] | [b'P', b'1'..=b'6', b' ' | b'\n' | b'\r', ..] => return Some(Self::Image),
            [0, 0, 0, _, 10, 9, b'O', b'S', b'M', ..] => return Some(Self::Osm),
            [b'g', b'l', b'T', b'F', ..] => return Some(Self::Gltf),
            _ => {}
        }
        // Tiled sorts its keys, so those that give it away come last.
        const GLANCE: usize = 4096;
        let start = text::decode(&bytes[..bytes.len().min(GLANCE)]).replace(geojson::SEPARATOR, " ");
        let start = start.trim_start().to_ascii_lowercase();
        let end = text::decode(&bytes[bytes.len().saturating_sub(GLANCE) & !1..]);
        let starts_with = |words: &[&str]| words.iter().any(|word| start.starts_with(word));
        let (is_json, is_xml) = (starts_with(&["{"]), starts_with(&["<"]));
        [
            (Self::Ldtk, is_json && (start.contains("ldtk project") || start.contains("\"jsonversion\""))),
            (Self::Tiled, is_json && (start.contains("\"tilewidth\"") || end.contains("\"tilewidth\""))),
            (Self::Osm, is_json && start.contains("\"elements\"") && !start.contains("\"features\"")),
            (Self::GeoJson, is_json && start.contains("\"coordinates\"")),
            (Self::Gltf, is_json && (start.contains("\"accessors\"") || start.contains("\"asset\""))),
            (Self::Svg, is_xml && start.contains("<svg")),
            (Self::Osm, is_xml && start.contains("<osm")),
            (Self::Tiled, is_xml && start.contains("<map")),
            (Self::Wkt, wkt::starts_like(&start)),
            (Self::Grid, starts_with(&["type "])),
            (Self::Mesh, starts_with(&["mesh"])),
            (Self::Dxf, start.split_whitespace().take(2).eq(["0", "section"]) || starts_with(&["autocad binary"])),
            (Self::Image, start.split_whitespace().next().is_some_and(|word| ["p1", "p2", "p3"].contains(&word))),
            (Self::RosMap, starts_with(&["image:"])),
            (Self::Obj, starts_with(&["v ", "mtllib "])),
        ]
        .into_iter()
        .find_map(|(format, fits)| fits.then_some(format))
    }

    pub(crate) fn parse(self, source: Source) -> Result<Drawing, LevelError> {
        let parse = match self {
            Self::GeoJson => geojson::parse,
            Self::Wkt => wkt::parse,
            Self::Grid => grid::parse,
            Self::Mesh => mesh::parse,
            Self::Ldtk => ldtk::parse,
            #[cfg(feature = "tiled")]
            Self::Tiled => tiled::parse,
            #[cfg(feature = "osm")]
            Self::Osm => osm::parse,
            #[cfg(feature = "svg")]
            Self::Svg => svg::parse,
            #[cfg(feature = "dxf")]
            Self::Dxf => dxf::parse,
            #[cfg(feature = "image")]
            Self::Image => image::parse,
            #[cfg(feature = "image")]
            Self::RosMap => image::parse_ros,
            #[cfg(feature = "scene")]
            Self::Obj => scene::parse_obj,
            #[cfg(feature = "scene")]
            Self::Gltf => scene::parse_gltf,
            #[allow(unreachable_patterns)]
            _ => return Err(LevelError::new(format!("cmm-levels was built without the cargo feature for {self}"))),
        };
        parse(source)
    }

    /// The flags that were given and that this format has no use for.
    pub(crate) fn idle_flags(self, options: &ReadOptions) -> impl Iterator<Item = &'static str> {
        use Format::*;
        let flags: [(_, _, &[Self]); 14] = [
            ("preset", options.preset.is_some(), &[GeoJson, Osm]),
            ("polygons", options.polygons.is_some(), &[GeoJson, Wkt, Osm, Svg, Dxf]),
            ("layer", options.names_layers(), &[Ldtk, Tiled, Svg, Dxf]),
            ("where", !options.filter.is_empty(), &[GeoJson, Osm, Tiled]),
            ("smooth", options.smooth.is_some(), &[Grid, Ldtk, Tiled, Image, RosMap]),
            ("threshold", options.threshold.is_some(), &[Image, RosMap]),
            ("level", options.level_names().next().is_some(), &[Ldtk]),
            ("up", options.up.is_some(), &[Obj, Gltf]),
            ("slope", options.slope.is_some(), &[Obj, Gltf]),
            ("gap", options.gap.is_some(), &[Obj, Gltf]),
            ("seed-point", !options.seeds.is_empty(), &[Obj, Gltf]),
            ("navmesh", options.nav_mesh, &[Obj, Gltf]),
            ("step", options.step.is_some(), &[Obj, Gltf, GeoJson]),
            ("headroom", options.headroom.is_some(), &[Obj, Gltf, GeoJson]),
        ];
        flags.into_iter().filter(move |(_, given, users)| *given && !users.contains(&self)).map(|flag| flag.0)
    }
}

/// What an importer reads.
#[derive(Clone, Copy)]
pub(crate) struct Source<'a> {
    pub bytes: &'a [u8],
    pub path: Option<&'a Path>,
    pub options: &'a ReadOptions,
    /// The other files that have been read.
    pub files: &'a RefCell<Vec<PathBuf>>,
}

impl<'a> Source<'a> {
    pub fn text(self) -> Cow<'a, str> {
        text::decode(self.bytes)
    }

    pub fn format(self) -> Result<Format, LevelError> {
        let by_extension = || Format::from_extension(self.path?.extension()?.to_str()?);
        self.options.format.or_else(|| Format::from_content(self.bytes)).or_else(by_extension).ok_or_else(|| {
            let extensions: Vec<&str> = FORMATS.iter().flat_map(|entry| entry.2.iter().take(2)).copied().collect();
            LevelError::new(format!("not a level in a known format ({})", extensions.join(", ")))
        })
    }

    /// Reads a file that this one names, and lists it as an input.
    pub fn neighbour(self, name: &str) -> Result<(PathBuf, Vec<u8>), LevelError> {
        let folder = self.path.and_then(Path::parent);
        let folder = folder
            .ok_or_else(|| LevelError::new(format!("it needs the file {}, so read it by its path", quote(name))))?;
        let path = folder.join(name.replace('\\', "/"));
        // A pipe or a device might never end.
        let bytes = match path.metadata() {
            Ok(metadata) if !metadata.is_file() => Err(std::io::Error::other("not a plain file")),
            _ => text::read_limited(&path),
        };
        let bytes = bytes.map_err(|error| LevelError::at(path.display(), error))?;
        self.files.borrow_mut().push(path.clone());
        Ok((path, bytes))
    }
}
