//! Why a study could not go on.

use std::fmt;

/// A scenario is malformed, or cannot be run. The message names the file, the line and the cause.
#[derive(Clone, Debug, PartialEq)]
pub struct StudyError(String);

impl StudyError {
    pub(crate) fn new(cause: impl fmt::Display) -> Self {
        Self(cause.to_string())
    }
}

impl fmt::Display for StudyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for StudyError {}

/// A hint at the known word that is most like one that is not known.
pub(crate) fn suggestion<'a>(word: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let known: Vec<&str> = known.into_iter().collect();
    let likeness = |other: &&str| (strsim::jaro_winkler(&word.to_lowercase(), &other.to_lowercase()) * 1000.0) as u32;
    match known.iter().copied().max_by_key(likeness).filter(|best| likeness(best) > 750) {
        Some(best) => format!("did you mean `{best}`?"),
        None if known.is_empty() => "there are none".into(),
        None => format!("expected one of `{}`", known.join("`, `")),
    }
}
