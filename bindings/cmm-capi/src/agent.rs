//! Orders for one agent, and close control of it.

use std::mem::MaybeUninit;

use cmm_crowd::{DVec2, Goal, Profile};

use crate::crowd::{CROWDS, CmmAgent, CmmCrowd};
use crate::pointers::{CmmPoint, give, list};
use crate::query::{CmmPlanner, PLANNERS};
use crate::status::{CmmStatus, Failure, Outcome, guard};

/// Costs, exclusions and doors that some agents of one crowd go by. Zero is none.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmProfile {
    pub id: u64,
}

impl CmmProfile {
    pub fn new(profile: Option<Profile>) -> Self {
        Self { id: profile.map_or(0, |profile| profile.index() as u64 + 1) }
    }

    fn get(self) -> Outcome<Profile> {
        let unknown = |_| Failure(CmmStatus::CmmStaleHandle, "the profile was never made".into());
        self.id.wrapping_sub(1).try_into().map(Profile::from_index).map_err(unknown)
    }
}

/// C has no optional vector, so one of zero length stands for none.
pub fn direction_of(point: CmmPoint) -> Option<DVec2> {
    Some(DVec2::from(point.xy())).filter(|&direction| direction != DVec2::ZERO)
}

/// Sends an agent to the reachable place that is nearest to a point, as a player means by a click.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_go_near(crowd: CmmCrowd, agent: CmmAgent, point: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::near(point))?)))
}

/// Makes an agent keep walking to another. Several surround one that stands.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_follow(crowd: CmmCrowd, agent: CmmAgent, leader: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::follow(leader.get()))?)))
}

/// Makes an agent pick a way at each junction.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_wander(crowd: CmmCrowd, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::wander())?)))
}

/// Makes an agent walk a path of your own, straight from point to point.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_walk_path(
    crowd: CmmCrowd,
    agent: CmmAgent,
    points: *const CmmPoint,
    count: usize,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let points = unsafe { list(points, count, "points") }?;
        CROWDS.with(crowd.id, |crowd| Ok(crowd.go_to(agent.get(), Goal::path(points.iter().copied()))?))
    })
}

/// Puts an agent at a place where it fits, at rest. It keeps its goal, its group and its chasers.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_teleport(crowd: CmmCrowd, agent: CmmAgent, to: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.teleport(agent.get(), to)?)))
}

/// Gives you an agent's position, or takes it back. Read its desired velocity, and call cmm_crowd_move_to.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_manual(crowd: CmmCrowd, agent: CmmAgent, is_manual: bool) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_manual(agent.get(), is_manual)?)))
}

/// Moves an agent straight towards a point nearby, sliding along the walls. It keeps its route.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_move_to(
    crowd: CmmCrowd,
    agent: CmmAgent,
    to: CmmPoint,
    end: Option<&mut MaybeUninit<CmmPoint>>,
) -> CmmStatus {
    guard(|| give(end, "end", || CROWDS.with(crowd.id, |crowd| Ok(CmmPoint::of(crowd.move_to(agent.get(), to)?)))))
}

/// Knocks an agent back. In the open it goes a quarter of a metre for each m/s.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_add_impulse(crowd: CmmCrowd, agent: CmmAgent, velocity: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.add_impulse(agent.get(), velocity.xy())?)))
}

/// The radius must fit where the agent is.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_radius(crowd: CmmCrowd, agent: CmmAgent, radius: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_radius(agent.get(), radius)?)))
}

/// In metres a second squared. The default is 4.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_acceleration(crowd: CmmCrowd, agent: CmmAgent, acceleration: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_acceleration(agent.get(), acceleration)?)))
}

/// From -100 to 100. Where there is no room to pass, the lower gives way.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_priority(crowd: CmmCrowd, agent: CmmAgent, priority: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_priority(agent.get(), priority)?)))
}

/// Stops an agent, or lets it go on. It keeps its goal, and steps aside for others.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_pause(crowd: CmmCrowd, agent: CmmAgent, is_paused: bool) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.pause(agent.get(), is_paused)?)))
}

/// Makes an agent immovable, or lets it go on. Others plan round a wall of such agents.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_hold(crowd: CmmCrowd, agent: CmmAgent, is_held: bool) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.hold(agent.get(), is_held)?)))
}

/// Makes an agent arrive so far from a point, or from the one that it follows.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_stopping_distance(crowd: CmmCrowd, agent: CmmAgent, distance: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_stopping_distance(agent.get(), distance)?)))
}

/// Makes an agent turn to a direction. With one of zero length it faces the way that it walks.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_face(crowd: CmmCrowd, agent: CmmAgent, direction: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.face(agent.get(), direction_of(direction))?)))
}

/// In radians a second. The default is INFINITY.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_turn_rate(crowd: CmmCrowd, agent: CmmAgent, rate: f64) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_turn_rate(agent.get(), rate)?)))
}

/// Puts an agent on the layers whose bits are set. It avoids only those who are on a layer in its mask.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_avoidance_layers(
    crowd: CmmCrowd,
    agent: CmmAgent,
    layers: u32,
    mask: u32,
) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.set_avoidance_layers(agent.get(), layers, mask)?)))
}

/// With CMM_MANUAL_LINKS, moves an agent that waits at a link to its far end.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_finish_link(crowd: CmmCrowd, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.finish_link(agent.get())?)))
}

/// Makes a profile of the costs and doors that a planner on the crowd's map has now.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_add_profile(
    crowd: CmmCrowd,
    planner: CmmPlanner,
    profile: Option<&mut MaybeUninit<CmmProfile>>,
) -> CmmStatus {
    guard(|| {
        let query = PLANNERS.with(planner.id, |entry| Ok(entry.query.clone()))?;
        give(profile, "profile", || CROWDS.with(crowd.id, |crowd| Ok(CmmProfile::new(Some(crowd.add_profile(query)?)))))
    })
}

/// Replaces a profile with a planner's costs and doors. Its agents plan again.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_set_profile(crowd: CmmCrowd, profile: CmmProfile, planner: CmmPlanner) -> CmmStatus {
    guard(|| {
        let query = PLANNERS.with(planner.id, |entry| Ok(entry.query.clone()))?;
        CROWDS.with(crowd.id, |crowd| Ok(crowd.set_profile(profile.get()?, query)?))
    })
}

/// Makes an agent go by a profile, or by none if that is zero.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_assign_profile(crowd: CmmCrowd, agent: CmmAgent, profile: CmmProfile) -> CmmStatus {
    guard(|| {
        let profile = (profile.id != 0).then(|| profile.get()).transpose()?;
        CROWDS.with(crowd.id, |crowd| Ok(crowd.assign_profile(agent.get(), profile)?))
    })
}
