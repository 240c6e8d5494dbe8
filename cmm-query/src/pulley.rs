//! What a taut path bends round.

use cmm_map::internal::HalfId;
use glam::DVec2;

use crate::atlas::angle_of;

/// A corner with the character's radius round it, or a point.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pulley {
    pub centre: DVec2,
    /// Positive if the path keeps it on the left, negative on the right, and 0 for a point.
    pub radius: f64,
}

impl Pulley {
    #[inline]
    pub fn point(centre: DVec2) -> Self {
        Self { centre, radius: 0.0 }
    }

    /// Where a path with this heading touches it.
    #[inline]
    pub fn touch(self, heading: DVec2) -> DVec2 {
        self.centre - heading.perp() * self.radius
    }

    /// The heading and length of the taut line to `other`, unless they are at one place.
    #[inline]
    pub fn tangent_to(self, other: Self) -> Option<(DVec2, f64)> {
        let (apart, aside) = (other.centre - self.centre, other.radius - self.radius);
        let length = (apart.length_squared() - aside * aside).max(0.0).sqrt();
        let square = length * length + aside * aside;
        (apart != DVec2::ZERO).then(|| ((apart * length - apart.perp() * aside) * (1.0 / square), length))
    }
}

/// A pulley of a path, and how the path gets to it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Bend {
    /// One that the pulley is in, or at.
    pub half: HalfId,
    pub pulley: Pulley,
    /// The off-map link that leads here, if it is not a walk.
    pub link: Option<u32>,
}

/// Calls `visit` with the points of the taut line round `bends`, which have no link among them.
/// `step` is the cosine and sine of the greatest turn between two points of an arc.
pub fn trace(bends: &[Bend], step: DVec2, mut visit: impl FnMut(DVec2)) {
    let mut arrival = None;
    for pair in bends.windows(2) {
        let pulley = pair[0].pulley;
        let Some((departure, _)) = pulley.tangent_to(pair[1].pulley) else { continue };
        let mut heading = arrival.replace(departure).unwrap_or(departure);
        visit(pulley.touch(heading));
        let turn = pulley.radius.signum();
        // Where the path only grazes the pulley, it can turn a hair the wrong way.
        if pulley.radius != 0.0 && (heading.dot(departure) < 0.0 || heading.perp_dot(departure) * turn > 1e-9) {
            while heading.dot(departure) < step.x {
                heading = step.with_y(step.y * turn).rotate(heading);
                visit(pulley.touch(heading));
            }
            visit(pulley.touch(departure));
        }
    }
    bends.last().into_iter().for_each(|last| visit(last.pulley.centre));
}

/// The step for [`trace`] with which no chord cuts more than `sag` into an arc of `radius`.
pub fn step_for(radius: f64, sag: f64) -> DVec2 {
    /// As shares of the radius. The upper bound keeps a small arc round, and the lower one keeps
    /// the number of chords finite for an absurd radius.
    const SAG_SHARE: [f64; 2] = [1e-9, 5e-3];
    let half_cos = 1.0 - (sag / radius).clamp(SAG_SHARE[0], SAG_SHARE[1]);
    let half_step = DVec2::new(half_cos, (1.0 - half_cos * half_cos).sqrt());
    half_step.rotate(half_step)
}

/// The angle between two unit vectors, within 1e-4.
#[inline]
pub fn angle_between(one: DVec2, other: DVec2) -> f64 {
    2.0 * f64::from(angle_of((one + other).length() / 2.0, (one - other).length() / 2.0))
}
