//! The importers that have layers, flags or a projection.

mod coordinates;
mod dxf;
mod street_maps;
mod svg;
mod tile_maps;

use cmm_build::bake;
use cmm_levels::{Format, Imported, ReadOptions, Role, parse_level_with, read_level_with};
use cmm_map::CorridorMap;
use rand::Rng;

use crate::seeds::{Cases, for_seeds};

fn import(text: impl AsRef<[u8]>, set: impl Fn(&mut ReadOptions)) -> Result<Imported, String> {
    let mut options = ReadOptions::default();
    set(&mut options);
    parse_level_with(text.as_ref(), &options).map_err(|error| error.to_string())
}

fn map_with(text: impl AsRef<[u8]>, set: impl Fn(&mut ReadOptions)) -> CorridorMap {
    bake(&import(text, set).unwrap().level).unwrap()
}

fn map_of(text: impl AsRef<[u8]>) -> CorridorMap {
    map_with(text, |_| {})
}

#[track_caller]
fn assert_says(text: impl AsRef<[u8]>, expected: &str) {
    let notes = import(text, |_| {}).unwrap().notes.join("\n");
    assert!(notes.contains(expected), "{notes}");
}

fn naming(layer: &str) -> impl Fn(&mut ReadOptions) {
    move |options| options.wall_layers = vec![layer.into()]
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|letter| letter as u8).collect()
}

#[track_caller]
fn assert_area(map: &CorridorMap, expected: f64) {
    let area = map.summary().walkable_area;
    assert!((area / expected - 1.0).abs() < 2e-4, "{area}, not {expected}");
}

#[track_caller]
fn assert_free(map: &CorridorMap, free: &[[f64; 2]], blocked: &[[f64; 2]]) {
    free.iter().for_each(|&at| assert!(map.locate(at).is_some(), "{at:?} is blocked"));
    blocked.iter().for_each(|&at| assert!(map.locate(at).is_none(), "{at:?} is free"));
}

/// Squares as `(x, y, side, properties)`.
fn squares(features: &[(f64, f64, f64, &str)]) -> String {
    let feature = |&(x, y, side, properties): &(f64, f64, f64, &str)| {
        let ring = [[x, y, 7.0], [x + side, y, 7.0], [x + side, y + side, 7.0], [x, y + side, 7.0]];
        format!(
            r#"{{"type":"Feature","properties":{{{properties}}},"geometry":{{"type":"Polygon","coordinates":[{ring:?}]}}}},"#
        )
    };
    let features: String = features.iter().map(feature).collect();
    format!(
        r#"{{"type":"FeatureCollection","features":[{features}{{"type":"Feature","properties":null,"geometry":null}}]}}"#
    )
}

