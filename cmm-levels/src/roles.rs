//! Decides what an area is when its file does not say.

use cmm_build::Role;
use geo::{Intersects, LineString, Point, Polygon};
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

use crate::drawing::{Area, Drawing, bounds};
use crate::options::ReadOptions;

pub type BoxIndex = RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>;

pub fn envelope(points: impl IntoIterator<Item = glam::DVec2>) -> AABB<[f64; 2]> {
    let [min, max] = bounds(points).unwrap_or_default();
    // The tree multiplies coordinates. Those beyond this are refused by the builder.
    let [min, max] = [min, max].map(|at| at.to_array().map(|value| value.clamp(-1e15, 1e15)));
    AABB::from_corners(min, max)
}

/// Each box is known by its number.
pub fn index_of(boxes: impl Iterator<Item = AABB<[f64; 2]>>) -> BoxIndex {
    RTree::bulk_load(
        boxes.zip(0..).map(|(bounds, index)| GeomWithData::new(Rectangle::from_aabb(bounds), index)).collect(),
    )
}

fn polygon_of(area: &Area) -> Polygon {
    Polygon::new(area.points().map(<[f64; 2]>::from).collect::<LineString>(), Vec::new())
}

/// The area whose outline has all the others in it, if there is one.
fn boundary(areas: &[Area]) -> Option<usize> {
    const SAMPLES: usize = 200;
    let whole = envelope(areas.iter().flat_map(Area::points));
    let index = areas.iter().position(|area| area.role.is_none() && envelope(area.points()) == whole)?;
    let outline = polygon_of(&areas[index]);
    let mut samples = areas.iter().step_by(areas.len().div_ceil(SAMPLES)).flat_map(|area| area.points().take(4));
    samples.all(|at| outline.intersects(&Point::new(at.x, at.y))).then_some(index)
}

/// Whether the areas touch or overlap so as to make one piece.
fn are_joined(areas: &[Area]) -> bool {
    let mut unreached = index_of(areas.iter().map(|area| envelope(area.points())));
    let mut pending = vec![0];
    while let Some(index) = pending.pop() {
        let outline = polygon_of(&areas[index]);
        let near = unreached.locate_in_envelope_intersecting(envelope(areas[index].points()));
        let touching: Vec<_> =
            near.filter(|other| outline.intersects(&polygon_of(&areas[other.data]))).copied().collect();
        pending.extend(touching.iter().filter_map(|other| unreached.remove(other)).map(|other| other.data));
    }
    unreached.size() == 0
}

pub fn assign(drawing: &mut Drawing, options: &ReadOptions) {
    let areas = &mut drawing.areas;
    let count = areas.iter().filter(|area| area.role.is_none()).count();
    if count == 0 {
        return;
    }
    let (role, reason) = if let Some(role) = options.polygons {
        (role, "as asked")
    } else if let Some(usual) = drawing.usual_role {
        usual
    } else if areas.iter().any(|area| area.role == Some(Role::Walkable)) {
        (Role::Obstacle, "because others are marked walkable")
    } else if count == 1 && (areas.len() == 1 || boundary(areas).is_some()) {
        (Role::Walkable, "because it is the only one unmarked")
    } else if let Some(index) = boundary(areas) {
        areas[index].role = Some(Role::Walkable);
        (Role::Obstacle, "except the one that encloses the others")
    } else if count == areas.len() && are_joined(areas) {
        (Role::Walkable, "because they join up into one piece")
    } else {
        (Role::Obstacle, "because they stand apart with no boundary")
    };
    for area in areas {
        area.role.get_or_insert(role);
    }
    let taken = if role == Role::Walkable { "walkable" } else { "obstacles" };
    drawing.notes.push(format!("{} taken as {taken}, {reason} (--polygons)", crate::text::counted(count, "polygon")));
}
