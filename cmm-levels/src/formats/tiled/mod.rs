//! Tiled maps. A tile is one unit, from the top left.

mod attributes;
mod cells;
mod document;
mod grid;
mod json;
mod meaning;
mod placing;

use std::collections::{BTreeMap, BTreeSet};

use cmm_build::Role;
use glam::{DAffine2, DVec2, IVec2};

use super::Source;
use crate::drawing::{Drawing, Ring, rectangle};
use crate::error::LevelError;
use crate::layers::{Layers, listed};
use crate::omissions::Omission;
use crate::options::ReadOptions;
use crate::text::{counted, quote};
use attributes::Labels;
use document::{Layer, Map, Object, Placed};
use grid::Orientation;
use meaning::Meaning;

const HIDDEN: Omission = Omission { noun: "hidden thing", why: "that could block", remedy: "--layer" };
const SHAPED: Omission = Omission { noun: "tile", why: "with collision shapes", remedy: "--layer" };
const OBJECT: Omission = Omission { noun: "object", why: "of other layers and classes", remedy: "--layer" };

/// A flag shows a layer, whatever the groups round it do.
fn is_hidden(layer: &Layer, options: &ReadOptions) -> bool {
    layer.labels.iter().take_while(|(labels, _)| !labels.is_asked_for(options)).any(|entry| entry.1)
}

fn choose<'a>(map: &Map, options: &'a ReadOptions, notes: &mut Vec<String>) -> Result<Layers<'a>, LevelError> {
    let [mut shown, mut hidden] = [BTreeSet::new(), BTreeSet::new()];
    for layer in &map.layers {
        let names = if is_hidden(layer, options) { &mut hidden } else { &mut shown };
        let labels = layer.labels.iter().map(|entry| &entry.0).chain(layer.objects.iter().map(|object| &object.labels));
        names.extend(labels.flat_map(Labels::names));
    }
    shown.extend(map.tilesets.tiles().flat_map(|tile| tile.labels.names()));
    Layers::choose(&Vec::from_iter(shown), &Vec::from_iter(hidden), options, notes)
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let (map, options, mut drawing) = (document::load(source)?, source.options, Drawing::planar(true));
    let layers = choose(&map, options, &mut drawing.notes)?;
    let mut reader = Reader { drawing, map: &map, layers, options, guessed: None, shaped_tiles: 0, labelled: [0; 2] };
    reader.read_all()?;
    if let Some(only) = reader.only_object_layer() {
        // With nothing named as a wall, the plain shapes of that layer are the walls.
        (reader.guessed, reader.drawing.omissions) = (Some(only), Default::default());
        reader.read_all()?;
        if reader.drawing.lines().next().is_some() {
            reader
                .drawing
                .notes
                .push(format!("walls from {}, the only object layer (--layer)", quote(&only.labels[0].0.name)));
        }
    }
    reader.finish()
}

struct Reader<'a> {
    drawing: Drawing,
    map: &'a Map,
    layers: Layers<'a>,
    options: &'a ReadOptions,
    guessed: Option<&'a Layer>,
    shaped_tiles: usize,
    /// How many tiles, and how many objects, are walls by their own labels.
    labelled: [usize; 2],
}

/// What a layer hands down to its tiles and objects.
#[derive(Clone, Copy)]
struct Setting<'a> {
    name: &'a str,
    meaning: Option<Meaning>,
    is_hidden: bool,
    /// From its pixels to the level.
    place: DAffine2,
}

impl<'a> Reader<'a> {
    fn meaning(&self, labels: &Labels) -> Option<Meaning> {
        labels.meaning(&self.layers, self.options)
    }

