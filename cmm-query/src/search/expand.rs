//! From one label to the next ones.

use glam::DVec2;
use smallvec::SmallVec;

use super::estimate::Ellipse;
use super::labels::Label;
use super::tangents::{Touch, for_each_between, from_point};
use super::{Context, GRAZE, Search};
use crate::atlas::NONE;
use crate::pulley::Pulley;
use crate::stations::{for_each_border_at, hair};
use crate::terrain::Terrain;

/// With more stations in sight than it has places for, a label goes on only to the nearest two in
/// each sector. A path to a further one then bends a little at those, until it is straightened.
const SECTORS: usize = 64;

/// A line to a station.
#[derive(Clone, Copy)]
pub struct Candidate {
    place: u32,
    sector: usize,
    departure: f32,
    length: f64,
}

/// The sectors are of equal steps round a square, so none is twice as wide as another.
fn sector_of(heading: DVec2) -> usize {
    let share = heading.y / heading.abs().element_sum().max(f64::MIN_POSITIVE);
    let round = if heading.x < 0.0 { 3.0 - share } else { 1.0 + share };
    (round * (SECTORS / 4) as f64) as usize % SECTORS
}

impl Search {
    /// A label that is yet to be checked, at the end of a line that leaves another at an angle.
    #[inline]
    fn onward(&self, index: u32, departure: f32, length: f64, at: Touch) -> Label {
        let here = &self.labels.list[index as usize];
        let arc = self.bend * f64::from((departure - here.at.angle).max(0.0));
        let cost = here.cost + self.least_rate * (arc + length);
        Label { cost, at, parent: index, departure, link: NONE, earlier: NONE, is_clear: false, is_checked: false }
    }

    fn range_from(&self, point: DVec2, cost: f64) -> Ellipse {
        self.range(point, cost, (self.goal_count == 1).then(|| self.stations.places[0].point()))
    }

    pub(super) fn expand_corner(&mut self, cx: Context, index: u32) {
        let (atlas, girth, here) = (cx.net.atlas, cx.net.girth, self.labels.list[index as usize]);
        let corner = &atlas.corners.list[here.at.corner as usize];
        let range = self.range_from(corner.point, here.cost);
        let mut look = std::mem::take(&mut self.look);
        if let Some(tangents) = cx.tangents {
            for line in tangents.after(atlas, here.at, &mut look) {
                if self.twigs.admit(line.tree) {
                    let label = self.onward(index, line.departure, line.length.into(), line.to);
                    self.offer(cx, Label { is_clear: true, is_checked: cx.terrain.is_none(), ..label });
                }
            }
        } else {
            // A taut path goes on to one side of the heading that it came by.
            let (heading, turn) = (here.at.heading(corner), super::turn_of(here.at.node));
            let is_ahead = |feet: [DVec2; 2]| {
                feet.iter().any(|&foot| {
                    heading.perp_dot(foot - corner.point) * turn
                        > -2.1 * girth.bend - 1e-3 * foot.distance(corner.point)
                })
            };
            atlas.look(corner.point, corner.half, self.twigs, &mut look, |feet| is_ahead(feet) && range.meets(feet));
            self.work += look.work();
            for &other in &look.corners {
                for_each_between(atlas, girth, [here.at.corner, other], here.at.node & 1, |line, _| {
                    if line.from == here.at.node && line.departure >= here.at.angle - GRAZE {
                        self.offer(cx, self.onward(index, line.departure, line.length.into(), line.to));
                    }
                });
            }
        }
        self.look = look;

        let mut next = self.labels.slot(here.at.node).exit;
        while let Some(&exit) = self.exits.get(next as usize) {
            if exit.from.angle >= here.at.angle - GRAZE {
                self.offer(cx, self.onward(index, exit.from.angle, exit.length, self.at_place(exit.goal as usize)));
            }
            next = exit.earlier;
        }
        if let Some(terrain) = cx.terrain {
            self.offer_stations(cx, terrain, index, range);
        }
    }

    pub(super) fn expand_place(&mut self, cx: Context, index: u32, place: usize) {
        let (atlas, here, eye) = (cx.net.atlas, self.labels.list[index as usize], self.stations.places[place]);
        let range = self.range_from(eye.point(), here.cost);
        let mut look = std::mem::take(&mut self.look);
        atlas.look(eye.point(), eye.half(), self.twigs, &mut look, |feet| range.meets(feet));
        self.work += look.work();
        from_point(atlas, cx.net.girth, eye.point(), &look, |touch, length| {
            self.offer(cx, self.onward(index, 0.0, length, touch))
        });
        self.look = look;
        for goal in 0..self.goal_count {
            let length = self.stations.places[goal].point().distance(eye.point());
            self.offer(cx, self.onward(index, 0.0, length, self.at_place(goal)));
        }
        let Some(terrain) = cx.terrain else { return };
        self.offer_stations(cx, terrain, index, range);

        let edge = self.stations.links[place];
        let is_allowed =
            edge != NONE && (!atlas.map.links()[edge as usize / 2].is_one_way || (edge & 1 == 1) == self.backwards);
        if let Some(far_end) = is_allowed.then(|| self.stations.at_link(cx.net, edge ^ 1)).flatten() {
            self.labels.make_room(self.node_count as usize + self.stations.places.len());
            let cost = here.cost + terrain.rules.cost_of_link(atlas, edge / 2);
            let label = self.onward(index, 0.0, 0.0, self.at_place(far_end as usize));
            self.offer(cx, Label { cost, link: edge / 2, is_clear: true, is_checked: true, ..label });
        }
    }

