//! The commits since the last full bake.
//!
//! The numbers of a map's cells depend on the order of its edits, and a crowd's choice between equal ways depends on
//! those. So a saved game holds the commits, and loading it makes them again. The layout of a batch is frozen: see
//! docs/format.md.

use cmm_map::{CorridorMap, Door, Floor, OffMapLink, TaggedArea};
use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::shapes::{Batched, Feature, Shape, ShapeId};
use crate::level::Role;

/// After so many commits the map is baked anew. That bounds the journal's memory and the time that loading takes, and
/// is the rarer the dearer a bake is.
fn most_commits(cells: usize) -> usize {
    (cells / 2).clamp(64, 8192).max(cells / 16)
}

type Point = [f64; 2];

#[derive(Clone, Serialize, Deserialize)]
enum Entry {
    NoShape,
    Obstacle(Vec<Point>),
    Ground(Vec<Point>),
    NoFeature,
    Area {
        tag: String,
        rings: Vec<Vec<Point>>,
    },
    Link {
        tag: String,
        ends: [Point; 2],
        is_one_way: bool,
        cost: f64,
    },
    Door {
        name: String,
        ends: [Point; 2],
        is_open: bool,
    },
    /// These follow the entry of what they are about.
    AtHeight(f64),
    OnLayer(String),
    LinkHeights([f64; 2]),
}

fn points(ring: &[DVec2]) -> Vec<Point> {
    ring.iter().map(DVec2::to_array).collect()
}

fn ring(points: &[Point]) -> Vec<DVec2> {
    points.iter().copied().map(DVec2::from).collect()
}

impl Entry {
    fn of_shape(shape: Option<&Shape>) -> Self {
        match shape {
            None => Self::NoShape,
            Some(Shape { role: Role::Obstacle, ring, .. }) => Self::Obstacle(points(ring)),
            Some(Shape { role: Role::Walkable, ring, .. }) => Self::Ground(points(ring)),
        }
    }

    fn of_feature(feature: Option<&Feature>) -> Self {
        match feature.cloned() {
            None => Self::NoFeature,
            Some(Feature::Area(TaggedArea { tag, rings, .. })) => {
                Self::Area { tag, rings: rings.iter().map(|ring| points(ring)).collect() }
            }
            Some(Feature::Link(OffMapLink { tag, ends, is_one_way, cost, .. })) => {
                Self::Link { tag, ends: ends.map(Into::into), is_one_way, cost }
            }
            Some(Feature::Door(Door { name, ends, is_open, .. })) => {
                Self::Door { name, ends: ends.map(Into::into), is_open }
            }
        }
    }

    fn of_floor(floor: &Floor) -> Option<Self> {
        match floor {
            Floor::At(height) => Some(Self::AtHeight(*height)),
            Floor::Named(name) => Some(Self::OnLayer(name.clone())),
            _ => None,
        }
    }

    fn floor(&self) -> Floor {
        match self {
            Self::AtHeight(height) => Floor::At(*height),
            Self::OnLayer(name) => Floor::Named(name.clone()),
            _ => Floor::Every,
        }
    }

    /// `placing` is the entry that follows it, or itself.
    fn feature(&self, placing: &Self) -> Option<Feature> {
        match self {
            Self::Area { tag, rings } => {
                let mut area = TaggedArea::new(tag, [DVec2::ZERO; 0]);
                area.rings = rings.iter().map(|points| ring(points)).collect();
                Some(Feature::Area(area.on(placing.floor())))
            }
            Self::Link { tag, ends: [from, to], is_one_way, cost } => {
                let mut link = OffMapLink::new(tag, *from, *to).cost(*cost);
                link.heights = if let Self::LinkHeights(heights) = placing { Some(*heights) } else { None };
                Some(Feature::Link(if *is_one_way { link.one_way() } else { link }))
            }
            Self::Door { name, ends: [from, to], is_open } => {
                let door = Door::new(name, *from, *to).on(placing.floor());
                Some(Feature::Door(if *is_open { door } else { door.closed() }))
            }
            _ => None,
        }
    }
}

/// What some ids stand for from now on.
#[derive(Clone, Serialize, Deserialize)]
pub struct Batch(Vec<(u64, Entry)>);

impl Batch {
    fn of<'a>(
        shapes: impl Iterator<Item = (ShapeId, Option<&'a Shape>)>,
        features: impl Iterator<Item = (ShapeId, Option<&'a Feature>)>,
    ) -> Self {
        let mut entries = Vec::new();
        let mut add = |id: ShapeId, entry, placing| {
            entries.extend([Some(entry), placing].into_iter().flatten().map(|entry| (id.0, entry)))
        };
        shapes.for_each(|(id, shape)| {
            add(id, Entry::of_shape(shape), shape.and_then(|shape| Entry::of_floor(&shape.floor)))
        });
        for (id, feature) in features {
            let placing = feature.and_then(|feature| match feature {
                Feature::Area(TaggedArea { floor, .. }) | Feature::Door(Door { floor, .. }) => Entry::of_floor(floor),
                Feature::Link(link) => link.heights.map(Entry::LinkHeights),
            });
            add(id, Entry::of_feature(feature), placing);
        }
        entries.shrink_to_fit();
        Self(entries)
    }

    pub fn of_changes(shapes: &Batched<Shape>, features: &Batched<Feature>) -> Self {
        Self::of(shapes.changes(), features.changes())
    }

    pub fn of_all(shapes: &Batched<Shape>, features: &Batched<Feature>) -> Self {
        Self::of(
            shapes.now.iter().map(|(&id, own)| (id, Some(own))),
            features.now.iter().map(|(&id, own)| (id, Some(own))),
        )
    }

    /// `generation` is that of the next map.
    pub fn apply(&self, shapes: &mut Batched<Shape>, features: &mut Batched<Feature>, generation: u64) {
        for own in self.0.chunk_by(|one, next| one.0 == next.0) {
            let (id, entry, placing) = (ShapeId(own[0].0), &own[0].1, &own[own.len() - 1].1);
            let shape = |role, points| Some(Shape { role, ring: ring(points), floor: placing.floor(), generation });
            match entry {
                Entry::NoShape => shapes.set(id, None),
                Entry::Obstacle(points) => shapes.set(id, shape(Role::Obstacle, points)),
                Entry::Ground(points) => shapes.set(id, shape(Role::Walkable, points)),
                _ => features.set(id, entry.feature(placing)),
            }
        }
    }
}

#[derive(Clone)]
pub struct Journal {
    /// The one that the editor was made for.
    pub first_map: CorridorMap,
    /// Everything at the last full bake, if there has been one.
    pub baked: Option<Batch>,
    pub commits: Vec<Batch>,
    /// How many of those have made a map.
    pub patches: usize,
}

impl Journal {
    pub fn new(map: &CorridorMap) -> Self {
        Self { first_map: map.clone(), baked: None, commits: Vec::new(), patches: 0 }
    }

    /// Whether the editor is still on its first map.
    pub fn is_at_start(&self) -> bool {
        self.baked.is_none() && self.patches == 0
    }

    pub fn is_full(&self) -> bool {
        self.commits.len() >= most_commits(self.first_map.axis().cell_count() as usize)
    }

    pub fn note(&mut self, batch: Batch, makes_map: bool) {
        self.commits.extend((!batch.0.is_empty()).then_some(batch));
        self.patches += usize::from(makes_map);
    }

    pub fn restart(&mut self, everything: Batch) {
        (self.baked, self.commits, self.patches) = (Some(everything), Vec::new(), 0);
    }
}
