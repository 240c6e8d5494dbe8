//! Splits segments until they meet only at their ends: iterated snap rounding.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

use cmm_map::internal::{Bounds, BoxTree, GridPoint, NearSegment};
use rayon::prelude::*;

use super::{Findings, Segment};
use crate::error::BuildError;
use crate::exact::{crossing, real, turn, vector};
use crate::level::Level;
use crate::repair::RepairKind;

/// A corner that was on an edge before rounding is at most this many steps from it afterwards.
const CRACK: f64 = 1.5;
/// Just under √½. Bending an edge through a corner this near makes both pieces shorter, so the
/// rounds end; and it reaches every corner that a rounded crossing can push an edge over.
const TOUCH: f64 = 0.707;
const MAX_ROUNDS: usize = 256;
const MAX_SPLITS: usize = 8_000_000;
/// Pairs of edges that may be compared, beyond an allowance for each edge.
const MAX_COMPARISONS: usize = 100_000_000;
const COMPARISONS_PER_EDGE: usize = 100;

/// Sorted segments, grouped into distinct edges.
pub struct Noded {
    segments: Vec<Segment>,
    /// Where each edge's segments start, and where the last one's end.
    starts: Vec<u32>,
    pub tree: BoxTree,
}

impl Noded {
    pub fn new(mut segments: Vec<Segment>) -> Self {
        segments.par_sort_unstable();
        let is_start =
            |&index: &usize| index == 0 || index == segments.len() || segments[index - 1].ends != segments[index].ends;
        let starts: Vec<u32> = (0..=segments.len()).filter(is_start).map(|index| index as u32).collect();
        let tree = BoxTree::new(starts.len() - 1, |edge| segments[starts[edge as usize] as usize].ends.map(real));
        Self { segments, starts, tree }
    }

    pub fn into_segments(self) -> Vec<Segment> {
        self.segments
    }

    pub fn edges(&self) -> Range<u32> {
        0..self.starts.len() as u32 - 1
    }

    pub fn ends(&self, edge: u32) -> [GridPoint; 2] {
        self.uses(edge)[0].ends
    }

    /// The strokes that run along an edge, in order.
    pub fn uses(&self, edge: u32) -> &[Segment] {
        &self.segments[self.starts[edge as usize] as usize..self.starts[edge as usize + 1] as usize]
    }
}

#[derive(Clone, Copy)]
struct Split {
    edge: u32,
    at: GridPoint,
    repair: Option<RepairKind>,
}

/// Whether two edges, given by their uses, are on one floor and so must not cross.
pub trait Interplay: Fn(&[Segment], &[Segment]) -> bool + Sync {}

impl<F: Fn(&[Segment], &[Segment]) -> bool + Sync> Interplay for F {}

pub fn node(
    level: &Level,
    segments: Vec<Segment>,
    interplay: impl Interplay,
    findings: &mut Findings,
) -> Result<Noded, BuildError> {
    let mut noded = Noded::new(segments);
    let mut changed: Vec<u32> = noded.edges().collect();
    let budget = Budget::new(changed.len());
    for round in 0..MAX_ROUNDS {
        let reach = if round == 0 { CRACK } else { TOUCH };
        let splits = find_splits(level, &noded, &interplay, &changed, reach, &budget)?;
        if splits.is_empty() {
            return Ok(noded);
        }
        if round == 0 {
            findings.extend(splits.iter().filter_map(|split| Some((split.repair?, split.at))));
        }
        (noded, changed) = apply(noded, splits);
    }
    Err(BuildError::TooComplex("its edges are tangled more finely than the grid can hold".into()))
}

/// Edges can cross a quadratic number of times. This refuses such a level in seconds.
struct Budget {
    comparisons: AtomicUsize,
    most_comparisons: usize,
    splits: AtomicUsize,
}

impl Budget {
    fn new(edges: usize) -> Self {
        Self {
            comparisons: 0.into(),
            most_comparisons: MAX_COMPARISONS + COMPARISONS_PER_EDGE * edges,
            splits: 0.into(),
        }
    }

