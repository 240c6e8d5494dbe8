//! Holds each compressed layer to the size that it declares.
//!
//! The `tiled` crate inflates without a bound, so zlib and gzip are measured here first. Its zstd
//! is a C library that is slow to build, so such layers are handed to it already inflated.

use std::io::{self, Read};
use std::mem::take;
use std::ops::Range;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};
use ruzstd::decoding::FrameDecoder;
use ruzstd::decoding::errors::FrameDecoderError;

use crate::error::LevelError;
use crate::text::quote;
use crate::xml;

const BYTES_PER_TILE: usize = 4;
/// In the whole map. A layer that was cropped by hand keeps its old rows, and they are ignored.
const MAX_SURPLUS_BYTES: usize = 1 << 20;

#[derive(Clone, Copy, PartialEq)]
enum Compression {
    Zlib,
    Gzip,
    Zstd,
}

/// What an element hands down to its content.
#[derive(Clone, Copy, Default)]
struct Scope {
    is_in_layer: bool,
    compression: Option<Compression>,
}

/// The same map with no zstd in it. The text must be well formed, and within the limit of tiles.
pub fn checked(text: String) -> Result<String, LevelError> {
    if !text.contains("compression") {
        return Ok(text);
    }
    let mut inflater = Inflater::new(&text);
    inflater.run().map_err(|cause| LevelError::at(format!("layer {}", quote(&inflater.layer)), cause))?;
    let Inflater { rewritten, copied, .. } = inflater;
    Ok(if copied == 0 { text } else { rewritten + &text[copied..] })
}

struct Inflater<'a> {
    text: &'a str,
    /// What stands for the first `copied` bytes of the text.
    rewritten: String,
    copied: usize,
    layer: String,
    /// By the last layer or chunk, until its data comes.
    declared_tiles: usize,
    surplus_left: usize,
    zstd: FrameDecoder,
    scratch: Vec<u8>,
}

impl<'a> Inflater<'a> {
    fn new(text: &'a str) -> Self {
        Self {
            text,
            rewritten: String::new(),
            copied: 0,
            layer: String::new(),
            declared_tiles: 0,
            surplus_left: MAX_SURPLUS_BYTES,
            zstd: FrameDecoder::new(),
            scratch: Vec::new(),
        }
    }

    fn run(&mut self) -> Result<(), String> {
        let mut reader = Reader::from_str(self.text);
        let mut scopes: Vec<Scope> = Vec::new();
        let (mut content, mut content_start) = (String::new(), 0);
        loop {
            let scope = scopes.last().copied().unwrap_or_default();
            let start = reader.buffer_position() as usize;
            let event = reader.read_event().map_err(|error| error.to_string())?;
            let end = reader.buffer_position() as usize;
            match &event {
                Event::Eof => return Ok(()),
                Event::Start(_) | Event::End(_) => {
                    if let Some(compression) = scope.compression.filter(|_| !content.trim().is_empty()) {
                        self.inflate(content.trim(), compression, content_start..start)?;
                    }
                    content.clear();
                    content_start = end;
                    match &event {
                        Event::Start(element) => scopes.push(self.enter(element, scope, start..end)?),
                        _ => drop(scopes.pop()),
                    }
                }
                _ if scope.compression.is_none() => {}
                Event::Text(text) => content.push_str(text),
                Event::CData(text) => content.push_str(text),
                Event::GeneralRef(name) => content.extend(name.resolve_char_ref().map_err(|error| error.to_string())?),
                _ => {}
            }
        }
    }

