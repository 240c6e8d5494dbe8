//! Which corners can be seen from anywhere in a disc. The answer errs only by holding too many.

use cmm_map::internal::HalfId;
use glam::DVec2;
use rustc_hash::FxHashMap;

use super::{Atlas, NONE};

#[derive(Clone, Copy)]
pub struct Disc {
    pub centre: DVec2,
    pub radius: f64,
}

/// A set of directions: a bit for each of 128 sectors, counter-clockwise. Opposite sectors are 64 apart.
pub type Headings = u128;

#[inline]
fn sector(direction: DVec2) -> u32 {
    let rise = direction.y / direction.abs().element_sum();
    (if direction.x >= 0.0 { 1.0 + rise } else { 3.0 - rise } * 32.0) as u32 % 128
}

/// Counter-clockwise from one sector to another.
#[inline]
fn sweep(from: u32, to: u32) -> Headings {
    (Headings::MAX >> (127 - to.wrapping_sub(from) % 128)).rotate_left(from % 128)
}

impl Disc {
    /// A few discs that cover a box.
    pub fn covering([min, max]: [DVec2; 2]) -> impl Iterator<Item = Self> {
        const MOST: f64 = 16.0;
        let size = max - min;
        let count = (size.max_element() / size.min_element() / 2.0).ceil().min(MOST).max(1.0);
        let stride = DVec2::AXES[size.max_position()] * size / count;
        let own = size - stride * (count - 1.0);
        (0..count as u32)
            .map(move |index| Self { centre: min + own / 2.0 + stride * f64::from(index), radius: own.length() / 2.0 })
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
    fn towards(&self, point: DVec2) -> Headings {
        let (apart, square) = (point - self.centre, point.distance_squared(self.centre) - self.radius * self.radius);
        let (ahead, aside) = (apart * square.sqrt(), apart.perp() * self.radius);
        if square > 0.0 { sweep(sector(ahead - aside), sector(ahead + aside)) } else { Headings::MAX }
    }

    /// Of the lines from it that go forward through a portal which it does not meet. `to_feet` are those to its ends.
    #[inline]
    fn through(&self, [left, right]: [DVec2; 2], to_feet: [Headings; 2]) -> Headings {
        let [to_left, to_right] = [left, right].map(|foot| foot - self.centre);
        let [first, last] = if to_right.perp_dot(to_left) >= 0.0 { [to_right, to_left] } else { [to_left, to_right] };
        let across = sector(right - left);
        (to_feet[0] | to_feet[1] | sweep(sector(first), sector(last))) & sweep(across + 127, across + 65)
    }
}

impl Atlas {
    /// Each corner comes once, in order, with the directions in which it may lie. The map must be flat.
    pub fn corners_seen_from(&self, disc: Disc) -> Vec<(u32, Headings)> {
        let (axis, portals) = (self.map.axis(), &self.portals);
        let (mut seen, mut pending) = (Vec::with_capacity(256), Vec::with_capacity(256));
        let mut cells = Vec::from_iter(self.map.buckets().cells_within(disc.centre, disc.radius));
        cells.sort_unstable();
        cells.dedup();
        let is_near = |&cell: &u32| {
            let outline = axis.cell(HalfId::along(cell)).quads().concat().into_iter();
            let [min, max] = outline.fold([DVec2::MAX, DVec2::MIN], |[min, max], at| [min.min(at), max.max(at)]);
            disc.centre.max(min).min(max).distance(disc.centre) <= disc.radius
        };
        for half in cells.into_iter().filter(is_near).flat_map(HalfId::both) {
            seen.push((self.corners.of_half(axis, half), disc.towards(axis.half(half).foot)));
            pending.push((portals.after[half.0 as usize], Headings::MAX));
        }

        let mut tried: FxHashMap<u32, Headings> = FxHashMap::with_capacity_and_hasher(400, Default::default());
        let mut next = 0;
        while let Some(&(fork, headings)) = pending.get(next) {
            next += 1;
            let Some(tried) = (fork.counts[1] > 0).then(|| tried.entry(fork.first).or_default()) else { continue };
            let headings = headings & !std::mem::replace(tried, *tried | headings);
            for portal in fork.all().filter(|_| headings != 0).map(|index| &portals.list[index as usize]) {
                let to_feet = portal.feet.map(|foot| disc.towards(foot));
                seen.extend(
                    (0..2)
                        .map(|side| (portal.corners[side], to_feet[side] & headings))
                        .filter(|it| it.0 != NONE && it.1 != 0),
                );
                // An eye can be on or past a portal only while it is in that portal's disc.
                let node = axis.origin(portal.half);
                let is_past = node.point.distance(disc.centre) <= node.clearance + disc.radius;
                let onward = if is_past { headings } else { headings & disc.through(portal.feet, to_feet) };
                pending.extend((onward != 0).then_some((portal.next, onward)));
            }
        }
        seen.sort_unstable_by_key(|entry| entry.0);
        let own = seen.chunk_by(|a, b| a.0 == b.0).filter(|own| own[0].0 != NONE);
        own.map(|own| (own[0].0, own.iter().fold(0, |all, entry| all | entry.1))).collect()
    }
}
