use std::sync::LazyLock;
static P: LazyLock<[f32; 40]> = LazyLock::new(|| {
    let mut p = [0.0; 40];
    let d = [
        0.1, 3.0, 3.0, 0.8, 0.5, 0.25, 0.5, 1.6, 0.5, 0.2, 0.4, 3.0, 1.6, 0.25, 0.5, 0.5, 0.9, 0.0, 0.02, 0.5, 0.12,
        0.3, 0.12, 0.3, 0.6, 0.6, 0.7, 0.0, 2.0, 0.25, 0.15,
    ];
    p[..d.len()].copy_from_slice(&d);
    for kv in std::env::var("TUNE").unwrap_or_default().split(',').filter_map(|s| s.split_once('=')) {
        p[kv.0.parse::<usize>().unwrap()] = kv.1.parse().unwrap();
    }
    p
});
#[inline(always)]
pub fn p(i: usize) -> f32 {
    P[i]
}
