//! Changes a baked map while a game runs.

mod ground;
mod overlay;
mod workings;

use std::collections::BTreeMap;
use std::sync::Arc;

use cmm_map::CorridorMap;
use cmm_map::internal::Change;
use glam::DVec2;

use crate::bake::bake;
use crate::box_tree::Bounds;
use crate::error::BuildError;
use crate::level::{Level, Role};
use crate::walkable::choose_grid;
use ground::Ground;
use workings::Workings;

/// A handle to a shape of one [`Editor`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId(u64);

impl ShapeId {
    /// The handle as one number, for another language.
    pub fn to_bits(self) -> u64 {
        self.0
    }

    /// The handle that [`to_bits`](Self::to_bits) was called on. An editor refuses any other.
    pub fn from_bits(bits: u64) -> Self {
        Self(bits)
    }
}

#[derive(Clone)]
struct Shape {
    role: Role,
    ring: Vec<DVec2>,
    /// That of the first map to have it as it is.
    generation: u64,
}

impl Shape {
    fn bounds(&self) -> Bounds {
        Bounds::around(self.ring.iter().copied())
    }

    fn add_to(&self, level: &mut Level) {
        level.add_ring(self.role, self.ring.iter().map(DVec2::to_array));
    }
}

/// Lays obstacles and new ground over a map, and makes a new map of each batch of changes.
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
    ground: Arc<Ground>,
    shapes: BTreeMap<ShapeId, Shape>,
    /// What each shape was at the last commit, if it has been changed since.
    before: BTreeMap<ShapeId, Option<Shape>>,
    next_id: u64,
    map: CorridorMap,
    /// Round the ground and every shape since the last full bake.
    extent: Bounds,
    workings: Option<Workings>,
}

impl Editor {
    /// An editor for a map without floors. Making one takes time in proportion to the map.
    pub fn new(map: &CorridorMap) -> Result<Self, BuildError> {
        if !map.layers().is_empty() {
            return Err(BuildError::BadFeature(
                "a map with floors cannot be edited; change its level, and bake that".into(),
            ));
        }
        let (ground, shapes) = (Arc::new(Ground::new(map)?), BTreeMap::new());
        let (extent, workings) = (ground.bounds(), Workings::new(&ground, &shapes, map));
        Ok(Self { ground, shapes, before: BTreeMap::new(), next_id: 0, map: map.clone(), extent, workings })
    }

    /// The map of the last commit.
    pub fn map(&self) -> &CorridorMap {
        &self.map
    }

    /// Adds an obstacle, or walkable ground, inside a ring.
    pub fn insert(&mut self, role: Role, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> ShapeId {
        let id = ShapeId(self.next_id);
        self.next_id += 1;
        self.before.insert(id, None);
        let ring = ring.into_iter().map(Into::into).collect();
        self.shapes.insert(id, Shape { role, ring, generation: self.map.generation() + 1 });
        id
    }

    /// Moves a shape by an offset.
    pub fn translate(&mut self, id: ShapeId, offset: impl Into<DVec2>) -> Result<(), BuildError> {
        let offset = offset.into();
        self.change(id).map(|shape| shape.ring.iter_mut().for_each(|at| *at += offset))
    }

    /// Gives a shape a new ring.
    pub fn reshape(&mut self, id: ShapeId, ring: impl IntoIterator<Item = impl Into<DVec2>>) -> Result<(), BuildError> {
        self.change(id).map(|shape| shape.ring = ring.into_iter().map(Into::into).collect())
    }

    /// Removes a shape.
    pub fn remove(&mut self, id: ShapeId) -> Result<(), BuildError> {
        self.change(id)?;
        self.shapes.remove(&id);
        Ok(())
    }

    fn change(&mut self, id: ShapeId) -> Result<&mut Shape, BuildError> {
        let shape = self.shapes.get_mut(&id).ok_or(BuildError::NoSuchShape)?;
        self.before.entry(id).or_insert_with(|| Some(shape.clone()));
        shape.generation = self.map.generation() + 1;
        Ok(shape)
    }

    /// The level that the next commit stands for. Baking it gives the same walls and the same axis.
    pub fn level(&self) -> Level {
        Level { annotations: self.map.annotations().clone(), ..self.ground.level(self.shapes.values()) }
    }

    /// Makes the map that has every change so far. If that fails, the changes since the last commit are undone.
    pub fn commit(&mut self) -> Result<&CorridorMap, BuildError> {
        let before = std::mem::take(&mut self.before);
        let change = self.change_from(&before);
        if !change.boxes.is_empty() {
            self.map = self.next_map(&before, change).inspect_err(|_| {
                for (id, old) in before {
                    self.shapes.remove(&id);
                    self.shapes.extend(old.map(|shape| (id, shape)));
                }
            })?;
        }
        Ok(&self.map)
    }

    fn change_from(&self, before: &BTreeMap<ShapeId, Option<Shape>>) -> Change {
        let (old, new) = (|| before.values().flatten(), || before.keys().filter_map(|id| self.shapes.get(id)));
        let both = before.iter().flat_map(|(id, old)| old.iter().chain(self.shapes.get(id)));
        let boxes = both.filter(|shape| !shape.ring.is_empty()).map(Shape::bounds);
        let lifted = old().filter(|shape| shape.role == Role::Obstacle).map(|shape| shape.generation);
        let opens_from = lifted.chain(new().filter(|shape| shape.role == Role::Walkable).map(|_| 0)).min();
        Change {
            boxes: boxes.map(|bounds| [bounds.min, bounds.max]).collect(),
            opens_from: opens_from.unwrap_or(u64::MAX),
        }
    }

    fn next_map(
        &mut self,
        before: &BTreeMap<ShapeId, Option<Shape>>,
        change: Change,
    ) -> Result<CorridorMap, BuildError> {
        let (mut batch, mut so_far) = (Level::new(), Level::new());
        before.keys().filter_map(|id| self.shapes.get(id)).for_each(|shape| shape.add_to(&mut batch));
        so_far.add_ring(Role::Walkable, [self.extent.min, self.extent.max].map(<[f64; 2]>::from));
        let keeps_grid = choose_grid(&[&batch, &so_far])?.exponent == self.ground.grid.exponent;
        if let Some(mut workings) = self.workings.take().filter(|_| keeps_grid)
            && let Some(map) = workings.patch((&self.ground, &self.map), &self.shapes, before, change.clone())
        {
            (self.extent, self.workings) = (self.extent.union(Bounds::around(batch.points)), Some(workings));
            return Ok(map);
        }
        // The tracer has given up, or the level has outgrown its grid.
        let map = self.map.followed_by(bake(&self.level())?, change);
        self.extent = self.shapes.values().map(Shape::bounds).fold(self.ground.bounds(), Bounds::union);
        self.workings = Workings::new(&self.ground, &self.shapes, &map);
        Ok(map)
    }
}
