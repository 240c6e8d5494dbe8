//! Cleans the plans of several layers together, so that an edge which two of them share stays the same in both.

use cmm_map::internal::Grid;
use rayon::prelude::*;

use super::noding::{self, Noded};
use super::{Findings, Ring, Segment, repairs_of, rings_of, snap};
use crate::error::BuildError;
use crate::level::Level;
use crate::repair::Repair;

/// The rings of each plan. Unless they have seams, every edge that is not drawn as a wall is open.
pub fn clean_layers(plans: &[Level], grid: Grid, has_seams: bool) -> Result<(Vec<Vec<Ring>>, Vec<Repair>), BuildError> {
    let (mut all, mut first_strokes, mut stroke_layers) = (Level::new(), Vec::new(), Vec::new());
    for (layer, plan) in plans.iter().enumerate() {
        first_strokes.push(all.strokes.len() as u32);
        all.append(plan);
        stroke_layers.resize(all.strokes.len(), layer);
    }
    let layer_of = |segment: &Segment| stroke_layers[segment.stroke as usize];
    let is_seam = |uses: &[Segment]| uses.iter().any(|segment| all.strokes[segment.stroke as usize].is_seam);
    // The two sides of a seam may be cut at different points until they have been noded.
    let interplay = |own: &[Segment], theirs: &[Segment]| {
        own.iter().any(|segment| theirs.binary_search_by_key(&layer_of(segment), layer_of).is_ok())
            || is_seam(own) && is_seam(theirs)
    };
    let mut findings = Findings::new();
    let segments = snap::snap(&all, grid, &mut findings);
    let mut by_layer = vec![Vec::new(); plans.len()];
    for segment in noding::node(&all, segments, interplay, &mut findings)?.into_segments() {
        let layer = layer_of(&segment);
        by_layer[layer].push(Segment { stroke: segment.stroke - first_strokes[layer], ..segment });
    }

    let cleaned = by_layer.into_par_iter().zip(plans).map(|(segments, plan)| {
        let mut findings = Findings::new();
        match rings_of(plan, &Noded::new(segments), has_seams, &mut findings) {
            Err(BuildError::NoWalkableArea | BuildError::AllCovered) => Ok(Default::default()),
            rings => Ok((rings?, findings)),
        }
    });
    let (rings, more): (Vec<_>, Vec<_>) = cleaned.collect::<Result<Vec<_>, _>>()?.into_iter().unzip();
    findings.extend(more.into_iter().flatten());
    Ok((rings, repairs_of(findings, grid)))
}
