//! Changes a baked map while a game runs.

mod overlay;

use std::collections::BTreeMap;
use std::sync::Arc;

use cmm_map::CorridorMap;
use glam::DVec2;

use crate::axis::{MedialAxis, Nodes, WallIndex};
use crate::bake::bake;
use crate::error::BuildError;
use crate::layout::lay_out;
use crate::level::{Level, Role};
use overlay::Ground;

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
}

impl Shape {
    fn bounds(&self) -> [DVec2; 2] {
        self.ring.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &at| [min.min(at), max.max(at)])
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
    /// Of that map, as they were traced.
    nodes: Nodes,
}

impl Editor {
    /// An editor for a map without floors.
    pub fn new(map: &CorridorMap) -> Result<Self, BuildError> {
        if !map.layers().is_empty() {
            return Err(BuildError::BadFeature(
                "a map with floors cannot be edited; change its level, and bake that".into(),
            ));
        }
        Ok(Self {
            ground: Arc::new(Ground::new(map)?),
            shapes: BTreeMap::new(),
            before: BTreeMap::new(),
            next_id: 0,
            map: map.clone(),
            nodes: Nodes::of(map),
        })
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
        self.shapes.insert(id, Shape { role, ring: ring.into_iter().map(Into::into).collect() });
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
        Ok(shape)
    }

    /// The level that the next commit stands for. Baking it gives the same walls and the same axis.
    pub fn level(&self) -> Level {
        Level { annotations: self.map.parts().annotations.clone(), ..self.ground.level(self.shapes.values(), |_| true) }
    }

    /// Makes the map that has every change so far. If that fails, the changes since the last commit are undone.
    pub fn commit(&mut self) -> Result<&CorridorMap, BuildError> {
        let before = std::mem::take(&mut self.before);
        let changed = before
            .iter()
            .flat_map(|(id, old)| old.iter().chain(self.shapes.get(id)))
            .filter(|shape| !shape.ring.is_empty());
        let changes = Vec::from_iter(changed.map(Shape::bounds));
        if !changes.is_empty() {
            (self.map, self.nodes) = self.rebuild(changes).inspect_err(|_| {
                for (id, old) in before {
                    self.shapes.remove(&id);
                    self.shapes.extend(old.map(|shape| (id, shape)));
                }
            })?;
        }
        Ok(&self.map)
    }

    fn rebuild(&self, changes: Vec<[DVec2; 2]>) -> Result<(CorridorMap, Nodes), BuildError> {
        let patched = self.ground.overlay(&self.shapes)?.and_then(|(walls, grid)| {
            let axis = MedialAxis::patched(&self.nodes, self.map.parts(), &WallIndex::new(&walls, grid))?;
            let (nodes, annotations) = (axis.nodes.clone(), self.map.parts().annotations.clone());
            Some((self.map.edited(lay_out(axis, grid, walls, annotations), changes.clone()).ok()?, nodes))
        });
        if let Some(patched) = patched {
            return Ok(patched);
        }
        // The tracer has given up, or the level has outgrown its grid.
        let map = self
            .map
            .edited(bake(&self.level())?.parts().clone(), changes)
            .map_err(|error| BuildError::Unverified(error.to_string()))?;
        Ok((map.clone(), Nodes::of(&map)))
    }
}
