//! How one source's influence spreads.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use cmm_map::Position;

use super::grid::{Grid, Spot};
use crate::ends::check_finite;
use crate::error::{Endpoint, QueryError};
use crate::fit::nearest_fit;
use crate::query::check_distance;

/// How influence fades with the distance walked.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Falloff {
    /// Evenly, to nothing at the source's reach.
    Linear,
    /// By half over this distance, and to nothing beyond the reach.
    Exponential(f64),
}

/// Something that allures or repels.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Source {
    at: Position,
    strength: f64,
    reach: f64,
    falloff: Falloff,
}

impl Source {
    /// A source that fades evenly from `strength` to nothing at `reach`. A negative one repels.
    pub fn new(at: impl Into<Position>, strength: f64, reach: f64) -> Self {
        Self { at: at.into(), strength, reach, falloff: Falloff::Linear }
    }

    /// Sets how it fades.
    #[must_use]
    pub fn falloff(self, falloff: Falloff) -> Self {
        Self { falloff, ..self }
    }

    pub(super) fn check(&self) -> Result<(), QueryError> {
        check_finite(self.at, Endpoint::Start).and(check_distance("reach", self.reach))?;
        if let Falloff::Exponential(halving) = self.falloff {
            check_distance("halving distance", halving)?;
        }
        if (self.strength as f32).is_finite() { Ok(()) } else { Err(QueryError::BadCost(self.strength)) }
    }

    fn value_at(&self, distance: f64) -> f64 {
        self.strength
            * match self.falloff {
                Falloff::Linear => 1.0 - distance / self.reach,
                Falloff::Exponential(halving) => libm::exp2(-distance / halving.max(f64::MIN_POSITIVE)),
            }
    }
}

/// The last point that a way bent at, and the length up to it.
type Anchor = (Spot, f64);

/// Distances are taken along straight lines from the last bend, so they have no bias towards the
/// grid's own directions.
pub fn sum(grid: &Grid, sources: &[Source]) -> Vec<f32> {
    let map = &grid.basis.map;
    let mut values = vec![0.0; grid.count()];
    let mut ways: Vec<(f64, Anchor)> = vec![(f64::INFINITY, Anchor::default()); grid.count()];
    let (mut reached, mut open) = (Vec::new(), BinaryHeap::new());
    for source in sources {
        // A source in a wall acts from the nearest walkable point.
        let Some(origin) = nearest_fit(map, source.at, 0.0, source.reach, None) else { continue };
        let origin = ((origin.point(), map.layer_of(&origin) as u32), origin.point().distance(source.at.xy()));
        let mut offer = |ways: &mut [(f64, Anchor)], open: &mut BinaryHeap<_>, index: usize, anchors: &[Anchor]| {
            let Some((at, _)) = grid.spot(index) else { return };
            let lengths = anchors.iter().map(|&anchor| (anchor.1 + anchor.0.0.distance(at), anchor));
            let mut better = lengths.take_while(|way| way.0 < ways[index].0.min(source.reach) - 1e-9);
            if let Some(way) = better.find(|way| grid.sees(index, way.1.0)) {
                reached.extend(ways[index].0.is_infinite().then_some(index));
                ways[index] = way;
                open.push(Reverse((way.0.to_bits(), index)));
            }
        };
        grid.around(origin.0.0).for_each(|(index, _)| offer(&mut ways, &mut open, index, &[origin]));
        while let Some(Reverse((bits, index))) = open.pop() {
            let (distance, anchor) = ways[index];
            let Some(at) = grid.spot(index).filter(|_| distance.to_bits() == bits) else { continue };
            grid.neighbours(index, 1).for_each(|other| offer(&mut ways, &mut open, other, &[anchor, (at, distance)]));
        }
        for index in reached.drain(..) {
            values[index] += source.value_at(std::mem::replace(&mut ways[index].0, f64::INFINITY)) as f32;
        }
    }
    values
}
