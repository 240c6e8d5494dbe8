//! Whether a snapshot is of the map at hand, whichever builder baked it.

use cmm_map::internal::HalfId;
use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::nearest_fit;
use glam::{DVec2, IVec2, Vec2};

use super::stored::{v1, v2};

/// Equal for two maps whose cells have the same numbers.
pub fn checksum(map: &CorridorMap) -> u32 {
    // A checksum of bytes that end in their own checksums would not depend on them.
    let mut bytes = map.to_bytes();
    bytes.reverse();
    crc32fast::hash(&bytes)
}

pub fn walls_of(map: &CorridorMap) -> v2::Walls {
    let (walls, grid) = (&map.parts().walls, map.parts().grid);
    let corner = |index: usize| grid.corner(walls.corners[index]);
    let lengths =
        walls.successors().into_iter().enumerate().map(|(from, to)| corner(from).distance(corner(to as usize)));
    v2::Walls {
        origin: grid.corner([0, 0]).into(),
        step: grid.step(),
        corners: walls.corners.clone(),
        length: lengths.sum(),
    }
}

fn is_on_a_wall(map: &CorridorMap, point: DVec2, slack: f64) -> bool {
    map.locate_on_each_floor(point).any(|place| place.clearance() <= slack)
        || map.locate(point).is_none() && nearest_fit(map, point, 0.0, slack, None).is_some()
}

/// Whether the map has these walls and no others, but for their rounding to a grid.
pub fn has_walls(map: &CorridorMap, stored: &v2::Walls) -> bool {
    let step = stored.step.max(map.grid().step());
    let slack = step * map.grid().snap_distance() / map.grid().step();
    let place_of = |&corner: &[i32; 2]| DVec2::from(stored.origin) + IVec2::from(corner).as_dvec2() * stored.step;
    (walls_of(map).length - stored.length).abs() <= step * stored.corners.len() as f64
        && stored.corners.iter().all(|corner| is_on_a_wall(map, place_of(corner), slack))
}

/// The height of each agent of a version 1 snapshot, unless that is of another map. `known` is by slot.
///
/// That version has only a checksum of the map's file. On another bake, the agents themselves are
/// the evidence: nearly all must be as far from the nearest wall as they were, and most of
/// the walls that they saw must be there.
pub fn heights_in(snapshot: &v1::Snapshot, map: &CorridorMap, known: &[Option<f64>]) -> Option<Vec<Option<f64>>> {
    /// In metres. The walls of a 3D scene are no more exact than this.
    const SLACK: f64 = 0.15;
    let is_same_bake = snapshot.map_checksum == checksum(map);
    let place_of = |row: &v1::Row| -> Option<Location> {
        let (half, point) = (HalfId(row.half), DVec2::from(row.position));
        let by_half = || map.axis().is_live(half.cell()).then(|| map.locate_near(half, point)).flatten();
        let height = known.get(row.slot as usize).copied().flatten();
        let on_floors = Vec::from_iter(map.locate_on_each_floor(point));
        match on_floors[..] {
            _ if is_same_bake => by_half(),
            [only] => Some(only),
            _ if height.is_some() || on_floors.is_empty() => {
                nearest_fit(map, Position::new(point, height), 0.0, SLACK, None)
            }
            _ => by_half().filter(|place| place.half() == half),
        }
    };
    let places: Vec<Location> = snapshot.rows.iter().map(place_of).collect::<Option<_>>()?;
    let disagrees = |&(row, place): &(&v1::Row, &Location)| {
        let gain = place.clearance() - f64::from(row.clearance);
        let was_measured = row.clearance == row.wall_distances[0].abs();
        gain < -SLACK || was_measured && gain > SLACK
    };
    let misfits = snapshot.rows.iter().zip(&places).filter(disagrees).count();
    // An agent takes a wall to be straight until it looks again, so it may have walked past the end of some.
    let feet = Vec::from_iter(snapshot.rows.iter().flat_map(|row| {
        let walls = row.wall_normals.into_iter().zip(row.wall_distances).filter(|wall| wall.1 > 0.0);
        walls.map(|(normal, distance)| DVec2::from(row.position) - (Vec2::from(normal) * distance).as_dvec2())
    }));
    let walls_found = feet.iter().filter(|&&foot| is_on_a_wall(map, foot, SLACK)).count();
    (is_same_bake || misfits * 20 <= places.len() && walls_found * 3 >= feet.len() * 2)
        .then(|| places.iter().map(|place| map.position_of(place).height()).collect())
}
