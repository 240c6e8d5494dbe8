//! Where a route joins or leaves the core.

use cmm_map::CorridorMap;
use cmm_map::internal::{HalfId, NodeRole};
use glam::DVec2;

use super::{Anchor, Run};

/// A way from a seat to a junction.
#[derive(Clone, Copy)]
pub struct Exit {
    pub junction: u32,
    pub length: f64,
    pub narrowest: f64,
    /// None if the seat is the junction.
    pub run: Option<Run>,
}

/// A place inside a link.
#[derive(Clone, Copy)]
struct OnLink {
    link: u32,
    along: f64,
    /// The first cell on the way back, and the first on the way ahead. Inside a cell, both are it.
    cells: [u32; 2],
}

pub struct Seat {
    pub point: DVec2,
    pub exits: [Exit; 2],
    on_link: Option<OnLink>,
}

impl Seat {
    pub fn in_cell(map: &CorridorMap, Anchor { cell, t }: Anchor) -> Self {
        let core = map.skeleton().core[cell as usize];
        let along = core.along[0] + (core.along[1] - core.along[0]) * t;
        Self::on_link(
            map,
            map.axis().cell(HalfId::along(cell)).point(t),
            OnLink { link: core.link, along, cells: [cell; 2] },
        )
    }

    pub fn at_node(map: &CorridorMap, node: u32) -> Self {
        let point = map.axis().nodes[node as usize].point;
        match map.skeleton().roles[node as usize] {
            NodeRole::Junction { index } => Self::at_junction(map, index),
            NodeRole::Link { cell } => {
                let core = map.skeleton().core[cell as usize];
                Self::on_link(map, point, OnLink { link: core.link, along: core.along[0], cells: [cell - 1, cell] })
            }
            NodeRole::Twig { .. } => unreachable!("a climb ends only on the core"),
        }
    }

    pub fn at_junction(map: &CorridorMap, junction: u32) -> Self {
        let exits = [Exit { junction, length: 0.0, narrowest: f64::INFINITY, run: None }; 2];
        Self { point: map.skeleton().junctions[junction as usize], exits, on_link: None }
    }

    fn on_link(map: &CorridorMap, point: DVec2, place: OnLink) -> Self {
        let link = &map.skeleton().links[place.link as usize];
        let [back, ahead] = place.cells.map(HalfId::along);
        let runs = [
            Run { first: HalfId::along(link.cells.start), last: back }.reversed(),
            Run { first: ahead, last: HalfId::along(link.cells.end - 1) },
        ];
        let exit = |way: usize| Exit {
            junction: link.junctions[way],
            length: [place.along, link.length - place.along][way],
            narrowest: map.skeleton().core[place.cells[way] as usize].narrowest[way],
            run: Some(runs[way]),
        };
        Self { point, exits: [0, 1].map(exit), on_link: Some(place) }
    }

    /// The way to another seat on the same link that passes no junction, its length, and its least clearance.
    pub fn direct_to(&self, other: &Self, map: &CorridorMap, needed: f64) -> Option<(Run, f64, f64)> {
        let (from, to) = self.on_link.zip(other.on_link).filter(|(from, to)| from.link == to.link)?;
        let forward = from.cells < to.cells;
        let (first, last) = if forward { (from.cells[1], to.cells[0]) } else { (to.cells[1], from.cells[0]) };
        let run = Run { first: HalfId::along(first), last: HalfId::along(last) };
        let narrowest = (first + 1..=last)
            .map(|cell| map.axis().origin(HalfId::along(cell)).clearance)
            .fold(f64::INFINITY, f64::min);
        (narrowest >= needed)
            .then(|| (if forward { run } else { run.reversed() }, (from.along - to.along).abs(), narrowest))
    }
}
