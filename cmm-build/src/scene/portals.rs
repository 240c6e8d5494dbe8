//! Finds where one can step from one fragment to another.

use cmm_map::internal::{BoxTree, NearSegment};
use glam::{DVec2, DVec3};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::carve::Fragment;
use super::soup::{Block, Soup};
use super::walker::Walker;
use crate::convex::{ON_LINE, sides, span_within};

/// In metres. Edges this near to each other are one. A cut for a wall is wider.
pub const TOUCHING: f64 = 2.5 * ON_LINE;
/// In metres. Steps that follow each other more closely count as one.
const LEAST_TREAD: f64 = 0.12;

/// A stretch of a fragment's border. The fragment is on its left.
#[derive(Clone, Copy)]
pub struct Edge {
    pub ends: [DVec2; 2],
    pub fragment: u32,
    /// The fragment that one can step onto there.
    pub beyond: Option<u32>,
}

/// The borders of all fragments.
pub struct Portals {
    /// For each fragment that is a whole face: the whole face beyond each side. Most of a terrain is like that.
    whole: Vec<[Option<u32>; 3]>,
    /// The other sides, cut where what is beyond them changes. In the order of their fragments.
    edges: Vec<Edge>,
    /// Where each fragment's edges start, and where the last one's end.
    starts: Vec<u32>,
}

impl Portals {
    pub fn new(soup: &Soup, neighbours: &[[Option<u32>; 3]], fragments: &[Fragment], walker: &Walker) -> Self {
        let mut fragment_of = vec![None; neighbours.len()];
        for (fragment, index) in fragments.iter().zip(0..) {
            if let Some(own) = fragment_of.get_mut(fragment.face as usize) {
                *own = (fragment.corners[..] == soup.faces[fragment.face as usize].plan()).then_some(index);
            }
        }
        let (mut whole, mut loose) = (vec![[None; 3]; fragments.len()], Vec::new());
        for ((fragment, whole), index) in fragments.iter().zip(&mut whole).zip(0..) {
            if fragment_of.get(fragment.face as usize) == Some(&Some(index)) {
                let is_mutual = |&face: &u32| neighbours[face as usize].contains(&Some(fragment.face));
                *whole = neighbours[fragment.face as usize].map(|face| fragment_of[face.filter(is_mutual)? as usize]);
            }
            let free =
                sides(&fragment.corners).enumerate().filter(|(side, _)| whole.get(*side).is_none_or(Option::is_none));
            loose.extend(free.map(|(_, ends)| Edge { ends, fragment: index, beyond: None }));
        }

        let (mut edges, loose) = pair_equals(loose, fragments);
        let block_of =
            |edge: &Edge| Block::around(edge.ends.map(|end| fragments[edge.fragment as usize].plane.lift(end)));
        let blocks = Vec::from_iter(loose.iter().map(block_of));
        let tree = BoxTree::in_metres(0..loose.len() as u32, |edge| blocks[edge as usize]);
        let finder = Finder { soup, fragments, walker };
        let contacts_of = |(index, own): (usize, &Edge)| {
            let (reach, mut contacts) = (blocks[index].grown(TOUCHING, [walker.step; 2]), Vec::new());
            let near = NearSegment::new(own.ends, TOUCHING);
            let add = |other: u32| {
                if other as usize > index && blocks[other as usize].meets(&reach) {
                    contacts.extend(finder.contact([(index as u32, own), (other, &loose[other as usize])]));
                }
            };
            tree.for_each(|block| block.meets(&reach) && near.meets(&block.plan()), add);
            contacts
        };
        let portals = pair_off(&loose, loose.par_iter().enumerate().flat_map_iter(contacts_of).collect());
        loose.iter().zip(&portals).for_each(|(edge, portals)| add_with_walls(edge, portals, &mut edges));
        edges.sort_by_key(|edge| edge.fragment);
        let mut starts = vec![0; fragments.len() + 1];
        edges.iter().for_each(|edge| starts[edge.fragment as usize + 1] += 1);
        (0..fragments.len()).for_each(|fragment| starts[fragment + 1] += starts[fragment]);
        Self { whole, edges, starts }
    }

