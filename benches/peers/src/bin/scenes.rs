//! cmm against Recast and Detour on 3D scenes: the bake, whether two places are connected and by how long a path, and edits.

use std::path::Path;

use cmm_build::{Editor, Floor, Role, Scene};
use cmm_map::{CorridorMap, DVec2, Position};
use cmm_peers::detour::Detour;
use cmm_peers::recast::{Relief, Settings, bake_scene};
use cmm_peers::tile_cache::TileCache;
use cmm_peers::{mean, quantile, timed};
use cmm_query::{Planner, Query, Scope};
use cmm_tests::seeds::Random;
use cmm_tests::worlds::{World, terrain, tower};
use rand::SeedableRng;

const PAIRS: usize = 1000;
/// The character of Recast's own demo, for which the scenes were made.
const RADIUS: f64 = 0.6;
const RELIEF: Relief = Relief { slope: 45.0, step: 0.9, headroom: 2.0 };
/// In metres. Voxels can open or close a gap that is within about this of the radius.
const VOXEL_ERROR: f64 = 0.2;

/// Vertices with y up, and faces.
type Soup = (Vec<[f32; 3]>, Vec<[i32; 3]>);

/// Read apart from cmm's importer, so that a fault of that would show.
fn soup_of(text: &str) -> Soup {
    let lines = |kind| {
        text.lines()
            .map(str::split_whitespace)
            .filter_map(move |mut words| (words.next() == Some(kind)).then_some(words))
    };
    let vertices = lines("v")
        .map(|mut words| [(); 3].map(|()| words.next().and_then(|word| word.parse().ok()).expect("a number")));
    let triangles = lines("f").flat_map(|words| {
        let corners = Vec::from_iter(words.filter_map(|word| Some(word.split('/').next()?.parse::<i32>().ok()? - 1)));
        (2..corners.len()).map(move |last| [corners[0], corners[last - 1], corners[last]])
    });
    (vertices.collect(), triangles.collect())
}

fn soup_from(world: &World) -> Soup {
    let vertices = world.triangles.iter().flatten().map(|at| [at.x, at.z, at.y].map(|part| part as f32));
    (
        vertices.collect(),
        (0..world.triangles.len() as i32).map(|face| [0, 2, 1].map(|corner| 3 * face + corner)).collect(),
    )
}

fn bake((vertices, triangles): &Soup) -> CorridorMap {
    let mut scene = Scene::new();
    [scene.slope, scene.step, scene.headroom] = [RELIEF.slope, RELIEF.step, RELIEF.headroom].map(f64::from);
    scene.y_up = true;
    scene.add_triangles(triangles.iter().map(|face| face.map(|corner| vertices[corner as usize].map(f64::from))));
    cmm_build::bake(&scene.level().expect("it has ground")).expect("it bakes")
}

fn quickest<T>(run: impl Fn() -> T) -> (T, f64) {
    (0..3).map(|_| timed(&run)).min_by(|a, b| a.1.total_cmp(&b.1)).expect("it has run")
}

fn compare(name: &str, soup: &Soup) -> CorridorMap {
    let (map, own_time) = quickest(|| bake(soup));
    let [(baked, watershed), (_, monotone)] = [true, false].map(|watershed| {
        let settings = Settings { radius: RADIUS as f32, tile: None, watershed, erosion: 6 };
        quickest(|| bake_scene(&soup.0, &soup.1, RELIEF, settings).expect("Recast bakes it"))
    });
    let peer_time = watershed.min(monotone);
    let (mut planner, mut detour) = (Planner::new(&map), Detour::new(baked));

    let random = (0..).filter_map(|seed| {
        planner.random_point(RADIUS + VOXEL_ERROR, Scope::ANYWHERE, seed).expect("the radius is valid")
    });
    let places: Vec<Position> = random.take(2 * PAIRS).collect();
    let (mut agreed, mut close_calls, mut off_mesh, mut ratios) = (0, 0, 0, Vec::new());
    for &[from, to] in places.as_chunks().0 {
        let (own, peer) =
            (planner.path(from, to, Query::new(RADIUS)).ok().map(|path| path.length()), detour.path_length(from, to));
        ratios.extend(own.zip(peer).map(|(own, peer)| own / peer));
        if own.is_some() == peer.is_some() {
            agreed += 1;
        } else if [from, to].iter().any(|&end| detour.nearest(end).0 == 0) {
            off_mesh += 1;
        } else if planner
            .widest_radius(from, to)
            .expect("both are on the map")
            .is_some_and(|widest| (widest - RADIUS).abs() < VOXEL_ERROR)
        {
            close_calls += 1;
        } else {
            eprintln!("only {} connects {from:?} and {to:?}", if own.is_some() { "cmm" } else { "Detour" });
        }
    }
    assert!(ratios.len() > PAIRS / 20, "too few pairs are connected to compare");
    println!(
        "| {name} | {} | {own_time:.3} s, {peer_time:.3} s | {agreed} | {close_calls}, {off_mesh}, {} | {} | {:.3}, {:.3} |",
        soup.1.len(),
        PAIRS - agreed - close_calls - off_mesh,
        ratios.len(),
        mean(&ratios),
        quantile(&ratios, 0.99),
    );
    map
}

