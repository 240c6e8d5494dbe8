//! Groups.

use std::mem::MaybeUninit;

use cmm_crowd::{Formation, Goal, Group, GroupId};

use crate::agent::direction_of;
use crate::crowd::{CROWDS, CmmAgent, CmmCrowd};
use crate::pointers::{CmmPoint, choose, give, list};
use crate::status::{CmmStatus, Outcome, guard};

/// A group of one crowd.
#[repr(C)]
#[derive(Clone, Copy, Debug)]
pub struct CmmGroup {
    pub id: u64,
}

/// The kinds of group: friends, a leader with followers, a flock, and five formations.
pub const CMM_GROUP_SOCIAL: u32 = 0;
pub const CMM_GROUP_LED: u32 = 1;
pub const CMM_GROUP_FLOCK: u32 = 2;
pub const CMM_GROUP_LINE: u32 = 3;
pub const CMM_GROUP_COLUMN: u32 = 4;
pub const CMM_GROUP_WEDGE: u32 = 5;
pub const CMM_GROUP_CIRCLE: u32 = 6;
pub const CMM_GROUP_SQUARE: u32 = 7;

impl CmmGroup {
    pub fn new(id: GroupId) -> Self {
        Self { id: id.index() as u64 + 1 }
    }

    fn get(self) -> GroupId {
        GroupId::from_index(self.id.wrapping_sub(1).try_into().unwrap_or(usize::MAX))
    }
}

fn add(crowd: CmmCrowd, group: Group, members: &[CmmAgent]) -> Outcome<CmmGroup> {
    CROWDS.with(crowd.id, |crowd| Ok(CmmGroup::new(crowd.add_group(group, members.iter().map(|member| member.get()))?)))
}

/// `kind` is a CMM_GROUP.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_group_new(
    crowd: CmmCrowd,
    kind: u32,
    members: *const CmmAgent,
    count: usize,
    group: Option<&mut MaybeUninit<CmmGroup>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let members = unsafe { list(members, count, "members") }?;
        let kinds = [
            (CMM_GROUP_SOCIAL, Group::social()),
            (CMM_GROUP_LED, Group::led()),
            (CMM_GROUP_FLOCK, Group::flock()),
            (CMM_GROUP_LINE, Group::formation(Formation::line())),
            (CMM_GROUP_COLUMN, Group::formation(Formation::column())),
            (CMM_GROUP_WEDGE, Group::formation(Formation::wedge())),
            (CMM_GROUP_CIRCLE, Group::formation(Formation::circle())),
            (CMM_GROUP_SQUARE, Group::formation(Formation::square())),
        ];
        give(group, "group", || add(crowd, choose(kinds, kind, "kind of group")?, members))
    })
}

/// A group that shares one corridor, and keeps within a width and an area of it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn cmm_group_new_coherent(
    crowd: CmmCrowd,
    width: f64,
    area: f64,
    members: *const CmmAgent,
    count: usize,
    group: Option<&mut MaybeUninit<CmmGroup>>,
) -> CmmStatus {
    guard(|| {
        // SAFETY: the header's contract.
        let members = unsafe { list(members, count, "members") }?;
        give(group, "group", || add(crowd, Group::coherent(width, area), members))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_group_go_to(crowd: CmmCrowd, group: CmmGroup, goal: CmmPoint) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.send_group(group.get(), goal, None)?)))
}

/// As cmm_crowd_go_near. A formation ends with `facing`, unless that is of zero length.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_group_go_near(crowd: CmmCrowd, group: CmmGroup, point: CmmPoint, facing: CmmPoint) -> CmmStatus {
    guard(|| {
        CROWDS.with(crowd.id, |crowd| Ok(crowd.send_group(group.get(), Goal::near(point), direction_of(facing))?))
    })
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_group_join(crowd: CmmCrowd, group: CmmGroup, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.join(group.get(), agent.get())?)))
}

#[unsafe(no_mangle)]
pub extern "C" fn cmm_group_leave(crowd: CmmCrowd, agent: CmmAgent) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.leave(agent.get())?)))
}

/// Its members stay in the crowd.
#[unsafe(no_mangle)]
pub extern "C" fn cmm_group_disband(crowd: CmmCrowd, group: CmmGroup) -> CmmStatus {
    guard(|| CROWDS.with(crowd.id, |crowd| Ok(crowd.disband(group.get())?)))
}
