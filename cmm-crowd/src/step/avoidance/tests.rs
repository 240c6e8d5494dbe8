use cmm_map::{CorridorMap, DVec2};
use glam::Vec2;
use rand::{Rng, SeedableRng};
use rand_pcg::Pcg64Mcg;

use super::*;
use crate::api::options::{Metric, Selection};
use crate::step::SortedCopy;
use crate::store::view::{Seen, SeenInLanes};
use crate::{Agent, Crowd};

fn any_vector(random: &mut Pcg64Mcg, size: f32) -> Vec2 {
    Vec2::new(random.random_range(-size..size), random.random_range(-size..size))
}

/// Walkers and a few who stand, are large or are fast, some seconds after they have set off.
fn mixed_crowd(map: &CorridorMap, count: usize, options: CrowdOptions) -> Crowd {
    let mut crowd = Crowd::new(map, options).unwrap();
    for (index, place) in crowd.free_places(count, 0.25).unwrap().into_iter().enumerate() {
        let agent = Agent::at(place).urgency((index % 3) as f64 / 2.0).boldness((index % 4) as f64 / 3.0);
        let agent = match index % 100 {
            1 => agent.speed(9.0).roam(),
            2 => Agent::at(crowd.free_places(1, 1.5).map_or(place, |places| places[0])).radius(1.5).roam(),
            3..10 => agent,
            _ => agent.roam(),
        };
        // A large one may not fit.
        crowd.add(agent).ok();
    }
    crowd.step(2.0).unwrap();
    crowd
}

#[test]
fn every_kernel_gives_the_bits_of_a_pass_over_all_pairs() {
    let map = cmm_build::bake(&cmm_levels::generate::city(60.0, 1).unwrap().level()).unwrap();
    let metrics =
        [Metric::Distance, Metric::TimeToCollision, Metric::SweptSegment, Metric::RelativeVelocity, Metric::Clusters];
    let (mut near, mut visitors) = (0, 0);
    for seed in 0..54 {
        let model = [Model::Anticipation, Model::SocialForce, Model::Orca][seed % 3];
        let selection = metrics.get(seed / 3 % 6).map(|&metric| Selection::new(metric, 4));
        let options = CrowdOptions { seed: seed as u64, model, selection, attraction: 0.1, ..CrowdOptions::default() };
        let crowd = mixed_crowd(&map, 1 + seed * 17, options.clone());
        let (count, mut copy) = (crowd.len(), SortedCopy::new(&crowd.world));
        visitors += (0..count / LANES).map(|block| copy.view.visitors.of_block(block).count()).sum::<usize>();
        if count.is_multiple_of(2) {
            let random = &mut Pcg64Mcg::seed_from_u64(seed as u64);
            copy.view.storeys.heights = copy.view.records.iter().map(|_| random.random_range(0.0..4.0)).collect();
        }
        let grid = copy.grid.clone();
        copy.visit(&options, |around, agents, _, wishes| {
            for decides_for in [0.0, around.turn.decides_for] {
                let around = Surroundings { turn: Turn { decides_for, ..around.turn }, ..around };
                let results =
                    [None, Some(Kernel::Plain), Some(Kernel::Vector), Some(Kernel::Vector128)].map(|kernel| {
                        let (outcome, mut scans) =
                            (&mut Outcome::default(), Scans::starting_at(agents.start, &grid, around.view));
                        match kernel {
                            Some(kernel) => around.avoid(kernel, agents.clone(), &mut scans, wishes, outcome),
                            None => agents.clone().step_by(LANES).for_each(|first| {
                                outcome.candidates.choose_every_block(around.view);
                                let place = [first / LANES, first - agents.start];
                                around.avoid_in_block(0.0, place, wishes, &mut Pairs::new(), outcome);
                            }),
                        }
                        let lanes = (0..agents.len()).map(|lane| {
                            [&outcome.velocities, &outcome.turns, &outcome.restraints].map(|field| field.get(lane))
                        });
                        (Vec::from_iter(lanes), outcome.near.clone())
                    });
                assert!(results.iter().all(|result| *result == results[0]), "seed {seed}, {decides_for}");
                near += results[0].1.len();
            }
        });
    }
    assert!(near > 500 && visitors > 500, "{near} {visitors}");
}

#[test]
fn neighbours_are_those_in_range_of_either() {
    let map = cmm_build::bake(&cmm_levels::generate::city(60.0, 1).unwrap().level()).unwrap();
    let mut copy = SortedCopy::new(&mixed_crowd(&map, 500, CrowdOptions::default()).world);
    let count = copy.columns.len();
    // Corners hide nobody.
    copy.columns.walls.iter_mut().for_each(|walls| walls.distances = Vec2::NEG_ONE);
    copy.visit(&CrowdOptions::default(), |around, agents, scans, wishes| {
        let (place, reach) = (
            |agent| around.view.seen(agent).position,
            |agent: usize| around.view.blocks[agent / LANES].reach[agent % LANES],
        );
        for (agent, found) in agents.clone().zip(around.neighbours(agents, scans, wishes)) {
            let is_in_range =
                |&other: &usize| place(agent).distance(place(other)) < f32::max(reach(agent), reach(other));
            let expected = (0..count).filter(|&other| other != agent).filter(is_in_range);
            assert_eq!(found, Vec::from_iter(expected.map(|other| other as u32)));
        }
    });
}

/// At the origin, far from any wall, and as fast as it wants to be.
fn with_walker<T>(velocity: Vec2, act: impl FnOnce(&Walker<f32>) -> T) -> T {
    let mut wishes = Wishes::default();
    (wishes.speed[0], wishes.preferred_speed[0], wishes.caution[0]) = (velocity.length(), velocity.length(), 1.0);
    wishes.distances = [[-100.0; CHUNK]; 2];
    act(&Walker { zero: 0.0, seen: body(Vec2::ZERO, velocity), wishes: &wishes, wish: 0 })
}

fn body(position: Vec2, velocity: Vec2) -> SeenInLanes<f32> {
    let seen = Seen { position, velocity, heading: velocity.normalize_or_zero(), radius: 0.25, mark: 0.0 };
    Seen::from_fields(seen.to_record().0)
}

#[test]
fn the_social_force_is_the_gradient_of_the_papers_potential() {
    let step = DVec2::new(1.2, 0.3);
    let potential = |at: DVec2| {
        let major = at.length() + at.distance(step);
        2.1 * libm::exp(-(major * major - step.length_squared()).sqrt() / 2.0 / 0.3)
    };
    for at in [[0.0, 0.8], [1.9, 0.4], [-0.7, 0.1], [0.9, -0.6]].map(DVec2::from) {
        let pair = with_walker(Vec2::X, |walker| walker.eyes().meet(&body(-at.as_vec2(), step.as_vec2())));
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
            let Planar(x, y) = with_walker(velocities[own], |walker| {
                orca::velocity(
                    walker,
                    walker.speed(),
                    &mut [walker.eyes().meet(&body(toward, velocities[1 - own]))],
                    0.1,
                )
            });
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
