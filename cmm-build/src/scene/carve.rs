//! Cuts from each face of the ground what other ground covers, and what lacks headroom.

use cmm_map::internal::Bounds;
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::soup::{Block, Face, Kind, Plane, Soup};
use super::walker::{SLACK, Walker};
use crate::convex::{HalfPlane, Polygon, Split, area, clip, intersection, sides};

/// In metres. What is in the way is made this much thicker, so that an upright face cuts the ground too. Rounding to the
/// map's grid takes it off again.
const THICKNESS: f64 = 3e-5;
/// A piece with more cutters than this is halved first, which keeps cuts short.
const FEW: usize = 12;

/// A convex piece of a face that can be stood on.
pub struct Fragment {
    pub corners: Polygon,
    pub plane: Plane,
    pub face: u32,
}

impl Fragment {
    pub fn block(&self) -> Block {
        Block::around(self.corners.iter().map(|&corner| self.plane.lift(corner)))
    }

    pub fn centre(&self) -> DVec3 {
        self.plane.lift(self.corners.iter().sum::<DVec2>() / self.corners.len() as f64)
    }

    pub fn area(&self) -> f64 {
        area(&self.corners)
    }
}

#[derive(Default)]
pub struct Carved {
    /// In the order of their faces.
    pub fragments: Vec<Fragment>,
    /// The pieces that a ceiling of at least half the headroom has closed.
    pub low: Vec<Fragment>,
}

/// A convex part of the plan that is to be cut away.
struct Cutter {
    planes: SmallVec<[HalfPlane; 5]>,
    bounds: Bounds,
    area: f64,
    is_ceiling: bool,
}

pub fn carve(soup: &Soup, walker: &Walker) -> Carved {
    let carve_face = |mut carved: Carved, (index, face): (usize, &Face)| {
        let (own, mut cutters) = (index as u32, Vec::new());
        let (ranked, plan) = (ranked_plane(own, face), face.plan());
        let edges = [0, 1, 2].map(|side| HalfPlane::left_of([plan[side], plan[(side + 1) % 3]]));
        soup.near(&face.block().grown(THICKNESS, [2.0 * SLACK, walker.headroom]), |index, other| {
            cutters.extend(match other.is_ground() {
                true if index == own || edges.iter().any(|edge| edge.misses(&other.plan())) => None,
                true => Cutter::of_ground(other, ranked_plane(index, other).over(&ranked), walker),
                false => Cutter::of_solid(other, &ranked, walker),
            });
        });
        cutters.sort_by(|one, other| other.area.total_cmp(&one.area));
        let whole = Fragment { corners: Polygon::from_slice(&plan), plane: face.plane(), face: own };
        subtract(whole, cutters.iter().collect(), &mut carved);
        carved
    };
    let ground = soup.faces.par_iter().enumerate().filter(|entry| entry.1.is_ground());
    let (fragments, low): (Vec<_>, Vec<_>) =
        ground.fold(Carved::default, carve_face).map(|part| (part.fragments, part.low)).unzip();
    Carved { fragments: fragments.into_iter().flatten().collect(), low: low.into_iter().flatten().collect() }
}

/// Of faces that coincide, this puts the earliest on top, and a bridge under all others.
fn ranked_plane(index: u32, face: &Face) -> Plane {
    let (plane, depth) = (face.plane(), if face.kind == Kind::Bridge { SLACK / 2.0 } else { 0.0 });
    Plane { height: plane.height - depth - f64::from(index) * 1e-11, ..plane }
}

impl Cutter {
    /// Ground that is less than a step higher takes the place of what it cuts, so its cut must fit it exactly.
    fn of_ground(face: &Face, rise: Plane, walker: &Walker) -> Option<Self> {
        let plan = face.plan();
        let rises = DVec3::from(plan.map(|corner| rise.at(corner)));
        (rises.max_element() > 0.0 && rises.min_element() < walker.headroom).then_some(())?;
        let mut planes = SmallVec::from_iter(sides(&plan).map(HalfPlane::left_of));
        let (normal, steepness) = rise.slope.normalize_and_length();
        if rises.min_element() < 0.0 {
            planes.push(HalfPlane { normal: -normal, offset: rise.height / steepness });
        }
        if rises.max_element() > walker.headroom {
            planes.push(HalfPlane { normal, offset: (walker.headroom - rise.height) / steepness });
        }
        let is_ceiling = rises.max_element() > walker.headroom / 2.0;
        Some(Self { planes, bounds: Bounds::around(plan), area: area(&plan), is_ceiling })
    }

