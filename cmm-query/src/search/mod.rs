//! The exact search: A* over taut lines, from the start, round corners and through stations, to the goals.
//!
//! Lines from a table are known to be clear. Any other is only likely to be, and is checked when
//! its turn comes, which for most is never.

mod estimate;
mod expand;
mod labels;
mod landmarks;
mod offers;
mod relax;
mod repair;
mod stations;
mod tables;
mod tangents;

use std::f64::consts::FRAC_PI_4;

use cmm_map::Location;
use cmm_map::internal::HalfId;
use glam::DVec2;

use crate::atlas::{Atlas, Look, NONE, Twigs};
use crate::budget::Budget;
use crate::gates::{GoalBounds, Network, RoomId, RoomsInSight};
use crate::pulley::{Bend, Pulley};
use crate::stations::Sampling;
use crate::terrain::Terrain;
use estimate::{Ellipse, Estimate};
use labels::{Label, Labels};
pub use relax::Relaxation;
use stations::Stations;
pub use tables::Tables;
use tangents::Tangents;
use tangents::{Touch, from_point, turn_of};

/// In radians. A path that only grazes a corner may seem to turn this far the wrong way.
const GRAZE: f32 = 3e-4;

/// What a search reads. It must be the same from its beginning to its end.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub net: Network<'a>,
    /// Without a table, each corner's lines are found anew.
    pub tangents: Option<&'a Tangents>,
    /// `None` if length is all that counts.
    pub terrain: Option<Terrain<'a>>,
}

/// What a search is for.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub start: Location,
    pub goals: &'a [Location],
    /// The estimate is multiplied by this. A way that is found is within this factor of the best.
    pub weight: f64,
    /// Ways that cost this much are of no use.
    pub limit: f64,
    /// How many ways to each place are worth following.
    pub ways: u32,
    /// Links are taken against their direction.
    pub backwards: bool,
    /// The least cost of a unit of ground, and of a unit of distance by ground or link.
    pub least_rate: f64,
    pub least_rate_with_links: f64,
    pub sampling: Sampling,
    /// The gates' bounds for the goal, what makes them bounds on the true cost, and the rooms round the goal.
    pub gate_bounds: Option<(&'a GoalBounds, f64, &'a [RoomId])>,
    /// It makes do with fewer stations, and does not check lines ahead to keep the open list short.
    pub is_rough: bool,
    /// It may end beside excluded ground, so even a rough one needs stations along that.
    pub seeks_nearest: bool,
}

pub enum Progress {
    /// The index of the goal, and the label of the way to it.
    Reached(usize, u32),
    Exhausted,
    Paused,
}

/// A line from a node to a goal. It may be blocked.
#[derive(Clone, Copy)]
struct Exit {
    from: Touch,
    goal: u32,
    length: f64,
    /// The one that was listed at its node before it.
    earlier: u32,
    /// Whether this one or an earlier one is short enough to end before it crosses a line that arrives further round.
    is_any_short: bool,
}

/// One search, and the memory that the next one reuses.
#[derive(Default)]
pub struct Search {
    /// The nodes of the corners come first, and then one for each place.
    node_count: u32,
    goal_count: usize,
    bend: f64,
    weight: f64,
    limit: f64,
    ways: u32,
    backwards: bool,
    least_rate: f64,
    least_rate_with_links: f64,
    twigs: Twigs,
    estimate: Estimate,
    stations: Stations,
    exits: Vec<Exit>,
    labels: Labels,
    pub look: Look,
    rooms: RoomsInSight,
    candidates: Vec<expand::Candidate>,
    /// Since the last step.
    work: u64,
}

impl Search {
    fn at_place(&self, place: usize) -> Touch {
        Touch { corner: NONE, node: self.node_count + place as u32, angle: 0.0 }
    }

    #[inline]
    fn place(&self, at: Touch) -> &Location {
        &self.stations.places[(at.node - self.node_count) as usize]
    }

    #[inline]
    fn pulley(&self, atlas: &Atlas, at: Touch) -> Pulley {
        match atlas.corners.list.get(at.corner as usize) {
            Some(corner) => Pulley { centre: corner.point, radius: self.bend * turn_of(at.node) },
            None => Pulley::point(self.place(at).point()),
        }
    }

    #[inline]
    fn half(&self, atlas: &Atlas, at: Touch) -> HalfId {
        atlas.corners.list.get(at.corner as usize).map_or_else(|| self.place(at).half(), |corner| corner.half)
    }

    /// Where a path can go that has cost so much up to a point, and is to end at `end`, or at any goal.
    fn range(&self, from: DVec2, cost: f64, end: Option<DVec2>) -> Ellipse {
        // The lines of a path are up to a radius from those between its corners.
        let length = (self.limit - cost) / self.least_rate_with_links + 6.0 * self.bend;
        end.map_or(Ellipse { foci: [from; 2], length: 2.0 * length }, |end| Ellipse { foci: [from, end], length })
    }