    fn setting(&self, layer: &'a Layer) -> Setting<'a> {
        // Tiles on a layer called `Paths` still have their collision shapes.
        let can_exempt = |labels: &Labels| {
            layer.chunks.is_empty() || !labels.properties.is_empty() || !self.options.filter.is_empty()
        };
        Setting {
            name: &layer.labels[0].0.name,
            meaning: layer.labels.iter().find_map(|entry| {
                self.meaning(&entry.0).filter(|&meaning| meaning != Meaning::NoWall || can_exempt(&entry.0))
            }),
            is_hidden: is_hidden(layer, self.options),
            place: self.map.grid.pixels_to_level() * DAffine2::from_translation(layer.offset),
        }
    }

    fn read_all(&mut self) -> Result<(), LevelError> {
        let layers = &self.map.layers;
        layers.iter().try_for_each(|layer| {
            self.read(layer).map_err(|error| error.within(format!("layer {}", quote(&layer.labels[0].0.name))))
        })
    }

    /// If no wall has been found or asked for.
    fn only_object_layer(&self) -> Option<&'a Layer> {
        let is_empty =
            self.drawing.lines().next().is_none() && !self.layers.any_chosen() && !self.options.picks_features();
        let has_objects = |layer: &&'a Layer| {
            !layer.objects.is_empty() && matches!(self.setting(layer), Setting { meaning: None, is_hidden: false, .. })
        };
        let mut candidates = self.map.layers.iter().filter(has_objects);
        candidates.next().filter(|_| is_empty && candidates.next().is_none())
    }

    fn finish(mut self) -> Result<Drawing, LevelError> {
        let Map { grid, size, layers, .. } = self.map;
        for (count, noun) in self.labelled.into_iter().zip(["placed tile", "object"]).filter(|entry| entry.0 > 0) {
            self.drawing.notes.push(format!("walls from the class or properties of {}", counted(count, noun)));
        }
        if self.shaped_tiles > 0 {
            self.drawing
                .notes
                .push(format!("walls from the collision shapes of {}", counted(self.shaped_tiles, "tile")));
        } else if self.drawing.lines().next().is_none() {
            let names = listed(layers.iter().map(|layer| &*layer.labels[0].0.name));
            self.drawing.notes.push(format!("nothing is a wall; choose with --where, or with --layer from {names}"));
        }
        let painted = layers
            .iter()
            .flat_map(|layer| &layer.chunks)
            .flat_map(|chunk| chunk.cells())
            .map(|entry| [IVec2::from(entry.0); 2]);
        let around_painted = || painted.reduce(|[min, max], [cell, _]| [min.min(cell), max.max(cell)]);
        let Some([min, max]) = size.map(|size| [IVec2::ZERO, IVec2::from(size) - 1]).or_else(around_painted) else {
            return Ok(self.drawing);
        };
        self.drawing.page = Some([min.as_dvec2(), max.as_dvec2() + 1.0]);
        let has_ground = self.drawing.areas.iter().any(|area| area.role == Some(Role::Walkable));
        if matches!(grid.orientation, Orientation::Staggered(_)) && !has_ground {
            if (max - min).max_element() > i32::from(u16::MAX) {
                return Err(LevelError::new(format!("the map is more than the limit of {} cells a side", u16::MAX)));
            }
            let (rings, place) = grid.outline_of_box([min.into(), max.into()]);
            self.drawing.add_cells(Role::Walkable, rings, place, self.options)?;
        }
        Ok(self.drawing)
    }

    fn read(&mut self, layer: &'a Layer) -> Result<(), LevelError> {
        let (setting, grid) = (self.setting(layer), &self.map.grid);
        let (mut kinds, mut whole) = (BTreeMap::new(), [BTreeSet::new(), BTreeSet::new()]);
        for (cell, id) in layer.chunks.iter().flat_map(|chunk| chunk.cells()) {
            let (placed, verdict) = &*kinds.entry(id).or_insert_with(|| {
                let placed = self.map.tilesets.place(id);
                let verdict = self.judge(&placed.tile().labels, Some(&placed), false, setting);
                (placed, verdict)
            });
            if self.add_shapes(*verdict, placed, || placing::of_cell(placed, cell, grid), setting)?
                && let Some(role) = verdict.whole
            {
                whole[usize::from(role == Role::Obstacle)].insert(cell);
                self.labelled[0] += usize::from(role == Role::Obstacle && setting.meaning != Some(Meaning::Is(role)));
            }
        }
        for (role, cells) in [Role::Walkable, Role::Obstacle].into_iter().zip(whole).filter(|entry| !entry.1.is_empty())
        {
            let (rings, place) = grid.outline(&cells);
            self.drawing.add_cells(
                role,
                rings,
                DAffine2::from_translation(setting.place.translation) * place,
                self.options,
            )?;
        }
        let is_guessed = self.guessed.is_some_and(|guessed| std::ptr::eq(guessed, layer));
        layer.objects.iter().try_for_each(|object| {
            let is_plain = object.labels.class.is_empty() && object.labels.properties.is_empty();
            let meaning = if is_guessed && is_plain { Some(Meaning::Is(Role::Obstacle)) } else { setting.meaning };
            self.read_object(object, Setting { meaning, ..setting })
        })
    }

    /// What a tile or an object says of itself counts before what its layer says.
    fn judge(&self, labels: &Labels, tile: Option<&Placed>, is_hidden: bool, setting: Setting) -> Verdict {
        let meaning = self.meaning(labels).or(setting.meaning);
        let role = if let Some(Meaning::Is(role)) = meaning { Some(role) } else { None };
        let shapes_count =
            role == Some(Role::Obstacle) || meaning != Some(Meaning::NoWall) && !self.layers.are_walls_named();
        let has_shapes = shapes_count && tile.is_some_and(|placed| !placed.tile().shapes.is_empty());
        let whole = role.filter(|&role| role == Role::Walkable || !has_shapes);
        Verdict { whole, has_shapes, is_hidden: (is_hidden || setting.is_hidden) && !labels.is_asked_for(self.options) }
    }

    /// Adds a tile's collision shapes if they count, and says whether the tile is shown.
    fn add_shapes(
        &mut self,
        verdict: Verdict,
        placed: &Placed,
        frame: impl Fn() -> DAffine2,
        setting: Setting,
    ) -> Result<bool, LevelError> {
        if verdict.is_hidden {
            self.drawing.omissions.add(
                HIDDEN,
                setting.name,
                usize::from(verdict.has_shapes || verdict.whole.is_some()),
            );
            return Ok(false);
        }
        self.shaped_tiles += usize::from(verdict.has_shapes);
        self.drawing.omissions.add(
            SHAPED,
            setting.name,
            usize::from(!verdict.has_shapes && !placed.tile().shapes.is_empty()),
        );
        for shape in placed.tile().shapes.iter().filter(|shape| verdict.has_shapes && !shape.is_hidden) {
            if self.meaning(&shape.labels) != Some(Meaning::NoWall) {
                let place = setting.place * frame() * placing::of_collision_shape(placed, shape, &self.map.grid);
                self.add_outline(shape.outline(), Role::Obstacle, place)?;
            }
        }
        Ok(true)
    }

    fn read_object(&mut self, object: &Object, setting: Setting) -> Result<(), LevelError> {
        let (grid, verdict) =
            (&self.map.grid, self.judge(&object.labels, object.tile.as_ref(), object.is_hidden, setting));
        if verdict.whole.is_none() && !verdict.has_shapes {
            self.drawing.omissions.add(
                OBJECT,
                setting.name,
                usize::from(object.tile.is_some() || object.outline().is_some()),
            );
            return Ok(());
        }
        let is_labelled = verdict.whole == Some(Role::Obstacle) && setting.meaning != Some(Meaning::Is(Role::Obstacle));
        self.labelled[1] += usize::from(is_labelled && !verdict.is_hidden);
        let (outline, place) = match &object.tile {
            Some(placed) => {
                let frame = placing::of_tile_object(placed, object, grid);
                self.add_shapes(verdict, placed, || frame, setting)?;
                (Some((rectangle([DVec2::ZERO, DVec2::ONE]), true)), frame)
            }
            None => {
                self.drawing.omissions.add(HIDDEN, setting.name, usize::from(verdict.is_hidden));
                (object.outline(), placing::of_outline(object, grid.objects_to_pixels()))
            }
        };
        verdict
            .whole
            .filter(|_| !verdict.is_hidden)
            .map_or(Ok(()), |role| self.add_outline(outline, role, setting.place * place))
    }

    fn add_outline(&mut self, outline: Option<(Ring, bool)>, role: Role, place: DAffine2) -> Result<(), LevelError> {
        let Some((points, is_closed)) = outline else { return Ok(()) };
        let points = Ring::from_iter(points.into_iter().map(|at| place.transform_point2(at)));
        if is_closed || role == Role::Walkable {
            self.drawing.add_area(Some(role), points)
        } else {
            self.drawing.add_wall(points)
        }
    }
}

#[derive(Clone, Copy)]
struct Verdict {
    /// What its cell or its outline is.
    whole: Option<Role>,
    /// It is a tile whose collision shapes block.
    has_shapes: bool,
    is_hidden: bool,
}
