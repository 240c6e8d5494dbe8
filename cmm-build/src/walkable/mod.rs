//! From a level as it comes to the clean boundary of its walkable area.
//!
//! `geo`'s booleans drop whatever has no width, and leave hairline cracks where polygons share a
//! tilted edge. Both change where a character can go, so the overlay is done here, exactly, on
//! the map's own grid.

mod arrangement;
mod coverage;
mod layers;
mod noding;
mod rings;
mod snap;

use cmm_map::internal::{Grid, GridPoint, Walls};

use crate::error::BuildError;
use crate::exact::real;
use crate::level::Level;
use crate::repair::{Repair, RepairKind};
use arrangement::Arrangement;
pub use layers::clean_layers;
use noding::Noded;
pub use rings::{Corner, Ring, edges_of};
pub use snap::choose_grid;

/// Walls that meet only at their ends, with no corner nearer than 0.7 steps to another wall.
pub struct Walkable {
    pub grid: Grid,
    pub walls: Walls,
    pub repairs: Vec<Repair>,
}

/// A piece of a stroke.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Segment {
    /// The lesser point first, so that equal pieces sort together.
    ends: [GridPoint; 2],
    stroke: u32,
    /// The stroke runs from the first end to the second.
    forward: bool,
}

impl Segment {
    fn new(from: GridPoint, to: GridPoint, stroke: u32) -> Option<Self> {
        (from != to).then(|| Self { ends: [from.min(to), from.max(to)], stroke, forward: from < to })
    }
}

type Findings = Vec<(RepairKind, GridPoint)>;

impl Walkable {
    pub fn new(level: &Level) -> Result<Self, BuildError> {
        let grid = choose_grid(&[level])?;
        let (mut rings, repairs) = clean(level, grid)?;
        let (walls, grid) = Walls::normalised(&mut rings, |corner| corner.at, grid);
        Ok(Self { grid, walls, repairs })
    }
}

/// The rings of walls on a grid, and what had to be repaired. Those along a seam are open.
pub fn clean(level: &Level, grid: Grid) -> Result<(Vec<Ring>, Vec<Repair>), BuildError> {
    let mut findings = Findings::new();
    let segments = snap::snap(level, grid, &mut findings);
    if segments.is_empty() {
        return Err(BuildError::NoWalkableArea);
    }
    let noded = noding::node(level, segments, |_: &[Segment], _: &[Segment]| true, &mut findings)?;
    let rings = rings_of(level, &noded, true, &mut findings)?;
    Ok((rings, repairs_of(findings, grid)))
}

/// Unless it `has_seams`, every edge that is not drawn as a wall is open.
fn rings_of(level: &Level, noded: &Noded, has_seams: bool, findings: &mut Findings) -> Result<Vec<Ring>, BuildError> {
    let arrangement = Arrangement::new(noded);
    let is_wall = coverage::find_walls(level, noded, &arrangement, findings)?;
    let is_open = Vec::from_iter(noded.edges().map(|edge| {
        let mut strokes = noded.uses(edge).iter().map(|segment| &level.strokes[segment.stroke as usize]);
        if has_seams { strokes.any(|stroke| stroke.is_seam) } else { strokes.all(|stroke| stroke.fill.is_some()) }
    }));
    Ok(rings::trace(&arrangement, is_wall, (&is_open, has_seams), findings))
}

fn repairs_of(mut findings: Findings, grid: Grid) -> Vec<Repair> {
    findings.sort_unstable();
    findings.dedup();
    findings.into_iter().map(|(kind, at)| Repair { kind, at: grid.to_level(real(at)) }).collect()
}
