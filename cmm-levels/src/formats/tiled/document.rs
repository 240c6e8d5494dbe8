//! A map as its files give it, with its tilesets and templates.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, PI, TAU};
use std::path::Path;
use std::rc::Rc;

use glam::DVec2;
use roxmltree::Node;

use super::attributes::{Labels, child, children, flag, pair, text, value};
use super::cells::{Chunk, Unpacker, check_size};
use super::grid::Grid;
use crate::curves::unit_arc;
use crate::drawing::{Ring, rectangle};
use crate::error::LevelError;
use crate::formats::Source;
use crate::text::quote;
use crate::xml;

#[derive(Clone, Default)]
pub enum Form {
    #[default]
    Rectangle,
    Ellipse,
    Capsule,
    Polygon(Rc<Ring>),
    Polyline(Rc<Ring>),
    /// A point, or text.
    Mark,
}

#[derive(Clone, Default)]
pub struct Object {
    pub labels: Labels,
    pub position: DVec2,
    pub size: DVec2,
    pub degrees: f64,
    pub is_hidden: bool,
    pub form: Form,
    pub tile: Option<Placed>,
}

impl Object {
    /// From its own origin, and whether it is closed.
    pub fn outline(&self) -> Option<(Ring, bool)> {
        let size = self.size;
        match &self.form {
            Form::Polygon(points) => Some((points.to_vec(), true)),
            Form::Polyline(points) => Some((points.to_vec(), false)),
            _ if size == DVec2::ZERO => None,
            Form::Rectangle => Some((rectangle([DVec2::ZERO, size]), true)),
            Form::Ellipse => Some((unit_arc(0.0, TAU).map(|at| (at + 1.0) * size / 2.0).collect(), true)),
            Form::Capsule => {
                let (radius, start) = (size.min_element() / 2.0, if size.x > size.y { -FRAC_PI_2 } else { 0.0 });
                let cap = || unit_arc(start, PI).map(|at| size - radius + at * radius);
                Some((cap().chain(cap().map(|at| size - at)).collect(), true))
            }
            Form::Mark => None,
        }
    }
}

#[derive(Default)]
pub struct Tile {
    pub labels: Labels,
    /// Of its image, or its part of one.
    pub size: DVec2,
    pub shapes: Vec<Object>,
}

#[derive(Default)]
pub struct Tileset {
    tiles: BTreeMap<u32, Tile>,
    /// Stands for those that have no entry.
    plain: Tile,
    pub offset: DVec2,
    pub alignment: String,
    pub fills_cell: bool,
    pub keeps_aspect: bool,
    /// The size of the diamond on which the collision shapes are drawn, if they are.
    pub isometric_grid: Option<DVec2>,
}

#[derive(Clone)]
pub struct Placed {
    pub set: Rc<Tileset>,
    id: u32,
    /// Across, down, along the diagonal, and the third of a turn that only hexagons have.
    pub flips: [bool; 4],
}

impl Placed {
    pub fn tile(&self) -> &Tile {
        self.set.tiles.get(&self.id).unwrap_or(&self.set.plain)
    }
}

/// By their first global ids.
#[derive(Default)]
pub struct Tilesets(BTreeMap<u32, Rc<Tileset>>);

impl Tilesets {
    pub fn place(&self, global_id: u32) -> Placed {
        let (id, flips) = (global_id & 0x0FFF_FFFF, [31, 30, 29, 28].map(|bit| global_id >> bit & 1 == 1));
        let (first, set) =
            self.0.range(..=id).next_back().map_or_else(Default::default, |(&first, set)| (first, set.clone()));
        Placed { set, id: id - first, flips }
    }

    pub fn tiles(&self) -> impl Iterator<Item = &Tile> {
        self.0.values().flat_map(|set| set.tiles.values())
    }
}

