//! The pictures of a study: its set-up, its density, speed and level of service, and its flows.

use anyhow::Result;
use cmm_map::{CorridorMap, Position};
use cmm_study::{DensitySquare, Fruin, Scenario, Shape, Street};
use glam::DVec2;

use super::{Colour, Picture, Storey};

const SIDE: u32 = 1100;
const HEAT: [Colour; 6] = [
    [253, 238, 190, 255],
    [253, 200, 110, 255],
    [245, 140, 60, 255],
    [215, 65, 55, 255],
    [150, 25, 85, 255],
    [70, 10, 90, 255],
];
const LEVELS: [Colour; 6] = [
    [70, 120, 200, 255],
    [100, 195, 220, 255],
    [90, 185, 100, 255],
    [245, 220, 70, 255],
    [245, 145, 45, 255],
    [210, 35, 40, 255],
];

/// A name, some points, and their height.
type Mark<'a> = (&'a str, Vec<DVec2>, Option<f64>);

#[derive(Clone, Copy)]
pub enum Quantity {
    Density,
    Speed,
    Service(Fruin),
}

impl Quantity {
    /// Where each class but the first begins, and the colours of all.
    fn classes(self) -> ([f64; 5], [Colour; 6]) {
        match self {
            Self::Density => ([0.25, 0.5, 1.0, 2.0, 4.0], HEAT),
            Self::Speed => ([0.25, 0.5, 0.75, 1.0, 1.25], std::array::from_fn(|class| LEVELS[5 - class])),
            Self::Service(fruin) => (fruin.thresholds(), LEVELS),
        }
    }

    pub fn title(self) -> String {
        match self {
            Self::Density => "Mean density, persons/m²".into(),
            Self::Speed => "Mean speed, m/s".into(),
            Self::Service(fruin) => {
                format!("Level of service (Fruin, {}), persons/m²", format!("{fruin:?}").to_lowercase())
            }
        }
    }
}

fn class_of(value: f64, limits: &[f64; 5]) -> usize {
    limits.iter().filter(|&&limit| value > limit).count()
}

fn key_of(limits: [f64; 5], colours: [Colour; 6], has_letters: bool) -> Vec<(Colour, String)> {
    let limit = |index: usize| (limits[index] * 100.0).round() / 100.0;
    let words = |class: usize| match class {
        0 => format!("to {}", limit(0)),
        5 => format!("over {}", limit(4)),
        _ => format!("{} to {}", limit(class - 1), limit(class)),
    };
    let letter =
        |class: usize| if has_letters { format!("{}: ", char::from(b'A' + class as u8)) } else { String::new() };
    (0..6).map(|class| (colours[class], letter(class) + &words(class))).collect()
}

/// The part of a map round some points, or all of it if there are none.
fn view_round(map: &CorridorMap, points: impl Iterator<Item = DVec2>) -> [DVec2; 2] {
    let [min, max] = points.fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)]);
    let margin = 0.15 * (max - min).max_element() + 30.0;
    let view = [(min - margin).max(map.bounds()[0]), (max + margin).min(map.bounds()[1])];
    if view[0].cmplt(view[1]).all() { view } else { map.bounds() }
}

impl Picture {
    /// Where floors lie over each other, each square shows the densest of those in `storey`.
    pub fn of_squares(
        map: &CorridorMap,
        storey: Storey,
        squares: &[DensitySquare],
        quantity: Quantity,
        period: &str,
    ) -> Result<Self> {
        let view = view_round(map, squares.iter().flat_map(|square| square.corners));
        let mut shown = Vec::from_iter(squares.iter().filter(|square| storey.shows_layer(square.layer)));
        let place = |square: &DensitySquare| square.corners[0].to_array().map(f64::to_bits);
        shown.sort_by(|a, b| place(a).cmp(&place(b)).then(b.density.total_cmp(&a.density)));
        shown.dedup_by_key(|square| place(square));
        let (mut picture, (limits, colours)) = (Self::of_storey(map, view, SIDE, storey)?, quantity.classes());
        for (class, colour) in colours.into_iter().enumerate() {
            let value =
                |square: &DensitySquare| if let Quantity::Speed = quantity { square.speed } else { square.density };
            let own =
                shown.iter().filter(|square| class_of(value(square), &limits) == class).map(|square| square.corners);
            picture.fill(own.map(|[min, max]| [min, min.with_x(max.x), max, min.with_y(max.y)]), colour);
        }
        picture.add_walls_again(map);
        let key = key_of(limits, colours, matches!(quantity, Quantity::Service(_)));
        picture.add_legend(&format!("{}, {period}", quantity.title()), &key);
        Ok(picture)
    }

