use cmm_levels::{Format, ReadOptions, Up, parse_level, parse_level_with, read_level};
use cmm_query::Planner;

use super::*;

/// A floor of 20 by 10, a deck at a height of 3 over its far half, and a ramp up to that.
const SCENE: &str = "v 0 0 0\nv 20 0 0\nv 20 0 10\nv 0 0 10\nf 4 3 2 1\n\
                     v 12 3 0\nv 20 3 0\nv 20 3 10\nv 12 3 10\nf -1 -2 -3 -4\n\
                     v 4 0 0\nv 4 0 3\nv 12 3 3\nf 9/1 10/1/1 11//1 5\n";

fn assert_two_floors(level: &Level) {
    let map = bake(level).unwrap();
    let path = Planner::new(&map).path([16.0, 7.0, 0.0], [16.0, 7.0, 3.0], 0.3).unwrap().clone();
    assert!(
        (21.0..27.0).contains(&path.length()) && (path.heights()[path.heights().len() - 1] - 3.0).abs() < 0.1,
        "{path:?}"
    );
}

#[test]
fn a_scene_bakes_however_its_faces_are_written() {
    let flipped = SCENE.replace("f 4 3 2 1", "f 1 2 3 \\\n 4 # flipped\nf 1 1 2\nf 1 2 2 1").replace('\n', "\r\n");
    let half_flipped = SCENE.replace("f -1 -2 -3 -4", "f -1 -2 -3\nf -4 -3 -1");
    [SCENE, &flipped, &half_flipped]
        .into_iter()
        .for_each(|text| assert_two_floors(&parse_level(text.as_bytes(), Format::Obj).unwrap()));

    let turned = SCENE.lines().map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        ["v", x, y, z] => format!("v {x}00 {z}00 {y}00\n"),
        _ => format!("{line}\n"),
    });
    let mut options = ReadOptions::default();
    (options.up, options.scale) = (Some(Up::Z), Some(0.01));
    assert_two_floors(&parse_level_with(turned.collect::<String>().as_bytes(), &options).unwrap().level);
    (options.up, options.scale, options.slope) = (None, None, Some(10.0));
    let map = bake(&parse_level_with(SCENE.as_bytes(), &options).unwrap().level).unwrap();
    assert!(Planner::new(&map).path([16.0, 7.0, 0.0], [16.0, 7.0, 3.0], 0.3).is_err());
}

#[test]
fn a_ceiling_is_no_floor() {
    let roofed = format!("{SCENE}v 0 9 0\nv 20 9 0\nv 20 9 10\nv 0 9 10\nf -4 -3 -2 -1\n");
    let [open, roofed] =
        [SCENE, &roofed].map(|text| bake(&parse_level(text.as_bytes(), Format::Obj).unwrap()).unwrap());
    assert!((open.summary().walkable_area - roofed.summary().walkable_area).abs() < 1.0, "{:?}", roofed.summary());
}

#[test]
fn a_navigation_mesh_is_taken_as_it_is() {
    let mut options = ReadOptions::default();
    options.nav_mesh = true;
    let notched = "v 0 0 0\nv 8 0 0\nv 8 0 8\nv 4 0 2\nv 0 0 8\nv 12 2 0\nv 12 2 8\nf 3 4 5 1 2\nf 2 6 7 3\n";
    let map = bake(&parse_level_with(notched.as_bytes(), &options).unwrap().level).unwrap();
    assert_eq!((map.summary().walkable_area, map.summary().components), (72.0, 1));
    assert_eq!(map.position_of(&map.locate([10.0, 4.0]).unwrap()).height(), Some(1.0));
}

#[test]
fn a_gltf_scene_takes_its_nodes_transforms_and_names_a_missing_buffer() {
    let folder = tempfile::tempdir().unwrap();
    let text = r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],
        "nodes":[{"translation":[100,5,0],"children":[1]},{"mesh":0,"scale":[-10,1,4]}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":5}]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":4,"type":"VEC3"}],
        "bufferViews":[{"buffer":0,"byteLength":48}],"buffers":[{"uri":"the%20floor.bin","byteLength":48}]}"#;
    let path = folder.path().join("scene.gltf");
    std::fs::write(&path, text).unwrap();
    let error = read_level(&path).unwrap_err().to_string();
    assert!(error.contains("the floor.bin") && error.contains("export one .glb"), "{error}");
    let corners = [0.0_f32, 0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 1.0];
    std::fs::write(folder.path().join("the floor.bin"), corners.map(f32::to_le_bytes).as_flattened()).unwrap();
    let map = bake(&read_level(&path).unwrap()).unwrap();
    assert!(
        (map.locate([95.0, 2.0, 5.0]).unwrap().clearance() - 2.0).abs() < 0.11
            && map.bounds()[0].distance([90.0, 0.0].into()) < 0.15
    );
}

