//! Makes a path under costs cheaper by moving its stations, until it bends at each border as Snell's law says.

use glam::DVec2;

use super::GRAZE;
use super::tangents::{Touch, is_tangent_clear};
use crate::gates::Network;
use crate::pulley::{Bend, Pulley};
use crate::stations::{for_each_border_at, hair};
use crate::terrain::Terrain;

/// A change must gain this share of what it changes.
const LEAST_GAIN: f64 = 1e-6;

pub struct Relaxation<'a> {
    pub net: Network<'a>,
    pub terrain: Terrain<'a>,
    pub bends: &'a mut Vec<Bend>,
    pub work: u64,
}

impl Relaxation<'_> {
    /// Whether a bend is a station that no link fixes.
    fn is_free(&self, index: usize) -> bool {
        let is_walked = |index: usize| self.bends.get(index).is_some_and(|bend| bend.link.is_none());
        index > 0 && is_walked(index) && is_walked(index + 1) && self.bends[index].pulley.radius == 0.0
    }

    /// The cost of all that the bends from `first` to `last` bear on.
    fn cost_around(&mut self, first: usize, last: usize) -> f64 {
        self.work += 64;
        self.terrain.price(&self.bends[first.saturating_sub(2)..(last + 3).min(self.bends.len())])
    }

    /// Whether the lines from one bend to a later one are clear, and the path still leans on each corner.
    fn is_valid(&self, first: usize, last: usize) -> bool {
        let Network { atlas, girth, .. } = self.net;
        let heading = |index: usize| Some(self.bends[index].pulley.tangent_to(self.bends[index + 1].pulley)?.0);
        let is_clear = |index: usize| {
            let ends =
                |heading| [index, index + 1].map(|end| (self.bends[end].pulley.touch(heading), self.bends[end].half));
            heading(index).is_some_and(|heading| is_tangent_clear(atlas, girth, ends(heading)))
        };
        let is_taut = |index: usize| {
            let Bend { half, pulley, .. } = self.bends[index];
            let corner = atlas.corners.of_half(atlas.map.axis(), half);
            let touch = |line: usize| Touch::new(atlas, girth, corner, u32::from(pulley.radius < 0.0), heading(line)?);
            let touches = || touch(index - 1).zip(touch(index));
            pulley.radius == 0.0
                || touches().is_some_and(|(from, to)| from.node == to.node && to.angle >= from.angle - GRAZE)
        };
        (first..=last).all(is_taut) && (first..last).all(is_clear)
    }

    /// Drops the stations that only lengthen the way.
    pub fn straighten(&mut self) {
        for index in (1..self.bends.len()).rev() {
            if self.is_free(index) {
                let (before, station) = (self.cost_around(index, index), self.bends.remove(index));
                let after = self.terrain.price(&self.bends[index.saturating_sub(2)..(index + 2).min(self.bends.len())]);
                if after > before * (1.0 + LEAST_GAIN) || !self.is_valid(index - 1, index) {
                    self.bends.insert(index, station);
                }
            }
        }
    }

    /// Gives each line a station wherever its rate changes.
    fn add_crossings(&mut self) {
        let hair = hair(self.terrain);
        for index in (1..self.bends.len()).rev() {
            let [from, to] = [self.bends[index - 1], self.bends[index]];
            let Some((heading, length)) = from.pulley.tangent_to(to.pulley).filter(|_| to.link.is_none()) else {
                continue;
            };
            let (line, mut place) = ([from, to].map(|bend| bend.pulley.touch(heading)), index);
            let terrain = self.terrain.near((line[0], from.half));
            for share in terrain.border_crossings(line) {
                let [before, after] = [-hair, hair].map(|offset| line[0] + heading * (share * length + offset));
                let rates = [before, after].map(|point| terrain.rate_at(point));
                let point = if rates[0] < rates[1] { before } else { after };
                let is_apart = point.distance(self.bends[place - 1].pulley.touch(heading)).min(point.distance(line[1]))
                    > 20.0 * hair;
                if let Some(here) =
                    self.locate_from(self.bends[place - 1], point).filter(|_| is_apart && rates[0] != rates[1])
                {
                    self.bends.insert(place, here);
                    place += 1;
                }
            }
        }
    }

    /// A station at a point that is in sight of a bend, if the disc fits there.
    fn locate_from(&self, from: Bend, point: DVec2) -> Option<Bend> {
        let map = &self.net.atlas.map;
        let place = match map.floors() {
            None => map.locate_near(from.half, point),
            Some(floors) => {
                let layer = floors.layer_after(map.layer_at(from.half, from.pulley.centre), from.pulley.centre, point);
                map.locate_on_each_floor(point).find(|place| map.layer_of(place) == layer as usize)
            }
        };
        let place = place.filter(|place| place.clearance() >= self.net.girth.needed)?;
        Some(Bend { half: place.half(), pulley: Pulley::point(point), link: None })
    }

    /// The directions in which a station may move: along the borders that it is at, or else any.
    fn directions(&self, index: usize) -> [DVec2; 2] {
        let mut found = None;
        for_each_border_at(self.terrain, self.bends[index].pulley.centre, |along| {
            found = Some([along, found.map_or(DVec2::ZERO, |found: [DVec2; 2]| found[0])]);
        });
        found.unwrap_or(DVec2::AXES)
    }

    /// Moves some stations that follow each other, if that is cheaper.
    fn try_move<const COUNT: usize>(&mut self, first: usize, offsets: [DVec2; COUNT]) -> bool {
        let (last, old) = (first + COUNT - 1, std::array::from_fn::<_, COUNT, _>(|index| self.bends[first + index]));
        let moved: [Option<Bend>; COUNT] =
            std::array::from_fn(|index| self.locate_from(old[index], old[index].pulley.centre + offsets[index]));
        if offsets.contains(&DVec2::ZERO) || moved.contains(&None) {
            return false;
        }
        let before = self.cost_around(first, last);
        self.bends[first..=last].iter_mut().zip(moved.into_iter().flatten()).for_each(|(bend, moved)| *bend = moved);
        let is_better =
            self.cost_around(first, last) < before * (1.0 - LEAST_GAIN) && self.is_valid(first - 1, last + 1);
        if !is_better {
            self.bends[first..=last].copy_from_slice(&old);
        }
        is_better
    }

    /// A pattern search, whose steps start at `reach`.
    pub fn refract(&mut self, reach: f64) {
        const HALVINGS: u32 = 9;
        const MOST_ROUNDS: u32 = 6;
        self.straighten();
        for step in (0..HALVINGS).map(|halving| reach / f64::from(1 << halving)) {
            // A crossing that longer steps could not improve has been straightened away.
            self.add_crossings();
            for _ in 0..MOST_ROUNDS {
                let moves = (1..self.bends.len())
                    .filter(|&index| self.is_free(index) && self.move_station(index, step))
                    .count();
                if moves == 0 {
                    break;
                }
            }
            self.straighten();
        }
    }

    fn move_station(&mut self, index: usize, step: f64) -> bool {
        let mut offsets = self.directions(index).into_iter().flat_map(|way| [way * step, way * -step]);
        // The two banks of a thin area must move together.
        let partner = self.is_free(index + 1).then(|| self.directions(index + 1)[0]);
        offsets.any(|offset| {
            self.try_move(index, [offset])
                || partner.is_some_and(|way| self.try_move(index, [offset, way * way.dot(offset)]))
        })
    }
}
