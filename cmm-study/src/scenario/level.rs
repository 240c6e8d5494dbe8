//! A scenario's level and its doors.

use std::path::{Path, PathBuf};

use cmm_levels::internal::quote;
use cmm_levels::{Format, ReadOptions};
use cmm_map::{CorridorMap, Door, DoorId};
use serde_spanned::Spanned;

use super::file::File;
use super::{LONGEST, Source};
use crate::error::{StudyError, suggestion};

/// Names a level by its settings and the contents of its files.
pub fn checksum(settings: &str, files: &[PathBuf]) -> Option<u32> {
    let mut hasher = crc32fast::Hasher::new();
    hasher.update(settings.as_bytes());
    for file in files {
        hasher.update(&std::fs::read(file).ok()?);
    }
    Some(hasher.finalize())
}

impl Source {
    /// Adds the files that it reads to `files`.
    pub fn map(&self, file: &File, files: &mut Vec<PathBuf>) -> Result<CorridorMap, StudyError> {
        let mut options = ReadOptions::default();
        options.scale = file.scale.as_ref().map(|scale| self.within("scale", scale, 1e-9..=1e9)).transpose()?;
        let (given, imported) = match (&file.level, &file.wkt) {
            (Some(name), None) => {
                let path = self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(name.get_ref());
                files.push(path.clone());
                if path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("cmm")) {
                    let added = file
                        .door
                        .iter()
                        .find_map(|door| door.line.as_ref().map(Spanned::span))
                        .or(file.scale.as_ref().map(Spanned::span));
                    return match added {
                        Some(span) => Err(self
                            .error(Some(span), "a baked map takes no new door and no scale; name its level instead")),
                        None => CorridorMap::load(path).map_err(|error| self.at(name, error)),
                    };
                }
                (name, cmm_levels::read_level_with(path, &options))
            }
            (None, Some(text)) => {
                options.format = Some(Format::Wkt);
                (text, cmm_levels::parse_level_with(text.get_ref().as_bytes(), &options))
            }
            _ => return Err(self.error(None, "a scenario needs either `level`, a file, or `wkt`, the level itself")),
        };
        let imported = imported.map_err(|error| self.at(given, error))?;
        let mut level = imported.level;
        files.extend(imported.files);
        for door in &file.door {
            if let Some(line) = &door.line {
                let [from, to] = self.line(line)?;
                level.add_door(Door::new(door.name.get_ref(), from, to));
            }
        }
        cmm_build::bake(&level).map_err(|error| self.at(given, error))
    }

    pub fn door_changes(&self, file: &File, map: &CorridorMap) -> Result<Vec<(f64, DoorId, bool)>, StudyError> {
        let mut changes = Vec::new();
        for door in &file.door {
            let (name, known) = (door.name.get_ref(), map.doors().iter().map(|door| door.name.as_str()));
            let unknown = || {
                self.at(
                    &door.name,
                    format!(
                        "the level has no door {}, and no `line` makes one; {}",
                        quote(name),
                        suggestion(name, known)
                    ),
                )
            };
            let id = map.door(name).ok_or_else(unknown)?;
            changes.extend(door.open.map(|is_open| (0.0, id, is_open)));
            for (time, is_open) in
                door.opens.iter().map(|time| (time, true)).chain(door.closes.iter().map(|time| (time, false)))
            {
                changes.push((
                    self.within(if is_open { "opens" } else { "closes" }, time, 0.0..=LONGEST)?,
                    id,
                    is_open,
                ));
            }
        }
        changes.sort_by(|a, b| a.0.total_cmp(&b.0));
        Ok(changes)
    }
}
