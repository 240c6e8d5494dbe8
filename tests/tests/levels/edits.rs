use cmm_build::{BuildError, Editor, ShapeId};
use cmm_crowd::{Agent, Crowd, CrowdError, CrowdOptions, Event, Goal, Group, PreparedMap};
use cmm_query::{Planner, Query, QueryError, Route, Scope, Variation};

use super::*;

fn assert_same(edited: &CorridorMap, baked: &CorridorMap, seed: u64) {
    let sizes =
        [edited, baked].map(|map| map.summary()).map(|summary| (summary.cells, summary.cycles, summary.junctions));
    assert!(edited.outline() == baked.outline(), "seed {seed}: the walls differ");
    assert_eq!(sizes[0], sizes[1], "seed {seed}");
    for node in &baked.in_order().axis().nodes {
        let is_same = |other: &cmm_map::internal::Node| {
            other.point.distance(node.point) < 1e-5 && (other.clearance - node.clearance).abs() < 1e-5
        };
        assert!(edited.in_order().axis().nodes.iter().any(is_same), "seed {seed}: {node:?}");
    }
}

fn room(obstacles: &[[f64; 4]]) -> Level {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [30.0, 30.0]));
    obstacles.iter().for_each(|&[x0, y0, x1, y1]| level.add_ring(Role::Obstacle, rectangle([x0, y0], [x1, y1])));
    level
}

/// An editor on a cluttered room, which makes random batches of changes.
struct Churn {
    editor: Editor,
    shapes: Vec<ShapeId>,
    on_lattice: bool,
    adds_ground: bool,
}

impl Churn {
    fn new(seed: u64, random: &mut Random) -> Self {
        let (mut level, on_lattice) = (room(&[]), seed.is_multiple_of(2));
        let count = [25, 25, 3, 70][seed as usize / 2 % 4];
        (0..count).for_each(|_| level.add_ring(Role::Obstacle, any_shape(random, 30.0, on_lattice)));
        level.add_wall([[3.0, 15.0], [12.0, 15.0], [12.0, 22.0]]);
        let editor = Editor::new(&bake(&level).unwrap()).unwrap();
        Self { editor, shapes: Vec::new(), on_lattice, adds_ground: !seed.is_multiple_of(3) }
    }

    fn commit(&mut self, random: &mut Random) -> CorridorMap {
        let Self { editor, shapes, on_lattice, .. } = self;
        for _ in 0..random.random_range(1..4) {
            let index = random.random_range(0..shapes.len().max(1));
            match random.random_range(0..5) * usize::from(!shapes.is_empty()) {
                2 if self.adds_ground => {
                    shapes.push(editor.insert(Role::Walkable, any_shape(random, 31.0, *on_lattice)))
                }
                0..=2 => shapes.push(editor.insert(Role::Obstacle, any_shape(random, 30.0, *on_lattice))),
                3 => editor.translate(shapes[index], [f64::from(random.random_range(-2..3)), 1.0]).unwrap(),
                _ => editor.remove(shapes.swap_remove(index)).unwrap(),
            }
        }
        editor.commit().unwrap().clone()
    }
}

#[test]
fn random_edits_equal_full_bakes() {
    for_numbered_seeds(24, |seed, random| {
        let (mut churn, mut held, mut full_bakes) = (Churn::new(seed, random), Vec::new(), 0);
        for round in 0..30 {
            let map = churn.commit(random);
            let (baked, bytes) = (bake(&churn.editor.level()).unwrap(), map.to_bytes());
            assert_same(&map, &baked, seed);
            assert!(CorridorMap::from_bytes(&bytes).is_ok() && map.bounds() == baked.bounds(), "seed {seed}");
            let clearances = |map: &CorridorMap| {
                let lattice =
                    (0..400).map(|index| [f64::from(index % 20) * 1.57 + 0.01, f64::from(index / 20) * 1.57 + 0.02]);
                Vec::from_iter(lattice.map(|at| map.locate(at).map_or(-1.0, |place| place.clearance())))
            };
            let agrees = |one: &[f64], other: &[f64]| one.iter().zip(other).all(|(a, b)| (a - b).abs() < 1e-6);
            assert!(agrees(&clearances(&map), &clearances(&baked)), "seed {seed}");
            full_bakes += usize::from(!map.is_patched());
            // Later commits write to earlier maps, but never to one that is still held.
            held.extend(random.random_bool(0.2).then(|| (clearances(&map), map)));
            assert!(held.iter().all(|(then, map)| *then == clearances(map)), "seed {seed}");
            held.retain(|_| round % 7 > 0);
            if round == 20 {
                (churn.editor, churn.shapes) = (Editor::new(churn.editor.map()).unwrap(), Vec::new());
            }
        }
        assert!(full_bakes <= 1, "seed {seed}: {full_bakes}");
    });
}

