//! The walls in grid steps, with their directions, their corners' shapes and a spatial index.

use std::borrow::Cow;

use cmm_map::internal::{Bounds, BoxTree, FloorPlan, Grid, GridPoint, Join, Search, Sheets, Site, Walls};
use glam::DVec2;
use rayon::prelude::*;
use smallvec::SmallVec;

use crate::exact::{real, turn, vector};

/// The angle that the walkable area has at a corner.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Bend {
    /// Under 180°. The axis ends in it.
    Convex,
    #[default]
    Straight,
    /// Over 180°. It is a site.
    Jutting,
}

/// A wall, and the corner at which it starts.
#[derive(Clone, Copy, Default)]
pub struct Line {
    pub start: DVec2,
    /// A unit vector. The walkable side is on its left.
    pub along: DVec2,
    pub length: f64,
    pub bend: Bend,
    pub previous: u32,
    pub next: u32,
}

impl Line {
    #[inline]
    pub fn new(corners: &[GridPoint], [previous, wall, next]: [u32; 3]) -> Self {
        let [before, at, after] = [previous, wall, next].map(|corner| corners[corner as usize]);
        let bend = match turn(before, at, after) {
            1.. => Bend::Convex,
            0 if vector(before, at).dot(vector(at, after)) > 0 => Bend::Straight,
            _ => Bend::Jutting,
        };
        let length = vector(at, after).as_dvec2().length();
        Self { start: real(at), along: vector(at, after).as_dvec2() / length, length, bend, previous, next }
    }

    #[inline]
    pub fn nearest(&self, point: DVec2) -> DVec2 {
        self.start + self.along * (point - self.start).dot(self.along).clamp(0.0, self.length)
    }
}

pub struct WallIndex<'a> {
    pub grid: Grid,
    pub corners: &'a [GridPoint],
    pub lines: Cow<'a, [Line]>,
    /// Of all the walls of a flat level, or of those round an edit.
    pub tree: BoxTree,
    /// The mean length of a wall.
    pub usual_length: f64,
    /// Where the walls are of several layers, and lie over each other.
    pub sheets: Option<Cow<'a, Sheets>>,
    /// Of the walls of each layer. There are none round an edit.
    pub layer_trees: Vec<BoxTree>,
}

impl<'a> WallIndex<'a> {
    pub fn new(walls: &'a Walls, grid: Grid, floors: Option<&FloorPlan>) -> Self {
        let (corners, successors) = (&walls.corners, walls.successors());
        let mut predecessors = vec![0; successors.len()];
        for (corner, &successor) in successors.iter().enumerate() {
            predecessors[successor as usize] = corner as u32;
        }
        let line = |wall: usize| Line::new(corners, [predecessors[wall], wall as u32, successors[wall]]);
        let lines: Vec<Line> = (0..corners.len()).into_par_iter().map(line).collect();
        let ends = |wall: u32| [wall, successors[wall as usize]].map(|corner| real(corners[corner as usize]));
        let usual_length = lines.iter().map(|line| line.length).sum::<f64>() / lines.len() as f64;
        let (mut sheets, mut by_layer) = (None, Vec::new());
        if let Some(FloorPlan { layers, wall_layers, joins, .. }) = floors {
            sheets = Some(Cow::Owned(Sheets::new(&walls.linked(), wall_layers, layers.len(), joins)));
            by_layer.resize(layers.len(), Vec::new());
            wall_layers.iter().zip(0..).for_each(|(&layer, wall)| by_layer[layer as usize].push(wall));
        }
        let tree = BoxTree::new(if floors.is_some() { 0 } else { lines.len() }, ends);
        let layer_trees = by_layer.into_par_iter().map(|walls| BoxTree::over(walls, ends)).collect();
        Self { grid, corners, usual_length, tree, lines: lines.into(), sheets, layer_trees }
    }

