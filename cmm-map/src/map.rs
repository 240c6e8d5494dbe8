//! The validated map, and what it can say about itself.

use std::borrow::Cow;
use std::fmt;
use std::sync::{Arc, OnceLock};

use glam::{DVec2, IVec2};

use crate::annotations::Annotations;
use crate::axis::{Axis, HalfId};
use crate::buckets::Buckets;
use crate::error::{MapError, MapErrorKind};
use crate::floors::Floors;
use crate::grid::Grid;
use crate::invariants;
use crate::lineage::Lineage;
use crate::parts::{MapParts, Wall};
use crate::patch::Patched;
use crate::projection::Projection;
use crate::regions::Regions;
use crate::skeleton::Skeleton;

/// A baked level. It serves every radius, is read-only, and can be shared between threads.
/// A clone is another handle to the same data.
#[derive(Clone)]
pub struct CorridorMap(Arc<MapData>);

pub(crate) struct MapData {
    pub lineage: Lineage,
    pub grid: Grid,
    pub bounds: [DVec2; 2],
    pub tolerance: f64,
    pub axis: Axis,
    pub buckets: Buckets,
    /// An edit can change them anywhere, so a patched map finds them when they are first asked for.
    pub regions: OnceLock<Regions>,
    pub floors: Option<Floors>,
    pub form: Form,
}

#[expect(clippy::large_enum_variant, reason = "there is one for each map, and a box would slow every route")]
pub(crate) enum Form {
    /// As a bake or a file gives it.
    Ordered {
        parts: MapParts,
        skeleton: Skeleton,
    },
    Patched(Patched),
}

impl MapData {
    pub fn into_map(self) -> CorridorMap {
        CorridorMap(Arc::new(self))
    }
}

pub(crate) fn bounds_of(walls: &[Wall], grid: Grid) -> Option<[DVec2; 2]> {
    let corners = walls.iter().filter(|wall| wall.is_live()).map(|wall| [IVec2::from(wall.start); 2]);
    let bounds = corners.reduce(|[min, max], [at, _]| [min.min(at), max.max(at)])?;
    Some(bounds.map(|corner| grid.corner(corner.into())))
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
        self.annotations().y_down
    }

    /// How longitude and latitude became the map's metres, if the level was geographic.
    pub fn projection(&self) -> Option<&Projection> {
        self.annotations().projection.as_ref()
    }

    /// Counts and measures the map, in time linear in its size.
    pub fn summary(&self) -> Summary {
        let map = self.in_order();
        let (parts, axis, skeleton, regions) = (map.parts(), map.axis(), map.skeleton(), map.regions());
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
            junctions: skeleton.junctions,
            grid_step: parts.grid.step(),
        }
    }

    /// The whole axis, as polylines whose vertices are exact and whose chords stay within a
    /// hundredth of the clearance.
    pub fn axis_lines(&self) -> Vec<Vec<AxisPoint>> {
        self.axis_lines_with(|_, point| point)
    }

    /// The same, with what `make` gives for each vertex and the half that leads to it. That half is of the map
    /// [`in_order`](Self::in_order).
    #[doc(hidden)]
    pub fn axis_lines_with<T>(&self, make: impl Fn(HalfId, AxisPoint) -> T) -> Vec<Vec<T>> {
        let (mut lines, mut points): (Vec<Vec<T>>, _) = (Vec::new(), Vec::new());
        let (map, mut line_end) = (self.in_order(), None);
        for index in 0..map.axis().cell_count() {
            // Twigs are stored from the core outwards, so their cells join up when reversed.
            let along = HalfId::along(index);
            let half = if (index as usize) < map.skeleton().core_cells { along } else { along.twin() };
            let cell = map.axis().cell(half);
            let earlier = lines.pop_if(|_| line_end == Some(cell.right.origin));
            let mut line = earlier.unwrap_or_else(|| vec![make(half, cell.sample(0.0))]);
            cell.flatten(0.0, 1.0, &|clearance| clearance / 100.0 + self.tolerance(), &mut points);
            line.extend(points.drain(..).map(|point| make(half, point)));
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
        let check_parts = || {
            invariants::check_indices(&parts)?;
            parts.annotations.check()?;
            parts.annotations.floors.iter().try_for_each(|plan| plan.check(parts.walls.corners.len()))
        };
        check_parts()
            .and_then(|()| Self::derive(parts, Lineage::of_a_new_map(), invariants::check_geometry))
            .map_err(|cause| MapErrorKind::Inconsistent(cause).into())
    }

    /// The indices in `parts` must be sound.
    pub(crate) fn derive(
        parts: MapParts,
        lineage: Lineage,
        check: impl Fn(&MapParts, &Axis, &[Wall], [DVec2; 2]) -> Result<(), String> + Sync,
    ) -> Result<Self, String> {
        let (grid, walls) = (parts.grid, parts.walls.linked());
        let bounds = bounds_of(&walls, grid).ok_or("there is no wall")?;
        let axis = Axis::new(&parts, &walls, bounds);
        // The buckets of cells that have not been checked could take any amount of memory.
        let checked_buckets =
            || check(&parts, &axis, &walls, bounds).map(|()| Buckets::new(&axis, bounds, grid.snap_distance()));
        let graphs = || (Skeleton::new(&axis, &parts.link_ends), Regions::new(&axis));
        let (buckets, (skeleton, regions)) = rayon::join(checked_buckets, graphs);
        let (skeleton, buckets, floors) = (skeleton?, buckets?, Floors::new(&parts, &walls));
        let (form, regions) = (Form::Ordered { parts, skeleton }, regions.into());
        Ok(MapData { lineage, grid, bounds, tolerance: grid.tolerance(), axis, buckets, regions, floors, form }
            .into_map())
    }

    pub(crate) fn data(&self) -> &MapData {
        &self.0
    }

    pub(crate) fn has_one_holder(&self) -> bool {
        Arc::strong_count(&self.0) == 1
    }

    pub(crate) fn into_data(self) -> Option<MapData> {
        Arc::into_inner(self.0)
    }

    pub(crate) fn lineage(&self) -> &Lineage {
        &self.0.lineage
    }

    pub(crate) fn form(&self) -> &Form {
        &self.0.form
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

    #[inline]
    pub fn grid(&self) -> Grid {
        self.0.grid
    }

    #[inline]
    pub fn annotations(&self) -> &Annotations {
        match self.form() {
            Form::Ordered { parts, .. } => &parts.annotations,
            Form::Patched(patched) => &patched.annotations,
        }
    }

    /// In the numbering of the axis's sites.
    pub fn walls(&self) -> Cow<'_, [Wall]> {
        match self.form() {
            Form::Ordered { parts, .. } => parts.walls.linked().into(),
            Form::Patched(patched) => (&patched.walls).into(),
        }
    }

    /// Those of the map [in order](Self::in_order).
    pub fn parts(&self) -> &MapParts {
        match self.form() {
            Form::Ordered { parts, .. } => parts,
            Form::Patched(_) => self.in_order().parts(),
        }
    }

    #[inline]
    pub fn axis(&self) -> &Axis {
        &self.0.axis
    }

    /// The map must be [in order](Self::in_order).
    fn skeleton(&self) -> &Skeleton {
        let Form::Ordered { skeleton, .. } = self.form() else { unreachable!("a patched map has no skeleton") };
        skeleton
    }

    #[inline]
    pub fn regions(&self) -> &Regions {
        self.0.regions.get_or_init(|| Regions::new(self.axis()))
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
