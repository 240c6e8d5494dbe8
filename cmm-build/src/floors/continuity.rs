//! Holds a baked map against the heights of its ground.

use cmm_map::CorridorMap;
use cmm_map::internal::{Floors, HalfId};
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use crate::error::BuildError;

/// Any line from wall to wall crosses the axis. So if the ground along the axis has no jump of a storey, no path has.
pub fn check_continuity(map: &CorridorMap, step: f64) -> Result<(), BuildError> {
    let Some(floors) = map.floors() else { return Ok(()) };
    let storey = CorridorMap::HEIGHT_TOLERANCE.max(step);
    let jump = (0..map.axis().cell_count()).into_par_iter().find_map_first(|cell| jump_in(map, floors, cell, storey));
    jump.map_or(Ok(()), |[from, to]| {
        Err(BuildError::BadFeature(format!(
            "the ground at {:.2} jumps from a height of {:.2} to {:.2}; a layer must not overlap itself, or touch itself at \
             two heights",
            from.truncate(),
            from.z,
            to.z
        )))
    })
}

fn jump_in(map: &CorridorMap, floors: &Floors, cell: u32, storey: f64) -> Option<[DVec3; 2]> {
    /// In metres. On a wall, two sheets of one layer may be equally near.
    const NARROWEST: f64 = 0.005;
    /// In metres. Samples that are further apart may lie on one slope.
    const BESIDE: f64 = 0.02;
    let half = HalfId::along(cell);
    let cell = map.axis().cell(half);
    // The chords of a parabola must stay in the cell.
    let pieces = (4.0 * cell.bow().length() / cell.narrowest().max(NARROWEST)).sqrt().ceil().clamp(1.0, 1000.0) as u32;
    let discs = (0..=pieces).map(|piece| cell.disc(f64::from(piece) / f64::from(pieces)));
    let mut discs = Vec::from_iter(discs.map(|disc| (disc.point, disc.clearance)));
    for (end, inner) in [(0, 1), (discs.len() - 1, discs.len() - 2)] {
        if discs[end].1 < NARROWEST && discs[inner].1 > NARROWEST {
            discs[end] = (discs[end].0.lerp(discs[inner].0, NARROWEST / discs[inner].1), NARROWEST);
        }
    }
    discs.retain(|disc| disc.1 >= NARROWEST);
    let mut ground = Vec::new();
    for pair in discs.windows(2) {
        let (mut from, to) = (pair[0].0, pair[1].0);
        let mut layer = map.layer_at(half, from);
        let mut sample = |layer: u32, line: [DVec2; 2]| {
            let [first, last] = line.map(|end| end.extend(floors.ground(layer, end).0));
            ground.extend([first].into_iter().chain(floors.surface(layer).profile(line)).chain([last]));
        };
        floors.follow(layer, pair[0].0, to, |share, next| {
            let join = pair[0].0.lerp(to, share);
            sample(layer, [from, join]);
            (layer, from) = (next, join);
        });
        sample(layer, [from, to]);
    }
    let is_jump = |[a, b]: &[DVec3; 2]| (a.z - b.z).abs() > storey && a.truncate().distance(b.truncate()) < BESIDE;
    ground.windows(2).map(|pair| [pair[0], pair[1]]).find(is_jump)
}
