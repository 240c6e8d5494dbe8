use cmm_map::{Door, OffMapLink, TaggedArea};
use cmm_query::{Planner, Query, Route};
use cmm_tests::scenes::{city, free_point, point_near};

use super::*;

/// Adds, moves or removes an obstacle, an area, a link or a door.
pub fn edit_at_random(editor: &mut Editor, random: &mut Random) {
    let (at, way) = (point_near(editor.map(), random), any_direction(random) * random.random_range(3.0..12.0));
    let ring = [at, at + way, at + way + way.perp(), at + way.perp()];
    let shapes = editor.shapes().map(|entry| entry.0).chain(editor.areas().map(|entry| entry.0));
    let ids =
        Vec::from_iter(shapes.chain(editor.links().map(|entry| entry.0)).chain(editor.doors().map(|entry| entry.0)));
    let old = ids.get(random.random_range(0..ids.len().max(1))).copied();
    match (random.random_range(0..10), old) {
        (0 | 1, Some(id)) => editor.translate(id, way).unwrap(),
        (2 | 3, Some(id)) => editor.remove(id).unwrap(),
        (4 | 5, _) => _ = editor.insert_area(TaggedArea::new(["mud", "water"][random.random_range(0..2)], ring)),
        (6, _) => _ = editor.insert_link(OffMapLink::new("jump", at, at + way)),
        (7, _) => {
            _ = editor.insert_door(Door::new(["gate", "hatch"][random.random_range(0..2)], at, at + way).closed())
        }
        _ => _ = editor.insert(Role::Obstacle, ring.map(|corner| at.midpoint(corner))),
    }
}

#[test]
fn a_planner_that_follows_edits_of_features_agrees_with_a_full_bake() {
    let first = city(100.0);
    for_seeds(6, |random| {
        let (mut editor, mut planner) = (Editor::new(&first).unwrap(), Planner::new(&first));
        let query = Query::new(0.4).route(Route::Optimal).cost(editor.tag("mud"), 3.0).exclude(editor.tag("water"));
        let query = query.door(editor.door("hatch"), true);
        for _ in 0..25 {
            edit_at_random(&mut editor, random);
            planner.set_map(editor.commit().unwrap());
            // By way of a file, which numbers the names anew.
            let map = CorridorMap::from_bytes(&bake(&editor.level()).unwrap().to_bytes()).unwrap();
            let mut own = Query::new(0.4).route(Route::Optimal);
            for (name, cost) in [("mud", 3.0), ("water", f64::INFINITY)] {
                own = map.tag(name).into_iter().fold(own, |own, tag| own.cost(tag, cost));
            }
            map.door("hatch").into_iter().for_each(|door| own.set_door(door, true));
            let mut fresh = Planner::new(&map);
            for _ in 0..4 {
                let [start, goal] = [(); 2].map(|()| free_point(&map, 0.45, random).unwrap());
                let cost = planner.path(start, goal, &query).map_or(-1.0, |path| path.cost());
                let expected = fresh.path(start, goal, &own).map_or(-1.0, |path| path.cost());
                assert!((cost / expected - 1.0).abs() < 0.01, "{cost} for {expected}");
            }
        }
    });
}

#[test]
fn a_crowd_follows_areas_links_and_doors_as_they_come_and_go() {
    let mut level = walled(&[[4.0, 8.0], [32.0, 36.0]]);
    level.add_door(Door::new("north", [30.0, 32.0], [30.0, 36.0]));
    let mut editor = Editor::new(&bake(&level).unwrap()).unwrap();
    let mut crowd = crowd_on(editor.map(), 0);
    let wary = crowd.add_profile(Query::default().cost(editor.tag("mud"), 50.0)).unwrap();
    let id = crowd.add(Agent::at([10.0, 6.0]).speed(0.05).profile(wary).go_to([50.0, 6.0])).unwrap();
    let mut remaining_after = |editor: &mut Editor| {
        crowd.set_map(editor.commit().unwrap()).unwrap();
        run(&mut crowd, 1.0);
        (crowd.navigation(id).unwrap().remaining_distance / 10.0).round() * 10.0
    };
    assert_eq!(remaining_after(&mut editor), 40.0);
    let mud = editor.insert_area(TaggedArea::new("mud", rectangle([28.0, 0.0], [32.0, 12.0])));
    assert_eq!(remaining_after(&mut editor), 70.0);
    let link = editor.insert_link(OffMapLink::new("ladder", [29.0, 20.0], [31.0, 20.0]));
    assert_eq!(remaining_after(&mut editor), 50.0);
    editor.remove(link).and(editor.translate(mud, [0.0, 28.0])).unwrap();
    assert_eq!(remaining_after(&mut editor), 40.0);
    let south = editor.insert_door(Door::new("south", [30.0, 4.0], [30.0, 8.0]).closed());
    assert_eq!(remaining_after(&mut editor), 70.0);
    let north = editor.doors().next().unwrap().0;
    editor.remove(north).and(editor.reshape(south, [[30.0, 0.0], [30.0, 40.0]])).unwrap();
    assert_eq!(remaining_after(&mut editor), 0.0);
    editor.remove(south).unwrap();
    assert_eq!(remaining_after(&mut editor), 40.0);
    assert_eq!(crowd.set_door(editor.door("south"), false), Err(CrowdError::NoSuchDoor));
}

#[test]
fn one_whose_link_is_removed_under_it_stays_on_the_near_side() {
    let mut editor = Editor::new(&bake(&walled(&[])).unwrap()).unwrap();
    let [other, ladder] =
        [5.0, 20.0].map(|y| editor.insert_link(OffMapLink::new("ladder", [29.0, y], [31.0, y]).cost(20.0)));
    let mut crowd = crowd_on(editor.commit().unwrap(), 0);
    let id = crowd.add(Agent::at([27.0, 20.0]).go_to([50.0, 20.0])).unwrap();
    assert_eq!(run(&mut crowd, 4.0), [Event::AtLink(id, 1)]);
    editor.remove(other).unwrap();
    crowd.set_map(editor.commit().unwrap()).unwrap();
    assert!(matches!(status(&crowd, id), Status::OnLink { link: 0, .. }));
    editor.remove(ladder).unwrap();
    crowd.set_map(editor.commit().unwrap()).unwrap();
    assert!(run(&mut crowd, 30.0) == [Event::NoRoute(id)] && place(&crowd, id).x < 30.0);
}

#[test]
fn a_bad_feature_is_refused_and_its_batch_undone() {
    let mut editor = Editor::new(&map_of(FIELD)).unwrap();
    let door = editor.insert_door(Door::new("gate", [1.0, 1.0], [2.0, 2.0]));
    editor.commit().unwrap();
    assert!(editor.reshape(door, [[1.0, 1.0]]).is_err());
    editor.translate(door, [f64::NAN, 0.0]).unwrap();
    let wall = editor.insert(Role::Obstacle, rectangle([5.0, 5.0], [6.0, 6.0]));
    assert!(
        editor.commit().unwrap_err().to_string().contains("the door \"gate\" has a coordinate that is not a number")
    );
    assert!(editor.remove(wall).is_err() && editor.commit().unwrap().doors()[0].ends[0] == DVec2::ONE);
}
