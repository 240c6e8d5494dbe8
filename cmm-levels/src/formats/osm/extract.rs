//! The nodes, ways and multipolygons of an extract, from either of its encodings.

use glam::DVec2;

use super::Verdict;
use super::messages::{Block, Group, WAY};
use super::pbf::{for_each_block, summed};
use crate::drawing::Ring;
use crate::error::LevelError;
use crate::text::quote;
use crate::xml;

pub type Tags<'a> = [(&'a str, &'a str)];
type Judge<'a> = &'a dyn Fn(&Tags) -> Verdict;

/// Positions are stored in these parts of a degree.
const PER_DEGREE: f64 = 1e7;

pub struct Way {
    id: i64,
    pub nodes: Vec<i64>,
    pub verdict: Verdict,
}

#[derive(Default)]
pub struct Extract {
    nodes: Vec<(i64, [i32; 2])>,
    pub ways: Vec<Way>,
    /// The ways of each wanted multipolygon.
    pub multipolygons: Vec<Vec<i64>>,
}

/// A way or a relation whose children are being read.
#[derive(Default)]
struct Open {
    id: i64,
    is_relation: bool,
    references: Vec<i64>,
    tags: Vec<(String, String)>,
}

impl Extract {
    pub fn way(&self, id: i64) -> Option<&[i64]> {
        Some(&self.ways[self.ways.binary_search_by_key(&id, |way| way.id).ok()?].nodes)
    }

    pub fn line(&self, nodes: &[i64]) -> Option<Ring> {
        let position = |id| Some(self.nodes[self.nodes.binary_search_by_key(id, |node| node.0).ok()?].1);
        nodes.iter().map(|id| Some(DVec2::from(position(id)?.map(f64::from)) / PER_DEGREE)).collect()
    }

    fn add_relation(&mut self, mut ways: Vec<i64>, tags: &Tags, judge: Judge) {
        if tags.contains(&("type", "multipolygon")) && judge(tags) != Verdict::Skip {
            ways.sort_unstable();
            ways.dedup();
            self.multipolygons.push(ways);
        }
    }

    fn sorted(mut self) -> Self {
        self.nodes.sort_unstable();
        self.ways.sort_by_key(|way| way.id);
        self
    }

    pub fn from_pbf(bytes: &[u8], judge: Judge) -> Result<Self, LevelError> {
        let mut extract = Self::default();
        for_each_block(bytes, |block| block.groups.iter().for_each(|group| extract.add_group(group, &block, judge)))?;
        Ok(extract.sorted())
    }

    fn add_group(&mut self, group: &Group, block: &Block, judge: Judge) {
        self.nodes.extend(group.nodes.iter().map(|node| (node.id, block.position(node.lon, node.lat))));
        let dense = &group.dense;
        let positions = summed(&dense.lon_deltas).zip(summed(&dense.lat_deltas));
        self.nodes.extend(summed(&dense.id_deltas).zip(positions.map(|(lon, lat)| block.position(lon, lat))));
        for way in &group.ways {
            let verdict = judge(&block.tags(&way.keys, &way.values));
            self.ways.push(Way { id: way.id, nodes: summed(&way.node_deltas).collect(), verdict });
        }
        for relation in &group.relations {
            let members = summed(&relation.member_deltas).zip(&relation.member_types);
            let ways = members.filter_map(|(id, &kind)| (kind == WAY).then_some(id)).collect();
            self.add_relation(ways, &block.tags(&relation.keys, &relation.values), judge);
        }
    }

    fn close(&mut self, open: Option<Open>, judge: Judge) {
        let Some(Open { id, is_relation, references, tags }) = open else { return };
        let tags: Vec<(&str, &str)> = tags.iter().map(|(key, value)| (key.as_str(), value.as_str())).collect();
        if is_relation {
            self.add_relation(references, &tags, judge);
        } else {
            self.ways.push(Way { id, nodes: references, verdict: judge(&tags) });
        }
    }

    pub fn from_xml(text: &str, judge: Judge) -> Result<Self, LevelError> {
        let (mut extract, mut open) = (Self::default(), None);
        xml::scan(text, |element, depth| {
            let get =
                |name: &str| xml::attribute(element, name)?.ok_or_else(|| format!("the attribute `{name}` is missing"));
            let id =
                |name| get(name).and_then(|id| id.trim().parse().map_err(|_| format!("{} is not an id", quote(&id))));
            let angle = |name| {
                let text = get(name)?;
                let degrees = text.trim().parse().ok().filter(|degrees: &f64| degrees.abs() <= 180.0);
                degrees
                    .map(|degrees| (degrees * PER_DEGREE).round() as i32)
                    .ok_or(format!("{} is not an angle", quote(&text)))
            };
            if depth == 1 {
                extract.close(open.take(), judge);
                // Editors keep what was deleted in the file.
                if get("action").is_ok_and(|action| action == "delete") || get("visible").is_ok_and(|is| is == "false")
                {
                    return Ok(());
                }
            }
            match (element.name().as_ref(), &mut open) {
                ("node", _) if depth == 1 => extract.nodes.push((id("id")?, [angle("lon")?, angle("lat")?])),
                (name @ ("way" | "relation"), _) => {
                    open = Some(Open { id: id("id")?, is_relation: name == "relation", ..Open::default() });
                }
                ("nd", Some(way)) if depth == 2 => way.references.push(id("ref")?),
                ("member", Some(relation)) if get("type")? == "way" => relation.references.push(id("ref")?),
                ("tag", Some(open)) => open.tags.push((get("k")?, get("v")?)),
                _ => {}
            }
            Ok(())
        })?;
        extract.close(open, judge);
        Ok(extract.sorted())
    }
}
