//! Which corners can be seen from anywhere in a disc. The answer errs only by holding too many.

use std::hint::select_unpredictable;

use cmm_map::internal::{HalfId, Node};
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Atlas, NONE};

#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f64,
}

/// The directions counter-clockwise from `right` to `left`, which are less than half a turn apart.
#[derive(Clone, Copy, PartialEq)]
struct Fan {
    right: DVec2,
    left: DVec2,
}

impl Fan {
    const ALL: Self = Self { right: DVec2::ZERO, left: DVec2::ZERO };

    #[inline]
    fn is_all(&self) -> bool {
        self.right == DVec2::ZERO
    }

    #[inline]
    fn overlap(self, other: Self) -> Option<Self> {
        if self.is_all() || other.is_all() {
            return Some(if self.is_all() { other } else { self });
        }
        let right = select_unpredictable(self.right.perp_dot(other.right) > 0.0, other.right, self.right);
        let left = select_unpredictable(self.left.perp_dot(other.left) < 0.0, other.left, self.left);
        (right.perp_dot(left) >= 0.0).then_some(Self { right, left })
    }

    /// The least fan that holds both.
    #[inline]
    fn hull(self, other: Self) -> Self {
        let right = select_unpredictable(self.right.perp_dot(other.right) < 0.0, other.right, self.right);
        let left = select_unpredictable(self.left.perp_dot(other.left) > 0.0, other.left, self.left);
        let holds = |fan: Self| !fan.is_all() & (right.perp_dot(fan.left) > 0.0) & (fan.right.perp_dot(left) > 0.0);
        if holds(self) & holds(other) & (right.perp_dot(left) > 0.0) { Self { right, left } } else { Self::ALL }
    }

    /// The part that crosses a line from its right to its left.
    #[inline]
    fn across(self, line: DVec2) -> Option<Self> {
        match [self.right, self.left].map(|side| line.perp_dot(side) < 0.0) {
            [false, false] => Some(self),
            [true, false] => Some(Self { right: line, ..self }),
            [false, true] => Some(Self { left: -line, ..self }),
            [true, true] => None,
        }
    }
}

impl Disc {
    /// A few discs that cover some boxes.
    pub fn covering(boxes: impl Iterator<Item = [DVec2; 2]>) -> Vec<Self> {
        const MOST_FOR_A_BOX: f64 = 16.0;
        let mut boxes = Vec::from_iter(boxes);
        // A shape that has moved a little has one box after the other.
        boxes.dedup_by(|&mut [min, max], kept| {
            let (both, size) = ([kept[0].min(min), kept[1].max(max)], |[min, max]: [DVec2; 2]| min.distance(max));
            let is_near = size(both) < 0.8 * (size(*kept) + size([min, max]));
            *kept = if is_near { both } else { *kept };
            is_near
        });
        let cover = |[min, max]: [DVec2; 2]| {
            let size = max - min;
            let count = (size.max_element() / size.min_element() / 2.0).ceil().min(MOST_FOR_A_BOX);
            let stride = DVec2::AXES[size.max_position()] * size / count;
            let own = size - stride * (count - 1.0);
            (0..count as u32).map(move |index| Self {
                centre: min + own / 2.0 + stride * f64::from(index),
                radius: own.length() / 2.0,
            })
        };
        boxes.into_iter().flat_map(cover).collect()
    }

    pub fn grown(self, margin: f64) -> Self {
        Self { radius: self.radius + margin, ..self }
    }

    #[inline]
    pub fn meets(&self, [a, b]: [DVec2; 2]) -> bool {
        let (along, offset) = (b - a, self.centre - a);
        let (reach, square) = (offset.dot(along), along.length_squared());
        let beyond = reach - reach.clamp(0.0, square);
        let aside = along.perp_dot(offset);
        aside * aside + beyond * beyond <= self.radius * self.radius * square
    }

    /// Of the lines from it to a point.
    #[inline]
    fn towards(&self, point: DVec2) -> Fan {
        let (apart, square) = (point - self.centre, point.distance_squared(self.centre) - self.radius * self.radius);
        let (ahead, aside) = (apart * square.sqrt(), apart.perp() * self.radius);
        if square > 0.0 { Fan { right: ahead - aside, left: ahead + aside } } else { Fan::ALL }
    }
}

