//! The ways along the medial axis from a place that has no room to pass.

use cmm_map::CorridorMap;
use cmm_map::internal::{HalfId, Node};
use glam::DVec2;
use smallvec::SmallVec;

/// In the radii of the two: how far along a branch is aimed at, and how far it is followed.
const AIM: f64 = 1.0;
const HORIZON: f64 = 2.5;
/// Where walls are finely divided, the branches end after so many cells.
const MOST_CELLS: usize = 64;

/// An agent and the one that it gives way to.
#[derive(Clone, Copy)]
pub struct Standoff {
    pub position: DVec2,
    pub half: HalfId,
    pub radius: f64,
    pub other: DVec2,
    pub radii: f64,
}

pub struct Branch {
    pub aim: DVec2,
    pub end: DVec2,
}

/// A branch that has come to the start of a cell, or of the rest of one.
#[derive(Clone, Copy)]
struct Walk {
    half: HalfId,
    from: Node,
    length: f64,
    aim: Option<DVec2>,
}

impl Standoff {
    /// Those that do not lead through the other. There are none if there is room to pass close by.
    pub fn branches(self, map: &CorridorMap) -> SmallVec<[Branch; 8]> {
        let (axis, mut branches) = (map.axis(), SmallVec::new());
        let own = axis.cell(self.half);
        let from = own.disc(own.retract(self.position));
        if from.clearance >= self.radii {
            return branches;
        }
        let start = |half| Walk { half, from, length: 0.0, aim: None };
        let (mut walks, mut cells) = (SmallVec::<[_; 16]>::from_iter([self.half, self.half.twin()].map(start)), 0);
        while let Some(Walk { half, from, length, aim }) = walks.pop() {
            let to = axis.cell(half).to;
            let (way, whole) = (to.point - from.point).normalize_and_length();
            let until = |clearance: f64| whole * (clearance - from.clearance) / (to.clearance - from.clearance);
            let (has_room, is_shut) = (to.clearance >= self.radii, to.clearance < map.clearance_needed(self.radius));
            let free = if has_room || is_shut { until(to.clearance.clamp(self.radius, self.radii)) } else { whole };
            let run = free.max(0.0).min(whole).min(HORIZON * self.radii - length);
            if self.is_blocked(from.point, way, run) {
                continue;
            }
            let (end, to_aim) = (from.point + way * run, AIM * self.radii - length);
            let aim = aim.or((run >= to_aim).then(|| from.point + way * to_aim));
            cells += 1;
            if has_room && aim.is_none() {
                return SmallVec::new();
            } else if run < whole || is_shut || has_room || cells >= MOST_CELLS {
                // One that ends before there is anything to aim at is only the corner of a bend.
                branches.extend(aim.map(|aim| Branch { aim, end }));
            } else {
                walks.extend(axis.ways_on(half).map(|half| Walk { half, from: *to, length: length + run, aim }));
            }
        }
        branches
    }

    /// Without room to pass, the other is never further from the axis than this agent's radius.
    fn is_blocked(self, from: DVec2, way: DVec2, run: f64) -> bool {
        let along = way.dot(self.other - from);
        along > 0.0 && self.other.distance(from + way * along.min(run)) < 1.05 * self.radius
    }
}
