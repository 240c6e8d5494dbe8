//! glTF, as JSON or binary: the triangles of its scene, each where its nodes put it.

use base64::Engine;
use glam::{DMat4, Mat4, Vec3};
use gltf::buffer::Source as Origin;
use gltf::mesh::Mode;
use gltf::{Gltf, Primitive};

use super::{Source, Triangle, check_count};
use crate::error::LevelError;

/// A file can list few nodes and still name them without end.
const MOST_NODES: usize = 5_000_000;

fn buffers(document: &Gltf, source: Source) -> Result<Vec<Vec<u8>>, LevelError> {
    let read = |buffer: gltf::Buffer| {
        let bytes = match buffer.source() {
            Origin::Bin => document
                .blob
                .clone()
                .ok_or_else(|| LevelError::new("the binary chunk is missing; export the scene again"))?,
            Origin::Uri(uri) => match uri.strip_prefix("data:").and_then(|rest| rest.split_once(";base64,")) {
                Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).map_err(LevelError::new)?,
                None => {
                    let advice = |error| {
                        LevelError::new(format!("{error}; keep the buffer beside the scene, or export one .glb file"))
                    };
                    source.neighbour(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()).map_err(advice)?.1
                }
            },
        };
        let is_whole = bytes.len() >= buffer.length();
        is_whole
            .then_some(bytes)
            .ok_or_else(|| LevelError::new(format!("buffer {} is cut short; export the scene again", buffer.index())))
    };
    document.buffers().map(read).collect()
}

pub fn triangles(source: Source) -> Result<Vec<Triangle>, LevelError> {
    let text = (!source.bytes.starts_with(b"glTF")).then(|| source.text());
    let bytes = text.as_ref().map_or(source.bytes, |text| text.as_bytes());
    let document = Gltf::from_slice_without_validation(bytes).map_err(LevelError::new)?;
    if let Some(name) =
        document.extensions_required().find(|name| name.contains("compression") || name.contains("quantization"))
    {
        return Err(LevelError::new(format!("its meshes need {name}; export the scene without compression")));
    }
    let mut count = 0_usize;
    for_each_primitive(&document, |primitive, _| {
        count = count.saturating_add(triangle_count(primitive));
        check_count(count)
    })?;
    let (buffers, mut triangles) = (buffers(&document, source)?, Vec::new());
    for_each_primitive(&document, |primitive, transform| add(primitive, &buffers, transform, &mut triangles))?;
    Ok(triangles)
}

fn triangle_count(primitive: &Primitive) -> usize {
    let Some(positions) = primitive.get(&gltf::Semantic::Positions) else { return 0 };
    let corners = primitive.indices().unwrap_or(positions).count();
    match primitive.mode() {
        Mode::Triangles => corners / 3,
        Mode::TriangleStrip | Mode::TriangleFan => corners.saturating_sub(2),
        _ => 0,
    }
}

/// Visits each primitive once for each node that shows it, with that node's transform.
fn for_each_primitive(
    document: &Gltf,
    mut visit: impl FnMut(&Primitive, DMat4) -> Result<(), LevelError>,
) -> Result<(), LevelError> {
    let scene = document.default_scene().or_else(|| document.scenes().next());
    let mut pending = Vec::from_iter(scene.iter().flat_map(|scene| scene.nodes()).map(|node| (node, DMat4::IDENTITY)));
    for _ in 0..MOST_NODES {
        let Some((node, parent)) = pending.pop() else { return Ok(()) };
        let transform = parent * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
        for primitive in node.mesh().iter().flat_map(|mesh| mesh.primitives()) {
            visit(&primitive, transform).map_err(|error| error.within(format!("node {}", node.index())))?;
        }
        pending.extend(node.children().map(|child| (child, transform)));
        if pending.len() > MOST_NODES {
            break;
        }
    }
    Err(LevelError::new("its nodes contain each other"))
}

fn add(
    primitive: &Primitive,
    buffers: &[Vec<u8>],
    transform: DMat4,
    triangles: &mut Vec<Triangle>,
) -> Result<(), LevelError> {
    let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
    let (damaged, most) = (|| LevelError::new("a mesh does not fit its buffer"), 3 * super::MOST_TRIANGLES);
    if triangle_count(primitive) == 0 {
        return Ok(());
    }
    let vertices = Vec::from_iter(
        reader
            .read_positions()
            .ok_or_else(damaged)?
            .take(most)
            .map(|at| transform.transform_point3(Vec3::from(at).into())),
    );
    let indices: Vec<u32> = match primitive.indices() {
        Some(_) => reader.read_indices().ok_or_else(damaged)?.into_u32().take(most).collect(),
        None => (0..vertices.len() as u32).collect(),
    };
    let faces: Vec<[u32; 3]> = match primitive.mode() {
        Mode::Triangles => indices.as_chunks().0.to_vec(),
        Mode::TriangleStrip => indices
            .windows(3)
            .enumerate()
            .map(|(index, three)| [three[index % 2], three[1 - index % 2], three[2]])
            .collect(),
        Mode::TriangleFan => indices.windows(2).skip(1).map(|pair| [indices[0], pair[0], pair[1]]).collect(),
        _ => Vec::new(),
    };
    for [a, b, c] in faces {
        let corner = |index: u32| vertices.get(index as usize).copied().ok_or_else(damaged);
        // A transform that mirrors turns the faces inside out.
        triangles.push(if transform.determinant() < 0.0 {
            [corner(a)?, corner(c)?, corner(b)?]
        } else {
            [corner(a)?, corner(b)?, corner(c)?]
        });
    }
    Ok(())
}
