//! Labels on a picture, and a strip below it with a title, a key and a scale.

use glam::{DVec2, Vec2};

use super::{Colour, Picture, Shape};

/// The width and the height of a letter, in pixels.
pub const LETTER: Vec2 = Vec2::new(7.0, 16.0);
const INK: Colour = [20, 24, 32, 255];
const PAPER: Colour = [255, 255, 255, 255];
const MARGIN: f32 = 10.0;
const ROW: f32 = 22.0;

fn width_of(text: &str) -> f32 {
    LETTER.x * text.chars().count() as f32
}

impl Picture {
    fn rectangle(&mut self, corner: Vec2, size: Vec2, colour: Colour) {
        let ring = vec![corner, corner + size.with_y(0.0), corner + size, corner + size.with_x(0.0)];
        self.shapes.push((Shape::Area(vec![ring]), colour));
    }

    /// Each is put near its point, and left out if there is no room for it there.
    pub(super) fn add_labels(&mut self, labels: impl IntoIterator<Item = (DVec2, String)>) {
        let mut taken: Vec<[Vec2; 2]> = Vec::new();
        for (point, text) in labels {
            let (size, at) = (Vec2::new(width_of(&text) + 4.0, LETTER.y), self.pixel(point));
            let offsets = [[8.0, -8.0], [-size.x - 8.0, -8.0], [-size.x / 2.0, -26.0], [-size.x / 2.0, 10.0]];
            let room = (self.size.as_vec2() - size).max(Vec2::ZERO);
            let is_free = |corner: &Vec2| {
                corner.clamp(Vec2::ZERO, room) == *corner
                    && taken.iter().all(|[min, max]| corner.cmpge(*max).any() || (*corner + size).cmple(*min).any())
            };
            if let Some(corner) = offsets.into_iter().map(|offset| (at + Vec2::from(offset)).round()).find(is_free) {
                taken.push([corner, corner + size]);
                self.rectangle(corner, size, [255, 255, 255, 215]);
                self.shapes.push((Shape::Text(corner + Vec2::X * 2.0, text), INK));
            }
        }
    }

    /// It makes the picture larger, so nothing of the level can be added after it.
    pub(super) fn add_legend(&mut self, title: &str, key: &[(Colour, String)]) {
        const LEAST_WIDTH: u32 = 640;
        const SWATCH: f32 = 16.0;
        let (width, top) = (self.size.x.max(LEAST_WIDTH) as f32, self.size.y as f32);
        let (mut next, mut entries) = (Vec2::new(MARGIN, top + MARGIN + ROW), Vec::new());
        let decades = std::iter::successors(Some(0.001), |decade| Some(decade * 10.0));
        let mut lengths = decades.flat_map(|decade: f64| [1.0, 2.0, 5.0].map(|digit| digit * decade));
        let metres = lengths.find(|metres| metres * self.scale.x >= 60.0).unwrap_or(1.0);
        let swatches = key.iter().map(|(colour, words)| (*colour, Vec2::splat(SWATCH), words.clone()));
        let bar = (INK, Vec2::new((metres * self.scale.x) as f32, 3.0), format!("{} m", metres as f32));
        for (colour, size, words) in swatches.chain([bar]) {
            let length = size.x + 6.0 + width_of(&words);
            if next.x + length > width - MARGIN {
                next = Vec2::new(MARGIN, next.y + ROW);
            }
            entries.push((next, colour, size, words));
            next.x += length + 16.0;
        }
        self.rectangle(Vec2::new(self.size.x as f32, 0.0), Vec2::new(width, top), PAPER);
        self.size = Vec2::new(width, next.y + ROW + MARGIN / 2.0).as_uvec2();
        self.rectangle(Vec2::new(0.0, top), self.size.as_vec2(), PAPER);
        self.shapes.push((Shape::Text(Vec2::new(MARGIN, top + MARGIN), title.into()), INK));
        for (corner, colour, size, words) in entries {
            self.rectangle(corner + Vec2::Y * (SWATCH - size.y) / 2.0, size, colour);
            self.shapes.push((Shape::Text((corner + Vec2::X * (size.x + 6.0)).round(), words), INK));
        }
    }
}
