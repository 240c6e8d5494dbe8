//! What makes one way dearer than another of the same length.

use std::sync::Arc;

use cmm_map::{CorridorMap, DoorId, Tag};
use glam::DVec2;

use crate::atlas::{Basis, crosses};
use crate::error::QueryError;
use crate::influence::InfluenceMap;

/// However alluring the ground, it costs this share of its length.
const LEAST_INFLUENCE_RATE: f64 = 0.1;

#[derive(Clone, Debug, Default)]
pub struct Rules {
    /// Infinity excludes.
    pub costs: Vec<(Tag, f64)>,
    /// Whether each is open.
    pub doors: Vec<(DoorId, bool)>,
    /// With its weight.
    pub influence: Option<(InfluenceMap, f64)>,
}

impl Rules {
    pub fn check(&self, map: &CorridorMap) -> Result<(), QueryError> {
        let names = self.costs.iter().map(|entry| entry.0.0).chain(self.doors.iter().map(|entry| entry.0.0));
        let mut owners = names.map(|name| name.map).chain(self.influence.iter().map(|entry| entry.0.owner()));
        if owners.any(|owner| owner != map.identity()) {
            return Err(QueryError::OtherMap);
        }
        let costs = self.costs.iter().map(|entry| entry.1).find(|&cost| cost.is_nan() || cost < 0.0);
        let weight = self.influence.as_ref().map(|entry| entry.1).filter(|weight| !weight.is_finite());
        costs.or(weight).map_or(Ok(()), |cost| Err(QueryError::BadCost(cost)))
    }

    fn cost_of(&self, tag: u32) -> f64 {
        self.costs.iter().find(|entry| entry.0.0.index == tag).map_or(1.0, |entry| entry.1)
    }

    pub fn is_open(&self, basis: &Basis, door: usize) -> bool {
        let own = self.doors.iter().find(|entry| entry.0.0.index == basis.features.door_names[door]);
        own.map_or(basis.map.doors()[door].is_open, |entry| entry.1)
    }
}

fn influence_rate(value: f64, weight: f64) -> f64 {
    (1.0 - weight * value).max(LEAST_INFLUENCE_RATE)
}

fn edges(rings: &[Vec<DVec2>]) -> impl Iterator<Item = [DVec2; 2]> {
    rings.iter().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)).map(|(&a, &b)| [a, b]))
}

/// A map under some rules. A *rate* is the cost of one unit of length.
pub struct Terrain {
    basis: Basis,
    rules: Arc<Rules>,
    least_rate: f64,
}

impl Terrain {
    pub fn new(basis: &Basis, rules: &Arc<Rules>) -> Self {
        let of_areas = rules.costs.iter().filter(|entry| (entry.0.0.index as usize) < basis.map.areas().len());
        let allure = rules.influence.as_ref().map_or(1.0, |(map, weight)| {
            map.range().map(|value| influence_rate(value, *weight)).into_iter().fold(1.0, f64::min)
        });
        Self {
            basis: basis.clone(),
            rules: rules.clone(),
            least_rate: allure * of_areas.map(|entry| entry.1).fold(1.0, f64::min),
        }
    }

    pub fn least_rate(&self) -> f64 {
        self.least_rate
    }

    pub fn cost_of_link(&self, link: u32) -> f64 {
        let rate = self.rules.cost_of(self.basis.features.tags[self.basis.map.areas().len() + link as usize]);
        if rate.is_finite() { rate * self.basis.map.links()[link as usize].cost } else { rate }
    }

    /// Infinite if the line crosses a closed door or excluded ground.
    pub fn mean_rate(&self, line: [DVec2; 2]) -> f64 {
        let (basis, rules) = (&self.basis, &*self.rules);
        let mut is_shut = false;
        basis.features.doors.near(line, |door| {
            is_shut |= !rules.is_open(basis, door) && crosses(line, basis.map.doors()[door].ends).is_some()
        });
        let (mut rate, mut from) = (if is_shut { f64::INFINITY } else { 0.0 }, 0.0);
        while from < 1.0 && rate.is_finite() {
            let (ground, to) = self.ground_after(line, from);
            rate += ground * self.influence_on([from, to].map(|share| line[0].lerp(line[1], share))) * (to - from);
            from = to;
        }
        rate
    }

    /// The rate of the ground just past a share of a line, and the share at which it may change.
    fn ground_after(&self, line: [DVec2; 2], from: f64) -> (f64, f64) {
        if self.rules.costs.is_empty() {
            return (1.0, 1.0);
        }
        let (areas, index) = (self.basis.map.areas(), &self.basis.features);
        let mut to = 1.0;
        index.areas.near([line[0].lerp(line[1], from), line[1]], |area| {
            to = edges(&areas[area].rings)
                .filter_map(|edge| crosses(line, edge))
                .filter(|&share| share > from + 1e-9)
                .fold(to, f64::min);
        });
        let (middle, mut top) = (line[0].lerp(line[1], from.midpoint(to)), None);
        index.areas.near([middle; 2], |area| {
            let is_right = |&[a, b]: &[DVec2; 2]| {
                (a.y > middle.y) != (b.y > middle.y) && ((b - a).perp_dot(middle - a) > 0.0) == (b.y > a.y)
            };
            if Some(area) > top && edges(&areas[area].rings).filter(is_right).count() % 2 == 1 {
                top = Some(area);
            }
        });
        (top.map_or(1.0, |area| self.rules.cost_of(index.tags[area])), to)
    }

    fn influence_on(&self, [a, b]: [DVec2; 2]) -> f64 {
        let Some((map, weight)) = &self.rules.influence else { return 1.0 };
        let samples = (a.distance(b) / map.spacing()).ceil().max(1.0);
        let rate = |sample: u32| influence_rate(map.value(a.lerp(b, (f64::from(sample) + 0.5) / samples)), *weight);
        (0..samples as u32).map(rate).sum::<f64>() / samples
    }
}
