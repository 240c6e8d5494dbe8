//! Exact predicates on grid points. `Grid::MAX_STEPS` keeps each product within an `i64`.

use cmm_map::internal::GridPoint;
use glam::{DVec2, I64Vec2, IVec2};

pub fn vector(from: GridPoint, to: GridPoint) -> I64Vec2 {
    (IVec2::from(to) - IVec2::from(from)).into()
}

/// Twice the area of the triangle; positive if `c` is left of the line from `a` to `b`.
pub fn turn(a: GridPoint, b: GridPoint, c: GridPoint) -> i64 {
    vector(a, b).perp_dot(vector(a, c))
}

pub fn real(point: GridPoint) -> DVec2 {
    IVec2::from(point).into()
}

/// The grid point nearest to where two segments cross, if each has one end on each side of the other.
pub fn crossing([a, b]: [GridPoint; 2], [c, d]: [GridPoint; 2]) -> Option<GridPoint> {
    let (side_a, side_b) = (turn(c, d, a), turn(c, d, b));
    if side_a.signum() * side_b.signum() >= 0 || turn(a, b, c).signum() * turn(a, b, d).signum() >= 0 {
        return None;
    }
    let (part, whole) = (i128::from(side_a.abs()), i128::from((side_a - side_b).abs()));
    Some([0, 1].map(|k| a[k] + (2 * i128::from(b[k] - a[k]) * part + whole).div_euclid(2 * whole) as i32))
}
