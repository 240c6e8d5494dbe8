//! The battlefield.

use cmm_build::{BuildError, CorridorMap, DVec2, Door, Level, OffMapLink, Role, TaggedArea};
use rand::Rng;

pub const SIZE: DVec2 = DVec2::new(200.0, 120.0);
pub const GATES: [&str; 2] = ["west gate", "east gate"];

pub fn rectangle(centre: DVec2, size: [f64; 2]) -> [DVec2; 4] {
    [[-0.5, -0.5], [0.5, -0.5], [0.5, 0.5], [-0.5, 0.5]].map(|corner| centre + DVec2::from(corner) * DVec2::from(size))
}

/// A place as the western team, 0, sees it. The other team's view is turned about the middle.
pub fn for_team(team: usize, place: [f64; 2]) -> DVec2 {
    if team == 0 { place.into() } else { SIZE - DVec2::from(place) }
}

/// Between a base and the river.
pub fn open_ground(team: usize, random: &mut impl Rng) -> DVec2 {
    for_team(team, [random.random_range(58.0..86.0), random.random_range(8.0..112.0)])
}

pub fn bake(random: &mut impl Rng) -> Result<CorridorMap, BuildError> {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle(SIZE / 2.0, SIZE.into()).map(<[f64; 2]>::from));
    for (team, gate) in GATES.into_iter().enumerate() {
        let at = |x, y| for_team(team, [x, y]);
        for y in [26.0, 94.0] {
            level.add_ring(Role::Obstacle, rectangle(at(45.0, y), [2.0, 56.0]).map(<[f64; 2]>::from));
        }
        level.add_door(Door::new(gate, at(45.0, 54.0), at(45.0, 66.0)).closed());
        for _ in 0..8 {
            let size = [random.random_range(1.0..5.0), random.random_range(1.0..5.0)];
            level.add_ring(Role::Obstacle, rectangle(open_ground(team, random), size).map(<[f64; 2]>::from));
        }
        for _ in 0..15 {
            level.add_area(TaggedArea::new("mud", rectangle(open_ground(team, random), [7.0, 7.0])));
        }
    }
    // The river has two fords.
    for (y, length) in [(9.0, 22.0), (60.0, 44.0), (111.0, 22.0)] {
        level.add_area(TaggedArea::new("water", rectangle(DVec2::new(100.0, y), [8.0, length])));
    }
    level.add_link(OffMapLink::new("rope", [94.0, 60.0], [106.0, 60.0]));
    cmm_build::bake(&level)
}
