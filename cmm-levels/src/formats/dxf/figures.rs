//! DXF entities as polylines.

use std::f64::consts::TAU;

use dxf::entities::{EntityType, Spline};
use dxf::{Point, Vector};
use glam::{DAffine2, DVec2, DVec3};

use crate::curves::unit_arc;
use crate::drawing::Ring;

pub struct Figure {
    pub points: Ring,
    pub is_closed: bool,
}

pub fn flat(point: &Point) -> DVec2 {
    DVec2::new(point.x, point.y)
}

/// An entity that faces down, as a mirrored one does, has its x axis reversed.
pub fn facing(normal: &Vector) -> DAffine2 {
    DAffine2::from_scale(DVec2::new(if normal.z < 0.0 { -1.0 } else { 1.0 }, 1.0))
}

fn figure(points: impl IntoIterator<Item = DVec2>, place: DAffine2, is_closed: bool) -> Figure {
    let points: Ring = points.into_iter().map(|point| place.transform_point2(point)).collect();
    let returns =
        points.len() > 3 && points[0].distance(points[points.len() - 1]) <= points[0].distance(points[1]) * 1e-9;
    Figure { points, is_closed: is_closed || returns }
}

/// The counter-clockwise sweep between two angles. Equal angles make a whole turn.
fn sweep(start: f64, end: f64) -> f64 {
    TAU - (start - end).rem_euclid(TAU)
}

pub fn of(entity: &EntityType) -> Vec<Figure> {
    let as_is = DAffine2::IDENTITY;
    let arc = |centre, radius: f64, start, sweep| unit_arc(start, sweep).map(move |at| flat(centre) + at * radius);
    vec![match entity {
        EntityType::Line(line) => figure([flat(&line.p1), flat(&line.p2)], as_is, false),
        EntityType::LwPolyline(line) => {
            let vertices: Vec<_> =
                line.vertices.iter().map(|vertex| (DVec2::new(vertex.x, vertex.y), vertex.bulge)).collect();
            let width = line.vertices.iter().map(|vertex| vertex.starting_width).fold(line.constant_width, f64::max);
            return polyline(&vertices, width, facing(&line.extrusion_direction), line.is_closed());
        }
        EntityType::Polyline(line) if !line.is_polyface_mesh() && !line.is_3d_polygon_mesh() => {
            let on_curve = line.vertices().filter(|vertex| !vertex.is_spline_frame_control_point());
            let vertices: Vec<_> = on_curve.map(|vertex| (flat(&vertex.location), vertex.bulge)).collect();
            return polyline(&vertices, line.default_starting_width, facing(&line.normal), line.is_closed());
        }
        EntityType::Circle(circle) => {
            figure(arc(&circle.center, circle.radius, 0.0, TAU), facing(&circle.normal), true)
        }
        EntityType::Arc(part) => {
            let [start, end] = [part.start_angle, part.end_angle].map(f64::to_radians);
            figure(arc(&part.center, part.radius, start, sweep(start, end)), facing(&part.normal), false)
        }
        EntityType::Ellipse(ellipse) => {
            let major = DVec2::new(ellipse.major_axis.x, ellipse.major_axis.y);
            let minor = major.perp() * ellipse.minor_axis_ratio * ellipse.normal.z.signum();
            let turn = Some(ellipse.end_parameter - ellipse.start_parameter).filter(|turn| (turn - TAU).abs() > 1e-6);
            let points = unit_arc(ellipse.start_parameter, turn.map_or(TAU, |turn| sweep(0.0, turn)));
            figure(points, DAffine2::from_cols(major, minor, flat(&ellipse.center)), turn.is_none())
        }
        EntityType::Solid(solid) => {
            let corners = [&solid.first_corner, &solid.second_corner, &solid.fourth_corner, &solid.third_corner];
            figure(corners.map(flat), facing(&solid.extrusion_direction), true)
        }
        EntityType::Spline(spline) => figure(along(spline), as_is, spline.is_closed()),
        _ => return Vec::new(),
    }]
}

/// A vertex's bulge is the tangent of a quarter of the angle through which its edge turns.
/// A polyline with a width is a band along each edge.
fn polyline(vertices: &[(DVec2, f64)], width: f64, place: DAffine2, is_closed: bool) -> Vec<Figure> {
    let mut points: Ring = vertices.iter().take(1).map(|vertex| vertex.0).collect();
    let ends = vertices.iter().skip(1).chain(vertices.first().filter(|_| is_closed));
    for (&(from, bulge), &(to, _)) in vertices.iter().zip(ends) {
        if bulge.abs() > 1e-9 {
            let centre = from.midpoint(to) + (to - from).perp() * (1.0 - bulge * bulge) / (4.0 * bulge);
            points
                .extend(unit_arc(0.0, 4.0 * libm::atan(bulge)).skip(1).map(|turn| centre + turn.rotate(from - centre)));
            points.pop();
        }
        points.push(to);
    }
    points.dedup();
    if width <= 0.0 {
        return vec![figure(points, place, is_closed)];
    }
    // Bands reach past their joints, so that a square corner is filled.
    let band = |(index, edge): (usize, &[DVec2])| {
        let ahead = (edge[1] - edge[0]).normalize_or_zero() * width / 2.0;
        let from = if index > 0 || is_closed { edge[0] - ahead } else { edge[0] };
        let to = if index + 2 < points.len() || is_closed { edge[1] + ahead } else { edge[1] };
        figure([from - ahead.perp(), to - ahead.perp(), to + ahead.perp(), from + ahead.perp()], place, true)
    };
    points.windows(2).enumerate().map(band).collect()
}

/// By de Boor's algorithm or, for a spline with no valid knots, through its fit points.
fn along(spline: &Spline) -> Ring {
    const CHORDS_PER_SPAN: u32 = 16;
    let (degree, knots) = (spline.degree_of_curve as usize, &spline.knot_values);
    if !(1..=11).contains(&degree) || knots.len() != spline.control_points.len() + degree + 1 {
        return spline.fit_points.iter().map(flat).collect();
    }
    let weighted = |index: usize| {
        flat(&spline.control_points[index]).extend(1.0) * spline.weight_values.get(index).copied().unwrap_or(1.0)
    };
    let point = |span: usize, share: f64| {
        let t = knots[span] + (knots[span + 1] - knots[span]) * share;
        let mut points: Vec<DVec3> = (span - degree..=span).map(weighted).collect();
        for round in 1..=degree {
            for j in (round..=degree).rev() {
                let (low, high) = (knots[j + span - degree], knots[j + 1 + span - round]);
                points[j] = points[j - 1].lerp(points[j], (t - low) / (high - low));
            }
        }
        points[degree].truncate() / points[degree].z
    };
    let spans = (degree..spline.control_points.len()).filter(|&span| knots[span] < knots[span + 1]);
    let shares = || (0..=CHORDS_PER_SPAN).map(|chord| f64::from(chord) / f64::from(CHORDS_PER_SPAN));
    spans.flat_map(|span| shares().map(move |share| point(span, share))).collect()
}
