//! Gathers the parts of a scene, in metres.

use std::collections::{BTreeMap, BTreeSet};

use cmm_build::{Door, OffMapLink, Scene};
use glam::{DMat3, DVec3, Vec3Swizzles};

use super::marking::Marking;
use crate::error::LevelError;
use crate::text::quote;

/// In the file's own axes, anticlockwise as seen from the front.
pub type Triangle = [DVec3; 3];

/// In metres. A door's leaf is a little narrower than its frame, and a door must reach from wall to wall.
const FRAME: f64 = 0.05;

/// Triangles are counted before they are made, because a small file can stand for very many.
pub fn check_count(triangles: usize) -> Result<(), LevelError> {
    let too_many = || LevelError::new(format!("there are more than the limit of {} triangles", Scene::MAX_TRIANGLES));
    if triangles > Scene::MAX_TRIANGLES { Err(too_many()) } else { Ok(()) }
}

#[derive(Default)]
pub struct Parts {
    pub scene: Scene,
    pub scale: f64,
    /// Counts of triangles.
    pub taken: usize,
    pub without_area: usize,
    pub ignored: usize,
    /// The doors and links, each with its points in the map's axes.
    lines: BTreeMap<[usize; 2], (Marking, Vec<DVec3>)>,
}

/// The two ends of the line down the middle of some points, of which the first is nearer to the first point.
fn ends_of(points: &[DVec3], flattening: DVec3) -> [DVec3; 2] {
    /// Each squares the ratio of the two longest axes.
    const SQUARINGS: usize = 24;
    /// Of the length. What is this near to an end is part of it.
    const END: f64 = 0.01;
    // A corner counts once, however many triangles share it.
    let corners =
        BTreeSet::from_iter(points.iter().map(|at| ((at - points[0]) * flattening + 0.0).to_array().map(f64::to_bits)));
    let corners = Vec::from_iter(corners.into_iter().map(|bits| DVec3::from(bits.map(f64::from_bits))));
    let mean = |some: Vec<DVec3>| some.iter().sum::<DVec3>() / some.len() as f64;
    let (centre, outer) = (mean(corners.clone()), |at: DVec3| DMat3::from_cols(at * at.x, at * at.y, at * at.z));
    let spread: DMat3 = corners.iter().map(|at| outer(at - centre)).sum();
    let squared =
        |matrix: DMat3, _| (matrix / matrix.diagonal().element_sum()) * (matrix / matrix.diagonal().element_sum());
    let along_axis = (0..SQUARINGS).fold(spread, squared);
    let Some(axis) = along_axis.col(along_axis.diagonal().max_position()).try_normalize() else {
        return [points[0]; 2];
    };
    let [low, high] = [f64::min, f64::max].map(|pick| corners.iter().map(|at| at.dot(axis)).fold(0.0, pick));
    let order = if -low <= high { [low, high] } else { [high, low] };
    order.map(|end| {
        points[0]
            + mean(corners.iter().copied().filter(|at| (at.dot(axis) - end).abs() <= END * (high - low)).collect())
    })
}

impl Parts {
    /// The parts of one `owner` make one door or link together, and `points` count only for those.
    pub fn add(
        &mut self,
        marking: Option<&Marking>,
        owner: [usize; 2],
        points: impl IntoIterator<Item = DVec3>,
        triangles: impl IntoIterator<Item = Triangle>,
    ) {
        let Self { scene, scale, taken, without_area, ignored, lines } = self;
        let has_area = |[a, b, c]: &Triangle| {
            let has_area = (b - a).cross(c - a) != DVec3::ZERO;
            *if has_area { &mut *taken } else { &mut *without_area } += 1;
            has_area
        };
        let triangles = triangles.into_iter().map(|corners| corners.map(|at| at * *scale));
        match marking {
            None => scene.add_triangles(triangles.filter(has_area)),
            Some(Marking::Area { tag }) => scene.add_area(tag, triangles.filter(has_area)),
            Some(Marking::Ignored) => *ignored += triangles.count(),
            Some(marking) => {
                let all = points.into_iter().map(|at| at * *scale).chain(triangles.flatten());
                let line = lines.entry(owner).or_insert_with(|| (marking.clone(), Vec::new()));
                line.1.extend(all.map(|at| if scene.y_up { at.xzy() } else { at }));
            }
        }
    }

    /// Adds the links to the scene, and returns the doors.
    pub fn finish_lines(&mut self) -> Result<Vec<Door>, LevelError> {
        let mut doors = Vec::new();
        for (marking, points) in std::mem::take(&mut self.lines).into_values().filter(|line| !line.1.is_empty()) {
            let no_length = |kind, name: &str| {
                LevelError::new(format!("the {kind} {} needs a mesh, or two children at its ends", quote(name)))
            };
            match marking {
                Marking::Door { name, is_open } => {
                    let [from, to] = ends_of(&points, DVec3::ONE.with_z(0.0)).map(DVec3::truncate);
                    let beyond = (to - from).try_normalize().ok_or_else(|| no_length("door", &name))? * FRAME;
                    let sill = points.iter().map(|at| at.z).fold(f64::MAX, f64::min);
                    let door = Door::new(name, (from - beyond).extend(sill), (to + beyond).extend(sill));
                    doors.push(if is_open { door } else { door.closed() });
                }
                Marking::Link { tag, is_one_way, cost } => {
                    let [from, to] = Some(ends_of(&points, DVec3::ONE))
                        .filter(|[from, to]| from != to)
                        .ok_or_else(|| no_length("link", &tag))?;
                    let mut link = OffMapLink::new(tag, from, to);
                    (link.is_one_way, link.cost) = (is_one_way, cost.unwrap_or(link.cost));
                    self.scene.add_link(link);
                }
                Marking::Ignored | Marking::Area { .. } => {}
            }
        }
        Ok(doors)
    }
}
