use std::f64::consts::PI;

use super::*;

const GROUND: &str = "0 LWPOLYLINE 8 walkable 70 1 10 0 20 0 10 20 20 0 10 20 20 20 10 0 20 20";

fn drawing(before: &str, entities: &str) -> String {
    let text = format!("{before} 0 SECTION 2 ENTITIES {entities} 0 ENDSEC 0 EOF");
    text.split_whitespace().map(|word| format!("{word}\n")).collect()
}

fn square(layer: &str, low: f64, high: f64) -> String {
    format!(" 0 LWPOLYLINE 8 {layer} 70 1 10 {low} 20 {low} 10 {high} 20 {low} 10 {high} 20 {high} 10 {low} 20 {high} ")
}

#[test]
fn each_kind_of_entity_covers_what_it_draws() {
    let vertex = |x, y| format!("11 {x} 21 {y} 12 1 22 0 13 0 23 1 74 2 41 0.25 41 0 75 0 74 2 41 -0.25 41 0 75 0");
    let fit_points = String::from_iter(
        (0..12)
            .map(|hour| libm::sincos(f64::from(hour) * PI / 6.0))
            .map(|(y, x)| format!(" 11 {} 21 {}", 9.0 + 4.0 * x, 9.0 + 4.0 * y)),
    );
    for (entity, covered) in [
        ("LWPOLYLINE 8 walls 43 1 10 2 20 2 10 8 20 2 10 8 20 6".into(), 10.0),
        ("LWPOLYLINE 8 walls 10 2 20 2 40 2 41 0 10 8 20 2".into(), 6.0),
        ("LWPOLYLINE 8 walls 70 1 43 1 10 5 20 9 42 1 10 13 20 9 42 1".into(), 8.0 * PI),
        ("POLYLINE 8 walls 40 1 41 1 0 VERTEX 10 2 20 2 0 VERTEX 10 6 20 2 40 3 41 3 0 VERTEX 10 9 20 2 0 SEQEND".into(), 13.0),
        (format!("MLINE 8 walls 71 1 {} {}", vertex(2, 5), vertex(12, 5)), 5.0),
        ("TRACE 8 walls 10 1 20 1 11 1 21 3 12 6 22 1 13 6 23 3".into(), 10.0),
        ("HATCH 8 walls 10 0 20 0 70 0 91 2 92 3 93 3 10 1 20 1 10 11 20 1 10 1 20 11 92 0 93 1 72 2 10 4 20 4 40 1 50 0 51 360 73 1 75 0 98 1 10 2 20 2".into(), 50.0 - PI),
        // A clockwise half of a disc, which would hang over the edge if it were the other half.
        ("HATCH 8 walls 70 1 92 1 93 2 72 1 10 12 20 1 11 4 21 1 72 2 10 8 20 1 40 4 50 180 51 360 73 0".into(), 8.0 * PI),
        (format!("SPLINE 8 walls 70 1 71 3 {fit_points}"), 16.0 * PI),
        ("CIRCLE 8 walls 10 -5 20 5 40 2 210 0 220 0 230 -1".into(), 4.0 * PI),
    ] as [(String, f64); 10]
    {
        let lost = 400.0 - map_of(drawing("", &format!("{GROUND} 0 {entity}"))).summary().walkable_area;
        assert!((lost / covered - 1.0).abs() < 0.003, "{lost} and not {covered}: {entity}");
    }
}

#[test]
fn a_room_is_free_inside_however_its_walls_are_drawn() {
    let wide = square("0", 0.0, 10.0).replace("70 1", "70 1 43 0.4");
    let two_faces = square("walls", -0.2, 10.2) + &square("walls", 0.2, 9.8);
    for walls in [wide, two_faces] {
        assert_free(&map_of(drawing("", &walls)), &[[5.0, 5.0]], &[[0.1, 5.0], [10.1, 10.1]]);
    }
    let with_column = square("walls", 0.0, 10.0) + &square("A-COLS", 2.0, 3.0);
    assert_free(&map_of(drawing("", &with_column)), &[[5.0, 5.0]], &[[2.5, 2.5]]);
    let on_a_site = GROUND.to_owned() + &square("Aussenwand", 2.0, 12.0) + &square("Aussenwand", 3.0, 11.0);
    assert_area(&map_of(drawing("", &on_a_site)), 400.0 - 36.0);
    assert_area(&map_of(drawing("", &(GROUND.to_owned() + &square("walls", 0.0, 20.0)))), 400.0);
    let lines = [[0, 0, 9, 0], [0, 4, 0, 0], [0, 4, 9, 0]]
        .map(|[a, b, c, d]| format!(" 0 LINE 8 walkable 10 {a} 20 {b} 11 {c} 21 {d}"));
    assert_area(&map_of(drawing("", &lines.concat())), 18.0);
    assert_area(&map_of(drawing("", &GROUND.replace("70 1", "70 1 43 0.5"))), 400.0);
}

#[test]
fn what_is_hidden_or_no_wall_does_not_block_and_is_noted() {
    let tables = "0 SECTION 2 TABLES 0 LAYER 2 OLD_WALLS 70 1 0 LAYER 2 wall2 62 -1 0 ENDSEC";
    let blocks = format!(
        "0 SECTION 2 BLOCKS 0 BLOCK 2 core 70 4 1 core.dwg 0 ENDBLK 0 BLOCK 2 Door900 {} 0 ENDBLK 0 ENDSEC",
        square("0", 1.0, 2.0)
    );
    let squares = [
        square("old_walls", 3.0, 5.0),
        square("wall2", 6.0, 7.0),
        square("walls 60 1", 8.0, 9.0),
        square("S-FNDN-WALL", 10.0, 11.0),
    ];
    let entities =
        format!("{GROUND} {} 0 INSERT 8 walls 2 core 0 INSERT 8 walls 2 door900 0 3DSOLID 8 walls", squares.concat());
    let text = drawing(&format!("0 SECTION 2 HEADER 9 $INSUNITS 70 1 0 ENDSEC {tables} {blocks}"), &entities);
    assert_area(&map_of(&text), 400.0);
    assert_area(&map_with(&text, naming("old_walls")), 396.0);
    for note in ["3 hidden figures", "`S-FNDN-WALL`", "`core.dwg`", "`Door900`", "`3DSOLID`", "--scale 0.0254"] {
        assert_says(&text, note);
    }
}

#[test]
fn a_layer_is_named_in_any_encoding() {
    let text = |release: &str, layer: &str| {
        let header = format!("0 SECTION 2 HEADER 9 $ACADVER 1 {release} 9 $DWGCODEPAGE 3 ANSI_1252 0 ENDSEC");
        drawing(&header, &(GROUND.to_owned() + &square(layer, 1.0, 3.0)))
    };
    let mut binary = b"AutoCAD Binary DXF\r\n\x1a\0".to_vec();
    for [code, value] in Vec::from_iter(text("AC1015", "Stütze").lines()).as_chunks().0 {
        let code: u16 = code.parse().unwrap();
        binary.extend(code.to_le_bytes());
        binary.extend(match code {
            10 | 20 => value.parse::<f64>().unwrap().to_le_bytes().into(),
            70 => value.parse::<u16>().unwrap().to_le_bytes().into(),
            _ => latin1(&format!("{value}\0")),
        });
    }
    for bytes in [
        latin1(&text("AC1015", "Stütze")),
        text("AC1027", "Stütze").into(),
        text("AC1015", r"St\U+00FCtze").into(),
        binary,
    ] {
        assert_area(&map_with(bytes, naming("stütze")), 396.0);
    }
}
