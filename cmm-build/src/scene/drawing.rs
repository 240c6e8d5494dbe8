//! Draws the layers of fragments as a level.

use std::sync::Arc;

use cmm_map::internal::Bounds;
use cmm_map::{Floor, TaggedArea};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::carve::Fragment;
use super::outline::Welder;
use super::portals::{Edge, Portals, TOUCHING};
use super::soup::{Block, Face, Soup};
use super::walker::Walker;
use crate::convex::{area, clip, sides};
use crate::error::BuildError;
use crate::floors::{LevelLayer, SPECK};
use crate::level::{FillRule, Level, Role};

pub struct Ground<'a> {
    pub soup: &'a Soup,
    pub fragments: &'a [Fragment],
    pub portals: &'a Portals,
    pub walker: &'a Walker,
    /// Of the scene's own coordinates.
    pub origin: DVec3,
}

impl Ground<'_> {
    pub fn level(&self, layers: &[Vec<u32>], tags: &[String]) -> Result<Level, BuildError> {
        let (mut level, outlines) = (Level::new(), self.outlines(layers));
        let numbered = layers.par_iter().zip(outlines).enumerate();
        level.layers =
            numbered.map(|(number, (own, rings))| self.layer(number, own, rings)).collect::<Result<_, _>>()?;
        // A seam may end at a step within its layer, and is then two steps from what it joins.
        (level.has_seams, level.step, level.headroom) = (true, 2.0 * self.walker.step + 0.05, 0.0);

        let tag_of = |&fragment: &u32| self.soup.faces[self.fragments[fragment as usize].face as usize].tag;
        let (mut areas, mut members) = (Vec::new(), Vec::new());
        for (layer, own) in level.layers.iter().zip(layers) {
            let mut tagged = Vec::from_iter(own.iter().filter_map(|fragment| Some((tag_of(fragment)?, *fragment))));
            tagged.sort_unstable();
            for run in tagged.chunk_by(|one, other| one.0 == other.0) {
                areas.push(
                    TaggedArea::new(&tags[usize::from(run[0].0)], [DVec2::ZERO; 0])
                        .on(Floor::Named(layer.name.clone())),
                );
                members.push(Vec::from_iter(run.iter().map(|entry| entry.1)));
            }
        }
        for (mut area, rings) in areas.into_iter().zip(self.outlines_of(&members, |edge| Edge { beyond: None, ..edge }))
        {
            area.rings = rings.iter().filter(|ring| ring.len() > 2).map(|ring| self.corners(ring).collect()).collect();
            level.add_area(area);
        }
        Ok(level)
    }

    fn corners(&self, ring: &[Edge]) -> impl Iterator<Item = DVec2> {
        ring.iter().map(|edge| edge.ends[0] + self.origin.truncate())
    }

    fn outlines(&self, layers: &[Vec<u32>]) -> Vec<Vec<Vec<Edge>>> {
        self.outlines_of(layers, |edge| edge)
    }

    /// The rings round each set of fragments. `keep` makes of an edge what they are to have.
    fn outlines_of(&self, sets: &[Vec<u32>], keep: fn(Edge) -> Edge) -> Vec<Vec<Vec<Edge>>> {
        let mut set_of = vec![u32::MAX; if sets.is_empty() { 0 } else { self.fragments.len() }];
        for (set, number) in sets.iter().zip(0..) {
            set.iter().for_each(|&fragment| set_of[fragment as usize] = number);
        }
        let is_border =
            |edge: &Edge| edge.beyond.is_none_or(|other| set_of[other as usize] != set_of[edge.fragment as usize]);
        let border = |set: &Vec<u32>| {
            set.par_iter()
                .flat_map_iter(|&fragment| self.portals.border(self.fragments, fragment).filter(is_border).map(keep))
                .collect()
        };
        let (borders, mut welder): (Vec<Vec<Edge>>, _) = (sets.par_iter().map(border).collect(), Welder::default());
        let links = Vec::from_iter(borders.into_iter().map(|edges| welder.weld(edges)));
        links.into_par_iter().map(|links| welder.rings(links)).collect()
    }

    fn layer(&self, number: usize, own: &[u32], mut rings: Vec<Vec<Edge>>) -> Result<LevelLayer, BuildError> {
        let fragments = || own.iter().map(|&fragment| &self.fragments[fragment as usize]);
        self.check_area(&rings, fragments().map(Fragment::area).sum())?;
        rings.retain(|ring| !self.is_stepped_over(ring));
        let (mut layer, mut surface) = (LevelLayer::new(format!("layer-{number}")), Vec::with_capacity(own.len()));
        layer.plan.add_rings(
            Role::Walkable,
            FillRule::EvenOdd,
            rings.iter().map(|ring| self.corners(ring).map(<[f64; 2]>::from)),
        );
        for seam in rings.iter().flatten().filter(|edge| edge.beyond.is_some()) {
            layer.plan.add_seam(seam.ends.map(|end| (end + self.origin.truncate()).to_array()));
        }
        for Fragment { corners, plane, .. } in fragments() {
            let fan = corners[1..].windows(2).map(|pair| [corners[0], pair[0], pair[1]]);
            // The slope of a sliver would be rounding alone.
            let is_wide = |triangle: &[DVec2; 3]| sides(triangle).all(|[a, b]| area(triangle) > 1e-7 * a.distance(b));
            surface.extend(fan.filter(is_wide).map(|triangle| triangle.map(|corner| plane.lift(corner) + self.origin)));
        }
        if surface.is_empty() {
            surface.extend(fragments().next().map(|fragment| [fragment.centre() + self.origin; 3]));
        }
        layer.surface = Arc::new(surface);
        Ok(layer)
    }

    /// The outline must enclose as much as the triangles' fragments cover.
    fn check_area(&self, rings: &[Vec<Edge>], covered: f64) -> Result<(), BuildError> {
        let enclosed: f64 = rings.iter().map(|ring| area(&Vec::from_iter(ring.iter().map(|edge| edge.ends[0])))).sum();
        let perimeter: f64 = rings.iter().flatten().map(|edge| edge.ends[0].distance(edge.ends[1])).sum();
        if (enclosed - covered).abs() <= 10.0 * TOUCHING * (perimeter + covered + 1.0) {
            return Ok(());
        }
        Err(BuildError::Unverified(format!(
            "a layer's outline encloses {enclosed:.3}, but its triangles cover {covered:.3}"
        )))
    }

    /// Whether a ring is round a speck, or round a hole that is no wider than a gap and has nothing standing in it.
    fn is_stepped_over(&self, ring: &[Edge]) -> bool {
        let corners = Vec::from_iter(ring.iter().map(|edge| edge.ends[0]));
        let Bounds { min, max } = Bounds::around(corners.iter().copied());
        let size = (max - min).max_element();
        if ring.iter().any(|edge| edge.beyond.is_some()) || size > SPECK.max(1.5 * self.walker.gap) {
            return false;
        }
        let rim = ring.iter().map(|edge| self.fragments[edge.fragment as usize].plane.lift(edge.ends[0]));
        let above = Block::around(rim).grown(SPECK / 10.0, [-self.walker.step, self.walker.headroom]);
        let mut is_empty = area(&corners) <= 0.0;
        self.soup.near(&above, |_, face| is_empty &= !passes_through(face, &above));
        size <= SPECK || is_empty
    }
}

/// The box round a face that lies askew covers much that the face does not.
fn passes_through(face: &Face, block: &Block) -> bool {
    let between = |part: SmallVec<_>, axis: usize| {
        clip(&clip(&part, |at| block.min[axis] - at[axis]), |at| at[axis] - block.max[axis])
    };
    !(0..3).fold(SmallVec::from_slice(&face.corners), between).is_empty()
}
