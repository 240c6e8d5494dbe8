//! The blocks of a PBF extract, each inflated no further than it declares.

use std::io::Read;

use flate2::bufread::ZlibDecoder;
use prost::Message;

use super::extract::{Extract, Member};
use super::messages::{Blob, BlobHeader, Block, Group, WAY};
use crate::error::LevelError;

/// The format's own limit.
const MAX_BLOCK_BYTES: usize = 32 << 20;
/// Of the whole file, beyond one block. Real extracts inflate two or three times.
const MAX_INFLATION: usize = 20;

pub fn read(bytes: &[u8], extract: &mut Extract) -> Result<(), LevelError> {
    for_each_block(bytes, |block| block.groups.iter().for_each(|group| add_group(extract, group, &block)))
}

fn add_group(extract: &mut Extract, group: &Group, block: &Block) {
    for node in &group.nodes {
        extract.add_node(node.id, block.position(node.lon, node.lat), &block.tags(node.keys.iter().zip(&node.values)));
    }
    let dense = &group.dense;
    let mut tags = dense.tags.split(|&index| index == 0);
    for (id, (lon, lat)) in summed(&dense.id_deltas).zip(summed(&dense.lon_deltas).zip(summed(&dense.lat_deltas))) {
        let pairs = tags.next().unwrap_or_default().as_chunks().0.iter().map(|[key, value]| (key, value));
        extract.add_node(id, block.position(lon, lat), &block.tags(pairs));
    }
    for way in &group.ways {
        extract.add_way(way.id, summed(&way.node_deltas).collect(), &block.tags(way.keys.iter().zip(&way.values)));
    }
    for relation in &group.relations {
        let members = summed(&relation.member_deltas).zip(&relation.member_types);
        let ways = members.filter_map(|(id, &kind)| (kind == WAY).then_some(Member::Way(id))).collect();
        extract.add_relation(ways, &block.tags(relation.keys.iter().zip(&relation.values)));
    }
}

fn for_each_block(bytes: &[u8], mut visit: impl FnMut(Block)) -> Result<(), LevelError> {
    let mut budget = bytes.len().saturating_mul(MAX_INFLATION).saturating_add(MAX_BLOCK_BYTES);
    let mut rest = bytes;
    while let Some((header_size, after_size)) = rest.split_first_chunk() {
        let offset = bytes.len() - rest.len();
        let fail = |cause| LevelError::at(format!("the block at byte {offset}"), cause);
        rest = after_size;
        let header: BlobHeader = next_message(&mut rest, u32::from_be_bytes(*header_size)).map_err(fail)?;
        let (kind, size) = header.kind.zip(header.data_size).ok_or_else(|| fail(damaged("it has no header")))?;
        let blob = next_message(&mut rest, size).map_err(fail)?;
        if kind == "OSMData" {
            let data = inflate(blob).map_err(fail)?;
            budget = budget.checked_sub(data.len()).ok_or_else(|| {
                fail(format!("the extract inflates to more than the limit of {MAX_INFLATION} times its size"))
            })?;
            visit(Block::decode(&data[..]).map_err(damaged).map_err(fail)?);
        }
    }
    Ok(())
}

fn damaged(cause: impl std::fmt::Display) -> String {
    format!("the extract is damaged or cut short: {cause}")
}

fn next_message<M: Message + Default>(rest: &mut &[u8], size: u32) -> Result<M, String> {
    let bytes = rest.split_off(..size as usize).ok_or_else(|| damaged("the file ends inside it"))?;
    M::decode(bytes).map_err(damaged)
}

fn inflate(blob: Blob) -> Result<Vec<u8>, String> {
    let declared = blob.raw.as_ref().map(Vec::len).or(blob.raw_size.map(|size| size as usize));
    let most = declared.unwrap_or(MAX_BLOCK_BYTES);
    if most > MAX_BLOCK_BYTES {
        return Err(format!("its {most} bytes are more than the limit of {} MiB", MAX_BLOCK_BYTES >> 20));
    }
    if let Some(raw) = blob.raw {
        return Ok(raw);
    }
    let packed = blob.zlib_data.ok_or("it is compressed by another method than zlib; save the extract with zlib")?;
    let mut data = Vec::new();
    ZlibDecoder::new(&packed[..]).take(most as u64 + 1).read_to_end(&mut data).map_err(damaged)?;
    if data.len() > most {
        return Err(format!("it inflates to more than the {most} bytes it declares"));
    }
    Ok(data)
}

/// The values of a list that stores each as its difference from the one before.
fn summed(deltas: &[i64]) -> impl Iterator<Item = i64> {
    let mut sum = 0_i64;
    deltas.iter().map(move |&delta| {
        sum = sum.wrapping_add(delta);
        sum
    })
}

impl Block {
    /// Longitude and latitude, in units of 100 nanodegrees.
    fn position(&self, lon: i64, lat: i64) -> [i32; 2] {
        let angle = |offset: i64, steps: i64| offset.wrapping_add(steps.wrapping_mul(self.granularity().into())) / 100;
        [angle(self.lon_offset, lon) as i32, angle(self.lat_offset, lat) as i32]
    }

    /// The tags before the first that is not text.
    fn tags<'a>(&self, pairs: impl Iterator<Item = (&'a u32, &'a u32)>) -> Vec<(&str, &str)> {
        let text = |index: u32| str::from_utf8(self.string_table.strings.get(index as usize)?).ok();
        pairs.map_while(|(&key, &value)| text(key).zip(text(value))).collect()
    }
}
