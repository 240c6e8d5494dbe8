//! The attraction point of a smooth path. It runs along the backbone and never goes back.

use cmm_map::internal::{Cell, Node};
use glam::DVec2;

use super::{Scratch, Walk};

/// Where the centre of the character may be, round one point of the backbone.
#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: DVec2,
    /// The clearance, less the character's radius.
    pub room: f64,
}

impl Disc {
    #[inline]
    fn new(node: Node, radius: f64) -> Self {
        Self { centre: node.point, room: (node.clearance - radius).max(0.0) }
    }

    /// How far inside `point` is; negative outside.
    #[inline]
    pub fn depth(self, point: DVec2) -> f64 {
        self.room - self.centre.distance(point)
    }

    #[inline]
    pub fn holds(self, point: DVec2, margin: f64) -> bool {
        self.room >= margin && self.centre.distance_squared(point) <= (self.room - margin) * (self.room - margin)
    }
}

pub struct Attraction<'a> {
    walk: &'a Walk<'a>,
    legs: &'a Scratch,
    radius: f64,
    leg: usize,
    cell: Cell<'a>,
    t: f64,
    /// Where this leg ends.
    end: (f64, Disc),
    pub disc: Disc,
}

impl<'a> Attraction<'a> {
    pub fn new(walk: &'a Walk, legs: &'a Scratch) -> Self {
        let (radius, cell) = (walk.radius - 2.0 * walk.basis.map.tolerance(), walk.cell(legs.halves[0]));
        let [t, to] = legs.span_of(0);
        let [disc, end] = [t, to].map(|t| Disc::new(cell.disc(t), radius));
        Self { walk, legs, radius, leg: 0, cell, t, end: (to, end), disc }
    }

    /// Where the backbone ends.
    pub fn last_disc(&self) -> Disc {
        let last = self.legs.halves.len() - 1;
        Disc::new(self.walk.cell(self.legs.halves[last]).disc(self.legs.span[1]), self.radius)
    }

    #[inline]
    pub fn has_ended(&self) -> bool {
        self.leg + 1 == self.legs.halves.len() && self.t >= self.end.0
    }

    /// Whether the goal is in the disc, and on its floor.
    #[inline]
    pub fn holds_goal(&self) -> bool {
        let (map, goal, centre) = (&self.walk.basis.map, self.walk.goal(), self.disc.centre);
        self.disc.holds(goal, 0.0)
            && map.floors().is_none_or(|floors| {
                floors.layer_after(map.layer_at(self.legs.halves[self.leg], centre), centre, goal)
                    == self.walk.footing(self.walk.bends.len() - 1).1
            })
    }

    /// Moves to the end of the leg and on to the next. False at the end of the backbone.
    #[inline]
    fn finish_leg(&mut self) -> bool {
        (self.t, self.disc) = self.end;
        let Some(&half) = self.legs.halves.get(self.leg + 1) else { return false };
        (self.leg, self.t, self.cell) = (self.leg + 1, 0.0, self.walk.cell(half));
        let to = self.legs.span_of(self.leg)[1];
        self.end = (to, Disc::new(if to == 1.0 { *self.cell.to } else { self.cell.disc(to) }, self.radius));
        true
    }

    /// Moves on for as long as the disc holds `point` with a margin, which depends on the disc's
    /// room. Says whether it moved.
    #[inline]
    pub fn advance(&mut self, point: DVec2, margin: impl Fn(f64) -> f64) -> bool {
        const HALVINGS: u32 = 8;
        let before = (self.leg, self.t);
        while self.end.1.holds(point, margin(self.end.1.room)) {
            if !self.finish_leg() {
                return before != (self.leg, self.t);
            }
        }
        // Solve as if the disc changed evenly to the end of the leg, and then check the true one.
        let [reach, last_reach] = [self.disc, self.end.1].map(|disc| disc.room - margin(disc.room));
        let (offset, shift, growth) =
            (self.disc.centre - point, self.end.1.centre - self.disc.centre, last_reach - reach);
        let (a, b, c) = (
            shift.length_squared() - growth * growth,
            offset.dot(shift) - reach * growth,
            offset.length_squared() - reach * reach,
        );
        let root = (b * b - a * c).sqrt();
        let share = if b > 0.0 { -c / (b + root) } else { (root - b) / a };
        let mut stride = (self.end.0 - self.t) * share;
        for _ in (0..HALVINGS).take_while(|_| share > 0.0 && share <= 1.0) {
            let disc = Disc::new(self.cell.disc(self.t + stride), self.radius);
            if disc.holds(point, margin(disc.room) * 0.7) {
                (self.t, self.disc) = (self.t + stride, disc);
                break;
            }
            stride /= 2.0;
        }
        before != (self.leg, self.t)
    }

    /// Moves on by at most `distance`, whatever the disc holds.
    pub fn advance_by(&mut self, distance: f64) {
        // A parabola is at most twice as fast as its mean, and that is at least its length.
        let t = self.t + distance / (2.0 * self.cell.length());
        if self.t < t && t < self.end.0 {
            (self.t, self.disc) = (t, Disc::new(self.cell.disc(t), self.radius));
        } else {
            self.finish_leg();
        }
    }
}
