//! Which rooms may be in sight of a point, and where they are.

use cmm_map::internal::HalfId;
use glam::DVec2;

use super::graph::{GateGraph, RoomId};
use crate::atlas::{Atlas, Cone};

/// The memory of a look for rooms, and its result.
#[derive(Default)]
pub struct RoomsInSight {
    /// Sorted. Walls inside a room are not minded, so there may be too many.
    pub rooms: Vec<RoomId>,
    /// Each gate that has been passed, with what is seen through it, and the index of the one before it.
    passed: Vec<(u32, Cone, usize)>,
}

impl RoomsInSight {
    /// It does not look through the gates that `is_wanted` refuses.
    pub fn look(
        &mut self,
        graph: &GateGraph,
        atlas: &Atlas,
        eye: DVec2,
        home: HalfId,
        is_wanted: impl Fn([DVec2; 2]) -> bool,
    ) {
        let (axis, tolerance, mut room) = (atlas.map.axis(), atlas.map.tolerance(), graph.room_of(atlas, home));
        let (mut last, mut cone) = (usize::MAX, Cone::default());
        self.rooms.clear();
        self.passed.clear();
        loop {
            self.rooms.push(room);
            let gates = if let RoomId::Room(room) = room { graph.rooms[room as usize].gates() } else { &[] };
            for &id in gates {
                let edge = graph.edge(id);
                let feet = if id & 1 == 0 { edge.gate.ends } else { [edge.gate.ends[1], edge.gate.ends[0]] };
                let is_near = || edge.portal(edge.gate_portal).disc_holds(axis, eye, 50.0 * tolerance);
                let (onward, is_open) = cone.pass(feet.map(|foot| foot - eye), tolerance, is_near, || is_wanted(feet));
                // Walls inside a room are not minded, so a cone could go round an obstacle for ever.
                let mut earlier = std::iter::successors(self.passed.get(last), |gate| self.passed.get(gate.2));
                if is_open && earlier.all(|gate| gate.0 / 2 != id / 2) {
                    self.passed.push((id, onward, last));
                }
            }
            last = last.wrapping_add(1);
            let Some(&(gate, onward, _)) = self.passed.get(last) else { break };
            (cone, room) = (onward, RoomId::Room(graph.edge(gate ^ 1).room));
        }
        self.rooms.sort_unstable();
        self.rooms.dedup();
    }
}

impl GateGraph {
    /// The box round a room. `work` grows by the cells that it looks at.
    pub fn bounds_of(&self, atlas: &Atlas, room: RoomId, work: &mut usize) -> [DVec2; 2] {
        let RoomId::Room(room) = room else { return atlas.map.bounds() };
        let (axis, mut bounds) = (atlas.map.axis(), [DVec2::INFINITY, DVec2::NEG_INFINITY]);
        self.for_each_half_round(atlas, room, |half| {
            let feet = [axis.half(half).foot, axis.half(half).last_foot()];
            bounds = [bounds[0].min(feet[0]).min(feet[1]), bounds[1].max(feet[0]).max(feet[1])];
            *work += 1;
        });
        bounds
    }

    /// Visits the halves whose sites border a room.
    pub fn for_each_half_round(&self, atlas: &Atlas, room: u32, mut visit: impl FnMut(HalfId)) {
        let axis = atlas.map.axis();
        for edge in self.rooms[room as usize].edges.iter().map(|&id| self.edge(id)) {
            // The walls lead from a half round any twigs on its side, to the next half of the core.
            for side in edge.halves[..=edge.gate_portal as usize / 2].iter().flat_map(|&half| [half, half.twin()]) {
                let onward = std::iter::successors(Some(axis.half(side).next), |&half| Some(axis.half(half).next));
                [side].into_iter().chain(onward.take_while(|&half| self.place_of(half).is_none())).for_each(&mut visit);
            }
        }
    }
}
