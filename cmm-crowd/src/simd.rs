//! Arithmetic that is the same, to the bit, on one number and on a vector of them.
//!
//! Everything that a kernel calls is inlined, and none of it is a closure. A call that is left
//! standing loses the target's vector instructions.

use std::ops::{Add, Div, Mul, Sub};

use fearless_simd::prelude::*;
use fearless_simd::{f32x8, u32x8};
use glam::Vec2;

/// Agents in a vector.
pub const LANES: usize = 8;

/// As many numbers as a vector has lanes, so that a vector's worth of records can be turned into vectors of fields.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
pub struct Record(pub [f32; LANES]);

pub trait Real:
    Copy
    + Add<Output = Self>
    + Sub<Output = Self>
    + Mul<Output = Self>
    + Div<Output = Self>
    + Add<f32, Output = Self>
    + Sub<f32, Output = Self>
    + Mul<f32, Output = Self>
{
    const WIDTH: usize;
    /// `value` in every lane.
    fn like(self, value: f32) -> Self;
    fn load(self, values: &[f32]) -> Self;
    fn store(self, values: &mut [f32]);
    fn root(self) -> Self;
    fn least(self, other: Self) -> Self;
    fn most(self, other: Self) -> Self;
    /// `then` where `self < other`, and `otherwise` elsewhere.
    fn below(self, other: Self, then: Self, otherwise: Self) -> Self;
    /// A bit for each lane in which `self < other`.
    fn lanes_below(self, other: Self) -> u32;
    fn magnitude(self) -> Self;
    /// Each field of the record that each lane names.
    fn gather(self, records: &[Record], indices: [u32; LANES]) -> [Self; LANES];
    /// Adds `by` to each.
    fn offset(self, numbers: &[u32; LANES], by: u32) -> [u32; LANES];

    #[inline(always)]
    fn is_ever_below(self, other: Self) -> bool {
        self.lanes_below(other) != 0
    }

    #[inline(always)]
    fn at_least(self, value: f32) -> Self {
        self.most(self.like(value))
    }

    #[inline(always)]
    fn at_most(self, value: f32) -> Self {
        self.least(self.like(value))
    }

    /// Falls from 1 at 0 to 0 at the inverse of `per_range`, as a square.
    #[inline(always)]
    fn nearness(self, per_range: f32) -> Self {
        let share = (self * per_range).short_of(1.0).at_least(0.0);
        share * share
    }

    /// `value - self`.
    #[inline(always)]
    fn short_of(self, value: f32) -> Self {
        self.like(value) - self
    }

    /// `then` where `self` is above 0, and 0 elsewhere.
    #[inline(always)]
    fn gate(self, then: Self) -> Self {
        self.like(0.0).below(self, then, self.like(0.0))
    }

    /// e to the −x, where x = self / fall_off ≥ 0: within 1% up to x = 5, and under 0.007 beyond.
    /// Plain arithmetic gives the same bits on every machine, which `f32::exp` does not.
    #[inline(always)]
    fn decay(self, fall_off: f32) -> Self {
        let y = (self * (1.0 / (16.0 * fall_off))).at_most(1.0);
        let root = (y * (y * (y * (1.0 / 6.0)).short_of(0.5)).short_of(1.0)).short_of(1.0);
        let square = root * root;
        let fourth = square * square;
        let eighth = fourth * fourth;
        eighth * eighth
    }
}

impl Real for f32 {
    const WIDTH: usize = 1;

    #[inline(always)]
    fn like(self, value: f32) -> Self {
        value
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> Self {
        values[0]
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        values[0] = self;
    }

    #[inline(always)]
    fn root(self) -> Self {
        self.sqrt()
    }

    // `f32::min` and `f32::max` spend several instructions on NaN, which a step never sees.
    #[inline(always)]
    fn least(self, other: Self) -> Self {
        self.below(other, self, other)
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
        other.below(self, self, other)
    }

    #[inline(always)]
    fn below(self, other: Self, then: Self, otherwise: Self) -> Self {
        if self < other { then } else { otherwise }
    }

    #[inline(always)]
    fn lanes_below(self, other: Self) -> u32 {
        u32::from(self < other)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn gather(self, records: &[Record], indices: [u32; LANES]) -> [Self; LANES] {
        records[indices[0] as usize].0
    }

    #[inline(always)]
    fn offset(self, numbers: &[u32; LANES], by: u32) -> [u32; LANES] {
        numbers.map(|number| number + by)
    }
}

#[derive(Clone, Copy)]
pub struct Wide<S: Simd>(pub f32x8<S>);

macro_rules! operators {
    ($($name:ident $method:ident),*) => {$(
        impl<S: Simd> $name for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(self.0.$method(other.0))
            }
        }

        impl<S: Simd> $name<f32> for Wide<S> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: f32) -> Self {
                Self(self.0.$method(other))
            }
        }
    )*};
}
operators!(Add add, Sub sub, Mul mul, Div div);

