//! Cuts passages, bridges and gates out of what they lead through.

use std::f64::consts::TAU;

use cmm_build::{FillRule, Role};
use geo::{BooleanOps, Intersects, MultiLineString, Polygon};
use glam::DVec2;

use super::Geometry;
use super::tags::Opening;
use crate::curves::direction;
use crate::drawing::{Drawing, Fill, Ring, line_string};
use crate::error::LevelError;
use crate::roles::{envelope, index_of};

/// In metres. A way ends on the wall that it goes through, and seldom at a right angle to it.
const OVERSHOOT: f64 = 1.0;

struct Cut {
    fill: Fill,
    outline: Polygon,
    is_through_buildings: bool,
}

fn cut_of(rule: FillRule, rings: Vec<Ring>, is_through_buildings: bool) -> Option<Cut> {
    let outline = Polygon::new(
        line_string(rings.first().filter(|ring| ring.len() > 2)?),
        rings[1..].iter().map(|line| line_string(line)).collect(),
    );
    Some(Cut { fill: Fill { rule, rings }, outline, is_through_buildings })
}

fn lengthened(line: &Ring) -> Geometry {
    let mut line = line.clone();
    line.dedup();
    if let (Some(&[first, second]), Some(&[last_but_one, last])) = (line.first_chunk(), line.last_chunk())
        && first != last
    {
        line.insert(0, first + (first - second).normalize_or_zero() * OVERSHOOT);
        line.push(last + (last - last_but_one).normalize_or_zero() * OVERSHOOT);
    }
    Geometry::Line(line)
}

/// Returns how many of the openings and gates lead through something.
pub fn cut(
    drawing: &mut Drawing,
    openings: &[(Geometry, Opening)],
    gates: &[(Ring, f64)],
    buildings: &[usize],
) -> Result<usize, LevelError> {
    const GATE_CORNERS: u32 = 8;
    let ways = openings.iter().filter_map(|(geometry, opening)| match geometry {
        Geometry::Line(line) => {
            cut_of(FillRule::NonZero, lengthened(line).rings(opening.width), opening.is_through_buildings)
        }
        Geometry::Rings(rings) => cut_of(FillRule::EvenOdd, rings.clone(), opening.is_through_buildings),
    });
    let gaps = gates.iter().filter_map(|(at, width)| {
        let corner = |index| at[0] + direction(TAU * f64::from(index) / f64::from(GATE_CORNERS)) * *width / 2.0;
        cut_of(FillRule::NonZero, vec![(0..GATE_CORNERS).map(corner).collect()], false)
    });
    let cuts = Vec::from_iter(ways.chain(gaps));
    if cuts.is_empty() {
        return Ok(0);
    }
    let index = index_of(cuts.iter().map(|cut| envelope(cut.fill.rings.iter().flatten().copied())));
    let mut is_used = vec![false; cuts.len()];
    // The cuts near an obstacle or a wall, if any of them crosses its outline.
    let mut meeting = |lines: &[Ring], is_building: bool| {
        let near =
            index.locate_in_envelope_intersecting(envelope(lines.iter().flatten().copied())).map(|entry| entry.data);
        let mut near = Vec::from_iter(near.filter(|&cut| cuts[cut].is_through_buildings || !is_building));
        near.sort_unstable();
        let outline = MultiLineString::from_iter(lines.iter().map(|line| line_string(line)));
        let crossing = Vec::from_iter(near.iter().copied().filter(|&cut| cuts[cut].outline.intersects(&outline)));
        crossing.iter().for_each(|&cut| is_used[cut] = true);
        // A way may be drawn in pieces, of which the middle ones cross nothing.
        if crossing.is_empty() { crossing } else { near }
    };

    for number in 0..drawing.areas.len() {
        let area = &drawing.areas[number];
        if area.role == Some(Role::Obstacle) {
            for cut in meeting(&area.fill.rings, buildings.binary_search(&number).is_ok()) {
                drawing.admit(&cuts[cut].fill.rings)?;
                drawing.areas[number].erasures.push(cuts[cut].fill.clone());
            }
        }
    }
    for wall in std::mem::take(&mut drawing.walls) {
        let near = meeting(std::slice::from_ref(&wall), false);
        let rest = near
            .iter()
            .fold(MultiLineString::from(line_string(&wall)), |rest, &cut| cuts[cut].outline.clip(&rest, true));
        drawing.walls.extend(rest.iter().map(|line| Ring::from_iter(line.coords().map(|at| DVec2::new(at.x, at.y)))));
    }
    Ok(is_used.into_iter().filter(|&is_used| is_used).count())
}
