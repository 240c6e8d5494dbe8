//! Density maps for parts of a run.

use std::ops::Range;

use anyhow::Result;
use cmm_crowd::Crowd;
use cmm_map::CorridorMap;
use cmm_study::DensityMap;

/// A density map, and the times that it holds.
#[derive(Clone)]
pub struct Period {
    pub name: String,
    wanted: Range<f64>,
    seen: Option<[f64; 2]>,
    pub densities: DensityMap,
}

/// The most crowded whole minute.
pub struct BusiestMinute {
    empty: Period,
    current: Period,
    best: Option<(f64, Period)>,
}

impl Period {
    pub fn new(name: &str, wanted: Range<f64>, map: &CorridorMap, side: Option<f64>) -> Result<Self> {
        Ok(Self { name: name.into(), wanted, seen: None, densities: DensityMap::new(map, side)? })
    }

    pub fn add(&mut self, crowd: &Crowd, time: f64) {
        if self.wanted.start <= time + 1e-9 && time - 1e-9 <= self.wanted.end {
            self.seen = Some([self.seen.map_or(time, |seen| seen[0]), time]);
            self.densities.add(crowd);
        }
    }

    pub fn is_empty(&self) -> bool {
        self.seen.is_none()
    }

    pub fn in_words(&self) -> String {
        self.seen.map_or("in no part of the run".into(), |[first, last]| format!("from {first:.0} to {last:.0} s"))
    }
}

impl BusiestMinute {
    pub fn new(map: &CorridorMap, side: Option<f64>) -> Result<Self> {
        let empty = Period::new("The busiest minute", 0.0..f64::INFINITY, map, side)?;
        Ok(Self { current: empty.clone(), empty, best: None })
    }

    pub fn add(&mut self, crowd: &Crowd, time: f64) {
        self.current.add(crowd, time);
        if self.current.seen.is_some_and(|[first, last]| last - first >= 60.0 - 1e-6) {
            let minute = std::mem::replace(&mut self.current, self.empty.clone());
            let crowding = minute.densities.crowding();
            if self.best.as_ref().is_none_or(|best| crowding > best.0) {
                self.best = Some((crowding, minute));
            }
            self.current.add(crowd, time);
        }
    }

    /// None if the run was shorter.
    pub fn finish(self) -> Option<Period> {
        self.best.map(|best| best.1)
    }
}
