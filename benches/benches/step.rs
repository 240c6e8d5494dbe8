//! One step of a mixed crowd, planning included; and the two force kernels alone.

use std::time::{Duration, Instant};

use cmm_benches::{DT, mixed_crowd};
use cmm_crowd::Kernel;
use cmm_crowd::internal::KernelBench;
use criterion::Criterion;

/// A crowd changes as it runs, so it is started afresh after this many steps. Otherwise a faster
/// machine would measure a later crowd.
const STEPS_PER_CROWD: u32 = 2400;

fn main() {
    let mut criterion = Criterion::default().sample_size(20).configure_from_args();
    for (name, map) in cmm_benches::maps(&["city", "iron-harvest"]) {
        let crowd = mixed_crowd(&map, 1);
        let mut bench = KernelBench::new(&crowd);
        let [mut vector, mut plain] = [Vec::new(), Vec::new()];
        bench.run(Kernel::Vector, &mut vector);
        bench.run(Kernel::Plain, &mut plain);
        assert!(vector == plain && vector.iter().any(|velocity| velocity.length() > 1.0));
        for (kind, kernel) in [("vector", Kernel::Vector), ("plain", Kernel::Plain)] {
            criterion.bench_function(&format!("kernel/{kind}/{name}"), |bencher| {
                bencher.iter(|| bench.run(kernel, &mut vector))
            });
        }

        for threads in [1, 2] {
            let (mut crowd, mut age) = (mixed_crowd(&map, threads), 0);
            let mut timed_step = || {
                if age == STEPS_PER_CROWD {
                    (crowd, age) = (mixed_crowd(&map, threads), 0);
                }
                age += 1;
                let start = Instant::now();
                crowd.step(DT).unwrap();
                start.elapsed()
            };
            let mut steps = |count| (0..count).map(|_| timed_step()).sum::<Duration>();
            criterion
                .bench_function(&format!("step/{threads}-threads/{name}"), |bencher| bencher.iter_custom(&mut steps));
        }
    }
    criterion.final_summary();
}
