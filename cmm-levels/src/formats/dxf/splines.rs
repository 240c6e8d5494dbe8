//! Splines as polylines.

use glam::{DVec2, DVec3};

use super::records::{Group, Groups, runs};
use crate::drawing::Ring;

const CHORDS_PER_SPAN: u32 = 16;

fn shares() -> impl Iterator<Item = f64> {
    (0..=CHORDS_PER_SPAN).map(|chord| f64::from(chord) / f64::from(CHORDS_PER_SPAN))
}

/// By its control points or, if it has no valid knots, through its fit points. A hatch has other codes than an entity.
pub fn spline(groups: &[Group], [degree, weight]: [i32; 2], is_closed: bool) -> Ring {
    let numbers = |code| Vec::from_iter(runs(groups, code).map(|run| run[0].number));
    let points = |code| Ring::from_iter(runs(groups, code).map(|run| run.point(code)));
    let (degree, knots, controls, weights) = (groups.number(degree) as usize, numbers(40), points(10), numbers(weight));
    if !(1..=11).contains(&degree) || controls.len() <= degree || knots.len() != controls.len() + degree + 1 {
        let through = if groups.find(11).is_some() { points(11) } else { controls };
        return fitted(through, [12, 13].map(|code| groups.point(code).try_normalize()), is_closed);
    }
    let weighted = |index: usize| controls[index].extend(1.0) * weights.get(index).copied().unwrap_or(1.0);
    // De Boor's algorithm.
    let point = |span: usize, share: f64| {
        let t = knots[span] + (knots[span + 1] - knots[span]) * share;
        let mut points: Vec<DVec3> = (span - degree..=span).map(weighted).collect();
        for round in 1..=degree {
            for j in (round..=degree).rev() {
                let (low, high) = (knots[j + span - degree], knots[j + 1 + span - round]);
                points[j] = points[j - 1].lerp(points[j], (t - low) / (high - low));
            }
        }
        points[degree].truncate() / points[degree].z
    };
    let spans = (degree..controls.len()).filter(|&span| knots[span] < knots[span + 1]);
    spans.flat_map(|span| shares().map(move |share| point(span, share))).collect()
}

/// The cubic spline that CAD programs fit: its parameter is the length of the chords, and an end with no tangent has no curvature.
fn fitted(mut points: Ring, end_tangents: [Option<DVec2>; 2], is_closed: bool) -> Ring {
    /// Each at least halves the error.
    const SWEEPS: usize = 50;
    points.extend(points.first().copied().filter(|_| is_closed));
    points.dedup();
    let chords = Vec::from_iter(points.windows(2).map(|pair| (pair[1] - pair[0]).normalize_and_length()));
    let (last, mut tangents) = (chords.len(), vec![DVec2::ZERO; points.len()]);
    for index in (0..SWEEPS).flat_map(|_| 0..points.len()).filter(|_| last > 0) {
        let before =
            index.checked_sub(1).or(is_closed.then_some(last - 1)).map(|chord| (chords[chord], tangents[chord]));
        let after = (index < last)
            .then_some(index)
            .or(is_closed.then_some(0))
            .map(|chord| (chords[chord], tangents[chord + 1]));
        let sides = || before.into_iter().chain(after);
        let pull: DVec2 = sides().map(|((heading, length), tangent)| (3.0 * heading - tangent) / length).sum();
        let given = end_tangents[0].filter(|_| before.is_none()).or(end_tangents[1].filter(|_| after.is_none()));
        tangents[index] = given.unwrap_or(pull / sides().map(|((_, length), _)| 2.0 / length).sum::<f64>());
    }
    let point = |span: usize, t: f64| {
        let bend = (tangents[span] * (1.0 - t) - tangents[span + 1] * t) * chords[span].1 * t * (1.0 - t);
        points[span].lerp(points[span + 1], t * t * (3.0 - 2.0 * t)) + bend
    };
    (0..last).flat_map(|span| shares().map(move |share| point(span, share))).collect()
}
