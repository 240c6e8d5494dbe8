//! What the ground costs under a query's rules.

use cmm_map::internal::{Bounds, HalfId};
use glam::DVec2;
use smallvec::SmallVec;

use crate::atlas::{Basis, Border, Features, crosses};
use crate::pulley::{Bend, Pulley, angle_between};
use crate::rules::{Rules, cost_at};

/// However alluring the ground, it costs this share of its length.
const LEAST_INFLUENCE_RATE: f64 = 0.1;

fn influence_rate(value: f64, weight: f64) -> f64 {
    (1.0 - weight * value).max(LEAST_INFLUENCE_RATE)
}

/// The mean of a rate from share 0 to share 1, which is even between each two `cuts`.
#[inline]
fn mean_of_pieces(cuts: impl IntoIterator<Item = f64>, rate_on: impl Fn([f64; 2]) -> f64) -> f64 {
    let (mut rate, mut from) = (0.0, 0.0);
    for to in cuts.into_iter().chain([1.0]) {
        if to > from + 1e-9 && rate < f64::INFINITY {
            rate += rate_on([from, to]) * (to - from);
            from = to;
        }
    }
    rate
}

/// Where a line crosses a circle round the origin.
fn circle_crossings([a, b]: [DVec2; 2], radius: f64) -> impl Iterator<Item = DVec2> {
    let (along, length) = (b - a).normalize_and_length();
    let (foot, aside) = (-along.dot(a), along.perp_dot(a));
    // If the line misses, this is not a number, and so in no range.
    let reach = (radius * radius - aside * aside).sqrt();
    let distances = [foot - reach, foot + reach].into_iter().filter(move |distance| (0.0..=length).contains(distance));
    distances.map(move |distance| a + along * distance)
}

/// Which floor the points and lines that are asked about are on.
#[derive(Clone, Copy)]
enum Footing {
    /// All areas and doors count.
    Anywhere,
    /// That which is in sight of a point of a layer.
    Near(DVec2, u32),
    /// That of an area.
    With(usize),
}

/// A map under some rules. A *rate* is the cost of one unit of length.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub basis: &'a Basis,
    pub rules: &'a Rules,
    footing: Footing,
}

impl<'a> Terrain<'a> {
    #[inline]
    pub fn new(basis: &'a Basis, rules: &'a Rules) -> Self {
        Self { basis, rules, footing: Footing::Anywhere }
    }

    #[inline]
    fn minds_floors(&self) -> bool {
        self.basis.map.floors().is_some() && (self.features().knows_floors || self.rules.influence.is_some())
    }

    /// As it is on the floor of a point that is in or near a half.
    #[inline]
    pub fn near(self, (point, half): (DVec2, HalfId)) -> Self {
        if self.minds_floors() { self.on(point, self.basis.map.layer_at(half, point)) } else { self }
    }

    /// As it is on the floor of a position.
    pub fn at(self, position: cmm_map::Position) -> Self {
        let place = self.minds_floors().then(|| self.basis.map.locate(position)).flatten();
        place.map_or(self, |place| self.near((place.point(), place.half())))
    }

    fn on(self, point: DVec2, layer: u32) -> Self {
        Self { footing: Footing::Near(point, layer), ..self }
    }

    /// As it is on the floor of an area.
    pub fn with(self, area: usize) -> Self {
        Self { footing: Footing::With(area), ..self }
    }

    fn layer_at(&self, point: DVec2) -> Option<u32> {
        let Footing::Near(from, layer) = self.footing else { return None };
        Some(self.basis.map.floors()?.layer_after(layer, from, point))
    }