impl Atlas {
    /// Sorted. The map must be flat.
    pub(super) fn corners_seen_from(&self, disc: Disc) -> Vec<u32> {
        let (axis, portals) = (self.map.axis(), &self.portals);
        let (mut seen, mut pending) = (Vec::with_capacity(256), Vec::with_capacity(256));
        let mut cells = Vec::from_iter(self.map.buckets().cells_within(disc.centre, disc.radius));
        cells.sort_unstable();
        cells.dedup();
        let is_near = |&cell: &u32| {
            let [[a, b, to, from], [c, d, ..]] = axis.cell(HalfId::along(cell)).quads();
            let [min, max] = [b, to, c, d, from].into_iter().fold([a; 2], |[min, max], at| [min.min(at), max.max(at)]);
            disc.centre.max(min).min(max).distance(disc.centre) <= disc.radius
        };
        for half in cells.into_iter().filter(is_near).flat_map(HalfId::both) {
            seen.push(self.corners.of_half(axis, half));
            pending.push((portals.after[half.0 as usize], Fan::ALL));
        }

        // Lines round both sides of a small obstacle meet again, and go on as one fan if they overlap.
        let mut latest: FxHashMap<u32, u32> = FxHashMap::with_capacity_and_hasher(200, Default::default());
        let (mut tried, mut next) = (Vec::<(Fan, u32)>::with_capacity(256), 0);
        while let Some(&(fork, mut fan)) = pending.get(next) {
            next += 1;
            let Some(latest) = (fork.counts[1] > 0).then(|| latest.entry(fork.first).or_insert(NONE)) else { continue };
            let listed = |index: u32| (index != NONE).then_some(index as usize);
            let mut earlier = std::iter::successors(listed(*latest), |&index| listed(tried[index].1));
            match earlier.find(|&index| tried[index].0.overlap(fan).is_some()) {
                Some(index) if tried[index].0.hull(fan) == tried[index].0 => continue,
                Some(index) => {
                    fan = tried[index].0.hull(fan);
                    tried[index].0 = fan;
                }
                None => {
                    let before = std::mem::replace(latest, tried.len() as u32);
                    tried.push((fan, before));
                }
            }
            for portal in fork.all().map(|index| &portals.list[index as usize]) {
                let to_feet @ [to_left, to_right] = portal.feet.map(|foot| disc.towards(foot));
                let sides = (0..2).filter(|&side| portal.corners[side] != NONE && fan.overlap(to_feet[side]).is_some());
                seen.extend(sides.map(|side| portal.corners[side]));
                // An eye can be on or past a portal only while it is in that portal's disc.
                let is_past = |node: &Node| node.point.distance(disc.centre) <= node.clearance + disc.radius;
                let onward = match fan.is_all() && is_past(axis.origin(portal.half)) {
                    true => Some(fan),
                    false => {
                        fan.overlap(to_left.hull(to_right)).and_then(|fan| fan.across(portal.feet[1] - portal.feet[0]))
                    }
                };
                pending.extend(onward.map(|fan| (portal.next, fan)));
            }
        }
        seen.retain(|&corner| corner != NONE);
        seen.sort_unstable();
        seen.dedup();
        seen
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Look, Twigs};
    use super::*;

    #[test]
    fn a_disc_sees_all_that_its_points_do_and_a_small_one_little_more() {
        let levels = [cmm_levels::generate::city(250.0, 1).unwrap(), cmm_levels::generate::village(250.0, 1).unwrap()];
        for map in levels.map(|level| cmm_build::bake(&level.level()).unwrap()) {
            let (atlas, mut look, mut counts) = (Atlas::new(&map), Look::default(), [0; 2]);
            for index in 0..300 {
                let centre = DVec2::new(f64::from(index % 20) * 12.5 + 1.3, f64::from(index / 20) * 16.7 + 2.1);
                let (radius, mut in_sight) = ([0.01, 1.0, 4.0][index as usize % 3], Vec::new());
                let points = (0..49).map(|at| DVec2::new(f64::from(at % 7), f64::from(at / 7)) / 3.0 - 1.0);
                for eye in points.filter_map(|at| map.locate(centre + at.clamp_length_max(0.99) * radius)) {
                    atlas.look(eye.point(), eye.half(), Twigs::All, &mut look, |_| true);
                    in_sight.extend_from_slice(&look.corners);
                }
                in_sight.sort_unstable();
                in_sight.dedup();
                let seen = atlas.corners_seen_from(Disc { centre, radius });
                assert!(in_sight.iter().all(|corner| seen.contains(corner)), "{centre} {radius}");
                if radius < 1.0 && !in_sight.is_empty() {
                    counts = [counts[0] + in_sight.len(), counts[1] + seen.len()];
                }
            }
            assert!(counts[0] > 500 && counts[1] < 2 * counts[0], "{counts:?}");
        }
    }
}
