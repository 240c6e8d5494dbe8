//! The axis as a routing graph: a small core of junctions and links, with twigs hanging off it.

use std::ops::Range;

use glam::DVec2;

use crate::axis::{Axis, HalfId};
use crate::parts::consecutive_ranges;

/// What a node is to a route.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum NodeRole {
    /// On a dead-end twig. This cell leads towards the core.
    Twig { cell: u32 },
    /// Inside a link. This cell of the link starts here.
    Link { cell: u32 },
    /// The end of a link, or the root of a component that has no cycle.
    Junction { index: u32 },
}

/// A chain of cells between two junctions.
#[derive(Clone, Debug)]
pub struct Link {
    pub cells: Range<u32>,
    pub junctions: [u32; 2],
    pub length: f64,
}

/// A cell's place in its link.
#[derive(Clone, Copy, Debug)]
pub struct CoreCell {
    pub link: u32,
    /// From the link's start to the cell's start and end.
    pub along: [f64; 2],
    /// The least clearance from the cell's start back to the link's start, and from its end on
    /// to the link's end.
    pub narrowest: [f64; 2],
}

/// A link, as a way out of a junction.
#[derive(Clone, Copy, Debug)]
pub struct Branch {
    pub to: u32,
    pub first: HalfId,
    pub last: HalfId,
    pub length: f64,
    pub narrowest: f64,
}

/// The routing graph.
pub struct Skeleton {
    pub roles: Vec<NodeRole>,
    pub links: Vec<Link>,
    /// One for each cell of the core. Those are the map's first cells.
    pub core: Vec<CoreCell>,
    pub junctions: Vec<DVec2>,
    pub branches: Vec<Branch>,
    branch_starts: Vec<u32>,
}

/// Gives each node its one role.
struct Roles<'a> {
    axis: &'a Axis,
    roles: Vec<Option<NodeRole>>,
    junctions: Vec<DVec2>,
}

impl Roles<'_> {
    fn assign(&mut self, node: u32, role: NodeRole) -> Result<(), String> {
        match self.roles[node as usize].replace(role) {
            None => Ok(()),
            Some(_) => Err(format!("node {node} has two places in the routing graph")),
        }
    }

    fn junction(&mut self, node: u32) -> Result<u32, String> {
        if let Some(NodeRole::Junction { index }) = self.roles[node as usize] {
            return Ok(index);
        }
        let index = self.junctions.len() as u32;
        self.junctions.push(self.axis.nodes[node as usize].point);
        self.assign(node, NodeRole::Junction { index })?;
        Ok(index)
    }
}

impl Skeleton {
    /// Reads the graph off the order of the cells, or says how they are out of order.
    pub(crate) fn new(axis: &Axis, link_ends: &[u32]) -> Result<Self, String> {
        let mut roles = Roles { axis, roles: vec![None; axis.nodes.len()], junctions: Vec::new() };
        let ends_of = |cell: u32| HalfId::both(cell).map(|id| axis.half(id).origin);
        let (mut links, mut core) = (Vec::new(), Vec::new());
        for cells in consecutive_ranges(link_ends) {
            let cells = cells.start as u32..cells.end as u32;
            for cell in cells.start + 1..cells.end {
                if ends_of(cell - 1)[1] != ends_of(cell)[0] {
                    return Err(format!("cell {cell} does not continue its link"));
                }
                roles.assign(ends_of(cell)[0], NodeRole::Link { cell })?;
            }
            let junctions = [roles.junction(ends_of(cells.start)[0])?, roles.junction(ends_of(cells.end - 1)[1])?];
            let length = measure_link(axis, links.len() as u32, cells.clone(), &mut core);
            links.push(Link { cells, junctions, length });
        }
        for cell in core.len() as u32..axis.cell_count() {
            let [tip, base] = ends_of(cell);
            if roles.roles[base as usize].is_none() {
                roles.junction(base)?;
            }
            roles.assign(tip, NodeRole::Twig { cell })?;
        }
        let Roles { roles, junctions, .. } = roles;
        let roles = roles.into_iter().collect::<Option<_>>().ok_or("a node is on no cell")?;
        let (branches, branch_starts) = list_branches(axis, &links, &core, junctions.len());
        Ok(Self { roles, links, core, junctions, branches, branch_starts })
    }

    /// The indices in `branches` of the ways out of a junction.
    #[inline]
    pub fn branches_of(&self, junction: u32) -> Range<usize> {
        self.branch_starts[junction as usize] as usize..self.branch_starts[junction as usize + 1] as usize
    }
}

/// Appends the link's cells to `core`, and returns its length.
fn measure_link(axis: &Axis, link: u32, cells: Range<u32>, core: &mut Vec<CoreCell>) -> f64 {
    let (mut along, mut narrowest) = (0.0, f64::INFINITY);
    for cell in cells.clone().map(|cell| axis.cell(HalfId::along(cell))) {
        let start = along;
        along += cell.length();
        narrowest = narrowest.min(cell.from.clearance);
        core.push(CoreCell { link, along: [start, along], narrowest: [narrowest, 0.0] });
    }
    narrowest = f64::INFINITY;
    for cell in cells.rev() {
        narrowest = narrowest.min(axis.origin(HalfId::along(cell).twin()).clearance);
        core[cell as usize].narrowest[1] = narrowest;
    }
    along
}

fn list_branches(axis: &Axis, links: &[Link], core: &[CoreCell], junction_count: usize) -> (Vec<Branch>, Vec<u32>) {
    let mut by_junction = Vec::with_capacity(2 * links.len());
    for &Link { ref cells, junctions: [a, b], length } in links {
        let (first, last) = (HalfId::along(cells.start), HalfId::along(cells.end - 1));
        let narrowest = axis.origin(first).clearance.min(core[cells.start as usize].narrowest[1]);
        by_junction.push((a, Branch { to: b, first, last, length, narrowest }));
        by_junction.push((b, Branch { to: a, first: last.twin(), last: first.twin(), length, narrowest }));
    }
    by_junction.sort_by_key(|&(junction, _)| junction);
    let mut starts = vec![0; junction_count + 1];
    by_junction.iter().for_each(|entry| starts[entry.0 as usize + 1] += 1);
    (0..junction_count).for_each(|junction| starts[junction + 1] += starts[junction]);
    (by_junction.into_iter().map(|(_, branch)| branch).collect(), starts)
}
