//! The path of each kind of shape, and paths as polylines.

use glam::DVec2;
use kurbo::{Arc, BezPath, Ellipse, PathEl, Point, Shape, Vec2};
use svgtypes::{PointsParser, SimplePathSegment, SimplifyingPathParser};

use super::style::Declared;
use crate::drawing::Ring;

/// Of a radius. Curves are cut into far coarser chords later.
const ARC_ACCURACY: f64 = 1e-6;

pub fn plain(point: Point) -> DVec2 {
    DVec2::new(point.x, point.y)
}

fn from_data(data: &str) -> BezPath {
    // An arc is cut into more curves the larger it is, without a bound. No viewer could show one so large.
    let is_vast = |word: &str| word.parse::<f64>().is_ok_and(|number| number.abs() > 1e15);
    if data.contains(['a', 'A']) && data.split(|c: char| !(c.is_ascii_digit() || "eE.+".contains(c))).any(is_vast) {
        return BezPath::new();
    }
    // A browser draws the path up to its first error.
    let segments = SimplifyingPathParser::from(data).map_while(Result::ok).map(|segment| match segment {
        SimplePathSegment::MoveTo { x, y } => PathEl::MoveTo((x, y).into()),
        SimplePathSegment::LineTo { x, y } => PathEl::LineTo((x, y).into()),
        SimplePathSegment::Quadratic { x1, y1, x, y } => PathEl::QuadTo((x1, y1).into(), (x, y).into()),
        SimplePathSegment::CurveTo { x1, y1, x2, y2, x, y } => {
            PathEl::CurveTo((x1, y1).into(), (x2, y2).into(), (x, y).into())
        }
        SimplePathSegment::ClosePath => PathEl::ClosePath,
    });
    segments.collect()
}

fn through(points: impl IntoIterator<Item = (f64, f64)>, is_closed: bool) -> BezPath {
    let step = |(index, at): (usize, (f64, f64))| {
        if index == 0 { PathEl::MoveTo(at.into()) } else { PathEl::LineTo(at.into()) }
    };
    let mut path = BezPath::from_iter(points.into_iter().enumerate().map(step));
    path.extend((is_closed && !path.is_empty()).then_some(PathEl::ClosePath));
    path
}

fn rounded(corner: DVec2, size: DVec2, radii: DVec2) -> BezPath {
    let (min, max, mut path) = (corner + radii, corner + size - radii, BezPath::new());
    for (centre, quarter) in [max, max.with_x(min.x), min, min.with_x(max.x)].into_iter().zip(0..) {
        let (start, turn) =
            (centre + radii * [DVec2::X, DVec2::Y, DVec2::NEG_X, DVec2::NEG_Y][quarter], std::f64::consts::FRAC_PI_2);
        if quarter == 0 {
            path.move_to((start.x, start.y))
        } else {
            path.line_to((start.x, start.y))
        }
        if radii != DVec2::ZERO {
            let arc = Arc::new((centre.x, centre.y), Vec2::new(radii.x, radii.y), turn * quarter as f64, turn, 0.0);
            path.extend(arc.append_iter(ARC_ACCURACY * radii.max_element()));
        }
    }
    path.close_path();
    path
}

/// There is none for an element that is no shape, or has no size.
pub fn of(tag: &str, own: &Declared, viewport: DVec2) -> Option<BezPath> {
    let pair = |x, y| DVec2::new(own.length(x, viewport.x).unwrap_or(0.0), own.length(y, viewport.y).unwrap_or(0.0));
    let radii = || {
        let (x, y) = (own.length("rx", viewport.x), own.length("ry", viewport.y));
        DVec2::new(x.or(y).unwrap_or(0.0), y.or(x).unwrap_or(0.0))
    };
    let is_sized = |size: &DVec2| size.is_finite() && size.min_element() > 0.0;
    let ellipse = |radii: DVec2| {
        let mut path = Ellipse::new(<(f64, f64)>::from(pair("cx", "cy")), (radii.x, radii.y), 0.0)
            .to_path(ARC_ACCURACY * radii.max_element());
        path.close_path();
        path
    };
    let path = match tag {
        "path" => from_data(own.get("d")?),
        "line" => through([pair("x1", "y1").into(), pair("x2", "y2").into()], false),
        "polyline" | "polygon" => through(PointsParser::from(own.get("points")?), tag == "polygon"),
        "rect" => {
            let size = Some(pair("width", "height")).filter(is_sized)?;
            rounded(pair("x", "y"), size, Some(radii().min(size / 2.0)).filter(is_sized).unwrap_or_default())
        }
        "circle" => ellipse(Some(DVec2::splat(own.length("r", viewport.length() / 2_f64.sqrt())?)).filter(is_sized)?),
        "ellipse" => ellipse(Some(radii()).filter(is_sized)?),
        _ => return None,
    };
    (path.elements().len() > 1).then_some(path)
}

pub fn subpaths(path: &BezPath) -> impl Iterator<Item = &[PathEl]> {
    path.elements().chunk_by(|_, next| !matches!(next, PathEl::MoveTo(_)))
}

pub fn flatten(path: &BezPath, tolerance: f64) -> Vec<Ring> {
    const MOST_CHORDS: f64 = 1000.0;
    let mut rings: Vec<Ring> = Vec::new();
    for element in path.iter() {
        let from = rings.last().and_then(|ring| ring.last()).copied().unwrap_or_default();
        let controls = match element {
            PathEl::MoveTo(to) => {
                rings.push(vec![plain(to)]);
                continue;
            }
            PathEl::LineTo(to) => vec![from, plain(to)],
            PathEl::QuadTo(a, to) => vec![from, plain(a), plain(to)],
            PathEl::CurveTo(a, b, to) => vec![from, plain(a), plain(b), plain(to)],
            PathEl::ClosePath => continue,
        };
        // Wang's bound on the chords that a Bézier curve needs.
        let bend = controls.windows(3).map(|three| (three[0] - three[1] * 2.0 + three[2]).length()).fold(0.0, f64::max);
        let chords = (0.75 * bend / tolerance).sqrt().ceil().clamp(1.0, MOST_CHORDS);
        let point_at = |t: f64| {
            let mut points = controls.clone();
            while points.len() > 1 {
                points = points.windows(2).map(|pair| pair[0] * (1.0 - t) + pair[1] * t).collect();
            }
            points[0]
        };
        if let Some(ring) = rings.last_mut() {
            ring.extend((1..=chords as u32).map(|chord| point_at(f64::from(chord) / chords)));
        }
    }
    rings
}
