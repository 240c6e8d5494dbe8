//! What the planner offers a crowd.

use cmm_build::bake;
use cmm_map::{DVec2, Position};
use cmm_query::internal::{Budget, Delays, Horizon};
use cmm_query::{Planner, Query};
use rand::{Rng, SeedableRng};

use crate::awkward::{Furniture, forest, rooms};
use crate::scenes::free_point;
use crate::seeds::{Cases, Random, for_numbered_seeds};

#[test]
fn a_delay_at_a_gate_is_avoided_while_the_detour_is_shorter() {
    let mut planner = Planner::new(&bake(&rooms(5, Furniture::Bare, &mut Random::seed_from_u64(0))).unwrap());
    let door = DVec2::new(20.0, 25.0);
    let is_in_door = |gate| planner.gate(gate).is_some_and(|[left, right]| left.midpoint(right).distance(door) < 0.5);
    let in_door = Vec::from_iter((0..planner.gate_limit()).map(is_in_door));
    let length = |delay: f32| {
        let at_gates = Vec::from_iter(in_door.iter().map(|&is_in_door| if is_in_door { delay } else { 0.0 }));
        let delays = Delays { at_gates: &at_gates, ..Delays::default() };
        planner.begin_delayed([5.0, 25.0].into(), [45.0, 25.0].into(), Query::new(0.3), delays).unwrap();
        planner.work_on(delays, &mut { Budget::UNLIMITED }).unwrap().unwrap().shortest_path().length()
    };
    let [direct, detour] = [1.0, 20.0].map(length);
    assert!(direct == 40.0 && (42.0..50.0).contains(&detour), "{direct} {detour}");
}

#[test]
fn going_from_horizon_to_horizon_gets_there_by_nearly_the_shortest_way() {
    let (kinds, checked) = ([Furniture::Bare, Furniture::Doors], Cases::default());
    let seeds = for_numbered_seeds(8, |seed, random| {
        let (map, radius) =
            (bake(&rooms(20, kinds[seed as usize % 2], random)).unwrap(), random.random_range(0.1..0.5));
        let (mut planner, mut lengths) = (Planner::new(&map), [0.0; 2]);
        for _ in 0..50 {
            let [mut here, goal] =
                [(); 2].map(|()| map.locate(free_point(&map, radius + 0.01, random).unwrap()).unwrap());
            let Ok(whole) = planner.path(here.point(), goal.point(), radius).map(|path| path.length()) else {
                continue;
            };
            lengths[0] += whole;
            let arrives = (0..100).any(|_| {
                let horizon = Some(Horizon { steps: 32, gates: 6, haste: 1.1 });
                let sketch = planner.sketch([here, goal], Query::new(radius), Delays::default(), horizon).unwrap();
                let (end, is_whole) = (sketch.bends[sketch.bends.len() - 1].pulley.centre, sketch.is_whole);
                lengths[1] += planner.path(here.point(), end, radius).unwrap().length();
                here = map.locate(end).unwrap();
                checked.add();
                is_whole
            });
            assert!(arrives && here.point() == goal.point());
        }
        assert!(lengths[1] < 1.07 * lengths[0], "{lengths:?}");
    });
    checked.assert_at_least(45 * seeds);
}

#[test]
fn a_slice_of_a_search_hardly_overruns_its_budget() {
    let mut planner = Planner::new(&bake(&forest(30, &mut Random::seed_from_u64(0))).unwrap());
    let (ends, mut slices) = ([[0.5, 100.0], [299.5, 230.0]].map(Position::from), Vec::new());
    let whole = planner.path(ends[0], ends[1], 0.4).unwrap().clone();
    planner.begin_delayed(ends[0], ends[1], Query::new(0.4), Delays::default()).unwrap();
    let path = loop {
        let mut budget = Budget::of_work(100);
        match planner.work_on(Delays::default(), &mut budget).unwrap() {
            Some(corridor) => break corridor.shortest_path(),
            None => slices.push(budget.spent),
        }
    };
    assert!(path == whole && slices.len() > 3 && slices[1..].iter().all(|&spent| spent < 150), "{slices:?}");
}
