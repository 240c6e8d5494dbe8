//! Dirty geometry gives the right map.

use cmm_build::{BuildError, Level, RepairKind, Role, bake, bake_with_report};
use cmm_levels::{Format, parse_level};
use cmm_map::DVec2;

use crate::scenes::rectangle;

/// The area, the components and the holes.
fn shape(level: &Level) -> (f64, usize, usize) {
    let summary = bake(level).unwrap().summary();
    ((summary.walkable_area * 100.0).round() / 100.0, summary.components, summary.holes)
}

fn wkt(text: &str) -> Level {
    parse_level(text.as_bytes(), Format::Wkt).unwrap()
}

fn room_with(obstacles: &[[[f64; 2]; 4]]) -> Level {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0, 0.0], [10.0, 10.0]));
    obstacles.iter().for_each(|&ring| level.add_ring(Role::Obstacle, ring));
    level
}

#[test]
fn winding_repeats_and_open_rings_make_no_difference() {
    let clean = bake(&wkt("POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0), (3 3, 3 5, 5 5, 3 3))")).unwrap().to_bytes();
    for dirty in [
        "POLYGON ((0 9, 9 9, 9 0, 0 0), (3 3, 5 5, 3 5))",
        "POLYGON ((0 0, 0 0, 4 0, 9 0, 9 9, 9 9, 0 9, 0 4, 0 0), (3 3, 3 5, 5 5, 4 4, 3 3))",
        "POLYGON ((0 0, 9 0, 9 9, 0 9, 0 0, 9 0, 9 9, 0 9), (3 3, 3 5, 5 5), (3 3, 3 5, 5 5))",
        "POLYGON ((0 0, 9 0, 12 -3, 9 0, 9 9, 0 9), (3 3, 3 5, 5 5)) POLYGON ((1 1, 2 1, 2 2))",
    ] {
        assert!(bake(&wkt(dirty)).unwrap().to_bytes() == clean, "{dirty}");
    }
}

#[test]
fn overlaps_merge_and_gaps_of_zero_width_close() {
    let block = |x: f64, y: f64, side: f64| rectangle([x, y], [x + side, y + side]);
    assert_eq!(shape(&room_with(&[block(2.0, 2.0, 2.0), block(3.0, 3.0, 2.0)])), (93.0, 1, 1));
    assert_eq!(shape(&room_with(&[block(2.0, 2.0, 2.0), block(4.0, 2.0, 2.0)])), (92.0, 1, 1));
    assert_eq!(shape(&room_with(&[block(2.0, 2.0, 2.0), block(4.0, 4.0, 2.0)])), (92.0, 1, 1));
    assert_eq!(shape(&room_with(&[block(0.0, 0.0, 5.0), block(5.0, 5.0, 5.0)])), (50.0, 2, 0));
    assert_eq!(shape(&wkt("POLYGON ((0 0, 4 4, 4 0, 0 4))")), (8.0, 2, 0));
}

#[test]
fn what_has_no_width_still_blocks() {
    assert_eq!(shape(&room_with(&[rectangle([5.0, -1.0], [5.000_001, 11.0])])), (100.0, 2, 0));
    assert_eq!(shape(&wkt("POLYGON ((0 0, 10 0, 10 10, 0 10)) LINESTRING (0 3, 10 7)")), (100.0, 2, 0));
    assert_eq!(shape(&wkt("POLYGON ((0 0, 10 0, 10 10, 0 10), (2 2, 8 8, 5 5))")), (100.0, 1, 1));
}

#[test]
fn polygons_that_share_a_tilted_edge_leave_no_crack() {
    for k in 1..200 {
        let (x, y) = (f64::from(k) / 29.0, f64::from(k) / 29.0 * 3.0 / 7.0);
        let level = wkt(&format!("POLYGON ((0 0, 7 3, 0 3)) POLYGON ((0 0, 7 0, 7 3, {x} {y}))"));
        assert_eq!(shape(&level), (21.0, 1, 0), "{x} {y}");
    }
}

#[test]
fn any_unit_and_any_origin_give_the_same_shape() {
    for (scale, shift) in [(1e-3, 0.0), (1.0, 6.7e6), (100.0, 0.0), (1e6, -3e8), (1.0, 9.9e8)] {
        let mut level = Level::new();
        level.add_ring(Role::Walkable, rectangle([shift; 2], [shift + 10.0 * scale; 2]));
        level.add_ring(Role::Obstacle, rectangle([shift + 0.01 * scale; 2], [shift + 5.01 * scale; 2]));
        let summary = bake(&level).unwrap().summary();
        assert!(
            (summary.walkable_area / (scale * scale) - 75.0).abs() < 1e-6 && summary.holes == 1,
            "{scale}, {shift}: {summary:?}"
        );
    }
}

#[test]
fn repairs_are_reported_with_their_place() {
    let repairs = |level: Level| -> Vec<_> {
        bake_with_report(&level, |_| {}).unwrap().repairs.iter().map(|repair| (repair.kind, repair.at)).collect()
    };
    let middle = DVec2::new(2.0, 2.0);
    assert_eq!(repairs(room_with(&[rectangle([2.0, 2.0], [4.0, 4.0])])), []);
    assert_eq!(
        repairs(wkt("POLYGON ((0 0, 4 4, 4 0, 0 4))")),
        [(RepairKind::SelfIntersection, middle), (RepairKind::PointContact, middle)]
    );
    assert_eq!(repairs(room_with(&[rectangle([2.0, 2.0], [2.0, 4.0])])), [(RepairKind::ZeroWidthObstacle, middle)]);
    assert_eq!(repairs(room_with(&[[[2.0; 2]; 4]])), [(RepairKind::Speck, middle)]);
}

#[test]
fn a_level_with_nowhere_to_walk_says_why() {
    assert_eq!(bake(&Level::new()).unwrap_err(), BuildError::NoWalkableArea);
    assert_eq!(bake(&wkt("POLYGON ((0 0, 1 1, 2 2))")).unwrap_err(), BuildError::NoWalkableArea);
    assert_eq!(bake(&wkt("POLYGON ((1 1, 1 1))")).unwrap_err(), BuildError::NoWalkableArea);
    assert_eq!(bake(&room_with(&[rectangle([-1.0; 2], [11.0; 2])])).unwrap_err(), BuildError::AllCovered);
    for bad in [f64::NAN, f64::INFINITY, 2e9] {
        let error = bake(&room_with(&[rectangle([1.0, 1.0], [bad, 2.0])])).unwrap_err();
        assert!(matches!(error, BuildError::BadCoordinate { ring: 2, point: 2, .. }), "{error}");
    }
}
