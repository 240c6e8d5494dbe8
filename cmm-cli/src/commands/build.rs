//! `cmm build`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail, ensure};
use cmm_build::{Baked, BuildError, Level, bake_with_report};
use cmm_levels::Format;
use cmm_levels::internal::{counted, quote};
use cmm_map::{CorridorMap, OffMapLink};
use serde::Serialize;
use serde_json::json;

use super::info::Info;
use crate::arguments::Threads;
use crate::coordinates::Coordinates;
use crate::destinations::Destinations;
use crate::output::{extension, milliseconds, note, print, print_json, progress, timed};
use crate::reading::Reading;

#[derive(clap::Args)]
pub struct Args {
    /// GeoJSON, WKT, OpenStreetMap, Tiled, LDtk, SVG, DXF, an image, a ROS map, a .map, a .mesh, OBJ or glTF
    #[arg(required = true, value_name = "LEVEL")]
    levels: Vec<PathBuf>,
    /// The map to write, or a folder for the maps [default: beside each level]
    #[arg(short, long, value_name = "MAP.cmm|DIR")]
    output: Option<PathBuf>,
    #[command(flatten)]
    threads: Threads,
    /// Print one JSON object, with every repair
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    reading: Reading,
}

#[derive(Serialize)]
struct Report {
    level: String,
    map: String,
    format: String,
    #[serde(flatten)]
    info: Info,
    build_ms: f64,
    notes: Vec<String>,
    repairs: Vec<Repairs>,
}

#[derive(Serialize)]
struct Repairs {
    kind: String,
    at: Vec<[f64; 2]>,
}

impl Args {
    pub fn run(self) -> Result<()> {
        let maps = self.destinations()?;
        self.threads.install()?;
        if let [map] = &maps[..] {
            let report = self.build(&self.levels[0], map)?;
            let in_words = || print(format_args!("{}\nbaked in       {:.1} ms", report.info, report.build_ms));
            return if self.json { print_json(&report) } else { in_words() };
        }

        // One bad level must not hide the next one's faults, or hold back the good ones.
        let (mut entries, mut failures) = (Vec::new(), 0);
        for (level, map) in self.levels.iter().zip(&maps) {
            match self.build(level, map) {
                Ok(report) if self.json => entries.push(serde_json::to_value(report)?),
                Ok(report) => print(format_args!("{} baked in {:.1} ms", report.map, report.build_ms))?,
                Err(error) => {
                    note(format_args!("cmm: {error:#}"));
                    entries.push(json!({"level": level.display().to_string(), "error": format!("{error:#}")}));
                    failures += 1;
                }
            }
        }
        if self.json {
            print_json(&json!({"levels": entries, "failures": failures}))?;
        }
        ensure!(failures == 0, "{failures} of {} failed", counted(maps.len(), "level"));
        Ok(())
    }

    /// Each level's map.
    fn destinations(&self) -> Result<Vec<PathBuf>> {
        let names_folder = |path: &Path| path.is_dir() || path.to_string_lossy().ends_with(std::path::is_separator);
        let destination = |level: &PathBuf| match &self.output {
            None => Ok(level.with_extension("cmm")),
            Some(map) if self.levels.len() == 1 && !names_folder(map) => Ok(map.clone()),
            Some(map) if extension(map) == "cmm" && !names_folder(map) => {
                bail!("{}: several levels need a folder for their maps", map.display())
            }
            Some(folder) => {
                std::fs::create_dir_all(folder).with_context(|| folder.display().to_string())?;
                Ok(folder.join(level.file_name().unwrap_or_default()).with_extension("cmm"))
            }
        };
        let maps: Vec<PathBuf> = self.levels.iter().map(destination).collect::<Result<_>>()?;
        let mut sources = BTreeMap::new();
        for (level, map) in self.levels.iter().zip(&maps) {
            // Some file systems ignore case.
            if let Some(other) = sources.insert(map.to_string_lossy().to_lowercase(), level) {
                bail!("{} and {} would both be written to {}", other.display(), level.display(), map.display());
            }
        }
        Ok(maps)
    }

