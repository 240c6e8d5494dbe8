//! Closes the parts of a layer that another lies too low over.

use cmm_map::internal::Surface;
use glam::{DVec2, DVec3};

use crate::convex::clip;
use crate::level::{Level, Role};

/// Whether two convex, anticlockwise polygons overlap by more than a margin.
fn overlap(one: &[DVec2], other: &[DVec2], margin: f64) -> bool {
    let is_parted = |own: &[DVec2], theirs: &[DVec2]| {
        own.iter().zip(own.iter().cycle().skip(1)).any(|(&a, &b)| {
            (b - a).try_normalize().is_some_and(|along| theirs.iter().all(|&at| along.perp_dot(at - a) <= margin))
        })
    };
    !is_parted(one, other) && !is_parted(other, one)
}

fn plan_of(corners: &[DVec3]) -> Vec<DVec2> {
    corners.iter().map(|at| at.truncate()).collect()
}

/// Adds to the plan of layer `own` an obstacle wherever another is less than `headroom` above it.
/// Of two that coincide, the later counts.
pub fn close_low_parts(plan: &mut Level, surfaces: &[Surface], own: usize, headroom: f64, margin: f64) {
    let mut closed: Vec<Vec<DVec2>> = Vec::new();
    let [bottom, top] = surfaces[own].heights();
    let is_near = |&(other, surface): &(usize, &Surface)| {
        let [low, high] = surface.heights();
        other != own
            && low < top + headroom
            && high >= bottom - margin
            && surface.bounds().meets(&surfaces[own].bounds())
    };
    let others = Vec::from_iter(surfaces.iter().enumerate().filter(is_near));
    for (below, &(other, surface)) in
        surfaces[own].facets().flat_map(|below| others.iter().map(move |other| (below, other)))
    {
        let (ground, mut near) = (plan_of(&below.corners()), Vec::new());
        let rise = |at: DVec3| at.z - below.height_at(at.truncate());
        surface.for_each_facet(|bounds| bounds.meets(&below.bounds()), |above| near.push(above));
        for above in near.into_iter().filter(|above| overlap(&ground, &plan_of(&above.corners()), margin)) {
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
