//! Text as people save it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::path::Path;

use encoding_rs::Encoding;

use crate::error::LevelError;

const MAX_FILE_BYTES: u64 = 1 << 30;
/// Of brackets, elements and blocks.
pub(crate) const MAX_NESTING: usize = 64;

/// The contents of a file of at most 1 GiB.
pub fn read_limited(path: &Path) -> io::Result<Vec<u8>> {
    let too_large = || io::Error::other("the file is larger than the limit of 1 GiB");
    let file = File::open(path)?;
    if file.metadata()?.len() > MAX_FILE_BYTES {
        return Err(too_large());
    }
    // A pipe has no length, so the read is bounded too.
    let mut bytes = Vec::new();
    match file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64 {
        ..=MAX_FILE_BYTES => Ok(bytes),
        _ => Err(too_large()),
    }
}

/// UTF-8, or what a byte order mark says, as text whose lines end in `\n`.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    decode_as(encoding_rs::UTF_8, bytes)
}

/// The same, for a file that states its encoding.
pub(crate) fn decode_as<'a>(encoding: &'static Encoding, bytes: &'a [u8]) -> Cow<'a, str> {
    let text = encoding.decode(bytes).0;
    if text.contains('\r') { text.replace("\r\n", "\n").replace('\r', "\n").into() } else { text }
}

/// A word of the input, made short and printable for a message.
pub fn quote(word: &str) -> String {
    const LONGEST: usize = 40;
    let shown: String = word.chars().take(LONGEST).flat_map(char::escape_debug).collect();
    format!("`{shown}{}`", if word.chars().nth(LONGEST).is_some() { "…" } else { "" })
}

/// A number with its noun.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Reads a text word by word, and knows where it is.
pub(crate) struct Words<'a> {
    text: &'a str,
    word_start: usize,
    end: usize,
}

impl<'a> Words<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, word_start: 0, end: 0 }
    }

    /// What has not been read.
    pub fn rest(&self) -> &'a str {
        &self.text[self.end..]
    }

    /// The next word. `expected` names it, should the text end first.
    pub fn word(&mut self, expected: &str) -> Result<&'a str, LevelError> {
        let rest = self.rest().trim_start();
        if rest.is_empty() {
            self.word_start = self.end;
            return Err(self.error(format!("the file ends where {expected} should be")));
        }
        self.word_start = self.text.len() - rest.len();
        self.end = self.word_start + rest.find(char::is_whitespace).unwrap_or(rest.len());
        Ok(&self.text[self.word_start..self.end])
    }

    /// The next word, parsed, if `valid` accepts it.
    pub fn value<T: std::str::FromStr>(&mut self, expected: &str, valid: impl Fn(&T) -> bool) -> Result<T, LevelError> {
        let word = self.word(expected)?;
        word.parse().ok().filter(valid).ok_or_else(|| self.error(format!("expected {expected}, found {}", quote(word))))
    }

    /// An error at the last word read.
    pub fn error(&self, cause: impl std::fmt::Display) -> LevelError {
        LevelError::in_text(self.text, self.word_start, cause)
    }
}
