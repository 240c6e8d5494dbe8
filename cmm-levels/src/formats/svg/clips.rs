//! What is left of a painted area inside its clips.

use std::rc::Rc;

use cmm_build::FillRule;
use geo::bool_ops::{FillRule as Rule, OpType};
use geo::{BooleanOps, MultiPolygon, Polygon};
use glam::DVec2;

use super::paths::flatten;
use super::tree::Clip;
use crate::drawing::{Fill, Ring, bounds, line_string};

fn polygons(rings: &[Ring], rule: FillRule) -> MultiPolygon {
    // The overlay scales by the extent, which must be finite.
    let sound = rings.iter().filter(|ring| ring.iter().all(|at| at.abs().max_element() < 1e15));
    let each = MultiPolygon::from_iter(sound.map(|ring| Polygon::new(line_string(ring), Vec::new())));
    let rule = if rule == FillRule::EvenOdd { Rule::EvenOdd } else { Rule::NonZero };
    each.boolean_op_with_fill_rule(&MultiPolygon::empty(), OpType::Union, rule)
}

/// Editors clip a whole page to its frame, which changes nothing.
fn is_frame_round(rings: &[Ring], fill: &Fill) -> bool {
    let ([frame], Some([low, high])) = (rings, bounds(fill.rings.iter().flatten().copied())) else { return false };
    let [min, max] = bounds(frame.iter().copied()).unwrap_or_default();
    let has_corners = crate::drawing::rectangle([min, max]).iter().all(|corner| frame.contains(corner));
    has_corners && frame.len() <= 5 && min.cmple(low).all() && high.cmple(max).all()
}

pub fn clipped(mut fill: Fill, clips: &[Rc<Clip>], tolerance: f64) -> Fill {
    for clip in clips {
        let parts = Vec::from_iter(clip.iter().map(|(path, rule)| (flatten(path, tolerance), *rule)));
        if !parts.iter().any(|part| is_frame_round(&part.0, &fill)) {
            let window = geo::unary_union(&Vec::from_iter(parts.iter().map(|(rings, rule)| polygons(rings, *rule))));
            let left = polygons(&fill.rings, fill.rule).intersection(&window);
            let rings = left.rings().map(|ring| ring.coords().map(|at| DVec2::new(at.x, at.y)).collect());
            fill = Fill { rule: FillRule::EvenOdd, rings: rings.collect() };
        }
    }
    fill
}
