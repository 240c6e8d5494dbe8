//! A* over taut lines: from the start, round corners and through stations, to the goals.
//!
//! Lines between corners come from a table and are known to be clear. Lines to and from a point are
//! only likely to be, and each is checked when its turn comes, which for most is never.

mod estimate;
mod expand;
mod labels;
mod landmarks;
mod repair;
mod stations;
mod tangents;

use std::sync::Arc;

use cmm_map::Location;
use cmm_map::internal::HalfId;
use glam::DVec2;

use crate::atlas::{Atlas, Girth, Look, NONE, Twigs};
use crate::pulley::{Bend, Pulley};
use crate::rules::{Rules, Terrain};
use estimate::Estimate;
use labels::{Label, Labels};
use stations::{Exit, Purpose, Stations};
pub use tangents::Tangents;
use tangents::{Touch, from_point, turn_of};

/// In radians. A path that only grazes a corner may seem to turn this far the wrong way.
const GRAZE: f32 = 3e-4;

/// What a search is for.
#[derive(Clone, Copy)]
pub struct Task<'a> {
    pub start: Location,
    pub goals: &'a [Location],
    /// `None` if length is all that counts.
    pub rules: Option<&'a Arc<Rules>>,
    /// The estimate is multiplied by this. A way that is found is within this factor of the best.
    pub haste: f64,
    /// How many ways to each place are worth following.
    pub ways: u32,
    /// Links are taken against their direction.
    pub backwards: bool,
}

pub enum Progress {
    /// The index of the goal, and the label of the way to it.
    Reached(usize, u32),
    Exhausted,
    Paused,
}

/// One search, and the memory that the next one reuses.
#[derive(Default)]
pub struct Search {
    girth: Girth,
    /// The nodes of the corners come first, and then one for each place.
    node_count: u32,
    terrain: Option<Terrain>,
    ways: u32,
    twigs: Twigs,
    estimate: Estimate,
    /// Those of the last search that had rules.
    stations: Stations,
    /// The stations in use, then the goals, then the start.
    places: Vec<Location>,
    first_goal: usize,
    /// Each with the one that was listed at its node before it.
    goal_exits: Vec<(Exit, u32)>,
    labels: Labels,
    pub look: Look,
}

impl Search {
    /// Lets go of all that it has from an atlas.
    pub fn forget_map(&mut self) {
        (self.terrain, self.stations) = (None, Stations::default());
    }

    fn at_place(&self, place: usize) -> Touch {
        Touch { corner: NONE, node: self.node_count + place as u32, angle: 0.0 }
    }

    #[inline]
    fn place(&self, at: Touch) -> &Location {
        &self.places[(at.node - self.node_count) as usize]
    }

    #[inline]
    fn pulley(&self, atlas: &Atlas, at: Touch) -> Pulley {
        match atlas.corners.list.get(at.corner as usize) {
            Some(corner) => Pulley { centre: corner.point, radius: self.girth.bend * turn_of(at.node) },
            None => Pulley::point(self.place(at).point()),
        }
    }

    #[inline]
    fn half(&self, atlas: &Atlas, at: Touch) -> HalfId {
        atlas.corners.list.get(at.corner as usize).map_or_else(|| self.place(at).half(), |corner| corner.half)
    }

    pub fn begin(&mut self, atlas: &Atlas, tangents: &Tangents, task: Task) {
        (self.girth, self.ways, self.node_count) = (tangents.girth, task.ways, 2 * atlas.corners.arc_count() as u32);
        self.places.clear();
        self.terrain = task.rules.map(|rules| Terrain::new(atlas, rules));
        if let Some(rules) = task.rules {
            let purpose = Purpose::new(self.girth, rules, task.backwards);
            if self.stations.purpose != Some(purpose) {
                self.stations = Stations::new(atlas, rules, purpose, &mut self.look);
            }
            self.places.extend(&self.stations.places);
        }
        self.first_goal = self.places.len();
        self.places.extend(task.goals.iter().chain([&task.start]));
        self.labels.reset(self.node_count as usize + self.places.len());

        self.twigs = match (task.goals, task.rules) {
            ([goal], None) => Twigs::Only([goal, &task.start].map(|end| atlas.trees.of_cell(end.half().cell()))),
            _ => Twigs::All,
        };
        self.estimate.reset(&task, self.terrain.as_ref(), &self.stations);
        self.goal_exits.clear();
        // In the open, that is all.
        let is_direct = matches!((task.goals, task.rules, task.ways), ([goal], None, 1)
            if atlas.is_clear([&task.start, goal].map(|end| (end.point(), end.half())), self.girth.solid));
        let root = Label {
            cost: 0.0,
            at: self.at_place(self.places.len() - 1),
            parent: NONE,
            departure: 0.0,
            link: NONE,
            earlier: NONE,
            is_checked: true,
        };
        let mut first = self.labels.add(root);
        if is_direct {
            let cost = task.start.point().distance(task.goals[0].point());
            first = self.labels.add(Label { cost, at: self.at_place(0), parent: first, ..root });
        }
        self.labels.accept(first, 0.0);
        self.labels.push(first, 0.0);
        for (goal, station) in task.goals.iter().zip(self.first_goal as u32..).filter(|_| !is_direct) {
            atlas.portals.look(&atlas.map, &atlas.corners, goal.point(), goal.half(), self.twigs, &mut self.look);
            from_point(atlas, self.girth, goal.point(), &self.look, |touch, length| {
                let exit = Exit { from: touch.reversed(), station, length };
                let earlier =
                    std::mem::replace(&mut self.labels.slot(exit.from.node).exit, self.goal_exits.len() as u32);
                self.goal_exits.push((exit, earlier));
                self.estimate.add_exit(tangents, exit.from, length);
            });
        }
    }

    /// Goes on until a goal is reached or the budget, in labels taken up, is spent.
    pub fn run(&mut self, atlas: &Atlas, tangents: &Tangents, budget: &mut u64) -> Progress {
        while let Some(left) = budget.checked_sub(1) {
            *budget = left;
            let Some(index) = self.labels.pop() else { return Progress::Exhausted };
            let label = self.labels.list[index as usize];
            let is_current = if label.is_checked { self.is_current(index) } else { self.check(atlas, tangents, index) };
            if !is_current {
                continue;
            }
            if label.at.corner != NONE {
                self.expand_corner(atlas, tangents, index);
                continue;
            }
            let place = (label.at.node - self.node_count) as usize;
            if (self.first_goal..self.places.len() - 1).contains(&place) {
                return Progress::Reached(place - self.first_goal, index);
            }
            self.expand_place(atlas, tangents, index, place);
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
