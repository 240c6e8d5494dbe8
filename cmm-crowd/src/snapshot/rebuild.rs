//! From a record to a crowd. Everyone stands where they stood, and plans again.

use cmm_map::{CorridorMap, Location, Position};
use cmm_query::internal::nearest_fit;
use glam::Vec2;
use rand_pcg::Pcg64Mcg;

use super::Restored;
use super::convert::Storable;
use super::envelope::refusal;
use super::stored::{v2, v3};
use crate::api::agent::Profile;
use crate::api::error::CrowdError;
use crate::api::goal::Goal;
use crate::api::ids::{AgentId, GroupId};
use crate::api::options::CrowdOptions;
use crate::flight::Airborne;
use crate::goals::settle;
use crate::groups::{Group, Member, Phase, Squad, Tie, Track};
use crate::store::columns::{Body, Row};
use crate::store::control::{Control, Layers};
use crate::store::guide::Progress;
use crate::store::intent::{Aim, Mode, Press};
use crate::store::itinerary::Itinerary;
use crate::store::roster::{Activity, Crossing, Need, VACANT};
use crate::store::route::origin;
use crate::store::walls::WallSense;
use crate::world::World;

pub fn unsound() -> CrowdError {
    refusal("its contents do not fit together")
}

/// On the map and with the profiles of `old`.
pub fn rebuild(old: &World, record: &v2::Record, additions: &v3::Additions) -> Result<Restored, CrowdError> {
    let world = old.emptied(None).ok_or_else(unsound)?;
    let mut restored = Restored { world, groups: Default::default(), flights: Default::default() };
    fill(&mut restored, record)?;
    add(&mut restored.world, additions);
    Ok(restored)
}

fn fill(Restored { world, groups, flights }: &mut Restored, record: &v2::Record) -> Result<(), CrowdError> {
    let mut slots = Vec::from_iter(record.agents.iter().map(|agent| agent.slot).chain(record.vacant.iter().copied()));
    slots.sort_unstable();
    if !slots.into_iter().eq(0..record.generations.len() as u32) || !record.clock.is_finite() {
        return Err(unsound());
    }
    let (threads, kernel) = (world.options.threads, world.options.kernel);
    world.options = CrowdOptions { threads, kernel, ..CrowdOptions::load(&record.options) };
    world.clock = record.clock;
    world.random = Pcg64Mcg::new(record.random);
    world.reset_doors(record.doors.clone());
    world.roster.slots.resize_with(record.generations.len(), Default::default);
    for (slot, &generation) in world.roster.slots.iter_mut().zip(&record.generations) {
        slot.generation = generation;
    }
    world.roster.indices = vec![VACANT; record.generations.len()];
    world.roster.vacant = record.vacant.clone();
    for agent in &record.agents {
        add_agent(world, agent)?;
    }
    for squad in &record.groups {
        groups.squads.push(rebuild_squad(world, squad)?);
    }
    groups.next_id = record.next_group;
    flights.list = record.flights.list.iter().map(Airborne::load).collect();
    flights.next_id = record.flights.next_id;
    Ok(())
}

/// A parameter that this release does not know of is left out, and one that the snapshot does not know of keeps its default.
fn add(world: &mut World, additions: &v3::Additions) {
    world.options.along_slope = additions.parameters.iter().any(|entry| entry.0 == v3::ALONG_SLOPE);
    for (name, value, _) in world.options.parameters.entries() {
        *value = additions.parameters.iter().find(|entry| entry.0 == name).map_or(*value, |entry| entry.1);
    }
    world.columns.bodies.iter_mut().zip(&additions.urgencies).for_each(|(body, &urgency)| body.urgency = urgency);
    let own = additions.stopping_distances.iter().zip(&additions.have_arrived);
    for (body, (&stopping_distance, &has_arrived)) in world.columns.bodies.iter().zip(own) {
        let state = &mut world.roster.slots[body.slot as usize];
        (state.stopping_distance, state.has_arrived) = (stopping_distance, has_arrived);
    }
    for &(slot, passed) in &additions.path_starts {
        world.roster.slots.get_mut(slot as usize).into_iter().for_each(|state| state.route.path_start = [passed, 0]);
    }
    let control = |stored: &v3::Control| Control {
        is_held: stored.is_held,
        pause: stored.is_paused.then_some((Aim::STAY, Press::default())),
        is_manual: stored.is_manual,
        knock: stored.knock.into(),
        layers: Layers { own: stored.layers, mask: stored.mask },
        turn_rate: stored.turn_rate,
        wanted_facing: stored.wanted_facing.map(Into::into),
        ..Control::new(stored.facing.into())
    };
    world.controls = additions.controls.iter().map(|stored| (stored.slot, control(stored))).collect();
    (world.link_capacities, world.is_blockade_stale) = (additions.link_capacities.iter().cloned().collect(), true);
}

/// Exactly where it was, unless a later bake has moved a wall into its body.
fn place_for(map: &CorridorMap, position: Position, radius: f64) -> Result<Location, CrowdError> {
    const FURTHEST_MOVE: f64 = 1.0;
    if !position.is_finite() || !(0.009..=1000.0).contains(&radius) {
        return Err(unsound());
    }
    let as_it_was = map.locate(position).filter(|place| place.clearance() >= 0.9 * radius);
    as_it_was
        .or_else(|| nearest_fit(map, position, radius, radius + FURTHEST_MOVE, None))
        .ok_or_else(|| refusal(format!("it was taken on another map: this one has no room at {position}")))
}

