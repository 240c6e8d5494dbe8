//! Values that several commands take.

use cmm_map::Position;
use glam::DVec2;

/// Numbers with commas between them.
pub fn number_list(text: &str) -> Result<Vec<f64>, String> {
    text.split(',').map(|word| word.trim().parse().map_err(|_| format!("`{}` is not a number", word.trim()))).collect()
}

pub fn numbers<const N: usize>(text: &str) -> Result<[f64; N], String> {
    number_list(text)?.try_into().map_err(|_| format!("expected {N} numbers with commas between them"))
}

pub fn point(text: &str) -> Result<Position, String> {
    match number_list(text)?[..] {
        [x, y] => Ok([x, y].into()),
        [x, y, z] => Ok([x, y, z].into()),
        _ => Err("expected 2 numbers with commas between them, or 3 on a map with floors".into()),
    }
}

/// A unit vector, from one of any length but 0.
pub fn direction(text: &str) -> Result<DVec2, String> {
    let vector = DVec2::from(numbers(text)?);
    // The square of a very long or very short vector is out of range.
    (vector / vector.abs().max_element()).try_normalize().ok_or("expected two finite numbers, not both 0".into())
}

pub fn finite(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|value: &f64| value.is_finite()).ok_or("expected a finite number".into())
}

pub fn distance(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|value: &f64| value.is_finite() && *value >= 0.0)
        .ok_or_else(|| "expected a number, 0 or more".into())
}

pub fn assignment(text: &str) -> Result<(String, String), String> {
    text.split_once('=').map(|(key, value)| (key.into(), value.into())).ok_or("expected KEY=VALUE".into())
}

pub fn share(text: &str) -> Result<f64, String> {
    text.parse().ok().filter(|share| (0.0..=1.0).contains(share)).ok_or_else(|| "expected a number from 0 to 1".into())
}

/// How many threads to use.
#[derive(clap::Args, Default)]
pub struct Threads {
    /// Threads to use; the result is the same for any number [default: all cores]
    #[arg(long, value_name = "T", value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
}

impl Threads {
    /// Must come before any other work, which would start the pool with all cores.
    pub fn install(&self) -> anyhow::Result<()> {
        Ok(rayon::ThreadPoolBuilder::new().num_threads(self.count()).build_global()?)
    }

    /// 0 stands for all cores.
    fn count(&self) -> usize {
        self.threads.map_or(0, usize::from)
    }
}
