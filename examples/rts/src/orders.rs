//! What a player tells an army to do.

use anyhow::Result;
use cmm_crowd::{AgentId, Crowd, CrowdError, DVec2, Goal, Status};
use rand::Rng;
use rand::seq::IndexedRandom;

use crate::army::Army;
use crate::field::{for_team, open_ground};

/// In metres, and in m/s at its middle.
const BLAST: (f64, f64) = (5.0, 16.0);

impl Army {
    /// One action a second.
    pub(crate) fn command(&self, second: u32, enemy: &Self, crowd: &mut Crowd, random: &mut impl Rng) -> Result<()> {
        let forward = for_team(self.team, [1.0, 0.0]) - for_team(self.team, [0.0, 0.0]);
        match second {
            0 => {
                for (&guard, index) in self.guards.iter().zip(0..) {
                    crowd.go_to(guard, Goal::near(for_team(self.team, [92.0, 24.0 + 0.9 * f64::from(index)])))?;
                }
            }
            1 => crowd.go_to(self.hero, Goal::near(for_team(enemy.team, [20.0, 60.0])))?,
            2 | 50 => {
                for &raider in &self.raiders {
                    crowd.go_to(raider, Goal::follow(*enemy.soldiers.choose(random).expect("there are some")))?;
                }
            }
            // The clicks fall where they may: on mud, on rocks and on buildings.
            4..=8 => crowd.send_group(
                self.formations[second as usize - 4],
                Goal::near(open_ground(self.team, random)),
                Some(forward),
            )?,
            40..=44 => crowd.send_group(
                self.formations[second as usize - 40],
                Goal::near(open_ground(enemy.team, random)),
                Some(forward),
            )?,
            30 | 70 => self.guards.iter().try_for_each(|&guard| crowd.hold(guard, second == 30))?,
            33 | 36 => enemy.raiders[..10].iter().try_for_each(|&raider| crowd.pause(raider, second == 33))?,
            60 => {
                self.raiders[..20].iter().try_for_each(|&raider| crowd.assign_profile(raider, Some(self.swimming)))?
            }
            75 => crowd.teleport(self.hero, for_team(self.team, [10.0, 90.0]))?,
            110 => self.tanks.iter().try_for_each(|&tank| dig_in(crowd, tank, forward))?,
            _ if second > 45 && second.is_multiple_of(4) => {
                let target = crowd.agent(*enemy.soldiers.choose(random).expect("there are some"))?.position;
                shell(crowd, target + forward)?;
            }
            _ => {}
        }
        Ok(())
    }

    /// An animation would decide how far a stride carries it.
    pub(crate) fn move_hero(&self, crowd: &mut Crowd, seconds: f64) -> Result<()> {
        let navigation = crowd.navigation(self.hero)?;
        if !matches!(navigation.status, Status::OnLink { .. }) {
            crowd.move_to(self.hero, crowd.agent(self.hero)?.position + navigation.desired_velocity * seconds)?;
        }
        Ok(())
    }
}

/// It grows, turns its gun to the front, and gets slow to start.
fn dig_in(crowd: &mut Crowd, tank: AgentId, front: DVec2) -> Result<(), CrowdError> {
    match crowd.set_radius(tank, 1.8) {
        // Beside a wall it stays as it is.
        Err(CrowdError::DoesNotFit { .. }) => Ok(()),
        outcome => outcome.and(crowd.set_acceleration(tank, 1.0)).and(crowd.face(tank, Some(front))),
    }
}

fn shell(crowd: &mut Crowd, centre: DVec2) -> Result<(), CrowdError> {
    for unit in Vec::from_iter(crowd.agents().filter(|unit| unit.position.distance(centre) < BLAST.0)) {
        let (away, distance) = (unit.position - centre).normalize_and_length();
        crowd.add_impulse(unit.id, away * BLAST.1 * (1.0 - distance / BLAST.0))?;
    }
    Ok(())
}
