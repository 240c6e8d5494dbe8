//! The populations and response times of IMO MSC.1/Circ.1533 and of RiMEA. docs/scenarios.md has their sources.

#[derive(Clone, Copy)]
pub enum Part {
    /// Uniform.
    Between(f64, f64),
    /// Lognormal.
    Response { mu: f64, sigma: f64, shift: f64, max: f64 },
}

pub struct Preset {
    name: &'static str,
    /// The key of a population that it is for.
    pub key: &'static str,
    /// Each with its share.
    pub parts: &'static [(f64, Part)],
}

const YOUNG_WOMEN: Part = Part::Between(0.93, 1.55);
const YOUNG_MEN: Part = Part::Between(1.11, 1.85);

/// Women, and then men: under 30, from 30 to 50, over 50, and two grades of impaired mobility.
const IMO_PASSENGERS: [(f64, Part); 10] = [
    (7.0, YOUNG_WOMEN),
    (7.0, Part::Between(0.71, 1.19)),
    (16.0, Part::Between(0.56, 0.94)),
    (10.0, Part::Between(0.43, 0.71)),
    (10.0, Part::Between(0.37, 0.61)),
    (7.0, YOUNG_MEN),
    (7.0, Part::Between(0.97, 1.62)),
    (16.0, Part::Between(0.84, 1.4)),
    (10.0, Part::Between(0.64, 1.06)),
    (10.0, Part::Between(0.55, 0.91)),
];

/// Under 30, from 30 to 50, and over 50. The shares are those of ages of 50 ± 20 years, cut off at 10 and 85.
const RIMEA_STANDARD: [(f64, Part); 3] =
    [(14.5, Part::Between(0.58, 1.61)), (36.4, Part::Between(1.41, 1.54)), (49.1, Part::Between(0.68, 1.41))];

const PRESETS: [Preset; 6] = [
    Preset { name: "imo-passengers", key: "speed", parts: &IMO_PASSENGERS },
    Preset { name: "imo-crew", key: "speed", parts: &[(50.0, YOUNG_WOMEN), (50.0, YOUNG_MEN)] },
    Preset { name: "rimea", key: "speed", parts: &RIMEA_STANDARD },
    Preset { name: "rimea-impaired", key: "speed", parts: &[(1.0, Part::Between(0.46, 0.76))] },
    Preset {
        name: "imo-day",
        key: "delay",
        parts: &[(1.0, Part::Response { mu: 3.44, sigma: 0.94, shift: 0.0, max: 300.0 })],
    },
    Preset {
        name: "imo-night",
        key: "delay",
        parts: &[(1.0, Part::Response { mu: 3.95, sigma: 0.84, shift: 400.0, max: 700.0 })],
    },
];

pub fn find(name: &str) -> Option<&'static Preset> {
    PRESETS.iter().find(|preset| preset.name == name)
}

pub fn names() -> impl Iterator<Item = &'static str> {
    PRESETS.iter().map(|preset| preset.name)
}
