//! What a step reads and writes for every agent: one array for each field, sorted by cell.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::api::ids::GroupId;
use crate::store::intent::{Aim, Decision, Effort, Press};
use crate::store::reorder::{Buffer, Reordering};
use crate::store::walls::WallSense;
use crate::workers::Team;

pub const MAX_AGENTS: usize = 10_000_000;
/// How many agents a kernel takes at once. A multiple of `LANES`.
pub const CHUNK: usize = 64;

/// What a step does not change about an agent.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Body {
    /// Its place in the roster.
    pub slot: u32,
    /// Random bits of its own.
    pub key: u32,
    pub radius: f32,
    pub speed: f32,
    pub acceleration: f32,
    pub priority: f32,
    pub boldness: f32,
    pub urgency: f32,
    /// One more than the number of its group, or 0.
    pub group: u32,
    pub fence: Fence,
}

/// Up to two directions in which a member's group does not let it go.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
pub struct Fence([[i8; 2]; 2]);

impl Fence {
    /// Along the corridor, and out of it. Each is a unit vector, or zero.
    pub fn against(directions: [Vec2; 2]) -> Self {
        Self(directions.map(|way| (way * 127.0).to_array().map(|part| part as i8)))
    }

    /// The part that holds against a push too. Groups that meet in an alley part only if one can be pushed back.
    pub fn sideways(self) -> Self {
        Self([[0; 2], self.0[1]])
    }

    /// A move, less what of it goes those ways.
    pub fn hold(self, step: Vec2) -> Vec2 {
        let ways = self.0.map(|way| Vec2::from(way.map(f32::from)).normalize_or_zero());
        ways.into_iter().fold(step, |step, way| step - way * way.dot(step).max(0.0))
    }
}

impl Body {
    #[inline]
    pub fn group(&self) -> Option<GroupId> {
        self.group.checked_sub(1).map(GroupId)
    }
}

macro_rules! columns {
    ($($field:ident: $kind:ty),*) => {
        #[derive(Default)]
        pub struct Columns {
            $(pub $field: Vec<$kind>,)*
        }

        /// The memory that sorting the columns takes.
        #[derive(Default)]
        pub struct SortBuffers {
            $($field: Buffer<$kind>,)*
        }

        /// One agent.
        #[derive(Clone, Copy, Default, Serialize, Deserialize)]
        pub struct Row {
            $(pub $field: $kind,)*
        }

        impl Columns {
            pub fn push(&mut self, row: Row) {
                $(self.$field.push(row.$field);)*
            }

            pub fn reserve(&mut self, more: usize) {
                $(self.$field.reserve_exact(more);)*
            }

            pub fn row(&self, index: usize) -> Row {
                Row { $($field: self.$field[index],)* }
            }

            pub fn swap_remove(&mut self, index: usize) {
                $(self.$field.swap_remove(index);)*
            }

            pub fn reorder(&mut self, order: &Reordering, buffers: &mut SortBuffers, team: Team) {
                let tasks = [$(&mut (|| order.apply(&mut self.$field, &mut buffers.$field)) as &mut (dyn FnMut() + Send)),*];
                team.for_each(tasks.into_iter(), |task| task());
            }
        }
    };
}

// The largest come first, so that threads which share the sorting finish together.
columns!(
    bodies: Body,
    walls: WallSense,
    efforts: Effort,
    positions: DVec2,
    aims: Aim,
    presses: Press,
    decisions: Decision,
    velocities: Vec2
);

impl Columns {
    pub fn len(&self) -> usize {
        self.bodies.len()
    }
}

/// Some agents of a chunk. Listing them first, without a branch, is cheaper than guessing wrongly
/// which ones need the slow path.
pub struct Picked {
    indices: [u8; CHUNK],
    count: usize,
}

impl Picked {
    #[inline]
    pub fn those(picks: impl Iterator<Item = bool>) -> Self {
        let (mut indices, mut count) = ([0; CHUNK], 0);
        for (index, picked) in picks.enumerate() {
            indices[count % CHUNK] = index as u8;
            count += usize::from(picked);
        }
        Self { indices, count }
    }

    pub fn iter(&self) -> impl Iterator<Item = usize> + '_ {
        self.indices[..self.count].iter().map(|&index| usize::from(index))
    }
}
