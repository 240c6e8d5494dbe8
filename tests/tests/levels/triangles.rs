//! Holds a map against the triangles of its scene, by brute force.

use cmm_map::{CorridorMap, DVec2, DVec3};
use cmm_query::Path;

pub struct Triangles<'a>(pub &'a [[DVec3; 3]]);

const STEP: f64 = 0.4;
const HEADROOM: f64 = 1.8;
const GAP: f64 = 0.2;

fn ring(radius: f64) -> impl Iterator<Item = DVec2> {
    (0..16).map(move |turn| DVec2::from_angle(0.1 + f64::from(turn) * std::f64::consts::FRAC_PI_8) * radius)
}

impl Triangles<'_> {
    /// The shares of a line at which it goes through a triangle, each with that triangle's normal.
    fn crossings(&self, from: DVec3, to: DVec3) -> impl Iterator<Item = (f64, DVec3)> {
        let (min, max) = (from.min(to), from.max(to));
        let near = self
            .0
            .iter()
            .filter(move |[a, b, c]| a.min(*b).min(*c).cmple(max).all() && a.max(*b).max(*c).cmpge(min).all());
        near.filter_map(move |&[a, b, c]| {
            let parts = glam::DMat3::from_cols(b - a, c - a, from - to).try_inverse()? * (from - a);
            (parts.min_element() >= 0.0 && parts.x + parts.y <= 1.0 && parts.z <= 1.0)
                .then(|| (parts.z, (b - a).cross(c - a).normalize()))
        })
    }

    fn has_ground(&self, at: DVec3, within: f64) -> bool {
        self.crossings(at - DVec3::Z * within, at + DVec3::Z * within).next().is_some()
    }

    /// Within 5 cm; or else it is at a step or over a gap, and the ground at that height is close by.
    fn carries(&self, at: DVec3) -> bool {
        let beside =
            |reach: f64, within: f64| ring(reach).any(|offset| self.has_ground(at + offset.extend(0.0), within));
        self.has_ground(at, 0.05)
            || beside(0.01, STEP)
            || [0.03, 0.06, 0.1, 0.15, GAP, 1.2 * GAP].into_iter().any(|reach| beside(reach, 0.05 + reach))
    }

    /// For a place that is clear of the walls.
    pub fn assert_walkable(&self, at: DVec3) {
        assert!(self.carries(at), "there is no ground at {at}");
        assert!(
            self.crossings(at + DVec3::Z * (STEP + 0.01), at + DVec3::Z * (HEADROOM - 0.01)).next().is_none(),
            "no headroom at {at}"
        );
    }

    pub fn assert_followed(&self, path: &Path) {
        let points = Vec::from_iter(path.positions().map(|at| at.extend(at.height().unwrap())));
        for line in points.windows(2) {
            let pieces = (line[0].distance(line[1]) / 0.2).ceil().clamp(1.0, 20.0);
            for at in (0..=pieces as u32).map(|piece| line[0].lerp(line[1], f64::from(piece) / pieces)) {
                assert!(self.carries(at), "{at} is off the ground, on {line:?}");
            }
            assert!(
                self.crossings(line[0] + DVec3::Z, line[1] + DVec3::Z).next().is_none(),
                "{line:?} goes through something"
            );
        }
    }

    /// No wall stands in the middle of open, gentle ground.
    pub fn assert_walls_have_causes(&self, map: &CorridorMap) {
        let (walls, axis) = (map.walls(), map.axis());
        let mut is_seen = vec![false; walls.len()];
        for half in (0..axis.halves.len() as u32).map(cmm_map::internal::HalfId) {
            let own = axis.half(half);
            if own.site.is_corner() || std::mem::replace(&mut is_seen[own.site.index()], true) {
                continue;
            }
            let foot = own.foot.midpoint(own.last_foot());
            let at = foot.extend(map.position_at(half, foot).height().unwrap());
            let is_gentle = |offset: DVec2| {
                let middle = at + offset.extend(0.0);
                self.crossings(middle - DVec3::Z * 0.15, middle + DVec3::Z * 0.15).any(|hit| hit.1.z > 0.75)
            };
            let (min, max) = (at + DVec3::new(-0.25, -0.25, 0.2), at + DVec3::new(0.25, 0.25, HEADROOM + 0.3));
            let is_near = |[a, b, c]: &[DVec3; 3]| {
                let reach = (b - a).cross(c - a).abs().dot(max - min) / 2.0;
                a.min(*b).min(*c).cmple(max).all()
                    && a.max(*b).max(*c).cmpge(min).all()
                    && (b - a).cross(c - a).dot(min.midpoint(max) - a).abs() <= reach
            };
            let is_open = [0.002, 0.05, 0.25].into_iter().flat_map(ring).all(is_gentle) && !self.0.iter().any(is_near);
            assert!(!is_open, "nothing makes the wall at {at}");
        }
    }
}
