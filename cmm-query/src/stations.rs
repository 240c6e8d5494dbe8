//! Points other than corners at which a path may turn: where its cost changes, and at doors.

use glam::DVec2;

use crate::atlas::{Border, Girth, crosses};
use crate::terrain::Terrain;

/// How closely borders are sampled.
#[derive(Clone, Copy, Default)]
pub struct Sampling {
    pub origin: DVec2,
    /// The spacing is this share of the distance from the origin, or of `trip` if that is more.
    pub share: f64,
    pub trip: f64,
    /// And at most this share of the ring's length.
    pub ring_share: f64,
}

/// How far a station is from its border, so that the ground there is the one side's.
pub fn hair(terrain: Terrain) -> f64 {
    1000.0 * terrain.basis.map.tolerance()
}

/// Before its middle on both sides, where a partial path ends, and beyond its ends, where one goes round.
pub fn beside_door([a, b]: [DVec2; 2], girth: Girth, hair: f64, points: &mut Vec<DVec2>) {
    let along = (b - a).normalize_or_zero();
    points.extend([-1.0, 1.0].map(|side| a.midpoint(b) + along.perp() * (side * (girth.bend + hair))));
    points.extend([a - along * hair, b + along * hair]);
}

/// Points on the cheaper side of a border: at its first corner, where others cross it, and spread along it.
pub fn beside_border(terrain: Terrain, border: &Border, sampling: Sampling, points: &mut Vec<DVec2>) {
    let ([a, b], hair, features) = (border.ends, hair(terrain), &terrain.basis.features);
    let (along, length) = (b - a).normalize_and_length();
    // Returns the direction to the dearer side, if one is.
    let mut add_beside = |point: DVec2, aside: DVec2| {
        let [one, other] = [aside, -aside].map(|aside| terrain.rate_at(point + aside * hair));
        let to_cheaper = if one < other { aside } else { -aside };
        (one != other).then(|| points.push(point + to_cheaper * hair)).map(|()| -to_cheaper)
    };
    add_beside(a, (border.arrival.perp() + along.perp()).normalize_or(along));
    features.border_tree.near(border.ends, |other| {
        let other = features.borders[other].ends;
        if let Some(share) = crosses(border.ends, other).filter(|_| !other.contains(&a) && !other.contains(&b)) {
            let across = (other[1] - other[0]).normalize();
            add_beside(a.lerp(b, share), (along + across).normalize_or(along));
            add_beside(a.lerp(b, share), (along - across).normalize_or(along));
        }
    });
    let spacing_at = |distance: f64| {
        let by_trip = sampling.share * sampling.trip.max((a + along * distance).distance(sampling.origin));
        by_trip.min(sampling.ring_share * border.ring_length).max(10.0 * hair)
    };
    let mut distance = spacing_at(0.0);
    while distance + spacing_at(distance) / 2.0 < length {
        let point = a + along * distance;
        // A thin area is crossed nearly square, so its far side needs a point opposite this one.
        if let Some(inwards) = add_beside(point, along.perp()) {
            let probe = [point + inwards * hair, point + inwards * 4.0 * spacing_at(distance)];
            if let Some(&share) = terrain.border_crossings(probe).first() {
                add_beside(probe[0].lerp(probe[1], share), inwards);
            }
        }
        distance += spacing_at(distance);
    }
}
