//! Why a map could not be opened or saved.

use std::fmt;
use std::path::{Path, PathBuf};

/// A map could not be opened or saved. The message names the file, if there was one.
#[derive(Debug)]
pub struct MapError {
    path: Option<PathBuf>,
    kind: MapErrorKind,
}

/// The cause of a [`MapError`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum MapErrorKind {
    /// The file could not be read or written.
    #[error("{0}")]
    Io(std::io::Error),
    /// There are no bytes at all.
    #[error("the file is empty")]
    Empty,
    /// The bytes do not start as a map does.
    #[error("not a corridor map; bake a level into one with `cmm build`")]
    NotAMap,
    /// A later release wrote the map, and this one cannot read it.
    #[error("the map needs a newer release of cmm: {0}")]
    TooNew(String),
    /// The bytes were cut short or changed.
    #[error("the map is damaged at byte {offset}: {cause}")]
    #[non_exhaustive]
    Damaged {
        /// Where the damaged part starts.
        offset: usize,
        /// What is wrong there.
        cause: String,
    },
    /// The bytes are whole, but what they describe is not a corridor map.
    #[error("the map is inconsistent: {0}")]
    Inconsistent(String),
}

impl MapError {
    /// The cause.
    pub fn kind(&self) -> &MapErrorKind {
        &self.kind
    }

    pub(crate) fn in_file(self, path: &Path) -> Self {
        Self { path: Some(path.to_owned()), ..self }
    }
}

impl From<MapErrorKind> for MapError {
    fn from(kind: MapErrorKind) -> Self {
        Self { path: None, kind }
    }
}

impl fmt::Display for MapError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.path {
            Some(path) => write!(f, "{}: {}", path.display(), self.kind),
            None => self.kind.fmt(f),
        }
    }
}

impl std::error::Error for MapError {}