#[test]
fn a_scene_with_nothing_to_walk_on_says_what_to_try() {
    for (text, expected) in [
        ("v 0 0 0\nv 9 0 0\nv 0 9 0\nf 1 2 3", "try another --up"),
        ("v 0 0 0\nv 9 0 0\n", "export the scene with its faces"),
        ("v 0 0 0\n\nf 1 2 3", "line 3: a face names a vertex beyond the 1"),
        ("v 0 0 0\nv 0 nan 0", "line 2: `nan` is not a finite number"),
    ] {
        let error = parse_level(text.as_bytes(), Format::Obj).unwrap_err().to_string();
        assert!(error.contains(expected), "{error}");
    }
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn the_corpus_scenes_bake() {
    let areas = ["dungeon.obj", "dungeon.glb", "nav_test.obj"].map(|name| {
        let level = read_level(format!("{}/scenes/{name}", std::env::var("CMM_CORPUS").unwrap())).unwrap();
        let map = bake(&level).unwrap_or_else(|error| panic!("{name}: {error}"));
        println!("{name}: {} layers, {:?}", map.layers().len(), map.summary());
        map.summary().walkable_area
    });
    assert!(areas.iter().all(|&area| area > 1000.0) && (areas[0] / areas[1] - 1.0).abs() < 0.02, "{areas:?}");
}

#[test]
#[ignore = "it needs the corpus, in CMM_CORPUS"]
fn the_dungeon_bakes_with_other_settings() {
    let path = format!("{}/scenes/dungeon.obj", std::env::var("CMM_CORPUS").unwrap());
    for settings in [[60.0, 0.4, 1.5], [45.0, 0.9, 2.0], [60.0, 1.3, 1.5]] {
        let mut options = ReadOptions::default();
        [options.slope, options.step, options.headroom] = settings.map(Some);
        let map = bake(&cmm_levels::read_level_with(&path, &options).unwrap().level).unwrap();
        assert!((1500.0..3000.0).contains(&map.summary().walkable_area), "{settings:?}: {:?}", map.summary());
    }
}

/// A floor of 10 by 10 and an upright sheet, with quantised corners. `nodes` show the meshes.
fn gltf(nodes: &str, more: &str) -> Result<(CorridorMap, String), String> {
    let folder = tempfile::tempdir().unwrap();
    let floor = [0, 0, 0, 0, 0, 0, 10, 0, 10, 0, 0, 0, 10, 0, 10, 0];
    let sheet = [0, 0, 0, 0, 0, 2, 0, 0, 0, 0, 1, 0, 0, 2, 1, 0];
    let mut bytes = Vec::from_iter(floor.into_iter().chain(sheet).flat_map(i16::to_le_bytes));
    bytes.extend([2.0_f32, 0.0, 2.0, 4.0, 0.0, 2.0, 6.0, 0.0, 2.0].map(f32::to_le_bytes).as_flattened());
    std::fs::write(folder.path().join("scene.bin"), bytes).unwrap();
    let text = format!(
        r#"{{"nodes":[{nodes}], {more}
        "meshes":[{{"primitives":[{{"attributes":{{"POSITION":0}},"mode":5}}]}},
            {{"primitives":[{{"attributes":{{"POSITION":1}},"mode":5}}]}},
            {{"primitives":[{{"attributes":{{"POSITION":0}},"mode":5,"material":0}}]}}],
        "materials":[{{"name":"area:mud.001"}}],
        "accessors":[{{"bufferView":0,"componentType":5122,"count":4,"type":"VEC3"}},
            {{"bufferView":0,"byteOffset":32,"componentType":5122,"count":4,"type":"VEC3"}},
            {{"bufferView":1,"componentType":5126,"count":3,"type":"VEC3"}}],
        "bufferViews":[{{"buffer":0,"byteLength":64,"byteStride":8}},{{"buffer":0,"byteOffset":64,"byteLength":36}}],
        "buffers":[{{"uri":"scene.bin","byteLength":100}}]}}"#
    );
    std::fs::write(folder.path().join("scene.gltf"), text).unwrap();
    let read = cmm_levels::read_level_with(folder.path().join("scene.gltf"), &ReadOptions::default());
    read.map(|read| (bake(&read.level).unwrap(), read.notes.join("; "))).map_err(|error| error.to_string())
}

