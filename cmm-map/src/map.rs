//! The validated map, and what it can say about itself.

use std::fmt;
use std::sync::Arc;

use glam::{DVec2, IVec2};

use crate::axis::{Axis, HalfId};
use crate::buckets::Buckets;
use crate::error::{MapError, MapErrorKind};
use crate::floors::Floors;
use crate::invariants;
use crate::lineage::Lineage;
use crate::parts::MapParts;
use crate::projection::Projection;
use crate::regions::Regions;
use crate::skeleton::Skeleton;

/// A baked level. It serves every radius, is read-only, and can be shared between threads.
/// A clone is another handle to the same data.
#[derive(Clone)]
pub struct CorridorMap(Arc<MapData>);

struct MapData {
    lineage: Lineage,
    parts: MapParts,
    bounds: [DVec2; 2],
    tolerance: f64,
    axis: Axis,
    skeleton: Skeleton,
    regions: Regions,
    buckets: Buckets,
    floors: Option<Floors>,
}

/// A point of the axis. The disc of radius `clearance` around it is free, and touches the walls
/// at `left` and `right`.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct AxisPoint {
    /// The point itself.
    pub point: DVec2,
    /// The distance to the nearest wall.
    pub clearance: f64,
    /// The nearest wall point on the left of the direction of travel, with the y axis up.
    pub left: DVec2,
    /// The nearest wall point on the right.
    pub right: DVec2,
}

/// A map in figures.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Summary {
    /// In square units.
    pub walkable_area: f64,
    /// Separate pieces of walkable area. Pieces that meet only at a point are separate.
    pub components: usize,
    /// Obstacles that can be walked all the way round.
    pub holes: usize,
    /// Independent cycles of the axis.
    pub cycles: usize,
    /// The radius of the largest disc that fits anywhere.
    pub max_clearance: f64,
    /// Wall segments. A wall of zero width counts once for each side.
    pub walls: usize,
    /// Pieces of the axis.
    pub cells: usize,
    /// Nodes of the graph that a route search runs on.
    pub junctions: usize,
    /// The spacing of the grid that wall corners were snapped to.
    pub grid_step: f64,
}

impl CorridorMap {
    /// The least and greatest corner of the box around the walkable area.
    pub fn bounds(&self) -> [DVec2; 2] {
        self.0.bounds
    }

    /// Whether the level's y axis points down, as on a grid or in an image. Only pictures care.
    pub fn y_down(&self) -> bool {
        self.0.parts.annotations.y_down
    }

    /// How longitude and latitude became the map's metres, if the level was geographic.
    pub fn projection(&self) -> Option<&Projection> {
        self.0.parts.annotations.projection.as_ref()
    }

    /// Counts and measures the map, in time linear in its size.
    pub fn summary(&self) -> Summary {
        let MapData { parts, axis, skeleton, regions, .. } = &*self.0;
        let (components, cells) = (regions.count(), axis.cell_count() as usize);
        let steps_per_unit = parts.grid.steps_per_unit();
        Summary {
            walkable_area: parts.walls.double_area() as f64 / (2.0 * steps_per_unit * steps_per_unit),
            components,
            holes: parts.walls.ring_ends.len().saturating_sub(components),
            cycles: cells + components - axis.nodes.len(),
            max_clearance: axis.nodes.iter().map(|node| node.clearance).fold(0.0, f64::max),
            walls: parts.walls.corners.len(),
            cells,
            junctions: skeleton.junctions.len(),
            grid_step: parts.grid.step(),
        }
    }

