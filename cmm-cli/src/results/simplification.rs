//! Thins out a line as its points come, in constant time and memory for each. It is swinging-door compression, along
//! the direction in which each segment starts.

use glam::{DVec2, DVec3};

/// In metres: how far a point that is left out may be from the line, sideways and in height.
pub const TOLERANCE: f64 = 0.25;

/// A segment that is still growing.
#[derive(Clone, Copy)]
pub struct Segment {
    start: DVec3,
    /// A unit vector, to the first point after the start.
    axis: DVec3,
    /// How far along the axis its last point is.
    reached: f64,
    /// The least and the greatest slopes off the axis that pass near enough to every point so far.
    slopes: [DVec2; 2],
}

impl Segment {
    /// The points differ.
    pub fn new(start: DVec3, next: DVec3) -> Self {
        let reached = start.distance(next);
        let slack = DVec2::splat(TOLERANCE / reached);
        Self { start, axis: (next - start) / reached, reached, slopes: [-slack, slack] }
    }

    /// Makes a point its end, if the line to that passes near all the earlier ones. Says whether it does.
    pub fn extend_to(&mut self, point: DVec3) -> bool {
        let side = self.axis.cross(DVec3::Z).try_normalize().unwrap_or(DVec3::X);
        let (offset, up) = (point - self.start, side.cross(self.axis));
        let along = offset.dot(self.axis);
        let slope = DVec2::new(offset.dot(side), offset.dot(up)) / along;
        let [least, greatest] = self.slopes;
        let fits = along > self.reached && slope.cmpge(least).all() && slope.cmple(greatest).all();
        if fits {
            let slack = TOLERANCE / along;
            (self.reached, self.slopes) = (along, [least.max(slope - slack), greatest.min(slope + slack)]);
        }
        fits
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The indices of the points that are kept.
    fn simplified(points: &[DVec3]) -> Vec<usize> {
        let (mut kept, mut segment) = (vec![0], Segment::new(points[0], points[1]));
        for index in 2..points.len() {
            if !segment.extend_to(points[index]) {
                kept.push(index - 1);
                segment = Segment::new(points[index - 1], points[index]);
            }
        }
        kept.push(points.len() - 1);
        kept
    }

    #[test]
    fn it_keeps_corners_turns_and_changes_of_floor() {
        let legs = [DVec3::X, DVec3::Y, DVec3::NEG_Y, DVec3::new(0.0, -1.0, 0.6), DVec3::Z];
        let mut points = vec![DVec3::ZERO];
        for step in legs.iter().flat_map(|leg| [leg; 10]) {
            points.push(points[points.len() - 1] + step);
        }
        assert_eq!(simplified(&points), [0, 10, 20, 30, 40, 50]);
    }

    #[test]
    fn every_point_of_a_winding_line_is_near_its_segment() {
        let wave = |index: u32, period: f64| {
            let phase = (f64::from(index) / period / 3.0).rem_euclid(2.0) - 1.0;
            4.0 * phase * (1.0 - phase.abs())
        };
        let point = |index| {
            DVec3::new(30.0 * wave(index, 23.0), 9.0 * wave(index, 11.0) + 0.2 * wave(index, 0.7), wave(index, 40.0))
        };
        let points = Vec::from_iter((0..2000).map(point));
        let kept = simplified(&points);
        assert!(kept.len() < 700, "{}", kept.len());
        for pair in kept.windows(2) {
            let (from, way) = (points[pair[0]], points[pair[1]] - points[pair[0]]);
            for &point in &points[pair[0]..pair[1]] {
                let nearest = from + way * ((point - from).dot(way) / way.length_squared()).clamp(0.0, 1.0);
                assert!(point.distance(nearest) <= 2.0_f64.sqrt() * TOLERANCE, "{point}");
            }
        }
    }
}
