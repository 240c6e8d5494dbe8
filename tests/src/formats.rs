//! The importers.

use cmm_build::bake;
use cmm_levels::{Format, generate, parse_level};
use cmm_map::CorridorMap;
use rand::Rng;

use crate::seeds::{Cases, for_seeds};

const SAMPLES: [(&str, Format); 5] = [
    (include_str!("../../data/courtyard.wkt"), Format::Wkt),
    (include_str!("../../data/square.geojson"), Format::GeoJson),
    (include_str!("../../data/cellar.map"), Format::Grid),
    (include_str!("../../data/hall.mesh"), Format::Mesh),
    (MESH_2, Format::Mesh),
];
const MESH_2: &str =
    "mesh\n2\n4 2\n0 0 3 0 1 -1\n4 0 2 0 -1\n4 3 3 0 1 -1\n0 3 2 1 -1\n3 0 1 2 1 -1 -1\n3 0 2 3 -1 0 -1\n";

fn map_of(bytes: impl AsRef<[u8]>, format: Format) -> CorridorMap {
    bake(&parse_level(bytes.as_ref(), format).unwrap()).unwrap()
}

#[test]
fn each_sample_has_its_area_pieces_and_holes() {
    let expected = [(512.0, 1, 3), (1448.0, 1, 2), (35.0, 2, 1), (87.5, 1, 0), (12.0, 1, 0)];
    for ((text, format), expected) in SAMPLES.into_iter().zip(expected) {
        let summary = map_of(text, format).summary();
        assert_eq!((summary.walkable_area, summary.components, summary.holes), expected, "{format:?}");
    }
}

#[test]
fn a_grid_counts_columns_and_then_rows_from_the_top() {
    let map = map_of("type octile\nheight 2\nwidth 3\nmap\n@@.\n@@@\n", Format::Grid);
    assert_eq!((map.bounds().map(<[f64; 2]>::from), map.y_down()), ([[2.0, 0.0], [3.0, 1.0]], true));
}

#[test]
fn an_edge_that_a_mesh_forbids_is_a_wall() {
    assert_eq!(map_of(SAMPLES[3].0, Format::Mesh).outline().thin_walls, [[[5.0, 5.0].into(), [5.0, 0.0].into()]]);
}

#[test]
fn a_generated_level_survives_its_geojson() {
    let village = generate::village(60.0, 9).unwrap();
    assert!(map_of(village.to_geojson(), Format::GeoJson).to_bytes() == bake(&village.level()).unwrap().to_bytes());
}

#[test]
fn files_as_people_save_them_give_the_same_map() {
    for (text, format) in SAMPLES {
        let utf16 =
            |mark: &str, bytes: fn(u16) -> [u8; 2]| format!("{mark}{text}").encode_utf16().flat_map(bytes).collect();
        let mut variants: Vec<Vec<u8>> = vec![utf16("\u{feff}", u16::to_le_bytes), utf16("\u{feff}", u16::to_be_bytes)];
        variants.extend(
            [
                format!("\u{feff}{text}"),
                text.replace('\n', "\r\n"),
                text.replace('\n', "\r"),
                text.replace('\n', " \t\n\n"),
                text.trim().into(),
            ]
            .map(Vec::from),
        );
        if format != Format::GeoJson {
            variants.extend([text.to_uppercase(), text.to_lowercase()].map(Vec::from));
        }
        let clean = map_of(text, format).to_bytes();
        for (index, variant) in variants.iter().enumerate() {
            assert!(map_of(variant, format).to_bytes() == clean, "{format:?}, variant {index}");
        }
    }
}

#[test]
fn wkt_may_have_an_srid_heights_comments_and_a_geometry_a_line() {
    let clean = map_of("MULTIPOLYGON (((0 0, 4 0, 4 4, 0 0)), ((5 0, 9 0, 9 4, 5 0)))", Format::Wkt).to_bytes();
    for text in [
        "SRID=3067;POLYGON((0 0,4 0,4 4,0 0))\nSRID=3067;POLYGON((5 0,9 0,9 4,5 0))\n",
        "# two rooms\nPOLYGON Z ((0 0 1, 4 0 1, 4 4 1));\n\"polygonzm((5 0 0 7, +9 0 0 7, 9e0 4. 0 7))\"\nPOLYGON EMPTY",
        "GEOMETRYCOLLECTION (POINT (1 1), POLYGON ((0 0 2, 4 0 2, 4 4 2)), GEOMETRYCOLLECTION (POLYGON ((5 0, 9 0, 9 4))))",
    ] {
        assert!(map_of(text, Format::Wkt).to_bytes() == clean, "{text}");
    }
}

#[test]
fn a_malformed_level_gets_its_place_and_cause() {
    let deep = "GEOMETRYCOLLECTION (".repeat(100_000);
    for (text, format, expected) in [
        (" \n", Format::Wkt, "the file is empty"),
        ("POLYGON ((0 0,\n 1 NaN, 1 1))", Format::Wkt, "line 2, column 4: expected a finite number, found `NaN`"),
        ("POLYGON ((0 0, 4 0, 4 4", Format::Wkt, "line 1, column 24: the file ends inside"),
        ("POLYGON ((0 0, 4 0 4 4, 0 4))", Format::Wkt, "is a comma missing?"),
        ("POLYGON ((0,5 0, 4 0, 4 4))", Format::Wkt, "decimals take a point"),
        ("CIRCLE (0 0, 4)", Format::Wkt, "line 1, column 1: expected a geometry"),
        (&deep, Format::Wkt, "deeper than the limit"),
        ("{\"type\": \"Polygon\",\n\"coordinates\": [[[0, NaN]]]}", Format::GeoJson, "line 2"),
        (&"{\"a\":".repeat(100_000), Format::GeoJson, "line 1"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n.\n", Format::Grid, "line 6, column 1: row 2 has 1 cells"),
        ("type octile\nheight 2\nwidth 2\nmap\n..\n", Format::Grid, "ends where row 2 of 2"),
        ("type octile\nheight 1\nwidth 2\nmap\n.x\n", Format::Grid, "the cell 'x'"),
        ("type octile\nheight 99999999\nwidth 2\nmap\n", Format::Grid, "line 2, column 8: expected a size"),
        ("mesh\n4\n", Format::Mesh, "line 2, column 1: expected the version"),
        ("mesh 3 4000000000 1 0 0", Format::Mesh, "the file ends where"),
        ("mesh 3 3 1 0 0 1 0 0 1\n1 3 1 2 4 0 0 0", Format::Mesh, "line 2, column 9: expected the index of a vertex"),
    ] {
        let message = parse_level(text.as_bytes(), format).unwrap_err().to_string();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_mangled_level_is_refused_or_bakes() {
    let baked = Cases::default();
    let seeds = for_seeds(2000, |random| {
        let (text, format) = SAMPLES[random.random_range(0..SAMPLES.len())];
        let mut bytes = text.as_bytes().to_vec();
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..3) {
            0 => bytes.truncate(at),
            1 => bytes[at] = random.random(),
            _ => bytes.insert(at, text.as_bytes()[random.random_range(0..text.len())]),
        }
        let outcome = parse_level(&bytes, format).map(|level| bake(&level));
        assert!(!matches!(outcome, Ok(Err(cmm_build::BuildError::Unverified(_)))), "{outcome:?}");
        if matches!(outcome, Ok(Ok(_))) {
            baked.add();
        }
    });
    baked.assert_at_least(seeds / 20);
}
