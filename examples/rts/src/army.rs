//! One team's units.

use anyhow::Result;
use cmm_build::Editor;
use cmm_crowd::{Agent, AgentId, Crowd, Formation, Goal, Group, GroupId, Profile};
use cmm_query::Query;

use crate::field::{GATES, for_team};

/// The avoidance layer of those who fly low over the others.
const AIR: u32 = 0b10;

/// The handles of 250 units. A saved game keeps them valid.
#[derive(Clone)]
pub struct Army {
    /// 0 in the west, and 1 in the east.
    pub team: usize,
    /// Four of forty soldiers each, and then one of eight tanks.
    pub formations: Vec<GroupId>,
    /// Those in the first four formations.
    pub soldiers: Vec<AgentId>,
    /// Those in the last.
    pub tanks: Vec<AgentId>,
    /// Each hunts an enemy.
    pub raiders: Vec<AgentId>,
    /// They hold a line.
    pub guards: Vec<AgentId>,
    /// They fly a path of the game's own.
    pub drones: Vec<AgentId>,
    /// The game moves it, as it would by root motion.
    pub hero: AgentId,
    /// It may enter the river.
    pub swimming: Profile,
}

impl Army {
    pub(crate) fn muster(team: usize, editor: &mut Editor, crowd: &mut Crowd) -> Result<Self> {
        let [mud, water, rope] = ["mud", "water", "rope"].map(|name| editor.tag(name));
        let own_gate = Query::default().door(editor.door(GATES[team]), true);
        let on_foot = crowd.add_profile(own_gate.clone().cost(mud, 3.0).exclude(water))?;
        let in_ranks = crowd.add_profile(own_gate.clone().cost(mud, 3.0).exclude(water).exclude(rope))?;
        let on_tracks = crowd.add_profile(own_gate.clone().exclude(water).exclude(rope))?;
        let swimming = crowd.add_profile(own_gate.exclude(rope))?;

        let mut block = |[x, y]: [f64; 2], count: u32, (radius, speed, profile): (f64, f64, Profile)| {
            let columns = count.isqrt() + 1;
            let places =
                (0..count).map(|index| [index % columns, index / columns].map(|n| f64::from(n) * 3.0 * radius));
            let units = places.map(|[across, up]| Agent::at(for_team(team, [x + across, y + up])));
            units
                .map(|unit| crowd.add(unit.radius(radius).speed(speed).profile(profile)))
                .collect::<Result<Vec<_>, _>>()
        };
        let mut squads = Vec::new();
        for corner in [[33.0, 44.0], [33.0, 70.0], [20.0, 44.0], [20.0, 70.0]] {
            squads.push(block(corner, 40, (0.35, 3.0, in_ranks))?);
        }
        let tanks = block([5.0, 55.0], 8, (1.5, 4.0, on_tracks))?;
        let raiders = block([24.0, 56.0], 60, (0.3, 4.5, on_foot))?;
        let guards = block([38.0, 58.0], 15, (0.4, 3.0, on_foot))?;
        let drones = block([10.0, 30.0], 6, (0.5, 6.0, swimming))?;
        let hero = block([35.0, 60.0], 1, (0.6, 3.5, on_foot))?[0];

        let shapes =
            [Formation::square(), Formation::wedge(), Formation::column(), Formation::line(), Formation::square()];
        let mut formations = Vec::new();
        for (shape, members) in shapes.into_iter().zip(squads.iter().chain([&tanks])) {
            formations.push(crowd.add_group(Group::formation(shape), members.iter().copied())?);
        }
        for &tank in &tanks {
            crowd.set_turn_rate(tank, 1.0)?;
            crowd.set_priority(tank, 10.0)?;
        }
        for &raider in &raiders {
            crowd.set_stopping_distance(raider, 1.5)?;
        }
        let patrol =
            [[40.0, 60.0], [52.0, 60.0], [92.0, 60.0], [100.0, 100.0], [100.0, 20.0], [92.0, 60.0], [52.0, 60.0]];
        for &drone in &drones {
            crowd.set_avoidance_layers(drone, AIR, AIR)?;
            crowd.go_to(drone, Goal::path(patrol.map(|point| for_team(team, point))).repeat())?;
        }
        for &unit in squads.iter().chain([&tanks, &raiders, &guards]).flatten().chain([&hero]) {
            crowd.set_avoidance_layers(unit, 1, !AIR)?;
        }
        crowd.set_manual(hero, true)?;
        Ok(Self { team, formations, soldiers: squads.concat(), tanks, raiders, guards, drones, hero, swimming })
    }

    /// All of them.
    pub fn units(&self) -> impl Iterator<Item = AgentId> {
        [&self.soldiers, &self.tanks, &self.raiders, &self.guards, &self.drones]
            .into_iter()
            .flatten()
            .copied()
            .chain([self.hero])
    }
}
