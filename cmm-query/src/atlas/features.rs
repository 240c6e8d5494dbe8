//! Finds the areas and doors along a line.

use std::collections::{BTreeSet, HashMap};
use std::ops::{ControlFlow, Range};

use cmm_map::{CorridorMap, Floor, OffMapLink};
use glam::DVec2;
use rstar::primitives::{GeomWithData, Rectangle};
use rstar::{AABB, RTree};

/// Shapes, by their boxes.
pub struct BoxTree(RTree<GeomWithData<Rectangle<[f64; 2]>, usize>>);

impl BoxTree {
    /// Each shape is given by its points.
    pub fn new<P: IntoIterator<Item = DVec2>>(shapes: impl Iterator<Item = P>) -> Self {
        let boxed = |(index, points): (usize, P)| {
            let [min, max] =
                points.into_iter().map(|at| [at; 2]).reduce(|[min, max], [at, _]| [min.min(at), max.max(at)])?;
            Some(GeomWithData::new(Rectangle::from_corners(min.to_array(), max.to_array()), index))
        };
        Self(RTree::bulk_load(shapes.enumerate().filter_map(boxed).collect()))
    }

    /// Visits each shape whose box meets that of a line.
    pub fn near(&self, [a, b]: [DVec2; 2], mut visit: impl FnMut(usize)) {
        let _ = self.0.locate_in_envelope_intersecting_int(AABB::from_corners(a.to_array(), b.to_array()), |entry| {
            visit(entry.data);
            ControlFlow::<()>::Continue(())
        });
    }

    /// Whether any shape's box meets that of a line.
    pub fn meets(&self, [a, b]: [DVec2; 2]) -> bool {
        let envelope = AABB::from_corners(a.to_array(), b.to_array());
        self.0.locate_in_envelope_intersecting_int(envelope, |_| ControlFlow::Break(())).is_break()
    }
}

/// One edge of an area's ring.
pub struct Border {
    pub ends: [DVec2; 2],
    /// The direction of the edge before it.
    pub arrival: DVec2,
    pub ring_length: f64,
    pub area: usize,
}

fn borders_of(area: usize, ring: &[DVec2]) -> impl Iterator<Item = Border> {
    let edges =
        Vec::from_iter(ring.iter().zip(ring.iter().cycle().skip(1)).filter(|(a, b)| a != b).map(|(&a, &b)| [a, b]));
    let ring_length = edges.iter().map(|[a, b]| a.distance(*b)).sum();
    (0..edges.len()).map(move |index| {
        let [before, corner] = edges[(index + edges.len() - 1) % edges.len()];
        Border { ends: edges[index], arrival: (corner - before).normalize(), ring_length, area }
    })
}

pub struct Features {
    pub areas: BoxTree,
    /// Area by area.
    pub borders: Vec<Border>,
    pub border_tree: BoxTree,
    /// For each area, its range of `borders`, and its greatest x.
    extents: Vec<(Range<usize>, f64)>,
    pub doors: BoxTree,
    /// The start and then the end of each link.
    pub link_ends: BoxTree,
    /// The tags that some area has, and those that some link has. Sorted.
    pub area_tags: Vec<u32>,
    pub link_tags: Vec<u32>,
    /// The least cost of a link for each unit that it spans, and the least span.
    pub least_link_rate: f64,
    pub shortest_link: f64,
    /// The index of each area's tag, and of each link's.
    pub tag_of_area: Vec<u32>,
    pub tag_of_link: Vec<u32>,
    /// The index of each door's name.
    pub door_names: Vec<u32>,
    pub has_closed_door: bool,
    /// The layers of each area and of each door, in order, unless it is on all.
    area_layers: Vec<Option<Vec<u32>>>,
    door_layers: Vec<Option<Vec<u32>>>,
    /// Whether any is on only some layers.
    pub knows_floors: bool,
}

/// The index of each name that is used.
fn numbered<'a>(names: impl Iterator<Item = &'a str>, used: impl Iterator<Item = &'a str>) -> Vec<u32> {
    let numbers = HashMap::<_, u32>::from_iter(names.zip(0..));
    used.map(|name| numbers[name]).collect()
}

fn distinct(tags: &[u32]) -> Vec<u32> {
    Vec::from_iter(BTreeSet::from_iter(tags.iter().copied()))
}

impl Features {
    /// The index of the tag that obstructions have.
    pub const OBSTRUCTION: u32 = u32::MAX;

