//! glTF, as JSON or binary: the triangles of its scene, each where its nodes put it.

mod data;
mod document;

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use glam::{DMat4, DVec3};

use super::marking::Marking;
use super::parts::{Parts, Triangle, check_count};
use crate::error::LevelError;
use crate::formats::Source;
use crate::text::{decode, quote};
use data::Data;
use document::{Document, Label, Node, Primitive, item};

/// A file can list few nodes and still name them without end.
const MOST_NODES: usize = 5_000_000;
/// The extensions that are read, and the starts of the names of those that change no geometry.
const UNDERSTOOD: [&str; 13] = [
    "EXT_mesh_gpu_instancing",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "KHR_node_visibility",
    "KHR_materials_",
    "KHR_texture_",
    "EXT_texture_",
    "MSFT_texture_",
    "KHR_lights_",
    "EXT_lights_",
    "KHR_animation_",
    "KHR_techniques_",
];

/// A node where the scene shows it.
struct Shown<'a> {
    index: usize,
    node: &'a Node,
    transform: DMat4,
    /// Its own or its parent's, with the number of the shown node that has it.
    marking: Option<(usize, Marking)>,
}

/// A primitive in its mesh's own coordinates.
struct Geometry {
    points: Vec<DVec3>,
    faces: Vec<[usize; 3]>,
}

pub fn read(source: Source, parts: &mut Parts) -> Result<(), LevelError> {
    let (json, binary) =
        if source.bytes.starts_with(b"glTF") { data::chunks(source.bytes)? } else { (source.bytes, None) };
    let mut document: Document = serde_json::from_str(decode(json).trim_end_matches('\0')).map_err(LevelError::new)?;
    if let Some(name) =
        document.extensions_required.iter().find(|name| !UNDERSTOOD.iter().any(|known| name.starts_with(known)))
    {
        return Err(LevelError::new(format!(
            "it needs the extension {}, which cmm does not read; export it without",
            quote(name)
        )));
    }
    if document.nodes.is_empty() {
        document.nodes.resize_with(document.meshes.len(), Node::default);
        document.nodes.iter_mut().enumerate().for_each(|(mesh, node)| node.mesh = Some(mesh));
    }
    let mut count = 0_usize;
    for_each_node(&document, |shown| {
        count = count.saturating_add(triangle_count(&document, shown.node)?);
        check_count(count)
    })?;
    let (mut data, mut geometries) = (Data::new(&document, binary, source)?, BTreeMap::new());
    for_each_node(&document, |shown| add_node(&document, shown, &mut data, &mut geometries, parts))
}

fn marking_of(label: &Label) -> Result<Option<Marking>, LevelError> {
    Marking::of(label.name.as_deref().unwrap_or_default(), &label.extras)
}

fn for_each_node(
    document: &Document,
    mut visit: impl FnMut(&Shown) -> Result<(), LevelError>,
) -> Result<(), LevelError> {
    let mut pending = Vec::from_iter(document.roots()?.into_iter().rev().map(|root| (root, DMat4::IDENTITY, None)));
    for number in 0..MOST_NODES {
        let Some((index, parent, inherited)) = pending.pop() else { return Ok(()) };
        let (node, within) =
            (item(&document.nodes, index, "node")?, |error: LevelError| error.within(format!("node {index}")));
        let is_hidden = node.extensions.visibility["visible"] == false;
        let own = if is_hidden { Some(Marking::Ignored) } else { marking_of(&node.label).map_err(within)? };
        let is_ignored = matches!(inherited, Some((_, Marking::Ignored)));
        let marking = own.filter(|_| !is_ignored).map(|own| (number, own)).or(inherited);
        let shown = Shown { index, node, transform: parent * node.transform(), marking };
        visit(&shown).map_err(within)?;
        pending.extend(node.children.iter().rev().map(|&child| (child, shown.transform, shown.marking.clone())));
        if pending.len() > MOST_NODES {
            break;
        }
    }
    Err(LevelError::new("its nodes contain each other"))
}

fn triangle_count(document: &Document, node: &Node) -> Result<usize, LevelError> {
    let Some(mesh) = node.mesh else { return Ok(0) };
    let count_of = |accessor: usize| item(&document.accessors, accessor, "accessor").map(|accessor| accessor.count);
    let copies = node
        .extensions
        .instancing
        .iter()
        .flat_map(|own| own.attributes.values())
        .next()
        .map_or(Ok(1), |&own| count_of(own))?;
    let mut count = 0_usize;
    for primitive in &item(&document.meshes, mesh, "mesh")?.primitives {
        let corners = primitive.indices.or(primitive.attributes.get("POSITION").copied()).map_or(Ok(0), count_of)?;
        count = count
            .saturating_add(if matches!(primitive.mode, Some(5 | 6)) { corners } else { corners.div_ceil(3) }.max(1));
    }
    Ok(count.saturating_mul(copies))
}

