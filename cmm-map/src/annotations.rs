//! What a level says beside its walls.

use crate::projection::Projection;

/// The bake passes these from the level to the map as they are.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Annotations {
    /// The level's y axis points down, as in an image.
    pub y_down: bool,
    pub projection: Option<Projection>,
}
