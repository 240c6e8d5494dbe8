//! What a step reads and writes for every agent: one array for each field, sorted by cell.

use glam::{DVec2, Vec2};

use crate::guide::{Aim, Guide};
use crate::walls::WallSense;
use crate::workers::Team;

/// What does not change about an agent.
#[derive(Clone, Copy)]
pub struct Body {
    /// Its place in the roster.
    pub slot: u32,
    /// Random bits of its own.
    pub key: u32,
    pub radius: f32,
    pub speed: f32,
}

#[derive(Default)]
pub struct Columns {
    pub bodies: Vec<Body>,
    pub positions: Vec<DVec2>,
    pub velocities: Vec<Vec2>,
    pub aims: Vec<Aim>,
    pub guides: Vec<Guide>,
    pub walls: Vec<WallSense>,
}

/// Consecutive agents, for one thread to move.
pub struct Chunk<'a> {
    /// The index of its first agent.
    pub first: usize,
    pub bodies: &'a [Body],
    pub positions: &'a mut [DVec2],
    pub velocities: &'a mut [Vec2],
    pub aims: &'a mut [Aim],
    pub guides: &'a mut [Guide],
    pub walls: &'a mut [WallSense],
}

impl Columns {
    pub fn len(&self) -> usize {
        self.bodies.len()
    }

    pub fn push(&mut self, body: Body, position: DVec2, wall: WallSense) {
        self.bodies.push(body);
        self.positions.push(position);
        self.velocities.push(Vec2::ZERO);
        self.aims.push(Aim::STAND);
        self.guides.push(Guide::default());
        self.walls.push(wall);
    }

    pub fn swap_remove(&mut self, index: usize) {
        self.bodies.swap_remove(index);
        self.positions.swap_remove(index);
        self.velocities.swap_remove(index);
        self.aims.swap_remove(index);
        self.guides.swap_remove(index);
        self.walls.swap_remove(index);
    }

    /// Becomes a copy of `source` in which agent `order[k]` comes k-th.
    pub fn gather(&mut self, source: &Self, order: &[u32], team: Team) {
        fn gather<T: Copy>(into: &mut Vec<T>, from: &[T], order: &[u32]) {
            into.clear();
            into.extend(order.iter().map(|&index| from[index as usize]));
        }
        team.join(
            || {
                gather(&mut self.bodies, &source.bodies, order);
                gather(&mut self.positions, &source.positions, order);
                gather(&mut self.velocities, &source.velocities, order);
                gather(&mut self.aims, &source.aims, order);
            },
            || {
                gather(&mut self.guides, &source.guides, order);
                gather(&mut self.walls, &source.walls, order);
            },
        );
    }

    pub fn chunks(&mut self, size: usize) -> impl Iterator<Item = Chunk<'_>> + Send {
        let (mut positions, mut velocities) = (self.positions.chunks_mut(size), self.velocities.chunks_mut(size));
        let (mut aims, mut guides, mut walls) =
            (self.aims.chunks_mut(size), self.guides.chunks_mut(size), self.walls.chunks_mut(size));
        self.bodies.chunks(size).enumerate().map_while(move |(index, bodies)| {
            let (positions, velocities) = (positions.next()?, velocities.next()?);
            Some(Chunk {
                first: index * size,
                bodies,
                positions,
                velocities,
                aims: aims.next()?,
                guides: guides.next()?,
                walls: walls.next()?,
            })
        })
    }
}
