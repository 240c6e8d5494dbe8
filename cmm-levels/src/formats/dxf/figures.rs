//! DXF entities, seen from above.

use std::f64::consts::TAU;

use cmm_build::FillRule;
use glam::{DAffine2, DVec2, DVec3};

use super::records::{Group, Groups, Record, runs};
use super::splines::spline;
use crate::bands::{Chord, band};
use crate::curves::unit_arc;
use crate::drawing::{Fill, Ring};

pub enum Figure {
    Open(Ring),
    Closed(Ring),
    /// What is drawn as solid. A closed polyline also has the ring along its middle.
    Solid(Fill, Option<Ring>),
    /// A hatch of lines, which may as well be the tiles of a floor.
    Patterned(Fill),
}

impl Figure {
    pub fn rings_mut(&mut self) -> impl Iterator<Item = &mut Ring> {
        let (rings, line) = match self {
            Self::Open(line) | Self::Closed(line) => (&mut [][..], Some(line)),
            Self::Solid(fill, middle) => (&mut fill.rings[..], middle.as_mut()),
            Self::Patterned(fill) => (&mut fill.rings[..], None),
        };
        rings.iter_mut().chain(line)
    }

    fn line(points: impl IntoIterator<Item = DVec2>, is_closed: bool) -> Self {
        let points = Ring::from_iter(points);
        let returns =
            points.len() > 3 && points[0].distance(points[points.len() - 1]) <= points[0].distance(points[1]) * 1e-9;
        if is_closed || returns { Self::Closed(points) } else { Self::Open(points) }
    }
}

/// Where the plane in which an entity is drawn lies in the plan, by the format's arbitrary axis algorithm.
pub fn plane_of(groups: &[Group]) -> DAffine2 {
    let normal = groups.point(210).extend(groups.number_or(230, 1.0)).normalize_or(DVec3::Z);
    let across =
        if normal.truncate().abs().max_element() < 1.0 / 64.0 { DVec3::Y } else { DVec3::Z }.cross(normal).normalize();
    let elevation = groups.number_or(38, groups.number(30));
    DAffine2::from_cols(across.truncate(), normal.cross(across).truncate(), normal.truncate() * elevation)
}

/// The counter-clockwise sweep between two angles. Equal angles make a whole turn.
fn sweep(start: f64, end: f64) -> f64 {
    Some((end - start).rem_euclid(TAU)).filter(|&sweep| sweep > 1e-6 && sweep < TAU - 1e-6).unwrap_or(TAU)
}

fn arc(centre: DVec2, [major, minor]: [DVec2; 2], [start, end]: [f64; 2]) -> impl Iterator<Item = DVec2> {
    unit_arc(start, sweep(start, end)).map(move |at| centre + major * at.x + minor * at.y)
}

