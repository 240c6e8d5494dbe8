//! The `.cmm` file. docs/format.md describes it.

mod features;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use glam::DVec2;

use crate::annotations::Annotations;
use crate::atomic_file::AtomicFile;
use crate::error::{MapError, MapErrorKind};
use crate::grid::Grid;
use crate::map::CorridorMap;
use crate::parts::{HalfRecord, MapParts, Site, Walls};
use crate::projection::Projection;

const MAGIC: &[u8; 8] = b"\x89CMM\r\n\x1a\n";
const VERSION: u32 = 1;
/// The magic, the version and the number of sections.
const HEADER_BYTES: usize = 16;
/// The tag and the length.
const SECTION_HEAD_BYTES: usize = 12;
const Y_DOWN: u32 = 1;

type Tag = [u8; 4];
const GRID: Tag = *b"GRID";
const CORNERS: Tag = *b"CRNR";
const RINGS: Tag = *b"RING";
const NODES: Tag = *b"NODE";
const HALVES: Tag = *b"HALF";
const LINKS: Tag = *b"LINK";
const PROJECTION: Tag = *b"proj";
const FEATURES: Tag = *b"FEAT";
const HEIGHTS: Tag = *b"high";
const FLOORS: Tag = *b"FLOR";
const PLACINGS: Tag = *b"ONFL";
const KNOWN: [Tag; 11] = [GRID, CORNERS, RINGS, NODES, HALVES, LINKS, PROJECTION, FEATURES, HEIGHTS, FLOORS, PLACINGS];

impl CorridorMap {
    /// Opens a `.cmm` file. The file is not trusted: any damage is an error.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, MapError> {
        let path = path.as_ref();
        let bytes = read_if_map(path).map_err(|error| MapErrorKind::Io(error).into());
        bytes.and_then(|bytes| Self::from_bytes(&bytes)).map_err(|error| error.in_file(path))
    }

    /// Writes a `.cmm` file. If that fails, what was at `path` stays as it was.
    pub fn save(&self, path: impl AsRef<Path>) -> Result<(), MapError> {
        let path = path.as_ref();
        AtomicFile::write_whole(path, &self.to_bytes())
            .map_err(|error| MapError::from(MapErrorKind::Io(error)).in_file(path))
    }

    /// Opens the contents of a `.cmm` file.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, MapError> {
        Self::from_parts(decode(bytes)?)
    }

    /// The contents of a `.cmm` file.
    pub fn to_bytes(&self) -> Vec<u8> {
        encode(self.parts())
    }
}

