//! The values of a scenario that can be written in several ways.

use cmm_crowd::Position;
use cmm_crowd::internal::{are_level, distance_outside};
use glam::DVec2;
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

/// A number that may differ from agent to agent.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "expected a number, a list of them, { min, max }, or { mean, deviation } with an optional min and max"
)]
pub enum Distribution {
    Fixed(f64),
    /// One after the other, over and over.
    InTurn(Vec<f64>),
    Normal {
        mean: f64,
        deviation: f64,
        min: Option<f64>,
        max: Option<f64>,
    },
    Uniform {
        min: f64,
        max: f64,
    },
}

impl Distribution {
    /// The least and the greatest value that it gives. Not a number, if it is malformed.
    pub fn range(&self) -> [f64; 2] {
        match *self {
            Self::Fixed(value) => [value; 2],
            Self::InTurn(ref values) if values.iter().any(|value| value.is_nan()) => [f64::NAN; 2],
            Self::InTurn(ref values) => {
                [f64::min, f64::max].map(|pick| values.iter().copied().reduce(pick).unwrap_or(f64::NAN))
            }
            Self::Uniform { min, max } => [min, max],
            Self::Normal { mean, deviation, .. } if !(mean.is_finite() && deviation >= 0.0) => [f64::NAN; 2],
            Self::Normal { mean, deviation, min, max } => {
                [min.unwrap_or(mean - 3.0 * deviation), max.unwrap_or(mean + 3.0 * deviation)]
            }
        }
    }

    pub fn draw(&self, turn: u64, random: &mut Pcg64Mcg) -> f64 {
        const TRIES: usize = 100;
        let [least, most] = self.range();
        match *self {
            Self::Fixed(value) => value,
            Self::InTurn(ref values) => values[turn as usize % values.len()],
            Self::Uniform { min, max } => min + (max - min) * random.random::<f64>(),
            Self::Normal { mean, deviation, .. } => {
                let mut normal = || {
                    let (size, angle) = (1.0 - random.random::<f64>(), std::f64::consts::TAU * random.random::<f64>());
                    mean + deviation * (-2.0 * libm::log(size)).sqrt() * libm::cos(angle)
                };
                (0..TRIES)
                    .map(|_| normal())
                    .find(|value| (least..=most).contains(value))
                    .unwrap_or(mean.clamp(least, most))
            }
        }
    }
}

/// A point, an area, or the name of either.
#[derive(Clone, Debug, Deserialize)]
#[serde(untagged)]
#[serde(
    expecting = "expected a place: a name, a point [x, y], a box [x0, y0, x1, y1], a list of three or more points, or { at = PLACE, z = HEIGHT }"
)]
pub enum Place {
    Named(String),
    Numbers(Vec<f64>),
    Ring(Vec<[f64; 2]>),
    /// On the floor at a height.
    Raised {
        at: Box<Place>,
        z: f64,
    },
}

/// A place, looked up.
#[derive(Clone, Debug)]
pub enum Shape {
    Point(Position),
    Area(Region),
}

/// A ring, and the height of its floor.
#[derive(Clone, Debug)]
pub struct Region {
    pub ring: Vec<DVec2>,
    pub height: Option<f64>,
}

impl Region {
    pub fn holds(&self, place: Position) -> bool {
        are_level(place, Position::new(*place, self.height)) && distance_outside(&self.ring, *place) == 0.0
    }
}

pub fn area_of(ring: &[DVec2]) -> f64 {
    ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| (a - ring[0]).perp_dot(b - ring[0])).sum::<f64>().abs()
        / 2.0
}

pub fn bounds_of(ring: &[DVec2]) -> [DVec2; 2] {
    ring.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], &at| [min.min(at), max.max(at)])
}

impl Place {
    /// A name has no shape of its own.
    pub fn shape(&self) -> Result<Shape, &'static str> {
        let ring = match self {
            Self::Named(_) => return Err("a named place must be given by its coordinates"),
            Self::Numbers(numbers) => match numbers[..] {
                [x, y] if x.is_finite() && y.is_finite() => return Ok(Shape::Point([x, y].into())),
                [x, y, z] if (x + y + z).is_finite() => return Ok(Shape::Point([x, y, z].into())),
                [x0, y0, x1, y1] => vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1]],
                _ => return Err("a point is two or three finite numbers, and a box is four"),
            },
            Self::Ring(ring) => ring.clone(),
            Self::Raised { z, .. } if !z.is_finite() => return Err("a height must be finite"),
            Self::Raised { at, z } => {
                return at.shape().map(|shape| match shape {
                    Shape::Point(point) => Shape::Point(point.extend(*z).into()),
                    Shape::Area(region) => Shape::Area(Region { height: Some(*z), ..region }),
                });
            }
        };
        let ring: Vec<DVec2> = ring.into_iter().map(DVec2::from).collect();
        Some(Shape::Area(Region { ring: ring.clone(), height: None }))
            .filter(|_| area_of(&ring).is_normal())
            .ok_or("an area needs finite corners, and some width and height")
    }
}