/// A layer that is no group.
pub struct Layer {
    /// Its own, and then those of the groups round it, each with whether that one is hidden.
    pub labels: Vec<(Labels, bool)>,
    pub offset: DVec2,
    pub chunks: Vec<Chunk>,
    pub objects: Vec<Object>,
}

pub struct Map {
    pub grid: Grid,
    /// In cells, unless it is infinite.
    pub size: Option<[i32; 2]>,
    pub tilesets: Tilesets,
    pub layers: Vec<Layer>,
}

fn with_root<T>(bytes: &[u8], read: impl FnOnce(Node) -> Result<T, LevelError>) -> Result<T, LevelError> {
    let mut text = xml::decode(bytes);
    if text.trim_start().starts_with('{') {
        text = super::json::to_xml(&serde_json::from_str(&text).map_err(LevelError::new)?).into();
    }
    // Old maps name a DTD, and none has entities.
    read(xml::parse(&text, !text.contains("<!ENTITY"))?.root_element())
}

pub fn load(source: Source) -> Result<Map, LevelError> {
    with_root(source.bytes, |root| {
        if root.tag_name().name() != "map" {
            return Err(LevelError::new(format!("this is a {}, and not a map", quote(root.tag_name().name()))));
        }
        check_size(root)?;
        let mut loader =
            Loader { source, unpacker: Unpacker::new(), sets: BTreeMap::new(), templates: BTreeMap::new() };
        let (tilesets, mut layers) = (loader.tilesets(root, Path::new(""))?, Vec::new());
        loader.layers(root, (&[], DVec2::ZERO), &tilesets, &mut layers)?;
        let size = [value::<u16>(root, "width")?, value(root, "height")?].map(|side| side.unwrap_or(0).into());
        Ok(Map {
            grid: Grid::of(root)?,
            size: (flag(root, "infinite") != Some(true)).then_some(size),
            tilesets,
            layers,
        })
    })
}

struct Loader<'a> {
    source: Source<'a>,
    unpacker: Unpacker,
    /// Both by the names of their files.
    sets: BTreeMap<String, Rc<Tileset>>,
    templates: BTreeMap<String, Object>,
}

impl Loader<'_> {
    fn tilesets(&mut self, owner: Node, folder: &Path) -> Result<Tilesets, LevelError> {
        let mut sets = Tilesets::default();
        for node in children(owner, "tileset") {
            let set = match text(node, "source").map(|name| folder.join(name).to_string_lossy().into_owned()) {
                None => Rc::new(tileset(node)?),
                Some(name) if self.sets.contains_key(&name) => self.sets[&name].clone(),
                Some(name) => {
                    let (path, bytes) = self.source.neighbour(&name)?;
                    let set = with_root(&bytes, tileset).map_err(|error| error.within(path.display()))?;
                    self.sets.entry(name).or_insert(Rc::new(set)).clone()
                }
            };
            sets.0.insert(value(node, "firstgid")?.unwrap_or(1), set);
        }
        Ok(sets)
    }

    fn template(&mut self, name: &str) -> Result<Object, LevelError> {
        if !self.templates.contains_key(name) {
            let (path, bytes) = self.source.neighbour(name)?;
            let read = |root: Node| {
                let sets = self.tilesets(root, Path::new(name).parent().unwrap_or(Path::new("")))?;
                object(
                    child(root, "object").ok_or_else(|| LevelError::new("the template has no object"))?,
                    Object::default(),
                    &sets,
                )
            };
            let template = with_root(&bytes, read).map_err(|error| error.within(path.display()))?;
            self.templates.insert(name.to_owned(), template);
        }
        Ok(self.templates[name].clone())
    }

    fn layers(
        &mut self,
        group: Node,
        (outer, shift): (&[(Labels, bool)], DVec2),
        sets: &Tilesets,
        all: &mut Vec<Layer>,
    ) -> Result<(), LevelError> {
        for node in group.children().filter(|node| ["layer", "objectgroup", "group"].contains(&node.tag_name().name()))
        {
            let labels = [&[(Labels::of(node), flag(node, "visible") == Some(false))], outer].concat();
            let within = |error: LevelError| error.within(format!("layer {}", quote(&labels[0].0.name)));
            let offset = shift + pair(node, ["offsetx", "offsety"], DVec2::ZERO).map_err(within)?;
            if node.tag_name().name() == "group" {
                self.layers(node, (&labels, offset), sets, all)?;
                continue;
            }
            let chunks = self.unpacker.chunks(node).map_err(within)?;
            let read = |own| {
                object(
                    own,
                    text(own, "template").map(|name| self.template(name)).transpose()?.unwrap_or_default(),
                    sets,
                )
            };
            let objects = children(node, "object").map(read).collect::<Result<_, _>>().map_err(within)?;
            all.push(Layer { labels, offset, chunks, objects });
        }
        Ok(())
    }
}

