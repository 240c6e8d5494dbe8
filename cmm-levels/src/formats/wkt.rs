//! Well-known text, with the curves and surfaces of SQL/MM. Polygons are walkable, and lines are walls.

use std::f64::consts::TAU;
use std::iter::Peekable;

use cmm_build::{Level, Role};
use glam::DVec2;

use super::Source;
use crate::curves::{circle_centre, unit_arc};
use crate::drawing::{Drawing, Ring};
use crate::error::LevelError;
use crate::systems::System;
use crate::text::{MAX_NESTING, quote};

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Points,
    Line,
    Ring,
    Arcs,
    Compound,
    Surface,
    Curves,
    Surfaces,
    Collection,
}

const KINDS: [(&str, Kind); 16] = [
    ("POINT", Kind::Points),
    ("MULTIPOINT", Kind::Points),
    ("LINESTRING", Kind::Line),
    ("LINEARRING", Kind::Ring),
    ("CIRCULARSTRING", Kind::Arcs),
    ("COMPOUNDCURVE", Kind::Compound),
    ("POLYGON", Kind::Surface),
    ("CURVEPOLYGON", Kind::Surface),
    ("TRIANGLE", Kind::Surface),
    ("MULTILINESTRING", Kind::Curves),
    ("MULTICURVE", Kind::Curves),
    ("MULTIPOLYGON", Kind::Surfaces),
    ("MULTISURFACE", Kind::Surfaces),
    ("POLYHEDRALSURFACE", Kind::Surfaces),
    ("TIN", Kind::Surfaces),
    ("GEOMETRYCOLLECTION", Kind::Collection),
];

/// Heights and measures are dropped, so their tags do not count.
fn kind_of(word: &str) -> Option<Kind> {
    let stem = word.trim_end_matches(['Z', 'M', 'z', 'm']);
    KINDS.iter().find(|entry| entry.0.eq_ignore_ascii_case(stem)).map(|entry| entry.1)
}

pub fn starts_like(text: &str) -> bool {
    tokens(text).next().is_some_and(|token| kind_of(token.1).is_some() || srid_in(token.1).is_some())
}

fn srid_in(token: &str) -> Option<&str> {
    token.split_once('=').filter(|parts| parts.0.eq_ignore_ascii_case("SRID")).map(|parts| parts.1)
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = source.text();
    let mut parser =
        Parser { text: &text, tokens: tokens(&text).peekable(), offset: 0, points: 0, drawing: Drawing::planar(false) };
    parser.drawing.usual_role = Some((Role::Walkable, "as is usual in WKT"));
    while let Some(&(offset, token)) = parser.tokens.peek() {
        parser.offset = offset;
        if let Some(code) = srid_in(token) {
            parser.state_system(code)?;
        } else if token == ")" {
            return Err(parser.error("this bracket closes nothing"));
        } else if ![",", ";", "\""].contains(&token) {
            parser.geometry(None, 0)?;
            continue;
        }
        parser.tokens.next();
    }
    Ok(parser.drawing)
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

struct Parser<'a, T: Iterator> {
    text: &'a str,
    tokens: Peekable<T>,
    /// Of the last token that was looked at.
    offset: usize,
    points: usize,
    drawing: Drawing,
}

