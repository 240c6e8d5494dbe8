//! Numbers that differ from person to person.

use std::ops::RangeInclusive;

use cmm_levels::internal::quote;
use rand::Rng;
use rand_pcg::Pcg64Mcg;
use serde::Deserialize;

use crate::error::suggestion;
use crate::presets;

/// A number that may differ from person to person. A plain number converts into one.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(untagged, deny_unknown_fields)]
#[serde(
    expecting = "expected a number, a list of them, the name of a preset, { min, max }, { mean, deviation }, { mu, sigma }, { values, weights } or { values, cumulative }"
)]
#[non_exhaustive]
pub enum Distribution {
    /// The same for all.
    Fixed(f64),
    /// One after the other, over and over.
    InTurn(Vec<f64>),
    /// A normal distribution that is cut off.
    Normal {
        /// Before the cut.
        mean: f64,
        /// The standard deviation, before the cut.
        deviation: f64,
        /// The default is three deviations below the mean.
        min: Option<f64>,
        /// The default is three deviations above it.
        max: Option<f64>,
    },
    /// Evenly spread.
    Uniform {
        /// The least.
        min: f64,
        /// The greatest.
        max: f64,
    },
    /// `shift` plus a number whose natural logarithm is normal.
    Lognormal {
        /// The mean of the logarithm.
        mu: f64,
        /// The standard deviation of the logarithm.
        sigma: f64,
        /// It is added to each.
        #[serde(default)]
        shift: f64,
        /// The default is `shift`.
        min: Option<f64>,
        /// The default is at four deviations of the logarithm.
        max: Option<f64>,
    },
    /// One of some values.
    Weighted {
        /// Those to pick from.
        values: Vec<f64>,
        /// How often each is picked, in any unit.
        weights: Vec<f64>,
    },
    /// A table of a cumulative distribution, with straight lines between its rows.
    Cumulative {
        /// In rising order.
        values: Vec<f64>,
        /// How many are at or below each, in any unit. The last is all of them.
        cumulative: Vec<f64>,
    },
    /// One from a standard, by its name, such as `imo-passengers`.
    Preset(String),
}

impl From<f64> for Distribution {
    fn from(value: f64) -> Self {
        Self::Fixed(value)
    }
}

/// A standard normal number that passes a test, if one of some tries does.
fn normal_within(is_within: impl Fn(f64) -> bool, random: &mut Pcg64Mcg) -> Option<f64> {
    const TRIES: usize = 100;
    let mut normal = || {
        let (size, angle) = (1.0 - random.random::<f64>(), std::f64::consts::TAU * random.random::<f64>());
        (-2.0 * libm::log(size)).sqrt() * libm::cos(angle)
    };
    (0..TRIES).map(|_| normal()).find(|&value| is_within(value))
}

/// The index of a weight, picked in proportion to it.
pub fn pick(weights: impl Iterator<Item = f64> + Clone, random: &mut Pcg64Mcg) -> usize {
    let mut rest = random.random::<f64>() * weights.clone().sum::<f64>();
    let mut picked = 0;
    for (index, weight) in weights.enumerate().filter(|entry| entry.1 > 0.0) {
        picked = index;
        rest -= weight;
        if rest < 0.0 {
            break;
        }
    }
    picked
}

fn extremes(values: impl Iterator<Item = f64>) -> [f64; 2] {
    values.fold([f64::INFINITY, f64::NEG_INFINITY], |[least, most], value| [least.min(value), most.max(value)])
}

