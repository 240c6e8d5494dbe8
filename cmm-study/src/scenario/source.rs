//! The text of a scenario, and errors that name its lines.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use cmm_levels::internal::quote;
use cmm_map::{Position, Projection};
use glam::DVec2;
use serde_spanned::Spanned;

use super::LONGEST;
use super::file::{File, Given};
use super::values::Place;
use crate::distribution::Distribution;
use crate::error::{StudyError, suggestion};
use crate::shape::{Region, Shape};

/// The text of a scenario, which turns places in it into lines.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    pub path: Option<PathBuf>,
    /// The text of each table of demand that has been read, by the name that the scenario gives.
    pub tables: BTreeMap<String, Arc<str>>,
    /// If its places are longitude and latitude.
    pub projection: Option<Projection>,
}

impl Source {
    pub fn new(text: String, path: Option<PathBuf>) -> Self {
        Self { text, path, tables: BTreeMap::new(), projection: None }
    }

    /// Of a file that it names.
    pub fn path_of(&self, name: &str) -> PathBuf {
        self.path.as_deref().and_then(Path::parent).unwrap_or(Path::new("")).join(name)
    }

    pub fn error(&self, span: Option<Range<usize>>, cause: impl Display) -> StudyError {
        let file = self.path.as_ref().map(|path| format!("{}: ", path.display()));
        let line = span.map(|span| {
            format!("line {}: ", self.text.bytes().take(span.start).filter(|&byte| byte == b'\n').count() + 1)
        });
        StudyError::new(format!("{}{}{cause}", file.unwrap_or_default(), line.unwrap_or_default()))
    }

    pub fn at<T>(&self, value: &Spanned<T>, cause: impl Display) -> StudyError {
        self.error(Some(value.span()), cause)
    }

    pub fn within(&self, name: &str, value: &Spanned<f64>, range: RangeInclusive<f64>) -> Result<f64, StudyError> {
        let cause = || format!("`{name}` must be from {} to {}, not {}", range.start(), range.end(), value.get_ref());
        Some(*value.get_ref()).filter(|value| range.contains(value)).ok_or_else(|| self.at(value, cause()))
    }

    pub fn number(
        &self,
        name: &str,
        value: &Given<f64>,
        range: RangeInclusive<f64>,
        usual: f64,
    ) -> Result<f64, StudyError> {
        value.as_ref().map_or(Ok(usual), |value| self.within(name, value, range))
    }

    pub fn period(&self, from: &Given<f64>, until: &Given<f64>) -> Result<Range<f64>, StudyError> {
        let start = self.number("from", from, 0.0..=LONGEST, 0.0)?;
        Ok(start..self.number("until", until, start..=LONGEST, f64::INFINITY)?)
    }

    pub fn shape(&self, file: &File, place: &Spanned<Place>) -> Result<Shape, StudyError> {
        let place = match place.get_ref() {
            Place::Named(name) => file.places.get(name).ok_or_else(|| {
                self.at(
                    place,
                    format!(
                        "there is no place {}; {}",
                        quote(name),
                        suggestion(name, file.places.keys().map(String::as_str))
                    ),
                )
            })?,
            _ => place,
        };
        Ok(match place.get_ref().shape().map_err(|cause| self.at(place, cause))? {
            Shape::Point(point) => Shape::Point(Position::new(self.point(place, *point)?, point.height())),
            Shape::Area(Region { ring, height }) => Shape::Area(Region { ring: self.points(place, ring)?, height }),
        })
    }

    /// Where a point that is written in `value` is on the map.
    pub fn point<T>(&self, value: &Spanned<T>, point: impl Into<DVec2>) -> Result<DVec2, StudyError> {
        let point = point.into();
        match self.projection {
            Some(projection) => project(projection, point).map_err(|cause| self.at(value, cause)),
            None if point.is_finite() => Ok(point),
            None => Err(self.at(value, "a point needs finite coordinates")),
        }
    }

