//! Scenes of each kind, turned and shifted at random, against their triangles.

use cmm_build::{Scene, SceneNoteKind};
use cmm_map::{DVec3, OffMapLink};
use cmm_query::{Planner, Query, Scope, Variation};
use cmm_tests::seeds::for_seeds;
use cmm_tests::worlds::{World, bridge, rubble, spiral, stairs, terrain, tower};

use super::triangles::Triangles;
use super::*;

const RADIUS: f64 = 0.25;

pub fn map_of(world: &World) -> CorridorMap {
    bake(&world.scene().level().unwrap()).unwrap()
}

fn assert_holds(world: World, random: &mut Random) {
    let (upright, world) = (map_of(&world), world.placed_at_random(random));
    let (map, triangles) = (map_of(&world), Triangles(&world.triangles));
    let mut planner = Planner::new(&map);
    let [before, after] = [&upright, &map].map(|map| map.summary().walkable_area);
    assert!((before - after).abs() < 0.01 * before + 2.1, "turning it makes {after} m² of {before}");
    triangles.assert_walls_have_causes(&map);
    for &([from, to], least) in &world.trips {
        let corridor = planner.corridor(from, to, RADIUS).unwrap_or_else(|error| panic!("{from} to {to}: {error}"));
        assert!(corridor.shortest_path().length() > least - 0.01, "{:?} is under {least}", corridor.shortest_path());
        [corridor.shortest_path(), corridor.smooth_path(&Variation::perlin(1))]
            .iter()
            .for_each(|path| triangles.assert_followed(path));
    }
    assert!(
        world.apart.iter().all(|&[from, to]| planner.path(from, to, RADIUS).is_err_and(|error| error.is_no_path()))
    );
    assert!(
        world
            .inside
            .iter()
            .all(|&at| map.locate(at).is_none_or(|place| map.position_of(&place).height().unwrap() > at.z + 1.1))
    );

    let places =
        Vec::from_iter((0..40).map(|seed| planner.random_point(0.02, Scope::ANYWHERE, seed).unwrap().unwrap()));
    places.iter().for_each(|at| triangles.assert_walkable(at.extend(at.height().unwrap())));
    for pair in places[..12].windows(2) {
        planner.path(pair[0], pair[1], 0.02).into_iter().for_each(|path| triangles.assert_followed(path));
    }
}

#[test]
fn terrain_keeps_its_heights() {
    for_seeds(20, |random| assert_holds(terrain(30, random.random_range(1.0..3.0), random), random));
}

#[test]
fn stairs_connect_on_ground_of_any_size() {
    for_seeds(80, |random| assert_holds(stairs(random), random));
}

#[test]
fn spirals_connect_and_no_turn_is_skipped() {
    for_seeds(60, |random| assert_holds(spiral(random), random));
}

#[test]
fn small_gaps_are_stepped_across_and_wide_ones_are_not() {
    for_seeds(80, |random| assert_holds(bridge(random), random));
}

#[test]
fn towers_connect_storey_by_storey() {
    for_seeds(30, |random| assert_holds(tower(random.random_range(2..7), random), random));
}

#[test]
fn rubble_keeps_to_its_triangles() {
    for_seeds(80, |random| assert_holds(rubble(random.random_range(5..60), random), random));
}

#[test]
fn any_thread_count_gives_the_same_bytes() {
    let world = rubble(150, &mut Random::seed_from_u64(1));
    let bytes = [1, 5].map(|threads| {
        rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| map_of(&world).to_bytes())
    });
    assert!(bytes[0] == bytes[1]);
}

fn is_ground(map: &CorridorMap, at: [f64; 3]) -> bool {
    map.locate(at).is_some()
}

