//! The axis in the form that answers one question fast: how far along it can an agent reach?
//!
//! From x, an agent of radius r can walk straight to an axis point B of clearance R if
//! R² − r² − |x − B|² ≥ 0. Along any cell, that is a quadratic in t.

use cmm_map::CorridorMap;
use cmm_map::internal::{Cell, HalfId};
use glam::{DVec2, Vec2};

/// In a gap that it only just fits, an agent still looks this many radii ahead.
const LEAST_LOOKAHEAD: f64 = 0.75;

/// The coefficients of 1, t and t².
#[derive(Clone, Copy)]
pub struct Quadratic([f64; 3]);

impl Quadratic {
    fn through([start, middle, end]: [f64; 3]) -> Self {
        let square = 2.0 * (start + end) - 4.0 * middle;
        Self([start, end - start - square, square])
    }

    #[inline]
    pub fn at(self, t: f64) -> f64 {
        self.0[0] + (self.0[1] + self.0[2] * t) * t
    }

    /// Where it falls through zero as t grows, or as t shrinks; NaN if it never does.
    #[inline]
    pub fn falls_at(self, growing: bool) -> f64 {
        let [c, b, a] = self.0;
        let root_of_discriminant = (b * b - 4.0 * a * c).sqrt().copysign(if growing { 1.0 } else { -1.0 });
        // Two forms of one root, each free of cancellation where it is used.
        let (above, below) = if b * root_of_discriminant < 0.0 {
            (2.0 * c, root_of_discriminant - b)
        } else {
            (b + root_of_discriminant, -2.0 * a)
        };
        above / below
    }
}

/// One cell in its stored direction: B(t) = start + linear·t + bow·t².
pub struct Stretch {
    start: DVec2,
    linear: DVec2,
    bow: DVec2,
    /// R² − |B − start|².
    power: Quadratic,
    narrowest: f64,
}

impl Stretch {
    fn new(cell: Cell) -> Self {
        let (start, bow) = (cell.from.point, cell.bow());
        let power = [0.0, 0.5, 1.0]
            .map(|t| cell.disc(t))
            .map(|disc| disc.clearance * disc.clearance - disc.point.distance_squared(start));
        Self {
            start,
            linear: cell.to.point - start - bow,
            bow,
            power: Quadratic::through(power),
            narrowest: cell.narrowest(),
        }
    }

    /// Not negative at the values of t that an agent at `point` can reach.
    #[inline]
    pub fn reach(&self, point: DVec2, radius: f64) -> Quadratic {
        let (narrowest, lookahead) = (self.narrowest.max(radius), LEAST_LOOKAHEAD * radius);
        let body = (radius * radius).min(narrowest * narrowest - lookahead * lookahead);
        let (offset, [c, b, a]) = (point - self.start, self.power.0);
        Quadratic([
            c - body - offset.length_squared(),
            b + 2.0 * self.linear.dot(offset),
            a + 2.0 * self.bow.dot(offset),
        ])
    }

    /// The point at `t`, and its clearance.
    #[inline]
    pub fn disc(&self, t: f64) -> (DVec2, f64) {
        let offset = (self.linear + self.bow * t) * t;
        (self.start + offset, (self.power.at(t) + offset.length_squared()).max(0.0).sqrt())
    }
}

/// The way through the node at the end of a half.
#[derive(Clone, Copy)]
pub struct Gate {
    pub centre: DVec2,
    /// Unit vectors to the nearest wall on the left and on the right.
    pub sides: [Vec2; 2],
    pub clearance: f32,
}

pub struct Backbone(Vec<Stretch>, Vec<Gate>);

impl Backbone {
    pub fn new(map: &CorridorMap) -> Self {
        let gate = |half| {
            let cell = map.axis().cell(HalfId(half));
            let sides = [cell.left.spoke, cell.right.last_spoke()].map(|spoke| -spoke.as_vec2());
            Gate { centre: cell.to.point, sides, clearance: cell.to.clearance as f32 }
        };
        Self(map.axis().cells().map(Stretch::new).collect(), (0..map.axis().halves.len() as u32).map(gate).collect())
    }

    #[inline]
    pub fn gate_after(&self, half: HalfId) -> Gate {
        self.1[half.0 as usize]
    }

    #[inline]
    pub fn stretch(&self, half: HalfId) -> &Stretch {
        &self.0[half.cell() as usize]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_quadratic_agrees_with_the_cell_itself() {
        let map = cmm_build::bake(&cmm_levels::generate::village(60.0, 2).unwrap().level()).unwrap();
        for (cell, t) in
            map.axis().cells().filter(|cell| cell.narrowest() > 0.3).flat_map(|cell| [0.1, 0.8].map(|t| (cell, t)))
        {
            let (stretch, disc, agent) = (Stretch::new(cell), cell.disc(t), cell.from.point + 0.2);
            let expected = disc.clearance * disc.clearance - 0.04 - disc.point.distance_squared(agent);
            assert!((stretch.reach(agent, 0.2).at(t) - expected).abs() < 1e-6);
            assert!(stretch.disc(t).0.distance(disc.point) < 1e-9 && (stretch.disc(t).1 - disc.clearance).abs() < 1e-6);
        }
    }

    #[test]
    fn a_quadratic_falls_at_the_root_that_lies_ahead() {
        let hill = Quadratic([-3.0, 4.0, -1.0]);
        assert_eq!([hill.falls_at(true), hill.falls_at(false)], [3.0, 1.0]);
        assert_eq!([Quadratic([1.0, -2.0, 0.0]).falls_at(true), Quadratic([-1.0, 2.0, 0.0]).falls_at(false)], [0.5; 2]);
    }
}
