//! The numbers in a glTF file's buffers.

use std::borrow::Cow;
use std::collections::BTreeMap;

use base64::Engine;
use meshoptimizer_rs::Workspace;
use meshoptimizer_rs::codec::{self, Filter, Mode};

use super::document::{Buffer, Compressed, Document, Run, Slice, item};
use crate::error::LevelError;
use crate::formats::Source;

const MOST_ELEMENTS: usize = 3 * cmm_build::Scene::MAX_TRIANGLES;

/// The JSON of a binary file, and its buffer.
pub fn chunks(bytes: &[u8]) -> Result<(&[u8], Option<&[u8]>), LevelError> {
    let (mut rest, mut found) = (bytes.get(12..).unwrap_or_default(), BTreeMap::new());
    while let Some((&[a, b, c, d, ref kind @ ..], body)) = rest.split_first_chunk::<8>() {
        let cut_short = || LevelError::new("the file is cut short; export the scene again");
        let (chunk, after) = body.split_at_checked(u32::from_le_bytes([a, b, c, d]) as usize).ok_or_else(cut_short)?;
        found.entry(kind).or_insert(chunk);
        rest = after;
    }
    let json = found.get(b"JSON").ok_or_else(|| LevelError::new("it has no JSON chunk, and so is no glTF 2"))?;
    Ok((json, found.get(b"BIN\0").copied()))
}

pub struct Data<'a> {
    document: &'a Document,
    buffers: Vec<Cow<'a, [u8]>>,
    /// By view.
    decoded: BTreeMap<usize, Vec<u8>>,
}

fn read_buffer<'a>(buffer: &Buffer, binary: Option<&'a [u8]>, source: Source) -> Result<Cow<'a, [u8]>, LevelError> {
    let advice = |error| LevelError::new(format!("{error}; keep the buffer beside the scene, or export one .glb file"));
    let bytes: Cow<[u8]> = match &buffer.uri {
        // It stands in for what meshopt decodes.
        _ if buffer.extensions.meshopt.as_ref().is_some_and(|own| own["fallback"] == true) => return Ok(Cow::default()),
        None => binary.ok_or_else(|| LevelError::new("the binary chunk is missing; export the scene again"))?.into(),
        Some(uri) => match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
            Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).map_err(LevelError::new)?.into(),
            None => source
                .neighbour(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy())
                .map_err(advice)?
                .1
                .into(),
        },
    };
    (bytes.len() >= buffer.byte_length)
        .then_some(bytes)
        .ok_or_else(|| LevelError::new("it is cut short; export the scene again"))
}

fn misfit() -> LevelError {
    LevelError::new("a mesh does not fit its buffer")
}

/// The size of a component, the value that stands for 1, and how to read it.
type Component = (usize, f64, fn(&[u8]) -> f64);

fn component(code: u32) -> Result<Component, LevelError> {
    Ok(match code {
        5120 => (1, 127.0, |bytes| bytes[0].cast_signed().into()),
        5121 => (1, 255.0, |bytes| bytes[0].into()),
        5122 => (2, 32767.0, |bytes| i16::from_le_bytes([bytes[0], bytes[1]]).into()),
        5123 => (2, 65535.0, |bytes| u16::from_le_bytes([bytes[0], bytes[1]]).into()),
        5125 => (4, 1.0, |bytes| u32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()),
        5126 => (4, 1.0, |bytes| f32::from_le_bytes([bytes[0], bytes[1], bytes[2], bytes[3]]).into()),
        _ => return Err(LevelError::new(format!("{code} is no component type"))),
    })
}

impl<'a> Data<'a> {
    pub fn new(document: &'a Document, binary: Option<&'a [u8]>, source: Source) -> Result<Self, LevelError> {
        let is_used = |index: usize| {
            let mut slices = document
                .buffer_views
                .iter()
                .map(|view| view.extensions.meshopt.as_ref().map_or(&view.slice, |own| &own.slice));
            slices.any(|slice| slice.buffer == index)
        };
        let buffers =
            document.buffers.iter().enumerate().map(|(index, buffer)| match buffer.uri.is_some() || is_used(index) {
                true => read_buffer(buffer, binary, source).map_err(|error| error.within(format!("buffer {index}"))),
                false => Ok(Cow::default()),
            });
        Ok(Self { document, buffers: buffers.collect::<Result<_, _>>()?, decoded: BTreeMap::new() })
    }

