//! The text of a scenario, and errors that name its lines.

use std::fmt::Display;
use std::ops::{Range, RangeInclusive};
use std::path::PathBuf;

use cmm_levels::internal::quote;
use glam::DVec2;
use serde_spanned::Spanned;

use super::LONGEST;
use super::file::{File, Given};
use super::values::{Place, Shape};
use crate::error::{StudyError, suggestion};

/// The text of a scenario, which turns places in it into lines.
#[derive(Clone)]
pub struct Source {
    pub text: String,
    pub path: Option<PathBuf>,
}

impl Source {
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
        place.get_ref().shape().map_err(|cause| self.at(place, cause))
    }

    pub fn line(&self, line: &Spanned<[[f64; 2]; 2]>) -> Result<[DVec2; 2], StudyError> {
        let ends = line.get_ref().map(DVec2::from);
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
