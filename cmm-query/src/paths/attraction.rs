//! The attraction point of a smooth path. It runs along the backbone and never goes back.

use glam::DVec2;

use crate::corridor::{Corridor, Leg};

/// Where the centre of the character may be, round one point of the backbone.
#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: DVec2,
    /// The clearance, less the character's radius.
    pub room: f64,
}

impl Disc {
    /// How far inside `point` is; negative outside.
    pub fn depth(self, point: DVec2) -> f64 {
        self.room - self.centre.distance(point)
    }
}

pub struct Attraction<'a> {
    legs: Vec<Leg<'a>>,
    index: usize,
    t: f64,
    radius: f64,
    pub disc: Disc,
}

impl<'a> Attraction<'a> {
    pub fn new(corridor: &'a Corridor) -> Self {
        let legs = corridor.legs();
        let radius = corridor.radius - 2.0 * corridor.map.tolerance();
        let mut attraction =
            Self { t: legs[0].from, legs, index: 0, radius, disc: Disc { centre: DVec2::ZERO, room: 0.0 } };
        attraction.disc = attraction.disc_at(attraction.t);
        attraction
    }

    fn disc_at(&self, t: f64) -> Disc {
        let node = self.legs[self.index].cell.disc(t);
        Disc { centre: node.point, room: (node.clearance - self.radius).max(0.0) }
    }

    pub fn has_ended(&self) -> bool {
        self.index + 1 == self.legs.len() && self.t >= self.legs[self.index].to
    }

    /// Moves to the end of the leg and on to the next. False at the end of the backbone.
    fn finish_leg(&mut self) -> bool {
        self.t = self.legs[self.index].to;
        self.disc = self.disc_at(self.t);
        let more = self.index + 1 < self.legs.len();
        if more {
            (self.index, self.t) = (self.index + 1, 0.0);
        }
        more
    }

    /// Moves on for as long as the disc `holds`, and says whether it moved.
    pub fn advance_while(&mut self, holds: impl Fn(Disc) -> bool) -> bool {
        const HALVINGS: u32 = 7;
        let before = (self.index, self.t);
        loop {
            let leg = self.legs[self.index];
            // Two diameters on, no disc can still hold the character. Searching no further keeps
            // the precision in scale with the disc, however long the leg.
            let mut too_far =
                leg.to.min(self.t + 4.0 * self.disc.room / leg.cell.from.point.distance(leg.cell.to.point));
            if holds(self.disc_at(too_far)) && (too_far > self.t || too_far == leg.to) {
                if too_far < leg.to {
                    (self.t, self.disc) = (too_far, self.disc_at(too_far));
                } else if !self.finish_leg() {
                    break;
                }
                continue;
            }
            for _ in 0..HALVINGS {
                let middle = (self.t + too_far) / 2.0;
                let disc = self.disc_at(middle);
                if holds(disc) {
                    (self.t, self.disc) = (middle, disc);
                } else {
                    too_far = middle;
                }
            }
            break;
        }
        before != (self.index, self.t)
    }

    /// Moves on by at most `distance`, whatever the disc holds.
    pub fn advance_by(&mut self, distance: f64) {
        let leg = self.legs[self.index];
        // A parabola is at most twice as fast as its mean, and that is at least its length.
        let t = self.t + distance / (2.0 * leg.cell.length());
        if self.t < t && t < leg.to {
            (self.t, self.disc) = (t, self.disc_at(t));
        } else {
            self.finish_leg();
        }
    }
}
