//! The neighbours that the grid's scan would miss: those of the few agents who reach much further than the rest.

use glam::DVec2;

use crate::simd::LANES;
use crate::store::neighbours::NeighbourGrid;

/// Pairs of blocks, of which the second may hold a neighbour of one in the first, sorted.
#[derive(Default)]
pub struct Visitors(Vec<[u32; 2]>);

impl Visitors {
    /// Each outsized agent comes with its reach.
    pub fn list(&mut self, outsized: impl Iterator<Item = (u32, f32)>, grid: &NeighbourGrid, positions: &[DVec2]) {
        self.0.clear();
        self.0.reserve(positions.len() / 2);
        for (agent, reach) in outsized {
            let (centre, own_block) = (positions[agent as usize], agent / LANES as u32);
            let is_in_reach = |&other: &usize| positions[other].distance(centre) < f64::from(reach) * 1.001 + 0.01;
            for other in grid.within(centre, reach).flatten().filter(is_in_reach) {
                let pairs = [[own_block, (other / LANES) as u32], [(other / LANES) as u32, own_block]];
                if !self.0.ends_with(&pairs) {
                    self.0.extend(pairs);
                }
            }
        }
        self.0.sort_unstable();
        self.0.dedup();
    }

    /// In rising order.
    #[inline]
    pub fn of_block(&self, block: usize) -> impl Iterator<Item = u32> + '_ {
        let first = self.0.partition_point(|entry| (entry[0] as usize) < block);
        self.0[first..].iter().take_while(move |entry| entry[0] as usize == block).map(|entry| entry[1])
    }
}
