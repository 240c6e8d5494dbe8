//! One layer of a level with floors.

use glam::DVec2;

use super::surface::Surface;

/// A part of a level that does not overlap itself: a floor, a flight of stairs, a bridge.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Layer {
    /// As the level calls it.
    pub name: String,
    /// The share of its speed at which an agent walks up it, and down it.
    pub pace: [f64; 2],
    /// Its borders, with the layer on their left. They are walls, or joins to other layers.
    pub rings: Vec<Vec<DVec2>>,
    #[doc(hidden)]
    pub surface: Surface,
}

impl Layer {
    #[doc(hidden)]
    pub fn new(name: String, pace: [f64; 2], rings: Vec<Vec<DVec2>>, surface: Surface) -> Self {
        Self { name, pace, rings, surface }
    }

    /// Its least and greatest height.
    pub fn heights(&self) -> [f64; 2] {
        self.surface.heights()
    }
}
