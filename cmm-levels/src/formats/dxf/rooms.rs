//! Tells a closed wall that is a solid block from one that goes round a room.

use cmm_build::Role;
use geo::{Area as _, Intersects, Point, Polygon};
use rstar::{Envelope, RTreeObject};

use crate::drawing::{Area, Drawing, Ring, line_string};
use crate::error::LevelError;
use crate::roles::{envelope, index_of};
use crate::text::counted;

/// Rings that fill more of another than this are its rooms, and smaller ones are its columns.
const ROOMS_SHARE: f64 = 0.5;

/// The drawing must have its ground, if there is any, and its open walls.
pub fn add_wall_rings(drawing: &mut Drawing, mut rings: Vec<Ring>) -> Result<(), LevelError> {
    const SAMPLES: usize = 8;
    drawing.admit(&rings)?;
    let polygon = |ring: &Ring| Polygon::new(line_string(ring), Vec::new());
    let area_of = |ring: &Ring| polygon(ring).unsigned_area();
    // An area is not negative, so its bits are in its order.
    rings.sort_by_cached_key(|ring| area_of(ring).to_bits());
    let grounds = drawing.areas.iter().filter(|area| area.role == Some(Role::Walkable));
    let ground = Vec::from_iter(grounds.flat_map(|area| area.points()));
    let (lines, ground_box) = (Vec::from_iter(rings.iter().chain(&drawing.walls)), envelope(ground.iter().copied()));
    let (mut unclaimed, mut children) = (index_of(lines.iter().map(|line| envelope(line.iter().copied()))), Vec::new());
    let mut is_round_ground = Vec::new();
    for ring in &rings {
        let (outline, reach) = (polygon(ring), envelope(ring.iter().copied()));
        let is_inside = |line: &Ring| {
            let mut samples = line.iter().step_by(line.len() / SAMPLES + 1);
            !line.is_empty() && samples.all(|at| outline.intersects(&Point::new(at.x, at.y)))
        };
        is_round_ground.push(reach.contains_envelope(&ground_box) && is_inside(&ground));
        // The cross that marks a column has the column's own box.
        let smaller =
            unclaimed.locate_in_envelope(reach).filter(|other| other.envelope().area() < reach.area() * (1.0 - 1e-9));
        let inside = Vec::from_iter(smaller.filter(|other| is_inside(lines[other.data])).copied());
        children
            .push(Vec::from_iter(inside.iter().filter_map(|other| unclaimed.remove(other)).map(|other| other.data)));
    }

    let (mut is_room, mut buried) = (vec![false; rings.len()], 0);
    for (index, ring) in rings.iter().enumerate().rev() {
        if is_room[index] {
            continue;
        }
        let inner = || children[index].iter().filter_map(|&child| rings.get(child));
        if inner().map(area_of).sum::<f64>() > ROOMS_SHARE * area_of(ring) {
            drawing.add_polygon(Some(Role::Obstacle), [ring].into_iter().chain(inner()).cloned().collect())?;
            children[index].iter().filter(|&&child| child < rings.len()).for_each(|&child| is_room[child] = true);
        } else if is_round_ground[index] || ground.is_empty() && !children[index].is_empty() {
            drawing.walls.push(ring.iter().chain(ring.first()).copied().collect());
        } else {
            buried += children[index].len();
            drawing.areas.push(Area {
                fill: ring.clone().into(),
                holes: Vec::new(),
                erasures: Vec::new(),
                role: Some(Role::Obstacle),
            });
        }
    }
    if buried > 0 {
        drawing.notes.push(format!(
            "closed walls were taken as solid blocks, with {} inside them (--layer)",
            counted(buried, "other wall")
        ));
    }
    Ok(())
}
