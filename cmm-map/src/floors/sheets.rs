//! Which layer a straight line is on.
//!
//! Seen from above, the layers overlap. A line stays on its layer until it leaves by a join, and a
//! wall matters to a disc only if the line from the disc's centre gets to the wall's own layer.

use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::box_tree::{Bounds, BoxTree, NearSegment};
use crate::grid::GridPoint;
use crate::parts::{Patch, Site, Wall};

/// In steps. A point that stands for a wall keeps this far from its ends, and this far in front of it.
const FROM_END: f64 = 0.1;
const IN_FRONT: f64 = 1e-4;

/// An edge by which one layer leads to another. Each is listed from both of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize, serde::Deserialize)]
pub struct Join {
    /// The layer on its left, and that on its right.
    pub from: u32,
    pub to: u32,
    pub ends: [GridPoint; 2],
}

impl Join {
    /// The share of a line at which it crosses from the left to the right.
    #[inline]
    fn exit_of(&self, [from, to]: [DVec2; 2]) -> Option<f64> {
        let [a, b] = self.ends.map(real);
        // A point exactly on a line counts as on one side of it, the same for both layers.
        let is_left = |end: DVec2| (to - from).perp_dot(end - from) >= 0.0;
        if is_left(a) || !is_left(b) {
            return None;
        }
        let is_forward = self.ends[0] < self.ends[1];
        let (first, second) = if is_forward { (a, b) } else { (b, a) };
        let [before, after] = [from, to].map(|point| (second - first).perp_dot(point - first));
        ((before >= 0.0) == is_forward && (after >= 0.0) != is_forward).then(|| before / (before - after))
    }
}

/// A point strictly inside the walkable area, and its layer.
pub type Anchor = (DVec2, u32);

/// The joins that lead out of one layer.
struct Exits {
    joins: Vec<Join>,
    tree: BoxTree,
}

impl Exits {
    fn new(joins: Vec<Join>) -> Arc<Self> {
        Arc::new(Self { tree: BoxTree::new(joins.len(), |join| joins[join as usize].ends.map(real)), joins })
    }
}

/// Everything is in grid steps.
#[derive(Clone)]
pub struct Sheets {
    /// For each layer.
    exits: Vec<Arc<Exits>>,
    /// The ends of each wall, and its layer.
    walls: Vec<([DVec2; 2], u32)>,
    corners: Vec<Anchor>,
}

fn real(point: GridPoint) -> DVec2 {
    IVec2::from(point).into()
}

impl Sheets {
    pub fn new(walls: &[Wall], wall_layers: &[u32], layer_count: usize, joins: &[Join]) -> Self {
        let mut by_layer = vec![Vec::new(); layer_count];
        joins.iter().for_each(|&join| by_layer[join.from as usize].push(join));
        let mut sheets =
            Self { exits: by_layer.into_iter().map(Exits::new).collect(), walls: Vec::new(), corners: Vec::new() };
        sheets.set_walls((0..).zip(wall_layers.iter().copied()), |wall| walls[wall as usize]);
        sheets
    }

    /// `wall_at` gives the walls as they are after the patch.
    pub fn patch(&mut self, patch: &Patch, wall_at: impl Fn(u32) -> Wall) {
        for (layer, joins) in &patch.joins {
            self.exits[*layer as usize] = Exits::new(joins.clone());
        }
        self.set_walls(patch.wall_layers.iter().copied(), wall_at);
    }

    fn set_walls(&mut self, layers: impl Iterator<Item = (u32, u32)> + Clone, wall_at: impl Fn(u32) -> Wall) {
        for (wall, layer) in layers.clone() {
            self.walls.resize(self.walls.len().max(wall as usize + 1), Default::default());
            self.walls[wall as usize] = ([wall, wall_at(wall).next].map(|corner| real(wall_at(corner).start)), layer);
        }
        self.corners.resize(self.walls.len(), Default::default());
        for (before, _) in layers {
            let own = wall_at(before).next as usize;
            let [back, ahead] =
                [before as usize, own].map(|wall| (self.walls[wall].0[1] - self.walls[wall].0[0]).normalize_or_zero());
            // A little off the middle of the directions in which the corner is nearest, where no join lies.
            let outwards =
                (back.perp() + ahead.perp() + back - ahead).normalize_or_zero().rotate(DVec2::new(0.9906, -0.1368));
            let corner = self.walls[own].0[0];
            let (beside, layer) = self.anchor(Site::wall(own), corner);
            let point = corner + outwards * FROM_END;
            self.corners[own] = (point, self.layer_after(layer, beside, point));
        }
    }

    pub fn layer_count(&self) -> usize {
        self.exits.len()
    }

    pub fn layer_of_wall(&self, wall: usize) -> u32 {
        self.walls[wall].1
    }

    pub fn joins_of(&self, layer: u32) -> &[Join] {
        &self.exits[layer as usize].joins
    }

    /// Visits the joins out of a layer whose boxes are wanted, and a few more.
    #[inline]
    pub fn for_each_join(&self, layer: u32, wants: impl Fn(&Bounds) -> bool, mut visit: impl FnMut(&Join)) {
        let Exits { joins, tree } = &*self.exits[layer as usize];
        if wants(&tree.bounds()) {
            tree.for_each(wants, |join| visit(&joins[join as usize]));
        }
    }

    /// What stands for the point of a site that is nearest to `point`.
    pub fn anchor(&self, site: Site, point: DVec2) -> Anchor {
        if site.is_corner() {
            return self.corners[site.index()];
        }
        let ([a, b], layer) = self.walls[site.index()];
        let (along, length) = (b - a).normalize_and_length();
        (a + along * along.dot(point - a).min(length - FROM_END).max(FROM_END) + along.perp() * IN_FRONT, layer)
    }

    /// Follows a line, and visits each join that it leaves by: the share of the line there, and the new layer.
    pub fn follow(&self, mut layer: u32, from: DVec2, to: DVec2, mut visit: impl FnMut(f64, u32)) -> u32 {
        /// A line cannot cross a join twice, so this only ends a loop on a damaged map.
        const MOST_JOINS: usize = 100_000;
        let (near, mut reached) = (NearSegment::new([from, to], 1.0), 0.0);
        for _ in 0..MOST_JOINS {
            let mut exit: Option<(f64, u32)> = None;
            let keep_first = |join: &Join| {
                let share = join.exit_of([from, to]).filter(|&share| share >= reached - 1e-9);
                if let Some(share) = share.filter(|&share| exit.is_none_or(|first| share < first.0)) {
                    exit = Some((share, join.to));
                }
            };
            self.for_each_join(layer, |bounds| near.meets(bounds), keep_first);
            let Some((share, next)) = exit else { break };
            visit(share, next);
            (layer, reached) = (next, share);
        }
        layer
    }

    /// The layer at the end of a line that meets no wall.
    pub fn layer_after(&self, layer: u32, from: DVec2, to: DVec2) -> u32 {
        self.follow(layer, from, to, |_, _| {})
    }

    /// The layer of a point that is in sight of its nearest point on a site.
    pub fn layer_beside(&self, site: Site, point: DVec2) -> u32 {
        let (anchor, layer) = self.anchor(site, point);
        self.layer_after(layer, anchor, point)
    }

    /// Whether the line from a point to a site gets to the site's own layer.
    pub fn reaches(&self, (point, layer): Anchor, site: Site) -> bool {
        let (anchor, own) = self.anchor(site, point);
        self.layer_after(layer, point, anchor) == own
    }
}
