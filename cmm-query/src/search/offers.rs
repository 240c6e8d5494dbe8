//! Which labels are worth keeping, and what their last lines cost.

use super::labels::Label;
use super::tangents::{Touch, is_tangent_clear};
use super::{Context, GRAZE, Search};
use crate::atlas::NONE;
use crate::rules::cost_at;

/// A way must be shorter than another by this share to count as better.
const NOISE: f64 = 1e-7;
/// With more labels than this, a line is checked before it is kept, so that memory follows the map.
const MOST_UNCHECKED: usize = 1 << 20;
/// The work of checking a line against the walls, and of pricing one.
const WORK_TO_CHECK: u64 = 12;
const WORK_TO_PRICE: u64 = 24;

impl Search {
    /// The rate of the ground at a touch, if that is the same all round its corner.
    #[inline]
    fn even_rate(&mut self, cx: Context, at: Touch) -> Option<f64> {
        let (Some(terrain), Some(corner)) = (cx.terrain, cx.net.atlas.corners.list.get(at.corner as usize)) else {
            return Some(1.0);
        };
        let half = self.half(cx.net.atlas, at);
        let slot = self.labels.slot(at.node);
        if slot.rate.is_nan() {
            slot.rate = terrain
                .near((corner.point, half))
                .even_rate_round(corner.point, self.bend)
                .filter(|rate| rate.is_finite())
                .map_or(-1.0, |rate| rate as f32);
        }
        (slot.rate >= 0.0).then_some(slot.rate.into())
    }

    /// On even ground a node needs one label: of two ways round an arc, the one that is cheaper at
    /// the same angle serves every way on, because it crosses any line that leaves before it arrives.
    /// Only a line to a place close by can end short of that. A station loses nothing by it, since
    /// labels under rules are accepted cheapest first, but a goal can. This is a label's cost, carried round to angle 0.
    #[inline]
    fn potential(&mut self, cx: Context, label: &Label) -> Option<f64> {
        let exit = self.exits.get(self.labels.slot(label.at.node).exit as usize);
        let is_one_enough = self.ways == 1 && !exit.is_some_and(|exit| exit.is_any_short);
        let rate = is_one_enough.then(|| self.even_rate(cx, label.at))??;
        Some(label.cost - rate * self.bend * f64::from(label.at.angle))
    }

    fn accept(&mut self, cx: Context, index: u32, label: &Label) {
        let potential = self.potential(cx, label);
        self.labels.accept(index, potential.unwrap_or(0.0));
    }

    #[inline]
    pub(super) fn is_current(&mut self, cx: Context, index: u32) -> bool {
        let label = self.labels.list[index as usize];
        self.potential(cx, &label).is_none() || self.labels.slot(label.at.node).label == index
    }

    #[inline]
    fn is_beaten(&mut self, cx: Context, label: &Label) -> bool {
        let slot = *self.labels.slot(label.at.node);
        if slot.label == NONE {
            return false;
        } else if let Some(potential) = self.potential(cx, label) {
            return slot.potential <= potential + NOISE * label.cost;
        }
        let (mut next, mut better) = (slot.label, 0);
        while let Some(&other) = self.labels.list.get(next as usize).filter(|_| better < self.ways) {
            let most = label.cost * (1.0 + NOISE);
            let is_better = other.at.angle <= label.at.angle + GRAZE
                && other.cost <= most
                && other.cost + self.cost_round(cx, other.at, label.at.angle) <= most;
            (next, better) = (other.earlier, better + u32::from(is_better));
        }
        better >= self.ways
    }

    /// The cost of following an arc from a touch to an angle.
    fn cost_round(&mut self, cx: Context, from: Touch, angle: f32) -> f64 {
        const LONGEST_CHORD: f32 = 0.3;
        let sweep = (angle - from.angle).max(0.0);
        let length = self.bend * f64::from(sweep);
        let (Some(terrain), Some(corner), None) =
            (cx.terrain, cx.net.atlas.corners.list.get(from.corner as usize), self.even_rate(cx, from))
        else {
            return length * self.even_rate(cx, from).unwrap_or(1.0);
        };
        let chords = (sweep / LONGEST_CHORD).ceil().max(1.0);
        let point = |chord: u32| {
            Touch { angle: from.angle + (angle - from.angle) * chord as f32 / chords, ..from }
                .point(corner, cx.net.girth)
        };
        let terrain = terrain.near((point(0), self.half(cx.net.atlas, from)));
        let rates =
            (0..chords as u32).map(|chord| terrain.mean_rate_round(corner.point, [point(chord), point(chord + 1)]));
        let rate = rates.sum::<f64>() / f64::from(chords);
        self.work += WORK_TO_PRICE / 2 * chords as u64;
        cost_at(rate, length)
    }

