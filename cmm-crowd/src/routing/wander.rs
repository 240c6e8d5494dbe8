//! A route made by picking a way at each junction.

use cmm_map::internal::{HalfId, NodeRole};
use cmm_map::{CorridorMap, Location};
use cmm_query::internal::Route;
use glam::DVec2;
use rand::Rng;
use rand_pcg::Pcg64Mcg;

use super::finder::Network;

/// In metres. A longer route could loop back, and the agent would cut the loop off.
const LENGTH: f64 = 15.0;

/// For each cell of a twig, whether it leads into a real dead end, and not just a room's corner.
pub struct Twigs(Vec<bool>);

impl Twigs {
    pub fn new(map: &CorridorMap) -> Self {
        let (axis, core) = (map.axis(), map.skeleton().core.len());
        // How far the walls beyond a cell reach from its wider end, along the axis.
        let mut depths = vec![0.0_f64; axis.cell_count() as usize];
        let mut is_real = vec![true; depths.len()];
        for index in (core..depths.len()).rev() {
            let cell = axis.cell(HalfId::along(index as u32));
            depths[index] = depths[index].max(cell.from.clearance) + cell.length();
            is_real[index] = depths[index] > 2.0 * cell.to.clearance;
            if let NodeRole::Twig { cell: base } = map.skeleton().roles[cell.left.origin as usize] {
                depths[base as usize] = depths[base as usize].max(depths[index]);
            }
        }
        Self(is_real)
    }

    /// Makes a route that goes on from the `end` of the last one, and returns where it ends.
    pub fn wander(
        &self,
        &Network { map, doors, .. }: &Network,
        start: &Location,
        end: Option<(HalfId, f64)>,
        radius: f64,
        random: &mut Pcg64Mcg,
        route: &mut Route,
    ) -> DVec2 {
        let (axis, needed) = (map.axis(), map.clearance_needed(radius));
        let is_at_end = |&(half, t): &(HalfId, f64)| {
            let end = axis.cell(half).disc(t);
            end.point.distance(start.point()) < end.clearance + 1.0
        };
        let (mut half, start_t) = match end.filter(is_at_end) {
            Some(end) => end,
            None => {
                let (cell, t) = (axis.cell(start.half()), axis.cell(start.half()).retract(start.point()));
                if cell.to.clearance >= cell.from.clearance {
                    (start.half(), t)
                } else {
                    (start.half().twin(), 1.0 - t)
                }
            }
        };
        let is_open = |&way: &HalfId| {
            axis.cell(way).to.clearance >= needed && !doors.cuts(way) && (way.is_along() || self.0[way.cell() as usize])
        };
        let ways_on = |half: HalfId| axis.ways_on(half).filter(is_open);
        let turns_back = start_t == 1.0 && ways_on(half).next().is_none();
        if turns_back {
            half = half.twin();
        }
        route.runs.clear();
        (route.start_t, route.end_t) = (if turns_back { 0.0 } else { start_t }, 1.0);
        route.push(half);
        let mut length = 0.0;
        while length < LENGTH
            && let Some(way) = ways_on(half).nth(random.random_range(0..ways_on(half).count().max(1)))
        {
            (half, length) = (way, length + axis.cell(way).length() + 0.01);
            route.push(half);
        }
        axis.cell(half).to.point
    }
}
