//! What became of the people of a population or an exit, in memory that does not grow with their number.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::report::{Cohort, PersonRecord, Spread};

/// Counts values by their first four digits, and to a tenth at the finest. Snapshots hold it as it is.
#[derive(Clone, Default, Serialize, Deserialize)]
struct Histogram {
    /// By tenths.
    counts: BTreeMap<u64, u64>,
    sum: f64,
    max: f64,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Outcomes {
    pub count: u64,
    end: Histogram,
    time: Histogram,
    distance: Histogram,
    queuing: Histogram,
}

impl Histogram {
    fn add(&mut self, value: f64) {
        let tenths = (value * 10.0).round() as u64;
        let unit = 10_u64.pow(tenths.max(1).ilog10().saturating_sub(3));
        *self.counts.entry((tenths + unit / 2) / unit * unit).or_default() += 1;
        (self.sum, self.max) = (self.sum + value, self.max.max(value));
    }

    /// By nearest rank.
    fn spread(&self, count: u64) -> Option<Spread> {
        let percentile = |percent: u64| {
            let (rank, mut so_far) = ((count * percent).div_ceil(100), 0);
            let bin = self.counts.iter().find(|bin| {
                so_far += bin.1;
                so_far >= rank
            });
            bin.map(|bin| (*bin.0 as f64 / 10.0).min(self.max))
        };
        Some(Spread {
            mean: self.sum / count as f64,
            min: percentile(0)?,
            p5: percentile(5)?,
            p50: percentile(50)?,
            p95: percentile(95)?,
            max: self.max,
        })
    }
}

impl Outcomes {
    pub fn add(&mut self, person: &PersonRecord) {
        self.count += 1;
        self.end.add(person.end.unwrap_or(0.0));
        self.time.add(person.time().unwrap_or(0.0));
        self.distance.add(person.distance);
        self.queuing.add(person.queuing);
    }

    pub fn report(&self, name: &str, people: u64) -> Cohort {
        let [end, time, distance, queuing] =
            [&self.end, &self.time, &self.distance, &self.queuing].map(|histogram| histogram.spread(self.count));
        Cohort { name: name.into(), people, finished: self.count, end, time, distance, queuing }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_keep_four_digits_in_few_bins() {
        let mut histogram = Histogram::default();
        (1..=1_000_000).for_each(|step| histogram.add(f64::from(step) * 0.1));
        let spread = histogram.spread(1_000_000).unwrap();
        for (found, exact) in [(spread.p5, 5e3), (spread.p50, 5e4), (spread.p95, 9.5e4), (spread.mean, 5e4)] {
            assert!((found / exact - 1.0).abs() < 5e-4, "{found}");
        }
        assert!(histogram.counts.len() < 30_000 && spread.min == 0.1 && Histogram::default().spread(0).is_none());
    }
}
