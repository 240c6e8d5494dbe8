//! Every flag of every command, with good values and with extreme ones.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{BufRead, BufReader};
use std::process::Stdio;
use std::time::{Duration, Instant};

use crate::folder::Folder;

/// Each of these is added to a command that takes the flags of a group.
const ROUTING: &[&str] = &[
    "--route optimal --clearance 1",
    "--snap 1 --partial",
    "--cost mud=2 --exclude water --open north --close south",
    "--influence 12,25,-9,4,2 --spacing 1",
];
const SMOOTHING: &[&str] = &[
    "--variation 0.5 --seed 1 --lane 0.5 --shortcut 0.5",
    "--turn-radius 2",
    "--heading 1,0",
    "--influence 12,25,-9,4 --spacing 1 --push 1",
];
const READING: &[&str] = &[
    "courtyard.wkt --format wkt --polygons obstacles --margin 2 --scale 1 --planar",
    "keep.geojson --where kind",
    "block.osm --lonlat --preset pedestrian",
    "yard.tmx --layer Collision --walkable-layer Events",
    "crypt.ldtk --level West",
    "store.pgm --smooth 1 --threshold 0.5",
    "floor.obj --up z --slope 40 --step 0.3 --headroom 2 --gap 0.1 --seed-point 1,1,0",
    "floor.obj --up z --navmesh",
    "stairs.geojson --step 0.3 --headroom 2",
];

