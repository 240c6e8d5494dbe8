//! The `cmm` binary, run as a script would run it.

mod flags;
mod folder;
mod outputs;
#[cfg(unix)]
mod signals;

use std::fs;

use serde_json::{Value, json};

use folder::Folder;

#[test]
fn the_demo_runs_in_an_empty_folder() {
    let folder = Folder(tempfile::tempdir().unwrap());
    assert!(folder.ok("demo").contains("10000 agents"));
    for picture in ["axis", "corridor", "crowd"] {
        let picture = tiny_skia::Pixmap::load_png(folder.path(&format!("cmm-demo/{picture}.png"))).unwrap();
        let colourful = picture.pixels().iter().filter(|pixel| pixel.red().abs_diff(pixel.blue()) > 80).count();
        assert!(colourful > 2000, "{colourful}");
    }
    assert_eq!(folder.json("info cmm-demo/city.cmm")["bounds"], json!([0.0, 0.0, 500.0, 500.0]));
}

#[test]
fn build_and_info_describe_the_map() {
    let folder = Folder::new();
    let (built, info) = (folder.json("build courtyard.wkt -o a.cmm --threads 2"), folder.json("info a.cmm"));
    for (field, expected) in
        [("walkable_area", json!(512.0)), ("components", json!(1)), ("holes", json!(3)), ("cycles", json!(3))]
    {
        assert_eq!([&built[field], &info[field]], [&expected; 2]);
    }
    assert!(built["build_ms"].as_f64().unwrap() > 0.0);

    folder.write("no-extension", folder.read("cellar.map"));
    assert_eq!(folder.json("build no-extension -o b.cmm")["walkable_area"], 35.0);
}

#[test]
fn an_export_bakes_back_to_the_same_map() {
    let folder = Folder::new();
    folder.ok("generate village -o village.geojson --size 60 --seed 4");
    for level in ["two-rooms.wkt", "village.geojson"] {
        folder.ok(&format!("build {level} -o a.cmm"));
        folder.ok("export a.cmm -o a.geojson");
        folder.ok("build a.geojson -o b.cmm");
        assert!(folder.read("a.cmm") == folder.read("b.cmm"), "{level}");
    }
}

