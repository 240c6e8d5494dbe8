//! A stretch of a route between links, and the part of the axis that it follows.

use cmm_map::AxisPoint;
use cmm_map::internal::{Cell, HalfId};
use glam::DVec2;

use super::Path;
use crate::atlas::{Basis, NONE};
use crate::pulley::{Bend, step_for, trace};

#[derive(Clone, Copy)]
pub struct Walk<'a> {
    pub basis: &'a Basis,
    pub bends: &'a [Bend],
    pub radius: f64,
}

/// The memory that making a path needs.
#[derive(Default)]
pub struct Scratch {
    /// The shortest path, with coarse arcs.
    pub guide: Vec<DVec2>,
    /// The halves to travel.
    pub halves: Vec<HalfId>,
    /// Where the first is entered, and the last left.
    pub span: [f64; 2],
    /// The node by which each was entered.
    entries: Vec<u32>,
    pub gates: Vec<[DVec2; 2]>,
}

impl Scratch {
    /// The part of a half that is travelled.
    #[inline]
    pub fn span_of(&self, leg: usize) -> [f64; 2] {
        [if leg == 0 { self.span[0] } else { 0.0 }, if leg + 1 == self.halves.len() { self.span[1] } else { 1.0 }]
    }

    /// Notes a move through `node` into the cell of `half`, which may undo the one before it.
    #[inline]
    fn enter(&mut self, half: HalfId, node: u32) {
        if self.entries.last() == Some(&node) {
            self.entries.pop();
            self.halves.pop();
        }
        if self.halves.last().is_none_or(|last| last.cell() != half.cell()) {
            self.entries.push(node);
            self.halves.push(half);
        }
    }
}

impl Walk<'_> {
    pub fn start(&self) -> DVec2 {
        self.bends[0].pulley.centre
    }

    pub fn goal(&self) -> DVec2 {
        self.bends[self.bends.len() - 1].pulley.centre
    }

    /// A walkable point just outside a bend, and its layer.
    pub fn footing(&self, bend: usize) -> (DVec2, u32) {
        let (map, Bend { half, pulley, .. }) = (&self.basis.map, self.bends[bend]);
        let from = |other: usize| (pulley.centre - self.bends[other].pulley.centre).normalize_or_zero();
        let is_end = bend == 0 || bend + 1 == self.bends.len();
        let outwards = if is_end { DVec2::ZERO } else { (from(bend - 1) + from(bend + 1)).normalize_or_zero() };
        let point = pulley.centre + outwards * map.grid().step() / 10.0;
        (point, map.layer_at(half, point))
    }

    /// How far a chord may cut inside the curve that it stands for.
    pub fn sag(&self) -> f64 {
        (400.0 * self.basis.map.tolerance()).min(4e-4)
    }

    pub fn cell(&self, half: HalfId) -> Cell<'_> {
        self.basis.map.axis().cell(half)
    }

    pub fn append_taut(&self, path: &mut Path) {
        if self.radius == 0.0 {
            return self.bends[1..].iter().for_each(|bend| path.push(bend.pulley.centre));
        }
        trace(self.bends, step_for(self.radius, 2.0 * self.sag()), |point| path.push(point));
    }

    pub fn backbone(&self, scratch: &mut Scratch, samples: &mut Vec<AxisPoint>) {
        self.find_legs(scratch);
        self.flatten(scratch, samples);
    }

    pub fn flatten(&self, scratch: &Scratch, samples: &mut Vec<AxisPoint>) {
        let sag = self.sag();
        let tolerance = |clearance: f64| ((clearance - self.radius) / 4.0).min(clearance / 100.0).max(sag);
        for (leg, &half) in scratch.halves.iter().enumerate() {
            let (cell, [from, to]) = (self.cell(half), scratch.span_of(leg));
            // At a fork the border leaps across the mouth of the other branch.
            let entry = cell.sample(from);
            if samples.last().is_none_or(|last| last.left.distance(entry.left) + last.right.distance(entry.right) > sag)
            {
                samples.push(entry);
            }
            cell.flatten(from, to, &tolerance, samples);
        }
    }

    /// Fills in the guide, and the halves of the axis that it retracts to. Should rounding lose the guide
    /// among cells of no size, there are only the halves of its bends, and the answer is false.
    pub fn find_legs(&self, scratch: &mut Scratch) -> bool {
        /// A direction that no level has, so that no line meets a node exactly.
        const ASKEW: DVec2 = DVec2::new(0.5403, 0.8414);
        const TRIES: usize = 8;
        scratch.guide.clear();
        trace(self.bends, DVec2::new(0.8, 0.6), |point| scratch.guide.push(point));
        let nudges =
            std::iter::successors(Some(ASKEW * self.basis.map.tolerance()), |nudge| Some(ASKEW.rotate(*nudge)));
        let is_whole = nudges.take(TRIES).any(|nudge| self.retract(nudge, scratch).is_some());
        if !is_whole {
            scratch.halves.clear();
            scratch.halves.extend(self.bends.iter().map(|bend| bend.half));
            scratch.span = [0.0, 1.0];
        }
        is_whole
    }

    /// Follows the guide through the convex quadrilaterals that tile the map.
    fn retract(&self, nudge: DVec2, scratch: &mut Scratch) -> Option<()> {
        let (map, axis) = (&self.basis.map, self.basis.map.axis());
        let (start, goal) = (self.start() + nudge, self.goal() + nudge);
        let first = map.locate_near(self.bends[0].half, start)?.half();
        scratch.halves.clear();
        scratch.entries.clear();
        scratch.enter(first, NONE);

        let chord = self.cell(first);
        let is_across = (chord.to.point - chord.from.point).perp_dot(start - chord.from.point) > 0.0;
        let (mut id, mut from, mut moves) = (if is_across { first.twin() } else { first }, start, 0);
        for index in 1..scratch.guide.len() {
            let to = scratch.guide[index] + nudge;
            let heading = to - from;
            if heading.abs().max_element() < map.tolerance() {
                continue;
            }
            loop {
                let cell = self.cell(id);
                let quad = [cell.right.foot, cell.right.last_foot(), cell.to.point, cell.from.point];
                let is_left = quad.map(|corner| heading.perp_dot(corner - from) > 0.0);
                let exit = (0..4).find(|&side| !is_left[side] && is_left[(side + 1) % 4])?;
                if (quad[(exit + 1) % 4] - quad[exit]).perp_dot(to - quad[exit]) >= 0.0 {
                    break;
                }
                moves += 1;
                (exit > 0 && moves < 8 * axis.halves.len()).then_some(())?;
                id = [cell.right.next, id.twin(), cell.right.previous][exit - 1];
                match exit {
                    1 => scratch.enter(id, cell.left.origin),
                    3 => scratch.enter(id.twin(), cell.right.origin),
                    _ => {}
                }
            }
            from = to;
        }

        let t_of = |point: DVec2, way: HalfId| {
            let is_own = axis.half(way).distance(point) <= axis.half(way.twin()).distance(point);
            if is_own { self.cell(way).retract(point) } else { 1.0 - self.cell(way.twin()).retract(point) }
        };
        let leads_on = match scratch.entries.get(1) {
            Some(&node) => chord.left.origin == node,
            None => t_of(start, first) <= t_of(goal, first),
        };
        scratch.halves[0] = if leads_on { first } else { first.twin() };
        scratch.span = [t_of(self.start(), scratch.halves[0]), t_of(self.goal(), *scratch.halves.last()?)];
        Some(())
    }
}
