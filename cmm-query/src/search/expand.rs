//! From one label to the next ones, and which of them are worth keeping.

use super::labels::Label;
use super::stations::Exit;
use super::tangents::{Tangents, Touch, from_point};
use super::{GRAZE, Search};
use crate::atlas::{Atlas, NONE};

/// A way must be shorter than another by this share to count as better.
const NOISE: f64 = 1e-7;

impl Search {
    /// Whether only length counts, and only the best way. Then a node needs one label: of two ways
    /// round an arc, the one that is shorter at the same angle serves every way on.
    #[inline]
    fn is_plain(&self) -> bool {
        self.terrain.is_none() && self.ways == 1
    }

    #[inline]
    fn potential(&self, label: &Label) -> f64 {
        label.cost - self.girth.bend * f64::from(label.at.angle)
    }

    #[inline]
    pub(super) fn is_current(&mut self, index: u32) -> bool {
        let at = self.labels.list[index as usize].at;
        !(self.is_plain() || self.ways == 1 && at.corner == NONE) || self.labels.slot(at.node).label == index
    }

    #[inline]
    fn is_beaten(&mut self, atlas: &Atlas, label: &Label) -> bool {
        let slot = *self.labels.slot(label.at.node);
        if self.is_plain() {
            return slot.potential <= self.potential(label) + NOISE * label.cost;
        }
        let (mut next, mut better) = (slot.label, 0);
        while let Some(&other) = self.labels.list.get(next as usize).filter(|_| better < self.ways) {
            let most = label.cost * (1.0 + NOISE);
            let is_better = other.at.angle <= label.at.angle + GRAZE
                && other.cost <= most
                && other.cost + self.cost_round(atlas, other.at, label.at.angle) <= most;
            (next, better) = (other.earlier, better + u32::from(is_better));
        }
        better >= self.ways
    }

    /// The cost of following an arc from a touch to an angle.
    fn cost_round(&mut self, atlas: &Atlas, from: Touch, angle: f32) -> f64 {
        const LONGEST_CHORD: f32 = 0.3;
        let sweep = (angle - from.angle).max(0.0);
        let length = self.girth.bend * f64::from(sweep);
        let (Some(terrain), Some(corner)) = (&mut self.terrain, atlas.corners.list.get(from.corner as usize)) else {
            return length;
        };
        let chords = (sweep / LONGEST_CHORD).ceil().max(1.0);
        let point = |chord: u32| {
            Touch { angle: from.angle + (angle - from.angle) * chord as f32 / chords, ..from }.point(corner, self.girth)
        };
        let rates = (0..chords as u32).map(|chord| terrain.mean_rate([point(chord), point(chord + 1)]));
        let rate = rates.sum::<f64>() / f64::from(chords);
        if rate.is_finite() { rate * length } else { rate }
    }

    /// Finds out whether a label's last line is clear, and what it costs. Returns whether the label
    /// is to be taken up now.
    pub(super) fn check(&mut self, atlas: &Atlas, tangents: &Tangents, index: u32) -> bool {
        let mut label = self.labels.list[index as usize];
        if self.is_beaten(atlas, &label) {
            return false;
        }
        let parent = self.labels.list[label.parent as usize];
        let (from, to) = (self.pulley(atlas, parent.at), self.pulley(atlas, label.at));
        let (heading, length) = from.tangent_to(to).unwrap_or_default();
        let ends = [from.touch(heading), to.touch(heading)];
        // A cast must start where the disc is known to fit.
        let [start, end] = [(ends[0], self.half(atlas, parent.at)), (ends[1], self.half(atlas, label.at))];
        let is_clear = match (parent.at.corner, label.at.corner) {
            (NONE, _) => atlas.is_clear([start, end], self.girth.solid),
            (_, NONE) => atlas.is_clear([end, start], self.girth.solid),
            _ => true,
        };
        if !is_clear {
            return false;
        }
        if let Some(terrain) = &mut self.terrain {
            // The costs of lines and arcs must be taken between the same points, or a door could slip between them.
            let joint = |at: Touch, end| {
                atlas.corners.list.get(at.corner as usize).map_or(end, |corner| at.point(corner, self.girth))
            };
            let line = [joint(Touch { angle: label.departure, ..parent.at }, ends[0]), joint(label.at, ends[1])];
            label.cost =
                parent.cost + terrain.mean_rate(line) * length + self.cost_round(atlas, parent.at, label.departure);
            if !label.cost.is_finite() || self.is_beaten(atlas, &label) {
                return false;
            }
        }
        self.labels.list[index as usize] = Label { is_checked: true, ..label };
        self.labels.accept(index, self.potential(&label));
        if self.terrain.is_some() {
            self.labels.push(index, label.cost + self.estimate.of(tangents, label.at, to.centre));
        }
        self.terrain.is_none()
    }