/// The start of a command line, and the ways in which it goes on.
const EXAMPLES: &[(&str, &[&str])] = &[
    ("demo", &["--out shown"]),
    ("generate", &["city --output a.geojson --size 60 --seed 1", "village --output a.geojson --size 60"]),
    ("build --output a.cmm", READING),
    ("build two-rooms.wkt", &["--threads 2 --json"]),
    ("check rooms.cmm --picture a.png", &["--radius 0.3 --point a=2,2 --points points.txt --list 2 --json"]),
    ("check block.cmm", &["--lonlat --point 25.0007,60"]),
    ("edit rooms.cmm --output a.cmm", &["--obstacle 2,2,3,3 --json", "--ground 9,1,11,1,11,2"]),
    ("edit stairs.cmm --output a.cmm", &["--obstacle 2,2,3,3 --floor 0"]),
    ("edit block.cmm --output a.cmm", &["--lonlat --obstacle 25.0007,60,25.00071,60.00001"]),
    ("info block.cmm", &["--lonlat --json"]),
    ("export block.cmm", &["--output a.geojson --lonlat", "--output a.obj --radius 0.5"]),
    ("path keep.cmm --from 2,25 --to 22,25", ROUTING),
    ("path keep.cmm --from 2,25 --to 22,25", SMOOTHING),
    ("path keep.cmm", &["--from 2,25 --to 22,25 --radius 0.3 --style backbone --prepare --json"]),
    ("path keep.cmm --from 2,25 --to 22,25", &["--alternatives 2", "--budget 5"]),
    ("path rooms.cmm", &["--queries queries.txt --threads 2 --radius 0.3"]),
    ("path stairs.cmm", &["--from 2,2,0 --to 34,5,5 --heading 0,1"]),
    ("path block.cmm", &["--lonlat --from 25.0007,60 --to 25.0007,60.0003"]),
    ("probe block.cmm", &["--lonlat --radius 0.3 --json chokes"]),
    ("probe rooms.cmm clearance", &["--at 3,3"]),
    ("probe rooms.cmm nearest", &["--at 3,3 --radius 0.3"]),
    ("probe rooms.cmm cast", &["--from 3,3 --to 15,3 --radius 0.3"]),
    ("probe rooms.cmm slide", &["--from 3,3 --to 15,3 --radius 0.3"]),
    ("probe rooms.cmm reach", &["--from 3,3 --to 15,3 --radius 0.3"]),
    ("probe rooms.cmm random", &["--count 2 --at 3,3 --within 2 --reachable --seed 1 --radius 0.3"]),
    ("probe rooms.cmm chokes", &["--radius 0.3 --json"]),
    ("probe keep.cmm influence --influence 12,25,-9,4 --at 2,25", ROUTING),
    ("probe keep.cmm influence --influence 12,25,-9,4 --spacing 1", &["--at 2,25 --within 5 --radius 0.3"]),
    ("sim rooms.cmm", &["--agents 4 --seconds 1 --radius 0.3 --dt 0.1 --seed 1 --threads 2 --wander --no-simd --json"]),
    ("sim rooms.cmm --agents 4 --seconds 1", &["--group-size 2 --model orca --trajectories a.csv --every 2"]),
    ("sim block.cmm --agents 4 --seconds 1", &["--lonlat --trajectories a.parquet --heat-map a.svg"]),
    ("sim stairs.cmm --agents 4 --seconds 1", &["--floor 5 --trails a.svg", "--floor above --animation a.gif"]),
    ("sim head-on.toml", &["--seconds 1 --dt 0.1 --seed 1 --set attraction=1 --snapshot a.bin --plot a.svg"]),
    (
        "sim head-on.toml --seconds 2",
        &["--report a.html --people a.csv --series b.csv --tracks a.geojson --flows b.geojson"],
    ),
    (
        "sim head-on.toml --seconds 2",
        &["--density-map a.csv --speed-map a.png --service-map a.svg --period 0,1 --square 2 --fruin queue"],
    ),
    ("sim head-on.toml", &["--resume start.bin"]),
    (
        "sweep head-on.toml",
        &["--set seconds=1,2 --seeds 2 --output a.csv --runs b.csv --plot a.svg --threads 2 --json"],
    ),
    ("bench --agents 0 --mix 0 --seconds 0", READING),
    ("bench rooms.cmm", &["--density 0.1 --radius 0.3 --mix 1 --seconds 1 --threads 2 --json"]),
    ("bench rooms.cmm --mix 1 --seconds 1", &["--agents 4"]),
    ("draw keep.cmm --output a.png --size 50 --from 2,25 --to 22,25", ROUTING),
    ("draw keep.cmm --output a.png --size 50 --from 2,25 --to 22,25", SMOOTHING),
    ("draw keep.cmm --output a.png", &["--size 50 --from 2,25 --to 22,25 --radius 0.3 --paths 2 --alternatives 2"]),
    (
        "draw keep.cmm --output a.png --size 50 --from 2,25 --to 22,25 --axis",
        &["--view 0,0,1e-9,1e-9", "--view 1,1,30,30"],
    ),
    ("draw rooms.cmm --output a.png --size 50", &["--agents 4 --seconds 1 --radius 0.3 --seed 1"]),
    ("draw stairs.cmm --output a.png --size 50", &["--floor 5"]),
    ("draw block.cmm --output a.png --size 50", &["--lonlat --view 25,60,25.001,60.001"]),
    ("view rooms.cmm", &["--port 0"]),
];

const EXTREMES: [&str; 9] = ["nan", "inf", "-inf", "1e308", "-1e308", "1e-300", "0", "-1", "18446744073709551615"];

fn folder() -> Folder {
    let folder = Folder::new();
    folder.ok("build keep.geojson block.osm stairs.geojson");
    folder.ok("sim head-on.toml --seconds 1 --snapshot start.bin");
    folder.write("floor.obj", "v 0 0 0\nv 4 0 0\nv 4 4 0\nv 0 4 0\nf 1 2 3 4\n");
    folder.write("points.txt", "b 18 8\n");
    folder.write("queries.txt", "2 2 18 8\n");
    folder
}

fn examples() -> impl Iterator<Item = (&'static str, &'static str)> {
    EXAMPLES.iter().flat_map(|&(start, endings)| endings.iter().map(move |&ending| (start, ending)))
}