    /// The map's, with the obstructions of the rules.
    #[inline]
    pub fn features(&self) -> &'a Features {
        self.rules.obstructions.as_ref().map_or(&self.basis.features, |own| &own.0)
    }

    /// Whether any ground costs other than its length.
    pub fn is_weighted(&self) -> bool {
        self.has_area_costs() || self.rules.influence.is_some()
    }

    /// Whether any line can be barred.
    pub fn has_barriers(&self) -> bool {
        let has_closed_door = self.basis.features.has_closed_door || self.rules.doors.iter().any(|entry| !entry.1);
        has_closed_door || self.area_costs().any(f64::is_infinite)
    }

    pub fn has_area_costs(&self) -> bool {
        self.area_costs().next().is_some()
    }

    /// Whether the rules give a cost to any area whose box meets that of a line.
    pub fn has_area_costs_near(&self, line: [DVec2; 2]) -> bool {
        let (features, mut has_costs) = (self.features(), false);
        features.areas.near(line, |area| has_costs |= self.rules.cost_of(features.tag_of_area[area]) != 1.0);
        has_costs
    }

    /// Whether a border is that of an excluded area, with no other kind of ground laid over it.
    pub fn is_excluded(&self, border: &Border) -> bool {
        let (features, mut is_excluded) = (self.features(), true);
        features.areas.near(border.ends, |area| {
            is_excluded &= area < border.area
                || !features.share_a_layer(area, border.area)
                || self.rules.cost_of(features.tag_of_area[area]).is_infinite();
        });
        is_excluded
    }

    fn area_costs(&self) -> impl Iterator<Item = f64> {
        let tags = &self.features().area_tags;
        let of_areas = self.rules.costs.iter().filter(|entry| tags.binary_search(&entry.0.0.index).is_ok());
        of_areas.map(|entry| entry.1)
    }

    fn least_influence_rate(&self) -> f64 {
        let least = |(map, weight): &(crate::InfluenceMap, f64)| {
            map.range().map(|value| influence_rate(value, *weight)).into_iter().fold(1.0, f64::min)
        };
        self.rules.influence.as_ref().map_or(1.0, least)
    }

    /// Of the ground that a walk between two points can touch, if it costs at most `cost`.
    pub fn least_rate(&self, ends: Option<[DVec2; 2]>, cost: f64) -> f64 {
        let (allure, mut least) = (self.least_influence_rate(), self.area_costs().fold(1.0, f64::min));
        let reach = cost / (2.0 * allure * least);
        if let Some([start, goal]) =
            ends.filter(|_| least < 1.0 && reach.is_finite() && self.basis.map.links().is_empty())
        {
            let (middle, features) = (start.midpoint(goal), self.features());
            least = 1.0;
            features.areas.near([middle - reach, middle + reach], |area| {
                least = least.min(self.rules.cost_of(features.tag_of_area[area]))
            });
        }
        allure * least
    }

    /// The least by which the rules scale the cost of a link.
    pub fn least_link_factor(&self) -> f64 {
        let of_links = self.rules.costs.iter().filter(|entry| self.basis.features.link_tags.contains(&entry.0.0.index));
        of_links.map(|entry| entry.1).fold(1.0, f64::min)
    }

    /// Of the areas alone.
    pub fn rate_at(&self, point: DVec2) -> f64 {
        let features = self.features();
        let counts = |area: usize| match self.footing {
            Footing::With(own) => features.share_a_layer(own, area),
            _ => features.is_area_on(area, || self.layer_at(point)),
        };
        features.top_area_at(point, counts).map_or(1.0, |area| self.rules.cost_of(features.tag_of_area[area]))
    }

    /// The rate within a distance of a point, if nothing there can change it.
    pub fn even_rate_round(&self, centre: DVec2, radius: f64) -> Option<f64> {
        let (around, features, mut has_closed_door) =
            ([centre - 1.001 * radius, centre + 1.001 * radius], self.features(), false);
        features.doors.near(around, |door| has_closed_door |= !self.rules.is_open(self.basis, door));
        let has_costs = self.has_area_costs();
        let varies = has_closed_door
            || features.knows_floors && self.may_change_layer(centre, radius)
            || self.rules.influence.is_some()
            || has_costs && features.border_tree.meets(around);
        (!varies).then(|| if has_costs { self.rate_at(centre) } else { 1.0 })
    }

    fn may_change_layer(&self, centre: DVec2, radius: f64) -> bool {
        let (Some(floors), Some(layer)) = (self.basis.map.floors(), self.layer_at(centre)) else { return true };
        let grid = self.basis.map.grid();
        let (near, mut has_join) =
            (Bounds::around([grid.to_steps(centre)]).grown(radius * grid.steps_per_unit() + 1.0), false);
        floors.sheets.for_each_join(layer, |bounds| bounds.meets(&near), |_| has_join = true);
        has_join
    }

    fn is_shut(&self, line: [DVec2; 2]) -> bool {
        let (basis, mut is_shut) = (self.basis, false);
        basis.features.doors.near(line, |door| {
            let is_here = |share: f64| basis.features.is_door_on(door, || self.layer_at(line[0].lerp(line[1], share)));
            is_shut |=
                !self.rules.is_open(basis, door) && crosses(line, basis.map.doors()[door].ends).is_some_and(is_here)
        });
        is_shut
    }

    /// Infinite if the line crosses a closed door or excluded ground.
    pub fn mean_rate(&self, line: [DVec2; 2]) -> f64 {
        if self.is_shut(line) {
            return f64::INFINITY;
        } else if !self.has_area_costs() {
            return self.influence_on(line);
        }
        self.mean_along(line, |piece| self.influence_on(piece))
    }

    /// The same for the short arc round `centre` that has this chord. Areas are taken on the arc
    /// itself, which can graze one that the chord misses.
    pub fn mean_rate_round(&self, centre: DVec2, chord: [DVec2; 2]) -> f64 {
        if self.is_shut(chord) {
            return f64::INFINITY;
        } else if !self.has_area_costs() {
            return self.influence_on(chord);
        }
        let (features, [from, to]) = (self.features(), chord.map(|end| end - centre));
        let (radius, mut shares) = (from.length(), SmallVec::<[f64; 8]>::new());
        let sag = radius - from.midpoint(to).length();
        features.border_tree.near([chord[0].min(chord[1]) - sag, chord[0].max(chord[1]) + sag], |border| {
            for at in circle_crossings(features.borders[border].ends.map(|end| end - centre), radius) {
                let share = from.perp_dot(at) / (from - to).perp_dot(at);
                shares.extend((at.dot(from) > 0.0 && share > 0.0 && share < 1.0).then_some(share));
            }
        });
        shares.sort_unstable_by(f64::total_cmp);
        let on_arc = |share: f64| centre + from.lerp(to, share).normalize_or_zero() * radius;
        mean_of_pieces(shares, |piece| self.rate_at(on_arc(piece[0].midpoint(piece[1])))) * self.influence_on(chord)
    }

    /// The mean rate of the areas on a line, with that of each even piece times a factor.
    pub fn mean_along(&self, line: [DVec2; 2], factor: impl Fn([DVec2; 2]) -> f64) -> f64 {
        mean_of_pieces(self.border_crossings(line), |piece| {
            let piece = piece.map(|share| line[0].lerp(line[1], share));
            self.rate_at(piece[0].midpoint(piece[1])) * factor(piece)
        })
    }

    /// Where a line from allowed ground first enters excluded ground: the share of it, and the border's direction.
    pub fn first_exclusion(&self, line @ [from, to]: [DVec2; 2]) -> Option<(f64, DVec2)> {
        let (features, mut crossings) = (self.features(), SmallVec::<[(f64, DVec2); 8]>::new());
        features.border_tree.near(line, |border| {
            let ends @ [a, b] = features.borders[border].ends;
            crossings.extend(crosses(line, ends).map(|share| (share, (b - a).normalize())));
        });
        (!crossings.is_empty() && self.rate_at(from).is_finite()).then_some(())?;
        crossings.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
        let ends = crossings.iter().skip(1).map(|next| next.0).chain([1.0]);
        let leads_in = |(crossing, end): &(&(f64, DVec2), f64)| {
            self.rate_at(from.lerp(to, crossing.0.midpoint(*end))).is_infinite()
        };
        crossings.iter().zip(ends).find(leads_in).map(|entry| *entry.0)
    }

    /// The shares of a line at which it crosses the border of an area, in order.
    pub fn border_crossings(&self, line: [DVec2; 2]) -> SmallVec<[f64; 64]> {
        let (features, mut shares) = (self.features(), SmallVec::new());
        features.border_tree.near(line, |border| shares.extend(crosses(line, features.borders[border].ends)));
        if let Some((floors, layer)) =
            self.basis.map.floors().filter(|_| features.knows_floors).zip(self.layer_at(line[0]))
        {
            // An area ends with its layer.
            floors.follow(layer, line[0], line[1], |share, _| shares.push(share));
        }
        shares.sort_unstable_by(f64::total_cmp);
        shares
    }

    fn influence_on(&self, [a, b]: [DVec2; 2]) -> f64 {
        let Some((map, weight)) = &self.rules.influence else { return 1.0 };
        let samples = (a.distance(b) / map.spacing()).ceil().max(1.0);
        let rate = |sample: u32| {
            let point = a.lerp(b, (f64::from(sample) + 0.5) / samples);
            influence_rate(map.value_on(point, || self.layer_at(point).unwrap_or(0)), *weight)
        };
        (0..samples as u32).map(rate).sum::<f64>() / samples
    }

    /// Of the arc round a pulley from one heading to another.
    fn cost_round(&self, pulley: Pulley, [arrival, departure]: [DVec2; 2]) -> f64 {
        /// The cosine and sine of 0.3 radians.
        const STEP: DVec2 = DVec2::new(0.955_336_489_125_606, 0.295_520_206_661_339_6);
        let radius = pulley.radius.abs();
        if let Some(rate) = self.even_rate_round(pulley.centre, radius).filter(|rate| rate.is_finite()) {
            return rate * radius * angle_between(arrival, departure);
        }
        let (mut heading, mut cost) = (arrival, 0.0);
        while heading != departure {
            let is_last = heading.dot(departure) >= STEP.x;
            let next = if is_last { departure } else { STEP.with_y(STEP.y * pulley.radius.signum()).rotate(heading) };
            let rate = self.mean_rate_round(pulley.centre, [heading, next].map(|heading| pulley.touch(heading)));
            cost += cost_at(rate, radius * angle_between(heading, next));
            heading = next;
        }
        cost
    }

    /// The cost of the taut path round some bends, and of its links.
    pub fn price(&self, bends: &[Bend]) -> f64 {
        let (mut cost, mut arrival) = (0.0, None);
        for pair in bends.windows(2) {
            let (from, to) = (pair[0].pulley, pair[1].pulley);
            if let Some(link) = pair[1].link {
                cost += self.rules.cost_of_link(self.basis, link);
            } else if let Some((heading, length)) = from.tangent_to(to) {
                let here = self.near((from.touch(heading), pair[0].half));
                if let Some(arrival) = arrival.replace(heading).filter(|_| from.radius != 0.0) {
                    cost += here.cost_round(from, [arrival, heading]);
                }
                cost += cost_at(here.mean_rate([from.touch(heading), to.touch(heading)]), length);
            }
        }
        cost
    }
}
