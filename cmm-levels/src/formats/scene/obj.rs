//! Wavefront OBJ. Only its vertices, its faces and their names matter.

use glam::DVec3;

use super::marking::Marking;
use super::parts::{Parts, Triangle, check_count};
use crate::error::LevelError;
use crate::text::quote;

/// The faces from one name to the next.
struct Run {
    /// Of its object, its group and its material, each with its line.
    markings: [Option<(usize, Marking)>; 3],
    first_face: usize,
}

pub fn read(text: &str, parts: &mut Parts) -> Result<(), LevelError> {
    let (mut vertices, mut faces, mut line) = (Vec::new(), Vec::new(), String::new());
    let (mut triangle_count, mut corners, mut runs) =
        (0, Vec::new(), vec![Run { markings: Default::default(), first_face: 0 }]);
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
                    word.parse::<f64>()
                        .or_else(|_| word.replace(',', ".").parse())
                        .ok()
                        .filter(|value| value.is_finite())
                        .ok_or_else(|| fail(format!("{} is not a finite number", quote(word))))
                };
                vertices.push(DVec3::new(coordinate()?, coordinate()?, coordinate()?));
            }
            Some(kind @ ("o" | "g" | "usemtl")) => {
                let marking = Marking::of(&Vec::from_iter(words).join(" "), &serde_json::Value::Null);
                let mut markings = runs[runs.len() - 1].markings.clone();
                let own = usize::from(kind != "o") + usize::from(kind == "usemtl");
                markings[own..].iter_mut().take(if kind == "o" { 2 } else { 1 }).for_each(|ended| *ended = None);
                markings[own] = marking.map_err(|error| fail(error.to_string()))?.map(|marking| (number, marking));
                runs.push(Run { markings, first_face: faces.len() });
            }
            Some(kind @ ("f" | "F" | "l")) => {
                // An index counts from 1, or back from the last vertex so far.
                let index_of = |word: &str| match word.split('/').next().unwrap_or_default().parse::<isize>() {
                    Ok(index @ 1..) => Ok(index.unsigned_abs() - 1),
                    Ok(index @ ..=-1) if index.unsigned_abs() <= vertices.len() => {
                        Ok(vertices.len() - index.unsigned_abs())
                    }
                    _ => Err(fail(format!("{} is not the index of a vertex", quote(word)))),
                };
                let first = corners.len();
                words.map(index_of).try_for_each(|index| index.map(|index| corners.push(index)))?;
                // Of a line, only the ends matter.
                corners.drain(if kind == "l" && corners.len() > first + 2 {
                    first + 1..corners.len() - 1
                } else {
                    0..0
                });
                let face = first..corners.len();
                triangle_count += face.len().saturating_sub(2);
                check_count(triangle_count).map_err(|error| error.within(format!("line {number}")))?;
                faces.push((number, face));
            }
            _ => {}
        }
        line.clear();
    }
    let (mut points, mut triangles) = (Vec::new(), Vec::new());
    let ends = runs.iter().skip(1).map(|next| next.first_face).chain([faces.len()]);
    for (run, end) in runs.iter().zip(ends) {
        let (owner, marking) = run.markings.iter().flatten().next().map(|(line, marking)| (*line, marking)).unzip();
        for (number, face) in &faces[run.first_face..end] {
            let missing = || {
                let cause = format!("a face names a vertex beyond the {} that there are", vertices.len());
                LevelError::at(format!("line {number}"), cause)
            };
            points.clear();
            for &index in &corners[face.clone()] {
                points.push(*vertices.get(index).ok_or_else(missing)?);
            }
            cut_into_triangles(&mut points, &mut triangles);
            parts.add(marking, [owner.unwrap_or_default(), 0], points.iter().copied(), triangles.drain(..));
        }
    }
    Ok(())
}

/// Clips ears, so that a face need not be convex. A face that has none, or very many corners, becomes a fan.
fn cut_into_triangles(corners: &mut Vec<DVec3>, triangles: &mut Vec<Triangle>) {
    const MOST_CLIPPED: usize = 300;
    let normal: DVec3 = corners.windows(2).map(|pair| (pair[0] - corners[0]).cross(pair[1] - corners[0])).sum();
    let turn = |[a, b, c]: Triangle| (b - a).cross(c - a).dot(normal);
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
