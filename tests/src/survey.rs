//! Choke points, islands and navigation meshes.

use cmm_build::nav_mesh;
use rand::Rng;

use crate::scenes::{Clutter, map_of, point_near, two_rooms};
use crate::seeds::for_seeds;

#[test]
fn a_door_is_a_choke_point_and_parts_two_islands() {
    let map = two_rooms();
    let [door] = map.choke_points()[..] else { panic!("{:?}", map.choke_points()) };
    assert!((door.clearance - 0.5).abs() < 1e-9 && (door.point.y - 5.0).abs() < 1e-9 && !door.has_bypass);
    assert_eq!([0.5, 0.6, 6.0].map(|radius| map.islands(radius).len()), [1, 2, 0]);
    assert!(map.islands(0.6).iter().all(|island| (2.0 * island.area / map.summary().walkable_area - 1.0).abs() < 0.03));

    let pillar = map_of("POLYGON ((0 0, 30 0, 30 10, 0 10), (14 1, 16 1, 16 7, 14 7))").choke_points();
    assert_eq!(
        Vec::from_iter(pillar.iter().map(|gap| ((gap.clearance * 2.0).round(), gap.has_bypass))),
        [(1.0, true), (3.0, false)]
    );
}

#[test]
fn a_navigation_mesh_covers_where_a_disc_fits_and_nothing_else() {
    for_seeds(200, |random| {
        let (map, radius) = (Clutter::new(random).map(), [0.0, 0.25, 0.5, 1.3][random.random_range(0..4)]);
        let mesh = nav_mesh(&map, radius);
        for point in (0..300).map(|_| point_near(&map, random)) {
            let covers = |corners: &[u32; 3]| {
                let [a, b, c] = corners.map(|index| mesh.vertices[index as usize] - point);
                a.perp_dot(b) > 0.0 && b.perp_dot(c) > 0.0 && c.perp_dot(a) > 0.0
            };
            let clearance = map.locate(point).map_or(-1.0, |here| here.clearance());
            match mesh.triangles.iter().filter(|corners| covers(corners)).count() {
                0 => assert!(clearance <= radius * 1.02 + 1e-3, "{point} is left out"),
                count => assert!(count == 1 && clearance >= radius * 0.99, "{point} is covered"),
            }
        }
    });
}
