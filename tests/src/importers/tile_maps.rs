use serde_json::json;

use super::*;

/// Of four by four tiles.
fn tmx(attributes: &str, tiles: &str, layers: &str) -> String {
    format!(
        r#"<map width="4" height="4" tilewidth="32" tileheight="16" {attributes}><tileset firstgid="1" tilewidth="32" tileheight="16">{tiles}</tileset>{layers}</map>"#
    )
}

/// With the first tile in cell (1, 1), and the second in all the others.
fn layer(attributes: &str) -> String {
    let tiles =
        String::from_iter((0..16).map(|index| if index == 5 { r#"<tile gid="1"/>"# } else { r#"<tile gid="2"/>"# }));
    format!(r#"<layer {attributes} width="4" height="4"><data>{tiles}</data></layer>"#)
}

const WALL: &str = r#"<tile id="0" class="Wall"/>"#;

#[test]
fn a_tile_blocks_by_its_class_its_properties_or_its_shapes() {
    let property = |name, value| {
        format!(r#"<tile id="0"><properties><property name="{name}" value="{value}"/></properties></tile>"#)
    };
    let in_atlas = r#"<tile id="0" x="64" width="32" height="16"><image width="256" height="256"/><objectgroup><object width="32" height="16"/></objectgroup></tile>"#;
    for tile in [WALL, &property("collides", "true"), &property("canWalk", "false"), in_atlas] {
        let map = map_of(tmx("", tile, &layer("")));
        assert_area(&map, 15.0);
        assert_free(&map, &[], &[[1.5, 1.5]]);
    }
    assert_area(&map_of(tmx("", in_atlas, &layer(r#"name="Paths""#))), 15.0);
    assert_says(
        tmx("", &property("canWalk", "false"), &layer("")),
        "walls from the class or properties of 1 placed tile",
    );
    assert_area(&map_of(tmx("", &property("door", "true"), &layer(r#"name="Walls""#))), 1.0);
    let text = tmx("", &property("terrain", "lava"), &layer(""));
    assert_says(&text, "nothing is a wall");
    assert_area(&map_with(text, |options| options.filter = vec!["terrain=lava".parse().unwrap()]), 15.0);
    assert_area(&map_of(tmx("", &property("collides", "false"), &layer(r#"name="Walls""#))), 1.0);
}

#[test]
fn every_orientation_has_its_own_cells() {
    for (attributes, cell_area, centre) in [
        (r#"orientation="isometric""#, 1.0, [1.5, 1.5]),
        (r#"orientation="staggered" staggeraxis="y" staggerindex="odd""#, 0.5, [2.0, 1.0]),
        (r#"orientation="staggered" staggeraxis="x" staggerindex="even""#, 0.5, [1.0, 1.5]),
        (r#"orientation="hexagonal" hexsidelength="8" staggeraxis="y" staggerindex="even""#, 0.75, [1.5, 1.25]),
        (r#"orientation="hexagonal" hexsidelength="16" staggeraxis="x" staggerindex="odd""#, 0.75, [1.25, 2.0]),
    ] {
        let map = map_of(tmx(attributes, WALL, &layer("")));
        assert_area(&map, 15.0 * cell_area);
        assert!(map.locate(centre).is_none() && map.summary().components == 1, "{attributes}");
    }
    let on_diamond = r#"<grid orientation="isometric" width="32" height="16"/><tile id="0"><objectgroup><object width="8" height="16"/></objectgroup></tile>"#;
    assert_free(
        &map_of(tmx(r#"orientation="isometric""#, on_diamond, &layer(""))),
        &[[1.6, 1.5]],
        &[[1.4, 1.1], [1.4, 1.9]],
    );
}

#[test]
fn triggers_and_what_is_hidden_do_not_block() {
    let objects = r#"<object gid="1" y="16"/><object type="Trigger" x="32" width="32" height="16"/><object name="patrol"><polyline points="0,30 128,30"/></object>
        <object type="wall" visible="0" x="64" width="32" height="16"/>"#;
    let map = map_of(tmx("", WALL, &format!(r#"<objectgroup name="Things">{objects}</objectgroup>"#)));
    assert_eq!((map.summary().walkable_area, map.summary().components), (15.0, 1));
    let hidden =
        format!(r#"<?xml version="1.0" encoding="latin1"?>{}"#, tmx("", WALL, &layer(r#"name="Büsche" visible="0""#)));
    assert_area(&map_of(latin1(&hidden)), 16.0);
    assert_says(latin1(&hidden), "1 hidden thing that could block left out: `Büsche`");
    assert!(bake(&import(latin1(&hidden), naming("büsche")).unwrap().level).is_err(), "all of its cells block");
}

#[test]
fn ldtk_has_groups_of_values_and_depths() {
    let room = |name: &str, x: i32, depth: i32| {
        let layer =
            json!({"__identifier": "Land", "__cWid": 3, "__cHei": 1, "__gridSize": 16, "intGridCsv": [1, 2, 0]});
        json!({"identifier": name, "worldX": x, "worldY": 0, "worldDepth": depth, "pxWid": 48, "pxHei": 16, "layerInstances": [layer]})
    };
    let values = json!([{"value": 1, "identifier": "rock", "groupUid": 7}, {"value": 2, "identifier": "sand"}]);
    let grid = json!({"identifier": "Land", "intGridValues": values, "intGridValuesGroups": [{"uid": 7, "identifier": "Solids"}]});
    let levels = [room("A", 0, 0), room("B", 48, 0), room("C", 96, 0), room("Cellar", 0, -1)];
    let text = json!({"jsonVersion": "1.5.3", "defs": {"layers": [grid]}, "levels": levels}).to_string();
    assert_area(&map_of(&text), 6.0);
    assert_area(&map_of(text.replace("Land", "Collisions").replace("sand", "floor")), 6.0);
    assert_says(&text, "1 level at other depths than 0 left out: `Cellar`");
    assert_area(&map_with(&text, |options| options.levels = vec!["a".into(), "c".into()]), 4.0);
    assert!(
        import(&text, |options| options.levels = vec!["A".into(), "Cellar".into()]).unwrap_err().contains("one plane")
    );
}
