//! Coherent groups, after Kamphuis and Overmars: lanes within a width, and a front that waits.

use super::member::{Member, Order, Stance, Tie};
use super::track::{SPACING, Track};
use crate::store::columns::Fence;

/// The front stops at this share of the area, which leaves some for a rear that is pushed back.
const FULL: f32 = 0.92;
/// In metres, over which it slows down.
const BRAKING: f32 = 1.5;
/// Lanes cover this share of the width, which leaves some for swerving.
const LANES: f32 = 0.6;
/// A member turns back in when its centre is this many radii from the edge.
const ASTRAY: f32 = 2.0;
/// In metres from the edge, where it can go no further out. It walks about so far between two orders.
const FENCE: f32 = 0.3;
/// In square radii, the area for each member below which none holds back more than it must.
const CRAMPED: f32 = 14.0;
/// Of 2³². Its multiples spread evenly.
const GOLDEN_RATIO: u32 = 0x9E37_79B9;
/// Below this share of its speed a member stands, and can then be moved on by those behind.
const CRAWL: f32 = 0.12;

/// Gives the members lanes in the order in which they stand, so that none has to cross another.
pub fn choose_lanes(members: &mut [Member]) {
    let mut order = Vec::from_iter(0..members.len());
    order.sort_by(|&a, &b| members[a].aside.total_cmp(&members[b].aside));
    for (rank, index) in order.into_iter().enumerate() {
        members[index].lane = (2 * rank + 1) as f32 / members.len() as f32 - 1.0;
    }
}

pub fn steer(members: &mut [Member], track: &Track, [rear, front]: [f32; 2], area: f32) {
    let (start, count) = (track.area_at(rear), members.len() as f32);
    for member in members.iter_mut().filter(|member| member.tie == Tie::Led && member.order == Order::CarryOn) {
        let (along, ahead) = member.look_ahead(track);
        let (room, Stance { radius, speed, .. }) = (track.room(ahead), member.now);
        let (used, half_lanes) = (track.area_at(member.along) - start, LANES * (room - radius).max(0.0));
        // Where there is room to pass, each stops at its own share of the area. Otherwise all but the
        // slowest would walk in one row at the front.
        let spare =
            (FULL * area - count * CRAMPED * radius * radius).max(0.0) * (room / radius / 4.0 - 1.0).clamp(0.0, 1.0);
        let limit = FULL * area - spare * (member.id.slot.wrapping_mul(GOLDEN_RATIO) as f32 / u32::MAX as f32);
        let pace = ((limit - used) / (2.0 * room * BRAKING).min(area / 3.0).max(1e-3)).min(1.0);
        // Swerving and giving way know nothing of the limits, so near one they are fenced in.
        let (way, clearance) = (track.sample(member.sample).way, track.sample(member.sample).clearance);
        let is_at_side =
            member.aside.abs() > (track.half_width - radius - FENCE).max(FENCE).min(clearance - radius / 2.0);
        let lengthwise =
            f32::from(used > FULL * area) - f32::from(track.area_at(front) - track.area_at(member.along) > FULL * area);
        // Behind the track's start and outside a bend, it is further off than it is aside.
        let (outwards, distance) = member.offset_from(track.sample(member.sample)).normalize_and_length();
        let is_beyond = distance > (track.half_width - radius - FENCE).max(member.aside.abs() + SPACING);
        let sideways = if is_beyond { outwards } else { way.perp() * member.aside.signum() * f32::from(is_at_side) };
        member.fence = Fence::against([way * lengthwise, sideways]);
        member.order = if is_beyond {
            Order::Walk(-outwards * distance, speed)
        } else if member.aside.abs() > track.half_width - ASTRAY * radius && member.aside.abs() > half_lanes + radius {
            Order::Walk(
                member.way_to(track, member.along + 0.5 * pace.max(0.0), member.aside.signum() * half_lanes),
                speed,
            )
        } else if used > area && spare > 0.0 {
            Order::Walk(
                member.way_to(track, member.along - 1.0, member.aside.clamp(-half_lanes, half_lanes)),
                speed / 2.0,
            )
        } else if pace < CRAWL {
            Order::Wait
        } else {
            Order::Walk(member.way_to(track, along, member.lane * half_lanes), speed * pace)
        };
    }
}