    pub fn begin(&mut self, cx: Context, task: Task) {
        let Network { atlas, girth, .. } = cx.net;
        (self.node_count, self.goal_count) = (2 * atlas.corners.arc_count() as u32, task.goals.len());
        (self.bend, self.weight, self.limit) = (girth.bend, task.weight, task.limit);
        (self.ways, self.backwards, self.stations.is_rough) = (task.ways, task.backwards, task.is_rough);
        (self.least_rate, self.least_rate_with_links) = (task.least_rate, task.least_rate_with_links);
        self.stations.reset(task.goals.iter().copied().chain([task.start]), cx.terrain, girth, task.sampling);
        self.stations.range =
            (task.goals.len() == 1).then(|| self.range(task.start.point(), 0.0, Some(task.goals[0].point())));
        self.stations.seeks_nearest = task.seeks_nearest;
        self.labels.reset(self.node_count as usize + self.stations.places.len());
        self.twigs = match (task.goals, cx.terrain) {
            ([goal], None) => Twigs::Only([goal, &task.start].map(|end| atlas.trees.of_cell(end.half().cell()))),
            _ => Twigs::All,
        };
        self.estimate.reset(cx, &task);
        self.exits.clear();
        let at = self.at_place(self.goal_count);
        let root = Label {
            cost: 0.0,
            at,
            parent: NONE,
            departure: 0.0,
            link: NONE,
            earlier: NONE,
            is_clear: true,
            is_checked: true,
        };
        let first = self.labels.add(root);
        self.labels.accept(first, 0.0);
        self.labels.push(first, 0.0);
        for (place, goal) in task.goals.iter().zip(0..) {
            let range = self.range(place.point(), 0.0, Some(task.start.point()));
            atlas.look(place.point(), place.half(), self.twigs, &mut self.look, |feet| range.meets(feet));
            self.work += self.look.work();
            from_point(atlas, girth, place.point(), &self.look, |touch, length| {
                let from = touch.reversed();
                let earlier = std::mem::replace(&mut self.labels.slot(from.node).exit, self.exits.len() as u32);
                // Two tangents cross at the tangent of half the angle between them, and an arc ends within a right angle.
                let is_short = length < girth.bend * libm::tan(FRAC_PI_4 - f64::from(from.angle) / 2.0);
                let is_any_short = is_short || self.exits.get(earlier as usize).is_some_and(|exit| exit.is_any_short);
                self.exits.push(Exit { from, goal, length, earlier, is_any_short });
                self.estimate.add_exit(cx.tangents, from, length);
            });
        }
    }

    /// Goes on until a goal is reached or the budget is spent.
    pub fn run(&mut self, cx: Context, budget: &mut Budget) -> Progress {
        while !budget.is_spent() {
            let Some(index) = self.labels.pop() else { return Progress::Exhausted };
            let label = self.labels.list[index as usize];
            let is_current = if label.is_checked { self.is_current(cx, index) } else { self.check(cx, index) };
            let place = label.at.node.checked_sub(self.node_count).map(|place| place as usize);
            let goal = place.filter(|&place| is_current && place < self.goal_count);
            match place {
                _ if !is_current || goal.is_some() => {}
                Some(place) => self.expand_place(cx, index, place),
                None => self.expand_corner(cx, index),
            }
            budget.take_step(1 + std::mem::take(&mut self.work) + std::mem::take(&mut self.stations.work) as u64);
            if let Some(goal) = goal {
                return Progress::Reached(goal, index);
            }
        }
        Progress::Paused
    }

    /// Fills `bends` with the way of a label, and returns its cost.
    pub fn way_to(&self, atlas: &Atlas, label: u32, bends: &mut Vec<Bend>) -> f64 {
        let back = std::iter::successors(Some(&self.labels.list[label as usize]), |label| {
            self.labels.list.get(label.parent as usize)
        });
        bends.clear();
        bends.extend(back.map(|label| Bend {
            pulley: self.pulley(atlas, label.at),
            half: self.half(atlas, label.at),
            link: Some(label.link).filter(|&link| link != NONE),
        }));
        bends.reverse();
        self.labels.list[label as usize].cost
    }

    /// Of the places that were reached, the label of the one nearest to a point.
    pub fn nearest_reached(&self, point: DVec2) -> u32 {
        let places = self.labels.list.iter().zip(0..).filter(|(label, _)| label.is_checked && label.at.corner == NONE);
        let rank = |label: &Label| (self.place(label.at).point().distance(point).to_bits(), label.cost.to_bits());
        places.min_by_key(|entry| rank(entry.0)).map_or(0, |entry| entry.1)
    }
}
