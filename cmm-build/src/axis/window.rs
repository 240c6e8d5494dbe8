//! Rectangles that tile the level, and the walls that each one needs.

use cmm_map::internal::{Bounds, Site};
use glam::DVec2;

use super::wall_index::Bend;
use super::{Nodes, WallIndex};
use crate::exact::real;

/// Small enough to stay in cache and for a retry to be cheap; large enough that
/// few walls are needed twice.
pub const WALLS_PER_WINDOW: usize = 2500;
/// Cuts fall this far past a grid line, where no symmetry puts a node. Two windows could
/// disagree about a node that lay on their border.
const CUT_OFFSET: f64 = std::f64::consts::FRAC_1_PI;

/// Holds its lower borders, and not its upper ones.
#[derive(Clone, Copy)]
pub struct Window {
    min: DVec2,
    max: DVec2,
}

impl Window {
    pub const EVERYWHERE: Self = Self { min: DVec2::NEG_INFINITY, max: DVec2::INFINITY };

    /// Depends on the walls and the attempt alone, so the map is the same on any thread count.
    pub fn tile(walls: &WallIndex, attempt: u32) -> Vec<Self> {
        let mut middles: Vec<DVec2> =
            walls.lines.iter().map(|line| line.start + line.along * (line.length / 2.0)).collect();
        let Bounds { min, max } = walls.tree.bounds().grown(1.0);
        Self { min, max }.divide(&mut middles, CUT_OFFSET * f64::from(attempt + 1))
    }

    fn divide(self, middles: &mut [DVec2], offset: f64) -> Vec<Self> {
        if middles.len() <= WALLS_PER_WINDOW {
            return vec![self];
        }
        let [min, max] = middles.iter().fold([middles[0]; 2], |[min, max], &at| [min.min(at), max.max(at)]);
        let axis = (max - min).max_position();
        let median = middles.len() / 2;
        let at = middles.select_nth_unstable_by(median, |a, b| a[axis].total_cmp(&b[axis])).1[axis].floor() + offset;
        let (before, after) = middles.split_at_mut(median);
        let [one, other] = self.cut(axis, at.clamp(self.min[axis], self.max[axis]));
        <[_; 2]>::from(rayon::join(|| one.divide(before, offset), || other.divide(after, offset))).concat()
    }

    fn cut(self, axis: usize, at: f64) -> [Self; 2] {
        let mut parts = [self; 2];
        (parts[0].max[axis], parts[1].min[axis]) = (at, at);
        parts
    }

    pub fn halves(self) -> [Self; 2] {
        let axis = (self.max - self.min).max_position();
        self.cut(axis, self.min[axis] + (self.max[axis] - self.min[axis]) * 1.5 * CUT_OFFSET)
    }

    pub fn contains(&self, point: DVec2) -> bool {
        point.cmpge(self.min).all() && point.cmplt(self.max).all()
    }

    /// Every wall that is nearest to some point of the window, and a few more. One that lies
    /// outside is also nearest to a point of the border, so only the border is searched.
    pub fn walls(&self, walls: &WallIndex) -> Vec<u32> {
        const SAMPLES_PER_SIDE: u32 = 48;
        let (own, mut near) = (Bounds { min: self.min, max: self.max }, Vec::new());
        let meets = |wall: u32| Bounds::around(walls.wall_ends(wall as usize).map(real)).meets(&own);
        walls.tree.for_each(|bounds| bounds.meets(&own), |wall| near.extend(meets(wall).then_some(wall)));
        if near.len() < walls.lines.len() {
            let corners = [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y), self.min];
            for side in corners.windows(2) {
                let stride = (side[1] - side[0]) / f64::from(SAMPLES_PER_SIDE);
                for sample in (0..SAMPLES_PER_SIDE).map(|k| side[0] + stride * (f64::from(k) + 0.5)) {
                    walls.within(Site::wall(0), sample, walls.clearance(sample) + stride.length() + 1.0, |wall| {
                        near.push(wall)
                    });
                }
            }
        }
        near.sort_unstable();
        near.dedup();
        near
    }

    /// The axis ends in each convex corner, between the two walls that make it.
    pub fn add_convex_corners(&self, walls: &WallIndex, near: &[u32], nodes: &mut Nodes) {
        for &wall in near {
            let line = &walls.lines[wall as usize];
            if line.bend == Bend::Convex && self.contains(line.start) {
                nodes.push(line.start, [[wall, line.previous].map(|wall| Site::wall(wall as usize))]);
            }
        }
    }
}