/// With where they lie. There are none for a kind of entity that is not read.
pub fn of(entity: &Record) -> Option<(Vec<Figure>, DAffine2)> {
    let own = &entity.groups[..];
    let (centre, is_closed) = (own.point(10), own.has_flag(70, 1));
    let radii = DVec2::AXES.map(|axis| axis * own.number(40));
    let corners = || [10, 11, if own.find(13).is_some() { 13 } else { 12 }, 12].map(|code| own.point(code));
    let (in_plane, in_plan) = (|figures| Some((figures, plane_of(own))), |figures| Some((figures, DAffine2::IDENTITY)));
    match &*entity.kind {
        "LINE" => in_plan(vec![Figure::Open(vec![centre, own.point(11)])]),
        "CIRCLE" => in_plane(vec![Figure::line(arc(centre, radii, [0.0; 2]), true)]),
        "ARC" => {
            in_plane(vec![Figure::line(arc(centre, radii, [50, 51].map(|code| own.number(code).to_radians())), false)])
        }
        "ELLIPSE" => {
            let (major, normal) =
                (own.point(11).extend(own.number(31)), own.point(210).extend(own.number_or(230, 1.0)));
            let axes = [major, normal.normalize_or(DVec3::Z).cross(major) * own.number(40)].map(DVec3::truncate);
            in_plan(vec![Figure::line(arc(centre, axes, [own.number(41), own.number(42)]), false)])
        }
        "SOLID" => in_plane(vec![Figure::line(corners(), true)]),
        "TRACE" => in_plane(vec![Figure::Solid(Ring::from(corners()).into(), None)]),
        "SPLINE" => in_plan(vec![Figure::line(spline(own, [71, 41], is_closed), is_closed)]),
        "LWPOLYLINE" => in_plane(polyline(runs(own, 10), [own.number(43); 2], is_closed)),
        // Meshes are stored as polylines too.
        "POLYLINE" if !own.has_flag(70, 16 | 64) => {
            let vertices =
                entity.parts.iter().map(|vertex| &vertex.groups[..]).filter(|vertex| !vertex.has_flag(70, 16));
            in_plane(polyline(vertices, [own.number(40), own.number(41)], is_closed))
        }
        "MLINE" => in_plan(vec![multiline(own)]),
        "HATCH" => {
            let fill = hatch(own);
            in_plane(vec![if own.has_flag(70, 1) { Figure::Solid(fill, None) } else { Figure::Patterned(fill) }])
        }
        _ => None,
    }
}

/// A vertex's bulge is the tangent of a quarter of the angle through which its edge turns.
fn chords<'a: 'b, 'b>(
    vertices: impl Iterator<Item = &'b [Group<'a>]>,
    usual_widths: [f64; 2],
    is_closed: bool,
) -> Vec<Chord> {
    let (vertices, mut chords) = (Vec::from_iter(vertices), Vec::new());
    for (vertex, next) in vertices.iter().zip(vertices.iter().skip(1).chain(vertices.first().filter(|_| is_closed))) {
        let (from, to, bulge) = (vertex.point(10), next.point(10), vertex.number(42));
        let mut points = vec![from];
        if bulge.abs() > 1e-9 {
            let centre = from.midpoint(to) + (to - from).perp() * (1.0 - bulge * bulge) / (4.0 * bulge);
            points
                .extend(unit_arc(0.0, 4.0 * libm::atan(bulge)).skip(1).map(|turn| centre + turn.rotate(from - centre)));
            points.pop();
        }
        points.push(to);
        let [start, end] =
            Some([vertex.number(40), vertex.number(41)]).filter(|&own| own != [0.0; 2]).unwrap_or(usual_widths);
        let width_at = |index: usize| (start + (end - start) * index as f64 / (points.len() - 1) as f64).max(0.0);
        let pieces = points.windows(2).enumerate().filter(|(_, pair)| pair[0] != pair[1]);
        chords.extend(
            pieces.map(|(index, pair)| Chord { ends: [pair[0], pair[1]], widths: [index, index + 1].map(width_at) }),
        );
    }
    chords
}

fn points_of(chords: &[Chord]) -> impl Iterator<Item = DVec2> {
    chords.iter().take(1).map(|chord| chord.ends[0]).chain(chords.iter().map(|chord| chord.ends[1]))
}

fn polyline<'a: 'b, 'b>(
    vertices: impl Iterator<Item = &'b [Group<'a>]>,
    usual_widths: [f64; 2],
    is_closed: bool,
) -> Vec<Figure> {
    let chords = chords(vertices, usual_widths, is_closed);
    let is_thin = |chord: &Chord| chord.widths == [0.0; 2];
    let mut middle = match Figure::line(points_of(&chords), is_closed) {
        whole if chords.iter().all(is_thin) => return vec![whole],
        Figure::Closed(ring) => Some(ring),
        _ => None,
    };
    let is_ring = middle.is_some() && !chords.iter().any(is_thin);
    let figure = |run: &[Chord]| match is_thin(&run[0]) {
        true => Figure::Open(points_of(run).collect()),
        false => Figure::Solid(Fill { rule: FillRule::NonZero, rings: band(run, is_ring) }, middle.take()),
    };
    chords.chunk_by(|one, next| is_thin(one) == is_thin(next)).map(figure).collect()
}

