//! Joins lines that meet end to end.

use rstar::RTree;
use rstar::primitives::GeomWithData;

use crate::drawing::{Ring, bounds};

/// Of the lines' extent. Ends that are nearer than this meet.
const SAME: f64 = 1e-6;

/// The rings that some of the lines make, and the lines that are left.
pub fn joined(mut lines: Vec<Ring>) -> (Vec<Ring>, Vec<Ring>) {
    let (mut rings, mut open) = (
        Vec::new(),
        Vec::from_iter(
            lines.extract_if(.., |line| line.len() < 2 || line.iter().any(|at| at.length() > 1e15 || at.is_nan())),
        ),
    );
    let reach = bounds(lines.iter().flatten().copied()).map_or(0.0, |[min, max]| SAME * min.distance(max));
    let ends_of = |index: usize| {
        [0, lines[index].len() - 1].map(|end| GeomWithData::new(lines[index][end].to_array(), (index, end == 0)))
    };
    let mut ends = RTree::bulk_load((0..lines.len()).flat_map(ends_of).collect());
    for (first, line) in lines.iter().enumerate() {
        if ends_of(first).iter().filter_map(|end| ends.remove(end)).count() == 0 {
            continue;
        }
        let mut chain = line.clone();
        let is_closed = |chain: &Ring| chain.len() > 3 && chain[0].distance(chain[chain.len() - 1]) <= reach;
        while !is_closed(&chain) {
            let near = ends.locate_within_distance(chain[chain.len() - 1].to_array(), reach * reach);
            let Some((next, is_forward)) = near.map(|end| end.data).min() else { break };
            ends_of(next).iter().for_each(|end| _ = ends.remove(end));
            if is_forward { chain.extend(&lines[next]) } else { chain.extend(lines[next].iter().rev()) }
        }
        if is_closed(&chain) { rings.push(chain) } else { open.push(chain) }
    }
    (rings, open)
}
