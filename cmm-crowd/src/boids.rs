//! Reynolds's separation, alignment and cohesion, in three dimensions. On the ground every z is 0.

use std::ops::Range;

use glam::{Vec3, Vec4};

/// Among no more boids than this, trying every pair is quicker than sorting them.
const FEW: usize = 64;

#[derive(Clone, Copy)]
pub struct Boid {
    pub position: Vec3,
    pub heading: Vec3,
}

/// A vector for each of four boids, by coordinate.
#[derive(Clone, Copy, Default)]
struct Vectors {
    x: Vec4,
    y: Vec4,
    z: Vec4,
}

impl Vectors {
    fn set(&mut self, lane: usize, vector: Vec3) {
        (self.x[lane], self.y[lane], self.z[lane]) = vector.into();
    }

    #[inline]
    fn add_scaled(&mut self, other: Self, factor: Vec4) {
        (self.x, self.y, self.z) = (self.x + other.x * factor, self.y + other.y * factor, self.z + other.z * factor);
    }

    #[inline]
    fn sum(self) -> Vec3 {
        Vec3::new(sum(self.x), sum(self.y), sum(self.z))
    }
}

/// In one order on every machine.
#[inline]
fn sum(values: Vec4) -> f32 {
    (values.x + values.y) + (values.z + values.w)
}

/// Four boids. Those that fill the last block up are too far off to count.
#[derive(Clone, Copy, Default)]
struct Block {
    positions: Vectors,
    headings: Vectors,
}

/// The boids of one flock, by their squares of the ground.
#[derive(Default)]
pub struct Fellows {
    /// Each with its square and its index.
    sorted: Vec<([i32; 2], u32, Boid)>,
    blocks: Vec<Block>,
    /// Of separation, alignment and cohesion.
    radii: [f32; 3],
}

impl Fellows {
    /// Returns how many there are.
    pub fn gather(&mut self, boids: impl Iterator<Item = Boid>, radii: [f32; 3]) -> usize {
        self.radii = radii;
        self.sorted.clear();
        self.sorted.extend(boids.zip(0..).map(|(boid, index)| ([0; 2], index, boid)));
        if self.sorted.len() > FEW {
            let side = radii.into_iter().fold(0.01, f32::max);
            for (square, _, boid) in &mut self.sorted {
                *square = (boid.position.truncate() / side).floor().as_ivec2().to_array();
            }
            self.sorted.sort_unstable_by_key(|entry| (entry.0, entry.1));
        }
        let mut empty = Block::default();
        empty.positions.x = Vec4::splat(1e15);
        self.blocks.clear();
        self.blocks.resize(self.sorted.len().div_ceil(4), empty);
        for (place, (_, _, boid)) in self.sorted.iter().enumerate() {
            self.blocks[place / 4].positions.set(place % 4, boid.position);
            self.blocks[place / 4].headings.set(place % 4, boid.heading);
        }
        self.sorted.len()
    }

    /// Visits each boid with its index, and its separation, alignment and cohesion. None is longer than 1.
    pub fn apply_rules(&self, mut visit: impl FnMut(usize, Boid, [Vec3; 3])) {
        for run in self.sorted.chunk_by(|one, other| one.0 == other.0) {
            let near = self.blocks_round(run[0].0);
            run.iter().for_each(|&(_, index, boid)| visit(index as usize, boid, self.rules(boid, &near)));
        }
    }

    /// Those that hold the nine squares round one, each once.
    fn blocks_round(&self, [x, y]: [i32; 2]) -> [Range<usize>; 3] {
        let (bound, mut taken) = (|square: [i32; 2]| self.sorted.partition_point(|entry| entry.0 < square), 0);
        [-1, 0, 1].map(|step| {
            let column = x.saturating_add(step);
            let start = (bound([column, y.saturating_sub(1)]) / 4).max(taken);
            taken = bound([column, y.saturating_add(2)]).div_ceil(4).max(start);
            start..taken
        })
    }

    fn rules(&self, boid: Boid, near: &[Range<usize>; 3]) -> [Vec3; 3] {
        let [separation, alignment, cohesion] = self.radii;
        let (mut away, mut headings, mut middle, mut count) = <(Vectors, Vectors, Vectors, Vec4)>::default();
        for range in near {
            for Block { positions, headings: theirs } in &self.blocks[range.clone()] {
                let Vec3 { x, y, z } = boid.position;
                let toward = Vectors { x: positions.x - x, y: positions.y - y, z: positions.z - z };
                let square = toward.x * toward.x + toward.y * toward.y + toward.z * toward.z;
                let within = |radius: f32, value: Vec4| {
                    Vec4::select(
                        square.cmpgt(Vec4::ZERO) & square.cmplt(Vec4::splat(radius * radius)),
                        value,
                        Vec4::ZERO,
                    )
                };
                away.add_scaled(toward, within(separation, -0.5 * separation / square));
                headings.add_scaled(*theirs, within(alignment, Vec4::ONE));
                middle.add_scaled(toward, within(cohesion, Vec4::ONE));
                count += within(cohesion, Vec4::ONE);
            }
        }
        [
            away.sum().clamp_length_max(1.0),
            headings.sum().try_normalize().map_or(Vec3::ZERO, |common| common - boid.heading).clamp_length_max(1.0),
            (middle.sum() * (2.0 / (sum(count) * cohesion).max(1e-3))).clamp_length_max(1.0),
        ]
    }
}

#[cfg(test)]
mod tests {
    use rand::{Rng, SeedableRng};

    use super::*;

    fn plain_rules(boid: Boid, all: &[Boid], [separation, alignment, cohesion]: [f32; 3]) -> [Vec3; 3] {
        let toward = |other: &Boid| other.position - boid.position;
        let within = |radius: f32| all.iter().filter(move |other| (1e-9..radius).contains(&toward(other).length()));
        let away: Vec3 = within(separation).map(|other| -toward(other) / toward(other).length_squared()).sum();
        let common = within(alignment).map(|other| other.heading).sum::<Vec3>().normalize_or(boid.heading);
        let middle = within(cohesion).map(toward).sum::<Vec3>() / within(cohesion).count().max(1) as f32;
        [away * separation / 2.0, common - boid.heading, 2.0 * middle / cohesion].map(|rule| rule.clamp_length_max(1.0))
    }

    #[test]
    fn the_blocks_agree_with_the_plain_rules() {
        let (mut random, radii) = (rand_pcg::Pcg64Mcg::seed_from_u64(1), [1.2, 5.0, 10.0]);
        for count in [1, 2, 7, FEW, FEW + 1, 501] {
            let mut vector = |size: f32| Vec3::from([size, size, 1.0].map(|most| random.random_range(-most..most)));
            let boid = |_| Boid { position: vector(2.0 * (count as f32).sqrt()), heading: vector(1.0).normalize() };
            let (boids, mut fellows, mut visits) = (Vec::from_iter((0..count).map(boid)), Fellows::default(), 0);
            fellows.gather(boids.iter().copied(), radii);
            fellows.apply_rules(|index, _, rules| {
                let plain = plain_rules(boids[index], &boids, radii);
                assert!((0..3).all(|rule| rules[rule].distance(plain[rule]) < 1e-3), "{rules:?} and {plain:?}");
                visits += 1;
            });
            assert_eq!(visits, count);
        }
    }
}