#[test]
fn gltf_instances_count_and_a_required_extension_is_refused_by_name() {
    let nodes = r#"{"mesh":0},{"mesh":1,"extensions":{"EXT_mesh_gpu_instancing":{"attributes":{"TRANSLATION":2}}}}"#;
    let summary = gltf(nodes, r#""scenes":[{}],"extensionsRequired":["KHR_texture_basisu"],"#).unwrap().0.summary();
    assert_eq!((summary.walkable_area.round(), summary.holes), (100.0, 3));
    let error = gltf(nodes, r#""extensionsRequired":["KHR_draco_mesh_compression"],"#).unwrap_err();
    assert!(error.contains("KHR_draco_mesh_compression"), "{error}");
    assert!(gltf(r#"{"mesh":7}"#, "").unwrap_err().contains("node 0: there is no mesh 7"));
}

#[test]
fn names_and_extras_make_areas_doors_and_links() {
    let nodes = r#"{"mesh":0},{"mesh":2,"translation":[10,0,0]},{"mesh":0,"translation":[0,4,0],"name":"Door_01"},
        {"mesh":1,"translation":[5,0,0],"scale":[1,1,10],"name":"gate","extras":{"kind":"door","open":false}},
        {"name":"cmm_link_ladder","children":[5,6]},{"translation":[1,0,1]},{"translation":[1,4,1]},
        {"name":"ignore:grass","children":[8]},{"mesh":1,"translation":[15,0,0],"scale":[1,1,10]}"#;
    let (map, notes) = gltf(nodes, "").unwrap();
    assert!(notes.contains("2 triangles that are hidden or marked"), "{notes}");
    let mut planner = Planner::new(&map);
    let query = cmm_query::Query::new(0.3).cost(map.tag("mud").unwrap(), 2.0);
    assert!((planner.path([6.0, 5.0, 0.0], [18.0, 5.0, 0.0], &query).unwrap().cost() - 20.0).abs() < 0.01);
    assert!(planner.path([4.0, 5.0, 0.0], [6.0, 5.0, 0.0], &query).is_err());
    assert_eq!(planner.path([4.0, 5.0, 0.0], [6.0, 5.0, 4.0], &query).unwrap().links().len(), 1);
    assert!(map.door("gate").is_some() && map.tag("ladder").is_some() && map.doors().len() == 1);

    let marked = SCENE
        .replace("v 12 3 0", "usemtl area:deck\nv 12 3 0")
        .replace("v 4 0 0", "usemtl wood\no cmm_ignore\nv 4 0 0");
    let map = bake(&parse_level(marked.as_bytes(), Format::Obj).unwrap()).unwrap();
    assert_eq!((map.areas().len(), map.summary().walkable_area), (1, 280.0));
}

/// `gltfpack -cc -mi` has made the file, of a floor of 10 by 10 and three posts of 1 by 1 and 3 high.
#[test]
fn a_file_with_meshopt_is_read() {
    let map = bake(&read_level(concat!(env!("CARGO_MANIFEST_DIR"), "/maps/posts.glb")).unwrap()).unwrap();
    assert!([2.5, 4.5, 6.5].iter().all(|&x| map.locate([x, 2.5, 0.0]).is_none()));
    assert!((map.locate([4.5, 5.0, 0.0]).unwrap().clearance() - 2.0).abs() < 0.01);
}

#[test]
fn a_door_that_is_a_box_runs_down_its_middle() {
    let corners = [[4.5, 2.0], [5.5, 2.0], [5.5, 3.4], [4.5, 3.4]];
    let vertices =
        String::from_iter([0, 2].iter().flat_map(|height| corners.map(|[x, z]| format!("v {x} {height} {z}\n"))));
    let scene = format!(
        "{vertices}v 0 0 0\nv 0 0 9\nv 9 0 9\nv 9 0 0\nf 9 10 11 12\no door:d\nf 1 2 3 4\nf 5 6 7 8\nf 1 2 6 5\n"
    );
    let map = bake(&parse_level(scene.as_bytes(), Format::Obj).unwrap()).unwrap();
    let [from, to] = map.doors()[0].ends;
    assert!(from.distance([5.0, 1.95].into()) + to.distance([5.0, 3.45].into()) < 1e-6, "{from} {to}");
}
