//! Sorts the agents, and writes the view that they have of each other.

use cmm_map::CorridorMap;
use glam::DVec2;

use super::avoidance::touching_gap;
use crate::simd::{LANES, Real};
use crate::store::columns::{Body, Columns, SortBuffers};
use crate::store::intent::{Aim, Effort, Press};
use crate::store::neighbours::NeighbourGrid;
use crate::store::view::{Block, Reach};
use crate::workers::Team;

pub fn sort(
    map: &CorridorMap,
    reach: Reach,
    grid: &mut NeighbourGrid,
    columns: &mut Columns,
    buffers: &mut SortBuffers,
    team: Team,
) {
    grid.sort(map.bounds(), ordinary_reach(&columns.bodies, reach), &columns.positions, &columns.bodies, team);
    columns.reorder(&grid.reordering, buffers, team);
}

/// What all but a few agents reach no further than.
fn ordinary_reach(bodies: &[Body], reach: Reach) -> f32 {
    const SAMPLES: usize = 128;
    const OUTSIZED: usize = 4;
    let reach_of = |sample: usize| {
        let body = bodies.get(sample * bodies.len() / SAMPLES);
        body.map_or(1.0, |body| reach.for_body(body.radius, body.speed, body.acceleration))
    };
    let mut reaches: [f32; SAMPLES] = std::array::from_fn(reach_of);
    *reaches.select_nth_unstable_by(SAMPLES - 1 - OUTSIZED, f32::total_cmp).1
}

/// What writing a part of the view has found.
#[derive(Default)]
pub struct Findings {
    /// With their reaches.
    pub outsized: Vec<(u32, f32)>,
    /// Of an ordinary agent.
    pub greatest_bulk: f32,
    /// Of an ordinary agent, and of any.
    pub top_speeds: [f32; 2],
}

/// The columns of some consecutive agents.
pub struct Surveyed<'a> {
    pub first: usize,
    pub bodies: &'a [Body],
    pub positions: &'a [DVec2],
    pub velocities: &'a [glam::Vec2],
    pub aims: &'a [Aim],
    pub efforts: &'a [Effort],
    pub presses: &'a [Press],
}

impl Findings {
    pub fn clear(&mut self) {
        self.outsized.clear();
        self.outsized.reserve(64);
        (self.greatest_bulk, self.top_speeds) = Default::default();
    }

    #[inline(never)]
    pub fn write(&mut self, blocks: &mut [Block], own: &Surveyed, grid: &NeighbourGrid, reach: Reach, dt: f32) {
        for (block, first) in blocks.iter_mut().zip((0..).step_by(LANES)) {
            let count = (own.bodies.len() - first).min(LANES);
            // The columns are copied first, so that the arithmetic runs on whole vectors.
            let [mut wanted, mut accelerations, mut margins, mut moves] = [[1.0_f32; LANES]; 4];
            for lane in 0..count {
                let index = first + lane;
                let (body, aim, effort) = (&own.bodies[index], &own.aims[index], &own.efforts[index]);
                [block.x[lane], block.y[lane]] = grid.apparent(own.positions[index], body).into();
                [block.velocity[0][lane], block.velocity[1][lane]] = own.velocities[index].into();
                let (way, speed) = if effort.is_giving_way() { (effort.retreat, 1.0) } else { (aim.offset, aim.speed) };
                ([block.heading[0][lane], block.heading[1][lane]], moves[lane]) = (way.into(), speed);
                (block.radius[lane], wanted[lane], accelerations[lane]) =
                    (body.radius, body.speed.most(aim.speed), body.acceleration);
                (margins[lane], block.mark[lane]) = (own.presses[index].margin(effort), own.presses[index].mark.into());
            }
            let mut speeds = [0.0; LANES];
            for lane in 0..LANES {
                let length = |[x, y]: &[[f32; LANES]; 2]| (x[lane] * x[lane] + y[lane] * y[lane]).sqrt();
                let scale = moves[lane].gate(1.0 / length(&block.heading).most(1e-12));
                block.heading.iter_mut().for_each(|part| part[lane] *= scale);
                speeds[lane] = length(&block.velocity);
                block.reach[lane] = reach.for_body(block.radius[lane], wanted[lane], accelerations[lane]);
                let bulk = block.radius[lane] + speeds[lane] * dt + margins[lane].most(0.5 * touching_gap(dt));
                block.bulk[lane] = bulk.least(0.5 * block.reach[lane]);
            }
            for (lane, &speed) in speeds.iter().enumerate().take(count) {
                if block.reach[lane] > grid.ordinary_reach {
                    self.outsized.push(((own.first + first + lane) as u32, block.reach[lane]));
                    self.top_speeds[1] = self.top_speeds[1].most(speed);
                } else {
                    self.greatest_bulk = self.greatest_bulk.most(block.bulk[lane]);
                    self.top_speeds[0] = self.top_speeds[0].most(speed);
                }
            }
        }
    }
}
