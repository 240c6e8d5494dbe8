//! Picks the points that keep a straight line on the ground.

use glam::DVec3;

/// In metres, above or below the ground.
const TOLERANCE: f64 = 0.02;

/// Visits, in order, as few of the points of the `ground` between two ends as Douglas and Peucker's method needs.
pub fn simplify([from, to]: [DVec3; 2], ground: &[DVec3], keep: &mut impl FnMut(DVec3)) {
    /// Stairs would otherwise be split one tread at a time.
    const MOST_AT_ONCE: usize = 256;
    let run = (to - from).truncate();
    let gradient = run * ((to.z - from.z) / run.length_squared());
    let error = |index: &usize| (ground[*index].z - from.z - gradient.dot((ground[*index] - from).truncate())).abs();
    let worst = (0..ground.len()).max_by(|a, b| error(a).total_cmp(&error(b)));
    if let Some(worst) = worst.filter(|worst| error(worst) > TOLERANCE) {
        let middle = if ground.len() > MOST_AT_ONCE { ground.len() / 2 } else { worst };
        simplify([from, ground[middle]], &ground[..middle], keep);
        keep(ground[middle]);
        simplify([ground[middle], to], &ground[middle + 1..], keep);
    }
}