    fn cut_edges(&self, fragment: u32) -> &[Edge] {
        &self.edges[self.starts[fragment as usize] as usize..self.starts[fragment as usize + 1] as usize]
    }

    /// Some come more than once.
    pub fn neighbours(&self, fragment: u32) -> impl Iterator<Item = u32> {
        self.whole[fragment as usize]
            .into_iter()
            .chain(self.cut_edges(fragment).iter().map(|edge| edge.beyond))
            .flatten()
    }

    pub fn border(&self, fragments: &[Fragment], fragment: u32) -> impl Iterator<Item = Edge> {
        let whole = sides(&fragments[fragment as usize].corners).zip(self.whole[fragment as usize]);
        let whole = whole.filter(|entry| entry.1.is_some()).map(move |(ends, beyond)| Edge { ends, fragment, beyond });
        whole.chain(self.cut_edges(fragment).iter().copied())
    }
}

impl Edge {
    /// How far along it a point is, times its length.
    fn along(&self, point: DVec2) -> f64 {
        (self.ends[1] - self.ends[0]).dot(point - self.ends[0])
    }
}

/// Most cuts leave two pieces of a face with the very same edge, which needs no search. Returns those, and the others.
fn pair_equals(mut edges: Vec<Edge>, fragments: &[Fragment]) -> (Vec<Edge>, Vec<Edge>) {
    let face_of = |edge: &Edge| fragments[edge.fragment as usize].face;
    edges.par_chunk_by_mut(|one, other| face_of(one) == face_of(other)).filter(|own| own.len() > 3).for_each(|own| {
        let key = |edge: &Edge| {
            let [a, b] = edge.ends.map(|end| end.to_array().map(f64::to_bits));
            [a.min(b), a.max(b)]
        };
        own.sort_by_cached_key(key);
        for pair in own.chunk_by_mut(|one, other| one.ends == [other.ends[1], other.ends[0]]) {
            if let [one, other] = pair {
                (one.beyond, other.beyond) = (Some(other.fragment), Some(one.fragment));
            }
        }
    });
    edges.into_iter().partition(|edge| edge.beyond.is_some())
}

/// A stretch along which two edges touch.
struct Contact {
    edges: [u32; 2],
    /// In the direction of the first.
    ends: [DVec2; 2],
    distance: f64,
}

/// The portals of each edge, in order. Among slivers an edge touches several, and each stretch of it is given to the nearest
/// alone. What is left of the edges then closes into rings, as the edges of each fragment did.
fn pair_off(edges: &[Edge], mut contacts: Vec<Contact>) -> Vec<SmallVec<[Edge; 1]>> {
    contacts.par_sort_by(|one, other| one.distance.total_cmp(&other.distance));
    let mut portals = vec![SmallVec::<[Edge; 1]>::new(); edges.len()];
    for Contact { edges: pair, ends: [from, to], .. } in contacts {
        let (way, length) = (to - from).normalize_and_length();
        let mut taken = SmallVec::<[[f64; 2]; 4]>::new();
        for (edge, own) in pair.map(|edge| (&edges[edge as usize], &portals[edge as usize])) {
            let [start, end] = [f64::min, f64::max].map(|pick| pick(edge.along(from), edge.along(to)));
            let later = own[own.partition_point(|portal| edge.along(portal.ends[1]) <= start)..].iter();
            let spans = later
                .take_while(|portal| edge.along(portal.ends[0]) < end)
                .map(|portal| portal.ends.map(|at| way.dot(at - from)));
            taken.extend(spans.map(|[a, b]| [a.min(b), a.max(b)]));
        }
        taken.sort_by(|one, other| one[0].total_cmp(&other[0]));
        let mut reached = 0.0_f64;
        for [start, end] in taken.into_iter().chain([[length; 2]]) {
            if start.min(length) - reached > ON_LINE {
                let [first, last] = [reached, start.min(length)].map(|distance| from.lerp(to, distance / length));
                for (own, other, ends) in [(pair[0], pair[1], [first, last]), (pair[1], pair[0], [last, first])] {
                    let (edge, list) = (&edges[own as usize], &mut portals[own as usize]);
                    let middle = |[from, to]: [DVec2; 2]| edge.along(from.midpoint(to));
                    let place = list.partition_point(|portal| middle(portal.ends) < middle(ends));
                    list.insert(place, Edge { ends, beyond: Some(edges[other as usize].fragment), ..*edge });
                }
            }
            reached = reached.max(end);
        }
    }
    portals
}

