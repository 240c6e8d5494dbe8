//! Well-known text. Polygons are walkable, and lines are walls.
//!
//! The `wkt` crate reads one geometry, says nothing of where a fault is, and recurses without a
//! bound. So the text is first cut into geometries here, and checked for what it would not place.

use std::str::FromStr;

use cmm_build::{Level, Role};
use glam::DVec2;
use wkt::Wkt;

use super::Source;
use crate::drawing::{Drawing, Ring};
use crate::error::LevelError;
use crate::text::{MAX_NESTING, quote};

const KEYWORDS: [&str; 7] =
    ["POINT", "MULTIPOINT", "LINESTRING", "MULTILINESTRING", "POLYGON", "MULTIPOLYGON", "GEOMETRYCOLLECTION"];

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = source.text();
    let mut drawing = Drawing::planar(false);
    drawing.usual_role = Some((Role::Walkable, "as is usual in WKT"));
    drawing.lonlat = Some(tokens(&text).take(2).any(|token| token.1.eq_ignore_ascii_case("SRID=4326")));
    for (offset, geometry) in geometries(&text)? {
        let fail = |cause| LevelError::in_text(&text, offset, format!("in the geometry that starts here: {cause}"));
        add(&mut drawing, &Wkt::from_str(&geometry).map_err(fail)?)?;
    }
    Ok(drawing)
}

/// Brackets, separators and the words between them, each with its offset.
fn tokens(text: &str) -> impl Iterator<Item = (usize, &str)> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        while rest.starts_with('#') || rest.starts_with("--") {
            rest = rest.split_once('\n')?.1.trim_start();
        }
        let offset = text.len() - rest.len();
        let end = rest.find(|c: char| c.is_whitespace() || "(),;\"".contains(c)).unwrap_or(rest.len());
        let token;
        (token, rest) = rest.split_at_checked(end.max(1))?;
        Some((offset, token))
    })
}

/// Each top-level geometry with its offset, respelt as the crate expects it.
fn geometries(text: &str) -> Result<Vec<(usize, String)>, LevelError> {
    let (mut found, mut source, mut start) = (Vec::new(), String::new(), 0);
    let (mut depth, mut numbers) = (0, 0);
    // Of the list being read. A missing comma must not pass for a height and a measure.
    let mut dimension = None;
    // Lone points are dropped, so they do not count.
    let (mut points, mut is_point) = (0, false);
    for (offset, token) in tokens(text) {
        let fail = |cause: String| Err(LevelError::in_text(text, offset, cause));
        if source.is_empty() {
            if [",", ";", "\""].contains(&token) || token.to_ascii_uppercase().starts_with("SRID=") {
                continue;
            }
            start = offset;
        }
        let mut ends = false;
        match token {
            "(" | ")" | "," if numbers == 1 => {
                return fail("a point needs two coordinates; decimals take a point, not a comma".into());
            }
            ")" | "," if numbers > 0 && *dimension.get_or_insert(numbers) != numbers => {
                return fail(
                    "this point and the one before it differ in how many numbers they have; is a comma missing?".into(),
                );
            }
            "(" if depth == MAX_NESTING => {
                return fail(format!("brackets nest deeper than the limit of {MAX_NESTING}"));
            }
            ")" if depth == 0 => return fail("this bracket closes nothing".into()),
            "(" | ")" | "," => {
                depth = depth + usize::from(token == "(") - usize::from(token == ")");
                (ends, numbers, dimension) = (depth == 0, 0, dimension.filter(|_| token == ","));
                source.push_str(token);
            }
            _ if is_keyword(token) => {
                ends = depth == 0 && token.eq_ignore_ascii_case("EMPTY");
                let keyword = token.to_ascii_uppercase();
                let stem = keyword.trim_end_matches(['Z', 'M']);
                if !stem.is_empty() && stem != "EMPTY" {
                    is_point = stem.ends_with("POINT");
                }
                // Heights and measures are dropped, so their tags go too.
                source.push_str(stem);
                source.push(' ');
            }
            _ if depth == 0 => return fail(format!("expected a geometry such as POLYGON, found {}", quote(token))),
            _ if numbers == 4 => return fail("a point has more than four numbers; is a comma missing?".into()),
            _ if token.parse().is_ok_and(f64::is_finite) => {
                numbers += 1;
                points += usize::from(numbers == 1 && !is_point);
                if points > Level::MAX_POINTS {
                    return fail(format!("there are more than the limit of {} points", Level::MAX_POINTS));
                }
                if numbers <= 2 {
                    source.push_str(token.trim_start_matches('+'));
                    source.push(' ');
                }
            }
            _ => return fail(format!("expected a finite number, found {}", quote(token))),
        }
        if ends {
            found.push((start, std::mem::take(&mut source)));
        }
    }
    match source.is_empty() {
        true => Ok(found),
        false => Err(LevelError::in_text(text, text.trim_end().len(), "the file ends inside a geometry")),
    }
}

fn is_keyword(token: &str) -> bool {
    token.starts_with(char::is_alphabetic) && {
        let upper = token.to_ascii_uppercase();
        let stem = upper.trim_end_matches(['Z', 'M']);
        stem.is_empty() || stem == "EMPTY" || KEYWORDS.contains(&stem)
    }
}

fn add(drawing: &mut Drawing, geometry: &Wkt<f64>) -> Result<(), LevelError> {
    let line = |line: &wkt::types::LineString<f64>| -> Ring {
        line.coords().iter().map(|at| DVec2::new(at.x, at.y)).collect()
    };
    let mut add_polygon =
        |polygon: &wkt::types::Polygon<f64>| drawing.add_polygon(None, polygon.rings().iter().map(line).collect());
    match geometry {
        Wkt::Point(_) | Wkt::MultiPoint(_) => Ok(()),
        Wkt::Polygon(polygon) => add_polygon(polygon),
        Wkt::MultiPolygon(parts) => parts.polygons().iter().try_for_each(add_polygon),
        Wkt::LineString(wall) => drawing.add_wall(line(wall)),
        Wkt::MultiLineString(parts) => parts.line_strings().iter().try_for_each(|wall| drawing.add_wall(line(wall))),
        Wkt::GeometryCollection(parts) => parts.geometries().iter().try_for_each(|part| add(drawing, part)),
    }
}