    /// Each of the `obstructions` is the ring of one more area, which lies on top of the map's.
    pub fn new(map: &CorridorMap, obstructions: &[(Vec<DVec2>, Floor)]) -> Self {
        let areas = || {
            map.areas()
                .iter()
                .map(|area| &area.rings[..])
                .chain(obstructions.iter().map(|own| std::slice::from_ref(&own.0)))
        };
        let floors = map.areas().iter().map(|area| &area.floor).chain(obstructions.iter().map(|own| &own.1));
        let area_layers = Vec::from_iter(
            floors.zip(areas()).map(|(floor, rings)| map.layers_of(floor, rings.iter().flatten().copied())),
        );
        let door_layers = Vec::from_iter(map.doors().iter().map(|door| map.layers_of(&door.floor, door.ends)));
        let (mut borders, mut extents) = (Vec::new(), Vec::new());
        for (index, rings) in areas().enumerate() {
            let first = borders.len();
            borders.extend(rings.iter().flat_map(|ring| borders_of(index, ring)));
            extents.push((first..borders.len(), rings.iter().flatten().map(|at| at.x).fold(f64::MIN, f64::max)));
        }
        let mut tag_of_area = numbered(map.annotations().tag_names(), map.annotations().tags());
        let tag_of_link = tag_of_area.split_off(map.areas().len());
        tag_of_area.resize(extents.len(), Self::OBSTRUCTION);
        let span = |link: &OffMapLink| link.ends[0].distance(link.ends[1]);
        Self {
            border_tree: BoxTree::new(borders.iter().map(|border| border.ends)),
            borders,
            extents,
            link_ends: BoxTree::new(map.links().iter().flat_map(|link| link.ends).map(|end| [end])),
            area_tags: distinct(&tag_of_area),
            link_tags: distinct(&tag_of_link),
            least_link_rate: map.links().iter().map(|link| link.cost / span(link)).fold(1.0, f64::min),
            shortest_link: map.links().iter().map(span).fold(f64::INFINITY, f64::min),
            areas: BoxTree::new(areas().map(|rings| rings.iter().flatten().copied())),
            doors: BoxTree::new(map.doors().iter().map(|door| door.ends)),
            tag_of_area,
            tag_of_link,
            door_names: numbered(map.annotations().door_names(), map.doors().iter().map(|door| door.name.as_str())),
            has_closed_door: map.doors().iter().any(|door| !door.is_open),
            knows_floors: area_layers.iter().chain(&door_layers).any(Option::is_some),
            area_layers,
            door_layers,
        }
    }

    /// `layer` is asked only if that matters, and has no answer if any will do.
    #[inline]
    pub fn is_area_on(&self, area: usize, layer: impl FnOnce() -> Option<u32>) -> bool {
        self.area_layers[area].as_ref().is_none_or(|own| layer().is_none_or(|layer| own.binary_search(&layer).is_ok()))
    }

    /// Likewise.
    #[inline]
    pub fn is_door_on(&self, door: usize, layer: impl FnOnce() -> Option<u32>) -> bool {
        self.door_layers[door].as_ref().is_none_or(|own| layer().is_none_or(|layer| own.binary_search(&layer).is_ok()))
    }

    pub fn share_a_layer(&self, one: usize, other: usize) -> bool {
        self.area_layers[one].as_ref().is_none_or(|own| own.iter().any(|&layer| self.is_area_on(other, || Some(layer))))
    }

    /// The last of the areas that hold a point, of those that count.
    pub fn top_area_at(&self, point: DVec2, counts: impl Fn(usize) -> bool) -> Option<usize> {
        /// Trying so many edges is quicker than asking the tree for those beside the point.
        const FEW: usize = 48;
        let is_to_the_right = |border: &Border| {
            let [a, b] = border.ends;
            (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
        };
        let mut top = None;
        self.areas.near([point; 2], |area| {
            let ((own, greatest_x), mut is_inside) = (&self.extents[area], false);
            let mut count = |border: &Border| is_inside ^= border.area == area && is_to_the_right(border);
            if own.len() <= FEW {
                self.borders[own.clone()].iter().for_each(count);
            } else {
                self.border_tree.near([point, point.with_x(*greatest_x)], |border| count(&self.borders[border]));
            }
            top = top.max((is_inside && counts(area)).then_some(area));
        });
        top
    }
}

/// The share of `line` at which it crosses `edge`. A point exactly on either counts as on its
/// left, so that a polyline cannot slip through at one of its joints.
pub fn crosses([a, b]: [DVec2; 2], [c, d]: [DVec2; 2]) -> Option<f64> {
    let (before, after) = ((d - c).perp_dot(a - c), (d - c).perp_dot(b - c));
    let straddles = ((b - a).perp_dot(c - a) >= 0.0) != ((b - a).perp_dot(d - a) >= 0.0);
    (straddles && (before >= 0.0) != (after >= 0.0)).then(|| before / (before - after))
}