impl Distribution {
    /// Says what is wrong with it, as a value for the key `name`.
    pub(crate) fn check(&self, name: &str, allowed: RangeInclusive<f64>) -> Result<(), String> {
        let are_amounts = |list: &[f64]| {
            list.iter().all(|item| (0.0..f64::INFINITY).contains(item)) && list.iter().sum::<f64>() > 0.0
        };
        let out_of_range = format!("must stay from {} to {}", allowed.start(), allowed.end());
        let fault = match self {
            Self::Preset(preset) if presets::find(preset).is_none() => {
                format!("has no preset {}; {}", quote(preset), suggestion(preset, presets::names()))
            }
            Self::Preset(preset) if presets::find(preset).is_some_and(|found| found.key != name) => {
                format!("cannot take {}, which is a preset for another key", quote(preset))
            }
            Self::Weighted { values, weights } if values.len() != weights.len() || !are_amounts(weights) => {
                "needs one weight for each value, none negative and not all 0".into()
            }
            Self::Cumulative { values, cumulative } if values.len() != cumulative.len() || !are_amounts(cumulative) => {
                "needs one cumulative share for each value, none negative and not all 0".into()
            }
            Self::Cumulative { values, cumulative } if !values.is_sorted() || !cumulative.is_sorted() => {
                "needs its values and its cumulative shares in rising order".into()
            }
            Self::InTurn(values) | Self::Weighted { values, .. } | Self::Cumulative { values, .. }
                if values.is_empty() || values.iter().any(|value| value.is_nan()) =>
            {
                out_of_range
            }
            Self::Normal { mean, deviation, .. } if !(mean.is_finite() && *deviation >= 0.0) => out_of_range,
            Self::Lognormal { mu, sigma, shift, .. } if !((mu + sigma + shift).is_finite() && *sigma >= 0.0) => {
                "needs a finite `mu`, and a `sigma` of 0 or more".into()
            }
            _ => match self.range() {
                [least, most] if least > most => "needs a `min` below its `max`".into(),
                [least, most] if allowed.contains(&least) && allowed.contains(&most) => return Ok(()),
                _ => out_of_range,
            },
        };
        Err(format!("`{name}` {fault}"))
    }

    /// The least and the greatest value that it gives.
    pub(crate) fn range(&self) -> [f64; 2] {
        match *self {
            Self::Fixed(value) => [value; 2],
            Self::InTurn(ref values) | Self::Weighted { ref values, .. } | Self::Cumulative { ref values, .. } => {
                extremes(values.iter().copied())
            }
            Self::Uniform { min, max } => [min, max],
            Self::Normal { mean, deviation, min, max } => {
                [min.unwrap_or(mean - 3.0 * deviation), max.unwrap_or(mean + 3.0 * deviation)]
            }
            Self::Lognormal { mu, sigma, shift, min, max } => {
                [min.unwrap_or(shift + libm::exp(mu - 8.0 * sigma)), max.unwrap_or(shift + libm::exp(mu + 4.0 * sigma))]
            }
            Self::Preset(ref name) => extremes(parts_of(name).flat_map(|part| part.1.range())),
        }
    }

    /// `turn` counts the draws so far.
    pub(crate) fn draw(&self, turn: u64, random: &mut Pcg64Mcg) -> f64 {
        match *self {
            Self::Fixed(value) => value,
            Self::InTurn(ref values) => values[(turn % values.len() as u64) as usize],
            Self::Uniform { min, max } => min + (max - min) * random.random::<f64>(),
            Self::Normal { mean, deviation, .. } => self.draw_by(|normal| mean + deviation * normal, random),
            Self::Lognormal { mu, sigma, shift, .. } => {
                self.draw_by(|normal| shift + libm::exp(mu + sigma * normal), random)
            }
            Self::Weighted { ref values, ref weights } => values[pick(weights.iter().copied(), random)],
            Self::Cumulative { ref values, ref cumulative } => {
                let share = random.random::<f64>() * cumulative[cumulative.len() - 1];
                let above = cumulative.partition_point(|&so_far| so_far <= share).min(values.len() - 1);
                let Some(below) = above.checked_sub(1) else { return values[0] };
                let along = (share - cumulative[below]) / (cumulative[above] - cumulative[below]);
                values[below] + (values[above] - values[below]) * along
            }
            Self::Preset(ref name) => {
                let part = parts_of(name).nth(pick(parts_of(name).map(|part| part.0), random));
                part.map_or(f64::NAN, |part| part.1.draw(turn, random))
            }
        }
    }

