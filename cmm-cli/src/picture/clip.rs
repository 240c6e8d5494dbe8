//! Cuts shapes down to a box. Far outside a picture, pixels overflow the rasteriser's fixed-point numbers.

use glam::DVec2;

/// By Sutherland and Hodgman's method: each part outside the box is replaced by a run along its border.
pub fn clip(mut points: Vec<DVec2>, is_ring: bool, [min, max]: [DVec2; 2]) -> Vec<DVec2> {
    if points.iter().all(|&point| point.cmpge(min).all() && point.cmple(max).all()) {
        return points;
    }
    for axis in 0..2 {
        points = cut(&points, is_ring, axis, min[axis], |value| value >= min[axis]);
        points = cut(&points, is_ring, axis, max[axis], |value| value <= max[axis]);
    }
    // Rounding can put a crossing outside an earlier border.
    points.into_iter().map(|point| point.clamp(min, max)).collect()
}

fn cut(points: &[DVec2], is_ring: bool, axis: usize, border: f64, is_inside: impl Fn(f64) -> bool) -> Vec<DVec2> {
    let mut kept = Vec::new();
    let mut previous = if is_ring { points.last() } else { None };
    for point in points {
        if let Some(from) = previous.filter(|from| is_inside(from[axis]) != is_inside(point[axis])) {
            let mut crossing = *from + (point - from) * ((border - from[axis]) / (point[axis] - from[axis]));
            crossing[axis] = border;
            kept.push(crossing);
        }
        if is_inside(point[axis]) {
            kept.push(*point);
        }
        previous = Some(point);
    }
    kept
}

/// A ring that covers the same part of the box as a disc that is many times larger than the box.
pub fn part_of_disc(centre: DVec2, radius: f64, [min, max]: [DVec2; 2]) -> Vec<DVec2> {
    const SEGMENTS: i32 = 64;
    let (middle, reach) = (min.midpoint(max), (max - min).max_element());
    let (direction, distance) = (middle - centre).normalize_and_length();
    if distance + reach <= radius {
        return vec![min, min.with_x(max.x), max, min.with_y(max.y)];
    }
    let step = 4.0 * reach / radius / f64::from(SEGMENTS);
    let on_rim = |index: i32| centre + DVec2::from_angle(step * f64::from(index)).rotate(direction) * radius;
    (-SEGMENTS / 2..=SEGMENTS / 2).map(on_rim).chain([centre]).collect()
}
