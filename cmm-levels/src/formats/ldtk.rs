//! The integer grids of an LDtk project. A cell of the project's grid is one unit.

use std::collections::BTreeMap;

use cmm_build::Role;
use glam::{DAffine2, DVec2};
use serde::Deserialize;

use super::Source;
use crate::boundary::around_cells;
use crate::drawing::{Drawing, rectangle};
use crate::error::LevelError;
use crate::layers::{Layers, listed};
use crate::text::{decode, quote};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Project {
    default_grid_size: Option<f64>,
    defs: Definitions,
    #[serde(flatten)]
    world: World,
    #[serde(default)]
    worlds: Vec<World>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct World {
    world_layout: Option<String>,
    levels: Vec<Room>,
}

#[derive(Deserialize)]
struct Definitions {
    layers: Vec<LayerDefinition>,
}

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct LayerDefinition {
    identifier: String,
    #[serde(default)]
    int_grid_values: Vec<ValueDefinition>,
}

#[derive(Deserialize)]
struct ValueDefinition {
    value: u32,
    identifier: Option<String>,
}

/// What LDtk calls a level.
#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Room {
    identifier: String,
    world_x: f64,
    world_y: f64,
    #[serde(default)]
    world_depth: i32,
    px_wid: f64,
    px_hei: f64,
    external_rel_path: Option<String>,
    layer_instances: Option<Vec<Layer>>,
}

#[derive(Deserialize)]
struct Layer {
    #[serde(rename = "__identifier")]
    name: String,
    #[serde(rename = "__cWid")]
    columns: u16,
    #[serde(rename = "__cHei")]
    rows: u16,
    #[serde(rename = "__gridSize")]
    cell_size: f64,
    #[serde(rename = "__pxTotalOffsetX", default)]
    offset_x: f64,
    #[serde(rename = "__pxTotalOffsetY", default)]
    offset_y: f64,
    #[serde(rename = "intGridCsv")]
    cells: Vec<u32>,
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let project: Project = serde_json::from_str(&source.text()).map_err(LevelError::new)?;
    let mut drawing = Drawing::planar(true);
    let grids: Vec<_> = project.defs.layers.iter().filter(|layer| !layer.int_grid_values.is_empty()).collect();
    let roles = value_roles(&grids, source, &mut drawing.notes)?;
    let marks_ground = roles.values().any(|&role| role == Role::Walkable);
    let unit = project.default_grid_size.unwrap_or(16.0);
    let worlds = [project.world].into_iter().chain(project.worlds).collect();

    for mut room in place_rooms(worlds, source, &mut drawing.notes)? {
        if let (None, Some(name)) = (&room.layer_instances, &room.external_rel_path) {
            let (path, bytes) = source.neighbour(name)?;
            let whole: Room =
                serde_json::from_str(&decode(&bytes)).map_err(|error| LevelError::at(path.display(), error))?;
            room.layer_instances = whole.layer_instances;
        }
        let corner = DVec2::new(room.world_x, room.world_y);
        if !marks_ground {
            let far = corner + DVec2::new(room.px_wid, room.px_hei);
            drawing.add_area(Some(Role::Walkable), rectangle([corner / unit, far / unit]))?;
        }
        for layer in room.layer_instances.iter().flatten().filter(|layer| !layer.cells.is_empty()) {
            let (columns, rows) = (usize::from(layer.columns), usize::from(layer.rows));
            if layer.cells.len() != columns * rows {
                let place = format!("level {}, layer {}", quote(&room.identifier), quote(&layer.name));
                return Err(LevelError::at(
                    place,
                    format!("{} values do not fill {columns} by {rows} cells", layer.cells.len()),
                ));
            }
            let place = DAffine2::from_translation((corner + DVec2::new(layer.offset_x, layer.offset_y)) / unit)
                * DAffine2::from_scale(DVec2::splat(layer.cell_size / unit));
            for role in [Role::Walkable, Role::Obstacle] {
                let has_role =
                    |x, y| roles.get(&(&layer.name, layer.cells[y as usize * columns + x as usize])) == Some(&role);
                let rings = around_cells(layer.columns.into(), layer.rows.into(), has_role)?;
                drawing.add_cells(role, rings, place, source.options)?;
            }
        }
    }
    Ok(drawing)
}

/// The role of each value of each layer. A value's own name counts before its layer's.
fn value_roles<'a>(
    grids: &[&'a LayerDefinition],
    source: Source,
    notes: &mut Vec<String>,
) -> Result<BTreeMap<(&'a str, u32), Role>, LevelError> {
    let value_names =
        |grid: &'a LayerDefinition| grid.int_grid_values.iter().filter_map(|value| value.identifier.as_deref());
    let names: Vec<&str> = grids.iter().flat_map(|grid| value_names(grid).chain([grid.identifier.as_str()])).collect();
    let layers = Layers::choose(&names, source.options, notes)?;
    match grids {
        _ if layers.any_chosen => {}
        [only] => notes.push(format!("walls from {}, the only integer grid (--layer)", quote(&only.identifier))),
        _ => return Err(Layers::none_found(&names)),
    }
    let mut roles = BTreeMap::new();
    for grid in grids {
        let of_layer = layers.role(&grid.identifier).or((!layers.any_chosen).then_some(Role::Obstacle));
        for value in &grid.int_grid_values {
            let role = value.identifier.as_ref().and_then(|name| layers.role(name)).or(of_layer);
            roles.extend(role.map(|role| ((grid.identifier.as_str(), value.value), role)));
        }
    }
    Ok(roles)
}

/// The rooms to read, each at its place in the world.
fn place_rooms(mut worlds: Vec<World>, source: Source, notes: &mut Vec<String>) -> Result<Vec<Room>, LevelError> {
    worlds.retain(|world| !world.levels.is_empty());
    let names = listed(worlds.iter().flat_map(|world| &world.levels).map(|room| room.identifier.as_str()));
    if let Some(name) = &source.options.level {
        let room =
            worlds.into_iter().flat_map(|world| world.levels).find(|room| room.identifier.eq_ignore_ascii_case(name));
        let room =
            room.ok_or_else(|| LevelError::new(format!("there is no level {}; the levels are {names}", quote(name))))?;
        return Ok(vec![Room { world_x: 0.0, world_y: 0.0, ..room }]);
    }
    let World { world_layout, mut levels } = worlds.pop().ok_or_else(|| LevelError::new("the project has no level"))?;
    let is_linear = world_layout.is_some_and(|layout| layout.starts_with("Linear"));
    if is_linear && levels.len() == 1 {
        (levels[0].world_x, levels[0].world_y) = (0.0, 0.0);
    } else if is_linear || !worlds.is_empty() || levels.iter().any(|room| room.world_depth != levels[0].world_depth) {
        return Err(LevelError::new(format!("the levels do not share one plane; choose with --level from {names}")));
    } else if levels.len() > 1 {
        notes.push(format!("the levels {names} were joined as they lie in the world (--level)"));
    }
    Ok(levels)
}
