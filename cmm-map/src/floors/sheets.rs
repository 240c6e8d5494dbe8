//! Which layer a straight line is on.
//!
//! Seen from above, the layers overlap. A line stays on its layer until it leaves by a join, and a
//! wall matters to a disc only if the line from the disc's centre gets to the wall's own layer.

use glam::{DVec2, IVec2};

use crate::grid::GridPoint;
use crate::parts::{Site, Walls};

/// In steps. A point that stands for a wall keeps this far from its ends, and this far in front of it.
const FROM_END: f64 = 0.1;
const IN_FRONT: f64 = 1e-4;

/// An edge by which one layer leads to another. Each is listed from both of its sides.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Join {
    /// The layer on its left, and that on its right.
    pub from: u32,
    pub to: u32,
    pub ends: [GridPoint; 2],
}

/// A point strictly inside the walkable area, and its layer.
pub type Anchor = (DVec2, u32);

/// Everything is in grid steps.
pub struct Sheets {
    /// For each layer: the ends of each of its joins, and where it leads.
    joins: Vec<Vec<([DVec2; 2], u32)>>,
    /// The ends of each wall, and its layer.
    walls: Vec<([DVec2; 2], u32)>,
    corners: Vec<Anchor>,
}

fn real(point: GridPoint) -> DVec2 {
    IVec2::from(point).into()
}

impl Sheets {
    pub fn new(walls: &Walls, wall_layers: &[u32], layer_count: usize, joins: &[Join]) -> Self {
        let successors = walls.successors();
        let ends = |wall: usize| [wall, successors[wall] as usize].map(|corner| real(walls.corners[corner]));
        let walls = Vec::from_iter(wall_layers.iter().enumerate().map(|(wall, &layer)| (ends(wall), layer)));
        let mut sheets =
            Self { joins: vec![Vec::new(); layer_count], corners: vec![(DVec2::ZERO, 0); walls.len()], walls };
        joins.iter().for_each(|join| sheets.joins[join.from as usize].push((join.ends.map(real), join.to)));
        for (before, &own) in successors.iter().enumerate() {
            let [back, ahead] = [before, own as usize]
                .map(|wall| (sheets.walls[wall].0[1] - sheets.walls[wall].0[0]).normalize_or_zero());
            // A little off the middle of the directions in which the corner is nearest, where no join lies.
            let outwards =
                (back.perp() + ahead.perp() + back - ahead).normalize_or_zero().rotate(DVec2::new(0.9906, -0.1368));
            let corner = sheets.walls[own as usize].0[0];
            let (beside, layer) = sheets.anchor(Site::wall(own as usize), corner);
            let point = corner + outwards * FROM_END;
            sheets.corners[own as usize] = (point, sheets.layer_after(layer, beside, point));
        }
        sheets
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
        let mut reached = 0.0;
        for _ in 0..MOST_JOINS {
            let exits = self.joins[layer as usize].iter().filter_map(|&([a, b], next)| {
                // A point exactly on a line counts as on one side of it, the same for both layers.
                let is_left = |end: DVec2| (to - from).perp_dot(end - from) >= 0.0;
                if is_left(a) || !is_left(b) {
                    return None;
                }
                let is_forward = a.to_array() < b.to_array();
                let (first, second) = if is_forward { (a, b) } else { (b, a) };
                let [before, after] = [from, to].map(|point| (second - first).perp_dot(point - first));
                ((before >= 0.0) == is_forward && (after >= 0.0) != is_forward)
                    .then(|| (before / (before - after), next))
            });
            let Some((share, next)) = exits.filter(|exit| exit.0 >= reached - 1e-9).min_by(|a, b| a.0.total_cmp(&b.0))
            else {
                break;
            };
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
