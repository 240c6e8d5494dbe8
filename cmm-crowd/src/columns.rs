//! What a step reads and writes for every agent: one array for each field, sorted by cell.

use glam::{DVec2, Vec2};
use serde::{Deserialize, Serialize};

use crate::avoidance::CHUNK;
use crate::courtesy::Effort;
use crate::guide::{Aim, Guide};
use crate::walls::WallSense;
use crate::workers::Team;

/// What does not change about an agent, and what its neighbours need of that.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Body {
    /// Its place in the roster.
    pub slot: u32,
    /// Random bits of its own.
    pub key: u32,
    pub radius: f32,
    pub speed: f32,
}

/// The rest of what does not change.
#[derive(Clone, Copy, Default, Serialize, Deserialize)]
pub struct Temper {
    pub acceleration: f32,
    pub lane: f32,
    pub variation: f32,
    pub priority: f32,
}

fn gather<T: Copy>(into: &mut Vec<T>, from: &[T], order: &[u32]) {
    into.clear();
    into.extend(order.iter().map(|&index| from[index as usize]));
}

/// The two lists of fields are about equal in size, and are sorted side by side.
macro_rules! columns {
    ($([$($field:ident: $kind:ty),*]),*) => {
        #[derive(Default)]
        pub struct Columns {
            $($(pub $field: Vec<$kind>,)*)*
        }

        /// One agent.
        #[derive(Clone, Copy, Default, Serialize, Deserialize)]
        pub struct Row {
            $($(pub $field: $kind,)*)*
        }

        /// Consecutive agents, for one thread to move.
        pub struct Chunk<'a> {
            /// The index of its first agent.
            pub first: usize,
            $($(pub $field: &'a mut [$kind],)*)*
        }

        impl Columns {
            pub fn push(&mut self, row: Row) {
                $($(self.$field.push(row.$field);)*)*
            }

            pub fn row(&self, index: usize) -> Row {
                Row { $($($field: self.$field[index],)*)* }
            }

            pub fn swap_remove(&mut self, index: usize) {
                $($(self.$field.swap_remove(index);)*)*
            }

            /// Becomes a copy of `source` in which agent `order[k]` comes k-th.
            pub fn gather(&mut self, source: &Self, order: &[u32], team: Team) {
                team.join($(|| { $(gather(&mut self.$field, &source.$field, order);)* }),*);
            }

            pub fn chunks(&mut self, size: usize) -> impl Iterator<Item = Chunk<'_>> + Send {
                $($(let mut $field = self.$field.chunks_mut(size);)*)*
                (0..).map_while(move |index| Some(Chunk { first: index * size, $($($field: $field.next()?,)*)* }))
            }
        }
    };
}

columns!(
    [bodies: Body, positions: DVec2, velocities: Vec2, aims: Aim, efforts: Effort],
    [tempers: Temper, guides: Guide, walls: WallSense]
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
