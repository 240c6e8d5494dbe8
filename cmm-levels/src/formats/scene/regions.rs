//! Cuts the regions of a walkable surface into triangles. `rerecast` can too, but fails on a region with a hole.

use std::collections::BTreeMap;

use glam::{DVec2, DVec3};
use spade::{ConstrainedDelaunayTriangulation, HasPosition, Point2, Triangulation};

use super::Triangle;

/// A region's border or one of its holes, in voxels, with the height last.
pub type Outline = Vec<[u16; 3]>;

/// In voxels. Two regions may disagree by this on the height of a corner that they share.
const SAME_HEIGHT: u16 = 2;

struct Corner(DVec3);

impl HasPosition for Corner {
    type Scalar = f64;

    fn position(&self) -> Point2<f64> {
        Point2::new(self.0.x, self.0.y)
    }
}

pub fn triangulate(regions: &[Vec<Outline>]) -> Vec<Triangle> {
    let mut heights = BTreeMap::<[u16; 2], Vec<u16>>::new();
    let mut welded = |&[x, y, own]: &[u16; 3]| {
        let known = heights.entry([x, y]).or_default();
        let shared = known.iter().copied().find(|other| other.abs_diff(own) <= SAME_HEIGHT);
        known.extend(shared.is_none().then_some(own));
        DVec3::from([x, y, shared.unwrap_or(own)].map(f64::from))
    };
    let rings_of =
        |region: &Vec<Outline>| Vec::from_iter(region.iter().map(|ring| Vec::from_iter(ring.iter().map(&mut welded))));
    regions.iter().map(rings_of).flat_map(|rings| fill(&rings)).collect()
}

fn fill(rings: &[Vec<DVec3>]) -> Vec<Triangle> {
    let mut mesh = ConstrainedDelaunayTriangulation::<Corner>::new();
    let handles = Vec::from_iter(
        rings.iter().map(|ring| Vec::from_iter(ring.iter().filter_map(|&at| mesh.insert(Corner(at)).ok()))),
    );
    for (&from, &to) in handles.iter().flat_map(|ring| edges(ring)).filter(|(from, to)| from != to) {
        // Simplifying can make an outline cross itself by a voxel or so, and then one of the edges is left out.
        mesh.try_add_constraint(from, to);
    }
    let is_inside = |point: DVec2| {
        let crosses = |&(a, b): &(&DVec3, &DVec3)| {
            (a.y > point.y) != (b.y > point.y)
                && ((b - a).truncate().perp_dot(point - a.truncate()) > 0.0) == (b.y > a.y)
        };
        rings.iter().flat_map(|ring| edges(ring)).filter(crosses).count() % 2 == 1
    };
    let triangles = mesh.inner_faces().map(|face| face.vertices().map(|vertex| vertex.data().0));
    triangles.filter(|[a, b, c]| is_inside((a + b + c).truncate() / 3.0)).collect()
}

fn edges<T>(ring: &[T]) -> impl Iterator<Item = (&T, &T)> {
    ring.iter().zip(ring.iter().cycle().skip(1))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_hole_stays_open_and_shared_corners_get_one_height() {
        let square = |x: u16, y: u16, side: u16, z: u16| {
            vec![[x, y, z], [x + side, y, z], [x + side, y + side, z], [x, y + side, z]]
        };
        let triangles = triangulate(&[vec![square(0, 0, 10, 5), square(4, 4, 2, 5)], vec![square(10, 0, 10, 6)]]);
        assert_eq!(triangles.iter().map(|[a, b, c]| (b - a).cross(c - a).z / 2.0).sum::<f64>(), 196.0);
        assert!(triangles.iter().flatten().all(|at| at.z == if at.x <= 10.0 { 5.0 } else { 6.0 }));
    }
}
