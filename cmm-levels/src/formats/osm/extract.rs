//! The nodes, ways and multipolygons of an extract, from any of its encodings.

use glam::DVec2;

use crate::drawing::Ring;
use crate::options::ReadOptions;
use crate::streets::{Tags, Verdict};

pub type TagList<'a> = [(&'a str, &'a str)];
/// Longitude and latitude, in ten millionths of a degree.
pub type Place = [i32; 2];

const PER_DEGREE: f64 = 1e7;

pub fn angle(degrees: f64) -> Option<i32> {
    (degrees.abs() <= 180.0).then(|| (degrees * PER_DEGREE).round() as i32)
}

pub fn degrees(places: &[Place]) -> Ring {
    places.iter().map(|place| DVec2::from(place.map(f64::from)) / PER_DEGREE).collect()
}

/// A way of a multipolygon.
pub enum Member {
    Way(i64),
    /// Overpass gives its nodes in place.
    Inline(Vec<i64>),
}

pub struct Extract<'a> {
    options: &'a ReadOptions,
    nodes: Vec<(i64, Place)>,
    /// Each with its id and its nodes.
    pub ways: Vec<(i64, Vec<i64>, Verdict)>,
    pub multipolygons: Vec<(Vec<Member>, Verdict)>,
    /// Each with its width.
    pub gates: Vec<(Place, f64)>,
}

fn with_tags<T>(list: &TagList, judge: impl FnOnce(Tags) -> T) -> T {
    judge(Tags(&|key| list.iter().find(|tag| tag.0 == key).map(|tag| tag.1.into())))
}

impl<'a> Extract<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self { options, nodes: Vec::new(), ways: Vec::new(), multipolygons: Vec::new(), gates: Vec::new() }
    }

    pub fn add_node(&mut self, id: i64, place: Place, tags: &TagList) {
        self.nodes.push((id, place));
        if !tags.is_empty() {
            self.gates.extend(with_tags(tags, |tags| tags.gate_width(self.options)).map(|width| (place, width)));
        }
    }

    /// For a node that is given in place. Returns an id that no file uses, which has no node if there is no place.
    pub fn add_nameless_node(&mut self, place: Option<Place>) -> i64 {
        let Some(place) = place else { return i64::MAX };
        self.nodes.push((i64::MIN + self.nodes.len() as i64, place));
        self.nodes[self.nodes.len() - 1].0
    }

    pub fn add_way(&mut self, id: i64, nodes: Vec<i64>, tags: &TagList) {
        self.ways.push((id, nodes, with_tags(tags, |tags| tags.verdict(self.options))));
    }

    pub fn add_relation(&mut self, members: Vec<Member>, tags: &TagList) {
        if tags.contains(&("type", "multipolygon")) {
            self.multipolygons.push((members, with_tags(tags, |tags| tags.verdict(self.options))));
        }
    }

    /// Must come before any look-up.
    pub fn sort(&mut self) {
        self.nodes.sort_unstable();
        self.ways.sort_by_key(|way| way.0);
    }

    pub fn place(&self, node: i64) -> Option<Place> {
        Some(self.nodes[self.nodes.binary_search_by_key(&node, |node| node.0).ok()?].1)
    }

    pub fn places(&self, member: &Member) -> Option<Vec<Place>> {
        let nodes = match member {
            Member::Way(id) => &self.ways[self.ways.binary_search_by_key(id, |way| way.0).ok()?].1,
            Member::Inline(nodes) => nodes,
        };
        nodes.iter().map(|&node| self.place(node)).collect()
    }
}
