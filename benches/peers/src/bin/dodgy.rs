//! A whole step of cmm against `dodgy_2d` doing avoidance alone, on one core.
//!
//! The two take turns. In each round the peer starts from the positions, velocities and goals of
//! cmm's crowd, and walks straight at the goals, with no walls and no routes.

use std::borrow::Cow;
use std::time::{Duration, Instant};

use cmm_benches::{DT, RADIUS, maps, mixed_crowd};
use cmm_crowd::{Crowd, CrowdOptions, DVec2};
use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

const ROUNDS: u32 = 8;
const STEPS_PER_ROUND: u32 = 150;
/// Untimed steps in which the peer settles the crowd in its own way.
const SETTLING_STEPS: u32 = 20;
const NEIGHBOURS: usize = 10;
const SPEED: f32 = 1.34;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };

struct Peer {
    /// Each agent with its goal. They are sorted by cell at every step, which is kind to the cache.
    agents: Vec<(Agent, Vec2)>,
    range: f32,
    cell_starts: Vec<u32>,
    velocities: Vec<Vec2>,
}

fn narrow(point: DVec2) -> Vec2 {
    Vec2::new(point.x as f32, point.y as f32)
}

impl Peer {
    fn like(crowd: &Crowd) -> Self {
        let agents = crowd.agents().map(|agent| {
            let (position, velocity) = (narrow(agent.position), narrow(agent.velocity));
            (
                Agent { position, velocity, radius: RADIUS as f32, avoidance_responsibility: 1.0 },
                agent.goal.map_or(position, narrow),
            )
        });
        let range = CrowdOptions::default().neighbour_range as f32;
        Self { agents: agents.collect(), range, cell_starts: Vec::new(), velocities: Vec::new() }
    }

    fn step(&mut self) {
        let positions = || self.agents.iter().map(|(agent, _)| agent.position);
        let min = positions().fold(Vec2::MAX, Vec2::min) - 1.5 * self.range;
        let counts = ((positions().fold(Vec2::MIN, Vec2::max) - min) / self.range).as_uvec2() + 2;
        let per_unit = 1.0 / self.range;
        let cell_of = |agent: &Agent| {
            let at = ((agent.position - min) * per_unit).as_uvec2();
            (at.y * counts.x + at.x) as usize
        };
        self.cell_starts.clear();
        self.cell_starts.resize((counts.x * counts.y) as usize + 1, 0);
        self.agents.iter().for_each(|(agent, _)| self.cell_starts[cell_of(agent)] += 1);
        (1..self.cell_starts.len()).for_each(|cell| self.cell_starts[cell] += self.cell_starts[cell - 1]);
        for entry in self.agents.clone() {
            let start = &mut self.cell_starts[cell_of(&entry.0)];
            *start -= 1;
            self.agents[*start as usize] = entry;
        }

        let (mut near, mut neighbours) = (Vec::new(), Vec::new());
        self.velocities.clear();
        for (index, (agent, goal)) in self.agents.iter().enumerate() {
            near.clear();
            let cell = cell_of(agent);
            for middle in [cell - counts.x as usize, cell, cell + counts.x as usize] {
                for other in self.cell_starts[middle - 1] as usize..self.cell_starts[middle + 2] as usize {
                    let squared = self.agents[other].0.position.distance_squared(agent.position);
                    if squared < self.range * self.range && other != index {
                        near.push(u64::from(squared.to_bits()) << 32 | other as u64);
                    }
                }
            }
            if near.len() > NEIGHBOURS {
                near.select_nth_unstable(NEIGHBOURS);
            }
            neighbours.clear();
            neighbours.extend(
                near.iter().take(NEIGHBOURS).map(|&entry| Cow::Borrowed(&self.agents[entry as u32 as usize].0)),
            );
            let wanted = (*goal - agent.position).clamp_length_max(SPEED);
            self.velocities.push(agent.compute_avoiding_velocity(
                &neighbours,
                &[],
                wanted,
                1.3 * SPEED,
                DT as f32,
                &OPTIONS,
            ));
        }
        for ((agent, _), &velocity) in self.agents.iter_mut().zip(&self.velocities) {
            agent.velocity = velocity;
            agent.position += velocity * DT as f32;
        }
    }
}

/// What one side did, summed over the rounds.
#[derive(Default)]
struct Tally {
    time: Duration,
    speed: f32,
    overlapping: f32,
}

impl Tally {
    fn time_steps(&mut self, mut step: impl FnMut()) {
        let start = Instant::now();
        (0..STEPS_PER_ROUND).for_each(|_| step());
        self.time += start.elapsed();
    }

    /// Notes the mean speed, and the share of agents that overlap another by a tenth of their radii.
    fn observe(&mut self, mut agents: Vec<(Vec2, Vec2)>) {
        let too_near = 0.9 * 2.0 * RADIUS as f32;
        agents.sort_by(|a, b| a.0.x.total_cmp(&b.0.x));
        let mut overlaps = vec![false; agents.len()];
        for (index, &(at, _)) in agents.iter().enumerate() {
            for other in (index + 1..agents.len()).take_while(|&other| agents[other].0.x - at.x < too_near) {
                if agents[other].0.distance(at) < too_near {
                    (overlaps[index], overlaps[other]) = (true, true);
                }
            }
        }
        let count = agents.len() as f32 * ROUNDS as f32;
        self.speed += agents.iter().map(|agent| agent.1.length()).sum::<f32>() / count;
        self.overlapping += overlaps.iter().filter(|&&overlaps| overlaps).count() as f32 / count;
    }

    fn step_ms(&self) -> f64 {
        self.time.as_secs_f64() * 1000.0 / f64::from(ROUNDS * STEPS_PER_ROUND)
    }
}

fn main() {
    println!(
        "| level | engine | ms a step | mean speed, m/s | agents that overlap | time over cmm's |\n|---|---|---|---|---|---|"
    );
    for (name, map) in maps(&["city", "iron-harvest"]) {
        let mut crowd = mixed_crowd(&map, 1);
        let (mut ours, mut theirs) = (Tally::default(), Tally::default());
        for _ in 0..ROUNDS {
            let mut peer = Peer::like(&crowd);
            (0..SETTLING_STEPS).for_each(|_| peer.step());
            theirs.time_steps(|| peer.step());
            theirs.observe(peer.agents.iter().map(|(agent, _)| (agent.position, agent.velocity)).collect());
            ours.time_steps(|| crowd.step(DT).unwrap());
            ours.observe(crowd.agents().map(|agent| (narrow(agent.position), narrow(agent.velocity))).collect());
        }
        for (engine, tally) in [("cmm", &ours), ("dodgy_2d", &theirs)] {
            let (time, ratio) = (tally.step_ms(), tally.step_ms() / ours.step_ms());
            println!(
                "| {name} | {engine} | {time:.2} | {:.2} | {:.2}% | {ratio:.1} |",
                tally.speed,
                tally.overlapping * 100.0
            );
            assert!(tally.speed > 0.5, "{engine} wins nothing by standing still");
        }
    }
}
