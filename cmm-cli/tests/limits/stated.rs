//! A file just past each row of the table of limits.

use std::fs::File;

use serde_json::json;

use crate::{assert_file_refused, assert_refused, baked};

#[test]
fn a_file_of_more_than_a_gibibyte() {
    let folder = tempfile::tempdir().unwrap();
    let level = folder.path().join("vast.wkt");
    File::create(&level).unwrap().set_len((1 << 30) + 1).unwrap();
    assert_file_refused(&level, "limit of 1 GiB");
}

#[test]
fn too_many_points_in_a_line() {
    assert_refused("long.wkt", format!("LINESTRING({}0 0)", "0 0,1 1,".repeat(10_000_000)), "limit of 20000000 points");
}

#[test]
fn too_many_points_in_copies_of_a_block() {
    let blocks = "0 SECTION 2 BLOCKS 0 BLOCK 2 POST 0 CIRCLE 40 1 0 ENDBLK 0 ENDSEC";
    let entities = "0 SECTION 2 ENTITIES 0 INSERT 2 POST 70 600 71 600 0 ENDSEC";
    assert_refused("posts.dxf", format!("{blocks} {entities} 0 EOF").replace(' ', "\n"), "limit of 20000000 points");
}

#[test]
fn too_many_corners_in_an_image() {
    let two_rows = [[0b0101_0101; 400], [0b1010_1010; 400]].concat();
    let chequered = [b"P4 3200 3200\n".to_vec(), two_rows.repeat(1600)].concat();
    assert_refused("chequered.pbm", chequered, "limit of 20000000 corners");
}

#[test]
fn too_many_crossings() {
    let lines = (1..=2100).map(|at| format!("LINESTRING(0 {at},2101 {at})\nLINESTRING({at} 0,{at} 2101)\n"));
    assert_refused("net.wkt", String::from_iter(lines), "more than 4000000 times");
}

#[test]
fn a_coordinate_too_far_out() {
    let triangle = |far: &str| format!("POLYGON((0 0,{far} 0,0 {far},0 0))");
    baked("far.wkt", triangle("1000000000"));
    assert_refused("far.wkt", triangle("1000000001"), "1e9");
}

#[test]
fn a_geographic_level_too_wide() {
    let strip = |degrees: f64| format!("SRID=4326;POLYGON((0 0,{degrees} 0,{degrees} 0.1,0 0.1,0 0))");
    baked("wide.wkt", strip(5.0));
    assert_refused("wide.wkt", strip(5.1), "limit of 280 km");
}

#[test]
fn nesting_too_deep() {
    const DEEP: usize = 1_000_000;
    assert_refused("deep.wkt", "GEOMETRYCOLLECTION(".repeat(DEEP), "limit of 64");
    for (name, root) in [("deep.svg", "<svg>"), ("deep.tmx", "<map>"), ("deep.osm", "<osm>")] {
        assert_refused(name, root.to_owned() + &"<g>".repeat(DEEP), "limit of 64");
    }
    let in_entity = format!(r#"<!DOCTYPE svg [<!ENTITY deep "{}">]><svg>&deep;</svg>"#, "<g>".repeat(DEEP));
    assert_refused("deep.svg", in_entity, "limit of 64");

    let block = |depth: usize| format!("0 BLOCK 2 B{depth} 0 INSERT 2 B{} 0 ENDBLK ", depth + 1);
    let blocks = String::from_iter((0..=64).map(block));
    let drawing = format!("0 SECTION 2 BLOCKS {blocks}0 ENDSEC 0 SECTION 2 ENTITIES 0 INSERT 2 B0 0 ENDSEC 0 EOF");
    assert_refused("deep.dxf", drawing.replace(' ', "\n"), "nest deeper than the limit");

    for (name, key) in [("deep.geojson", "properties"), ("deep.tmj", "layers")] {
        assert_refused(name, format!(r#"{{"{key}":{}"#, r#"{"a":"#.repeat(DEEP)), "recursion limit");
    }
}

#[test]
fn a_grid_too_wide() {
    let row = |width: usize| format!("type octile\nheight 1\nwidth {width}\nmap\n{}", ".".repeat(width));
    baked("wide.map", row(32_768));
    assert_refused("wide.map", row(32_769), "from 1 to 32768");
}

#[test]
fn an_image_too_large() {
    assert_refused("vast.pgm", "P5 16385 16384 255\n", "limit of 268435456 pixels");
}

#[test]
fn too_many_tiles() {
    for layer in ["layer", "prefixed:layer"] {
        let half = format!(r#"<{layer} width="8192" height="4097"/>"#);
        assert_refused("vast.tmx", format!("<map xmlns:prefixed='a'>{half}{half}</map>"), "limit of 67108864 tiles");
    }
}

#[test]
fn too_many_triangles_in_a_face() {
    let fan = format!("v 0 0 0\nv 1 0 0\nv 0 0 1\nf {}", "1 2 3 ".repeat(6_666_668));
    assert_refused("fan.obj", fan, "line 4: there are more than the limit of 20000000 triangles");
}

#[test]
fn too_many_triangles_in_copies_of_a_mesh() {
    const CORNERS: usize = 3000;
    const COPIES: usize = 20_001;
    let scene = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"byteLength": 12 * CORNERS, "uri": format!("data:;base64,{}", "A".repeat(16 * CORNERS))}],
        "bufferViews": [{"buffer": 0, "byteLength": 12 * CORNERS}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": CORNERS, "type": "VEC3"}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "nodes": vec![json!({"mesh": 0}); COPIES],
        "scenes": [{"nodes": Vec::from_iter(0..COPIES)}],
    });
    assert_refused("copies.gltf", scene.to_string(), "limit of 20000000 triangles");
}

#[test]
fn svg_entities_that_expand_too_far() {
    let plan = |copies: usize| {
        let entities = format!(r#"<!ENTITY a "{}"><!ENTITY b '{}'>"#, "x".repeat(100_000), "&a;".repeat(100));
        let wall = format!(r#"<rect width="1" height="1" title="{}"/>"#, "&b;".repeat(copies));
        format!(r#"<!DOCTYPE svg [{entities}]><svg viewBox="0 0 9 9">{wall}</svg>"#)
    };
    assert!(baked("plan.svg", plan(1)) == baked("plan.svg", plan(0)));
    assert_refused("plan.svg", plan(100), "entities expand to more than the limit of 256 MiB");
}

#[test]
fn svg_copies_that_expand_too_far() {
    let path = format!(r#"<path id="g0" d="M0 0{}"/>"#, " 1 1 0 1".repeat(10_000));
    let group =
        |depth: usize| format!(r#"<g id="g{}">{}</g>"#, depth + 1, format!(r##"<use href="#g{depth}"/>"##).repeat(10));
    let plan = format!(r#"<svg viewBox="0 0 9 9">{path}{}</svg>"#, String::from_iter((0..5).map(group)));
    assert_refused("plan.svg", plan, "`use` elements expand to more than the limit of 256 MiB");
}