impl<'a, T: Iterator<Item = (usize, &'a str)>> Parser<'a, T> {
    fn error(&self, cause: impl std::fmt::Display) -> LevelError {
        LevelError::in_text(self.text, self.offset, cause)
    }

    fn state_system(&mut self, code: &str) -> Result<(), LevelError> {
        // PostGIS writes these for a geometry that has none.
        let system = (!["0", "-1"].contains(&code)).then(|| System::named(code));
        if self.drawing.system.zip(system).is_some_and(|(before, now)| before != now) {
            return Err(self.error("this SRID is another kind of system than the one before it"));
        }
        self.drawing.system = self.drawing.system.or(system);
        Ok(())
    }

    fn peek(&mut self) -> Result<&'a str, LevelError> {
        let next = self.tokens.peek().copied();
        self.offset = next.map_or_else(|| self.text.trim_end().len(), |token| token.0);
        next.map(|token| token.1).ok_or_else(|| self.error("the file ends inside a geometry"))
    }

    fn take_if(&mut self, words: &[&str]) -> Result<bool, LevelError> {
        let next = self.peek()?;
        Ok(self.tokens.next_if(|_| words.iter().any(|word| word.eq_ignore_ascii_case(next))).is_some())
    }

    fn expect(&mut self, word: &str, expected: &str) -> Result<(), LevelError> {
        let found = self.peek()?;
        if self.take_if(&[word])? {
            Ok(())
        } else {
            Err(self.error(format!("expected {expected}, found {}", quote(found))))
        }
    }

    /// Inside some geometries a part needs no keyword, and is then of the `usual` kind.
    fn kind(&mut self, usual: Option<Kind>) -> Result<Kind, LevelError> {
        let word = self.peek()?;
        let Some(kind) = kind_of(word) else {
            return usual
                .ok_or_else(|| self.error(format!("expected a geometry such as POLYGON, found {}", quote(word))));
        };
        self.tokens.next();
        self.take_if(&["Z", "M", "ZM"])?;
        Ok(kind)
    }

    fn list(
        &mut self,
        depth: usize,
        mut item: impl FnMut(&mut Self) -> Result<(), LevelError>,
    ) -> Result<(), LevelError> {
        if self.take_if(&["EMPTY"])? {
            return Ok(());
        } else if depth >= MAX_NESTING {
            return Err(self.error(format!("brackets nest deeper than the limit of {MAX_NESTING}")));
        }
        self.expect("(", "an opening bracket")?;
        item(self)?;
        while self.take_if(&[","])? {
            item(self)?;
        }
        self.expect(")", "a comma or a closing bracket")
    }

    fn geometry(&mut self, usual: Option<Kind>, depth: usize) -> Result<(), LevelError> {
        match self.kind(usual)? {
            Kind::Points => self.list(depth, |parser| match parser.peek()?.parse::<f64>() {
                Ok(_) => parser.point().map(drop),
                Err(_) => parser.list(depth + 1, |parser| parser.point().map(drop)),
            }),
            Kind::Curves => self.list(depth, |parser| parser.geometry(Some(Kind::Line), depth + 1)),
            Kind::Surfaces => self.list(depth, |parser| parser.geometry(Some(Kind::Surface), depth + 1)),
            Kind::Collection => self.list(depth, |parser| parser.geometry(None, depth + 1)),
            Kind::Surface => {
                let rings = self.curves(depth)?;
                self.drawing.add_polygon(None, rings)
            }
            kind => {
                let line = self.curve(kind, depth)?;
                self.drawing.add_wall(line)
            }
        }
    }

    fn curves(&mut self, depth: usize) -> Result<Vec<Ring>, LevelError> {
        let mut curves = Vec::new();
        self.list(depth, |parser| {
            let kind = parser.kind(Some(Kind::Line))?;
            curves.push(parser.curve(kind, depth + 1)?);
            Ok(())
        })?;
        Ok(curves)
    }

    fn curve(&mut self, kind: Kind, depth: usize) -> Result<Ring, LevelError> {
        match kind {
            Kind::Line => self.points(depth),
            Kind::Ring => self.points(depth).map(|ring| ring.iter().chain(ring.first()).copied().collect()),
            Kind::Compound => Ok(self.curves(depth)?.concat()),
            Kind::Arcs => {
                let (points, mut line) = (self.points(depth)?, Ring::new());
                if points.len() % 2 == 0 && !points.is_empty() {
                    return Err(self.error("a CIRCULARSTRING needs an odd number of points"));
                }
                for three in points.windows(3).step_by(2) {
                    let arc = arc_through([three[0], three[1], three[2]]);
                    self.count(arc.len())?;
                    line.extend(arc);
                }
                Ok(line)
            }
            _ => Err(self.error("a ring or a part of a curve must be a line")),
        }
    }

    fn count(&mut self, points: usize) -> Result<(), LevelError> {
        self.points += points;
        match self.points {
            ..=Level::MAX_POINTS => Ok(()),
            _ => Err(self.error(format!("there are more than the limit of {} points", Level::MAX_POINTS))),
        }
    }

    fn points(&mut self, depth: usize) -> Result<Ring, LevelError> {
        // A missing comma must not pass for a height and a measure.
        let (mut points, mut dimension) = (Ring::new(), None);
        self.list(depth, |parser| {
            let (point, numbers) = parser.point()?;
            if *dimension.get_or_insert(numbers) != numbers {
                return Err(parser.error(
                    "this point and the one before it differ in how many numbers they have; is a comma missing?",
                ));
            }
            points.push(point);
            parser.count(1)
        })?;
        Ok(points)
    }

    /// With how many numbers it has.
    fn point(&mut self) -> Result<(DVec2, usize), LevelError> {
        let (mut numbers, mut count) = ([0.0; 4], 0);
        loop {
            let token = self.peek()?;
            match token.parse().ok().filter(|number: &f64| number.is_finite()) {
                Some(_) if count == 4 => {
                    return Err(self.error("a point has more than four numbers; is a comma missing?"));
                }
                Some(number) => numbers[count] = number,
                None if count == 0 || ![",", ")"].contains(&token) => {
                    return Err(self.error(format!("expected a finite number, found {}", quote(token))));
                }
                None if count == 1 => {
                    return Err(self.error("a point needs two coordinates; decimals take a point, not a comma"));
                }
                None => return Ok((DVec2::from_slice(&numbers), count)),
            }
            self.tokens.next();
            count += 1;
        }
    }
}

/// If its ends are the same, it is the circle on the diameter to the middle point.
fn arc_through([from, middle, to]: [DVec2; 3]) -> Ring {
    let (near, far) = (middle - from, to - from);
    let turn = near.perp_dot(far);
    let (centre, sweep) = if from == to {
        (near / 2.0, TAU)
    } else if turn.abs() <= 1e-12 * far.length_squared() {
        return vec![from, middle, to];
    } else {
        let centre = circle_centre(near, far);
        let anticlockwise = libm::atan2((-centre).perp_dot(far - centre), (-centre).dot(far - centre)).rem_euclid(TAU);
        (centre, if turn > 0.0 { anticlockwise } else { anticlockwise - TAU })
    };
    let mut points = Ring::from_iter(unit_arc(0.0, sweep).map(|turn| from + (centre - turn.rotate(centre))));
    points.pop();
    points.push(to);
    points
}