/// The flags in the help of a command, and of the commands under it, that no example has.
fn untested(folder: &Folder, command: &[&str], inherited: &BTreeSet<&str>) -> Vec<String> {
    let help = folder.ok(&format!("help {}", command.join(" ")));
    let lines = examples().map(|(start, ending)| Vec::from_iter(start.split(' ').chain(ending.split(' '))));
    let is_of_command = |words: &Vec<&str>| {
        command.first().is_none_or(|name| *name == words[0]) && command.iter().all(|name| words.contains(name))
    };
    let used: BTreeSet<&str> = lines.filter(is_of_command).flatten().collect();
    // A flag's description is indented further than the flag.
    let entries = help.lines().filter(|line| line.starts_with("  -") || line.starts_with("      --"));
    let flags = entries.filter_map(|line| line.split([' ', '[']).find(|word| word.starts_with("--")));
    let flags = BTreeSet::from_iter(flags);
    assert!(flags.contains("--help"), "{help}");

    let mut missing = Vec::from_iter(
        flags.difference(inherited).filter(|flag| !used.contains(*flag)).map(|flag| format!("{command:?} {flag}")),
    );
    missing.extend(used.is_empty().then(|| format!("{command:?}")));
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for name in listed.filter_map(|line| line.split_whitespace().next()).filter(|name| *name != "help") {
        missing.extend(untested(folder, &[command, &[name]].concat(), &flags));
    }
    missing
}

#[test]
fn every_flag_has_an_example() {
    let folder = Folder::new();
    assert!(folder.ok("--version").starts_with("cmm "));
    assert_eq!(untested(&folder, &[], &["--help", "--version"].into()), [""; 0]);
}

#[test]
fn every_example_runs() {
    let folder = folder();
    for words in examples().map(|(start, ending)| format!("{start} {ending}")) {
        if words.starts_with("view") {
            let mut viewer = folder.command(&words).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
            let address = BufReader::new(viewer.stdout.take().unwrap()).lines().next();
            viewer.kill().unwrap();
            viewer.wait().unwrap();
            assert!(address.unwrap().unwrap().starts_with("http://127.0.0.1:"));
        } else {
            folder.ok(&words);
        }
    }
}

/// The line with each of its numbers in turn replaced by `value`. That is joined to its flag by `=`,
/// so that a minus sign gets past the parser.
fn with_each_number(line: &str, value: &str) -> Vec<String> {
    let words = Vec::from_iter(line.split(' '));
    let mut lines = Vec::new();
    for (index, word) in words.iter().enumerate() {
        let mut start = 0;
        for part in word.split([',', '=']) {
            if part.parse::<f64>().is_ok() {
                let changed = format!("{}{value}{}", &word[..start], &word[start + part.len()..]);
                lines.push(format!("{}={changed} {}", words[..index].join(" "), words[index + 1..].join(" ")));
            }
            start += part.len() + 1;
        }
    }
    lines
}

/// What is wrong with the way in which a command ends, if anything.
fn fault(folder: &Folder, words: &str, must_refuse: bool) -> Option<String> {
    const PATIENCE: Duration = Duration::from_secs(30);
    let messages = File::create(folder.path("messages.txt")).unwrap();
    let mut child = folder.command(words).stdout(Stdio::null()).stderr(messages).spawn().unwrap();
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() {
        if start.elapsed() > PATIENCE {
            child.kill().unwrap();
        }
        std::thread::sleep(Duration::from_millis(1));
    }
    let (status, messages) = (child.wait().unwrap(), folder.text("messages.txt"));
    let is_sound = match status.code() {
        Some(0 | 3) => !must_refuse,
        Some(1 | 2) => !messages.is_empty(),
        _ => false,
    };
    (!is_sound).then(|| format!("{words}: {status}: {}", messages.trim()))
}

#[test]
fn no_number_makes_a_command_panic_or_hang_and_nan_is_refused() {
    let (folder, mut faults) = (folder(), Vec::new());
    // The viewer does not end, and its port is a whole number that the parser checks.
    for (start, ending) in examples().filter(|(start, _)| !start.starts_with("view")) {
        for value in EXTREMES {
            for ending in with_each_number(ending, value) {
                faults.extend(fault(&folder, &format!("{start} {ending}"), value == "nan"));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
