//! The order of the axis's cells: a small core of junctions and links, with twigs hanging off it.

use crate::axis::{Axis, HalfId};
use crate::parts::consecutive_ranges;

/// The size of the core.
pub struct Skeleton {
    /// Those of the core are the map's first cells.
    pub core_cells: usize,
    /// The ends of links, and the roots of components that have no cycle.
    pub junctions: usize,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Twig,
    Link,
    Junction,
}

/// For each node, its one role.
struct Roles(Vec<Option<Role>>);

impl Roles {
    fn assign(&mut self, node: u32, role: Role) -> Result<(), String> {
        match self.0[node as usize].replace(role) {
            None => Ok(()),
            Some(Role::Junction) if role == Role::Junction => Ok(()),
            Some(_) => Err(format!("node {node} has two places in the routing graph")),
        }
    }
}

impl Skeleton {
    /// Reads the core off the order of the cells, or says how they are out of order.
    pub(crate) fn new(axis: &Axis, link_ends: &[u32]) -> Result<Self, String> {
        let mut roles = Roles(vec![None; axis.nodes.len()]);
        let ends_of = |cell: usize| HalfId::both(cell as u32).map(|id| axis.half(id).origin);
        for cells in consecutive_ranges(link_ends) {
            for cell in cells.start + 1..cells.end {
                if ends_of(cell - 1)[1] != ends_of(cell)[0] {
                    return Err(format!("cell {cell} does not continue its link"));
                }
                roles.assign(ends_of(cell)[0], Role::Link)?;
            }
            roles.assign(ends_of(cells.start)[0], Role::Junction)?;
            roles.assign(ends_of(cells.end - 1)[1], Role::Junction)?;
        }
        let core_cells = link_ends.last().map_or(0, |&end| end as usize);
        for cell in core_cells..axis.cell_count() as usize {
            let [tip, base] = ends_of(cell);
            roles.0[base as usize].get_or_insert(Role::Junction);
            roles.assign(tip, Role::Twig)?;
        }
        if roles.0.contains(&None) {
            return Err("a node is on no cell".into());
        }
        Ok(Self { core_cells, junctions: roles.0.iter().filter(|&&role| role == Some(Role::Junction)).count() })
    }
}
