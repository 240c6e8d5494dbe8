//! No run is lost to a bad output, and no output replaces an input or another output.

use std::fs;

use crate::folder::Folder;

#[test]
fn every_output_is_checked_before_the_work() {
    let folder = Folder::new();
    fs::create_dir(folder.path("folder.svg")).unwrap();
    let before = folder.names();
    // The input is missing too, so a command that had begun its work would complain of that.
    for words in [
        "sim missing.toml --snapshot",
        "sim missing.toml --heat-map",
        "sim missing.toml --plot",
        "sim missing.toml --trails",
        "sim missing.toml --animation",
        "sim missing.toml --trajectories",
        "sweep missing.toml -o",
        "sweep missing.toml --set seed=1,2 --plot",
        "draw missing.cmm -o",
        "check missing.cmm --picture",
        "export missing.cmm -o",
        "edit missing.cmm --obstacle 1,1,2,2 -o",
        "generate city --size 0 -o",
    ] {
        for output in ["nowhere/a.svg", "rooms.cmm/a.svg", "folder.svg"] {
            folder.fails(&format!("{words} {output}"), 1, &format!("{output}: cannot be written"));
        }
    }
    folder.fails("build missing.wkt -o nowhere/a.cmm", 1, "nowhere/a.cmm: cannot be written");
    assert_eq!(folder.names(), before);
}

#[test]
fn two_outputs_of_one_name_are_refused() {
    let folder = Folder::new();
    fs::create_dir(folder.path("sub")).unwrap();
    for words in [
        "sim head-on.toml --heat-map a.svg --plot a.svg",
        "sim head-on.toml --trajectories a.csv --snapshot sub/../a.csv",
        "sweep head-on.toml --set seed=1,2 -o a.svg --plot ./a.svg",
    ] {
        folder.fails(words, 1, "two outputs would be written to this file");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_under_one_output_costs_no_other() {
    let outputs = [
        "--trajectories t.csv",
        "--trails t.svg",
        "--animation a.gif",
        "--heat-map h.svg",
        "--snapshot s.bin",
        "--plot p.svg",
    ];
    let sim = ("sim gathering.toml --seconds 0.2", &outputs[..], "state_hash");
    // Long enough for the trajectories to fail in the middle of the run.
    let long = ("sim gathering.toml --seconds 9 --dt 0.01", &["--trajectories t.csv", "--plot p.svg"][..], "900 of");
    let sweep = ("sweep head-on.toml --seeds 1 --set seed=1,2", &["-o t.csv", "--plot p.svg"][..], "seed=2");
    for (command, outputs, report) in [sim, long, sweep] {
        let names = Vec::from_iter(outputs.iter().map(|output| output.split_once(' ').unwrap().1));
        for full in &names {
            let folder = Folder::new();
            let before = folder.names();
            std::os::unix::fs::symlink("/dev/full", folder.path(full)).unwrap();
            let outcome = folder.run(&format!("{command} {}", outputs.join(" ")));
            assert!(outcome.status == 1 && outcome.err.contains(&format!("cmm: {full}: ")), "{}", outcome.err);
            assert!(outcome.out.contains(report), "{full}");
            assert_eq!(&folder.names() - &before, names.iter().map(|name| name.to_string()).collect());
        }
    }
}

#[test]
fn no_file_that_is_read_can_be_an_output() {
    let folder = Folder::new();
    folder.write(
        "scene.gltf",
        r#"{"asset":{"version":"2.0"},"scenes":[{"nodes":[0]}],"nodes":[{"mesh":0}],
        "meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
        "accessors":[{"bufferView":0,"componentType":5126,"count":3,"type":"VEC3"}],
        "bufferViews":[{"buffer":0,"byteLength":36}],"buffers":[{"uri":"scene.bin","byteLength":36}]}"#,
    );
    folder.write("scene.bin", [0.0, 0.0, 0.0, 0.0, 0.0, 9.0, 9.0, 0.0, 0.0].map(f32::to_le_bytes).as_flattened());
    folder.write(
        "hut.tmx",
        r#"<map version="1.10" orientation="orthogonal" width="4" height="4" tilewidth="16" tileheight="16">
        <tileset firstgid="1" source="tiles.tsx"/>
        <objectgroup id="1" name="Collision"><object id="1" template="crate.tx" x="16" y="16"/></objectgroup></map>"#,
    );
    folder.write("tiles.tsx", r#"<tileset name="t" tilewidth="16" tileheight="16" tilecount="0" columns="0"/>"#);
    folder.write("crate.tx", r#"<template><object width="16" height="16"/></template>"#);
    let mut project: serde_json::Value = serde_json::from_slice(&folder.read("crypt.ldtk")).unwrap();
    folder.write("west.ldtkl", project["levels"][0].to_string());
    project["levels"][0]["layerInstances"].take();
    project["levels"][0]["externalRelPath"] = "west.ldtkl".into();
    folder.write("split.ldtk", project.to_string());
    folder.write("store.toml", "level = 'store.yaml'\nseconds = 1");
    folder.write("points.svg", "a 1 1");
    folder.ok("sim head-on.toml --seconds 1 --snapshot s.bin");

    for (words, input) in [
        ("build scene.gltf -o", "scene.bin"),
        ("build hut.tmx -o", "tiles.tsx"),
        ("build hut.tmx -o", "crate.tx"),
        ("build split.ldtk -o", "west.ldtkl"),
        ("sim store.toml --snapshot", "store.yaml"),
        ("sim store.toml --seed 1 --trajectories", "store.pgm"),
        ("sim store.toml --set level=rooms.cmm --snapshot", "rooms.cmm"),
        ("sim head-on.toml --resume s.bin --trajectories", "s.bin"),
        ("sweep store.toml -o", "store.pgm"),
        ("sweep store.toml --set level=store.yaml,scene.gltf -o", "scene.bin"),
        ("check rooms.cmm --points points.svg --picture", "points.svg"),
    ] {
        let contents = folder.read(input);
        folder.fails(&format!("{words} {input}"), 1, &format!("{input}: the output would replace the input"));
        assert!(folder.read(input) == contents, "{words}");
    }
    folder.ok("sim head-on.toml --seconds 2 --resume s.bin --snapshot s.bin");
}

#[test]
fn trajectories_with_a_strange_extension_say_that_they_are_csv() {
    let folder = Folder::new();
    folder.fails("sim head-on.toml --trajectories t.geojson", 0, "t.geojson: written as CSV");
    assert!(folder.text("t.geojson").starts_with("id,frame,x,y"));
    assert_eq!(folder.run("sim head-on.toml --trajectories t.CSV").err, "");
}