    fn offer_stations(&mut self, cx: Context, terrain: Terrain, index: u32, range: Ellipse) {
        let (atlas, here) = (cx.net.atlas, self.labels.list[index as usize]);
        let (pulley, mut candidates) = (self.pulley(atlas, here.at), std::mem::take(&mut self.candidates));
        self.rooms.look(cx.net.graph, atlas, pulley.centre, self.half(atlas, here.at), |feet| range.meets(feet));
        candidates.clear();
        for &room in &self.rooms.rooms {
            let blank = |&place: &u32| Candidate { place, sector: 0, departure: 0.0, length: 0.0 };
            candidates.extend(self.stations.in_room(cx.net, terrain, room).iter().map(blank));
        }
        self.labels.make_room(self.node_count as usize + self.stations.places.len());
        self.work += (4 * self.rooms.rooms.len() + candidates.len() / 2) as u64;
        candidates.retain_mut(|candidate| {
            let (point, slot) = (
                self.stations.places[candidate.place as usize].point(),
                self.labels.slot(self.node_count + candidate.place),
            );
            let is_new = std::mem::replace(&mut slot.seen_from, index) != index
                && self.node_count + candidate.place != here.at.node;
            if !is_new || point.distance(range.foci[0]) + point.distance(range.foci[1]) > range.length {
                return false;
            }
            let (heading, length) = pulley.tangent_to(Pulley::point(point)).unwrap_or_default();
            (candidate.sector, candidate.length) = (sector_of(heading), length);
            here.at.corner == NONE || {
                let touch = Touch::new(atlas, cx.net.girth, here.at.corner, here.at.node & 1, heading);
                let taut = touch.filter(|touch| touch.node == here.at.node && touch.angle >= here.at.angle - GRAZE);
                taut.map(|touch| candidate.departure = touch.angle).is_some()
            }
        });
        let is_thinned = candidates.len() > if self.stations.is_rough { 16 * SECTORS } else { 2 * SECTORS };
        if is_thinned {
            self.keep_nearest(cx, terrain, here.at, &mut candidates);
        }
        for candidate in &candidates {
            let label =
                self.onward(index, candidate.departure, candidate.length, self.at_place(candidate.place as usize));
            self.offer(cx, Label { is_clear: is_thinned, ..label });
        }
        self.candidates = candidates;
    }

    /// Keeps the nearest two in each sector that can be walked to, and all along a border that it is at.
    /// Beside very dear ground, no other station can stand in for one of those. Corners of areas, at
    /// which a way turns most, get two places of their own.
    fn keep_nearest(&mut self, cx: Context, terrain: Terrain, from: Touch, candidates: &mut Vec<Candidate>) {
        let (mut nearest, pulley) = ([[None::<Candidate>; 2]; 2 * SECTORS], self.pulley(cx.net.atlas, from));
        let (mut borders, mut along_borders) = (SmallVec::<[DVec2; 4]>::new(), SmallVec::<[Candidate; 64]>::new());
        if from.corner == NONE && terrain.has_area_costs() {
            for_each_border_at(terrain, pulley.centre, |along| borders.push(along));
        }
        let width = 3.0 * hair(terrain);
        // Trying the near ones first spares most of the others a check.
        let middle = candidates.len() / 8;
        candidates.select_nth_unstable_by(middle, |a, b| a.length.total_cmp(&b.length));
        candidates[..middle].sort_unstable_by(|a, b| a.length.total_cmp(&b.length));
        for candidate in candidates.drain(..) {
            let rank = 2 * candidate.sector + usize::from(self.stations.is_at_corner(candidate.place));
            let (kept, at) = (&mut nearest[rank], self.at_place(candidate.place as usize));
            let is_nearer = |other: Option<Candidate>| other.is_none_or(|other| candidate.length < other.length);
            let point = self.place(at).point();
            let is_along_border = borders.iter().any(|along| along.perp_dot(point - pulley.centre).abs() < width);
            if !(is_along_border || is_nearer(kept[1])) || !self.is_line_clear(cx, from, at) {
                continue;
            }
            let (heading, _) = pulley.tangent_to(Pulley::point(point)).unwrap_or_default();
            if is_along_border {
                along_borders.push(candidate);
            } else if !terrain.has_barriers()
                || terrain.near((point, self.place(at).half())).mean_rate([pulley.touch(heading), point]).is_finite()
            {
                *kept = if is_nearer(kept[0]) { [Some(candidate), kept[0]] } else { [kept[0], Some(candidate)] };
            }
        }
        candidates.extend(nearest.into_iter().flatten().flatten().chain(along_borders));
    }
}
