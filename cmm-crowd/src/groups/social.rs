//! Social groups: the forces of Moussaïd and others (2010), weighed by Qiu's influence matrix.

use glam::Vec2;

use super::kinds::Kind;
use super::member::{Member, Order, Tie};
use super::track::Track;

// The paper's strengths: for each second and radian, and in m/s².
const GAZE: f32 = 4.0;
const ATTRACTION: f32 = 3.0;
const REPULSION: f32 = 1.0;
/// In metres, the gap between bodies below which they repel. It gives the paper's 0.8 m between centres.
const ELBOW_ROOM: f32 = 0.3;
/// In seconds. A force shifts the velocity that a walker settles at by this much of it.
const RELAXATION: f32 = 0.5;
/// In metres. The paper's forces switch on at once, which would shake a walker who looks a few times a second.
const ONSET: f32 = 0.6;
/// They walk at this share of the slowest one's speed, so that it can catch up.
const STROLL: f32 = 0.92;

/// The width that they use where there is room.
pub fn width(count: usize) -> f32 {
    (count as f32).min(2.0 * (count as f32).sqrt()) + 0.6
}

fn influence(kind: &Kind, on: usize, by: usize) -> f32 {
    match kind {
        _ if on == by => 0.0,
        Kind::Social(Some(rows)) => rows[on][by] as f32,
        Kind::Led => f32::from(by == 0),
        _ => 1.0,
    }
}

/// `openness` is the share of their width that strangers leave them.
pub fn steer(members: &mut [Member], kind: &Kind, track: &Track, rear: f32, openness: f32) {
    let (count, stroll) =
        (members.len(), members.iter().map(|member| member.now.speed).fold(f32::MAX, f32::min) * STROLL);
    let half_span = (width(count) - 1.6).max(1.0) / 2.0;
    for index in 0..count {
        let member = &members[index];
        if member.tie != Tie::Led || member.order != Order::CarryOn {
            continue;
        }
        let (along, ahead) = member.look_ahead(track);
        let bound = ((track.room(ahead) - member.now.radius - 0.1) * openness).max(0.0);
        let offset = member.way_to(track, along, member.aside.clamp(-bound, bound));
        let way = offset.normalize_or_zero();

        let (mut centre, mut weight, mut force) = (Vec2::ZERO, 0.0, Vec2::ZERO);
        for (by, other) in members.iter().enumerate().filter(|(by, other)| *by != index && other.tie == Tie::Led) {
            let (toward, pull) = ((other.now.position - member.now.position).as_vec2(), influence(kind, index, by));
            let (direction, distance) = toward.normalize_and_length();
            (centre, weight) = (centre + toward * pull.max(0.0), weight + pull.max(0.0));
            let apart = member.now.radius + other.now.radius + ELBOW_ROOM - pull.min(0.0);
            force -= direction * REPULSION * ((apart - distance) / (ONSET / 2.0)).clamp(0.0, 1.0);
        }
        if weight > 0.0 {
            // The group's centre includes the member itself.
            let (direction, distance) = (centre / (weight + 1.0)).normalize_and_length();
            force +=
                direction * ATTRACTION * weight.min(1.0) * ((distance - half_span) / (2.0 * ONSET)).clamp(0.0, 1.0);
            // The sine stands in for the angle by which the centre lies behind its shoulder.
            let turn = (-ahead.way.dot(direction)).max(0.0) * (distance / ONSET).min(1.0);
            force -= way * (GAZE * turn * stroll * openness * openness).min(stroll / RELAXATION);
        }
        // Nobody leaves the last behind, and nobody passes a leader.
        let mut pace = (rear + 2.0 + count as f32 * 0.9 - member.along).clamp(0.0, 1.0);
        if *kind == Kind::Led && index > 0 && members[0].tie == Tie::Led {
            pace = pace.min((members[0].along - 0.3 - member.along) / ONSET).max(0.0);
        }
        let mut wish = (way * stroll + force * RELAXATION) * pace;
        wish -= way * way.dot(wish).min(0.0);
        let (direction, speed) = wish.normalize_and_length();
        members[index].order = if speed < 0.08 { Order::Wait } else { Order::Walk(direction * offset.length(), speed) };
    }
}