#[test]
fn a_room_is_walkable_whichever_way_it_faces_and_a_solid_is_not() {
    let mut room = World::default();
    room.block([0.0, 0.0, 10.0, 10.0], [0.0, 4.0]);
    let mut inwards =
        World { triangles: room.triangles.iter().map(|&[a, b, c]| [a, c, b]).collect(), ..World::default() };
    assert!([&room, &inwards].iter().all(|world| is_ground(&map_of(world), [5.0, 5.0, 0.0])));
    let mut furnished = World { triangles: room.triangles.clone(), ..World::default() };
    furnished.block([4.0, 4.0, 6.0, 6.0], [0.0, 2.1]);
    assert!(is_ground(&map_of(&furnished), [2.0, 2.0, 0.0]) && !is_ground(&map_of(&furnished), [5.0, 5.0, 0.0]));
    for world in [&mut room, &mut inwards] {
        world.floor([-5.0, -5.0, 15.0, 15.0], -0.01);
    }
    assert!(!is_ground(&map_of(&room), [5.0, 5.0, 0.0]) && is_ground(&map_of(&inwards), [5.0, 5.0, 0.0]));

    // A second storey, a wing that overlaps, and a thick slab for the ground.
    room.block([0.0, 0.0, 10.0, 10.0], [4.0, 8.0]);
    room.block([7.0, 2.0, 14.0, 8.0], [0.0, 3.0]);
    room.block([-5.0, -5.0, 15.0, 15.0], [-6.0, 0.0]);
    let map = map_of(&room);
    assert!(
        [[5.0, 5.0, 0.0], [5.0, 5.0, 4.0], [8.0, 5.0, 0.0], [12.0, 5.0, 0.0], [-2.0, 5.0, -6.0]]
            .iter()
            .all(|&at| !is_ground(&map, at))
    );
    assert!([[5.0, 5.0, 8.0], [12.0, 5.0, 3.0], [-2.0, 5.0, 0.0]].iter().all(|&at| is_ground(&map, at)));
}

#[test]
fn a_sheet_is_a_wall_and_a_ladder_is_no_stairs() {
    let mut world = World::default();
    world.floor([0.0, 0.0, 5.0, 10.0], 0.0);
    world.floor([5.0, 0.0, 10.0, 10.0], 0.0);
    world.face(&[[5.0, 0.0, 0.0], [5.0, 8.0, 0.0], [5.0, 8.0, 1.0], [5.0, 0.0, 1.0]].map(DVec3::from));
    (0..10)
        .map(f64::from)
        .for_each(|rung| world.block([10.0 + 0.08 * rung, 4.0, 15.0, 6.0], [0.3 * rung, 0.3 * rung + 0.3]));
    world.trips.push(([[4.0, 1.0, 0.0], [6.0, 1.0, 0.0]].map(DVec3::from), 14.0));
    world.apart.push([[8.0, 5.0, 0.0], [13.0, 5.0, 3.0]].map(DVec3::from));
    for_seeds(20, |random| assert_holds(world.clone(), random));
}

/// Three yards in a row.
fn yards() -> World {
    let mut world = World::default();
    [0.0, 6.0, 12.0].into_iter().for_each(|x| world.floor([x, 0.0, x + 5.0, 5.0], 0.0));
    world
}

#[test]
fn seeds_keep_what_they_reach_and_the_gap_is_a_setting() {
    let area = |change: fn(&mut Scene)| {
        let mut scene = yards().scene();
        change(&mut scene);
        scene.seeds.push([1.0, 1.0, 0.2].into());
        scene.level().map(|level| bake(&level).unwrap().summary().walkable_area.round())
    };
    assert_eq!(area(|_| {}), Ok(25.0));
    assert_eq!(area(|scene| scene.gap = 1.0), Ok(85.0));
    assert_eq!(
        area(|scene| scene.add_link(OffMapLink::new("jump", [4.0, 1.0, 0.0], [13.0, 1.0, 0.0]).one_way())),
        Ok(50.0)
    );
    assert_eq!(
        area(|scene| scene.add_link(OffMapLink::new("jump", [13.0, 1.0, 0.0], [4.0, 1.0, 0.0]).one_way())),
        Ok(25.0)
    );
    assert!(
        area(|scene| scene.seeds.push([1.0, 1.0, 9.0].into())).unwrap_err().to_string().contains("[1, 1, 9] is not on")
    );
    assert!(area(|scene| scene.gap = f64::NAN).unwrap_err().to_string().contains("the gap is NaN"));
}