#[test]
fn a_repaired_planner_answers_as_a_new_one_on_a_full_bake() {
    let checked = Cases::default();
    let seeds = for_numbered_seeds(18, |seed, random| {
        let (mut churn, radii) = (Churn::new(seed, random), [0.0, 0.25, 0.5, random.random_range(0.05..1.2)]);
        let mut planner = Planner::new(churn.editor.map());
        let mut held = Vec::new();
        for round in 0..24 {
            if round == [0, 8][seed as usize % 5 / 4] {
                radii[1..].iter().for_each(|&radius| assert!(planner.prepare(radius).is_ok()));
            }
            (0..random.random_range(0..4_u32).max(1)).for_each(|_| drop(churn.commit(random)));
            planner.set_map(churn.editor.map());
            let mut fresh = Planner::new(&bake(&churn.editor.level()).unwrap());
            for (trip, radius) in (0..24).zip(radii.into_iter().cycle()) {
                let ends =
                    [0, 1].map(|end| fresh.random_point(radius + 0.01, Scope::ANYWHERE, 2 * trip + end).unwrap());
                let [Some(start), Some(goal)] = ends else { continue };
                let query = Query::new(radius).route(Route::Optimal);
                let query = if trip % 3 == 0 { query.partial() } else { query };
                let [own, other] = [&mut planner, &mut fresh].map(|planner| planner.corridor(start, goal, &query));
                match (own, other) {
                    (Ok(own), Ok(other)) => {
                        let [path, expected] = [&own, &other].map(|corridor| corridor.shortest_path());
                        let is_tied = path.is_partial() && path.points().last() != expected.points().last();
                        assert_eq!(path.is_partial(), expected.is_partial(), "seed {seed}");
                        assert!(
                            is_tied || (path.length() - expected.length()).abs() < 1e-3,
                            "seed {seed}: {path:?} {expected:?}"
                        );
                        let fits =
                            |&point: &DVec2| fresh.map().locate(point).is_some_and(|at| at.clearance() > radius - 2e-3);
                        assert!(own.smooth_path(&Variation::perlin(trip)).points().iter().all(fits), "seed {seed}");
                        held.extend((round % 3 != 1 && trip < 4).then(|| (round, path.length(), own)));
                        checked.add();
                    }
                    (own, other) => {
                        assert!(own.as_ref().is_err_and(QueryError::is_no_path), "seed {seed}: {:?}", own.err());
                        let [own, other] = [own, other].map(|answer| answer.err().as_ref().map(std::mem::discriminant));
                        assert_eq!(own, other, "seed {seed}");
                    }
                }
            }
            assert!(
                held.iter().all(|(_, length, corridor)| corridor.shortest_path().length() == *length),
                "seed {seed}"
            );
            held.retain(|entry| entry.0 + 5 > round);
        }
    });
    checked.assert_at_least(400 * seeds);
}