#[test]
fn a_stated_rule_picks_what_polygons_are() {
    let apart = squares(&[(0.0, 0.0, 10.0, ""), (90.0, 90.0, 10.0, "")]);
    for (text, area, reason) in [
        (apart.clone(), 110.0 * 110.0 - 200.0, "stand apart"),
        (squares(&[(0.0, 0.0, 10.0, "")]), 100.0, "only one"),
        (squares(&[(0.0, 0.0, 10.0, ""), (10.0, 0.0, 5.0, "")]), 125.0, "join up"),
        (squares(&[(2.0, 2.0, 2.0, ""), (0.0, 0.0, 10.0, "")]), 96.0, "encloses"),
        (squares(&[(0.0, 0.0, 10.0, r#""kind":"Walkable""#), (8.0, 8.0, 9.0, "")]), 96.0, "marked walkable"),
        (
            squares(&[(0.0, 0.0, 10.0, r#""building":"yes""#), (0.0, 0.0, 50.0, r#""leisure":"park""#)]),
            21.0,
            "1 building",
        ),
    ] {
        let imported = import(&text, |_| {}).unwrap();
        assert_area(&bake(&imported.level).unwrap(), area);
        assert!(imported.notes[0].contains(reason), "{:?}", imported.notes);
    }
    assert_area(&map_with(&apart, |options| options.polygons = Some(Role::Walkable)), 200.0);
    assert_area(&map_with(&apart, |options| (options.scale, options.margin) = (Some(0.1), Some(1.0))), 142.0);
}

#[test]
fn a_filter_keeps_and_drops() {
    let text = squares(&[(0.0, 0.0, 1.0, r#""level":1"#), (5.0, 0.0, 2.0, r#""level":2"#), (9.0, 0.0, 3.0, "")]);
    for (filter, area) in [("level", 5.0), ("level=2", 4.0), ("level!=2", 10.0), ("!level", 9.0)] {
        let set = |options: &mut ReadOptions| {
            (options.filter, options.polygons) = (vec![filter.parse().unwrap()], Some(Role::Walkable))
        };
        assert_area(&map_with(&text, set), area);
    }
    assert!(
        import(&text, |options| options.filter = vec!["floor".parse().unwrap()]).unwrap_err().contains("keeps none")
    );
}

#[test]
fn longitude_and_latitude_become_metres_and_the_map_remembers_how() {
    let text = squares(&[(24.9995, 59.9995, 0.001, "")]);
    let map = CorridorMap::from_bytes(&map_of(&text).to_bytes()).unwrap();
    assert_area(&map, 111.412 * 55.8);
    assert_eq!(map.projection().unwrap().centre().to_array(), [25.0, 60.0]);
    assert!(map_with(&text, |options| options.lonlat = Some(false)).projection().is_none());
    assert!(map_of(squares(&[(20.0, 30.0, 5.0, "")])).projection().is_none());
    assert_area(
        &map_of("SRID=4326;POLYGON((179.9995 60,-179.9995 60,-179.9995 60.001,179.9995 60.001))"),
        111.412 * 55.8,
    );
    assert!(import("SRID=4326;POLYGON((0 0,40 0,40 40))", |_| {}).unwrap_err().contains("280 km"));
}

const OSM: &str = include_str!("../../../data/block.osm");
const TMX: &str = include_str!("../../../data/yard.tmx");
const TMJ: &str = include_str!("../../../data/yard.tmj");
const LDTK: &str = include_str!("../../../data/crypt.ldtk");
const SVG: &str = include_str!("../../../data/flat.svg");
const DXF: &str = include_str!("../../../data/foyer.dxf");
const PGM: &str = include_str!("../../../data/store.pgm");
const SAMPLES: [&str; 7] = [OSM, TMX, TMJ, LDTK, SVG, DXF, PGM];

#[test]
fn an_extract_gives_its_buildings_with_their_courtyards() {
    let map = map_of(OSM);
    assert_eq!((map.summary().components, map.summary().holes), (2, 2));
    assert!(import(OSM, |_| {}).unwrap().notes[0].contains("1 feature that the extract cuts off"));
    let fenced =
        map_with(OSM, |options| options.filter = ["building", "barrier"].map(|key| key.parse().unwrap()).into());
    assert_eq!(fenced.outline().thin_walls.len(), 1);
}

#[test]
fn a_tiled_map_gives_its_objects_and_its_flipped_tiles() {
    let map = map_of(TMX);
    // The tile's shape fills its top left quarter: as it is, then flipped across, down, and turned right.
    assert_free(
        &map,
        &[[1.7, 1.2], [3.2, 1.2], [5.2, 1.2], [7.2, 1.2]],
        &[[1.2, 1.2], [3.7, 1.2], [5.2, 1.7], [7.7, 1.2]],
    );
    assert_free(&map, &[[5.5, 3.5], [8.0, 4.0]], &[[2.0, 3.5], [4.5, 4.5]]);
    assert_area(&map, 60.0 - 1.0 - 2.0 - 2.0);
    assert!(map_of(TMJ).to_bytes() == map.to_bytes());
    assert_area(&map_with(TMX, |options| options.wall_layers = vec!["events".into()]), 56.0);
    assert!(
        import(TMX, |options| options.wall_layers = vec!["x".into()]).unwrap_err().contains("`Collision`, `Events`")
    );
}

#[test]
fn an_infinite_or_isometric_tiled_map_counts_in_tiles() {
    let set = r#"<tileset firstgid="1" name="t" tilewidth="32" tileheight="16" tilecount="1" columns="1"><image source="t.png" width="32" height="16"/></tileset>"#;
    let layer = |name, x, cells| {
        format!(
            r#"<layer name="{name}" width="4" height="4"><data encoding="csv"><chunk x="{x}" y="-1" width="3" height="1">{cells}</chunk></data></layer>"#
        )
    };
    let layers = layer("Grass", -20, "1,1,1") + &layer("Walls", -17, "0,1,0");
    let objects = r#"<objectgroup name="Walls"><object id="1" x="-320" y="-16" width="16" height="16"/></objectgroup>"#;
    let map = map_of(format!(
        r#"<map version="1.10" orientation="isometric" width="4" height="4" tilewidth="32" tileheight="16" infinite="1">{set}{layers}{objects}</map>"#
    ));
    assert_eq!(map.bounds().map(<[f64; 2]>::from), [[-19.0, -1.0], [-16.0, 0.0]]);
}

#[test]
fn ldtk_levels_join_as_they_lie() {
    let summary = map_of(LDTK).summary();
    assert_eq!((summary.walkable_area, summary.components), (13.0, 1));
    assert_area(&map_with(LDTK, |options| options.level = Some("east".into())), 5.0);
    assert!(
        import(LDTK.replace("GridVania", "LinearHorizontal"), |_| {})
            .unwrap_err()
            .contains("--level from `East`, `West`")
    );
}

#[test]
fn an_svg_plan_gives_its_strokes_and_dark_fills_less_its_white_doors() {
    let map = map_of(SVG);
    assert_free(
        &map,
        &[[5.0, 5.0], [10.0, 5.0], [15.0, 5.0], [3.0, 8.0]],
        &[[10.0, 2.0], [0.0, 5.0], [13.5, 5.0], [3.0, 2.0]],
    );
    assert_eq!(map.summary().components, 3);
    assert_eq!(map.bounds().map(<[f64; 2]>::from), [[-1.0, -1.0], [21.0, 11.0]]);
    let hidden = SVG.replace(
        "</svg>",
        r#"<g id="Collision" style="display:none"><rect width="2" height="3" fill="red"/></g></svg>"#,
    );
    assert!(map_of(&hidden).to_bytes() == map.to_bytes());
    assert_area(&map_with(hidden, naming("collision")), 22.0 * 12.0 - 6.0);
}

#[test]
fn a_dxf_drawing_gives_its_bulges_and_blocks() {
    let map = map_of(DXF);
    assert_free(&map, &[[24.0, 5.0], [6.5, 4.5]], &[[5.5, 4.5], [11.5, 4.5], [24.0, 1.0]]);
    assert_area(&map, 200.0 + 25.0 * 16.0 * libm::sin(std::f64::consts::PI / 32.0) - 2.0);
}

#[test]
fn a_ros_map_is_placed_in_metres_with_y_up() {
    assert_area(&map_of(PGM), 17.0);
    assert_area(&map_with(PGM, |options| options.threshold = Some(0.5)), 18.0);
    let imported =
        read_level_with(concat!(env!("CARGO_MANIFEST_DIR"), "/../data/store.yaml"), &ReadOptions::default()).unwrap();
    let map = bake(&imported.level).unwrap();
    assert_area(&map, 17.0 / 4.0);
    assert_free(&map, &[[-0.25, 2.75]], &[[-0.25, 3.75]]);
    assert!(imported.files[0].ends_with("store.pgm"));
}

#[test]
fn smoothing_keeps_the_topology_and_its_tolerance() {
    for_seeds(300, |random| {
        let (side, share, tolerance) =
            (random.random_range(2..24), random.random_range(0.5..0.98), random.random_range(0.3..3.0));
        let pixels: String =
            (0..side * side).map(|at| if at == 0 || random.random_bool(share) { "1 " } else { "0 " }).collect();
        let text = format!("P2 {side} {side} 1\n{pixels}");
        let (rough, smooth) = (map_of(&text), map_with(&text, |options| options.smooth = Some(tolerance)));
        let [before, after] = [&rough, &smooth].map(CorridorMap::summary);
        assert_eq!((before.components, before.holes), (after.components, after.holes));
        assert!(after.walls <= before.walls);
        for corner in rough.outline().polygons.iter().flat_map(|polygon| &polygon.exterior) {
            assert!(smooth.locate(*corner).is_none_or(|here| here.clearance() <= tolerance + 1e-6));
        }
    });
    let stairs: String = (0..400).map(|at| if at % 20 <= at / 20 { "1 " } else { "0 " }).collect();
    assert!(map_with(format!("P2 20 20 1\n{stairs}"), |options| options.smooth = Some(1.0)).summary().walls <= 5);
}

#[test]
fn files_as_people_save_them_give_the_same_map() {
    for text in SAMPLES {
        let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let respaced =
            [format!("\u{feff}{text}"), text.replace('\n', "\r\n"), text.replace('\n', " \n\n"), format!("\n{text}")];
        for (index, variant) in respaced.map(Vec::from).into_iter().chain([utf16]).enumerate() {
            assert!(map_of(variant).to_bytes() == map_of(text).to_bytes(), "{}, variant {index}", &text[..40]);
        }
    }
}

#[test]
fn a_file_past_a_limit_or_malformed_gets_its_cause() {
    let cycle = DXF.replacen("0\nENDBLK", "0\nINSERT\n2\nPILLAR\n0\nENDBLK", 1);
    for (text, expected) in [
        (format!("<svg>{}", "<g>".repeat(100_000)), "deeper than the limit of 64"),
        (SVG[..SVG.len() - 8].into(), "ends inside an element"),
        (TMX.replace(r#"width="10" height="6""#, r#"width="99999" height="99999""#), "limit of 67108864 tiles"),
        (TMX.replace("orthogonal", "round"), "not orthogonal, isometric"),
        (OSM.replacen(r#"lat="60.0000""#, r#"lat="north""#, 1), "line 3, column 3: `north` is not an angle"),
        ("P5 99999 99999 255\n".into(), "limit of 268435456 pixels"),
        (DXF[..DXF.len() - 20].into(), "cut short"),
        (cycle, "contains itself"),
        (r#"<svg><path d="M0 0A1e99 1e99 0 1 1 1e99 0"/></svg>"#.into(), "no walls"),
        ("image: gone.pgm\nresolution: 1".into(), "needs the file `gone.pgm`"),
    ] {
        let message = import(text, |_| {}).unwrap_err();
        assert!(message.contains(expected), "{message}");
    }
}

#[test]
fn a_mangled_level_is_refused_or_bakes() {
    let baked = Cases::default();
    let seeds = for_seeds(3000, |random| {
        let index = random.random_range(0..SAMPLES.len());
        let (text, mut bytes) = (SAMPLES[index].as_bytes(), SAMPLES[index].as_bytes().to_vec());
        let at = random.random_range(0..bytes.len());
        match random.random_range(0..3) {
            0 => drop(bytes.drain(at..text.len().min(at + 9))),
            1 => bytes[at] = random.random(),
            _ => bytes.insert(at, text[random.random_range(0..text.len())]),
        }
        let format = Format::from_extension(["osm", "tmx", "tmj", "ldtk", "svg", "dxf", "pgm"][index]);
        let outcome = import(&bytes, |options| options.format = format).map(|imported| bake(&imported.level));
        assert!(!matches!(outcome, Ok(Err(cmm_build::BuildError::Unverified(_)))), "{outcome:?}");
        if matches!(outcome, Ok(Ok(_))) {
            baked.add();
        }
    });
    baked.assert_at_least(seeds / 20);
}