    /// What is less than a step high is stepped over.
    fn of_solid(face: &Face, ground: &Plane, walker: &Walker) -> Option<Self> {
        let rise = |at: DVec3| at.z - ground.at(at.truncate());
        let rises = DVec3::from(face.corners.map(rise));
        (rises.max_element() > walker.step && rises.min_element() < walker.headroom).then_some(())?;
        let part = clip(&clip(&face.corners, |at| walker.step - rise(at)), |at| rise(at) - walker.headroom);
        let mut plan = SmallVec::<[DVec2; 6]>::from_iter(part.iter().map(|at| at.truncate()));
        if area(&plan) < 0.0 {
            plan.reverse();
        }
        let chords = plan.iter().flat_map(|a| plan.iter().map(move |b| b - a));
        let (along, length) =
            chords.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared()))?.normalize_and_length();
        let touching = |normal: DVec2| HalfPlane {
            normal,
            offset: plan.iter().map(|at| normal.dot(*at)).fold(f64::MIN, f64::max),
        };
        let mut planes = SmallVec::new();
        if area(&plan) <= THICKNESS * length {
            planes.extend([along.perp(), -along.perp(), along, -along].map(|normal| touching(normal).grown(THICKNESS)));
        } else {
            let normals =
                sides(&plan).filter(|[a, b]| a.distance(*b) > THICKNESS).map(|side| HalfPlane::left_of(side).normal);
            planes.extend(normals.map(|normal| touching(normal).grown(THICKNESS)));
            // Thickening would make a sharp tip far longer.
            planes.extend(
                [along, -along, along.perp(), -along.perp()].map(|normal| touching(normal).grown(3.0 * THICKNESS)),
            );
        }
        let is_ceiling = part.iter().all(|&at| rise(at) > walker.headroom / 2.0);
        Some(Self {
            planes,
            bounds: Bounds::around(plan.iter().copied()).grown(5.0 * THICKNESS),
            area: area(&plan),
            is_ceiling,
        })
    }

    fn may_meet(&self, polygon: &[DVec2], bounds: &Bounds) -> bool {
        self.bounds.meets(bounds) && !self.planes.iter().any(|plane| plane.misses(polygon))
    }
}

fn those_near<'a>(polygon: &[DVec2], cutters: &[&'a Cutter]) -> Vec<&'a Cutter> {
    let bounds = Bounds::around(polygon.iter().copied());
    cutters.iter().copied().filter(|cutter| cutter.may_meet(polygon, &bounds)).collect()
}

fn subtract(whole: Fragment, cutters: Vec<&Cutter>, carved: &mut Carved) {
    if cutters.is_empty() {
        return carved.fragments.push(whole);
    }
    let Fragment { corners, plane, face } = whole;
    let mut pending = vec![(those_near(&corners, &cutters), corners)];
    while let Some((cutters, mut corners)) = pending.pop() {
        if let Some(halves) = halve(&corners, &cutters) {
            pending.extend(halves);
            continue;
        }
        let meets = |cutter: &&Cutter| intersection(&corners, cutter.planes.iter().copied()).is_some();
        let Some(first) = cutters.iter().position(meets) else {
            carved.fragments.push(Fragment { corners, plane, face });
            continue;
        };
        for half_plane in &cutters[first].planes {
            if let Split::Across { inside, outside } = half_plane.split(&corners) {
                pending.push((those_near(&outside, &cutters[first + 1..]), outside));
                corners = inside;
            }
        }
        carved.low.extend(cutters[first].is_ceiling.then_some(Fragment { corners, plane, face }));
    }
}

/// Two parts of a piece with many cutters, if each has clearly fewer.
fn halve<'a>(corners: &[DVec2], cutters: &[&'a Cutter]) -> Option<[(Vec<&'a Cutter>, Polygon); 2]> {
    (cutters.len() > FEW && cutters[0].area < area(corners) / 4.0).then_some(())?;
    let middles = cutters.iter().map(|cutter| cutter.bounds.min.midpoint(cutter.bounds.max));
    let (own, spread) = (Bounds::around(corners.iter().copied()), Bounds::around(middles));
    let [min, max] = [own.min.max(spread.min), own.max.min(spread.max)];
    let normal = DVec2::AXES[(max - min).max_position()];
    // No symmetry puts a wall on this line.
    let line = HalfPlane { normal, offset: normal.dot(min.lerp(max, 1.5 * std::f64::consts::FRAC_1_PI)) };
    let Split::Across { inside, outside } = line.split(corners) else { return None };
    let halves = [inside, outside].map(|half| (those_near(&half, cutters), half));
    Some(halves).filter(|[one, other]| 2 * (one.0.len() + other.0.len()) <= 3 * cutters.len())
}
