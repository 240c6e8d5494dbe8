//! The border of a layer, from its walls and joins.

use std::collections::BTreeSet;
use std::f64::consts::TAU;

use glam::IVec2;

use crate::grid::GridPoint;

/// Each ring has the layer on its left, and keeps to its own wedge where several meet at a point.
pub fn close_rings(edges: impl IntoIterator<Item = [GridPoint; 2]>) -> Vec<Vec<GridPoint>> {
    let all = BTreeSet::from_iter(edges);
    let (mut left, mut rings) = (all.clone(), Vec::new());
    while let Some(&(mut edge)) = left.first() {
        let mut ring = Vec::new();
        while left.remove(&edge) {
            let [start, end] = edge;
            let towards = |point: GridPoint| (IVec2::from(point) - IVec2::from(end)).as_dvec2();
            let wedge = |next: &[GridPoint; 2]| {
                let (ahead, back) = (towards(next[1]), towards(start));
                let angle = libm::atan2(ahead.perp_dot(back), ahead.dot(back));
                if angle > 0.0 { angle } else { angle + TAU }
            };
            let following = all.range([end, [i32::MIN; 2]]..=[end, [i32::MAX; 2]]);
            edge = *following.min_by(|one, other| wedge(one).total_cmp(&wedge(other))).unwrap_or(&edge);
            ring.push(start);
        }
        rings.push(ring);
    }
    rings
}
