//! The corners that a path can bend round.

use std::ops::Range;

use cmm_map::internal::{Axis, HalfId, Pool, lengthen, room_for};
use glam::DVec2;

use super::{NONE, Trees};

#[derive(Clone, Copy)]
pub struct Corner {
    pub point: DVec2,
    /// The middle of the directions in which it is the nearest part of its walls.
    pub normal: DVec2,
    /// The cosine of the greatest angle from `normal` that those directions make.
    pub least_cosine: f64,
    pub half: HalfId,
    /// The twig tree that holds all of its cells, if one does.
    pub tree: u32,
    /// The one before any gap.
    arc: u32,
    first_gap: u32,
    gap_count: u32,
    /// No gap is narrower.
    narrowest: f32,
}

impl Corner {
    /// An edit may leave a place in the list that is not in use.
    pub fn is_live(&self) -> bool {
        self.half.0 != NONE
    }

    fn gaps(&self) -> Range<u32> {
        self.first_gap..self.first_gap + self.gap_count
    }
}

/// Where the room round a corner is least. A disc too wide for it cannot go round that far.
#[derive(Clone, Copy)]
struct Gap {
    angle: f32,
    /// The one beyond it.
    arc: u32,
    clearance: f64,
}

#[derive(Clone, Default)]
pub struct Corners {
    pub list: Vec<Corner>,
    /// For each corner of the walls, its place in `list`, if it has one.
    index_of: Vec<u32>,
    gaps: Vec<Gap>,
    places: Pool,
    gap_places: Pool,
    arcs: Pool,
}

/// A corner that an edit has made, removed or changed.
#[derive(Clone, Copy)]
pub struct Alteration {
    pub corner: u32,
    /// Where it is, or was.
    pub point: DVec2,
    /// A disc that needs more clearance than this finds other arcs there than before.
    pub clearance: f64,
    pub has_new_tree: bool,
    pub is_gone: bool,
}

/// The angle of a unit vector, within 1e-5, if that is at most a quarter turn.
#[inline]
pub fn angle_of(cosine: f64, sine: f64) -> f32 {
    let half = (sine / (1.0 + cosine)) as f32;
    let square = half * half;
    let series = [0.052_653_32, -0.116_432_87, 0.193_543_46, -0.332_623_47, 0.999_977_26];
    2.0 * half * series.into_iter().fold(-0.011_721_2, |sum, term| sum * square + term)
}

/// The corner whose first half is given, with its gaps. Neither has its numbers yet.
fn survey(axis: &Axis, trees: &Trees, id: HalfId, gaps: &mut Vec<Gap>) -> Corner {
    /// A line along a wall touches the next corner exactly where its arc starts.
    const MARGIN: f64 = 1e-4;
    let half = axis.half(id);
    let round = std::iter::successors(Some(id), |&id| Some(axis.half(id).next));
    let round = round.take_while(|&id| axis.half(id).site == half.site);
    let last = axis.half(round.clone().last().unwrap_or(id));
    // The walls' own normals are exact, where the cells' spokes are rounded.
    let [first, last] = [axis.half(half.previous).spoke, axis.half(last.next).spoke];
    let normal = (first + last + (last - first).perp()).normalize_or(first);
    gaps.clear();
    for id in round.clone().skip(1) {
        let (before, after) = (axis.cell(axis.half(id).previous), axis.cell(id));
        if after.from.clearance <= before.from.clearance.min(after.to.clearance) {
            let angle = angle_of(normal.dot(after.right.spoke), normal.perp_dot(after.right.spoke));
            gaps.push(Gap { angle, arc: NONE, clearance: after.from.clearance });
        }
    }
    let tree = trees.of_cell(id.cell());
    Corner {
        point: half.foot,
        normal,
        least_cosine: normal.dot(first) - MARGIN * normal.perp_dot(first).abs() - MARGIN * MARGIN,
        half: id,
        tree: if round.into_iter().all(|id| trees.of_cell(id.cell()) == tree) { tree } else { NONE },
        arc: NONE,
        first_gap: 0,
        gap_count: gaps.len() as u32,
        narrowest: (gaps.iter().map(|gap| gap.clearance).fold(f64::INFINITY, f64::min) as f32).next_down(),
    }
}

impl Corners {
    pub fn new(axis: &Axis, wall_count: usize, trees: &Trees) -> Self {
        let (mut corners, mut gaps) = (Self::default(), Vec::new());
        lengthen(&mut corners.index_of, wall_count, NONE);
        corners.list.reserve_exact(room_for(wall_count));
        for id in axis.cell_ids().flat_map(HalfId::both) {
            let half = axis.half(id);
            if half.site.is_corner() && axis.half(half.previous).site != half.site {
                corners.add(half.site.index(), survey(axis, trees, id, &mut gaps), &mut gaps);
            }
        }
        corners
    }

    fn add(&mut self, wall: usize, mut corner: Corner, gaps: &mut [Gap]) {
        corner.arc = self.arcs.take(1);
        gaps.iter_mut().for_each(|gap| gap.arc = self.arcs.take(1));
        corner.first_gap = self.gap_places.store(&mut self.gaps, gaps);
        self.index_of[wall] = self.places.store(&mut self.list, &[corner]);
    }

