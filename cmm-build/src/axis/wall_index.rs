//! The walls in grid steps, with their directions, their corners' shapes and a spatial index.

use std::borrow::Cow;

use cmm_map::internal::{Grid, GridPoint, Sheets, Site, Walls};
use glam::DVec2;
use rayon::prelude::*;

use crate::box_tree::{Bounds, BoxTree, Search};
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
    /// Of all the walls, or of those round an edit.
    pub tree: BoxTree,
    /// The mean length of a wall.
    pub usual_length: f64,
    /// Where the walls are of several layers, and lie over each other.
    pub sheets: Option<Sheets>,
}

impl<'a> WallIndex<'a> {
    pub fn new(walls: &'a Walls, grid: Grid) -> Self {
        let (corners, successors) = (&walls.corners, walls.successors());
        let mut predecessors = vec![0; successors.len()];
        for (corner, &successor) in successors.iter().enumerate() {
            predecessors[successor as usize] = corner as u32;
        }
        let line = |wall: usize| Line::new(corners, [predecessors[wall], wall as u32, successors[wall]]);
        let lines: Vec<Line> = (0..corners.len()).into_par_iter().map(line).collect();
        let ends = |wall: u32| [wall, successors[wall as usize]].map(|corner| real(corners[corner as usize]));
        let usual_length = lines.iter().map(|line| line.length).sum::<f64>() / lines.len() as f64;
        Self { grid, corners, usual_length, tree: BoxTree::new(lines.len(), ends), lines: lines.into(), sheets: None }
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

    /// Calls `visit` with each wall that is nearer to `point` than `reach`.
    #[inline]
    pub fn within(&self, point: DVec2, reach: f64, mut visit: impl FnMut(u32)) {
        let is_near = |wall: u32| self.lines[wall as usize].nearest(point).distance_squared(point) < reach * reach;
        self.tree.for_each(
            |bounds| bounds.distance_squared(point) < reach * reach,
            |wall| {
                if is_near(wall) {
                    visit(wall);
                }
            },
        );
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
