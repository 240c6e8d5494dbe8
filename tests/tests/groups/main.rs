//! Groups and flights, measured from outside the crowd.

mod arrivals;
mod coherent;
mod flocks;
mod formations;
mod membership;
mod social;

use cmm_crowd::{Agent, AgentId, Crowd, CrowdOptions, Event, GroupId};
use cmm_levels::{Format, parse_level};
use cmm_map::{CorridorMap, DVec2};
use cmm_tests::crowds::crowd_on;
use cmm_tests::scenes::map_of;

const DT: f64 = 0.1;
const FIELD: &str = "POLYGON ((0 0, 100 0, 100 60, 0 60))";
/// Two halls, and a door of 1.5 m at (40, 15).
const HALLS: &str = "POLYGON ((0 0, 39.8 0, 39.8 14.25, 40.2 14.25, 40.2 0, 100 0, 100 30, 40.2 30, 40.2 15.75, 39.8 15.75, 39.8 30, 0 30))";

fn iron_harvest() -> CorridorMap {
    let path = std::path::Path::new(&std::env::var("CMM_CORPUS").unwrap()).join("games/scene_mp_2p_01.mesh");
    cmm_build::bake(&cmm_levels::read_level(path).unwrap()).unwrap()
}

/// Agents in a square block round a point, 0.9 m apart.
fn block(crowd: &mut Crowd, centre: [f64; 2], count: usize, make: impl Fn(Agent) -> Agent) -> Vec<AgentId> {
    let side = (count - 1).isqrt() + 1;
    let place = |index: usize| {
        DVec2::from(centre) + (DVec2::new((index % side) as f64, (index / side) as f64) - (side - 1) as f64 / 2.0) * 0.9
    };
    (0..count).map(|index| crowd.add(make(Agent::at(place(index)))).unwrap()).collect()
}

fn places(crowd: &Crowd, ids: &[AgentId]) -> Vec<DVec2> {
    ids.iter().map(|&id| crowd.agent(id).unwrap().position).collect()
}

fn mean(points: &[DVec2]) -> DVec2 {
    points.iter().sum::<DVec2>() / points.len() as f64
}

/// The width and height of the box round some points.
fn extent(points: &[DVec2]) -> DVec2 {
    points.iter().copied().fold(DVec2::MIN, DVec2::max) - points.iter().copied().fold(DVec2::MAX, DVec2::min)
}

fn run(crowd: &mut Crowd, seconds: f64) {
    (0..(seconds / DT).round() as u32).for_each(|_| crowd.step(DT).unwrap());
}

/// Calls `observe` with the time after each step, until the group arrives.
fn until_arrival(crowd: &mut Crowd, group: GroupId, most_seconds: f64, mut observe: impl FnMut(&Crowd, f64)) -> f64 {
    for step in 1..(most_seconds / DT) as u32 {
        crowd.step(DT).unwrap();
        observe(crowd, f64::from(step) * DT);
        if crowd.events().contains(&Event::GroupArrived(group)) {
            return f64::from(step) * DT;
        }
    }
    let members = crowd.group(group).unwrap().members;
    panic!(
        "it did not arrive: {:.1?}",
        Vec::from_iter(members.iter().map(|member| (crowd.agent(member.id).unwrap().position, member.is_cut_off)))
    );
}
