//! Crowds and their agents.

use std::ffi::c_char;
use std::mem::MaybeUninit;

use cmm_crowd::{Agent, AgentId, Crowd, CrowdOptions, Event, Goal, Model};

use crate::groups::CmmGroup;
use crate::handles::Registry;
use crate::map::CmmMap;
use crate::pointers::{CmmPoint, announce, choose, fill, give, room, text};
use crate::query::door_of;
use crate::status::{CmmStatus, guard};

/// Agents on a map.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmCrowd {
    pub id: u64,
}

/// An agent of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmAgent {
    pub id: u64,
}

/// How agents avoid each other. The first is the one that is validated against people.
pub const CMM_MODEL_ANTICIPATION: u32 = 0;
pub const CMM_MODEL_SOCIAL_FORCE: u32 = 1;
pub const CMM_MODEL_ORCA: u32 = 2;

/// An agent at a link waits for cmm_crowd_finish_link, so that the game can play its animation.
pub const CMM_MANUAL_LINKS: u32 = 1;

/// The kinds of event. A later release may add to these.
pub const CMM_EVENT_ARRIVED: u32 = 0;
pub const CMM_EVENT_STUCK: u32 = 1;
pub const CMM_EVENT_AT_LINK: u32 = 2;
pub const CMM_EVENT_NO_ROUTE: u32 = 3;
pub const CMM_EVENT_GROUP_ARRIVED: u32 = 4;

/// What befell an agent or a group. The other handle is zero.
#[repr(C)]
pub struct CmmEvent {
    pub kind: u32,
    pub agent: CmmAgent,
    pub group: CmmGroup,
}

pub static CROWDS: Registry<Crowd> = Registry::new("crowd");

impl CmmAgent {
    fn new(id: AgentId) -> Self {
        Self { id: id.to_bits() + 1 }
    }

    pub fn get(self) -> AgentId {
        AgentId::from_bits(self.id.wrapping_sub(1))
    }
}

fn event_of(event: &Event) -> Option<CmmEvent> {
    let (kind, agent) = match *event {
        Event::Arrived(agent) => (CMM_EVENT_ARRIVED, agent),
        Event::Stuck(agent) => (CMM_EVENT_STUCK, agent),
        Event::AtLink(agent, _) => (CMM_EVENT_AT_LINK, agent),
        Event::NoRoute(agent) => (CMM_EVENT_NO_ROUTE, agent),
        Event::GroupArrived(group) => {
            return Some(CmmEvent {
                kind: CMM_EVENT_GROUP_ARRIVED,
                agent: CmmAgent { id: 0 },
                group: CmmGroup::new(group),
            });
        }
        _ => return None,
    };
    Some(CmmEvent { kind, agent: CmmAgent::new(agent), group: CmmGroup { id: 0 } })
}

/// `model` is a CMM_MODEL. `threads` is 1 for the caller's alone, and 0 for all cores; it changes no result.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_new(
    map: CmmMap,
    model: u32,
    seed: u64,
    threads: usize,
    crowd: Option<&mut MaybeUninit<CmmCrowd>>,
) -> CmmStatus {
    cmm_crowd_new_with_flags(map, model, seed, threads, 0, crowd)
}

/// As cmm_crowd_new. `flags` is 0 or CMM_MANUAL_LINKS.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_new_with_flags(
    map: CmmMap,
    model: u32,
    seed: u64,
    threads: usize,
    flags: u32,
    crowd: Option<&mut MaybeUninit<CmmCrowd>>,
) -> CmmStatus {
    guard(|| {
        let models = [
            (CMM_MODEL_ANTICIPATION, Model::Anticipation),
            (CMM_MODEL_SOCIAL_FORCE, Model::SocialForce),
            (CMM_MODEL_ORCA, Model::Orca),
        ];
        let mut options = CrowdOptions::default();
        (options.model, options.seed, options.threads) = (choose(models, model, "model")?, seed, threads);
        options.manual_links = choose([(0, false), (CMM_MANUAL_LINKS, true)], flags, "flag")?;
        give(crowd, "crowd", || Ok(CmmCrowd { id: CROWDS.insert(Crowd::new(&map.get()?, options)?) }))
    })
}