/// Stops after the magic if it is wrong, so that a huge or endless file is refused at once.
fn read_if_map(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut file = File::open(path)?;
    let mut bytes = Vec::new();
    file.by_ref().take(MAGIC.len() as u64).read_to_end(&mut bytes)?;
    if bytes == MAGIC {
        file.read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

fn encode(parts: &MapParts) -> Vec<u8> {
    let mut out = Writer::default();
    let flags = if parts.annotations.y_down { Y_DOWN } else { 0 };
    let [x, y] = parts.grid.origin.map(i64::to_le_bytes);
    out.section(GRID, [&x[..], &y, &parts.grid.exponent.to_le_bytes(), &flags.to_le_bytes()]);
    out.section(CORNERS, parts.walls.corners.as_flattened().iter().map(|at| at.to_le_bytes()));
    out.section(RINGS, parts.walls.ring_ends.iter().map(|end| end.to_le_bytes()));
    out.section(NODES, parts.nodes.iter().flat_map(DVec2::to_array).map(f64::to_le_bytes));
    out.section(
        HALVES,
        parts.halves.iter().flat_map(|half| [half.site.0, half.origin, half.next]).map(u32::to_le_bytes),
    );
    out.section(LINKS, parts.link_ends.iter().map(|end| end.to_le_bytes()));
    if let Some(projection) = &parts.annotations.projection {
        out.section(PROJECTION, projection.centre().to_array().map(f64::to_le_bytes));
    }
    if let Some(payload) = features::encode(&parts.annotations) {
        out.section(FEATURES, [payload]);
    }
    if let Some(payload) = features::encode_heights(&parts.annotations.heights) {
        out.section(HEIGHTS, [payload]);
    }
    if let Some(payload) = features::encode_floors(&parts.annotations) {
        out.section(FLOORS, [payload]);
    }
    if let Some(payload) = features::encode_placings(&parts.annotations) {
        out.section(PLACINGS, [payload]);
    }
    out.finish()
}

#[derive(Default)]
struct Writer {
    sections: Vec<u8>,
    count: u32,
}

impl Writer {
    fn section(&mut self, tag: Tag, fields: impl IntoIterator<Item = impl AsRef<[u8]>>) {
        let out = &mut self.sections;
        let start = out.len();
        out.extend(tag);
        out.extend(0_u64.to_le_bytes());
        fields.into_iter().for_each(|field| out.extend_from_slice(field.as_ref()));
        let length = (out.len() - start - SECTION_HEAD_BYTES) as u64;
        out[start + tag.len()..start + SECTION_HEAD_BYTES].copy_from_slice(&length.to_le_bytes());
        append_checksum(out, start);
        self.count += 1;
    }

    fn finish(mut self) -> Vec<u8> {
        let mut header = [&MAGIC[..], &VERSION.to_le_bytes(), &self.count.to_le_bytes()].concat();
        append_checksum(&mut header, 0);
        self.sections.splice(..0, header);
        self.sections
    }
}

fn append_checksum(out: &mut Vec<u8>, start: usize) {
    let checksum = crc32fast::hash(&out[start..]);
    out.extend(checksum.to_le_bytes());
}

fn damaged(offset: usize, cause: impl Into<String>) -> MapErrorKind {
    MapErrorKind::Damaged { offset, cause: cause.into() }
}

/// The `N` bytes at `at`, which the caller has made sure of.
fn field<const N: usize>(bytes: &[u8], at: usize) -> [u8; N] {
    std::array::from_fn(|index| bytes[at + index])
}

fn u32_at(bytes: &[u8], at: usize) -> u32 {
    u32::from_le_bytes(field(bytes, at))
}

/// Takes `length` bytes at `offset` and the checksum after them.
fn checked_block<'a>(bytes: &'a [u8], offset: &mut usize, length: u64, name: &str) -> Result<&'a [u8], MapErrorKind> {
    let rest = &bytes[*offset..];
    if length.saturating_add(4) > rest.len() as u64 {
        return Err(damaged(*offset, format!("the file is cut short in {name}")));
    }
    let block = &rest[..length as usize];
    if crc32fast::hash(block) != u32_at(rest, block.len()) {
        return Err(damaged(*offset, format!("the checksum of {name} is wrong")));
    }
    *offset += block.len() + 4;
    Ok(block)
}

#[derive(Clone, Copy)]
struct Section<'a> {
    offset: usize,
    payload: &'a [u8],
}

impl Section<'_> {
    fn records<T, const N: usize>(self, read: impl Fn(&[u8; N]) -> T) -> Result<Vec<T>, MapErrorKind> {
        match self.payload.as_chunks() {
            (records, []) => Ok(records.iter().map(read).collect()),
            _ => Err(damaged(self.offset, "the section ends inside a record")),
        }
    }
}

