//! The `.cmm` file.

use cmm_map::{CorridorMap, MapErrorKind};
use cmm_query::{Planner, Variation};
use rand::Rng;

use crate::scenes::{free_point, two_rooms};
use crate::seeds::{Cases, for_seeds};

/// data/courtyard.wkt, as format version 1 stored it. Every release must open this file.
const VERSION_1: &[u8] = include_bytes!("../maps/version-1.cmm");

/// Where each checksummed block starts and ends: the header, then the sections.
fn blocks(bytes: &[u8]) -> Vec<std::ops::Range<usize>> {
    let next = |block: &std::ops::Range<usize>| {
        let start = block.end + 4;
        Some(start..start + 12 + u64::from_le_bytes(bytes.get(start + 4..start + 12)?.try_into().unwrap()) as usize)
    };
    std::iter::successors(Some(0..16), next).collect()
}

fn reseal(bytes: &mut [u8], block: std::ops::Range<usize>) {
    let checksum = crc32fast::hash(&bytes[block.clone()]);
    bytes[block.end..block.end + 4].copy_from_slice(&checksum.to_le_bytes());
}

#[test]
fn a_map_of_version_1_opens_whole() {
    let map = CorridorMap::from_bytes(VERSION_1).unwrap();
    let summary = map.summary();
    assert_eq!((summary.walkable_area, summary.components, summary.holes, summary.cycles), (512.0, 1, 3, 3));
    assert_eq!(map.outline().thin_walls.len(), 1);
    let length = Planner::new(&map).corridor([1.0, 1.0], [29.0, 1.0], 0.5).unwrap().shortest_path().length();
    assert!((length - 28.0).abs() < 1e-9);
}

#[test]
fn a_saved_map_loads_as_it_was() {
    let (map, folder) = (two_rooms(), tempfile::tempdir().unwrap());
    map.save(folder.path().join("a.cmm")).unwrap();
    let loaded = CorridorMap::load(folder.path().join("a.cmm")).unwrap();
    assert_eq!(
        (loaded.summary(), loaded.axis_lines(), loaded.to_bytes()),
        (map.summary(), map.axis_lines(), map.to_bytes())
    );
    assert!(CorridorMap::load(folder.path().join("b.cmm")).unwrap_err().to_string().contains("b.cmm"));
}

#[test]
fn every_truncation_and_every_flipped_byte_is_an_error() {
    for at in 0..VERSION_1.len() {
        assert!(CorridorMap::from_bytes(&VERSION_1[..at]).is_err(), "cut at {at}");
        let mut flipped = VERSION_1.to_vec();
        flipped[at] ^= 1 << (at % 8);
        assert!(CorridorMap::from_bytes(&flipped).is_err(), "flipped at {at}");
    }
    assert!(CorridorMap::from_bytes(&[VERSION_1, &[0]].concat()).is_err());
}

#[test]
fn an_unknown_section_is_skipped_only_if_it_is_optional() {
    let with_section = |tag: &[u8]| {
        let mut bytes = [VERSION_1, tag, &3_u64.to_le_bytes(), b"new", &[0; 4]].concat();
        bytes[12] += 1;
        blocks(&bytes).into_iter().for_each(|block| reseal(&mut bytes, block));
        CorridorMap::from_bytes(&bytes)
    };
    assert_eq!(with_section(b"hint").unwrap().summary().holes, 3);
    assert!(matches!(with_section(b"MUST").unwrap_err().kind(), MapErrorKind::TooNew(_)));

    let mut later = VERSION_1.to_vec();
    later[8] = 200;
    reseal(&mut later, 0..16);
    assert!(matches!(CorridorMap::from_bytes(&later).unwrap_err().kind(), MapErrorKind::TooNew(_)));
}

#[test]
fn a_forged_map_with_right_checksums_is_refused_or_works() {
    let opened = Cases::default();
    let seeds = for_seeds(3000, |random| {
        let mut bytes = VERSION_1.to_vec();
        let block = blocks(&bytes)[random.random_range(1..7)].clone();
        let at = random.random_range(block.start + 12..block.end);
        bytes[at] = [random.random(), bytes[at] ^ 1, bytes[at].wrapping_add(2)][random.random_range(0..3)];
        reseal(&mut bytes, block);
        match CorridorMap::from_bytes(&bytes) {
            Err(error) => assert!(matches!(error.kind(), MapErrorKind::Inconsistent(_)), "{error}"),
            Ok(map) => {
                let [start, goal] = [(); 2].map(|()| free_point(&map, 0.0, random).unwrap());
                let corridor = Planner::new(&map).corridor(start, goal, 0.0).unwrap();
                assert!(corridor.shortest_path().length() <= corridor.smooth_path(&Variation::NONE).length() * 1.001);
                opened.add();
            }
        }
    });
    opened.assert_at_least(seeds / 100);
}
