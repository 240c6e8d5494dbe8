//! What a game asks of a crowd.

mod barriers;
mod chases;
mod control;
mod edits;
mod example;
mod links;
mod orders;
mod saves;

use cmm_build::{Editor, Level, Role, bake};
use cmm_crowd::{Agent, AgentId, Crowd, CrowdError, Event, Goal, Status};
use cmm_map::{CorridorMap, DVec2};
use cmm_tests::crowds::crowd_on;
use cmm_tests::scenes::{map_of, rectangle};
use cmm_tests::seeds::{Random, for_numbered_seeds, for_seeds};
use rand::Rng;

const FIELD: &str = "POLYGON ((0 0, 100 0, 100 60, 0 60))";

/// A field of 60 by 40 with a wall at x = 30, which has gaps between these values of y.
fn walled(gaps: &[[f64; 2]]) -> Level {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [60.0, 40.0]));
    let ends = [-1.0].into_iter().chain(gaps.iter().flatten().copied()).chain([41.0]).collect::<Vec<_>>();
    ends.chunks(2).for_each(|span| level.add_ring(Role::Obstacle, rectangle([29.5, span[0]], [30.5, span[1]])));
    level
}

fn place(crowd: &Crowd, id: AgentId) -> DVec2 {
    crowd.agent(id).unwrap().position
}

fn status(crowd: &Crowd, id: AgentId) -> Status {
    crowd.navigation(id).unwrap().status
}

fn any_step(random: &mut Random) -> f64 {
    [1.0 / 60.0, 1.0 / 30.0, 0.1][random.random_range(0..3)]
}

fn any_direction(random: &mut Random) -> DVec2 {
    let angle = random.random_range(0.0..std::f64::consts::TAU);
    DVec2::new(libm::cos(angle), libm::sin(angle))
}

/// Calls `observe` after each step, and returns all the events.
fn watch(crowd: &mut Crowd, [seconds, dt]: [f64; 2], mut observe: impl FnMut(&mut Crowd)) -> Vec<Event> {
    let mut events = Vec::new();
    for _ in 0..(seconds / dt).round() as u32 {
        crowd.step(dt).unwrap();
        events.extend_from_slice(crowd.events());
        observe(crowd);
    }
    events
}

fn run(crowd: &mut Crowd, seconds: f64) -> Vec<Event> {
    watch(crowd, [seconds, 0.1], |_| {})
}

/// So many agents in a square block from a corner, a distance apart.
fn block(
    crowd: &mut Crowd,
    corner: [f64; 2],
    (count, apart): (usize, f64),
    make: impl Fn(Agent) -> Agent,
) -> Vec<AgentId> {
    let side = (count - 1).isqrt() + 1;
    let at = |index: usize| DVec2::from(corner) + DVec2::new((index % side) as f64, (index / side) as f64) * apart;
    (0..count).map(|index| crowd.add(make(Agent::at(at(index)))).unwrap()).collect()
}
