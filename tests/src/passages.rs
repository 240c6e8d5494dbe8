//! Giving way: in single file, in dead ends, and for those who stand.

use cmm_build::{Level, Role, bake};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Event, Goal, Model};
use cmm_map::{CorridorMap, DVec2};
use rand::Rng;

use crate::crowds::crowd_on;
use crate::scenes::{map_of, rectangle};
use crate::seeds::{Random, for_numbered_seeds};

const MODELS: [Model; 3] = [Model::Anticipation, Model::SocialForce, Model::Orca];

fn crowd_of(model: Model, map: &CorridorMap, seed: u64) -> Crowd {
    let mut options = CrowdOptions::default();
    (options.seed, options.model, options.threads) = (seed, model, 1);
    Crowd::new(map, options).unwrap()
}

/// Two yards, and a passage 0.9 m wide with two bends.
fn yards() -> CorridorMap {
    map_of(
        "POLYGON ((0 0, 8 0, 8 8, 0 8)) POLYGON ((8 1, 12 1, 12 6, 15 6, 15 6.9, 11.1 6.9, 11.1 1.9, 8 1.9))
         POLYGON ((15 0, 23 0, 23 8, 15 8))",
    )
}

/// Removes those who arrive, and says whether all have within a time.
fn empties(crowd: &mut Crowd, seconds: u32) -> bool {
    (0..seconds).any(|_| {
        crowd.step(1.0).unwrap();
        for event in crowd.events().to_vec() {
            if let Event::Arrived(id) = event {
                crowd.remove(id).unwrap();
            }
        }
        crowd.is_empty()
    })
}

#[test]
fn two_sides_take_turns_in_a_bent_passage_in_every_model() {
    let map = yards();
    for_numbered_seeds(90, |seed, random| {
        let (mut crowd, radius) = (crowd_of(MODELS[seed as usize % 3], &map, seed), random.random_range(0.25..0.44));
        for (from, to) in [(2.0, 22.0), (17.0, 0.0)] {
            for index in 0..6 {
                let place = [from + f64::from(index % 3) * 1.5, 2.0 + f64::from(index / 3) * 3.0];
                let exit = Goal::area(rectangle([to, 0.0], [to + 1.0, 8.0]));
                crowd.add(Agent::at(place).radius(radius).go_to(exit)).unwrap();
            }
        }
        assert!(empties(&mut crowd, 240), "radius {radius}: {:?}", Vec::from_iter(crowd.agents()));
    });
}

/// A passage with up to three dog-legs that leads from a yard west of the origin to another, and where it ends.
fn bent_passage(width: f64, random: &mut Random) -> (CorridorMap, DVec2) {
    let mut legs = vec![DVec2::X * 3.0];
    for _ in 0..random.random_range(0..4) {
        let (sine, cosine) = libm::sincos(random.random_range(-1.5..1.5));
        legs.extend([
            DVec2::new(cosine, sine) * random.random_range(2.0..5.0),
            DVec2::X * random.random_range(2.0..4.0),
        ]);
    }
    legs.push(DVec2::X * 2.0);
    let (mut at, mut before, mut sides) = (DVec2::NEG_X, DVec2::X, [Vec::new(), Vec::new()]);
    for leg in legs.into_iter().chain([DVec2::ZERO]) {
        let after = leg.normalize_or(DVec2::X);
        let mitre = (before + after).perp() / (1.0 + before.dot(after)) * width / 2.0;
        sides[0].push((at + mitre).to_array());
        sides[1].insert(0, (at - mitre).to_array());
        (at, before) = (at + leg, after);
    }
    let (mut level, end) = (Level::new(), at - DVec2::X);
    level.add_ring(Role::Walkable, sides.concat());
    level.add_ring(Role::Walkable, rectangle([-12.0, -6.0], [0.0, 6.0]));
    level.add_ring(Role::Walkable, rectangle([end.x, end.y - 6.0], [end.x + 12.0, end.y + 6.0]));
    (bake(&level).unwrap(), end)
}

