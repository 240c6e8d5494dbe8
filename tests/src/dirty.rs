//! Levels with every kind of fault at once, held against the winding number of their raw rings.

use cmm_build::{BuildError, Level, Role, bake};
use cmm_map::{CorridorMap, DVec2};
use rand::Rng;

use crate::seeds::{Cases, Random, for_seeds};

const SIDE: f64 = 12.0;

fn dirty_ring(random: &mut Random, earlier: &[DVec2]) -> Vec<DVec2> {
    let anywhere = |random: &mut Random| DVec2::new(random.random(), random.random()) * SIDE;
    let (centre, size) = (anywhere(random), random.random_range(0.1..0.7));
    let mut ring: Vec<DVec2> = Vec::new();
    for _ in 0..random.random_range(1..9) {
        let fresh = centre + (anywhere(random) - SIDE / 2.0) * size;
        let hair = (anywhere(random) - SIDE / 2.0) * [1e-12, 1e-5, 1e-4][random.random_range(0..3)];
        let index = random.random_range(0..earlier.len() - 1);
        ring.push(match (random.random_range(0..10), &ring[..]) {
            (0, [.., last]) => *last,
            (1, [.., before, _]) => *before + hair,
            (2, [.., before, last]) => before.lerp(*last, random.random_range(-1.0..2.0)),
            (3, _) => earlier[index] + hair,
            (4, _) => earlier[index].lerp(earlier[index + 1], random.random()),
            (5..8, _) => fresh.round(),
            _ => fresh,
        });
    }
    ring
}

fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

fn winds_round(ring: &[DVec2], point: DVec2) -> bool {
    let turn = |(a, b): (DVec2, DVec2)| match (a.y <= point.y, b.y <= point.y, (b - a).perp_dot(point - a) > 0.0) {
        (true, false, true) => 1,
        (false, true, false) => -1,
        _ => 0,
    };
    edges(ring).map(turn).sum::<i32>() != 0
}

fn distance(point: DVec2, (a, b): (DVec2, DVec2)) -> f64 {
    point.distance(a + (b - a) * ((point - a).dot(b - a) / a.distance_squared(b).max(1e-300)).clamp(0.0, 1.0))
}

#[test]
fn a_dirty_level_bakes_to_the_area_that_its_rings_describe() {
    let checked = Cases::default();
    let seeds = for_seeds(500, |random| {
        let mut rings =
            vec![(Role::Walkable, [[0.0, 0.0], [SIDE, 0.0], [SIDE, SIDE], [0.0, SIDE]].map(DVec2::from).to_vec())];
        for _ in 0..random.random_range(1..25) {
            let earlier: Vec<DVec2> = rings.iter().flat_map(|ring| ring.1.clone()).collect();
            rings.push((
                if random.random_bool(0.2) { Role::Walkable } else { Role::Obstacle },
                dirty_ring(random, &earlier),
            ));
        }
        let scale = [1.0, 1.0, 100.0, 0.01][random.random_range(0..4)];
        let shift = [DVec2::ZERO, DVec2::new(-385_000.0, 6_672_000.0)][usize::from(random.random_bool(0.3))];
        let mut level = Level::new();
        for (role, ring) in &rings {
            level.add_ring(*role, ring.iter().map(|&at| (at * scale + shift).to_array()));
        }
        let map = match bake(&level) {
            Err(BuildError::AllCovered) => None,
            other => Some(other.unwrap()),
        };
        let summary = map.as_ref().map(CorridorMap::summary);
        assert!(summary.as_ref().is_none_or(|summary| summary.cycles == summary.holes));

        let slack = summary.map_or(0.01, |summary| 4.0 * summary.grid_step / scale);
        for point in (0..60).map(|_| DVec2::new(random.random(), random.random()) * (SIDE + 4.0) - 2.0) {
            let nearest =
                rings.iter().flat_map(|ring| edges(&ring.1)).map(|edge| distance(point, edge)).fold(SIDE, f64::min);
            let is_in = |role| rings.iter().any(|ring| ring.0 == role && winds_round(&ring.1, point));
            let here = map.as_ref().and_then(|map| map.locate(point * scale + shift));
            if nearest >= 2.0 * slack {
                assert_eq!(here.is_some(), is_in(Role::Walkable) && !is_in(Role::Obstacle), "{point}");
                checked.add();
            }
            assert!(here.is_none_or(|here| here.clearance() / scale > nearest - slack), "a wall appeared near {point}");
        }
    });
    checked.assert_at_least(40 * seeds);
}