    pub fn of_flows(map: &CorridorMap, storey: Storey, streets: &[&Street]) -> Result<Self> {
        let total = |street: &Street| street.counts.iter().sum::<u64>() as f64;
        let most = streets.iter().map(|street| total(street)).fold(6.0, f64::max);
        let unit = 10_u64.pow((most as u64 / 6).ilog10()) as f64;
        let limits = [1.0, 2.0, 3.0, 4.0, 5.0].map(|class| class * (most / 6.0 / unit).round() * unit);
        let view = view_round(map, streets.iter().flat_map(|street| street.line.iter().copied()));
        let is_shown = |street: &Street| street.height.is_none_or(|height| storey.shows_height(height));
        let mut picture = Self::of_storey(map, view, SIDE, storey.clone())?;
        for (class, colour) in LEVELS.into_iter().enumerate() {
            let own = streets.iter().filter(|street| class_of(total(street), &limits) == class && is_shown(street));
            picture.stroke(own.map(|street| street.line.iter().copied()), 1.5 + 1.3 * class as f32, colour);
        }
        picture.add_legend("People who passed along each street", &key_of(limits, LEVELS, false));
        Ok(picture)
    }

    pub fn of_scenario(scenario: &Scenario, storey: Storey) -> Result<Self> {
        const KINDS: [(&str, Colour); 8] = [
            ("start", [20, 110, 210, 70]),
            ("waiting area", [235, 160, 0, 90]),
            ("exit", [20, 160, 110, 220]),
            ("gate", [214, 48, 49, 255]),
            ("counter", [220, 70, 150, 255]),
            ("door", [139, 90, 43, 255]),
            ("lift, escalator or link", [150, 70, 190, 255]),
            ("measuring line", [0, 160, 180, 255]),
        ];
        let (map, facilities, [starts, waits]) = (scenario.map(), scenario.facilities(), scenario.areas());
        let door_height =
            |door: &cmm_map::Door| if let cmm_map::Floor::At(height) = door.floor { Some(height) } else { None };
        let unnamed = |shape: Shape| ("", shape.points().to_vec(), shape.centre().height());
        let link_ends = map.links().iter().flat_map(|link| link.positions().map(|end| (link.tag.as_str(), end)));
        let marks: [Vec<Mark>; 8] = [
            starts.into_iter().map(unnamed).collect(),
            waits.into_iter().map(unnamed).collect(),
            facilities
                .exits
                .iter()
                .map(|own| (&*own.name, own.place.points().to_vec(), own.place.centre().height()))
                .collect(),
            facilities.gates.iter().map(|own| (&*own.name, own.line.to_vec(), own.height)).collect(),
            facilities.counters.iter().map(|own| (&*own.name, vec![*own.place], own.place.height())).collect(),
            map.doors().iter().map(|own| (&*own.name, own.ends.to_vec(), door_height(own))).collect(),
            link_ends.map(|(tag, end)| (tag, vec![*end], end.height())).collect(),
            scenario.lines().map(|(name, ends, height)| (name, ends.to_vec(), height)).collect(),
        ];
        let view = view_round(map, marks.iter().flatten().flat_map(|mark| mark.1.iter().copied()));
        let mut picture = Self::of_storey(map, view, SIDE, storey.clone())?;
        let (mut key, mut labels) = (Vec::new(), Vec::new());
        for ((kind, colour), mut marks) in KINDS.into_iter().zip(marks) {
            marks.retain(|(_, points, height)| match height {
                Some(height) => storey.shows_height(*height),
                None => storey.shows(map, Position::from(points[0].midpoint(points[points.len() / 2]))),
            });
            marks.dedup();
            key.extend((!marks.is_empty()).then(|| (colour, kind.to_owned())));
            for (name, points, _) in marks {
                let centre = points.iter().sum::<DVec2>() / points.len() as f64;
                match points.len() {
                    1 => picture.disc(centre, 0.0, 4.0, colour),
                    2 => picture.stroke([points], 3.5, colour),
                    _ if name.is_empty() => picture.fill([points], colour),
                    _ => {
                        picture.fill([points], colour);
                        picture.disc(centre, 0.0, 4.0, colour);
                    }
                }
                if !name.is_empty() && !labels.contains(&(centre, name.to_owned())) && labels.len() < 200 {
                    labels.push((centre, name.to_owned()));
                }
            }
        }
        picture.add_labels(labels);
        picture.add_legend("The set-up", &key);
        Ok(picture)
    }
}
