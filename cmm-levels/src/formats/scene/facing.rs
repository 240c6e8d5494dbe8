//! Which way each face of a scene looks.

use std::collections::BTreeMap;

use super::Triangle;

#[derive(Clone, Copy, PartialEq)]
pub enum Facing {
    Up,
    Down,
    /// It is too steep to walk on.
    Aside,
}

/// A face that looks down but continues one that looks up has been flipped, and counts as looking up.
pub fn facings(triangles: &[Triangle], least_rise: f64) -> Vec<Facing> {
    let facing_of = |[a, b, c]: &Triangle| match (b - a).cross(c - a).normalize_or_zero().z {
        rise if rise >= least_rise => Facing::Up,
        rise if -rise >= least_rise => Facing::Down,
        _ => Facing::Aside,
    };
    let mut facings = Vec::from_iter(triangles.iter().map(facing_of));
    let edges = |face: usize| {
        [0, 1, 2].map(|k| [k, (k + 1) % 3].map(|corner| triangles[face][corner].as_vec3().to_array().map(f32::to_bits)))
    };
    let those = |facing| Vec::from_iter((0..triangles.len()).filter(|&face| facings[face] == facing));
    let mut doubtful =
        BTreeMap::from_iter(those(Facing::Down).into_iter().flat_map(|face| edges(face).map(|edge| (edge, face))));
    let mut pending = Vec::from_iter(those(Facing::Up).into_iter().map(|face| (face, false)));
    while let Some((face, is_flipped)) = pending.pop() {
        // Neighbours that are wound alike run along their edge in opposite ways.
        for other in
            edges(face).into_iter().filter_map(|[a, b]| doubtful.remove(&if is_flipped { [b, a] } else { [a, b] }))
        {
            facings[other] = Facing::Up;
            pending.push((other, true));
        }
    }
    facings
}