/// All that lies between its outermost lines. At each vertex, each line has a distance along the mitre.
fn multiline(groups: &[Group]) -> Figure {
    let across = |vertex: &[Group]| {
        let offsets = || runs(vertex, 74).map(|line| line.number(41));
        [f64::min, f64::max].map(|pick| vertex.point(11) + vertex.point(13) * offsets().reduce(pick).unwrap_or(0.0))
    };
    let (left, mut right): (Ring, Ring) = runs(groups, 11).map(|vertex| across(vertex).into()).unzip();
    let is_closed = groups.has_flag(71, 2);
    if left == right {
        return Figure::line(left, is_closed);
    }
    right.reverse();
    let middle = is_closed.then(|| runs(groups, 11).map(|vertex| vertex.point(11)).collect());
    Figure::Solid(
        Fill {
            rule: FillRule::NonZero,
            rings: if is_closed { vec![left, right] } else { vec![[left, right].concat()] },
        },
        middle,
    )
}

fn hatch(groups: &[Group]) -> Fill {
    const IS_POLYLINE: i64 = 2;
    const IS_OUTER: i64 = 1 | 16;
    const IS_TEXT_BOX: i64 = 8;
    // The pattern and the seed points follow the style, and use the same codes.
    let paths = groups.split(|group| group.code == 75 || group.code == 98).next().unwrap_or_default();
    let ignores_islands = groups.number(75) == 2.0 && runs(paths, 92).any(|path| path.has_flag(92, IS_OUTER));
    let counts = |path: &&[Group]| !path.has_flag(92, IS_TEXT_BOX) && (!ignores_islands || path.has_flag(92, 1));
    let ring = |path: &[Group]| match path.has_flag(92, IS_POLYLINE) {
        true => points_of(&chords(runs(path, 10), [0.0; 2], true)).collect(),
        false => chained(runs(path, 72).map(hatch_edge)),
    };
    Fill { rule: FillRule::EvenOdd, rings: runs(paths, 92).filter(counts).map(ring).collect() }
}

fn hatch_edge(edge: &[Group]) -> Ring {
    // A clockwise arc has its angles measured clockwise.
    let (sense, angles) =
        (if edge.number_or(73, 1.0) == 0.0 { -1.0 } else { 1.0 }, [50, 51].map(|code| edge.number(code).to_radians()));
    match edge.number(72) as i32 {
        2 => arc(edge.point(10), [DVec2::X, DVec2::Y * sense].map(|axis| axis * edge.number(40)), angles).collect(),
        3 => {
            let (major, ratio) = (edge.point(11), edge.number(40));
            let parameters = angles.map(|angle| libm::atan2(libm::sin(angle), ratio * libm::cos(angle)));
            arc(edge.point(10), [major, major.perp() * ratio * sense], parameters).collect()
        }
        4 => spline(edge, [94, 42], false),
        _ => vec![edge.point(10), edge.point(11)],
    }
}

/// Each edge is turned so as to go on from the one before.
fn chained(edges: impl Iterator<Item = Ring>) -> Ring {
    let mut ring = Ring::new();
    for (index, mut edge) in edges.filter(|edge| !edge.is_empty()).enumerate() {
        let ends = [edge[0], edge[edge.len() - 1]];
        let gap = |from: Option<&DVec2>| from.map_or([0.0; 2], |from| ends.map(|end| end.distance(*from)));
        let least = |[one, other]: [f64; 2]| one.min(other);
        if index == 1 && least(gap(ring.first())) * 2.0 < least(gap(ring.last())) {
            ring.reverse();
        }
        if gap(ring.last())[1] * 2.0 < gap(ring.last())[0] {
            edge.reverse();
        }
        ring.extend(edge);
    }
    ring
}