    fn remove(&mut self, wall: usize) {
        let index = std::mem::replace(&mut self.index_of[wall], NONE);
        let corner = self.list[index as usize];
        let arcs = corner.gaps().map(|gap| self.gaps[gap as usize].arc).chain([corner.arc]);
        arcs.for_each(|arc| self.arcs.release_one(arc));
        self.gap_places.release(corner.gaps());
        self.places.release_one(index);
        self.list[index as usize].half = HalfId(NONE);
    }

    /// Gives a corner new cells. The arcs beyond the gaps that stay keep their numbers. Returns the least
    /// clearance of the others.
    fn update(&mut self, index: u32, corner: Corner, gaps: &mut [Gap]) -> f64 {
        let (old, mut least) = (self.list[index as usize], f64::INFINITY);
        for before in old.gaps().map(|gap| self.gaps[gap as usize]) {
            match gaps
                .iter_mut()
                .find(|gap| (gap.arc, gap.angle, gap.clearance) == (NONE, before.angle, before.clearance))
            {
                Some(same) => same.arc = before.arc,
                None => {
                    least = least.min(before.clearance);
                    self.arcs.release_one(before.arc);
                }
            }
        }
        for gap in gaps.iter_mut().filter(|gap| gap.arc == NONE) {
            (gap.arc, least) = (self.arcs.take(1), least.min(gap.clearance));
        }
        self.gap_places.release(old.gaps());
        self.list[index as usize] =
            Corner { arc: old.arc, first_gap: self.gap_places.store(&mut self.gaps, gaps), ..corner };
        least
    }

    /// Brings up to date the corners that some cells had in one axis or have in the next.
    pub fn repair(&mut self, [old, new]: [&Axis; 2], cells: &[u32], trees: &Trees) -> Vec<Alteration> {
        let mut found = Vec::new();
        for (axis, is_new) in [(new, true), (old, false)] {
            let halves = cells.iter().filter(|&&cell| axis.is_live(cell)).flat_map(|&cell| HalfId::both(cell));
            let halves = halves.filter(|&half| axis.half(half).site.is_corner());
            found.extend(halves.map(|half| (axis.half(half).site.index(), is_new.then_some(half))));
        }
        found.sort_by_key(|entry| entry.0);
        found.dedup_by_key(|entry| entry.0);
        lengthen(&mut self.index_of, found.last().map_or(0, |entry| entry.0 + 1), NONE);

        let (mut alterations, mut gaps) = (Vec::new(), Vec::new());
        let whole = |corner, point| Alteration {
            corner,
            point,
            clearance: f64::NEG_INFINITY,
            has_new_tree: true,
            is_gone: false,
        };
        for (wall, half) in found {
            let back = std::iter::successors(half, |&half| Some(new.half(half).previous));
            let first = back.take_while(|&half| new.half(half).site.is_corner()).last();
            let (index, now) = (self.index_of[wall], first.map(|first| survey(new, trees, first, &mut gaps)));
            let (before, shape) =
                (self.list.get(index as usize).copied(), |it: Corner| (it.point, it.normal, it.least_cosine));
            if let Some((before, now)) = before.zip(now).filter(|&(before, now)| shape(before) == shape(now)) {
                let (clearance, has_new_tree) = (self.update(index, now, &mut gaps), before.tree != now.tree);
                alterations.push(Alteration { clearance, has_new_tree, ..whole(index, now.point) });
                continue;
            }
            if let Some(before) = before {
                self.remove(wall);
                alterations.push(Alteration { is_gone: true, ..whole(index, before.point) });
            }
            if let Some(now) = now {
                self.add(wall, now, &mut gaps);
                alterations.push(whole(self.index_of[wall], now.point));
            }
        }
        alterations
    }

    /// The place in the list of a half's site, if that is a corner.
    #[inline]
    pub fn of_half(&self, axis: &Axis, half: HalfId) -> u32 {
        let site = axis.half(half).site;
        if site.is_corner() { self.index_of[site.index()] } else { NONE }
    }

    pub fn arc_count(&self) -> usize {
        self.arcs.end()
    }

    fn gaps_of(&self, corner: &Corner) -> &[Gap] {
        &self.gaps[corner.first_gap as usize..][..corner.gap_count as usize]
    }

    /// An *arc* is a stretch round a corner that no gap interrupts. This is the one at an angle
    /// from the normal, for a disc that needs this clearance.
    #[inline]
    pub fn arc(&self, index: u32, angle: f32, needed: f64) -> u32 {
        let corner = &self.list[index as usize];
        if f64::from(corner.narrowest) >= needed {
            return corner.arc;
        }
        let passed = self.gaps_of(corner).iter().rfind(|gap| gap.clearance < needed && gap.angle > angle);
        passed.map_or(corner.arc, |gap| gap.arc)
    }

    /// All that [`arc`](Self::arc) can give.
    pub fn arcs(&self, index: u32, needed: f64) -> impl Iterator<Item = u32> {
        let corner = &self.list[index as usize];
        [corner.arc]
            .into_iter()
            .chain(self.gaps_of(corner).iter().filter(move |gap| gap.clearance < needed).map(|gap| gap.arc))
    }
}
