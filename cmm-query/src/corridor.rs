//! The free space round a route.

use std::fmt;

use cmm_map::{AxisPoint, CorridorMap};
use glam::DVec2;

use crate::atlas::Basis;
use crate::ends::Outcome;
use crate::paths::{self, Path, PathStep, Scratch, Walk};
use crate::pulley::Bend;
use crate::query::Query;
use crate::terrain::Terrain;
use crate::variation::Variation;

/// The free space along a route: the union of the largest free discs round its backbone. Every
/// path through it keeps the radius clear of the walls, to within a thousandth of a unit.
#[derive(Clone)]
pub struct Corridor {
    pub(crate) basis: Basis,
    pub(crate) query: Query,
    /// Of the shortest path. The rest is derived from them when it is asked for.
    pub(crate) bends: Vec<Bend>,
    pub(crate) outcome: Outcome,
}

impl fmt::Debug for Corridor {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Corridor")
            .field("radius", &self.radius())
            .field("ends", &self.outcome.points)
            .finish_non_exhaustive()
    }
}

/// Of the ground that a path walks.
fn mean_rate(terrain: Terrain, path: &Path) -> f64 {
    let (mut cost, mut length) = (0.0, f64::MIN_POSITIVE);
    for (index, (line, start)) in path.points().windows(2).zip(path.positions()).enumerate() {
        if path.links().iter().all(|step| step.point != index) {
            cost += terrain.at(start).mean_rate([line[0], line[1]]) * line[0].distance(line[1]);
            length += line[0].distance(line[1]);
        }
    }
    cost / length
}

impl Corridor {
    /// The radius that the corridor was planned for.
    pub fn radius(&self) -> f64 {
        self.query.radius
    }

    /// The axis from the start's image on it to the goal's. Each point has its clearance and the
    /// corridor's border on the left and on the right. It leaps where the route takes a link.
    pub fn backbone(&self) -> Vec<AxisPoint> {
        let (mut samples, mut scratch) = (Vec::new(), Scratch::default());
        self.walks().for_each(|walk| walk.backbone(&mut scratch, &mut samples));
        samples
    }

    /// Whether an edit has touched the corridor on the way from its own map to `map`. It is also stale
    /// if [that is not known](CorridorMap::changes_since). A way that has opened elsewhere does not count.
    pub fn is_stale(&self, map: &CorridorMap) -> bool {
        let Some(changes) = map.changes_since(&self.basis.map) else { return true };
        let mut backbone = None;
        changes.into_iter().any(|[min, max]| {
            let backbone: &Vec<AxisPoint> = backbone.get_or_insert_with(|| self.backbone());
            backbone.iter().zip(backbone.iter().skip(1).chain(backbone.last())).any(|(from, to)| {
                let pieces = (from.point.distance(to.point) / from.clearance.max(to.clearance).max(1e-3) * 4.0)
                    .ceil()
                    .clamp(1.0, 1e5);
                (0..=pieces as u32).map(|piece| f64::from(piece) / pieces).any(|share| {
                    let (point, clearance) =
                        (from.point.lerp(to.point, share), from.clearance + (to.clearance - from.clearance) * share);
                    point.distance(point.clamp(min, max)) <= clearance * 1.02
                })
            })
        })
    }

    /// The path with the most clearance: from the start to the axis, along it, and off to the goal.
    pub fn backbone_path(&self) -> Path {
        let (mut path, mut scratch) = (Path::default(), Scratch::default());
        self.write(&mut path, |walk, path| {
            let mut samples = Vec::new();
            walk.backbone(&mut scratch, &mut samples);
            samples.iter().for_each(|sample| path.push(sample.point));
        });
        path
    }

    /// The shortest path through the corridor: straight lines, and arcs round the corners.
    pub fn shortest_path(&self) -> Path {
        let mut path = Path::default();
        self.write_shortest(&mut Scratch::default(), &mut path);
        path
    }

    /// A path without kinks, made by following an attraction point that runs along the backbone.
    pub fn smooth_path(&self, variation: &Variation) -> Path {
        self.smooth_path_with(variation, |_| DVec2::ZERO)
    }

    /// [`smooth_path`](Self::smooth_path), bent by the caller's own force. The pull of the
    /// attraction point has size 1. Only the part of a force that is across that pull acts, and it
    /// fades towards the corridor's edge, so no force can stop the path or push it out.
    pub fn smooth_path_with(&self, variation: &Variation, force: impl FnMut(&PathStep) -> DVec2) -> Path {
        let mut path = Path::default();
        self.write_smooth(variation, force, &mut Scratch::default(), &mut path);
        path
    }