#[test]
fn no_passage_of_one_to_three_lanes_locks_two_sides_in_any_model() {
    for_numbered_seeds(240, |seed, random| {
        let radius = random.random_range(0.2..0.5);
        let (map, end) = bent_passage(radius * random.random_range(2.2..6.5), random);
        let mut crowd = crowd_of(MODELS[seed as usize % 3], &map, seed);
        let east = Goal::area(rectangle([end.x + 10.0, end.y - 6.0], [end.x + 12.0, end.y + 6.0]));
        let west = Goal::area(rectangle([-12.0, -6.0], [-10.0, 6.0]));
        for index in 0..random.random_range(2..21) {
            let offset = DVec2::new(2.0 + 1.2 * f64::from(index / 5), 1.2 * f64::from(index % 5) - 2.4);
            crowd.add(Agent::at(-offset).radius(radius).go_to(east.clone())).unwrap();
            crowd.add(Agent::at(end + offset).radius(radius).go_to(west.clone())).unwrap();
        }
        assert!(empties(&mut crowd, 900), "{} are left", crowd.len());
    });
}

#[test]
fn long_files_back_out_round_the_bends_of_an_alley_in_every_model() {
    let map = map_of(
        "POLYGON ((8 0, 0 0, 0 8, 8 8, 8 2.35, 11.65 2.35, 11.65 7.35, 16.35 7.35, 16.35 2.35, 20 2.35, 20 8, 28 8,
         28 0, 20 0, 20 1.65, 15.65 1.65, 15.65 6.65, 12.35 6.65, 12.35 1.65, 8 1.65))",
    );
    for_numbered_seeds(18, |seed, _| {
        let mut crowd = crowd_of(MODELS[seed as usize % 3], &map, seed);
        for (from, to) in [(2.0, 27.0), (22.0, 0.0)] {
            for index in 0..10 {
                let place = [from + f64::from(index % 5), 2.0 + f64::from(index / 5) * 2.0];
                crowd.add(Agent::at(place).go_to(Goal::area(rectangle([to, 0.0], [to + 1.0, 8.0])))).unwrap();
            }
        }
        assert!(empties(&mut crowd, 600), "{} are left", crowd.len());
    });
}

#[test]
fn a_door_does_not_clog_in_any_model() {
    let map = map_of(
        "POLYGON ((0 0, 20 0, 20 20, 0 20)) POLYGON ((20 9.6, 20.3 9.6, 20.3 10.4, 20 10.4))
         POLYGON ((20.3 0, 30 0, 30 20, 20.3 20))",
    );
    for_numbered_seeds(6, |seed, _| {
        let mut crowd = crowd_of(MODELS[seed as usize % 3], &map, seed);
        for index in 0..120 {
            let place = [10.0 + 0.9 * f64::from(index % 10), 3.0 + 1.2 * f64::from(index / 10)];
            crowd.add(Agent::at(place).radius(0.2).go_to(Goal::area(rectangle([24.0, 0.0], [25.0, 20.0])))).unwrap();
        }
        assert!(empties(&mut crowd, 600), "{} are left", crowd.len());
    });
}

#[test]
fn those_who_stand_close_together_stay_still_in_every_model() {
    for model in MODELS {
        let mut crowd = crowd_of(model, &yards(), 0);
        for index in 0..16 {
            crowd.add(Agent::at([2.0 + f64::from(index % 4), 2.0 + f64::from(index / 4)])).unwrap();
        }
        crowd.step(10.0).unwrap();
        assert!(crowd.agents().all(|agent| agent.velocity == DVec2::ZERO), "{model:?}");
    }
}

#[test]
fn one_who_is_cornered_in_a_dead_end_gets_out_whatever_its_priority() {
    let map = map_of("POLYGON ((0 0, 6 0, 6 6, 0 6)) POLYGON ((6 3, 12 3, 12 3.8, 6 3.8))");
    for (seed, model) in (0..60).zip(MODELS.into_iter().cycle()) {
        let mut crowd = crowd_of(model, &map, seed);
        crowd.add(Agent::at([7.0, 3.4]).priority(5.0).go_to([11.7, 3.4])).unwrap();
        crowd.add(Agent::at([10.0, 3.4]).go_to([1.0, 1.0])).unwrap();
        assert!(empties(&mut crowd, 90), "{model:?}, seed {seed}");
    }
}