/// Crates are put down one at a time, and taken away. The cache has only the lowest floor, which spares it work.
fn edits(map: &CorridorMap) {
    const REACH: f64 = 0.7;
    let (mut editor, mut planner) = (Editor::new(map).expect("it can be edited"), Planner::new(map));
    let places = (0..).filter_map(|seed| {
        planner.random_point(RADIUS + VOXEL_ERROR, Scope::ANYWHERE, seed).expect("the radius is valid")
    });
    let places = Vec::from_iter(places.filter(|at| map.locate(at.xy()) == map.locate(*at)).take(200));
    let mut own = Vec::new();
    for at in &places {
        let ring = [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y].map(|corner| at.xy() + corner * REACH);
        let mut commit = |editor: &mut Editor| {
            own.push(timed(|| planner.set_map(editor.commit().expect("the edit is sound"))).1 * 1e6);
            editor.map().locate(*at).is_some()
        };
        let shape = editor.insert_on(Floor::At(at.height().expect("it has floors")), Role::Obstacle, ring);
        assert!(!commit(&mut editor));
        editor.remove(shape).expect("it is there");
        assert!(commit(&mut editor));
    }
    let peer = [16, 32, 48].map(|side| {
        let (mut cache, mut times) =
            (TileCache::new(map, RADIUS as f32, side, &Vec::from_iter(places.iter().map(|at| at.xy()))), Vec::new());
        for at in &places {
            let (obstacle, down) = timed(|| (cache.insert(at.xy(), REACH), cache.commit()).0);
            assert!(!cache.is_walkable(at.xy()));
            times.extend([down, timed(|| (cache.remove(obstacle), cache.commit())).1].map(|seconds| seconds * 1e6));
        }
        times
    });
    let figures = |times: &Vec<f64>| format!("{:.0} and {:.0} µs", quantile(times, 0.5), mean(times));
    println!(
        "\nAn edit of the dungeon, median and mean: cmm {}; dtTileCache with tiles of 16, 32 and 48 cells {:?}",
        figures(&own),
        peer.each_ref().map(figures)
    );
}

/// The most that the process has held, in megabytes.
fn peak_memory() -> f64 {
    let status = std::fs::read_to_string("/proc/self/status").expect("this is Linux");
    let peak =
        status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse::<f64>().ok());
    peak.expect("the status has it") / 1e3
}

/// Each size is baked in a process of its own, which then has that size's peak.
fn growth(kind: &str, size: u32) {
    let random = &mut Random::seed_from_u64(1);
    let soup = soup_from(&if kind == "terrain" { terrain(size, 4.0, random) } else { tower(size, random) });
    let pool = rayon::ThreadPoolBuilder::new().build().expect("there are threads");
    let (one, peak) = (quickest(|| drop(bake(&soup))).1, peak_memory());
    let all = pool.install(|| timed(|| bake(&soup)).1);
    println!("| {kind} of {size} | {} | {one:.3} | {all:.3} | {peak:.0} |", soup.1.len());
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("it is the first pool");
    if let [_, kind, size] = &Vec::from_iter(std::env::args())[..] {
        return growth(kind, size.parse().expect("the size is a number"));
    }
    let corpus = std::env::var("CMM_CORPUS").expect("CMM_CORPUS names the corpus");
    println!(
        "| scene | triangles | bake: cmm, Recast | agree | differ: at a close gap, off Recast's mesh, otherwise | connected | length ÷ Detour's: mean, p99 |"
    );
    println!("|---|---|---|---|---|---|---|");
    let [dungeon, _] = ["dungeon.obj", "nav_test.obj"].map(|name| {
        compare(
            name,
            &soup_of(&std::fs::read_to_string(Path::new(&corpus).join("scenes").join(name)).expect("it can be read")),
        )
    });
    compare("terrain", &soup_from(&terrain(150, 1.0, &mut Random::seed_from_u64(1))));
    edits(&dungeon);
    println!("\n| scene | triangles | one core, s | all cores, s | peak, MB |\n|---|---|---|---|---|");
    for arguments in [["terrain", "100"], ["terrain", "316"], ["terrain", "1000"], ["tower", "10"], ["tower", "100"]] {
        let run = std::process::Command::new(std::env::current_exe().expect("it has a path")).args(arguments).status();
        assert!(run.is_ok_and(|status| status.success()));
    }
}
