//! Levels for the tests.

use cmm_build::{Level, Role, bake};
use cmm_levels::{Format, parse_level};
use cmm_map::{CorridorMap, DVec2};
use rand::Rng;

use crate::seeds::Random;

/// The map of a level in WKT.
pub fn map_of(wkt: &str) -> CorridorMap {
    bake(&parse_level(wkt.as_bytes(), Format::Wkt).unwrap()).unwrap()
}

/// Two rooms of 10 by 10, and a door of 1 in the middle of the wall between them.
pub fn two_rooms() -> CorridorMap {
    map_of(include_str!("../../data/two-rooms.wkt"))
}

/// A generated city with sides of a size.
pub fn city(size: f64) -> CorridorMap {
    bake(&cmm_levels::generate::city(size, 3).unwrap().level()).unwrap()
}

/// A castle with mud, water, a road, two doors and a link.
pub fn keep() -> CorridorMap {
    bake(&parse_level(include_bytes!("../../data/keep.geojson"), Format::GeoJson).unwrap()).unwrap()
}

/// The ring of a box.
pub fn rectangle(min: [f64; 2], max: [f64; 2]) -> [[f64; 2]; 4] {
    [min, [max[0], min[1]], max, [min[0], max[1]]]
}

/// A room full of overlapping obstacles and thin walls.
pub struct Clutter {
    /// The walkable ring.
    pub room: Vec<DVec2>,
    /// Rings.
    pub obstacles: Vec<Vec<DVec2>>,
    /// Polylines.
    pub walls: Vec<Vec<DVec2>>,
}

pub(crate) fn direction(radians: f64) -> DVec2 {
    DVec2::new(libm::cos(radians), libm::sin(radians))
}

impl Clutter {
    const SIDE: f64 = 20.0;

    /// Half are on a lattice, where walls touch, overlap and line up. Some of those are then turned
    /// a little, so that they only nearly do. Some lie far from the origin.
    pub fn new(random: &mut Random) -> Self {
        let on_lattice = random.random();
        let turn = direction(if on_lattice { [0.0, 0.0, 1e-4, 0.7][random.random_range(0..4)] } else { 0.0 });
        let shift = if random.random_bool(0.2) { DVec2::new(385_000.0, -6_672_000.0) } else { DVec2::ZERO };
        let place = |at: DVec2| turn.rotate(if on_lattice { at.round() } else { at }) + shift;
        let anywhere = |random: &mut Random| DVec2::new(random.random(), random.random()) * Self::SIDE;

        let obstacle = |random: &mut Random| -> Vec<DVec2> {
            let centre = anywhere(random);
            if on_lattice {
                let size = DVec2::new(random.random_range(1..4).into(), random.random_range(1..4).into());
                let mut corners = rectangle(centre.into(), (centre + size).into()).map(|at| place(at.into())).to_vec();
                if random.random_bool(0.2) {
                    corners.remove(random.random_range(0..4));
                }
                return corners;
            }
            let corners = random.random_range(3..9);
            let corner = |k: u32| {
                let angle =
                    (f64::from(k) + random.random_range(0.0..0.45)) * std::f64::consts::TAU / f64::from(corners);
                place(centre + direction(angle) * random.random_range(0.3..2.5))
            };
            (0..corners).map(corner).collect()
        };
        let wall = |random: &mut Random| -> Vec<DVec2> {
            let centre = anywhere(random);
            let points =
                (0..random.random_range(2..4)).map(|_| place(centre + (anywhere(random) - Self::SIDE / 2.0) * 0.4));
            points.collect()
        };
        Self {
            room: rectangle([0.0; 2], [Self::SIDE; 2]).map(|at| place(at.into())).to_vec(),
            obstacles: (0..random.random_range(0..40)).map(|_| obstacle(random)).collect(),
            walls: (0..random.random_range(0..6)).map(|_| wall(random)).filter(|wall| wall[0] != wall[1]).collect(),
        }
    }

    /// Its geometry, unbaked.
    pub fn level(&self) -> Level {
        let coordinates = |points: &[DVec2]| points.iter().map(DVec2::to_array).collect::<Vec<_>>();
        let mut level = Level::new();
        level.add_ring(Role::Walkable, coordinates(&self.room));
        self.obstacles.iter().for_each(|ring| level.add_ring(Role::Obstacle, coordinates(ring)));
        self.walls.iter().for_each(|wall| level.add_wall(coordinates(wall)));
        level
    }

    /// Its bake.
    pub fn map(&self) -> CorridorMap {
        bake(&self.level()).unwrap()
    }
}

/// A point in the map's box.
pub fn point_near(map: &CorridorMap, random: &mut Random) -> DVec2 {
    let [min, max] = map.bounds();
    min + (max - min) * DVec2::new(random.random(), random.random())
}

/// A point at which a disc fits, if one turns up. Some touch a wall, or lie on a half-unit lattice
/// and so on the border of a cell.
pub fn free_point(map: &CorridorMap, radius: f64, random: &mut Random) -> Option<DVec2> {
    let style = random.random_range(0..4);
    let mut candidate = || {
        let here = map.locate(point_near(map, random))?;
        let point = match style {
            0 => here.nearest_wall() + here.wall_normal() * radius,
            1 => (here.point() * 2.0).round() / 2.0,
            _ => here.point(),
        };
        map.locate(point).filter(|there| there.clearance() >= radius - 1e-8).map(|there| there.point())
    };
    (0..200).find_map(|_| candidate())
}
