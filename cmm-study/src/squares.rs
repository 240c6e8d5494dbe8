//! Finds the few lines or areas that a point is near to, in constant time.

use glam::{DVec2, UVec2};

/// For each square of a grid, the boxes that reach into it.
#[derive(Clone)]
pub struct BoxGrid {
    bounds: [DVec2; 2],
    squares_per_metre: f64,
    size: UVec2,
    /// Where each square's run of `items` starts.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl BoxGrid {
    /// Each box is first made larger by `margin`.
    pub fn new(boxes: impl IntoIterator<Item = [DVec2; 2]>, margin: f64) -> Self {
        const MOST_SQUARES_A_SIDE: f64 = 512.0;
        let boxes = Vec::from_iter(boxes.into_iter().map(|[min, max]| [min - margin, max + margin]));
        let bounds = boxes.iter().fold([DVec2::MAX, DVec2::MIN], |[min, max], own| [min.min(own[0]), max.max(own[1])]);
        let extent = (bounds[1] - bounds[0]).max(DVec2::ZERO);
        let squares_a_side = (24.0 * (boxes.len() as f64).sqrt()).clamp(1.0, MOST_SQUARES_A_SIDE);
        let squares_per_metre = (squares_a_side / extent.max_element()).min(1.0);
        let size = (extent * squares_per_metre).as_uvec2() + 1;
        let mut entries = Vec::new();
        for (corners, item) in boxes.iter().zip(0..) {
            let [low, high] = corners.map(|corner| ((corner - bounds[0]) * squares_per_metre).as_uvec2());
            entries.extend((low.y..=high.y).flat_map(|y| (low.x..=high.x).map(move |x| (y * size.x + x, item))));
        }
        entries.sort_unstable();
        let mut starts = vec![0; size.element_product() as usize + 1];
        entries.iter().for_each(|own| starts[own.0 as usize + 1] += 1);
        (1..starts.len()).for_each(|square| starts[square] += starts[square - 1]);
        Self { bounds, squares_per_metre, size, starts, items: entries.iter().map(|own| own.1).collect() }
    }

    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The index of every box that holds a point, and of a few others.
    #[inline]
    pub fn near(&self, point: DVec2) -> &[u32] {
        if !(point.cmpge(self.bounds[0]) & point.cmple(self.bounds[1])).all() {
            return &[];
        }
        let square = ((point - self.bounds[0]) * self.squares_per_metre).as_uvec2();
        let index = (square.y * self.size.x + square.x) as usize;
        &self.items[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn it_finds_every_box_that_a_plain_search_does() {
        let mut random = rand_pcg::Pcg64Mcg::new(3);
        let mut point = |scale: f64| DVec2::new(random.random(), random.random()) * scale;
        for scale in [10.0, 5000.0] {
            let boxes =
                Vec::from_iter((0..40).map(|_| [point(scale), point(scale / 8.0)]).map(|[at, size]| [at, at + size]));
            let grid = BoxGrid::new(boxes.iter().copied(), 0.5);
            for at in (0..3000).map(|_| point(1.3 * scale) - 1.0) {
                for (index, [min, max]) in (0..).zip(&boxes) {
                    assert!(at != at.clamp(min - 0.5, max + 0.5) || grid.near(at).contains(&index));
                }
            }
        }
        assert!(BoxGrid::new([], 1.0).near(DVec2::ZERO).is_empty());
    }
}
