use std::f64::consts::PI;

use super::*;

fn stating(system: &str, features: &str) -> String {
    features.replacen('{', &format!(r#"{{"crs":{{"type":"name","properties":{{"name":"{system}"}}}},"#), 1)
}

#[test]
fn a_stated_system_is_believed() {
    let (near_zero, metres) = (squares(&[(0.0, 0.0, 0.001, "")]), 111.319 * 110.574);
    for system in [
        "EPSG:4612",
        "urn:ogc:def:crs:EPSG::4674",
        "http://www.opengis.net/def/crs/EPSG/0/4490",
        "OGC:CRS84",
        "EPSG:99999",
    ] {
        assert_area(&map_of(stating(system, &near_zero)), metres);
    }
    assert_area(&map_of("SRID=4167;POLYGON((0 0,0.001 0,0.001 0.001,0 0.001))"), metres);
    assert_area(&map_of(stating("EPSG:27700", &squares(&[(20.0, 30.0, 0.25, "")]))), 0.0625);
    assert_says(stating("EPSG:3857", &squares(&[(0.0, 8_399_738.0, 50.0, "")])), "--scale 0.50000");
    assert_says("SRID=2263;POLYGON((0 0,9 0,9 9))", "--scale 0.30480061");
    assert_says(&near_zero, "give --lonlat or --scale");
    assert_says("POLYGON((0 0,90000 0,0 9000))", "give --scale");
}

#[test]
fn a_sequence_is_read_like_a_collection() {
    let [one, other] = [0.0, 4.0].map(|x| squares(&[(x, 0.0, 4.0, "")]));
    assert_area(&map_of(format!("\x1e{one}\n\x1e{other}\n")), 32.0);
}

#[test]
fn wkt_has_curves_surfaces_and_rings() {
    for (text, area) in [
        ("CURVEPOLYGON (COMPOUNDCURVE (CIRCULARSTRING (0 0, 2 2, 4 0), (4 0, 0 0)))", 2.0 * PI),
        ("CURVEPOLYGON Z ((0 0 1, 4 0 1, 4 4 1, 0 4 1), CIRCULARSTRING (1 2 1, 3 2 1, 1 2 1))", 16.0 - PI),
        ("MULTISURFACE (((0 0, 2 0, 2 2, 0 2)), CURVEPOLYGON (CIRCULARSTRING (5 0, 6 -1, 7 0, 6 1, 5 0)))", 4.0 + PI),
        ("TIN (((0 0, 2 0, 2 2, 0 0)), ((0 0, 2 2, 0 2, 0 0))) TRIANGLE ((5 0, 7 0, 7 2, 5 0))", 6.0),
    ] {
        let found = map_of(text).summary().walkable_area;
        assert!((found / area - 1.0).abs() < 0.002, "{found}: {text}");
    }
    assert_eq!(map_of("LINEARRING (0 0, 4 0, 4 4, 0 0)").summary().components, 2);
}

#[test]
fn a_ros_map_is_read_as_nav2_reads_it() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("a.pgm"), "P2 6 1 255\n255 255 255 204 0 0\n").unwrap();
    for (settings, area) in [
        ("free_thresh: 0", 3.0),
        ("free_thresh: 0.2", 4.0),
        ("negate: 'true'", 2.0),
        ("free_thresh: 0.9\noccupied_thresh: 0.1", 3.0),
    ] {
        let path = folder.path().join("a.yaml");
        std::fs::write(&path, format!("image: a.pgm\nresolution: 1\n{settings}\n")).unwrap();
        assert_area(&bake(&cmm_levels::read_level(path).unwrap()).unwrap(), area);
    }
}
