//! How the bake grows with the size of a city and with a second core, and what a load costs.

use cmm_build::bake;
use cmm_map::CorridorMap;
use cmm_peers::{quantile, timed};

const SIDES: [f64; 3] = [1070.0, 3380.0, 10_700.0];

/// The most memory that this process has held so far. The cities come smallest first.
fn peak_megabytes() -> Option<f64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let kilobytes: f64 = status.split("VmHWM:").nth(1)?.split_whitespace().next()?.parse().ok()?;
    Some(kilobytes / 1024.0)
}

fn main() {
    println!(
        "| walls | one core | two cores | ratio | peak memory | load, two cores | bake ÷ load |\n|---|---|---|---|---|---|---|"
    );
    let pools =
        [1, 2].map(|threads| rayon::ThreadPoolBuilder::new().num_threads(threads).build().expect("threads start"));
    for side in SIDES {
        let level = cmm_levels::generate::city(side, 0).expect("the size is allowed").level();
        let map = pools[1].install(|| bake(&level)).expect("the city bakes");
        let (memory, walls, bytes) = (peak_megabytes().unwrap_or(f64::NAN), map.summary().walls, map.to_bytes());
        drop(map);
        let mut times = [Vec::new(), Vec::new(), Vec::new()];
        for _ in 0..3 {
            for (pool, times) in pools.iter().zip(&mut times) {
                let (map, time) = timed(|| pool.install(|| bake(&level)));
                assert!(map.is_ok_and(|map| map.to_bytes() == bytes), "the map depends on the threads");
                times.push(time);
            }
            times[2].push(timed(|| pools[1].install(|| CorridorMap::from_bytes(&bytes)).expect("the map loads")).1);
        }
        let [one, two, load] = times.map(|times| quantile(&times, 0.0) * 1e3);
        println!(
            "| {walls} | {one:.0} ms | {two:.0} ms | {:.2} | {memory:.0} MiB | {load:.1} ms | {:.1} |",
            one / two,
            two / load
        );
    }
}
