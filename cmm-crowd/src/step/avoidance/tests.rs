use cmm_map::DVec2;
use fearless_simd::Level;
use glam::Vec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::api::options::{Metric, Selection};
use crate::store::columns::{Body, Columns, Row, SortBuffers};
use crate::workers::Team;

const RANGE: f32 = 3.0;

fn any_vector(random: &mut Pcg64Mcg, size: f32) -> Vec2 {
    Vec2::new(random.random_range(-size..size), random.random_range(-size..size))
}

fn random_scene(count: u32, random: &mut Pcg64Mcg) -> (View, NeighbourGrid) {
    let size = DVec2::new(random.random_range(4.0..80.0), random.random_range(4.0..80.0));
    let (mut columns, mut grid, mut view) = <(Columns, NeighbourGrid, View)>::default();
    for slot in 0..count {
        let bodies =
            Body { slot, key: random.random(), radius: random.random_range(0.1..1.0), speed: 1.0, ..Body::default() };
        let positions = size * DVec2::new(random.random(), random.random());
        columns.push(Row { bodies, positions, velocities: any_vector(random, 2.0), ..Row::default() });
    }
    grid.sort([DVec2::ZERO, size], f64::from(RANGE), &columns.positions, &columns.bodies, Team::ALONE);
    columns.reorder(&grid.reordering, &mut SortBuffers::default(), Team::ALONE);
    view.take(&columns, &grid, RANGE, 0.1, Team::ALONE);
    if count.is_multiple_of(2) {
        view.storeys.heights = (0..view.padded_len()).map(|_| random.random_range(0.0..4.0)).collect();
    }
    (view, grid)
}

fn random_wishes(seed: u64) -> Wishes {
    let (random, mut wishes) = (&mut Pcg64Mcg::seed_from_u64(seed), Wishes::default());
    for lane in 0..CHUNK {
        wishes.offset.set(lane, any_vector(random, 5.0) * f32::from(lane % 9 != 0));
        wishes.limits.set(lane, Vec2::new(4.0, 0.1 * f32::from(lane % 7 == 0)));
        wishes.speeds.set(lane, Vec2::new(1.0, 1.3));
        wishes.manner.set(lane, Vec2::new(random.random(), f32::from(lane % 2 == 0)));
        wishes.normals[lane % 2].set(lane, any_vector(random, 1.0).normalize());
        wishes.distances.set(lane, any_vector(random, 4.0));
        wishes.urge.set(lane, any_vector(random, 1.0));
    }
    wishes
}

#[test]
fn every_kernel_gives_the_bits_of_a_pass_over_all_pairs() {
    let metrics =
        [Metric::Distance, Metric::TimeToCollision, Metric::SweptSegment, Metric::RelativeVelocity, Metric::Clusters];
    for seed in 0..54 {
        let random = &mut Pcg64Mcg::seed_from_u64(seed as u64);
        let count = 1 + seed * 11;
        let (view, grid) = random_scene(count as u32, random);
        let model = [Model::Anticipation, Model::SocialForce, Model::Orca][seed % 3];
        let selection = metrics.get(seed / 3 % 6).map(|&metric| Selection::new(metric, 4));
        let options = CrowdOptions { model, selection, attraction: 0.1, ..CrowdOptions::default() };
        let gazes = [true, false].map(|is_glancing| Gaze::of(&options, is_glancing));
        for (first, gaze) in (0..count).step_by(CHUNK).flat_map(|first| gazes.map(|gaze| (first, gaze))) {
            let around = Surroundings { view: &view, grid: &grid, options: &options, gaze, dt: 0.1 };
            let chunk = first..count.min(first + CHUNK);
            let results = [0, 1, 2, 3].map(|kernel| {
                let (wishes, outcome) = (&mut random_wishes(seed as u64), &mut Outcome::default());
                match kernel {
                    0 => chunk.clone().enumerate().for_each(|(lane, agent)| {
                        let walker = around.walker((&view.all().seen(agent)).into(), wishes, lane);
                        let mut pairs: Vec<_> =
                            (0..count).filter_map(|other| plain::pair(around, &walker, [agent, other])).collect();
                        around.respond(walker, &mut pairs, lane..lane + 1, wishes, outcome);
                    }),
                    1 => plain::avoid(around, chunk.clone(), wishes, outcome),
                    2 => vector::avoid(Level::new(), around, chunk.clone(), wishes, outcome),
                    _ => vector::avoid(Level::baseline(), around, chunk.clone(), wishes, outcome),
                }
                let mut lists = [outcome.touches.clone(), outcome.meetings.clone()];
                lists.iter_mut().for_each(|list| list.sort_by_key(|encounter| encounter.lane));
                let lanes = (0..chunk.len()).map(|lane| [outcome.velocities.get(lane), wishes.urge.get(lane)]);
                (Vec::from_iter(lanes), lists)
            });
            assert!(results.iter().all(|result| *result == results[0]), "seed {seed}, {gaze:?}");
        }
    }
}

/// At the origin, far from any wall.
fn walker(velocity: Vec2, wish: Vec2) -> Walker<f32> {
    let mut wishes = Wishes::default();
    wishes.offset.set(0, wish * 100.0);
    wishes.speeds.set(0, Vec2::splat(wish.length()));
    wishes.limits.set(0, Vec2::new(4.0, 0.0));
    wishes.distances.set(0, Vec2::splat(-100.0));
    Walker::load(body(Vec2::ZERO, velocity), &wishes, 0, RANGE, 0.1)
}

fn body(position: Vec2, velocity: Vec2) -> Other<f32> {
    Other { position: position.into(), velocity: velocity.into(), radius: 0.25 }
}

#[test]
fn the_social_force_is_the_gradient_of_the_papers_potential() {
    let step = DVec2::new(1.2, 0.3);
    let potential = |at: DVec2| {
        let major = at.length() + at.distance(step);
        2.1 * libm::exp(-(major * major - step.length_squared()).sqrt() / 2.0 / 0.3)
    };
    for at in [[0.0, 0.8], [1.9, 0.4], [-0.7, 0.1], [0.9, -0.6]].map(DVec2::from) {
        let pair = walker(Vec2::ZERO, Vec2::X).meet(body(-at.as_vec2(), step.as_vec2()), 0.0, 1.0);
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
            let Planar(x, y) =
                orca::velocity(&walker, &mut [walker.meet(body(toward, velocities[1 - own]), 0.0, 1.0)], 0.1);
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
