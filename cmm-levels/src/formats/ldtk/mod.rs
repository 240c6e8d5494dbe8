//! An LDtk project. A cell of the project's grid is one unit.

mod project;

use std::collections::{BTreeMap, BTreeSet};

use cmm_build::Role;
use glam::{DAffine2, DVec2};

use super::Source;
use crate::boundary::around_cells;
use crate::drawing::{Drawing, rectangle};
use crate::error::LevelError;
use crate::layers::{Layers, is_asked_for, listed};
use crate::names::{is_trigger, is_underfoot};
use crate::omissions::Omission;
use crate::text::{counted, decode, quote};
use project::{Layer, LayerDefinition, Project, Room, World};

const HIDDEN: Omission = Omission { noun: "cell", why: "in hidden layers", remedy: "--layer" };
const UNCHOSEN: Omission = Omission { noun: "cell", why: "with other values", remedy: "--layer" };
const ENTITY: Omission = Omission { noun: "instance", why: "of entities", remedy: "--layer" };

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let project: Project = serde_json::from_str(&source.text()).map_err(LevelError::new)?;
    let (mut drawing, unit) = (Drawing::planar(true), project.default_grid_size.unwrap_or(16.0));
    let mut rooms =
        place_rooms([project.world].into_iter().chain(project.worlds).collect(), source, &mut drawing.notes)?;
    for room in rooms.iter_mut().filter(|room| room.layer_instances.is_none()) {
        let Some(name) = &room.external_rel_path else { continue };
        let (path, bytes) = source.neighbour(name)?;
        let whole: Room =
            serde_json::from_str(&decode(&bytes)).map_err(|error| LevelError::at(path.display(), error))?;
        room.layer_instances = whole.layer_instances;
    }
    let (chosen, values) = choose(&project.defs.layers, &rooms, source, &mut drawing.notes)?;
    for room in &rooms {
        let corner = DVec2::new(room.world_x, room.world_y);
        if !chosen.has_ground {
            let far = corner + DVec2::new(room.px_wid, room.px_hei);
            drawing.add_area(Some(Role::Walkable), rectangle([corner / unit, far / unit]))?;
        }
        for layer in room.layer_instances.iter().flatten() {
            let origin = DAffine2::from_translation((corner + DVec2::new(layer.offset_x, layer.offset_y)) / unit);
            add_layer(
                &mut drawing,
                layer,
                origin * DAffine2::from_scale(DVec2::splat(1.0 / unit)),
                (&chosen, &values),
                source,
            )
            .map_err(|error| {
                error.within(format!("level {}, layer {}", quote(&room.identifier), quote(&layer.name)))
            })?;
        }
    }
    Ok(drawing)
}

/// What a value of a layer is.
struct Value<'a> {
    name: &'a str,
    role: Option<Role>,
    is_asked_for: bool,
}

type Values<'a> = BTreeMap<(&'a str, u32), Value<'a>>;

/// `place` takes the layer's pixels to the level.
fn add_layer(
    drawing: &mut Drawing,
    layer: &Layer,
    place: DAffine2,
    (chosen, values): (&Layers, &Values),
    source: Source,
) -> Result<(), LevelError> {
    let is_shown = layer.visible != Some(false) || is_asked_for(&layer.name, source.options);
    for placed in layer.tiles.iter().chain(&layer.entities) {
        let of_layer = chosen.role(&layer.name).filter(|_| !is_trigger(&placed.name));
        let of_tags = placed.tags.iter().find_map(|tag| chosen.role(tag).filter(|&role| role == Role::Obstacle));
        let size = DVec2::from([placed.width, placed.height].map(|side| side.unwrap_or(layer.cell_size)));
        let min = DVec2::from(placed.px) - DVec2::from(placed.pivot) * size;
        // An entity may move or vanish, so its own name does not make it a wall.
        match chosen.role(&placed.name).filter(|_| is_asked_for(&placed.name, source.options)).or(of_tags).or(of_layer)
        {
            Some(_) if !is_shown && !is_asked_for(&placed.name, source.options) => {
                drawing.omissions.add(HIDDEN, &layer.name, 1)
            }
            Some(role) => {
                drawing.add_area(Some(role), rectangle([min, min + size].map(|at| place.transform_point2(at))))?
            }
            None => drawing.omissions.add(ENTITY, &placed.name, usize::from(!placed.name.is_empty())),
        }
    }
    let (columns, rows) = (usize::from(layer.columns), usize::from(layer.rows));
    if layer.cells.is_empty() {
        return Ok(());
    } else if layer.cells.len() != columns * rows {
        return Err(LevelError::new(format!("{} values do not fill {columns} by {rows} cells", layer.cells.len())));
    }
    let mut role_of = |cell: &u32| {
        let value = values.get(&(&layer.name, *cell))?;
        match value.role {
            None => drawing.omissions.add(UNCHOSEN, value.name, 1),
            Some(_) if is_shown || value.is_asked_for => return value.role,
            Some(_) => drawing.omissions.add(HIDDEN, &layer.name, 1),
        }
        None
    };
    let roles = Vec::from_iter(layer.cells.iter().map(&mut role_of));
    for role in [Role::Walkable, Role::Obstacle] {
        let rings = around_cells(layer.columns.into(), layer.rows.into(), |x, y| {
            roles[y as usize * columns + x as usize] == Some(role)
        })?;
        drawing.add_cells(role, rings, place * DAffine2::from_scale(DVec2::splat(layer.cell_size)), source.options)?;
    }
    Ok(())
}