    fn bytes_of(&self, slice: &Slice) -> Result<&[u8], LevelError> {
        let buffer = item(&self.buffers, slice.buffer, "buffer")?;
        buffer.get(slice.byte_offset..).and_then(|rest| rest.get(..slice.byte_length)).ok_or_else(misfit)
    }

    fn decode(&self, Compressed { slice, count, mode, filter }: &Compressed) -> Result<Vec<u8>, LevelError> {
        let (source, stride, workspace) =
            (self.bytes_of(slice)?, slice.byte_stride.unwrap_or(0), &mut Workspace::default());
        let mut decode = || {
            let mut bytes = match Mode::parse(mode)? {
                Mode::Attributes => codec::decode_vertex_buffer(*count, stride, source, workspace)?,
                mode => codec::decode_buffer_view(mode, Filter::None, *count, stride, source, workspace)?,
            };
            match Filter::parse(filter.as_deref().unwrap_or("NONE"))? {
                Filter::None => {}
                Filter::Octahedral => codec::decode_filter_oct(&mut bytes, *count, stride, workspace)?,
                Filter::Quaternion => codec::decode_filter_quat(&mut bytes, *count, stride, workspace)?,
                Filter::Exponential => codec::decode_filter_exp(&mut bytes, *count, stride, workspace)?,
            }
            Ok(bytes)
        };
        decode().map_err(|error: meshoptimizer_rs::Error| {
            LevelError::new(format!("its meshopt data cannot be decoded ({error})"))
        })
    }

    fn elements<const N: usize>(&mut self, run: Run, count: usize) -> Result<Vec<[f64; N]>, LevelError> {
        (count <= MOST_ELEMENTS).then_some(()).ok_or_else(misfit)?;
        let Some(index) = run.buffer_view else { return Ok(vec![[0.0; N]; count]) };
        let (view, (size, one, read)) =
            (item(&self.document.buffer_views, index, "buffer view")?, component(run.component_type)?);
        if let Some(compressed) = view.extensions.meshopt.as_ref().filter(|_| !self.decoded.contains_key(&index)) {
            self.decoded.insert(index, self.decode(compressed)?);
        }
        let bytes = self.decoded.get(&index).map_or_else(|| self.bytes_of(&view.slice), |bytes| Ok(bytes))?;
        let (bytes, stride) =
            (bytes.get(run.byte_offset..).ok_or_else(misfit)?, view.slice.byte_stride.unwrap_or(0).max(N * size));
        let number = |bytes: &[u8]| if run.normalized { (read(bytes) / one).max(-1.0) } else { read(bytes) };
        let whole = bytes.chunks(stride).take(count).filter(|element| element.len() >= N * size);
        let elements = Vec::from_iter(whole.map(|element| std::array::from_fn(|part| number(&element[part * size..]))));
        (elements.len() == count).then_some(elements).ok_or_else(misfit)
    }

    pub fn accessor<const N: usize>(&mut self, index: usize) -> Result<Vec<[f64; N]>, LevelError> {
        let (accessor, expected) =
            (item(&self.document.accessors, index, "accessor")?, ["SCALAR", "VEC2", "VEC3", "VEC4"][N - 1]);
        if accessor.shape != expected {
            return Err(LevelError::new(format!("accessor {index} is not a {expected}")));
        }
        let mut elements = self.elements(accessor.run, accessor.count)?;
        if let Some(sparse) = &accessor.sparse {
            let values =
                Run { buffer_view: sparse.values.buffer_view, byte_offset: sparse.values.byte_offset, ..accessor.run };
            for ([place], value) in
                self.elements(sparse.indices, sparse.count)?.into_iter().zip(self.elements(values, sparse.count)?)
            {
                *elements.get_mut(place as usize).ok_or_else(misfit)? = value;
            }
        }
        Ok(elements)
    }
}
