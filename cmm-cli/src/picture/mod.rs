//! Pictures: shapes in pixels, which are then written as SVG or PNG.

mod animation;
mod clip;
mod crowd;
mod floors;
mod layers;
mod legend;
mod png;
mod study;
mod svg;

use std::path::Path;

use anyhow::{Result, bail, ensure};
use glam::{DVec2, UVec2, Vec2};

use crate::output::{extension, write_file};
pub use animation::Animation;
pub use crowd::Trails;
pub use floors::Storey;
pub use study::Quantity;

/// Red, green, blue and opacity.
type Colour = [u8; 4];

#[derive(Clone, Copy)]
pub enum Encoding {
    Svg,
    Png,
}

impl Encoding {
    pub fn of(path: &Path) -> Result<Self> {
        match extension(path).as_str() {
            "svg" => Ok(Self::Svg),
            "png" => Ok(Self::Png),
            _ => bail!("{}: a picture is a .svg or .png file", path.display()),
        }
    }
}

enum Shape {
    /// Rings, filled by the even-odd rule.
    Area(Vec<Vec<Vec2>>),
    Lines {
        lines: Vec<Vec<Vec2>>,
        width: f32,
    },
    Disc {
        centre: Vec2,
        radius: f32,
    },
    /// From its top left corner.
    Text(Vec2, String),
}

pub struct Picture {
    size: UVec2,
    /// The level's point at the centre of the picture.
    centre: DVec2,
    /// Pixels for each unit. The y part is negative if the level's y points up.
    scale: DVec2,
    storey: Storey,
    background: Colour,
    shapes: Vec<(Shape, Colour)>,
}

impl Picture {
    fn new(view: [DVec2; 2], y_down: bool, longer_side: u32, background: Colour, storey: Storey) -> Result<Self> {
        const MARGIN: f64 = 0.01;
        let extent = (view[1] - view[0]).abs();
        ensure!(extent.is_finite() && extent.min_element() > 0.0, "the view must be a box with some width and height");
        let extent = extent + 2.0 * MARGIN * extent.max_element();
        let scale = f64::from(longer_side) / extent.max_element();
        ensure!(scale.is_normal(), "the view is too small or too large to draw");
        Ok(Self {
            size: (extent * scale).round().as_uvec2().max(UVec2::ONE),
            centre: view[0].midpoint(view[1]),
            scale: DVec2::new(scale, if y_down { scale } else { -scale }),
            storey,
            background,
            shapes: Vec::new(),
        })
    }

    fn pixel(&self, point: DVec2) -> Vec2 {
        ((point - self.centre) * self.scale + self.size.as_dvec2() / 2.0).as_vec2()
    }

    /// What shapes are cut down to, in the level's units. Its border is well out of sight.
    fn clip_box(&self) -> [DVec2; 2] {
        const MARGIN: f64 = 100.0;
        let half = (self.size.as_dvec2() / 2.0 + MARGIN) / self.scale.x;
        [self.centre - half, self.centre + half]
    }

    /// The lines that come near the picture, in pixels.
    fn visible<L: IntoIterator<Item = DVec2>>(
        &self,
        lines: impl IntoIterator<Item = L>,
        are_rings: bool,
    ) -> Vec<Vec<Vec2>> {
        let clip_box = self.clip_box();
        let clipped = lines.into_iter().map(|line| clip::clip(line.into_iter().collect(), are_rings, clip_box));
        let in_pixels = clipped.map(|line| line.into_iter().map(|point| self.pixel(point)).collect::<Vec<_>>());
        in_pixels.filter(|line| self.shows(line, 8.0)).collect()
    }

    fn shows(&self, points: &[Vec2], margin: f32) -> bool {
        let [min, max] = points.iter().fold([Vec2::MAX, Vec2::MIN], |[min, max], &at| [min.min(at), max.max(at)]);
        max.cmpge(Vec2::splat(-margin)).all() && min.cmple(self.size.as_vec2() + margin).all()
    }

    fn fill<L: IntoIterator<Item = DVec2>>(&mut self, rings: impl IntoIterator<Item = L>, colour: Colour) {
        self.shapes.push((Shape::Area(self.visible(rings, true)), colour));
    }

    /// `width` is in pixels.
    fn stroke<L: IntoIterator<Item = DVec2>>(
        &mut self,
        lines: impl IntoIterator<Item = L>,
        width: f32,
        colour: Colour,
    ) {
        self.shapes.push((Shape::Lines { lines: self.visible(lines, false), width }, colour));
    }

    /// `radius` is in the level's units, and is raised to `least` pixels.
    fn disc(&mut self, centre: DVec2, radius: f64, least: f32, colour: Colour) {
        let [min, max] = self.clip_box();
        if radius > 8.0 * (max - min).max_element() {
            return self.fill([clip::part_of_disc(centre, radius, [min, max])], colour);
        }
        let (centre, radius) = (self.pixel(centre), ((radius * self.scale.x) as f32).max(least));
        if self.shows(&[centre], radius) {
            self.shapes.push((Shape::Disc { centre, radius }, colour));
        }
    }

    pub fn to_png(&self) -> Result<Vec<u8>> {
        png::encode(self)
    }

    pub fn save(&self, path: &Path, encoding: Encoding) -> Result<()> {
        match encoding {
            Encoding::Svg => write_file(path, svg::Svg(self).to_string().as_bytes()),
            Encoding::Png => write_file(path, &png::encode(self)?),
        }
    }
}