#[test]
fn the_work_of_an_edit_does_not_grow_with_the_map() {
    let bytes_allocated = |side: u32| {
        let (mut level, far) = (Level::new(), f64::from(side) * 10.0);
        level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [far, far]));
        // Bars laid like the weave of a basket, so that no line of sight is long.
        for [x, y] in (0..side * side).map(|index| [index % side, index / side]) {
            let [across, up] = if (x + y).is_multiple_of(2) { [6.5, 1.0] } else { [1.0, 6.5] };
            let [x, y] = [x, y].map(|index| f64::from(10 * index + 5));
            level.add_ring(Role::Obstacle, rectangle([x - across, y - up], [x + across, y + up]));
        }
        let map = bake(&level).unwrap();
        let (mut editor, mut planner) = (Editor::new(&map).unwrap(), Planner::new(&map));
        planner.prepare(0.3).unwrap();
        let shape = editor.insert(Role::Obstacle, rectangle([38.5, 39.0], [39.5, 40.0]));
        let mut held = std::collections::VecDeque::new();
        let mut shuffle = || {
            for offset in [0.7, 0.9, -1.6] {
                editor.translate(shape, [offset, 0.0]).unwrap();
                planner.set_map(editor.commit().unwrap());
                held.push_front(planner.corridor([29.5, 29.9], [49.5, 49.9], 0.3).unwrap());
                held.truncate(5);
            }
        };
        (0..4).for_each(|_| shuffle());
        allocation_counter::measure(shuffle).bytes_total
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    let [small, large] = [10, 50].map(|side| pool.install(|| bytes_allocated(side)));
    assert!(large < small * 3 / 2, "{small} {large}");
}

#[test]
fn a_search_in_slices_learns_that_an_edit_has_cut_its_goal_off() {
    let mut editor = Editor::new(&bake(&room(&[[5.0, 5.0, 9.0, 8.0], [3.0, 12.0, 7.0, 22.0]])).unwrap()).unwrap();
    let mut planner = Planner::new(editor.map());
    editor.insert(Role::Obstacle, rectangle([14.0, -1.0], [15.0, 29.5]));
    planner.set_map(editor.commit().unwrap());
    planner.begin([1.0, 1.0], [28.0, 2.0], 0.3).unwrap();
    let answer = (0..100).find_map(|_| planner.resume(1).transpose());
    assert!(matches!(answer, Some(Err(QueryError::TooWide { widest, .. })) if (widest - 0.25).abs() < 1e-9));
    assert!(planner.path([1.0, 1.0], [28.0, 2.0], 0.2).unwrap().length() > 60.0);

    planner.set_map(&bake(&room(&[])).unwrap());
    assert_eq!(planner.path([1.0, 1.0], [28.0, 1.0], 0.3).unwrap().length(), 27.0);
}

#[test]
fn a_level_may_outgrow_its_grid_and_shrink_back() {
    let first = bake(&room(&[[5.0, 5.0, 9.0, 8.0]])).unwrap();
    let (mut editor, mut planner) = (Editor::new(&first).unwrap(), Planner::new(&first));
    planner.prepare(0.4).unwrap();
    editor.insert(Role::Obstacle, rectangle([20.0, 20.0], [21.0, 21.0]));
    let road = editor.insert(Role::Walkable, rectangle([29.0, 1.0], [50_000.0, 3.0]));
    planner.set_map(editor.commit().unwrap());
    assert_eq!(planner.path([2.0, 2.0], [49_002.0, 2.0], 0.4).unwrap().length(), 49_000.0);
    editor.remove(road).unwrap();
    editor.commit().unwrap();
    editor.insert(Role::Obstacle, rectangle([20.5, 20.0], [23.0, 21.0]));
    assert!(editor.commit().unwrap().is_patched());
    assert_same(editor.map(), &bake(&room(&[[5.0, 5.0, 9.0, 8.0], [20.0, 20.0, 23.0, 21.0]])).unwrap(), 0);
}

#[test]
fn a_saved_game_goes_on_as_the_edited_one_does() {
    let random = &mut Random::seed_from_u64(3);
    let mut churn = Churn::new(3, random);
    let mut crowd = Crowd::new(&churn.commit(random), CrowdOptions::default()).unwrap();
    for place in crowd.free_places(40, 0.25).unwrap() {
        crowd.add(Agent::at(place).roam()).unwrap();
    }
    for _ in 0..5 {
        crowd.set_map(&churn.commit(random)).unwrap();
        (0..10).for_each(|_| crowd.step(0.1).unwrap());
    }
    let map = CorridorMap::from_bytes(&crowd.map().to_bytes()).unwrap();
    let mut loaded = Crowd::new(&map, CrowdOptions::default()).unwrap();
    loaded.restore(&crowd.snapshot()).unwrap();
    [&mut crowd, &mut loaded].into_iter().for_each(|crowd| (0..300).for_each(|_| crowd.step(0.1).unwrap()));
    assert!(crowd.snapshot() == loaded.snapshot());
}

