//! A picture as SVG.

use std::fmt::{self, Display, Formatter};

use glam::Vec2;

use super::{Colour, Picture, Shape};
use crate::escaping::markup;

pub struct Svg<'a>(pub &'a Picture);

/// `role` is `fill` or `stroke`.
fn paint(role: &str, [red, green, blue, opacity]: Colour) -> String {
    let translucent =
        if opacity < 255 { format!(r#" {role}-opacity="{:.2}""#, f32::from(opacity) / 255.0) } else { String::new() };
    format!(r##"{role}="#{red:02x}{green:02x}{blue:02x}"{translucent}"##)
}

fn write_path(f: &mut Formatter<'_>, attributes: &str, lines: &[Vec<Vec2>]) -> fmt::Result {
    write!(f, r#"<path {attributes} d=""#)?;
    for (index, at) in lines.iter().flat_map(|line| line.iter().enumerate()) {
        write!(f, "{}{:.2} {:.2}", if index == 0 { 'M' } else { 'L' }, at.x, at.y)?;
    }
    writeln!(f, r#""/>"#)
}

impl Display for Svg<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let [width, height] = self.0.size.to_array();
        write!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{width}" height="{height}" viewBox="0 0 {width} {height}""#
        )?;
        writeln!(f, r#" fill="none" fill-rule="evenodd" stroke-linecap="round" stroke-linejoin="round">"#)?;
        writeln!(f, r#"<rect width="{width}" height="{height}" {}/>"#, paint("fill", self.0.background))?;
        for &(ref shape, colour) in &self.0.shapes {
            match shape {
                Shape::Area(rings) => write_path(f, &paint("fill", colour), rings)?,
                Shape::Lines { lines, width } => {
                    write_path(f, &format!(r#"{} stroke-width="{width}""#, paint("stroke", colour)), lines)?
                }
                Shape::Text(corner, text) => {
                    let (x, y, fill) = (corner.x, corner.y + 12.0, paint("fill", colour));
                    let font = r#"font-family="monospace" font-size="11.6""#;
                    writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" {font} {fill}>{}</text>"#, markup(text))?;
                }
                Shape::Disc { centre, radius } => {
                    writeln!(
                        f,
                        r#"<circle cx="{:.2}" cy="{:.2}" r="{radius:.2}" {}/>"#,
                        centre.x,
                        centre.y,
                        paint("fill", colour)
                    )?;
                }
            }
        }
        writeln!(f, "</svg>")
    }
}