    /// Searches the walls that a disc which touches `own` can meet: on floors, those of its layer and of each that a
    /// join leads to, if that is wanted or in a disc that is known to be free.
    #[inline]
    pub fn search_from(&self, own: Site, (centre, radius): (DVec2, f64), search: &mut impl Search) {
        let Some(sheets) = self.sheets.as_ref().filter(|_| !self.layer_trees.is_empty()) else {
            return self.tree.search(search);
        };
        let (mut layers, mut done) = (SmallVec::<[u32; 16]>::from_slice(&[sheets.layer_of_wall(own.index())]), 0);
        while let Some(&layer) = layers.get(done) {
            self.layer_trees[layer as usize].search(search);
            let wants = |bounds: &Bounds| search.wants(bounds) || bounds.distance_squared(centre) < radius * radius;
            let add = |join: &Join| {
                if !layers.contains(&join.to) && wants(&Bounds::around(join.ends.map(real))) {
                    layers.push(join.to);
                }
            };
            sheets.for_each_join(layer, wants, add);
            done += 1;
        }
    }

    #[inline]
    pub fn line(&self, site: Site) -> &Line {
        &self.lines[site.index()]
    }

    pub fn wall_ends(&self, wall: usize) -> [GridPoint; 2] {
        [self.corners[wall], self.corners[self.lines[wall].next as usize]]
    }

    /// Whether a site is on the same floor as a disc that touches `own`.
    #[inline]
    pub fn share_floor(&self, own: Site, centre: DVec2, other: Site) -> bool {
        self.sheets.as_ref().is_none_or(|sheets| {
            // A centre is often exactly on a join.
            let centre = centre + DVec2::new(0.013, 0.021);
            sheets.reaches((centre, sheets.layer_beside(own, centre)), other)
        })
    }

    /// Whether two sites meet where the walls do not close in. A spoke then parts their regions,
    /// and no piece of the axis.
    pub fn meet_at_spoke(&self, a: Site, b: Site) -> bool {
        let leads_to = |a: Site, b: Site| match a.is_corner() {
            true => b == Site::wall(a.index()),
            false => b.index() == self.line(a).next as usize && self.line(b).bend != Bend::Convex,
        };
        leads_to(a, b) || leads_to(b, a)
    }

    /// The point of a site that is nearest to `point`.
    #[inline]
    pub fn nearest(&self, site: Site, point: DVec2) -> DVec2 {
        if site.is_corner() { self.line(site).start } else { self.line(site).nearest(point) }
    }

    /// Calls `visit` with each wall that is nearer to `point` than `reach`, and that a disc which touches `own` may meet.
    #[inline]
    pub fn within(&self, own: Site, point: DVec2, reach: f64, visit: impl FnMut(u32)) {
        struct Disc<'a, V>(&'a [Line], DVec2, f64, V);
        impl<V: FnMut(u32)> Search for Disc<'_, V> {
            fn wants(&self, bounds: &Bounds) -> bool {
                bounds.distance_squared(self.1) < self.2
            }
            fn visit(&mut self, wall: u32) {
                if self.0[wall as usize].nearest(self.1).distance_squared(self.1) < self.2 {
                    self.3(wall);
                }
            }
        }
        self.search_from(own, (point, 0.0), &mut Disc(&self.lines, point, reach * reach, visit));
    }

    /// The distance to the nearest wall.
    pub fn clearance(&self, point: DVec2) -> f64 {
        struct Nearest<'a>(&'a [Line], DVec2, f64);
        impl Search for Nearest<'_> {
            fn wants(&self, bounds: &Bounds) -> bool {
                self.rank(bounds) < self.2
            }
            fn visit(&mut self, wall: u32) {
                self.2 = self.2.min(self.0[wall as usize].nearest(self.1).distance_squared(self.1));
            }
            fn rank(&self, bounds: &Bounds) -> f64 {
                bounds.distance_squared(self.1)
            }
        }
        let mut nearest = Nearest(&self.lines, point, f64::INFINITY);
        self.tree.search(&mut nearest);
        nearest.2.sqrt()
    }

    /// A message about a point given in steps.
    pub fn fault_at(&self, point: DVec2, cause: &str) -> String {
        format!("{cause} at {:.4}", self.grid.to_level(point))
    }
}
