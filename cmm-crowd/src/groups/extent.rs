//! The room that a formation takes.

use cmm_map::Position;
use serde::{Deserialize, Serialize};

use super::layout::FormationSlot;
use super::track::Sample;

/// In radii: the least distance between the centres of two who walk abreast.
const ABREAST: f32 = 2.3;
const FEW: usize = 4;
/// In metres, from a body to the wall.
const MARGIN: f32 = 0.1;

/// In metres, from its origin to the centres of its outermost slots.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Extent {
    pub front: f32,
    pub back: f32,
    pub half_width: f32,
    /// The share of its width that it can be pressed into.
    least_squeeze: f32,
    /// To each side of a file, for others to pass it. A short one, which is soon through, needs none.
    passing_room: f32,
    /// Of its largest member.
    pub radius: f32,
    pub spacing: f32,
}

impl Extent {
    pub fn of(slots: &[FormationSlot], radius: f32, spacing: f32) -> Self {
        let most = |of: fn(&FormationSlot) -> f32| slots.iter().map(of).fold(0.0, f32::max);
        let pairs = slots
            .iter()
            .enumerate()
            .flat_map(|(index, one)| slots[..index].iter().map(|other| one.offset - other.offset));
        let least = ABREAST * radius;
        let squeezes = pairs.map(|apart| (least * least - apart.x * apart.x).max(0.0).sqrt() / apart.y.abs().max(1e-3));
        Self {
            front: most(|slot| slot.offset.x),
            back: most(|slot| -slot.offset.x),
            half_width: most(|slot| slot.offset.y.abs()),
            least_squeeze: squeezes.fold(0.0, f32::max).min(1.0),
            passing_room: if slots.len() > FEW { 0.5 * ABREAST * radius } else { 0.0 },
            radius,
            spacing,
        }
    }

    /// A member within this of its origin is among the others.
    pub fn near(self) -> f32 {
        glam::Vec2::new(self.front.max(self.back), self.half_width).length() + 3.0 * self.spacing
    }

    /// The share of its width that it has between walls so far to either side.
    pub fn squeeze(self, room: f32) -> f32 {
        ((room - self.radius - MARGIN) / self.half_width.max(1e-3)).clamp(0.0, 1.0)
    }

    pub fn fits(self, sample: &Sample, is_barred: impl Fn([Position; 2]) -> bool) -> bool {
        let half_width = (self.half_width * self.least_squeeze).max(self.passing_room);
        let aside = (sample.way.perp() * self.half_width * self.squeeze(sample.clearance)).as_dvec2();
        sample.clearance >= half_width + self.radius + MARGIN
            && ![aside, -aside]
                .into_iter()
                .any(|aside| is_barred([sample.place(), Position::new(sample.point + aside, sample.place().height())]))
    }
}
