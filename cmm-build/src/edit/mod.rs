//! Changes a baked map while a game runs.

mod base;
mod borders;
mod ground;
mod journal;
mod overlay;
mod saved;
mod shapes;
mod workings;

use std::collections::BTreeMap;
use std::sync::Arc;

use cmm_map::internal::{Annotations, Bounds, Change, NameId, Names};
use cmm_map::{CorridorMap, Door, DoorId, Floor, OffMapLink, Tag, TaggedArea};
use glam::DVec2;

use crate::bake::bake;
use crate::error::BuildError;
use crate::level::{Level, Role};
use crate::walkable::choose_grid;
use base::Base;
use journal::{Batch, Journal};
pub use saved::SavedEditor;
pub use shapes::ShapeId;
use shapes::{Batched, Feature, Shape};
use workings::Workings;

/// Lays obstacles, new ground, areas, links and doors over a map, and makes a new map of each batch of changes.
///
/// A map never changes, so an editor can work on one thread while others go on with the last map.
/// New ground also opens the map's own obstacles, but not those of the editor or walls of zero width.
///
/// ```
/// use cmm_build::{Editor, Level, Role, bake};
///
/// let mut level = Level::new();
/// level.add_ring(Role::Walkable, [[0.0, 0.0], [20.0, 0.0], [20.0, 10.0], [0.0, 10.0]]);
/// let mut editor = Editor::new(&bake(&level)?)?;
/// let barrel = editor.insert(Role::Obstacle, [[4.0, 4.0], [6.0, 4.0], [5.0, 6.0]]);
/// assert!(editor.commit()?.locate([5.0, 5.0]).is_none());
/// editor.translate(barrel, [10.0, 0.0])?;
/// assert!(editor.commit()?.locate([5.0, 5.0]).is_some());
/// # Ok::<(), cmm_build::BuildError>(())
/// ```
#[derive(Clone)]
pub struct Editor {
    base: Arc<Base>,
    shapes: Batched<Shape>,
    /// The map's own come first.
    features: Batched<Feature>,
    names: Names,
    next_id: u64,
    map: CorridorMap,
    /// Round the ground and every shape since the last full bake.
    extent: Bounds,
    /// Without them, the next commit numbers the map anew, or bakes it.
    workings: Option<Workings>,
    journal: Journal,
}

fn number_of(names: &mut Vec<String>, name: &str) -> u32 {
    let index = names.iter().position(|known| known == name).unwrap_or(names.len());
    names.extend((index == names.len()).then(|| name.to_owned()));
    index as u32
}

impl Editor {
    /// An editor for a map. Making one takes time in proportion to the map.
    pub fn new(map: &CorridorMap) -> Result<Self, BuildError> {
        let (base, annotations) = (Arc::new(Base::new(map.in_order())?), map.annotations());
        let features = (map.areas().iter().cloned().map(Feature::Area))
            .chain(map.links().iter().cloned().map(Feature::Link))
            .chain(map.doors().iter().cloned().map(Feature::Door));
        let features = BTreeMap::from_iter((0..).map(ShapeId).zip(features));
        Ok(Self {
            extent: base.bounds(),
            // A file does not keep the numbering of another editor's map, so a saved game could not start from that.
            workings: (!map.is_patched()).then(|| Workings::new(&base, &BTreeMap::new(), map)).flatten(),
            base,
            shapes: Batched::new(BTreeMap::new()),
            next_id: features.len() as u64,
            features: Batched::new(features),
            names: Names {
                tags: annotations.tag_names().map(str::to_owned).collect(),
                doors: annotations.door_names().map(str::to_owned).collect(),
            },
            map: map.clone(),
            journal: Journal::new(map),
        })
    }

    /// The map of the last commit.
    pub fn map(&self) -> &CorridorMap {
        &self.map
    }

