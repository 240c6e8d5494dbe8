//! Edits, areas, doors, influence, heat and meshes each know their floor.

use cmm_build::{Door, Editor, Floor, LevelLayer, TaggedArea, nav_mesh};
use cmm_crowd::{Agent, Crowd, CrowdOptions};
use cmm_query::{InfluenceMap, Planner, Query, Route, Scope, Source};
use cmm_study::HeatMap;
use cmm_tests::seeds::for_seeds;
use cmm_tests::worlds::{rubble, spiral, stairs, terrain, tower};

use super::surfaces::map_of;
use super::*;

fn any_scene(random: &mut Random) -> CorridorMap {
    let world = match random.random_range(0..5) {
        0 => tower(3, random),
        1 => spiral(random),
        2 => stairs(random),
        3 => terrain(20, 2.0, random),
        _ => rubble(30, random),
    };
    map_of(&world.placed_at_random(random))
}

/// Their walls may differ by a step of the grid.
fn assert_alike(planner: &mut Planner, baked: &CorridorMap, seed: u64) {
    let [own, expected] = [planner.map(), baked].map(CorridorMap::summary);
    assert!(
        (own.walkable_area - expected.walkable_area).abs() < 0.01 && own.holes == expected.holes,
        "{own:?}, {expected:?}"
    );
    let mut fresh = Planner::new(baked);
    let places = Vec::from_iter(
        (0..8).map(|place| fresh.random_point(0.21, Scope::ANYWHERE, 8 * seed + place).unwrap().unwrap()),
    );
    for pair in places.windows(2) {
        assert!(
            (planner.map().locate(pair[0]).unwrap().clearance() - baked.locate(pair[0]).unwrap().clearance()).abs()
                < 1e-3
        );
        let query = Query::new(0.2).route(Route::Optimal);
        let [own, expected] = [&mut *planner, &mut fresh]
            .map(|planner| planner.path(pair[0], pair[1], &query).map_or(-1.0, |path| path.length()));
        assert!((own - expected).abs() < 0.01, "{own} and {expected}, for {pair:?}");
    }
}

#[test]
fn edits_on_floors_equal_a_full_bake() {
    let local = Cases::default();
    let seeds = for_seeds(30, |random| {
        let first = any_scene(random);
        let (mut editor, mut planner, mut shapes) = (Editor::new(&first).unwrap(), Planner::new(&first), Vec::new());
        for commit in 0..12 {
            // On the axis at its narrowest there are walls and joins near.
            let half = cmm_map::internal::HalfId(random.random_range(0..first.axis().halves.len() as u32));
            let at = first.position_at(half, first.axis().cell(half).point(0.5));
            match random.random_range(0..4) {
                0 if !shapes.is_empty() => editor.remove(shapes.swap_remove(0)).unwrap(),
                1 if !shapes.is_empty() => editor.translate(shapes[0], [0.3, -0.2]).unwrap(),
                _ => {
                    let ring = [(); 3]
                        .map(|()| *at + DVec2::new(random.random_range(-1.0..1.0), random.random_range(-1.0..1.0)));
                    shapes.push(editor.insert_on(Floor::At(at.height().unwrap()), Role::Obstacle, ring));
                }
            }
            planner.set_map(editor.commit().unwrap());
            planner.map().is_patched().then(|| local.add());
            assert_alike(&mut planner, &bake(&editor.level()).unwrap(), commit);
        }
        let loaded = CorridorMap::from_bytes(&editor.map().to_bytes()).unwrap();
        assert_alike(&mut Planner::new(&bake(&Editor::new(&loaded).unwrap().level()).unwrap()), editor.map(), 0);
        shapes.into_iter().for_each(|shape| editor.remove(shape).unwrap());
        assert_alike(&mut Planner::new(editor.commit().unwrap()), &first, 0);
    });
    local.assert_at_least(10 * seeds);
}

/// Halls of 20 by 4 at heights of 0 and 3.
fn halls() -> Level {
    let mut level = Level::new();
    for (name, height) in [("lower", 0.0), ("upper", 3.0)] {
        let mut plan = Level::new();
        plan.add_ring(Role::Walkable, rectangle([0.0, 0.0], [20.0, 4.0]));
        level.add_layer(LevelLayer::flat(name, height, plan));
    }
    level
}

