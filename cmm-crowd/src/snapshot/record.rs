//! From a crowd to its record.

use super::convert::Storable;
use super::envelope::generator_state;
use super::stored::{v2, values};
use crate::crowd::Crowd;
use crate::groups::{Phase, Squad, Tie};
use crate::passages::right_of_way::Mode;
use crate::store::roster::Status;

pub fn record(crowd: &Crowd) -> v2::Record {
    let flights = crowd.flights.list.iter().map(Storable::store).collect();
    v2::Record {
        options: crowd.options.store(),
        profile_count: crowd.planning.profiles.len() as u64,
        clock: crowd.clock,
        random: generator_state(&crowd.random),
        doors: crowd.doors.is_open.clone(),
        generations: crowd.roster.slots.iter().map(|slot| slot.generation).collect(),
        vacant: crowd.roster.vacant.clone(),
        agents: (0..crowd.len()).map(|index| agent(crowd, index)).collect(),
        groups: crowd.groups.squads.iter().map(squad).collect(),
        next_group: crowd.groups.next_id,
        flights: values::Flights { list: flights, next_id: crowd.flights.next_id },
    }
}

fn agent(crowd: &Crowd, index: usize) -> v2::Agent {
    let (body, press) = (&crowd.columns.bodies[index], &crowd.columns.presses[index]);
    let slot = &crowd.roster.slots[body.slot as usize];
    let activity = match (slot.status, slot.link(), &slot.onward) {
        (Status::AtLink, Some((link, far_end)), Some(onward)) => {
            v2::Activity::AtLink { link, far_end: far_end.store(), across_at: onward.across_at }
        }
        (Status::Barred, ..) => v2::Activity::WithoutRoute,
        (Status::Beside, ..) => v2::Activity::BesideLeader,
        _ if press.mode != Mode::Walking => v2::Activity::Standing { mark: press.mark },
        _ => v2::Activity::Walking { is_stuck: slot.guide().progress.is_stuck() },
    };
    v2::Agent {
        slot: body.slot,
        key: body.key,
        position: crowd.columns.position(&crowd.map, index).store(),
        velocity: crowd.columns.velocities[index].into(),
        radius: body.radius,
        speed: body.speed,
        acceleration: body.acceleration,
        priority: body.priority,
        boldness: body.boldness,
        lane: slot.lane,
        variation: slot.variation,
        profile: slot.profile.map(|profile| profile.0),
        goal: slot.goal.store(),
        stage: slot.stage,
        trips: slot.trips,
        destination: slot.destination().map(|place| (place.store(), slot.target)),
        activity,
    }
}

fn squad(squad: &Squad) -> v2::Squad {
    let members = squad.members.iter().map(|member| v2::Member {
        id: member.id.store(),
        role: member.role,
        own_boldness: member.own_boldness,
        heading: member.heading.into(),
        progress: match member.tie {
            Tie::Led | Tie::Rejoining => v2::Progress::WithGroup,
            Tie::Released => v2::Progress::FinishingAlone,
            Tie::Arrived => v2::Progress::Arrived,
        },
    });
    let is_resting = squad.phase == Phase::Resting;
    let post = squad.track.as_ref().filter(|_| is_resting).map(|track| {
        let last = track.sample(track.last());
        let place = values::Position { point: track.end().into(), height: last.place().height() };
        (place, squad.drill.post.map_or(last.way, |post| post.0).into())
    });
    v2::Squad {
        id: squad.id.0,
        group: squad.group.store(),
        members: members.collect(),
        stage: squad.stage,
        trips: squad.trips,
        destination: squad.destination.map(|(place, target)| (place.store(), target)),
        beyond_link: squad.beyond_link.map(|place| place.store()),
        is_resting,
        post,
    }
}
