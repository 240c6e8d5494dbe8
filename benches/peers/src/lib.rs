//! The peers behind safe calls, and what the comparisons share.

pub mod detour;
pub mod recast;
pub mod tile_cache;

use std::time::Instant;

/// The result of `work`, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    (work(), start.elapsed().as_secs_f64())
}

/// The value that a share of the values do not exceed.
pub fn quantile(values: &[f64], share: f64) -> f64 {
    let mut sorted = values.to_vec();
    sorted.sort_by(f64::total_cmp);
    sorted[((sorted.len() - 1) as f64 * share).round() as usize]
}

pub fn mean(values: &[f64]) -> f64 {
    values.iter().sum::<f64>() / values.len() as f64
}

/// The levels named on the command line, or else the usual ones.
pub fn chosen(usual: &[&'static str]) -> Vec<&'static str> {
    let asked: Vec<String> = std::env::args().skip(1).filter(|word| !word.starts_with("--")).collect();
    usual.iter().copied().filter(|name| asked.is_empty() || asked.iter().any(|word| word == name)).collect()
}
