//! From cells and faces to the rings round them.

use cmm_build::Level;

use crate::error::LevelError;

/// Chains directed edges into rings. Each point must have as many edges in as out.
pub fn chain<P: Copy + Ord>(mut edges: Vec<[P; 2]>) -> Vec<Vec<P>> {
    edges.sort_unstable();
    // For the first edge out of each point, how many edges out of that point are used.
    let mut used = vec![0; edges.len()];
    let mut leave = |point: P| {
        let first = edges.partition_point(|edge| edge[0] < point);
        let edge = edges.get(first + used.get(first)?).filter(|edge| edge[0] == point)?;
        used[first] += 1;
        Some(edge[1])
    };
    let mut rings = Vec::new();
    for &[start, _] in &edges {
        let ring: Vec<P> =
            std::iter::successors(leave(start), |&point| if point == start { None } else { leave(point) }).collect();
        if !ring.is_empty() {
            rings.push(ring);
        }
    }
    rings
}

/// The rings round the free cells of a grid, with a corner only where they turn or touch.
/// Cell (x, y) spans x to x + 1 and y to y + 1.
pub fn around_cells(
    width: i32,
    height: i32,
    is_free: impl Fn(i32, i32) -> bool,
) -> Result<Vec<Vec<[i32; 2]>>, LevelError> {
    let free = |x, y| i8::from((0..width).contains(&x) && (0..height).contains(&y) && is_free(x, y));
    let mut edges = Vec::new();
    // A run is a stretch of one grid line that has its free cells on the same side throughout.
    let mut extend = |run: &mut ([i32; 2], i8), at: [i32; 2], side: i8| {
        if side != run.1 {
            edges.extend((run.1 != 0).then_some(if run.1 > 0 { [run.0, at] } else { [at, run.0] }));
            *run = (at, side);
        }
        edges.len()
    };
    let mut columns = vec![([0, 0], 0); width as usize + 1];
    for y in 0..=height {
        let mut row = ([0, y], 0);
        for x in 0..=width {
            let here = free(x, y);
            extend(&mut row, [x, y], here - free(x, y - 1));
            if extend(&mut columns[x as usize], [x, y], free(x - 1, y) - here) > Level::MAX_POINTS {
                return Err(LevelError::new(format!(
                    "the walls have more than the limit of {} corners",
                    Level::MAX_POINTS
                )));
            }
        }
    }
    Ok(chain(edges))
}

/// The rings round cells that may lie far apart.
#[cfg(feature = "tiled")]
pub fn around_set(cells: &std::collections::BTreeSet<[i32; 2]>) -> Vec<Vec<[i32; 2]>> {
    let sides = cells.iter().flat_map(|&[x, y]| {
        let corners = [[x, y], [x + 1, y], [x + 1, y + 1], [x, y + 1]];
        let beyond = [[x, y - 1], [x + 1, y], [x, y + 1], [x - 1, y]];
        (0..4)
            .filter(move |&side| !cells.contains(&beyond[side]))
            .map(move |side| [corners[side], corners[(side + 1) % 4]])
    });
    chain(sides.collect())
}