    fn spend(&self, comparisons: usize, splits: usize) -> Result<(), BuildError> {
        let spent = |counter: &AtomicUsize, more| counter.fetch_add(more, Ordering::Relaxed) + more;
        if spent(&self.comparisons, comparisons) > self.most_comparisons || spent(&self.splits, splits) > MAX_SPLITS {
            let most = MAX_SPLITS / 2;
            return Err(BuildError::TooComplex(format!("its edges cross, or nearly cross, more than {most} times")));
        }
        Ok(())
    }
}

fn find_splits(
    level: &Level,
    noded: &Noded,
    interplay: &impl Interplay,
    changed: &[u32],
    reach: f64,
    budget: &Budget,
) -> Result<Vec<Split>, BuildError> {
    let mut is_changed = vec![false; noded.edges().len()];
    changed.iter().for_each(|&edge| is_changed[edge as usize] = true);
    let in_chunk = |edges: &[u32]| {
        let (mut splits, mut comparisons) = (Vec::new(), 0);
        for &edge in edges {
            let near = NearSegment::new(noded.ends(edge).map(real), CRACK);
            let compare = |other: u32| {
                if (other > edge || !is_changed[other as usize])
                    && near.meets(&Bounds::around(noded.ends(other).map(real)))
                    && interplay(noded.uses(edge), noded.uses(other))
                {
                    comparisons += 1;
                    split_pair(level, noded, [edge, other], reach, &mut splits);
                }
            };
            noded.tree.for_each(|bounds| near.meets(bounds), compare);
        }
        budget.spend(comparisons, splits.len()).map(|()| splits)
    };
    Ok(changed.par_chunks(64).map(in_chunk).collect::<Result<Vec<_>, _>>()?.concat())
}

fn split_pair(level: &Level, noded: &Noded, pair: [u32; 2], reach: f64, splits: &mut Vec<Split>) {
    let count_before = splits.len();
    for [edge, other] in [pair, [pair[1], pair[0]]] {
        let [a, b] = noded.ends(edge);
        let length_squared = vector(a, b).length_squared();
        for at in noded.ends(other) {
            let (along, aside) = (vector(a, b).dot(vector(a, at)), turn(a, b, at) as f64);
            if 0 < along && along < length_squared && aside * aside < reach * reach * length_squared as f64 {
                splits.push(Split { edge, at, repair: (aside != 0.0).then_some(RepairKind::HairlineGap) });
            }
        }
    }
    if splits.len() == count_before
        && let Some(at) = crossing(noded.ends(pair[0]), noded.ends(pair[1]))
    {
        let [one, other] = pair.map(|edge| level.shape_of(noded.uses(edge)[0].stroke));
        let kind = if one.is_some() && one == other { RepairKind::SelfIntersection } else { RepairKind::Overlap };
        let cut = pair.into_iter().filter(|&edge| !noded.ends(edge).contains(&at));
        // An erasure is meant to cross what it erases.
        let repair = (!pair.iter().any(|&edge| level.is_erasure(noded.uses(edge)[0].stroke))).then_some(kind);
        splits.extend(cut.map(|edge| Split { edge, at, repair }));
    }
}

/// The split edges, and which of them are new.
fn apply(noded: Noded, mut splits: Vec<Split>) -> (Noded, Vec<u32>) {
    splits.par_sort_unstable_by_key(|split| {
        let [a, b] = noded.ends(split.edge);
        (split.edge, vector(a, b).dot(vector(a, split.at)), split.at)
    });
    let mut by_edge = splits.chunk_by(|a, b| a.edge == b.edge).peekable();
    let (mut segments, mut new_ends) = (Vec::new(), Vec::new());
    for edge in noded.edges() {
        let Some(cuts) = by_edge.next_if(|cuts| cuts[0].edge == edge) else {
            segments.extend_from_slice(noded.uses(edge));
            continue;
        };
        let [mut from, last] = noded.ends(edge);
        for to in cuts.iter().map(|cut| cut.at).chain([last]) {
            new_ends.push([from.min(to), from.max(to)]);
            segments.extend(noded.uses(edge).iter().filter_map(|whole| {
                if whole.forward { Segment::new(from, to, whole.stroke) } else { Segment::new(to, from, whole.stroke) }
            }));
            from = to;
        }
    }
    drop(noded);
    let noded = Noded::new(segments);
    new_ends.par_sort_unstable();
    let changed = noded.edges().filter(|&edge| new_ends.binary_search(&noded.ends(edge)).is_ok()).collect();
    (noded, changed)
}
