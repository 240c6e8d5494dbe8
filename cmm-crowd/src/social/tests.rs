use cmm_map::DVec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::columns::Body;
use crate::walls::WallSense;
use crate::workers::Team;

const RANGE: f32 = 3.0;

fn snapshot_of(agents: &[(DVec2, Vec2, f32)], size: DVec2, random: &mut Pcg64Mcg) -> (Snapshot, NeighbourGrid) {
    let (mut columns, mut sorted, mut grid, mut snapshot) = <(Columns, Columns, NeighbourGrid, Snapshot)>::default();
    for (slot, &(position, velocity, radius)) in agents.iter().enumerate() {
        columns.push(
            Body { slot: slot as u32, key: random.random(), radius, speed: 1.0 },
            position,
            WallSense::default(),
        );
        columns.velocities[slot] = velocity;
    }
    grid.sort([DVec2::ZERO, size], f64::from(RANGE), &columns.positions, &columns.bodies);
    sorted.gather(&columns, &grid.order, Team::ALONE);
    snapshot.take(&sorted, &grid, RANGE);
    (snapshot, grid)
}

#[test]
fn every_kernel_gives_the_bits_of_a_sum_over_all_pairs() {
    for seed in 0..40 {
        let random = &mut Pcg64Mcg::seed_from_u64(seed);
        let size = DVec2::new(random.random_range(1.0..80.0), random.random_range(1.0..80.0));
        let agent = |_| {
            let velocity = Vec2::new(random.random_range(-2.0..2.0), random.random_range(-2.0..2.0));
            (size * DVec2::new(random.random(), random.random()), velocity, random.random_range(0.1..1.0))
        };
        let agents: Vec<_> = (0..1 + seed * 17).map(agent).collect();
        let (snapshot, grid) = snapshot_of(&agents, size, random);
        let around = Surroundings { snapshot: &snapshot, grid: &grid };
        let mut headings = Field::ZERO;
        (0..CHUNK).for_each(|lane| headings.set(lane, Vec2::new(random.random_range(-1.0..1.0), 0.5).normalize()));

        for first in (0..agents.len()).step_by(CHUNK) {
            let chunk = first..agents.len().min(first + CHUNK);
            let mut results = [Field::ZERO; 3];
            plain::forces(around, chunk.clone(), &headings, &mut results[0]);
            vector::forces(Level::new(), around, chunk.clone(), &headings, &mut results[1]);
            vector::forces(Level::baseline(), around, chunk.clone(), &headings, &mut results[2]);
            for (lane, agent) in chunk.enumerate() {
                let pairs = (0..agents.len())
                    .filter_map(|other| plain::pair_force(&snapshot, agent, headings.get(lane), other));
                let expected = pairs.fold(Vec2::ZERO, |total, force| total + force).to_array().map(f32::to_bits);
                assert_eq!(
                    results.each_ref().map(|forces| forces.get(lane).to_array().map(f32::to_bits)),
                    [expected; 3],
                    "seed {seed}"
                );
            }
        }
    }
}

#[test]
fn the_force_is_the_gradient_of_the_papers_potential() {
    let step = DVec2::new(1.2, 0.3);
    let potential = |at: DVec2| {
        let major = at.length() + at.distance(step);
        2.1 * libm::exp(-(major * major - step.length_squared()).sqrt() / 2.0 / 0.3)
    };
    for at in [[0.0, 0.8], [1.9, 0.4], [-0.7, 0.1], [0.9, -0.6]].map(DVec2::from) {
        let fields = [[at.x, 0.0], [at.y, 0.0], [0.0, step.x], [0.0, step.y], [0.25; 2], [9.0; 2]];
        let [x, y, step_x, step_y, radius, reach_squared] =
            fields.map(|field| field.map(|value| value as f32).to_vec());
        let snapshot = Snapshot { x, y, step_x, step_y, radius, reach_squared };
        let force = |heading: DVec2| plain::pair_force(&snapshot, 0, heading.as_vec2(), 1).unwrap().as_dvec2();
        let expected = DVec2::from(
            [DVec2::X, DVec2::Y].map(|way| (potential(at - way * 1e-5) - potential(at + way * 1e-5)) / 2e-5),
        );
        assert!(force(-at.normalize()).distance(expected) < 0.01 * expected.length(), "at {at}");
        assert!(force(at.normalize()).distance(expected / 2.0) < 0.01 * expected.length(), "behind {at}");
    }
}

#[test]
fn decay_follows_the_exponential() {
    for x in (0..400).map(|k| k as f32 / 10.0) {
        let holds = if x <= 5.0 {
            (decay(x, 1.0) / libm::expf(-x) - 1.0).abs() < 0.01
        } else {
            (0.0..0.007).contains(&decay(x, 1.0))
        };
        assert!(holds, "at {x}");
    }
}