#[test]
fn steep_and_low_ground_that_parts_the_map_is_named() {
    let mut world = yards();
    let ridge = |x: f64, z: f64| [DVec3::new(x, 0.0, z), DVec3::new(x, 5.0, z)];
    for ([a, d], [b, c]) in [(ridge(5.0, 0.0), ridge(5.5, 0.8)), (ridge(5.5, 0.8), ridge(6.0, 0.0))] {
        world.face(&[a, b, c, d]);
    }
    world.floor([11.0, 0.0, 12.0, 5.0], 0.0);
    world.block([11.0, 0.0, 12.0, 5.0], [1.4, 1.6]);
    let notes = world.scene().level_with_notes().unwrap().1;
    let places = Vec::from_iter(notes.iter().map(|note| (note.kind, (note.at.x / 6.0).round())));
    assert_eq!(places, [(SceneNoteKind::Steep, 1.0), (SceneNoteKind::Low, 2.0)]);
}

#[test]
fn the_pieces_of_a_mesh_join_where_they_touch_or_overlap() {
    for_seeds(60, |random| {
        let (mut world, mut x) = (World::default(), 0.0);
        for _ in 0..6 {
            let (overlap, z) = (
                [0.0, 0.5][random.random_range(0..2)],
                [0.0, random.random_range(-0.03..0.03)][random.random_range(0..2)],
            );
            world.floor([x - overlap, random.random_range(-3.0..-0.5), x + 3.0, random.random_range(0.5..3.0)], z);
            x += 3.0;
        }
        world.inside = vec![DVec3::X, DVec3::X * 17.0];
        let world = world.placed_at_random(random);
        let mut scene = world.scene();
        (scene.is_nav_mesh, scene.gap) = (true, 0.01);
        let length = Planner::new(&bake(&scene.level().unwrap()).unwrap())
            .path(world.inside[0], world.inside[1], Query::new(0.45))
            .unwrap()
            .length();
        assert!((length - 16.0).abs() < 1e-3, "{length}");
    });
}

#[test]
fn a_layer_that_jumps_a_storey_is_refused() {
    let (mut layer, mut level) = (cmm_build::LevelLayer::new("both"), Level::new());
    for (x, height) in [(0.0, 0.0), (5.0, 3.0)] {
        layer.add_ground([rectangle([x, 0.0], [x + 5.0, 4.0]).map(|[x, y]| [x, y, height])]);
    }
    level.add_layer(layer);
    assert!(bake(&level).unwrap_err().to_string().contains("the ground at [5.00, 2.00] jumps"));
}

#[test]
fn a_path_turns_round_a_ledge_whose_sides_cross_by_rounding() {
    let random = &mut Random::seed_from_u64(1462);
    assert_holds(tower(random.random_range(2..7), random), random);
}

#[test]
fn tiles_that_do_not_quite_meet_leave_no_posts_beside_a_crate() {
    for_seeds(30, |random| {
        let mut world = World::default();
        for tile in 0..36 {
            let corner = DVec2::new(f64::from(tile % 6), f64::from(tile / 6)) * 2.0;
            let mut askew =
                |offset: [f64; 2]| corner + DVec2::from(offset.map(|part| part + random.random_range(-0.01..0.01)));
            world.prism(&[[0.0, 0.0], [2.0, 0.0], [2.0, 2.0], [0.0, 2.0]].map(&mut askew), [-0.2, 0.0], true);
        }
        world.block([4.5, 4.5, 7.5, 7.5], [0.0, 3.0]);
        assert_eq!(map_of(&world.placed_at_random(random)).summary().holes, 1);
    });
}
