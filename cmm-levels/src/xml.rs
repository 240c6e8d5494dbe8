//! What the XML formats share.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8};
use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::LevelError;
use crate::text::{MAX_NESTING, decode_as};

/// The text in the encoding that its declaration states.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    let label = match Reader::from_reader(bytes.trim_ascii_start()).read_event() {
        Ok(Event::Decl(declaration)) => declaration.encoding().and_then(Result::ok).map(Cow::into_owned),
        _ => None,
    };
    let stated = label.and_then(|label| Encoding::for_label(label.as_ref()));
    // A declaration that could be read byte by byte is not in UTF-16, whatever it says.
    decode_as(stated.map_or(UTF_8, Encoding::output_encoding), bytes)
}

/// The tree of a text that is well formed and not too deep.
#[cfg(any(feature = "svg", feature = "tiled"))]
pub fn parse(text: &str, allow_dtd: bool) -> Result<roxmltree::Document<'_>, LevelError> {
    scan(text, |_, _| Ok(()))?;
    let options = roxmltree::ParsingOptions { allow_dtd, ..Default::default() };
    roxmltree::Document::parse_with_options(text.trim_start(), options).map_err(LevelError::new)
}

#[cfg(feature = "osm")]
pub fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>, String> {
    let found = element.try_get_attribute(name).map_err(|error| error.to_string())?;
    let value = |found: quick_xml::events::attributes::Attribute| {
        found.normalized_value(quick_xml::XmlVersion::Implicit1_0).map(|value| value.into_owned())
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
