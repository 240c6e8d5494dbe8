//! Any bytes are refused, or give a map that can be queried.
#![no_main]

use cmm_map::CorridorMap;
use cmm_query::Planner;

/// Mends the checksums, or no mutation would get past them.
fn reseal(bytes: &mut [u8]) -> Option<()> {
    let (mut start, mut end) = (0, 16_usize);
    loop {
        let checksum = crc32fast::hash(bytes.get(start..end)?);
        bytes.get_mut(end..end + 4)?.copy_from_slice(&checksum.to_le_bytes());
        start = end + 4;
        let length = u64::from_le_bytes(bytes.get(start + 4..start + 12)?.try_into().ok()?);
        end = (start + 12).checked_add(length as usize)?;
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut bytes = bytes.to_vec();
    reseal(&mut bytes);
    let Ok(map) = CorridorMap::from_bytes(&bytes) else { return };
    std::hint::black_box((map.summary(), map.outline(), map.choke_points()));
    let [min, max] = map.bounds();
    for share in [0.05, 0.3] {
        let corridor = Planner::new(&map).corridor(min.lerp(max, share), max.lerp(min, share), 0.1);
        std::hint::black_box(corridor.map(|corridor| corridor.shortest_path()).is_ok());
    }
});
