//! Puts a patched map back in the order of a baked one, with no gaps among its numbers.

mod cells;

use crate::axis::HalfId;
use crate::floors::{FloorPlan, Join, Sheets, close_rings};
use crate::grid::{Grid, GridPoint};
use crate::map::{CorridorMap, Form};
use crate::parts::{HalfRecord, MapParts, NONE, Site, Wall, Walls};
use crate::patch::Patched;
pub use cells::order_cells;

/// A patched map, in order.
pub struct Ordered {
    map: CorridorMap,
    /// For each of its cells, the half of the patched map that travels it in the stored direction.
    sources: Vec<HalfId>,
    /// For each half of the patched map, its own.
    new_halves: Vec<u32>,
}

fn rings_of(walls: &[Wall]) -> Vec<Vec<u32>> {
    let mut is_left = Vec::from_iter(walls.iter().map(|wall| wall.is_live()));
    let ring_from = |first: u32| {
        let round = std::iter::successors(Some(first), |&wall| Some(walls[wall as usize].next));
        Vec::from_iter(round.take_while(|&wall| std::mem::take(&mut is_left[wall as usize])))
    };
    (0..walls.len() as u32).map(ring_from).filter(|ring| !ring.is_empty()).collect()
}

/// For each of `count` numbers, its place in a list.
fn places_in(list: impl Iterator<Item = u32>, count: usize) -> Vec<u32> {
    let mut places = vec![NONE; count];
    list.zip(0..).for_each(|(number, place)| places[number as usize] = place);
    places
}

/// The sheets are on the old grid, and the walls on the new.
fn renew_borders(plan: &mut FloorPlan, sheets: &Sheets, walls: &Walls, [old, new]: [Grid; 2]) {
    let regrid = |at: GridPoint| [0, 1].map(|k| at[k] + (old.origin[k] - new.origin[k]) as i32);
    let joins = (0..plan.layers.len() as u32).flat_map(|layer| sheets.joins_of(layer));
    plan.joins = joins.map(|&join| Join { ends: join.ends.map(regrid), ..join }).collect();
    let mut edges = vec![Vec::new(); plan.layers.len()];
    plan.joins.iter().for_each(|join| edges[join.from as usize].push(join.ends));
    for (wall, &layer) in walls.linked().iter().zip(&plan.wall_layers) {
        edges[layer as usize].push([wall.start, walls.corners[wall.next as usize]]);
    }
    for (layer, edges) in plan.layers.iter_mut().zip(edges) {
        layer.rings = close_rings(edges).iter().map(|ring| ring.iter().map(|&at| new.corner(at)).collect()).collect();
    }
}

impl Ordered {
    fn new(map: &CorridorMap, patched: &Patched) -> Self {
        let (axis, mut rings) = (map.axis(), rings_of(&patched.walls));
        let (walls, grid) = Walls::normalised(&mut rings, |&wall| patched.walls[wall as usize].start, map.grid());
        let mut annotations = map.annotations().clone();
        if let Some((plan, floors)) = annotations.floors.as_mut().zip(map.floors()) {
            plan.wall_layers = rings.iter().flatten().map(|&wall| floors.sheets.layer_of_wall(wall as usize)).collect();
            renew_borders(plan, &floors.sheets, &walls, [map.grid(), grid]);
        }
        let new_walls = places_in(rings.into_iter().flatten(), patched.walls.len());

        let (mut nodes, mut new_nodes) = (Vec::with_capacity(axis.nodes.len()), vec![NONE; axis.nodes.len()]);
        let cells = Vec::from_iter(axis.cell_ids());
        for half in cells.iter().flat_map(|&cell| HalfId::both(cell)) {
            let node = axis.half(half).origin as usize;
            if new_nodes[node] == NONE {
                new_nodes[node] = nodes.len() as u32;
                nodes.push(axis.nodes[node].point);
            }
        }
        let origin = |half| new_nodes[axis.half(half).origin as usize];
        let (mut sources, link_ends) =
            order_cells(nodes.len(), cells.iter().map(|&cell| HalfId::both(cell).map(origin)));
        sources.iter_mut().for_each(|half| *half = half.through(HalfId::along(cells[half.cell() as usize])));

        let old_halves = || sources.iter().flat_map(|&half| [half, half.twin()]);
        let new_halves = places_in(old_halves().map(|half| half.0), axis.halves.len());
        let record = |id| {
            let (half, wall) = (axis.half(id), new_walls[axis.half(id).site.index()] as usize);
            let site = if half.site.is_corner() { Site::corner(wall) } else { Site::wall(wall) };
            HalfRecord { site, origin: origin(id), next: new_halves[half.next.0 as usize] }
        };
        let halves = old_halves().map(record).collect();
        let parts = MapParts { grid, annotations, walls, nodes, halves, link_ends };
        let map = CorridorMap::derive(parts, map.lineage().renumbered(), |_, _, _, _| Ok(()));
        Self { map: map.expect("the cells have just been put in order"), sources, new_halves }
    }
}

#[doc(hidden)]
impl CorridorMap {
    /// Whether an edit has left its cells out of order. It then has no skeleton.
    pub fn is_patched(&self) -> bool {
        matches!(self.form(), Form::Patched(_))
    }

    fn ordered(&self) -> Option<&Ordered> {
        let Form::Patched(patched) = self.form() else { return None };
        // Not under the lock: a thread of the pool may take up another call to this while it waits for its helper.
        patched.ordered.get().or_else(|| {
            let ordered = Ordered::new(self, patched);
            Some(patched.ordered.get_or_init(|| ordered))
        })
    }

    /// The same map as it would be after saving and loading. For a patched one, the first call takes
    /// time in proportion to the map.
    pub fn in_order(&self) -> &Self {
        self.ordered().map_or(self, |ordered| &ordered.map)
    }

    /// The half of this map that one of [`in_order`](Self::in_order) is.
    pub fn own_half(&self, half: HalfId) -> HalfId {
        self.ordered().map_or(half, |ordered| half.through(ordered.sources[half.cell() as usize]))
    }

    /// The inverse of [`own_half`](Self::own_half).
    pub fn ordered_half(&self, half: HalfId) -> HalfId {
        self.ordered().map_or(half, |ordered| HalfId(ordered.new_halves[half.0 as usize]))
    }
}
