//! What every stored form is wrapped in: a magic, a version, the value, and a checksum of all three.

use rand_pcg::Pcg64Mcg;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::api::error::CrowdError;

pub fn refusal(cause: impl Into<String>) -> CrowdError {
    CrowdError::BadSnapshot(cause.into())
}

/// Appends the encoding of a value.
pub fn encode(value: &impl Serialize, bytes: Vec<u8>) -> Vec<u8> {
    postcard::to_extend(value, bytes).expect("no stored form has a map of unknown length")
}

/// Wraps a value.
pub fn seal(magic: &[u8; 8], version: u32, value: &impl Serialize) -> Vec<u8> {
    let mut bytes = encode(value, [&magic[..], &version.to_le_bytes()].concat());
    bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
    bytes
}

/// The version, from 1 to `latest`, and the value as it is encoded.
pub fn unseal<'a>(magic: &[u8; 8], latest: u32, bytes: &'a [u8]) -> Result<(u32, &'a [u8]), CrowdError> {
    let damaged = || refusal("it is damaged or cut short");
    let rest = bytes.strip_prefix(magic).ok_or_else(|| refusal("it is not a snapshot of this kind"))?;
    let (version, rest) = rest.split_first_chunk().ok_or_else(damaged)?;
    let (payload, checksum) = rest.split_last_chunk().ok_or_else(damaged)?;
    if crc32fast::hash(&bytes[..bytes.len() - checksum.len()]) != u32::from_le_bytes(*checksum) {
        return Err(damaged());
    }
    let version = u32::from_le_bytes(*version);
    if !(1..=latest).contains(&version) {
        return Err(refusal(format!("it has format version {version}, and this release reads up to {latest}")));
    }
    Ok((version, payload))
}

/// The value in what [`unseal`] gave.
pub fn decode<T: DeserializeOwned>(payload: &[u8]) -> Result<T, CrowdError> {
    postcard::from_bytes(payload).map_err(|error| refusal(format!("it is malformed: {error}")))
}

/// What [`Pcg64Mcg::new`] takes to make this generator again. Only its encoding tells.
pub fn generator_state(random: &Pcg64Mcg) -> u128 {
    decode(&encode(random, Vec::new())).expect("the generator is one 128-bit number")
}