impl<S: Simd> Real for Wide<S> {
    const WIDTH: usize = LANES;

    #[inline(always)]
    fn like(self, value: f32) -> Self {
        Self(f32x8::splat(self.0.token(), value))
    }

    #[inline(always)]
    fn load(self, values: &[f32]) -> Self {
        Self(f32x8::from_slice(self.0.token(), &values[..Self::WIDTH]))
    }

    #[inline(always)]
    fn store(self, values: &mut [f32]) {
        self.0.store_slice(&mut values[..Self::WIDTH]);
    }

    #[inline(always)]
    fn root(self) -> Self {
        Self(self.0.sqrt())
    }

    #[inline(always)]
    fn least(self, other: Self) -> Self {
        Self(self.0.min(other.0))
    }

    #[inline(always)]
    fn most(self, other: Self) -> Self {
        Self(self.0.max(other.0))
    }

    #[inline(always)]
    fn below(self, other: Self, then: Self, otherwise: Self) -> Self {
        Self(self.0.simd_lt(other.0).select(then.0, otherwise.0))
    }

    #[inline(always)]
    fn lanes_below(self, other: Self) -> u32 {
        self.0.simd_lt(other.0).to_bitmask() as u32
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        Self(self.0.abs())
    }

    #[inline(always)]
    fn gather(self, records: &[Record], indices: [u32; LANES]) -> [Self; LANES] {
        let mut rows = [self; LANES];
        for lane in 0..LANES {
            rows[lane] = self.load(&records[indices[lane] as usize].0);
        }
        // Three perfect shuffles transpose a square of eight.
        for _ in 0..LANES.ilog2() {
            let before = rows;
            for row in 0..LANES / 2 {
                let (low, high) = before[row].0.interleave(before[row + LANES / 2].0);
                (rows[2 * row], rows[2 * row + 1]) = (Self(low), Self(high));
            }
        }
        rows
    }

    #[inline(always)]
    fn offset(self, numbers: &[u32; LANES], by: u32) -> [u32; LANES] {
        (u32x8::from_slice(self.0.token(), numbers) + by).into()
    }
}

/// A vector in the plane, for each lane.
#[derive(Clone, Copy, Debug)]
pub struct Planar<R>(pub R, pub R);

impl<R: Real> Planar<R> {
    #[inline(always)]
    pub fn zero(like: R) -> Self {
        Self(like.like(0.0), like.like(0.0))
    }

    #[inline(always)]
    pub fn dot(self, other: Self) -> R {
        self.0 * other.0 + self.1 * other.1
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> R {
        self.0 * other.1 - self.1 * other.0
    }

    #[inline(always)]
    pub fn square(self) -> R {
        self.dot(self)
    }

    /// Turned a quarter to the left.
    #[inline(always)]
    pub fn perp(self) -> Self {
        Self(self.1 * -1.0, self.0)
    }

    /// No longer than `most`.
    #[inline(always)]
    pub fn capped(self, most: R) -> Self {
        self * (most / (self.square() + 1e-12).root().most(most))
    }

    /// `self` where `low < high`, and `otherwise` elsewhere.
    #[inline(always)]
    pub fn where_below(self, low: R, high: R, otherwise: Self) -> Self {
        Self(low.below(high, self.0, otherwise.0), low.below(high, self.1, otherwise.1))
    }
}

impl From<Vec2> for Planar<f32> {
    fn from(vector: Vec2) -> Self {
        Self(vector.x, vector.y)
    }
}

impl<R: Real> Add for Planar<R> {
    type Output = Self;
    #[inline(always)]
    fn add(self, other: Self) -> Self {
        Self(self.0 + other.0, self.1 + other.1)
    }
}

impl<R: Real> Sub for Planar<R> {
    type Output = Self;
    #[inline(always)]
    fn sub(self, other: Self) -> Self {
        Self(self.0 - other.0, self.1 - other.1)
    }
}

impl<R: Real> Mul<R> for Planar<R> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, factor: R) -> Self {
        Self(self.0 * factor, self.1 * factor)
    }
}