#[test]
fn roamers_among_random_blocks_keep_arriving() {
    for_numbered_seeds(3, |seed, random| {
        let mut level = Level::new();
        level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [30.0, 30.0]));
        for square in (0..900).filter(|_| random.random_bool(0.2)) {
            let [x, y] = [square % 30, square / 30].map(f64::from);
            level.add_ring(Role::Obstacle, rectangle([x, y], [x + 1.0, y + 1.0]));
        }
        let mut crowd = crowd_of(MODELS[seed as usize % 3], &bake(&level).unwrap(), seed);
        for place in crowd.free_places(70, 0.4).unwrap() {
            crowd.add(Agent::at(place).radius(0.4).roam()).unwrap();
        }
        let (mut arrivals, mut stuck_for) = ([0; 4], [0; 70]);
        for second in 0..1200 {
            crowd.step(1.0).unwrap();
            arrivals[second / 300] += crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
            for (agent, time) in crowd.agents().zip(&mut stuck_for) {
                *time = if agent.is_stuck { *time + 1 } else { 0 };
                assert!(*time < 90, "{agent:?}");
            }
        }
        assert!(arrivals[0] > 150 && arrivals[3] * 10 > arrivals[0] * 7, "{arrivals:?}");
    });
}

#[test]
fn a_winding_passage_of_two_lanes_keeps_flowing_both_ways_in_every_model() {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [59.0, 8.0]));
    for (index, x) in (0..19).map(|index| (index, 2.0 + 3.0 * f64::from(index))) {
        let y = f64::from(index % 2) * 2.0;
        level.add_ring(Role::Obstacle, rectangle([x, y], [x + 1.0, y + 6.0]));
    }
    let map = bake(&level).unwrap();
    for_numbered_seeds(3, |seed, _| {
        let (mut crowd, mut arrivals) = (crowd_of(MODELS[seed as usize % 3], &map, seed), [0; 4]);
        for place in crowd.free_places(60, 0.4).unwrap() {
            crowd.add(Agent::at(place).radius(0.4).roam()).unwrap();
        }
        for second in 0..1600 {
            crowd.step(1.0).unwrap();
            arrivals[second / 400] += crowd.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        }
        assert!(arrivals[0] > 100 && arrivals[3] * 10 > arrivals[0] * 7, "{arrivals:?}");
    });
}

#[test]
fn those_who_stand_step_aside_and_return_to_their_places() {
    // The last stands round a bend in the passage, and is driven all the way out of it.
    let homes = [[5.0, 1.5], [6.0, 1.4], [7.0, 1.5], [11.55, 4.0]].map(DVec2::from);
    for seed in 0..40 {
        let mut crowd = crowd_on(&yards(), seed);
        let ids = homes.map(|home| crowd.add(Agent::at(home).radius(0.3)).unwrap());
        let walker = crowd.add(Agent::at([1.0, 1.5]).radius(0.3).go_to([22.0, 4.0])).unwrap();
        let (mut furthest, mut events) = (0.0_f64, Vec::<Event>::new());
        for _ in 0..900 {
            crowd.step(0.1).unwrap();
            furthest = furthest.max(crowd.agent(ids[3]).unwrap().position.distance(homes[3]));
            events.extend(crowd.events());
        }
        assert!(events == [Event::Arrived(walker)] && furthest > 3.0, "seed {seed}: {events:?} {furthest}");
        for (agent, home) in ids.map(|id| crowd.agent(id).unwrap()).iter().zip(homes) {
            assert!(agent.position.distance(home) < 0.15 && agent.velocity == DVec2::ZERO, "seed {seed}: {agent:?}");
        }
    }
}
