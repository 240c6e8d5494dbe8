//! A first pass over XML, for the parsers that recurse or do not say where a fault is.

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use crate::error::LevelError;
use crate::text::MAX_NESTING;

pub fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>, String> {
    let found = element.try_get_attribute(name).map_err(|error| error.to_string())?;
    let value = |found: quick_xml::events::attributes::Attribute| {
        found.normalized_value(XmlVersion::Implicit1_0).map(|value| value.into_owned())
    };
    found.map(value).transpose().map_err(|error| error.to_string())
}

/// Calls `visit` with each element and its depth, and checks that the text is well formed.
pub fn scan(text: &str, mut visit: impl FnMut(&BytesStart, usize) -> Result<(), String>) -> Result<(), LevelError> {
    let (mut reader, mut depth) = (Reader::from_str(text), 0);
    loop {
        let offset = reader.buffer_position() as usize;
        let outcome = match reader.read_event() {
            Ok(Event::Start(_)) if depth == MAX_NESTING => {
                Err(format!("elements nest deeper than the limit of {MAX_NESTING}"))
            }
            Ok(Event::Start(element)) => {
                depth += 1;
                visit(&element, depth - 1)
            }
            Ok(Event::Empty(element)) => visit(&element, depth),
            Ok(Event::End(_)) => {
                depth = depth.saturating_sub(1);
                Ok(())
            }
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) => Err("the file ends inside an element".into()),
            Ok(_) => Ok(()),
            Err(error) => Err(error.to_string()),
        };
        outcome.map_err(|cause| LevelError::in_text(text, offset, cause))?;
    }
}