fn tileset(node: Node) -> Result<Tileset, LevelError> {
    const SIZE: [&str; 2] = ["width", "height"];
    let (size, mut tiles) = (pair(node, ["tilewidth", "tileheight"], DVec2::ZERO)?, BTreeMap::new());
    for tile in children(node, "tile") {
        let whole_image = child(tile, "image").map_or(Ok(size), |image| pair(image, SIZE, size))?;
        let shapes = children(tile, "objectgroup").flat_map(|group| children(group, "object"));
        let shapes =
            shapes.map(|shape| object(shape, Object::default(), &Tilesets::default())).collect::<Result<_, _>>()?;
        tiles.insert(
            value(tile, "id")?.unwrap_or(0),
            Tile { labels: Labels::of(tile), size: pair(tile, SIZE, whole_image)?, shapes },
        );
    }
    let grid = child(node, "grid").filter(|&grid| text(grid, "orientation") == Some("isometric"));
    Ok(Tileset {
        tiles,
        plain: Tile { size, ..Tile::default() },
        offset: child(node, "tileoffset").map_or(Ok(DVec2::ZERO), |offset| pair(offset, ["x", "y"], DVec2::ZERO))?,
        alignment: text(node, "objectalignment").unwrap_or_default().to_owned(),
        fills_cell: text(node, "tilerendersize") == Some("grid"),
        keeps_aspect: text(node, "fillmode") == Some("preserve-aspect-fit"),
        isometric_grid: grid.map(|grid| pair(grid, SIZE, size)).transpose()?,
    })
}

fn points(node: Node) -> Result<Rc<Ring>, LevelError> {
    let point = |word: &str| {
        let parsed = word.split_once(',').and_then(|(x, y)| Some(DVec2::new(x.parse().ok()?, y.parse().ok()?)));
        parsed.ok_or_else(|| LevelError::new(format!("{} is not a point", quote(word))))
    };
    text(node, "points").unwrap_or_default().split_whitespace().map(point).collect::<Result<_, _>>().map(Rc::new)
}

fn object(node: Node, template: Object, sets: &Tilesets) -> Result<Object, LevelError> {
    let (mut form, mut labels) = (template.form, Labels::of(node));
    for part in node.children() {
        form = match part.tag_name().name() {
            "ellipse" => Form::Ellipse,
            "capsule" => Form::Capsule,
            "polygon" => Form::Polygon(points(part)?),
            "polyline" => Form::Polyline(points(part)?),
            "point" | "text" => Form::Mark,
            _ => continue,
        };
    }
    let tile = value(node, "gid")?.map(|id| sets.place(id)).or(template.tile);
    labels.inherit(&template.labels);
    tile.iter().for_each(|placed| labels.inherit(&placed.tile().labels));
    Ok(Object {
        labels,
        position: pair(node, ["x", "y"], DVec2::ZERO)?,
        size: pair(node, ["width", "height"], template.size)?,
        degrees: value(node, "rotation")?.unwrap_or(template.degrees),
        is_hidden: flag(node, "visible").map_or(template.is_hidden, |is_visible| !is_visible),
        form,
        tile,
    })
}