#[test]
fn an_edit_is_what_the_level_would_have_been() {
    let mut editor = Editor::new(&bake(&room(&[[5.0, 5.0, 25.0, 8.0]])).unwrap()).unwrap();
    editor.insert(Role::Obstacle, rectangle([20.0, 7.0], [22.0, 31.0]));
    editor.insert(Role::Walkable, rectangle([10.0, 4.0], [12.0, 9.0]));
    let expected = bake(&room(&[[5.0, 5.0, 10.0, 8.0], [12.0, 5.0, 25.0, 8.0], [20.0, 7.0, 22.0, 31.0]])).unwrap();
    assert_same(&CorridorMap::from_bytes(&editor.commit().unwrap().to_bytes()).unwrap(), &expected, 0);
}

#[test]
fn ten_thousand_edits_leave_no_drift_and_no_growth() {
    let first = bake(&room(&[[5.0, 5.0, 9.0, 8.0], [14.0, 12.0, 17.0, 22.0]])).unwrap();
    // On a pool of one, the counter of this thread sees all.
    rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap().install(|| {
        let (mut editor, random) = (Editor::new(&first).unwrap(), &mut Random::seed_from_u64(1));
        let mut churn = |count: u32| {
            let shape = editor.insert(Role::Obstacle, any_shape(random, 30.0, false));
            for _ in 0..count {
                editor.reshape(shape, any_shape(random, 30.0, false)).unwrap();
                editor.commit().unwrap();
            }
            editor.remove(shape).unwrap();
            editor.commit().unwrap();
        };
        churn(200);
        let growth = allocation_counter::measure(|| churn(9800)).bytes_current;
        // The edits that a map remembers vary in size. A leak of a few bytes in each would show.
        assert!(growth.abs() < 20_000, "{growth}");
        assert_same(editor.map(), &first, 0);
    });
}

#[test]
fn a_failed_edit_is_undone() {
    let mut editor = Editor::new(&bake(&room(&[])).unwrap()).unwrap();
    let kept = editor.insert(Role::Obstacle, rectangle([1.0, 1.0], [2.0, 2.0]));
    let (bytes, level) = (editor.commit().unwrap().to_bytes(), editor.level());
    for ring in [rectangle([-1.0, -1.0], [31.0, 31.0]), rectangle([f64::NAN, 0.0], [1.0, 1.0])] {
        editor.remove(kept).unwrap();
        let bad = editor.insert(Role::Obstacle, ring);
        assert!(matches!(editor.commit(), Err(BuildError::AllCovered | BuildError::BadCoordinate { .. })));
        assert!(editor.map().to_bytes() == bytes && editor.level() == level);
        assert_eq!(editor.remove(bad), Err(BuildError::NoSuchShape));
    }
}

#[test]
fn queries_go_on_during_an_edit_and_a_corridor_knows_when_it_is_stale() {
    let mut level = room(&[[5.0, 5.0, 25.0, 25.0]]);
    level.add_door(cmm_build::Door::new("gate", [15.0, 25.0], [15.0, 30.0]));
    let map = bake(&level).unwrap();
    let (mut planner, mut editor, query) =
        (Planner::new(&map), Editor::new(&map).unwrap(), Query::new(0.3).door(map.door("gate").unwrap(), true));
    let corridor = planner.corridor([2.0, 2.0], [28.0, 2.0], &query).unwrap();
    let worker = std::thread::spawn(move || {
        [[10.0, 26.0, 11.0, 27.0], [14.0, -1.0, 15.0, 6.0]].map(|[x0, y0, x1, y1]| {
            editor.insert(Role::Obstacle, rectangle([x0, y0], [x1, y1]));
            editor.commit().unwrap().clone()
        })
    });
    (0..200).for_each(|_| assert_eq!(planner.path([2.0, 2.0], [28.0, 2.0], &query).unwrap().length(), 26.0));
    let [elsewhere, across] = worker.join().unwrap();
    assert_eq!(
        [&map, &elsewhere, &across, &bake(&level).unwrap()].map(|map| corridor.is_stale(map)),
        [false, false, true, true]
    );
    assert!(Planner::new(&across).path([2.0, 2.0], [28.0, 2.0], &query).unwrap().length() > 60.0);
}