fn add_agent(world: &mut World, agent: &v2::Agent) -> Result<(), CrowdError> {
    let place = place_for(&world.map, Position::load(&agent.position), agent.radius.into())?;
    let (index, velocity) = (world.columns.len(), Vec2::from(agent.velocity));
    let body = Body {
        slot: agent.slot,
        key: agent.key,
        radius: agent.radius,
        speed: agent.speed,
        acceleration: agent.acceleration,
        priority: agent.priority,
        boldness: agent.boldness,
        ..Body::default()
    };
    world.columns.push(Row {
        bodies: body,
        positions: place.point(),
        velocities: velocity,
        walls: WallSense::at(&world.map, &place),
        aims: Aim::STAND,
        ..Row::default()
    });
    world.roster.set_index(agent.slot, index);
    let slot = &mut world.roster.slots[agent.slot as usize];
    (slot.lane, slot.variation, slot.profile) = (agent.lane, agent.variation, agent.profile.map(Profile));
    slot.itinerary = Itinerary { goal: Goal::load(&agent.goal), stage: agent.stage, trips: agent.trips };
    world.enter_stage(agent.slot, index);

    let slot = &mut world.roster.slots[agent.slot as usize];
    if let Some((destination, target)) = &agent.destination {
        slot.set_goal(Position::load(destination));
        (slot.has_destination, slot.target) = (true, *target);
    }
    match agent.activity {
        v2::Activity::Standing { mark } => world.columns.presses[index].mark = mark,
        v2::Activity::Walking { is_stuck } => {
            // It keeps its pace until it has its route.
            slot.guide_mut().progress = if is_stuck {
                Progress::stuck_at((place.point() - origin(&world.map)).as_vec2())
            } else {
                Progress::FRESH
            };
            world.columns.presses[index] = Press::begin(Mode::Walking, 0);
            world.columns.aims[index] = Aim { offset: velocity, speed: velocity.length(), valid_for: f32::INFINITY };
        }
        v2::Activity::WithoutRoute => slot.activity = Activity::Barred,
        v2::Activity::BesideLeader => slot.activity = Activity::Beside,
        v2::Activity::AtLink { link, far_end, across_at } => {
            slot.crossing = Some(Box::new(Crossing { link, far_end: Position::load(&far_end), across_at }));
            slot.activity = Activity::AtLink;
            settle(&mut world.columns, index, 0);
            world.watched.insert(agent.slot);
        }
    }
    if agent.destination.is_some() {
        world.request(agent.slot, Need::Order);
    }
    Ok(())
}

fn rebuild_squad(world: &mut World, stored: &v2::Squad) -> Result<Squad, CrowdError> {
    let mut members = Vec::new();
    for member in &stored.members {
        let id = AgentId::load(&member.id);
        let index = world.roster.find(id).map_err(|_| unsound())?;
        world.columns.bodies[index].group = stored.id.checked_add(1).ok_or_else(unsound)?;
        if member.progress == v2::Progress::WithGroup && world.roster.slots[id.index()].stage().is_none() {
            world.take_charge(id.slot);
        }
        members.push(Member {
            role: member.role,
            own_boldness: member.own_boldness,
            heading: member.heading.into(),
            has_own_route: true,
            ..Member::new(id, &world.map, &world.columns, index)
        });
    }
    let group = Group::load(&stored.group);
    group.check(&vec![0.0; members.len()]).map_err(|_| unsound())?;
    let mut squad = Squad::new(GroupId(stored.id), group, members, world.clock);
    (squad.itinerary.stage, squad.itinerary.trips) = (stored.stage, stored.trips);
    squad.destination = stored.destination.map(|(place, target)| (Position::load(&place), target));
    squad.beyond_link = stored.beyond_link.as_ref().map(Position::load);
    if stored.is_resting {
        squad.phase = Phase::Resting;
    }
    if let Some((post, facing)) = &stored.post {
        let place = place_for(&world.map, Position::load(post), 0.01)?;
        let track = Track::new(&world.map, &place, vec![place.point()], squad.girth(), (*facing).into());
        squad.take_track(&world.map, track);
    }
    // A new track would lead those who have arrived back, and count them twice. So the rest finish alone too.
    if stored.members.iter().any(|member| member.progress != v2::Progress::WithGroup) {
        squad.phase = Phase::Walking;
        // Without a track, a flock would cruise.
        let place = place_for(&world.map, squad.members[0].now.place(), 0.01)?;
        squad.track = Some(Track::new(&world.map, &place, vec![place.point()], squad.girth(), Vec2::X));
        let last_leg = squad.last_leg();
        for (member, stored) in squad.members.iter_mut().zip(&stored.members) {
            member.tie = if stored.progress == v2::Progress::Arrived { Tie::Arrived } else { Tie::Released };
            if stored.progress == v2::Progress::WithGroup {
                world.assign(member.id.slot, member.now.index, last_leg.clone());
            }
        }
    }
    Ok(squad)
}