    fn enter(&mut self, element: &BytesStart, mut scope: Scope, tag: Range<usize>) -> Result<Scope, String> {
        match element.local_name().as_ref() {
            "layer" => {
                scope.is_in_layer = true;
                self.layer = xml::attribute(element, "name")?.unwrap_or_default();
                self.declared_tiles = declared_tiles(element)? as usize;
            }
            "chunk" => self.declared_tiles = declared_tiles(element)? as usize,
            "data" if scope.is_in_layer => {
                scope.compression = compression_of(element)?.or(scope.compression);
                if scope.compression == Some(Compression::Zstd) {
                    self.cut(tag).extend(["<", element.name().as_ref(), r#" encoding="base64">"#]);
                }
            }
            _ => {}
        }
        Ok(scope)
    }

    /// Leaves a range of the text out. What takes its place is to be added to the result.
    fn cut(&mut self, range: Range<usize>) -> &mut String {
        self.rewritten.push_str(&self.text[self.copied..range.start]);
        self.copied = range.end;
        &mut self.rewritten
    }

    fn inflate(&mut self, base64: &str, compression: Compression, content: Range<usize>) -> Result<(), String> {
        let packed = STANDARD.decode(base64).map_err(|error| format!("its data is not base64: {error}"))?;
        let tiles = take(&mut self.declared_tiles);
        let declared = tiles * BYTES_PER_TILE;
        let most = declared + self.surplus_left;
        let measure = |stream: &mut dyn Read| {
            let length = io::copy(&mut stream.take(most as u64 + 1), &mut io::sink())?;
            Ok(Some(length as usize).filter(|&length| length <= most))
        };
        let length = match compression {
            Compression::Zlib => measure(&mut ZlibDecoder::new(&packed[..])),
            Compression::Gzip => measure(&mut GzDecoder::new(&packed[..])),
            Compression::Zstd => self.inflate_zstd(&packed, most),
        };
        let length = length.map_err(|error| format!("its compressed data is damaged: {error}"))?;
        let length = length.ok_or_else(|| format!("its data inflates to more than the {tiles} tiles it declares"))?;
        if length < declared {
            return Err(format!("its data holds {} of the {tiles} tiles it declares", length / BYTES_PER_TILE));
        }
        self.surplus_left = most - length;
        if compression == Compression::Zstd {
            self.cut(content);
            STANDARD.encode_string(&self.scratch[..declared], &mut self.rewritten);
        }
        Ok(())
    }

    /// Fills the scratch, and returns how far. `None` if that would be more than `most` bytes.
    fn inflate_zstd(&mut self, packed: &[u8], most: usize) -> io::Result<Option<usize>> {
        if self.scratch.len() < most {
            self.scratch = vec![0; most];
        }
        let length = match self.zstd.decode_all(packed, &mut self.scratch[..most]) {
            Err(FrameDecoderError::TargetTooSmall) => return Ok(None),
            outcome => outcome.map_err(io::Error::other)?,
        };
        match self.zstd.get_checksum_from_data() {
            Some(stated) if Some(stated) != self.zstd.get_calculated_checksum() => {
                Err(io::Error::other("its checksum is wrong"))
            }
            _ => Ok(Some(length)),
        }
    }
}

/// The size of a layer or a chunk.
pub fn declared_tiles(element: &BytesStart) -> Result<u64, String> {
    let side = |name| Ok::<u64, String>(attribute(element, name)?.and_then(|text| text.parse().ok()).unwrap_or(0));
    Ok(side("width")?.saturating_mul(side("height")?))
}

fn compression_of(data: &BytesStart) -> Result<Option<Compression>, String> {
    Ok(match (attribute(data, "encoding")?.as_deref(), attribute(data, "compression")?.as_deref()) {
        (Some("base64"), Some("zlib")) => Some(Compression::Zlib),
        (Some("base64"), Some("gzip")) => Some(Compression::Gzip),
        (Some("base64"), Some("zstd")) => Some(Compression::Zstd),
        _ => None,
    })
}

/// As the crate finds it: the last of that name, whatever its prefix.
fn attribute(element: &BytesStart, name: &str) -> Result<Option<String>, String> {
    let mut value = None;
    for attribute in element.attributes() {
        let attribute = attribute.map_err(|error| error.to_string())?;
        if attribute.key.local_name().as_ref() == name {
            value = Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(|error| error.to_string())?);
        }
    }
    Ok(value.map(String::from))
}
