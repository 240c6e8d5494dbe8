//! From polygons in memory to a verified map, on one thread; and from its bytes back to a map.

use cmm_map::CorridorMap;
use criterion::Criterion;

fn main() {
    let mut criterion = Criterion::default().sample_size(10).configure_from_args();
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for (name, level) in cmm_benches::levels(&["village", "city", "iron-harvest", "berlin", "helsinki", "aurora"]) {
        let bake = || pool.install(|| cmm_build::bake(&level).unwrap());
        let (summary, bytes) = (bake().summary(), bake().to_bytes());
        assert_eq!(summary.cycles, summary.holes);
        eprintln!("{name}: {} walls, {} bytes", summary.walls, bytes.len());
        criterion.bench_function(&format!("bake/{name}"), |bencher| bencher.iter(bake));
        criterion.bench_function(&format!("load/{name}"), |bencher| {
            bencher.iter(|| pool.install(|| CorridorMap::from_bytes(&bytes).unwrap()))
        });
    }
    criterion.final_summary();
}
