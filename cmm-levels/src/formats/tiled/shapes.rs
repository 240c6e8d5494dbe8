//! Where Tiled draws an object or a tile, and the outlines of both.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use cmm_build::Role;
use glam::{DAffine2, DMat2, DVec2};
use tiled::{LayerTile, Object, ObjectAlignment, ObjectData, ObjectShape, Tile, TileRenderSize, Tileset};

use crate::curves::{pose, unit_arc};
use crate::drawing::{Drawing, Ring, rectangle};
use crate::error::LevelError;

/// The pixels that a map is drawn in.
pub struct Screen {
    tile: DVec2,
    from_tiles: DMat2,
    from_objects: DMat2,
    is_isometric: bool,
    pub to_tiles: DAffine2,
}

fn point(x: f32, y: f32) -> DVec2 {
    DVec2::new(x.into(), y.into())
}

fn shift(offset: DVec2) -> DAffine2 {
    DAffine2::from_translation(offset)
}

/// An object's outline from its own origin, and whether it is closed.
fn outline(shape: &ObjectShape) -> Option<(Ring, bool)> {
    let line = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| point(x, y)).collect();
    match *shape {
        ObjectShape::Rect { width, height } if width != 0.0 || height != 0.0 => {
            Some((rectangle([DVec2::ZERO, point(width, height)]), true))
        }
        ObjectShape::Ellipse { width, height } => {
            Some((unit_arc(0.0, TAU).map(|at| (at + 1.0) * point(width, height) / 2.0).collect(), true))
        }
        ObjectShape::Capsule { width, height } => {
            let (size, radius) = (point(width, height), f64::from(width.min(height)) / 2.0);
            let start = if width > height { -FRAC_PI_2 } else { 0.0 };
            let cap = || unit_arc(start, PI).map(|at| size - radius + at * radius);
            Some((cap().chain(cap().map(|at| size - at)).collect(), true))
        }
        ObjectShape::Polygon { ref points } => Some((line(points), true)),
        ObjectShape::Polyline { ref points } => Some((line(points), false)),
        _ => None,
    }
}

fn add_outline(drawing: &mut Drawing, shape: &ObjectShape, role: Role, place: DAffine2) -> Result<(), LevelError> {
    let Some((points, is_closed)) = outline(shape) else { return Ok(()) };
    let points: Ring = points.into_iter().map(|at| place.transform_point2(at)).collect();
    if is_closed || role == Role::Walkable { drawing.add_area(Some(role), points) } else { drawing.add_wall(points) }
}

fn turned(object: &ObjectData, position: DVec2) -> DAffine2 {
    pose(position, f64::from(object.rotation).to_radians())
}

fn image_size(tile: &Tile) -> DVec2 {
    let (set, own) = (tile.tileset(), tile.image.as_ref());
    own.map_or(DVec2::new(set.tile_width.into(), set.tile_height.into()), |own| {
        DVec2::new(own.width.into(), own.height.into())
    })
}

fn offset_of(set: &Tileset) -> DVec2 {
    DVec2::new(set.offset_x.into(), set.offset_y.into())
}

/// Adds a tile's collision shapes, if it has any. `frame` places the unit square that its image fills.
fn add_collision(
    drawing: &mut Drawing,
    tile: &Tile,
    [across, down, diagonal]: [bool; 3],
    frame: DAffine2,
) -> Result<bool, LevelError> {
    let shapes = tile.collision.as_ref().map_or(&[][..], |layer| layer.object_data());
    let mirror = DVec2::new(if across { -1.0 } else { 1.0 }, if down { -1.0 } else { 1.0 });
    let swap = if diagonal { DMat2::from_cols(DVec2::Y, DVec2::X) } else { DMat2::IDENTITY };
    let flip =
        shift(DVec2::splat(0.5)) * DAffine2::from_mat2(DMat2::from_diagonal(mirror) * swap) * shift(DVec2::splat(-0.5));
    let place = frame * flip * DAffine2::from_scale(image_size(tile).max(DVec2::ONE).recip());
    for shape in shapes {
        add_outline(drawing, &shape.shape, Role::Obstacle, place * turned(shape, point(shape.x, shape.y)))?;
    }
    Ok(!shapes.is_empty())
}

