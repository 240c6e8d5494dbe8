//! Rectangles that tile the level, and the walls that each one needs.

use cmm_map::internal::Site;
use glam::DVec2;
use rstar::AABB;

use super::{Nodes, WallIndex};
use crate::exact::real;

/// Small enough for the sweep to stay in cache and for a retry to be cheap; large enough that
/// few walls are needed twice.
const SEGMENTS_PER_WINDOW: usize = 1500;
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
    /// Depends on the walls and the attempt alone, so the map is the same on any thread count.
    pub fn tile(walls: &WallIndex, attempt: u32) -> Vec<Self> {
        let mut middles: Vec<DVec2> =
            walls.segments.iter().map(|segment| real(segment.ends[0]).midpoint(real(segment.ends[1]))).collect();
        let envelope = walls.tree.root().envelope();
        let whole = Self { min: DVec2::from(envelope.lower()) - 1.0, max: DVec2::from(envelope.upper()) + 1.0 };
        let mut windows = Vec::new();
        whole.divide(&mut middles, CUT_OFFSET * f64::from(attempt + 1), &mut windows);
        windows
    }

    fn divide(self, middles: &mut [DVec2], offset: f64, windows: &mut Vec<Self>) {
        if middles.len() <= SEGMENTS_PER_WINDOW {
            return windows.push(self);
        }
        let [min, max] = middles.iter().fold([middles[0]; 2], |[min, max], &at| [min.min(at), max.max(at)]);
        let axis = (max - min).max_position();
        let median = middles.len() / 2;
        let at = middles.select_nth_unstable_by(median, |a, b| a[axis].total_cmp(&b[axis])).1[axis].floor() + offset;
        let (before, after) = middles.split_at_mut(median);
        let [one, other] = self.cut(axis, at.clamp(self.min[axis], self.max[axis]));
        one.divide(before, offset, windows);
        other.divide(after, offset, windows);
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

    /// Every segment that is nearest to some point of the window, and a few more. One that lies
    /// outside is also nearest to a point of the border, so only the border is searched.
    pub fn segments(&self, walls: &WallIndex) -> Vec<u32> {
        const SAMPLES_PER_SIDE: u32 = 32;
        let inside = walls.tree.locate_in_envelope_intersecting(AABB::from_corners(self.min.into(), self.max.into()));
        let mut segments: Vec<u32> = inside.map(|entry| entry.data).collect();
        if segments.len() < walls.segments.len() {
            let corners = [self.min, self.min.with_x(self.max.x), self.max, self.min.with_y(self.max.y), self.min];
            for side in corners.windows(2) {
                let stride = (side[1] - side[0]) / f64::from(SAMPLES_PER_SIDE);
                for sample in (0..SAMPLES_PER_SIDE).map(|k| (side[0] + stride * (f64::from(k) + 0.5)).to_array()) {
                    let clearance =
                        walls.tree.nearest_neighbor_with_distance_2(sample).map_or(0.0, |(_, squared)| squared.sqrt());
                    let reach = clearance + stride.length() + 1.0;
                    segments.extend(walls.tree.locate_within_distance(sample, reach * reach).map(|entry| entry.data));
                }
            }
        }
        segments.sort_unstable();
        segments.dedup();
        segments
    }

    /// The axis ends in each convex corner, between the two walls that make it.
    pub fn add_convex_corners(&self, walls: &WallIndex, segments: &[u32], nodes: &mut Nodes) {
        for wall in segments.iter().flat_map(|&segment| walls.segments[segment as usize].walls).flatten() {
            let point = real(walls.corners[wall.index()]);
            if self.contains(point) && walls.is_convex(wall.index()) {
                nodes.push(point, [[wall, Site::wall(walls.predecessor(wall.index()))]]);
            }
        }
    }
}
