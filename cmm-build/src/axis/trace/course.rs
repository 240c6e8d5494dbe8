//! The course of a disc that rolls between two sites, and when it runs into something.
//!
//! Every question comes down to where a quadratic in t falls through zero.

use cmm_map::internal::Site;
use glam::DVec2;

use crate::axis::wall_index::{Line, WallIndex};
use crate::exact::turn;

/// The disc's centre is `origin + velocity·t + bend·t²`.
pub struct Course {
    origin: DVec2,
    velocity: DVec2,
    bend: DVec2,
    /// A corner that the disc touches all the way.
    focus: Option<DVec2>,
    /// If it touches a wall all the way, the radius as a polynomial in t, constant term first.
    radius: Option<[f64; 3]>,
}

/// Where `c + b·t + a·t²` falls through zero. If it never does, this is not finite.
#[inline]
fn falling_root([c, b, a]: [f64; 3]) -> f64 {
    let root = (b * b - 4.0 * a * c).sqrt();
    // Each form avoids the other's cancellation.
    if b <= 0.0 { 2.0 * c / (root - b) } else { -(b + root) / (2.0 * a) }
}

impl Course {
    /// A disc that grows out of a point of a wall.
    pub fn out_of(wall: &Line, foot: DVec2) -> Self {
        Self {
            origin: foot,
            velocity: wall.along.perp(),
            bend: DVec2::ZERO,
            focus: None,
            radius: Some([0.0, 1.0, 0.0]),
        }
    }

    /// Starts at the point of the bisector that is next to `from`, so that errors do not add up.
    pub fn between(walls: &WallIndex, [right, left]: [Site; 2], from: DVec2) -> Self {
        let (r, l) = (walls.line(right), walls.line(left));
        match (right.is_corner(), left.is_corner()) {
            (true, true) => {
                let (middle, velocity) = (r.start.midpoint(l.start), (r.start - l.start).perp().normalize());
                let origin = middle + velocity * (from - middle).dot(velocity);
                Self { origin, velocity, bend: DVec2::ZERO, focus: Some(r.start), radius: None }
            }
            (true, false) => Self::parabola(walls, left, right, -1.0, from),
            (false, true) => Self::parabola(walls, right, left, 1.0, from),
            (false, false) if r.next as usize == left.index() => Self::between_walls(r, l, Some(l.start), from),
            (false, false) if l.next as usize == right.index() => Self::between_walls(r, l, Some(r.start), from),
            (false, false) => Self::between_walls(r, l, None, from),
        }
    }

    /// `tip` is the corner that the walls share, if they do.
    fn between_walls(right: &Line, left: &Line, tip: Option<DVec2>, from: DVec2) -> Self {
        /// Below this, the walls are so nearly in line that moving onto their bisector would add
        /// more error than it removes.
        const LEAST_SPREAD: f64 = 1e-6;
        let height = |wall: &Line, point: DVec2| wall.along.perp_dot(point - wall.start);
        let (difference, sum) = (right.along - left.along, right.along + left.along);
        let spread = difference.length_squared();
        let velocity =
            if spread > 1.0 { difference } else { sum.perp() * sum.perp_dot(difference).signum() }.normalize();
        let origin = match tip {
            Some(tip) => tip + velocity * (from - tip).dot(velocity),
            None if spread < LEAST_SPREAD => from,
            None => from - difference.perp() * ((height(right, from) - height(left, from)) / spread),
        };
        let radius = [height(right, origin), right.along.perp_dot(velocity), 0.0];
        Self { origin, velocity, bend: DVec2::ZERO, focus: None, radius: Some(radius) }
    }

    /// `way` is 1 if the disc rolls in the wall's own direction, and −1 if against it.
    fn parabola(walls: &WallIndex, wall: Site, corner: Site, way: f64, from: DVec2) -> Self {
        let (line, focus, [a, b]) = (walls.line(wall), walls.line(corner).start, walls.wall_ends(wall.index()));
        let (along, up) = (line.along * way, line.along.perp());
        let height = turn(a, b, walls.corners[corner.index()]) as f64 / line.length;
        let mut x = (from - focus).dot(along);
        // On the steep flanks, the height tells the place better.
        if x.abs() > height {
            x = (height * (2.0 * (from - focus).dot(up) + height)).max(0.0).sqrt().copysign(x);
        }
        let radius = [(x * x + height * height) / (2.0 * height), x / height, 0.5 / height];
        let origin = focus + along * x + up * (radius[0] - height);
        Self {
            origin,
            velocity: along + up * radius[1],
            bend: up * radius[2],
            focus: Some(focus),
            radius: Some(radius),
        }
    }

    #[inline]
    pub fn centre(&self, t: f64) -> DVec2 {
        self.origin + (self.velocity + self.bend * t) * t
    }

    #[inline]
    pub fn speed(&self, t: f64) -> f64 {
        (self.velocity + self.bend * (2.0 * t)).length()
    }

    /// The centre's height over the line through `point`, measured along `normal`.
    #[inline]
    fn height_over(&self, point: DVec2, normal: DVec2) -> [f64; 3] {
        [self.origin - point, self.velocity, self.bend].map(|term| term.dot(normal))
    }

    /// When the centre crosses the line through `point`, against `normal`.
    #[inline]
    pub fn crosses(&self, point: DVec2, normal: DVec2) -> f64 {
        falling_root(self.height_over(point, normal))
    }

    /// When the disc runs into a point.
    #[inline]
    pub fn meets_point(&self, point: DVec2) -> f64 {
        match (self.focus, self.radius) {
            (Some(focus), _) => self.crosses(focus.midpoint(point), focus - point),
            (None, radius) => {
                let (offset, [r0, r1, _]) = (self.origin - point, radius.unwrap_or_default());
                falling_root([
                    offset.length_squared() - r0 * r0,
                    2.0 * (offset.dot(self.velocity) - r0 * r1),
                    1.0 - r1 * r1,
                ])
            }
        }
    }

    /// When the disc runs into a wall's endless line from the walkable side.
    #[inline]
    pub fn meets_line(&self, wall: &Line) -> f64 {
        let [h0, h1, h2] = self.height_over(wall.start, wall.along.perp());
        match (self.radius, self.focus) {
            (Some([r0, r1, r2]), _) => falling_root([h0 - r0, h1 - r1, h2 - r2]),
            (None, focus) => {
                let offset = self.origin - focus.unwrap_or_default();
                let t = falling_root([
                    h0 * h0 - offset.length_squared(),
                    2.0 * (h0 * h1 - offset.dot(self.velocity)),
                    h1 * h1 - 1.0,
                ]);
                if h0 + h1 * t > 0.0 { t } else { f64::NAN }
            }
        }
    }
}
