//! The walkable area as a mesh.

use bevy::asset::RenderAssetUsages;
use bevy::mesh::{Indices, PrimitiveTopology};
use bevy::prelude::*;

use crate::navigation::Navigation;
use crate::plane::Plane;

impl Navigation {
    /// Triangles that cover where the centre of a disc can be, in the world and facing up.
    pub fn mesh(&self, radius: f32) -> Result<Mesh> {
        cmm_query::Query::new(radius.into()).check(self.map())?;
        let mut mesh = cmm_build::nav_mesh(self.map(), radius.into());
        // The other planes mirror the map.
        if self.plane != Plane::XY {
            mesh.triangles.iter_mut().for_each(|triangle| triangle.reverse());
        }
        let positions =
            Vec::from_iter((0..mesh.vertices.len() as u32).map(|vertex| self.plane.to_world(mesh.position(vertex))));
        let normals = vec![self.plane.to_world([0.0, 0.0, 1.0]); positions.len()];
        Ok(Mesh::new(PrimitiveTopology::TriangleList, RenderAssetUsages::default())
            .with_inserted_attribute(Mesh::ATTRIBUTE_POSITION, positions)
            .with_inserted_attribute(Mesh::ATTRIBUTE_NORMAL, normals)
            .with_inserted_indices(Indices::U32(mesh.triangles.into_flattened())))
    }
}