    #[inline]
    fn offer(&mut self, atlas: &Atlas, tangents: &Tangents, label: Label) {
        if self.is_beaten(atlas, &label) {
            return;
        }
        let estimate = label.cost + self.estimate.of(tangents, label.at, self.pulley(atlas, label.at).centre);
        let index = self.labels.add(label);
        if label.is_checked {
            self.labels.accept(index, self.potential(&label));
        }
        self.labels.push(index, estimate);
    }

    pub(super) fn expand_corner(&mut self, atlas: &Atlas, tangents: &Tangents, index: u32) {
        let here = self.labels.list[index as usize];
        let (node, rate, bend) =
            (here.at.node, self.terrain.as_ref().map_or(1.0, |terrain| terrain.least_rate()), self.girth.bend);
        let is_taut = |departure: f32| departure >= here.at.angle - GRAZE;
        let onward = |departure: f32, length: f64, at, is_checked| {
            let cost = here.cost + rate * (bend * f64::from((departure - here.at.angle).max(0.0)) + length);
            Label { cost, at, parent: index, departure, link: NONE, earlier: NONE, is_checked }
        };
        for line in tangents.after(atlas, here.at, &mut self.look) {
            if self.twigs.admit(line.tree) {
                self.offer(
                    atlas,
                    tangents,
                    onward(line.departure, line.length.into(), line.to, self.terrain.is_none()),
                );
            }
        }

        let leave = |this: &mut Self, exit: Exit| {
            if is_taut(exit.from.angle) {
                this.offer(
                    atlas,
                    tangents,
                    onward(exit.from.angle, exit.length, this.at_place(exit.station as usize), false),
                );
            }
        };
        let mut next = self.labels.slot(node).exit;
        while let Some(&(exit, earlier)) = self.goal_exits.get(next as usize) {
            leave(self, exit);
            next = earlier;
        }
        if self.terrain.is_some() {
            let exits = |node: u32| self.stations.exits.partition_point(|exit| exit.from.node < node);
            (exits(node)..exits(node + 1)).for_each(|exit| leave(self, self.stations.exits[exit]));
        }
    }

    pub(super) fn expand_place(&mut self, atlas: &Atlas, tangents: &Tangents, index: u32, place: usize) {
        let (here, eye) = (self.labels.list[index as usize], self.places[place]);
        let rate = self.terrain.as_ref().map_or(1.0, |terrain| terrain.least_rate());
        let onward = |at, length: f64| Label {
            cost: here.cost + rate * length,
            at,
            parent: index,
            link: NONE,
            is_checked: false,
            ..here
        };

        let mut look = std::mem::take(&mut self.look);
        atlas.portals.look(&atlas.map, &atlas.corners, eye.point(), eye.half(), self.twigs, &mut look);
        from_point(atlas, self.girth, eye.point(), &look, |touch, length| {
            self.offer(atlas, tangents, onward(touch, length))
        });
        self.look = look;
        // `begin` has tried the straight line to a single goal.
        let others = if self.is_plain() && self.places.len() == 2 { 0 } else { self.places.len() - 1 };
        for other in (0..others).filter(|&other| other != place) {
            self.offer(atlas, tangents, onward(self.at_place(other), self.places[other].point().distance(eye.point())));
        }

        let hop =
            self.stations.hops.binary_search_by_key(&(place as u32), |hop| hop.from).map(|hop| self.stations.hops[hop]);
        if let Some((terrain, hop)) = self.terrain.as_ref().zip(hop.ok()) {
            let cost = here.cost + terrain.cost_of_link(hop.link);
            if cost.is_finite() {
                self.offer(
                    atlas,
                    tangents,
                    Label { cost, link: hop.link, is_checked: true, ..onward(self.at_place(hop.to as usize), 0.0) },
                );
            }
        }
    }
}
