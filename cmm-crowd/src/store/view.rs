//! Every agent as the others see it, before any of them moves.

use std::ops::Range;
use std::sync::atomic::{AtomicU32, Ordering};

use glam::Vec2;

use crate::simd::Real;
use crate::store::columns::Columns;
use crate::store::neighbours::NeighbourGrid;
use crate::store::storeys::Storeys;
use crate::workers::Team;

/// A lane with no agent, or with no more neighbours, reads up to this far past the last agent.
const PADDING: usize = 32;

/// How far an agent sees and is seen: the crowd's range, or more for a large body.
#[inline]
pub fn reach(range: f32, radius: f32) -> f32 {
    range.most(2.0 * radius + 1.0)
}

#[derive(Clone, Copy)]
pub struct Seen {
    pub position: Vec2,
    pub velocity: Vec2,
    /// Negative if the agent presses others to give way.
    pub radius: f32,
    /// Its radius, and how far it goes in a step.
    pub bulk: f32,
    pub reach_squared: f32,
}

/// An array for each number of a [`Seen`], in its order.
#[derive(Clone, Copy)]
pub struct Window<'a>(pub [&'a [f32]; 7]);

impl Window<'_> {
    #[inline(always)]
    pub fn len(&self) -> usize {
        self.0[0].len()
    }

    #[inline(always)]
    pub fn seen(&self, index: usize) -> Seen {
        let [x, y, vx, vy, radius, bulk, reach_squared] = self.0;
        Seen {
            position: Vec2::new(x[index], y[index]),
            velocity: Vec2::new(vx[index], vy[index]),
            radius: radius[index],
            bulk: bulk[index],
            reach_squared: reach_squared[index],
        }
    }
}

#[derive(Default)]
pub struct View {
    /// The arrays of a window on everyone, one after another.
    numbers: Vec<f32>,
    /// The length of each, with its padding.
    stride: usize,
    pub greatest_bulk: f32,
    pub storeys: Storeys,
}

impl View {
    pub fn padded_len(&self) -> usize {
        self.stride
    }

    #[inline(always)]
    pub fn window(&self, agents: Range<usize>) -> Window<'_> {
        macro_rules! arrays {
            ($($field:literal)*) => { [$(&self.numbers[$field * self.stride + agents.start..][..agents.len()]),*] };
        }
        Window(arrays!(0 1 2 3 4 5 6))
    }

    #[inline(always)]
    pub fn all(&self) -> Window<'_> {
        self.window(0..self.stride)
    }

    #[inline(always)]
    pub fn velocity(&self, agent: usize) -> Vec2 {
        Vec2::new(self.numbers[2 * self.stride + agent], self.numbers[3 * self.stride + agent])
    }

    pub fn take(&mut self, columns: &Columns, grid: &NeighbourGrid, range: f32, dt: f32, team: Team) {
        const SHARE: usize = 2048;
        // An odd number of cache lines keeps the arrays from competing for the same sets.
        self.stride = ((columns.len() + PADDING).div_ceil(16) | 1) * 16;
        self.numbers.resize(7 * self.stride, 0.0);
        let mut arrays = self.numbers.chunks_mut(self.stride);
        let mut shares: [_; 7] = std::array::from_fn(|_| {
            let (agents, padding) = arrays.next().unwrap_or_default().split_at_mut(columns.len());
            padding.fill(0.0);
            agents.chunks_mut(SHARE)
        });
        let parts = (0..columns.len())
            .step_by(SHARE)
            .map(|first| (first, shares.each_mut().map(|share| share.next().unwrap_or_default())));
        // Positive floats order as their bits do.
        let greatest = AtomicU32::new(0);
        team.for_each(parts, |(first, arrays)| {
            let count = arrays[0].len();
            let ([x, y, vx, vy, radius, bulk, reach_squared], own) =
                (arrays.map(|array| &mut array[..count]), first..first + count);
            let (bodies, positions) = (&columns.bodies[own.clone()], &columns.positions[own.clone()]);
            let (velocities, presses, mut most) = (&columns.velocities[own.clone()], &columns.presses[own], 0);
            for index in 0..count {
                let (body, velocity) = (&bodies[index], velocities[index]);
                let reach = reach(range, body.radius);
                [x[index], y[index]] = grid.apparent(positions[index], body).into();
                [vx[index], vy[index]] = velocity.into();
                radius[index] = f32::from_bits(body.radius.to_bits() | u32::from(presses[index].is_pressing()) << 31);
                bulk[index] = (body.radius + velocity.length() * dt).least(reach * 0.5);
                reach_squared[index] = reach * reach;
                most = bulk[index].to_bits().max(most);
            }
            greatest.fetch_max(most, Ordering::Relaxed);
        });
        self.greatest_bulk = f32::from_bits(greatest.into_inner());
    }
}
