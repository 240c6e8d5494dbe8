//! Tiled maps. A tile is one unit, from the top left.

mod inflate;
mod json;
mod load;
mod shapes;

use std::collections::BTreeSet;

use cmm_build::Role;
use glam::{DAffine2, DMat2, DVec2};
use tiled::{Layer, LayerTile, LayerType, Map, Object, Orientation, TileLayer};

use super::Source;
use crate::boundary::around_set;
use crate::drawing::{Drawing, bounds};
use crate::error::LevelError;
use crate::layers::{Layers, usual_role};
use crate::text::{counted, quote};
use shapes::Screen;

/// A layer that is no group.
struct Leaf<'map> {
    layer: Layer<'map>,
    /// Its name and class, then those of the groups round it.
    names: Vec<String>,
    offset: DVec2,
}

fn collect_leaves<'map>(layer: Layer<'map>, outer_names: &[String], outer_offset: DVec2, leaves: &mut Vec<Leaf<'map>>) {
    let names: Vec<String> = [&layer.name, &layer.user_type].into_iter().chain(outer_names).cloned().collect();
    let offset = outer_offset + DVec2::new(layer.offset_x.into(), layer.offset_y.into());
    match layer.layer_type() {
        LayerType::Group(group) => group.layers().for_each(|inner| collect_leaves(inner, &names, offset, leaves)),
        _ => leaves.push(Leaf { layer, names, offset }),
    }
}

/// In rows from the top.
fn for_each_tile<'map>(
    layer: &TileLayer<'map>,
    mut visit: impl FnMut(([i32; 2], LayerTile<'map>)) -> Result<(), LevelError>,
) -> Result<(), LevelError> {
    let cells = |width: i32, height: i32| (0..height).flat_map(move |y| (0..width).map(move |x| (x, y)));
    match layer {
        TileLayer::Finite(layer) => cells(layer.width() as i32, layer.height() as i32)
            .filter_map(|(x, y)| Some(([x, y], layer.get_tile(x, y)?)))
            .try_for_each(&mut visit),
        TileLayer::Infinite(layer) => {
            const SIDE: i32 = tiled::ChunkData::WIDTH as i32;
            let mut tiles = Vec::new();
            for ((column, row), chunk) in layer.chunks() {
                tiles.extend(
                    cells(SIDE, SIDE)
                        .filter_map(|(x, y)| Some(([column * SIDE + x, row * SIDE + y], chunk.get_tile(x, y)?))),
                );
            }
            tiles.sort_by_key(|&([x, y], _)| (y, x));
            tiles.into_iter().try_for_each(visit)
        }
    }
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let mut drawing = Drawing::planar(true);
    let map = load::load(source)?;
    let mut leaves = Vec::new();
    map.layers().for_each(|layer| collect_leaves(layer, &[], DVec2::ZERO, &mut leaves));
    let names: Vec<&str> = leaves.iter().flat_map(|leaf| &leaf.names).map(String::as_str).collect();
    let layers = Layers::choose(&names, source.options, &mut drawing.notes)?;

    let mut reader =
        Reader { drawing, screen: screen_of(&map)?, source, painted: None, shaped_tiles: 0, classed_objects: 0 };
    for leaf in &leaves {
        reader.read(leaf, leaf.names.iter().find_map(|name| layers.role(name)))?;
    }
    if !layers.any_chosen && reader.shaped_tiles + reader.classed_objects == 0 {
        let object_layers: Vec<_> = leaves.iter().filter(|leaf| leaf.layer.as_object_layer().is_some()).collect();
        let [only] = object_layers[..] else { return Err(Layers::none_found(&names)) };
        reader.drawing.notes.push(format!("walls from {}, the only object layer (--layer)", quote(&only.layer.name)));
        reader.read(only, Some(Role::Obstacle))?;
    }

    let Reader { mut drawing, painted, shaped_tiles, classed_objects, .. } = reader;
    if shaped_tiles > 0 {
        drawing.notes.push(format!("walls from the collision shapes of {}", counted(shaped_tiles, "tile")));
    }
    if classed_objects > 0 {
        drawing.notes.push(format!("{} chosen by class", counted(classed_objects, "object")));
    }
    drawing.page =
        if map.infinite() { painted } else { Some([DVec2::ZERO, DVec2::new(map.width.into(), map.height.into())]) };
    Ok(drawing)
}

fn screen_of(map: &Map) -> Result<Screen, LevelError> {
    let tile = DVec2::new(map.tile_width.into(), map.tile_height.into());
    if tile.min_element() == 0.0 {
        return Err(LevelError::new("the map's tiles have no size"));
    }
    match map.orientation {
        Orientation::Orthogonal => Ok(Screen::new(tile, DMat2::from_diagonal(tile), DMat2::IDENTITY, false)),
        Orientation::Isometric => {
            let from_tiles = DMat2::from_cols(tile / 2.0, tile.with_x(-tile.x) / 2.0);
            Ok(Screen::new(tile, from_tiles, from_tiles / tile.y, true))
        }
        other => Err(LevelError::new(format!("the map is {other}; only orthogonal and isometric maps are read"))),
    }
}

struct Reader<'a> {
    drawing: Drawing,
    screen: Screen,
    source: Source<'a>,
    /// The box round every tile.
    painted: Option<[DVec2; 2]>,
    shaped_tiles: usize,
    classed_objects: usize,
}

impl Reader<'_> {
    fn read(&mut self, leaf: &Leaf, role: Option<Role>) -> Result<(), LevelError> {
        let place = self.screen.to_tiles * DAffine2::from_translation(leaf.offset);
        let outcome = match leaf.layer.layer_type() {
            LayerType::Tiles(layer) => self.read_tiles(&layer, role, place),
            LayerType::Objects(layer) => layer.objects().try_for_each(|object| self.read_object(&object, role, place)),
            _ => Ok(()),
        };
        outcome.map_err(|error| error.within(format!("layer {}", quote(&leaf.layer.name))))
    }

    /// Whether what is outside the chosen layers may still be a wall.
    fn looks_everywhere(&self) -> bool {
        self.source.options.wall_layers.is_empty()
    }

    fn read_tiles(&mut self, layer: &TileLayer, role: Option<Role>, place: DAffine2) -> Result<(), LevelError> {
        let mut whole = Vec::new();
        for_each_tile(layer, |(cell, tile)| {
            let corner = DVec2::from(cell.map(f64::from));
            self.painted = bounds([corner, corner + 1.0].into_iter().chain(self.painted.into_iter().flatten()));
            let counts = role == Some(Role::Obstacle) || self.looks_everywhere();
            let is_shaped = counts && self.screen.add_tile(&mut self.drawing, &tile, corner, place)?;
            self.shaped_tiles += usize::from(is_shaped);
            if role == Some(Role::Walkable) || role.is_some() && !is_shaped {
                whole.push(cell);
            }
            Ok(())
        })?;
        let Some(role) = role else { return Ok(()) };
        self.drawing.add_cells(
            role,
            around_set(&BTreeSet::from_iter(whole)),
            DAffine2::from_translation(place.translation),
            self.source.options,
        )
    }

    fn read_object(&mut self, object: &Object, layer_role: Option<Role>, place: DAffine2) -> Result<(), LevelError> {
        if layer_role.is_none() && !self.looks_everywhere() {
            return Ok(());
        }
        let role = layer_role.or_else(|| usual_role(&object.user_type).inspect(|_| self.classed_objects += 1));
        let is_shaped = self.screen.add_object(&mut self.drawing, object, role, place)?;
        self.shaped_tiles += usize::from(is_shaped);
        Ok(())
    }
}
