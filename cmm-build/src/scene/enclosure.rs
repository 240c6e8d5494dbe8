//! Whether a point is inside a solid. The solid may lack its bottom, and overlap others.

use glam::{DVec2, DVec3};

use super::soup::{Face, Kind, Soup};
use super::walker::SLACK;

const DIRECTIONS: u32 = 7;
/// A ray that has passed so many faces without leaving a solid is taken to be in the open.
const MOST_HITS: usize = 64;

/// It is if every way to the side and the way up leave more solids than they enter, besides so many `rooms`.
/// A room's faces look inwards.
pub fn is_enclosed(soup: &Soup, point: DVec3, rooms: i32) -> bool {
    let sideways = (0..DIRECTIONS).map(|turn| {
        let (sine, cosine) = libm::sincos(0.3 + std::f64::consts::TAU * f64::from(turn) / f64::from(DIRECTIONS));
        DVec2::new(cosine, sine).extend(0.0)
    });
    [DVec3::new(1e-4, 2e-4, 1.0)].into_iter().chain(sideways).all(|way| leaves_a_solid(soup, point, way, rooms))
}

fn leaves_a_solid(soup: &Soup, from: DVec3, way: DVec3, rooms: i32) -> bool {
    let is_real = |face: &Face| face.kind != Kind::Bridge;
    // Ground is counted apart, as a ray may go into a hill and never come out.
    let (mut reached, mut exits) = (0.0, [0; 2]);
    for _ in 0..MOST_HITS {
        let Some(next) = soup.first_hit(from, way, [reached, f64::INFINITY], is_real) else { return false };
        // Solids that touch have faces at one distance, and so has a wall with two sides.
        soup.cast(from, way, [reached, next + SLACK], |_, face| {
            let is_exit = (face.normal().dot(way) > 0.0) != (face.kind == Kind::Flipped);
            exits[usize::from(face.is_ground())] += i32::from(is_real(face)) * if is_exit { 1 } else { -1 };
            f64::INFINITY
        });
        if exits[0] > rooms || exits[1] > rooms {
            return true;
        }
        reached = next + SLACK;
    }
    false
}
