//! Where Tiled draws a tile or an object, in pixels.

use std::f64::consts::FRAC_PI_3;

use glam::{DAffine2, DMat2, DVec2, Vec2Swizzles};

use super::document::{Object, Placed};
use super::grid::{Grid, Orientation, from_isometric};
use crate::curves::pose;

fn shift(offset: DVec2) -> DAffine2 {
    DAffine2::from_translation(offset)
}

/// For an object's own outline. `to_pixels` is from the coordinates of objects.
pub fn of_outline(object: &Object, to_pixels: DMat2) -> DAffine2 {
    pose(to_pixels * object.position, object.degrees.to_radians()) * DAffine2::from_mat2(to_pixels)
}

/// For the unit square that a tile's image fills.
pub fn of_cell(placed: &Placed, cell: [i32; 2], grid: &Grid) -> DAffine2 {
    let image = if placed.flips[2] && !grid.is_hexagonal() { placed.tile().size.yx() } else { placed.tile().size };
    // An image stands on the bottom left corner of its cell's box, whatever its size.
    let room = if placed.set.fills_cell { grid.tile } else { image };
    shift(grid.corner(cell) + DVec2::Y * (grid.tile.y - room.y)) * fitted(placed, image, room)
}

/// The same for an object that is a tile.
pub fn of_tile_object(placed: &Placed, object: &Object, grid: &Grid) -> DAffine2 {
    let room = Some(object.size).filter(|size| size.min_element() > 0.0).unwrap_or(placed.tile().size);
    let anchor = match (&*placed.set.alignment, grid.orientation) {
        ("topleft", _) => [0.0, 0.0],
        ("top", _) => [0.5, 0.0],
        ("topright", _) => [1.0, 0.0],
        ("left", _) => [0.0, 0.5],
        ("center", _) => [0.5, 0.5],
        ("right", _) => [1.0, 0.5],
        ("bottomright", _) => [1.0, 1.0],
        ("bottom", _) | ("" | "unspecified", Orientation::Isometric) => [0.5, 1.0],
        _ => [0.0, 1.0],
    };
    pose(grid.objects_to_pixels() * object.position, object.degrees.to_radians())
        * shift(-room * DVec2::from(anchor))
        * fitted(placed, placed.tile().size, room)
}

fn fitted(placed: &Placed, image: DVec2, room: DVec2) -> DAffine2 {
    let image = image.max(DVec2::ONE);
    let scale = if placed.set.keeps_aspect { DVec2::splat((room / image).min_element()) } else { room / image };
    shift((room - image * scale) / 2.0 + placed.set.offset * scale) * DAffine2::from_scale(image * scale)
}

/// From a tile's collision shape to that unit square.
pub fn of_collision_shape(placed: &Placed, shape: &Object, grid: &Grid) -> DAffine2 {
    let (size, [across, down, diagonal, third]) = (placed.tile().size.max(DVec2::ONE), placed.flips);
    let in_image = match placed.set.isometric_grid {
        Some(diamond) => {
            shift(DVec2::new(diamond.x / 2.0, size.y - diamond.y)) * of_outline(shape, from_isometric(diamond))
        }
        None => of_outline(shape, DMat2::IDENTITY),
    };
    let mirror = DAffine2::from_scale([across, down].map(|flips| if flips { -1.0 } else { 1.0 }).into());
    let to_square = DAffine2::from_scale(size.recip());
    let flip = match diagonal {
        _ if grid.is_hexagonal() => {
            to_square * pose(DVec2::ZERO, FRAC_PI_3 * f64::from(u8::from(diagonal) + 2 * u8::from(third))) * mirror
        }
        true => mirror * DAffine2::from_mat2(DMat2::from_cols(DVec2::Y, DVec2::X)) * to_square,
        false => mirror * to_square,
    };
    shift(DVec2::splat(0.5)) * flip * shift(-size / 2.0) * in_image
}
