//! Why a level could not be read.

use std::fmt;
use std::path::{Path, PathBuf};

/// A level could not be read or generated. The message names the file, the place and the cause.
#[derive(Debug)]
pub struct LevelError {
    path: Option<PathBuf>,
    place: Option<String>,
    cause: String,
}

impl LevelError {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self { path: None, place: None, cause: cause.to_string() }
    }

    pub(crate) fn at(place: impl fmt::Display, cause: impl fmt::Display) -> Self {
        Self { place: Some(place.to_string()), ..Self::new(cause) }
    }

    /// An error at a byte offset of `text`.
    pub(crate) fn in_text(text: &str, offset: usize, cause: impl fmt::Display) -> Self {
        let before = &text[..(0..=offset.min(text.len())).rfind(|&end| text.is_char_boundary(end)).unwrap_or(0)];
        let line = before.matches('\n').count() + 1;
        let column = before.chars().rev().take_while(|&c| c != '\n').count() + 1;
        Self::at(format!("line {line}, column {column}"), cause)
    }

    /// Puts a wider place before the one that the error has.
    pub(crate) fn within(self, outer: impl fmt::Display) -> Self {
        Self { place: Some(self.place.map_or(outer.to_string(), |inner| format!("{outer}: {inner}"))), ..self }
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: self.path.or_else(|| Some(path.to_owned())), ..self }
    }
}

impl fmt::Display for LevelError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(path) = &self.path {
            write!(f, "{}: ", path.display())?;
        }
        if let Some(place) = &self.place {
            write!(f, "{place}: ")?;
        }
        f.write_str(&self.cause)
    }
}

impl std::error::Error for LevelError {}