#[test]
fn an_export_with_floors_keeps_the_heights_of_links_and_the_thin_walls_of_each_floor() {
    let folder = Folder::new();
    let square = r#"{"type":"Polygon","coordinates":[[[0,0],[10,0],[10,10],[0,10],[0,0]]]}"#;
    let line = |points: &str| format!(r#"{{"type":"LineString","coordinates":{points}}}"#);
    let features = [
        (r#"{"floor":"ground","elevation":0}"#, square.to_owned()),
        (r#"{"floor":"upper","elevation":4}"#, square.to_owned()),
        (r#"{"floor":"upper"}"#, line("[[5,0],[5,8]]")),
        (r#"{"kind":"link","tag":"ladder"}"#, line("[[1,1,0],[1,2,4]]")),
    ];
    let features =
        features.map(|(own, shape)| format!(r#"{{"type":"Feature","properties":{own},"geometry":{shape}}}"#));
    folder.write("two.geojson", format!(r#"{{"type":"FeatureCollection","features":[{}]}}"#, features.join(",")));
    for level in ["stairs.geojson", "two.geojson"] {
        folder.ok(&format!("build {level} -o a.cmm"));
        folder.ok("export a.cmm -o a.geojson");
        folder.ok("build a.geojson -o b.cmm");
        assert!(folder.read("a.cmm") == folder.read("b.cmm"), "{level}");
    }
    let length = |ends: &str| folder.json(&format!("path b.cmm {ends}"))["length"].as_f64().unwrap();
    assert_eq!(length("--from 2,4,0 --to 8,4,0"), 6.0);
    assert!((length("--from 2,4,4 --to 8,4,4") - 10.0).abs() < 0.01);
    assert!(length("--from 1,1,0 --to 1,2,4") < 5.0);
}

#[test]
fn an_area_of_several_parts_is_exported_as_valid_polygons() {
    use geo::{Area, Validation};
    let folder = Folder::new();
    let square =
        |low: u32, high: u32| serde_json::json!([[low, low], [high, low], [high, high], [low, high], [low, low]]);
    let features = serde_json::json!({"type": "FeatureCollection", "features": [
        {"type": "Feature", "properties": {}, "geometry": {"type": "Polygon", "coordinates": [square(0, 20)]}},
        {"type": "Feature", "properties": {"kind": "area", "tag": "mud"},
         "geometry": {"type": "MultiPolygon", "coordinates": [[square(1, 6), square(2, 3)], [square(8, 10)]]}},
    ]});
    folder.write("mud.geojson", features.to_string());
    folder.ok("build mud.geojson");
    folder.ok("export mud.cmm -o out.geojson");
    let exported: geojson::FeatureCollection = folder.text("out.geojson").parse().unwrap();
    let area = exported.features.iter().find(|feature| feature.property("kind").unwrap() == "area").unwrap();
    let geojson::GeometryValue::MultiPolygon { coordinates } = &area.geometry.as_ref().unwrap().value else {
        panic!("{area}")
    };
    let ring = |ring: &Vec<geojson::Position>| geo::LineString::from_iter(ring.iter().map(|at| [at[0], at[1]]));
    let parts = geo::MultiPolygon::from_iter(
        coordinates.iter().map(|rings| geo::Polygon::new(ring(&rings[0]), rings[1..].iter().map(ring).collect())),
    );
    assert!(parts.is_valid() && parts.unsigned_area() == 28.0, "{parts:?}");
}

#[test]
fn pedpy_gets_the_plan_of_a_scene_whose_y_points_up() {
    let folder = Folder::new();
    folder.write("deck.obj", "v 0 50 0\nv 0 50 9\nv 9 50 9\nv 9 50 0\nf 1 2 3 4\n");
    folder.ok("build deck.obj");
    folder.ok("sim deck.cmm --agents 3 --seconds 1 --trajectories a.txt");
    let text = folder.text("a.txt");
    let rows = Vec::from_iter(
        text.lines()
            .filter(|line| !line.starts_with('#'))
            .map(|line| Vec::from_iter(line.split_whitespace().map(|word| word.parse::<f64>().unwrap()))),
    );
    assert!(rows.len() >= 30 && rows.iter().all(|row| row[3] < 9.0 && row[4] == 50.0), "{text}");
}

#[test]
fn a_build_doubts_a_level_in_many_pieces_and_a_link_that_leads_nowhere() {
    let folder = Folder::new();
    folder.write("bits.wkt", String::from_iter((0..100).map(|x| format!("POLYGON (({x} 0, {x}.5 0, {x} 1))\n"))));
    assert!(
        folder.json("build bits.wkt")["notes"].to_string().contains("100 pieces; if that is not meant, try --polygons")
    );
    folder
        .write("roof.obj", "v 0 0 0\nv 0 0 9\nv 9 0 9\nv 1 0 1\nv 1 9 1\nv 1.1 9 1\nf 1 2 3\no link:ladder\nf 4 5 6\n");
    assert!(folder.json("build roof.obj")["notes"].to_string().contains("1 link cannot be taken"));
}

#[test]
fn an_exported_thin_wall_blocks_even_without_its_line() {
    let folder = Folder::new();
    let before = folder.json("build courtyard.wkt -o a.cmm");
    folder.ok("export a.cmm -o a.geojson");
    assert!(folder.text("a.geojson").contains(r#""kind":"wall""#));
    let after = folder.json("build a.geojson -o b.cmm --where kind=walkable");
    assert_eq!([&after["components"], &after["cycles"]], [&before["components"], &before["cycles"]]);
    let lost = before["walkable_area"].as_f64().unwrap() - after["walkable_area"].as_f64().unwrap();
    assert!(lost > 0.0 && lost < 0.01, "{lost}");
}

#[test]
fn a_query_says_what_it_found_or_why_not() {
    let folder = Folder::new();
    let found = folder.json("path rooms.cmm --from 2,5 --to 18,5 --radius 0.5");
    assert_eq!((&found["status"], &found["length"]), (&json!("found"), &json!(16.0)));
    for (flags, status, reason) in [
        ("--from -2,-5 --to 18,5", "outside", "start -2,-5 is inside a wall"),
        ("--from 2,5 --to 19.9,5 --radius 0.3", "outside", "goal is only 0.1000 from a wall"),
        ("--from 2,5 --to 18,5 --radius 0.6", "unreachable", "too wide: the widest way to the goal takes 0.5000"),
    ] {
        let outcome = folder.run(&format!("path rooms.cmm {flags} --json"));
        let answer: Value = serde_json::from_str(&outcome.out).unwrap();
        assert!(
            outcome.status == 3 && answer["status"] == status && answer["reason"].as_str().unwrap().contains(reason),
            "{answer}"
        );
    }
    let varied = |seed| {
        folder.json(&format!("path rooms.cmm --from 2,2 --to 18,2 --style smooth --variation 1 --seed {seed}"))["points"].clone()
    };
    assert!(varied(1) == varied(1) && varied(1) != varied(2));
}

#[test]
fn a_batch_answers_each_line_in_order() {
    let folder = Folder::new();
    folder.write("q.txt", "2 5 18 5\r\n2,5,18,5,0.6\r\n10\t1\t2\t2\r\n");
    let out = folder.ok("path rooms.cmm --queries q.txt --radius 0.2");
    let statuses: Vec<Value> =
        out.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()["status"].clone()).collect();
    assert_eq!(statuses, ["found", "unreachable", "outside"]);
}

#[test]
fn a_simulation_repeats_and_writes_its_trajectories() {
    let folder = Folder::new();
    let run = |flags: &str| folder.json(&format!("sim rooms.cmm --agents 40 --seconds 20 {flags}"));
    let first = run("--threads 1 --trajectories t.csv --every 50");
    assert!(first["steps"] == 200 && first["arrivals"].as_u64().unwrap() > 10, "{first}");
    for flags in ["--threads 2", "--threads 7", "--no-simd"] {
        assert_eq!(run(flags)["state_hash"], first["state_hash"]);
    }
    assert_ne!(run("--seed 1")["state_hash"], first["state_hash"]);
    let table = folder.text("t.csv");
    assert!(table.starts_with("id,frame,x,y\n0,0,") && table.lines().count() == 1 + 5 * 40);
    assert!(table.lines().last().unwrap().starts_with("39,200,"));
}

#[test]
fn a_picture_shows_the_level_the_right_way_up() {
    let folder = Folder::new();
    folder.write("wedge.wkt", "POLYGON ((0 0, 10 0, 0 10))");
    folder.write("wedge.map", "type octile\nheight 2\nwidth 2\nmap\n..\n.@\n");
    for (level, solid_at) in [("wedge.wkt", [85, 15]), ("wedge.map", [85, 85])] {
        folder.ok(&format!("build {level} -o a.cmm"));
        folder.ok("draw a.cmm -o a.PNG --size 100 --axis=false");
        let picture = tiny_skia::Pixmap::load_png(folder.path("a.PNG")).unwrap();
        let is_dark = |[x, y]: [u32; 2]| picture.pixel(x, y).unwrap().red() < 100;
        assert!(is_dark(solid_at) && !is_dark([15, 15]) && !is_dark([15, 85]), "{level}");
    }
    folder.ok("draw rooms.cmm -o a.svg --agents 7 --seconds 1");
    assert_eq!(folder.text("a.svg").matches("<circle").count(), 7);
}

#[test]
fn bad_input_gets_a_message_and_leaves_the_old_output() {
    let folder = Folder::new();
    let (old, files_before) = (folder.read("rooms.cmm"), fs::read_dir(&folder.0).unwrap().count());
    folder.write("empty.wkt", "");
    folder.write("nan.wkt", "POLYGON ((0 0, 1 nan, 1 1))");
    folder.write("flat.wkt", "POLYGON ((0 0, 1 1, 2 2))");
    folder.write("cut.cmm", &old[..200]);
    folder.write("q.txt", "1 1 2 2\n1 1 2\n");
    for (words, status, message) in [
        ("build empty.wkt -o rooms.cmm", 1, "empty.wkt: the file is empty"),
        ("build nan.wkt -o rooms.cmm", 1, "nan.wkt: line 1, column 18"),
        ("build flat.wkt -o rooms.cmm", 1, "flat.wkt: the level has no walkable area"),
        ("build missing.wkt -o rooms.cmm", 1, "missing.wkt: "),
        ("build cut.cmm -o rooms.cmm", 1, "cut.cmm: not a level"),
        ("build two-rooms.wkt -o two-rooms.wkt", 1, "would replace the input"),
        ("build two-rooms.wkt -o nowhere/a.cmm", 1, "nowhere/a.cmm: "),
        ("info cut.cmm", 1, "cut.cmm: the map is damaged at byte"),
        ("info nan.wkt", 1, "nan.wkt: not a corridor map"),
        ("path rooms.cmm --from nan,1 --to 2,2", 1, "not a finite number"),
        ("path rooms.cmm --from 1,1 --to 2,2 --radius -1", 1, "the radius must be"),
        ("path rooms.cmm --queries q.txt", 1, "q.txt: line 2: "),
        ("path rooms.cmm --from 1 --to 2,2", 2, "expected 2 numbers"),
        ("sim rooms.cmm --agents 100000 --seconds 1", 1, "no room for 100000 agents"),
        ("sim rooms.cmm --agents 5 --seconds nan", 1, "--seconds"),
        ("sim rooms.cmm --agents 5 --seconds 1 --dt 0", 1, "--dt"),
        ("draw rooms.cmm -o a.gif", 1, ".svg or .png"),
        ("draw rooms.cmm -o a.png --view 1,1,1,nan", 1, "the view"),
        ("generate city -o a.geojson --size 1e9", 1, "from 50 to 20000"),
    ] {
        folder.fails(words, status, message);
    }
    assert!(folder.read("rooms.cmm") == old);
    assert_eq!(fs::read_dir(&folder.0).unwrap().count(), files_before + 5);
}

#[test]
fn many_levels_build_at_once_and_one_failure_stops_no_other() {
    let folder = Folder::new();
    folder.write("bad.WKT", "POLYGON ((0 0");
    let outcome = folder.run("build flat.svg bad.WKT store.yaml -o maps --json");
    let report: Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!(
        (outcome.status, &report["failures"], &report["levels"][2]["format"]),
        (1, &json!(1), &json!("ROS map"))
    );
    assert!(folder.path("maps/flat.cmm").exists() && folder.path("maps/store.cmm").exists());
    assert!(folder.run("build yard.tmx yard.tmj").err.contains("would both be written to yard.cmm"));
    assert!(folder.run("build store.yaml -o store.pgm").err.contains("would replace the input"));
}

#[test]
fn a_build_says_what_it_chose_and_repaired() {
    let folder = Folder::new();
    folder.write("bow.wkt", "POLYGON ((0 0, 400 400, 400 0, 0 400))");
    let messages = folder.run("build bow.wkt --scale 0.01 --smooth 1").err;
    for expected in ["taken as walkable", "self-intersection resolved at 200.0000,200.0000", "--smooth does not apply"]
    {
        assert!(messages.contains(expected), "{messages}");
    }
    assert_eq!(folder.json("info bow.cmm")["walkable_area"], 8.0);
}

#[test]
fn a_check_fails_when_the_door_is_too_narrow() {
    let folder = Folder::new();
    folder.write("points.csv", "name,x,y\nspawn,2,2\nfar exit,18,8\n");
    assert_eq!(folder.json("check rooms.cmm --points points.csv --radius 0.5")["connected"], true);
    let outcome =
        folder.run("check rooms.cmm --points points.csv --point lost=-5,0 --radius 0.6 --picture check.svg --json");
    let report: Value = serde_json::from_str(&outcome.out).unwrap();
    assert_eq!(
        (outcome.status, &report["island_count"], &report["passages"][0]["fits"]),
        (3, &json!(2), &json!(false))
    );
    assert!(outcome.err.contains("not connected: lost, far exit") && folder.text("check.svg").contains("<circle"));
}

#[test]
fn a_geographic_map_speaks_longitude_and_latitude() {
    let folder = Folder::new();
    folder.ok("build block.osm");
    let answer = folder.json("path block.cmm --lonlat --from 25.0007,60 --to 25.0007,60.0003");
    assert!((answer["length"].as_f64().unwrap() - 33.42).abs() < 0.01);
    assert!((answer["points"][1][1].as_f64().unwrap() - 60.0003).abs() < 1e-9);
    assert!(folder.run("info rooms.cmm --lonlat").err.contains("geographic"));
}

#[test]
fn a_mesh_is_exported_for_a_radius() {
    let folder = Folder::new();
    folder.write("box.wkt", "POLYGON ((0 0, 8 0, 8 4, 0 4))");
    folder.ok("build box.wkt");
    folder.ok("export box.cmm -o box.obj --radius 1");
    let (models, _) = tobj::load_obj(folder.path("box.obj"), &tobj::LoadOptions::default()).unwrap();
    let tobj::Mesh { positions, indices, .. } = &models[0].mesh;
    let corner = |index: u32| glam::Vec3::from_slice(&positions[3 * index as usize..]);
    let normals = indices.as_chunks().0.iter().map(|&[a, b, c]| (corner(b) - corner(a)).cross(corner(c) - corner(a)));
    assert_eq!((positions.len(), indices.len()), (12, 6));
    assert!(
        (normals.sum::<glam::Vec3>().length() / 2.0 - 12.0).abs() < 0.02,
        "its faces turn one way and cover 6 by 2"
    );
    assert!(folder.run("export box.cmm -o box.obj --radius 3").err.contains("fits nowhere"));
}

/// A fast search takes a step for each gate, so its level needs more rooms than the keep has.
#[test]
fn a_budget_spreads_a_fast_search_over_frames() {
    let folder = Folder::new();
    folder.ok("generate village -o village.geojson");
    folder.ok("build village.geojson");
    let path = |flags: &str| folder.json(&format!("path village.cmm --from 2,20 --to 70,62 --radius 0.4 {flags}"));
    let [sliced, whole] = ["--budget 2", "--budget 1000"].map(path);
    assert!(sliced["frames"].as_u64() > Some(1));
    assert_eq!(whole["frames"], 1);
    assert_eq!(sliced["points"], whole["points"]);
}

#[test]
fn paths_take_costs_doors_links_and_many_ends() {
    let folder = Folder::new();
    folder.ok("build keep.geojson");
    let path = |flags: &str| folder.json(&format!("path keep.cmm --radius 0.4 {flags}"));
    assert_eq!(path("--from 35,25 --to 45,25 --open north")["length"], 10.0);
    assert_eq!(path("--from 35,25 --to 45,25 --close south --partial")["status"], "partial");
    assert_eq!(path("--from 4,15 --to 20,15 --cost mud=1.25 --route optimal")["cost"], 18.0);
    assert_eq!(path("--from 50,15 --to 75,15")["links"][0]["tag"], "jump");
    assert_eq!(path("--from 35,25 --to 45,25 --to 5,25 --to 1,1")["goal"], 1);
    assert_eq!(path("--from 2,2 --from 5,2 --to 9,2")["others"][0]["length"], 4.0);
    assert_eq!(path("--from 35,10 --to 45,10 --open north --alternatives 3")["others"].as_array().unwrap().len(), 1);
    assert!(path("--from 35,25 --to 45,25 --route optimal --budget 2")["frames"].as_u64() > Some(1));
    assert_eq!(path("--from -0.6,5 --to 5,5 --snap 2")["moved"], json!([1.0, 0.0]));
    assert!(path("--from 2,25 --to 22,25 --influence 12,25,-9,4")["length"].as_f64() > Some(21.0));
    assert!(
        folder.run("path keep.cmm --from 1,1 --to 2,2 --exclude lava").err.contains("`jump`, `mud`, `road`, `water`")
    );
}

#[test]
fn probes_answer_questions_about_space() {
    let folder = Folder::new();
    let probe = |words: &str| folder.json(&format!("probe rooms.cmm {words}"));
    assert_eq!(probe("clearance --at 3,1")["wall"], json!([3.0, 0.0]));
    assert_eq!(probe("nearest --at -4,5 --radius 1")["point"], json!([1.0, 5.0]));
    assert_eq!(probe("cast --from 3,3 --to -9,3 --radius 1")["distance"], 2.0);
    assert_eq!(probe("slide --from 3,3 --to 7,-1 --radius 1")["point"][0].as_f64().unwrap().round(), 7.0);
    assert_eq!(probe("reach --from 3,3 --to 17,3 --radius 0.6")["reachable"], false);
    assert_eq!(probe("random --count 7 --at 3,3 --reachable --radius 1")["points"].as_array().unwrap().len(), 7);
    assert_eq!(probe("chokes")["chokes"].as_array().unwrap().len(), 1);
    assert_eq!(probe("influence --at 3,3 --influence 5.5,5.5,1,4 --spacing 1")["best"], json!([5.5, 5.5]));
}

#[test]
fn a_scenario_writes_its_files_and_resumes_from_its_snapshot() {
    let folder = Folder::new();
    let whole = folder.json("sim bottleneck.toml --seconds 20 --trajectories t.txt --every 5 --heat-map h.png --animation a.gif --plot p.svg --set line.0.name=<b>");
    assert!(folder.text("t.txt").starts_with("# framerate: 2 fps\n") && folder.text("p.svg").contains("&lt;b&gt;"));
    assert!(folder.read("a.gif").starts_with(b"GIF89a") && folder.read("h.png").starts_with(b"\x89PNG"));
    folder.ok("sim bottleneck.toml --seconds 8 --snapshot s.bin --threads 2");
    let resumed = folder.json("sim bottleneck.toml --seconds 20 --resume s.bin --no-simd");
    assert_eq!(
        [&resumed["state_hash"], &resumed["lines"][0]["flow"]],
        [&whole["state_hash"], &whole["lines"][0]["flow"]]
    );
}

#[test]
fn a_sweep_gives_means_with_margins() {
    let folder = Folder::new();
    let rows = &folder.json(
        "sweep bottleneck.toml --set population.0.count=10,30 --set line.0.name==x --seeds 3 -o s.csv --plot s.svg",
    )["rows"];
    let time = |row: usize| {
        rows[row]["figures"].as_array().unwrap().iter().find(|figure| figure["name"] == "evacuation_time").unwrap()
    };
    let figure = |row: usize, name: &str| time(row)[name].as_f64().unwrap();
    assert!(figure(0, "mean") < figure(1, "mean") && figure(0, "margin") > 0.0);
    assert!(folder.text("s.csv").contains("\n30,'=x,'=x.count,3,30,0\n"));
}

#[test]
fn a_resumed_run_says_which_flags_its_snapshot_overrides() {
    let folder = Folder::new();
    folder.ok("sim bottleneck.toml --seconds 1 --snapshot s.bin");
    let resume = |flags: &str| {
        let outcome = folder.run(&format!("sim bottleneck.toml --seconds 2 --resume s.bin --json {flags}"));
        (serde_json::from_str::<Value>(&outcome.out).unwrap()["state_hash"].clone(), outcome.err)
    };
    let (hash, messages) = resume("");
    assert_eq!(messages, "");
    for (flags, named) in
        [("--seed 5", "--seed"), ("--model orca", "--model"), ("--set variation=1", "--set variation")]
    {
        let (same_hash, messages) = resume(flags);
        assert!(same_hash == hash && messages.contains(&format!("{named} is ignored")), "{messages}");
    }
}

#[test]
fn a_spreadsheet_row_is_never_shifted_or_dropped_unseen() {
    let folder = Folder::new();
    folder.write("gap.tsv", "2\t5\t18\t5\t0.2\n2\t\t8\t5\t0.2\n");
    folder.fails("path rooms.cmm --queries gap.tsv", 1, "gap.tsv: line 2: column 2 is empty");
    folder.write("formula.csv", "# trips\n#DIV/0!,5,18,5\n");
    folder.fails("path rooms.cmm --queries formula.csv", 1, "formula.csv: line 2: expected a finite number");
    folder.write("points.csv", "name,x,y\n#1,2,2\n#2,-5,0\n#old,3,3\n");
    folder.fails("check rooms.cmm --points points.csv", 3, "not connected: #2");
    folder.fails("check rooms.cmm --points points.csv", 3, "points.csv: line 4 is taken as a comment");
}

#[test]
fn a_smooth_path_sets_off_along_its_heading() {
    let folder = Folder::new();
    for (heading, expected) in [("0,1", 1.0), ("0,-1e300", -1.0), ("0,1e-300", 1.0)] {
        let points = &folder.json(&format!("path rooms.cmm --from 3,5 --to 18,5 --heading {heading}"))["points"];
        let [x, y] = [0, 1].map(|axis| points[1][axis].as_f64().unwrap() - points[0][axis].as_f64().unwrap());
        assert!(y * expected > 5.0 * x.abs(), "{heading}: {x},{y}");
    }
}

#[test]
fn a_tiny_view_shows_the_corner_that_it_is_on() {
    let folder = Folder::new();
    let colour = |flags: &str, [x, y]: [u32; 2]| {
        folder.ok(&format!("draw rooms.cmm -o a.png --size 100 --axis=false {flags}"));
        let pixel = tiny_skia::Pixmap::load_png(folder.path("a.png")).unwrap().pixel(x, y).unwrap();
        [pixel.red(), pixel.green(), pixel.blue()]
    };
    let (ground, solid) = ([247, 245, 239], [52, 58, 70]);
    let quarters = [[75, 25], [25, 25], [25, 75], [75, 75]].map(|at| colour("--view -1e-9,-1e-9,1e-9,1e-9", at));
    assert_eq!(quarters, [ground, solid, solid, solid]);
    // The rim of the start's disc runs down the middle of this view.
    let on_rim = "--from 3,5 --to 3,7 --radius 1 --view 3.999999,4.999999,4.000001,5.000001";
    assert_eq!([[45, 50], [55, 50]].map(|at| colour(on_rim, at) == [13, 71, 161]), [true, false]);
}

#[test]
fn groups_get_a_column_in_csv_and_in_parquet() {
    use parquet::file::reader::{FileReader, SerializedFileReader};
    let folder = Folder::new();
    for output in ["run.csv", "run.parquet"] {
        folder.ok(&format!(
            "sim rooms.cmm --agents 10 --group-size 4 --seconds 3 --every 10 --trails a.png --trajectories {output}"
        ));
    }
    let text = folder.text("run.csv");
    let (header, rows) = text.split_once('\n').unwrap();
    let rows =
        Vec::from_iter(rows.lines().map(|row| Vec::from_iter(row.split(',').map(|cell| cell.parse::<f64>().unwrap()))));
    assert_eq!((header, rows.len()), ("id,frame,x,y,group", 40));
    assert!(rows.iter().all(|row| row[4] == (row[0] / 4.0).floor()));
    let reader = SerializedFileReader::new(fs::File::open(folder.path("run.parquet")).unwrap()).unwrap();
    let stored = Vec::from_iter(reader.get_row_iter(None).unwrap().map(Result::unwrap));
    assert_eq!(stored.len(), rows.len());
    for (stored, row) in stored.iter().zip(&rows) {
        let numbers = stored.get_column_iter().map(|(_, field)| field.to_string().parse::<f64>().unwrap());
        assert!(
            stored.len() == 5 && numbers.zip(row).all(|(stored, written)| (stored - written).abs() < 1e-4),
            "{stored}"
        );
    }
    folder.fails("sim rooms.cmm --agents 10 --group-size 4 --seconds 3 --wander", 2, "cannot be used with");
}

#[test]
fn a_benchmark_runs_on_a_level_and_refuses_too_many_agents() {
    let folder = Folder::new();
    let figures = folder.json("bench two-rooms.wkt --density 0.1 --mix 5 --seconds 30");
    assert_eq!((&figures["agents"], &figures["overlapping_share"]), (&json!(20.0), &json!(0.0)));
    assert!(
        ["build_ms", "query_us", "step_p99_ms", "arrivals"].iter().all(|name| figures[name].as_f64().unwrap() > 0.0)
    );
    folder.fails("bench rooms.cmm --agents 5000", 1, "there is no room for 5000 agents");
}
