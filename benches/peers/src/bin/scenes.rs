//! cmm against Recast and Detour on 3D scenes: whether two places are connected, and by how long a path.

use std::path::Path;

use cmm_levels::{ReadOptions, read_level_with};
use cmm_map::Position;
use cmm_peers::detour::Detour;
use cmm_peers::recast::{Relief, Settings, bake_scene};
use cmm_peers::{mean, quantile, timed};
use cmm_query::{Planner, Query, Scope};

const PAIRS: usize = 1000;
/// The character of Recast's own demo, for which the scenes were made.
const RADIUS: f64 = 0.6;
const RELIEF: Relief = Relief { slope: 45.0, step: 0.9, headroom: 2.0 };
/// In metres. Voxels can open or close a gap that is within about this of the radius.
const VOXEL_ERROR: f64 = 0.2;

/// Read apart from cmm's importer, so that a fault of that would show.
fn soup_of(text: &str) -> (Vec<[f32; 3]>, Vec<[i32; 3]>) {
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

fn compare(path: &Path) {
    let mut options = ReadOptions::default();
    [options.slope, options.step, options.headroom] =
        [RELIEF.slope, RELIEF.step, RELIEF.headroom].map(|value| Some((f64::from(value) * 100.0).round() / 100.0));
    let (map, own_time) =
        timed(|| cmm_build::bake(&read_level_with(path, &options).expect("it can be read").level).expect("it bakes"));
    let (vertices, triangles) = soup_of(&std::fs::read_to_string(path).expect("it can be read"));
    let settings = Settings { radius: RADIUS as f32, tile: None, watershed: true, erosion: 6 };
    let (baked, peer_time) = timed(|| bake_scene(&vertices, &triangles, RELIEF, settings).expect("Recast bakes it"));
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
        "| {} | {} | {own_time:.2} s, {peer_time:.2} s | {agreed} | {close_calls}, {off_mesh}, {} | {} | {:.3}, {:.3} |",
        path.file_name().unwrap_or_default().display(),
        map.layers().len(),
        PAIRS - agreed - close_calls - off_mesh,
        ratios.len(),
        mean(&ratios),
        quantile(&ratios, 0.99),
    );
}

fn main() {
    let corpus = std::env::var("CMM_CORPUS").expect("CMM_CORPUS names the corpus");
    println!(
        "| scene | layers | bake: cmm, Recast | agree | differ: at a close gap, off Recast's mesh, otherwise | connected | length ÷ Detour's: mean, p99 |"
    );
    println!("|---|---|---|---|---|---|---|");
    ["dungeon.obj", "nav_test.obj"].iter().for_each(|name| compare(&Path::new(&corpus).join("scenes").join(name)));
}