    fn build(&self, level: &Path, destination: &Path) -> Result<Report> {
        const PLACES_SHOWN: usize = 3;
        let name = level.display().to_string();
        let options = self.reading.options();
        let output = Destinations::check([destination])?;
        output.protect(&self.levels)?;
        let (imported, reading_time) = timed(|| cmm_levels::read_level_with(level, &options));
        let mut imported = imported?;
        output.protect(&imported.files)?;
        imported.notes.iter().for_each(|choice| note(format_args!("{name}: {choice}")));
        let (baked, time) = timed(|| bake_with_bar(&imported.level));
        // Finding the ground of a scene is most of its bake.
        let time = if matches!(imported.format, Format::Obj | Format::Gltf) { time + reading_time } else { time };
        let Baked { map, repairs, .. } = baked.with_context(|| name.clone())?;
        map.save(destination)?;
        let in_source = Coordinates { projection: map.projection().copied(), ..Coordinates::default() };
        let info = Info::of(&map, if options.lonlat == Some(true) { in_source } else { Coordinates::default() });
        let doubts = [doubt_of_pieces(info.components, imported.format), doubt_of_links(&map)];
        doubts.iter().flatten().for_each(|doubt| note(format_args!("{name}: {doubt}")));
        imported.notes.extend(doubts.into_iter().flatten());

        // A repair is of use where its author can find it.
        let mut by_kind = Vec::new();
        for group in repairs.chunk_by(|a, b| a.kind == b.kind) {
            let places = group.iter().map(|repair| repair.at / options.scale.unwrap_or(1.0));
            let shown: Vec<String> = places.clone().take(PLACES_SHOWN).map(|at| in_source.show(at)).collect();
            let more = if group.len() > PLACES_SHOWN {
                format!(" and {} more", group.len() - PLACES_SHOWN)
            } else {
                String::new()
            };
            note(format_args!("{name}: {} at {}{more}", group[0].kind, shown.join(" ")));
            by_kind.push(Repairs {
                kind: group[0].kind.to_string(),
                at: places.map(|at| in_source.write_in_plan(at)).collect(),
            });
        }
        Ok(Report {
            level: name,
            map: destination.display().to_string(),
            format: imported.format.to_string(),
            info,
            build_ms: milliseconds(time),
            notes: imported.notes,
            repairs: by_kind,
        })
    }
}

/// A level in very many pieces was probably not read as its maker meant it.
fn doubt_of_pieces(pieces: usize, format: Format) -> Option<String> {
    const MANY: usize = 100;
    let flags = match format {
        Format::Dxf | Format::Svg | Format::Tiled | Format::Ldtk => "--layer or --walkable-layer",
        Format::GeoJson | Format::Wkt => "--polygons or --where",
        Format::Osm => "--where",
        Format::Image | Format::RosMap => "--threshold",
        Format::Obj | Format::Gltf => "--seed-point, --step or --gap",
        _ => return None,
    };
    (pieces >= MANY).then(|| format!("the ground is in {pieces} pieces; if that is not meant, try {flags}"))
}

fn doubt_of_links(map: &CorridorMap) -> Option<String> {
    let loose_end = |link: &OffMapLink| link.positions().into_iter().find(|&end| map.locate(end).is_none());
    let loose = Vec::from_iter(map.links().iter().filter_map(|link| Some((&link.tag, loose_end(link)?))));
    let (tag, end) = loose.first()?;
    let place = Coordinates::of(map, map.projection().copied()).show(*end);
    Some(format!(
        "{} cannot be taken, for an end that is off the ground: first {} at {place}",
        counted(loose.len(), "link"),
        quote(tag)
    ))
}

pub fn bake_with_bar(level: &Level) -> Result<Baked, BuildError> {
    const TICKS: u64 = 1000;
    let bar = progress("baking", TICKS);
    bake_with_report(level, |share| bar.set_position((share * TICKS as f64) as u64))
}
