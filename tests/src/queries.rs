//! Which queries have an answer.

use cmm_query::{Endpoint, Planner, QueryError};
use rand::Rng;

use crate::oracle::{FreeSpace, Walls};
use crate::scenes::{Clutter, free_point, map_of, two_rooms};
use crate::seeds::{Cases, for_seeds};

#[test]
fn a_disc_gets_a_corridor_exactly_when_the_eroded_level_connects() {
    let checked = Cases::default();
    let seeds = for_seeds(100, |random| {
        let level = Clutter::new(random);
        let (map, radius) = (level.map(), random.random_range(0.05..1.2));
        // The offsets cut their arcs into chords, so either answer passes for a gap this close.
        let [tight, loose] = [1.02, 0.98].map(|factor| FreeSpace::of(&level, radius * factor));
        let mut planner = Planner::new(&map);
        for _ in 0..40 {
            let [Some(start), Some(goal)] = [(); 2].map(|()| free_point(&map, radius * 1.03, random)) else { return };
            let pieces = |space: &FreeSpace| [start, goal].map(|end| space.piece(end).unwrap());
            match planner.corridor(start, goal, radius) {
                Ok(_) => {
                    let [first, last] = pieces(&loose);
                    assert_eq!(first, last, "{start} {goal} {radius}");
                    checked.add();
                }
                Err(error) => {
                    let [first, last] = pieces(&tight);
                    assert_ne!(first, last, "{start} {goal} {radius}: {error}");
                }
            }
        }
    });
    checked.assert_at_least(20 * seeds);
}

#[test]
fn a_point_gets_a_corridor_exactly_when_a_triangulation_connects() {
    let checked = Cases::default();
    let seeds = for_seeds(100, |random| {
        let map = Clutter::new(random).map();
        let (walls, mut planner) = (Walls::of(&map), Planner::new(&map));
        for _ in 0..10 {
            let [start, goal] = [(); 2].map(|()| free_point(&map, 0.01, random).unwrap());
            if let Some(connected) = walls.connect(start, goal) {
                assert_eq!(planner.corridor(start, goal, 0.0).is_ok(), connected, "{start} {goal}");
                checked.add();
            }
        }
    });
    checked.assert_at_least(7 * seeds);
}

#[test]
fn a_door_takes_exactly_its_own_width() {
    let mut planner = Planner::new(&two_rooms());
    assert!(planner.corridor([2.0, 2.0], [18.0, 2.0], 0.5).is_ok());
    let error = planner.corridor([2.0, 2.0], [18.0, 2.0], 0.5001).unwrap_err();
    assert!(matches!(error, QueryError::TooWide { widest, .. } if (widest - 0.5).abs() < 1e-9), "{error}");
}

#[test]
fn a_wide_character_goes_the_long_way_round() {
    let mut planner = Planner::new(&map_of("POLYGON ((0 0, 30 0, 30 20, 0 20), (10 1, 20 1, 20 15, 10 15))"));
    let mut length = |radius| planner.corridor([3.0, 2.0], [27.0, 2.0], radius).unwrap().shortest_path().length();
    assert!(length(0.4) < 25.0 && length(0.6) > 39.0);
}

#[test]
fn each_failure_names_its_cause() {
    let mut planner = Planner::new(&map_of("MULTIPOLYGON (((0 0, 4 0, 4 4, 0 4)), ((4 4, 8 4, 8 8, 4 8)))"));
    let mut error = |start: [f64; 2], goal: [f64; 2], radius| planner.corridor(start, goal, radius).unwrap_err();
    assert_eq!(error([1.0, 1.0], [6.0, 6.0], 0.0), QueryError::Unreachable);
    assert!(matches!(error([1.0, 6.0], [2.0, 2.0], 0.0), QueryError::Outside { end: Endpoint::Start, .. }));
    assert!(matches!(error([2.0, 2.0], [1e300, -1e300], 0.0), QueryError::Outside { end: Endpoint::Goal, .. }));
    assert!(matches!(
        error([2.0, 2.0], [1.0, 1.0], 1.5),
        QueryError::TooNearWall { end: Endpoint::Goal, clearance: 1.0, .. }
    ));
    assert_eq!(error([1.0, 6.0], [f64::NAN, 1.0], 0.0), QueryError::NotFinite(Endpoint::Goal));
    assert_eq!(error([1.0, 1.0], [2.0, 2.0], -1.0), QueryError::BadRadius(-1.0));
    assert!(matches!(error([1.0, 1.0], [2.0, 2.0], f64::NAN), QueryError::BadRadius(_)));
}
