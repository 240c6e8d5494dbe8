//! What an editor lays over a map.

use std::collections::BTreeMap;

use cmm_map::internal::Bounds;
use cmm_map::{Door, Floor, OffMapLink, TaggedArea};
use glam::DVec2;

use crate::error::BuildError;
use crate::level::{Level, Role};

/// A handle to a shape, an area, a link or a door of one [`Editor`](crate::Editor).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ShapeId(pub(super) u64);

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
pub struct Shape {
    pub role: Role,
    pub ring: Vec<DVec2>,
    pub floor: Floor,
    /// That of the first map to have it as it is.
    pub generation: u64,
}

impl Shape {
    pub fn bounds(&self) -> Bounds {
        Bounds::around(self.ring.iter().copied())
    }

    pub fn add_to(&self, level: &mut Level) {
        level.add_ring(self.role, self.ring.iter().map(DVec2::to_array));
    }
}

/// What changes no wall.
#[derive(Clone)]
pub enum Feature {
    Area(TaggedArea),
    Link(OffMapLink),
    Door(Door),
}

impl Feature {
    pub fn translate(&mut self, offset: DVec2) {
        match self {
            Self::Area(area) => area.rings.iter_mut().flatten().for_each(|at| *at += offset),
            Self::Link(OffMapLink { ends, .. }) | Self::Door(Door { ends, .. }) => *ends = ends.map(|at| at + offset),
        }
    }

    pub fn reshaped(&self, points: Vec<DVec2>) -> Result<Self, BuildError> {
        let mut feature = self.clone();
        match &mut feature {
            Self::Area(area) => area.rings = vec![points],
            Self::Link(OffMapLink { ends, .. }) | Self::Door(Door { ends, .. }) => {
                *ends =
                    points.try_into().map_err(|_| BuildError::BadFeature("a link or a door has two ends".into()))?;
            }
        }
        Ok(feature)
    }

    /// One for an area that has any points, and one for each end of a link.
    pub fn boxes(&self) -> Vec<Bounds> {
        match self {
            Self::Area(area) if area.rings.iter().all(Vec::is_empty) => Vec::new(),
            Self::Area(area) => vec![Bounds::around(area.rings.iter().flatten().copied())],
            Self::Link(link) => link.ends.map(|end| Bounds::around([end])).into(),
            Self::Door(door) => vec![Bounds::around(door.ends)],
        }
    }
}

/// Things by their ids, with the changes since the last commit.
#[derive(Clone)]
pub struct Batched<T> {
    pub now: BTreeMap<ShapeId, T>,
    /// What each was at the last commit, if it has been changed since.
    pub before: BTreeMap<ShapeId, Option<T>>,
}

impl<T: Clone> Batched<T> {
    pub fn new(now: BTreeMap<ShapeId, T>) -> Self {
        Self { now, before: BTreeMap::new() }
    }

    /// Adds, replaces or removes one.
    pub fn set(&mut self, id: ShapeId, thing: Option<T>) {
        let old = self.now.remove(&id);
        self.before.entry(id).or_insert(old);
        self.now.extend(thing.map(|thing| (id, thing)));
    }

    /// Those that have been changed, as they are now.
    pub fn changes(&self) -> impl Iterator<Item = (ShapeId, Option<&T>)> {
        self.before.keys().map(|id| (*id, self.now.get(id)))
    }

    /// Those that have been changed, as they were and as they are.
    pub fn old_and_new(&self) -> impl Iterator<Item = &T> {
        self.before.iter().flat_map(|(id, old)| old.iter().chain(self.now.get(id)))
    }

    pub fn undo(&mut self) {
        for (id, old) in std::mem::take(&mut self.before) {
            self.now.remove(&id);
            self.now.extend(old.map(|thing| (id, thing)));
        }
    }
}
