//! What bends a smooth path.

use std::sync::LazyLock;

use glam::DVec2;
use noise::{NoiseFn, Perlin};

/// How a smooth path strays from the plain one. The default does not stray.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Variation {
    pub(crate) seed: u64,
    pub(crate) amount: f64,
    pub(crate) lane: f64,
    pub(crate) shortcut: f64,
    pub(crate) turn_radius: f64,
    pub(crate) heading: Option<DVec2>,
}

impl Variation {
    /// The plain path.
    pub const NONE: Self = Self { seed: 0, amount: 0.0, lane: 0.0, shortcut: 0.0, turn_radius: 0.0, heading: None };

    /// A bias by Perlin noise, at its full amount. Each seed gives its own path, every time.
    pub fn perlin(seed: u64) -> Self {
        Self { seed, amount: 1.0, ..Self::NONE }
    }

    /// From 0, the plain path, to 1, which uses most of the corridor's width. Other values are
    /// clamped to that range, and NaN counts as 0.
    #[must_use]
    pub fn amount(self, amount: f64) -> Self {
        Self { amount: within(amount, 0.0, 1.0), ..self }
    }

    /// Keeps to one side of the corridor: from 1, far left, to −1, far right, as seen in a picture
    /// of the map.
    #[must_use]
    pub fn lane(self, lane: f64) -> Self {
        Self { lane: within(lane, -1.0, 1.0), ..self }
    }

    /// Cuts corners: from 0, along the middle, to 1, close to the shortest path.
    #[must_use]
    pub fn shortcut(self, shortcut: f64) -> Self {
        Self { shortcut: within(shortcut, 0.0, 1.0), ..self }
    }

    /// Turns no tighter than this, except where the walls or the goal leave no room for it.
    #[must_use]
    pub fn turn_radius(self, radius: f64) -> Self {
        Self { turn_radius: within(radius, 0.0, 1e9), ..self }
    }

    /// Sets off in this direction, and turns from there.
    #[must_use]
    pub fn heading(self, heading: impl Into<DVec2>) -> Self {
        Self { heading: heading.into().try_normalize(), ..self }
    }
}

fn within(value: f64, least: f64, most: f64) -> f64 {
    if value.is_nan() { 0.0 } else { value.clamp(least, most) }
}

/// Spreads the bits of a number, so that neighbouring seeds give unrelated results.
#[inline]
pub fn scramble(value: u64) -> u64 {
    let fold = |value: u64, odd: u64| (value ^ (value >> 32)).wrapping_mul(odd);
    let mixed = fold(fold(value.wrapping_add(1), 0x9E37_79B9_7F4A_7C15), 0xD6E8_FEB8_6659_FD93);
    mixed ^ (mixed >> 32)
}

/// A sideways bias from −1 to 1 that changes sides about once for each unit of `phase`. The low
/// 32 bits of `key`, which should be scrambled, pick a line through one shared field of noise.
pub fn bias(key: u64, phase: f64) -> f64 {
    /// The field repeats after this many units.
    const PERIOD: f64 = 256.0;
    /// Perlin noise seldom comes near its bounds.
    const GAIN: f64 = 1.6;
    static FIELD: LazyLock<Perlin> = LazyLock::new(|| Perlin::new(0));

    let [x, y] = [key as u16, (key >> 16) as u16].map(|bits| f64::from(bits) * (PERIOD / 65536.0));
    (GAIN * FIELD.get([x + phase, y])).clamp(-1.0, 1.0)
}