    /// The whole axis, as polylines whose vertices are exact and whose chords stay within a
    /// hundredth of the clearance.
    pub fn axis_lines(&self) -> Vec<Vec<AxisPoint>> {
        let mut lines: Vec<Vec<AxisPoint>> = Vec::new();
        let mut line_end = None;
        for index in 0..self.axis().cell_count() {
            // Twigs are stored from the core outwards, so their cells join up when reversed.
            let along = HalfId::along(index);
            let on_core = (index as usize) < self.skeleton().core.len();
            let cell = self.axis().cell(if on_core { along } else { along.twin() });
            let mut line =
                lines.pop_if(|_| line_end == Some(cell.right.origin)).unwrap_or_else(|| vec![cell.sample(0.0)]);
            cell.flatten(0.0, 1.0, &|clearance| clearance / 100.0 + self.tolerance(), &mut line);
            lines.push(line);
            line_end = Some(cell.left.origin);
        }
        lines
    }
}

#[doc(hidden)]
impl CorridorMap {
    /// Validates `parts` and derives the rest.
    pub fn from_parts(parts: MapParts) -> Result<Self, MapError> {
        Self::derive(parts, Lineage::of_a_new_map()).map_err(|cause| MapErrorKind::Inconsistent(cause).into())
    }

    /// The map that an edit within some boxes makes of this one. It takes the same tags and doors.
    pub fn edited(&self, parts: MapParts, changes: Vec<[DVec2; 2]>) -> Result<Self, MapError> {
        Self::derive(parts, self.0.lineage.after(changes)).map_err(|cause| MapErrorKind::Inconsistent(cause).into())
    }

    pub(crate) fn lineage(&self) -> &Lineage {
        &self.0.lineage
    }

    fn derive(parts: MapParts, lineage: Lineage) -> Result<Self, String> {
        invariants::check_indices(&parts)?;
        parts.annotations.check()?;
        parts.annotations.floors.iter().try_for_each(|plan| plan.check(parts.walls.corners.len()))?;
        let corners: Vec<DVec2> =
            parts.walls.corners.iter().map(|&at| parts.grid.to_level(IVec2::from(at).into())).collect();
        let bounds = corners.iter().fold([corners[0]; 2], |[min, max], &at| [min.min(at), max.max(at)]);
        let successors = parts.walls.successors();
        let axis = Axis::new(&parts, &corners, &successors);
        // The buckets of cells that have not been checked could take any amount of memory.
        let checked_buckets = || {
            invariants::check_geometry(&parts, &axis, &successors, bounds)
                .map(|()| Buckets::new(&axis, bounds, parts.grid.snap_distance()))
        };
        let graphs = || (Skeleton::new(&axis, &parts.link_ends), Regions::new(&axis));
        let (buckets, (skeleton, regions)) = rayon::join(checked_buckets, graphs);
        let (skeleton, buckets) = (skeleton?, buckets?);
        let tolerance = parts.grid.tolerance();
        let floors = Floors::new(&parts);
        Ok(Self(Arc::new(MapData { floors, lineage, parts, bounds, tolerance, axis, skeleton, regions, buckets })))
    }

    #[inline]
    pub fn floors(&self) -> Option<&Floors> {
        self.0.floors.as_ref()
    }

    pub fn buckets(&self) -> &Buckets {
        &self.0.buckets
    }

    /// Shared by the map's clones and the maps that are edited from it, and by no other.
    pub fn identity(&self) -> u64 {
        self.0.lineage.family
    }

    pub fn parts(&self) -> &MapParts {
        &self.0.parts
    }

    #[inline]
    pub fn axis(&self) -> &Axis {
        &self.0.axis
    }

    #[inline]
    pub fn skeleton(&self) -> &Skeleton {
        &self.0.skeleton
    }

    #[inline]
    pub fn regions(&self) -> &Regions {
        &self.0.regions
    }

    /// See [`Grid::tolerance`](crate::grid::Grid::tolerance).
    #[inline]
    pub fn tolerance(&self) -> f64 {
        self.0.tolerance
    }

    /// The least clearance that a disc of `radius` fits in.
    #[inline]
    pub fn clearance_needed(&self, radius: f64) -> f64 {
        radius - self.tolerance()
    }
}

impl fmt::Debug for CorridorMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CorridorMap")
            .field("bounds", &self.bounds())
            .field("cells", &self.axis().cell_count())
            .finish_non_exhaustive()
    }
}
