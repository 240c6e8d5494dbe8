//! A picture as PNG.

use anyhow::{Context, Result};
use glam::Vec2;
use noto_sans_mono_bitmap::{FontWeight, RasterHeight, get_raster};
use tiny_skia::{Color, FillRule, LineCap, LineJoin, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use super::legend::LETTER;
use super::{Colour, Picture, Shape};

fn colour_of([red, green, blue, opacity]: Colour) -> Color {
    Color::from_rgba8(red, green, blue, opacity)
}

fn path_of(lines: &[Vec<Vec2>]) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for (first, rest) in lines.iter().filter_map(|line| line.split_first()) {
        builder.move_to(first.x, first.y);
        rest.iter().for_each(|at| builder.line_to(at.x, at.y));
    }
    builder.finish()
}

pub fn encode(picture: &Picture) -> Result<Vec<u8>> {
    Ok(render(picture)?.encode_png()?)
}

pub fn render(picture: &Picture) -> Result<Pixmap> {
    let mut pixmap = Pixmap::new(picture.size.x, picture.size.y).context("the picture is too large")?;
    pixmap.fill(colour_of(picture.background));
    paint(picture, &mut pixmap);
    Ok(pixmap)
}

pub fn paint(picture: &Picture, pixmap: &mut Pixmap) {
    for (shape, colour) in &picture.shapes {
        // A dot that is no larger than a pixel is set directly, which is a hundred times quicker.
        if let Shape::Disc { centre, radius: ..=0.6 } = *shape {
            let (at, size) = (centre.floor().as_ivec2(), picture.size.as_ivec2());
            if at.min_element() >= 0 && at.cmplt(size).all() {
                pixmap.pixels_mut()[(at.y * size.x + at.x) as usize] = colour_of(*colour).premultiply().to_color_u8();
            }
            continue;
        }
        if let Shape::Text(corner, text) = shape {
            write(pixmap, *corner, text, *colour);
            continue;
        }
        let mut paint = Paint::default();
        paint.set_color(colour_of(*colour));
        let path = match shape {
            Shape::Area(lines) | Shape::Lines { lines, .. } => path_of(lines),
            Shape::Disc { centre, radius } => PathBuilder::from_circle(centre.x, centre.y, *radius),
            Shape::Text(..) => None,
        };
        let Some(path) = path else { continue };
        if let Shape::Lines { width, .. } = *shape {
            let stroke = Stroke { width, line_cap: LineCap::Round, line_join: LineJoin::Round, ..Stroke::default() };
            pixmap.stroke_path(&path, &paint, &stroke, Transform::identity(), None);
        } else {
            pixmap.fill_path(&path, &paint, FillRule::EvenOdd, Transform::identity(), None);
        }
    }
}

/// A letter that the font lacks shows as a question mark. The pixmap is opaque.
fn write(pixmap: &mut Pixmap, corner: Vec2, text: &str, colour: Colour) {
    let raster = |letter| get_raster(letter, FontWeight::Regular, RasterHeight::Size16);
    let (width, height, bytes) = (pixmap.width() as i32, pixmap.height() as i32, pixmap.data_mut());
    for (letter, index) in text.chars().filter_map(|letter| raster(letter).or_else(|| raster('?'))).zip(0..) {
        let corner = (corner + Vec2::X * LETTER.x * index as f32).as_ivec2();
        for (row, y) in letter.raster().iter().zip(corner.y..).filter(|row| (0..height).contains(&row.1)) {
            for (&cover, x) in row.iter().zip(corner.x..).filter(|pixel| (0..width).contains(&pixel.1)) {
                for (byte, ink) in bytes[4 * (y * width + x) as usize..][..3].iter_mut().zip(colour) {
                    *byte =
                        ((u32::from(*byte) * u32::from(255 - cover) + u32::from(ink) * u32::from(cover)) / 255) as u8;
                }
            }
        }
    }
}