    pub fn points<T>(
        &self,
        value: &Spanned<T>,
        points: impl IntoIterator<Item = impl Into<DVec2>>,
    ) -> Result<Vec<DVec2>, StudyError> {
        points.into_iter().map(|point| self.point(value, point)).collect()
    }

    pub fn position<T>(&self, value: &Spanned<T>, numbers: &[f64]) -> Result<Position, StudyError> {
        match *numbers {
            [x, y] | [x, y, _] => Ok(Position::new(self.point(value, [x, y])?, numbers.get(2).copied())),
            _ => Err(self.at(value, "a position is two or three numbers")),
        }
    }

    pub fn distribution(
        &self,
        name: &str,
        value: &Spanned<Distribution>,
        allowed: RangeInclusive<f64>,
    ) -> Result<Distribution, StudyError> {
        value.get_ref().check(name, allowed).map_err(|cause| self.at(value, cause))?;
        Ok(value.get_ref().clone())
    }

    /// Refuses more than one of some keys that exclude each other.
    pub fn at_most_one(&self, keys: &[(&str, Option<Range<usize>>)]) -> Result<(), StudyError> {
        match keys.iter().filter(|key| key.1.is_some()).collect::<Vec<_>>()[..] {
            [first, second, ..] => {
                Err(self.error(second.1.clone(), format!("`{}` and `{}` exclude each other", first.0, second.0)))
            }
            _ => Ok(()),
        }
    }

    /// Refuses a name that is given twice.
    pub fn distinct<'a>(
        &self,
        kind: &str,
        names: impl IntoIterator<Item = &'a Spanned<String>>,
    ) -> Result<(), StudyError> {
        let mut seen = std::collections::BTreeSet::new();
        match names.into_iter().find(|name| !seen.insert(name.get_ref())) {
            Some(name) => Err(self.at(name, format!("two {kind} are named {}", quote(name.get_ref())))),
            None => Ok(()),
        }
    }

    pub fn line(&self, line: &Spanned<[[f64; 2]; 2]>) -> Result<[DVec2; 2], StudyError> {
        let ends = [self.point(line, line.get_ref()[0])?, self.point(line, line.get_ref()[1])?];
        Some(ends)
            .filter(|[a, b]| a.distance(*b).is_normal())
            .ok_or_else(|| self.at(line, "a line needs two different, finite ends"))
    }

    pub fn parse(&self) -> Result<File, StudyError> {
        toml_edit::de::from_str(&self.text).map_err(|error| {
            // Serde lists the words that it knows, each in backticks, after the one that it does not.
            let mut words = error.message().split('`').skip(1).step_by(2);
            let kind = ["field", "variant"]
                .into_iter()
                .position(|kind| error.message().starts_with(&format!("unknown {kind}")));
            match kind.zip(words.next()) {
                Some((kind, word)) => self.error(
                    error.span(),
                    format!("unknown {} {}; {}", ["key", "value"][kind], quote(word), suggestion(word, words)),
                ),
                None => self.error(error.span().filter(|span| span.end > 0), error.message().trim()),
            }
        })
    }
}

pub fn span<T>(value: &Given<T>) -> Option<Range<usize>> {
    value.as_ref().map(Spanned::span)
}

pub fn project(projection: Projection, lonlat: DVec2) -> Result<DVec2, String> {
    /// In metres.
    const FAR: f64 = 300e3;
    let near = |lonlat: DVec2| projection.to_map(lonlat).filter(|point| point.length() < FAR);
    near(lonlat).ok_or_else(|| {
        let (DVec2 { x, y }, centre) = (lonlat, projection.centre());
        let hint = if near(DVec2::new(y, x)).is_some() { "; the longitude comes first" } else { "" };
        format!("{x}, {y} is not a longitude and latitude near the level's {:.4}, {:.4}{hint}", centre.x, centre.y)
    })
}
