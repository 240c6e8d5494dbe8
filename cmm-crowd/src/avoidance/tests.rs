use cmm_map::DVec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::columns::{Body, Row};
use crate::options::{Metric, Selection};
use crate::workers::Team;

const RANGE: f32 = 3.0;

fn any_vector(random: &mut Pcg64Mcg, size: f32) -> Vec2 {
    Vec2::new(random.random_range(-size..size), random.random_range(-size..size))
}

fn random_scene(count: u32, random: &mut Pcg64Mcg) -> (Snapshot, NeighbourGrid) {
    let size = DVec2::new(random.random_range(4.0..80.0), random.random_range(4.0..80.0));
    let (mut columns, mut sorted, mut grid, mut snapshot) = <(Columns, Columns, NeighbourGrid, Snapshot)>::default();
    for slot in 0..count {
        let bodies = Body { slot, key: random.random(), radius: random.random_range(0.1..1.0), speed: 1.0 };
        let positions = size * DVec2::new(random.random(), random.random());
        columns.push(Row { bodies, positions, velocities: any_vector(random, 2.0), ..Row::default() });
    }
    grid.sort([DVec2::ZERO, size], f64::from(RANGE), &columns.positions, &columns.bodies);
    sorted.gather(&columns, &grid.order, Team::ALONE);
    snapshot.take(&sorted, &grid, RANGE);
    (snapshot, grid)
}

#[test]
fn every_kernel_gives_the_bits_of_a_pass_over_all_pairs() {
    let metrics =
        [Metric::Distance, Metric::TimeToCollision, Metric::SweptSegment, Metric::RelativeVelocity, Metric::Clusters];
    for seed in 0..54 {
        let random = &mut Pcg64Mcg::seed_from_u64(seed as u64);
        let count = 1 + seed * 11;
        let (snapshot, grid) = random_scene(count as u32, random);
        let model = [Model::Anticipation, Model::SocialForce, Model::Orca][seed % 3];
        let selection = metrics.get(seed / 3 % 6).map(|&metric| Selection::new(metric, 4));
        let options = CrowdOptions { model, selection, attraction: 0.1, ..CrowdOptions::default() };
        let around = Surroundings { snapshot: &snapshot, grid: &grid, options: &options, dt: 0.1 };
        let mut wishes = Wishes::default();
        for lane in 0..CHUNK {
            wishes.heading.set(lane, any_vector(random, 1.0).normalize() * f32::from(lane % 9 != 0));
            wishes.limits.set(lane, Vec2::new(4.0, 0.1 * f32::from(lane % 7 == 0)));
            wishes.speeds.set(lane, Vec2::new(1.0, 1.3));
            wishes.screens[lane % 2].set(lane, any_vector(random, 1.0));
        }

        for first in (0..count).step_by(CHUNK) {
            let chunk = first..count.min(first + CHUNK);
            let results = [0, 1, 2, 3].map(|kernel| {
                let (mut field, mut encounters) = (Field::default(), Vec::new());
                let mut outcome = Outcome { velocities: &mut field, encounters: &mut encounters };
                match kernel {
                    0 => chunk.clone().enumerate().for_each(|(lane, agent)| {
                        let walker = Walker::load(0.0, &snapshot, agent, &wishes, lane);
                        let mut pairs: Vec<_> =
                            (0..count).filter_map(|other| plain::pair(&snapshot, &walker, agent, other)).collect();
                        around.respond(&walker, &mut pairs, lane..lane + 1, &mut outcome);
                    }),
                    1 => plain::avoid(around, chunk.clone(), &wishes, outcome),
                    2 => vector::avoid(Level::new(), around, chunk.clone(), &wishes, outcome),
                    _ => vector::avoid(Level::baseline(), around, chunk.clone(), &wishes, outcome),
                }
                encounters.sort_by_key(|encounter| encounter.lane);
                (Vec::from_iter((0..chunk.len()).map(|lane| field.get(lane))), encounters)
            });
            assert!(results.iter().all(|result| *result == results[0]), "seed {seed}");
        }
    }
}

fn walker(velocity: Vec2, wish: Vec2) -> Walker<f32> {
    let (zero, (heading, speed)) = (Planar::zero(0.0), wish.normalize_and_length());
    Walker {
        position: zero,
        velocity: velocity.into(),
        radius: 0.25,
        heading: heading.into(),
        speed,
        preferred_speed: speed,
        acceleration: 4.0,
        least_speed: 0.0,
        push: zero,
        screens: [zero; 2],
    }
}

#[test]
fn the_social_force_is_the_gradient_of_the_papers_potential() {
    let step = DVec2::new(1.2, 0.3);
    let potential = |at: DVec2| {
        let major = at.length() + at.distance(step);
        2.1 * libm::exp(-(major * major - step.length_squared()).sqrt() / 2.0 / 0.3)
    };
    for at in [[0.0, 0.8], [1.9, 0.4], [-0.7, 0.1], [0.9, -0.6]].map(DVec2::from) {
        let pair = walker(Vec2::ZERO, Vec2::X).meet((-at.as_vec2()).into(), step.as_vec2().into(), 0.25, 0.0, 1.0);
        let force = |heading: DVec2, attraction| {
            let Planar(x, y) = social::force(heading.as_vec2().into(), &pair, attraction);
            Vec2::new(x, y).as_dvec2()
        };
        let expected = DVec2::from(
            [DVec2::X, DVec2::Y].map(|way| (potential(at - way * 1e-5) - potential(at + way * 1e-5)) / 2e-5),
        );
        let facing = -at.normalize();
        assert!(force(facing, 0.0).distance(expected) < 0.01 * expected.length(), "at {at}");
        assert!(force(-facing, 0.0).distance(expected / 2.0) < 0.01 * expected.length(), "behind {at}");
        assert!((force(facing, 1.0) - force(facing, 0.0)).distance(facing * libm::exp(-at.length() / 2.0)) < 0.01);
    }
}

#[test]
fn two_agents_that_both_follow_orca_do_not_collide_within_its_horizon() {
    let random = &mut Pcg64Mcg::seed_from_u64(1);
    let mut dodges = 0;
    for _ in 0..2000 {
        let (apart, velocities) = (any_vector(random, 2.5), [(); 2].map(|()| any_vector(random, 1.0).normalize()));
        let [one, other] = [(0, apart), (1, -apart)].map(|(own, toward)| {
            let walker = walker(velocities[own], velocities[own]);
            let Planar(x, y) = orca::velocity(
                &walker,
                &mut [walker.meet(toward.into(), velocities[1 - own].into(), 0.25, 0.0, 1.0)],
                0.1,
            );
            Vec2::new(x, y)
        });
        let nearest =
            (0..=150).map(|step| (apart + (other - one) * step as f32 / 100.0).length()).fold(f32::MAX, f32::min);
        assert!(apart.length() < 0.53 || nearest > 0.529, "{apart} {velocities:?}: {nearest}");
        dodges += usize::from(one.distance(velocities[0]) > 0.05);
    }
    assert!((100..1000).contains(&dodges));
}

#[test]
fn decay_follows_the_exponential() {
    for x in (0..400).map(|k| k as f32 / 10.0) {
        let holds = if x <= 5.0 {
            (x.decay(1.0) / libm::expf(-x) - 1.0).abs() < 0.01
        } else {
            (0.0..0.007).contains(&x.decay(1.0))
        };
        assert!(holds, "at {x}");
    }
}
