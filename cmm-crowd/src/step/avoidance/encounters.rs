//! Which of those who are near each other may touch, and which can see each other.

use super::Surroundings;
use crate::simd::Real;
use crate::store::chunk::Encounter;
use crate::store::walls::WallSense;

/// Bodies whose present velocities leave less of a gap than this after a step may touch in it.
pub fn touching_gap(dt: f32) -> f32 {
    0.03 + 0.9 * dt
}

impl Surroundings<'_> {
    /// The chunk starts at agent `first`.
    #[inline(never)]
    pub fn list_touches(&self, first: usize, near: &[Encounter], touches: &mut Vec<Encounter>) {
        let (dt, gap) = (self.turn.dt, touching_gap(self.turn.dt));
        keep(near, touches, |Encounter { lane, other }| {
            let (own, other) = (self.view.seen(first + lane as usize), self.view.seen(other as usize));
            let (now, apart) = (other.position - own.position, own.radius + gap + other.radius);
            let after = now + other.velocity * dt - own.velocity * dt;
            // Fast bodies could pass right through each other, and the product is then negative.
            (now.length_squared().least(after.length_squared()) < apart * apart) | (now.dot(after) <= 0.0)
        });
    }

    #[inline(never)]
    pub fn list_meetings(&self, first: usize, walls: &[WallSense], near: &[Encounter], meetings: &mut Vec<Encounter>) {
        keep(near, meetings, |Encounter { lane, other }| {
            let (own, other) = (self.view.seen(first + lane as usize), self.view.seen(other as usize));
            let (toward, radii) = (other.position - own.position, own.radius + other.radius);
            // Bodies that touch round a corner are in sight, whatever the line of its wall says.
            !walls[lane as usize].hides(toward) | (toward.length_squared() < radii * radii)
        });
    }
}

/// Without a branch, which would often be guessed wrongly.
#[inline(always)]
fn keep(all: &[Encounter], kept: &mut Vec<Encounter>, is_kept: impl Fn(Encounter) -> bool) {
    kept.clear();
    kept.extend_from_slice(all);
    let mut count = 0;
    for &encounter in all {
        kept[count] = encounter;
        count += usize::from(is_kept(encounter));
    }
    kept.truncate(count);
}
