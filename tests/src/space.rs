//! Casts, nearest points and random points.

use cmm_map::DVec2;
use cmm_query::{Planner, Scope};
use rand::Rng;

use crate::oracle::Walls;
use crate::scenes::{Clutter, free_point, point_near, two_rooms};
use crate::seeds::{Cases, for_seeds};

#[test]
fn a_cast_stops_at_the_first_wall_and_a_slide_never_enters_one() {
    let hits = Cases::default();
    let seeds = for_seeds(200, |random| {
        let map = Clutter::new(random).map();
        let (planner, walls) = (Planner::new(&map), Walls::of(&map));
        for _ in 0..30 {
            let radius = [0.0, 0.5, random.random_range(0.0..1.0)][random.random_range(0..3)];
            let (Some(from), to) = (free_point(&map, radius, random), point_near(&map, random) + 1.0) else { continue };
            let hit = planner.cast(from, to, radius).unwrap();
            assert!(
                walls.clearance_of(&[from, hit.map_or(to, |hit| *hit.point)]) > radius - 1e-4,
                "{from} {to} {radius}"
            );
            if let Some(hit) = hit {
                hits.add();
                assert!(
                    walls.distance(*hit.point - hit.normal * radius) < 1e-4 && hit.normal.dot(to - from) < 0.0,
                    "{from} {to} {radius}"
                );
            }
            let slid = planner.slide(from, to, radius).unwrap();
            assert!(planner.is_reachable(from, slid, (radius - 1e-4).max(0.0)).unwrap(), "{from} {to} {radius}");
        }
    });
    hits.assert_at_least(15 * seeds);
    let planner = Planner::new(&two_rooms());
    assert!(planner.slide([2.0, 2.0], [6.0, -2.0], 0.5).unwrap().distance(DVec2::new(6.0, 0.5)) < 1e-9);
    assert_eq!(planner.cast([2.0, 2.0], [-1e300, 2.0], 0.5).unwrap().unwrap().distance, 1.5);
}

#[test]
fn no_valid_point_is_nearer_than_the_nearest() {
    let checked = Cases::default();
    let seeds = for_seeds(100, |random| {
        let (map, radius) = (Clutter::new(random).map(), random.random_range(0.0..1.5));
        let (planner, point) = (Planner::new(&map), point_near(&map, random) + 3.0);
        let nearest = planner.nearest_valid(point, radius, f64::INFINITY).unwrap();
        assert!(nearest.is_none_or(|at| Walls::of(&map).distance(at.point()) > radius - 1e-5));
        let least = nearest.map_or(f64::INFINITY, |at| at.point().distance(point));
        for other in (0..300).filter_map(|_| free_point(&map, radius, random)) {
            assert!(other.distance(point) > least - 1e-5, "{other} is nearer to {point} than {nearest:?}");
            checked.add();
        }
    });
    checked.assert_at_least(200 * seeds);
}

#[test]
fn the_widest_radius_is_that_of_the_door() {
    let planner = Planner::new(&two_rooms());
    assert!((planner.widest_radius([3.0, 3.0], [17.0, 3.0]).unwrap().unwrap() - 0.5).abs() < 1e-9);
    assert_eq!([0.5, 0.6].map(|radius| planner.is_reachable([3.0, 3.0], [17.0, 3.0], radius).unwrap()), [true, false]);
    assert_eq!(planner.widest_radius([3.0, 3.0], [4.0, 1.0]), Ok(Some(1.0)));
}

#[test]
fn random_points_are_uniform_in_their_scope() {
    let planner = Planner::new(&two_rooms());
    let share = |radius, scope, is_counted: &dyn Fn(DVec2) -> bool| {
        (0..4000).filter(|&seed| is_counted(planner.random_point(radius, scope, seed).unwrap().unwrap().xy())).count()
            as f64
            / 4000.0
    };
    let centre = DVec2::new(4.0, 4.0);
    assert!((share(1.0, Scope::ANYWHERE, &|at| at.x < 10.0 && at.y < 3.0) - 0.125).abs() < 0.02);
    assert_eq!(share(1.0, Scope::ANYWHERE.reachable_from(centre), &|at| at.x < 10.0), 1.0);
    assert!((share(0.0, Scope::ANYWHERE.within(centre, 2.0), &|at| at.distance(centre) < 1.0) - 0.25).abs() < 0.03);
    assert_eq!(planner.random_point(9.0, Scope::ANYWHERE, 0), Ok(None));
}
