//! `dodgy_2d` doing avoidance alone, with a grid and ten neighbours. It has no walls, and following
//! cmm's routes is not timed.

use std::borrow::Cow;
use std::path::Path;

use cmm_benches::DT;
use cmm_benches::trial::{self, Engine, Point, Scene};
use dodgy_2d::{Agent, AvoidanceOptions, Vec2};

const NEIGHBOURS: usize = 10;
const OPTIONS: AvoidanceOptions =
    AvoidanceOptions { obstacle_margin: 0.0, time_horizon: 1.0, obstacle_time_horizon: 1.0 };

#[derive(Clone, Copy)]
struct Errand {
    /// Its index in the scene, and that of the point of its route that it makes for.
    walker: u32,
    next: u32,
    speed: f32,
    wish: Vec2,
}

struct Peer<'a> {
    scene: &'a Scene,
    /// They are sorted by cell at every step, which is kind to the cache.
    agents: Vec<(Agent, Errand)>,
    range: f32,
    cell_starts: Vec<u32>,
    velocities: Vec<Vec2>,
}

pub fn run(folder: &Path, scene: &Scene) {
    let before = trial::resident_bytes();
    let agents = scene.walkers.iter().zip(0..).map(|(own, walker)| {
        let agent = Agent {
            position: own.route[0].into(),
            velocity: Vec2::ZERO,
            radius: scene.radius,
            avoidance_responsibility: 1.0,
        };
        (agent, Errand { walker, next: 0, speed: own.speed, wish: Vec2::ZERO })
    });
    let mut peer =
        Peer { scene, agents: agents.collect(), range: scene.range, cell_starts: Vec::new(), velocities: Vec::new() };
    trial::run(folder, "dodgy", &mut peer, scene.steps, before);
}

impl Engine for Peer<'_> {
    fn prepare(&mut self) {
        for (agent, errand) in &mut self.agents {
            let route = &self.scene.walkers[errand.walker as usize].route;
            let way_to = |index: u32| Vec2::from(route[(index as usize).min(route.len() - 1)]) - agent.position;
            let (own, later) = (way_to(errand.next).length(), way_to(errand.next + 1).length());
            errand.next += u32::from(own < 1.0 || later < own);
            errand.wish = way_to(errand.next) * (errand.speed / way_to(errand.next).length().max(0.5));
        }
    }

    fn positions(&self) -> Vec<Point> {
        let mut positions = vec![[0.0; 2]; self.agents.len()];
        self.agents.iter().for_each(|(agent, errand)| positions[errand.walker as usize] = agent.position.into());
        positions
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
        for (index, (agent, errand)) in self.agents.iter().enumerate() {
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
            self.velocities.push(agent.compute_avoiding_velocity(
                &neighbours,
                &[],
                errand.wish,
                1.3 * errand.speed,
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