    /// A function of a standard normal number, within the range.
    fn draw_by(&self, value_of: impl Fn(f64) -> f64, random: &mut Pcg64Mcg) -> f64 {
        let [least, most] = self.range();
        let normal = normal_within(|normal| (least..=most).contains(&value_of(normal)), random);
        value_of(normal.unwrap_or(0.0)).clamp(least, most)
    }

    /// Its mean, to a few percent.
    pub(crate) fn rough_mean(&self) -> f64 {
        const DRAWS: u64 = 1000;
        let mut random = Pcg64Mcg::new(1);
        (0..DRAWS).map(|turn| self.draw(turn, &mut random)).sum::<f64>() / DRAWS as f64
    }
}

/// The share and the distribution of each part of a preset.
fn parts_of(name: &str) -> impl Iterator<Item = (f64, Distribution)> + Clone + use<> {
    let parts = presets::find(name).map_or(&[][..], |preset| preset.parts);
    parts.iter().map(|&(share, part)| match part {
        presets::Part::Between(min, max) => (share, Distribution::Uniform { min, max }),
        presets::Part::Response { mu, sigma, shift, max } => {
            (share, Distribution::Lognormal { mu, sigma, shift, min: None, max: Some(max) })
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn quantiles(text: &str) -> [f64; 3] {
        let table: std::collections::BTreeMap<String, Distribution> = toml_edit::de::from_str(text).unwrap();
        let (key, distribution) = table.first_key_value().unwrap();
        distribution.check(key, 0.0..=1e4).unwrap();
        let mut random = Pcg64Mcg::new(7);
        let mut values = Vec::from_iter((0..40_000).map(|turn| distribution.draw(turn, &mut random)));
        values.sort_by(f64::total_cmp);
        [4000, 20_000, 36_000].map(|rank| values[rank])
    }

    #[test]
    fn each_kind_has_the_quantiles_of_its_formula() {
        for (text, expected) in [
            // exp(3 ± 1.2816 × 0.5)
            ("delay = { mu = 3, sigma = 0.5, shift = 10 }", [20.58, 30.09, 48.12]),
            ("delay = { values = [5, 20, 60], weights = [1, 2, 1] }", [5.0, 20.0, 60.0]),
            ("delay = { values = [10, 30, 130], cumulative = [0, 50, 100] }", [14.0, 30.0, 110.0]),
            // The cut at 300 s leaves 1 / 1.00808 of the day's, and 1 / 1.01875 of the night's.
            ("delay = 'imo-day'", [9.31, 30.90, 100.2]),
            ("delay = 'imo-night'", [417.5, 450.9, 541.4]),
            // The slowest tenth are a fifth of the women: 0.93 + 0.2 × 0.62.
            ("speed = 'imo-crew'", [1.054, 1.350, 1.702]),
        ] {
            for (found, expected) in quantiles(text).into_iter().zip(expected) {
                assert!((found / expected - 1.0).abs() < 0.02, "{text}: {found} for {expected}");
            }
        }
    }

    #[test]
    fn a_malformed_one_says_what_it_needs() {
        for (distribution, cause) in [
            (Distribution::Weighted { values: vec![1.0], weights: vec![] }, "one weight for each"),
            (Distribution::Cumulative { values: vec![2.0, 1.0], cumulative: vec![0.0, 1.0] }, "rising"),
            (Distribution::Preset("imo-pasengers".into()), "did you mean `imo-passengers`"),
            (Distribution::Preset("imo-night".into()), "another key"),
            (Distribution::InTurn(vec![]), "must stay"),
        ] {
            assert!(distribution.check("speed", 0.01..=100.0).unwrap_err().contains(cause), "{cause}");
        }
    }
}