/// Of the way along each hall, or −1.
fn costs(map: &CorridorMap, query: &Query) -> [f64; 2] {
    let [fast, optimal] = [Route::Fast, Route::Optimal].map(|route| {
        let cost = |z| {
            Planner::new(map)
                .path([1.0, 2.0, z], [19.0, 2.0, z], query.clone().route(route))
                .map_or(-1.0, |path| path.cost())
        };
        [0.0, 3.0].map(|z| cost(z).round())
    });
    assert!((0..2).all(|floor| (fast[floor] / optimal[floor] - 1.0).abs() < 0.05), "{fast:?}, {optimal:?}");
    optimal
}

#[test]
fn a_crate_leaves_the_next_floor_alone_and_new_ground_joins_its_own() {
    let mut editor = Editor::new(&bake(&halls()).unwrap()).unwrap();
    editor.insert_on(Floor::At(3.2), Role::Obstacle, rectangle([9.0, -1.0], [11.0, 4.5]));
    assert_eq!(costs(editor.commit().unwrap(), &Query::new(0.3)), [18.0, -1.0]);
    editor.insert_on(Floor::Named("upper".into()), Role::Walkable, rectangle([6.0, 3.0], [14.0, 7.0]));
    assert_eq!(costs(editor.commit().unwrap(), &Query::new(0.3)), [18.0, 19.0]);
    assert!(editor.map().locate([10.0, 6.0, 0.0]).is_none());
    for floor in [Floor::Every, Floor::Named("attic".into()), Floor::At(f64::NAN)] {
        editor.insert_on(floor, Role::Walkable, rectangle([0.0, 0.0], [1.0, 9.0]));
        assert!(editor.commit().is_err());
    }
}

#[test]
fn areas_doors_and_influence_keep_to_their_floor() {
    let mut level = halls();
    level.add_area(TaggedArea::new("mud", rectangle([4.0, -1.0], [6.0, 5.0])).on(Floor::Named("lower".into())));
    level.add_door(Door::new("hatch", [10.0, 0.0, 3.0], [10.0, 4.0, 3.0]));
    let map = CorridorMap::from_bytes(&bake(&level).unwrap().to_bytes()).unwrap();
    let (plain, mud) = (Query::new(0.3), map.tag("mud").unwrap());
    assert_eq!(costs(&map, &plain.clone().cost(mud, 3.0)), [22.0, 18.0]);
    assert_eq!(costs(&map, &plain.clone().exclude(mud)), [-1.0, 18.0]);
    assert_eq!(costs(&map, &plain.clone().door(map.door("hatch").unwrap(), false)), [18.0, -1.0]);

    let mut planner = Planner::new(&map);
    let fire = InfluenceMap::new(&planner, 0.5, &[Source::new([10.0, 2.0, 3.0], 1.0, 5.0)]).unwrap();
    assert!(fire.value([12.5, 2.0, 0.0]) == 0.0 && (fire.value([12.5, 2.0, 3.0]) - 0.5).abs() < 0.02);
    assert!(fire.gradient([12.5, 2.0, 3.0]).x < -0.15);
    let best = fire.best_position_near(&mut planner, [7.0, 2.0, 3.0], 6.0, 0.3).unwrap().unwrap();
    assert!(best.distance([10.0, 2.0].into()) < 0.5 && best.height() == Some(3.0));
    let [below, above] = costs(&map, &plain.influence(&fire, -1.0));
    assert!(below == 18.0 && above > 20.0, "{below}, {above}");
}