impl Screen {
    pub fn new(tile: DVec2, from_tiles: DMat2, from_objects: DMat2, is_isometric: bool) -> Self {
        Self { tile, from_tiles, from_objects, is_isometric, to_tiles: DAffine2::from_mat2(from_tiles.inverse()) }
    }

    /// Adds the collision shapes of the tile in a cell, and says whether it has any.
    pub fn add_tile(
        &self,
        drawing: &mut Drawing,
        placed: &LayerTile,
        cell: DVec2,
        place: DAffine2,
    ) -> Result<bool, LevelError> {
        let Some(tile) = placed.get_tile() else { return Ok(false) };
        let size = match tile.tileset().tile_render_size {
            TileRenderSize::Grid => self.tile,
            TileRenderSize::Tile if placed.flip_d => DVec2::new(image_size(&tile).y, image_size(&tile).x),
            TileRenderSize::Tile => image_size(&tile),
        };
        // An image stands on the bottom left corner of its cell's box, whatever its size.
        let left = if self.is_isometric { -self.tile.x / 2.0 } else { 0.0 };
        let corner = self.from_tiles * cell + DVec2::new(left, self.tile.y - size.y) + offset_of(tile.tileset());
        let frame = place * shift(corner) * DAffine2::from_scale(size);
        add_collision(drawing, &tile, [placed.flip_h, placed.flip_v, placed.flip_d], frame)
    }

    /// Adds an object, and says whether it is a tile with collision shapes. Those count even
    /// without a role.
    pub fn add_object(
        &self,
        drawing: &mut Drawing,
        object: &Object,
        role: Option<Role>,
        place: DAffine2,
    ) -> Result<bool, LevelError> {
        let place = place * turned(object, self.from_objects * point(object.x, object.y));
        let (Some(placed), &ObjectShape::Rect { width, height }) = (object.get_tile(), &object.shape) else {
            let place = place * DAffine2::from_mat2(self.from_objects);
            return role.map_or(Ok(()), |role| add_outline(drawing, &object.shape, role, place)).map(|()| false);
        };
        let Some(tile) = placed.get_tile() else { return Ok(false) };
        let size = Some(point(width, height)).filter(|size| size.min_element() > 0.0).unwrap_or(image_size(&tile));
        let corner = offset_of(tile.tileset()) / image_size(&tile).max(DVec2::ONE) - self.anchor(tile.tileset());
        let frame = place * DAffine2::from_scale(size) * shift(corner);
        let is_shaped = add_collision(drawing, &tile, [placed.flip_h, placed.flip_v, placed.flip_d], frame)?;
        if let Some(role) = role.filter(|&role| role == Role::Walkable || !is_shaped) {
            add_outline(drawing, &ObjectShape::Rect { width: 1.0, height: 1.0 }, role, frame)?;
        }
        Ok(is_shaped)
    }

    /// The point of a tile's image, as shares of its size, that a tile object's position means.
    fn anchor(&self, set: &Tileset) -> DVec2 {
        use ObjectAlignment::*;
        DVec2::from(match set.object_alignment {
            TopLeft => [0.0, 0.0],
            Top => [0.5, 0.0],
            TopRight => [1.0, 0.0],
            Left => [0.0, 0.5],
            Center => [0.5, 0.5],
            Right => [1.0, 0.5],
            Unspecified if self.is_isometric => [0.5, 1.0],
            Unspecified | BottomLeft => [0.0, 1.0],
            Bottom => [0.5, 1.0],
            BottomRight => [1.0, 1.0],
        })
    }
}
