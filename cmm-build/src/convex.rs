//! Cuts convex polygons. They run anticlockwise, and lengths are in metres.

use glam::{DVec2, DVec3};
use smallvec::SmallVec;

/// A corner this near to a line is on it, so no cut leaves a piece that is thinner than this all along.
pub const ON_LINE: f64 = 8e-6;

pub type Polygon = SmallVec<[DVec2; 4]>;

pub fn sides<T: Copy>(corners: &[T]) -> impl Iterator<Item = [T; 2]> + Clone {
    (0..corners.len()).map(|index| [corners[index], corners[if index + 1 == corners.len() { 0 } else { index + 1 }]])
}

pub fn area(corners: &[DVec2]) -> f64 {
    sides(corners).map(|[a, b]| (a - corners[0]).perp_dot(b - corners[0])).sum::<f64>() / 2.0
}

/// The part of a polygon in space where a linear function is at most 0.
pub fn clip(corners: &[DVec3], function: impl Fn(DVec3) -> f64) -> SmallVec<[DVec3; 6]> {
    let mut kept = SmallVec::new();
    for [a, b] in sides(corners) {
        let (before, after) = (function(a), function(b));
        kept.extend((before <= 0.0).then_some(a));
        kept.extend((before * after < 0.0).then(|| a.lerp(b, before / (before - after))));
    }
    kept
}

/// The shares of a line, among those of `span`, at which a value that changes evenly from end to end is in a range.
pub fn span_within(span: [f64; 2], [first, last]: [f64; 2], [least, most]: [f64; 2]) -> Option<[f64; 2]> {
    if first == last {
        return (least..=most).contains(&first).then_some(span);
    }
    let [one, other] = [least, most].map(|bound| (bound - first) / (last - first));
    Some([span[0].max(one.min(other)), span[1].min(one.max(other))]).filter(|[from, to]| from < to)
}

#[derive(Clone, Copy)]
pub struct HalfPlane {
    /// A unit vector that points out of it.
    pub normal: DVec2,
    pub offset: f64,
}

pub enum Split {
    Inside,
    Outside,
    Across { inside: Polygon, outside: Polygon },
}

impl HalfPlane {
    pub fn left_of([from, to]: [DVec2; 2]) -> Self {
        let normal = (from - to).perp().normalize();
        Self { normal, offset: normal.dot(from) }
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { offset: self.offset + margin, ..self }
    }

    /// Negative inside.
    #[inline]
    pub fn distance(self, point: DVec2) -> f64 {
        self.normal.dot(point) - self.offset
    }

    #[inline]
    pub fn misses(self, polygon: &[DVec2]) -> bool {
        polygon.iter().all(|&corner| self.distance(corner) >= -ON_LINE)
    }

    pub fn split(self, polygon: &[DVec2]) -> Split {
        if self.misses(polygon) {
            return Split::Outside;
        } else if polygon.iter().all(|&corner| self.distance(corner) <= ON_LINE) {
            return Split::Inside;
        }
        let (mut inside, mut outside) = (Polygon::new(), Polygon::new());
        let side_of = |distance: f64| i32::from(distance > ON_LINE) - i32::from(distance < -ON_LINE);
        let count = polygon.len();
        let side_at = |index: usize| side_of(self.distance(polygon[index % count]));
        for (index, [a, b]) in sides(polygon).enumerate() {
            let (own, next) = (side_at(index), side_at(index + 1));
            // Of several corners in a row that are on the line, the first is where it is cut.
            let onward = (index..).map(side_at).find(|&side| side != 0).unwrap_or_default();
            let is_cut = own == 0 && side_at(index + count - 1) == -onward;
            inside.extend((onward < 0 || is_cut).then_some(a));
            outside.extend((onward > 0 || is_cut).then_some(a));
            if own * next < 0 {
                let crossing = a.lerp(b, self.distance(a) / (self.distance(a) - self.distance(b)));
                inside.push(crossing);
                outside.push(crossing);
            }
        }
        Split::Across { inside, outside }
    }
}

/// The part of a polygon that is in all of some half-planes.
pub fn intersection(polygon: &[DVec2], planes: impl IntoIterator<Item = HalfPlane>) -> Option<Polygon> {
    planes.into_iter().try_fold(Polygon::from_slice(polygon), |rest, plane| match plane.split(&rest) {
        Split::Inside => Some(rest),
        Split::Outside => None,
        Split::Across { inside, .. } => Some(inside),
    })
}