/// A value's own name counts before its group's, and that before its layer's.
fn choose<'a>(
    definitions: &'a [LayerDefinition],
    rooms: &[Room],
    source: Source<'a>,
    notes: &mut Vec<String>,
) -> Result<(Layers<'a>, Values<'a>), LevelError> {
    let grids = Vec::from_iter(definitions.iter().filter(|layer| !layer.int_grid_values.is_empty()));
    let of_grids = grids
        .iter()
        .flat_map(|grid| grid.int_grid_values.iter().flat_map(|value| grid.names_of(value)).chain([&*grid.identifier]));
    let instances = rooms.iter().flat_map(|room| room.layer_instances.iter().flatten());
    let of_others = instances.filter(|layer| !(layer.tiles.is_empty() && layer.entities.is_empty()));
    let is_asked = |name: &&str| is_asked_for(name, source.options);
    let of_others = of_others
        .flat_map(|layer| layer.entities.iter().map(|entity| &*entity.name).filter(is_asked).chain([&*layer.name]));
    let (of_grids, of_others) = (Vec::from_iter(of_grids), BTreeSet::from_iter(of_others));
    let names = Vec::from_iter(of_grids.iter().copied().chain(of_others));
    let layers = Layers::choose(&names, &[], source.options, notes)?;
    let takes_all =
        grids.len() == 1 && of_grids.iter().all(|name| layers.role(name).is_none()) && !names.iter().any(is_asked);
    if takes_all {
        notes.push(format!("walls from {}, the only integer grid (--layer)", quote(&grids[0].identifier)));
    } else if !layers.any_chosen() {
        let names = listed(names.iter().copied());
        return Err(LevelError::new(format!(
            "no layer is named like collision, walls, obstacles or walkable; choose with --layer from {names}"
        )));
    }
    let mut values = BTreeMap::new();
    for grid in grids {
        let of_layer = layers.role(&grid.identifier).or(takes_all.then_some(Role::Obstacle));
        for value in &grid.int_grid_values {
            let names = Vec::from_iter(grid.names_of(value));
            let role = names
                .iter()
                .find_map(|name| layers.role(name))
                .or(of_layer.filter(|_| !names.iter().any(|name| is_trigger(name) || is_underfoot(name))));
            let name = names.first().copied().unwrap_or(&grid.identifier);
            values.insert(
                (&*grid.identifier, value.value),
                Value { name, role, is_asked_for: names.iter().any(is_asked) },
            );
        }
    }
    Ok((layers, values))
}

/// The rooms to read, each at its place in the world.
fn place_rooms(mut worlds: Vec<World>, source: Source, notes: &mut Vec<String>) -> Result<Vec<Room>, LevelError> {
    let names_of = |rooms: &mut dyn Iterator<Item = &Room>| listed(rooms.map(|room| room.identifier.as_str()));
    let (names, asked) =
        (names_of(&mut worlds.iter().flat_map(|world| &world.levels)), Vec::from_iter(source.options.level_names()));
    let is_named = |room: &Room, name: &str| room.identifier.to_lowercase() == name.to_lowercase();
    if let Some(name) =
        asked.iter().find(|name| !worlds.iter().flat_map(|world| &world.levels).any(|room| is_named(room, name)))
    {
        return Err(LevelError::new(format!("there is no level {}; the levels are {names}", quote(name))));
    }
    worlds.iter_mut().for_each(|world| {
        world.levels.retain(|room| asked.is_empty() || asked.iter().any(|name| is_named(room, name)))
    });
    worlds.retain(|world| !world.levels.is_empty());
    // Worlds may each have a level of the same name.
    worlds.truncate(if asked.len() == 1 { 1 } else { usize::MAX });
    let World { world_layout, mut levels } = worlds.pop().ok_or_else(|| LevelError::new("the project has no level"))?;
    let is_linear = world_layout.is_some_and(|layout| layout.starts_with("Linear"));
    let depth = levels.iter().map(|room| room.world_depth).min_by_key(|depth| depth.unsigned_abs()).unwrap_or(0);
    let elsewhere = Vec::from_iter(levels.extract_if(.., |room| room.world_depth != depth));
    if is_linear && levels.len() > 1 || !worlds.is_empty() || !(asked.is_empty() || elsewhere.is_empty()) {
        return Err(LevelError::new(format!("the levels do not share one plane; choose with --level from {names}")));
    } else if is_linear || asked.len() == 1 {
        (levels[0].world_x, levels[0].world_y) = (0.0, 0.0);
    } else if levels.len() > 1 {
        notes.push(format!(
            "the levels {} were joined as they lie in the world (--level)",
            names_of(&mut levels.iter())
        ));
    }
    if !elsewhere.is_empty() {
        notes.push(format!(
            "{} at other depths than {depth} left out: {} (--level)",
            counted(elsewhere.len(), "level"),
            names_of(&mut elsewhere.iter())
        ));
    }
    Ok(levels)
}
