//! From a crowd to its record.

use super::convert::Storable;
use super::envelope::generator_state;
use super::stored::{v2, v3, values};
use crate::api::goal::Target;
use crate::flight::Flights;
use crate::groups::{Groups, Phase, Squad, Tie};
use crate::store::control::Control;
use crate::store::intent::Mode;
use crate::store::roster::{Activity, Crossing};
use crate::world::World;

pub fn record(world: &World, groups: &Groups, flights: &Flights) -> v2::Record {
    v2::Record {
        options: world.options.store(),
        profile_count: world.planning.profiles.len() as u64,
        clock: world.clock,
        random: generator_state(&world.random),
        doors: world.doors.is_open.clone(),
        generations: world.roster.slots.iter().map(|slot| slot.generation).collect(),
        vacant: world.roster.vacant.clone(),
        agents: (0..world.columns.len()).map(|index| agent(world, index)).collect(),
        groups: groups.squads.iter().map(squad).collect(),
        next_group: groups.next_id,
        flights: values::Flights { list: flights.list.iter().map(Storable::store).collect(), next_id: flights.next_id },
    }
}

fn agent(world: &World, index: usize) -> v2::Agent {
    let (body, press) = (&world.columns.bodies[index], &world.columns.presses[index]);
    let slot = &world.roster.slots[body.slot as usize];
    let activity = match (slot.activity, slot.crossing.as_deref()) {
        (Activity::AtLink, Some(&Crossing { link, far_end, across_at })) => {
            v2::Activity::AtLink { link, far_end: far_end.store(), across_at }
        }
        (Activity::Barred, _) => v2::Activity::WithoutRoute,
        (Activity::Beside, _) => v2::Activity::BesideLeader,
        (activity, _) if press.mode != Mode::Walking || activity == Activity::Returning => {
            v2::Activity::Standing { mark: press.mark }
        }
        _ => v2::Activity::Walking { is_stuck: slot.guide().progress.is_stuck() },
    };
    v2::Agent {
        slot: body.slot,
        key: body.key,
        position: world.columns.position(&world.map, index).store(),
        velocity: world.columns.velocities[index].into(),
        radius: body.radius,
        speed: body.speed,
        acceleration: body.acceleration,
        priority: body.priority,
        boldness: body.boldness,
        lane: slot.lane,
        variation: slot.variation,
        profile: slot.profile.map(|profile| profile.0),
        goal: slot.itinerary.goal.store(),
        stage: slot.itinerary.stage,
        trips: slot.itinerary.trips,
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
        (place, squad.drill.post.as_ref().map_or(last.way, |post| post.facing).into())
    });
    v2::Squad {
        id: squad.id.0,
        group: values::Group { goal: squad.itinerary.goal.store(), ..squad.group.store() },
        members: members.collect(),
        stage: squad.itinerary.stage,
        trips: squad.itinerary.trips,
        destination: squad.destination.map(|(place, target)| (place.store(), target)),
        beyond_link: squad.beyond_link.map(|place| place.store()),
        is_resting,
        post,
    }
}

pub fn additions(world: &World) -> v3::Additions {
    let mut parameters = world.options.parameters;
    let slots = || world.columns.bodies.iter().map(|body| (body.slot, &world.roster.slots[body.slot as usize]));
    let on_paths = slots().filter(|entry| matches!(entry.1.target(), Some(Target::Path(_))));
    let control = |(&slot, control): (&u32, &Control)| v3::Control {
        slot,
        is_held: control.is_held,
        is_paused: control.pause.is_some(),
        is_manual: control.is_manual,
        knock: control.knock.into(),
        layers: control.layers.own,
        mask: control.layers.mask,
        facing: control.facing.into(),
        turn_rate: control.turn_rate,
        wanted_facing: control.wanted_facing.map(Into::into),
    };
    v3::Additions {
        stopping_distances: slots().map(|entry| entry.1.stopping_distance).collect(),
        have_arrived: slots().map(|entry| entry.1.has_arrived).collect(),
        path_starts: on_paths.map(|(slot, state)| (slot, state.points_passed())).collect(),
        controls: world.controls.iter().map(control).collect(),
        link_capacities: world.link_capacities.clone().into_iter().collect(),
        parameters: (parameters.entries().into_iter().map(|(name, value, _)| (name.into(), *value)))
            .chain(world.options.along_slope.then(|| (v3::ALONG_SLOPE.into(), 1.0)))
            .collect(),
        urgencies: world.columns.bodies.iter().map(|body| body.urgency).collect(),
    }
}