fn instances(node: &Node, data: &mut Data) -> Result<Vec<DMat4>, LevelError> {
    let Some(instancing) = &node.extensions.instancing else { return Ok(vec![DMat4::IDENTITY]) };
    let of = |name: &str| instancing.attributes.get(name).copied();
    let translations = of("TRANSLATION").map_or(Ok(Vec::new()), |own| data.accessor(own))?;
    let rotations = of("ROTATION").map_or(Ok(Vec::new()), |own| data.accessor(own))?;
    let scales = of("SCALE").map_or(Ok(Vec::new()), |own| data.accessor(own))?;
    let instance = |index: usize| {
        let (translation, rotation) =
            (translations.get(index).unwrap_or(&[0.0; 3]), rotations.get(index).unwrap_or(&[0.0; 4]));
        document::transform(*translation, *rotation, *scales.get(index).unwrap_or(&[1.0; 3]))
    };
    let count = translations.len().max(rotations.len()).max(scales.len()).max(1);
    check_count(count).map(|()| (0..count).map(instance).collect())
}

fn geometry_of(primitive: &Primitive, data: &mut Data) -> Result<Geometry, LevelError> {
    let points = primitive.attributes.get("POSITION").map_or(Ok(Vec::new()), |&own| data.accessor::<3>(own))?;
    let indices: Vec<usize> = match primitive.indices.filter(|_| !points.is_empty()) {
        Some(own) => data.accessor(own)?.into_iter().map(|[index]| index as usize).collect(),
        None => (0..points.len()).collect(),
    };
    if indices.iter().any(|&index| index >= points.len()) {
        return Err(LevelError::new(format!("a face names a vertex beyond the {} that there are", points.len())));
    }
    let faces = match primitive.mode.unwrap_or(4) {
        4 => indices.as_chunks().0.to_vec(),
        5 => indices
            .windows(3)
            .enumerate()
            .map(|(index, three)| [three[index % 2], three[1 - index % 2], three[2]])
            .collect(),
        6 => indices.windows(2).skip(1).map(|pair| [indices[0], pair[0], pair[1]]).collect(),
        _ => Vec::new(),
    };
    Ok(Geometry { points: points.into_iter().map(DVec3::from).collect(), faces })
}

fn add_node(
    document: &Document,
    shown: &Shown,
    data: &mut Data,
    geometries: &mut BTreeMap<[usize; 2], Geometry>,
    parts: &mut Parts,
) -> Result<(), LevelError> {
    let Some(index) = shown.node.mesh else {
        if let Some((owner, marking)) = shown.marking.as_ref().filter(|_| shown.node.children.is_empty()) {
            parts.add(Some(marking), [*owner, 0], [shown.transform.w_axis.truncate()], []);
        }
        return Ok(());
    };
    let (mesh, instances) = (item(&document.meshes, index, "mesh")?, instances(shown.node, data)?);
    for (number, primitive) in mesh.primitives.iter().enumerate() {
        let material = primitive.material.map(|own| item(&document.materials, own, "material")).transpose()?;
        let own = marking_of(&mesh.label)?.or(material.map(marking_of).transpose()?.flatten());
        let (owner, marking) = match &shown.marking {
            Some((owner, marking)) => (*owner, Some(marking)),
            None => (MOST_NODES + shown.index, own.as_ref()),
        };
        let Geometry { points, faces } = match geometries.entry([index, number]) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(new) => new.insert(geometry_of(primitive, data)?),
        };
        for (copy, transform) in instances.iter().map(|instance| shown.transform * instance).enumerate() {
            // A transform that mirrors turns the faces inside out.
            let order = if transform.determinant() < 0.0 { [0, 2, 1] } else { [0, 1, 2] };
            let triangle = |face: &[usize; 3]| -> Triangle {
                order.map(|corner| transform.transform_point3(points[face[corner]]))
            };
            let loose = faces.is_empty().then(|| points.first().into_iter().chain(points.last())).into_iter().flatten();
            parts.add(
                marking,
                [owner, copy],
                loose.map(|&at| transform.transform_point3(at)),
                faces.iter().map(triangle),
            );
        }
    }
    Ok(())
}