/// Adds the portals of an edge, and a wall for each stretch between them.
fn add_with_walls(whole: &Edge, portals: &[Edge], edges: &mut Vec<Edge>) {
    let ([mut reached, end], first) = (whole.ends, edges.len());
    let least = TOUCHING * reached.distance(end);
    for &portal @ Edge { ends: [from, to], .. } in portals {
        if whole.along(from) > whole.along(reached) + least {
            edges.push(Edge { ends: [std::mem::replace(&mut reached, from), from], ..*whole });
        }
        edges.push(Edge { ends: [std::mem::replace(&mut reached, to), to], ..portal });
    }
    match edges[first..].last_mut() {
        Some(last) if whole.along(end) <= whole.along(reached) + least => last.ends[1] = end,
        _ => edges.push(Edge { ends: [reached, end], ..*whole }),
    }
}

struct Finder<'a> {
    soup: &'a Soup,
    fragments: &'a [Fragment],
    walker: &'a Walker,
}

impl Finder<'_> {
    /// Each edge comes with its number.
    fn contact(&self, mut pair: [(u32, &Edge); 2]) -> Option<Contact> {
        /// In metres. Edges that part sooner than this are a corner.
        const SHORTEST_WEDGE: f64 = 1e-3;
        let [one_way, other_way] = pair.map(|(_, edge)| edge.ends[1] - edge.ends[0]);
        (-one_way.dot(other_way) > 2.0 * one_way.perp_dot(other_way).abs()).then_some(())?;
        if one_way.length_squared() < other_way.length_squared() {
            pair.reverse();
        }
        let [(_, long), (_, short)] = pair;
        let ([start, end], [last, first]) = (long.ends, short.ends);
        let (way, length) = (end - start).normalize_and_length();
        let aside = |point: DVec2| way.perp_dot(point - start);
        let beside = span_within([0.0, 1.0], [first, last].map(|point| way.dot(point - start)), [0.0, length])?;
        let shares = span_within(beside, [first, last].map(aside), [-TOUCHING, TOUCHING])?;
        let ends @ [from, to] = shares.map(|share| first.lerp(last, share));
        (from.distance(to) > if shares == beside { ON_LINE } else { SHORTEST_WEDGE }).then_some(())?;

        let [own, theirs] = [long, short].map(|edge| &self.fragments[edge.fragment as usize].plane);
        let rises = ends.map(|point| theirs.at(point) - own.at(point));
        let ends =
            span_within([0.0, 1.0], rises, [-self.walker.step, self.walker.step])?.map(|share| from.lerp(to, share));
        let (lower, onward) = if rises[0] + rises[1] > 0.0 { (own, -way.perp()) } else { (theirs, way.perp()) };
        let is_step = rises.iter().any(|rise| rise.abs() > self.walker.step / 8.0);
        let is_ladder = is_step && self.rises_again(ends.map(|point| lower.lift(point)), onward);
        (ends[0].distance(ends[1]) > ON_LINE && !is_ladder).then_some(Contact {
            edges: pair.map(|entry| entry.0),
            ends,
            distance: aside(from).abs() + aside(to).abs(),
        })
    }

    /// Whether the ground just beyond a step is too high above its foot. Ledges on a cliff are no stairs.
    fn rises_again(&self, [from, to]: [DVec3; 2], onward: DVec2) -> bool {
        let Walker { slope, step, headroom, .. } = *self.walker;
        let span = [step + LEAST_TREAD * slope, headroom];
        let feet = [0.25, 0.5, 0.75].map(|share| from.lerp(to, share) + onward.extend(0.0) * LEAST_TREAD);
        span[0] < span[1] && feet.into_iter().all(|foot| self.soup.first_hit(foot, DVec3::Z, span, |_| true).is_some())
    }
}