/// The sections that the file has, in the order of `KNOWN`.
fn sections(bytes: &[u8]) -> Result<[Option<Section<'_>>; KNOWN.len()], MapErrorKind> {
    if bytes.is_empty() {
        return Err(MapErrorKind::Empty);
    }
    if !MAGIC.starts_with(&bytes[..bytes.len().min(MAGIC.len())]) {
        return Err(MapErrorKind::NotAMap);
    }
    let mut offset = 0;
    let header = checked_block(bytes, &mut offset, HEADER_BYTES as u64, "the header")?;
    let (version, count) = (u32_at(header, 8), u32_at(header, 12));
    if version != VERSION {
        return Err(MapErrorKind::TooNew(format!("it has format version {version}, and this release reads {VERSION}")));
    }

    let mut found = [None; KNOWN.len()];
    for _ in 0..count {
        let start = offset;
        let head =
            bytes.get(start..start + SECTION_HEAD_BYTES).ok_or_else(|| damaged(start, "the file is cut short"))?;
        let tag: Tag = field(head, 0);
        let name = format!("section {}", tag.escape_ascii());
        let length = u64::from_le_bytes(field(head, tag.len())).saturating_add(SECTION_HEAD_BYTES as u64);
        let payload = &checked_block(bytes, &mut offset, length, &name)?[SECTION_HEAD_BYTES..];
        match KNOWN.iter().position(|&known| known == tag) {
            Some(slot) if found[slot].is_some() => return Err(damaged(start, format!("{name} comes twice"))),
            Some(slot) => found[slot] = Some(Section { offset: start, payload }),
            None if tag[0].is_ascii_lowercase() => {}
            None => return Err(MapErrorKind::TooNew(format!("it needs {name}"))),
        }
    }
    if offset != bytes.len() {
        return Err(damaged(offset, "bytes follow the last section"));
    }
    Ok(found)
}

fn point(record: &[u8; 16]) -> DVec2 {
    [0, 8].map(|at| f64::from_le_bytes(field(record, at))).into()
}

fn decode(bytes: &[u8]) -> Result<MapParts, MapErrorKind> {
    let found = sections(bytes)?;
    let optional = |tag: Tag| KNOWN.iter().zip(found).find(|entry| *entry.0 == tag)?.1;
    let required = |tag: Tag| {
        optional(tag).ok_or_else(|| damaged(bytes.len(), format!("section {} is missing", tag.escape_ascii())))
    };
    let [grid, corners, rings, nodes, halves, links] = [GRID, CORNERS, RINGS, NODES, HALVES, LINKS].map(required);
    let (grid, corners, rings, nodes, halves, links) = (grid?, corners?, rings?, nodes?, halves?, links?);
    let projection = optional(PROJECTION).map(|section| {
        let projection = section.payload.try_into().ok().map(point).and_then(Projection::centred_on);
        projection.ok_or_else(|| damaged(section.offset, "section proj is not a longitude and a latitude"))
    });
    let settings: &[u8; 24] =
        grid.payload.try_into().map_err(|_| damaged(grid.offset, "section GRID has the wrong size"))?;
    let y_down = u32_at(settings, 20) & Y_DOWN != 0;
    let mut annotations = Annotations { y_down, projection: projection.transpose()?, ..Annotations::default() };
    if let Some(Section { offset, payload }) = optional(FEATURES) {
        features::decode(payload, &mut annotations).ok_or_else(|| damaged(offset, "section FEAT is malformed"))?;
    }
    if let Some(Section { offset, payload }) = optional(HEIGHTS) {
        annotations.heights =
            features::decode_heights(payload).ok_or_else(|| damaged(offset, "section high is malformed"))?;
    }
    if let Some(Section { offset, payload }) = optional(FLOORS) {
        features::decode_floors(payload, &mut annotations)
            .ok_or_else(|| damaged(offset, "section FLOR is malformed"))?;
    }
    if let Some(Section { offset, payload }) = optional(PLACINGS) {
        features::decode_placings(payload, &mut annotations)
            .ok_or_else(|| damaged(offset, "section ONFL is malformed"))?;
    }
    let index = |record: &[u8; 4]| u32::from_le_bytes(*record);
    Ok(MapParts {
        grid: Grid {
            origin: [0, 8].map(|at| i64::from_le_bytes(field(settings, at))),
            exponent: i32::from_le_bytes(field(settings, 16)),
        },
        annotations,
        walls: Walls {
            corners: corners.records(|record: &[u8; 8]| [0, 4].map(|at| i32::from_le_bytes(field(record, at))))?,
            ring_ends: rings.records(index)?,
        },
        nodes: nodes.records(point)?,
        halves: halves.records(|record: &[u8; 12]| HalfRecord {
            site: Site(u32_at(record, 0)),
            origin: u32_at(record, 4),
            next: u32_at(record, 8),
        })?,
        link_ends: links.records(index)?,
    })
}
