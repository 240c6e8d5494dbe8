//! The boxes round changes, and the lines that come near them.

use cmm_query::internal::crosses;
use glam::DVec2;

use crate::api::goal::nearest_on_edge;

/// The lowest and the highest corner of a box.
pub type Bounds = [DVec2; 2];

pub fn distance_to([min, max]: Bounds, point: DVec2) -> f64 {
    point.distance(point.clamp(min, max))
}

/// Whether a line comes within `margin` of a box.
pub fn passes(line @ [from, to]: [DVec2; 2], bounds @ [min, max]: Bounds, margin: f64) -> bool {
    let corners = [min, min.with_x(max.x), max, max.with_x(min.x)];
    let is_near = |corner: &DVec2| nearest_on_edge(line, *corner).distance(*corner) <= margin;
    (from.min(to) - margin).cmple(max).all()
        && (from.max(to) + margin).cmpge(min).all()
        && (line.iter().any(|&end| distance_to(bounds, end) <= margin)
            || corners.iter().any(is_near)
            || [0, 1].iter().any(|&first| crosses(line, [corners[first], corners[first + 2]]).is_some()))
}
