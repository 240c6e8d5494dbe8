//! Draws a match as a GIF.

use std::io::Write;

use anyhow::Result;
use cmm_build::DVec2;
use tiny_skia::{Color, FillRule, Paint, Path, PathBuilder, Pixmap, Stroke, Transform};

use crate::field::SIZE;
use crate::game::Game;

const PIXELS_PER_METRE: f32 = 5.0;
/// In hundredths of a second.
const DELAY: u16 = 8;

#[derive(Clone, Copy)]
enum Ink {
    Wall,
    Grass,
    Mud,
    Water,
    Marking,
    West,
    East,
}

/// In the order of [`Ink`].
const PALETTE: [[u8; 3]; 7] =
    [[60, 60, 66], [226, 232, 214], [196, 172, 132], [150, 196, 230], [20, 20, 20], [20, 90, 210], [215, 50, 40]];

/// A film that is being written.
pub struct Film<W: Write> {
    encoder: gif::Encoder<W>,
    /// Its red channel is an index into the palette.
    canvas: Pixmap,
}

fn outline(rings: impl IntoIterator<Item = impl AsRef<[DVec2]>>) -> Option<Path> {
    let mut builder = PathBuilder::new();
    for ring in rings {
        let (first, rest) = ring.as_ref().split_first()?;
        builder.move_to(first.x as f32, first.y as f32);
        rest.iter().for_each(|point| builder.line_to(point.x as f32, point.y as f32));
        builder.close();
    }
    builder.finish()
}

impl<W: Write> Film<W> {
    /// One with no pictures yet.
    pub fn new(output: W) -> Result<Self> {
        let [width, height] = SIZE.to_array().map(|side| (side as f32 * PIXELS_PER_METRE) as u16);
        let mut encoder = gif::Encoder::new(output, width, height, PALETTE.as_flattened())?;
        encoder.set_repeat(gif::Repeat::Infinite)?;
        Ok(Self { encoder, canvas: Pixmap::new(width.into(), height.into()).expect("the field has a size") })
    }

    /// Fills a path, or draws it with a line of some width.
    fn draw(&mut self, path: Option<Path>, ink: Ink, width: Option<f32>) {
        let Some(path) = path else { return };
        let mut paint = Paint { anti_alias: false, ..Paint::default() };
        paint.set_color_rgba8(ink as u8, 0, 0, 255);
        let y_up = Transform::from_row(PIXELS_PER_METRE, 0.0, 0.0, -PIXELS_PER_METRE, 0.0, self.canvas.height() as f32);
        match width {
            Some(width) => self.canvas.stroke_path(&path, &paint, &Stroke { width, ..Stroke::default() }, y_up, None),
            None => self.canvas.fill_path(&path, &paint, FillRule::EvenOdd, y_up, None),
        }
    }

    /// Adds a picture of a game as it stands.
    pub fn add(&mut self, game: &Game) -> Result<()> {
        let map = game.crowd.map();
        self.canvas.fill(Color::from_rgba8(Ink::Grass as u8, 0, 0, 255));
        for area in map.areas() {
            self.draw(outline(&area.rings), if area.tag == "water" { Ink::Water } else { Ink::Mud }, None);
        }
        let (ground, field) = (map.outline(), crate::field::rectangle(SIZE / 2.0, SIZE.into()).to_vec());
        let borders = ground.polygons.iter().flat_map(|polygon| polygon.holes.iter().chain([&polygon.exterior]));
        self.draw(outline(borders.chain([&field])), Ink::Wall, None);
        let lines = map.links().iter().map(|link| link.ends).chain(map.doors().iter().map(|door| door.ends));
        self.draw(outline(lines), Ink::Marking, Some(0.3));
        for (army, ink) in game.armies.iter().zip([Ink::West, Ink::East]) {
            for id in army.units() {
                let (unit, facing) = (game.crowd.agent(id)?, game.crowd.navigation(id)?.facing);
                self.draw(
                    PathBuilder::from_circle(unit.position.x as f32, unit.position.y as f32, unit.radius as f32),
                    ink,
                    None,
                );
                if unit.radius > 1.0 {
                    self.draw(
                        outline([[unit.position, unit.position + facing * 1.5 * unit.radius]]),
                        Ink::Marking,
                        Some(0.4),
                    );
                }
            }
        }
        let indices = Vec::from_iter(self.canvas.pixels().iter().map(|pixel| pixel.red()));
        let picture =
            gif::Frame::from_indexed_pixels(self.canvas.width() as u16, self.canvas.height() as u16, indices, None);
        Ok(self.encoder.write_frame(&gif::Frame { delay: DELAY, ..picture })?)
    }

    /// Ends the film, and gives its output back.
    pub fn finish(self) -> Result<W> {
        Ok(self.encoder.into_inner()?)
    }
}
