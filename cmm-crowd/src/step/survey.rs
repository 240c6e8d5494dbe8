//! Sorts the agents, and writes the view that they have of each other.

use cmm_map::CorridorMap;
use glam::{DVec2, Vec2};

use super::avoidance::touching_gap;
use crate::simd::{LANES, Real, Record};
use crate::store::columns::{Body, Columns, SortBuffers};
use crate::store::intent::{Aim, Effort, Press};
use crate::store::neighbours::NeighbourGrid;
use crate::store::view::{Block, Bounds, Reach, Seen};
use crate::workers::Team;

pub fn sort(
    map: &CorridorMap,
    reach: Reach,
    grid: &mut NeighbourGrid,
    columns: &mut Columns,
    buffers: &mut SortBuffers,
    team: Team,
) {
    /// A change of the cells costs a whole sort, so they are kept until they are too large by this share.
    const SLACK: f32 = 0.25;
    let (needed, before) = (ordinary_reach(&columns.bodies, reach), grid.ordinary_reach);
    let ordinary = if (needed..needed * (1.0 + SLACK)).contains(&before) { before } else { needed };
    grid.sort(map.bounds(), ordinary, &columns.positions, &columns.bodies, team);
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
    pub velocities: &'a [Vec2],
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
    pub fn write(
        &mut self,
        (blocks, records): (&mut [Block], &mut [Record]),
        own: &Surveyed,
        grid: &NeighbourGrid,
        reach: Reach,
        dt: f32,
    ) {
        let count = own.bodies.len();
        let (positions, velocities) = (&own.positions[..count], &own.velocities[..count]);
        let (aims, efforts, presses) = (&own.aims[..count], &own.efforts[..count], &own.presses[..count]);
        for ((block, records), first) in
            blocks.iter_mut().zip(records.as_chunks_mut::<LANES>().0).zip((0..).step_by(LANES))
        {
            // The columns are copied first, so that the arithmetic runs on whole vectors.
            let [mut radii, mut wanted, mut accelerations, mut margins, mut marks] = [[0.0_f32; LANES]; 5];
            let ([mut velocity, mut way], mut moves) = ([[[0.0_f32; LANES]; 2]; 2], [0.0_f32; LANES]);
            for lane in 0..LANES {
                // Spare lanes repeat the last agent, and so leave the bounds alone.
                let index = (first + lane).min(count - 1);
                let (body, aim, effort) = (&own.bodies[index], &aims[index], &efforts[index]);
                [block.x[lane], block.y[lane]] = grid.apparent(positions[index], body).into();
                [velocity[0][lane], velocity[1][lane]] = velocities[index].into();
                let (offset, speed) =
                    if effort.is_giving_way() { (effort.retreat, 1.0) } else { (aim.offset, aim.speed) };
                ([way[0][lane], way[1][lane]], moves[lane]) = (offset.into(), speed);
                (radii[lane], wanted[lane], accelerations[lane]) =
                    (body.radius, body.speed.most(aim.speed), body.acceleration);
                (margins[lane], marks[lane]) = (presses[index].margin(effort), presses[index].mark.into());
            }
            let mut speeds = [0.0; LANES];
            for lane in 0..LANES {
                let length = |[x, y]: &[[f32; LANES]; 2]| (x[lane] * x[lane] + y[lane] * y[lane]).sqrt();
                let scale = moves[lane].gate(1.0 / length(&way).most(1e-12));
                way.iter_mut().for_each(|part| part[lane] *= scale);
                speeds[lane] = length(&velocity);
                block.reach[lane] = reach.for_body(radii[lane], wanted[lane], accelerations[lane]);
                let bulk = radii[lane] + speeds[lane] * dt + margins[lane].most(0.5 * touching_gap(dt));
                block.bulk[lane] = bulk.least(0.5 * block.reach[lane]);
            }
            for (lane, record) in records.iter_mut().enumerate() {
                let vector = |[x, y]: [&[f32; LANES]; 2]| Vec2::new(x[lane], y[lane]);
                let seen = Seen {
                    position: vector([&block.x, &block.y]),
                    velocity: vector(velocity.each_ref()),
                    heading: vector(way.each_ref()),
                    radius: radii[lane],
                    mark: marks[lane],
                };
                *record = seen.to_record();
            }
            block.bounds = Bounds {
                low: Vec2::new(fold(&block.x, f32::least), fold(&block.y, f32::least)),
                high: Vec2::new(fold(&block.x, f32::most), fold(&block.y, f32::most)),
                reach: fold(&block.reach, f32::most),
                bulk: fold(&block.bulk, f32::most),
                count: (count - first).min(LANES) as u32,
            };
            self.note(block, own.first + first, &speeds, grid.ordinary_reach);
        }
    }

    #[inline(always)]
    fn note(&mut self, block: &Block, first: usize, speeds: &[f32; LANES], ordinary_reach: f32) {
        if block.bounds.reach <= ordinary_reach {
            self.greatest_bulk = self.greatest_bulk.most(block.bounds.bulk);
            self.top_speeds[0] = self.top_speeds[0].most(fold(speeds, f32::most));
            return;
        }
        for (lane, &speed) in speeds.iter().enumerate().take(block.bounds.count as usize) {
            if block.reach[lane] > ordinary_reach {
                self.outsized.push(((first + lane) as u32, block.reach[lane]));
                self.top_speeds[1] = self.top_speeds[1].most(speed);
            } else {
                self.greatest_bulk = self.greatest_bulk.most(block.bulk[lane]);
                self.top_speeds[0] = self.top_speeds[0].most(speed);
            }
        }
    }
}

/// By halves, which vectors can do.
#[inline(always)]
fn fold(lanes: &[f32; LANES], pick: fn(f32, f32) -> f32) -> f32 {
    let half: [f32; 4] = std::array::from_fn(|lane| pick(lanes[lane], lanes[lane + 4]));
    pick(pick(half[0], half[2]), pick(half[1], half[3]))
}
