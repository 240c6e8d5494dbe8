//! From a file to a level.

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};

use cmm_build::Level;

use crate::error::LevelError;
use crate::formats::{Format, Source};
use crate::options::ReadOptions;
use crate::text;

/// A level, and how it was read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Imported {
    /// Ready to bake.
    pub level: Level,
    /// The file's format.
    pub format: Format,
    /// Each choice that was made and whatever was left out, in words.
    pub notes: Vec<String>,
    /// The other files that were read, such as tilesets. A change to one calls for a new bake.
    pub files: Vec<PathBuf>,
}

/// Reads a level file. The format comes from the content or, failing that, the extension.
pub fn read_level(path: impl AsRef<Path>) -> Result<Level, LevelError> {
    read_level_with(path, &ReadOptions::default()).map(|imported| imported.level)
}

/// Like [`read_level`], with overrides, and with notes on how the file was read.
pub fn read_level_with(path: impl AsRef<Path>, options: &ReadOptions) -> Result<Imported, LevelError> {
    let path = path.as_ref();
    let bytes = text::read_limited(path).map_err(LevelError::new);
    bytes.and_then(|bytes| import(&bytes, Some(path), options)).map_err(|error| error.in_file(path))
}

/// Reads the contents of a level file. It opens no other file, so a level that needs one is an error.
pub fn parse_level(bytes: &[u8], format: Format) -> Result<Level, LevelError> {
    parse_level_with(bytes, &ReadOptions { format: Some(format), ..Default::default() }).map(|imported| imported.level)
}

/// Like [`parse_level`], with overrides, and with notes on how the contents were read.
pub fn parse_level_with(bytes: &[u8], options: &ReadOptions) -> Result<Imported, LevelError> {
    import(bytes, None, options)
}

thread_local! {
    static IS_PARSING: Cell<bool> = const { Cell::new(false) };
}

/// Whether a panic on this thread would be caught and reported as a malformed file.
pub fn is_parsing() -> bool {
    IS_PARSING.get()
}

fn import(bytes: &[u8], path: Option<&Path>, options: &ReadOptions) -> Result<Imported, LevelError> {
    let files = RefCell::default();
    let source = Source { bytes, path, options, files: &files };
    options.check()?;
    if source.bytes.len() < 1 << 16 && source.text().trim().is_empty() {
        return Err(LevelError::new("the file is empty"));
    }
    let format = source.format()?;
    // Some of the formats' own crates panic on a malformed file.
    IS_PARSING.set(true);
    let parsed = catch_unwind(AssertUnwindSafe(|| format.parse(source)));
    IS_PARSING.set(false);
    let mut drawing = parsed.unwrap_or_else(|_| Err(LevelError::new(format!("the {format} file is malformed"))))?;
    drawing.notes.extend(format.idle_flags(options).map(|flag| format!("--{flag} does not apply to {format}")));
    let level = drawing.finish(options)?;
    Ok(Imported { level, format, notes: drawing.notes, files: files.into_inner() })
}
