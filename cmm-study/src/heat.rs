//! The mean density of a crowd at each place.

use std::collections::BTreeMap;

use cmm_crowd::Crowd;
use cmm_map::CorridorMap;
use glam::{DVec2, UVec2};
use serde::{Deserialize, Serialize};

/// Sums where a crowd's agents have been, on a grid of at most 400 squares a side.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct HeatMap {
    pub(crate) min: DVec2,
    pub(crate) side: f64,
    pub(crate) size: UVec2,
    pub(crate) sums: Vec<f32>,
    /// With floors: the sums of each square, by layer.
    #[serde(default)]
    pub(crate) by_layer: BTreeMap<u32, BTreeMap<u32, f32>>,
    pub(crate) frames: u32,
}

impl HeatMap {
    /// An empty one. Its squares are no smaller than 0.4 m, about a body.
    pub fn new(map: &CorridorMap) -> Self {
        let [min, max] = map.bounds();
        let side = ((max - min).max_element() / 400.0).max(0.4);
        let size = ((max - min) / side).as_uvec2() + 1;
        Self { min, side, size, sums: vec![0.0; size.element_product() as usize], by_layer: BTreeMap::new(), frames: 0 }
    }

    /// Whether both cover the same box, within a square.
    pub(crate) fn is_about_as_large_as(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|heat| [heat.min, heat.min + heat.size.as_dvec2() * heat.side]);
        own.into_iter().zip(others).all(|(own, other)| own.abs_diff_eq(other, 1.5 * self.side))
    }

    /// Adds the crowd as it stands.
    pub fn add(&mut self, crowd: &Crowd) {
        let has_floors = crowd.map().floors().is_some();
        for agent in crowd.glances() {
            let square = ((agent.position() - self.min) / self.side).as_uvec2().min(self.size - 1);
            let index = square.y * self.size.x + square.x;
            self.sums.get_mut(index as usize).into_iter().for_each(|sum| *sum += 1.0);
            if has_floors {
                *self.by_layer.entry(index).or_default().entry(agent.layer() as u32).or_default() += 1.0;
            }
        }
        self.frames += 1;
    }

    /// The corners of each square that anyone has been in, and its mean agents a square metre. With floors, that is of the
    /// busiest layer.
    pub fn squares(&self) -> impl Iterator<Item = ([DVec2; 2], f64)> + '_ {
        self.squares_on(|_| true)
    }

    /// The same for some layers, by their indices.
    pub fn squares_on(&self, is_wanted: impl Fn(usize) -> bool) -> impl Iterator<Item = ([DVec2; 2], f64)> {
        let sum_of = move |(&all, index): (&f32, u32)| {
            let Some(layers) = self.by_layer.get(&index) else { return (all, index) };
            (
                layers.iter().filter(|entry| is_wanted(*entry.0 as usize)).map(|entry| *entry.1).fold(0.0, f32::max),
                index,
            )
        };
        self.sums.iter().zip(0..).map(sum_of).filter(|entry| entry.0 > 0.0).map(|(sum, index)| {
            let corner = self.min + UVec2::new(index % self.size.x, index / self.size.x).as_dvec2() * self.side;
            ([corner, corner + self.side], f64::from(sum) / f64::from(self.frames) / (self.side * self.side))
        })
    }
}
