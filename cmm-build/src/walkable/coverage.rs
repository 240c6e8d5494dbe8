//! Decides which faces are walkable, and so which edges are walls.

use super::arrangement::Arrangement;
use super::noding::Noded;
use super::{Findings, Segment};
use crate::error::BuildError;
use crate::level::{Effect, FillRule, Level, Role};
use crate::repair::RepairKind;

/// What covers the face that a tour of the arrangement has reached.
struct Coverage<'a> {
    level: &'a Level,
    /// For each fill.
    windings: Vec<i32>,
    /// For each shape: 1 inside its first fill, less 1 for each hole.
    depths: Vec<i32>,
    /// For each shape, how many of its erasures.
    erasures: Vec<i32>,
    walkables: i32,
    obstacles: i32,
}

impl Coverage<'_> {
    /// Steps over an edge, onto the face of `side`.
    fn cross_onto(&mut self, noded: &Noded, side: u32) {
        for segment in noded.uses(side / 2) {
            let Some(index) = self.level.strokes[segment.stroke as usize].fill else { continue };
            let fill = self.level.fills[index];
            let inside = |winding: i32| match fill.rule {
                FillRule::NonZero => i32::from(winding != 0),
                FillRule::EvenOdd => winding & 1,
            };
            let before = self.windings[index];
            self.windings[index] += if segment.forward == (side & 1 == 0) { 1 } else { -1 };
            let entered = inside(self.windings[index]) - inside(before);

            let covered_before = self.covers(fill.shape);
            self.depths[fill.shape] += if fill.effect == Effect::Body { entered } else { -entered };
            self.erasures[fill.shape] += if fill.effect == Effect::Erasure { entered } else { 0 };
            let change = i32::from(self.covers(fill.shape)) - i32::from(covered_before);
            match self.level.shapes[fill.shape] {
                Role::Walkable => self.walkables += change,
                Role::Obstacle => self.obstacles += change,
            }
        }
    }

    fn covers(&self, shape: usize) -> bool {
        self.depths[shape] == 1
    }

    /// Whether these strokes block the way even with walkable area beyond them: a wall does, and
    /// so does what is left of an obstacle or a hole that has no width.
    fn blocks(&self, uses: &[Segment]) -> bool {
        let shape_of = |segment: &Segment| self.level.shape_of(segment.stroke);
        // Where a sliver of another layer was, two seams run together.
        if uses.iter().any(|segment| self.level.strokes[segment.stroke as usize].is_seam) {
            return false;
        }
        let folded = |pair: &[Segment]| {
            // One ring that runs twice the same way along an edge is a repeat, and no fold.
            pair[0] != pair[1]
                && shape_of(&pair[0]) == shape_of(&pair[1])
                && shape_of(&pair[0]).is_some_and(|shape| self.covers(shape))
        };
        uses.iter().any(|segment| {
            shape_of(segment)
                .is_none_or(|shape| self.level.shapes[shape] == Role::Obstacle && self.erasures[shape] == 0)
        }) || uses.windows(2).any(folded)
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Facing {
    Unvisited,
    Solid,
    Open,
    Blocked,
}

enum Move {
    Cross(u32),
    EnterIsland(u32),
    CrossBack(u32),
}

/// For each side, whether it is a wall with walkable area on its left.
pub fn find_walls(
    level: &Level,
    noded: &Noded,
    arrangement: &Arrangement,
    findings: &mut Findings,
) -> Result<Vec<bool>, BuildError> {
    let (windings, depths) = (vec![0; level.fills.len()], vec![0; level.shapes.len()]);
    let mut coverage = Coverage { level, windings, erasures: depths.clone(), depths, walkables: 0, obstacles: 0 };
    let mut facing = vec![Facing::Unvisited; arrangement.origins.len()];
    let mut is_host = vec![false; facing.len()];
    arrangement.islands.iter().filter_map(|island| island.0).for_each(|side| is_host[side as usize] = true);
    let mut had_area = false;

    let mut moves: Vec<Move> = arrangement.islands_of(None).map(Move::EnterIsland).collect();
    while let Some(step) = moves.pop() {
        let mut side = match step {
            Move::CrossBack(side) => {
                coverage.cross_onto(noded, side);
                continue;
            }
            Move::Cross(side) | Move::EnterIsland(side) if facing[side as usize] != Facing::Unvisited => continue,
            Move::Cross(side) => {
                coverage.cross_onto(noded, side);
                moves.push(Move::CrossBack(side ^ 1));
                side
            }
            Move::EnterIsland(side) => side,
        };
        had_area |= coverage.walkables > 0;
        let walkable = coverage.walkables > 0 && coverage.obstacles == 0;
        while facing[side as usize] == Facing::Unvisited {
            facing[side as usize] = match walkable {
                false => Facing::Solid,
                true if coverage.blocks(noded.uses(side / 2)) => Facing::Blocked,
                true => Facing::Open,
            };
            if facing[side as usize ^ 1] == Facing::Unvisited {
                moves.push(Move::Cross(side ^ 1));
            }
            if is_host[side as usize] {
                moves.extend(arrangement.islands_of(Some(side)).map(Move::EnterIsland));
            }
            side = arrangement.next(side);
        }
    }

    let mut is_wall = Vec::with_capacity(facing.len());
    for (edge, pair) in noded.edges().zip(facing.as_chunks::<2>().0) {
        let is_thin = *pair == [Facing::Blocked; 2];
        if is_thin && noded.uses(edge).iter().all(|segment| level.shape_of(segment.stroke).is_some()) {
            findings.push((RepairKind::ZeroWidthObstacle, noded.ends(edge)[0]));
        }
        is_wall.extend([0, 1].map(|own| is_thin || (pair[own] != Facing::Solid && pair[1 - own] == Facing::Solid)));
    }
    match is_wall.contains(&true) {
        true => Ok(is_wall),
        false if had_area => Err(BuildError::AllCovered),
        false => Err(BuildError::NoWalkableArea),
    }
}
