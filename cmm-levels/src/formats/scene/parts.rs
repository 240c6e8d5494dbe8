//! Gathers the parts of a scene, in metres.

use std::collections::BTreeMap;

use cmm_build::{Door, OffMapLink, Scene};
use glam::{DVec3, Vec3Swizzles};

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

/// Two points that are about as far apart as any, in their order.
fn ends_of(points: &[DVec3], flattening: DVec3) -> [DVec3; 2] {
    let furthest_from = |from: usize| {
        let distance = |index: &usize| ((points[*index] - points[from]) * flattening).length();
        (0..points.len()).max_by(|a, b| distance(a).total_cmp(&distance(b))).unwrap_or(from)
    };
    let one = furthest_from(0);
    let other = furthest_from(one);
    [one.min(other), one.max(other)].map(|index| points[index])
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