#[test]
fn a_crowd_is_stopped_and_counted_on_its_own_floor_and_saved_with_its_edits() {
    let mut editor = Editor::new(&bake(&halls()).unwrap()).unwrap();
    let mut crowd = Crowd::new(editor.map(), CrowdOptions::default()).unwrap();
    editor.insert_door(Door::new("hatch", [10.0, 0.0, 3.0], [10.0, 4.0, 3.0]).closed());
    editor.insert_area(TaggedArea::new("lava", rectangle([14.0, -1.0], [16.0, 5.0])).on(Floor::At(3.0)));
    crowd.set_map(editor.commit().unwrap()).unwrap();
    editor.insert_on(Floor::At(0.0), Role::Obstacle, rectangle([5.0, 1.0], [6.0, 3.0]));
    crowd.set_map(editor.commit().unwrap()).unwrap();
    let careful = crowd.add_profile(Query::default().exclude(editor.tag("lava"))).unwrap();
    for y in [0.4, 1.2, 2.0, 2.8, 3.6] {
        let guard = crowd.add(Agent::at([12.0, y, 3.0]).radius(0.35)).unwrap();
        crowd.hold(guard, true).unwrap();
    }
    let walker = |z| Agent::at([1.0, 2.0, z]).profile(careful).go_to(cmm_crowd::Goal::near([19.0, 2.0, z]));
    let ([below, above], mut heat) = ([0.0, 3.0].map(|z| crowd.add(walker(z)).unwrap()), HeatMap::new(crowd.map()));
    crowd.step(1.0).unwrap();
    let (_, mut loaded) = cmm_game::load(&cmm_game::save(&editor, &crowd).unwrap(), 1).unwrap();
    for _ in 0..60 {
        [&mut crowd, &mut loaded].into_iter().for_each(|crowd| crowd.step(0.5).unwrap());
        heat.add(&crowd);
    }
    let [below, above] = [below, above].map(|id| crowd.agent(id).unwrap().position.x);
    assert!(
        below > 18.5 && (9.0..10.0).contains(&above) && loaded.state_hash() == crowd.state_hash(),
        "{below}, {above}"
    );
    let furthest = |layer| heat.squares_on(|own| own == layer).map(|square| square.0[0].x).fold(0.0, f64::max);
    assert!(furthest(0) > 18.0 && furthest(1) < 12.5);
}

#[test]
fn speeds_and_lengths_can_be_taken_along_the_slope() {
    let [a, b, c, d] =
        [[0.0, 0.0, 0.0], [40.0, 0.0, 30.0], [40.0, 4.0, 30.0], [0.0, 4.0, 0.0]].map(cmm_map::DVec3::from);
    let map = bake(&Level::from_mesh([[a, b, c], [a, c, d]])).unwrap();
    assert!((Planner::new(&map).path([4.0, 2.0], [36.0, 2.0], 0.3).unwrap().length_along_slope() - 40.0).abs() < 1e-6);
    for (along_slope, expected) in [(false, 1.0), (true, 0.8)] {
        let mut options = CrowdOptions::default();
        options.along_slope = along_slope;
        let mut crowd = Crowd::new(&map, options).unwrap();
        let id = crowd.add(Agent::at([2.0, 2.0]).speed(1.0).go_to([38.0, 2.0])).unwrap();
        (0..10).for_each(|_| crowd.step(1.0).unwrap());
        assert!((crowd.agent(id).unwrap().velocity.length() - expected).abs() < 0.02);
    }
}

#[test]
fn a_mesh_covers_each_floor_at_its_height() {
    for_seeds(30, |random| {
        let map = any_scene(random);
        for radius in [0.0, 0.3] {
            let (mesh, mut area) = (nav_mesh(&map, radius), 0.0);
            for corners in mesh.triangles.iter().map(|corners| corners.map(|vertex| mesh.position(vertex))) {
                let middle = corners.iter().map(|at| at.extend(at.height().unwrap())).sum::<cmm_map::DVec3>() / 3.0;
                let (place, own) = (
                    map.locate(middle).unwrap(),
                    (*corners[1] - *corners[0]).perp_dot(*corners[2] - *corners[0]) / 2.0,
                );
                assert!(
                    place.clearance() > 0.97 * radius
                        && (own < 1e-3 || map.position_of(&place).rise_to(middle.into()) < 0.01),
                    "{corners:?} at {radius}: {place:?}"
                );
                area += own;
            }
            let whole = map.summary().walkable_area;
            assert!(
                if radius == 0.0 { (area / whole - 1.0).abs() < 0.01 } else { area > 0.4 * whole },
                "{area} of {whole}"
            );
        }
    });
}
