//! A scenario's level, with the doors and links that the scenario adds.

use std::path::PathBuf;

use cmm_levels::{Format, ReadOptions};
use cmm_map::{CorridorMap, Door};
use serde_spanned::Spanned;

use super::file::File;
use super::source::span;
use super::{Source, facilities, reading};
use crate::error::StudyError;

/// What was made of a level.
#[derive(Clone)]
pub struct Baked {
    pub map: CorridorMap,
    /// Of its settings and its files, so it is the same for every builder. None if the map came ready.
    pub checksum: Option<u32>,
    pub files: Vec<PathBuf>,
    pub notes: Vec<String>,
}

impl From<CorridorMap> for Baked {
    fn from(map: CorridorMap) -> Self {
        Self { map, checksum: None, files: Vec::new(), notes: Vec::new() }
    }
}

pub fn is_lonlat(file: &File) -> bool {
    file.lonlat.as_ref().is_some_and(|lonlat| *lonlat.get_ref())
}

/// Names a level by its settings and the contents of its files.
fn checksum(settings: &str, files: &[PathBuf]) -> Option<u32> {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(settings.as_bytes());
    for file in files {
        hasher.update(&std::fs::read(file).ok()?);
    }
    Some(hasher.finalize())
}

impl Source {
    /// All that the map is made from, besides its files. Snapshots hold its checksum.
    pub fn level_key(&self, file: &File) -> Result<String, StudyError> {
        let doors = file.door.iter().map(|door| (door.name.get_ref(), door.line.as_ref().map(Spanned::get_ref)));
        let texts = [&file.level, &file.wkt].map(|text| text.as_ref().map(Spanned::get_ref));
        let mut key = format!("{:?}", (texts, file.scale.as_ref().map(Spanned::get_ref), Vec::from_iter(doors)));
        let unprojected = Self { projection: None, ..self.clone() };
        let (options, links) = (reading::options(self, file)?, facilities::links(&unprojected, file)?);
        if options != ReadOptions::default() || !links.is_empty() || is_lonlat(file) {
            key += &format!("{:?}", (options, links, is_lonlat(file)));
        }
        Ok(key)
    }

    pub fn bake(&self, file: &File, key: &str) -> Result<Baked, StudyError> {
        let mut options = reading::options(self, file)?;
        let (given, path) = match (&file.level, &file.wkt) {
            (Some(name), None) => (name, Some(self.path_of(name.get_ref()))),
            (None, Some(text)) => (text, None),
            _ => return Err(self.error(None, "a scenario needs either `level`, a file, or `wkt`, the level itself")),
        };
        let mut files = Vec::from_iter(path.clone());
        if let Some(path) =
            path.as_ref().filter(|path| path.extension().is_some_and(|own| own.eq_ignore_ascii_case("cmm")))
        {
            let doors = file.door.iter().map(|door| span(&door.line));
            let lifts = file.lift.iter().map(|lift| span(&lift.stops));
            let escalators = file.escalator.iter().map(|escalator| span(&escalator.line));
            let others = [span(&file.scale), (options != ReadOptions::default()).then(|| given.span())];
            if let Some(span) = doors.chain(lifts).chain(escalators).chain(others).flatten().next() {
                let cause =
                    "a baked map takes no new door or link, no scale and no key for reading; name its level instead";
                return Err(self.error(Some(span), cause));
            }
            let map = CorridorMap::load(path).map_err(|error| self.at(given, error))?;
            return Ok(Baked { map, checksum: checksum(key, &files), files, notes: Vec::new() });
        }
        options.scale = file.scale.as_ref().map(|scale| self.within("scale", scale, 1e-9..=1e9)).transpose()?;
        options.format = if path.is_some() { options.format } else { Some(Format::Wkt) };
        let read = |options: &ReadOptions| match &path {
            Some(path) => cmm_levels::read_level_with(path, options),
            None => cmm_levels::parse_level_with(given.get_ref().as_bytes(), options),
        };
        let mut imported = read(&options).map_err(|error| self.at(given, error))?;
        if is_lonlat(file) && !file.planar && imported.level.projection().is_none() {
            options.lonlat = Some(true);
            imported = read(&options).map_err(|error| self.at(given, error))?;
        }
        let mut level = imported.level;
        let source = Self { projection: level.projection().copied().filter(|_| is_lonlat(file)), ..self.clone() };
        files.extend(imported.files);
        for door in &file.door {
            if let Some(line) = &door.line {
                let [from, to] = source.line(line)?;
                level.add_door(Door::new(door.name.get_ref(), from, to));
            }
        }
        facilities::links(&source, file)?.into_iter().for_each(|link| level.add_link(link));
        let map = cmm_build::bake(&level).map_err(|error| self.at(given, error))?;
        Ok(Baked { map, checksum: checksum(key, &files), files, notes: imported.notes })
    }
}