    /// Whether the disc gets along the line from one touch to another.
    pub(super) fn is_line_clear(&mut self, cx: Context, from: Touch, to: Touch) -> bool {
        let (atlas, girth) = (cx.net.atlas, cx.net.girth);
        let (heading, _) = self.pulley(atlas, from).tangent_to(self.pulley(atlas, to)).unwrap_or_default();
        let [start, end] = [from, to].map(|at| (self.pulley(atlas, at).touch(heading), self.half(atlas, at)));
        self.work += WORK_TO_CHECK;
        // A cast must start where the disc is known to fit.
        match (from.corner, to.corner) {
            (NONE, _) => atlas.is_clear([start, end], girth.solid),
            (_, NONE) => atlas.is_clear([end, start], girth.solid),
            _ => is_tangent_clear(atlas, girth, [start, end]),
        }
    }

    /// The label with the true cost of its last line, unless that is blocked or another label is as good.
    fn checked(&mut self, cx: Context, mut label: Label) -> Option<Label> {
        let (atlas, parent) = (cx.net.atlas, self.labels.list[label.parent as usize]);
        if self.is_beaten(cx, &label) || !label.is_clear && !self.is_line_clear(cx, parent.at, label.at) {
            return None;
        }
        if let Some(terrain) = cx.terrain {
            let (from, to) = (self.pulley(atlas, parent.at), self.pulley(atlas, label.at));
            let (heading, length) = from.tangent_to(to).unwrap_or_default();
            // The costs of lines and arcs must be taken between the same points, or a door could slip between them.
            let mut joint = |at: Touch, end| match self.even_rate(cx, at) {
                Some(_) => end,
                None => at.point(&atlas.corners.list[at.corner as usize], cx.net.girth),
            };
            let line = [
                joint(Touch { angle: label.departure, ..parent.at }, from.touch(heading)),
                joint(label.at, to.touch(heading)),
            ];
            let terrain = terrain.near((line[0], self.half(atlas, parent.at)));
            label.cost =
                parent.cost + terrain.mean_rate(line) * length + self.cost_round(cx, parent.at, label.departure);
            self.work += WORK_TO_PRICE;
            if !label.cost.is_finite() || self.is_beaten(cx, &label) {
                return None;
            }
        }
        Some(Label { is_checked: true, ..label })
    }

    /// Checks a label whose turn has come, and says whether it is to be taken up now.
    pub(super) fn check(&mut self, cx: Context, index: u32) -> bool {
        let expected = self.labels.list[index as usize].cost;
        let Some(label) = self.checked(cx, self.labels.list[index as usize]) else { return false };
        self.labels.list[index as usize] = label;
        self.accept(cx, index, &label);
        let is_dearer = label.cost > expected * (1.0 + NOISE);
        if let Some(key) = is_dearer.then(|| self.key(cx, &label)).flatten() {
            self.labels.push(index, key);
        }
        !is_dearer
    }

    /// Its place in the open list, unless it cannot come in under the limit.
    #[inline]
    fn key(&mut self, cx: Context, label: &Label) -> Option<f64> {
        let pulley = self.pulley(cx.net.atlas, label.at);
        let mut to_go = self.estimate.as_the_crow_flies(pulley.centre, pulley.radius.abs());
        (label.cost + to_go < self.limit).then_some(())?;
        to_go = to_go.max(self.estimate.by_table(cx.tangents, label.at));
        if self.estimate.has_gate_bounds() {
            if self.labels.slot(label.at.node).bound.is_nan() {
                let bound = self.estimate.by_gates(cx.net, pulley.centre, self.half(cx.net.atlas, label.at));
                self.labels.slot(label.at.node).bound = bound;
                self.work += 4;
            }
            to_go = to_go.max(self.labels.slot(label.at.node).bound.into());
        }
        (label.cost + to_go < self.limit).then_some(label.cost + self.weight * to_go)
    }

    #[inline]
    pub(super) fn offer(&mut self, cx: Context, mut label: Label) {
        self.work += 1;
        if self.is_beaten(cx, &label) {
            return;
        }
        let Some(mut key) = self.key(cx, &label) else { return };
        if !label.is_checked && self.labels.list.len() > MOST_UNCHECKED {
            let Some(checked) = self.checked(cx, label) else { return };
            (key, label) = (key + checked.cost - label.cost, checked);
        }
        let index = self.labels.add(label);
        if label.is_checked {
            self.accept(cx, index, &label);
        }
        self.labels.push(index, key);
    }
}
