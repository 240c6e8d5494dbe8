//! What callers say about a group, and hear back.

use glam::DVec2;
use serde::{Deserialize, Serialize};

use super::layout::Formation;
use crate::api::error::{CrowdError, in_range};
use crate::api::goal::Goal;
use crate::api::ids::{AgentId, GroupId};
use crate::urges::{Combination, Urge, Urges};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Kind {
    Coherent {
        width: f64,
        area: f64,
    },
    /// Row `i` is how much each member matters to member `i`.
    Social(Option<Vec<Vec<f64>>>),
    Led,
    Formation(Formation),
    Flock,
}

/// How some agents are to move together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[must_use]
pub struct Group {
    pub(crate) kind: Kind,
    pub(crate) goal: Goal,
    pub(crate) boldness: f64,
    pub(crate) facing: Option<DVec2>,
    pub(crate) urges: Urges,
}

impl Group {
    fn of(kind: Kind) -> Self {
        Self { kind, goal: Goal::stand(), boldness: 0.5, facing: None, urges: Urges::default() }
    }

    /// The members share one corridor. They use at most `width` metres of it from side to side, and
    /// `area` square metres from the last member to the first.
    pub fn coherent(width: f64, area: f64) -> Self {
        Self::of(Kind::Coherent { width, area })
    }

    /// Up to four friends, kept together by Moussaïd's gaze, attraction and repulsion forces.
    pub fn social() -> Self {
        Self::of(Kind::Social(None))
    }

    /// A social group of up to 64, where row `i` says how much each member draws member `i`: from 1
    /// to −1, which repels. Someone who joins later has 1 throughout.
    pub fn social_by(influence: Vec<Vec<f64>>) -> Self {
        Self::of(Kind::Social(Some(influence)))
    }

    /// A social group of up to 64 that is drawn only to its first member, and stays behind it.
    pub fn led() -> Self {
        Self::of(Kind::Led)
    }

    /// Up to 256 members, each of whom holds a slot.
    pub fn formation(formation: Formation) -> Self {
        Self::of(Kind::Formation(formation))
    }

    /// The members move by their [urges](Self::urge), and cruise when they have no goal. It starts
    /// with separation within 1.2 m, alignment within 5 m and cohesion within 10 m.
    pub fn flock() -> Self {
        Self { urges: Urges::of_a_flock(1.0), ..Self::of(Kind::Flock) }
    }

    /// Gives it a goal: any [`Goal`] but `wander` and `drive`.
    pub fn go_to(self, goal: impl Into<Goal>) -> Self {
        Self { goal: goal.into(), ..self }
    }

    /// From 0 to 1, and 0.5 by default. Its members are at least so bold. Agents that are no bolder,
    /// and groups that are less bold, walk round it when there is room.
    pub fn boldness(self, boldness: f64) -> Self {
        Self { boldness, ..self }
    }

    /// The way that a formation faces when it stands. The default is the way that it came.
    pub fn facing(self, direction: impl Into<DVec2>) -> Self {
        Self { facing: Some(direction.into()), ..self }
    }

    /// Adds an urge with a weight from 0 to 100. It goes before the others in a pipeline, and
    /// replaces a separation, alignment or cohesion that is already there.
    pub fn urge(mut self, urge: Urge, weight: f64) -> Self {
        self.urges.put_first(urge, weight);
        self
    }

    /// Sets how its urges combine.
    pub fn combine(mut self, combination: Combination) -> Self {
        self.urges.combination = combination;
        self
    }

    /// A width and an area in which members of these radii walk at ease as a coherent group.
    pub fn usual_limits(radii: impl IntoIterator<Item = f64>) -> [f64; 2] {
        let [width, area] = Self::least_limits(radii);
        [1.2 * area.sqrt() + width, 4.0 * area + 4.0 * width * width]
    }

    fn least_limits(radii: impl IntoIterator<Item = f64>) -> [f64; 2] {
        /// A member needs a square of this many radii on a side, to walk and not only to stand.
        const SIDE: f64 = 3.2;
        let [width, area] = radii
            .into_iter()
            .map(|radius| SIDE * radius)
            .fold([0.0, 0.0], |[width, area], side| [side.max(width), area + side * side]);
        [width, area].map(|least| (least * 100.0 - 1e-3).ceil() / 100.0)
    }

    /// Refuses settings that are out of range, or that do not suit members of these radii.
    pub(crate) fn check(&self, radii: &[f64]) -> Result<(), CrowdError> {
        in_range("boldness", self.boldness, 0.0..=1.0)?;
        if self.facing.is_some_and(|facing| facing.try_normalize().is_none()) {
            return Err(CrowdError::BadGroup("the way that it faces must be a finite direction"));
        }
        let most = match &self.kind {
            &Kind::Coherent { width, area } => {
                in_range("group's width", width, 0.0..=1e6).and(in_range("group's area", area, 0.0..=f64::INFINITY))?;
                let [least_width, least_area] = Self::least_limits(radii.iter().copied());
                if width < least_width || area < least_area {
                    return Err(CrowdError::TightLimits { least_width, least_area });
                }
                100_000
            }
            Kind::Social(None) => 4,
            Kind::Social(Some(rows)) => {
                if rows.len() != radii.len() || rows.iter().any(|row| row.len() != radii.len()) {
                    return Err(CrowdError::BadGroup("the influence matrix needs a row and a column for each member"));
                }
                rows.iter().flatten().try_for_each(|&weight| in_range("influence", weight, -1.0..=1.0).map(drop))?;
                64
            }
            Kind::Led => 64,
            Kind::Formation(formation) => formation.capacity()?,
            Kind::Flock => 100_000,
        };
        in_range("number of members", radii.len() as f64, 1.0..=most as f64).map(drop)
    }
}

/// A group as it is now.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct GroupState {
    /// Its handle.
    pub id: GroupId,
    /// In the order in which they joined.
    pub members: Vec<MemberState>,
    /// The middle line of its corridor. It is empty while the group has no route.
    pub path: Vec<DVec2>,
}

/// A member of a group as it is now.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct MemberState {
    /// Its handle.
    pub id: AgentId,
    /// In a formation, the index of its slot and where that is now.
    pub slot: Option<(usize, DVec2)>,
    /// A unit vector: its slot's orientation, or else the way that it was last sent.
    pub facing: DVec2,
    /// It has lost sight of its group's corridor, and is finding its own way back.
    pub is_cut_off: bool,
}