#[test]
fn only_touched_agents_plan_again_and_buried_ones_are_moved() {
    let map = bake(&cmm_levels::generate::city(300.0, 1).unwrap().level()).unwrap();
    let mut crowds = [(); 2].map(|()| Crowd::new(&map, CrowdOptions::default()).unwrap());
    for crowd in &mut crowds {
        let ids = Vec::from_iter(
            crowd
                .free_clusters(600, 4, 0.25)
                .unwrap()
                .into_iter()
                .map(|place| crowd.add(Agent::at(place).roam()).unwrap()),
        );
        ids.chunks(4).take(20).for_each(|members| {
            assert!(crowd.add_group(Group::social().go_to(Goal::roam()), members.to_vec()).is_ok())
        });
        (0..50).for_each(|_| crowd.step(0.1).unwrap());
    }
    let ([edited, untouched], mut editor) = (&mut crowds, Editor::new(&map).unwrap());
    let buried = edited.agents().last().unwrap();
    let DVec2 { x, y } = buried.position;
    let shape = editor.insert(Role::Obstacle, rectangle([x - 0.6, y - 0.4], [x + 0.6, y + 0.4]));
    let replanned = edited.set_map(editor.commit().unwrap()).unwrap();
    let moved = edited.agent(buried.id).unwrap().position;
    assert!(
        (1..60).contains(&replanned) && (0.6..1.2).contains(&moved.distance(buried.position)),
        "{replanned} {moved}"
    );
    [&mut *edited, &mut *untouched].into_iter().for_each(|crowd| (0..20).for_each(|_| crowd.step(0.1).unwrap()));
    let unchanged = edited
        .agents()
        .zip(untouched.agents())
        .filter(|(one, other)| one.position.distance(other.position) < 0.01)
        .count();
    assert!(unchanged > 480, "{unchanged}");

    let (mut arrivals, random) = (0, &mut Random::seed_from_u64(1));
    for _ in 0..60 {
        editor.reshape(shape, any_shape(random, 300.0, false)).unwrap();
        edited.set_map(PreparedMap::new(editor.commit().unwrap())).unwrap();
        for _ in 0..40 {
            edited.step(0.1).unwrap();
            arrivals += edited.events().iter().filter(|event| matches!(event, Event::Arrived(_))).count();
        }
        assert!(
            edited
                .agents()
                .all(|agent| !agent.is_stuck && edited.map().locate(agent.position).unwrap().clearance() > 0.247)
        );
    }
    assert!(arrivals > 450, "{arrivals}");
    assert_eq!(edited.set_map(&bake(&room(&[])).unwrap()), Err(CrowdError::OtherMap));
}

#[test]
fn a_scenario_makes_its_edits_and_resumes_among_them() {
    let whole = sound_report("roadworks");
    assert!((40..115).contains(&whole.lines[0].count), "{whole:?}");
    let [mut first, mut second] = [(); 2].map(|()| Simulation::new(&scenario("roadworks", &[])).unwrap());
    (0..480).for_each(|_| first.step().unwrap());
    second.restore(&first.snapshot()).unwrap();
    assert_eq!(second.run().unwrap().last_arrival.unwrap(), whole.last_arrival.unwrap());
    let error = scenario("roadworks", &[]).with("edit.3.name", "barier").err().unwrap().to_string();
    assert!(error.contains("did you mean `barrier`?"), "{error}");
}
