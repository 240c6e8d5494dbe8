//! Where a map's cells lie, in the pixels that it is drawn in and in the level.

use std::collections::BTreeSet;

use glam::{DAffine2, DMat2, DVec2};
use roxmltree::Node;

use super::attributes::{pair, text, value};
use crate::boundary::{around_set, chain};
use crate::error::LevelError;
use crate::text::quote;

/// Every other row or column is shifted by half a tile. Diamonds are hexagons with two sides of no length.
#[derive(Clone, Copy)]
pub struct Stagger {
    /// The one along which the shifted lines follow each other.
    axis: usize,
    shifts_even: bool,
    side: i32,
}

#[derive(Clone, Copy)]
pub enum Orientation {
    Orthogonal,
    Isometric,
    Staggered(Stagger),
}

pub struct Grid {
    pub tile: DVec2,
    pub orientation: Orientation,
}

/// From the coordinates of objects on an isometric grid to pixels, from the top of the first diamond.
pub fn from_isometric(tile: DVec2) -> DMat2 {
    DMat2::from_cols(tile / 2.0, tile.with_x(-tile.x) / 2.0) / tile.y
}

impl Grid {
    pub fn of(map: Node) -> Result<Self, LevelError> {
        const LARGEST: f64 = 16_384.0;
        let tile = pair(map, ["tilewidth", "tileheight"], DVec2::ZERO)?;
        if !(tile.cmpgt(DVec2::ZERO) & tile.cmple(DVec2::splat(LARGEST))).all() {
            return Err(LevelError::new(format!("the map's tiles must be from 1 to {LARGEST} pixels a side")));
        }
        let (axis, shifts_even) =
            (usize::from(text(map, "staggeraxis") != Some("x")), text(map, "staggerindex") == Some("even"));
        let orientation = match text(map, "orientation").unwrap_or("orthogonal") {
            "orthogonal" => Orientation::Orthogonal,
            "isometric" => Orientation::Isometric,
            "staggered" => Orientation::Staggered(Stagger { axis, shifts_even, side: 0 }),
            "hexagonal" => {
                let side = i32::from(value::<u16>(map, "hexsidelength")?.unwrap_or(0)).min(tile[axis] as i32);
                Orientation::Staggered(Stagger { axis, shifts_even, side })
            }
            other => {
                return Err(LevelError::new(format!(
                    "the map is {}, and not orthogonal, isometric, staggered or hexagonal",
                    quote(other)
                )));
            }
        };
        Ok(Self { tile, orientation })
    }

    pub fn is_hexagonal(&self) -> bool {
        matches!(self.orientation, Orientation::Staggered(Stagger { side: 1.., .. }))
    }

    pub fn objects_to_pixels(&self) -> DMat2 {
        if let Orientation::Isometric = self.orientation { from_isometric(self.tile) } else { DMat2::IDENTITY }
    }

    pub fn pixels_to_level(&self) -> DAffine2 {
        match self.orientation {
            Orientation::Isometric => DAffine2::from_mat2((from_isometric(self.tile) * self.tile.y).inverse()),
            _ => DAffine2::from_scale(self.tile.recip()),
        }
    }

    /// The top left of the box round a cell, in pixels.
    pub fn corner(&self, cell: [i32; 2]) -> DVec2 {
        let at = DVec2::from(cell.map(f64::from));
        match self.orientation {
            Orientation::Orthogonal => at * self.tile,
            Orientation::Isometric => from_isometric(self.tile) * at * self.tile.y - DVec2::X * self.tile.x / 2.0,
            Orientation::Staggered(Stagger { axis, shifts_even, side }) => {
                let (mut corner, is_shifted) = (at * self.tile, (cell[axis] & 1 == 0) == shifts_even);
                corner[axis] = at[axis] * (self.tile[axis] + f64::from(side)) / 2.0;
                corner[1 - axis] += if is_shifted { self.tile[1 - axis] / 2.0 } else { 0.0 };
                corner
            }
        }
    }

    /// The rings round some cells on a lattice, and what takes that to the level.
    pub fn outline(&self, cells: &BTreeSet<[i32; 2]>) -> (Vec<Vec<[i32; 2]>>, DAffine2) {
        let Orientation::Staggered(Stagger { axis, side, .. }) = self.orientation else {
            return (around_set(cells), DAffine2::IDENTITY);
        };
        // The lattice is of half pixels.
        let (size, mut edges) = (self.tile.as_ivec2(), BTreeSet::new());
        let (tip, across) = (size[axis] - side, size[1 - axis]);
        let hexagon = [
            [0, across],
            [tip, 0],
            [tip + 2 * side, 0],
            [2 * size[axis], across],
            [tip + 2 * side, 2 * across],
            [tip, 2 * across],
        ];
        for &cell in cells {
            let corner = (self.corner(cell) * 2.0).as_ivec2();
            let corners = hexagon.map(|at| corner.saturating_add([at[axis], at[1 - axis]].into()).to_array());
            for (from, to) in
                (0..6).map(|index| (corners[index], corners[(index + 1) % 6])).filter(|(from, to)| from != to)
            {
                if !edges.remove(&[to, from]) {
                    edges.insert([from, to]);
                }
            }
        }
        (chain(edges.into_iter().collect()), DAffine2::from_scale(0.5 / self.tile))
    }

    /// The same for a whole box of cells.
    pub fn outline_of_box(&self, [min, max]: [[i32; 2]; 2]) -> (Vec<Vec<[i32; 2]>>, DAffine2) {
        // Cells two lines apart can touch, so only those three deep are sure to be inside.
        const RIM: i32 = 3;
        let near_ends = |axis: usize| {
            (0..RIM)
                .flat_map(move |depth| [min[axis] + depth, max[axis] - depth])
                .filter(move |at| (min[axis]..=max[axis]).contains(at))
        };
        let rows = near_ends(1).flat_map(|y| (min[0]..=max[0]).map(move |x| [x, y]));
        let columns = near_ends(0).flat_map(|x| (min[1]..=max[1]).map(move |y| [x, y]));
        let (mut rings, place) = self.outline(&rows.chain(columns).collect());
        let area = |ring: &Vec<[i32; 2]>| {
            let edges = ring.iter().zip(ring.iter().cycle().skip(1));
            edges
                .map(|(from, to)| i128::from(from[0]) * i128::from(to[1]) - i128::from(from[1]) * i128::from(to[0]))
                .sum::<i128>()
        };
        // The hole inside the rim runs the other way.
        let sense = rings.iter().map(area).sum::<i128>().signum();
        rings.retain(|ring| area(ring).signum() == sense);
        (rings, place)
    }
}
