//! The tiles of a layer. Compressed data is held to the size that it declares.

use std::io::{self, Read};

use base64::Engine;
use base64::engine::general_purpose::STANDARD;
use flate2::bufread::{GzDecoder, ZlibDecoder};
use roxmltree::Node;
use ruzstd::decoding::FrameDecoder;
use ruzstd::decoding::errors::FrameDecoderError;

use super::attributes::{child, children, text, value};
use crate::error::LevelError;
use crate::text::quote;

const MAX_TILES: u64 = 1 << 26;
const BYTES_PER_TILE: usize = 4;
/// In the whole map. A layer that was cropped by hand keeps its old rows, and they are ignored.
const MAX_SURPLUS_BYTES: usize = 1 << 20;

/// A rectangle of global tile ids, in rows from the top.
pub struct Chunk {
    corner: [i32; 2],
    width: usize,
    ids: Vec<u32>,
}

impl Chunk {
    /// Each cell that is not empty.
    pub fn cells(&self) -> impl Iterator<Item = ([i32; 2], u32)> {
        let cell =
            |index: usize| [self.corner[0] + (index % self.width) as i32, self.corner[1] + (index / self.width) as i32];
        self.ids.iter().enumerate().filter(|entry| *entry.1 != 0).map(move |(index, &id)| (cell(index), id))
    }
}

fn size_of(node: Node) -> Result<[u32; 2], LevelError> {
    Ok([value(node, "width")?.unwrap_or(0), value(node, "height")?.unwrap_or(0)])
}

pub fn check_size(map: Node) -> Result<(), LevelError> {
    let mut tiles = 0_u64;
    for node in map.descendants().filter(|node| ["layer", "chunk"].contains(&node.tag_name().name())) {
        tiles = tiles.saturating_add(size_of(node)?.map(u64::from).iter().product());
    }
    if tiles > MAX_TILES {
        Err(LevelError::new(format!("there are more than the limit of {MAX_TILES} tiles")))
    } else {
        Ok(())
    }
}

pub struct Unpacker {
    surplus_left: usize,
}

impl Unpacker {
    pub fn new() -> Self {
        Self { surplus_left: MAX_SURPLUS_BYTES }
    }

    pub fn chunks(&mut self, layer: Node) -> Result<Vec<Chunk>, LevelError> {
        const FURTHEST: i32 = 1 << 28;
        let Some(data) = child(layer, "data") else { return Ok(Vec::new()) };
        let mut chunk = |content: Node, sized: Node, corner: [i32; 2]| {
            let [width, height] = size_of(sized)?.map(|side| side as usize);
            if corner.iter().any(|at| !(-FURTHEST..FURTHEST).contains(at)) {
                return Err(LevelError::new(format!(
                    "a chunk lies beyond the limit of {FURTHEST} tiles from the origin"
                )));
            }
            Ok(Chunk { corner, width, ids: self.ids(data, content, width * height).map_err(LevelError::new)? })
        };
        let is_empty =
            data.children().all(|node| node.text().is_some_and(|text| node.is_text() && text.trim().is_empty()));
        if child(data, "chunk").is_none() && !is_empty {
            return Ok(vec![chunk(data, layer, [0; 2])?]);
        }
        children(data, "chunk")
            .map(|own| chunk(own, own, [value(own, "x")?.unwrap_or(0), value(own, "y")?.unwrap_or(0)]))
            .collect()
    }

    fn ids(&mut self, data: Node, content: Node, tiles: usize) -> Result<Vec<u32>, String> {
        let id = |word: &str| word.parse().map_err(|_| format!("{} is not the id of a tile", quote(word)));
        let words = content.text().unwrap_or_default();
        let mut ids: Vec<u32> = match text(data, "encoding") {
            None => {
                children(content, "tile").map(|tile| text(tile, "gid").map_or(Ok(0), id)).collect::<Result<_, _>>()?
            }
            Some("csv") => words
                .split(|c: char| c == ',' || c.is_whitespace())
                .filter(|word| !word.is_empty())
                .map(id)
                .collect::<Result<_, _>>()?,
            Some("base64") => {
                let packed = STANDARD
                    .decode(String::from_iter(words.split_whitespace()))
                    .map_err(|error| format!("its data is not base64: {error}"))?;
                let bytes = self.inflate(packed, text(data, "compression").unwrap_or_default(), tiles)?;
                bytes.as_chunks().0.iter().copied().map(u32::from_le_bytes).collect()
            }
            Some(other) => return Err(format!("the encoding {} is not csv or base64", quote(other))),
        };
        if ids.len() < tiles {
            return Err(format!("its data holds {} of the {tiles} tiles it declares", ids.len()));
        }
        ids.truncate(tiles);
        Ok(ids)
    }

    fn inflate(&mut self, packed: Vec<u8>, method: &str, tiles: usize) -> Result<Vec<u8>, String> {
        let most = tiles * BYTES_PER_TILE + self.surplus_left;
        let read = |stream: &mut dyn Read| {
            let mut bytes = Vec::new();
            stream.take(most as u64 + 1).read_to_end(&mut bytes).map(|length| (length <= most).then_some(bytes))
        };
        let bytes = match method {
            "" => return Ok(packed),
            "zlib" => read(&mut ZlibDecoder::new(&packed[..])),
            "gzip" => read(&mut GzDecoder::new(&packed[..])),
            "zstd" => inflate_zstd(&packed, most),
            other => return Err(format!("the compression {} is not zlib, gzip or zstd", quote(other))),
        };
        let bytes = bytes.map_err(|error| format!("its compressed data is damaged: {error}"))?;
        let bytes = bytes.ok_or_else(|| format!("its data inflates to more than the {tiles} tiles it declares"))?;
        self.surplus_left = self.surplus_left.min(most - bytes.len());
        Ok(bytes)
    }
}

/// `None` if that would be more than `most` bytes.
fn inflate_zstd(packed: &[u8], most: usize) -> io::Result<Option<Vec<u8>>> {
    let (mut decoder, mut bytes) = (FrameDecoder::new(), Vec::with_capacity(most));
    match decoder.decode_all_to_vec(packed, &mut bytes) {
        Err(FrameDecoderError::TargetTooSmall) => return Ok(None),
        outcome => outcome.map_err(io::Error::other)?,
    }
    match decoder.get_checksum_from_data() {
        Some(stated) if Some(stated) != decoder.get_calculated_checksum() => {
            Err(io::Error::other("its checksum is wrong"))
        }
        _ => Ok(Some(bytes)),
    }
}
