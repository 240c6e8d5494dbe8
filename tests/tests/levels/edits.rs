use cmm_build::{BuildError, Editor};
use cmm_crowd::{Agent, Crowd, CrowdError, CrowdOptions, Event, Goal, Group};
use cmm_query::{Planner, Query};

use super::*;

fn assert_same(edited: &CorridorMap, baked: &CorridorMap, seed: u64) {
    let sizes =
        [edited, baked].map(|map| map.summary()).map(|summary| (summary.cells, summary.cycles, summary.junctions));
    assert!(edited.outline() == baked.outline(), "seed {seed}: the walls differ");
    assert_eq!(sizes[0], sizes[1], "seed {seed}");
    for node in &baked.axis().nodes {
        let is_same = |other: &cmm_map::internal::Node| {
            other.point.distance(node.point) < 1e-5 && (other.clearance - node.clearance).abs() < 1e-5
        };
        assert!(edited.axis().nodes.iter().any(is_same), "seed {seed}: {node:?}");
    }
}

fn room(obstacles: &[[f64; 4]]) -> Level {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0, 30.0, 30.0]));
    obstacles.iter().for_each(|&corners| level.add_ring(Role::Obstacle, rectangle(corners)));
    level
}

#[test]
fn random_edits_equal_full_bakes() {
    for_seeds(24, |seed, random| {
        let (mut level, on_lattice) = (room(&[]), seed % 2 == 0);
        (0..25).for_each(|_| level.add_ring(Role::Obstacle, any_shape(random, 30.0, on_lattice)));
        level.add_wall([[3.0, 15.0], [12.0, 15.0], [12.0, 22.0]]);
        let (mut editor, mut shapes) = (Editor::new(&bake(&level).unwrap()).unwrap(), Vec::new());
        for _ in 0..30 {
            for _ in 0..random.random_range(1..4) {
                let index = random.random_range(0..shapes.len().max(1));
                match random.random_range(0..5) * usize::from(!shapes.is_empty()) {
                    0 | 1 => shapes.push(editor.insert(Role::Obstacle, any_shape(random, 30.0, on_lattice))),
                    2 => shapes.push(editor.insert(Role::Walkable, any_shape(random, 31.0, on_lattice))),
                    3 => editor.translate(shapes[index], [f64::from(random.random_range(-2..3)), 1.0]).unwrap(),
                    _ => editor.remove(shapes.swap_remove(index)).unwrap(),
                }
            }
            let baked = bake(&editor.level()).unwrap();
            assert_same(editor.commit().unwrap(), &baked, seed);
        }
    });
}

#[test]
fn an_edit_is_what_the_level_would_have_been() {
    let mut editor = Editor::new(&bake(&room(&[[5.0, 5.0, 25.0, 8.0]])).unwrap()).unwrap();
    editor.insert(Role::Obstacle, rectangle([20.0, 7.0, 22.0, 31.0]));
    editor.insert(Role::Walkable, rectangle([10.0, 4.0, 12.0, 9.0]));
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
        assert!(growth.abs() < 2000, "{growth}");
        assert_same(editor.map(), &first, 0);
    });
}

#[test]
fn a_failed_edit_is_undone() {
    let mut editor = Editor::new(&bake(&room(&[])).unwrap()).unwrap();
    let kept = editor.insert(Role::Obstacle, rectangle([1.0, 1.0, 2.0, 2.0]));
    let (bytes, level) = (editor.commit().unwrap().to_bytes(), editor.level());
    for ring in [rectangle([-1.0, -1.0, 31.0, 31.0]), rectangle([f64::NAN, 0.0, 1.0, 1.0])] {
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
        [[10.0, 26.0, 11.0, 27.0], [14.0, -1.0, 15.0, 6.0]].map(|corners| {
            editor.insert(Role::Obstacle, rectangle(corners));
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
    let shape = editor.insert(Role::Obstacle, rectangle([x - 0.6, y - 0.4, x + 0.6, y + 0.4]));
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
        edited.set_map(editor.commit().unwrap()).unwrap();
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
    let whole = report("roadworks");
    assert!((40..115).contains(&whole.lines[0].count), "{whole:?}");
    let [mut first, mut second] = [(); 2].map(|()| Simulation::new(&scenario("roadworks")).unwrap());
    (0..480).for_each(|_| first.step().unwrap());
    second.restore(&first.snapshot()).unwrap();
    assert_eq!(second.run().unwrap().last_arrival, whole.last_arrival);
    let error = scenario("roadworks").with("edit.3.name", "barier").err().unwrap().to_string();
    assert!(error.contains("did you mean `barrier`?"), "{error}");
}
