//! The integer grid that walls are snapped to, and every tolerance that follows from it.

use glam::{DVec2, IVec2};

/// A wall corner, in steps from the grid's origin.
pub type GridPoint = [i32; 2];

/// Maps whole numbers to the level's coordinates. The step is a power of ten, so coordinates
/// that a person typed survive exactly.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Grid {
    /// In steps from the level's origin.
    pub origin: [i64; 2],
    /// The step is ten to this power.
    pub exponent: i32,
}

impl Grid {
    /// The most steps across a map. Products of two differences then fit an `i64` with room.
    pub const MAX_STEPS: i32 = 1 << 28;
    /// The most steps from the level's origin. An `f64` then resolves a four-thousandth of a step.
    pub const MAX_OFFSET: i64 = 1 << 40;
    /// The finest and coarsest exponents.
    pub const EXPONENTS: std::ops::RangeInclusive<i32> = -12..=4;

    fn power(&self) -> f64 {
        10_i64.pow(self.exponent.unsigned_abs()) as f64
    }

    fn to_units(self, steps: DVec2) -> DVec2 {
        // Dividing by 10⁴ rounds once; multiplying by 10⁻⁴ would round twice.
        if self.exponent < 0 { steps / self.power() } else { steps * self.power() }
    }

    fn offset(&self) -> DVec2 {
        DVec2::new(self.origin[0] as f64, self.origin[1] as f64)
    }

    pub fn step(&self) -> f64 {
        self.to_units(DVec2::ONE).x
    }

    pub fn steps_per_unit(&self) -> f64 {
        if self.exponent < 0 { self.power() } else { 1.0 / self.power() }
    }

    /// The level's coordinates of a point given in steps.
    pub fn to_level(self, steps: DVec2) -> DVec2 {
        self.to_units(steps + self.offset())
    }

    /// The level's coordinates of a corner.
    pub fn corner(self, at: GridPoint) -> DVec2 {
        self.to_level(IVec2::from(at).into())
    }

    /// The steps, not yet rounded, of a point in the level's coordinates.
    pub fn to_steps(self, point: DVec2) -> DVec2 {
        point * self.steps_per_unit() - self.offset()
    }

    /// Lengths this close count as equal, so that a disc fits a gap of exactly its diameter.
    pub fn tolerance(&self) -> f64 {
        self.step() / 100.0
    }

    /// How far snapping may move a wall. A point this far outside counts as on the wall.
    pub fn snap_distance(&self) -> f64 {
        self.step() * 2.5
    }
}
