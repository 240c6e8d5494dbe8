//! How an agent is getting on.

use std::mem::MaybeUninit;

use cmm_crowd::{AgentState, Navigation, Status};

use crate::agent::CmmProfile;
use crate::crowd::{CROWDS, CmmAgent, CmmCrowd};
use crate::groups::CmmGroup;
use crate::pointers::{CmmPoint, give, give_all, room};
use crate::status::{CmmStatus, guard};

/// What an agent is doing about its goal. A later release may add to these.
pub const CMM_AGENT_IDLE: u32 = 0;
pub const CMM_AGENT_PLANNING: u32 = 1;
pub const CMM_AGENT_WALKING: u32 = 2;
/// Its goal is cut off, and it walks to the nearest place that is not.
pub const CMM_AGENT_PARTIAL: u32 = 3;
pub const CMM_AGENT_ON_LINK: u32 = 4;
pub const CMM_AGENT_ARRIVED: u32 = 5;
/// It has no way to its goal, or it is stuck.
pub const CMM_AGENT_BLOCKED: u32 = 6;

/// An agent as it is now.
#[repr(C)]
pub struct CmmNavigation {
    pub position: CmmPoint,
    pub velocity: CmmPoint,
    /// Along its route. For a manual agent it also avoids the others.
    pub desired_velocity: CmmPoint,
    /// A unit vector.
    pub facing: CmmPoint,
    /// Where its route next turns or ends. Without a route it is its position.
    pub next_corner: CmmPoint,
    pub remaining_distance: f64,
    pub radius: f64,
    pub speed: f64,
    pub acceleration: f64,
    pub priority: f64,
    pub profile: CmmProfile,
    /// Zero if it is in none.
    pub group: CmmGroup,
    /// On a link: its index among the map's, where the agent comes off, and how far it has got, from 0 to 1.
    pub link: usize,
    pub link_far_end: CmmPoint,
    pub link_share: f64,
    /// A CMM_AGENT.
    pub status: u32,
    /// It goes from the link's end to its start.
    pub is_link_reversed: bool,
    pub is_paused: bool,
    pub is_held: bool,
    pub is_manual: bool,
}

impl CmmNavigation {
    fn new(state: &AgentState, navigation: &Navigation) -> Self {
        let (link, is_link_reversed, far_end, link_share) = match navigation.status {
            Status::OnLink { link, is_reversed, far_end, share, .. } => (link, is_reversed, far_end, share),
            _ => (0, false, state.place(), 0.0),
        };
        Self {
            position: CmmPoint::of(state.place()),
            velocity: CmmPoint::of(state.velocity),
            desired_velocity: CmmPoint::of(navigation.desired_velocity),
            facing: CmmPoint::of(navigation.facing),
            next_corner: CmmPoint::of(navigation.next_corner.unwrap_or(state.place())),
            remaining_distance: navigation.remaining_distance,
            radius: state.radius,
            speed: navigation.speed,
            acceleration: navigation.acceleration,
            priority: navigation.priority,
            profile: CmmProfile::new(navigation.profile),
            group: state.group.map_or(CmmGroup { id: 0 }, CmmGroup::new),
            link,
            link_far_end: CmmPoint::of(far_end),
            link_share,
            status: match navigation.status {
                Status::Planning => CMM_AGENT_PLANNING,
                Status::Walking => CMM_AGENT_WALKING,
                Status::Partial => CMM_AGENT_PARTIAL,
                Status::OnLink { .. } => CMM_AGENT_ON_LINK,
                Status::Arrived => CMM_AGENT_ARRIVED,
                Status::Blocked => CMM_AGENT_BLOCKED,
                _ => CMM_AGENT_IDLE,
            },
            is_link_reversed,
            is_paused: navigation.is_paused,
            is_held: navigation.is_held,
            is_manual: navigation.is_manual,
        }
    }
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_crowd_navigation(
    crowd: CmmCrowd,
    agent: CmmAgent,
    navigation: Option<&mut MaybeUninit<CmmNavigation>>,
) -> CmmStatus {
    guard(|| {
        give(navigation, "navigation", || {
            CROWDS.with(crowd.id, |crowd| {
                Ok(CmmNavigation::new(&crowd.agent(agent.get())?, &crowd.navigation(agent.get())?))
            })
        })
    })
}

/// An agent's place, the corners of its route, and its end. There are none without a route.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_crowd_route(
    crowd: CmmCrowd,
    agent: CmmAgent,
    points: *mut CmmPoint,
    capacity: usize,
    count: Option<&mut MaybeUninit<usize>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let points = unsafe { room(points, capacity, "points") }?;
        let route = CROWDS.with(crowd.id, |crowd| Ok(crowd.route(agent.get())?))?;
        give_all(points, count, route.into_iter().map(CmmPoint::of))
    })
}
