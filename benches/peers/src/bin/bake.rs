//! cmm's bake, with the making of its planner, against Recast's, on one core.
//!
//! cmm starts from the level's raw polygons. Recast is handed clean triangles, for free. It runs
//! with each tile size and both kinds of region, and its fastest time and smallest files count.

use cmm_build::{bake, nav_mesh};
use cmm_map::CorridorMap;
use cmm_peers::recast::{self, Settings};
use cmm_peers::{chosen, quantile, timed};
use cmm_query::Planner;

/// The first is timed. It is that of the queries.
const RADII: [f32; 3] = [0.5, 0.25, 1.0];

fn area_for(map: &CorridorMap, radius: f32) -> f64 {
    let mesh = nav_mesh(map, radius.into());
    let corners = mesh.triangles.iter().map(|triangle| triangle.map(|index| mesh.vertices[index as usize]));
    corners.map(|[a, b, c]| (b - a).perp_dot(c - a) / 2.0).sum()
}

fn main() {
    rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global().expect("there is one pool");
    println!(
        "| level | bake + planner | Recast at its fastest | ratio | with watershed regions | cmm's file | Recast's three files |"
    );
    println!("|---|---|---|---|---|---|---|");
    for (name, level) in cmm_benches::levels(&chosen(&["iron-harvest", "aurora", "berlin", "helsinki", "city"])) {
        let map = bake(&level).expect("the level bakes");
        let ground = nav_mesh(&map, 0.0);
        let (mut own_times, mut peer_times, mut peer_bytes) = (Vec::new(), Vec::new(), 0);
        for radius in RADII {
            let (exact, mut least_bytes) = (area_for(&map, radius), usize::MAX);
            for settings in Settings::all(radius) {
                let (Some(baked), time) = timed(|| recast::bake(&ground, map.bounds(), settings)) else { continue };
                assert!(
                    (baked.area / exact - 1.0).abs() < 0.15,
                    "{name}, {settings:?}: {} against {exact}",
                    baked.area
                );
                least_bytes = least_bytes.min(baked.tiles.iter().map(Vec::len).sum());
                if radius == RADII[0] {
                    peer_times.push((time, settings));
                    let (map, baking) = timed(|| bake(&level).expect("the level bakes"));
                    own_times.push([baking, timed(|| Planner::new(&map)).1]);
                }
            }
            peer_bytes += least_bytes;
        }
        peer_times.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [baking, indexing] =
            [0, 1].map(|part| quantile(&Vec::from_iter(own_times.iter().map(|times| times[part])), 0.0));
        let (own, (peer, settings)) = (baking + indexing, peer_times[0]);
        let watershed = peer_times.iter().find(|entry| entry.1.watershed).expect("some tile size works").0;
        println!(
            "| {name} | {:.1} + {:.1} ms | {:.0} ms ({settings}) | {:.1} | {:.1} | {} kB | {} kB |",
            baking * 1e3,
            indexing * 1e3,
            peer * 1e3,
            peer / own,
            watershed / own,
            map.to_bytes().len() / 1000,
            peer_bytes / 1000
        );
    }
}
