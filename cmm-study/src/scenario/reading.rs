//! The keys that say how to read a scenario's level. They are the flags of `cmm build`.

use cmm_levels::internal::quote;
use cmm_levels::{Format, Preset, ReadOptions, Role, Up};

use super::Source;
use super::file::{self, File, Names};
use crate::error::StudyError;

fn listed(names: Option<&Names>) -> Vec<String> {
    match names {
        None => Vec::new(),
        Some(Names::One(name)) => vec![name.clone()],
        Some(Names::Several(names)) => names.clone(),
    }
}

/// All but the scale.
pub fn options(source: &Source, file: &File) -> Result<ReadOptions, StudyError> {
    let mut options = ReadOptions::default();
    if let Some(format) = &file.format {
        let unknown = || source.at(format, format!("{} is not a level's extension", quote(format.get_ref())));
        options.format = Some(Format::from_extension(format.get_ref()).ok_or_else(unknown)?);
    }
    if let Some(conditions) = &file.r#where {
        for condition in listed(Some(conditions.get_ref())) {
            options.filter.push(condition.parse().map_err(|error| source.at(conditions, error))?);
        }
    }
    options.polygons = file.polygons.map(|polygons| match polygons {
        file::Polygons::Walkable => Role::Walkable,
        file::Polygons::Obstacles => Role::Obstacle,
    });
    options.up = file.up.map(|up| match up {
        file::Up::Y => Up::Y,
        file::Up::Z => Up::Z,
    });
    options.preset = file.preset.map(|file::Preset::Pedestrian| Preset::Pedestrian);
    options.wall_layers = listed(file.layer.as_ref());
    options.walkable_layers = listed(file.walkable_layer.as_ref());
    options.levels = listed(file.levels.as_ref());
    options.lonlat = file.planar.then_some(false);
    options.seeds = file.seed_points.iter().map(|&point| point.into()).collect();
    (options.margin, options.smooth, options.threshold) = (file.margin, file.smooth, file.threshold);
    (options.slope, options.step, options.headroom) = (file.slope, file.step, file.headroom);
    (options.gap, options.nav_mesh) = (file.gap, file.navmesh);
    Ok(options)
}
