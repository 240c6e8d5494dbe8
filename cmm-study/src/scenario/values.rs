//! Places, which can be written in several ways.

use serde::Deserialize;

use crate::shape::{Region, Shape};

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
        Some(Shape::area(ring)).filter(Shape::is_sound).ok_or("an area needs finite corners, and some width and height")
    }
}