    /// Adds an obstacle, or walkable ground, inside a ring. An obstacle is on every floor.
    pub fn insert(&mut self, role: Role, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> ShapeId {
        self.insert_on(Floor::Every, role, ring)
    }

    /// The same on one floor. New ground is level, and while there is any on a map with floors, each commit is a full bake.
    pub fn insert_on(&mut self, floor: Floor, role: Role, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> ShapeId {
        let id = self.take_id();
        self.set_shape(id, Shape { role, ring: ring.into_iter().map(Into::into).collect(), floor, generation: 0 });
        id
    }

    /// Adds an area, on top of the others.
    pub fn insert_area(&mut self, mut area: TaggedArea) -> ShapeId {
        area.floor = self.base.kept(area.floor);
        self.tag(&area.tag);
        self.insert_feature(Feature::Area(area))
    }

    /// Adds an off-map link.
    pub fn insert_link(&mut self, mut link: OffMapLink) -> ShapeId {
        self.tag(&link.tag);
        link.heights.take_if(|_| !self.base.has_floors());
        self.insert_feature(Feature::Link(link))
    }

    /// Adds a door.
    pub fn insert_door(&mut self, mut door: Door) -> ShapeId {
        door.floor = self.base.kept(door.floor);
        self.door(&door.name);
        self.insert_feature(Feature::Door(door))
    }

    /// The tag with a name, even if no area or link has that yet. It serves every map of this editor.
    pub fn tag(&mut self, name: &str) -> Tag {
        Tag(NameId { map: self.map.identity(), index: number_of(&mut self.names.tags, name) })
    }

    /// The doors with a name, even if there are none yet. It serves every map of this editor.
    pub fn door(&mut self, name: &str) -> DoorId {
        DoorId(NameId { map: self.map.identity(), index: number_of(&mut self.names.doors, name) })
    }

    /// Every obstacle and piece of new ground.
    pub fn shapes(&self) -> impl Iterator<Item = (ShapeId, Role, &[DVec2])> {
        self.shapes.now.iter().map(|(&id, shape)| (id, shape.role, &shape.ring[..]))
    }

    /// Every area, the level's own included, in the order that the next map will have.
    pub fn areas(&self) -> impl Iterator<Item = (ShapeId, &TaggedArea)> {
        self.features
            .now
            .iter()
            .filter_map(|(&id, own)| if let Feature::Area(area) = own { Some((id, area)) } else { None })
    }

    /// Every link, likewise.
    pub fn links(&self) -> impl Iterator<Item = (ShapeId, &OffMapLink)> {
        self.features
            .now
            .iter()
            .filter_map(|(&id, own)| if let Feature::Link(link) = own { Some((id, link)) } else { None })
    }

    /// Every door, likewise.
    pub fn doors(&self) -> impl Iterator<Item = (ShapeId, &Door)> {
        self.features
            .now
            .iter()
            .filter_map(|(&id, own)| if let Feature::Door(door) = own { Some((id, door)) } else { None })
    }

    /// Moves a shape, an area, a link or a door by an offset.
    pub fn translate(&mut self, id: ShapeId, offset: impl Into<DVec2>) -> Result<(), BuildError> {
        let offset = offset.into();
        if let Some(shape) = self.shapes.now.get(&id) {
            self.set_shape(id, Shape { ring: shape.ring.iter().map(|at| at + offset).collect(), ..shape.clone() });
        } else {
            let mut feature = self.feature(id)?.clone();
            feature.translate(offset);
            self.features.set(id, Some(feature));
        }
        Ok(())
    }

    /// Gives a shape or an area a new ring, or a link or a door two new ends.
    pub fn reshape(&mut self, id: ShapeId, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> Result<(), BuildError> {
        let ring = ring.into_iter().map(Into::into).collect();
        if let Some(shape) = self.shapes.now.get(&id) {
            self.set_shape(id, Shape { ring, ..shape.clone() });
        } else {
            self.features.set(id, Some(self.feature(id)?.reshaped(ring)?));
        }
        Ok(())
    }

    /// Removes a shape, an area, a link or a door.
    pub fn remove(&mut self, id: ShapeId) -> Result<(), BuildError> {
        if self.shapes.now.contains_key(&id) {
            self.shapes.set(id, None);
        } else {
            self.feature(id)?;
            self.features.set(id, None);
        }
        Ok(())
    }

    /// The level that the next commit stands for. Baking it gives the same walls and the same axis.
    pub fn level(&self) -> Level {
        Level { annotations: self.annotations(), ..self.base.level(self.shapes.now.values()) }
    }

    /// Makes the map that has every change so far. If that fails, the changes since the last commit are undone.
    pub fn commit(&mut self) -> Result<&CorridorMap, BuildError> {
        let change = self.change();
        let outcome = if change.boxes.is_empty() && !change.alters_features {
            self.journal.note(Batch::of_changes(&self.shapes, &self.features), false);
            Ok(())
        } else {
            self.patch(change.clone()).and_then(|is_patched| if is_patched { Ok(()) } else { self.bake(change) })
        };
        if outcome.is_ok() {
            self.shapes.before.clear();
            self.features.before.clear();
        } else {
            self.shapes.undo();
            self.features.undo();
        }
        outcome.map(|()| &self.map)
    }

    fn take_id(&mut self) -> ShapeId {
        self.next_id += 1;
        ShapeId(self.next_id - 1)
    }

    fn set_shape(&mut self, id: ShapeId, shape: Shape) {
        self.shapes.set(id, Some(Shape { generation: self.map.generation() + 1, ..shape }));
    }

    fn insert_feature(&mut self, feature: Feature) -> ShapeId {
        let id = self.take_id();
        self.features.set(id, Some(feature));
        id
    }

    fn feature(&self, id: ShapeId) -> Result<&Feature, BuildError> {
        self.features.now.get(&id).ok_or(BuildError::NoSuchShape)
    }

    fn annotations(&self) -> Annotations {
        let old = self.map.annotations();
        Annotations {
            y_down: old.y_down,
            projection: old.projection,
            areas: self.areas().map(|entry| entry.1.clone()).collect(),
            links: self.links().map(|entry| entry.1.clone()).collect(),
            doors: self.doors().map(|entry| entry.1.clone()).collect(),
            heights: old.heights.clone(),
            floors: old.floors.clone(),
            known_names: self.names.clone(),
        }
    }

    fn change(&self) -> Change {
        let (old, new) = (self.shapes.before.values().flatten(), self.shapes.changes().filter_map(|entry| entry.1));
        let boxes = self.shapes.old_and_new().filter(|shape| !shape.ring.is_empty()).map(Shape::bounds);
        let boxes = boxes.chain(self.features.old_and_new().flat_map(Feature::boxes));
        let lifted = old.filter(|shape| shape.role == Role::Obstacle).map(|shape| shape.generation);
        let opens_from = lifted.chain(new.filter(|shape| shape.role == Role::Walkable).map(|_| 0)).min();
        Change {
            boxes: boxes.map(|bounds| [bounds.min, bounds.max]).collect(),
            opens_from: opens_from.unwrap_or(u64::MAX),
            alters_features: self.features.old_and_new().next().is_some(),
        }
    }

    /// Makes the next map with local work, and says whether that could be done. It cannot if the tracer gives up, the
    /// level has outgrown its grid, or the journal is full.
    fn patch(&mut self, change: Change) -> Result<bool, BuildError> {
        let annotations = change.alters_features.then(|| self.annotations());
        annotations.iter().try_for_each(Annotations::check).map_err(BuildError::BadFeature)?;
        self.shapes.changes().filter_map(|entry| entry.1).try_for_each(|shape| self.base.check(shape))?;
        let (mut batch, mut so_far) = (Level::new(), Level::new());
        self.shapes.changes().filter_map(|entry| entry.1).for_each(|shape| shape.add_to(&mut batch));
        so_far.add_ring(Role::Walkable, [self.extent.min, self.extent.max].map(<[f64; 2]>::from));
        let keeps_grid = choose_grid(&[&batch, &so_far])?.exponent == self.base.grid.exponent;
        let (from, workings) = match self.workings.take() {
            None if self.journal.is_at_start() => {
                let Ok(copy) = CorridorMap::from_parts(self.map.in_order().parts().clone()) else { return Ok(false) };
                let renumbered = self.map.followed_by(copy, Change::default());
                let workings = Workings::new(&self.base, &BTreeMap::new(), &renumbered);
                (Some(renumbered), workings)
            }
            workings => (None, workings),
        };
        let Some(mut workings) = workings.filter(|_| keeps_grid && !self.journal.is_full()) else {
            return Ok(false);
        };
        let (Batched { now, before }, from) = (&self.shapes, from.as_ref().unwrap_or(&self.map));
        let Some(map) = workings.patch((&self.base, from), now, before, (annotations, change)) else {
            return Ok(false);
        };
        (self.map, self.workings) = (map, Some(workings));
        self.extent = self.extent.union(Bounds::around(batch.points));
        self.journal.note(Batch::of_changes(&self.shapes, &self.features), true);
        Ok(true)
    }

    fn bake(&mut self, change: Change) -> Result<(), BuildError> {
        self.map = self.map.followed_by(bake(&self.level())?, change);
        self.extent = self.shapes.now.values().map(Shape::bounds).fold(self.base.bounds(), Bounds::union);
        self.workings = Workings::new(&self.base, &self.shapes.now, &self.map);
        self.journal.restart(Batch::of_all(&self.shapes, &self.features));
        Ok(())
    }
}