    pub(crate) fn empty(basis: Basis) -> Self {
        Self { basis, query: Query::default(), bends: Vec::new(), outcome: Outcome::default() }
    }

    /// The stretches between links.
    pub(crate) fn walks(&self) -> impl Iterator<Item = Walk<'_>> {
        self.bends.chunk_by(|_, next| next.link.is_none()).map(|bends| Walk {
            basis: &self.basis,
            bends,
            radius: self.radius(),
        })
    }

    pub(crate) fn write_shortest(&self, scratch: &mut Scratch, path: &mut Path) {
        /// A roomy path minds only the walls. By this factor its ground may be dearer than the route's.
        const SLACK: f64 = 1.05;
        let write_taut = |path: &mut Path| self.write_within(None, path, |walk, path| walk.append_taut(path));
        if self.query.clearance == 0.0 {
            return write_taut(path);
        }
        let dearest = self.terrain().filter(Terrain::is_weighted).map(|terrain| {
            write_taut(path);
            (terrain, SLACK * mean_rate(terrain, path))
        });
        self.write(path, |walk, path| paths::append_roomy(walk, self.query.clearance, scratch, path));
        if dearest.is_some_and(|(terrain, dearest)| mean_rate(terrain, path) > dearest) {
            write_taut(path);
        }
    }

    pub(crate) fn write_smooth(
        &self,
        variation: &Variation,
        mut force: impl FnMut(&PathStep) -> DVec2,
        scratch: &mut Scratch,
        path: &mut Path,
    ) {
        // The backbone knows nothing of costs, so the path must keep to the route that does.
        let is_weighed =
            self.query.rules.as_ref().is_some_and(|rules| !rules.costs.is_empty() || rules.influence.is_some());
        let mut variation = if is_weighed { variation.shortcut(1.0) } else { *variation };
        self.write(path, |walk, path| {
            paths::append_smooth(walk, self.query.clearance, &variation, &mut force, scratch, path);
            variation.heading = None;
        });
    }

    /// `append` adds the points of one walk, whose ends are added here.
    fn write(&self, path: &mut Path, append: impl FnMut(Walk, &mut Path)) {
        self.write_within(self.terrain().filter(Terrain::has_barriers), path, append);
    }

    /// A walk that the terrain bars is replaced by the taut one.
    fn write_within(&self, terrain: Option<Terrain>, path: &mut Path, mut append: impl FnMut(Walk, &mut Path)) {
        path.restart(self.outcome);
        for walk in self.walks() {
            if let Some(link) = walk.bends[0].link {
                path.take_link(link as usize, walk.start());
            }
            let first = path.points().len();
            // Ends on two floors may be one point in plan.
            if walk.start() != walk.goal() || walk.bends.len() > 2 {
                append(walk, path);
            }
            path.push(walk.goal());
            path.drape(walk);
            let is_barred = |terrain: &Terrain| {
                let mut lines = path.positions().zip(path.positions().skip(1)).skip(first - 1);
                lines.any(|(from, to)| terrain.at(from).mean_rate([*from, *to]).is_infinite())
            };
            if terrain.as_ref().is_some_and(is_barred) {
                path.truncate(first);
                walk.append_taut(path);
                path.drape(walk);
            }
        }
        path.finish(self.basis.map.tolerance());
    }

    /// The cells that the route passes through from end to end, sorted.
    pub(crate) fn cells(&self, scratch: &mut Scratch) -> Vec<u32> {
        let mut cells = Vec::new();
        for walk in self.walks() {
            walk.find_legs(scratch);
            cells.extend(scratch.halves.iter().map(|half| half.cell()));
        }
        cells.sort_unstable();
        cells
    }

    /// Sets the cost of a route that was planned without the rules, and says whether they allow it.
    pub(crate) fn reprice(&mut self) -> bool {
        self.outcome.cost = self.terrain().map_or(self.outcome.cost, |terrain| terrain.price(&self.bends));
        self.outcome.cost.is_finite()
    }

    fn terrain(&self) -> Option<Terrain<'_>> {
        self.query.rules.as_deref().map(|rules| Terrain::new(&self.basis, rules))
    }

    pub(crate) fn reversed(&self) -> Self {
        let mut other = self.clone();
        other.bends.reverse();
        let mut link = None;
        for bend in &mut other.bends {
            bend.pulley.radius *= -1.0;
            std::mem::swap(&mut bend.link, &mut link);
        }
        other.outcome.points.reverse();
        other.outcome.moved.reverse();
        other
    }
}
