//! The border of a layer of an edited level. It always comes from the first map and the shapes that are there
//! now, so no number of edits can make it drift.
//!
//! Shapes whose boxes meet, and the clusters of the ground whose walls meet those, make a *piece*.
//! Pieces do not affect each other, so a change overlays only its own.

use std::collections::{BTreeMap, BTreeSet};

use cmm_map::internal::{Bounds, Grid, GridPoint};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};
use rustc_hash::{FxHashMap, FxHashSet};

use super::ground::Ground;
use super::shapes::{Shape, ShapeId};
use crate::error::BuildError;
use crate::walkable::{Ring, edges_of};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Member {
    Cluster(u32),
    Shape(ShapeId),
}

type Entry = GeomWithData<Rectangle<[f64; 2]>, ShapeId>;

#[derive(Clone, Default)]
pub struct Overlay {
    boxes: RTree<Entry>,
    /// Each cluster, with each shape whose box it meets.
    contacts: BTreeSet<(u32, ShapeId)>,
    /// The edges of each piece, under one of its members.
    edges: FxHashMap<Member, Vec<u32>>,
    /// Their pieces are to be overlaid again.
    unsettled: Vec<Member>,
    /// The edges that belong to no piece.
    loose: Vec<u32>,
}

/// The pieces that a change has touched.
pub struct Pieces {
    pub old_edges: Vec<u32>,
    pub rings: Vec<Vec<Ring>>,
    /// A member of each.
    pub names: Vec<Member>,
}

/// Further from a shape than this, snapping moves nothing.
fn reach_of(shape: &Shape, ground: &Ground) -> Bounds {
    shape.bounds().grown(2.0 * ground.grid.snap_distance())
}

fn entry_for(id: ShapeId, bounds: Bounds) -> Entry {
    Entry::new(Rectangle::from_corners(bounds.min.into(), bounds.max.into()), id)
}

impl Overlay {
    /// For a map with these edges. Those that are not just as the ground has them are made anew at the next change.
    pub(super) fn new(ground: &Ground, grid: Grid, edges: &[([GridPoint; 2], u32)]) -> Result<Self, BuildError> {
        let (mut overlay, mut by_ends) = (Self::default(), FxHashMap::from_iter(edges.iter().copied()));
        for cluster in 0..ground.cluster_count() {
            let ends = Vec::from_iter(ground.overlay(&[cluster], &[], grid)?.iter().flat_map(edges_of));
            let found = Vec::from_iter(ends.iter().filter_map(|ends| by_ends.remove(ends)));
            overlay.unsettled.extend((found.len() < ends.len()).then_some(Member::Cluster(cluster)));
            overlay.edges.insert(Member::Cluster(cluster), found);
        }
        overlay.loose.extend(edges.iter().filter(|wall| by_ends.contains_key(&wall.0)).map(|wall| wall.1));
        Ok(overlay)
    }

    pub(super) fn add(&mut self, ground: &Ground, id: ShapeId, shape: &Shape) {
        if !shape.ring.is_empty() {
            let bounds = reach_of(shape, ground);
            self.boxes.insert(entry_for(id, bounds));
            self.contacts.extend(ground.clusters_meeting(bounds).into_iter().map(|cluster| (cluster, id)));
            self.unsettled.push(Member::Shape(id));
        }
    }

    pub(super) fn remove(&mut self, ground: &Ground, id: ShapeId, shape: &Shape) {
        let bounds = reach_of(shape, ground);
        if !shape.ring.is_empty() && self.boxes.remove(&entry_for(id, bounds)).is_some() {
            let neighbours = self.members_meeting(ground, bounds);
            for member in &neighbours {
                if let &Member::Cluster(cluster) = member {
                    self.contacts.remove(&(cluster, id));
                }
            }
            self.unsettled.extend(neighbours);
            self.loose.extend(self.edges.remove(&Member::Shape(id)).into_iter().flatten());
        }
    }

    fn members_meeting(&self, ground: &Ground, bounds: Bounds) -> Vec<Member> {
        let mut members = Vec::from_iter(ground.clusters_meeting(bounds).into_iter().map(Member::Cluster));
        let shapes =
            self.boxes.locate_in_envelope_intersecting(AABB::from_corners(bounds.min.into(), bounds.max.into()));
        members.extend(shapes.map(|entry| Member::Shape(entry.data)));
        members
    }

    /// Overlays the pieces that have changed. Their edges must then be given to [`settle`](Self::settle).
    pub(super) fn changed_pieces(
        &mut self,
        ground: &Ground,
        shapes: &BTreeMap<ShapeId, Shape>,
        grid: Grid,
    ) -> Result<Pieces, BuildError> {
        let mut pieces = Pieces { old_edges: std::mem::take(&mut self.loose), rings: Vec::new(), names: Vec::new() };
        let mut seen = FxHashSet::default();
        for first in std::mem::take(&mut self.unsettled) {
            let (mut pending, mut clusters, mut own_shapes) = (vec![first], Vec::new(), Vec::new());
            while let Some(member) = pending.pop() {
                match member {
                    _ if !seen.insert(member) => continue,
                    Member::Cluster(cluster) => {
                        let contacts = self.contacts.range((cluster, ShapeId(0))..=(cluster, ShapeId(u64::MAX)));
                        pending.extend(contacts.map(|contact| Member::Shape(contact.1)));
                        clusters.push(cluster);
                    }
                    Member::Shape(id) => {
                        let is_here = |shape: &&Shape| {
                            !shape.ring.is_empty() && self.boxes.contains(&entry_for(id, reach_of(shape, ground)))
                        };
                        let Some(shape) = shapes.get(&id).filter(is_here) else { continue };
                        let neighbours = self.members_meeting(ground, reach_of(shape, ground));
                        pending.extend(neighbours.into_iter().filter(|other| !seen.contains(other)));
                        own_shapes.push(shape);
                    }
                }
                pieces.old_edges.extend(self.edges.remove(&member).into_iter().flatten());
            }
            if !clusters.is_empty() || !own_shapes.is_empty() {
                pieces.rings.push(ground.overlay(&clusters, &own_shapes, grid)?);
                pieces.names.push(first);
            }
        }
        Ok(pieces)
    }

    pub fn settle(&mut self, names: Vec<Member>, edges: impl Iterator<Item = Vec<u32>>) {
        self.edges.extend(names.into_iter().zip(edges));
    }
}
