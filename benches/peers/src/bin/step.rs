//! What groups cost, what vectors and a focus save, and how near a step is to the machine's limits.

use std::hint::black_box;

use cmm_benches::{AGENTS, DT, RADIUS, maps, mixed_crowd};
use cmm_crowd::internal::{KernelBench, ROW_BYTES};
use cmm_crowd::{Agent, Crowd, CrowdOptions, Formation, Goal, Group, Kernel};
use cmm_map::CorridorMap;
use cmm_peers::{mean, timed};

fn step_ms(crowd: &mut Crowd) -> f64 {
    timed(|| crowd.step(DT).expect("the time step is valid")).1 * 1e3
}

fn grouped(map: &CorridorMap, size: usize, group: Option<Group>) -> Crowd {
    let mut options = CrowdOptions::default();
    options.threads = 1;
    let mut crowd = Crowd::new(map, options).expect("the options are valid");
    for cluster in crowd.free_clusters(AGENTS, size, RADIUS).expect("there is room").chunks(size) {
        let members =
            Vec::from_iter(cluster.iter().map(|&place| crowd.add(Agent::at(place).roam()).expect("the place is free")));
        if let Some(group) = &group {
            crowd.add_group(group.clone().go_to(Goal::roam()), members).expect("the group is sound");
        }
    }
    (0..600).for_each(|_| _ = step_ms(&mut crowd));
    crowd
}

fn compare_groups(map: &CorridorMap) {
    let mut crowds = [
        ("alone", 1, None),
        ("coherent, of 20", 20, Some(Group::coherent(5.0, 50.0))),
        ("wedges of 25", 25, Some(Group::formation(Formation::wedge()))),
        ("flocks of 20", 20, Some(Group::flock())),
        ("social, of 4", 4, Some(Group::social())),
    ]
    .map(|(name, size, group)| (name, grouped(map, size, group), Vec::new()));
    // They take turns, so that the machine's moods are shared.
    for _ in 0..10 {
        crowds.iter_mut().for_each(|(_, crowd, times)| times.extend((0..30).map(|_| step_ms(crowd))));
    }
    println!("| 10,000 agents | step, ms | ÷ alone | mean speed, m/s |\n|---|---|---|---|");
    for (name, crowd, times) in &crowds {
        let speed = mean(&Vec::from_iter(crowd.agents().map(|agent| agent.velocity.length())));
        println!("| {name} | {:.2} | {:.2} | {speed:.2} |", mean(times), mean(times) / mean(&crowds[0].2));
        assert!(speed > 0.3, "nobody wins by standing still");
    }
}

/// The same crowd with narrower vectors, and with a focus.
fn compare_settings(map: &CorridorMap) {
    let snapshot = mixed_crowd(map, 1).snapshot();
    let mut crowds = [
        ("the widest vectors", Kernel::Vector, 0.0),
        ("AVX2", Kernel::Vector256, 0.0),
        ("SSE4.2", Kernel::Vector128, 0.0),
        ("no vectors", Kernel::Plain, 0.0),
        ("a focus of 30 m, and 0.3 s elsewhere", Kernel::Vector, 0.3),
    ]
    .map(|(name, kernel, period)| {
        let mut options = CrowdOptions::default();
        (options.threads, options.kernel) = (1, kernel);
        let mut crowd = Crowd::new(map, options).expect("the options are valid");
        crowd.restore(&snapshot).expect("it is the same map");
        crowd.set_focus([map.bounds()[0].midpoint(map.bounds()[1])], 30.0, period).expect("the focus is sound");
        (name, crowd, Vec::new())
    });
    for _ in 0..10 {
        crowds.iter_mut().for_each(|(_, crowd, times)| times.extend((0..30).map(|_| step_ms(crowd))));
    }
    println!("\n| 10,000 agents | step, ms | ratio |\n|---|---|---|");
    for (name, _, times) in &crowds {
        println!("| {name} | {:.2} | {:.2} |", mean(times), mean(times) / mean(&crowds[0].2));
    }
    assert!(crowds[..4].iter().all(|entry| entry.1.state_hash() == crowds[0].1.state_hash()));
}

/// Multiplications and additions a second, in vectors of eight.
#[cfg(target_arch = "x86_64")]
#[target_feature(enable = "avx2")]
fn peak_operations() -> f64 {
    use std::arch::x86_64::{_mm256_add_ps, _mm256_mul_ps, _mm256_set1_ps};
    const ROUNDS: usize = 50_000_000;
    let ([mut sums, mut products], factor) = (black_box([[_mm256_set1_ps(1.0); 7]; 2]), black_box(_mm256_set1_ps(1.0)));
    let start = std::time::Instant::now();
    for _ in 0..ROUNDS {
        for lane in 0..7 {
            (sums[lane], products[lane]) = (_mm256_add_ps(sums[lane], factor), _mm256_mul_ps(products[lane], factor));
        }
    }
    black_box([sums, products]);
    (ROUNDS * 14 * 8) as f64 / start.elapsed().as_secs_f64()
}

fn limits(map: &CorridorMap) {
    let mut memory = vec![1_u64; 1 << 25];
    let passes = (0..5).map(|_| timed(|| black_box(&mut memory).iter_mut().for_each(|word| *word += 1)).1);
    let bandwidth = (2 << 28) as f64 / passes.fold(f64::MAX, f64::min);
    println!("\nOne core reads and writes {:.1} GB/s. An agent's columns take {ROW_BYTES} bytes.", bandwidth / 1e9);
    #[cfg(target_arch = "x86_64")]
    if is_x86_feature_detected!("avx2") {
        // SAFETY: the processor has the feature.
        println!(
            "Its peak is {:.0} billion multiplications and additions a second.",
            unsafe { peak_operations() } / 1e9
        );
    }
    let crowd = mixed_crowd(map, 1);
    let pairs: usize = crowd.neighbours().iter().map(|entry| entry.1.len()).sum();
    let (mut bench, mut out) = (KernelBench::new(&crowd), Vec::new());
    let seconds = (0..30).map(|_| timed(|| bench.run(Kernel::Vector, &mut out)).1).fold(f64::MAX, f64::min);
    println!(
        "At 0.5 /m² an agent has {:.1} neighbours in range, and the kernel covers {:.0} million pairs a second.",
        pairs as f64 / AGENTS as f64,
        pairs as f64 / seconds / 1e6
    );
}

fn main() {
    let (_, city) = maps(&["city"]).remove(0);
    compare_groups(&city);
    compare_settings(&city);
    limits(
        &cmm_build::bake(&cmm_levels::generate::city(212.0, 0).expect("the size is allowed").level())
            .expect("it bakes"),
    );
}
