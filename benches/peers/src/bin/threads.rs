//! How the step of a crowd scales with the number of threads, up to the machine's.

use cmm_benches::{DT, RADIUS, places};
use cmm_crowd::{Agent, Crowd, CrowdOptions};
use cmm_levels::generate;
use cmm_peers::{mean, quantile, timed};

/// Agents to the square metre.
const DENSITY: f64 = 0.5;
const STEPS: usize = 100;

fn main() {
    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    let city =
        |side| cmm_build::bake(&generate::city(side, 0).expect("the size is allowed").level()).expect("it bakes");
    let walkable_share =
        city(generate::CITY_SIZE).summary().walkable_area / (generate::CITY_SIZE * generate::CITY_SIZE);
    println!("| agents | threads | step, ms: mean / worst | speed-up |\n|---|---|---|---|");
    for agents in [10_000, 100_000, 1_000_000] {
        let map = city((agents as f64 / DENSITY / walkable_share).sqrt());
        let (starts, mut on_one_thread) = (places(&map, agents, RADIUS), None);
        for threads in (0..).map(|power| 1 << power).take_while(|&threads| threads <= cores) {
            let mut options = CrowdOptions::default();
            options.threads = threads;
            let mut crowd = Crowd::new(&map, options).expect("the options are valid");
            for &start in &starts {
                crowd.add(Agent::at(start).radius(RADIUS).roam()).expect("the place is free");
            }
            let times =
                Vec::from_iter((0..STEPS).map(|_| timed(|| crowd.step(DT).expect("the step is valid")).1 * 1e3));
            let (time, hash) = *on_one_thread.get_or_insert((mean(&times), crowd.state_hash()));
            assert_eq!(crowd.state_hash(), hash, "the threads must change nothing");
            println!(
                "| {agents} | {threads} | {:.1} / {:.1} | {:.1} |",
                mean(&times),
                quantile(&times, 1.0),
                time / mean(&times)
            );
        }
    }
}
