//! Polyanya's navigation meshes, versions 2 and 3.

use cmm_build::{FillRule, Role};
use glam::DVec2;

use super::Source;
use crate::boundary::chain;
use crate::drawing::{Drawing, Fill};
use crate::error::LevelError;
use crate::text::Words;

/// An edge of a walkable face, with the face on its left.
#[derive(Clone, Copy)]
struct Edge {
    ends: [usize; 2],
    crossable: bool,
}

pub fn parse(source: Source) -> Result<Drawing, LevelError> {
    let text = source.text();
    let mut words = Words::new(&text);
    words.value("`mesh`", |word: &String| word.eq_ignore_ascii_case("mesh"))?;
    let version: u8 = words.value("the version, 2 or 3", |version| matches!(version, 2 | 3))?;
    let vertex_count: u32 = words.value("the number of vertices", |_| true)?;
    let face_count: u32 = words.value("the number of faces", |_| true)?;

    let mut vertices = Vec::new();
    for _ in 0..vertex_count {
        let mut coordinate = || words.value("a finite coordinate", |value: &f64| value.is_finite());
        vertices.push(DVec2::new(coordinate()?, coordinate()?));
        if version == 2 {
            for _ in 0..words.value::<u32>("the number of faces at a vertex", |_| true)? {
                words.value::<i64>("the index of a face", |_| true)?;
            }
        }
    }
    let mut edges = Vec::new();
    for _ in 0..face_count {
        read_face(&mut words, version, &vertices, face_count, &mut edges)?;
    }
    if words.word("").is_ok() {
        return Err(words.error(format!("there is more after the last of the {face_count} faces")));
    }

    let rings = chain(walls(edges));
    let rings = rings.iter().map(|ring| ring.iter().map(|&index| vertices[index]).collect()).collect();
    let mut drawing = Drawing::planar(false);
    drawing.add_area(Some(Role::Walkable), Fill { rule: FillRule::NonZero, rings })?;
    Ok(drawing)
}

fn read_face(
    words: &mut Words,
    version: u8,
    vertices: &[DVec2],
    face_count: u32,
    edges: &mut Vec<Edge>,
) -> Result<(), LevelError> {
    let first_index = usize::from(version == 3);
    let walkable =
        version == 2 || words.value::<u8>("0 or 1 for whether the face is walkable", |&flag| flag <= 1)? == 1;
    let size: usize = words.value("the number of a face's corners, 3 or more", |&size| size >= 3)?;
    let in_range = |index: &usize| (first_index..vertices.len() + first_index).contains(index);
    let corner = |_| words.value("the index of a vertex of this mesh", in_range).map(|index| index - first_index);
    let corners: Vec<usize> = (0..size).map(corner).collect::<Result<_, _>>()?;

    let side = |j: usize| [corners[(j + size - 1) % size], corners[j]];
    let from_first = |index: usize| vertices[index] - vertices[corners[0]];
    let clockwise = (0..size).map(side).map(|[a, b]| from_first(a).perp_dot(from_first(b))).sum::<f64>() < 0.0;
    for j in 0..size {
        let neighbour: i64 = words
            .value("the index of a face of this mesh", |index: &i64| index.unsigned_abs() <= u64::from(face_count))?;
        let [a, b] = side(j);
        if walkable {
            edges.push(Edge {
                ends: if clockwise { [b, a] } else { [a, b] },
                crossable: neighbour >= first_index as i64,
            });
        }
    }
    Ok(())
}

/// Drops each edge that two faces share and can both cross. One that cannot be crossed stays
/// twice, which the builder takes for a wall of zero width.
fn walls(mut edges: Vec<Edge>) -> Vec<[usize; 2]> {
    let undirected = |&Edge { ends: [a, b], .. }: &Edge| [a.min(b), a.max(b)];
    edges.sort_unstable_by_key(undirected);
    let is_open =
        |uses: &[Edge]| matches!(uses, [one, other] if one.crossable && other.crossable && one.ends != other.ends);
    edges
        .chunk_by(|a, b| undirected(a) == undirected(b))
        .filter(|uses| !is_open(uses))
        .flatten()
        .map(|edge| edge.ends)
        .collect()
}