/// Random places for `count` new agents, apart from each other and from those that are there.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_find_places(
    crowd: CmmCrowd,
    radius: f64,
    places: *mut CmmPoint,
    count: usize,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let places = unsafe { room(places, count, "places") }?;
        CROWDS
            .with(crowd.id, |crowd| Ok(crowd.free_places(count, radius)?))
            .map(|found| fill(places, found.into_iter().map(CmmPoint::of)))
    })
}

/// Adds an agent that stands. A speed of 0 is drawn as for a person.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_add(
    crowd: CmmCrowd,
    position: CmmPoint,
    radius: f64,
    speed: f64,
    agent: Option<&mut MaybeUninit<CmmAgent>>,
) -> CmmStatus {
    guard(|| {
        let new = if speed == 0.0 { Agent::at(position) } else { Agent::at(position).speed(speed) };
        give(agent, "agent", || CROWDS.with(crowd.id, |crowd| Ok(CmmAgent::new(crowd.add(new.radius(radius))?))))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_remove(crowd: CmmCrowd, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.remove(agent.get())?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_go_to(crowd: CmmCrowd, agent: CmmAgent, goal: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), goal)?)))
}

/// Gives an agent a new random goal whenever it arrives.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_roam(crowd: CmmCrowd, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::roam())?)))
}

/// Makes an agent stand, and step aside for others.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_stop(crowd: CmmCrowd, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::stand())?)))
}

/// Moves an agent at a velocity, like a player. The others avoid it.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_drive(crowd: CmmCrowd, agent: CmmAgent, velocity: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::drive(velocity.xy()))?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_speed(crowd: CmmCrowd, agent: CmmAgent, speed: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_speed(agent.get(), speed)?)))
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_set_door(crowd: CmmCrowd, door: *const c_char, is_open: bool) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let name = unsafe { text(door, "door") }?;
        CROWDS.with(crowd.id, |crowd| Ok(crowd.set_door(door_of(crowd.map(), name)?, is_open)?))
    })
}

/// Goes on with a map that was edited from the crowd's.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_map(crowd: CmmCrowd, map: CmmMap) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_map(&map.get()?).map(drop)?)))
}

/// Gives the map that the crowd is on, to be freed.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_map(crowd: CmmCrowd, map: Option<&mut MaybeUninit<CmmMap>>) -> CmmStatus {
    guard(|| give(map, "map", || CROWDS.with(crowd.id, |crowd| Ok(CmmMap::new(crowd.map().clone())))))
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_step(crowd: CmmCrowd, seconds: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.step(seconds)?)))
}

/// Reads all agents at once. Their order changes only when one is added or removed. Each array may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_read(
    crowd: CmmCrowd,
    agents: *mut CmmAgent,
    positions: *mut CmmPoint,
    velocities: *mut CmmPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        let given = |is_null: bool| if is_null { 0 } else { capacity };
        // SAFETY: the header's contract.
        let (agents, positions, velocities) = unsafe {
            (
                room(agents, given(agents.is_null()), "agents")?,
                room(positions, given(positions.is_null()), "positions")?,
                room(velocities, given(velocities.is_null()), "velocities")?,
            )
        };
        CROWDS.with(crowd.id, |crowd| {
            announce(count, crowd.len(), capacity)?;
            fill(agents, crowd.agents().map(|agent| CmmAgent::new(agent.id)));
            fill(positions, crowd.agents().map(|agent| CmmPoint::of(agent.place())));
            fill(velocities, crowd.agents().map(|agent| CmmPoint::of(agent.velocity)));
            Ok(())
        })
    })
}

/// Reads the events of the last step.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_events(
    crowd: CmmCrowd,
    events: *mut CmmEvent,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let room = unsafe { room(events, capacity, "events") }?;
        CROWDS.with(crowd.id, |crowd| {
            let events = || crowd.events().iter().filter_map(event_of);
            announce(count, events().count(), capacity).map(|()| fill(room, events()))
        })
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_free(crowd: CmmCrowd) -> CmmStatus {
    guard(|| CROWDS.remove(crowd.id))
}
