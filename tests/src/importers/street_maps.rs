use cmm_levels::Preset;
use cmm_map::DVec2;
use cmm_query::Planner;
use serde_json::{Value, json};

use super::*;

/// Its points in units of 10⁻⁵ degrees, which is 1.1 m, and its tags as `key=value key=value`.
type Feature = (Vec<[i32; 2]>, &'static str);

fn lonlat([x, y]: [i32; 2]) -> [f64; 2] {
    [2_000_000 + x, y].map(|part| f64::from(part) / 1e5)
}

fn block([x0, y0, x1, y1]: [i32; 4], tags: &'static str) -> Feature {
    (vec![[x0, y0], [x1, y0], [x1, y1], [x0, y1], [x0, y0]], tags)
}

/// The same features as XML, as Overpass's XML and JSON with the geometry in place, and as GeoJSON.
fn encodings(features: &[Feature]) -> [String; 4] {
    let (mut plain, mut inline, mut elements, mut geojson) = (String::new(), String::new(), Vec::new(), Vec::new());
    for ((points, tags), id) in features.iter().zip(1..) {
        let pairs = || tags.split(' ').filter_map(|tag| tag.split_once('='));
        let (tags, members) = (
            String::from_iter(pairs().map(|(key, value)| format!(r#"<tag k="{key}" v="{value}"/>"#))),
            Value::from_iter(pairs()),
        );
        let points = Vec::from_iter(points.iter().copied().map(lonlat));
        let each = |write: &dyn Fn(String, i32) -> String| {
            String::from_iter(
                points
                    .iter()
                    .zip(100 * id..)
                    .map(|([lon, lat], node)| write(format!(r#"lon="{lon}" lat="{lat}""#), node)),
            )
        };
        let geometry = if let [[lon, lat]] = points[..] {
            let node = each(&|place, node| format!(r#"<node id="{node}" {place}>{tags}</node>"#));
            (plain, inline) = (plain + &node, inline + &node);
            elements.push(json!({"type": "node", "id": id, "lon": lon, "lat": lat, "tags": members}));
            json!({"type": "Point", "coordinates": [lon, lat]})
        } else {
            plain += &each(&|place, node| format!(r#"<node id="{node}" {place}/>"#));
            plain += &format!(r#"<way id="{id}">{}{tags}</way>"#, each(&|_, node| format!(r#"<nd ref="{node}"/>"#)));
            inline += &format!(
                r#"<way id="{id}">{}{tags}</way>"#,
                each(&|place, node| format!(r#"<nd ref="{node}" {place}/>"#))
            );
            let geometry = Vec::from_iter(points.iter().map(|[lon, lat]| json!({"lon": lon, "lat": lat})));
            elements.push(json!({"type": "way", "id": id, "geometry": geometry, "tags": members}));
            if points.first() == points.last() {
                json!({"type": "Polygon", "coordinates": [points]})
            } else {
                json!({"type": "LineString", "coordinates": points})
            }
        };
        geojson.push(json!({"type": "Feature", "properties": members, "geometry": geometry}));
    }
    let documents = [json!({"elements": elements}), json!({"type": "FeatureCollection", "features": geojson})];
    [format!("<osm>{plain}</osm>"), format!("<osm>{inline}</osm>"), documents[0].to_string(), documents[1].to_string()]
}

fn maps(features: &[Feature], preset: Option<Preset>) -> [CorridorMap; 4] {
    let town = [block([0, 0, 9, 9], "building=house"), block([91, 91, 100, 100], "building=yes")];
    encodings(&[&town[..], features].concat())
        .map(|text| map_with(text, |options| (options.preset, options.margin) = (preset, Some(0.0))))
}

fn place(map: &CorridorMap, at: [i32; 2]) -> DVec2 {
    map.projection().unwrap().to_map(lonlat(at)).unwrap()
}

/// Whether one can walk from the south of the town to its north.
fn can_cross(features: &[Feature], preset: Option<Preset>) -> bool {
    let answers = maps(features, preset)
        .map(|map| Planner::new(&map).path(place(&map, [50, 20]), place(&map, [50, 80]), 0.5).is_ok());
    assert!(answers == [answers[0]; 4], "{answers:?} for {features:?}");
    answers[0]
}

#[test]
fn only_what_stands_on_the_ground_blocks() {
    let across = |tags| [block([-5, 45, 105, 55], tags)];
    for tags in [
        "building=yes",
        "building=yes layer=1",
        "building=yes layer=-1 building:levels=3",
        "building=yes building:min_level=-2",
    ] {
        assert!(!can_cross(&across(tags), None), "{tags}");
    }
    for tags in [
        "building=roof",
        "building=bridge",
        "building=yes min_height=6",
        "building=yes building:min_level=2",
        "building=yes layer=-2",
        "natural=water",
        "tourism=zoo",
        "building=no",
    ] {
        assert!(can_cross(&across(tags), None), "{tags}");
    }
    assert_says(
        &encodings(&[block([0, 0, 5, 5], "building=yes"), block([6, 6, 9, 9], "building=roof")])[0],
        "1 feature overhead",
    );
}

#[test]
fn passages_gates_and_bridges_open_what_they_are_for() {
    let (way, line) = (|tags| (vec![[48, 45], [52, 55]], tags), |tags| (vec![[-20, 50], [120, 50]], tags));
    let (house, river) = (block([-5, 45, 105, 55], "building=yes"), block([-20, 45, 120, 55], "natural=water"));
    for (barrier, opening, is_open) in [
        (house.clone(), way("highway=footway tunnel=building_passage"), true),
        (house.clone(), way("highway=footway covered=arcade"), true),
        (house.clone(), way("highway=footway tunnel=yes layer=-1"), false),
        (house, way("highway=footway bridge=yes layer=1"), false),
        (river.clone(), way("highway=residential bridge=yes layer=1"), true),
        (river, way("highway=motorway bridge=yes layer=1"), false),
        (line("barrier=fence"), (vec![[30, 50]], "barrier=gate"), true),
        (line("barrier=fence"), (vec![[30, 50]], "barrier=gate locked=yes"), false),
        (line("railway=rail"), (vec![[30, 50]], "railway=crossing"), true),
        (line("highway=motorway"), way("highway=path tunnel=yes layer=-1"), true),
    ] {
        assert!(!can_cross(std::slice::from_ref(&barrier), Some(Preset::Pedestrian)), "{barrier:?}");
        assert_eq!(can_cross(&[barrier, opening.clone()], Some(Preset::Pedestrian)), is_open, "{opening:?}");
    }
    assert!(can_cross(&[line("railway=subway tunnel=yes"), line("railway=tram")], Some(Preset::Pedestrian)));
}

#[test]
fn the_preset_tags_roads_and_parks() {
    for map in maps(
        &[(vec![[0, 50], [100, 50]], "highway=primary width=11"), block([20, 20, 80, 80], "leisure=park")],
        Some(Preset::Pedestrian),
    ) {
        assert_eq!(Vec::from_iter(map.areas().iter().map(|area| &area.tag)), ["park", "road"]);
        assert!(map.areas()[1].rings[0].iter().all(|at| ((at.y - place(&map, [50, 50]).y).abs() - 5.5).abs() < 0.01));
    }
}

#[test]
fn a_filter_on_geojson_with_no_building_follows_the_same_rules() {
    let picking = |key: &'static str| move |options: &mut ReadOptions| options.filter = vec![key.parse().unwrap()];
    let [.., fenced] = encodings(&[block([0, 0, 50, 50], "barrier=fence"), (vec![[20, 0]], "barrier=gate")]);
    let summary = map_with(fenced, picking("barrier")).summary();
    assert_eq!((summary.components, summary.holes), (1, 1));
    let [.., square] = encodings(&[block([0, 0, 10, 10], "highway=pedestrian")]);
    assert_area(&map_with(square, picking("highway")), 11.1319 * 11.0574);
}
