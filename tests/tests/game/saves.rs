use cmm_crowd::{Formation, Group, PreparedMap, Profile};
use cmm_game::{GameError, load, save};
use cmm_query::{InfluenceMap, Planner, Query, Source};
use cmm_tests::scenes::{city, point_near};
use rand::SeedableRng;

use super::edits::edit_at_random;
use super::*;

fn new_game(map: &CorridorMap, seed: u64) -> (Editor, Crowd) {
    let (mut editor, mut crowd) = (Editor::new(map).unwrap(), crowd_on(map, seed));
    let danger = InfluenceMap::new(&Planner::new(map), 4.0, &[Source::new([50.0, 50.0], -1.0, 20.0)]).unwrap();
    crowd.add_profile(Query::default().cost(editor.tag("mud"), 3.0).door(editor.door("gate"), true)).unwrap();
    crowd.add_profile(Query::default().exclude(editor.tag("water")).influence(&danger, 1.0)).unwrap();
    for at in crowd.free_clusters(60, 6, 0.4).unwrap() {
        crowd.add(Agent::at(at).radius(0.4).speed(3.0).roam()).unwrap();
    }
    let ids = Vec::from_iter(crowd.agents().map(|agent| agent.id));
    crowd.add_group(Group::formation(Formation::wedge()).go_to(Goal::roam()), ids[..6].to_vec()).unwrap();
    crowd.add_group(Group::coherent(4.0, 30.0).go_to(Goal::roam()), ids[6..12].to_vec()).unwrap();
    (editor, crowd)
}

/// Half a second of a game, with some of everything. Calls that are refused are part of it.
fn play((editor, crowd): &mut (Editor, Crowd), random: &mut Random) -> u64 {
    for _ in 0..random.random_range(0..3) {
        edit_at_random(editor, random);
        editor.commit().unwrap();
    }
    if random.random_bool(0.05) { crowd.set_map(PreparedMap::new(editor.map())) } else { crowd.set_map(editor.map()) }
        .unwrap();
    if random.random_bool(0.2) {
        edit_at_random(editor, random);
    }
    let ids = Vec::from_iter(crowd.agents().map(|agent| agent.id));
    for _ in 0..3 {
        let ([id, other], at) =
            ([(); 2].map(|()| ids[random.random_range(0..ids.len())]), point_near(crowd.map(), random));
        let _ = match random.random_range(0..10) {
            0 => crowd.hold(id, random.random()),
            1 => crowd.pause(id, random.random_bool(0.3)),
            2 => crowd.teleport(id, at),
            3 => crowd.add_impulse(id, any_direction(random) * 20.0),
            4 => crowd.assign_profile(id, Some(Profile::from_index(random.random_range(0..2)))),
            5 => crowd.go_to(id, Goal::follow(other)),
            6 => crowd.set_radius(id, random.random_range(0.2..0.6)),
            7 => crowd.set_door(editor.door("gate"), random.random()),
            _ => crowd.go_to(id, Goal::near(at.round())),
        };
    }
    crowd.step(0.5).unwrap();
    crowd.state_hash()
}

#[test]
fn a_loaded_game_has_the_hash_of_one_that_was_never_saved_ever_after() {
    let map = city(100.0);
    for_numbered_seeds(10, |seed, random| {
        let mut map = map.clone();
        if seed % 5 == 4 {
            let mut earlier = Editor::new(&map).unwrap();
            earlier.insert(Role::Obstacle, rectangle([40.0, 40.0], [50.0, 50.0]));
            map = earlier.commit().unwrap().clone();
        }
        let (mut original, mut loaded, mut same_random) = (new_game(&map, seed), new_game(&map, seed), random.clone());
        for turn in 0..80 {
            if turn % 16 == seed % 3 {
                loaded = load(&save(&loaded.0, &loaded.1).unwrap(), 1 + turn as usize % 3).unwrap();
            }
            assert_eq!(play(&mut original, random), play(&mut loaded, &mut same_random), "turn {turn}");
        }
    });
}

#[test]
fn a_save_does_not_grow_with_the_length_of_a_game() {
    let mut game = new_game(&map_of(FIELD), 0);
    let (cart, mut largest) = (game.0.insert(Role::Obstacle, rectangle([5.0, 5.0], [6.0, 6.0])), [0; 2]);
    for commit in 0..16_600 {
        game.0.translate(cart, [if commit % 2 == 0 { 0.5 } else { -0.5 }, 0.0]).unwrap();
        game.0.commit().unwrap();
        if commit % 100 == 99 {
            game.1.set_map(game.0.map()).unwrap();
            largest[commit / 8300] = largest[commit / 8300].max(save(&game.0, &game.1).unwrap().len());
        }
    }
    assert!(largest[1] < largest[0] * 11 / 10, "{largest:?}");
    let (mut loaded, mut randoms) =
        (load(&save(&game.0, &game.1).unwrap(), 1).unwrap(), [0; 2].map(Random::seed_from_u64));
    (0..20).for_each(|_| assert_eq!(play(&mut game, &mut randoms[0]), play(&mut loaded, &mut randoms[1])));
}

#[test]
fn a_damaged_save_and_a_crowd_on_an_old_map_are_refused() {
    let (mut editor, crowd) = new_game(&map_of(FIELD), 0);
    let bytes = save(&editor, &crowd).unwrap();
    let mut flipped = bytes.clone();
    flipped[bytes.len() / 2] ^= 1;
    for bad in [&[][..], &bytes[..bytes.len() - 1], &flipped, &crowd.snapshot()] {
        assert!(matches!(load(bad, 1), Err(GameError::Damaged(_))));
    }
    editor.insert(Role::Obstacle, rectangle([5.0, 5.0], [6.0, 6.0]));
    editor.commit().unwrap();
    assert_eq!(save(&editor, &crowd), Err(GameError::OtherMap));
}

#[test]
fn a_game_of_version_1_opens_whole_and_goes_on() {
    let mut game =
        load(&std::fs::read(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/version-1.game")).unwrap(), 1).unwrap();
    let (editor, crowd) = &game;
    let counts = [editor.shapes().count(), editor.areas().count(), editor.links().count(), editor.doors().count()];
    let with_profile = crowd.agents().filter(|agent| crowd.navigation(agent.id).unwrap().profile.is_some()).count();
    assert_eq!(
        (counts, crowd.len(), crowd.groups().count(), with_profile, crowd.state_hash()),
        ([7, 6, 1, 4], 60, 2, 7, 15532059585220175487)
    );
    let before = crowd.state_hash();
    assert_ne!(play(&mut game, &mut Random::seed_from_u64(0)), before);
}
