//! Wavefront OBJ. Only its vertices and faces matter.

use glam::{DVec2, DVec3};

use super::{Triangle, check_count};
use crate::error::LevelError;
use crate::text::quote;

pub fn triangles(text: &str) -> Result<Vec<Triangle>, LevelError> {
    let (mut vertices, mut faces, mut line) = (Vec::new(), Vec::new(), String::new());
    let mut triangle_count = 0;
    for (piece, number) in text.lines().zip(1..) {
        let piece = piece.split('#').next().unwrap_or_default().trim_end();
        line.extend([piece.trim_end_matches('\\'), " "]);
        if piece.ends_with('\\') {
            continue;
        }
        let (mut words, fail) =
            (line.split_whitespace(), |cause: String| LevelError::at(format!("line {number}"), cause));
        match words.next() {
            Some("v" | "V") => {
                let mut coordinate = || {
                    let word = words.next().ok_or_else(|| fail("a vertex needs three numbers".into()))?;
                    word.replace(',', ".")
                        .parse::<f64>()
                        .ok()
                        .filter(|value| value.is_finite())
                        .ok_or_else(|| fail(format!("{} is not a finite number", quote(word))))
                };
                vertices.push(DVec3::new(coordinate()?, coordinate()?, coordinate()?));
            }
            Some("f" | "F") => {
                // An index counts from 1, or back from the last vertex so far.
                let index_of = |word: &str| match word.split('/').next().unwrap_or_default().parse::<isize>() {
                    Ok(index @ 1..) => Ok(index.unsigned_abs() - 1),
                    Ok(index @ ..=-1) if index.unsigned_abs() <= vertices.len() => {
                        Ok(vertices.len() - index.unsigned_abs())
                    }
                    _ => Err(fail(format!("{} is not the index of a vertex", quote(word)))),
                };
                let face = words.map(index_of).collect::<Result<Vec<_>, _>>()?;
                triangle_count += face.len().saturating_sub(2);
                check_count(triangle_count).map_err(|error| error.within(format!("line {number}")))?;
                faces.push((number, face));
            }
            _ => {}
        }
        line.clear();
    }
    let mut triangles = Vec::new();
    for (number, face) in faces {
        let missing = || {
            LevelError::at(
                format!("line {number}"),
                format!("a face names a vertex beyond the {} that there are", vertices.len()),
            )
        };
        cut_into_triangles(
            face.iter().map(|&index| vertices.get(index).copied().ok_or_else(missing)).collect::<Result<_, _>>()?,
            &mut triangles,
        );
    }
    Ok(triangles)
}

/// Clips ears, so that a face need not be convex. A face that has none, or very many corners, becomes a fan.
fn cut_into_triangles(mut corners: Vec<DVec3>, triangles: &mut Vec<Triangle>) {
    const MOST_CLIPPED: usize = 300;
    let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    let (across, up) = normal.normalize_or(DVec3::Z).any_orthonormal_pair();
    let turn = |[a, b, c]: Triangle| {
        let flat = |offset: DVec3| DVec2::new(offset.dot(across), offset.dot(up));
        flat(b - a).perp_dot(flat(c - a)) * across.cross(up).dot(normal).signum()
    };
    while (4..=MOST_CLIPPED).contains(&corners.len()) {
        let ear_at = |tip: usize| [corners.len() - 1, 0, 1].map(|step| corners[(tip + step) % corners.len()]);
        let is_ear = |&tip: &usize| {
            let [a, b, c] = ear_at(tip);
            let holds = |&at: &DVec3| {
                ![a, b, c].contains(&at)
                    && [[a, b, at], [b, c, at], [c, a, at]].into_iter().all(|side| turn(side) >= 0.0)
            };
            turn([a, b, c]) > 0.0 && !corners.iter().any(holds)
        };
        let Some(tip) = (1..corners.len()).find(is_ear) else { break };
        triangles.push(ear_at(tip));
        corners.remove(tip);
    }
    triangles.extend(corners.windows(2).skip(1).map(|pair| [corners[0], pair[0], pair[1]]));
}
