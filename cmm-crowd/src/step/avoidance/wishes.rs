//! What the agents of a chunk want, laid out for vectors to load.

use glam::Vec2;

use super::CHUNK;
use crate::simd::{Planar, Real};

/// Two numbers for each agent of a chunk.
#[derive(Clone, PartialEq, Debug)]
#[repr(align(64))]
pub struct Field {
    x: [f32; CHUNK],
    y: [f32; CHUNK],
}

impl Default for Field {
    fn default() -> Self {
        Self { x: [0.0; CHUNK], y: [0.0; CHUNK] }
    }
}

impl Field {
    #[inline]
    pub fn get(&self, index: usize) -> Vec2 {
        Vec2::new(self.x[index % CHUNK], self.y[index % CHUNK])
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: Vec2) {
        (self.x[index % CHUNK], self.y[index % CHUNK]) = value.into();
    }

    #[inline(always)]
    pub(super) fn load<R: Real>(&self, like: R, lane: usize) -> Planar<R> {
        Planar(like.load(&self.x[lane..]), like.load(&self.y[lane..]))
    }

    #[inline(always)]
    pub(super) fn store<R: Real>(&mut self, lane: usize, value: Planar<R>) {
        value.0.store(&mut self.x[lane..]);
        value.1.store(&mut self.y[lane..]);
    }
}

#[derive(Default)]
pub struct Wishes {
    /// To the point that it aims at. Zero for one who stands.
    pub offset: Field,
    /// The speed that it wants now, and its preferred speed.
    pub speeds: Field,
    /// Its acceleration, and the least speed that it is to walk at.
    pub limits: Field,
    /// From its group and the host, in m/s².
    pub push: Field,
    /// Away from each of its two nearest walls.
    pub normals: [Field; 2],
    /// To those walls, and negative for a corner, which hides nobody.
    pub distances: Field,
    /// Its boldness, and 1 if it must hear of everyone who is near it.
    pub manner: Field,
    /// From its last glance. A kernel that glances replaces these.
    pub urge: Field,
    pub crowding: Field,
}
