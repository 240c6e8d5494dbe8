//! Closes the parts of a layer that another lies too low over.

use cmm_map::internal::{Facet, Surface};
use glam::{DVec2, DVec3};

use crate::level::{Level, Role};

/// Whether two convex, anticlockwise polygons overlap by more than a margin.
pub fn overlap(one: &[DVec2], other: &[DVec2], margin: f64) -> bool {
    let is_parted = |own: &[DVec2], theirs: &[DVec2]| {
        own.iter().zip(own.iter().cycle().skip(1)).any(|(&a, &b)| {
            (b - a).try_normalize().is_some_and(|along| theirs.iter().all(|&at| along.perp_dot(at - a) <= margin))
        })
    };
    !is_parted(one, other) && !is_parted(other, one)
}

/// The part of a convex polygon where a linear function is at most 0.
fn clip(corners: &[DVec3], function: impl Fn(DVec3) -> f64) -> Vec<DVec3> {
    let mut kept = Vec::new();
    for (&a, &b) in corners.iter().zip(corners.iter().cycle().skip(1)) {
        let (before, after) = (function(a), function(b));
        kept.extend((before <= 0.0).then_some(a));
        kept.extend((before * after < 0.0).then(|| a.lerp(b, before / (before - after))));
    }
    kept
}

fn plan_of(corners: &[DVec3]) -> Vec<DVec2> {
    corners.iter().map(|at| at.truncate()).collect()
}

/// Adds to the plan of layer `own` an obstacle wherever another is less than `headroom` above it.
/// Of two that coincide, the later counts.
pub fn close_low_parts(plan: &mut Level, surfaces: &[Surface], own: usize, headroom: f64, margin: f64) {
    let mut closed: Vec<Vec<DVec2>> = Vec::new();
    for (below, (other, surface)) in
        surfaces[own].facets().iter().flat_map(|below| surfaces.iter().enumerate().map(move |other| (below, other)))
    {
        let ground = plan_of(&below.corners());
        let rise = |at: DVec3| at.z - below.height_at(at.truncate());
        let covers = |above: &&Facet| other != own && overlap(&ground, &plan_of(&above.corners()), margin);
        for above in surface.facets_near(below.bounds()).filter(covers) {
            let low = if above.corners().iter().all(|&at| rise(at).abs() <= margin) {
                above.corners().into_iter().filter(|_| other > own).collect()
            } else {
                clip(&clip(&above.corners(), |at| rise(at) - headroom), |at| {
                    if rise(at).abs() <= margin { 0.0 } else { -rise(at) }
                })
            };
            closed.extend(
                Some(plan_of(&low))
                    .filter(|ring| ring.len() > 2 && overlap(&ground, ring, margin) && !closed.contains(ring)),
            );
        }
    }
    closed.into_iter().for_each(|ring| plan.add_ring(Role::Obstacle, ring.iter().map(DVec2::to_array)));
}
