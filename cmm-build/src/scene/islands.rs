//! The connected pieces of the ground, and which of them are kept.

use cmm_map::CorridorMap;
use cmm_map::internal::BoxTree;
use glam::DVec3;
use petgraph::unionfind::UnionFind;
use rayon::prelude::*;

use super::carve::Fragment;
use super::enclosure::is_enclosed;
use super::portals::Portals;
use super::soup::{Block, Soup};
use super::walker::{SLACK, Walker};
use crate::convex::sides;

/// In square metres and metres. A smaller or thinner island, such as the top of a post or a rail, is left out.
const LEAST_AREA: f64 = 1.0;
const LEAST_WIDTH: f64 = 0.1;
/// So many of an island's fragments must be inside a solid for all of it to be.
const SAMPLES: usize = 6;

#[derive(Clone, Copy, PartialEq)]
pub enum Fate {
    Kept,
    TooSmall,
    Enclosed,
    Unseeded,
}

pub struct Island {
    pub fragments: Vec<u32>,
    pub area: f64,
    pub fate: Fate,
}

pub struct Islands<'a> {
    pub list: Vec<Island>,
    /// For each fragment, its island.
    pub numbers: Vec<u32>,
    pub fragments: &'a [Fragment],
    pub tree: BoxTree<Block>,
}

impl<'a> Islands<'a> {
    pub fn new(fragments: &'a [Fragment], portals: &Portals) -> Self {
        let (all, mut sets) = (0..fragments.len() as u32, UnionFind::new(fragments.len()));
        for fragment in all.clone() {
            portals.neighbours(fragment).for_each(|other| _ = sets.union(fragment, other));
        }
        let (mut list, mut number_of_set) = (Vec::new(), vec![None; fragments.len()]);
        let numbers = Vec::from_iter(all.clone().map(|fragment| {
            let number = *number_of_set[sets.find_mut(fragment) as usize].get_or_insert(list.len() as u32);
            list.resize_with(list.len().max(number as usize + 1), || Island {
                fragments: Vec::new(),
                area: 0.0,
                fate: Fate::Kept,
            });
            list[number as usize].fragments.push(fragment);
            list[number as usize].area += fragments[fragment as usize].area();
            number
        }));
        Self {
            list,
            numbers,
            fragments,
            tree: BoxTree::in_metres(all, |fragment| fragments[fragment as usize].block()),
        }
    }

    pub fn island_of(&self, fragment: u32) -> &Island {
        &self.list[self.numbers[fragment as usize] as usize]
    }

    pub fn drop_small(&mut self, portals: &Portals) {
        self.list.par_iter_mut().for_each(|island| {
            let edges = island.fragments.iter().flat_map(|&fragment| portals.border(self.fragments, fragment));
            let perimeter = || {
                edges.filter(|edge| edge.beyond.is_none()).map(|edge| edge.ends[0].distance(edge.ends[1])).sum::<f64>()
            };
            if island.area < LEAST_AREA - SLACK || 2.0 * island.area < LEAST_WIDTH * perimeter() {
                island.fate = Fate::TooSmall;
            }
        });
    }

    /// Drops the ground inside solids, unless the whole scene is one box: then that is a room.
    pub fn drop_enclosed(&mut self, soup: &Soup, walker: &Walker) {
        let fragments = self.fragments;
        let is_inside = |island: &Island, rooms| {
            // A sliver lies along a wall, and may be on either side of it.
            let least = island.area / island.fragments.len() as f64 / 2.0;
            let large = Vec::from_iter(
                island.fragments.iter().map(|&index| &fragments[index as usize]).filter(|own| own.area() >= least),
            );
            let mut samples = large.iter().step_by(large.len().div_ceil(SAMPLES).max(1));
            samples.all(|own| is_enclosed(soup, own.centre() + DVec3::Z * walker.step.midpoint(walker.headroom), rooms))
        };
        let those_inside = |rooms| -> Vec<bool> {
            self.list.par_iter().map(|island| island.fate == Fate::Kept && is_inside(island, rooms)).collect()
        };
        let are_inside = those_inside(0);
        let outside =
            self.list.iter().zip(&are_inside).filter(|(island, is_inside)| island.fate == Fate::Kept && !**is_inside);
        let is_roof = |&fragment: &u32| fragments[fragment as usize].block().min.z >= soup.block().max.z - SLACK;
        let is_one_room = are_inside.contains(&true) && outside.flat_map(|entry| &entry.0.fragments).all(is_roof);
        let are_inside = if is_one_room { those_inside(1) } else { are_inside };
        self.list
            .iter_mut()
            .zip(are_inside)
            .filter(|entry| entry.1)
            .for_each(|(island, _)| island.fate = Fate::Enclosed);
    }

    /// The island that is nearest to a point, within a distance in plan and another in height, of those that count.
    pub fn near(&self, point: DVec3, [across, rise]: [f64; 2], counts: impl Fn(&Island) -> bool) -> Option<u32> {
        let (reach, mut best) = (Block::around([point]).grown(across, [rise; 2]), (f64::INFINITY, None));
        let keep_nearest = |index: u32| {
            let (Fragment { corners, plane, .. }, at) = (&self.fragments[index as usize], point.truncate());
            let beyond = sides(corners).filter(|[a, b]| (b - a).perp_dot(at - a) < 0.0);
            let feet = beyond.map(|[a, b]| a.lerp(b, ((at - a).dot(b - a) / a.distance_squared(b)).clamp(0.0, 1.0)));
            let foot = plane.lift(feet.min_by(|a, b| a.distance(at).total_cmp(&b.distance(at))).unwrap_or(at));
            if Block::around([foot]).meets(&reach) && foot.distance(point) < best.0 && counts(self.island_of(index)) {
                best = (foot.distance(point), Some(self.numbers[index as usize]));
            }
        };
        self.tree.for_each(|block| block.meets(&reach), keep_nearest);
        best.1
    }

    /// Keeps only what can be reached from the seeds, on foot or by the links. Fails with the index of one that is off the ground.
    pub fn keep_seeded(&mut self, seeds: &[DVec3], links: &[[DVec3; 2]]) -> Result<(), usize> {
        let reach = [0.5, CorridorMap::HEIGHT_TOLERANCE];
        let island_at = |point: DVec3| self.near(point, reach, |island| island.fate != Fate::TooSmall);
        let seeded = seeds.iter().enumerate().map(|(index, &seed)| island_at(seed).ok_or(index));
        let mut pending = seeded.collect::<Result<Vec<_>, _>>()?;
        let mut ways = Vec::from_iter(links.iter().filter_map(|&[from, to]| island_at(from).zip(island_at(to))));
        ways.sort_unstable();
        self.list.iter_mut().filter(|island| island.fate == Fate::Kept).for_each(|island| island.fate = Fate::Unseeded);
        while let Some(number) = pending.pop() {
            if std::mem::replace(&mut self.list[number as usize].fate, Fate::Kept) != Fate::Kept {
                let onward =
                    ways[ways.partition_point(|way| way.0 < number)..].iter().take_while(|way| way.0 == number);
                pending.extend(onward.map(|way| way.1));
            }
        }
        Ok(())
    }
}
