//! Puts a level on an integer grid.

use cmm_map::internal::{Grid, GridPoint, WORTH_A_THREAD};
use rayon::prelude::*;

use super::{Findings, Segment};
use crate::error::BuildError;
use crate::level::{Level, Role};
use crate::repair::RepairKind;

/// A ten-thousandth of a unit; finer for a level under one unit across, and coarser for one that
/// would not fit the grid.
pub fn choose_grid(plans: &[&Level]) -> Result<Grid, BuildError> {
    const USUAL_EXPONENT: i32 = -4;
    const FEWEST_STEPS: f64 = 1e4;

    plans.iter().copied().try_for_each(check_points)?;
    let bounds =
        plans.iter().filter_map(|plan| plan.bounds()).reduce(|one, other| [one[0].min(other[0]), one[1].max(other[1])]);
    let [min, max] =
        bounds.filter(|_| plans.iter().any(|plan| plan.has(Role::Walkable))).ok_or(BuildError::NoWalkableArea)?;
    let (extent, offset) = ((max - min).max_element(), min.abs().max(max.abs()).max_element());
    let per_unit = |exponent| Grid { origin: [0; 2], exponent }.steps_per_unit();
    let wanted =
        (*Grid::EXPONENTS.start()..=USUAL_EXPONENT).rfind(|&exponent| extent * per_unit(exponent) >= FEWEST_STEPS);
    let fits = |&exponent: &i32| {
        extent * per_unit(exponent) + 2.0 < f64::from(Grid::MAX_STEPS)
            && offset * per_unit(exponent) + 2.0 < Grid::MAX_OFFSET as f64
    };
    let exponent = Grid::EXPONENTS.filter(|&exponent| wanted.is_none_or(|wanted| exponent >= wanted)).find(fits);
    let exponent = exponent.ok_or_else(|| BuildError::TooComplex("no grid fits it".into()))?;
    let origin = (min * per_unit(exponent)).round().as_i64vec2().to_array();
    Ok(Grid { origin, exponent })
}

fn check_points(level: &Level) -> Result<(), BuildError> {
    if level.points.len() > Level::MAX_POINTS {
        let count = level.points.len();
        return Err(BuildError::TooComplex(format!("it has {count} points, and the limit is {}", Level::MAX_POINTS)));
    }
    for (ring, stroke) in level.strokes.iter().enumerate() {
        for (point, &at) in level.points[stroke.points.clone()].iter().enumerate() {
            if !at.is_finite() || at.abs().max_element() > Level::MAX_COORDINATE {
                return Err(BuildError::BadCoordinate { ring: ring + 1, point: point + 1, at });
            }
        }
    }
    Ok(())
}

/// The level's edges, with their ends rounded to the grid.
pub fn snap(level: &Level, grid: Grid, findings: &mut Findings) -> Vec<Segment> {
    let mut points: Vec<GridPoint> = level
        .points
        .par_iter()
        .with_min_len(WORTH_A_THREAD)
        .map(|&at| (grid.to_steps(at) + 0.5).as_ivec2().to_array())
        .collect();
    weld(&mut points, findings);

    let mut segments = Vec::with_capacity(points.len());
    for (index, stroke) in level.strokes.iter().enumerate() {
        let points = &points[stroke.points.clone()];
        let Some(first) = points.first() else { continue };
        let ends = points[1..].iter().chain(stroke.fill.map(|_| first));
        let count_before = segments.len();
        segments.extend(points.iter().zip(ends).filter_map(|(&from, &to)| Segment::new(from, to, index as u32)));
        if segments.len() == count_before {
            findings.push((RepairKind::Speck, *first));
        }
    }
    segments
}

/// Joins points one step apart. Two copies of a corner that differ in their last digits can round
/// to neighbouring grid points, and would open a crack.
fn weld(points: &mut [GridPoint], findings: &mut Findings) {
    let mut distinct = points.to_vec();
    distinct.par_sort_unstable();
    distinct.dedup();

    // Sorted by the point that moves. A point that moves attracts no other, so none goes far.
    let mut moves: Vec<(GridPoint, GridPoint)> = Vec::new();
    let moved = |moves: &[(GridPoint, GridPoint)], point| moves.binary_search_by_key(&point, |entry| entry.0).ok();
    let mut behind = 0;
    for (index, &[x, y]) in distinct.iter().enumerate() {
        while distinct[behind] < [x - 1, y - 1] {
            behind += 1;
        }
        let column_before = distinct[behind..].iter().take_while(|&&other| other <= [x - 1, y + 1]);
        let below = distinct[..index].last().filter(|&&other| other == [x, y - 1]);
        if let Some(&target) = column_before.chain(below).find(|&&other| moved(&moves, other).is_none()) {
            moves.push(([x, y], target));
            findings.push((RepairKind::HairlineGap, target));
        }
    }
    for point in points {
        if let Some(index) = moved(&moves, *point) {
            *point = moves[index].1;
        }
    }
}
