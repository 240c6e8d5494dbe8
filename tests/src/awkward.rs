//! Levels that are no city.

use cmm_build::{Door, Level, OffMapLink, Role, TaggedArea};
use cmm_map::DVec2;
use rand::Rng;

use crate::scenes::{direction, rectangle};
use crate::seeds::Random;

fn circle(centre: DVec2, corners: u32, radius: impl Fn(f64) -> f64) -> impl Iterator<Item = [f64; 2]> {
    let angles = (0..corners).map(move |corner| std::f64::consts::TAU * f64::from(corner) / f64::from(corners));
    angles.map(move |angle| (centre + direction(angle) * radius(angle)).to_array())
}

fn plots(side: u32) -> impl Iterator<Item = DVec2> {
    (0..side * side).map(move |plot| DVec2::new((plot % side).into(), (plot / side).into()) * 10.0)
}

fn square(side: u32) -> Level {
    let mut level = Level::new();
    level.add_ring(Role::Walkable, rectangle([0.0; 2], [10.0 * f64::from(side); 2]));
    level
}

/// A thin tree in each of `side` by `side` plots.
pub fn forest(side: u32, random: &mut Random) -> Level {
    let mut level = square(side);
    for plot in plots(side) {
        let centre = plot + 1.0 + DVec2::new(random.random(), random.random()) * 8.0;
        level.add_ring(Role::Obstacle, circle(centre, 6, |_| 0.3));
    }
    level
}

/// Rings of seats, with aisles, round an open field.
pub fn stadium(rows: u32) -> Level {
    const FIELD: f64 = 12.0;
    let mut level = Level::new();
    level.add_ring(Role::Walkable, circle(DVec2::ZERO, 64, |_| FIELD + 3.0 + 1.3 * f64::from(rows)));
    for radius in (0..rows).map(|row| FIELD + 1.3 * f64::from(row)) {
        for (seat, _) in circle(DVec2::ZERO, 120, |_| radius).zip(0..).filter(|(_, place)| place % 20 > 1) {
            let outwards = DVec2::from(seat).normalize();
            let corners = rectangle([0.0; 2], [0.4, 0.45]).map(|at| DVec2::from(seat) + outwards.rotate(at.into()));
            level.add_ring(Role::Obstacle, corners.map(|at| at.to_array()));
        }
    }
    level
}

/// One ragged shore, and no obstacle.
pub fn coast(walls: u32, random: &mut Random) -> Level {
    let waves = [2.0, 3.0, 5.0, 11.0, 23.0, 47.0, 97.0].map(|count| (count, random.random_range(0.0..6.0)));
    let shore =
        |angle: f64| waves.iter().map(|(count, phase)| 30.0 / count * libm::sin(count * angle + phase)).sum::<f64>();
    let mut level = Level::new();
    level.add_ring(Role::Walkable, circle(DVec2::ZERO, walls, |angle| 100.0 + shore(angle)));
    level
}

/// What some of the [`rooms`] have.
#[derive(Clone, Copy, Debug)]
pub enum Furniture {
    /// Nothing.
    Bare,
    /// A patch with the tag `mud`.
    Mud,
    /// A link through a wall.
    Links,
    /// A door, which may be closed.
    Doors,
}

/// `side` by `side` rooms of 10, with an opening of 2 in each wall.
pub fn rooms(side: u32, furniture: Furniture, random: &mut Random) -> Level {
    let mut level = square(side);
    for (corner, reach) in
        plots(side + 1).flat_map(|corner| [[4.0, 0.2], [0.2, 4.0]].map(|it| (corner, DVec2::from(it))))
    {
        level.add_ring(Role::Obstacle, rectangle((corner - reach).into(), (corner + reach).into()));
    }
    for (corner, number) in plots(side).filter(|corner| corner.x > 0.0).zip(0..) {
        let at = |x: f64, y: f64| corner + DVec2::new(x, y);
        match furniture {
            _ if random.random_bool(0.2) => {}
            Furniture::Bare => {}
            Furniture::Mud => {
                level.add_area(TaggedArea::new("mud", rectangle(at(3.0, 3.0).into(), at(7.0, 7.0).into())))
            }
            Furniture::Links => level.add_link(OffMapLink::new("jump", at(-1.5, 2.0), at(1.5, 2.0))),
            Furniture::Doors => {
                let door = Door::new(format!("door {number}"), at(0.0, 4.0), at(0.0, 6.0));
                level.add_door(if random.random() { door.closed() } else { door });
            }
        }
    }
    level
}
